"""Puts a source's record into a collection's columns, and takes out of a merged record what may leave."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import takewhile, zip_longest
from typing import NamedTuple

from crawlers.collections.columns import SourceFields, column_meaning, fields_in_columns, further_columns
from crawlers.collections.meanings import CLOCK_OF, LINK_WORDS
from crawlers.collections.view import CollectionColumn, CollectionView
from crawlers.exports.events import DAY
from crawlers.exports.records import ExportedRecord
from crawlers.list_fields import join_items, split_items
from crawlers.values.comparing import MOMENTS
from crawlers.values.context import to_the_minute
from crawlers.values.locales import load_time_zone

_UTC = ("Z", "+00:00")
_TYPES = {"date": "date", "time": "time", "end date": "date", "end time": "time"}


class Placement(NamedTuple):
    """How one column gets its value from one source's records."""

    column: str
    field: str
    meaning: str = ""
    is_list: bool = False
    # "date" or "time", if the column takes only that part of a field with both.
    part: str = ""
    # The field with the time, if the column has day and time in one and the source does not.
    time_field: str = ""


def placements_of(source: SourceFields, columns: Sequence[CollectionColumn]) -> tuple[Placement, ...]:
    """Work out once how a source's records are lined up. Every field gets a column."""
    placed = fields_in_columns(source, columns)
    if set(source.types).difference(*placed.values()):
        columns = [*columns, *further_columns([source], columns)]
        placed = fields_in_columns(source, columns)
    placements = []
    for column in columns:
        if column.name in placed:
            field, *time_field = placed[column.name]
            part = _part_in(column, columns)
            placements.append(Placement(column.name, field, column.meaning, column.is_list, part, *time_field))
    order = list(source.types)
    return tuple(sorted(placements, key=lambda each: (order.index(each.field), each.part, each.column)))


def _part_in(column: CollectionColumn, columns: Sequence[CollectionColumn]) -> str:
    if column.type == "time":
        return "time"
    has_time_column = column.meaning in CLOCK_OF and column_meaning(CLOCK_OF[column.meaning], columns)
    if column.type == "date" and has_time_column:
        return "date"
    return ""


def line_up(record: ExportedRecord, placements: Sequence[Placement]) -> ExportedRecord:
    """Give a record's fields the names, the meanings and the shapes of their columns."""
    texts = {}
    values = {}
    types = {}
    meanings = {}
    many = []
    link = record.link
    for placement in placements:
        if placement.field not in record.types:
            continue
        name = placement.column
        types[name], text, value = _value_for(placement, record)
        if text:
            texts[name] = text
        if value:
            values[name] = value
        if placement.meaning == "title" and record.types[placement.field] == "link" and not link:
            link = record.values.get(placement.field, "").partition("\n")[0] or None
        if placement.meaning:
            meanings[name] = placement.meaning
        if placement.is_list or (placement.field in record.many and types[name] != "text"):
            many.append(name)
    lined_up = replace(record, link=link, text=texts, values=values, types=types, meanings=meanings, many=many)
    return _by_local_clock(lined_up)


def _by_local_clock(record: ExportedRecord) -> ExportedRecord:
    """Write a start and an end that are given in UTC, as calendars do, by the clock and the day of the event's zone."""
    if record.timezone == "UTC" or not any(form.endswith(_UTC) for form in record.values.values()):
        return record
    names = {meaning: name for name, meaning in record.meanings.items() if meaning in _TYPES and name in record.values}
    forms = {meaning: record.values[name] for meaning, name in names.items()}
    has_usual_types = all(record.types[name] == _TYPES[meaning] for meaning, name in names.items())
    has_one_of_each = not any("/" in form or "\n" in form for form in forms.values())
    if not (has_usual_types and has_one_of_each and "date" in forms and forms.get("time", "").endswith(_UTC)):
        return record
    values = {}
    for day_meaning, clock_meaning in CLOCK_OF.items():
        if clock_meaning in forms:
            moment = f"{forms.get(day_meaning, forms['date'])}T{forms[clock_meaning]}"
            day, _, values[names[clock_meaning]] = _in_zone(moment, record.timezone).partition("T")
            if day_meaning in forms:
                values[names[day_meaning]] = day
    texts = {name: to_the_minute(form) for name, form in values.items()}
    return replace(record, text={**record.text, **texts}, values={**record.values, **values})


