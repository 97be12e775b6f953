"""A learned topic model, and the terms that it weighs. It is plain data, and classifies in plain Python.

Terms are stems, and pairs of characters in scripts that have no spaces.
"""

import heapq
import json
import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, Self

from crawlers.errors import FieldmarkError
from crawlers.search.terms import COMMON_WORDS, UNSPACED, guess_language, stem
from crawlers.serialization import from_data, to_data
from crawlers.topics.phrases import Bar, WordLimits

FORMAT = 1

# A story has shown its subject by then.
MAX_CHARACTERS = 5000
MAX_WORD_LENGTH = 40
# Enough for one sample, which is read again after each tick.
CACHED_TEXTS = 2500


_stem = lru_cache(maxsize=100_000)(stem)


@dataclass(frozen=True, slots=True)
class Scorer:
    """A linear function of a text's terms."""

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
    """Sorts texts into the topics that it has learned."""

    # For a text that does not show its own.
    language: str
    rarities: dict[str, float]
    unknown_rarity: float
    topics: list[LearnedTopic]
    limits: dict[str, WordLimits] = field(default_factory=dict)
    uses_sentences: bool = False

    def classify(self, text: str) -> str | None:
        """Return the name of a text's topic, or None if it fits none."""
        vector = self._vector(text)
        topic, margin = self._nearest(vector)
        if topic and vector and margin > 0 and not self.barred_by(text):
            return topic.name
        return None

    def barred_by(self, text: str) -> Bar | None:
        """Return the required or excluded word that keeps a text out of the topic that it is nearest to."""
        topic, _ = self._nearest(self._vector(text))
        if not topic or topic.name not in self.limits:
            return None
        return self.limits[topic.name].bar_in(text, language_in(text) or self.language)

    def words_behind(self, text: str, count: int = 6) -> list[str]:
        """Return the text's words that speak most for the topic that it is nearest to, whether or not it fits."""
        vector = self._vector(text)
        topic, _ = self._nearest(vector)
        if not topic:
            return []
        weights = (topic.rank or topic.fit).weights
        shares = {term: value * weights[term] for term, value in vector.items() if weights.get(term, 0) > 0}
        spellings = _spellings_of(text, self.language)
        return [spellings[term] for term in heapq.nlargest(count, shares, key=shares.__getitem__)]

    def least_sure(self, texts: Iterable[str], count: int = 10) -> list[int]:
        """Return the places of the texts that are most worth asking about, the best first."""
        margins = []
        for place, text in enumerate(texts):
            _, margin = self._nearest(self._vector(text))
            if not self.barred_by(text):
                margins.append((abs(margin), place))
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
        """Return the nearest topic, and a margin: below zero if it does not fit, near zero if the verdict is close."""
        if not self.topics:
            return None, 0
        if len(self.topics) == 1:
            return self.topics[0], self.topics[0].fit.score(vector)
        ranks = (((topic.rank or topic.fit).score(vector), place) for place, topic in enumerate(self.topics))
        (best, place), (second, _) = heapq.nlargest(2, ranks)
        nearest = self.topics[place]
        # A tie still counts as a lead.
        lead = best - second + 1e-9
        return nearest, min(nearest.fit.score(vector), lead)


@cache
def _patterns() -> tuple[Any, Any]:
    # The standard library's \w leaves out the vowel signs of Indic scripts, and so cuts their words apart.
    import regex

    letter = r"[\p{L}\p{M}]"
    return regex.compile(f"(?V1)[{letter}&&{UNSPACED}]+"), regex.compile(r"\p{L}[\p{L}\p{M}\d]*")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("İ", "i").lower()


def _split(text: str) -> tuple[list[str], list[str]]:
    """Return the words, and the runs of characters in scripts without spaces."""
    run, word = _patterns()
    text = _folded(text[:MAX_CHARACTERS])
    if text.isascii():
        return word.findall(text), []
    runs = run.findall(text)
    if runs:
        text = run.sub(" ", text)
    return word.findall(text), runs


@lru_cache(maxsize=CACHED_TEXTS)
def language_in(text: str) -> str | None:
    return guess_language(_split(text[:1000])[0])


def _counted(text: str, usual_language: str) -> Iterator[tuple[str, str, int]]:
    """Yield each term, with a word that it stands for and how often that occurs."""
    words, runs = _split(text)
    language = language_in(text) or usual_language
    for word, count in Counter(words).items():
        if 1 < len(word) <= MAX_WORD_LENGTH and word not in COMMON_WORDS[language]:
            yield _stem(word, language), word, count
    for run in runs:
        # A single ideograph is often a word; a single letter of Thai or of kana is not.
        ideographs = (character for character in run if "\u3400" <= character <= "\u9fff")
        for term in (*map("".join, pairwise(run)), *ideographs):
            yield term, term, 1


@lru_cache(maxsize=CACHED_TEXTS)
def terms_of(text: str, usual_language: str) -> Mapping[str, int]:
    """Count a text's terms. `usual_language` is for a text that does not show its own."""
    counts: dict[str, int] = {}
    for term, _, count in _counted(text, usual_language):
        counts[term] = counts.get(term, 0) + count
    return counts


def _spellings_of(text: str, usual_language: str) -> dict[str, str]:
    """Return how the text first writes each term."""
    spellings: dict[str, str] = {}
    for term, word, _ in _counted(text, usual_language):
        spellings.setdefault(term, word)
    return spellings


def unit_vector(counts: Mapping[str, int], rarities: Mapping[str, float], unknown: float) -> dict[str, float]:
    """Weigh terms by TF-IDF.

    Unknown terms add to the length, so that one known word in a foreign text counts for little.
    """
    vector = {term: (1 + math.log(count)) * rarities.get(term, unknown) for term, count in counts.items()}
    length = math.hypot(*vector.values())
    return {term: value / length for term, value in vector.items() if term in rarities}
