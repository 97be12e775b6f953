"""Changing a study's questions: what a sound list is, and what a change would do to the answers that exist."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from crawlers.errors import FieldmarkError
from crawlers.field_names import told_apart
from crawlers.patterns.marks import check_field_name
from crawlers.studies.entries import NOT_SAID
from crawlers.studies.questions import CHOICE, StudyAnswer, StudyAnswers, StudyQuestion, counted_answers

MOST_QUESTIONS = 60
MOST_CHOICES = 100
NAME_WORDS = 3
LONGEST_PROPOSED_NAME = 30

# Words that a proposed name does without. In other languages it is merely less apt.
_FILLERS = re.compile(
    "a|an|any|anybody|anyone|are|article|at|be|been|by|did|do|does|for|from|had|has|have|how|in|is|it|its|many|mark|"
    "much|of|on|or|passage|say|says|story|that|the|there|this|to|was|were|what|which"
)
_WITHIN_WORDS = re.compile("['’]")
# All of Unicode's letters and their marks stay, which `\w` would cut apart.
_BETWEEN_WORDS = re.compile(r"[\x00-/:-@\[-`{-¿\u2000-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff20؟،।]+")


def propose_name(wording: str, taken: Collection[str]) -> str:
    """Make a field's name of a question's telling words: "Was anyone hurt?" gives "hurt"."""
    words = _BETWEEN_WORDS.sub(" ", _WITHIN_WORDS.sub("", wording.lower())).split()
    words = [word for word in words if word.isprintable()]
    telling = [word for word in words if not _FILLERS.fullmatch(word)] or words or ["answer"]
    stem = "_".join(telling[:NAME_WORDS])[:LONGEST_PROPOSED_NAME].rstrip("_")
    name = stem
    number = 1
    while _is_among(name, taken):
        number += 1
        name = f"{stem}_{number}"
    return name


def check_name(name: str, taken: Collection[str]) -> None:
    check_field_name(name)
    if _is_among(name, taken):
        raise FieldmarkError(f"The records or another question have a field “{name}” already. Choose another name.")


def _is_among(name: str, taken: Collection[str]) -> bool:
    return name.casefold() in {other.casefold() for other in taken}


def with_choices(question: StudyQuestion, entered: Sequence[tuple[str, str]]) -> StudyQuestion:
    """Give a question other choices, each as (its stored form, its wording). A new one has no stored form yet."""
    wordings = [wording for _, wording in entered]
    for position, wording in enumerate(wordings):
        if _is_among(wording, wordings[:position]):
            raise FieldmarkError(f"The choice “{wording}” is there twice.")
    by_wording = {wording: stored for stored, wording in question.labels.items() if stored in question.choices}
    # A wording that is there already keeps its answers, also if it was typed into another box to change the order.
    kept = {wording: by_wording[wording] for wording in wordings if wording in by_wording}
    for stored, wording in entered:
        if wording not in kept and stored in question.choices and stored not in kept.values():
            kept[wording] = stored
    new = [wording for wording in wordings if wording not in kept]
    taken = [NOT_SAID, *question.choices]
    kept.update(zip(new, told_apart([*taken, *new])[len(taken) :], strict=True))
    reworded = {stored: wording for wording, stored in kept.items() if stored != wording}
    return replace(question, choices=tuple(kept[wording] for wording in wordings), reworded=reworded)


def check_questions(questions: Sequence[StudyQuestion]) -> None:
    """Refuse a list in which a question is there twice, lacks choices, or depends on what does not come before it."""
    if len(questions) > MOST_QUESTIONS:
        raise FieldmarkError(f"There can be at most {MOST_QUESTIONS} questions.")
    by_id = {question.id: question for question in questions}
    earlier: list[StudyQuestion] = []
    for question in questions:
        if question.kind == CHOICE and not 2 <= len(question.choices) <= MOST_CHOICES:
            raise FieldmarkError(f"“{question.wording}” needs from 2 to {MOST_CHOICES} choices.")
        if any(other.wording == question.wording and _condition(other) == _condition(question) for other in earlier):
            raise FieldmarkError(f"“{question.wording}” is asked already.")
        if question.depends_on:
            _check_condition(question, by_id.get(question.depends_on), earlier)
        earlier.append(question)


def _check_condition(question: StudyQuestion, parent: StudyQuestion | None, earlier: Sequence[StudyQuestion]) -> None:
    if parent is None:
        raise FieldmarkError(f"“{question.wording}” depends on a question that would be gone. Change that first.")
    if parent not in earlier:
        raise FieldmarkError(f"“{question.wording}” depends on “{parent.wording}”, so it has to come after it.")
    if not question.only_if or not set(question.only_if) <= set(parent.options):
        raise FieldmarkError(
            f"“{question.wording}” depends on an answer that “{parent.wording}” would lack. Change that first."
        )


def _condition(question: StudyQuestion) -> tuple[str, frozenset[str]]:
    return question.depends_on, frozenset(question.only_if)


def changes_what_is_asked(before: Sequence[StudyQuestion], after: Sequence[StudyQuestion]) -> bool:
    """Tell whether a story can have another outcome. Wordings, names and the order make no difference to it."""
    return _conditions(before) != _conditions(after)


def may_drop_answers(before: Sequence[StudyQuestion], after: Sequence[StudyQuestion]) -> bool:
    return not _conditions(before) <= _conditions(after)


def _conditions(questions: Sequence[StudyQuestion]) -> set[tuple[str, tuple[str, frozenset[str]]]]:
    return {(question.id, _condition(question)) for question in questions}


def count_dropped(
    before: Sequence[StudyQuestion], after: Sequence[StudyQuestion], submissions: Iterable[StudyAnswers]
) -> int:
    """Count the answers whose question would be gone, or would no longer be asked there."""
    removed = {question.id for question in before} - {question.id for question in after}
    if removed:
        return sum(len(removed & answers.keys()) for answers in submissions)
    return sum(
        len(counted_answers(before, answers).keys() - counted_answers(after, answers).keys()) for answers in submissions
    )


def count_given(question: StudyQuestion, submissions: Iterable[StudyAnswers]) -> Counter[str | None]:
    """Count a question's answers by option. Those that are none of its options count under None."""
    given: Iterable[StudyAnswer] = (answers[question.id] for answers in submissions if question.id in answers)
    return Counter(str(answer) if answer in question.options else None for answer in given)
