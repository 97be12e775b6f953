"""Reads a column of dates, times or both, and decides whether its dates in digits put the day or the month first."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, tzinfo
from typing import NamedTuple

from crawlers.values import years
from crawlers.values.column import Column, ColumnVerdict, Context, Question, ValueDoubt, ask, gather, settle, two_ways
from crawlers.values.locales import cldr, language_of, usual_order
from crawlers.values.moments import (
    LONGEST_TEXT,
    Day,
    Moment,
    column_vocabulary,
    end_of_range,
    full_year,
    in_words,
    nearby,
    read_moments,
    shifted,
    text_vocabulary,
)
from crawlers.values.times import Clock, TimeColumn, Timed, continuation, split_zone_name
from crawlers.values.vocabulary import Vocabulary
from crawlers.values.year_readings import ListedDate

Readings = dict[str, tuple[Moment, ...]]
Chosen = dict[str, Moment | ValueDoubt | None]

ORDERS = ("dmy", "mdy", "ymd")
# Many sources declare American English only because their software does.
_DEFAULT_LOCALE = "en_US"
_MONTH_THEN_NUMBER = re.compile(r"[^\W\d]+\.?[/-]\d\d")
_NEAR_YEARS = 2

# A text's reading in each order that gives a real date.
Options = dict[str, Moment]


class MomentCell(NamedTuple):
    text: str
    # The day on which its row was first fetched.
    today: date
    context: Context


def read_time_column(
    cells: Sequence[MomentCell], language: str | None, zone: tzinfo | None, settled: dict[str, str]
) -> Column:
    texts = [_without_zone(cell.text) for cell in cells]
    vocabulary = column_vocabulary(texts, language, is_time=True)
    chosen: Chosen = {}
    for text in dict.fromkeys(texts):
        moments = {Moment((), moment.clocks): None for moment in _read(text, vocabulary, is_time=True)}
        chosen[text] = _only(text, tuple(moments))
    rows = [chosen[text] for text in texts]
    timed = _timed_rows(cells, rows, vocabulary)
    times = TimeColumn(timed.values(), vocabulary, zone, settled)
    results: list[str | ValueDoubt | None] = []
    for number, (cell, row) in enumerate(zip(cells, rows, strict=True)):
        if not isinstance(row, Moment):
            results.append(row)
            continue
        day = cell.context.day or cell.today
        clocks = times.complete(cell.text, timed[number], day, day)
        results.append(clocks if isinstance(clocks, ValueDoubt) else "/".join([clock.written() for clock in clocks]))
    return gather(results, times.settled, None)


def read_date_column(
    cells: Sequence[MomentCell],
    with_time: bool,
    language: str | None,
    zone: tzinfo | None,
    title: str,
    settled: dict[str, str],
) -> Column:
    texts = [_without_zone(cell.text) for cell in cells]
    vocabulary = column_vocabulary(texts, language)
    today_of = {text: cell.today for text, cell in zip(texts, cells, strict=True)}
    readings = {text: _read(text, vocabulary, is_time=False) for text in today_of}
    readings |= dict.fromkeys(months_with_years(readings, today_of, vocabulary.locales), ())
    if not with_time:
        readings = {text: _dates_only(moments) if len(moments) > 1 else moments for text, moments in readings.items()}
    chosen: Chosen = {text: _only(text, moments) for text, moments in readings.items()}
    question = _choose_by_order(readings, chosen, today_of, vocabulary.locales, settled)
    rows = [chosen[text] for text in texts]
    days = [row.days[0] if isinstance(row, Moment) else None for row in rows]
    starts, settled = _starts(cells, days, language, title, settled)
    timed = _timed_rows(cells, rows, vocabulary) if with_time else {}
    times = TimeColumn(timed.values(), vocabulary, zone, settled)
    results: list[str | ValueDoubt | None] = []
    for number, (cell, row, start) in enumerate(zip(cells, rows, starts, strict=True)):
        if not isinstance(row, Moment):
            results.append(row)
        elif isinstance(start, date):
            results.append(_written(cell, row.days, start, timed.get(number), times))
        else:
            results.append(start)
    return gather(results, times.settled, question)


def _without_zone(text: str) -> str:
    return text if len(text) > LONGEST_TEXT else split_zone_name(text)[0]


def _read(text: str, vocabulary: Vocabulary, is_time: bool) -> tuple[Moment, ...]:
    """Tries the column's language, then skipping labels, then a language of the text's own."""
    return (
        read_moments(text, vocabulary, is_time)
        or read_moments(text, vocabulary, is_time, True)
        or read_moments(text, text_vocabulary(text, vocabulary), is_time)
    )


def _dates_only(moments: tuple[Moment, ...]) -> tuple[Moment, ...]:
    """Readings that differ only in their times are one reading."""
    return tuple(dict.fromkeys(moment._replace(clocks=()) for moment in moments))


def _only(text: str, moments: tuple[Moment, ...]) -> Moment | ValueDoubt | None:
    """Dates in digits are chosen later, by the column's order."""
    if not moments or moments[0].order:
        return None
    return moments[0] if len(moments) == 1 else ValueDoubt(f"“{text}” can be read in more than one way.")


