"""Chooses the records of a crawler, a tag, a topic or a collection, and streams them into the engine's writers."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from django.db.models import Count, Max, Q, QuerySet, Sum
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.digests import digest
from crawlers.exports import Export, ExportedRecord, ExportFormat
from crawlers.exports.events import DATED_TYPES
from crawlers.scope import AUTHOR
from crawlers.source_keys import public_address
from crawlers.version import __version__
from webapp.models import Crawler, Record, Tag, Version, Workspace
from webapp.models.changes import current_cursor, last_change_number
from webapp.models.collections import Collection
from webapp.models.studies import Study
from webapp.models.topics import Topic
from webapp.services.exports import collected
from webapp.services.exports.answers import SettledAnswers
from webapp.services.exports.records import RecordPage, RecordReader, TopicReader, page_of_topic
from webapp.services.versions import versions_in_use

CHUNK_BYTES = 65_536

Subject = Crawler | Tag | Topic | Collection


@dataclass(frozen=True, slots=True)
class Selection:
    """What an export will hold, known before any record is read."""

    # All that is written above the records.
    heading: Export
    # Differs whenever the records do.
    state: object
    read: Callable[[ExportFormat], Iterable[ExportedRecord]]

    @property
    def cursor(self) -> int | None:
        return self.heading.cursor

    def fingerprint(self, format: ExportFormat) -> str:
        """Return a digest of all that is exported, but for the cursor and the times that every run moves on."""
        described = [__version__, format.label, self.heading.name, self.state]
        if format.is_table:
            described.append(self.heading.columns)
        return digest(repr(described))

    def write(self, format: ExportFormat) -> Iterator[bytes]:
        return _in_chunks(format.write(replace(self.heading, records=self.read(format))))


def select(subject: Subject, since: int | None = None, page: str = "") -> Selection:
    """Choose what to export. A collection gives the address of its `page` where others give that of their source."""
    # The cursor comes first, and the subject is read anew: what changes from here on is in the next export.
    cursor = cursor_after(since)
    if isinstance(subject, Collection):
        return _select_of_collection(subject, since, cursor, page)
    return _select_of_crawlers(subject, since, cursor)


def cursor_after(since: int | None) -> int:
    """Return the cursor of an export that begins now."""
    cursor = current_cursor()
    # A cursor can stand below one that was given out earlier, for as long as a transaction is open.
    if since is not None and since > cursor and since > last_change_number():
        raise FieldmarkError(
            f"The cursor {since} is ahead of this Fieldmark, which is at {cursor}, as happens when a backup is "
            "restored. Export once without it, and go on from that export's cursor."
        )
    return cursor


def _select_of_collection(collection: Collection, since: int | None, cursor: int, page: str) -> Selection:
    heading = Export(collection.name, page, now(), (), collection.column_names, cursor, "collection")
    state = (since, collection.change, collection.view.is_descending)
    return Selection(heading, state, lambda format: collected.read_records(collection, since))


def _select_of_crawlers(subject: Crawler | Tag | Topic, since: int | None, cursor: int) -> Selection:
    crawlers = list(_crawlers(subject).defer("history", "order", "settled").order_by("pk"))
    columns = field_names(subject)
    answers = SettledAnswers(_study_of(subject), columns)
    source = public_address(crawlers[0].url) if crawlers else ""
    group = {Tag: "tag", Topic: "topic"}.get(type(subject))
    zone = Workspace.get().timezone
    described = [(each.pk, each.name, each.shown_url, each.timezone or zone) for each in crawlers]

    def read(format: ExportFormat) -> Iterator[ExportedRecord]:
        for crawler in crawlers:
            if isinstance(subject, Topic):
                yield from TopicReader(subject, answers, crawler, since, format.keeps_withdrawn)
            else:
                yield from RecordReader(crawler, since, format.keeps_withdrawn, isinstance(subject, Tag))

    last = _columns_from_upgrade(subject)
    first = [name for name in (*columns, *answers.questions) if name not in last]
    heading = Export(subject.name, source, now(), (), first, cursor, group, last)
    return Selection(heading, (since, first, last, described, _changes(subject, crawlers)), read)


def _columns_from_upgrade(subject: Crawler | Tag | Topic) -> list[str]:
    """Give the column "author" if the subject had exports without it, before an upgrade gave it to a site."""
    versions = Version.objects.filter(crawler__in=_crawlers(subject)).order_by("pk")
    upgrade = versions.filter(kind=Version.UPGRADED).values_list("pk", flat=True).first()
    if upgrade is None:
        return []
    earlier = versions.filter(pk__lt=upgrade).values_list("fields", flat=True)
    if any(AUTHOR in dict(fields) for fields in earlier):
        return []
    return [AUTHOR]


def _changes(subject: Crawler | Tag | Topic, crawlers: list[Crawler]) -> object:
    """Return something that differs whenever the subject's records do."""
    if not isinstance(subject, Topic):
        return [crawler.change for crawler in crawlers]
    # A sum, since one crawler may commit a lower number after another has committed a higher one.
    filed = subject.filings.aggregate(
        count=Count("pk"), moved=Max("change"), changed=Sum("row__record__change", filter=Q(is_in=True))
    )
    return [filed, *Study.objects.filter(topic=subject).values_list("change", flat=True)]


