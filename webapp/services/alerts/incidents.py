"""Finds incidents by comparing what is stored with what was last seen.

The alerts and the new last-seen state are written in one transaction, so a kill neither loses nor repeats one.
"""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import OuterRef, Subquery

from webapp.batching import BATCH
from webapp.models import Crawler, Run, Version
from webapp.models.alerts import Alert, Receiver, Watch
from webapp.models.crawlers import FAILURES_TO_BE_DOWN
from webapp.models.workspace import Disk
from webapp.services.alerts import alert_texts
from webapp.services.alerts.alert_texts import Message
from webapp.services.captures import disk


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
    _queue(messages, [receiver])


def _queue_incidents() -> None:
    # This row's lock lets only one process do this at a time.
    stored = Disk.objects.select_for_update().get(pk=Disk.get().pk)
    receivers = list(Receiver.objects.all())
    messages = []
    is_full = disk.is_full()
    if is_full != stored.was_full:
        Disk.objects.update(was_full=is_full)
        messages.append(alert_texts.DISK_FULL if is_full else alert_texts.DISK_HAS_ROOM)
    changed = list(_changed_watches())
    if receivers:
        messages += [message for before, after in changed for message in _incidents(before, after)]
    _queue(messages, receivers)
    Watch.objects.bulk_create(
        [after for _, after in changed],
        BATCH,
        update_conflicts=True,
        update_fields=["is_broken", "run_id", "version_number"],
        unique_fields=["pk"],
    )


def _queue(messages: Sequence[Message], receivers: Sequence[Receiver]) -> None:
    alerts = (
        Alert(receiver=receiver, kind=message.kind, title=message.title, body=message.body)
        for message in messages
        for receiver in receivers
    )
    Alert.objects.bulk_create(alerts, BATCH)


def _changed_watches() -> Iterator[tuple[Watch, Watch]]:
    """Yield each crawler that has changed, as it was last seen and as it is."""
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
            yield _watch(pk, was_broken, seen_run, seen_version), _watch(pk, is_broken, run, version)


def _watch(crawler_id: int, is_broken: bool | None, run: int | None, version: int | None) -> Watch:
    return Watch(crawler_id=crawler_id, is_broken=bool(is_broken), run_id=run or 0, version_number=version or 0)


def _incidents(before: Watch, after: Watch) -> Iterator[Message]:
    crawler = Crawler.objects.defer("history", "order", "settled").get(pk=after.pk)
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
    return earlier == 0 or (earlier == 1 and crawler.version.is_paged)
