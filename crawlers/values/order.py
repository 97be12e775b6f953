"""Decides whether a column's dates in digits put the day, the month or the year first."""

import re
from collections.abc import Mapping
from datetime import date

from crawlers.values.column import Verdict, settle
from crawlers.values.days import Day, full_year, nearby
from crawlers.values.locales import usual_order
from crawlers.values.moments import Moment

ORDERS = ("dmy", "mdy", "ymd")
# Many sources declare American English only because their software does.
_DEFAULT_LOCALE = "en_US"
_MONTH_THEN_NUMBER = re.compile(r"[^\W\d]+\.?[/-]\d\d")
_NEAR_YEARS = 2

Options = dict[str, Moment]  # a text's reading in each order that gives a real date


def options_of(moments: tuple[Moment, ...], year_first: bool) -> Options:
    """Nearly any 25/04/27 could be year-first, so that is weighed only where there is a reason to."""
    options = {moment.order: moment for moment in moments}
    if year_first and "mdy" in options and options["mdy"].days[0].year is None:
        options["ymd"] = options["mdy"]
    if not year_first:
        options.pop("ymd", None)
    return options


def habit_of(locales: tuple[str, ...], example: str) -> str | None:
    separator = re.search(r"(?<=\d)[./-]", example)
    habits = {usual_order(locale, separator[0] if separator else " ") for locale in locales}
    return habits.pop() if len(habits) == 1 else None


def looks_year_first(readings: Mapping[str, tuple[Moment, ...]], todays: Mapping[str, date]) -> bool:
    """Whether year-first puts every date near today, while day-first fails or scatters them over the years."""
    gaps: dict[str, set[int]] = {order: set() for order in ORDERS}
    for text, moments in readings.items():
        if not any(moment.order == "ymd" for moment in moments):
            return False
        for moment in moments:
            if moment.order:
                gaps[moment.order].add(full_year(moment.days[0].year or 0, todays[text]) - todays[text].year)
    return len(gaps["dmy"]) not in (1, 2) and all(abs(gap) <= 1 for gap in gaps["ymd"])


def months_with_years(
    readings: Mapping[str, tuple[Moment, ...]], todays: Mapping[str, date], locales: tuple[str, ...]
) -> list[str]:
    """The texts in which what looks like a day is a year, as in "Oct/26", "Nov/26" and "Jan/27"."""
    texts = [text for text, moments in readings.items() if moments and _MONTH_THEN_NUMBER.fullmatch(text)]
    if not all(abs(int(text[-2:]) - todays[text].year % 100) <= _NEAR_YEARS for text in texts):
        return []
    is_day_first = bool(locales) and all(usual_order(locale, "/") == "dmy" for locale in locales)
    months = {readings[text][0].days[0].month for text in texts}
    return texts if is_day_first or len(months) > 2 else []


def _suits_weekday(day: Day, today: date) -> bool:
    if not day.weekdays:
        return True
    dates = nearby(day, today, 366) if day.year is None else [day.in_year(full_year(day.year, today))]
    return any(each and day.allows(each) for each in dates)


def suiting_weekday(options: Options, today: date) -> Options:
    return {order: each for order, each in options.items() if all(_suits_weekday(day, today) for day in each.days)}


def decide_order(
    options: Mapping[str, Options],
    todays: Mapping[str, date],
    given: str | None,
    habit: str | None,
    locales: tuple[str, ...],
) -> Verdict:
    possible = set(ORDERS).intersection(*options.values())
    if len(possible) < 2:
        return settle(possible, given, habit)
    # Without a year, a weekday suits the wrong order too often to overrule a habit or to be remembered.
    may_guess = not given and (habit is None or locales == (_DEFAULT_LOCALE,))
    with_year, all_rows = set(possible), set(possible)
    for text, each in options.items():
        day = next(iter(each.values())).days[0]
        if day.weekdays and (suiting := suiting_weekday(each, todays[text])):
            all_rows &= suiting.keys()
            if day.year is not None:
                with_year &= suiting.keys()
    if len(with_year) == 1:
        return settle(with_year, given, habit)
    if may_guess and len(all_rows) == 1:
        return Verdict(all_rows.pop())
    return settle(possible, given, habit)
