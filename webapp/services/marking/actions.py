"""What the marking screen can ask for, each as a change to a lesson."""

from collections.abc import Callable
from dataclasses import replace

from crawlers import FieldmarkError
from crawlers.definition import checked_answers
from crawlers.patterns.marks import MAX_FIELDS, Example, Mark, check_example, check_field_name
from crawlers.training import AUTOMATIC, Lesson, add_mark
from crawlers.training.editing import with_fields_known, with_new_fields_unknown
from crawlers.training.own_fields import available_own_fields, kept_own_fields, with_own_field, without_own_field
from crawlers.values import TYPES, is_language
from webapp.services.marking import page_actions
from webapp.services.marking.fields import OFFERED
from webapp.services.marking.page_actions import Request


def apply(lesson: Lesson, request: Request) -> Lesson:
    try:
        return _ACTIONS[request["action"]](lesson, request)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise FieldmarkError("That change was not understood. Reload the page and try again.") from None


def _mark(lesson: Lesson, request: Request) -> Lesson:
    """Adds marks to a record. The guesses that were on screen in it become marks too."""
    new, guesses = _marks(request["marks"]), _marks(request.get("guesses", []))
    is_on_page = "copy" in request
    if is_on_page:
        row, (number, marks) = lesson.pages, page_actions.record_for(lesson, request, new, guesses)
        unknown = lesson.page_unknown.get(number, frozenset())
    else:
        number = _row_number(lesson, request)
        row, marks = lesson.sample.rows[number], list(lesson.marks.get(number) or guesses)
        unknown = lesson.unknown.get(number, frozenset())
    newer = _newer_guesses(request, marks, [guess for guess in guesses if guess.field in unknown])
    marks += newer
    if "replaces" in request:
        marks = [mark for mark in marks if mark not in _marks([request["replaces"]])]
    for mark in new:
        check_example(Example(row, (mark,)))
        marks = add_mark(row, marks, mark, as_piece=bool(request.get("piece")))
    check_example(Example(row, tuple(marks)))
    for mark in marks:
        if mark.field not in lesson.types:
            lesson = _with_type(lesson, mark.field, request.get("type") or OFFERED.get(mark.field, AUTOMATIC))
    edited = lesson.with_page_marks(number, marks) if is_on_page else lesson.with_marks(number, marks or None)
    known = unknown if request.get("is_complete") else {guess.field for guess in newer}
    return with_fields_known(with_new_fields_unknown(lesson, edited), number, known, is_on_page)


def _newer_guesses(request: Request, marks: list[Mark], guesses: list[Mark]) -> list[Mark]:
    """Those that a marked record can take. On a page, the guesses may be of another row than the record's."""
    if request.get("place") and marks:
        start, end = map(int, request["place"])
        if not start <= marks[-1].start < end:
            return []
    return [guess for guess in guesses if not any(guess.overlaps(mark) for mark in marks)]


def _dismiss(lesson: Lesson, request: Request) -> Lesson:
    return (
        page_actions.dismiss(lesson, request)
        if "copy" in request
        else lesson.with_marks(_row_number(lesson, request), ())
    )


def _clear(lesson: Lesson, request: Request) -> Lesson:
    return (
        page_actions.clear(lesson, request)
        if "copy" in request
        else lesson.with_marks(_row_number(lesson, request), None)
    )


def _set_type(lesson: Lesson, request: Request) -> Lesson:
    return _with_type(lesson, request["field"], request["type"])


def _rename(lesson: Lesson, request: Request) -> Lesson:
    old, new = request["field"], request["name"].strip()
    check_field_name(new)
    if old not in lesson.marked_fields and old in kept_own_fields(lesson):
        raise FieldmarkError(f"The source itself names the field “{old}”. To name it yourself, mark it.")
    if new != old and new in lesson.marked_fields:
        raise FieldmarkError(f"There is a field named “{new}” already.")
    return lesson.renamed(old, new)


def _drop(lesson: Lesson, request: Request) -> Lesson:
    name = request["field"]
    if name not in lesson.marked_fields and name in kept_own_fields(lesson):
        lesson = without_own_field(lesson, name)
        if not (lesson.has_list_marks or kept_own_fields(lesson)):
            raise FieldmarkError("A record needs at least one field. Mark another before you remove this one.")
    lesson = lesson.with_each_mark(lambda mark: None if mark.field == name else mark)
    return replace(lesson, types={key: type for key, type in lesson.types.items() if key != name})


def _restore(lesson: Lesson, request: Request) -> Lesson:
    if request["field"] not in available_own_fields(lesson):
        raise ValueError
    return with_own_field(lesson, request["field"])


def _set_language(lesson: Lesson, request: Request) -> Lesson:
    if request["language"] and not is_language(request["language"]):
        raise ValueError
    return replace(lesson, language=request["language"])


def _answer(lesson: Lesson, request: Request) -> Lesson:
    """With nothing settled, it takes an answer back."""
    settled = {str(key): str(choice) for key, choice in request["settled"].items()}
    answers = {**lesson.answers, **checked_answers({str(request["field"]): settled})}
    return replace(lesson, answers={name: answer for name, answer in answers.items() if answer})


def _row_number(lesson: Lesson, request: Request) -> int:
    return range(len(lesson.sample.rows)).index(request["row"])


def _marks(given: list[Request]) -> list[Mark]:
    return [Mark(mark["field"].strip(), str(mark["part"]), int(mark["start"]), int(mark["end"])) for mark in given]


def _with_type(lesson: Lesson, name: str, type: str) -> Lesson:
    check_field_name(name)
    if type not in (*TYPES, AUTOMATIC):
        raise ValueError
    if name not in lesson.types and len(lesson.types) >= MAX_FIELDS:
        raise FieldmarkError(f"A crawler can have at most {MAX_FIELDS} fields.")
    return replace(lesson, types={**lesson.types, name: type})


_ACTIONS: dict[str, Callable[[Lesson, Request], Lesson]] = {
    "mark": _mark,
    "dismiss": _dismiss,
    "clear": _clear,
    "type": _set_type,
    "rename": _rename,
    "drop": _drop,
    "restore": _restore,
    "language": _set_language,
    "answer": _answer,
    "follow": page_actions.follow,
    "pages": page_actions.limit_pages,
}
