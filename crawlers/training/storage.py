"""Training sets and rows as JSON data.

A training set is stored in two halves: the sample, which is large and seldom changes, and the marks, which change with
every click. Ordered things are lists, because a database need not keep an object's order.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from crawlers.attribute_values.feeds import may_have_attributes
from crawlers.built_links.templates import parse_built_links
from crawlers.formats import Document, LeftOut, Row
from crawlers.formats.attributes import AttributeValue, RowMarkup
from crawlers.formats.document import Change, StatedMoment
from crawlers.formats.text import drop_controls
from crawlers.pages.next_link import NextLink
from crawlers.patterns.marks import Mark
from crawlers.rules import parse_rules, rules_to_data
from crawlers.serialization import from_data, to_data
from crawlers.training.training_set import Place, Snapshot, TrainingExample, TrainingSet


def training_set_from_data(sample: Mapping[str, Any], marks: Mapping[str, Any]) -> TrainingSet:
    unmarked = sample_from_data(sample)
    training_set = replace(
        unmarked,
        examples=tuple(_example_from_data(example, unmarked) for example in marks["examples"]),
        next_link=from_data(NextLink, marks["next_link"]),
        types=dict(marks["types"]),
        keeps_field_order=marks.get("keeps_field_order", False),
        record_for_each=marks.get("record_for_each", ""),
        built_links=parse_built_links(dict(marks.get("built_links", ()))),
        own_page=marks.get("own_page", ""),
        many=tuple(marks.get("many", ())),
        language=marks["language"],
        rules=parse_rules(marks.get("rules")),
        answers=marks["answers"],
        keeps_own_fields=marks.get("keeps_own_fields"),
        removed_fields=tuple(marks.get("removed_fields", ())),
    )
    if "keeps_own_fields" not in marks and training_set.has_list_marks:
        # Marks that were stored without this choice gave the marked fields only, and their records must not change.
        return replace(training_set, keeps_own_fields=False)
    return training_set


def marks_to_data(training_set: TrainingSet) -> dict[str, Any]:
    """Give the half that changes while marking."""
    return {
        "examples": [_example_to_data(example, training_set) for example in training_set.examples],
        "next_link": to_data(training_set.next_link),
        "types": to_data(list(training_set.types.items())),
        **({"keeps_field_order": True} if training_set.keeps_field_order else {}),
        "record_for_each": training_set.record_for_each,
        "built_links": [[name, link.text] for name, link in training_set.built_links.items()],
        "own_page": training_set.own_page,
        "many": list(training_set.many),
        "language": training_set.language,
        "rules": rules_to_data(training_set.rules),
        "answers": to_data(training_set.answers),
        "keeps_own_fields": training_set.keeps_own_fields,
        "removed_fields": list(training_set.removed_fields),
    }


def _example_to_data(example: TrainingExample, training_set: TrainingSet) -> dict[str, Any]:
    return {
        **training_set.reference_to(example.marked_on),
        "marks": to_data(example.marks),
        "unknown": sorted(example.unknown),
        "place": to_data(example.place),
        **({"suggested": sorted(example.suggested)} if example.suggested else {}),
    }


def _example_from_data(data: Mapping[str, Any], unmarked: TrainingSet) -> TrainingExample:
    return TrainingExample(
        marked_on=unmarked.at(data),
        marks=from_data(tuple[Mark, ...], data["marks"]),
        unknown=frozenset(data["unknown"]),
        place=from_data(Place, data["place"]),
        suggested=frozenset(data.get("suggested", ())),
    )


def sample_to_data(training_set: TrainingSet) -> dict[str, Any]:
    """Give the rows and snapshots, in the form that definition files have too."""
    sample = training_set.sample
    return {
        "url": sample.url,
        "title": sample.title,
        "language": sample.language,
        "fetched_at": sample.fetched_at.isoformat(),
        "fields": to_data(list(sample.fields.items())),
        **({"list": list(sample.list_path)} if sample.list_path else {}),
        **({"left_out": to_data(sample.left_out)} if sample.left_out else {}),
        "rows": [row_to_data(row) | _markup_to_data(row, sample.url) for row in sample.rows],
        "copies": [to_data(one) | {"fetched_at": one.fetched_at.isoformat()} for one in training_set.snapshots],
    }


def sample_from_data(data: Mapping[str, Any]) -> TrainingSet:
    """Give a training set that has only its rows and snapshots."""
    sample = Document(
        rows=[replace(row_from_data(row), markup=_markup_from_data(row, data["url"])) for row in data["rows"]],
        url=data["url"],
        fetched_at=datetime.fromisoformat(data["fetched_at"]),
        title=data["title"],
        language=data["language"],
        fields=dict(data["fields"]),
        list_path=tuple(data.get("list", ())),
        left_out=from_data(tuple[LeftOut, ...], data.get("left_out", [])),
    )
    snapshots = [Snapshot(**one | {"fetched_at": datetime.fromisoformat(one["fetched_at"])}) for one in data["copies"]]
    return TrainingSet(sample, tuple(snapshots))


def _markup_to_data(row: Row, url: str) -> dict[str, Any]:
    """A sample keeps the HTML that has attributes, so that links can be marked later. It is smaller than they are."""
    if row.markup is None or row.attributes:
        return {}
    data: dict[str, Any] = {}
    descriptions = [drop_controls(html) if may_have_attributes(html) else "" for html in row.markup.descriptions]
    if any(descriptions):
        data["html"] = descriptions
    if any(descriptions) and row.markup.parts:
        data["html_parts"] = list(row.markup.parts)
    if row.markup.base != url:
        data["base"] = row.markup.base
    return data


def _markup_from_data(data: Mapping[str, Any], url: str) -> RowMarkup:
    return RowMarkup(data.get("base", url), tuple(data.get("html", ())), tuple(data.get("html_parts", ())))


def row_to_data(row: Row, is_dated: bool = True) -> dict[str, Any]:
    """Give the row's parts, and whatever else it has. Without `is_dated`, the time of its fetch is left out."""
    optional = {
        "link": row.link,
        "published": row.published,
        "guid": row.guid,
        "image": row.image,
        "doubt": row.doubt,
        "place": list(row.place or ()),
        "headings": list(row.headings),
        "offsets": row.offsets,
        "unbroken": list(row.unbroken),
        "moments": to_data(row.moments),
        "changes": to_data(row.changes),
        "attributes": [[part, _value_to_data(value)] for part, value in row.attributes.items()],
        "previous_date": row.previous_date,
        "list_with_notices": row.list_with_notices,
        "badges": list(map(list, row.badges)),
        "is_data": row.is_data,
        "decimals": list(row.decimals),
    }
    if is_dated and row.fetched_at:
        optional["fetched_at"] = row.fetched_at.isoformat()
    parts = [[name, text] for name, text in row.parts.items()]
    return {"parts": parts} | {name: value for name, value in optional.items() if value}


