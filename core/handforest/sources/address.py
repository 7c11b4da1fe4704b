"""Naming a stream without its password, which cameras take before the host, in the path or in the query."""

import os
import re

_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*://)?(?P<authority>[^/?#]*)(?P<rest>.*)", re.I | re.S)
_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?", re.I)
_NUMERIC_HOST = re.compile(r"(\[.*\]|\d+(\.\d+){3})(:\d+)?")
# A login, scheme or port with more after it; a host with a path; a scheme with no colon; or a query.
_LACKS_SCHEME = re.compile(r"[^\s/\\:]{2,}:\S*[@/?]|[\w@-]+(\.[\w-]+)+/|(rtsp|rtmp|http)s?/|.*\?.*=", re.I)


def is_address(spec: object) -> bool:
    return isinstance(spec, str) and "://" in spec


def looks_like_address(text: str) -> bool:
    """Whether `text` is a URL, or was meant as one and names nothing on the disk."""
    top = re.split(r"[/\\]", text)[0]
    return "://" in text or bool(_LACKS_SCHEME.match(text) and not os.path.lexists(top or os.sep))


def name_of(spec: object) -> str:
    """`spec` for a message. Of an address, only the scheme, host and port are left."""
    if not (isinstance(spec, str) and looks_like_address(spec)):
        return str(spec)
    scheme, host, _ = _split(spec)
    return scheme + host


def place_of(url: str) -> str:
    """What tells one stream from another, whoever logs in. It may hold a password, so never show it."""
    scheme, host, rest = _split(url)
    return scheme + host + rest.partition("?")[0]


def _split(text: str) -> tuple[str, str, str]:
    """The scheme, the host with its port, and what follows. A host that may be a password's part is "..."."""
    parts = _URL.match(text.strip())
    assert parts
    host, rest = parts["authority"].rpartition("@")[2], parts["rest"]
    # If a password holds "/", "?" or "#", the real host comes after a later "@".
    before, at, _ = rest.partition("@")
    is_sure = _HOST.fullmatch(host) and (not at or "=" in before or _NUMERIC_HOST.fullmatch(host))
    return parts["scheme"] or "", host if is_sure else "...", rest