def field_names(subject: Crawler | Tag | Topic) -> list[str]:
    """Name every field that the subject's records may have of their own."""
    fixed = chain.from_iterable(_crawlers(subject).order_by("pk").values_list("fixed", flat=True))
    return list(dict.fromkeys(name for name, _ in chain(_fields(subject), fixed)))


def _study_of(subject: Crawler | Tag | Topic) -> Study | None:
    if not isinstance(subject, Topic):
        return None
    return Study.objects.filter(topic=subject).first()


def export(subject: Subject, format: ExportFormat) -> Iterator[bytes]:
    return select(subject).write(format)


def page_of_records(subject: Crawler | Topic, since: int | None, after: int, limit: int) -> RecordPage:
    """Read a page of records. Read the cursor before the first page."""
    if isinstance(subject, Topic):
        study = _study_of(subject)
        answers = SettledAnswers(study, field_names(subject) if study else ())
        return page_of_topic(subject, answers, since, after, limit)
    # Read anew, since fixed fields from before the cursor would hide a change for good.
    return RecordReader(_crawlers(subject).get(), since).page(after, limit)


def published(crawler: Crawler) -> QuerySet[Record]:
    return Record.objects.filter(crawler=crawler, withdrawn=False)


def has_dates(subject: Crawler | Tag | Topic) -> bool:
    return any(type in DATED_TYPES for _, type in _fields(subject))


def parse_cursor(text: str | None) -> int | None:
    if text is None:
        return None
    if not re.fullmatch("[0-9]{1,18}", text):
        raise FieldmarkError(f"{text[:40]!r} is not a cursor. Give the whole number that an earlier export told, or 0.")
    return int(text)


def crawler_named(name: str) -> Crawler:
    crawler = Crawler.objects.filter(name=name).first()
    if crawler is None:
        raise FieldmarkError(f"There is no crawler named “{name}”.")
    return crawler


def crawler_or_collection_named(name: str) -> Crawler | Collection:
    subject = Crawler.objects.filter(name=name).first() or Collection.objects.filter(name=name).first()
    if subject is None:
        raise FieldmarkError(f"There is no crawler named “{name}”, and no collection.")
    return subject


def tag_named(name: str) -> Tag:
    tag = Tag.objects.filter(name=" ".join(name.split()).lower()).first()
    if tag is None:
        raise FieldmarkError(f"There is no tag named “{name}”.")
    return tag


def file_name(name: str, extension: str) -> str:
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")
    return f"{stem or 'crawler'}.{extension}"


def _crawlers(subject: Crawler | Tag | Topic) -> QuerySet[Crawler]:
    if isinstance(subject, Topic):
        return Crawler.objects.filter(pk__in=subject.filings.values("crawler"))
    if isinstance(subject, Tag):
        return subject.crawlers.all()
    return Crawler.objects.filter(pk=subject.pk)


def _fields(subject: Crawler | Tag | Topic) -> Iterator[list[str]]:
    """Yield [name, type] of the fields of each crawler's current version, and of older ones that still have records."""
    versions = versions_in_use().filter(crawler__in=_crawlers(subject))
    return chain.from_iterable(versions.order_by("crawler", "-number").values_list("fields", flat=True))


def _in_chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
