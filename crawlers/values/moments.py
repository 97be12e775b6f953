"""Every way to read one text as a date, a time or both, and the language in which a column reads best."""

import pickle
import re
from calendar import isleap
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from crawlers.values import grammar
from crawlers.values.column import ValueDoubt
from crawlers.values.grammar import DateSlots, MomentLayout, layouts
from crawlers.values.locales import fold, is_national, locale_names, locale_of, split
from crawlers.values.times import Clock, read_clocks, shifted, written_offset
from crawlers.values.vocabulary import UNKNOWN, Vocabulary, Word, cldr_names, vocabulary_of

_MONTH_LENGTHS = (0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_BUDDHIST_LEAD = 543

LONGEST_TEXT = 160
MOST_WORDS = 40

_ISO = re.compile(
    r"([12][0-9]{3})(-?)([0-9]{2})\2([0-9]{2})"
    r"(?:[t ]([0-9]{2})(?::|(?<=t..))([0-9]{2})(?::?([0-9]{2})(?:[.,][0-9]+)?)?"
    # Without a T or seconds, "10:00-12:00" is a range and not an offset.
    r"(?: ?(z)|(?: ?(\+)|(?:(?<=t..:..)|(?<=t....)|(?<!\ ..:..)| )(-))([0-9]{2})(?::?([0-9]{2}))?)?)?"
)
# Written by software, and so in English whatever the source's language.
_YEARS_BEFORE_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911}
_YEAR_OF_ERA = re.compile(rf"({'|'.join(_YEARS_BEFORE_ERAS)}) ?([0-9]{{1,3}}|元)(?= ?年)")
_RFC_822 = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun), \d\d? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) \d")
_ARTICLE = re.compile(r"^\D*\d+ a [a-ln-z]")  # "5 a side" is not 5 a.m.

Filter = Callable[[MomentLayout], bool]

_SAMPLE = 24
_MOST_NAMES = 4
_NAME = grammar.MONTH + grammar.WEEKDAY + grammar.RELATIVE + grammar.FILLER
_REST_OF_NAME = grammar.WEEKDAY + grammar.FILLER


class Day(NamedTuple):
    """A date as the text gives it. With no month, it is a relative word or a bare weekday."""

    year: int | None  # below 100 if written with two digits
    month: int
    day: int
    weekdays: int = 0  # a bit for each weekday that the text allows; 0 if it names none
    from_today: int | None = None

    def allows(self, day: date) -> bool:
        return not self.weekdays or bool(self.weekdays >> day.weekday() & 1)

    def in_year(self, year: int) -> date | None:
        try:
            return date(year, self.month, self.day)
        except ValueError:
            return None


def _day(slots: DateSlots, values: list[int], symbols: str, buddhist: bool) -> Day | None:
    """Fill one date's slots, or give None if there is no such date."""
    weekdays = grammar.value_at(values, slots.weekday) or 0
    if slots.day < 0:
        return Day(None, 0, 0, weekdays, grammar.value_at(values, slots.relative))
    month = values[slots.month]
    day = values[slots.day]
    if not (1 <= month <= 12 and 1 <= day <= _MONTH_LENGTHS[month]):
        return None
    if slots.year < 0:
        return Day(None, month, day, weekdays)
    year = values[slots.year]
    if symbols[slots.year] == grammar.FOUR_DIGITS:
        if buddhist and year > 2400:
            year -= _BUDDHIST_LEAD
        # In digits, a year around 1400 belongs to the Persian or the Islamic calendar.
        earliest_year = 1000 if symbols[slots.month] == grammar.MONTH else 1600
        if not earliest_year <= year < 2200:
            return None
    elif buddhist and 50 <= year < 90:
        year += 2500 - _BUDDHIST_LEAD
    # Of two digits, 00 counts as a leap year, as 2000 was.
    if month == 2 and day == 29 and not isleap(year):
        return None
    return Day(year, month, day, weekdays)


def _read_days(layout: MomentLayout, values: list[int], buddhist: bool) -> tuple[Day, ...] | None:
    """Give the layout's dates, or None if one does not exist or a range runs backwards."""
    if not layout.dates:
        return ()
    if len(layout.dates) == 1:
        only = _day(layout.dates[0], values, layout.symbols, buddhist)
        return only and (only,)
    start, end = layout.dates
    shares_month = start.day >= 0 and min(start.month, end.month) < 0
    if shares_month:
        month = max(start.month, end.month)
        start = start._replace(month=month)
        end = end._replace(month=month)
    first = _day(start, values, layout.symbols, buddhist)
    last = _day(end, values, layout.symbols, buddhist)
    if first is None or last is None:
        return None
    if first.month and last.month:
        return _date_range(first, last)
    return first, last


