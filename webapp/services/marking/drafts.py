"""Drafts: marking in progress. Every change is stored at once, so that a reload or a second tab loses nothing.

A change is worked out outside any transaction, since it may parse a page or learn, and is stored only if the draft is
still as it was read. If another tab came first, it is worked out again.
"""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError, Row, training
from crawlers.data_pages import as_own_page
from crawlers.formats import refuse_obstacle
from crawlers.formats.data.lists import in_list
from crawlers.gathering.expectations import AnyOwnPage, Expectation, MarkedList
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.identity.known import CANCELLED, DETAIL
from crawlers.sources import Session, Source
from crawlers.sources.client import refuse_sign_in_page
from crawlers.sources.sign_in.pages import SiteAnswer
from crawlers.training import SAMPLE_ROWS, Snapshot, TrainingExample, TrainingSet, marks_to_data, sample_to_data
from webapp.database import lock_and_delete
from webapp.models import Capture, Crawler, Draft, SourceRow, Workspace
from webapp.services.captures import captures
from webapp.services.marking import lists, rebasing, suggested, trials
from webapp.services.marking.like_crawlers import ANY_FIELDS, ChosenFields, FirstMarks, first_marks
from webapp.services.runs import store, ways
from webapp.services.sources import sources

UNDO_STEPS = 100
# So many of those steps may be changes of the list, which are large.
UNDO_SAMPLES = 5
ADDED_ROWS = 50
UNTOUCHED_KEPT_FOR = timedelta(days=7)
EMPTY_SOURCE = "This source is empty at the moment, so there is nothing to mark. Try again when it has rows."

Change = Callable[[TrainingSet], TrainingSet]


class Expired(FieldmarkError):
    def __init__(self) -> None:
        super().__init__("The page that this row came from has passed its retention period. Mark a newer row instead.")


class DraftGone(FieldmarkError):
    def __init__(self) -> None:
        super().__init__("These marks have been saved or discarded in another tab.")


def start(source: Source, may_be_sign_in_page: bool = False) -> Draft:
    """Fetch a source, and begin the draft of a new crawler with the suggested marks.

    A draft without a history is untouched, whatever has been suggested in it.
    """
    _discard_abandoned()
    return start_on(source, sources.first_page(source, expected=Expectation()), ANY_FIELDS, may_be_sign_in_page)


def start_on(source: Source, first: FetchedDocument, chosen: ChosenFields, may_be_sign_in_page: bool = False) -> Draft:
    """Begin with a source that has been fetched."""
    document = lists.first_choice(first.document)
    if not document.rows:
        document.require_page(EMPTY_SOURCE)
        if not (source.sign_in or may_be_sign_in_page):
            refuse_sign_in_page(source.url, SiteAnswer(first.fetched))
        refuse_obstacle(document)
    return create(source, first, first_marks(first.document, chosen))


def create(source: Source, first: FetchedDocument, marks: FirstMarks) -> Draft:
    columns = _columns_of(marks.training_set)
    columns["like_crawler_id"] = marks.like_crawler_id
    columns["page_requests"] = ways.page_requests_of(first, source)
    columns["notice"] = first.warning
    with transaction.atomic():
        capture = captures.keep(first.fetched, None)
        draft = Draft.objects.create(
            url=source.url, access=source.stored_access(), title=first.document.title, capture=capture, **columns
        )
    lists.remember(capture, first.document)
    return draft


def begin_again(draft: Draft, marks: FirstMarks) -> Draft:
    """Give a new crawler's draft other first marks, unless a person has changed it."""
    columns = _columns_of(marks.training_set) | {"like_crawler_id": marks.like_crawler_id}
    return _update(draft.pk, lambda latest: {} if latest.history else columns)


