"""A record for each item of a list, as for each date of a production.

The row is read as one record with lists, which is what identity, health and repair go by. It is split only to be
published, before the rules are applied. Other lists whose items stand among the dates, such as times and ticket links,
are its companions: each of their items goes to the date that it stands with.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from crawlers.data_marks.items import RowItems
from crawlers.formats import Row
from crawlers.formats.document import BEFORE_BADGES, REPEATED, WHOLE
from crawlers.list_fields import join_items, pair_items
from crawlers.notices.finding import mentions_status, status_of_notice
from crawlers.notices.own_pages import ABOUT_ALL, ABOUT_OTHER
from crawlers.patterns.marks import Mark
from crawlers.results import Record
from crawlers.values.context import DATE_TYPES, cell_starts

# What stands between dates that share what follows the last of them, as in "3, 4 and 10 May, 20:00".
_ENUMERATION = re.compile(r"[ ,+&/、，]*(?:[^\W\d_]{1,3} )?")


class ListItem(NamedTuple):
    text: str
    # Blank if it has none.
    form: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class PlacedBadge(NamedTuple):
    # The stretch of the text in which the items begin that it is about.
    about: range
    text: str


# By field: the items that go to one record.
Share = dict[str, list[ListItem]]


@dataclass(frozen=True, slots=True)
class Companion:
    stands_before: bool = False
    # Whether a date can have several of its items, so that it is still a list in that date's record.
    stays_a_list: bool = False


@dataclass(frozen=True, slots=True)
class ForEach:
    # The list for whose items there are records.
    name: str
    companions: dict[str, Companion] = field(default_factory=dict)

    @classmethod
    def learn(
        cls, name: str, others: Mapping[str, str], records: Sequence[Record], rows: Sequence[Row] = ()
    ) -> "ForEach":
        """Find the companions. `others` has the types of the other lists on the same page, and `records` a sample.

        `rows` are those of the records. In data they tell how many values one item has.
        """
        companions = {}
        for other, type in others.items():
            samples = [(items_of(record, name), items_of(record, other)) for record in records]
            companion = _as_companion([(own, theirs) for own, theirs in samples if own and theirs], type)
            if companion and companion.stays_a_list and rows and rows[0].is_data:
                companion = replace(companion, stays_a_list=any(map(_has_several_in_an_item, rows, samples)))
            if companion:
                companions[other] = companion
        return cls(name, companions)

    @property
    def fields(self) -> list[str]:
        """The fields that differ between the records of one row."""
        return [self.name, *self.companions]

    def lists_after(self, many: Iterable[str]) -> tuple[str, ...]:
        """Give the fields that are still lists in the records that are published."""
        single = {self.name} | {name for name, companion in self.companions.items() if not companion.stays_a_list}
        return tuple(name for name in many if name not in single)

    def split(self, record: Record, row: Row, own_page: Row | None, types: Mapping[str, str]) -> list[Record]:
        """Give a record for each item. A row that lists nothing gives one record without the field.

        `own_page` is given if the list is from there.
        """
        text = _text_of(own_page or row)
        numbered = RowItems(row) if row.is_data and own_page is None and self.name in record.positions else None
        shares = self._shares(record, text, types, numbered)
        badges = _RowBadges(self._placed_badges(own_page or row, shares, len(text)), shares)
        if own_page:
            rows = [_with_line(row, line) for line in self._lines_on(own_page, shares)]
        else:
            rows = self._rows_of(shares, row, text, numbered)
        split: dict[tuple[str | None, ...], Record] = {}
        for share, own_row in zip(shares, rows, strict=True):
            for performance in _one_for_each_time(share, self._time_field(types)):
                item_row = badges.put_into(own_row, performance)
                child = replace(self._record_of(record, performance, types), item_row=item_row)
                # A page may list a date twice, as in a calendar and again below it.
                said = child.text | child.forms
                split.setdefault(tuple(map(said.get, self.fields)), child)
        return list(split.values())

    def _rows_of(self, shares: list[Share], row: Row, text: str, numbered: RowItems | None) -> list[Row]:
        places = [item.start for share in shares for item in share[self.name]]
        parts = numbered and places and numbered.parts_of_each(places)
        if parts:
            return [replace(_with_parts(row, own), is_data=True) for own in parts]
        return _own_stretches(row, text, [self._start_of(share) for share in shares])

    def _shares(self, record: Record, text: str, types: Mapping[str, str], numbered: RowItems | None) -> list[Share]:
        items = items_of(record, self.name)
        if not items:
            return [{name: items_of(record, name) for name in self.fields}]
        shares: list[Share] = [{self.name: [item]} for item in items]
        for name, companion in self.companions.items():
            others = items_of(record, name)
            # A reading that was stored has no positions, so only equal numbers tell what goes together.
            if name not in record.positions and len(others) != len(items):
                others = []
            dealt = _deal(items, others, companion.stands_before)
            together = numbered and numbered.together([item.start for item in items], [one.start for one in others])
            if together:
                dealt = [[others[position] for position in positions] for positions in together]
            elif companion.stands_before and types[name] in DATE_TYPES:
                # A day is the heading of all its times.
                for index in range(1, len(dealt)):
                    dealt[index] = dealt[index] or dealt[index - 1]
            elif not companion.stands_before:
                _share_in_enumerations(items, dealt, text)
            for share, own in zip(shares, dealt, strict=True):
                share[name] = own
        return shares

    def _placed_badges(self, row: Row, shares: list[Share], length: int) -> list[PlacedBadge]:
        """Give the badges as the markup assigns them. There are none if it cannot, as within one cell."""
        if not row.badges:
            return []
        starts = cell_starts(row) if is_from_page(row) else part_starts(row.parts)
        item_starts = [item.start for share in shares for item in share[self.name]]
        placed = []
        for part, text in row.badges:
            if part == ABOUT_ALL:
                placed.append(PlacedBadge(range(length), text))
            elif part == ABOUT_OTHER:
                placed.append(PlacedBadge(range(0), text))
            elif part in starts:
                cell = range(starts[part], starts[part] + len(row.parts[part]))
                if bisect_left(item_starts, cell.stop) - bisect_left(item_starts, cell.start) > 1:
                    return []
                placed.append(PlacedBadge(cell, text))
        return placed

    def _lines_on(self, own_page: Row, shares: list[Share]) -> list[str]:
        """Give each item's words: with any notice that stands beside it, or else only its values."""
        text = own_page.list_with_notices
        starts = self._starts_in(text, shares)
        if starts:
            return [row.parts[WHOLE] for row in _own_stretches(Row({WHOLE: text}), text, starts)]
        return [" ".join(item.text for items in share.values() for item in items) for share in shares]

    def _starts_in(self, text: str, shares: list[Share]) -> list[int]:
        """Find the items one after the other in a text. There are none unless it has them all."""
        starts = []
        position = 0
        for share in shares:
            for item in share[self.name]:
                start = text.find(item.text, position)
                if start < 0:
                    return []
                starts.append(start)
                position = start + len(item.text)
        return starts

    def _start_of(self, share: Share) -> int:
        return min((item.start for items in share.values() for item in items), default=0)

    def _time_field(self, types: Mapping[str, str]) -> str:
        return next((name for name in self.companions if types[name] == "time"), "")

    def _record_of(self, record: Record, share: Share, types: Mapping[str, str]) -> Record:
        many = self.lists_after(record.many)
        text = dict(record.text)
        forms = dict(record.forms)
        for name, items in share.items():
            forms.pop(name, None)
            if not items:
                text.pop(name, None)
                continue
            text[name], form = _joined(items, types[name], is_list=name in many)
            if form:
                forms[name] = form
        return replace(record, text=text, forms=forms, many=many, positions={})