def _date_range(first: Day, last: Day) -> tuple[Day, Day] | None:
    """Give the start the year that the end implies, or give None for a range that runs backwards."""
    crosses_new_year = (first.month, first.day) > (last.month, last.day)
    if crosses_new_year and first.month == last.month and None in (first.year, last.year):
        return None
    if last.year is None:
        return first, last
    if first.year is None:
        year = last.year
        if crosses_new_year:
            year = (year or 100) - 1  # 99 comes before 00.
        return first._replace(year=year), last
    has_full_years = first.year > 99 and last.year > 99
    if has_full_years and (first.year, first.month, first.day) > (last.year, last.month, last.day):
        return None
    return first, last


def full_year(year: int, today: date) -> int:
    """Give a year four digits. Two name one from 79 years ago to 20 years ahead."""
    if year > 99:
        return year
    latest = today.year + 20
    return latest - (latest - year) % 100


def nearby(day: Day, today: date, reach: int) -> list[date]:
    """Give the dates within `reach` days of today that a day and month can be, nearest first."""
    dates = (day.in_year(year) for year in range(today.year + 2, today.year - 3, -1))
    close = [each for each in dates if each and abs((each - today).days) <= reach]
    return sorted(close, key=lambda each: abs((each - today).days))


def end_of_range(start: date, last: Day, today: date) -> date | None:
    if last.from_today is not None:
        end = shifted(today, last.from_today)
    elif last.year is not None:
        end = last.in_year(full_year(last.year, today))
    elif (last.month, last.day) < (start.month, start.day):
        end = last.in_year(start.year + 1)
    else:
        end = last.in_year(start.year)
    if end is None or end < start:
        return None
    return end


class Moment(NamedTuple):
    days: tuple[Day, ...]  # none, one, or the ends of a range
    clocks: tuple[Clock, ...]
    order: str = ""  # the order of day, month and year that this reading takes for granted


# By text: every way to read it, and the one that its column has chosen.
Readings = dict[str, tuple[Moment, ...]]
Chosen = dict[str, Moment | ValueDoubt | None]


def _has_date(layout: MomentLayout) -> bool:
    return bool(layout.dates)


def _has_clock(layout: MomentLayout) -> bool:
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
    offset: str | None = ""
    if utc:
        offset = "Z"
    elif plus or minus:
        offset = written_offset(bool(minus), int(offset_hour), int(offset_minute or 0))
    if offset is None:
        return None
    if second:
        clock = Clock(int(hour), int(minute), int(second), offset, "form")
    else:
        clock = Clock(int(hour), int(minute), None, offset, "digits")
    if not clock.is_real:
        return None
    return Moment((day,), (clock,))


def read_iso(folded: str) -> Moment | None:
    """Read ISO 8601, which has forms that people do not write: 20270116T2030, and ranges with a slash."""
    if not folded[:4].isdigit():
        return None
    start, slash, end = folded.partition("/")
    first = _iso_moment(start)
    if not first or not slash:
        return first
    last = _iso_moment(end)
    if last and len(first.clocks) == len(last.clocks) and first.days <= last.days:
        return Moment(first.days + last.days, first.clocks + last.clocks)
    return None


def read_words(words: list[Word], vocabulary: Vocabulary, wanted: Filter) -> tuple[Moment, ...]:
    """Give the readings of the cheapest wanted layouts that make real dates and times."""
    found: list[Moment] = []
    cost = 0
    for layout in layouts(tuple([word.symbols for word in words])):
        if found and layout.cost > cost:
            break
        if not wanted(layout):
            continue
        values = [words[place].values[symbol] for place, symbol in layout.picks]
        days = _read_days(layout, values, vocabulary.counts_buddhist_years)
        clocks = read_clocks(layout, values)
        if days is not None and clocks is not None:
            found.append(Moment(days, clocks, layout.order))
            cost = layout.cost
    if len(found) > 1:
        return _merged(found)
    return tuple(found)


def _merged(moments: list[Moment]) -> tuple[Moment, ...]:
    """Merge the readings that have one value. A word that may not be a weekday, as in "16日", is no evidence."""
    merged: dict[object, Moment] = {}
    for moment in moments:
        days = tuple(day._replace(weekdays=0) if day.month else day for day in moment.days)
        value = (days, tuple(clock.written() for clock in moment.clocks), moment.order)
        if merged.get(value, moment).days == moment.days:
            merged[value] = moment
        else:
            merged[value] = moment._replace(days=days)
    return tuple(merged.values())


