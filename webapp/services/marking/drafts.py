"""Marking in progress. Every change is stored at once, so that a reload or a second tab loses nothing."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError, Row, training
from crawlers.digests import digest
from crawlers.formats import find_obstacle
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.identity.known import CANCELLED, DETAIL
from crawlers.schedule import Schedule
from crawlers.training import SAMPLE_ROWS, Snapshot, TrainingSet, sample_to_data, teaching_to_data
from webapp.models import Capture, Crawler, Draft, SourceRow, Workspace
from webapp.services.captures import captures
from webapp.services.crawlers import crawlers, edits
from webapp.services.crawlers.outlook import Outlook
from webapp.services.marking import rebasing, redesigns
from webapp.services.runs import store
from webapp.services.sources import sources
from webapp.services.versions import NewVersion

UNDO_STEPS = 100
ADDED_ROWS = 50
REREAD_STORIES = 200


class Expired(FieldmarkError):
    def __init__(self) -> None:
        super().__init__("The page that this row came from has passed its retention period. Mark a newer row instead.")


def start(url: str) -> Draft:
    first = FetchedDocument.of(sources.fetch(url))
    document = first.document
    if document.page and not document.rows and (reason := find_obstacle(document)):
        raise FieldmarkError(reason)
    if not (document.rows or document.page):
        raise FieldmarkError(
            "This source is empty at the moment, so there is nothing to mark. Try again when it has rows."
        )
    with transaction.atomic():
        return _create(
            TrainingSet.start(document), url=url, title=document.title, capture=captures.keep(first.fetched, None)
        )


def reopen(crawler: Crawler) -> Draft:
    """A draft with all that the crawler was taught, and with the source as it was last seen."""
    left = Draft.objects.filter(crawler=crawler).exclude(history=[]).first()
    if left:
        left = catch_up(left)
    is_for_new_layout = left is not None and left.since != crawler.version.since
    # Outside the transaction, since it tries a repair.
    if crawler.is_suspended and not is_for_new_layout and (redesign := redesigns.to_mark(crawler)):
        if left:
            return _store(left, crawler, rebasing.onto_redesign(left, crawler, *redesign))
        with transaction.atomic():
            Draft.objects.filter(crawler=crawler).delete()
            return _create_for(crawler, *redesign)
    if untouched := Draft.objects.filter(crawler=crawler, history=[]).first():
        catch_up(untouched)
    return _reopen(crawler)


def current_training_set(crawler: Crawler) -> TrainingSet:
    """With what its runs have settled."""
    return replace(
        crawler.version.training_set.trimmed(2 * SAMPLE_ROWS), answers=store.current_extractor(crawler).settled
    )


def catch_up(draft: Draft) -> Draft:
    """The draft on top of the crawler's latest version, so that saving it takes nothing back that came meanwhile."""
    if draft.crawler_id is None:
        return draft
    crawler = Crawler.objects.get(pk=draft.crawler_id)
    if not _is_behind(draft, crawler):
        return draft
    # Outside any transaction, since it may learn a new layout.
    return _store(draft, crawler, rebasing.rebased(draft, crawler, current_training_set(crawler)))


def _store(draft: Draft, crawler: Crawler, rebased: rebasing.Rebased) -> Draft:
    """Unless another tab has changed the draft meanwhile."""
    teaching, history = teaching_to_data(rebased.training_set), draft.history
    if history and (teaching, rebased.since) != (draft.teaching, draft.since):
        # The earlier steps lack what came meanwhile. One is left, as a sign that there is work in the draft.
        history = [teaching]
    is_stored = Draft.objects.filter(pk=draft.pk, updated_at=draft.updated_at).update(
        sample=sample_to_data(rebased.training_set),
        teaching=teaching,
        history=history,
        since=rebased.since,
        based_on=crawler.version.number,
        notice=f"{draft.notice} {rebased.notice}".strip(),
        updated_at=now(),
    )
    latest = Draft.objects.filter(pk=draft.pk).first()
    if latest is None:
        raise edits.Outdated
    return latest if is_stored else catch_up(latest)


