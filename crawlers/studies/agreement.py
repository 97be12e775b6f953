"""How far a study's readers agree on each question, as Krippendorff's alpha.

Alpha is one less the ratio of two disagreements: that between the answers about one story, and that between all answers
whatever their story, which is what chance would give. Only stories with at least two answers count. The second is
found from totals and not pair by pair, so the time grows with the number of answers.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from math import comb, fsum
from statistics import fmean
from typing import NamedTuple

from crawlers.studies.outcomes import are_same, compared_form
from crawlers.studies.questions import (
    NUMBER,
    PASSAGE,
    SUBJECT,
    StudyAnswer,
    StudyAnswers,
    StudyQuestion,
    counted_answers,
)

# Krippendorff's thresholds: for relying on the answers, and for drawing tentative conclusions.
RELIABLE = 0.8
TENTATIVE = 0.667
# Below this, one more story can move alpha across a threshold.
FEW_STORIES = 30


@dataclass(frozen=True, slots=True)
class ReaderAgreement:
    # Those with at least two answers.
    stories: int = 0
    # The share of a story's pairs of readers that gave the same answer, averaged over the stories.
    share: float | None = None
    # None without stories, or if all answers are one and the same, which leaves chance nothing to disagree on.
    alpha: float | None = None
    # "The story does not say" is on no scale, so a number's alpha leaves it out. This is the agreement on whether the
    # story gives a number at all, if any reader thought not.
    on_saying: "ReaderAgreement | None" = None

    @property
    def strength(self) -> str:
        """Judge alpha as it is shown, so that 0.800 is never called less than reliable."""
        if self.alpha is None:
            return "undefined"
        if round(self.alpha, 3) >= RELIABLE:
            return "reliable"
        if round(self.alpha, 3) >= TENTATIVE:
            return "tentative"
        return "unreliable"

    @property
    def rests_on_few(self) -> bool:
        return self.stories < FEW_STORIES


class _Unit(NamedTuple):
    """The answers to one question about one story, in the form in which they are compared."""

    values: list[str | None]
    # Pairs of passages that have different words, and overlap enough to be the same answer.
    overlapping: int = 0


def measure_agreement(
    questions: Sequence[StudyQuestion], stories: Iterable[tuple[str, Sequence[StudyAnswers]]]
) -> dict[StudyQuestion, ReaderAgreement]:
    """Measure `SUBJECT` and each question, from each story's text and the finished answers of its readers.

    A reader who was not asked a question is missing there. What led to that counts as a disagreement only once, at the
    earlier question.
    """
    units: list[tuple[StudyQuestion, list[_Unit]]] = [(question, []) for question in (SUBJECT, *questions)]
    for text, submissions in stories:
        counted = [counted_answers(questions, answers) for answers in submissions]
        for question, found in units:
            given = [answers[question.id] for answers in counted if question.id in answers]
            if len(given) > 1:
                found.append(_unit_of(question, given, text))
    return {
        question: _number_agreement(found) if question.kind == NUMBER else _nominal_agreement(found)
        for question, found in units
    }


def _unit_of(question: StudyQuestion, given: Sequence[StudyAnswer], text: str) -> _Unit:
    values = [compared_form(answer, text) for answer in given]
    if question.kind != PASSAGE or len(set(values)) == 1:
        return _Unit(values)
    disputed = sum(not are_same(one, other, text) for one, other in combinations(given, 2))
    return _Unit(values, overlapping=_differing_pairs(values) - disputed)


def _nominal_agreement(units: Sequence[_Unit]) -> ReaderAgreement:
    """Measure answers that are either the same or not. "The story does not say" is an answer like any other."""
    if not units:
        return ReaderAgreement()
    values = [unit.values for unit in units]
    within = [_differing_pairs(unit.values) - unit.overlapping for unit in units]
    overall = _differing_pairs(list(chain.from_iterable(values))) - sum(unit.overlapping for unit in units)
    share = fmean(1 - count / comb(len(given), 2) for given, count in zip(values, within, strict=True))
    return ReaderAgreement(len(units), share, _alpha(values, within, overall))


def _number_agreement(units: Sequence[_Unit]) -> ReaderAgreement:
    """Measure numbers, which differ by the square of their distance."""
    said = [[value for value in unit.values if value is not None] for unit in units]
    said = [values for values in said if len(values) > 1]
    numbers = [list(map(float, values)) for values in said]
    overall = _squared_distances(list(chain.from_iterable(numbers)))
    alpha = _alpha(numbers, list(map(_squared_distances, numbers)), overall)
    agreement = replace(_nominal_agreement([_Unit([*values]) for values in said]), alpha=alpha)
    if not any(None in unit.values for unit in units):
        return agreement
    saying = [_Unit([None if value is None else "a number" for value in unit.values]) for unit in units]
    return replace(agreement, on_saying=_nominal_agreement(saying))


def _alpha(units: Sequence[Sequence[object]], within: Sequence[float], overall: float) -> float | None:
    """Give alpha from the differences summed over the pairs within each unit, and over all pairs of values."""
    if not overall:
        return None
    observed = fsum(difference / (len(unit) - 1) for unit, difference in zip(units, within, strict=True))
    return 1 - (sum(map(len, units)) - 1) * observed / overall


def _differing_pairs(values: Sequence[str | None]) -> int:
    # Most stories are of this kind, and counting is slow.
    if len(set(values)) == 1:
        return 0
    return comb(len(values), 2) - sum(comb(count, 2) for count in Counter(values).values())


def _squared_distances(numbers: Sequence[float]) -> float:
    """Sum them over all pairs, by way of the distances from the mean."""
    # The mean of equal numbers can differ from them in its last digit.
    if len(set(numbers)) < 2:
        return 0
    mean = fmean(numbers)
    return len(numbers) * fsum((number - mean) ** 2 for number in numbers)
