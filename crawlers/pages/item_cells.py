"""Where in a row the items of a list stand. Each gets a part of its own, which the pattern graph cuts like any cell.

A way leads down from the row to the lines that may be items. At each level of it, either all look-alikes hold items,
as the rows of a table of dates do, or only one does, as the first of the spans in such a row.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.pages import unseen
from crawlers.pages.cells import CLEAR_LEAD, CellRule, Spot
from crawlers.pages.markup import TextShape, are_akin, has_text, language_of
from crawlers.values import find_values

# Texts whose shapes are further apart than this are not items of one list, unless their markup says so.
MOST_ITEM_DISTANCE = 1.2
LONGEST_LABEL = 40
# A label's plural differs from it in no more than its last letters.
INFLECTED_LETTERS = 2
# Only the start of a text is searched for a date, a time or a price.
SEARCHED_LENGTH = 120

# Unlike a term or words with a colon, these may name a group of items rather than what the items are.
GROUP_TAGS = frozenset(["b", "caption", "h2", "h3", "h4", "h5", "h6", "strong"])

LINK_TAGS = ("a", "button")

_LABEL_TAGS = frozenset(["b", "caption", "dt", "h2", "h3", "h4", "h5", "h6", "label", "legend", "strong", "th"])
# Their classes tell a state, and hardly ever that the element is something else.
ENTRY_TAGS = frozenset(["li", "tr"])
_STATES = frozenset(["active", "alt", "current", "even", "first", "last", "odd", "past", "selected"])
_OWN_LABEL = re.compile(r"([^\d:：\n]{1,30})[:：]")
_COLON_LABEL = re.compile(r"([^\d:：\n,;|·•]{1,30})[:：]\s*\Z")
# Such as "80s" or "U2", whose shape is far from that of other words.
_SHORT_WORD = re.compile(r"\w{0,4}[^\W\d]\w{0,4}")
# An element may have the separator of its list in it.
_LINE = re.compile(r"[^\s,;|·•、，](?:.*[^\s,;|·•、，/])?")
# Stands for the items that a row does not show, as "+3" does.
_MORE = re.compile(r"\+ ?\d+(?: \w+)?|…|\.\.\.")
_UNLINKED = re.compile(
    r"(?:^|[,;] |(?<= )(?:and|und|et|&) )([^\W\d_][^,;:()\[\]|·•\n]*?)(?=[,;] | (?:and|und|et|&) |\Z)"
)


class ItemLine(NamedTuple):
    """A line that may be an item."""

    spot: Spot
    # Its element at each level, and last the line's own start.
    path: tuple[Element | int, ...]


class Label(NamedTuple):
    words: str
    # ":" for text that ends in one, "" for such text within the item's own line, or else the tag of its element.
    kind: str


@dataclass(frozen=True, slots=True)
class Level:
    """One level of the way down to the items. The last has no tag, and is that of the lines in an element."""

    tag: str = ""
    # The classes that all the marked elements had, and the whole sets of them that other look-alikes had.
    classes: frozenset[str] = frozenset()
    other_classes: tuple[frozenset[str], ...] = ()
    column: int | None = None
    # It held all of its parent's text, so an item can do without it.
    is_wrapper: bool = False
    # It is within one of several entries that were marked. Each of those has an item, even one that lacks a class.
    is_in_entry: bool = False
    # Whether all look-alikes hold items.
    repeats: bool = True
    # If not: how many a marked row had and which of them it was, or -1 for none. And how the others began.
    places: tuple[tuple[int, int], ...] = ()
    rivals: tuple[TextShape, ...] = ()

    def admits(self, element: Element) -> bool:
        if element.tag != self.tag or not has_text(element) or self.column not in (None, element.column):
            return False
        if self.tag in ENTRY_TAGS or self.tag in ("html", "body") or self.column is not None:
            return True
        if element.classes in self.other_classes:
            return False
        return are_akin(element.classes, self.classes) or are_akin(element.classes - _STATES, self.classes - _STATES)


@dataclass(frozen=True)
class ItemCell:
    """One way to a list's items, learned from all the rows in which it was marked."""

    levels: tuple[Level, ...]
    # Gives the stretches of the innermost element. It has no way of its own.
    inner: CellRule
    looks: tuple[TextShape, ...]
    # "date", "time" or "price" if the marked items hold one.
    value_type: str = ""
    # Those that the marked items stood under.
    labels: tuple[str, ...] = ()
    label_kind: str = ""
    # Only some marked items had a label, or theirs says nothing about them, as a month does.
    accepts_any_label: bool = False
    # The labels are the names of groups, such as halls or towns, and each of those has items.
    has_groups: bool = False
    # Those that are known to stand over something else.
    other_labels: tuple[str, ...] = ()
    # Lines that are known to be no items, by their text and by their shape.
    excluded: tuple[str, ...] = ()
    rivals: tuple[TextShape, ...] = ()
    # Whether the markup does not say that a line is an item, so that one which is unlike them is in doubt.
    goes_by_shape: bool = False
    # Whether an item can have several lines.
    has_long_items: bool = False
    # Whether the items are links with commas between, among which a name without a link is one too.
    is_in_sentence: bool = False
    # Whether the items are linked dates or times, among which one that can no longer be booked has no link.
    takes_unlinked: bool = False
    # The level whose classes nothing else in the marked rows had. It is searched for where the way to it has changed.
    landmark: int | None = None

    def find(self, page: Page, row: Element, taken: Sequence[Spot]) -> list[Spot]:
        """Find the items in a row. `taken` has the spots of its other fields."""
        spots = []
        for spot in self._choose(page, self.candidates(page, row, taken), 0):
            text = page.text[spot.start : spot.end]
            if text in self.excluded or _MORE.fullmatch(text):
                continue
            distance = self.distance(page, spot)
            if distance > MOST_ITEM_DISTANCE:
                if _distance(text, self.rivals) < _distance(text, self.looks):
                    continue
                spot = spot._replace(doubtful=spot.doubtful or self.goes_by_shape)
            spots.append(spot._replace(cost=distance))
        return spots

    def find_unsure(self, page: Page, row: Element, taken: Sequence[Spot]) -> list[Spot]:
        """Find the look-alikes under a heading that may name a further group of items, or another list."""
        may_name_group = self.label_kind in GROUP_TAGS or self.value_type == "date"
        if not (self.labels and may_name_group):
            return []
        spots = []
        for label, lines in self.sections(page, row, taken):
            is_known = any(is_same_label(label.words, known) for known in (*self.labels, *self.other_labels))
            if not is_known:
                spots += [spot for spot in self._choose(page, lines, 0) if self.is_like_items(page, spot)]
        return [spot._replace(doubtful=True) for spot in spots]

    def sections(self, page: Page, row: Element, taken: Sequence[Spot]) -> list[tuple[Label, list[ItemLine]]]:
        """Give each label of the marked kind, with the lines under it."""
        sections: list[tuple[Label, list[ItemLine]]] = []
        for candidate, label in self.labelled_lines(page, row, taken):
            if label and label.kind == self.label_kind:
                sections.append((label, []))
            if sections:
                sections[-1][1].append(candidate)
        return sections

    def is_like_items(self, page: Page, spot: Spot) -> bool:
        return self.distance(page, spot) <= MOST_ITEM_DISTANCE

    def candidates(self, page: Page, row: Element, taken: Sequence[Spot]) -> list[ItemLine]:
        """Give the lines that the way leads to and that stand under the marked label."""
        accepted = []
        is_under_label = not self.labels
        for candidate, label in self.labelled_lines(page, row, taken):
            if label and self._opens_other_list(label):
                is_under_label = False
            elif label and self._has_label(label):
                is_under_label = True
            if is_under_label:
                accepted.append(candidate)
        return accepted

    def labelled_lines(self, page: Page, row: Element, taken: Sequence[Spot]) -> list[tuple[ItemLine, Label | None]]:
        """Give each free line that the way leads to, with the label that stands right before it."""
        by_place = {found.spot.place: found for found in self._descend(page, row, ())}
        if not by_place:
            by_place = {found.spot.place: found for found in self._search(page, row)}
        lines = []
        start = row.start
        for _, found in sorted(by_place.items(), key=lambda item: item[0]):
            spot = found.spot
            if any(map(spot.overlaps, taken)) or page.text[spot.end - 1] in ":：" or self._is_unseen(page, row, spot):
                continue
            start = max([start, *(other.end for other in taken if other.end <= spot.start)])
            lines.append((found, self._label_of(page, start, spot)))
            start = spot.end
        return lines

    def distance(self, page: Page, spot: Spot) -> float:
        """Tell how unlike the marked items a line is. Whether it holds their kind of value goes before its shape."""
        text = page.text[spot.start : spot.end]
        types = value_types(page, text)
        distance = _distance(text, self.looks)
        if self.value_type in types:
            return min(distance, MOST_ITEM_DISTANCE)
        has_new_digits = _has_digits(self.rivals) and any(map(str.isdigit, text)) and " " in text
        if self.value_type or ((types or has_new_digits) and not _has_digits(self.looks)):
            return distance + MOST_ITEM_DISTANCE + CLEAR_LEAD
        if _SHORT_WORD.fullmatch(text) and not all(look.length > LONGEST_LABEL for look in self.looks):
            return min(distance, MOST_ITEM_DISTANCE)
        return distance

    def _descend(self, page: Page, element: Element, path: tuple[Element, ...]) -> Iterator[ItemLine]:
        level = self.levels[len(path)]
        if not level.tag:
            for stretch in self.inner.spots(page, element):
                yield from _lines(page, stretch, path, is_one_line=self.has_long_items)
            return
        children = [child for child in element.children if level.admits(child)]
        # A row of one element has been judged already.
        if not path and len(element.children) == 1 and element.children[0].tag == level.tag:
            children = element.children
        if self.is_in_sentence and len(path) == len(self.levels) - 2:
            yield from _unlinked_names(page, element, children, path)
        elif not children and level.is_wrapper:
            children = [element]
        elif not children and level.is_in_entry:
            children = [child for child in element.children if child.tag == level.tag and child.classes < level.classes]
        if self.takes_unlinked and level.tag in LINK_TAGS and element not in children:
            children = [child for child in element.children if child in children or self._is_unlinked(page, child)]
        for child in children:
            yield from self._descend(page, child, (*path, child))

    def _is_unlinked(self, page: Page, element: Element) -> bool:
        if element.tag in LINK_TAGS or not has_text(element):
            return False
        text = page.text_of(element)
        return self.value_type in value_types(page, text) and _distance(text, self.looks) <= MOST_ITEM_DISTANCE

    def _search(self, page: Page, row: Element) -> Iterator[ItemLine]:
        if self.landmark is None:
            return
        level = self.levels[self.landmark]
        for element in row.descendants():
            if element.tag == level.tag and level.classes <= element.classes:
                path = list(islice(element.ancestors(), self.landmark + 1))
                path += [row] * (self.landmark + 1 - len(path))
                yield from self._descend(page, element, tuple(reversed(path)))

    def _is_unseen(self, page: Page, row: Element, spot: Spot) -> bool:
        if self.inner.reads != unseen.CURRENT or not unseen.has_looks(page, row, spot):
            return False
        if unseen.is_hidden(page, row, spot):
            return True
        return unseen.is_struck(page, row, spot) and not unseen.is_mostly_struck(page, row)

    def _label_of(self, page: Page, start: int, spot: Spot) -> Label | None:
        own = _OWN_LABEL.match(page.text, spot.start, spot.end)
        if own and self.labels and not self.label_kind:
            return Label(own[1].strip(), "")
        return label_before(page, start, spot.start)

    def _has_label(self, label: Label) -> bool:
        return any(is_same_label(label.words, own) for own in self.labels)

    def _opens_other_list(self, label: Label) -> bool:
        if self._has_label(label):
            return False
        if not self.labels:
            # "Premiere:" stands before a date like the others.
            return label.kind == ":" and not (self.value_type or self.accepts_any_label)
        return label.kind in (":", self.label_kind)

    def _choose(self, page: Page, candidates: list[ItemLine], depth: int) -> list[Spot]:
        """Keep, from this level down, the lines in the elements that hold items."""
        is_settled = len(candidates) == 1 and all(level.repeats for level in self.levels[depth:])
        if depth == len(self.levels) or is_settled or not candidates:
            return [candidate.spot for candidate in candidates]
        groups = grouped(candidates, depth)
        level = self.levels[depth]
        if level.repeats:
            found = [self._choose(page, group, depth + 1) for group in groups]
            # Two days may well have the same times or prices.
            if self.value_type not in ("time", "price"):
                found = _without_copies(page, found)
            return [spot for spots in found for spot in spots]
        group, is_sure = self._choose_one(page, groups, level)
        spots = self._choose(page, group, depth + 1)
        return [spot._replace(doubtful=spot.doubtful or not is_sure) for spot in spots]

    def _choose_one(self, page: Page, groups: list[list[ItemLine]], level: Level) -> tuple[list[ItemLine], bool]:
        """Take the one in the marked place. With more or fewer of them than were marked, only their shapes can tell."""
        places = {index for count, index in level.places if count == len(groups)}
        if len(places) == 1:
            [index] = places
            return (groups[index] if index >= 0 else []), True
        if self.labels and all(index <= 0 for _, index in level.places):
            return groups[0], True
        leads = []
        for group in groups:
            spot = group[0].spot
            to_rivals = min(_distance(page.text[spot.start : spot.end], level.rivals), 2 * MOST_ITEM_DISTANCE)
            leads.append(to_rivals - self.distance(page, spot))
        best, *others = sorted(leads, reverse=True)
        if best <= -CLEAR_LEAD:
            return [], True
        # If another is as like the marked items, the list may as well go on in it.
        most_lead = -CLEAR_LEAD if level.rivals else MOST_ITEM_DISTANCE
        is_alone = all(lead < most_lead for lead in others)
        return groups[leads.index(best)], best >= CLEAR_LEAD and is_alone


