"""Rebuilds a topic's model from its words and ticks, and a sample of the records."""

from django.db import transaction
from django.db.models import F, Sum

from crawlers.search.query import all_words
from crawlers.topics import TopicModel, learn_topics
from crawlers.topics.learning import MAX_EXAMPLES_A_TOPIC
from webapp.models import Crawler
from webapp.models.topics import Topic, TopicClassifier
from webapp.services.topics import texts

# The sample: the newest records, some from all the time before, and some that have the topic's words.
NEWEST = 600
OLDER = 600
WITH_WORDS = 100
QUESTIONS = 30
# The model is learned again when the records have grown by this factor.
GROWTH = 1.25
# A topic's model knows only that topic, under a name that renaming leaves alone.
INSIDE = "in"


def model_of(topic: Topic) -> TopicModel | None:
    data = TopicClassifier.objects.filter(topic=topic).values_list("model", flat=True).first()
    return TopicModel.from_data(data) if data else None


def mark_stale(topic: Topic) -> None:
    Topic.objects.filter(pk=topic.pk).update(revision=F("revision") + 1)


def record_count() -> int:
    return Crawler.objects.aggregate(count=Sum("record_count"))["count"] or 0


def is_outgrown(topic: Topic) -> bool:
    return record_count() > GROWTH * topic.learned_among


def learn(topic: Topic) -> None:
    """Learn and store a topic's model, unless its words or ticks change meanwhile. Call it outside transactions."""
    among = record_count()
    ticked = set(topic.ticks.values_list("row", flat=True))
    examples = [*_examples(topic, is_in=True), *_examples(topic, is_in=False)]
    others = [text for text in _sample(topic) if text.row not in ticked and text.text]
    model = learn_topics(examples, (text.text for text in others), {INSIDE: topic.words})
    questions = []
    if model.topics:
        questions = [others[place].row for place in model.least_sure((text.text for text in others), QUESTIONS)]
    with transaction.atomic():
        is_current = Topic.objects.filter(pk=topic.pk, revision=topic.revision).update(
            learned_revision=topic.revision,
            learned_among=among,
            questions=questions,
            refile_below=texts.beyond_last_row(),
        )
        if is_current:
            TopicClassifier(topic=topic, model=model.to_data()).save()


def _examples(topic: Topic, is_in: bool) -> list[tuple[str, str | None]]:
    ticks = list(topic.ticks.filter(is_in=is_in).order_by("-pk")[:MAX_EXAMPLES_A_TOPIC])
    current = {text.row: text.text for text in texts.of_rows([tick.row_id for tick in ticks if tick.row_id])}
    label = INSIDE if is_in else None
    return [(current.get(tick.row_id or 0, tick.text), label) for tick in ticks]


def _sample(topic: Topic) -> list[texts.RecordText]:
    sample = texts.newest(texts.beyond_last_row(), NEWEST)
    if len(sample) < NEWEST:
        return sample
    older = texts.published().filter(pk__lt=sample[-1].row)
    # A power of two, so that the same rows are taken from one tick to the next.
    step = 1 << ((record_count() - NEWEST - 1) // OLDER).bit_length()
    spread = older.alias(rest=F("pk") % step).filter(rest=0).order_by("-pk").values_list("pk", flat=True)
    rows = set(spread[:OLDER])
    if topic.words and step > 1:
        with_words, _ = texts.search([all_words(words) for words in topic.words], sample[-1].row, WITH_WORDS)
        rows.update(with_words)
    return sample + texts.of_rows(sorted(rows))
