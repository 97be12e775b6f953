"""Which stories a study covers, and the form in which its readers get them."""

from dataclasses import replace
from datetime import date
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.lookups import IsNull

from crawlers import FieldmarkError
from crawlers.collections.lining_up import chosen_part
from crawlers.collections.occurrences import is_only_published, occurrences_of
from crawlers.exports import ExportedRecord
from crawlers.exports.events import DATED_TYPES
from crawlers.exports.records import local_words, title_of
from webapp.database import keep_from_deletion
from webapp.models import Crawler, Record
from webapp.models.collections import Member, MergedRecord
from webapp.models.studies import Study, StudyStory
from webapp.models.topics import Filing
from webapp.services.collections.sources import Coverage, find_sources
from webapp.services.exports.records import RecordReader
from webapp.services.topics import topics

# The fields that hold the story itself, in the order in which they are shown.
BODY_LABELS = ("summary", "description", "text")


def lock(study: Study) -> Study:
    """Read a study anew. Every transaction that writes to it, its stories or their assignments begins with this."""
    stored = Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first()
    if stored is None:
        raise FieldmarkError("These questions have just been removed.")
    return stored


def covered(study: Study) -> QuerySet[StudyStory]:
    """Give the stories that have been handed out and are still in the topic or the collection."""
    if study.topic:
        return study.stories.filter(Exists(topics.filed(study.topic).filter(row=OuterRef("row"))))
    members = Member.objects.filter(collection=study.collection_id, key=OuterRef("record_id"), record__is_in=True)
    return study.stories.filter(Exists(members.filter(Q(record__source_count=1) | ~Exists(_superseding(study)))))


def _superseding(study: Study) -> QuerySet[StudyStory]:
    """For a query over a story's member: the stories that have been merged with it, and count in its place.

    That is the one whose answers changed last, as in exports, or else the one that was handed out first.
    """
    merged = Member.objects.filter(record=OuterRef(OuterRef("record"))).values("row_id")
    others = study.stories.filter(row__in=merged)
    own_change = OuterRef(OuterRef("changed_at"))
    has_no_answers = IsNull(own_change, True)
    is_newer = Q(changed_at__gt=own_change) | Q(has_no_answers, changed_at__isnull=False)
    return others.filter(is_newer | Q(has_no_answers, pk__lt=OuterRef(OuterRef("pk"))))


def waiting(study: Study) -> QuerySet[Filing] | QuerySet[MergedRecord]:
    """Give what has yet to be handed out, the newest first. Reprints that a collection has merged are read once."""
    if study.topic:
        return topics.filed(study.topic).exclude(Exists(study.stories.filter(row=OuterRef("row"))))
    handed_out = Member.objects.filter(Exists(study.stories.filter(row=OuterRef("row_id"))), record=OuterRef("pk"))
    records = MergedRecord.objects.filter(collection=study.collection_id, is_in=True)
    return records.exclude(Exists(handed_out)).order_by("-pk")


def hand_out(study: Study) -> StudyStory | None:
    """Store the next waiting story as it stands now. The study must be locked."""
    for found in waiting(study).iterator(chunk_size=1):
        stored = _record_of(found)
        if stored and keep_from_deletion(Crawler, [stored.crawler_id]):
            record, shown = _read(study, stored)
            return study.stories.create(
                row_id=stored.pk,
                crawler=stored.crawler,
                record_id=record.id,
                source=stored.crawler.name,
                link=record.web_link or "",
                day=_day_of(record),
                title=title_of(shown),
                text=_text_of(shown),
            )
    return None


def _record_of(found: Filing | MergedRecord) -> Record | None:
    records = Record.objects.filter(crawler__is_removed=False).select_related("crawler")
    if isinstance(found, Filing):
        return records.filter(pk=found.row_id, withdrawn=False).first()
    preferred = found.members.filter(key=found.exported.sources[0].id)
    # An event that is called off stays in a collection.
    is_collected = Q(withdrawn=False) | Q(withdrawn_while_gone=True)
    return records.filter(is_collected, pk__in=preferred.values("row_id")).first()


def _read(study: Study, stored: Record) -> tuple[ExportedRecord, ExportedRecord]:
    """Give a record, and what readers see of it. Of a collection's private columns, that is only a story's text."""
    if study.collection is None:
        [record] = RecordReader(stored.crawler, None).of_rows([stored.pk]).values()
        return record, record
    sources = find_sources(Coverage(crawlers=(stored.crawler_id,)), study.collection.view)
    source = sources.by_id[stored.crawler_id]
    [record] = source.read([stored.pk]).values()
    is_story = source.fields.has_stories or is_only_published(record)
    body = _body_fields(record) if is_story else []
    columns = tuple(replace(each, is_chosen=each.is_chosen or each.name in body) for each in sources.view.columns)
    return record, chosen_part(record, replace(sources.view, columns=columns))


def _day_of(record: ExportedRecord) -> date:
    """Give the record's own day, or else that on which it was first seen."""
    for occurrence in occurrences_of(record):
        return occurrence.first_day
    return record.first_seen.astimezone(ZoneInfo(record.timezone)).date()


def _text_of(record: ExportedRecord) -> str:
    """Write the title, a line for each short field, and then the story itself."""
    title = title_of(record)
    others = {}
    for name, type, text, value in record.fields():
        if type in DATED_TYPES and value and name not in record.many:
            # A source may say "yesterday", or write for programs.
            others[name] = local_words(value)
        elif text != title:
            others[name] = record.in_one_line(name, text)
    body = [others.pop(name) for name in _body_fields(record) if name in others]
    return "\n".join([title, *(f"{name}: {text}" for name, text in others.items()), *body])


def _body_fields(record: ExportedRecord) -> list[str]:
    return [name for label in BODY_LABELS for name in record.text if record.label_of(name) == label]
