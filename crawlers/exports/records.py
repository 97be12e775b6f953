"""The records that a writer is given, and which of their fields serve as a title and a place."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from crawlers.date_wording import normal_form_in_words
from crawlers.digests import content_key, digest
from crawlers.field_names import PLACES, TITLES
from crawlers.formats import Document
from crawlers.formats.links import is_web_address
from crawlers.list_fields import pair_items, split_items
from crawlers.results import Record
from crawlers.values.comparing import MOMENTS
from crawlers.values.context import to_the_minute


@dataclass(frozen=True, slots=True)
class RecordSource:
    """One of the records that a collection's record stands for."""

    crawler: str
    id: str
    link: str | None


@dataclass(frozen=True, slots=True)
class Disagreement:
    """What one source says of a field, where the merged record says something else."""

    field: str
    crawler: str
    text: str
    value: str | None = None


@dataclass(frozen=True, slots=True)
class ExportedRecord:
    """One record, with all that any format writes about it."""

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
    # The fields that are lists. Their text and their normal forms have one item a line.
    many: Collection[str] = ()

    # The rest is only in a collection. Its sources stand with the preferred one first.
    sources: Sequence[RecordSource] = ()
    disagreements: Sequence[Disagreement] = ()
    # By field: what it holds, such as "location", since a person may give a column any name.
    meanings: Mapping[str, str] = field(default_factory=dict)
    # Such as "cancelled". None if no source states one.
    status: str | None = None
    # Of one that has left the collection: why, and the id of the record that stands for it now.
    left_because: str | None = None
    merged_into: str | None = None

    @property
    def web_link(self) -> str | None:
        """The link, if it is safe for a program to offer as one."""
        return web_address(self.link)

    def fields(self) -> Iterable[tuple[str, str, str, str | None]]:
        """Yield the name, type, text and normal form of each field that the record has."""
        for name, type in self.types.items():
            if name not in self.text:
                continue
            text = self.text[name]
            if type == "text":
                yield name, type, text, text
            else:
                yield name, type, text, self.values.get(name)

    def items(self) -> Iterable[tuple[str, str, str, str | None]]:
        """Yield what `fields` does, but a list once for each of its items."""
        for name, type, text, value in self.fields():
            if name not in self.many:
                yield name, type, text, value
                continue
            for item, form in pair_items(text, value):
                yield name, type, item, form

    def label_of(self, name: str) -> str:
        """Give the word that tells what a field holds: its meaning, or else its name."""
        return self.meanings.get(name) or name.lower()

    def in_one_line(self, name: str, text: str) -> str:
        """Write a list with commas between its items. Any other field stays as it is."""
        if name in self.many:
            return ", ".join(split_items(text))
        return text


@dataclass(frozen=True, slots=True)
class Export:
    """The records of one export, and what is written above them."""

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
    # Further fields, which a table has after the record's own columns so that those stay where they were.
    last_columns: Sequence[str] = ()

    def header(self) -> dict[str, str | int]:
        header: dict[str, str | int] = {self.group or "crawler": self.name}
        if not self.group:
            header["source"] = self.source
        header["generated"] = timestamp(self.generated)
        if self.cursor is not None:
            header["cursor"] = self.cursor
        return header


def export_of(
    name: str, document: Document, records: Iterable[Record], types: Mapping[str, str], timezone: str
) -> Export:
    """Make an export of records that were never stored.

    Their ids come from their rows, so that the same input gives the same ids.
    """
    seen: Counter[str] = Counter()

    def exported(record: Record) -> ExportedRecord:
        row = document.rows[record.row]
        moment = document.fetched_at
        key = row.guid or content_key(row)
        if record.item_row:
            # Its id must not depend on which other items its row has.
            key = repr((row.guid, row.link, record.text))
        seen[key] += 1
        id = digest(f"{seen[key]} {key}")[:24]
        times = (moment, moment, moment)
        return ExportedRecord(
            id,
            record.link,
            record.image,
            "listed",
            *times,
            record.text,
            record.forms,
            types,
            timezone,
            many=record.many,
        )

    return Export(name, document.url, document.fetched_at, map(exported, records), list(types))


def web_address(address: str | None) -> str | None:
    """Keep an address only if it begins with http or https."""
    if address and is_web_address(address):
        return address
    return None


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def title_of(record: ExportedRecord) -> str:
    """Return the field that is named as a title, or else the first text that the record has."""
    texts = _plain_texts(record)
    by_label = dict(reversed(texts))
    # A list of genres makes a poor title.
    single = [text for name, type, text, _ in record.fields() if type == "text" and name not in record.many]
    others = [record.in_one_line(name, text) for name, text in record.text.items()]
    choices = (*map(by_label.get, TITLES), *single, *(text for _, text in texts), *others, record.link)
    return next(filter(None, choices), "Untitled")


def place_of(record: ExportedRecord) -> str:
    """Join the fields that are named as places."""
    places = [(label, text) for label, text in _plain_texts(record) if label in PLACES and text]
    places.sort(key=lambda place: PLACES.index(place[0]))
    return ", ".join(dict.fromkeys(text for _, text in places))


def moments_of(record: ExportedRecord) -> list[str]:
    """Word each of a record's dates and times, by its normal form if it has one."""
    return [local_words(value or "") or text for _, type, text, value in record.items() if type in MOMENTS]


def local_words(normal_form: str) -> str:
    """Word a date or a time as people there would, without its offset. One in UTC says so, since it is not local."""
    if not normal_form.endswith("Z"):
        normal_form = to_the_minute(normal_form)
    return normal_form_in_words(normal_form)


def description_of(record: ExportedRecord) -> list[str]:
    """Write a line for each field, and then for each source. A link is given by its address: its words lead nowhere."""
    lines = []
    for name, type, text, value in record.fields():
        lines.append(f"{name}: {record.in_one_line(name, value if value and type == 'link' else text)}")
    if record.crawler:
        lines.append(f"crawler: {record.crawler}")
    if record.status and f"status: {record.status}" not in lines:
        lines.append(f"status: {record.status}")
    for other in record.disagreements:
        lines.append(f"{other.field} according to {other.crawler}: {record.in_one_line(other.field, other.text)}")
    for source in record.sources:
        lines.append(f"source: {source.crawler} {source.link or ''}".rstrip())
    return lines


def categories_of(record: ExportedRecord) -> list[tuple[str, str]]:
    """Give each item of the record's lists of text, after the name of its list."""
    if not record.many:
        return []
    return [(name, text) for name, type, text, _ in record.items() if name in record.many and type == "text"]


def _plain_texts(record: ExportedRecord) -> list[tuple[str, str]]:
    return [
        (record.label_of(name), record.in_one_line(name, text))
        for name, type, text, _ in record.fields()
        if type == "text"
    ]
