"""What may be handed to the browser of a fetched style sheet, image or font."""

import re
from email.message import Message

from crawlers.sources import Fetched
from crawlers.viewing.addresses import Addresses, Holds, Kind, Locate
from crawlers.viewing.css import decode_css, rewrite_css

# Servers often mislabel these, so their first bytes decide.
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavi[fs]",
    "image/bmp": rb"BM....\0\0\0\0",
    "image/x-icon": rb"\0\0\x01\0",
    "font/woff2": rb"wOF2",
    "font/woff": rb"wOFF",
    "font/otf": rb"OTTO",
    "font/ttf": rb"\0\x01\0\0",
}


def servable(fetched: Fetched, kind: Kind, locate: Locate, holds: Holds | None = None) -> tuple[str, bytes] | None:
    """The content type and the bytes, or None if it is not what the page took it for."""
    if kind == "style":
        header = _header_of(fetched)
        # A missing type reads as text/plain.
        if header.get_content_type() not in ("text/css", "text/plain"):
            return None
        css = decode_css(fetched.data, header.get_content_charset())
        rewritten = rewrite_css(css, Addresses(fetched.url, locate, holds))
        return "text/css; charset=utf-8", rewritten.encode(errors="replace")
    content_type = media_type_of(fetched)
    return (content_type, fetched.data) if content_type else None


def media_type_of(fetched: Fetched) -> str | None:
    """None unless it is an image or a font that browsers show."""
    declared = _header_of(fetched).get_content_type()
    known = (name for name, start in _SIGNATURES.items() if re.match(start, fetched.data, re.DOTALL))
    return next(known, declared if declared == "image/svg+xml" else None)


def _header_of(fetched: Fetched) -> Message:
    header = Message()
    header["Content-Type"] = fetched.content_type or ""
    return header
