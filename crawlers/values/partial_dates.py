"""Finds the texts that read as a month and a day, but may name no day: Spanish "mar 12" and Portuguese "out/26".

The first is a Tuesday in a month that is not given, and the second October 2026.
"""

import re
from collections.abc import Mapping
from datetime import date
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from crawlers.date_wording import date_in_words
from crawlers.values import grammar
from crawlers.values.column import ValueDoubt, ask, two_ways
from crawlers.values.locales import LETTER, fold, names_month_last, split, usual_order
from crawlers.values.moments import LONGEST_TEXT, Day, Readings, full_year
from crawlers.values.vocabulary import Vocabulary, Word

# What a word such as "mar" is, and what the number after a month is.
SHORT_NAME = "short name"
AFTER_MONTH = "after month"
ANSWERS = {SHORT_NAME: ("month", "weekday"), AFTER_MONTH: ("day", "year")}

_NEAR_YEARS = 2
# So many months in a row, all with about the same number, are no coincidence.
_LEAST_SERIES = 3
_MONTH_AND_NUMBER = rf"(?:{LETTER}+\.?(?:( ?[/–-] ?)| de | ?)|[0-9]{{1,2}}([/.-]))([0-9]{{1,2}})"
_MONTHS_AND_NUMBERS = re.compile(
    rf"(?:{LETTER}+:?[ -]){{0,3}}{_MONTH_AND_NUMBER}(?:(?: ?[-–~] ?| {LETTER}+ ){_MONTH_AND_NUMBER})?"
)

# By text: None for one that names no day, and a doubt for one that may not.
Partial = dict[str, ValueDoubt | None]


def find_partial_dates(
    readings: Readings, todays: Mapping[str, date], vocabulary: Vocabulary, settled: dict[str, str]
) -> Partial:
    """Give the texts whose readings must not be used, and add to `settled` what the column proves of such texts."""
    return _months_with_years(readings, todays, vocabulary, settled) | _weekdays(readings, vocabulary, settled)


def _puts_day_first(vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.locales) and all(usual_order(locale, "/") == "dmy" for locale in vocabulary.locales)


def _names_month_last(vocabulary: Vocabulary) -> bool:
    return any(map(names_month_last, vocabulary.locales))


def _doubt(text: str, key: str, labels: dict[str, str]) -> ValueDoubt:
    return ValueDoubt(two_ways(text, labels.values()).reason, partial(ask, key, labels, text))


# A weekday that is spelled as a month


class NameAndNumber(NamedTuple):
    """The first number of a text, with the word beside it."""

    word: Word
    number: int
    is_name_first: bool


def _weekdays(readings: Readings, vocabulary: Vocabulary, settled: dict[str, str]) -> Partial:
    """Judge a word that is both by the words that stand in its place in the other texts."""
    if not vocabulary.has_months_like_weekdays:
        return {}
    clashing = {}
    # By the side of the number, as `is_name_first` gives it: what the other texts have there.
    seen: dict[bool, set[str]] = {True: set(), False: set()}
    for text, moments in readings.items():
        pair = _name_and_number(text, vocabulary)
        if pair is None:
            continue
        symbols = {grammar.MONTH, grammar.WEEKDAY} & pair.word.values.keys()
        if len(symbols) == 1 and bool(moments) == (grammar.MONTH in symbols):
            seen[pair.is_name_first] |= symbols
        elif len(symbols) == 2 and moments and _is_read_as_month(pair, moments[0].days[0]):
            clashing[text] = pair
    is_month_last = _names_month_last(vocabulary)
    if is_month_last and seen[True] == {grammar.MONTH}:
        settled.setdefault(SHORT_NAME, "month")
    is_one_month = _are_days_of_one_month([pair.number for pair in clashing.values()])
    results: Partial = {}
    for text, pair in clashing.items():
        day = readings[text][0].days[0]
        others = seen[pair.is_name_first]
        is_usual_month = not others and not (pair.is_name_first and is_month_last)
        is_shown_month = others == {grammar.MONTH} or is_one_month or day.year is not None
        if others == {grammar.WEEKDAY} or (settled.get(SHORT_NAME) == "weekday" and not is_usual_month):
            results[text] = None
        elif not (is_usual_month or is_shown_month or SHORT_NAME in settled):
            labels = {"month": date_in_words(day.day, day.month), "weekday": f"a weekday, day {day.day} of some month"}
            results[text] = _doubt(text, SHORT_NAME, labels)
    return results


