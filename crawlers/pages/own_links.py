"""Each row's own link and image, as against those that many rows share."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from crawlers.formats import Element, Page
from crawlers.formats.links import is_web_address, resolve_url
from crawlers.pages.cells import Spot
from crawlers.viewing.images import image_address

MOST_ANCHORS = 40


def link_of(anchor: Element, page: Page) -> str | None:
    href = anchor.get("href").strip()
    address = None if href.startswith("#") else resolve_url(href, page.base)
    return address if address and is_web_address(address) else None


def own_links(page: Page, rows: Sequence[tuple[Element, Collection[Spot]]]) -> list[str | None]:
    """The link on a marked text if there is one, else the one that fewest other rows have."""
    anchors = [list(islice(_anchors(page, row), MOST_ANCHORS)) for row, _ in rows]
    shared = Counter(address for found in anchors for address in {address for _, address in found})
    links = []
    for (_, spots), found in zip(rows, anchors, strict=True):
        repeats = Counter(address for _, address in found)
        ranked = [
            ((covered > 0, -shared[address], repeats[address], covered), address)
            for anchor, address in found
            if (covered := _covered(anchor, spots)) or not _is_furniture(shared[address], len(rows))
        ]
        links.append(max(ranked, key=lambda entry: entry[0])[1] if ranked else None)
    return links


def own_images(page: Page, rows: Sequence[Element]) -> list[str | None]:
    pictures = [[a for e in row.descendants() if e.tag == "img" and (a := image_address(e, page.base))] for row in rows]
    shared = Counter(address for found in pictures for address in set(found))
    own = ([address for address in found if not _is_furniture(shared[address], len(rows))] for found in pictures)
    return [min(found, key=shared.__getitem__, default=None) for found in own]


def _is_furniture(rows_with_it: int, rows: int) -> bool:
    return rows_with_it > max(2, 0.8 * rows)


def _anchors(page: Page, row: Element) -> Iterator[tuple[Element, str]]:
    around = [element for element in islice(row.ancestors(), 1, 4) if element.tag == "a"]
    for element in [*around, *row.descendants()]:
        if element.tag == "a" and (address := link_of(element, page)):
            yield element, address


def _covered(anchor: Element, spots: Collection[Spot]) -> int:
    """The length of the longest cell that the anchor covers at least half of."""
    overlaps = ((min(anchor.end, spot.end) - max(anchor.start, spot.start), spot) for spot in spots)
    return max((overlap for overlap, spot in overlaps if 2 * overlap >= spot.end - spot.start), default=0)