def item_positions(row: Row, marks: Iterable[Mark], many: Collection[str]) -> dict[str, tuple[int, ...]]:
    """Give for each list where its items begin in the row's text."""
    items = [mark for mark in marks if mark.field in many]
    if not items:
        return {}
    starts = part_starts(row.parts)
    if is_from_page(row):
        starts = cell_starts(row)
    positions = defaultdict(list)
    for mark in items:
        part = mark.part
        start = mark.start
        if part in row.attributes:
            part, start, _ = row.attributes[part].place or ("", 0, 0)
        positions[mark.field].append(starts.get(part, 0) + start)
    return {name: tuple(found) for name, found in positions.items()}


def list_with_notices(row: Row) -> str:
    """Give the lines of an own page on which its lists stand, if they call anything cancelled or sold out."""
    starts = cell_starts(row)
    cells = [part for part in starts if REPEATED in part] or list(starts)
    if not cells:
        return ""
    text = row.parts[WHOLE]
    first = text.rfind("\n", 0, min(starts[part] for part in cells)) + 1
    last = max(starts[part] + len(row.parts[part]) for part in cells)
    rest_of_line, _, following = text[last:].partition("\n")
    lines = (text[first:last] + rest_of_line).split("\n")
    # The last date's badge may have a line of its own.
    next_line = following.partition("\n")[0]
    if status_of_notice(next_line):
        lines.append(next_line)
    if not any(map(mentions_status, lines)):
        return ""
    return "\n".join(lines)


