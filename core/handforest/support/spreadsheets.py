"""Keep users' text from running as a formula when a table is opened in a spreadsheet."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_text(text: str) -> str:
    return "'" + text if text.startswith(FORMULA_STARTS) else text
