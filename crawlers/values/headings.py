"""The period that a heading states: "March 2028", "Season 2027/28", "Archive 2025"."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from crawlers.values import spellings
from crawlers.values.detection import declared_vocabulary, text_vocabulary
from crawlers.values.folding import LETTER, fold
from crawlers.values.moments import read_moments

LONGEST_HEADING = 100
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?<![\d/.-])\d\d ?[/–-] ?\d\d(?![\d/.-])")

_SEASON = re.compile(r"(?<![\d/.-])(?P<first>(?:20)?\d\d) ?[/–-] ?(?P<last>(?:20)?\d\d)(?![\d/.-])")
_FULL_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NOT_ABOUT_THE_LIST = re.compile(
    r"©|\(c\)|\b(?:copyright|rights|since|est|established|founded|updated|seit|stand|sinds|depuis|desde)\b",
    re.IGNORECASE,
)
# A season begins or ends in these months, so they may belong to either of its years.
_SEASON_START, _SEASON_END = (7, 1), (8, 31)


class Period(NamedTuple):
    first: date
    last: date
    # False if the year may be part of a name, as in "Class of 2026".
    is_certain: bool = True
    # Set if the heading names one month.
    month: int = 0


def period_of(headings: Iterable[str], language: str | None) -> Period | None:
    """What the headings above a row say of its date. Of several, given nearest first, a certain one counts."""
    periods = [period for heading in headings if (period := read_heading(heading, language))]
    return max(periods, key=lambda period: period.is_certain, default=None)


@lru_cache(maxsize=1024)
def read_heading(text: str, language: str | None) -> Period | None:
    if len(text) > LONGEST_HEADING or _NOT_ABOUT_THE_LIST.search(text):
        return None
    folded = fold(text)
    return _season(folded) or _year_or_month(folded, language)


def _season(folded: str) -> Period | None:
    match = _SEASON.search(folded)
    if not match:
        return None
    first, last = (2000 + int(digits) % 100 for digits in match.groups())
    names_a_list = _names_a_list(folded)
    if last != first + 1 or (len(match["first"]) == 2 and not names_a_list):
        return None
    return Period(date(first, *_SEASON_START), date(last, *_SEASON_END), names_a_list or folded == match[0])


def _year_or_month(folded: str, language: str | None) -> Period | None:
    years = sorted({int(digits) for digits in _FULL_YEAR.findall(folded)})
    if not years or years[-1] - years[0] > 1:
        return None
    names_a_list = _names_a_list(folded)
    if len(years) == 2:  # "September 2027 to June 2028"
        return Period(date(years[0], *_SEASON_START), date(years[1], *_SEASON_END), names_a_list)
    year = years[0]
    month = 0 if names_a_list else _month(folded, language)
    return Period(date(year, 1, 1), date(year, 12, 31), names_a_list or bool(month) or folded == str(year), month)


def _month(folded: str, language: str | None) -> int:
    """The month of a heading that is just a month and its year, else 0. With a day added, that is a date."""
    with_day = f"{folded} 15" if folded[:4].isdigit() else f"15 {folded}"
    moments = read_moments(with_day, text_vocabulary(with_day, declared_vocabulary(language)), False)
    months = {day.month for moment in moments for day in moment.days if day.day == 15 and day.year}
    return months.pop() if len(months) == 1 else 0


def _names_a_list(folded: str) -> bool:
    return any(has_word(folded, words) for words in (spellings.AHEAD_WORDS, spellings.PAST_WORDS, spellings.LIST_WORDS))


def has_word(text: str, words: str) -> bool:
    """See `spellings` for the form of `words`."""
    return bool(_pattern_of(words).search(fold(text)))


@cache
def _pattern_of(words: str) -> re.Pattern[str]:
    stems = [fold(word.removesuffix("*")) for word in words.split() if word.endswith("*")]
    whole = [fold(word).replace("+", " ") for word in words.split() if not word.endswith("*")]
    return re.compile(rf"{'|'.join(stems)}|(?<!{LETTER})(?:{'|'.join(whole)})(?!{LETTER})")
