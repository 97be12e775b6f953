"""The sources that wait to become crawlers. Only opening one for marking fetches anything."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from crawlers import FieldmarkError
from crawlers.schedule import Schedule
from crawlers.site_scope import Scope
from crawlers.source_lists import Line, Source, Unusable
from webapp.models import Crawler, Draft
from webapp.models.queue import QueuedSource
from webapp.services.crawlers import crawlers
from webapp.services.marking import drafts
from webapp.services.sites import sites

HOURLY = Schedule("1h")


@dataclass(frozen=True, slots=True)
class Choices:
    """What goes for a whole list. A line's own schedule comes first, and its own tags are kept."""

    saves_unmarked: bool = True
    schedule: Schedule = HOURLY
    tags: tuple[str, ...] = ()
    # For lines that name no kind.
    are_sites: bool = False


@dataclass(frozen=True, slots=True)
class Receipt:
    batch: str
    queued: list[Source]
    unusable: list[Unusable]
    # They need no marks, and so no place in the queue.
    sites: list[Crawler]


def enqueue(lines: Sequence[Line], choices: Choices) -> Receipt:
    receipt, listed_sites = _enqueue(lines, choices)
    # Each in a transaction of its own, so that runs can be stored in between.
    for source in listed_sites:
        name = crawlers.free_name(source.name) if source.name else crawlers.name_for("", source.url)
        schedule = source.schedule or (sites.DAILY if choices.schedule == HOURLY else choices.schedule)
        settings = crawlers.Settings(
            name, source.url, schedule, "", tuple(dict.fromkeys([*source.tags, *choices.tags]))
        )
        receipt.sites.append(sites.create(settings, Scope()))
    return receipt


@transaction.atomic
def _enqueue(lines: Sequence[Line], choices: Choices) -> tuple[Receipt, list[Source]]:
    """A source that is waiting already takes what the new list says, so that a list can be mended and added again."""
    receipt, listed_sites = Receipt(secrets.token_hex(16), [], [], []), list[Source]()
    followed = dict(Crawler.objects.values_list("url", "name"))
    waiting = {url: (pk, draft) for pk, url, draft in QueuedSource.objects.values_list("pk", "url", "draft")}
    listed = {line.url for line in lines if isinstance(line, Source)}
    names = set(Crawler.objects.values_list("name", flat=True))
    names |= {name for url, name in QueuedSource.objects.values_list("url", "name") if url not in listed}
    first_lines: dict[str, int] = {}
    for line in lines:
        if isinstance(line, Unusable):
            receipt.unusable.append(line)
        elif reason := _clash(line, followed, first_lines, names):
            receipt.unusable.append(Unusable(line.line, reason))
        elif line.url in waiting and waiting[line.url][1]:
            receipt.unusable.append(Unusable(line.line, "It is in the queue already, and its marking has begun."))
        else:
            is_site = line.kind == "site" or (choices.are_sites and not line.kind)
            (listed_sites if is_site else receipt.queued).append(line)
            first_lines[line.url] = line.line
            names.add(line.name)
    QueuedSource.objects.filter(pk__in=[waiting[url][0] for url in first_lines if url in waiting]).delete()
    QueuedSource.objects.bulk_create(_entry(source, choices, receipt.batch) for source in receipt.queued)
    return receipt, listed_sites


def _clash(source: Source, followed: dict[str, str], first_lines: dict[str, int], names: set[str]) -> str:
    if source.url in followed:
        return f"The crawler “{followed[source.url]}” follows this address already."
    if source.url in first_lines:
        return f"The same address is on line {first_lines[source.url]}."
    if source.is_name_chosen and source.name in names:
        return f"The name “{source.name}” is in use. Choose another, or leave it out."
    return ""


def _entry(source: Source, choices: Choices, batch: str) -> QueuedSource:
    schedule = source.schedule or choices.schedule
    return QueuedSource(
        url=source.url,
        host=urlsplit(source.url).netloc.rpartition("@")[2],
        name=source.name,
        every=schedule.every,
        at=schedule.at,
        on=schedule.on,
        tags=list(dict.fromkeys([*source.tags, *choices.tags])),
        batch=batch,
        is_saving=choices.saves_unmarked,
    )


def counts() -> dict[str, int]:
    return QueuedSource.objects.aggregate(
        all=Count("pk"),
        saving=Count("pk", filter=Q(is_saving=True)),
        waiting=Count("pk", filter=Q(is_saving=False, error="")),
        failed=Count("pk", filter=~Q(error="")),
    )


@transaction.atomic
def save_unmarked(entries: QuerySet[QueuedSource]) -> int:
    """Asks for it, and tells for how many. Those with marks in progress are left alone."""
    _discard_untouched_drafts(entries)
    return entries.filter(draft=None).update(is_saving=True, needs_marks=False, error="")


@transaction.atomic
def remove(entries: QuerySet[QueuedSource]) -> int:
    """Marks in progress stay, as an unfinished crawler."""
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
        draft = drafts.start(entry.url)
    except FieldmarkError as error:
        stored.update(error=str(error))
        raise
    stored.update(draft=draft, error="")
    return draft


def hand_over(old_draft_id: str, draft: Draft) -> None:
    """For when the person takes the feed that a waiting page offers."""
    with suppress(ValidationError):
        QueuedSource.objects.filter(draft__pk=old_draft_id).update(draft=draft)


def next_to_mark(entry: QueuedSource) -> QueuedSource | None:
    """Those that were passed over come round again at the end."""
    waiting = QueuedSource.objects.filter(is_saving=False, error="").order_by("pk")
    return waiting.filter(pk__gt=entry.pk).first() or waiting.filter(pk__lt=entry.pk).first()


@transaction.atomic
def save_marked(draft: Draft, settings: crawlers.Settings) -> Crawler:
    QueuedSource.objects.filter(draft=draft).delete()
    return drafts.save_as_new(draft, settings)
