"""Chooses the records of a crawler, a tag or a topic, and streams them into the engine's writers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.digests import digest
from crawlers.exports import Export, ExportedRecord, Format
from crawlers.exports.events import DATED_TYPES
from crawlers.source_keys import public_address
from crawlers.version import __version__
from webapp.models import Crawler, Record, Tag, Version, Workspace
from webapp.models.changes import current_cursor, last_change_number
from webapp.models.topics import Topic
from webapp.services.exports import topic_records
from webapp.services.exports.exported_records import RecordReader
from webapp.services.versions import is_replaced

CHUNK_BYTES = 65_536

Subject = Crawler | Tag | Topic


@dataclass(frozen=True, slots=True)
class Selection:
    """What an export will hold, known before any record is read."""

    subject: Subject
    crawlers: list[Crawler]
    columns: list[str]
    since: int | None
    cursor: int

    def fingerprint(self, format: Format) -> str:
        """Changes with all that is exported, but for the cursor and the times that every run moves on."""
        zone = Workspace.get().timezone
        crawlers = [(each.pk, each.name, each.source, each.timezone or zone) for each in self.crawlers]
        subject = self.subject
        changes = (
            topic_records.last_changes(subject)
            if isinstance(subject, Topic)
            else [each.change for each in self.crawlers]
        )
        return digest(repr((__version__, format.label, subject.name, self.since, self.columns, crawlers, changes)))

    def write(self, format: Format) -> Iterator[bytes]:
        records = chain.from_iterable(self._reader(each, format) for each in self.crawlers)
        source = public_address(self.crawlers[0].url) if self.crawlers else ""
        group = {Tag: "tag", Topic: "topic"}.get(type(self.subject))
        export = Export(self.subject.name, source, now(), records, self.columns, self.cursor, group)
        return _in_chunks(format.write(export))

    def _reader(self, crawler: Crawler, format: Format) -> RecordReader:
        if isinstance(self.subject, Topic):
            return topic_records.TopicReader(self.subject, crawler, self.since, format.keeps_withdrawn)
        return RecordReader(crawler, self.since, format.keeps_withdrawn, isinstance(self.subject, Tag))


def select(subject: Subject, since: int | None = None) -> Selection:
    # The cursor comes first, and the crawlers are read anew: what changes from here on is in the next export.
    cursor = current_cursor()
    if since is not None and since > cursor and since > last_change_number():
        raise FieldmarkError(
            f"The cursor {since} is ahead of this Fieldmark, which is at {cursor}, as happens when a backup is "
            "restored. Export once without it, and go on from that export's cursor."
        )
    crawlers = list(_crawlers(subject).defer("history", "order", "settled").order_by("pk"))
    names = chain((name for name, _ in _fields(subject)), (name for each in crawlers for name, _ in each.fixed))
    return Selection(subject, crawlers, list(dict.fromkeys(names)), since, cursor)


def export(subject: Subject, format: Format) -> Iterator[bytes]:
    return select(subject).write(format)


def page_of_records(
    crawler: Crawler, since: int | None, after: int, limit: int
) -> tuple[list[ExportedRecord], int | None]:
    """The records, and the `after` of the next page. Read the cursor before the first page."""
    # Read anew, since fixed fields from before the cursor would hide a change for good.
    return RecordReader(_crawlers(crawler).get(), since).page(after, limit)


def published(crawler: Crawler) -> QuerySet[Record]:
    return Record.objects.filter(crawler=crawler, withdrawn=False)


def has_dates(subject: Subject) -> bool:
    return any(type in DATED_TYPES for _, type in _fields(subject))


def parse_cursor(text: str | None) -> int | None:
    if text is not None and not re.fullmatch("[0-9]{1,18}", text):
        raise FieldmarkError(f"{text[:40]!r} is not a cursor. Give the whole number that an earlier export told, or 0.")
    return None if text is None else int(text)


def tag_named(name: str) -> Tag:
    tag = Tag.objects.filter(name=" ".join(name.split()).lower()).first()
    if tag is None:
        raise FieldmarkError(f"There is no tag named “{name}”.")
    return tag


def with_secret(secret: str) -> Subject | None:
    return (
        Crawler.objects.filter(secret=secret).first()
        or Tag.objects.filter(secret=secret).first()
        or Topic.objects.filter(secret=secret).first()
    )


def file_name(name: str, extension: str) -> str:
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")
    return f"{stem or 'crawler'}.{extension}"


def _crawlers(subject: Subject) -> QuerySet[Crawler]:
    if isinstance(subject, Topic):
        return topic_records.crawlers_of(subject)
    return subject.crawlers.all() if isinstance(subject, Tag) else Crawler.objects.filter(pk=subject.pk)


def _fields(subject: Subject) -> Iterator[list[str]]:
    """[name, type] of the fields of each crawler's current version, and of older ones that still have records."""
    has_records = Exists(Record.objects.filter(version=OuterRef("pk")))
    versions = Version.objects.filter(~is_replaced() | has_records, crawler__in=_crawlers(subject))
    return chain.from_iterable(versions.order_by("crawler", "-number").values_list("fields", flat=True))


def _in_chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