def take_page(draft: Draft, source: Source, first: FetchedDocument) -> None:
    """Go on with the page that a changed source gives. A new crawler's draft keeps that source, too."""
    snapshot = Snapshot.of(_checked_page(first.document))

    def with_page(latest: Draft) -> dict[str, Any]:
        training_set = latest.training_set
        if latest.history or (latest.crawler_id and training_set.examples):
            return {"sample": sample_to_data(replace(training_set, snapshots=(*training_set.snapshots, snapshot)))}
        if latest.crawler_id:
            return {"sample": sample_to_data(replace(training_set, snapshots=(snapshot,)))}
        suggestion = suggested.on_same_list(first.document, suggested.wanted_for(latest))
        return _columns_of(suggestion) | {"like_crawler_id": None}

    _update(draft.pk, with_page)
    with transaction.atomic():
        if draft.capture:
            Draft.objects.filter(pk=draft.pk).update(
                access=source.stored_access(),
                capture=captures.keep(first.fetched, None),
                page_requests=ways.page_requests_of(first, source),
                notice=first.warning,
            )
            _delete_capture(draft.capture)


def reopen(crawler: Crawler) -> Draft:
    """Give a draft with all of a crawler's marks, and with the source as it was last seen."""
    draft = Draft.objects.filter(crawler=crawler).first()
    if draft:
        with suppress(DraftGone):
            return _reopen(crawler, catch_up(draft))
    return _reopen(crawler, None)


def _reopen(crawler: Crawler, draft: Draft | None) -> Draft:
    crawler = Crawler.objects.get(pk=crawler.pk)
    since = crawler.version.since
    is_for_new_layout = draft and draft.history and draft.since != since
    if crawler.is_suspended and not is_for_new_layout:
        redesign = rebasing.try_repair(crawler)
        if redesign and draft and draft.history:
            return _store_rebased(draft, crawler, rebasing.onto_redesign(draft, crawler, redesign))
        if redesign:
            lock_and_delete(Draft.objects.filter(crawler=crawler, history=[]))
            return _create_for(crawler, redesign.training_set, redesign.since)
    if draft:
        return _widen(draft, partial(_with_latest_source, crawler))
    return _create_for(crawler, _with_latest_source(crawler, current_training_set(crawler)), since)


def _create_for(crawler: Crawler, training_set: TrainingSet, since: datetime | None) -> Draft:
    """Create the crawler's draft, unless someone else has just done so."""
    columns = {"url": crawler.url, "title": crawler.name, "since": since, "based_on": crawler.version.number}
    draft, _ = Draft.objects.get_or_create(crawler=crawler, defaults=columns | _columns_of(training_set))
    return draft


def _columns_of(training_set: TrainingSet) -> dict[str, Any]:
    return {"sample": sample_to_data(training_set), "marks": marks_to_data(training_set)}


def _with_latest_source(crawler: Crawler, training_set: TrainingSet) -> TrainingSet:
    """Add what the source shows now: a feed's newest held and listed rows, or the page."""
    if crawler.is_site:
        return training_set
    if training_set.list_snapshot is None:
        newest = crawler.rows.order_by("-pk")
        held = newest.exclude(cause__in=["", CANCELLED])[:ADDED_ROWS]
        listed = newest.filter(listed=True)[:ADDED_ROWS]
        training_set = training_set.with_rows(stored.row for stored in [*held, *listed])
        with suppress(Capture.DoesNotExist, FieldmarkError):
            training_set = training_set.with_markup_of(
                in_list(captures.latest_source(crawler).document, training_set.list_path).rows
            )
        return training_set
    try:
        document = captures.latest_source(crawler).document
    except Capture.DoesNotExist:
        # It was imported while its source was down.
        return training_set
    if document.page is None:
        return training_set
    return training_set.including(Snapshot.of(document))


def current_training_set(crawler: Crawler) -> TrainingSet:
    """Give the training set that is in use, with what the crawler's runs have settled."""
    training_set = crawler.version.training_set.trimmed(2 * SAMPLE_ROWS)
    return replace(training_set, answers=store.current_extractor(crawler).settled)


def catch_up(draft: Draft) -> Draft:
    """Put a draft on top of the crawler's latest version, so that saving it takes nothing back that came meanwhile."""
    if draft.crawler_id is None:
        return draft
    crawler = Crawler.objects.get(pk=draft.crawler_id)
    if not is_behind(draft, crawler):
        return draft
    return _store_rebased(draft, crawler, rebasing.rebased(draft, crawler, current_training_set(crawler)))