def grouped(candidates: Iterable[ItemLine], depth: int) -> list[list[ItemLine]]:
    """Group the lines by the elements that hold them, down to this level."""
    return [list(group) for _, group in groupby(candidates, key=lambda candidate: candidate.path[: depth + 1])]


def value_types(page: Page, text: str) -> tuple[str, ...]:
    return _value_types(text[:SEARCHED_LENGTH], language_of(page))


# Dates and times come back in row after row.
@lru_cache(maxsize=4096)
def _value_types(text: str, language: str | None) -> tuple[str, ...]:
    if not any(map(str.isdigit, text)):
        return ()
    return tuple(found.type for found in find_values(text, language))


def label_before(page: Page, earliest: int, position: int) -> Label | None:
    """Find the label that ends right before a position: words with a colon, or an element such as a heading."""
    start = max(earliest, position - LONGEST_LABEL)
    before = page.text[start:position].rstrip()
    colon = _COLON_LABEL.search(before)
    if colon:
        return Label(" ".join(colon[1].split()[-2:]), ":")
    end = start + len(before)
    if not before[-1:].isalnum():
        return None
    for element in page.around(end - 1, end).ancestors():
        if element.start < start or element.end > position:
            break
        if element.tag in _LABEL_TAGS or any("label" in name for name in element.classes):
            return Label(page.text_of(element), element.tag)
    return None