def _is_behind(draft: Draft, crawler: Crawler) -> bool:
    # A draft for a new layout is also behind once the source has gone back to its old one.
    has_recovered = draft.since != crawler.version.since and not crawler.is_suspended
    return draft.based_on != crawler.version.number or has_recovered


@transaction.atomic
def _reopen(crawler: Crawler) -> Draft:
    crawler = Crawler.objects.select_for_update().get(pk=crawler.pk)
    draft = Draft.objects.filter(crawler=crawler).first()
    if draft is None:
        draft = _create_for(crawler, current_training_set(crawler), crawler.version.since)
    if crawler.is_site:
        return draft
    if draft.training_set.list_copy is None:
        newest = crawler.rows.order_by("-pk")
        stored = [*newest.exclude(cause__in=["", CANCELLED])[:ADDED_ROWS], *newest.filter(listed=True)[:ADDED_ROWS]]
        return _widen(draft, lambda training_set: training_set.with_rows(row.row for row in stored))
    document = captures.latest_source(crawler).document
    return (
        _widen(draft, lambda training_set: training_set.with_copy(Snapshot.of(document))[0]) if document.page else draft
    )


def open_at_stored(draft: Draft, stored: SourceRow) -> str:
    """The address at which a stored row can be marked."""
    if (stored.cause == DETAIL or stored.crawler.is_site) and stored.detail_capture:
        return _open_copy(draft, captures.sheet_of(stored.detail_capture).document, is_detail=True)
    if stored.crawler.is_site:
        return open_detail(draft, stored.row.link or "")
    if stored.row.place:
        if stored.capture is None:
            raise Expired
        return _open_copy(draft, captures.sheet_of(stored.capture).document, at=stored.row.place[0])
    return _open_row(draft, stored.row)


def open_at_fetched(draft: Draft, row: Row, address: str) -> str:
    """The same for a row of a test run. That stored nothing, so a page has to be fetched again."""
    if row.place is None:
        return _open_row(draft, row)
    return _open_copy(draft, sources.read(address, _source_address(draft)), at=row.place[0])


def open_detail(draft: Draft, link: str) -> str:
    return _open_copy(draft, sources.read(link, _source_address(draft)), is_detail=True)


def _source_address(draft: Draft) -> str:
    """With the user name and password, if it has them."""
    return draft.crawler.url if draft.crawler else draft.url


def _open_row(draft: Draft, row: Row) -> str:
    training_set = _widen(draft, lambda training_set: training_set.with_rows([row])).training_set
    return f"{draft.get_absolute_url()}?row={training_set.find(row)}"


def _open_copy(draft: Draft, document: Document, is_detail: bool = False, at: int | None = None) -> str:
    if document.page is None or (reason := find_obstacle(document)):
        raise FieldmarkError(reason if document.page else "It is not a web page.")
    copy = Snapshot.of(document, is_detail)
    _, number = _widen(draft, lambda training_set: training_set.with_copy(copy)[0]).training_set.with_copy(copy)
    return f"{draft.get_absolute_url()}?copy={number}" + (f"&at={at}" if at is not None else "")


def _create(training_set: TrainingSet, **columns: object) -> Draft:
    return Draft.objects.create(sample=sample_to_data(training_set), teaching=teaching_to_data(training_set), **columns)


def _create_for(crawler: Crawler, training_set: TrainingSet, since: datetime | None) -> Draft:
    based_on = crawler.version.number
    return _create(training_set, crawler=crawler, url=crawler.url, title=crawler.name, since=since, based_on=based_on)


@transaction.atomic
def _widen(draft: Draft, change: Callable[[TrainingSet], TrainingSet]) -> Draft:
    """Rows and copies are only ever added at the end, so that the numbers which an open tab knows stay right."""
    draft = Draft.objects.select_for_update().get(pk=draft.pk)
    draft.sample = sample_to_data(change(draft.training_set))
    draft.save()
    return draft


