"""The sources that wait to become crawlers. Only opening one for marking fetches anything."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from crawlers import FieldmarkError
from crawlers.sources import Source
from webapp.models import Draft
from webapp.models.crawlers import QueuedSource
from webapp.services.marking import drafts


def counts() -> dict[str, int]:
    return QueuedSource.objects.aggregate(
        all=Count("pk"),
        saving=Count("pk", filter=Q(is_saving=True)),
        waiting=Count("pk", filter=Q(is_saving=False, error="")),
        failed=Count("pk", filter=~Q(error="")),
    )


@transaction.atomic
def save_unmarked(entries: QuerySet[QueuedSource]) -> int:
    """Ask for the entries to be saved without marks, and tell how many. Those with marks in progress are left alone."""
    _discard_untouched_drafts(entries)
    return entries.filter(draft=None).update(is_saving=True, needs_marks=False, error="")


@transaction.atomic
def remove(entries: QuerySet[QueuedSource]) -> int:
    """Take the entries out of the queue. Marks in progress stay, as an unfinished crawler."""
    _discard_untouched_drafts(entries)
    return entries.delete()[0]


def _discard_untouched_drafts(entries: QuerySet[QueuedSource]) -> None:
    for draft_id in list(entries.exclude(draft=None).values_list("draft", flat=True)):
        drafts.discard_if_untouched(str(draft_id))


def open_for_marking(entry: QueuedSource) -> Draft:
    if entry.draft:
        return entry.draft
    stored = QueuedSource.objects.filter(pk=entry.pk)
    stored.update(is_saving=False)
    try:
        draft = drafts.start(Source(entry.url))
    except FieldmarkError as error:
        stored.update(error=str(error))
        raise
    stored.update(draft=draft, error="")
    return draft


def hand_over(old_draft_id: str, draft: Draft) -> None:
    """Point a waiting page's entry at a new draft, when the person takes the feed that the page offers."""
    with suppress(ValidationError):
        QueuedSource.objects.filter(draft__pk=old_draft_id).update(draft=draft)


def next_to_mark(entry: QueuedSource) -> QueuedSource | None:
    """Give the entry after this one. Those that were passed over come round again at the end."""
    waiting = QueuedSource.objects.filter(is_saving=False, error="").order_by("pk")
    return waiting.filter(pk__gt=entry.pk).first() or waiting.filter(pk__lt=entry.pk).first()
