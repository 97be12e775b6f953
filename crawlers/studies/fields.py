"""Settled answers as further fields of a record."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from crawlers.exports.records import ExportedRecord
from crawlers.field_names import told_apart
from crawlers.studies.questions import StudyAnswers, StudyQuestion, answer_text


@dataclass(frozen=True, slots=True)
class AnswerFields:
    """What is settled about one story, by field name."""

    text: Mapping[str, str]
    types: Mapping[str, str]
    change: int
    changed_at: datetime


def by_field_name(questions: Sequence[StudyQuestion], taken: Collection[str]) -> dict[str, StudyQuestion]:
    """Name each question's field. A source that joins later may have a field of that name, and keeps it."""
    names = told_apart([*taken, *(question.name for question in questions)])
    return dict(zip(names[len(taken) :], questions, strict=True))


def answer_fields(
    questions: Mapping[str, StudyQuestion], settled: StudyAnswers, story_text: str, change: int, changed_at: datetime
) -> AnswerFields:
    texts = {name: answer_text(each, settled.get(each.id), story_text) for name, each in questions.items()}
    texts = {name: text for name, text in texts.items() if text}
    return AnswerFields(texts, {name: questions[name].field_type for name in texts}, change, changed_at)


def with_answers(record: ExportedRecord, answers: AnswerFields | None) -> ExportedRecord:
    if answers is None:
        return record
    numbers = {name: text for name, text in answers.text.items() if answers.types[name] != "text"}
    return replace(
        record,
        text={**record.text, **answers.text},
        values={**record.values, **numbers},
        types={**record.types, **answers.types},
        # So that an answer named "town" or "name" is not taken for the record's place or title.
        meanings={**record.meanings, **dict.fromkeys(answers.text, "answer")},
        change=max(record.change, answers.change),
        updated=max(record.updated, answers.changed_at),
    )
