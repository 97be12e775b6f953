"""Which stories a study covers, and the form in which its readers get them."""

from datetime import date
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, QuerySet

from crawlers import FieldmarkError
from crawlers.exports import ExportedRecord
from crawlers.exports.events import DATED_TYPES
from crawlers.exports.records import title_of
from webapp.database import keep_from_deletion
from webapp.models import Crawler, Record
from webapp.models.collections import Member, MergedRecord
from webapp.models.studies import Study, StudyStory
from webapp.models.topics import Filing
from webapp.services.exports.records import RecordReader
from webapp.services.topics import topics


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
    return study.stories.filter(Exists(members))


def waiting(study: Study) -> QuerySet[Filing] | QuerySet[MergedRecord]:
    """Give what has yet to be handed out, the newest first. Reprints that a collection has merged are read once."""
    if study.topic:
        return topics.filed(study.topic).exclude(Exists(study.stories.filter(row=OuterRef("row"))))
    handed_out = Member.objects.filter(
        Exists(study.stories.filter(row=OuterRef("row_id"))), collection=study.collection_id
    ).exclude(record=None)
    records = MergedRecord.objects.filter(collection=study.collection_id, is_in=True)
    return records.exclude(pk__in=handed_out.values("record")).order_by("-pk")


def hand_out(study: Study) -> StudyStory | None:
    """Store the next waiting story as it stands now. The study must be locked."""
    for found in waiting(study).iterator(chunk_size=1):
        stored = _record_of(found)
        if stored and keep_from_deletion(Crawler, [stored.crawler_id]):
            [record] = RecordReader(stored.crawler, None).of_rows([stored.pk]).values()
            return study.stories.create(
                row_id=stored.pk,
                crawler=stored.crawler,
                record_id=record.id,
                source=stored.crawler.name,
                link=record.web_link or "",
                day=_day_of(record),
                title=title_of(record),
                text=_text_of(record),
            )
    return None


def _record_of(found: Filing | MergedRecord) -> Record | None:
    records = Record.objects.filter(withdrawn=False, crawler__is_removed=False).select_related("crawler")
    if isinstance(found, Filing):
        return records.filter(pk=found.row_id).first()
    preferred = found.members.filter(key=found.exported.sources[0].id)
    return records.filter(pk__in=preferred.values("row_id")).first()


def _day_of(record: ExportedRecord) -> date:
    """Give the record's own day, or else that on which it was first seen."""
    for _, type, _, value in record.items():
        if type in DATED_TYPES and value:
            return date.fromisoformat(value[: len("YYYY-MM-DD")])
    return record.first_seen.astimezone(ZoneInfo(record.timezone)).date()


def _text_of(record: ExportedRecord) -> str:
    """Write the title, a line for each short field, and then the story itself."""
    title = title_of(record)
    others = {name: record.in_one_line(name, text) for name, _, text, _ in record.fields() if text != title}
    body = [others.pop(name) for name in ("summary", "text") if name in others]
    return "\n".join([title, *(f"{name}: {text}" for name, text in others.items()), *body])