def items_of(record: Record, name: str) -> list[ListItem]:
    pairs = pair_items(record.text.get(name, ""), record.forms.get(name))
    starts: Sequence[int] = record.positions.get(name, ())
    if len(starts) != len(pairs):
        starts = range(len(pairs))
    return [ListItem(text, form or "", start) for (text, form), start in zip(pairs, starts, strict=True)]


def _as_companion(samples: list[tuple[list[ListItem], list[ListItem]]], type: str) -> Companion | None:
    """Judge another list by rows that have both. Three genres beside three dates do not stand among them."""
    with_several = [(own, theirs) for own, theirs in samples if len(own) > 1]
    if with_several:
        is_companion = any(
            own[0].start < item.start <= own[-1].start for own, theirs in with_several for item in theirs
        )
    else:
        is_companion = type == "time"
    if not is_companion:
        return None
    before_first = sum(theirs[0].start < own[0].start for own, theirs in samples)
    after_last = sum(theirs[-1].start >= own[-1].start for own, theirs in samples)
    stands_before = before_first > after_last
    has_several = any(len(dealt) > 1 for own, theirs in samples for dealt in _deal(own, theirs, stands_before))
    return Companion(stands_before, stays_a_list=has_several and type != "time")


def _has_several_in_an_item(row: Row, sample: tuple[list[ListItem], list[ListItem]]) -> bool:
    own, theirs = ([item.start for item in items] for items in sample)
    if not (own and theirs):
        return False
    together = RowItems(row).together(own, theirs)
    return together is None or any(len(positions) > 1 for positions in together)


def _deal(items: list[ListItem], others: list[ListItem], stands_before: bool) -> list[list[ListItem]]:
    """Give for each item the others that stand with it."""
    starts = [item.start for item in items]
    dealt: list[list[ListItem]] = [[] for _ in items]
    for other in others:
        if stands_before:
            index = min(bisect_left(starts, other.start), len(items) - 1)
        else:
            index = max(bisect_right(starts, other.start) - 1, 0)
        dealt[index].append(other)
    return dealt


def _share_in_enumerations(items: list[ListItem], dealt: list[list[ListItem]], text: str) -> None:
    for index in reversed(range(len(items) - 1)):
        between = text[items[index].end : items[index + 1].start]
        if not dealt[index] and between.strip() and _ENUMERATION.fullmatch(between):
            dealt[index] = dealt[index + 1]


def _one_for_each_time(share: Share, time_field: str) -> Iterator[Share]:
    """A date with two times is two performances. Each has its own ticket link, if there are as many of those."""
    times = share.get(time_field, [])
    if len(times) < 2:
        yield share
        return
    for index in range(len(times)):
        yield share | {name: [items[index]] for name, items in share.items() if len(items) == len(times)}