def own_label(page: Page, spot: Spot, mark_start: int) -> Label | None:
    """Find the label that a marked line has before its mark."""
    own = _OWN_LABEL.match(page.text, spot.start, mark_start)
    return Label(own[1].strip(), "") if own else None


def is_same_label(one: str, other: str) -> bool:
    """Tell whether two labels differ at most as "Genre" and "Genres" do."""
    shorter, longer = sorted(("".join(filter(str.isalpha, label.casefold())) for label in (one, other)), key=len)
    stem = shorter[: max(len(shorter) - 1, INFLECTED_LETTERS + 1)]
    return longer.startswith(stem) and len(longer) <= len(stem) + INFLECTED_LETTERS + 1


def _lines(page: Page, stretch: Spot, path: tuple[Element, ...], is_one_line: bool) -> Iterator[ItemLine]:
    places = [line.span() for line in _LINE.finditer(page.text, stretch.start, stretch.end)]
    if is_one_line and places:
        places = [(places[0][0], places[-1][1])]
    for start, end in places:
        if any(map(str.isalnum, page.text[start:end])):
            yield ItemLine(Spot(start, end), (*path, start))


def _unlinked_names(page: Page, parent: Element, links: list[Element], path: tuple[Element, ...]) -> Iterator[ItemLine]:
    """Find the names that stand between commas as plain text, as "Ben" does in "<a>Ann</a>, Ben and <a>Cy</a>"."""
    children = [child for child in parent.children if has_text(child)]
    starts = [parent.start, *(child.end for child in children)]
    ends = [*(child.start for child in children), parent.end]
    link_ends = {link.end for link in links}
    for start, end in zip(starts, ends, strict=True):
        text = page.text[start:end]
        if start not in link_ends:
            start += text.rfind(":") + 1
            start += len(page.text[start:end]) - len(page.text[start:end].lstrip())
        for name in _UNLINKED.finditer(page.text[start:end]):
            is_parted = name.end() < end - start or end == parent.end
            if is_parted and not name[1][0].islower() and (name.start(1) or start not in link_ends):
                first = start + name.start(1)
                yield ItemLine(Spot(first, start + name.end(1)), (*path, first, first))


def _without_copies(page: Page, lists: list[list[Spot]]) -> list[list[Spot]]:
    """A page may have a whole list twice, for wide and for narrow screens."""
    texts = [[page.text[spot.start : spot.end] for spot in spots] for spots in lists]
    if len(lists) == 2 and len(texts[0]) > 1 and texts[0] == texts[1]:
        return lists[:1]
    return lists


def _has_digits(shapes: Sequence[TextShape]) -> bool:
    return any(shape.digits for shape in shapes)


def _distance(text: str, shapes: Sequence[TextShape]) -> float:
    shape = TextShape.of(text)
    return min(map(shape.distance, shapes), default=float("inf"))
