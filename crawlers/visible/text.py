"""The text that a visitor sees in a stretch of a page, with the way back to places in the page's flattened text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import Protocol, TypeVar

from crawlers.formats import Element, Page
from crawlers.formats.document import Change
from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.formats.html.parsing import BLOCKS
from crawlers.formats.masked import MASK_ATTRIBUTE, unmask
from crawlers.visible.raised import read_raised
from crawlers.visible.struck import LONGEST_VALUE, is_replaced

Place = tuple[int, int]

_START = attrgetter("start")
_UNSEEN = (Look.HIDDEN, Look.READING)
_MOST_INLINE_LEVELS = 8
_ARROW = re.compile(r" ?(?:[→⇒➔]|->|>)")
_LONGEST_NOTICE_LINE = 120

_NONE = re.compile(
    r"\b(?:no|none|nothing|keine?n?|geen|aucune?|pas d[e'’]|ning[uú]na?|nessun[ao]?|nenhuma?|inga|ingen|brak|žádné|нет)"
    r"\b(?! (?:connection|database|response|access|javascript))",
    re.IGNORECASE,
)


class Stretch(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


_AnyStretch = TypeVar("_AnyStretch", bound=Stretch)


class VisibleText:
    """A stretch of flattened text with some changes made to it."""

    def __init__(self, flattened: str, start: int, end: int, changes: Sequence[Change] = ()) -> None:
        self.start = start
        self.end = end
        self.changes = _without_double_spaces(flattened, start, end, changes) if changes else []
        # Where each change begins and ends in the visible text.
        self._starts: list[int] = []
        self._ends: list[int] = []
        pieces = []
        length = 0
        position = start
        for change in self.changes:
            pieces += [flattened[position : change.start], change.text]
            self._starts.append(length + change.start - position)
            length = self._starts[-1] + len(change.text)
            self._ends.append(length)
            position = change.end
        self.text = "".join([*pieces, flattened[position:end]])

    def to_page(self, start: int, end: int) -> Place:
        """Give where a stretch of this text stands in the page's. What has replaced a text stands for all of it."""
        page_start = self.start + start
        index = bisect_right(self._starts, start) - 1
        if index >= 0 and start < self._ends[index]:
            page_start = self.changes[index].start
        elif index >= 0:
            page_start = self.changes[index].end + start - self._ends[index]
        page_end = self.start + end
        index = bisect_left(self._starts, end) - 1
        if index >= 0:
            page_end = self.changes[index].end + max(0, end - self._ends[index])
        return page_start, page_end

    def from_page(self, start: int, end: int) -> Place:
        """Give where a stretch of the page's text stands in this one. It is empty if none of it is seen."""
        own_start = start - self.start
        index = bisect_right(self.changes, start, key=_START) - 1
        if index >= 0 and start < self.changes[index].end:
            own_start = self._starts[index]
        elif index >= 0:
            own_start = self._ends[index] + start - self.changes[index].end
        own_end = end - self.start
        index = bisect_left(self.changes, end, key=_START) - 1
        if index >= 0:
            own_end = self._ends[index] + max(0, end - self.changes[index].end)
        inside = self.text[own_start:own_end]
        if not inside.strip():
            return own_start, own_start
        return own_end - len(inside.lstrip()), own_start + len(inside.rstrip())


def visible_text(page: Page, start: int, end: int, cells: Sequence[Stretch] = ()) -> VisibleText:
    """Give what is seen of a stretch. If it is hidden or struck as a whole, it is wanted so, and is read all the same.

    `cells` lie within it, and each is read as it would be by itself.
    """
    elements = appearance_of(page).starting_in(start, end)
    if not elements:
        return VisibleText(page.text, start, end)
    changes = _changes(page, start, end, _apart_from(elements, cells))
    if cells:
        changes = _apart_from(changes, cells)
        for cell in cells:
            changes += _changes(page, cell.start, cell.end, appearance_of(page).starting_in(cell.start, cell.end))
    return VisibleText(page.text, start, end, changes)


def visible_text_of(page: Page, stretch: Stretch) -> str:
    return visible_text(page, stretch.start, stretch.end).text


def searchable_text(page: Page) -> VisibleText:
    """Give the page's text with every line as it is seen. Hidden blocks stay, since they may be rows."""
    return page.derive(_lines_as_seen)


def complete_text(page: Page) -> VisibleText:
    """Give the page's text with all that is hidden or struck, each as it would be read if it were marked."""
    return page.derive(_with_unseen_text)


def _lines_as_seen(page: Page) -> VisibleText:
    return _change_lines(page, list(appearance_of(page).looks))


def _with_unseen_text(page: Page) -> VisibleText:
    looks = appearance_of(page).looks
    return _change_lines(page, [element for element in looks if looks[element] not in (Look.HIDDEN, Look.STRUCK)])


def _change_lines(page: Page, elements: list[Element]) -> VisibleText:
    by_block = defaultdict(list)
    for element in sorted(elements, key=lambda element: element.start):
        if _is_within_line(page, element):
            by_block[_block_around(element)].append(element)
    changes = [change for block, own in by_block.items() for change in _changes(page, block.start, block.end, own)]
    return VisibleText(page.text, 0, len(page.text), changes)


