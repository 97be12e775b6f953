"""Reads a column of dates, times or both: chooses one reading of each text, and supplies what it lacks."""

from collections.abc import Sequence
from datetime import date, tzinfo
from typing import NamedTuple

from crawlers.date_wording import day_in_words
from crawlers.values import years
from crawlers.values.column import (
    Column,
    Context,
    ValueDoubt,
    gather,
)
from crawlers.values.locales import cldr, language_of
from crawlers.values.moments import (
    LONGEST_TEXT,
    Chosen,
    Day,
    Moment,
    column_vocabulary,
    end_of_range,
    full_year,
    read_moments,
    text_vocabulary,
)
from crawlers.values.orders import choose_by_order
from crawlers.values.partial_dates import find_partial_dates
from crawlers.values.times import Clock, TimeColumn, Timed, day_of_last_time, shifted
from crawlers.values.vocabulary import Vocabulary
from crawlers.values.year_readings import ListedDate
from crawlers.values.zones import continuation, split_zone_name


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
        chosen[text] = _only_reading(text, tuple(moments))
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
        if isinstance(clocks, ValueDoubt):
            results.append(clocks)
        else:
            results.append("/".join([clock.written() for clock in clocks]))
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
    partial = find_partial_dates(readings, today_of, vocabulary, settled)
    readings |= dict.fromkeys(partial, ())
    if not with_time:
        readings = {text: _dates_only(moments) for text, moments in readings.items()}
    chosen: Chosen = {text: _only_reading(text, moments) for text, moments in readings.items()}
    chosen |= partial
    question = choose_by_order(readings, chosen, today_of, vocabulary.locales, settled)
    rows = [chosen[text] for text in texts]
    first_days = {number: row.days[0] for number, row in enumerate(rows) if isinstance(row, Moment)}
    starts, settled = _start_dates(cells, first_days, language, title, settled)
    timed = {}
    if with_time:
        timed = _timed_rows(cells, rows, vocabulary)
    times = TimeColumn(timed.values(), vocabulary, zone, settled)
    results: list[str | ValueDoubt | None] = []
    for number, (cell, row, start) in enumerate(zip(cells, rows, starts, strict=True)):
        if not isinstance(row, Moment):
            results.append(row)
        elif isinstance(start, date):
            results.append(_normal_form(cell, row.days, start, timed.get(number), times))
        else:
            results.append(start)
    return gather(results, times.settled, question)


