"""Makes a built link out of one address that a person has pasted.

A link is built from fields. A value of a row that is in the address and is no field yet is marked as one.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

from crawlers import FieldmarkError, Result, Row
from crawlers.built_links.finding import ExampleAddress, RowValue, find_example
from crawlers.built_links.templates import parse_built_links
from crawlers.data_fields import labels_of, name_for
from crawlers.formats.data.records import family_of
from crawlers.list_fields import pair_items
from crawlers.patterns.marks import MOST_CONFIRMED_ITEMS, Mark
from crawlers.serialization import to_data
from crawlers.training import AUTOMATIC, TrainingSet, list_extractor_of
from crawlers.training.built_links import check_built_links
from crawlers.training.own_fields import kept_own_fields
from webapp.services.marking import actions

SHOWN_ADDRESSES = 3
# Begins the name of a value that is no field. No field's name can.
_UNMARKED = "_"
_NUMBER = re.compile(r"\d{3,}")


@dataclass(frozen=True, slots=True)
class Built:
    training_set: TrainingSet
    name: str
    example: ExampleAddress
    # By the name of each value in the address: its field.
    fields: dict[str, str]


@actions.refusing_malformed()
def build(training_set: TrainingSet, request: actions.Request, timezone: str) -> Built:
    """Add the link, or replace the built link of that name."""
    name = request["name"].strip()
    result = _read(training_set, timezone)
    example = find_example(request["address"], _values_by_row(training_set, result), request.get("fixed", ()))
    if not example.found:
        raise FieldmarkError("Tick at least one value, or every record would get the same address.")
    fields: dict[str, str] = {}
    for found in example.found:
        value = found.value
        if not value.name.startswith(_UNMARKED):
            fields[value.name] = value.name
        elif value.name not in fields:
            family = value.name.removeprefix(_UNMARKED)
            fields[value.name] = _free_name(training_set, family, besides=name)
            training_set = _with_field(training_set, family, fields[value.name], example.row, timezone)

    own_page = training_set.own_page
    if request.get("is_own_page"):
        own_page = name
    elif own_page == name:
        own_page = ""
    training_set = replace(
        training_set,
        built_links=training_set.built_links | parse_built_links({name: example.template(fields).text}),
        types=training_set.types | {name: "link"},
        own_page=own_page,
    )
    check_built_links(training_set)
    return Built(training_set, name, example, fields)


def preview(training_set: TrainingSet, request: actions.Request, timezone: str) -> dict[str, Any]:
    """Tell what `build` would do: what it finds in the address, and the addresses that other rows would get."""
    built = build(training_set, request, timezone)
    example = built.example
    records = _read(built.training_set, timezone).records
    linked = [record for record in records if built.name in record.forms]
    others = [record.forms[built.name].split("\n")[0] for record in linked if record.row != example.row]
    found = [
        {"value": one.value.name, "field": built.fields[one.value.name], "start": one.start, "end": one.end}
        for one in example.found
    ]
    return {
        "address": example.address,
        "found": found,
        "others": others[:SHOWN_ADDRESSES],
        "linked": len(linked),
        "records": len(records),
        "warnings": _warnings(built),
    }


def _warnings(built: Built) -> list[str]:
    warnings = []
    if any(found.is_respelt for found in built.example.found):
        warnings.append("Sites shorten words for an address in their own ways. Open a few of these to check them.")
    pieces = built.training_set.built_links[built.name].pieces
    fixed = " ".join(piece for piece in pieces if isinstance(piece, str))
    number = _NUMBER.search(fixed.split("/", 3)[-1])
    if number:
        warnings.append(f"Every record gets the same {number[0]} in its address. Open a few of these to check them.")
    return warnings


def _read(training_set: TrainingSet, timezone: str) -> Result:
    if training_set.has_list_marks or training_set.sample.fields:
        return list_extractor_of(training_set, timezone).read(training_set.document)
    if training_set.list_snapshot:
        raise FieldmarkError("Mark the value that is in the address as a field first.")
    return Result([], [], {}, {}, training_set.sample.rows)


def _values_by_row(training_set: TrainingSet, result: Result) -> list[list[RowValue]]:
    """Give each row's fields, and then the parts in which nothing is marked."""
    values: list[list[RowValue]] = [[] for _ in result.rows]
    for record in result.records:
        for name, text in record.text.items():
            if name in training_set.built_links:
                continue
            items = [(text, record.forms.get(name))]
            if name in record.many:
                items = pair_items(text, record.forms.get(name))
            values[record.row] += [RowValue(name, *item) for item in items]
    if training_set.list_snapshot:
        return values
    taken = {family_of(mark.part) for example in training_set.examples for mark in example.marks}
    taken.update(kept_own_fields(training_set))
    for row, own in zip(result.rows, values, strict=True):
        for part, text in row.parts.items():
            if family_of(part) not in taken:
                own.append(RowValue(_UNMARKED + family_of(part), text, text))
    return values


def _free_name(training_set: TrainingSet, family: str, besides: str) -> str:
    taken = {besides, *training_set.marked_fields, *training_set.built_links, *kept_own_fields(training_set)}
    return name_for(labels_of([family])[family], taken)


def _with_field(training_set: TrainingSet, family: str, name: str, number: int, timezone: str) -> TrainingSet:
    """Mark a value whole: in a row that is marked already if there is one, so that no guess becomes a mark."""
    rows = training_set.sample.rows
    marked = [example.marked_on for example in training_set.examples_of(is_detail=False) if example.marks]
    with_value = [row for row in marked if isinstance(row, Row) and family in row.parts]
    if with_value:
        number = training_set.number_of(with_value[0])
    guesses = [record.marks for record in _read(training_set, timezone).records if record.row == number]
    parts = [part for part in rows[number].parts if family_of(part) == family][:MOST_CONFIRMED_ITEMS]
    request = {
        "action": "mark",
        "row": number,
        "marks": to_data([Mark(name, part, 0, len(rows[number].parts[part])) for part in parts]),
        "guesses": to_data(next(iter(guesses), ())),
        "many": any(part != family and family_of(part) == family for row in rows for part in row.parts),
        "type": AUTOMATIC if re.match(r"\d{4}-\d\d-\d\d", rows[number].parts[parts[0]]) else "text",
    }
    return actions.apply(training_set, request)