def is_behind(draft: Draft, crawler: Crawler) -> bool:
    # A draft for a new layout is also behind once the source has gone back to its old one.
    has_recovered = draft.since != crawler.version.since and not crawler.is_suspended
    return draft.based_on != crawler.version.number or has_recovered


def _store_rebased(draft: Draft, crawler: Crawler, rebased: rebasing.Rebased) -> Draft:
    columns = _columns_of(rebased.training_set)
    is_changed = columns["marks"] != marks_to_data(draft.training_set) or rebased.since != draft.since
    if draft.history and is_changed:
        # The earlier steps lack what came meanwhile. One is left, as a sign that there is work in the draft.
        columns["history"] = [columns["marks"]]
    columns["since"] = rebased.since
    columns["based_on"] = crawler.version.number
    columns["notice"] = f"{draft.notice} {rebased.notice}".strip()
    return _store_if_unchanged(draft, columns) or catch_up(_get(draft.pk))


def edit(draft_id: UUID, change: Change) -> Draft:
    """Change the marks of the draft as it stands now, whichever tab last touched it."""

    def columns(draft: Draft) -> dict[str, Any]:
        training_set = draft.training_set
        marks = marks_to_data(change(training_set))
        if marks == marks_to_data(training_set):
            return {}
        return {"marks": marks, "history": [*draft.history, draft.marks][-UNDO_STEPS:]}

    return _update(draft_id, columns)


def undo(draft_id: UUID) -> Draft:
    def columns(draft: Draft) -> dict[str, Any]:
        if not draft.history:
            return {}
        marks = dict(draft.history[-1])
        sample = {"sample": marks.pop("sample")} if "sample" in marks else {}
        return {"marks": marks, "history": draft.history[:-1], **sample}

    return _update(draft_id, columns)


def start_afresh(draft_id: UUID, start: Callable[[Draft], TrainingSet]) -> Draft:
    """Give the draft another sample. The step that undoes this has the old one, beside its marks."""

    def columns(draft: Draft) -> dict[str, Any]:
        history = [*draft.history, draft.marks | {"sample": draft.sample}][-UNDO_STEPS:]
        with_sample = [number for number, step in enumerate(history) if "sample" in step]
        if len(with_sample) > UNDO_SAMPLES:
            history = history[with_sample[0] + 1 :]
        return _columns_of(start(draft)) | {"history": history}

    return _update(draft_id, columns)


def _widen(draft: Draft, change: Change) -> Draft:
    """Add to the sample. Rows and snapshots only go at the end, so the numbers that an open tab knows stay right."""
    return _update(draft.pk, lambda latest: {"sample": sample_to_data(change(latest.training_set))})


def _update(draft_id: UUID, columns_for: Callable[[Draft], dict[str, Any]]) -> Draft:
    while True:
        draft = _get(draft_id)
        columns = columns_for(draft)
        if not columns:
            return draft
        changed = _store_if_unchanged(draft, columns)
        if changed:
            return changed


def _get(draft_id: UUID) -> Draft:
    try:
        return Draft.objects.get(pk=draft_id)
    except Draft.DoesNotExist:
        raise DraftGone from None


def _store_if_unchanged(draft: Draft, columns: dict[str, Any]) -> Draft | None:
    """Store the columns and give the draft as it then is, unless someone has changed it since it was read."""
    # The time is also the draft's revision, so it must move on even if the clock does not.
    columns = columns | {"updated_at": max(now(), draft.updated_at + timedelta(microseconds=1))}
    if not Draft.objects.filter(pk=draft.pk, updated_at=draft.updated_at).update(**columns):
        return None
    changed = copy(draft)
    for name, value in columns.items():
        setattr(changed, name, value)
    return changed


def open_at_stored(draft: Draft, stored: SourceRow) -> str:
    """Give the address at which a stored row can be marked."""
    is_story = stored.crawler.is_site
    if stored.detail_capture and (is_story or stored.cause == DETAIL):
        return _open_detail(draft, captures.document_of(stored.detail_capture).document)
    if is_story:
        return open_detail(draft, stored.row.link or "")
    return _open(draft, TrainingExample.of_row(stored.row, lambda: _checked_page(captured_document(stored))))


