"""Announces a collection's new records, as they come or once a day.

The alerts and the change up to which they tell are written in one transaction, so no record is lost or told twice.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.timezone import now

from crawlers.schedule import Schedule
from crawlers.values.locales import load_time_zone
from webapp.database import keep_from_deletion
from webapp.models import Workspace
from webapp.models.alerts import Alert, CollectionWatch, Receiver
from webapp.models.collections import Collection, MergedRecord
from webapp.services.alerts import alert_texts, incidents
from webapp.services.collections import updating
from webapp.services.exports.collected import chosen_records

# Beyond this, for all collections together, each gathers its records for a while.
BUSY_MESSAGES_AN_HOUR = 20
BUSY_WAIT = timedelta(minutes=10)


def queue_due() -> bool:
    """Queue the messages that are due, and return whether there were any."""
    # One that is in the middle of an update is about to have more to tell.
    watches = CollectionWatch.objects.exclude(collection__in=Collection.objects.filter(updating.is_unfinished()))
    watches = watches.filter(~Q(daily_at="") | Q(collection__change__gt=F("told_change")))
    queued = [_queue(watch.pk) for watch in watches.order_by("pk") if _is_due(watch)]
    return any(queued)


def switch_on(collection: Collection, daily_at: str = "") -> None:
    """Announce the records that come from now on. If it was on already, those that wait are still told."""
    updating.catch_up(collection)
    with transaction.atomic():
        if not keep_from_deletion(Collection, [collection.pk]):
            return
        CollectionWatch.objects.get_or_create(pk=collection.pk, defaults={"told_change": collection.change})
        changed = CollectionWatch.objects.filter(pk=collection.pk).exclude(daily_at=daily_at)
        changed.update(daily_at=daily_at, told_at=now())


def switch_off(collection: Collection) -> None:
    CollectionWatch.objects.filter(pk=collection.pk).delete()


def next_digest(watch: CollectionWatch) -> datetime:
    """Give the time of the next digest, which is past if one was missed."""
    zone = load_time_zone(Workspace.get().timezone)
    return Schedule("1d", watch.daily_at).next_after(watch.told_at, zone)


def untold_records(watch: CollectionWatch) -> QuerySet[MergedRecord]:
    # The condition on `change` follows from the other, but has an index.
    told = watch.told_change
    return chosen_records(watch.collection, since=None).filter(change__gt=told, entered_change__gt=told)


def _is_due(watch: CollectionWatch) -> bool:
    was_clock_ahead = watch.told_at > now() + timedelta(days=1)
    if was_clock_ahead:
        return True
    if watch.daily_at:
        return next_digest(watch) <= now()
    recent = Alert.objects.filter(kind=alert_texts.COLLECTED, created_at__range=(now() - timedelta(hours=1), now()))
    is_busy = recent.count() >= BUSY_MESSAGES_AN_HOUR * Receiver.objects.count()
    return not is_busy or now() - watch.told_at >= BUSY_WAIT


@transaction.atomic
def _queue(collection_id: int) -> bool:
    watches = CollectionWatch.objects.select_for_update(of=["self"]).select_related("collection")
    watch = watches.filter(pk=collection_id).first()
    # Another process may have been first.
    if watch is None or not _is_due(watch):
        return False
    collection = watch.collection
    records = untold_records(watch).filter(entered_change__lte=collection.change)
    count = records.count()
    shown = [record.exported for record in records[: alert_texts.RECORDS_LISTED]]
    if shown:
        message = alert_texts.collected_records(collection.name, shown, count, is_daily=bool(watch.daily_at))
        incidents.queue([message], incidents.locked_receivers())
    watch.told_change = max(watch.told_change, collection.change)
    watch.told_at = now()
    watch.save()
    return bool(shown)
