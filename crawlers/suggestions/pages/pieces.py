"""Breaks the rows of a page into the pieces of text that a visitor sees as one thing each, and finds their labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from crawlers.attributes.traits import purposes_in
from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.formats.html.parsing import BLOCKS
from crawlers.pages.markup import (
    Kind,
    PathStep,
    has_text,
    is_full_width,
    kind_of,
    language_of,
    length_of,
    without_states,
)
from crawlers.pages.styled_words import is_badge, is_styled_word, is_subtitle
from crawlers.pages.unseen import is_struck
from crawlers.suggestions.pages.lists import Rows, sample_of
from crawlers.visible.struck import value_types_in
from crawlers.visible.text import has_text_beside, visible_text

COMPARED_ROWS = 30
MOST_PIECES = 80
# An element amid text is a piece of its own if this share of the rows have one like it.
STEADY_SHARE = 0.6
LONGEST_LABEL = 40
FULL_WIDTH = -1
NEARLY_ALL = 0.8
LEAST_COPIED_ROWS = 3
MOST_WORDS_IN_HEAD = 4
# A line at least this long that does not end a sentence has been wrapped.
SHORTEST_WRAPPED_LINE = 60
_REACH = 60
LEAST_WORDS_IN_PASSAGE = 9

_UNREAD_TAGS = frozenset(("select", "svg", "noscript"))
_LABEL_TAGS = frozenset(("dt", "th", "label"))
_SEPARATORS = " \n|·•,;:：/–—-"
# Symbols such as "▼", and the characters of icon fonts.
_ICON_CATEGORIES = ("So", "Co")
_COLONS = (":", "：")
_SENTENCE_ENDS = tuple(".!?…。:|]·–-")
_OPEN_END = re.compile(r"(?:[,&+–-]|\b(?:vs?\.|and|und|et|en|y))\Z")
_CONTINUATION = re.compile(r"[&+] |[Vv][Ss]?\.?(?:\s|$)")

Way = tuple[PathStep, ...]


@dataclass(slots=True, eq=False)
class Piece:
    start: int
    end: int
    text: str
    # The innermost element that holds it, and the way down to that from the row.
    element: Element
    way: Way
    # How many of the way's last steps add no text, as a link in a heading does.
    wrappers: int = 0
    label: str = ""


class ReadRows(NamedTuple):
    rows: Rows
    by_row: list[list[Piece]]
    # The pieces of the row that names the columns, if there is one.
    head_row: list[Piece]


def read_rows(page: Page, rows: Rows) -> ReadRows:
    """Give the rows that may be records, with their pieces."""
    by_row = pieces_of_rows(page, rows)
    heads = _find_head_rows(rows, by_row)
    left_out = heads | _find_copies(rows, by_row)
    kept = [number for number in range(len(rows)) if number not in left_out]
    head_row = by_row[min(heads)] if heads else []
    return ReadRows([rows[number] for number in kept], [by_row[number] for number in kept], head_row)


def pieces_of_rows(page: Page, rows: Rows) -> list[list[Piece]]:
    """Give each row's pieces in reading order. A label is no piece, but is noted in those that it stands for."""
    reader = PieceReader(page, _steady_kinds(sample_of(rows, COMPARED_ROWS)))
    by_row = [reader.read(row) for row in rows]
    labels = _find_labels(page, by_row)
    return [_with_labels(pieces, labels) for pieces in by_row]


def step_to(element: Element) -> PathStep:
    """A table cell that takes up its whole line, as a heading or a note does, is in no column of the others."""
    column = FULL_WIDTH if is_full_width(element) else element.column
    return PathStep(element.tag, without_states(element.classes), column=column)


def _steady_kinds(rows: Sequence[Element]) -> set[tuple[str, Kind]]:
    counts: Counter[tuple[str, Kind]] = Counter()
    for row in rows:
        counts.update({_place_of(inner) for inner in row.descendants() if inner.tag not in BLOCKS and has_text(inner)})
    return {place for place, count in counts.items() if count >= max(2, STEADY_SHARE * len(rows))}