def _choose_by_order(
    readings: Readings, chosen: Chosen, todays: Mapping[str, date], locales: tuple[str, ...], settled: dict[str, str]
) -> Question | None:
    """Fills in `chosen` for the dates in digits, and adds to `settled` what they prove."""
    in_digits = {text: moments for text, moments in readings.items() if moments and moments[0].order}
    if not in_digits:
        return None
    given = settled.get("order") if settled.get("order") in ORDERS else None
    habit = habit_of(locales, next(iter(in_digits)))
    year_first = "ymd" in (given, habit) or (not (given or habit) and looks_year_first(in_digits, todays))
    options = {text: each for text, moments in in_digits.items() if (each := options_of(moments, year_first))}
    verdict = decide_order(options, todays, given, habit, locales)
    if verdict.is_proven and verdict.choice:
        settled["order"] = verdict.choice
    question = None
    for text, each in options.items():
        if verdict.choice in each:
            chosen[text] = each[verdict.choice]
            continue
        each = suiting_weekday(each, todays[text]) or each
        if len({moment.days for moment in each.values()}) == 1:
            chosen[text] = next(iter(each.values()))
            continue
        labels = _labels(each, todays[text])
        chosen[text] = two_ways(text, labels.values(), verdict.remark)
        if verdict.can_ask and not question:
            question = ask("order", labels, text, settled)
    return question


def _labels(options: Options, today: date) -> dict[str, str]:
    """Each order's reading in words, with the year only if that differs too."""
    months = cldr("en")["months"]["format"]["wide"]
    with_year = len({moment.days[0].year for moment in options.values()}) > 1

    def label(day: Day) -> str:
        year = f" {full_year(day.year, today)}" if with_year and day.year is not None else ""
        return f"{day.day} {months[day.month]}{year}" if day.month else "then"

    return {name: " to ".join(map(label, moment.days)) for name, moment in options.items()}


def _timed_rows(
    cells: Sequence[MomentCell], rows: Sequence[Moment | ValueDoubt | None], vocabulary: Vocabulary
) -> dict[int, Timed]:
    return {
        number: _timed(cell, row.clocks, vocabulary)
        for number, (cell, row) in enumerate(zip(cells, rows, strict=True))
        if isinstance(row, Moment) and row.clocks
    }


def _timed(cell: MomentCell, clocks: tuple[Clock, ...], vocabulary: Vocabulary) -> Timed:
    """A mark may stop short of the "pm" or the zone that belongs to its time."""
    name = split_zone_name(cell.text)[1]
    if cell.context.is_exact:
        return tuple([clock._replace(known_by="form") for clock in clocks]), name
    if name or clocks[-1].offset or not cell.context.following:
        return clocks, name
    reads_period = not any(language_of(locale) == "de" for locale in vocabulary.locales)
    if rest := continuation(cell.text, cell.context.following, reads_period):
        longer, longer_name = split_zone_name(cell.text + rest)
        moments = _read(longer, vocabulary, is_time=True)
        readings = {moment.clocks[: len(clocks)] for moment in moments}
        if len(readings) == 1:
            return readings.pop(), longer_name
    return clocks, ""


