"""Fits the weights of one topic or of several, on a matrix of texts and terms.

numpy and scikit-learn take a second to import, so this module is imported only when there is something to fit.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.utils.extmath import randomized_svd

from crawlers.topics.model import LearnedTopic, Scorer, unit_vector

Array = NDArray[np.float64]

MAX_TERMS = 20_000
THEMES = 30
TEXTS_A_THEME = 12
# What a shared word counts for by itself, beside the themes that it belongs to.
LITERAL = 0.3
# In fewer texts than this, a term that occurs once may be all there is to go by.
FEW_TEXTS = 200

# How loosely the regression follows a text whose side is given, and one whose side is guessed.
SLACK_OF_GIVEN = 1.0
SLACK_OF_GUESSED = 3.0
# Where the border lies between the usual score outside (0) and inside (1), and where it may be moved to.
BORDER = 0.65
BORDERS = np.linspace(0.2, 1.2, 51)
# How many contradicted examples it takes to move the border by the whole of that distance.
STIFFNESS = 10
# One member, or a few unlike ones, say nothing of how new ones score. This share of their own score is assumed.
LEAST_RESEMBLANCE = 0.18
# A text must show this much of the topic even if most texts are in it.
LEAST_EVIDENCE = 0.05

ROUNDS = 2
TRUSTED_SHARE = 0.9
# A text fits if it is more like the examples than the average text is, by this share of what is usual.
LEAST_LIKENESS = 0.05


class TermMatrix:
    """The texts as a matrix of terms, with the themes that run through them (latent semantic analysis)."""

    def __init__(self, texts: Sequence[Mapping[str, int]], kept: Collection[str], least_themes: int) -> None:
        """Weigh the terms and find the themes. The terms in `kept` are known however rare they are."""
        counts = Counter(term for terms in texts for term in terms)
        common = (term for term, count in counts.most_common(MAX_TERMS) if count > 1 or len(texts) < FEW_TEXTS)
        self.unknown_rarity = math.log(len(texts) + 2)
        self.rarities = {
            term: round(math.log((len(texts) + 1) / (counts[term] + 1)) + 0.5, 3) for term in (*kept, *common)
        }
        vectorizer = DictVectorizer().fit([self.rarities])
        self.terms: list[str] = vectorizer.feature_names_
        self.matrix = vectorizer.transform(unit_vector(terms, self.rarities, self.unknown_rarity) for terms in texts)
        self.mean = self.centre(np.arange(len(texts)))
        themes = max(least_themes, min(THEMES, len(texts) // TEXTS_A_THEME))
        self._themes: Array = randomized_svd(self.matrix, min(themes, *self.matrix.shape), n_iter=4, random_state=0)[2]

    def centre(self, places: NDArray[np.intp]) -> Array:
        return np.asarray(self.matrix[places].mean(axis=0)).ravel()

    def spread(self, weights: Array) -> Array:
        """Pass each term's weight on to the terms that share its themes."""
        return LITERAL * weights + self._themes.T @ (self._themes @ weights)

    def likeness(self) -> Array:
        """Return how like each text is to each other, by the same measure as `spread`."""
        themes = self.matrix @ self._themes.T
        return np.asarray(LITERAL * (self.matrix @ self.matrix.T).toarray() + themes @ themes.T)

    def scorer(self, weights: Array, bias: float) -> Scorer:
        rounded = zip(self.terms, weights.round(5).tolist(), strict=True)
        return Scorer({term: weight for term, weight in rounded if weight}, float(bias))


def learn_single(texts: TermMatrix, inside: Sequence[int], outside: Sequence[int], likely: Sequence[int]) -> Scorer:
    """Learn one topic against everything else, however small its share.

    This is ridge regression, in which the texts in `likely` are guessed to be members, and the other unlabelled texts
    count as weak examples of the outside. They are never promoted to members: a rare topic then drifts into the nearest
    large subject.
    """
    places = np.arange(texts.matrix.shape[0])
    is_member = np.isin(places, [*inside, *likely])
    is_given = np.isin(places, [*inside, *outside])
    slack = np.where(is_given, SLACK_OF_GIVEN, SLACK_OF_GUESSED)
    # The added constant stands for the intercept.
    inverse = np.linalg.inv(texts.likeness() + 1 + np.diag(slack))
    shares = inverse @ is_member
    # Each text's score, and what it would have been as a new text.
    fitted = is_member - shares * slack
    left_out = is_member - shares / inverse.diagonal()
    low = 0 if is_member.all() else np.median(fitted[~is_member])
    distance = max(left_out[is_member].mean() - low, LEAST_RESEMBLANCE * (fitted[is_member].mean() - low), 1e-9)
    border = low + distance * _border((left_out[is_given] - low) / distance, is_member[is_given])
    return texts.scorer(texts.spread(texts.matrix.T @ shares), min(shares.sum() - border, -LEAST_EVIDENCE * distance))


def _border(scores: Array, is_member: NDArray[np.bool_]) -> float:
    """Move the border as far as the examples that contradict it are worth."""
    if is_member.sum() < 2:
        # The left-out score of an only member says nothing.
        scores = scores[~is_member]
        is_member = is_member[~is_member]
    mistakes = ((scores > BORDERS[:, None]) != is_member).sum(axis=1)
    return float(BORDERS[np.argmin(mistakes + STIFFNESS * abs(BORDERS - BORDER))])


def learn_several(
    texts: TermMatrix, examples: Mapping[str | None, Sequence[int]], unlabelled: Sequence[int]
) -> list[LearnedTopic]:
    """Learn topics against each other: the nearest centre, moved by the unlabelled texts that it is surest of.

    The examples of None compete as a topic of their own, which no text fits.
    """
    given = [np.array(places, dtype=np.intp) for places in examples.values()]
    free = np.array(unlabelled, dtype=np.intp)
    first = directions = _directions(texts, given)
    for _ in range(ROUNDS):
        directions = _directions(texts, _with_trusted(given, free, _scores(texts, directions)[free]))
    # At right angles to the average text, so that a text with few known words scores next to nothing.
    first = first - np.outer(first @ texts.mean, texts.mean) / (texts.mean @ texts.mean)
    least = LEAST_LIKENESS * np.median(_scores(texts, first).max(axis=1))
    topics = []
    for name, own, moved in zip(examples, first, directions, strict=True):
        # Going by the examples alone, since a subject that nobody named has pulled at the centres by now.
        fit = texts.scorer(own, -least) if name else Scorer({}, -1.0)
        topics.append(LearnedTopic(name or "", fit, rank=texts.scorer(moved, -moved @ texts.mean)))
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