def captured_document(stored: SourceRow) -> Document:
    if stored.capture is None:
        raise Expired
    return captures.document_of(stored.capture).document


def open_at_fetched(draft: Draft, row: Row, address: str) -> str:
    """Give the address at which a test run's row can be marked. A page has to be fetched again for that."""

    def read_page() -> Document:
        if draft.source.request.method != "GET":
            return _checked_page(trials.page_with(row, draft.source, extractor_of(draft)))
        return _checked_page(_read(draft, draft.source, address, MarkedList(extractor_of(draft))))

    return _open(draft, TrainingExample.of_row(row, read_page))


def open_detail(draft: Draft, link: str, in_browser: bool = False) -> str:
    source = replace(draft.source, browser=True) if in_browser else draft.source
    is_story = draft.crawler is not None and draft.crawler.is_site
    if is_story:
        return _open_detail(draft, _read(draft, source, link, None))
    return _open_detail(draft, as_own_page(_read(draft, source, link, AnyOwnPage()), zone_name(draft)))


def _open_detail(draft: Draft, document: Document) -> str:
    return _open(draft, TrainingExample(Snapshot.of(_checked_page(document), is_detail=True)))


def _open(draft: Draft, target: TrainingExample) -> str:
    """Add what the example points at to the draft's sample, and give the address that shows it."""
    widened = _widen(draft, lambda training_set: training_set.including(target.marked_on))
    query = widened.training_set.reference_to(target.marked_on)
    if target.place:
        query["at"] = target.place[0]
    return f"{draft.get_absolute_url()}?{urlencode(query)}"


def _checked_page(document: Document) -> Document:
    document.require_page("It is not a web page.")
    refuse_obstacle(document)
    return document


def _read(draft: Draft, source: Source, link: str, expected: Expectation | None) -> Document:
    with open_session(draft, source) as session:
        return Gatherer(session).get(link, expected).document


def open_session(draft: Draft, source: Source) -> Session:
    """Begin a visit in the time zone and the language that the crawler's runs will have."""
    return sources.open_session(source, zone_name(draft), language=draft.training_set.language)


def zone_name(draft: Draft) -> str:
    return draft.crawler.zone_name if draft.crawler else Workspace.get().timezone


def extractor_of(draft: Draft) -> Extractor:
    return training.extractor_of(draft.training_set, zone_name(draft))


def list_unsaved() -> QuerySet[Draft]:
    """List the drafts of saved crawlers in which marks were changed, and not just looked at."""
    changed = Draft.objects.filter(crawler__is_removed=False).exclude(history=[])
    return changed.select_related("crawler").only("updated_at", "crawler__name").order_by("-updated_at")


def list_unfinished() -> list[Draft]:
    """Give the new crawlers that a person has put work into, the latest first. The queue lists its own."""
    new = Draft.objects.filter(crawler=None, queued=None).only("url", "title", "access", "updated_at")
    with_marks = set(new.exclude(history=[]).values_list("pk", flat=True))
    return [draft for draft in new.order_by("-updated_at") if draft.pk in with_marks or draft.access]


def _discard_abandoned() -> None:
    """No page lists a draft that was only looked at, so nobody would discard it."""
    old = Draft.objects.filter(crawler=None, queued=None, history=[], updated_at__lt=now() - UNTOUCHED_KEPT_FOR)
    for draft in old.only("access"):
        if not draft.access:
            discard_if_untouched(str(draft.pk))


@transaction.atomic
def discard(draft: Draft) -> None:
    if draft.capture:
        _delete_capture(draft.capture)
    else:
        draft.delete()


def _delete_capture(capture: Capture) -> None:
    """A draft that still has it goes with it."""
    capture.delete()
    captures.sweep([capture.content_id])


@transaction.atomic
def discard_if_untouched(draft_id: str) -> None:
    """Discard a new crawler's draft that nobody has changed, as when the person takes the feed that its page offers."""
    with suppress(ValidationError, Draft.DoesNotExist):
        draft = Draft.objects.select_for_update().get(pk=draft_id, crawler=None)
        if not draft.history:
            discard(draft)
