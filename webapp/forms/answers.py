"""The inputs in which a study's questions are answered. `reading/question.html` draws one."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.http import QueryDict

from crawlers.studies.entries import NOT_SAID, Entries
from crawlers.studies.questions import YES_OR_NO, StudyQuestion

PREFIX = "answer-"
# No answer is this long, and what is typed is stored before it is checked.
LONGEST_ENTRY = 1000


@dataclass(frozen=True, slots=True)
class QuestionInput:
    question: StudyQuestion
    entry: str
    problem: str
    is_fixed: bool

    not_said = NOT_SAID

    @property
    def name(self) -> str:
        return PREFIX + self.question.id

    @property
    def only_if(self) -> str:
        return json.dumps(self.question.only_if)

    @property
    def options(self) -> list[tuple[str, str, str]]:
        """List the value, the label and the key of each."""
        labels = self.question.labels.items()
        if self.question.kind == YES_OR_NO:
            return [(option, label, label[0]) for option, label in labels]
        # With ten choices or more, every key has two digits, so that none is the start of another.
        width = len(str(len(labels)))
        return [(option, label, str(number).zfill(width)) for number, (option, label) in enumerate(labels, 1)]


def question_inputs(
    questions: Sequence[StudyQuestion],
    entries: Entries | None = None,
    problems: Mapping[str, str] | None = None,
    fixed: Collection[str] = (),
) -> list[QuestionInput]:
    entries = entries or {}
    problems = problems or {}
    return [
        QuestionInput(question, entries.get(question.id, ""), problems.get(question.id, ""), question.id in fixed)
        for question in questions
    ]


def entries_in(data: QueryDict) -> dict[str, str]:
    """Give the entries that a form has sent. "Does not say" comes last in the form, and so wins over a typed text."""
    return {name.removeprefix(PREFIX): str(data[name])[:LONGEST_ENTRY] for name in data if name.startswith(PREFIX)}


def digest_of_questions(questions: Sequence[StudyQuestion]) -> str:
    """Give a text by which a page can tell that what it asks has been edited since."""
    shown = [(each.id, each.wording, each.kind, each.labels, each.depends_on, each.only_if) for each in questions]
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:16]
