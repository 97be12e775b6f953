"""The sources that wait to become crawlers, and what a person does with them: accept, take back, correct or remove."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.gathering.expectations import Expectation
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.sources import Source
from webapp.models import Crawler, Draft
from webapp.models.crawlers import QueuedSource
from webapp.services.captures import captures
from webapp.services.crawlers import importing, removal
from webapp.services.marking import drafts, queued_tables
from webapp.services.marking.like_crawlers import FirstMarks
from webapp.services.sources import sources

IS_UNFETCHED = Q(draft=None, error="")
IS_WAITING = Q(draft__isnull=False, error="", is_accepted=False)


def counts() -> dict[str, int]:
    """Count those that are not accepted yet."""
    return QueuedSource.objects.filter(is_accepted=False).aggregate(
        all=Count("pk"),
        unfetched=Count("pk", filter=IS_UNFETCHED),
        waiting=Count("pk", filter=IS_WAITING),
        failed=Count("pk", filter=~Q(error="")),
    )


def waiting_from(entry_id: int) -> QueuedSource | None:
    """Give the first entry with a table from this one on. Those that were passed over come round again at the end."""
    waiting = QueuedSource.objects.filter(IS_WAITING).order_by("pk")
    return waiting.filter(pk__gte=entry_id).first() or waiting.first()


# Preparing and correcting


def prepare(entry: QueuedSource, first: FetchedDocument) -> None:
    """Give an entry its draft and its table, unless something else has become of it during the fetch."""
    started = now()
    draft = drafts.start_on(Source(entry.url), first, queued_tables.chosen_fields(entry))
    is_taken = False
    try:
        columns = queued_tables.columns_for(entry, draft) | {"compared_at": started, "is_saving": False, "error": ""}
        as_it_was = QueuedSource.objects.filter(draft=None, is_saving=entry.is_saving, queued_at=entry.queued_at)
        is_taken = bool(as_it_was.filter(pk=entry.pk).update(draft=draft, **columns))
    finally:
        if not is_taken:
            drafts.discard(draft)


def open_for_marking(entry: QueuedSource) -> Draft:
    """Give the entry's draft. A source that has not been fetched yet is fetched now."""
    stored = QueuedSource.objects.filter(pk=entry.pk)
    if entry.draft:
        stored.update(is_accepted=False)
        return queued_tables.follow_new_crawlers(entry)
    entry.is_saving = False
    stored.update(is_saving=False)
    try:
        prepare(entry, sources.first_page(Source(entry.url), expected=Expectation()))
    except FieldmarkError as error:
        stored.filter(draft=None).update(error=str(error))
        raise
    draft = Draft.objects.filter(queued=entry).first()
    if draft is None:
        raise drafts.DraftGone
    return draft


def hand_over(old_draft_id: str, draft: Draft) -> None:
    """Point a waiting page's entry at a new draft, when the person takes the feed that the page offers."""
    with suppress(ValidationError):
        QueuedSource.objects.filter(draft__pk=old_draft_id).update(draft=draft)


# Accepting, and taking that back


@dataclass(frozen=True, slots=True)
class Acceptance:
    """What it takes to put a source back into the queue once its entry has gone. It is kept in a session."""

    entry_id: int
    name: str
    url: str
    wanted: list[str]
    like_crawler_id: int | None
    is_corrected: bool
    queued_at: str
    accepted_at: str

    @classmethod
    def of(cls, entry: QueuedSource) -> Self:
        """Call it before the entry is saved."""
        draft = entry.draft
        assert draft
        moments = entry.queued_at.isoformat(), now().isoformat()
        return cls(entry.pk, entry.title, draft.url, entry.wanted, draft.like_crawler_id, bool(draft.history), *moments)


def accept(entry: QueuedSource, seen: str) -> bool:
    """Have the entry saved in the background, unless its table is no longer the one that was `seen`."""
    is_as_seen = entry.draft and seen == entry.table.get("revision") == queued_tables.revision_of(entry.draft)
    if not is_as_seen or entry.needs_marks:
        return False
    return bool(QueuedSource.objects.filter(pk=entry.pk).update(is_accepted=True))


def take_back(acceptance: Acceptance) -> None:
    """Let an accepted source wait again with the same marks. If it has been saved, its crawler is removed."""
    if QueuedSource.objects.filter(pk=acceptance.entry_id).update(is_accepted=False):
        return
    since = datetime.fromisoformat(acceptance.accepted_at)
    crawler = Crawler.objects.filter(url=acceptance.url, created_at__gte=since).order_by("pk").first()
    if crawler is None:
        raise FieldmarkError(f"“{acceptance.name}” has been removed or changed since, so that cannot be taken back.")
    corrected = crawler.records.exclude(corrections={}, withdrawn_by_hand=False)
    if crawler.version.number > 1 or corrected.exists():
        raise FieldmarkError(f"“{crawler.name}” has been worked on since. To be rid of it, remove it on its own page.")

    first = captures.document_of(crawler.captures.filter(is_source=True).earliest("pk"))
    like_crawler = Crawler.objects.filter(pk=acceptance.like_crawler_id or 0).values_list("pk", flat=True).first()
    marks = FirstMarks(crawler.version.training_set, like_crawler)
    tags = tuple(crawler.tags.values_list("name", flat=True))
    entry = importing.new_entry(crawler.url, crawler.name, crawler.schedule, tags)
    entry.pk = acceptance.entry_id
    entry.wanted = acceptance.wanted
    entry.queued_at = datetime.fromisoformat(acceptance.queued_at)
    entry.compared_at = now()
    with transaction.atomic():
        entry.draft = drafts.create(crawler.source, first, marks)
        if acceptance.is_corrected:
            # A history is the sign that there is a person's work in it.
            Draft.objects.filter(pk=entry.draft.pk).update(history=[entry.draft.marks])
        entry.save()
    removal.remove(crawler)


# Changing many at once


def retry_failed() -> None:
    failed = QueuedSource.objects.exclude(error="")
    failed.filter(draft=None).update(is_saving=F("saves_unmarked"), error="")
    failed.update(error="")


@transaction.atomic
def save_unmarked(entries: QuerySet[QueuedSource]) -> int:
    """Ask for the entries to be saved without marks, and tell how many. Those with a person's marks are left alone."""
    _discard_untouched_drafts(entries)
    return entries.filter(draft=None).update(is_saving=True, saves_unmarked=True, error="")


@transaction.atomic
def choose_fields(entries: QuerySet[QueuedSource], names: Sequence[str]) -> int:
    """Have the entries fetched again for other fields, and tell how many. A person's marks are left alone."""
    _discard_untouched_drafts(entries)
    changes = {"wanted": list(names), "queued_at": now(), "is_saving": False, "saves_unmarked": False}
    return entries.filter(draft=None).update(**changes)


@transaction.atomic
def remove(entries: QuerySet[QueuedSource]) -> int:
    """Take the entries out of the queue. A person's marks stay, as an unfinished crawler."""
    _discard_untouched_drafts(entries)
    return entries.delete()[0]


def _discard_untouched_drafts(entries: QuerySet[QueuedSource]) -> None:
    for draft_id in list(entries.exclude(draft=None).values_list("draft", flat=True)):
        drafts.discard_if_untouched(str(draft_id))
