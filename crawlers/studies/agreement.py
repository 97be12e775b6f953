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

from crawlers.studies.outcomes import are_same
from crawlers.studies.questions import NUMBER, SUBJECT, StudyAnswer, StudyAnswers, StudyQuestion, counted_answers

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


def measure_agreement(
    questions: Sequence[StudyQuestion], stories: Iterable[Sequence[StudyAnswers]]
) -> dict[StudyQuestion, ReaderAgreement]:
    """Measure `SUBJECT` and each question, from the finished answers of each story's readers.

    A reader who was not asked a question is missing there. What led to that counts as a disagreement only once, at the
    earlier question.
    """
    given: dict[str, list[list[StudyAnswer]]] = {question.id: [] for question in (SUBJECT, *questions)}
    for submissions in stories:
        counted = [counted_answers(questions, answers) for answers in submissions]
        for question_id, units in given.items():
            units.append([answers[question_id] for answers in counted if question_id in answers])
    measured = {}
    for question in (SUBJECT, *questions):
        measure = _number_agreement if question.kind == NUMBER else nominal_agreement
        measured[question] = measure(given[question.id])
    return measured


def nominal_agreement(units: Iterable[Sequence[StudyAnswer]]) -> ReaderAgreement:
    """Measure answers that are either the same or not. "The story does not say" is an answer like any other.

    Two passages are the same where settling takes them so, and never if they are of different stories.
    """
    pairable = [unit for unit in units if len(unit) > 1]
    if not pairable:
        return ReaderAgreement()
    values = list(chain.from_iterable(pairable))
    totals = Counter(value for value in values if not isinstance(value, list))
    differing_overall = comb(len(values), 2) - sum(comb(total, 2) for total in totals.values())
    differing = []
    for unit in pairable:
        same = [one for one, other in combinations(unit, 2) if are_same(one, other)]
        differing.append(comb(len(unit), 2) - len(same))
        differing_overall -= sum(isinstance(value, list) for value in same)
    share = fmean(1 - count / comb(len(unit), 2) for unit, count in zip(pairable, differing, strict=True))
    return ReaderAgreement(len(pairable), share, _alpha(pairable, differing, differing_overall))


def interval_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """Give alpha for numbers, which differ by the square of their distance."""
    pairable = [unit for unit in units if len(unit) > 1]
    overall = _squared_distances(list(chain.from_iterable(pairable)))
    return _alpha(pairable, [_squared_distances(unit) for unit in pairable], overall)


def _number_agreement(units: Sequence[Sequence[StudyAnswer]]) -> ReaderAgreement:
    numbers = [[value for value in unit if isinstance(value, str)] for unit in units]
    agreement = replace(nominal_agreement(numbers), alpha=interval_alpha(list(map(float, unit)) for unit in numbers))
    if not any(None in unit for unit in units if len(unit) > 1):
        return agreement
    saying = ([None if value is None else "says" for value in unit] for unit in units)
    return replace(agreement, on_saying=nominal_agreement(saying))


def _alpha(units: Sequence[Sequence[object]], within: Sequence[float], overall: float) -> float | None:
    """Give alpha from the differences summed over the pairs within each unit, and over all pairs of values."""
    if not overall:
        return None
    observed = fsum(difference / (len(unit) - 1) for unit, difference in zip(units, within, strict=True))
    return 1 - (sum(map(len, units)) - 1) * observed / overall


def _squared_distances(numbers: Sequence[float]) -> float:
    """Sum them over all pairs, by way of the distances from the mean."""
    # The mean of equal numbers can differ from them in its last digit.
    if len(set(numbers)) < 2:
        return 0
    mean = fmean(numbers)
    return len(numbers) * fsum((number - mean) ** 2 for number in numbers)
