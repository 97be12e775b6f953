"""Keeps topics learned and files records under them, a batch at a time. Any process may do so at any moment."""

import math
from collections.abc import Iterable
from typing import Any

from django.db.models import F

from crawlers.topics import TopicModel, sentences
from crawlers.topics.sampling import SAMPLE_SIZE
from webapp.batching import BATCH, JOB_SECONDS, batches, giving_way, short_transaction, work_off
from webapp.database import keep_from_deletion
from webapp.models import Crawler, Record
from webapp.models.changes import ChangePosition, changes_after, next_change_number
from webapp.models.topics import Filing, Topic
from webapp.services.captures import disk
from webapp.services.search import index
from webapp.services.topics import learning, texts
from webapp.services.topics.sentence_model import StoredVectors
from webapp.services.topics.texts import RecordText

FIRST_RECORDS = 200


def catch_up() -> None:
    """Do all that the periodic jobs would: learn what is out of date, and file every record."""
    if not Topic.objects.exists():
        return
    index.catch_up()
    learning.mark_outdated()
    _relearn_stale()
    _file_for(math.inf)


def learn_stale_topics() -> None:
    """Learn from new answers, as a periodic job. It has its own thread, so it does not wait for a long refiling."""
    if not disk.is_full():
        _relearn_stale()


def file_new_records() -> None:
    """File for a few seconds, as a periodic job."""
    if not disk.is_full():
        _file_for(JOB_SECONDS)


def _relearn_stale() -> None:
    for topic_id in list(Topic.objects.exclude(learned_revision=F("revision")).values_list("pk", flat=True)):
        relearn(topic_id)


def relearn(topic_id: int) -> None:
    """Learn a stale topic again, and at once refile the records that are likeliest to move.

    Those are the sample, which has the ones with its words, and the newest of those that are filed.
    """
    topic = Topic.objects.filter(pk=topic_id).first()
    if topic is None or not topic.is_stale:
        return
    with giving_way(), sentences.kept_in(StoredVectors()):
        learned = learning.learn(topic)
        filed = topic.filings.filter(is_in=True).order_by("-row").values_list("row", flat=True)[:BATCH]
        # Judged first, so that they move just as the screens say that learning is done.
        verdicts = _judge(learned.model, {*learned.sample, *texts.of_rows(list(filed))})
        if not learning.store(topic, learned):
            return
        for batch in batches(list(verdicts)):
            _file(topic, {text: verdicts[text] for text in batch})
        if learning.record_count() <= SAMPLE_SIZE:
            # Only a few are left, so nothing has to wait for the background.
            rest = set(texts.of_rows(texts.all_rows())) - verdicts.keys()
            _file(topic, _judge(learned.model, rest), refile_below=0)


def file_by_words(topic: Topic) -> None:
    """Give a topic that has yet to be learned the newest records with its words, and ask about those."""
    index.catch_up(index.SECONDS_BEFORE_A_SEARCH)
    rows = list(texts.with_words(topic.words, topic.required).values_list("record", flat=True)[:FIRST_RECORDS])
    model = learning.model_of_words(topic)
    batch = texts.of_rows(rows)
    _file(topic, _judge(model, batch), questions=learning.least_sure(topic, model, batch))


def _file_for(seconds: float) -> None:
    """File what is new or changed, and go on with refiling. Each topic gets at least one batch of both."""
    behind = list(Topic.objects.filter(classifier__isnull=False).values_list("pk", flat=True))

    def step_each() -> bool:
        behind[:] = [topic_id for topic_id in behind if _step(topic_id)]
        return bool(behind)

    work_off(step_each, seconds)


def _step(topic_id: int) -> bool:
    """Do one batch of a topic's filing, and return whether there may be more."""
    topic = Topic.objects.filter(pk=topic_id).first()
    if topic is None:
        return False
    changed = changes_after(ChangePosition(topic.followed_change, topic.followed_row), BATCH)
    if not changed and not topic.refile_below:
        return False
    model = learning.model_of(topic)
    if model is None:
        return False
    with giving_way(), sentences.kept_in(StoredVectors()):
        if changed:
            batch = texts.of_rows([position.row for position in changed])
            _file(topic, _judge(model, batch), followed_change=changed[-1].change, followed_row=changed[-1].row)
        if topic.refile_below:
            _refile(topic, model)
    return True


def _refile(topic: Topic, model: TopicModel) -> None:
    """File the next of the records that an earlier model has filed, and look among them for better questions."""
    batch = texts.newest(topic.refile_below, BATCH)
    rest_below = batch[-1].row if len(batch) == BATCH else 0
    if not topic.must_refile_newest and rest_below <= topic.refile_until:
        rest_below = 0
    elif not rest_below:
        # Above the end, even if the newest records have been removed.
        rest_below = max(texts.beyond_last_row(), topic.refile_until + 1)
    _file(topic, _judge(model, batch), refile_below=rest_below, questions=learning.least_sure(topic, model, batch))


def refiled_percent(topic: Topic) -> int:
    rows = texts.beyond_last_row()
    left = topic.refile_below - topic.refile_until
    if topic.must_refile_newest:
        left += rows
    return max(0, 100 * (rows - left) // rows)


def _judge(model: TopicModel, records: Iterable[RecordText]) -> dict[RecordText, bool]:
    return {text: model.classify(text.text) is not None for text in records}


def _file(topic: Topic, verdicts: dict[RecordText, bool], **progress: Any) -> None:
    rows = [text.row for text in verdicts]
    with short_transaction():
        keep_from_deletion(Crawler, {text.crawler for text in verdicts})
        # This locks the topic, and finds out whether the verdicts are still those of its model.
        unchanged = Topic.objects.filter(pk=topic.pk, learned_revision=topic.learned_revision)
        if not unchanged.update(learned_revision=topic.learned_revision, **progress):
            return
        ticked = dict(topic.ticks.filter(row__in=rows).exclude(is_in=None).values_list("row", "is_in"))
        numbers = dict(Record.objects.filter(pk__in=rows).values_list("pk", "change"))
        # A record that has changed since it was read comes by again. A person's tick goes before the model's verdict.
        current = [text for text in verdicts if numbers.get(text.row) == text.change]
        place(topic, {text: bool(ticked.get(text.row, verdicts[text])) for text in current})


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
