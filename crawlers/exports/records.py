"""The records that a writer is given, and which of their fields serve as a title and a place."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from crawlers.digests import content_key, digest
from crawlers.extractor import Record
from crawlers.formats import Document

TITLES = ("title", "name", "act", "artist", "event", "headline", "titel", "titre", "título", "titolo")
# From the smallest place to the largest, which is how an address is written.
PLACES = (
    *("room", "hall", "stage", "zaal", "saal", "salle", "sala"),
    *("location", "locatie", "ort", "lieu", "lugar", "luogo", "place", "venue"),
    *("address", "adres", "adresse", "city", "town", "stad", "plaats", "stadt", "ville", "ciudad", "country"),
)

_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")


@dataclass(frozen=True, slots=True)
class ExportedRecord:
    id: str
    link: str | None
    image: str | None
    state: str
    first_seen: datetime
    last_seen: datetime
    updated: datetime
    text: Mapping[str, str]
    values: Mapping[str, str]
    # In the order of the fields, as they were when the record was made.
    types: Mapping[str, str]
    # Of the times that give no offset.
    timezone: str = "UTC"
    # Grows when the record changes.
    change: int = 0
    # Only among the records of several crawlers.
    crawler: str | None = None
    # For a record that is gone: when a run found that, if it is known.
    left_at: datetime | None = None

    @property
    def web_link(self) -> str | None:
        """The link, if it is safe for a program to offer as one."""
        return self.link if self.link and self.link.lower().startswith(("http://", "https://")) else None

    def fields(self) -> Iterable[tuple[str, str, str, str | None]]:
        """(name, type, text, normal form) for each field that the record has."""
        for name, type in self.types.items():
            if name in self.text:
                yield name, type, self.text[name], self.text[name] if type == "text" else self.values.get(name)


@dataclass(frozen=True, slots=True)
class Export:
    # The crawler's, the tag's or the topic's.
    name: str
    source: str
    generated: datetime
    records: Iterable[ExportedRecord]
    # Every field that a record may have, since a table needs its header first.
    columns: Sequence[str] = ()
    # None if the records are not stored.
    cursor: int | None = None
    # "tag" or "topic", if the records are of several crawlers.
    group: str | None = None

    def header(self) -> dict[str, str | int]:
        about = {self.group: self.name} if self.group else {"crawler": self.name, "source": self.source}
        cursor = {} if self.cursor is None else {"cursor": self.cursor}
        return {**about, "generated": timestamp(self.generated), **cursor}


def export_of(
    name: str, document: Document, records: Iterable[Record], types: Mapping[str, str], timezone: str
) -> Export:
    """Records that were never stored. Their ids come from their rows, so that the same input gives the same ids."""
    seen: Counter[str] = Counter()

    def exported(record: Record) -> ExportedRecord:
        row, moment = document.rows[record.row], document.fetched_at
        seen[key := row.guid or content_key(row)] += 1
        id = digest(f"{seen[key]} {key}")[:24]
        return ExportedRecord(
            id, record.link, record.image, "listed", moment, moment, moment, record.text, record.values, types, timezone
        )

    return Export(name, document.url, document.fetched_at, map(exported, records), list(types))


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


@lru_cache(maxsize=1024)
def words_of(name: str) -> tuple[str, ...]:
    """The same for "End date", "end_date" and "endDate"."""
    return tuple(word.lower() for word in _WORD.findall(name))


def title_of(record: ExportedRecord) -> str:
    texts = _plain_texts(record)
    choices = (*map(texts.get, TITLES), *texts.values(), *record.text.values(), record.link)
    return next(filter(None, choices), "Untitled")


def place_of(record: ExportedRecord) -> str:
    return ", ".join(dict.fromkeys(filter(None, map(_plain_texts(record).get, PLACES))))


def description_of(record: ExportedRecord) -> list[str]:
    """A line for each field."""
    lines = [f"{name}: {text}" for name, _, text, _ in record.fields()]
    return [*lines, f"crawler: {record.crawler}"] if record.crawler else lines


def _plain_texts(record: ExportedRecord) -> dict[str, str]:
    return {name.lower(): text for name, type, text, _ in record.fields() if type == "text"}