def _place_of(element: Element) -> tuple[str, Kind]:
    parent = element.parent or element
    # Text that was typed into an editor has its bold words in ever other markup.
    if element.tag in ("b", "strong") and not element.classes:
        return str(element.start == parent.start), ("b", element.classes)
    return f"{parent.tag} {parent.column} {min(parent.classes, default='')}", kind_of(element)


class PieceReader:
    def __init__(self, page: Page, steady: set[tuple[str, Kind]]) -> None:
        self._page = page
        self._looks = appearance_of(page).looks
        self._steady = steady

    def read(self, row: Element) -> list[Piece]:
        children = list(filter(has_text, row.children))
        is_one_element = len(children) == 1 and (children[0].start, children[0].end) == (row.start, row.end)
        pieces: list[Piece] = []
        # A row's own classes say what kind of record it is, and it may be hidden until more rows are asked for.
        self._add_pieces(children[0] if is_one_element else row, (), 0, pieces)
        # A table cell that spans several lines of the row has been read with each.
        return list({piece.start: piece for piece in pieces[:MOST_PIECES]}.values())

    def _add_pieces(self, element: Element, way: Way, wrappers: int, pieces: list[Piece]) -> None:
        children = list(filter(has_text, element.children))
        is_bare = element.tag != "tr" and has_text_beside(self._page, element.start, element.end, children)
        position = element.start
        vacated = None
        for child in children:
            if len(pieces) >= MOST_PIECES:
                return
            if self._runs_on(element, child, is_bare):
                continue
            if element.tag != "tr":
                pieces += self._lines(element, position, child.start, way, wrappers)
            position = child.end
            if self._is_replaced(element, child):
                # What has replaced it takes its place among the columns.
                vacated = step_to(child) if child.classes else None
            elif self._looks.get(child) not in (Look.HIDDEN, Look.READING) and child.tag not in _UNREAD_TAGS:
                is_wrapper = length_of(child) == length_of(element) and child.column is None and bool(way)
                step = vacated or step_to(child)
                vacated = None
                self._add_pieces(child, (*way, step), wrappers + 1 if is_wrapper else 0, pieces)
        if element.tag != "tr":
            pieces += self._lines(element, position, element.end, way, wrappers)

    def _is_replaced(self, parent: Element, child: Element) -> bool:
        """Tell whether a child is a struck value with another after it. Struck words say that a record is off."""
        page = self._page
        if not self._looks or child.column is not None or not is_struck(page, child, child):
            return False
        after = page.text[child.end : min(parent.end, child.end + _REACH)]
        language = language_of(page)
        return not value_types_in(page.text_of(child), language).isdisjoint(value_types_in(after, language))

    def _runs_on(self, parent: Element, child: Element, is_bare: bool) -> bool:
        """Tell whether a child is part of the text around it. `is_bare` says that its parent has text of its own."""
        page = self._page
        if child.tag in BLOCKS or not is_bare:
            return False
        before = page.text[max(parent.start, child.start - _REACH) : child.start].rpartition("\n")[2]
        after = page.text[child.end : min(parent.end, child.end + _REACH)].partition("\n")[0]
        text = page.text_of(child)
        if "\n" in text or not any(map(str.isalnum, before + after)):
            return False
        if not any(map(str.isalnum, text)):
            is_icon = not before and unicodedata.category(text[0]) in _ICON_CATEGORIES
            return not is_icon
        if self._looks.get(child) not in (None, Look.FOLDED) or (child.tag == "abbr" and not child.classes):
            return True
        is_label = not before and (text.endswith(_COLONS) or after.lstrip().startswith(_COLONS))
        if _is_link_with_purpose(child, text, before, after):
            return False
        if is_badge(page, child) or is_subtitle(child) or (is_label and _place_of(child) in self._steady):
            return False
        if _place_of(child) in self._steady and not _is_in_sentence(child, before, after):
            return False
        if child.classes and child.tag != "a":
            return is_styled_word(page, child)
        return True

    def _lines(self, element: Element, start: int, end: int, way: Way, wrappers: int) -> Iterator[Piece]:
        if start >= end:
            return
        for line_start, line_end in _unwrapped_lines(self._page, start, end):
            line = self._page.text[line_start:line_end]
            # What parts it from the pieces beside it on its line is no part of it.
            own_start = line_start
            own_end = line_end
            if line_start == start > element.start:
                own_start = line_end - len(line.lstrip(_SEPARATORS + ")]"))
            if line_end == end < element.end:
                own_end = line_start + len(line.rstrip(_SEPARATORS + "(["))
                if line.rstrip().endswith(_COLONS):
                    own_end = line_start + len(line.rstrip())
            if own_start < own_end:
                seen = visible_text(self._page, own_start, own_end)
                text = seen.text.strip()
                if any(map(str.isalnum, text)) or text in ("€", "$", "£"):
                    yield Piece(own_start, own_end, text, element, way, wrappers)


