"""A matrix of texts and terms, and the fitting on it of several topics that share the texts among them.

numpy and scikit-learn take a second to import, so this module is imported only when there is something to fit.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.utils.extmath import randomized_svd

from crawlers.topics.model import LearnedTopic, Scorer
from crawlers.topics.phrases import TopicWords
from crawlers.topics.terms import terms_of, unit_vector

Array = NDArray[np.float64]

MAX_TERMS = 20_000
THEMES = 30
TEXTS_A_THEME = 12
# What a shared word counts for by itself, beside the themes that it belongs to.
LITERAL = 0.3
# In fewer texts than this, a term that occurs once may be all there is to go by.
FEW_TEXTS = 200

# How loosely the ridge regression follows each text.
SLACK = 3.0

ROUNDS = 4
TRUSTED_SHARE = 0.9
# A text fits if it is more like the examples than the average text is, by this share of what is usual.
LEAST_LIKENESS = 0.04


class TermMatrix:
    """The texts as a matrix of terms, with the themes that run through them (latent semantic analysis)."""

    def __init__(self, texts: Sequence[str], language: str, least_themes: int) -> None:
        self.texts = texts
        self.language = language
        counted = [terms_of(text, language) for text in texts]
        counts = Counter(term for terms in counted for term in terms)
        commonest = counts.most_common(MAX_TERMS)
        common = [term for term, count in commonest if count > 1]
        if len(texts) < FEW_TEXTS or not common:
            common = [term for term, _ in commonest]
        self.unknown_rarity = math.log(len(texts) + 2)
        self.rarities = {term: round(math.log((len(texts) + 1) / (counts[term] + 1)) + 0.5, 3) for term in common}
        vectorizer = DictVectorizer().fit([self.rarities])
        self.terms: list[str] = vectorizer.feature_names_
        self.matrix = vectorizer.transform(unit_vector(terms, self.rarities, self.unknown_rarity) for terms in counted)
        self.mean = self.centre(np.arange(len(texts)))
        themes = max(least_themes, min(THEMES, len(texts) // TEXTS_A_THEME))
        self._themes: Array = randomized_svd(self.matrix, min(themes, *self.matrix.shape), n_iter=4, random_state=0)[2]

    def centre(self, places: NDArray[np.intp]) -> Array:
        return np.asarray(self.matrix[places].mean(axis=0)).ravel()

    def spread(self, weights: Array) -> Array:
        """Pass each term's weight on to the terms that share its themes."""
        return LITERAL * weights + self._themes.T @ (self._themes @ weights)

    def likeness(self, places: NDArray[np.intp]) -> Array:
        """Return how like each text is to each of some, by the same measure as `spread`."""
        themes = self.matrix @ self._themes.T
        return np.asarray(LITERAL * (self.matrix @ self.matrix[places].T).toarray() + themes @ themes[places].T)

    def ridge(self, targets: Array) -> tuple[Array, Array, Array]:
        """Fit a ridge regression. Return each text's share in it, its score, and what it would score as a new text."""
        shares = self._inverse @ targets
        return shares, targets - shares * SLACK, targets - shares / self._inverse.diagonal()

    @cached_property
    def _inverse(self) -> Array:
        count = len(self.texts)
        # The added constant stands for the intercept.
        return np.asarray(np.linalg.inv(self.likeness(np.arange(count)) + 1 + SLACK * np.eye(count)))

    def scorer(self, weights: Array, bias: float, mention_weights: Sequence[float] = ()) -> Scorer:
        rounded = zip(self.terms, weights.round(5).tolist(), strict=True)
        return Scorer({term: weight for term, weight in rounded if weight}, float(bias), list(mention_weights))


@lru_cache(maxsize=1)
def term_matrix(texts: tuple[str, ...], language: str, least_themes: int) -> TermMatrix:
    """Keep the last matrix, since it takes most of the time and the next answer needs the same one."""
    return TermMatrix(texts, language, least_themes)


def learn_several(
    texts: TermMatrix, labels: Mapping[int, str | None], words: Mapping[str, TopicWords]
) -> list[LearnedTopic]:
    """Learn topics against each other: the nearest centre, moved by the unlabelled texts that it is surest of.

    The examples of None compete as a topic of their own, which no text fits.
    """
    names = list(dict.fromkeys(labels.values()))
    given = [np.array([place for place in labels if labels[place] == name]) for name in names]
    free = np.setdiff1d(np.arange(len(texts.texts)), list(labels))
    first = directions = _directions(texts, given)
    for _ in range(ROUNDS):
        directions = _directions(texts, _with_trusted(given, free, _scores(texts, directions)[free]))
    # At right angles to the average text, so that a text with few known words scores next to nothing.
    first = first - np.outer(first @ texts.mean, texts.mean) / (texts.mean @ texts.mean)
    least = LEAST_LIKENESS * np.median(_scores(texts, first).max(axis=1))
    topics = []
    for name, own, moved in zip(names, first, directions, strict=True):
        # Going by the examples alone, since a subject that nobody named has pulled at the centres by now.
        fit = texts.scorer(own, -least) if name else Scorer({}, -1.0)
        rank = texts.scorer(moved, -moved @ texts.mean)
        topics.append(LearnedTopic(name or "", fit, rank, words[name] if name else TopicWords()))
    return topics


def _with_trusted(given: list[NDArray[np.intp]], free: NDArray[np.intp], scores: Array) -> list[NDArray[np.intp]]:
    """Add to each topic's examples the unlabelled texts that it wins, but for those won most narrowly."""
    ordered = np.sort(scores, axis=1)
    surest_first = np.argsort(ordered[:, -2] - ordered[:, -1], kind="stable")
    winners = scores.argmax(axis=1)[surest_first]
    groups = []
    for number, places in enumerate(given):
        won = free[surest_first][winners == number]
        trusted = won[: int(TRUSTED_SHARE * len(won))]
        groups.append(np.concatenate([places, trusted]))
    return groups


def _directions(texts: TermMatrix, groups: Sequence[NDArray[np.intp]]) -> Array:
    directions = np.array([texts.spread(texts.centre(places) - texts.mean) for places in groups])
    return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-9))


def _scores(texts: TermMatrix, directions: Array) -> Array:
    return np.asarray(texts.matrix @ directions.T - directions @ texts.mean)
