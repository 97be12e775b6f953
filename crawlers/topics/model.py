"""A learned topic model. It is plain data, and weighs a text's words in plain Python."""

import heapq
import json
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from crawlers.errors import FieldmarkError
from crawlers.serialization import from_data, to_data
from crawlers.topics import sentences
from crawlers.topics.phrases import BarringWord, TopicWords, as_written
from crawlers.topics.terms import language_in, spellings_of, terms_of, unit_vector

FORMAT = 2
# The first lacks only fields that have defaults.
READABLE_FORMATS = (1, 2)

# The score of a text that a required or excluded word keeps out.
BARRED = -1e6
# A word is no reason if it counts for less than this share of the strongest.
LEAST_REASON = 0.1


@dataclass(frozen=True, slots=True)
class Scorer:
    """A linear function of a text's terms, its mentions of the starting words, and its sentence vector."""

    weights: dict[str, float]
    bias: float
    mention_weights: list[float] = field(default_factory=list)
    sentence_weights: list[float] = field(default_factory=list)

    def score(
        self, terms: Mapping[str, float], mentions: Sequence[float] = (), sentence: Sequence[float] = ()
    ) -> float:
        score = self.bias + sum(value * self.weights.get(term, 0) for term, value in terms.items())
        score += sum(map(operator.mul, self.mention_weights, mentions))
        score += sum(map(operator.mul, self.sentence_weights, sentence))
        return score


@dataclass(frozen=True, slots=True)
class SecondStage:
    """The scorer that uses the sentence model. That is slow, so it is for first scores in a range only."""

    scorer: Scorer
    lowest: float
    highest: float
    # How far it moves the first score towards its own.
    say: float = 1.0


@dataclass(frozen=True, slots=True)
class LearnedTopic:
    name: str
    # Above zero for a text that fits.
    fit: Scorer
    # Among several topics, the highest is the only one that a text can get. Without it, `fit` ranks.
    rank: Scorer | None = None
    words: TopicWords = field(default_factory=TopicWords)
    second_stage: SecondStage | None = None


@dataclass(frozen=True, slots=True)
class TopicModel:
    """Sorts texts into the topics that it has learned."""

    # For a text that does not show its own.
    language: str
    rarities: dict[str, float]
    unknown_rarity: float
    topics: list[LearnedTopic]
    # The fingerprint of the sentence model that it was learned with. Without that one at hand, it goes by words.
    sentence_model: str = ""

    @property
    def uses_sentences(self) -> bool:
        return bool(self.sentence_model)

    def classify(self, text: str) -> str | None:
        """Return the name of a text's topic, or None if it fits none."""
        topic, margin = self._nearest(text, with_second_stage=True)
        if topic and margin > 0:
            return topic.name
        return None

    def least_sure(self, texts: Iterable[str], count: int = 10) -> list[int]:
        """Return the places of the texts that are most worth asking about, the best first."""
        margins = []
        for place, text in enumerate(texts):
            _, margin = self._nearest(text, with_second_stage=True)
            if margin > BARRED:
                margins.append((abs(margin), place))
        return [place for _, place in heapq.nsmallest(count, margins)]

    def barred_by(self, text: str) -> BarringWord | None:
        """Return the required or excluded word that keeps a text out of the topic that it is nearest to."""
        topic, _ = self._nearest(text, with_second_stage=False)
        if not topic:
            return None
        return topic.words.bar_in(text, self.language)

    def words_behind(self, text: str, count: int = 6) -> list[str]:
        """Return the text's words that speak most for the topic that it is nearest to, whether or not it fits.

        They are whole and as the text writes them. The topic's starting words come first.
        """
        topic, _ = self._nearest(text, with_second_stage=False)
        if not topic:
            return []
        language = language_in(text) or self.language
        weights = (topic.rank or topic.fit).weights
        spellings = spellings_of(text, language)
        shares = {term: value * weights.get(term, 0) for term, value in self._vector(text).items() if term in spellings}
        least = LEAST_REASON * max([0, *shares.values()])
        reasons = list(dict.fromkeys(as_written(topic.words.starting, text, language)))
        shown = {term for reason in reasons for term in terms_of(reason, language)}
        for term in sorted(shares, key=shares.__getitem__, reverse=True):
            if len(reasons) < count and shares[term] > least and term not in shown:
                reasons.append(spellings[term])
                shown.update(terms_of(spellings[term], language))
        return reasons[:count]

    def to_data(self) -> dict[str, Any]:
        return {"format": FORMAT, **to_data(self)}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        if data.get("format") not in READABLE_FORMATS:
            raise FieldmarkError("This topic model was stored by a newer Fieldmark. Upgrade, or learn it again.")
        model: Self = from_data(cls, data)
        return model

    def to_json(self) -> str:
        return json.dumps(self.to_data())

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.from_data(json.loads(text))

    def _vector(self, text: str) -> dict[str, float]:
        return unit_vector(terms_of(text, self.language), self.rarities, self.unknown_rarity)

    def _nearest(self, text: str, with_second_stage: bool) -> tuple[LearnedTopic | None, float]:
        """Return the nearest topic, and a margin: below zero if it does not fit, near zero if the verdict is close."""
        if not self.topics:
            return None, 0
        vector = self._vector(text)
        fits = [self._fit(topic, text, vector, with_second_stage) for topic in self.topics]
        if len(self.topics) == 1:
            return self.topics[0], fits[0]
        ranks = [topic.rank.score(vector) if topic.rank else fit for topic, fit in zip(self.topics, fits, strict=True)]
        best, second = heapq.nlargest(2, range(len(ranks)), key=ranks.__getitem__)
        # A tie still counts as a lead.
        lead = ranks[best] - ranks[second] + 1e-9
        return self.topics[best], min(fits[best], lead)

    def _fit(self, topic: LearnedTopic, text: str, vector: Mapping[str, float], with_second_stage: bool) -> float:
        if topic.words.bar_in(text, self.language):
            return BARRED
        mentions = topic.words.mentions_in(text, self.language)
        score = topic.fit.score(vector, mentions)
        if not vector and not mentions.presence:
            return -abs(score)
        stage = topic.second_stage
        if with_second_stage and stage and stage.lowest <= score <= stage.highest:
            found = sentences.vectors([text], self.sentence_model)
            if found:
                return score + stage.say * (stage.scorer.score(vector, mentions, found[0]) - score)
        return score
