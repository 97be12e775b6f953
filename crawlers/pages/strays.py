"""Finds what stands in a list, fits none of the marked layouts, and may be a record all the same.

Such a stray row has to wait for a person. Headings, dividers, pagers and forms stand in lists too, and must not.
The two are told apart by comparison with the rows beside them, so nothing has to be learned or stored for it.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise
from urllib.parse import urlsplit

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import BLOCKS
from crawlers.pages.own_links import MOST_ANCHORS, link_of
from crawlers.pages.runs import Lines, Siblings, row_of
from crawlers.pages.steps import are_akin, follow
from crawlers.values import find_values

COMPARED_ROWS = 6
# A kind of element that more of the runs have is a part of each, and no row.
USUAL_SHARE = 2 / 3
COMPARED_LENGTH = 400
# Beside its date, a record has at least this many letters.
LEAST_LETTERS = 3
# A heading has no more letters than this beside its date, as in "Week of 16 January".
LONGEST_DATE_LABEL = 6
# Text in longer pieces is prose about the list, or about the row before it.
LONGEST_PIECE = 300
# A lone line with fewer words is a label, such as the name of a month.
LEAST_WORDS = 3
# The longest text of a link such as "Next page" or "February".
LONGEST_SIGNPOST = 16

_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "th", "caption", "legend", "summary"))
_OPENERS = _HEADINGS | {"dt"}
_FURNITURE = frozenset(("nav", "thead", "tfoot", "caption", "select", "button"))
_PAGER = re.compile(r"pagina|pager|paging|page-?(nav|numbers|links)|(load|show)-?more", re.IGNORECASE)
_HEADING_CLASS = re.compile(r"(?:^|[-_])(?:head|header|heading|day|week|month|divider|separator)(?:$|[-_])")
_DIGITS = re.compile(r"\d+")


class Neighbours:
    """The rows that were found in a list, as the measure for whatever else stands in it."""

    def __init__(self, page: Page, items: Siblings | Lines, rows: Sequence[Element]) -> None:
        self._page, self._items, self._all_rows = page, items, rows
        self._rows = rows[:: len(rows) // COMPARED_ROWS + 1]

    def may_be_record(self, row: Element) -> bool:
        text = self._page.text_of(row)
        if not any(map(str.isalpha, text)) or self._is_furniture(row):
            return False
        pieces = _count_pieces(self._page, row)
        has_own_link = self._has_own_link(row)
        if _is_heading(row) and pieces < 3 and not has_own_link:
            return False
        dates = self._dates(row)
        letters = _count_letters(text) - sum(map(_count_letters, dates))
        if dates and letters < LEAST_LETTERS and pieces < 3:
            return False
        if has_own_link or self._has_list_class(row):
            return True
        if len(text) > LONGEST_PIECE * pieces:
            return False
        if dates and (pieces > 2 or (pieces == 2 and _is_card(row))):
            return True
        if dates:
            return letters > LONGEST_DATE_LABEL and (pieces > 1 or self._are_dated)
        if not self._rows:
            return False
        if pieces == 1:
            return self._fewest_pieces == 1 and not self._are_dated and len(text.split()) >= LEAST_WORDS
        if self._are_dated:
            # Its date may be written in a way that is not recognised, or be yet to come.
            return pieces >= max(3, self._fewest_pieces) or (pieces >= self._fewest_pieces and _is_card(row))
        return pieces >= self._fewest_pieces or pieces > 2 or _is_card(row)

    def may_be_pictured_record(self, card: Element) -> bool:
        """Whether an element without text has a described picture, and a link that no row has."""
        description = _description(card)
        if _count_letters(description) < LEAST_LETTERS or any(map(_is_pager, card.descendants())):
            return False
        links = set(_links(self._page, card))
        if len(links) != 1 or links <= self._all_links:
            return False
        values = find_values(description[:COMPARED_LENGTH], self._page.root.get("lang") or None)
        return self._has_own_link(card) or any(value.type == "date" for value in values)

    @cached_property
    def _all_links(self) -> set[str]:
        return {link for row in self._all_rows for link in _links(self._page, row)}

    def swallowed(self, row: Element) -> Iterator[int]:
        """The children of a run of siblings at which a record in another layout may begin.

        A run takes in all up to the next one. What follows may also be a note of its own, so this asks for more.
        """
        assert row.parent
        for index, child in enumerate(row.children):
            if not index or not _length(child) or self._is_usual(child):
                continue
            tail = next(split_into_rows(row.parent, row.children[index:], self._items))
            known_links = set(_links(self._page, row_of(row.parent, row.children[:index])))
            new_links = set(_links(self._page, tail)) - known_links
            has_new_link = not self._link_shapes.isdisjoint(_link_shapes(self._page, new_links))
            has_heading = any(element.tag in _OPENERS for element in tail.descendants())
            is_dated = bool(self._dates(tail))
            pieces = _count_pieces(self._page, tail)
            signs = [has_new_link, has_heading, is_dated or not self._are_dated, pieces > 2 or _is_whole(child)]
            if sum(signs) > 1 and (is_dated or has_heading or has_new_link) and self.may_be_record(tail):
                yield index

    def extras(self, following: Sequence[Element]) -> set[Element]:
        """Of the things that follow a row, those that follow most rows and say less, like a line of details."""
        by_kind: dict[object, list[Element]] = defaultdict(list)
        for row in following:
            first = row.children[0]
            by_kind[first.tag, first.classes, len(first.children)].append(row)
        usual = [rows for rows in by_kind.values() if len(rows) > max(2, len(self._all_rows) / 2)]
        if not usual or not self._rows:
            return set()
        rows = (row for alike in usual for row in alike)
        return {row for row in rows if _count_pieces(self._page, row) < self._fewest_pieces and not _is_card(row)}

    def _is_usual(self, child: Element) -> bool:
        count = self._kinds[child.tag, child.classes]
        return count > 2 and count > USUAL_SHARE * len(self._all_rows)

    @cached_property
    def _kinds(self) -> Counter[tuple[str, frozenset[str]]]:
        return Counter(kind for row in self._all_rows for kind in {(c.tag, c.classes) for c in row.children})

    def _has_own_link(self, row: Element) -> bool:
        """Whether it links to a page like those that the rows link to."""
        return not self._link_shapes.isdisjoint(_link_shapes(self._page, _links(self._page, row)))

    def _is_furniture(self, row: Element) -> bool:
        elements = [element for element in row.children if element.start < element.end]
        if all(element.tag in _FURNITURE for element in elements):
            return True
        if row.parent and row.parent.tag == "thead":
            return True
        inner = [element for element in row.descendants() if element is not row]
        if any(_is_pager(element) and 2 * _length(element) > _length(row) for element in inner):
            return True
        if any(map(_asks_for_input, inner)) and not self._dates(row):
            return True
        if all(cell.tag == "th" for element in elements for cell in element.children or [element]):
            return True
        return self._is_menu(row)

    def _is_menu(self, row: Element) -> bool:
        """Whether it is nothing but links, as a pager or a breadcrumb trail is."""
        anchors = [element for element in row.descendants() if element.tag == "a" and _length(element)]
        unlinked = _count_letters(self._page.text_of(row))
        unlinked -= sum(_count_letters(self._page.text_of(anchor)) for anchor in anchors)
        if len(anchors) < 2 or unlinked >= LEAST_LETTERS or self._has_own_link(row):
            return False
        is_short = all(_length(anchor) <= LONGEST_SIGNPOST for anchor in anchors)
        return is_short or (len(set(_links(self._page, row))) > 2 and not self._dates(row))

    def _has_list_class(self, row: Element) -> bool:
        """Whether it has the class of the marked rows, and more to say than a word such as "Advertisement"."""
        if not isinstance(self._items, Siblings) or not self._items.first.classes:
            return False
        classes = row.children[0].classes
        if classes == self._items.first.classes:
            return len(self._page.text_of(row).split()) > 1 or _count_pieces(self._page, row) > 1
        return are_akin(classes, self._items.first.classes) and _count_pieces(self._page, row) > 1

    def _dates(self, row: Element) -> list[str]:
        text = self._page.text[row.start : min(row.end, row.start + COMPARED_LENGTH)]
        values = find_values(text, self._page.root.get("lang") or None)
        return [text[value.start : value.end] for value in values if value.type != "price"]

    @cached_property
    def _are_dated(self) -> bool:
        return 2 * sum(bool(self._dates(row)) for row in self._rows) >= len(self._rows)

    @cached_property
    def _fewest_pieces(self) -> int:
        return min(_count_pieces(self._page, row) for row in self._rows)

    @cached_property
    def _link_shapes(self) -> set[tuple[object, ...]]:
        return _link_shapes(self._page, (link for row in self._rows for link in _links(self._page, row)))


def find_strays(
    page: Page, items: Siblings | Lines, rows: Sequence[Element], headings: Sequence[int]
) -> Iterator[Element]:
    """`rows` has all that were found on the page, in order. `headings` has a place in each marked kind of heading."""
    containers = follow(page.root, items.path)
    with_rows = {row.parent for row in rows}.intersection(containers)
    neighbours = Neighbours(page, items, [row for row in rows if row.parent in with_rows])
    families = {container.parent for container in with_rows if container}
    taken = _Taken(rows, headings)
    gaps: list[list[Element]] = []
    for container in containers:
        is_named_alike = bool(container.classes or container.get("id")) and _is_exactly(container, items)
        if container in with_rows or is_named_alike or (container.parent in families and _is_exactly(container, items)):
            gaps += [list(split_into_rows(container, gap, items)) for gap in _gaps(container, taken)]
    extras = neighbours.extras([gap[0] for gap in gaps])
    yield from (row for gap in gaps for row in gap if row not in extras and neighbours.may_be_record(row))
    pictured = [
        row
        for container in containers
        if container in with_rows
        for row in _pictured(page, container, neighbours, taken)
    ]
    # Where most rows have one, they are the rows' own pictures.
    if len(pictured) <= len(rows) / 2:
        yield from pictured


def text_of_row(page: Page, row: Element) -> str:
    """A row that has only pictures says what their descriptions do."""
    text = page.text_of(row)
    return _description(row) if text.isspace() else text


def split_into_rows(container: Element, elements: Sequence[Element], items: Siblings | Lines) -> Iterator[Element]:
    """A card is a row by itself. Loose elements go together, from one heading to the next."""
    run: list[Element] = []
    for element in elements:
        if isinstance(items, Siblings) and items.length > 1:
            follows_opener = len(run) == 1 and run[0].tag == items.first.tag
            stands_alone = _is_whole(element) and not follows_opener
        else:
            stands_alone = not _is_loose(element, items)
        if run and (stands_alone or element.tag in _OPENERS or (run[0].classes and _is_twin(element, run[0]))):
            yield row_of(container, run)
            run = []
        if stands_alone:
            yield row_of(container, [element])
        else:
            run.append(element)
    if run:
        yield row_of(container, run)


class _Taken:
    """The stretches of the page that rows and their headings take up."""

    def __init__(self, rows: Sequence[Element], headings: Sequence[int]) -> None:
        self._rows, self._ends, self._headings = rows, [row.end for row in rows], sorted(headings)

    def overlaps(self, element: Element) -> bool:
        row = bisect_right(self._ends, element.start)
        if row < len(self._rows) and self._rows[row].start < element.end:
            return True
        heading = bisect_right(self._headings, element.start - 1)
        return heading < len(self._headings) and self._headings[heading] < element.end


def _pictured(page: Page, container: Element, neighbours: Neighbours, taken: _Taken) -> Iterator[Element]:
    """The cards that are only a linked picture. Having no text, each takes the line break at which it stands."""
    cards: dict[int, list[Element]] = defaultdict(list)
    for child in container.children:
        if child.parent is container and not _length(child) and neighbours.may_be_pictured_record(child):
            breaks = (at for at in (child.start, child.start - 1) if page.text[at : at + 1] == "\n")
            if (at := next(breaks, None)) is not None:
                cards[at].append(child)
    rows = (Element("#row", {}, container, start=at, end=at + 1, children=found) for at, found in cards.items())
    return (row for row in rows if not taken.overlaps(row))


def _description(element: Element) -> str:
    pictures = (inner for inner in element.descendants() if inner.tag == "img")
    return "\n".join(filter(None, (" ".join(picture.get("alt").split()) for picture in pictures)))


def _gaps(container: Element, taken: _Taken) -> Iterator[list[Element]]:
    """The runs of children with text that are part of no row."""
    gap: list[Element] = []
    for child in container.children:
        if child.parent is not container or not _length(child):
            continue
        if not taken.overlaps(child):
            gap.append(child)
        elif gap:
            yield gap
            gap = []
    if gap:
        yield gap


def _is_exactly(container: Element, items: Siblings | Lines) -> bool:
    return bool(items.path) and container.classes == items.path[-1].classes


def _is_twin(one: Element, other: Element) -> bool:
    return (one.tag, one.classes) == (other.tag, other.classes)


def _is_loose(element: Element, items: Siblings | Lines) -> bool:
    """Whether it is likelier a part of a row than a row."""
    if isinstance(items, Siblings) and element.tag == items.first.tag:
        return False
    return element.tag in _OPENERS or element.tag in ("p", "dd", "span", "time")


def _is_whole(element: Element) -> bool:
    """Whether it has blocks of its own, as a card does."""
    if element.tag in ("dt", "dd"):
        return False
    return sum(inner.tag in BLOCKS and _length(inner) > 0 for inner in islice(element.descendants(), 1, None)) > 1


def _is_heading(row: Element) -> bool:
    whole = (element for element in row.descendants() if (element.start, element.end) == (row.start, row.end))
    return any(element.tag in _HEADINGS or any(map(_HEADING_CLASS.search, element.classes)) for element in whole)


def _is_card(row: Element) -> bool:
    """Whether one element holds a heading, a link or a picture, and more text besides."""
    return len(row.children) == 1 and any(
        element.tag in _HEADINGS or element.tag in ("a", "img") for element in row.descendants()
    )


def _is_pager(element: Element) -> bool:
    if element.tag == "nav" or not {"next", "prev"}.isdisjoint(element.get("rel").split()):
        return True
    return any(map(_PAGER.search, element.classes))


def _asks_for_input(element: Element) -> bool:
    return element.tag in ("input", "select", "textarea") and element.get("type") not in ("hidden", "submit")


def _length(element: Element) -> int:
    return element.end - element.start


def _count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _count_pieces(page: Page, row: Element) -> int:
    """The stretches with a letter or a digit into which its elements and line breaks cut its text."""
    inner = (edge for element in row.descendants() for edge in (element.start, element.end))
    edges = sorted({edge for edge in inner if row.start <= edge <= row.end})
    pieces = (line for start, end in pairwise(edges) for line in page.text[start:end].split("\n"))
    return sum(any(map(str.isalnum, piece)) for piece in pieces)


def _links(page: Page, row: Element) -> list[str]:
    anchors = islice((element for element in row.descendants() if element.tag == "a"), MOST_ANCHORS)
    return [link for anchor in anchors if (link := link_of(anchor, page))]


def _link_shapes(page: Page, links: Iterable[str]) -> set[tuple[object, ...]]:
    """What the addresses of a site's records have in common: the host, the folder and the names in the query."""
    shapes: set[tuple[object, ...]] = set()
    here = urlsplit(page.base)
    for link in links:
        address = urlsplit(link)
        folder = _DIGITS.sub("0", address.path.rstrip("/").rpartition("/")[0])
        names = tuple(sorted(pair.partition("=")[0] for pair in address.query.split("&") if pair))
        if folder or names or address.netloc != here.netloc:
            shapes.add((address.netloc, folder, names))
    return shapes