@transaction.atomic
def edit(draft_id: UUID, change: Callable[[TrainingSet], TrainingSet]) -> Draft:
    """Applies a change to the draft as it stands now, whichever tab last touched it."""
    draft = Draft.objects.select_for_update().get(pk=draft_id)
    teaching = teaching_to_data(change(training_set := draft.training_set))
    if teaching != teaching_to_data(training_set):
        draft.history, draft.teaching = [*draft.history, draft.teaching][-UNDO_STEPS:], teaching
        draft.save(update_fields=["history", "teaching", "updated_at"])
    return draft


@transaction.atomic
def undo(draft_id: UUID) -> Draft:
    draft = Draft.objects.select_for_update().get(pk=draft_id)
    if draft.history:
        draft.teaching = draft.history.pop()
        draft.save(update_fields=["history", "teaching", "updated_at"])
    return draft


def zone_name(draft: Draft) -> str:
    return draft.crawler.zone_name if draft.crawler else Workspace.get().timezone


def extractor_of(draft: Draft) -> Extractor:
    return training.extractor_of(draft.training_set, zone_name(draft))


def preview_as_new(draft: Draft) -> Outlook:
    """What a new crawler would publish from its whole document, of which the sample can be only a part."""
    settings = crawlers.Settings(crawlers.free_name("preview"), draft.url, Schedule("1h"), "")
    first = captures.sheet_of(Capture.objects.get(drafts=draft))
    outlook = edits.preview_first_save(lambda: crawlers.create(settings, draft.training_set, first).crawler)
    return replace(outlook, fingerprint=fingerprint(draft))


def fingerprint(draft: Draft) -> str:
    """A new crawler's document is fixed, so its first records depend on the marks alone."""
    return digest(json.dumps(draft.teaching, sort_keys=True))


@transaction.atomic
def save_as_new(draft: Draft, settings: crawlers.Settings) -> Crawler:
    crawler = crawlers.create(
        settings, draft.training_set, captures.sheet_of(Capture.objects.get(drafts=draft))
    ).crawler
    discard(draft)
    return crawler


def _as_version(draft: Draft, crawler: Crawler) -> NewVersion:
    if crawler.is_site:
        # Each story's page is parsed anew, which for a whole archive would hold up every other crawler.
        newest = crawler.rows.order_by("-pk").values_list("fetched_at", flat=True)
        since = newest[REREAD_STORIES : REREAD_STORIES + 1].first()
        return NewVersion(draft.training_set, extractor_of(draft), "A sample story was marked.", since)
    origin = "The marks were edited." if draft.since == crawler.version.since else "A new layout was marked."
    return NewVersion(draft.training_set, extractor_of(draft), origin, draft.since)


def as_proposal(draft: Draft) -> edits.Proposal:
    """For the draft of a saved crawler."""
    crawler = Crawler.objects.get(draft=draft)
    if _is_behind(draft, crawler):
        raise edits.Outdated
    return edits.Proposal(crawler, _as_version(draft, crawler))


def save_changes(draft: Draft, seen: str = "") -> edits.Made:
    """`seen` is the fingerprint of the preview that the person has agreed to."""
    proposal = as_proposal(draft)
    with transaction.atomic():
        # Another tab may have changed or saved it while it was being learned.
        if not Draft.objects.filter(pk=draft.pk, updated_at=draft.updated_at).delete()[0]:
            raise edits.Outdated
        return edits.make(proposal, seen)


@transaction.atomic
def discard(draft: Draft) -> None:
    if draft.capture:
        draft.capture.delete()
        captures.sweep([draft.capture.content_id])
    else:
        draft.delete()


def discard_if_untouched(draft_id: str) -> None:
    """For the draft of a page, when the person takes the feed that it offers instead."""
    with suppress(ValidationError, Draft.DoesNotExist):
        if not (draft := Draft.objects.get(pk=draft_id, crawler=None)).history:
            discard(draft)
