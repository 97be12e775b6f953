"""Settled answers over time: what each question's answers add up to in each period."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from crawlers.search.trends import EARLIEST, LATEST, Period, periods_over
from crawlers.studies.questions import NUMBER, PASSAGE, StudyAnswer, StudyAnswers, StudyQuestion

# What a number or a passage counts as, since those are not told apart.
STATED = "stated"


@dataclass(slots=True)
class PeriodAnswers:
    period: Period
    # Stories by their answer: an option, `STATED`, or None if they do not say.
    counts: Counter[str | None] = field(default_factory=Counter)
    # Of the numbers.
    total: Decimal = Decimal(0)

    @property
    def average(self) -> Decimal | None:
        if not self.counts[STATED]:
            return None
        return self.total / self.counts[STATED]

    def add(self, question: StudyQuestion, answer: StudyAnswer) -> None:
        if answer is None:
            self.counts[None] += 1
        elif question.kind in (NUMBER, PASSAGE):
            self.counts[STATED] += 1
        else:
            self.counts[str(answer)] += 1
        if question.kind == NUMBER and answer is not None:
            self.total += Decimal(str(answer))


def answers_over_time(
    questions: Sequence[StudyQuestion], stories: Iterable[tuple[date, StudyAnswers]]
) -> dict[str, list[PeriodAnswers]]:
    """Count stories' settled answers by question id. All questions get the same periods, to be comparable."""
    dated = [(min(max(day, EARLIEST), LATEST), settled) for day, settled in stories]
    if not dated:
        return {}
    days = [day for day, _ in dated]
    periods = periods_over(Period(min(days), max(days)))
    beginnings = [period.first for period in periods]
    counted = {question.id: [PeriodAnswers(period) for period in periods] for question in questions}
    for day, settled in dated:
        place = bisect_right(beginnings, day) - 1
        for question in questions:
            if question.id in settled:
                counted[question.id][place].add(question, settled[question.id])
    return counted
