"""Records as a topic's screens show them, with the reasons for each verdict, and what words would keep out."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.utils.text import Truncator

from crawlers.search.query import SnippetPiece, snippet
from crawlers.search.terms import composed, language_for, terms_of, words_of
from crawlers.topics.phrases import BarringWord
from webapp.models import Record
from webapp.models.search import Entry
from webapp.models.studies import StudyStory
from webapp.models.topics import Topic
from webapp.services.search import index
from webapp.services.topics import learning, texts, topics

TITLE_LENGTH = 200
LINE_LENGTH = 350
OPENING_LINES = 2
# So much of a text is looked through for the passage with its reasons.
SEARCHED_LENGTH = 20_000
TRIED_RECORDS = 200
EXAMPLES_A_WORD = 3


@dataclass(frozen=True, slots=True)
class Card:
    """A record, and what a topic makes of it."""

    record: Record
    title: str
    rest: str
    # Its own date, as lists are sorted and searched by it.
    day: date | None
    is_in: bool
    # A person's answer, or blank.
    answer: str
    # Its words that speak for the topic, and any word that keeps it out.
    words: list[str]
    bar: BarringWord | None
    # The story with its answers, once the topic's readers have been given it.
    answered: StudyStory | None

    @property
    def marked_title(self) -> list[SnippetPiece]:
        return self._marked(Truncator(self.title).chars(TITLE_LENGTH), whole=True)

    @property
    def passage(self) -> list[SnippetPiece]:
        """The stretch that has the most of its reasons."""
        return self._marked(self.rest[:SEARCHED_LENGTH], whole=False)

    @property
    def excerpts(self) -> list[list[SnippetPiece]]:
        """Enough to answer by: the opening, and a later stretch if that has reasons too."""
        # In short lines, since a snippet leaves out the middle of a long stretch without a hit.
        lines = textwrap.wrap(self.rest[:SEARCHED_LENGTH], LINE_LENGTH, break_on_hyphens=False)
        opening = []
        for line in lines[:OPENING_LINES]:
            opening += [*self._marked(line, whole=True), SnippetPiece(" ", is_hit=False)]
        if len(lines) <= OPENING_LINES:
            return [opening]
        opening.append(SnippetPiece("…", is_hit=False))
        later = self._marked(" ".join(["…", *lines[OPENING_LINES:]]), whole=False)
        if any(piece.is_hit for piece in later):
            return [opening, later]
        return [opening]

    def _marked(self, text: str, whole: bool) -> list[SnippetPiece]:
        reasons = self.words
        if self.bar and not self.bar.is_missing:
            reasons = [self.bar.word]
        text = composed(text)
        language = language_for(words_of(self.rest[:LINE_LENGTH]), self.record.crawler.language)
        phrases = [terms_of(words_of(reason), language) for reason in reasons]
        return snippet(text, terms_of(words_of(text), language), phrases, whole)


@dataclass(frozen=True, slots=True)
class KeptOut:
    """The records that one required or excluded word keeps out."""

    bar: BarringWord
    count: int
    titles: list[str]


@dataclass(frozen=True, slots=True)
class WordsEffect:
    """What a topic's words come to, before they are saved."""

    # How many records have a starting word, and how many of the newest of those were tried.
    found: int
    tried: int
    kept_out: list[KeptOut]

    @property
    def left(self) -> int:
        return self.tried - sum(each.count for each in self.kept_out)


def cards(topic: Topic, rows: Sequence[int]) -> list[Card]:
    """Describe those of these rows whose records are published, in the given order."""
    records = texts.published().select_related("row", "crawler").defer("row__data", "crawler__history").in_bulk(rows)
    if not records:
        return []
    inside = set(topics.filed(topic).filter(row__in=rows).values_list("row", flat=True))
    answers = dict(topic.ticks.filter(row__in=rows).values_list("row", "is_in"))
    days = dict(Entry.objects.filter(record__in=rows).values_list("record", "day"))
    handed_out = StudyStory.objects.filter(study__topic=topic, row__in=rows).prefetch_related("study")
    by_row = {story.row_id: story for story in handed_out}
    model = learning.model_of(topic) or learning.model_of_words(topic)

    def card(record: Record) -> Card:
        prose = texts.prose_of(*record.published)
        title, _, rest = prose.partition("\n")
        return Card(
            record,
            title or "Untitled",
            rest,
            day=days.get(record.pk),
            is_in=record.pk in inside,
            answer=topics.ANSWER_NAMES[answers[record.pk]] if record.pk in answers else "",
            words=model.words_behind(prose),
            bar=model.barred_by(prose),
            answered=by_row.get(record.pk),
        )

    return [card(records[row]) for row in rows if row in records]


def effect_of_words(draft: Topic) -> WordsEffect:
    """Try the required and excluded words of a topic, which need not be saved, on the records with its other words."""
    index.catch_up(index.SECONDS_BEFORE_A_SEARCH)
    found = texts.with_words(draft.words or draft.required)
    tried = texts.of_rows(list(found.values_list("record", flat=True)[:TRIED_RECORDS]))
    model = learning.model_of_words(draft)
    bars = [BarringWord(word, is_missing=True) for word in draft.required]
    bars += [BarringWord(word, is_missing=False) for word in draft.excluded]
    titles: dict[BarringWord, list[str]] = {bar: [] for bar in bars}
    for text in reversed(tried):
        bar = model.barred_by(text.text)
        if bar:
            titles[bar].append(text.text.partition("\n")[0])
    kept_out = [KeptOut(bar, len(barred), barred[:EXAMPLES_A_WORD]) for bar, barred in titles.items()]
    return WordsEffect(found.count(), len(tried), kept_out)
