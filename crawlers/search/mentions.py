"""The days, months and years that running text names. See docs/reference/sources.md.

Every date has a number, so only the surroundings of numbers are looked at.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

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
_UNKNOWN_YEAR = 0
_YEARS = range(1000, 2200)


@dataclass(slots=True)
class _Mention:
    """A year, a month or some days of one month, and where the text has them."""

    start: int
    end: int
    year: int | None
    month: int | None = None
    days: tuple[int, ...] = ()
    # For 03/04/2020: its separator. `month` and `days` are as if the day came first.
    undecided: str = ""


def mentioned_periods(text: str, language: str | None, written_on: date | None) -> set[_DayRange]:
    """Return the first and last day of each period that a text names.

    A day without a year is the nearest such day to `written_on`.
    """
    if not forms.NUMBER.search(text):
        return set()
    mentions = _MentionFinder(text, locale_of(language), written_on).mentions()
    periods: set[_DayRange] = set()
    for mention in mentions:
        for period in _periods(mention, written_on):
            periods.add(period)
            if len(periods) == MAX_PERIODS:
                return periods
    return periods


class _MentionFinder:
    """Tries the forms of a date at each number of one text."""

    def __init__(self, text: str, locale: str | None, written_on: date | None) -> None:
        self._text = text
        self._locale = locale
        self._written_on = written_on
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
            mentions = self._at_year(start) if size == 4 else self._at_day(start)
            if mentions:
                found += mentions
                end = mentions[-1].end
        _share_years(found, self._text)
        return list(self._with_order_decided(found))

    def _with_order_decided(self, mentions: list[_Mention]) -> Iterator[_Mention]:
        """Read dates such as 03/04/2020 in the text's own order, and leave them out if that cannot be told."""
        for mention in mentions:
            if not mention.undecided:
                yield mention
                continue
            order = self._order(mention.undecided)
            if order == "dmy":
                yield mention
            elif order == "mdy" and mention.month:
                yield replace(mention, month=mention.days[0], days=(mention.month,))

    def _order(self, separator: str) -> str | None:
        proven = self._orders.get(separator, set())
        if len(proven) > 1:
            return None
        if proven:
            return next(iter(proven))
        if separator == ".":
            # Whoever writes a date with dots puts the day first.
            return "dmy"
        return self._locale and usual_order(self._locale, separator)

    def _before(self, start: int) -> list[str]:
        """Return the two words before a place, with "" for one that is missing."""
        return ["", "", *self._text[max(start - 32, 0) : start].split()][-2:]

    def _month(self, word: str, has_day: bool, has_year: bool) -> int | None:
        """Return the month that a word names. The less of a date there is around it, the surer it must be."""
        is_whole = has_day and has_year
        if not is_whole and word in _HOMONYMS and (self._language in ("en", None) or word != "august"):
            return None
        month = month_in(word, self._locale) or inflected_month(word, self._locale)
        if not month and (is_whole or (self._locale is None and len(word) > 4)):
            return month_anywhere(word)
        return month

    def _at_day(self, start: int) -> list[_Mention]:
        for form in (self._in_digits, self._east_asian, self._day_first, self._month_first):
            mention = form(start)
            if mention:
                return [mention]
        return []

    def _in_digits(self, start: int) -> _Mention | None:
        found = forms.YEAR_LAST.match(self._text, start)
        if not found or self._is_code(start):
            return None
        one = int(found["one"])
        two = int(found["two"])
        year = int(found["year"])
        mark = found["mark"][0]
        if len(found["year"]) == 2:
            # Scores, versions and sort codes look much the same.
            is_padded = len(found["one"] + found["two"]) == 4
            year = self._full_year(year)
            if mark == "-" or not (is_padded or mark == "/") or not year:
                return None
        if not (0 < min(one, two) <= 12 and max(one, two) <= 31):
            return None
        if two > 12:
            self._orders.setdefault(mark, set()).add("mdy")
            return _Mention(start, found.end(), year, one, (two,))
        if one > 12:
            self._orders.setdefault(mark, set()).add("dmy")
        if found["first"]:
            return _Mention(start, found.end(), year, two, _days(found["first"], found["one"], is_range=True))
        if one > 12 or one == two:
            return _Mention(start, found.end(), year, two, (one,))
        return _Mention(start, found.end(), year, two, (one,), undecided=mark)

    def _is_code(self, start: int) -> bool:
        is_continued = start > 1 and self._text[start - 1] == "-" and self._text[start - 2].isalnum()
        is_range = is_continued and bool(re.search(r"[./]\d{4}-$", self._text[max(start - 6, 0) : start]))
        return (is_continued and not is_range) or self._before(start)[1].lower().strip("(.:") in _CODE_LABELS

    def _full_year(self, digits: int) -> int:
        """Give two digits their century, or return 0 unless that year is near the time of writing."""
        if not self._written_on:
            return 0
        years_ahead = (digits - self._written_on.year + 50) % 100 - 50
        if abs(years_ahead) > _SHORT_YEAR_REACH:
            return 0
        return self._written_on.year + years_ahead

    def _east_asian(self, start: int) -> _Mention | None:
        found = forms.EAST_ASIAN.match(self._text, start)
        if not found or not (found["year"] or found["day"]):
            return None
        # A day after "昭和16年" is not of this year.
        if not found["year"] and self._text[start - 1 : start] == "年":
            return None
        if not found["month"] and is_in_copyright_line(self._text, start, found.end()):
            return None
        days = _days(found["day"], found["last"], is_range=True)
        return _Mention(start, found.end(), _number(found["year"]), _number(found["month"]), days)

    def _day_first(self, start: int) -> _Mention | None:
        found = forms.DAY_MONTH.match(self._text, start)
        if not found or not 0 < int(found["day"]) <= 31:
            return None
        year = self._year_of(found)
        if found["wrap"] and not year:
            return None
        month = self._month(found["month"], has_day=True, has_year=bool(year))
        if not month:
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
        if not word.isalpha():
            return None
        found = forms.DAY_YEAR.match(self._text, start)
        if not found:
            return None
        year = self._year_of(found)
        # "In May 20 people died", and any such order in a language that puts the day first.
        if not year and (self._language not in ("en", "hu", None) or cue.lower() in ("in", "im")):
            return None
        if not year and self._text[start - 1] == "\n":
            return None
        month = self._month(word, has_day=True, has_year=True) if year else month_in(word, self._locale)
        if not month or (not year and (word in _HOMONYMS or is_amount(self._text, found.end("day")))):
            return None
        return _Mention(start, found.end(), year, month, _days(found["day"], found["last"], bool(found["until"])))

    def _year_of(self, found: re.Match[str]) -> int | None:
        """Return the year of a match, unless it is a count as in "on 7 December, 2000 people marched"."""
        if found["year"] and found["year"].endswith("00") and is_amount(self._text, found.end("year")):
            return None
        return _number(found["year"])

    def _at_year(self, start: int) -> list[_Mention]:
        found = forms.YEAR_FIRST.match(self._text, start)
        if found:
            if self._is_code(start):
                return []
            return [_Mention(start, found.end(), int(found["year"]), int(found["month"]), (int(found["day"]),))]
        mention = self._east_asian(start) or self._year_first(start)
        if mention:
            return [mention]
        return self._months_and_years(start)

    def _year_first(self, start: int) -> _Mention | None:
        if self._language not in ("hu", "lt", "lv"):
            return None
        found = forms.YEAR_MONTH.match(self._text, start)
        if not found:
            return None
        month = self._month(found["month"], has_day=False, has_year=True)
        if not month:
            return None
        days = _days(found["early"] or found["day"], None, is_range=False)
        return _Mention(start, found.end(), int(found["year"]), month, days)

    def _months_and_years(self, start: int) -> list[_Mention]:
        found = forms.YEARS.match(self._text, start)
        if not found:
            return []
        earlier, cue = self._before(start)
        year = int(found["year"])
        last_year = _number(found["last"]) or year
        if found["short"]:
            last_year = year - year % 100 + int(found["short"])
        end = found.end()
        name = _bare(earlier if cue in _WORDS_BEFORE_YEAR else cue.removesuffix(","))
        month = name.isalpha() and self._month(name, has_day=False, has_year=True)
        if month and self._year_of(found):
            mentions = [_Mention(start, found.end("year"), year, month)]
        elif year <= last_year and is_year(self._text, start, end, _cue(cue), self._language):
            mentions = [_Mention(start, end, each) for each in {year, last_year}]
        else:
            return []
        if is_in_copyright_line(self._text, start, end):
            return []
        return mentions


