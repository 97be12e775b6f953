"""The JSON export: one record a line."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from crawlers.exports.records import Export, ExportedRecord, timestamp
from crawlers.list_fields import with_real_lists


def write_json(export: Export) -> Iterator[bytes]:
    yield _dump(export.header())[:-1] + b', "records": ['
    separator = b"\n"
    for record in export.records:
        yield separator + _dump(record_as_data(record))
        separator = b",\n"
    yield b"\n]}\n"


def record_as_data(record: ExportedRecord) -> dict[str, Any]:
    """Return a record as the JSON export and the API give it."""
    fields = list(record.fields())
    data: dict[str, Any] = {"id": record.id}
    if record.crawler:
        data["crawler"] = record.crawler
    data |= {
        "link": record.link,
        "image": record.image,
        "state": record.state,
        "first_seen": timestamp(record.first_seen),
        "last_seen": timestamp(record.last_seen),
        "updated": timestamp(record.updated),
        "text": {name: text for name, _, text, _ in fields},
        "values": with_real_lists({name: value for name, _, _, value in fields if value is not None}, record.many),
    }
    if record.sources or record.left_because:
        data |= {
            "status": record.status,
            "sources": [{"crawler": each.crawler, "id": each.id, "link": each.link} for each in record.sources],
            "disagreements": list(map(asdict, record.disagreements)),
            "left_because": record.left_because,
            "merged_into": record.merged_into,
        }
    return data


def _dump(data: dict[str, Any]) -> bytes:
    return json.dumps(data, ensure_ascii=False).encode(errors="replace")
