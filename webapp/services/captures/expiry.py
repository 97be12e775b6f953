"""Removes old run logs, caches, and captures past their retention period. Marks and records are never touched."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils.timezone import now

from webapp.models import Asset, Host, RobotsFile, Run
from webapp.models.alerts import Alert
from webapp.services.captures import retention

LOGS_KEPT_FOR = timedelta(days=30)
LATEST_RUNS_KEPT = 50
HOSTS_KEPT_FOR = timedelta(days=1)


def expire() -> None:
    _expire_runs()
    Alert.objects.filter(created_at__lt=now() - LOGS_KEPT_FOR).delete()
    RobotsFile.objects.filter(expires_at__lte=now()).delete()
    Asset.objects.filter(expires_at__lte=now()).delete()
    Host.objects.filter(next_turn_at__lt=now() - HOSTS_KEPT_FOR).delete()
    Session.objects.filter(expire_date__lte=now()).delete()
    retention.enforce()


def _expire_runs() -> None:
    """Crawler by crawler, so that no run waits long for the database."""
    old = Run.objects.filter(started_at__lt=now() - LOGS_KEPT_FOR)
    for crawler_id in set(old.values_list("crawler", flat=True).iterator()):
        newest_first = Run.objects.filter(crawler=crawler_id).order_by("-pk").values_list("pk", flat=True)
        if newest_to_go := newest_first[LATEST_RUNS_KEPT:].first():
            old.filter(crawler=crawler_id, pk__lte=newest_to_go).delete()
