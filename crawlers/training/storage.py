"""Lessons and rows as JSON data. Ordered things are lists, because a database need not keep an object's order."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from crawlers.formats import Document, Row
from crawlers.pages.next_link import NextLink
from crawlers.serialization import from_data, to_data
from crawlers.training.training_set import Marks, Snapshot, TrainingSet


def teaching_to_data(training_set: TrainingSet) -> dict[str, Any]:
    """What changes while marking."""
    keyed = ("marks", "page_marks", "unknown", "page_unknown", "types")
    ordered = {name: to_data(list(getattr(training_set, name).items())) for name in keyed}
    plain = ("dismissed", "next_link", "language", "answers", "keeps_own_fields", "removed_fields")
    return ordered | {name: to_data(getattr(training_set, name)) for name in plain}


def sample_to_data(training_set: TrainingSet) -> dict[str, Any]:
    sample = training_set.sample
    return {
        "url": sample.url,
        "title": sample.title,
        "language": sample.language,
        "fetched_at": sample.fetched_at.isoformat(),
        "fields": to_data(list(sample.fields.items())),
        "rows": [row_to_data(row) for row in sample.rows],
        "copies": [to_data(copy) | {"fetched_at": copy.fetched_at.isoformat()} for copy in training_set.snapshots],
    }


def training_set_from_data(sample: Mapping[str, Any], teaching: Mapping[str, Any]) -> TrainingSet:
    rows, fetched_at = [row_from_data(row) for row in sample["rows"]], datetime.fromisoformat(sample["fetched_at"])
    training_set = TrainingSet(
        sample=Document(
            rows, sample["url"], fetched_at, sample["title"], sample["language"], None, dict(sample["fields"])
        ),
        marks=dict(from_data(list[tuple[int, Marks]], teaching["marks"])),
        snapshots=tuple(
            Snapshot(**copy | {"fetched_at": datetime.fromisoformat(copy["fetched_at"])}) for copy in sample["copies"]
        ),
        page_marks=dict(from_data(list[tuple[int, Marks]], teaching["page_marks"])),
        unknown={number: frozenset(fields) for number, fields in teaching.get("unknown", ())},
        page_unknown={number: frozenset(fields) for number, fields in teaching.get("page_unknown", ())},
        dismissed=from_data(Marks, teaching["dismissed"]),
        next_link=from_data(NextLink, teaching["next_link"]),
        types=dict(teaching["types"]),
        language=teaching["language"],
        answers=teaching["answers"],
        keeps_own_fields=teaching.get("keeps_own_fields"),
        removed_fields=tuple(teaching.get("removed_fields", ())),
    )
    if "keeps_own_fields" not in teaching and training_set.has_list_marks:
        # Marks that were stored without this choice gave the marked fields only, and their records must not change.
        return replace(training_set, keeps_own_fields=False)
    return training_set


def row_to_data(row: Row, is_dated: bool = True) -> dict[str, Any]:
    about = {"link": row.link, "published": row.published, "guid": row.guid, "image": row.image, "doubt": row.doubt}
    more = {
        "place": row.place and list(row.place),
        "headings": list(row.headings),
        "offsets": row.offsets,
        "previous_date": row.previous_date,
        "fetched_at": is_dated and row.fetched_at and row.fetched_at.isoformat(),
    }
    parts = list(map(list, row.parts.items()))
    return {"parts": parts, **{name: value for name, value in (about | more).items() if value}}


def row_from_data(data: Mapping[str, Any], fetched_at: datetime | None = None) -> Row:
    """`fetched_at` is for a row that was stored without it."""
    fetched_at = datetime.fromisoformat(data["fetched_at"]) if "fetched_at" in data else fetched_at
    place = (data["place"][0], data["place"][1]) if "place" in data else None
    about = data.get("link"), data.get("published"), data.get("guid"), data.get("image")
    return Row(
        dict(data["parts"]),
        *about,
        fetched_at,
        place,
        data.get("doubt", ""),
        previous_date=data.get("previous_date"),
        headings=tuple(data.get("headings", ())),
        offsets=dict(data.get("offsets", {})),
    )
