"""What a person does to a topic."""

from django.db import transaction

from crawlers import FieldmarkError
from webapp.models.changes import current_cursor
from webapp.models.topics import Tick, Topic
from webapp.services.topics import filing, learning, texts

ANSWERS = {"in": True, "out": False, "skip": None}
# The answer that takes a tick away.
FORGET = "forget"


def create(name: str, words: list[str]) -> Topic:
    # The records that there are now are filed by its first model, so following starts after them.
    topic = Topic.objects.create(name=name, words=words, followed_change=current_cursor() + 1)
    filing.relearn(topic.pk)
    return topic


def edit(topic: Topic, name: str, words: list[str]) -> None:
    with transaction.atomic():
        Topic.objects.filter(pk=topic.pk).update(name=name, words=words)
        if words == topic.words:
            return
        learning.mark_stale(topic)
    filing.relearn(topic.pk)


def named(name: str) -> Topic:
    topic = Topic.objects.filter(name=" ".join(name.split())).first()
    if topic is None:
        raise FieldmarkError(f"There is no topic named “{name}”.")
    return topic


def answer(topic: Topic, row: int, given: str) -> str:
    """Returns the answer that undoes it."""
    if given not in (*ANSWERS, FORGET):
        raise FieldmarkError("That is not an answer. Choose “In”, “Out” or “Skip”.")
    with transaction.atomic():
        Topic.objects.select_for_update().filter(pk=topic.pk).exists()
        found = texts.of_rows([row]) if row < texts.beyond_last_row() else []
        if not found:
            raise FieldmarkError("That record has been withdrawn or removed, so there is nothing to answer.")
        earlier = topic.ticks.filter(row=row).first()
        topic.ticks.filter(row=row).delete()
        if given != FORGET:
            Tick.objects.create(topic=topic, row_id=row, text=found[0].text, is_in=ANSWERS[given])
        is_in, was_in = ANSWERS.get(given), earlier.is_in if earlier else None
        if is_in is not None:
            filing.place(topic, {found[0]: is_in})
        if is_stale := is_in != was_in or (given == "skip" and question(topic) is None):
            learning.mark_stale(topic)
    if is_stale:
        filing.relearn(topic.pk)
    return next((name for name, value in ANSWERS.items() if earlier and value == was_in), FORGET)


def question(topic: Topic) -> int | None:
    """The row that is most worth asking about."""
    answered = topic.ticks.filter(row__in=topic.questions).values("row")
    unanswered = set(texts.published().filter(pk__in=topic.questions).exclude(pk__in=answered).values_list("pk"))
    return next((row for row in topic.questions if (row,) in unanswered), None)
