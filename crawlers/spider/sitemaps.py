"""Sitemaps as sitemaps.org describes them, with Google's additions for news."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from datetime import date
from itertools import islice

from lxml import etree

from crawlers.errors import FieldmarkError
from crawlers.formats.xml_tree import VERBATIM, mend_text
from crawlers.spider.links import LONGEST_TEXT, PAGE, SITEMAP, Link, moment_of, resolved

# The protocol's own limits.
MOST_BYTES = 50 * 1024 * 1024
MOST_ENTRIES = 50_000

_GZIP = b"\x1f\x8b"
_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")
_LONGEST_PROLOG = 2000
_LONGEST_ROOT_TAG = 2000
_ENTRY_TAGS = ("{*}url", "{*}sitemap")
_ENTRY_NAME = r"(?:\w++:)?(?:url|sitemap)"
_ENTRY_TAG = re.compile(rf"{VERBATIM}|(?P<opening><{_ENTRY_NAME}[\s>])|(?P<closing></{_ENTRY_NAME}\s*+>)", re.DOTALL)


def is_sitemap(data: bytes) -> bool:
    return data.startswith(_GZIP) or _ROOT.search(data, 0, _LONGEST_PROLOG) is not None


def sitemap_links(data: bytes, url: str) -> list[Link]:
    if data.startswith(_GZIP):
        data = _unpacked(data)
    root = _ROOT.search(data, 0, _LONGEST_PROLOG)
    if not root:
        return _listed_in_lines(data, url)
    # From the root on, so that no entity is ever declared.
    body = data[root.start() :]
    try:
        return _links(_entries(body), url)
    except etree.XMLSyntaxError:
        links = _links(_entries_one_by_one(body), url)
    if not links:
        raise FieldmarkError("The sitemap is damaged.")
    return links


def _entries(body: bytes) -> Iterator[etree._Element]:
    for _, entry in etree.iterparse(io.BytesIO(body), tag=_ENTRY_TAGS, resolve_entities=False):
        yield entry
        entry.clear()


def _entries_one_by_one(body: bytes) -> Iterator[etree._Element]:
    """Parse each entry of a sitemap that is not sound XML alone, so that a fault in one costs no other."""
    text = body.decode(errors="replace")
    # It declares the namespaces.
    root_tag = text[:_LONGEST_ROOT_TAG].partition(">")[0] + ">"
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    for written in islice(_written_entries(text), MOST_ENTRIES):
        # Left to itself, a recovering parser would turn "?a=1&b=2" into "?a=1=2".
        root = etree.fromstring(mend_text(root_tag + written, prolog=""), parser)
        if root is not None:
            yield from root.iterchildren(*_ENTRY_TAGS)


def _written_entries(text: str) -> Iterator[str]:
    """Yield the entries that have their end tag: the address in an entry that is cut off may be cut off too."""
    start = None
    for tag in _ENTRY_TAG.finditer(text):
        if tag["opening"]:
            start = tag.start()
        elif tag["closing"] and start is not None:
            yield text[start : tag.end()]
            start = None


def _links(entries: Iterator[etree._Element], url: str) -> list[Link]:
    links = []
    for entry in entries:
        written = entry.findtext("{*}loc")
        address = written and resolved(written, url)
        if address:
            day = _day(entry.findtext("{*}news/{*}publication_date") or entry.findtext("{*}lastmod") or "")
            role = SITEMAP if entry.tag.endswith("sitemap") else PAGE
            title = (entry.findtext("{*}news/{*}title") or "")[:LONGEST_TEXT]
            links.append(Link(address, title, role, day, moment_of(entry.findtext("{*}lastmod") or "")))
        if len(links) == MOST_ENTRIES:
            break
    return links


def _unpacked(data: bytes) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise FieldmarkError("The sitemap is damaged.") from None
    if len(data) > MOST_BYTES:
        raise FieldmarkError("The sitemap is larger than 50 MB.")
    return data


def _listed_in_lines(data: bytes, url: str) -> list[Link]:
    lines = data.decode("utf-8-sig", errors="replace").split("\n", MOST_ENTRIES)[:MOST_ENTRIES]
    addresses = (resolved(line, url) for line in lines if line.startswith("http"))
    return [Link(address) for address in addresses if address]


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()[:10])
    except ValueError:
        return None