def row_from_data(data: Mapping[str, Any], fetched_at: datetime | None = None) -> Row:
    """Read a stored row. `fetched_at` is for one that was stored without it."""
    if "fetched_at" in data:
        fetched_at = datetime.fromisoformat(data["fetched_at"])
    place = None
    if "place" in data:
        start, end = data["place"]
        place = (start, end)
    return Row(
        parts=dict(data["parts"]),
        link=data.get("link"),
        published=data.get("published"),
        guid=data.get("guid"),
        image=data.get("image"),
        fetched_at=fetched_at,
        place=place,
        doubt=data.get("doubt", ""),
        previous_date=data.get("previous_date"),
        list_with_notices=data.get("list_with_notices", ""),
        badges=tuple((part, text) for part, text in data.get("badges", ())),
        headings=tuple(data.get("headings", ())),
        is_data=bool(data.get("is_data")),
        decimals=tuple(data.get("decimals", ())),
        unbroken=tuple(data.get("unbroken", ())),
        offsets=dict(data.get("offsets", {})),
        changes={part: tuple(map(Change._make, found)) for part, found in data.get("changes", {}).items()},
        moments={part: tuple(map(StatedMoment._make, found)) for part, found in data.get("moments", {}).items()},
        attributes={part: from_data(AttributeValue, value) for part, value in data.get("attributes", ())},
    )


def _value_to_data(value: AttributeValue) -> dict[str, Any]:
    """Leave out what is as by default, since a feed's row can have many values."""
    blank = to_data(AttributeValue("", ""))
    return {key: stored for key, stored in to_data(value).items() if stored != blank[key]}
