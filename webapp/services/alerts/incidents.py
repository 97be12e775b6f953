"""Finds incidents by comparing what is stored with what was last seen.

The alerts and the new last-seen state are written in one transaction, so a kill neither loses nor repeats one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import OuterRef, Subquery

from webapp.batching import BATCH
from webapp.database import keep_from_deletion
from webapp.models import Crawler, Run, Version
from webapp.models.alerts import Alert, Receiver, Watch
from webapp.models.crawlers import FAILURES_TO_BE_DOWN
from webapp.models.workspace import Disk
from webapp.services.alerts import alert_texts
from webapp.services.alerts.alert_texts import Message
from webapp.services.captures import disk


class _WatchChange(NamedTuple):
    """A crawler as it was last seen and as it is, with what is wrong with it now."""

    before: Watch
    after: Watch
    failures: int
    error: str
    alarm: str


def queue_new_alerts() -> None:
    # Nearly always nothing has happened, and then no lock is taken.
    if disk.is_full() != Disk.get().was_full or any(_changed_watches()):
        with transaction.atomic():
            _queue_incidents()


@transaction.atomic
def add_receiver(receiver: Receiver) -> None:
    """Save a new receiver, which is told what is wrong now and nothing of the past."""
    _queue_incidents()
    receiver.save()
    broken = Crawler.objects.filter(watch__is_broken=True).defer("history", "order", "settled")
    messages = [alert_texts.broken(crawler) for crawler in broken if crawler.is_down or crawler.alarm]
    if Disk.get().was_full:
        messages.insert(0, alert_texts.DISK_FULL)
    queue(messages, [receiver])


def _queue_incidents() -> None:
    # This row's lock lets only one process do this at a time.
    stored = Disk.objects.select_for_update().get(pk=Disk.get().pk)
    receivers = locked_receivers()
    messages = []
    is_full = disk.is_full()
    if is_full != stored.was_full:
        Disk.objects.update(was_full=is_full)
        messages.append(alert_texts.DISK_FULL if is_full else alert_texts.DISK_HAS_ROOM)
    changed = list(_changed_watches())
    # One may have been removed since it was read.
    present = keep_from_deletion(Crawler, [change.after.pk for change in changed])
    changed = [change for change in changed if change.after.pk in present]
    if receivers:
        for change in changed:
            messages += _incidents(change)
    queue(messages, receivers)
    Watch.objects.bulk_create(
        [change.after for change in changed],
        BATCH,
        update_conflicts=True,
        update_fields=["is_broken", "run_id", "version_number"],
        unique_fields=["pk"],
    )


def locked_receivers() -> list[Receiver]:
    """Give all receivers, and keep them from being removed until the transaction ends."""
    return list(Receiver.objects.select_for_update(no_key=True).order_by("pk"))


def queue(messages: Sequence[Message], receivers: Sequence[Receiver]) -> None:
    alerts = (
        Alert(receiver=receiver, kind=message.kind, title=message.title, body=message.body)
        for message in messages
        for receiver in receivers
    )
    Alert.objects.bulk_create(alerts, BATCH)


def _changed_watches() -> Iterator[_WatchChange]:
    crawlers = Crawler.objects.annotate(
        last_run=Subquery(Run.objects.filter(crawler=OuterRef("pk")).order_by("-pk").values("pk")[:1]),
        last_version=Subquery(Version.objects.filter(crawler=OuterRef("pk")).order_by("-number").values("number")[:1]),
    ).values_list(
        *("pk", "failures", "error", "alarm", "last_run", "last_version"),
        *("watch__is_broken", "watch__run_id", "watch__version_number"),
    )
    for pk, failures, error, alarm, run, version, was_broken, seen_run, seen_version in crawlers.order_by("pk"):
        # A new address clears the failures, but only a good run is a recovery.
        is_broken = failures >= FAILURES_TO_BE_DOWN or bool(alarm) or bool(was_broken and error)
        if (bool(was_broken), seen_run or 0, seen_version or 0) != (is_broken, run or 0, version or 0):
            before = _watch(pk, was_broken, seen_run, seen_version)
            yield _WatchChange(before, _watch(pk, is_broken, run, version), failures, error, alarm)


def _watch(crawler_id: int, is_broken: bool | None, run: int | None, version: int | None) -> Watch:
    return Watch(crawler_id=crawler_id, is_broken=bool(is_broken), run_id=run or 0, version_number=version or 0)


def _incidents(change: _WatchChange) -> Iterator[Message]:
    before = change.before
    after = change.after
    crawler = Crawler.objects.defer("history", "order", "settled").filter(pk=after.pk).first()
    if crawler is None:
        return
    # A run may have ended since, and its outcome is the next incident.
    crawler.failures = change.failures
    crawler.error = change.error
    crawler.alarm = change.alarm
    versions = crawler.versions.filter(number__gt=before.version_number, number__lte=after.version_number)
    repairs = list(versions.filter(kind=Version.REPAIRED).order_by("number").values_list("origin", flat=True))
    yield from (alert_texts.repaired(crawler, origin) for origin in repairs)
    if after.is_broken and not before.is_broken:
        yield alert_texts.broken(crawler)
    # A repair that ends a breakage is its recovery.
    elif before.is_broken and not after.is_broken and not repairs:
        yield alert_texts.recovered(crawler)
    if crawler.announces_records:
        runs = crawler.runs.filter(pk__gt=before.run_id, pk__lte=after.run_id, new__gt=0).order_by("pk")
        yield from (alert_texts.new_records(crawler, run) for run in runs if not _is_first_reading(crawler, run))


def _is_first_reading(crawler: Crawler, run: Run) -> bool:
    """Return whether the run is the first to read its rows. The later pages of a list are read by the second."""
    earlier = crawler.runs.filter(pk__lt=run.pk).exclude(status="failed")[:2].count()
    return earlier == 0 or (earlier == 1 and crawler.is_paged)
