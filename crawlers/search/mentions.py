"""The days, months and years that running text names. See docs/reference/sources.md.

Every date has a number, so only the surroundings of numbers are looked at.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from crawlers.search import date_forms as forms
from crawlers.search.date_forms import (
    inflected_month,
    is_amount,
    is_in_copyright_line,
    is_year,
    month_anywhere,
    month_in,
)
from crawlers.values.locales import language_of, locale_of, usual_order

MAX_PERIODS = 500

_DayRange = tuple[date, date]

# In lower case these are more often ordinary words.
_HOMONYMS = frozenset(("may", "march", "mar", "august", "set", "out", "sie", "des", "ago", "mag", "pro"))
_CODE_LABELS = frozenset(("v", "ver", "version", "build", "tel", "phone", "fax", "no", "nr", "isbn", "ref", "section"))
_WORDS_BEFORE_YEAR = frozenset(("of", "de", "del"))
_SHORT_YEAR_REACH = 10
_YEARS = range(1000, 2200)


@dataclass(slots=True)
class _Mention:
    start: int
    end: int
    year: int | None
    month: int | None = None
    days: tuple[int, ...] = ()
    # For 03/04/2020: its separator. `month` and `days` are as if the day came first.
    undecided: str = ""


def mentioned_periods(text: str, language: str | None, written_on: date | None) -> set[_DayRange]:
    """The first and last day of each. A day without a year is the nearest to `written_on`."""
    if not forms.NUMBER.search(text):
        return set()
    finder = _Finder(text, locale_of(language), written_on)
    mentions = finder.mentions()
    _lend_years(mentions, text)
    periods: set[_DayRange] = set()
    for mention in mentions:
        if mention.undecided:
            order = finder.order(mention.undecided)
            if order not in ("dmy", "mdy"):
                continue
            if order == "mdy" and mention.month:
                mention.month, mention.days = mention.days[0], (mention.month,)
        for period in _periods(mention, written_on):
            periods.add(period)
            if len(periods) == MAX_PERIODS:
                return periods
    return periods


class _Finder:
    def __init__(self, text: str, locale: str | None, written_on: date | None) -> None:
        self._text, self._locale, self._written_on = text, locale, written_on
        self._language = language_of(locale) if locale else None
        # For each separator, the orders that the text's own dates prove.
        self._orders: dict[str, set[str]] = {}

    def mentions(self) -> list[_Mention]:
        found: list[_Mention] = []
        end = 0
        for number in forms.NUMBER.finditer(self._text):
            start = number.start()
            size = number.end() - start
            if start < end or size not in (1, 2, 4) or forms.GLUED.match(self._text, start):
                continue
            if mentions := self._at_year(start) if size == 4 else self._at_day(start):
                found += mentions
                end = mentions[-1].end
        return found

    def order(self, separator: str) -> str | None:
        if proven := self._orders.get(separator):
            return next(iter(proven)) if len(proven) == 1 else None
        # Whoever writes a date with dots puts the day first.
        return "dmy" if separator == "." else self._locale and usual_order(self._locale, separator)

    def _before(self, start: int) -> list[str]:
        return ["", "", *self._text[max(start - 32, 0) : start].split()][-2:]

    def _month(self, word: str, has_day: bool, has_year: bool) -> int | None:
        """The less there is around a word, the surer it must be."""
        is_whole = has_day and has_year
        if not is_whole and word in _HOMONYMS and (self._language in ("en", None) or word != "august"):
            return None
        if month := month_in(word, self._locale) or inflected_month(word, self._locale):
            return month
        return month_anywhere(word) if is_whole or (self._locale is None and len(word) > 4) else None

    def _at_day(self, start: int) -> list[_Mention]:
        for form in (self._in_digits, self._east_asian, self._day_first, self._month_first):
            if mention := form(start):
                return [mention]
        return []

    def _in_digits(self, start: int) -> _Mention | None:
        found = forms.YEAR_LAST.match(self._text, start)
        if not found or self._is_code(start):
            return None
        one, two, year, mark = int(found["one"]), int(found["two"]), int(found["year"]), found["mark"][0]
        if len(found["year"]) == 2:
            # Scores, versions and sort codes look much the same.
            is_padded = len(found["one"] + found["two"]) == 4
            if mark == "-" or not (is_padded or mark == "/") or not (year := self._full_year(year)):
                return None
        if not (0 < min(one, two) <= 12 and max(one, two) <= 31):
            return None
        if max(one, two) > 12:
            self._orders.setdefault(mark, set()).add("dmy" if one > 12 else "mdy")
        if two > 12:
            return _Mention(start, found.end(), year, one, (two,))
        if found["first"]:
            return _Mention(start, found.end(), year, two, _days(found["first"], found["one"], True))
        return _Mention(start, found.end(), year, two, (one,), mark if one <= 12 and one != two else "")

    def _is_code(self, start: int) -> bool:
        is_continued = start > 1 and self._text[start - 1] == "-" and self._text[start - 2].isalnum()
        is_range = is_continued and bool(re.search(r"[./]\d{4}-$", self._text[max(start - 6, 0) : start]))
        return (is_continued and not is_range) or self._before(start)[1].lower().strip("(.:") in _CODE_LABELS

    def _full_year(self, digits: int) -> int:
        """0 unless it is near the time of writing, since nothing else tells the century."""
        if not self._written_on:
            return 0
        year = self._written_on.year + (digits - self._written_on.year + 50) % 100 - 50
        return year if abs(year - self._written_on.year) <= _SHORT_YEAR_REACH else 0

    def _east_asian(self, start: int) -> _Mention | None:
        found = forms.EAST_ASIAN.match(self._text, start)
        if not found or not (found["year"] or found["day"]):
            return None
        # A day after "昭和16年" is not of this year.
        if not found["year"] and self._text[start - 1 : start] == "年":
            return None
        if not found["month"] and is_in_copyright_line(self._text, start, found.end()):
            return None
        days = _days(found["day"], found["last"], True) if found["day"] else ()
        return _Mention(start, found.end(), _number(found["year"]), _number(found["month"]), days)

    def _day_first(self, start: int) -> _Mention | None:
        found = forms.DAY_MONTH.match(self._text, start)
        if not found or not 0 < int(found["day"]) <= 31:
            return None
        year = self._year_of(found)
        if (found["wrap"] and not year) or not (month := self._month(found["month"], True, bool(year))):
            return None
        if found["short"]:
            year = self._full_year(int(found["short"]))
        elif not year:
            # The 5 of "Room 5 December 7, 1941" is no day.
            other = forms.DAY_YEAR.match(self._text, found.end("month") + 1)
            if other and other["year"]:
                return None
        return _Mention(start, found.end(), year, month, _days(found["day"], found["last"], bool(found["until"])))

    def _month_first(self, start: int) -> _Mention | None:
        cue, word = self._before(start)
        word = _bare(word)
        found = forms.DAY_YEAR.match(self._text, start) if word.isalpha() else None
        if not found:
            return None
        year = self._year_of(found)
        # "In May 20 people died", and any such order in a language that puts the day first.
        if not year and (self._language not in ("en", "hu", None) or cue.lower() in ("in", "im")):
            return None
        if not year and self._text[start - 1] == "\n":
            return None
        month = self._month(word, True, True) if year else month_in(word, self._locale)
        if not month or (not year and (word in _HOMONYMS or is_amount(self._text, found.end("day")))):
            return None
        return _Mention(start, found.end(), year, month, _days(found["day"], found["last"], bool(found["until"])))

    def _year_of(self, found: re.Match[str]) -> int | None:
        """In "on 7 December, 2000 people marched" there is none."""
        is_count = found["year"] and found["year"].endswith("00") and is_amount(self._text, found.end("year"))
        return None if is_count else _number(found["year"])

    def _at_year(self, start: int) -> list[_Mention]:
        if found := forms.YEAR_FIRST.match(self._text, start):
            if self._is_code(start):
                return []
            return [_Mention(start, found.end(), int(found["year"]), int(found["month"]), (int(found["day"]),))]
        mention = self._east_asian(start) or self._year_first(start)
        return [mention] if mention else self._months_and_years(start)

    def _year_first(self, start: int) -> _Mention | None:
        found = forms.YEAR_MONTH.match(self._text, start) if self._language in ("hu", "lt", "lv") else None
        if not found or not (month := self._month(found["month"], False, True)):
            return None
        day = found["early"] or found["day"]
        return _Mention(start, found.end(), int(found["year"]), month, (int(day),) if day else ())

    def _months_and_years(self, start: int) -> list[_Mention]:
        found = forms.YEARS.match(self._text, start)
        if not found:
            return []
        earlier, cue = self._before(start)
        year, end = int(found["year"]), found.end()
        last = _number(found["last"]) or (year - year % 100 + int(found["short"]) if found["short"] else year)
        name = _bare(earlier if cue in _WORDS_BEFORE_YEAR else cue.removesuffix(","))
        if name.isalpha() and (month := self._month(name, False, True)) and self._year_of(found):
            mentions = [_Mention(start, found.end("year"), year, month)]
        elif year <= last and is_year(self._text, start, end, _cue(cue), self._language):
            mentions = [_Mention(start, end, each) for each in {year, last}]
        else:
            return []
        return [] if is_in_copyright_line(self._text, start, end) else mentions


def _cue(word: str) -> str:
    return word.lower().replace("’", "'").lstrip("(\"'“‘«").removesuffix("-")


def _bare(word: str) -> str:
    """The name alone, from "(Dec.", "mid-December" or "d’avril"."""
    return word if word.isalpha() else re.split(r"[-–—/(\[\"“‘'’]", word)[-1].removesuffix(".")


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None


def _days(first: str, last: str | None, is_range: bool) -> tuple[int, ...]:
    one, other = int(first), int(last or first)
    if one >= other:
        return (other,)
    return tuple(range(one, other + 1)) if is_range and other <= 31 else (one, other)


def _lend_years(mentions: list[_Mention], text: str) -> None:
    """In "28 November to 3 December 1941" the year is that of both."""
    for place in range(len(mentions) - 2, -1, -1):
        mention, later = mentions[place : place + 2]
        if mention.year is None and later.year and later.days and forms.JOINT.fullmatch(text, mention.end, later.start):
            mention.year = later.year - ((mention.month or 0) > (later.month or 0))
    for mention in mentions:
        if mention.year is None and forms.OTHER_YEAR.match(text, mention.end):
            mention.year = 0


def _periods(mention: _Mention, written_on: date | None) -> Iterator[_DayRange]:
    """Nothing for a day that the calendar lacks, or for year 0, which stands for one that cannot be told."""
    year, month = mention.year, mention.month
    with suppress(ValueError):
        if year is None and month and written_on:
            year = _nearest_year(month, mention.days[0], written_on)
        if year is None or year not in _YEARS:
            return
        if month is None:
            yield date(year, 1, 1), date(year, 12, 31)
        elif not mention.days:
            yield date(year, month, 1), date(year, month, monthrange(year, month)[1])
        else:
            yield from ((date(year, month, day),) * 2 for day in mention.days)


def _nearest_year(month: int, day: int, written_on: date) -> int:
    years = [year for year in range(written_on.year - 1, written_on.year + 2) if day <= monthrange(year, month)[1]]
    return min(years, key=lambda year: abs(date(year, month, day).toordinal() - written_on.toordinal()))
