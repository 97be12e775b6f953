"""Finds words that count from the present, such as "2 hours ago" and "gestern", in CLDR's wordings of a language."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from crawlers.values.locales import UNSPACED, cldr, fold, fold_in_place, language_of, locale_of

DAYS_IN_UNITS = {
    "year": 365.25,
    "month": 30.44,
    "week": 7.0,
    "day": 1.0,
    "hour": 1 / 24,
    "minute": 1 / 1440,
    "second": 1 / 86400,
}

# These are tried on a text whose language is not known.
_COMMON_LANGUAGES = "en de fr es it pt nl sv da nb fi pl cs ru uk tr ar zh ja ko"
# CLDR's wordings for a count of one have a digit, where people write an article.
_WORDS_FOR_ONE = "a an one eine einer einem un une una um uma een en ett"
# What people write besides CLDR's wordings.
_MORE_WORDINGS: dict[str, dict[str, tuple[str, ...]]] = {
    "en": {
        "hour": ("{0} hrs ago",),
        "minute": ("{0} mins ago",),
        "second": ("{0} secs ago", "just now", "moments ago"),
    },
    "ar": {
        "day": ("منذ {0} أيام", "منذ {0} يوم", "منذ يوم"),
        "hour": ("منذ {0} ساعات", "منذ {0} ساعة", "منذ ساعة"),
        "minute": ("منذ {0} دقائق", "منذ {0} دقيقة"),
    },
    "ru": {"hour": ("час назад",), "day": ("день назад",)},
}
_SPACED_LETTER = rf"(?![{UNSPACED}])[^\W\d]"


class FoundAge(NamedTuple):
    start: int
    end: int
    # How far it lies in the past, and the length of the unit that it is counted in. The future is negative.
    days: float
    unit: float
    # It is a name such as "yesterday", which may also be an ordinary word.
    is_day_name: bool


class _Wording(NamedTuple):
    pattern: str
    days: float
    unit: float
    is_day_name: bool = False


def find_age(text: str, language: str | None) -> FoundAge | None:
    """Find the first such words in a text, in its language or in English."""
    locale = locale_of(language)
    locales = dict.fromkeys([locale, "en"] if locale else _COMMON_LANGUAGES.split())
    folded = fold(text)
    for each in locales:
        pattern, wordings = _wordings_of(each)
        if not pattern.search(folded):
            continue
        in_place, places = fold_in_place(text)
        match = pattern.search(in_place)
        if match and match.lastindex:
            wording = wordings[match.lastindex - 1]
            number = re.search(r"\d+", match[0])
            count = int(number[0]) if number else 1
            end = places[match.end() - 1] + 1
            return FoundAge(places[match.start()], end, count * wording.days, wording.unit, wording.is_day_name)
    return None


@lru_cache(maxsize=64)
def _wordings_of(locale: str) -> tuple[re.Pattern[str], list[_Wording]]:
    """Give a pattern with a group for each of a locale's wordings, and those wordings, the longest first."""
    wordings = sorted(dict.fromkeys(_list_wordings(locale)), key=lambda wording: -len(wording.pattern))
    groups = "|".join(f"({wording.pattern})" for wording in wordings)
    return re.compile(rf"(?:{groups})(?!{_SPACED_LETTER})"), wordings


def _list_wordings(locale: str) -> Iterator[_Wording]:
    fields = cldr(locale)["date_fields"]
    for days, name in fields["day"].get("relative", {}).items():
        yield _Wording(_as_pattern(name), -days, 1, is_day_name=True)
    for unit, days in DAYS_IN_UNITS.items():
        for written in _MORE_WORDINGS.get(language_of(locale), {}).get(unit, ()):
            yield _Wording(_as_pattern(written), days, days)
        for width in ("", "-short", "-narrow"):
            for tense, sign in (("past", 1), ("future", -1)):
                for plural, written in fields.get(unit + width, {}).get(tense, {}).items():
                    # "-3 d" is CLDR's stand-in for a missing translation.
                    if written[0] in "+-−":
                        continue
                    # A dual, as in Arabic, is written without its number.
                    count = 2 if plural == "two" and "{0}" not in written else 1
                    yield _Wording(_as_pattern(written), sign * count * days, days)


def _as_pattern(written: str) -> str:
    """Make a pattern for folded text, in which spaces and the dots of abbreviations may be left out."""
    ones = "|".join(_WORDS_FOR_ONE.split())
    count = rf" ?(?:(?<![\d:.,])\d{{1,9}}|\b(?:{ones})[ ']) ?"
    pieces = [re.escape(fold(piece)).replace(r"\ ", " ?").replace(r"\.", r"\.?") for piece in written.split("{0}")]
    if not pieces[0]:
        return count.join(pieces).removeprefix(" ?")
    return rf"(?<!{_SPACED_LETTER})" + count.join(pieces).removesuffix(" ?")
