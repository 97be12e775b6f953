"""Removes what has expired: logs, caches, and captures that are older than their crawler's retention period."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.timezone import now

from webapp.database import lock_and_delete
from webapp.models import Asset, Capture, Crawler, Host, RobotsFile, Run, SourceRow
from webapp.models.alerts import Alert
from webapp.services.captures import captures

CAPTURES_A_BATCH = 200
LOGS_KEPT_FOR = timedelta(days=30)
LATEST_RUNS_KEPT = 50
HOSTS_KEPT_FOR = timedelta(days=1)


def remove_expired() -> None:
    _expire_runs()
    Alert.objects.filter(created_at__lt=now() - LOGS_KEPT_FOR).delete()
    RobotsFile.objects.filter(expires_at__lte=now()).delete()
    Asset.objects.filter(expires_at__lte=now()).delete()
    Host.objects.filter(next_request_at__lt=now() - HOSTS_KEPT_FOR).delete()
    Session.objects.filter(expire_date__lte=now()).delete()
    remove_outdated_captures()


def _expire_runs() -> None:
    """Remove old runs crawler by crawler, so that no run waits long for the database."""
    old = Run.objects.filter(started_at__lt=now() - LOGS_KEPT_FOR)
    for crawler_id in set(old.values_list("crawler", flat=True).iterator()):
        newest_first = Run.objects.filter(crawler=crawler_id).order_by("-pk").values_list("pk", flat=True)
        newest_to_go = newest_first[LATEST_RUNS_KEPT:].first()
        if newest_to_go:
            old.filter(crawler=crawler_id, pk__lte=newest_to_go).delete()


def outdated(crawler: Crawler, days: int) -> QuerySet[Capture]:
    """Return the captures that may go. An image or a style sheet is among them only once no page uses it."""
    is_needed = ~Q(cause="")
    # A story never leaves its site's list, and nothing reads its page again unless it waits for a person.
    if not crawler.is_site:
        is_needed |= Q(listed=True)
    needed = SourceRow.objects.filter(is_needed)
    latest = crawler.captures.filter(is_source=True).order_by("-pk").values_list("pk", flat=True).first()
    return crawler.captures.filter(
        ~Exists(needed.filter(capture=OuterRef("pk"))),
        ~Exists(needed.filter(detail_capture=OuterRef("pk"))),
        ~Exists(Capture.assets.through.objects.filter(to_capture=OuterRef("pk"))),
        fetched_at__lt=now() - timedelta(days=days),
        drafts=None,
        claims=None,
    ).exclude(pk=latest or 0)


def remove_outdated_captures() -> None:
    for crawler_id in list(Crawler.objects.exclude(keep_days=None).values_list("pk", flat=True)):
        while _remove_batch(crawler_id):
            pass


@transaction.atomic
def _remove_batch(crawler_id: int) -> bool:
    # Locked, so that no run lists a row again meanwhile; and read anew, since the period may have been lifted.
    crawler = Crawler.objects.select_for_update(no_key=True).filter(pk=crawler_id).first()
    if crawler is None or crawler.keep_days is None:
        return False
    contents = dict(outdated(crawler, crawler.keep_days).values_list("pk", "content")[:CAPTURES_A_BATCH])
    if contents:
        lock_and_delete(Capture.objects.filter(pk__in=contents, claims=None))
        captures.sweep(set(contents.values()))
        # A run that has read its rows already would otherwise write the removed captures back into them.
        Crawler.objects.filter(pk=crawler_id).update(revision=F("revision") + 1)
    return bool(contents)