def _joined(items: list[ListItem], type: str, is_list: bool) -> tuple[str, str]:
    """Give a field's text and normal form. Several values of a single field have no normal form, but for text."""
    if is_list:
        return join_items(item.text for item in items), join_items(item.form for item in items)
    if len(items) == 1 or type == "link":
        return items[0].text, items[0].form
    text = ", ".join(item.text for item in items)
    if type == "text":
        return text, text
    return text, ""


def is_from_page(row: Row) -> bool:
    """Tell whether it has its whole text. What is kept of an own page has at most a few words of that, at its end."""
    return row.place is not None and next(iter(row.parts), "") == WHOLE


def _text_of(row: Row) -> str:
    """Give the text in which the positions of items count."""
    if is_from_page(row):
        return row.parts[WHOLE].partition(BEFORE_BADGES)[0]
    return "".join(row.parts.values())


def part_starts(parts: Mapping[str, str]) -> dict[str, int]:
    return dict(zip(parts, accumulate(map(len, parts.values()), initial=0), strict=False))


def _with_parts(row: Row, parts: dict[str, str]) -> Row:
    return Row(parts, row.link, row.published, image=row.image, fetched_at=row.fetched_at, place=row.place)


def _with_line(row: Row, line: str) -> Row:
    """Give a row with a line that is from its own page."""
    parts = {WHOLE: row.parts[WHOLE]} if is_from_page(row) else dict(row.parts)
    first = next(iter(parts), WHOLE)
    return _with_parts(row, parts | {first: f"{parts.get(first, '')}\n{line}".strip()})


class _RowBadges:
    """A row's badges, filed by the items that they are about."""

    def __init__(self, badges: list[PlacedBadge], shares: list[Share]) -> None:
        self._wordings = list(dict.fromkeys(badge.text for badge in badges))
        # By an item's start: the number and the text of each badge.
        self._by_start: dict[int, list[tuple[int, str]]] = defaultdict(list)
        starts = sorted({start for share in shares for start in _item_starts(share)})
        for number, (about, text) in enumerate(dict.fromkeys(badges)):
            for start in starts[bisect_left(starts, about.start) : bisect_left(starts, about.stop)]:
                self._by_start[start].append((number, text))

    def put_into(self, row: Row, share: Share) -> Row:
        """Give an item's row with its own badges, in place of those that happen to stand in its stretch of the text."""
        starts = _item_starts(share)
        if not (self._wordings and starts):
            return row
        first = next(iter(row.parts))
        text = row.parts[first]
        for wording in self._wordings:
            text = text.replace(wording, "")
        own = sorted(badge for start in starts for badge in self._by_start[start])
        lines = [*text.split("\n"), *dict.fromkeys(wording for _, wording in own)]
        return _with_parts(row, row.parts | {first: "\n".join(filter(str.strip, lines))})


def _item_starts(share: Share) -> list[int]:
    return [item.start for items in share.values() for item in items]


def _own_stretches(row: Row, text: str, starts: list[int]) -> list[Row]:
    """Give the row once for each item, with what stands before the first item and then that item's own stretch."""
    if len(starts) < 2:
        return [row] * len(starts)
    parts = {WHOLE: text} if is_from_page(row) else row.parts
    offsets = part_starts(parts)
    # A badge may stand before its date on the same line.
    bounds = [starts[0]]
    for earlier, start in pairwise(starts):
        line_break = text.rfind("\n", earlier, start)
        bounds.append(max(bounds[-1], start if line_break < 0 else line_break + 1))
    if bounds[1:] != starts[1:] or text[starts[1] - 1] == "\n":
        bounds[0] = text.rfind("\n", 0, starts[0]) + 1

    rows = []
    for start, end in pairwise([*bounds, len(text)]):
        own = {}
        for name, part in parts.items():
            head, first, last = (max(0, place - offsets[name]) for place in (bounds[0], start, end))
            own[name] = part[:head] + part[first:last]
        rows.append(_with_parts(row, own))
    return rows
