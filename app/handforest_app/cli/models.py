"""`handforest models`."""

from handforest_app.cli.tables import print_table


def command() -> None:
    """List the shipped models and your own."""
    from handforest.model.store import list_models

    rows = [(m.name, m.kind, "shipped" if m.shipped else "yours", m.path) for m in list_models()]
    print_table(("name", "reads", "from", "file"), rows)
