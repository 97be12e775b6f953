"""Sends the alerts that wait: one message each, or one digest when there are many."""

import logging
from datetime import timedelta

from django.db.models import Max, Min, Q, QuerySet
from django.utils.timezone import now

from crawlers.date_wording import moment_in_words
from crawlers.values.locales import load_time_zone
from webapp.models import Crawler, Workspace
from webapp.models.alerts import Alert, Receiver
from webapp.services.alerts import alert_texts, collection_alerts, incidents, notifier
from webapp.services.alerts.alert_texts import COLLECTED, Message

MOST_SINGLE_MESSAGES = 3
MOST_COLLECTED_AT_ONCE = 30
# Incidents that come this close together belong to one wave, which is waited out.
LULL = timedelta(seconds=3)
LONGEST_WAIT = timedelta(minutes=10)
# Beyond this, a receiver gets one digest every LONGEST_WAIT.
BUSY_MESSAGES_AN_HOUR = 20
FIRST_RETRY = timedelta(seconds=15)
LONGEST_RETRY = timedelta(hours=1)
TRIED_FOR = timedelta(days=3)
CLAIM = timedelta(seconds=MOST_SINGLE_MESSAGES * notifier.MOST_SECONDS + 30)

logger = logging.getLogger(__name__)


def send_due() -> None:
    """Send alerts, unless there will be a better moment. It is for the crawler process, which comes by again."""
    incidents.queue_new_alerts()
    collection_alerts.queue_due()
    for receiver in _with_waiting_alerts().exclude(retry_at__range=(now(), now() + LONGEST_RETRY)):
        if not _is_wave_under_way(receiver):
            _deliver(receiver)


def send_all() -> None:
    """Send all alerts now, for a command that is about to end."""
    incidents.queue_new_alerts()
    for receiver in _with_waiting_alerts():
        _deliver(receiver)


def send_collected() -> None:
    """Send what collections have to tell, for a command that has brought them up to date and is about to end."""
    if collection_alerts.queue_due():
        send_all()


def send_test(receiver: Receiver) -> None:
    """Send a test message, or raise NotSent with the cause."""
    notifier.send(receiver.address, alert_texts.TEST)
    _note_success(receiver)


def _with_waiting_alerts() -> QuerySet[Receiver]:
    # A receiver that is down may be slow to fail, and goes last.
    return Receiver.objects.filter(pk__in=Alert.objects.filter(state="waiting").values("receiver")).order_by("failures")


def _is_wave_under_way(receiver: Receiver) -> bool:
    times = receiver.alerts.filter(state="waiting").aggregate(first=Min("created_at"), last=Max("created_at"))
    if times["first"] is None or now() - times["first"] >= LONGEST_WAIT:
        return False
    return abs(now() - times["last"]) < LULL or Crawler.objects.filter(failures__gt=0, leased_until__gt=now()).exists()


def _deliver(receiver: Receiver) -> None:
    """Send a receiver's alerts, unless another process has claimed it."""
    stored = Receiver.objects.filter(pk=receiver.pk)
    collected = receiver.alerts.filter(state="waiting", kind=COLLECTED).order_by("pk")
    count = min(collected.count(), MOST_COLLECTED_AT_ONCE)
    until = now() + CLAIM + count * timedelta(seconds=notifier.MOST_SECONDS)
    if not stored.filter(Q(claimed_until=None) | Q(claimed_until__lte=now())).update(claimed_until=until):
        return
    try:
        receiver.alerts.filter(state="waiting", created_at__lt=now() - TRIED_FOR).update(state="dropped")
        _send_incidents(receiver)
        for alert in collected[:count]:
            _send(receiver, _message(alert), collected.filter(pk=alert.pk))
    except notifier.NotSent as error:
        logger.warning("An alert to “%s” was not sent, and will be tried again. %s", receiver.name, error)
        wait = min(FIRST_RETRY * 2 ** min(receiver.failures, 10), LONGEST_RETRY)
        stored.update(failures=receiver.failures + 1, problem=str(error), retry_at=now() + wait)
    finally:
        stored.filter(claimed_until=until).update(claimed_until=None)


def _send_incidents(receiver: Receiver) -> None:
    its_incidents = receiver.alerts.exclude(kind=COLLECTED)
    waiting = its_incidents.filter(state="waiting")
    alerts = list(waiting.order_by("pk"))
    recent = its_incidents.filter(state="sent", sent_at__gt=now() - timedelta(hours=1))
    is_busy = recent.values("sent_at").distinct().count() >= BUSY_MESSAGES_AN_HOUR
    if not alerts or (is_busy and recent.filter(sent_at__gt=now() - LONGEST_WAIT).exists()):
        return
    groups = [[alert] for alert in alerts]
    if is_busy or len(alerts) > MOST_SINGLE_MESSAGES:
        groups = [alerts]
    for group in groups:
        message = alert_texts.digest(group) if len(group) > 1 else _message(group[0])
        _send(receiver, message, waiting.filter(pk__range=(group[0].pk, group[-1].pk)))


def _send(receiver: Receiver, message: Message, alerts: QuerySet[Alert]) -> None:
    notifier.send(receiver.address, message)
    alerts.update(state="sent", sent_at=now())
    _note_success(receiver)


def _message(alert: Alert) -> Message:
    body = alert.body
    if now() - alert.created_at > LONGEST_WAIT:
        moment = alert.created_at.astimezone(load_time_zone(Workspace.get().timezone))
        body += f"\nThis alert is late: it dates from {moment_in_words(moment)}."
    return Message(alert.kind, alert.title, body)


def _note_success(receiver: Receiver) -> None:
    Receiver.objects.filter(pk=receiver.pk).update(failures=0, problem="", retry_at=None)