def _starts(
    cells: Sequence[MomentCell], days: list[Day | None], language: str | None, title: str, settled: dict[str, str]
) -> tuple[list[date | ValueDoubt | None], dict[str, str]]:
    """The date on which each row begins, and what is settled after that."""
    starts: list[date | ValueDoubt | None] = []
    entries, bare_weekdays = {}, {}
    for row, (cell, day) in enumerate(zip(cells, days, strict=True)):
        starts.append(day and _known_start(day, cell.today))
        if day and day.year is None and day.month:
            entries[row] = years.entry_of(day, cell.today, cell.context, language, settled.get("years"))
        elif day and not day.month and day.from_today is None:
            bare_weekdays[row] = day
    if entries:
        for row, start in enumerate(starts):
            if isinstance(start, date):
                entries[row] = ListedDate(Day(start.year, start.month, start.day), cells[row].today, start)
        rows = sorted(entries)
        choices, settled = years.place([entries[row] for row in rows], title, settled)
        for row, dates in zip(rows, choices, strict=True):
            starts[row] = _one_date(cells[row].text, entries[row], dates)
    if bare_weekdays:
        dated = [(start, cell.today) for start, cell in zip(starts, cells, strict=True) if isinstance(start, date)]
        sides = {start > today for start, today in dated if start != today}
        for row, day in bare_weekdays.items() if len(sides) == 1 else ():
            starts[row] = _within_a_week(day, cells[row].today, 1 if True in sides else -1)
    return starts, settled


def _one_date(text: str, entry: ListedDate, dates: list[date]) -> date | ValueDoubt | None:
    if len(dates) < 2:
        return dates[0] if dates else None
    reason = f"“{text}” has no year, and could be in {' or '.join(str(each.year) for each in dates)}."
    return ValueDoubt(reason, lambda settled: years.question(text, entry, settled))


def _known_start(day: Day, today: date) -> date | None:
    if day.year is not None:
        return day.in_year(full_year(day.year, today))
    return None if day.from_today is None else shifted(today, day.from_today)


def _within_a_week(day: Day, today: date, direction: int) -> date | None:
    """A bare weekday, on the side of today where the column's other dates lie. Today's own name stays unread."""
    dates = [each for step in range(1, 7) if (each := shifted(today, direction * step)) and day.allows(each)]
    return dates[0] if len(dates) == 1 and not day.allows(today) else None


def _written(
    cell: MomentCell, days: tuple[Day, ...], start: date, timed: Timed | None, times: TimeColumn
) -> str | ValueDoubt | None:
    end = start if len(days) == 1 else end_of_range(start, days[1], cell.today)
    if end is None:
        return None
    for day, found in ((days[0], start), (days[-1], end)):
        if day.weekdays and not day.allows(found):
            return _wrong_weekday(cell.text, found)
    if timed is None or len(timed[0]) < len(days):
        return start.isoformat() if start == end else f"{start}/{end}"
    clocks = times.complete(cell.text, timed, start, end)
    if isinstance(clocks, ValueDoubt):
        return clocks
    if clocks[0].hour == 24 and clocks[0].known_by == "name":
        return ValueDoubt(f"“{cell.text}” could be the start of that day or its end.")
    if len(clocks) == 1:
        return _at(start, clocks[0])
    if start == end and clocks[1][:2] < clocks[0][:2]:
        end = shifted(end, 1) or end
    return f"{_at(start, clocks[0])}/{_at(end, clocks[1])}"


def _at(day: date, clock: Clock) -> str:
    return f"{shifted(day, 1) or day if clock.hour == 24 else day}T{clock.written()}"


def _wrong_weekday(text: str, found: date) -> ValueDoubt:
    weekday = cldr("en")["days"]["format"]["wide"][found.weekday()]
    return ValueDoubt(f"The weekday in “{text}” does not match the date: {in_words(found)} is a {weekday}.")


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
) -> ColumnVerdict:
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
        return ColumnVerdict(all_rows.pop())
    return settle(possible, given, habit)