def _cue(word: str) -> str:
    return word.lower().replace("’", "'").lstrip("(\"'“‘«").removesuffix("-")


def _bare(word: str) -> str:
    """Take the name alone from "(Dec.", "mid-December" or "d’avril"."""
    if word.isalpha():
        return word
    return re.split(r"[-–—/(\[\"“‘'’]", word)[-1].removesuffix(".")


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None


def _days(first: str | None, last: str | None, is_range: bool) -> tuple[int, ...]:
    """List the days of "3", "3 and 5" or "3 to 5"."""
    if not first:
        return ()
    first_day = int(first)
    last_day = int(last or first)
    if first_day >= last_day:
        return (last_day,)
    if is_range and last_day <= 31:
        return tuple(range(first_day, last_day + 1))
    return first_day, last_day


def _share_years(mentions: list[_Mention], text: str) -> None:
    """Give a day the year of the one that it is joined to, as in "28 November to 3 December 1941"."""
    for later, mention in pairwise(reversed(mentions)):
        if mention.year is None and later.year and later.days and forms.JOINT.fullmatch(text, mention.end, later.start):
            mention.year = later.year
            if (mention.month or 0) > (later.month or 0):
                mention.year -= 1
    for mention in mentions:
        if mention.year is None and forms.OTHER_YEAR.match(text, mention.end):
            mention.year = _UNKNOWN_YEAR


def _periods(mention: _Mention, written_on: date | None) -> Iterator[_DayRange]:
    """Yield the periods of a mention. A day that the calendar lacks, or an unknown year, gives none."""
    year = mention.year
    month = mention.month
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
            for number in mention.days:
                day = date(year, month, number)
                yield day, day


def _nearest_year(month: int, day: int, written_on: date) -> int:
    years = [year for year in range(written_on.year - 1, written_on.year + 2) if day <= monthrange(year, month)[1]]
    return min(years, key=lambda year: abs(date(year, month, day).toordinal() - written_on.toordinal()))