def _without_labels(words: list[Word], folded: str, vocabulary: Vocabulary, wanted: Filter) -> tuple[Moment, ...]:
    """Read "Doors: 19:30" or "16 May 2027, sold out", where the unknown words cannot change the value."""
    numbered = [place for place, word in enumerate(words) if word.symbols in grammar.DIGITS or word.tokens > 1]
    if not numbered or _ARTICLE.search(folded) or any(word.symbols == grammar.UNSUPPORTED for word in words):
        return ()
    unknown = [place for place, word in enumerate(words) if word is UNKNOWN]
    start = max((place + 1 for place in unknown if place < numbered[0]), default=0)
    end = min((place for place in unknown if place > numbered[0]), default=len(words))
    if end <= numbered[-1] or any(grammar.MONTH in word.symbols for word in (*words[:start], *words[end:])):
        return ()
    is_followed = end < len(words)
    if is_followed and grammar.UNTIL in words[end - 1].symbols:
        end -= 1  # "7pm till late"
    moments = read_words(words[start:end], vocabulary, lambda each: wanted(each) and _is_complete(each, is_followed))
    # An unknown word may say "in the evening": after the hour, or before it in many scripts other than Latin.
    may_name_period = is_followed or not (folded.isascii() or words[start].symbols == ",")
    if may_name_period and any(not clock.known_by and not clock.offset for each in moments for clock in each.clocks):
        return tuple(moment._replace(clocks=()) for moment in moments if wanted is _has_date)
    return moments


def _is_complete(layout: MomentLayout, is_followed: bool) -> bool:
    if not layout.dates:
        # "Room 2.10" is no time, and "20 h" may go on with its minutes in words.
        may_go_on = is_followed and layout.symbols.endswith(grammar.HOUR_SUFFIX) and layout.clocks[-1].minute < 0
        return any(mark in layout.symbols for mark in ":HKP") and not may_go_on
    date = layout.dates[-1]
    if date.year >= 0:
        return layout.symbols[date.year] == grammar.FOUR_DIGITS or bool(date.order)
    return date.relative >= 0 or (not date.order and (not is_followed or bool(layout.clocks)))


def with_common_era(folded: str) -> str:
    """Write a year of a Japanese era, or of Taiwan's, as one of the common era. An era's first year is 元年."""

    def convert(year: re.Match[str]) -> str:
        return str(_YEARS_BEFORE_ERAS[year[1]] + int(year[2].replace("元", "1")))

    return _YEAR_OF_ERA.sub(convert, folded)


@lru_cache(maxsize=8192)
def read_moments(text: str, vocabulary: Vocabulary, is_time: bool, skip_labels: bool = False) -> tuple[Moment, ...]:
    """Give the readings that hold a time, if `is_time`, and otherwise those that hold a date."""
    if len(text) > LONGEST_TEXT:
        return ()
    folded = with_common_era(fold(text))
    iso = read_iso(folded)
    if iso and is_time and not iso.clocks:
        return ()
    if iso:
        return (iso,)
    language_words = vocabulary
    if _RFC_822.match(folded):
        language_words = vocabulary_of(())
    words = language_words.words(split(folded))
    if len(words) > MOST_WORDS:
        return ()
    wanted = _has_clock if is_time else _has_date
    if UNKNOWN not in words:
        return read_words(words, vocabulary, wanted)
    if skip_labels:
        return _without_labels(words, folded, vocabulary, wanted)
    return ()


@lru_cache(maxsize=512)
def declared_vocabulary(language: str | None) -> Vocabulary:
    locale = locale_of(language)
    if locale is None:
        return vocabulary_of(())
    return vocabulary_of((locale,))


@cache
def _locales_by_word() -> dict[str, list[str]]:
    """Index which locales have each word in the name of a month or a day. Built once, and only when needed."""
    from babel import localedata

    index: dict[str, list[str]] = {}
    for locale in sorted(locale_names()):
        # Babel's own loader would keep all of every locale in memory for good.
        data = pickle.loads(Path(localedata.resolve_locale_filename(locale)).read_bytes())
        for word in set(_words(" ".join({name for name, _, _ in cldr_names(data)}))):
            index.setdefault(word, []).append(locale)
    return index


def _words(text: str) -> list[str]:
    return [token for token in split(fold(text)) if not token.isdigit() and token not in grammar.PUNCTUATION]