def _without_zone(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        return text
    rest, _ = split_zone_name(text)
    return rest


def _read(text: str, vocabulary: Vocabulary, is_time: bool) -> tuple[Moment, ...]:
    """Try the column's language, then skipping labels, then a language of the text's own."""
    return (
        read_moments(text, vocabulary, is_time)
        or read_moments(text, vocabulary, is_time, True)
        or read_moments(text, text_vocabulary(text, vocabulary), is_time)
    )


def _dates_only(moments: tuple[Moment, ...]) -> tuple[Moment, ...]:
    """Merge the readings that differ only in their times."""
    if len(moments) < 2:
        return moments
    return tuple(dict.fromkeys(moment._replace(clocks=()) for moment in moments))


def _only_reading(text: str, moments: tuple[Moment, ...]) -> Moment | ValueDoubt | None:
    """Give a text's one reading. Dates in digits are chosen later, by the column's order."""
    if not moments or moments[0].order:
        return None
    if len(moments) > 1:
        return ValueDoubt(f"“{text}” can be read in more than one way.")
    return moments[0]


def _timed_rows(
    cells: Sequence[MomentCell], rows: Sequence[Moment | ValueDoubt | None], vocabulary: Vocabulary
) -> dict[int, Timed]:
    return {
        number: _timed(cell, row.clocks, vocabulary)
        for number, (cell, row) in enumerate(zip(cells, rows, strict=True))
        if isinstance(row, Moment) and row.clocks
    }


def _timed(cell: MomentCell, clocks: tuple[Clock, ...], vocabulary: Vocabulary) -> Timed:
    """Give a cell's times and the name of their zone. A mark may stop short of its "pm" or its zone."""
    name = split_zone_name(cell.text)[1]
    if cell.context.is_exact:
        return tuple([clock._replace(known_by="form") for clock in clocks]), name
    if name or clocks[-1].offset or not cell.context.following:
        return clocks, name
    reads_period = not any(language_of(locale) == "de" for locale in vocabulary.locales)
    rest = continuation(cell.text, cell.context.following, reads_period)
    if rest:
        longer, longer_name = split_zone_name(cell.text + rest)
        moments = _read(longer, vocabulary, is_time=True)
        readings = {moment.clocks[: len(clocks)] for moment in moments}
        if len(readings) == 1:
            return readings.pop(), longer_name
    return clocks, ""


def _start_dates(
    cells: Sequence[MomentCell], days: dict[int, Day], language: str | None, title: str, settled: dict[str, str]
) -> tuple[list[date | ValueDoubt | None], dict[str, str]]:
    """Give the date on which each row begins, and what is settled after that. `days` has those that were read."""
    starts: list[date | ValueDoubt | None] = [None] * len(cells)
    entries = {}
    bare_weekdays = {}
    for row, day in days.items():
        cell = cells[row]
        if day.year is not None:
            starts[row] = day.in_year(full_year(day.year, cell.today))
        elif day.from_today is not None:
            starts[row] = shifted(cell.today, day.from_today)
        elif day.month:
            entries[row] = years.listed_date(day, cell.today, cell.context, language, settled.get("years"))
        else:
            bare_weekdays[row] = day
    if entries:
        # The dates that have a year help to place those that lack one.
        for row, start in enumerate(starts):
            if isinstance(start, date):
                entries[row] = ListedDate(Day(start.year, start.month, start.day), cells[row].today, start)
        rows = sorted(entries)
        choices, settled = years.assign_years([entries[row] for row in rows], title, settled)
        for row, dates in zip(rows, choices, strict=True):
            starts[row] = _one_date(cells[row].text, entries[row], dates)
    if bare_weekdays:
        direction = _side_of_today(cells, starts)
        for row, day in bare_weekdays.items():
            starts[row] = _within_a_week(day, cells[row].today, direction)
    return starts, settled


def _side_of_today(cells: Sequence[MomentCell], starts: list[date | ValueDoubt | None]) -> int:
    """Give 1 if the column's dates lie ahead, -1 if they are past, and 0 if it has both or neither."""
    leads = [(start - cell.today).days for start, cell in zip(starts, cells, strict=True) if isinstance(start, date)]
    has_future = any(lead > 0 for lead in leads)
    has_past = any(lead < 0 for lead in leads)
    if has_future == has_past:
        return 0
    return 1 if has_future else -1


def _one_date(text: str, entry: ListedDate, dates: list[date]) -> date | ValueDoubt | None:
    if len(dates) < 2:
        return next(iter(dates), None)
    reason = f"“{text}” has no year, and could be in {' or '.join(str(each.year) for each in dates)}."
    return ValueDoubt(reason, lambda settled: years.ask_year(text, entry, settled))


def _within_a_week(day: Day, today: date, direction: int) -> date | None:
    """Date a bare weekday, on the given side of today. Today's own name stays unread."""
    if not direction or day.allows(today):
        return None
    week = [shifted(today, direction * step) for step in range(1, 7)]
    dates = [each for each in week if each and day.allows(each)]
    if len(dates) != 1:
        return None
    return dates[0]


def _normal_form(
    cell: MomentCell, days: tuple[Day, ...], start: date, timed: Timed | None, times: TimeColumn
) -> str | ValueDoubt | None:
    """Give the normal form of a row whose first date is known."""
    end: date | None = start
    if len(days) > 1:
        end = end_of_range(start, days[1], cell.today)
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
        return _datetime_form(start, clocks[0])
    return f"{_datetime_form(start, clocks[0])}/{_datetime_form(day_of_last_time(clocks, start, end), clocks[1])}"


def _datetime_form(day: date, clock: Clock) -> str:
    if clock.hour == 24:
        day = shifted(day, 1) or day
    return f"{day}T{clock.written()}"


def _wrong_weekday(text: str, found: date) -> ValueDoubt:
    weekday = cldr("en")["days"]["format"]["wide"][found.weekday()]
    return ValueDoubt(f"The weekday in “{text}” does not match the date: {day_in_words(found)} is a {weekday}.")