def _value_for(placement: Placement, record: ExportedRecord) -> tuple[str, str, str]:
    """Give the type, the text and the normal form that a column gets. What the record lacks is blank."""
    field = placement.field
    type = record.types[field]
    text = record.text.get(field, "")
    value = record.values.get(field, "")
    if type == "link" and placement.meaning in LINK_WORDS:
        type = "text"
    if type == "text":
        if not placement.is_list:
            text = record.in_one_line(field, text)
        elif field not in record.many:
            text = join_items([text])
            # Feeds and calendars write their categories with commas. A name may have one of its own.
            if placement.meaning == "category":
                text = join_items(text.split(", "))
        return type, text, ""
    if type == "datetime" and placement.part:
        parts = [_part_of(_in_zone(form, record.timezone), placement.part) for form in split_items(value)]
        if parts and all(parts):
            return placement.part, to_the_minute("\n".join(parts)), "\n".join(parts)
        if placement.part == "time":
            return "time", "", ""
    if placement.time_field and type == "date":
        times = record.values.get(placement.time_field)
        if value and times and record.types[placement.time_field] == "time":
            return "datetime", f"{text} {record.text[placement.time_field]}", _joined(value, times)
        return "datetime", text, value
    if placement.is_list and field not in record.many and type not in MOMENTS:
        text = join_items([text])
    return type, text, value


def _in_zone(form: str, zone_name: str) -> str:
    """A moment in UTC may fall on another day than it does where the event is."""
    ends = []
    for end in form.split("/"):
        if end.endswith(_UTC) and zone_name != "UTC":
            local = datetime.fromisoformat(end).astimezone(load_time_zone(zone_name))
            # Before there were zones, an offset had seconds too.
            end = local.isoformat(timespec="minutes")[: len("2027-01-16T20:30+01:00")]
        ends.append(end)
    return "/".join(ends)


def _part_of(form: str, part: str) -> str:
    """Give the days or the times of a moment, or of a range of two."""
    ends = [end.partition("T") for end in form.split("/")]
    days = [day for day, _, _ in ends]
    times = [time for _, _, time in ends]
    if part == "time":
        return "/".join(takewhile(bool, times))
    is_one_night = all(times) and times[-1] < times[0] and days[-1] == _day_after(days[0])
    if is_one_night or days[-1] == days[0]:
        return days[0]
    return "/".join(days)


def _joined(day_form: str, time_form: str) -> str:
    """Make one moment, or a range of two, of days and times."""
    days = day_form.split("/")
    times = time_form.split("/")
    if len(days) < len(times):
        days.append(days[0])
        is_past_midnight = times[-1] < times[0]
        if is_past_midnight:
            days[-1] = _day_after(days[0])
    return "/".join("T".join(filter(None, end)) for end in zip_longest(days, times))


def _day_after(day: str) -> str:
    return (date.fromisoformat(day) + DAY).isoformat()


def chosen_part(record: ExportedRecord, view: CollectionView) -> ExportedRecord:
    """Keep only what may leave the collection, in the order of its columns. The view must have its columns."""
    chosen = [column.name for column in view.columns if column.is_chosen and column.name in record.types]
    sources = record.sources
    if not view.shows_link:
        sources = [replace(source, link=None) for source in sources]
    return replace(
        record,
        link=record.link if view.shows_link else None,
        image=record.image if view.shows_image else None,
        text={name: record.text[name] for name in chosen if name in record.text},
        values={name: record.values[name] for name in chosen if name in record.values},
        types={name: record.types[name] for name in chosen},
        meanings={name: record.meanings[name] for name in chosen if name in record.meanings},
        many=[name for name in chosen if name in record.many],
        sources=sources,
        disagreements=[each for each in record.disagreements if each.field in chosen],
    )