def _name_and_number(text: str, vocabulary: Vocabulary) -> NameAndNumber | None:
    if len(text) > LONGEST_TEXT:
        return None
    tokens = [token for token in split(fold(text)) if token not in grammar.PUNCTUATION]
    place = next((place for place, token in enumerate(tokens) if token.isdigit()), None)
    if place is None or len(tokens[place]) > 2:
        return None
    beside = []
    for other in (place + 1, place - 1):
        if 0 <= other < len(tokens) and not tokens[other].isdigit():
            [word] = vocabulary.words([tokens[other]])
            beside.append(NameAndNumber(word, int(tokens[place]), is_name_first=other < place))
    for symbol in (grammar.MONTH, grammar.WEEKDAY):
        for pair in beside:
            if symbol in pair.word.symbols:
                return pair
    return None


def _is_read_as_month(pair: NameAndNumber, day: Day) -> bool:
    """Tell whether the date has its month from that word alone. In "mar 12 mar" and "mar 12/03" it has not."""
    return not day.weekdays and (day.month, day.day) == (pair.word.values[grammar.MONTH], pair.number)


def _are_days_of_one_month(numbers: list[int]) -> bool:
    """Tell whether the numbers run in order, and fall on too many days of the week to be those of one weekday."""
    is_ordered = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    return is_ordered and len({number % 7 for number in numbers}) >= _LEAST_SERIES


# A year that is written as a day


class MonthAndNumber(NamedTuple):
    # The day is the number.
    days: tuple[Day, ...]
    has_name: bool
    has_separator: bool
    has_two_digits: bool


def _months_with_years(
    readings: Readings, todays: Mapping[str, date], vocabulary: Vocabulary, settled: dict[str, str]
) -> Partial:
    found = {text: _month_and_number(text, readings) for text, moments in readings.items() if moments}
    forms = {text: form for text, form in found.items() if form}
    if not forms or settled.get(AFTER_MONTH) == "day":
        return {}
    if settled.get(AFTER_MONTH) == "year":
        return {text: None for text, form in forms.items() if form.has_two_digits}
    months = sorted({day.day * 12 + day.month for form in forms.values() for day in form.days})
    is_series = all(later - earlier < 12 for earlier, later in pairwise(months))
    is_long_series = is_series and len(months) >= _LEAST_SERIES
    are_near = all(
        abs(day.day - todays[text].year % 100) <= _NEAR_YEARS for text, form in forms.items() for day in form.days
    )
    have_names = all(form.has_name for form in forms.values())
    if not all(form.has_two_digits for form in forms.values()):
        are_years = may_be_years = False
    elif all(form.has_separator for form in forms.values()):
        are_no_months = sum(form.days[0].day > 12 for form in forms.values()) > 1
        is_dated_series = is_series and (have_names or (is_long_series and are_no_months))
        is_year_by_habit = _puts_day_first(vocabulary) and (are_near or is_dated_series)
        are_years = is_year_by_habit or (is_long_series and are_near)
        may_be_years = have_names and (_names_month_last(vocabulary) or is_long_series or (is_series and are_near))
    else:
        are_years = False
        may_be_years = are_near and (is_long_series or (is_series and _names_month_last(vocabulary)))
    if are_years:
        return dict.fromkeys(forms)
    if may_be_years:
        return {text: _year_doubt(text, form.days[0], todays[text]) for text, form in forms.items()}
    if have_names and _names_month_last(vocabulary) and not is_series:
        settled[AFTER_MONTH] = "day"
    return {}


def _month_and_number(text: str, readings: Readings) -> MonthAndNumber | None:
    match = _MONTHS_AND_NUMBERS.fullmatch(fold(text))
    if match is None:
        return None
    has_name = not match[2]
    days = next((moment.days for moment in readings[text] if moment.order in ("", "mdy")), ())
    numbers = [number for number in (match[3], match[6]) if number]
    if [day.day for day in days] != list(map(int, numbers)) or any(day.weekdays or day.year for day in days):
        return None
    return MonthAndNumber(days, has_name, bool((match[1] or match[2] or "").strip()), min(map(len, numbers)) == 2)


def _year_doubt(text: str, day: Day, today: date) -> ValueDoubt:
    as_day = date_in_words(day.day, day.month)
    as_year = date_in_words(None, day.month, full_year(day.day, today))
    return _doubt(text, AFTER_MONTH, {"day": as_day, "year": as_year})
