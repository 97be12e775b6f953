"""A person's own changes to a record, which no run overwrites."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.identity.known import CANCELLED
from crawlers.list_fields import split_items
from crawlers.values import read_column
from crawlers.values.shared_parts import with_shared_parts
from webapp.models import Crawler, Record, SourceRow
from webapp.services.crawlers import edits
from webapp.services.runs import changes, store


def normal_form(record: Record, name: str, text: str, type: str) -> str | None:
    """Read a text as the crawler would, had the source written it."""
    crawler = record.crawler
    extractor = store.current_extractor(crawler)
    language = extractor.language or crawler.language or None
    texts = [text]
    if name in crawler.version.many:
        texts = with_shared_parts(split_items(text), type, language)
    todays = [crawler.day_of(record.row.fetched_at)] * len(texts)
    column = read_column(texts, type, language=language, todays=todays, settled=extractor.settled.get(name, {}))
    if None in column.values:
        return None
    return "\n".join(filter(None, column.values))


@transaction.atomic
def correct(record: Record, corrections: Mapping[str, tuple[str, str | None] | None]) -> None:
    """Correct fields. Each gets a text with its normal form, or None to go back to what the source says."""
    record = _locked(record)
    edits.check_not_being_renamed(record.crawler_id, record.pk)
    kept = dict(record.corrections)
    for name, given in corrections.items():
        if given:
            kept[name] = list(given)
        else:
            kept.pop(name, None)
    if kept != record.corrections:
        _change(record, corrections=kept)
        if record.corrections and record.crawler.version.marks.get("rules"):
            # An earlier correction may have saved it from a rule, so the next run reads the source even if unchanged.
            Crawler.objects.filter(pk=record.crawler_id).update(etag="", last_modified="", digest="")


@transaction.atomic
def set_withdrawn(record: Record, withdrawn: bool, while_gone: bool = False) -> None:
    """Withdraw a record or publish it again. With `while_gone`, a withdrawal ends if its row returns to the source."""
    record = _locked(record)
    Record.objects.filter(pk=record.pk).update(withdrawn_while_gone=withdrawn and while_gone)
    if record.withdrawn != withdrawn:
        _change(record, withdrawn=withdrawn, withdrawn_by_hand=withdrawn)
        _count_withdrawals(record.crawler_id, 1, withdrawn)
    stop_asking(record.row)


def set_stories_withdrawn(crawler: Crawler, records: QuerySet[Record], withdrawn: bool) -> None:
    """Withdraw or publish many of a site's records at once. Call it in a transaction that has locked the crawler."""
    changing = records.exclude(withdrawn=withdrawn)
    if not changing.exists():
        return
    change = changes.count_change(crawler)
    count = changing.update(withdrawn=withdrawn, withdrawn_by_hand=withdrawn, change=change, updated_at=now())
    _count_withdrawals(crawler.pk, count, withdrawn)


def _count_withdrawals(crawler_id: int, count: int, withdrawn: bool) -> None:
    added = -count if withdrawn else count
    Crawler.objects.filter(pk=crawler_id).update(record_count=F("record_count") + added, revision=F("revision") + 1)


def stop_asking(row: SourceRow) -> None:
    """Take back the question whether a row's event is cancelled. Hold the crawler's lock."""
    if SourceRow.objects.filter(pk=row.pk, cause=CANCELLED).update(cause="", reason=""):
        Crawler.objects.filter(pk=row.crawler_id).update(held_count=F("held_count") - 1, revision=F("revision") + 1)


def _locked(record: Record) -> Record:
    if store.lock_crawler(record.crawler_id) is None:
        raise FieldmarkError("That crawler has been removed, so nothing was done.")
    return Record.objects.select_related("row", "crawler").get(pk=record.pk)


def _change(record: Record, **columns: object) -> None:
    Record.objects.filter(pk=record.pk).update(change=changes.count_change(record.crawler), updated_at=now(), **columns)
    Crawler.objects.filter(pk=record.crawler_id).update(revision=F("revision") + 1)
