"""What was learned: a weight for each term. It is plain data, and classifies in plain Python."""

import heapq
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from crawlers.errors import FieldmarkError
from crawlers.serialization import from_data, to_data
from crawlers.topics.terms import spellings_of, terms_of, unit_vector

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Scorer:
    weights: dict[str, float]
    bias: float

    def score(self, vector: Mapping[str, float]) -> float:
        return self.bias + sum(value * self.weights.get(term, 0) for term, value in vector.items())


@dataclass(frozen=True, slots=True)
class LearnedTopic:
    name: str
    # Above zero for a text that fits.
    fit: Scorer
    # Among several topics, the highest is the only one that a text can get.
    rank: Scorer | None = None


@dataclass(frozen=True, slots=True)
class TopicModel:
    # For a text that does not show its own.
    language: str
    rarities: dict[str, float]
    unknown_rarity: float
    topics: list[LearnedTopic]

    def classify(self, text: str) -> str | None:
        vector = self._vector(text)
        topic, margin = self._nearest(vector)
        return topic.name if topic and vector and margin > 0 else None

    def words_behind(self, text: str, count: int = 6) -> list[str]:
        """The text's words that speak most for the topic that it is nearest to, whether or not it fits."""
        vector = self._vector(text)
        topic, _ = self._nearest(vector)
        weights = (topic.rank or topic.fit).weights if topic else {}
        shares = {term: value * weights[term] for term, value in vector.items() if weights.get(term, 0) > 0}
        spellings = spellings_of(text, self.language)
        return [spellings[term] for term in heapq.nlargest(count, shares, key=shares.__getitem__)]

    def least_sure(self, texts: Iterable[str], count: int = 10) -> list[int]:
        """The places of the texts that are most worth asking about, the best first."""
        margins = ((abs(self._nearest(self._vector(text))[1]), place) for place, text in enumerate(texts))
        return [place for _, place in heapq.nsmallest(count, margins)]

    def to_data(self) -> dict[str, Any]:
        return {"format": FORMAT, **to_data(self)}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        if data.get("format") != FORMAT:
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

    def _nearest(self, vector: Mapping[str, float]) -> tuple[LearnedTopic | None, float]:
        """With a margin that is below zero if it does not fit, and near zero if the verdict is close."""
        if len(self.topics) < 2:
            return next(((topic, topic.fit.score(vector)) for topic in self.topics), (None, 0))
        ranks = (((topic.rank or topic.fit).score(vector), place) for place, topic in enumerate(self.topics))
        (best, place), (second, _) = heapq.nlargest(2, ranks)
        return self.topics[place], min(self.topics[place].fit.score(vector), best - second + 1e-9)
