"""Gives `learn_topics` a topic's words, its ticks and the other records, and stores the model that comes back.

Nothing of the method is decided here.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, Sum

from crawlers.topics import TopicModel, learn_topics, sentences
from crawlers.topics.learning import MAX_EXAMPLES_A_TOPIC
from crawlers.topics.sampling import draw_sample
from webapp.models import Crawler
from webapp.models.topics import Tick, Topic, TopicClassifier
from webapp.services.search import index
from webapp.services.topics import texts
from webapp.services.topics.texts import RecordText

QUESTIONS = 50
# A topic is learned again when the records, or those with its words, have grown or shrunk by this factor.
GROWTH = 1.25
# A topic's model knows only that topic, under a name that renaming leaves alone.
INSIDE = "in"


@dataclass(frozen=True, slots=True)
class LearnedModel:
    """A topic's new model, with what it was learned among."""

    model: TopicModel
    sample: list[RecordText]
    questions: list[int]
    record_count: int
    count_with_words: int
    sentence_model: str


def learn(topic: Topic) -> LearnedModel:
    """Learn from a topic's words and ticks. It takes seconds, so call it outside transactions."""
    index.catch_up(index.SECONDS_BEFORE_A_SEARCH)
    among = record_count()
    sentence_model = sentences.fingerprint()
    with_words = set(texts.with_words(topic.words, topic.required).values_list("record", flat=True))
    answered = set(topic.ticks.exclude(is_in=None).values_list("row", flat=True))
    # Drawn before the answered ones are taken out, so that an answer brings no other record into it.
    drawn = draw_sample(texts.all_rows(), with_words)
    sample = texts.of_rows([row for row in drawn if row not in answered])
    model = _model_from(topic, _examples(topic), [text.text for text in sample])
    return LearnedModel(model, sample, least_sure(topic, model, sample), among, len(with_words), sentence_model)


def store(topic: Topic, learned: LearnedModel) -> bool:
    """Make it the topic's model, even if more ticks have come. Return False if it has one that is as new."""
    data = learned.model.to_data()
    with transaction.atomic():
        is_newest = Topic.objects.filter(pk=topic.pk, learned_revision__lt=topic.revision).update(
            learned_revision=topic.revision,
            learned_among=learned.record_count,
            learned_with_words=learned.count_with_words,
            sentence_model=learned.sentence_model,
            questions=learned.questions,
            # Refiling that is under way goes on, or a steady flow of answers would keep it from the old records.
            refile_until=F("refile_below"),
        )
        if not is_newest:
            return False
        Topic.objects.filter(pk=topic.pk, refile_below=0).update(refile_below=texts.beyond_last_row())
        TopicClassifier(topic=topic, model=data).save()
    topic.learned_revision = topic.revision
    return True


def model_of_words(topic: Topic) -> TopicModel:
    """Make at once a model that goes by a topic's words alone. They need not be saved."""
    return _model_from(topic, examples=[], unlabelled=[])


def _model_from(topic: Topic, examples: Sequence[tuple[str, str | None]], unlabelled: Sequence[str]) -> TopicModel:
    return learn_topics(
        examples,
        unlabelled,
        {INSIDE: topic.words},
        required={INSIDE: topic.required},
        excluded={INSIDE: topic.excluded},
        fetch=False,
    )


def _examples(topic: Topic) -> list[tuple[str, str | None]]:
    """Return the latest ticks of each side, in the order in which they were given."""
    ticks: list[Tick] = []
    for is_in in (True, False):
        ticks += topic.ticks.filter(is_in=is_in).order_by("-pk")[:MAX_EXAMPLES_A_TOPIC]
    ticks.sort(key=lambda tick: tick.pk)
    current = {text.row: text.text for text in texts.of_rows([tick.row_id for tick in ticks if tick.row_id])}
    return [(current.get(tick.row_id or 0, tick.text), INSIDE if tick.is_in else None) for tick in ticks]


def least_sure(topic: Topic, model: TopicModel, records: Sequence[RecordText]) -> list[int]:
    """Return the rows that are most worth asking about, of these and of the topic's present questions."""
    if not model.topics:
        return []
    ticked = set(topic.ticks.values_list("row", flat=True))
    by_row = {text.row: text.text for text in (*texts.of_rows(topic.questions), *records) if text.text}
    rows = sorted(by_row.keys() - ticked)
    return [rows[place] for place in model.least_sure([by_row[row] for row in rows], QUESTIONS)]


def model_of(topic: Topic) -> TopicModel | None:
    data = TopicClassifier.objects.filter(topic=topic).values_list("model", flat=True).first()
    return TopicModel.from_data(data) if data else None


def mark_stale(topic: Topic) -> None:
    Topic.objects.filter(pk=topic.pk).update(revision=F("revision") + 1)


def mark_outdated() -> None:
    """Have those topics learned again whose records have changed much, or whose sentence model has come or gone."""
    for topic in Topic.objects.filter(learned_revision=F("revision")):
        if _is_outdated(topic):
            mark_stale(topic)


def _is_outdated(topic: Topic) -> bool:
    if topic.sentence_model != sentences.fingerprint():
        return True
    if _differ_much(record_count(), topic.learned_among):
        return True
    return _differ_much(texts.with_words(topic.words, topic.required).count(), topic.learned_with_words)


def _differ_much(one: int, other: int) -> bool:
    return max(one, other) > GROWTH * min(one, other)


def record_count() -> int:
    return Crawler.objects.aggregate(count=Sum("record_count"))["count"] or 0
