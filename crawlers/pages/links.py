"""The links and pictures of rows, and which of them is a row's own, as against those that many rows share."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.formats.links import resolve_web_url
from crawlers.pages.cells import Spot
from crawlers.viewing.addresses import image_address

# Only the first links of a row are looked at.
MOST_LINKS = 40
# A link may also be around the row, this many levels up.
MOST_LEVELS_AROUND = 3
# What more of the rows have than this share, and than this number, is part of the site's design.
COMMON_SHARE = 0.8
COMMON_COUNT = 2


class PageLink(NamedTuple):
    anchor: Element
    address: str


def link_of(anchor: Element, page: Page) -> str | None:
    """Give the absolute address of another web page that an anchor leads to."""
    href = anchor.get("href").strip()
    if href.startswith("#"):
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
    """Give the links around a row, and then those in it."""
    around = islice(row.ancestors(), 1, 1 + MOST_LEVELS_AROUND)
    return list(islice(links_among(page, chain(around, row.descendants())), MOST_LINKS))


def own_links(page: Page, rows: Sequence[tuple[Element, Collection[Spot]]]) -> list[str | None]:
    """Choose each row's link: the one on a marked text if there is one, else the one that fewest other rows have."""
    links_by_row = [links_of_row(page, row) for row, _ in rows]
    rows_with: Counter[str] = Counter()
    for links in links_by_row:
        rows_with.update({link.address for link in links})

    chosen: list[str | None] = []
    for (_, spots), links in zip(rows, links_by_row, strict=True):
        repeats = Counter(link.address for link in links)
        ranks = {}
        for link in links:
            covered = _longest_covered(link.anchor, spots)
            if covered or not _is_common(rows_with[link.address], len(rows)):
                ranks[link] = (covered > 0, -rows_with[link.address], repeats[link.address], covered)
        chosen.append(max(ranks, key=ranks.__getitem__).address if ranks else None)
    return chosen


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
    addresses = (image_address(element, page.base) for element in row.descendants() if element.tag == "img")
    return [address for address in addresses if address]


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
