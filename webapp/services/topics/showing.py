"""Topics and their records as the screens show them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Lower

from webapp.models import Record
from webapp.models.topics import Filing, Topic
from webapp.services.topics import learning, texts
from webapp.services.topics.teaching import ANSWERS


@dataclass(frozen=True, slots=True)
class Card:
    record: Record
    title: str
    rest: str
    date: str
    is_in: bool
    # A person's answer, or blank.
    answer: str
    words: list[str]


def with_counts() -> QuerySet[Topic]:
    inside = Q(filings__is_in=True, filings__row__record__withdrawn=False, filings__crawler__is_removed=False)
    return Topic.objects.annotate(count=Count("filings", filter=inside)).order_by(Lower("name"))


def filed(topic: Topic) -> QuerySet[Filing]:
    return topic.filings.filter(is_in=True, row__record__withdrawn=False).order_by("-row")


def cards(topic: Topic, rows: Sequence[int]) -> list[Card]:
    records = texts.published().select_related("row", "crawler").defer("row__data", "crawler__history").in_bulk(rows)
    inside = set(filed(topic).filter(row__in=rows).values_list("row", flat=True))
    names = {value: name for name, value in ANSWERS.items()}
    answers = {tick.row_id: names[tick.is_in] for tick in topic.ticks.filter(row__in=rows)}
    model = learning.model_of(topic) if records else None

    def card(record: Record) -> Card:
        text, values = record.published
        prose = texts.prose_of(text, values)
        title, _, rest = prose.partition("\n")
        date = (values.get("date") or values.get("published") or "")[:10]
        words = model.words_behind(prose) if model else []
        return Card(record, title or "Untitled", rest, date, record.pk in inside, answers.get(record.pk, ""), words)

    return [card(records[row]) for row in rows if row in records]
