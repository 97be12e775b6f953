"""Files records under topics, a batch at a time. Any process may do so at any moment."""

import math
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F

from webapp.batching import BATCH, JOB_SECONDS, work_off
from webapp.database import keep_from_deletion
from webapp.models import Crawler, Record
from webapp.models.changes import ChangePosition, changes_after, next_change_number
from webapp.models.topics import Filing, Topic
from webapp.services.captures import disk
from webapp.services.topics import learning, texts
from webapp.services.topics.texts import RecordText


def catch_up(seconds: float = math.inf) -> None:
    """File what is new or changed, and go on with refiling. Each topic gets at least one batch of both."""
    behind = list(Topic.objects.values_list("pk", flat=True))

    def step_each() -> bool:
        behind[:] = [topic_id for topic_id in behind if _step(topic_id)]
        return bool(behind)

    work_off(step_each, seconds)


def file_new_records() -> None:
    """Catch up for a few seconds, as a periodic job."""
    if not disk.is_full():
        catch_up(JOB_SECONDS)


def relearn(topic_id: int) -> None:
    """Learn a topic's model again, and refile the newest records at once."""
    topics = Topic.objects.filter(pk=topic_id)
    for topic in topics.all():
        learning.learn(topic)
    for topic in topics.filter(learned_revision=F("revision")):
        _refile(topic)


def _step(topic_id: int) -> bool:
    """Do one batch of a topic's work, and return whether there may be more."""
    topic = Topic.objects.filter(pk=topic_id).first()
    if topic is None:
        return False
    if topic.learned_revision != topic.revision:
        learning.learn(topic)
        return True
    if learning.is_outgrown(topic):
        learning.mark_stale(topic)
        relearn(topic_id)
        return True
    has_followed = _follow(topic)
    has_refiled = _refile(topic)
    return has_followed or has_refiled


def _follow(topic: Topic) -> bool:
    """File the records that changed next."""
    positions = changes_after(ChangePosition(topic.followed_change, topic.followed_row), BATCH)
    if not positions:
        return False
    batch = texts.of_rows([position.row for position in positions])
    reached = positions[-1]
    _file(topic, batch, followed_change=reached.change, followed_row=reached.row)
    return True


def _refile(topic: Topic) -> bool:
    """File the newest of the records that an earlier model has filed."""
    if not topic.refile_below:
        return False
    batch = texts.newest(topic.refile_below, BATCH)
    _file(topic, batch, refile_below=batch[-1].row if len(batch) == BATCH else 0)
    return True


def _file(topic: Topic, batch: Sequence[RecordText], **progress: int) -> None:
    model = learning.model_of(topic)
    verdicts = {text.row: bool(model and model.classify(text.text)) for text in batch}
    rows = list(verdicts)
    with transaction.atomic():
        keep_from_deletion(Crawler, {text.crawler for text in batch})
        # This locks the topic, and finds out whether the verdicts are still those of its model.
        if not Topic.objects.filter(pk=topic.pk, revision=topic.revision).update(**progress):
            return
        # A person's tick goes before the model's verdict.
        for row, is_in in topic.ticks.filter(row__in=rows).exclude(is_in=None).values_list("row", "is_in"):
            verdicts[row] = bool(is_in)
        # A record that has changed since it was read comes by again.
        numbers = dict(Record.objects.filter(pk__in=rows).values_list("pk", "change"))
        place(topic, {text: verdicts[text.row] for text in batch if numbers.get(text.row) == text.change})


def place(topic: Topic, verdicts: dict[RecordText, bool]) -> None:
    """Put records into a topic or take them out.

    Call it in a transaction that keeps their crawlers from deletion, and has locked the topic.
    """
    rows = [text.row for text in verdicts]
    inside = set(topic.filings.filter(row__in=rows, is_in=True).values_list("row", flat=True))
    moved = {text: is_in for text, is_in in verdicts.items() if is_in != (text.row in inside)}
    if not moved:
        return
    number = next_change_number()
    filings = [
        Filing(topic=topic, row_id=text.row, crawler_id=text.crawler, is_in=is_in, change=number)
        for text, is_in in moved.items()
    ]
    Filing.objects.bulk_create(
        filings, update_conflicts=True, update_fields=["is_in", "change"], unique_fields=["topic", "row"]
    )