def _is_link_with_purpose(child: Element, text: str, before: str, after: str) -> bool:
    """Tell whether it is a link such as "Agenda" or "Tickets" that no words lead up to or go on from."""
    is_set_off = not before.rstrip()[-1:].isalpha() and not after.lstrip()[:1].isalpha()
    return child.tag == "a" and is_set_off and len(text.split()) == 1 and bool(purposes_in(text))


def _is_in_sentence(child: Element, before: str, after: str) -> bool:
    """Tell whether words lead up to an element and go on after it, or join it to another in the same style."""
    goes_on = after.lstrip(" ,.")[:1].islower()
    is_led_to = any(map(str.isalpha, before)) and not before.rstrip().endswith(_SENTENCE_ENDS)
    is_in_passage = len(before) + len(after) >= _REACH and (before + after).count(" ") >= LEAST_WORDS_IN_PASSAGE
    if is_in_passage and (goes_on or (is_led_to and not child.classes) or (before and len(after) >= _REACH)):
        return True
    if child.tag in ("a", "time") or child.classes:
        return False
    # A support act after the bold one is another field, unless it is bold too.
    if child.parent and after.lstrip().startswith("+ "):
        return any(other.tag == child.tag for other in child.parent.children_between(child.end, child.end + 4))
    is_name_of_party = bool(_CONTINUATION.match(after.lstrip()) or _OPEN_END.search(before.rstrip(" ,–-")))
    return is_name_of_party or (goes_on and before.rstrip()[-1:].isalpha())


