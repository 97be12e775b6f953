"""Files records under topics, a batch at a time. Any process may do so at any moment."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F

from webapp.batching import BATCH, JOB_SECONDS, work_off
from webapp.models import Record
from webapp.models.changes import ChangePosition, changes_after, next_change_number
from webapp.models.topics import Filing, Topic
from webapp.services.captures import disk
from webapp.services.topics import learning, texts


def catch_up(seconds: float = float("inf")) -> None:
    """Files what is new or changed, and goes on with refiling. Each topic gets at least one batch of both."""
    behind = list(Topic.objects.values_list("pk", flat=True))

    def step_each() -> bool:
        behind[:] = filter(_step, behind)
        return bool(behind)

    work_off(step_each, seconds)


def take_turn() -> None:
    if not disk.is_full():
        catch_up(JOB_SECONDS)


def relearn(topic_id: int) -> None:
    """Learns, and refiles the newest records at once."""
    if topic := Topic.objects.filter(pk=topic_id).first():
        learning.learn(topic)
    if topic := Topic.objects.filter(pk=topic_id, learned_revision=F("revision")).first():
        _refile(topic)


def _step(topic_id: int) -> bool:
    """Whether there may be more to do."""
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
    return any([_follow(topic), _refile(topic)])


def _follow(topic: Topic) -> bool:
    keys = changes_after(ChangePosition(topic.followed_change, topic.followed_row), BATCH)
    if keys:
        batch = texts.of_rows([row for _, row in keys])
        _file(topic, batch, followed_change=keys[-1][0], followed_row=keys[-1][1])
    return bool(keys)


def _refile(topic: Topic) -> bool:
    if not topic.refile_below:
        return False
    batch = texts.newest(topic.refile_below, BATCH)
    _file(topic, batch, refile_below=batch[-1].row if len(batch) == BATCH else 0)
    return True


def _file(topic: Topic, batch: Sequence[texts.Text], **progress: int) -> None:
    model = learning.model_of(topic)
    verdicts = {text: bool(model and model.classify(text.text)) for text in batch}
    rows = [text.row for text in batch]
    with transaction.atomic():
        # This locks the topic, and finds out whether the verdicts are still those of its model.
        if not Topic.objects.filter(pk=topic.pk, revision=topic.revision).update(**progress):
            return
        ticks = dict(topic.ticks.filter(row__in=rows).exclude(is_in=None).values_list("row", "is_in"))
        # One that has changed since it was read comes by again.
        counts = dict(Record.objects.filter(pk__in=rows).values_list("pk", "change"))
        current = (text for text in batch if counts.get(text.row) == text.change)
        place(topic, {text: bool(ticks.get(text.row, verdicts[text])) for text in current})


def place(topic: Topic, verdicts: dict[texts.Text, bool]) -> None:
    """Call it in a transaction that has locked the topic."""
    inside = set(
        topic.filings.filter(row__in=[text.row for text in verdicts], is_in=True).values_list("row", flat=True)
    )
    if moved := {text: is_in for text, is_in in verdicts.items() if is_in != (text.row in inside)}:
        change = next_change_number()
        filings = [
            Filing(topic=topic, row_id=text.row, crawler_id=text.crawler, is_in=is_in, change=change)
            for text, is_in in moved.items()
        ]
        Filing.objects.bulk_create(
            filings, update_conflicts=True, update_fields=["is_in", "change"], unique_fields=["topic", "row"]
        )
