"""The style sheets, images and fonts of a page: which it needs, and what of them the browser may be handed.

The code that shows a page also finds what it needs, so the two agree.
"""

import re
from email.message import Message

from crawlers.formats.page import Page
from crawlers.sources import Fetched
from crawlers.viewing.addresses import AddressRewriter, AssetKind, Holds, Locate
from crawlers.viewing.css import decode_css, rewrite_css
from crawlers.viewing.view import describe

Need = tuple[str, AssetKind]

_SVG = "image/svg+xml"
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
    """List what a page loads: its style sheets, then its images, then whatever its own rules name."""
    needs: dict[Need, None] = {}
    view = describe(page, _noting(needs))
    images = {node["image"] for node in view["nodes"] if "image" in node}

    def order(need: Need) -> tuple[bool, bool]:
        address, kind = need
        return kind != "style", address not in images

    return sorted(needs, key=order)


def needs_of_asset(fetched: Fetched, kind: AssetKind) -> list[Need] | None:
    """List what an asset loads itself, or return None if it is not what the page took it for."""
    needs: dict[Need, None] = {}
    if not servable(fetched, kind, _noting(needs)):
        return None
    return list(needs)


def _noting(needs: dict[Need, None]) -> Locate:
    """Make a `Locate` that leaves each address as it is, and notes it in `needs`."""

    def locate(address: str, kind: AssetKind) -> str:
        needs[address, kind] = None
        return address

    return locate


def servable(fetched: Fetched, kind: AssetKind, locate: Locate, holds: Holds | None = None) -> tuple[str, bytes] | None:
    """Return the content type and the bytes for the browser, or None if it is not what the page took it for."""
    if kind == "style":
        header = _header_of(fetched)
        # A missing type reads as text/plain.
        if header.get_content_type() not in ("text/css", "text/plain"):
            return None
        css = decode_css(fetched.data, header.get_content_charset())
        rewritten = rewrite_css(css, AddressRewriter(fetched.url, locate, holds))
        return "text/css; charset=utf-8", rewritten.encode(errors="replace")
    content_type = media_type_of(fetched)
    if not content_type:
        return None
    return content_type, fetched.data


def media_type_of(fetched: Fetched) -> str | None:
    """Return the type of an image or a font that browsers show, or None for anything else."""
    for media_type, start in _SIGNATURES.items():
        if re.match(start, fetched.data, re.DOTALL):
            return media_type
    if _header_of(fetched).get_content_type() == _SVG:
        return _SVG
    return None


def _header_of(fetched: Fetched) -> Message:
    header = Message()
    header["Content-Type"] = fetched.content_type or ""
    return header