def is_unseen(page: Page, start: int, end: int) -> bool:
    """Tell whether a stretch lies in what is hidden, folded away or struck out."""
    appearance = appearance_of(page)
    if not appearance.looks:
        return False
    return not appearance.looks_around(page.around(start, end)) <= {Look.RAISED, Look.MASKED}


def hidden_in(page: Page, start: int, end: int) -> list[Element]:
    """Give the elements within a stretch that are not seen. None if that is all of it, as in a hidden row."""
    appearance = appearance_of(page)
    elements = [element for element in appearance.starting_in(start, end) if appearance.looks[element] in _UNSEEN]
    partial = [element for element in elements if element.end <= end and (element.start, element.end) != (start, end)]
    if partial and not has_text_beside(page, start, end, partial):
        return []
    return partial


def has_notice_of_none(text: str) -> bool:
    """Whether a page has a short line that says there are none."""
    return any(_NONE.search(line) for line in text.splitlines() if len(line) <= _LONGEST_NOTICE_LINE)


def has_text_beside(page: Page, start: int, end: int, stretches: Iterable[Stretch]) -> bool:
    """Tell whether any letter or digit lies outside some stretches, which come in order."""
    position = start
    for stretch in stretches:
        if any(map(str.isalnum, page.text[position : min(stretch.start, end)])):
            return True
        position = max(position, stretch.end)
    return any(map(str.isalnum, page.text[position:end]))


def _changes(page: Page, start: int, end: int, elements: Sequence[Element]) -> list[Change]:
    """Give the changes that these elements make to a stretch. One may lie within another."""
    looks = appearance_of(page).looks
    changes = []
    unseen = []
    struck = []
    for element in elements:
        look = looks[element]
        if look is Look.MASKED:
            changes.append(Change(element.start, min(element.end, end), unmask(element.get(MASK_ATTRIBUTE)) or ""))
        elif element.end > end or (element.start, element.end) == (start, end):
            continue
        elif look in _UNSEEN:
            unseen.append(Change(element.start, element.end, " " if _parts_words(page, element, start, end) else ""))
        elif look is Look.STRUCK:
            struck.append(Change(element.start, element.end))
        elif look is Look.RAISED and element.start > start:
            changes += [change for change in read_raised(page, element) if change.start >= start]
    if has_text_beside(page, start, end, unseen):
        changes += unseen
    if struck:
        changes += _replaced(page, start, end, struck, changes)
    return changes


def _parts_words(page: Page, element: Element, start: int, end: int) -> bool:
    """Tell whether it is a dash or a comma for screen readers, between two words that only styles set apart."""
    if element.start == start or element.end == end or any(map(str.isalnum, page.text_of(element))):
        return False
    return page.text[element.start - 1].isalpha() and page.text[element.end].isalnum()


def _replaced(page: Page, start: int, end: int, struck: list[Change], others: list[Change]) -> list[Change]:
    """Choose the struck stretches that something has replaced."""
    current = VisibleText(page.text, start, end, [*struck, *others])
    with_struck = VisibleText(page.text, start, end, others)
    language = page.root.get("lang") or None
    replaced = []
    for change in struck:
        place, _ = current.from_page(change.start, change.end)
        before = current.text[max(0, place - LONGEST_VALUE) : place]
        own_start, own_end = with_struck.from_page(change.start, change.end)
        if is_replaced(
            before, with_struck.text[own_start:own_end], current.text[place : place + LONGEST_VALUE], language
        ):
            arrow = _ARROW.match(page.text, change.end, end)
            replaced.append(Change(change.start, arrow.end() if arrow else change.end))
    return replaced


def _apart_from(stretches: list[_AnyStretch], cells: Sequence[Stretch]) -> list[_AnyStretch]:
    return [one for one in stretches if not any(one.start < cell.end and cell.start < one.end for cell in cells)]


def _without_double_spaces(text: str, start: int, end: int, changes: Iterable[Change]) -> list[Change]:
    """Order the changes, drop those within others, and let a gap take the white space that it leaves over."""
    tidy: list[Change] = []
    reached = start
    for change in sorted(changes, key=lambda change: (change.start, change.start < change.end, -change.end)):
        if change.start < reached:
            continue
        reached = change.end
        if not change.text:
            gap_start = change.start
            if tidy and not tidy[-1].text and gap_start <= tidy[-1].end:
                gap_start = tidy.pop().start
            change = _with_spare_space(text, start, end, gap_start, change.end)
        # Two changes may want the one space between them.
        taken = tidy[-1].end if tidy else start
        tidy.append(Change(max(change.start, taken), max(change.end, taken), change.text))
    return tidy


def _with_spare_space(text: str, start: int, end: int, gap_start: int, gap_end: int) -> Change:
    before = text[gap_start - 1] if gap_start > start else "\n"
    after = text[gap_end] if gap_end < end else ""
    if (after == " " and before.isspace()) or after == before == "\n":
        return Change(gap_start, gap_end + 1)
    if gap_start > start and before.isspace() and (after in ("", "\n") or after in ",.;)"):
        return Change(gap_start - 1, gap_end)
    return Change(gap_start, gap_end)


def _block_around(element: Element) -> Element:
    above = list(islice(element.ancestors(), 1, _MOST_INLINE_LEVELS))
    return next((one for one in above if one.tag in BLOCKS), above[-1] if above else element)


def _is_within_line(page: Page, element: Element) -> bool:
    return element.tag not in BLOCKS and page.text.find("\n", element.start, element.end) < 0
