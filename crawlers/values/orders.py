"""Decides whether a column's dates in digits put the day, the month or the year first."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import pairwise

from crawlers.date_wording import date_in_words
from crawlers.values.column import (
    CHECKED,
    ColumnEvidence,
    ColumnVerdict,
    HabitStrength,
    Question,
    ValueDoubt,
    ask_way,
    settle,
    settled_choice,
    two_ways,
)
from crawlers.values.locales import ORDERS, usual_order
from crawlers.values.moments import Chosen, Day, Moment, Readings, full_year, nearby

# Many sources declare American English only because their software does.
_DEFAULT_LOCALE = "en_US"
_ORDER_NAMES = {"dmy": "day", "mdy": "month", "ymd": "year"}
_DAYS_IN_A_MONTH = 31
_DAYS_IN_A_YEAR = 12 * _DAYS_IN_A_MONTH
# An order is the likelier one if every other spreads the dates over this many times as long.
_MUCH_WIDER = 2

# A text's reading in each order that gives a real date.
Options = dict[str, Moment]


def choose_by_order(
    readings: Readings, chosen: Chosen, todays: Mapping[str, date], locales: tuple[str, ...], settled: dict[str, str]
) -> Question | None:
    """Fill in `chosen` for the dates in digits, and add to `settled` what they prove."""
    in_digits = {text: moments for text, moments in readings.items() if moments and moments[0].order}
    if not in_digits:
        return None
    given = settled_choice(settled, "order", ORDERS)
    habit = _habitual_order(locales, next(iter(in_digits)))
    year_first = "ymd" in (given, habit) or (not (given or habit) and _looks_year_first(in_digits, todays))
    options = {text: _options_of(moments, year_first) for text, moments in in_digits.items()}
    options = {text: by_order for text, by_order in options.items() if by_order}
    if not options:
        return None
    verdict = _decide_order(options, todays, habit, locales, settled)
    if verdict.is_proven and verdict.choice:
        settled["order"] = verdict.choice
    question = None
    for text, each in options.items():
        if verdict.choice in each:
            chosen[text] = each[verdict.choice]
            continue
        if verdict.choice:
            first = _ORDER_NAMES[verdict.choice]
            chosen[text] = ValueDoubt(f"“{text}” does not have the {first} first, as the source's other dates do.")
            continue
        each = _suiting_weekday(each, todays[text]) or each
        if len({moment.days for moment in each.values()}) == 1:
            chosen[text] = next(iter(each.values()))
            continue
        labels = _labels(each, todays[text])
        chosen[text] = two_ways(text, labels.values(), verdict.remark)
        question = question or ask_way("order", labels, text, settled, verdict)
    return question


def _labels(options: Options, today: date) -> dict[str, str]:
    """Give each order's reading in words, with the year only if that differs too."""
    with_year = len({moment.days[0].year for moment in options.values()}) > 1

    def label(day: Day) -> str:
        if not day.month:
            return "then"
        if with_year and day.year is not None:
            return date_in_words(day.day, day.month, full_year(day.year, today))
        return date_in_words(day.day, day.month)

    return {name: " to ".join(map(label, moment.days)) for name, moment in options.items()}


def _options_of(moments: tuple[Moment, ...], year_first: bool) -> Options:
    """Key the readings by order. Nearly any 25/04/27 could be year-first, so that needs a reason."""
    options = {moment.order: moment for moment in moments}
    if year_first and "mdy" in options and options["mdy"].days[0].year is None:
        options["ymd"] = options["mdy"]
    if not year_first:
        options.pop("ymd", None)
    return options


def _habitual_order(locales: tuple[str, ...], example: str) -> str | None:
    """Give the order in which all these locales write a date like the example, if they agree."""
    found = re.search(r"(?<=\d)[./-]", example)
    separator = found[0] if found else " "
    habits = {usual_order(locale, separator) for locale in locales}
    if len(habits) != 1:
        return None
    return habits.pop()


