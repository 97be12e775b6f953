"""On which days of an agenda a record stands.

A record's days are stored as one short text, such as "2027-01-16T20:30 2027-02-01/2027-03-31". A page is laid out from
those texts alone, and only the records that it then shows are read. Days stay ISO texts here, which sort as dates do
and spare parsing thousands of them.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import groupby
from operator import itemgetter

from crawlers.collections.occurrences import Occurrence
from crawlers.exports.events import DAY

# A record with more dates is laid out as one period. That also keeps its text within the size of an index entry.
MOST_DATES = 60
# A festival stands on each of its days in a month, and an exhibition only on its first.
LONGEST_FESTIVAL = timedelta(days=4)
PAGE_SIZE = 50
UNDATED = ""

_DAY_LENGTH = len("2027-01-16")

# A record's key, and what `days_text` gave for it.
RecordDays = tuple[int, str]


@dataclass(slots=True)
class DayLayout:
    """Records' keys, in the order in which they are shown."""

    by_day: dict[str, list[int]] = field(default_factory=dict)
    # Periods that have begun and would otherwise fill every day. The one that ends first comes first.
    ongoing: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class PageOfDays:
    by_day: dict[str, list[int]]
    number: int
    last_number: int
    # The page that a visitor comes to first.
    is_opening: bool


def days_text(occurrences: list[Occurrence]) -> str:
    """Write the days in the form that is stored."""
    if len(occurrences) > MOST_DATES:
        return f"{occurrences[0].first_day}/{occurrences[-1].last_day}"
    items = []
    for occurrence in occurrences:
        item = occurrence.first_day.isoformat()
        if occurrence.start_time is not None:
            item += f"T{occurrence.start_time:%H:%M}"
        if occurrence.last_day > occurrence.first_day:
            item += f"/{occurrence.last_day}"
        items.append(item)
    return " ".join(items)


def extent_of(records: Iterable[RecordDays]) -> tuple[date, date] | None:
    """Give the first and the last day on which anything is on."""
    dated = [days for _, days in records if days]
    if not dated:
        return None
    last = max(days.rpartition(" ")[2].rpartition("/")[2] for days in dated)
    return date.fromisoformat(min(dated)[:_DAY_LENGTH]), date.fromisoformat(last[:_DAY_LENGTH])


def lay_out_list(records: Iterable[RecordDays], today: date, is_newest_first: bool) -> DayLayout:
    """Place each record once: on its next day, or on its last if all are past. Undated ones come at the end."""
    now = today.isoformat()
    placed = []
    ongoing = []
    undated = []
    for key, days in records:
        if not days:
            undated.append(key)
            continue
        for item in days.split():
            start, _, last_day = item.partition("/")
            if (last_day or start) >= now:
                break
        if start < now <= last_day and not is_newest_first:
            ongoing.append((last_day, key))
        else:
            placed.append((start, key))
    layout = _layout(placed, ongoing, is_newest_first)
    if undated:
        layout.by_day[UNDATED] = undated
    return layout


def lay_out_period(records: Iterable[RecordDays], first: date, last: date, is_newest_first: bool) -> DayLayout:
    """Place each record on all its days from the first to the last, as a month or a single day shows them."""
    lowest = first.isoformat()
    beyond = (last + DAY).isoformat()
    placed = []
    ongoing = []
    for key, days in records:
        for item in days.split():
            start, _, last_day = item.partition("/")
            if start >= beyond or (last_day or start) < lowest:
                continue
            if start >= lowest:
                placed.append((start, key))
            if not last_day:
                continue
            further_days = _further_days_of_festival(start[:_DAY_LENGTH], last_day)
            placed += [(day, key) for day in further_days if lowest <= day < beyond]
            if start < lowest and not further_days:
                ongoing.append((last_day, key))
    return _layout(placed, ongoing, is_newest_first)


def _further_days_of_festival(first_day: str, last_day: str) -> list[str]:
    first = date.fromisoformat(first_day)
    length = date.fromisoformat(last_day) - first
    if length >= LONGEST_FESTIVAL:
        return []
    return [(first + DAY * number).isoformat() for number in range(1, length.days + 1)]


def _layout(placed: list[tuple[str, int]], ongoing: list[tuple[str, int]], is_newest_first: bool) -> DayLayout:
    by_day: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for start, key in sorted(placed, key=itemgetter(0), reverse=is_newest_first):
        # A matinee and the evening show of one record are one entry.
        by_day[start[:_DAY_LENGTH]][key] = None
    ending_first = dict.fromkeys(key for _, key in sorted(ongoing, key=itemgetter(0)))
    return DayLayout({day: list(keys) for day, keys in by_day.items()}, list(ending_first))


def cut_page(by_day: dict[str, list[int]], number: int | None, opens_on: date | None = None) -> PageOfDays:
    """Give one page, by default the opening one. A number beyond the end gives the last, since lists get shorter.

    If there is more than one page, one of them begins with `opens_on`, so that past days are a step back.
    """
    placed = [(day, key) for day, keys in by_day.items() for key in keys]
    opening_place = 0
    if opens_on and len(placed) > PAGE_SIZE:
        opening_place = _count_before(by_day, opens_on.isoformat())
    starts = sorted({0, *range(opening_place % PAGE_SIZE, len(placed), PAGE_SIZE)})
    opening = sum(start <= opening_place for start in starts)
    number = min(number or opening, len(starts))
    ends = [*starts[1:], len(placed)]
    shown = groupby(placed[starts[number - 1] : ends[number - 1]], itemgetter(0))
    return PageOfDays({day: [key for _, key in keys] for day, keys in shown}, number, len(starts), number == opening)


def _count_before(by_day: dict[str, list[int]], first_day: str) -> int:
    return sum(len(keys) for day, keys in by_day.items() if day != UNDATED and day < first_day)
