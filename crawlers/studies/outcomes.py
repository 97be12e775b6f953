"""What the answers about one story come to: which questions are settled, and which wait for the owner."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from crawlers.studies.questions import (
    SUBJECT,
    YES,
    StudyAnswer,
    StudyAnswers,
    StudyQuestion,
    counted_answers,
    unanswered,
)

# The states of a story.
OPEN = "open"
DISPUTED = "disputed"
SETTLED = "settled"
OFF_SUBJECT = "off_subject"

# Two passages with different words are the same answer if they share this much of what either covers.
LEAST_OVERLAP = 0.5
_AROUND_WORDS = " .,;:!?'\"“”„‘’«»()。、،"


@dataclass(frozen=True, slots=True)
class StoryOutcome:
    state: str
    # By question id, that of `SUBJECT` too.
    settled: dict[str, StudyAnswer]
    # The questions that the owner can settle now. One that depends on them is not among them.
    disputed: list[str]


def outcome_of(
    questions: Sequence[StudyQuestion],
    submissions: Sequence[StudyAnswers],
    decisions: StudyAnswers,
    wanted: int,
    text: str,
) -> StoryOutcome:
    """Settle each question that the owner has decided, or on which all of `wanted` finished readers agree."""
    counted = [counted_answers(questions, answers) for answers in submissions]
    lacking = {question.id for answers in submissions for question in unanswered(questions, answers)}
    settled: dict[str, StudyAnswer] = {}
    disputed = []
    is_open = False
    for question in (SUBJECT, *questions):
        is_asked = question == SUBJECT or (settled.get(SUBJECT.id) == YES and question.applies(settled))
        if not is_asked:
            continue
        given = [answers[question.id] for answers in counted if question.id in answers]
        if question.id in decisions:
            settled[question.id] = decisions[question.id]
        elif len(counted) < wanted or (question.id in lacking and len(given) < wanted):
            is_open = True
        # A reader whom the owner has overruled was not asked, so the others' word is not enough.
        elif len(given) >= wanted and all(are_same(*pair, text) for pair in combinations(given, 2)):
            settled[question.id] = max(given, key=_extent)
        else:
            disputed.append(question.id)
    return StoryOutcome(_state_of(settled, disputed, is_open), settled, disputed)


def _state_of(settled: StudyAnswers, disputed: Sequence[str], is_open: bool) -> str:
    if is_open:
        return OPEN
    if disputed:
        return DISPUTED
    if settled[SUBJECT.id] == YES:
        return SETTLED
    return OFF_SUBJECT


def are_same(one: StudyAnswer, other: StudyAnswer, text: str) -> bool:
    if isinstance(one, list) and isinstance(other, list) and overlap_of(one, other) >= LEAST_OVERLAP:
        return True
    return compared_form(one, text) == compared_form(other, text)


def compared_form(answer: StudyAnswer, text: str) -> str | None:
    """Give a passage as its words, since a town that is named three times is one answer wherever it is marked."""
    if not isinstance(answer, list):
        return answer
    start, end = answer
    return " ".join(text[start:end].casefold().strip(_AROUND_WORDS).split())


def overlap_of(one: Sequence[int], other: Sequence[int]) -> float:
    """Give the share of two passages' characters that are in both."""
    starts, ends = zip(one, other, strict=True)
    return max(0, min(ends) - max(starts)) / (max(ends) - min(starts))


def _extent(answer: StudyAnswer) -> tuple[int, int]:
    """Rank passages that are the same answer, so that the longest counts whoever was first."""
    if not isinstance(answer, list):
        return (0, 0)
    start, end = answer
    return (end - start, -start)