def _unwrapped_lines(page: Page, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the lines of a stretch. Those that were broken only to fit the page count as one."""
    first = start
    position = start
    for line, following in pairwise(page.text[start:end].split("\n")):
        position += len(line) + 1
        is_cut_short = len(line) >= SHORTEST_WRAPPED_LINE and following[:1].islower()
        is_joined = _OPEN_END.search(line[-6:]) or _CONTINUATION.match(following)
        if not (line and following and (is_cut_short or is_joined)) or position in page.paragraphs:
            yield first, position - 1
            first = position
    yield first, end


# Labels


def _find_labels(page: Page, by_row: Sequence[Sequence[Piece]]) -> set[Piece]:
    """Find the pieces that only name the next: they come again in other rows, in markup that holds few other texts."""
    by_way = defaultdict(list)
    most_in_row: Counter[Way] = Counter()
    following: dict[Piece, Piece] = {}
    for pieces in by_row:
        most_in_row |= Counter(map(_last_steps, pieces))
        following.update(pairwise(pieces))
        for piece in pieces:
            by_way[_last_steps(piece)].append(piece)
    labels: set[Piece] = set()
    for way, pieces in by_way.items():
        short = [piece for piece in pieces if len(piece.text) <= LONGEST_LABEL and any(map(str.isalpha, piece.text))]
        with_colon = [piece for piece in short if _has_colon(page, piece)]
        if 2 * len({piece.text for piece in with_colon}) <= len(with_colon):
            labels.update(with_colon)
        text_count = len({piece.text for piece in pieces})
        if text_count < 2 * most_in_row[way] and 2 * text_count <= len(pieces):
            labels.update(piece for piece in short if piece in following and _names(piece, following[piece]))
    return labels


def _last_steps(piece: Piece) -> Way:
    """Give the end of a piece's way. The classes further up often differ from row to row."""
    return piece.way[-2 - piece.wrappers :]


def _has_colon(page: Page, piece: Piece) -> bool:
    return piece.text.endswith(_COLONS) or page.text[piece.end : piece.end + 2].lstrip().startswith(_COLONS)


def _names(piece: Piece, following: Piece) -> bool:
    """Tell whether the markup makes a pair of two pieces."""
    if any(map(str.isdecimal, piece.text)) or piece.way == following.way:
        return False
    own_steps = piece.way[-1 - piece.wrappers :]
    if any(step.tag in _LABEL_TAGS or any("label" in name for name in step.classes) for step in own_steps):
        return not any(step.tag == "a" for step in own_steps)
    pair = next(outer for outer in piece.element.ancestors() if outer.end >= following.end or outer.parent is None)
    is_pair = (pair.start, pair.end) == (piece.start, following.end)
    return is_pair and len(piece.way) > 1 + piece.wrappers and len(piece.text.split()) <= 2


def _with_labels(pieces: Sequence[Piece], labels: set[Piece]) -> list[Piece]:
    for previous, piece in pairwise(pieces):
        if previous in labels:
            piece.label = previous.text.rstrip(" :：")
        elif previous.way == piece.way and _are_items(previous.element, piece.element):
            piece.label = previous.label
    return [piece for piece in pieces if piece not in labels]


def _are_items(one: Element, other: Element) -> bool:
    return one is not other and one.parent is other.parent and one.tag in ("a", "dd", "li")


# Rows that are no records


def _find_head_rows(rows: Sequence[Element], by_row: Sequence[Sequence[Piece]]) -> set[int]:
    """Find the rows that name the columns: those of header cells, and a first one that alone has no numbers."""
    with_digits = [any(map(_has_digit, pieces)) for pieces in by_row]
    has_numbers = sum(with_digits) >= max(2, NEARLY_ALL * (len(rows) - 1))
    heads = set()
    head_texts = set()
    for number, (row, pieces) in enumerate(zip(rows, by_row, strict=True)):
        texts = tuple(piece.text for piece in pieces)
        is_first = number == 0 or rows[number - 1].parent is not row.parent
        is_stressed = number + 1 < len(rows) and _is_bold(pieces) and not _is_bold(by_row[number + 1])
        is_without_values = has_numbers and not with_digits[number] and _is_like_head(pieces)
        if _is_of_header_cells(row) or texts in head_texts or (is_first and (is_stressed or is_without_values)):
            heads.add(number)
            head_texts.add(texts)
    return heads


def _has_digit(piece: Piece) -> bool:
    return any(map(str.isdecimal, piece.text))


def _is_bold(pieces: Sequence[Piece]) -> bool:
    return len(pieces) > 1 and all(any(step.tag in ("b", "strong") for step in piece.way) for piece in pieces)


def _is_like_head(pieces: Sequence[Piece]) -> bool:
    return len(pieces) > 1 and all(len(piece.text.split()) <= MOST_WORDS_IN_HEAD for piece in pieces)


def _is_of_header_cells(row: Element) -> bool:
    if len(row.children) != 1 or row.children[0].tag != "tr" or row.parent is None:
        return False
    cells = [cell for cell in row.children[0].children if cell.start < cell.end]
    return row.parent.tag == "thead" or all(cell.tag == "th" for cell in cells)


def _find_copies(rows: Sequence[Element], by_row: Sequence[Sequence[Piece]]) -> set[int]:
    """Find the rows of a container that says again, more briefly, what others say, as a calendar beside a list does."""
    by_container = defaultdict(list)
    fullest: Counter[str] = Counter()
    for number, pieces in enumerate(by_row):
        by_container[rows[number].parent].append(number)
        for piece in pieces:
            fullest[piece.text] = max(fullest[piece.text], len(pieces))
    copies: set[int] = set()
    for numbers in by_container.values():
        briefer = [n for n in numbers if all(fullest[piece.text] >= 2 * len(by_row[n]) for piece in by_row[n])]
        if len(briefer) >= max(LEAST_COPIED_ROWS, NEARLY_ALL * len(numbers)):
            copies.update(numbers)
    return copies