def _looks_year_first(readings: Mapping[str, tuple[Moment, ...]], todays: Mapping[str, date]) -> bool:
    """Tell whether year-first puts every date near today, while day-first fails or scatters them over the years."""
    gaps: dict[str, set[int]] = {order: set() for order in ORDERS}
    for text, moments in readings.items():
        if not any(moment.order == "ymd" for moment in moments):
            return False
        for moment in moments:
            if moment.order:
                gaps[moment.order].add(full_year(moment.days[0].year or 0, todays[text]) - todays[text].year)
    return len(gaps["dmy"]) not in (1, 2) and all(abs(gap) <= 1 for gap in gaps["ymd"])


def _suits_weekday(day: Day, today: date) -> bool:
    if not day.weekdays:
        return True
    if day.year is None:
        return any(map(day.allows, nearby(day, today, 366)))
    found = day.in_year(full_year(day.year, today))
    return found is not None and day.allows(found)


def _suiting_weekday(options: Options, today: date) -> Options:
    return {order: each for order, each in options.items() if all(_suits_weekday(day, today) for day in each.days)}


def _decide_order(
    options: Mapping[str, Options],
    todays: Mapping[str, date],
    habit: str | None,
    locales: tuple[str, ...],
    settled: Mapping[str, str],
) -> ColumnVerdict:
    given = settled_choice(settled, "order", ORDERS)
    is_habit_weak = locales == (_DEFAULT_LOCALE,)
    strength = HabitStrength.WEAK if is_habit_weak else HabitStrength.USUAL

    def weigh(column: Iterable[Options]) -> ColumnVerdict:
        return settle(_evidence(column, habit, strength), given, settled.get(CHECKED) == "order")

    by_digits = weigh(options.values())
    possible = set(ORDERS).intersection(*options.values())
    if len(possible) < 2 or not any(_first_day(each).weekdays for each in options.values()):
        return by_digits
    suiting = {text: _suiting_weekday(each, todays[text]) or each for text, each in options.items()}
    # Without a year, a weekday suits the wrong order too often to overrule a habit or to be remembered.
    with_year = [each if _first_day(each).year is None else suiting[text] for text, each in options.items()]
    if len(possible.intersection(*with_year)) == 1:
        return weigh(with_year)
    suiting_all = possible.intersection(*suiting.values())
    if not given and (habit is None or is_habit_weak) and len(suiting_all) == 1:
        return ColumnVerdict(suiting_all.pop())
    return by_digits


def _first_day(options: Options) -> Day:
    return next(iter(options.values())).days[0]


def _evidence(column: Iterable[Options], habit: str | None, strength: HabitStrength) -> ColumnEvidence:
    """Count each date once, however many times of day it comes with. 07/07 says nothing."""
    distinct = {tuple((order, moment.days) for order, moment in each.items()): each for each in column}
    dates = list(distinct.values())
    ways = tuple(order for order in ORDERS if any(order in each for each in dates))
    allowed = [each.keys() for each in dates if len(each) < len(ways) or _depends_on_order(each)]
    if len(ways) == 1:
        allowed = [each.keys() for each in dates]
    return ColumnEvidence(ways, allowed, habit, strength, _likelier_order(dates, ways))


def _depends_on_order(options: Options) -> bool:
    return len({moment.days for moment in options.values()}) > 1


def _likelier_order(dates: list[Options], ways: tuple[str, ...]) -> str | None:
    """Give the order that keeps the dates much closer together than any other. It takes a few to tell."""
    if len(ways) < 2 or sum(map(_depends_on_order, dates)) < 2:
        return None
    spreads = {}
    for order in ways:
        days = [each[order].days[0] if order in each else _first_day(each) for each in dates]
        spreads[order] = _spread(days)
    closest, second, *_ = sorted(ways, key=spreads.__getitem__)
    if spreads[closest] * _MUCH_WIDER < spreads[second]:
        return closest
    return None


def _spread(days: list[Day]) -> int:
    """Give roughly how many days the dates cover. Without years they may lie around New Year."""
    if all(day.year is not None for day in days):
        places = [(day.year or 0) % 100 * _DAYS_IN_A_YEAR + day.month * _DAYS_IN_A_MONTH + day.day for day in days]
        return max(places) - min(places)
    places = sorted(day.month * _DAYS_IN_A_MONTH + day.day for day in days)
    gaps = [later - earlier for earlier, later in pairwise([*places, places[0] + _DAYS_IN_A_YEAR])]
    return _DAYS_IN_A_YEAR - max(gaps)
