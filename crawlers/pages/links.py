"""The links and pictures of rows, and which of them is a row's own, as against those that many rows share."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.formats.html.reader import RENDERING_NOTE
from crawlers.formats.html.scripted_links import scripted_address
from crawlers.formats.links import resolve_web_url, route_of
from crawlers.formats.masked import is_masked_link
from crawlers.pages.cells import Spot
from crawlers.pages.link_roles import LinkRole, RowRoles, is_document, may_be_aside
from crawlers.pages.markup import Kind, kind_of
from crawlers.viewing.addresses import background_address, image_address

# Only the first links of a row are looked at.
MOST_LINKS = 40
# A link may also be around the row, this many levels up.
MOST_LEVELS_AROUND = 3
# What more of the rows have than this share, and than this number, is part of the site's design.
COMMON_SHARE = 0.8
COMMON_COUNT = 2

_ICON = re.compile(r"\.svg(?:$|[?#])|/icons?/", re.IGNORECASE)


class PageLink(NamedTuple):
    anchor: Element
    address: str


def link_of(anchor: Element, page: Page) -> str | None:
    """Give the absolute address of another web page that an anchor leads to."""
    href = anchor.get("href").strip()
    is_anchor = href.startswith("#") and not (route_of(href) and RENDERING_NOTE in page.root.attributes)
    if is_anchor or is_masked_link(href):
        return None
    return resolve_web_url(href, page.base)


def links_among(page: Page, elements: Iterable[Element]) -> Iterator[PageLink]:
    for element in elements:
        if element.tag == "a":
            address = link_of(element, page)
            if address:
                yield PageLink(element, address)


def addresses_in(page: Page, row: Element) -> set[str]:
    return {link.address for link in islice(links_among(page, row.descendants()), MOST_LINKS)}


def links_of_row(page: Page, row: Element) -> list[PageLink]:
    """Give the links around a row, and then those in it, with those that a script follows."""
    around = islice(row.ancestors(), 1, 1 + MOST_LEVELS_AROUND)
    own_around = [element for element in around if element.tag == "a" or _wraps(element, row)]
    links = []
    for element in chain(own_around, row.descendants()):
        address = None
        if element.tag == "a":
            address = link_of(element, page)
        if element.attributes and not address:
            address = scripted_address(element, page.base)
        if address:
            links.append(PageLink(element, address))
            if len(links) == MOST_LINKS:
                break
    return links


def own_links(page: Page, rows: Sequence[tuple[Element, Collection[Spot]]]) -> list[str | None]:
    """Choose each row's link: by its role, and of those alike the one that fewest other rows have."""
    links_by_row = [links_of_row(page, row) for row, _ in rows]
    rows_with: Counter[str] = Counter()
    for links in links_by_row:
        rows_with.update({link.address for link in links})
    shared_kinds = {_kind_of(link) for links in links_by_row for link in links if rows_with[link.address] > 1}

    def choose(row: Element, spots: Collection[Spot], links: list[PageLink]) -> str | None:
        if not links:
            return None
        coverage = {link: _longest_covered(link.anchor, spots) for link in links}
        links = [link for link in links if coverage[link] or not _is_common(rows_with[link.address], len(rows))]
        repeats = Counter(link.address for link in links)
        if len(repeats) <= 1 and not any(may_be_aside(*link) for link in links):
            return next(iter(repeats), None)
        opens_with_document = is_document(page, *links[0])
        roles = RowRoles(page, row, spots)
        ranks: dict[PageLink, tuple[LinkRole, bool, int, bool, int, int]] = {}
        for link in sorted(links, key=lambda link: not coverage[link]):
            # Only a link on a cell can be the title's, which no other outranks.
            if not coverage[link] and any(role is LinkRole.TITLE for role, *_ in ranks.values()):
                break
            is_shared = _kind_of(link) in shared_kinds
            role = roles.role_of(link.anchor, link.address, coverage[link] > 0, is_shared)
            # A ruling's own page is its text, and not the "Case details" after it.
            if role is LinkRole.PROMPT and opens_with_document:
                role = LinkRole.PLAIN
            if role is not LinkRole.ASIDE:
                is_anchor = link.anchor.tag == "a"
                is_group = is_shared and coverage[link] > 0 and role is LinkRole.PLAIN
                ranks[link] = (
                    role,
                    not is_group,
                    -rows_with[link.address],
                    is_anchor,
                    repeats[link.address],
                    coverage[link],
                )
        return max(ranks, key=ranks.__getitem__).address if ranks else None

    return [choose(row, spots, links) for (row, spots), links in zip(rows, links_by_row, strict=True)]


def own_images(page: Page, rows: Sequence[Element]) -> list[str | None]:
    """Choose each row's picture: the one that fewest other rows have."""
    images_by_row = [_images_in(page, row) for row in rows]
    rows_with = Counter(address for images in images_by_row for address in set(images))
    chosen = []
    for images in images_by_row:
        own = [address for address in images if not _is_common(rows_with[address], len(rows))]
        chosen.append(min(own, key=rows_with.__getitem__, default=None))
    return chosen


def _images_in(page: Page, row: Element) -> list[str]:
    """Give the addresses of its pictures, and then those of its backgrounds. Icons come last."""
    wrappers = [element for element in islice(row.ancestors(), 1, 1 + MOST_LEVELS_AROUND) if _wraps(element, row)]
    pictures = []
    backgrounds = []
    for element in chain(row.descendants(), wrappers):
        if element.tag == "img":
            pictures.append(image_address(element, page.base))
        elif element.attributes:
            backgrounds.append(background_address(element, page.base))
    addresses = [address for address in [*pictures, *backgrounds] if address]
    return sorted(addresses, key=lambda address: _ICON.search(address) is not None)


def _wraps(element: Element, row: Element) -> bool:
    return (element.start, element.end) == (row.start, row.end) and element.tag not in ("body", "html")


def _kind_of(link: PageLink) -> tuple[Kind, Kind, int | None, int]:
    """Give what links have in common that play the same part in their rows."""
    parent = link.anchor.parent or link.anchor
    return kind_of(link.anchor), kind_of(parent), parent.column, link.address.count("/")


def _is_common(rows_with_it: int, rows: int) -> bool:
    return rows_with_it > max(COMMON_COUNT, COMMON_SHARE * rows)


def _longest_covered(anchor: Element, spots: Collection[Spot]) -> int:
    """Give the anchor's longest overlap with a cell of which it covers at least half."""
    longest = 0
    for spot in spots:
        overlap = min(anchor.end, spot.end) - max(anchor.start, spot.start)
        if 2 * overlap >= spot.end - spot.start:
            longest = max(longest, overlap)
    return longest
