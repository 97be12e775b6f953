"""Links: the normal form of an address, and which addresses are safe to offer for a click."""

import re

_ABSOLUTE = re.compile(
    r"(?:[a-z][a-z0-9+.-]*://[^/\s]|(?:mailto|tel|sms|geo|magnet|urn|spotify):\S)[^\n]*", re.IGNORECASE
)
_PROGRAM = re.compile(r"(?:javascript|vbscript|data):", re.IGNORECASE)
_BARE_HOST = re.compile(r"www\.[\w-]+(?:\.[\w-]+)+(?:[/?#]\S*)?", re.IGNORECASE)
_MAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_CLICKABLE = re.compile(r"https?://[^/?#\s]|(?:mailto|tel):\S", re.IGNORECASE)


def read_link(text: str) -> str | None:
    """Give the absolute address that a text is, or None."""
    text = text.strip()
    if _ABSOLUTE.fullmatch(text) and not _PROGRAM.match(text):
        return text
    if _BARE_HOST.fullmatch(text):
        return f"https://{text}"
    if _MAIL.fullmatch(text):
        return f"mailto:{text}"
    return None


def is_clickable(address: str) -> bool:
    """Other kinds of address can start programs on the reader's computer."""
    return _CLICKABLE.match(address) is not None
