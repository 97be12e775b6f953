"""Answers as a form holds them. An entry is the text of one question's input, which may not be an answer yet."""

import re
from collections.abc import Mapping, Sequence

from crawlers.errors import FieldmarkError
from crawlers.studies.questions import (
    NO,
    PASSAGE,
    SUBJECT,
    StudyAnswer,
    StudyAnswers,
    StudyQuestion,
    answer_text,
    asked,
    check_answer,
)

# By question id, that of `SUBJECT` too. A blank one is as none.
Entries = Mapping[str, str]

# The entry for "The story does not say".
NOT_SAID = "__not_said__"

_PASSAGE_ENTRY = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


def read_entries(
    questions: Sequence[StudyQuestion], entries: Entries, story_text: str
) -> tuple[dict[str, StudyAnswer], dict[str, str]]:
    """Give the answers to the questions that are asked, and for each of those that has none, a sentence."""
    if entries.get(SUBJECT.id) == NO:
        return {SUBJECT.id: NO}, {}
    answers: dict[str, StudyAnswer] = {}
    problems = {}
    for question in asked(questions, entries):
        try:
            answers[question.id] = read_entry(question, entries.get(question.id, ""), story_text)
        except FieldmarkError as error:
            problems[question.id] = str(error)
    return answers, problems


def read_entry(question: StudyQuestion, entry: str, story_text: str) -> StudyAnswer:
    if not entry.strip():
        raise FieldmarkError(f"“{question.wording}” has no answer yet.")
    if entry == NOT_SAID:
        return check_answer(question, None, story_text)
    ends = _PASSAGE_ENTRY.fullmatch(entry)
    if ends and question.kind == PASSAGE:
        return check_answer(question, [int(ends[1]), int(ends[2])], story_text)
    return check_answer(question, entry, story_text)


def entries_of(answers: StudyAnswers) -> dict[str, str]:
    return {question_id: entry_of(answer) for question_id, answer in answers.items()}


def entry_of(answer: StudyAnswer) -> str:
    if answer is None:
        return NOT_SAID
    if isinstance(answer, list):
        start, end = answer
        return f"{start}-{end}"
    return answer


def entry_in_words(question: StudyQuestion, entry: str, story_text: str) -> str:
    """Write an entry as screens show it. It must be an answer, or blank."""
    if entry == NOT_SAID:
        return "The story does not say"
    if entry and question.kind == PASSAGE:
        return f"“{answer_text(question, read_entry(question, entry, story_text), story_text)}”"
    return question.labels.get(entry, entry)
