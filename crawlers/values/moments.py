"""Every way to read one text as a date, a time or both, before its column is consulted."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from crawlers.values import symbols as s
from crawlers.values.clocks import Clock, read_clocks, written_offset
from crawlers.values.days import Day, read_days
from crawlers.values.folding import fold, split
from crawlers.values.grammar import Layout, layouts
from crawlers.values.vocabulary import UNKNOWN, Vocabulary, Word, vocabulary_of

LONGEST_TEXT = 160
MOST_WORDS = 40

_ISO = re.compile(
    r"([12][0-9]{3})(-?)([0-9]{2})\2([0-9]{2})"
    r"(?:[t ]([0-9]{2})(?::|(?<=t..))([0-9]{2})(?::?([0-9]{2})(?:[.,][0-9]+)?)?"
    # Without a T or seconds, "10:00-12:00" is a range and not an offset.
    r"(?: ?(z)|(?: ?(\+)|(?:(?<=t..:..)|(?<=t....)|(?<!\ ..:..)| )(-))([0-9]{2})(?::?([0-9]{2}))?)?)?"
)
# Written by software, and so in English whatever the source's language.
_RFC_822 = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun), \d\d? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) \d")
_ARTICLE = re.compile(r"^\D*\d+ a [a-ln-z]")  # "5 a side" is not 5 a.m.


class Moment(NamedTuple):
    days: tuple[Day, ...]  # none, one, or the ends of a range
    clocks: tuple[Clock, ...]
    order: str = ""  # the order of day, month and year that this reading takes for granted


Filter = Callable[[Layout], bool]


def _has_date(layout: Layout) -> bool:
    return bool(layout.dates)


def _has_clock(layout: Layout) -> bool:
    return bool(layout.clocks)


def _iso_moment(text: str) -> Moment | None:
    match = _ISO.fullmatch(text)
    if not match:
        return None
    year, _, month, number, hour, minute, second, utc, plus, minus, offset_hour, offset_minute = match.groups()
    day = Day(int(year), int(month), int(number))
    if not "1600" <= year < "2200" or not day.in_year(int(year)):
        return None
    if hour is None:
        return Moment((day,), ())
    offset: str | None = "Z" if utc else ""
    if plus or minus:
        offset = written_offset(1 if plus else -1, int(offset_hour), int(offset_minute or 0))
    clock = Clock(int(hour), int(minute), int(second) if second else None, offset or "", "form" if second else "digits")
    return Moment((day,), (clock,)) if clock.is_real and offset is not None else None


def read_iso(folded: str) -> Moment | None:
    """ISO 8601 has forms that people do not write: 20270116T2030, and ranges with a slash."""
    start, slash, end = folded.partition("/")
    first = _iso_moment(start)
    if not first or not slash:
        return first
    last = _iso_moment(end)
    if last and len(first.clocks) == len(last.clocks) and first.days <= last.days:
        return Moment(first.days + last.days, first.clocks + last.clocks)
    return None


def read_words(words: list[Word], vocabulary: Vocabulary, wanted: Filter) -> tuple[Moment, ...]:
    """The readings of the cheapest wanted layouts that give real dates and times."""
    found: list[Moment] = []
    cost = 0
    for layout in layouts(tuple([word.symbols for word in words])):
        if found and layout.cost > cost:
            break
        if wanted(layout):
            values = [words[place].values[symbol] for place, symbol in layout.picks]
            days = read_days(layout, values, vocabulary.counts_buddhist_years) if layout.dates else ()
            clocks = read_clocks(layout, values) if layout.clocks else ()
            if days is not None and clocks is not None:
                order = layout.dates[0].order or layout.dates[-1].order if days else ""
                found.append(Moment(days, clocks, order))
                cost = layout.cost
    return tuple(found) if len(found) < 2 else _merged(found)


def _merged(moments: list[Moment]) -> tuple[Moment, ...]:
    """Readings with one value are one reading. A word that may not be a weekday, as in "16日", is no evidence."""
    merged: dict[object, Moment] = {}
    for moment in moments:
        days = tuple(day._replace(weekdays=0) if day.month else day for day in moment.days)
        value = (days, tuple(clock.written() for clock in moment.clocks), moment.order)
        agrees = merged.get(value, moment).days == moment.days
        merged[value] = moment if agrees else moment._replace(days=days)
    return tuple(merged.values())


def _without_labels(words: list[Word], folded: str, vocabulary: Vocabulary, wanted: Filter) -> tuple[Moment, ...]:
    """Reads "Doors: 19:30" or "16 May 2027, sold out", where the unknown words cannot change the value."""
    numbered = [place for place, word in enumerate(words) if word.symbols in s.DIGITS or word.tokens > 1]
    if not numbered or _ARTICLE.search(folded) or any(word.symbols == s.UNSUPPORTED for word in words):
        return ()
    unknown = [place for place, word in enumerate(words) if word is UNKNOWN]
    start = max((place + 1 for place in unknown if place < numbered[0]), default=0)
    end = min((place for place in unknown if place > numbered[0]), default=len(words))
    if end <= numbered[-1] or any(s.MONTH in word.symbols for word in (*words[:start], *words[end:])):
        return ()
    is_followed = end < len(words)
    end -= is_followed and s.UNTIL in words[end - 1].symbols  # "7pm till late"
    moments = read_words(words[start:end], vocabulary, lambda each: wanted(each) and _is_complete(each, is_followed))
    # An unknown word may say "in the evening": after the hour, or before it in many scripts other than Latin.
    may_name_period = is_followed or not (folded.isascii() or words[start].symbols == ",")
    if may_name_period and any(not clock.known_by and not clock.offset for each in moments for clock in each.clocks):
        return tuple(moment._replace(clocks=()) for moment in moments if wanted is _has_date)
    return moments


def _is_complete(layout: Layout, is_followed: bool) -> bool:
    if not layout.dates:
        # "Room 2.10" is no time, and "20 h" may go on with its minutes in words.
        may_go_on = is_followed and layout.symbols.endswith(s.HOUR_SUFFIX) and layout.clocks[-1].minute < 0
        return any(mark in layout.symbols for mark in ":HKP") and not may_go_on
    date = layout.dates[-1]
    if date.year >= 0:
        return layout.symbols[date.year] == s.FOUR_DIGITS or bool(date.order)
    return date.relative >= 0 or (not date.order and (not is_followed or bool(layout.clocks)))


@lru_cache(maxsize=8192)
def read_moments(text: str, vocabulary: Vocabulary, is_time: bool, skip_labels: bool = False) -> tuple[Moment, ...]:
    """The readings that hold a time, if `is_time`, and otherwise those that hold a date."""
    if len(text) > LONGEST_TEXT:
        return ()
    folded = fold(text)
    if folded[:4].isdigit() and (iso := read_iso(folded)):
        return (iso,) if iso.clocks or not is_time else ()
    words = (vocabulary_of(()) if _RFC_822.match(folded) else vocabulary).words(split(folded))
    if len(words) > MOST_WORDS:
        return ()
    wanted = _has_clock if is_time else _has_date
    if UNKNOWN not in words:
        return read_words(words, vocabulary, wanted)
    return _without_labels(words, folded, vocabulary, wanted) if skip_labels else ()
