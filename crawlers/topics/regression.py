"""Learns one topic against everything else, however small its share.

A score is a weighted sum of a few signs: the mentions of the starting words, and how much a text resembles the
topic's likely members. The weights start from what holds for most topics, and the answers move them. Resemblance to
the answered texts themselves is added. Together this is Bayesian logistic regression, in its dual form.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crawlers.topics import sentences
from crawlers.topics.fitting import Array, TermMatrix
from crawlers.topics.model import LearnedTopic, Scorer, SecondStage
from crawlers.topics.phrases import TopicWords
from crawlers.topics.sampling import hash_of

Places = NDArray[np.intp]

# A score is the log odds plus this. Zero is then a chance of 0.3, which balances missed texts against wrong ones.
BORDER = 0.8
# The log odds by the mentions alone, to begin with: a constant, then presence, repetition and earliness.
FIRST_GUESS = np.array([-0.8, 0, 0.7, 3.3])


class Priors(NamedTuple):
    """The weights before any answer: a constant, the three of the mentions, then those of resemblance.

    They are mixed by how many members there are of each kind.
    """

    # For as long as there are hardly any.
    literal: list[float]
    with_words: list[float]
    without_words: list[float]


FIRST_PRIORS = Priors(
    literal=[-5.2, 5.0, 0.5, 2.6, 0],
    with_words=[-5.2, 3.0, 0.25, 2.5, 2.9],
    without_words=[-4.8, 1.5, 0.1, 2.6, 4.3],
)
SECOND_PRIORS = Priors(
    literal=[-3.9, 4.0, 0.5, 1.5, 0, 0],
    with_words=[-3.9, 2.0, 0.3, 1.5, 1.9, 1.6],
    without_words=[-3.9, 1.7, 0.3, 1.5, 2.8, 1.1],
)
# Headlines and short summaries share few words, and the sentence model reads all of them.
SHORT_PRIORS = Priors(
    literal=[-3.5, 3.6, 0.5, 1.5, 0, 0],
    with_words=[-3.5, 2.0, 0.3, 1.5, 1.0, 2.6],
    without_words=[-3.5, 1.7, 0.3, 1.5, 1.0, 3.0],
)
# How far the answers may move each weight, and how much they say of texts like them, as variances.
VARIANCES = np.array([0.5, 0.25, 0.25, 0.25, 0.8, 0.8])
VARIANCE_BY_TERMS = 16
VARIANCE_BY_SENTENCES = 12

# The priors are those of a rare topic. One without words is broad if it takes many of the texts all the same, and
# from the first of these shares to the second its log odds rise by up to BREADTH.
BROAD_SHARES = (0.07, 0.1)
BREADTH = 0.8

MAX_STEPS = 30
# One member, or a few unlike ones, say nothing of how new ones score. This share of their own score is assumed.
LEAST_RESEMBLANCE = 0.18
# A text must show something of the topic even if every answer was yes.
HIGHEST_BIAS = -0.5

# The sentence model learns from the answered texts, and from this many others: the likeliest, or a draw of those that
# score above CLOSE if they are more.
TEXTS_TO_READ = 150
CLOSE = -2.5
# It seldom changes a verdict whose first score is further from zero than this.
DECIDED = 3.0
SHORT_CHARACTERS = 200
# The openings of a few stories say little of the next one. With this many members, the model has half of the say.
FEW_MEMBERS = 6


@dataclass(frozen=True)
class TextEvidence:
    """What is known of each text before anything is learned."""

    # A constant and the mentions.
    signs: Array
    # Whether a text has a starting word, and no required or excluded word keeps it out.
    is_candidate: NDArray[np.bool_]
    answered: Places
    answers: Array
    # What is added to the log odds of a broad topic.
    breadth: float = 0

    def membership(self, log_odds: Array) -> Array:
        """Return each text's chance of being in the topic.

        Only a text with a starting word has one without an answer. A rare topic would else drift into the nearest
        large subject.
        """
        chances = _chance(log_odds) * self.is_candidate
        chances[self.answered] = self.answers
        return chances


class Resemblance(NamedTuple):
    """A linear measure that gives 0 to the usual text and 1 to the usual member."""

    # Of each text that it was learned from, as if that were new.
    values: Array
    weights: Array
    bias: float


class Adjusted(NamedTuple):
    """The weights of the signs after the answers, and what each answered text adds to the texts like it."""

    weights: Array
    shares: Array


@dataclass(frozen=True)
class FirstStage:
    """What is learned from words alone."""

    by_terms: Resemblance
    signs: Array
    # How like each text is to each answered one.
    likeness: Array
    adjusted: Adjusted
    scores: Array
    membership: Array


def learn_single(
    name: str, words: TopicWords, texts: TermMatrix, labels: Mapping[int, str | None], sentence_model: str
) -> LearnedTopic:
    """Learn a topic from its words, and from the topics that were given for some of the texts, by their places."""
    evidence = _evidence(words, texts, {place: label == name for place, label in labels.items()})
    # The members are guessed from the mentions, and then once more from all the signs.
    guessed = _first_stage(texts, evidence, evidence.membership(evidence.signs @ FIRST_GUESS))
    if not evidence.is_candidate.any():
        evidence = replace(evidence, breadth=_breadth(guessed.scores, evidence.answered))
    first = _first_stage(texts, evidence, guessed.membership)
    fit = _scorer(texts, evidence.answered, first.adjusted, first.by_terms)
    return LearnedTopic(name, fit, words=words, second_stage=_second_stage(texts, evidence, first, sentence_model))


def _first_stage(texts: TermMatrix, evidence: TextEvidence, membership: Array) -> FirstStage:
    answered = evidence.answered
    by_terms = _resemblance_by_terms(texts, membership)
    signs = np.column_stack([evidence.signs, by_terms.values])
    likeness = VARIANCE_BY_TERMS * texts.likeness(answered)
    prior = _prior(FIRST_PRIORS, evidence, membership)
    adjusted = _adjusted(prior, signs[answered], likeness[answered], evidence.answers)
    scores = signs @ adjusted.weights + likeness @ adjusted.shares
    return FirstStage(by_terms, signs, likeness, adjusted, scores, evidence.membership(scores - BORDER))


def _second_stage(
    texts: TermMatrix, evidence: TextEvidence, first: FirstStage, sentence_model: str
) -> SecondStage | None:
    """Learn again with one more sign, the resemblance of sentence vectors, if the model is at hand."""
    answered = evidence.answered
    lowest = min(float(np.sort(first.scores)[-TEXTS_TO_READ:][0]), CLOSE)
    plausible = np.flatnonzero(first.scores >= lowest).tolist()
    # By their hash, so that after an answer most of them have been read before.
    drawn = sorted(plausible, key=lambda place: hash_of(texts.texts[place]))[:TEXTS_TO_READ]
    read = np.union1d(np.array(drawn, dtype=np.intp), answered)
    membership = first.membership[read]
    has_both_sides = membership.sum() > 0 and (1 - membership).sum() >= 1
    vectors = np.array(sentences.vectors([texts.texts[place] for place in read], sentence_model))
    if not has_both_sides or not len(vectors):
        return None

    centre = vectors.mean(axis=0)
    by_sentences = _resemblance_by_sentences(vectors - centre, membership)
    rows = np.searchsorted(read, answered)
    answered_vectors = vectors[rows] - centre
    are_short = np.median([len(text) for text in texts.texts]) < SHORT_CHARACTERS
    adjusted = _adjusted(
        _prior(SHORT_PRIORS if are_short else SECOND_PRIORS, evidence, first.membership),
        np.column_stack([first.signs[answered], by_sentences.values[rows]]),
        first.likeness[answered] + VARIANCE_BY_SENTENCES * answered_vectors @ answered_vectors.T,
        evidence.answers,
    )
    resemblance = adjusted.weights[-1]
    weights = resemblance * by_sentences.weights + VARIANCE_BY_SENTENCES * adjusted.shares @ answered_vectors
    scorer = _scorer(texts, answered, adjusted, first.by_terms)
    bias = float(scorer.bias + resemblance * by_sentences.bias - weights @ centre)
    scorer = replace(scorer, bias=bias, sentence_weights=weights.round(5).tolist())
    if are_short:
        return SecondStage(scorer, lowest, DECIDED)
    members = float(first.membership.sum())
    return SecondStage(scorer, max(lowest, -DECIDED), DECIDED, say=members / (members + FEW_MEMBERS))


def _evidence(words: TopicWords, texts: TermMatrix, answers: Mapping[int, bool]) -> TextEvidence:
    signs = [[1, *words.mentions_in(text, texts.language)] for text in texts.texts]
    is_candidate = [words.point_to(text, texts.language) for text in texts.texts]
    answered = sorted(answers)
    given = np.array([answers[place] for place in answered], dtype=float)
    return TextEvidence(np.array(signs, dtype=float), np.array(is_candidate), np.array(answered, dtype=np.intp), given)


def _prior(priors: Priors, evidence: TextEvidence, membership: Array) -> Array:
    with_words = membership[evidence.is_candidate].sum()
    counts = [evidence.is_candidate.any(), with_words, membership.sum() - with_words]
    prior: Array = np.average(np.array(priors), axis=0, weights=counts)
    prior[0] += evidence.breadth
    return prior


def _breadth(scores: Array, answered: Places) -> float:
    """Go by the unanswered texts that are taken, since a person ticks far more members than chance would bring."""
    share = np.delete(scores > 0, answered).sum() / len(scores)
    return float(np.interp(share, BROAD_SHARES, (0, BREADTH)))


def _resemblance_by_terms(texts: TermMatrix, membership: Array) -> Resemblance:
    """Fit the chances of membership by ridge regression, which finds what sets the members apart from their like."""
    shares, fitted, left_out = texts.ridge(membership)
    is_outside = membership < 0.5
    usual = np.median(left_out[is_outside]) if is_outside.any() else 0
    return _scaled(
        texts.spread(texts.matrix.T @ shares), shares.sum() - usual, fitted - usual, left_out - usual, membership
    )


def _resemblance_by_sentences(vectors: Array, membership: Array) -> Resemblance:
    """Take the direction from the centre of the other texts to that of the members."""
    outside = (1 - membership) / (1 - membership).sum()
    shares = membership / membership.sum() - outside
    weights = shares @ vectors
    fitted = vectors @ weights
    left_out = fitted - shares * (vectors * vectors).sum(axis=1)
    usual = left_out @ outside
    return _scaled(weights, -usual, fitted - usual, left_out - usual, membership)


def _scaled(weights: Array, bias: float, fitted: Array, left_out: Array, membership: Array) -> Resemblance:
    usual_member = np.average(left_out, weights=membership)
    unit = max(usual_member, LEAST_RESEMBLANCE * np.average(fitted, weights=membership), 1e-6)
    # Where that share was assumed, the members are lifted to it.
    values = (left_out + membership * (unit - usual_member)) / unit
    return Resemblance(values, weights / unit, float(bias / unit))


def _adjusted(prior: Array, signs: Array, likeness: Array, answers: Array) -> Adjusted:
    """Find the likeliest weights, given the answered texts, by Newton's method."""
    variances = VARIANCES[: len(prior)]
    covariance = (signs * variances) @ signs.T + likeness
    expected = signs @ prior - BORDER
    shares = np.zeros(len(answers))
    for _ in range(MAX_STEPS):
        chances = _chance(expected + covariance @ shares)
        curvature = np.eye(len(answers)) + (chances * (1 - chances))[:, None] * covariance
        step = np.linalg.solve(curvature, answers - chances - shares)
        largest_change = abs(covariance @ step).max(initial=0)
        # A long step would overshoot.
        shares += step / max(1, largest_change / 2)
        if largest_change < 0.01:
            break
    return Adjusted(prior + variances * (shares @ signs), shares)


def _scorer(texts: TermMatrix, answered: Places, adjusted: Adjusted, by_terms: Resemblance) -> Scorer:
    constant, *mention_weights, resemblance = adjusted.weights[:5].tolist()
    weights = resemblance * by_terms.weights + VARIANCE_BY_TERMS * texts.spread(
        texts.matrix[answered].T @ adjusted.shares
    )
    return texts.scorer(weights, min(constant + resemblance * by_terms.bias, HIGHEST_BIAS), mention_weights)


def _chance(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))))
