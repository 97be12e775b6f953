"""A study's questions, which of them a story is asked, and what counts as an answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from crawlers.errors import FieldmarkError

YES_OR_NO = "yes_or_no"
CHOICE = "choice"
NUMBER = "number"
PASSAGE = "passage"

YES = "yes"
NO = "no"

# Yes, no, a choice or a number's normal form; a passage's start and end, in code points of the story's text; or None
# for "The story does not say".
StudyAnswer = str | list[int] | None
# By question id. A question that has no key has not been answered.
StudyAnswers = Mapping[str, StudyAnswer]

# In the digits of any script. A phone's keypad may have a comma in place of the point.
_NUMBER = re.compile(
    r"(?P<whole>-?(\d{1,15}|(?=[.,])|(?!0)\d{1,3}(?P<group>[ ',.])\d{3}((?P=group)\d{3}){0,3}))"
    r"((?!(?P=group))[.,](?P<fraction>\d{1,9}))?"
)
# Some write thousands so, and others decimals. "1.125" is not among them, since it is a normal form.
_THOUSANDS_OR_DECIMALS = re.compile(r"(?P<whole>-?(?!0)\d{1,3})(,|\.(?=\d\d0))(?P<rest>\d{3})")
_PLAIN_SIGNS = str.maketrans("−－．٫，٬’\u00a0\u202f", "--..,''  ")


@dataclass(frozen=True, slots=True)
class StudyQuestion:
    # It never changes and is never used again, since answers are stored under it.
    id: str
    # Of its field in exports.
    name: str
    wording: str
    kind: str
    # As answers store them, which is as they were first worded.
    choices: tuple[str, ...] = ()
    # It is asked only if the earlier question with this id has one of these answers.
    depends_on: str = ""
    only_if: tuple[str, ...] = ()
    # The present wording of choices that have another by now, so that renaming one rewrites no answer.
    reworded: dict[str, str] = field(default_factory=dict, hash=False)

    @property
    def options(self) -> tuple[str, ...]:
        """The answers to pick from. A number and a passage have none."""
        if self.kind == YES_OR_NO:
            return (YES, NO)
        return self.choices

    @property
    def labels(self) -> dict[str, str]:
        """What screens call each of the options."""
        if self.kind == YES_OR_NO:
            return {YES: "Yes", NO: "No"}
        return {choice: self.reworded.get(choice, choice) for choice in self.choices}

    @property
    def field_type(self) -> str:
        return "number" if self.kind == NUMBER else "text"

    def applies(self, answers: StudyAnswers) -> bool:
        """Tell whether it is asked, given the answers to the earlier questions that were."""
        return not self.depends_on or answers.get(self.depends_on) in self.only_if


# Every study asks this first. Readers only ever say no to it, with "Not about this subject".
SUBJECT = StudyQuestion("subject", "about_subject", "Is the story about this subject?", YES_OR_NO)


def asked(questions: Sequence[StudyQuestion], answers: StudyAnswers) -> list[StudyQuestion]:
    """List the questions that these answers lead to."""
    if answers.get(SUBJECT.id) == NO:
        return []
    found = []
    counted: dict[str, StudyAnswer] = {}
    for question in questions:
        if question.applies(counted):
            found.append(question)
            counted[question.id] = answers.get(question.id)
    return found


def counted_answers(questions: Sequence[StudyQuestion], answers: StudyAnswers) -> dict[str, StudyAnswer]:
    """Give a reader's word on the subject and their answers, without those to questions that no longer apply."""
    counted = {SUBJECT.id: answers.get(SUBJECT.id, YES)}
    for question in asked(questions, answers):
        if question.id in answers:
            counted[question.id] = answers[question.id]
    return counted


def unanswered(questions: Sequence[StudyQuestion], answers: StudyAnswers) -> list[StudyQuestion]:
    return [question for question in asked(questions, answers) if question.id not in answers]


def check_answer(question: StudyQuestion, given: object, story_text: str) -> StudyAnswer:
    """Give an answer in its stored form, or refuse it."""
    if given is None and question != SUBJECT:
        return None
    if question.kind == NUMBER:
        return _check_number(question, given)
    if question.kind == PASSAGE:
        return _check_passage(question, given, story_text)
    if not isinstance(given, str) or given not in question.options:
        raise FieldmarkError(f"That is not one of the answers to “{question.wording}”. Reload the page to see them.")
    return given


def _check_number(question: StudyQuestion, given: object) -> str:
    typed = str(given).strip().translate(_PLAIN_SIGNS)
    unclear = _THOUSANDS_OR_DECIMALS.fullmatch(typed)
    if unclear:
        whole, rest = unclear.group("whole", "rest")
        raise FieldmarkError(
            f"“{typed}” can be read in two ways. For “{question.wording}”, "
            f"type {_normal_form(whole + rest)} or {_normal_form(f'{whole}.{rest}')}."
        )
    number = _NUMBER.fullmatch(typed)
    if number is None:
        raise FieldmarkError(f"“{question.wording}” needs a number in digits, such as 1500 or 2.5.")
    whole = number["whole"].replace(number["group"] or " ", "")
    return _normal_form(f"{whole}.{number['fraction'] or 0}")


def _normal_form(number: str) -> str:
    # Adding zero drops the sign of "-0".
    return f"{Decimal(number).normalize() + 0:f}"


def _check_passage(question: StudyQuestion, given: object, story_text: str) -> list[int]:
    match given:
        case [int(start), int(end)] if 0 <= start < end <= len(story_text) and story_text[start:end].strip():
            marked = story_text[start:end]
            first = end - len(marked.lstrip())
            return [first, first + len(marked.strip())]
    raise FieldmarkError(f"“{question.wording}” needs a passage. Mark some words of the story.")


def answer_text(question: StudyQuestion, answer: StudyAnswer, story_text: str) -> str:
    """Write an answer as it is exported. It is blank if the story does not say."""
    if isinstance(answer, list):
        start, end = answer
        return story_text[start:end]
    if answer is None:
        return ""
    return question.reworded.get(answer, answer)