def _could_be_foreign_date(text: str, vocabulary: Vocabulary, *, needs_year: bool) -> bool:
    """Tell whether the text would be a date if its unknown words were a month, a weekday or fillers."""
    if len(text) > LONGEST_TEXT:
        return False
    shape: list[str] = []
    for word in vocabulary.words(split(fold(text))):
        if word.symbols not in (grammar.UNKNOWN, grammar.UNSUPPORTED):  # English "ago" is Italian for August.
            shape.append(word.symbols)
        elif not shape or shape[-1] not in (_NAME, _REST_OF_NAME):
            shape.append(_NAME)
        elif shape[-1] == _NAME:
            shape.append(_REST_OF_NAME)  # It stands for any number of further tokens.
    if not 0 < shape.count(_NAME) <= _MOST_NAMES:
        return False
    dates = (date for layout in layouts(tuple(shape)) for date in layout.dates)
    return any(not needs_year or (date.year >= 0 and grammar.FOUR_DIGITS in shape) for date in dates)


def _is_weekday_and_day(text: str, vocabulary: Vocabulary) -> bool:
    words = vocabulary.words(split(fold(text)))
    has_weekday = any(word.symbols == grammar.WEEKDAY for word in words)
    has_day = any(word.symbols in (grammar.ONE_DIGIT, grammar.TWO_DIGITS) for word in words)
    return has_weekday and has_day and UNKNOWN not in words


@lru_cache(maxsize=1024)
def _best_vocabulary(sample: tuple[str, ...], declared: Vocabulary, is_time: bool = False) -> Vocabulary:
    """Give the words of all the locales that read most of the sample, unless the declared one reads as much."""

    def is_understood(text: str, vocabulary: Vocabulary) -> bool:
        # Otherwise the Spanish "sáb 22" would be read in whatever language has such a month.
        return bool(read_moments(text, vocabulary, is_time)) or _is_weekday_and_day(text, vocabulary)

    def score(vocabulary: Vocabulary) -> int:
        return sum(is_understood(text, vocabulary) for text in sample)

    unknown = {word for text in sample if not read_moments(text, declared, is_time) for word in _words(text)}
    unknown = {word for word in unknown if grammar.MONTH not in declared.words([word])[0].symbols}
    candidates = sorted({locale for word in unknown for locale in _locales_by_word().get(word, ())})
    scores = {locale: score(vocabulary_of((locale,))) for locale in candidates}
    best = max(scores.values(), default=0)
    if best <= score(declared):
        return declared
    winners = [locale for locale in candidates if scores[locale] == best]
    # Otherwise Taroko, whose "Mai" is August, would overrule French and German.
    return vocabulary_of(tuple([locale for locale in winners if is_national(locale)] or winners))


def column_vocabulary(texts: Iterable[str], language: str | None, is_time: bool = False) -> Vocabulary:
    """Give the declared language's vocabulary, or a better one if it leaves dates unread."""
    declared = declared_vocabulary(language)
    distinct = list(dict.fromkeys(texts))
    unread = [text for text in distinct if not read_moments(text, declared, is_time)]
    if declared.locales or len(unread) < len(distinct):
        # A lone word is "today" in some language far too easily.
        unread = [text for text in unread if re.search(r"\d", text)]
    if not unread:
        return declared
    # One stray "Room 4" is no reason to look for a language in which "room" is a month.
    needs_year = len(unread) * 4 < len(distinct)
    if not any(_could_be_foreign_date(text, declared, needs_year=needs_year) for text in unread[:_SAMPLE]):
        return declared
    by_words = {frozenset(_words(text)): text for text in (*unread, *distinct) if len(text) <= LONGEST_TEXT}
    return _best_vocabulary(tuple(by_words.values())[:_SAMPLE], declared, is_time)


def text_vocabulary(text: str, vocabulary: Vocabulary) -> Vocabulary:
    """Give the vocabulary for one text on its own: `vocabulary`, unless the text is clearly a date in another language.

    Among all languages nearly any short word is a weekday, so it takes a day, an unknown month and a year.
    """
    if len(text) > LONGEST_TEXT or not re.search(r"\d{4}", text):
        return vocabulary
    has_month = re.search(r"\d[./-]\d+[./-]\d", text) or any(
        grammar.MONTH in word.symbols for word in vocabulary.words(split(fold(text)))
    )
    if (has_month and vocabulary.locales) or not _could_be_foreign_date(text, vocabulary, needs_year=True):
        return vocabulary
    return _best_vocabulary((text,), vocabulary)


def detect_language(texts: Iterable[str], language: str | None = None) -> str | None:
    """Give a language in which these dates can be read: `language` itself unless another reads more of them."""
    vocabulary = column_vocabulary(texts, language)
    if vocabulary is declared_vocabulary(language):
        return language
    return vocabulary.locales[0].replace("_", "-")
