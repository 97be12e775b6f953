"""Judges whether something that stands in a list may be a record, by comparing it with the rows beside it.

Headings, dividers, pagers and forms stand in lists too. Nothing has to be learned or stored to tell them apart.
A piece is a stretch of text that elements and line breaks set apart, so that a card has several and a label one.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from urllib.parse import urlsplit

from crawlers.formats import Element, Page
from crawlers.formats.limits import spread
from crawlers.formats.page import HEADING_TAGS
from crawlers.pages.links import addresses_in
from crawlers.pages.lists import ListRule, Siblings
from crawlers.pages.markup import Kind, are_akin, has_text, kind_of, language_of, length_of
from crawlers.pages.rows import picture_descriptions
from crawlers.values import find_values

COMPARED_ROWS = 6
COMPARED_LENGTH = 400
# A kind of element that more of the runs have than this share, and than this number, is a part of each and no row.
USUAL_SHARE = 2 / 3
USUAL_COUNT = 2
# With this many pieces, a thing has as much structure as a record.
MANY_PIECES = 3
# Beside its date, a record has at least this many letters.
LEAST_LETTERS = 3
# A heading has no more letters than this beside its date, as in "Week of 16 January".
MOST_LETTERS_IN_DATE_HEADING = 6
# Text in longer pieces is prose about the list, or about the row before it.
LONGEST_PIECE = 300
# A lone line with fewer words is a label, such as the name of a month.
LEAST_WORDS = 3
# The longest text of a link such as "Next page" or "February".
LONGEST_MENU_LINK = 16
# Links to this many places, and nothing else, are a menu however long their texts are.
MENU_ADDRESSES = 3

CAPTION_TAGS = HEADING_TAGS | {"th", "caption", "legend", "summary"}
_CONTROL_TAGS = frozenset(("nav", "thead", "tfoot", "caption", "select", "button"))
_PAGER_CLASS = re.compile(r"pagina|pager|paging|page-?(nav|numbers|links)|(load|show)-?more", re.IGNORECASE)
_HEADING_CLASS = re.compile(r"(?:^|[-_])(?:head|header|heading|day|week|month|divider|separator)(?:$|[-_])")
_DIGITS = re.compile(r"\d+")

# What the addresses of a site's records have in common: the host, the folder and the names in the query.
_AddressShape = tuple[str, str, tuple[str, ...]]


class Neighbours:
    """The rows that were found in a list, as the measure for whatever else stands in it."""

    def __init__(self, page: Page, rule: ListRule, rows: Sequence[Element]) -> None:
        self.page = page
        self.rule = rule
        self.rows = rows
        self._compared = spread(rows, COMPARED_ROWS)

    def may_be_record(self, row: Element) -> bool:
        text = self.page.text_of(row)
        if not any(map(str.isalpha, text)) or self._is_control(row) or self._is_menu(row):
            return False
        pieces = count_pieces(self.page, row)
        has_record_link = self._has_record_link(row)
        if _is_heading(row) and pieces < MANY_PIECES and not has_record_link:
            return False
        dates = self.dates_in(row)
        letters_beside_dates = _count_letters(text) - sum(map(_count_letters, dates))
        if dates and letters_beside_dates < LEAST_LETTERS and pieces < MANY_PIECES:
            return False
        if has_record_link or self._has_list_class(row, pieces):
            return True
        if len(text) > LONGEST_PIECE * pieces:
            return False
        if dates:
            return self._may_be_dated_record(row, pieces, letters_beside_dates)
        return self._may_be_undated_record(row, pieces)

    def _may_be_dated_record(self, row: Element, pieces: int, letters_beside_dates: int) -> bool:
        if pieces >= MANY_PIECES or (pieces > 1 and is_card(row)):
            return True
        return letters_beside_dates > MOST_LETTERS_IN_DATE_HEADING and (pieces > 1 or self.are_dated)

    def _may_be_undated_record(self, row: Element, pieces: int) -> bool:
        if not self.rows:
            return False
        if pieces == 1:
            is_phrase = len(self.page.text_of(row).split()) >= LEAST_WORDS
            return is_phrase and self.fewest_pieces == 1 and not self.are_dated
        is_as_full = pieces >= self.fewest_pieces
        is_structured = pieces >= MANY_PIECES or is_card(row)
        if self.are_dated:
            # Its date may be written in a way that is not recognised, or be yet to come.
            return is_as_full and is_structured
        return is_as_full or is_structured

    def may_be_pictured_record(self, card: Element) -> bool:
        """Tell whether an element without text has a described picture, and a link that no row has."""
        description = picture_descriptions(card)
        if _count_letters(description) < LEAST_LETTERS or any(map(_is_pager, card.descendants())):
            return False
        addresses = addresses_in(self.page, card)
        if len(addresses) != 1 or addresses <= self._all_addresses:
            return False
        values = find_values(description[:COMPARED_LENGTH], language_of(self.page))
        return self.lead_to_records(addresses) or any(value.type == "date" for value in values)

    def is_usual(self, child: Element) -> bool:
        """Tell whether most rows have a child of this kind."""
        return self._rows_by_kind[kind_of(child)] > max(USUAL_COUNT, USUAL_SHARE * len(self.rows))

    def lead_to_records(self, addresses: Iterable[str]) -> bool:
        """Tell whether any of them is like those that the rows link to."""
        return not self._address_shapes.isdisjoint(_shapes_of(self.page, addresses))

    def dates_in(self, row: Element) -> list[str]:
        """Give the dates and times near the start of a row."""
        text = self.page.text[row.start : min(row.end, row.start + COMPARED_LENGTH)]
        values = find_values(text, language_of(self.page))
        return [text[value.start : value.end] for value in values if value.type != "price"]

    @cached_property
    def are_dated(self) -> bool:
        dated = [row for row in self._compared if self.dates_in(row)]
        return 2 * len(dated) >= len(self._compared)

    @cached_property
    def fewest_pieces(self) -> int:
        return min(count_pieces(self.page, row) for row in self._compared)

    @cached_property
    def _all_addresses(self) -> set[str]:
        return {address for row in self.rows for address in addresses_in(self.page, row)}

    @cached_property
    def _address_shapes(self) -> set[_AddressShape]:
        return _shapes_of(self.page, [address for row in self._compared for address in addresses_in(self.page, row)])

    @cached_property
    def _rows_by_kind(self) -> Counter[Kind]:
        return Counter(kind for row in self.rows for kind in set(map(kind_of, row.children)))

    def _has_record_link(self, row: Element) -> bool:
        return self.lead_to_records(addresses_in(self.page, row))

    def _is_control(self, row: Element) -> bool:
        """Tell whether it is a pager, a form, or the head or foot of a table."""
        elements = [element for element in row.children if has_text(element)]
        if all(element.tag in _CONTROL_TAGS for element in elements):
            return True
        inner = [element for element in row.descendants() if element is not row]
        if any(_is_pager(element) and 2 * length_of(element) > length_of(row) for element in inner):
            return True
        if any(map(_asks_for_input, inner)) and not self.dates_in(row):
            return True
        return all(cell.tag == "th" for element in elements for cell in element.children or [element])

    def _is_menu(self, row: Element) -> bool:
        """Tell whether it is nothing but links, as a pager or a breadcrumb trail is."""
        anchors = [element for element in row.descendants() if element.tag == "a" and has_text(element)]
        if len(anchors) < 2:
            return False
        linked_letters = sum(_count_letters(self.page.text_of(anchor)) for anchor in anchors)
        if _count_letters(self.page.text_of(row)) - linked_letters >= LEAST_LETTERS or self._has_record_link(row):
            return False
        if all(length_of(anchor) <= LONGEST_MENU_LINK for anchor in anchors):
            return True
        return len(addresses_in(self.page, row)) >= MENU_ADDRESSES and not self.dates_in(row)

    def _has_list_class(self, row: Element, pieces: int) -> bool:
        """Tell whether it has the class of the marked rows, and more to say than a word such as "Advertisement"."""
        if not isinstance(self.rule, Siblings) or not self.rule.first.classes:
            return False
        classes = row.children[0].classes
        if pieces > 1:
            return are_akin(classes, self.rule.first.classes)
        return classes == self.rule.first.classes and len(self.page.text_of(row).split()) > 1


def count_pieces(page: Page, row: Element) -> int:
    """Count the stretches with a letter or a digit into which its elements and line breaks cut its text."""
    edges = {edge for element in row.descendants() for edge in (element.start, element.end)}
    count = 0
    for start, end in pairwise(sorted(edge for edge in edges if row.start <= edge <= row.end)):
        count += sum(any(map(str.isalnum, line)) for line in page.text[start:end].split("\n"))
    return count


def is_card(row: Element) -> bool:
    """Tell whether it is one element that holds a heading, a link or a picture."""
    if len(row.children) != 1:
        return False
    return any(element.tag in CAPTION_TAGS or element.tag in ("a", "img") for element in row.descendants())


def _is_heading(row: Element) -> bool:
    whole = (element for element in row.descendants() if element.start == row.start and element.end == row.end)
    return any(element.tag in CAPTION_TAGS or any(map(_HEADING_CLASS.search, element.classes)) for element in whole)


def _is_pager(element: Element) -> bool:
    if element.tag == "nav" or not {"next", "prev"}.isdisjoint(element.get("rel").split()):
        return True
    return any(map(_PAGER_CLASS.search, element.classes))


def _asks_for_input(element: Element) -> bool:
    return element.tag in ("input", "select", "textarea") and element.get("type") not in ("hidden", "submit")


def _count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _shapes_of(page: Page, addresses: Iterable[str]) -> set[_AddressShape]:
    """A page at the top of the same site has no shape, since a menu's links look just like that."""
    shapes = set()
    own_host = urlsplit(page.base).netloc
    for address in map(urlsplit, addresses):
        folder = _DIGITS.sub("0", address.path.rstrip("/").rpartition("/")[0])
        names = tuple(sorted(pair.partition("=")[0] for pair in address.query.split("&") if pair))
        if folder or names or address.netloc != own_host:
            shapes.add((address.netloc, folder, names))
    return shapes
