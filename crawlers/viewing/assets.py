"""The style sheets, images and fonts of a page: which it needs, and what of them the browser may be handed.

The code that shows a page also finds what it needs, so the two agree.
"""

import re
from collections.abc import Callable
from email.message import Message

from crawlers.formats.page import Page
from crawlers.sources import Fetched
from crawlers.viewing.addresses import AddressRewriter, AssetKind, Holds, Locate
from crawlers.viewing.css import decode_css, rewrite_css
from crawlers.viewing.view import describe

Need = tuple[str, AssetKind]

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


def needs_of_page(page: Page) -> list[Need]:
    """Its style sheets, then its images, then whatever its own rules name."""
    needs: dict[Need, None] = {}
    view = describe(page, _noting(needs.setdefault))
    images = {node["image"] for node in view["nodes"] if "image" in node}
    return sorted(needs, key=lambda need: (need[1] != "style", need[0] not in images))


def needs_of_asset(fetched: Fetched, kind: AssetKind) -> list[Need] | None:
    """None if it is not what the page took it for."""
    needs: dict[Need, None] = {}
    return list(needs) if servable(fetched, kind, _noting(needs.setdefault)) else None


def _noting(note: Callable[[Need], object]) -> Locate:
    def locate(address: str, kind: AssetKind) -> str:
        note((address, kind))
        return address

    return locate


def servable(fetched: Fetched, kind: AssetKind, locate: Locate, holds: Holds | None = None) -> tuple[str, bytes] | None:
    """The content type and the bytes, or None if it is not what the page took it for."""
    if kind == "style":
        header = _header_of(fetched)
        # A missing type reads as text/plain.
        if header.get_content_type() not in ("text/css", "text/plain"):
            return None
        css = decode_css(fetched.data, header.get_content_charset())
        rewritten = rewrite_css(css, AddressRewriter(fetched.url, locate, holds))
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
