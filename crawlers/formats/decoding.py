"""Bytes to text for feeds and calendars. HTML's rules do not suit them: a feed may quote a `<meta charset>`."""

import codecs
import re

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom, to_unicode

_XML_DECLARATION = re.compile(r"<\?xml\s[^<>]*+>")

_AS_WINDOWS_1252 = "fieldmark.windows-1252"


def _stray_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _stray_bytes)


def decode_markup(data: bytes, content_type: str | None) -> str:
    """Text whose ASCII is right, which is enough to tell the format and to find an XML declaration."""
    marked, mark = read_bom(data)
    return to_unicode(data.removeprefix(mark or b""), marked or http_content_type_encoding(content_type) or "utf-8")


def decode_feed(data: bytes, content_type: str | None, prolog: str = "") -> str:
    """By a byte order mark, else by the XML declaration in `prolog`, else as UTF-8.

    Many servers name one charset for all their files, so theirs counts only for a file that names none and is no UTF-8.
    """
    marked, mark = read_bom(data)
    own = marked or _declared_encoding(prolog)
    served = http_content_type_encoding(content_type)
    if own or served == "utf-8":
        return to_unicode(data.removeprefix(mark or b""), own or "utf-8")
    if served in (None, "cp1252"):
        return data.decode("utf-8", _AS_WINDOWS_1252)
    from bs4.dammit import UnicodeDammit  # Slow to load, and seldom needed.

    return UnicodeDammit(data, known_definite_encodings=["utf-8", served]).unicode_markup or ""


def _declared_encoding(prolog: str) -> str | None:
    declaration = _XML_DECLARATION.search(prolog)
    return html_body_declared_encoding(declaration[0]) if declaration else None
