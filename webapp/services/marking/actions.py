"""What the marking screen can ask for, each as a change to a training set."""

from collections.abc import Callable
from dataclasses import replace

from crawlers import FieldmarkError
from crawlers.definition import checked_answers
from crawlers.patterns.marks import MAX_FIELDS, Example, Mark, check_example, check_field_name
from crawlers.training import AUTOMATIC, TrainingSet, add_mark
from crawlers.training.editing import with_fields_known, with_new_fields_unknown
from crawlers.training.own_fields import available_own_fields, kept_own_fields, with_own_field, without_own_field
from crawlers.values import TYPES, is_language
from webapp.services.marking import page_actions
from webapp.services.marking.fields import OFFERED
from webapp.services.marking.page_actions import Request


def apply(training_set: TrainingSet, request: Request) -> TrainingSet:
    try:
        return _ACTIONS[request["action"]](training_set, request)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise FieldmarkError("That change was not understood. Reload the page and try again.") from None


def _mark(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Adds marks to a record. The guesses that were on screen in it become marks too."""
    new, guesses = _marks(request["marks"]), _marks(request.get("guesses", []))
    is_on_page = "copy" in request
    if is_on_page:
        row, (number, marks) = training_set.pages, page_actions.record_for(training_set, request, new, guesses)
        unknown = training_set.page_unknown.get(number, frozenset())
    else:
        number = _row_number(training_set, request)
        row, marks = training_set.sample.rows[number], list(training_set.marks.get(number) or guesses)
        unknown = training_set.unknown.get(number, frozenset())
    newer = _newer_guesses(request, marks, [guess for guess in guesses if guess.field in unknown])
    marks += newer
    if "replaces" in request:
        marks = [mark for mark in marks if mark not in _marks([request["replaces"]])]
    for mark in new:
        check_example(Example(row, (mark,)))
        marks = add_mark(row, marks, mark, as_piece=bool(request.get("piece")))
    check_example(Example(row, tuple(marks)))
    for mark in marks:
        if mark.field not in training_set.types:
            training_set = _with_type(
                training_set, mark.field, request.get("type") or OFFERED.get(mark.field, AUTOMATIC)
            )
    edited = (
        training_set.with_page_marks(number, marks) if is_on_page else training_set.with_marks(number, marks or None)
    )
    known = unknown if request.get("is_complete") else {guess.field for guess in newer}
    return with_fields_known(with_new_fields_unknown(training_set, edited), number, known, is_on_page)


def _newer_guesses(request: Request, marks: list[Mark], guesses: list[Mark]) -> list[Mark]:
    """Those that a marked record can take. On a page, the guesses may be of another row than the record's."""
    if request.get("place") and marks:
        start, end = map(int, request["place"])
        if not start <= marks[-1].start < end:
            return []
    return [guess for guess in guesses if not any(guess.overlaps(mark) for mark in marks)]


def _dismiss(training_set: TrainingSet, request: Request) -> TrainingSet:
    return (
        page_actions.dismiss(training_set, request)
        if "copy" in request
        else training_set.with_marks(_row_number(training_set, request), ())
    )


def _clear(training_set: TrainingSet, request: Request) -> TrainingSet:
    return (
        page_actions.clear(training_set, request)
        if "copy" in request
        else training_set.with_marks(_row_number(training_set, request), None)
    )


def _set_type(training_set: TrainingSet, request: Request) -> TrainingSet:
    return _with_type(training_set, request["field"], request["type"])


def _rename(training_set: TrainingSet, request: Request) -> TrainingSet:
    old, new = request["field"], request["name"].strip()
    check_field_name(new)
    if old not in training_set.marked_fields and old in kept_own_fields(training_set):
        raise FieldmarkError(f"The source itself names the field “{old}”. To name it yourself, mark it.")
    if new != old and new in training_set.marked_fields:
        raise FieldmarkError(f"There is a field named “{new}” already.")
    return training_set.renamed(old, new)


def _drop(training_set: TrainingSet, request: Request) -> TrainingSet:
    name = request["field"]
    if name not in training_set.marked_fields and name in kept_own_fields(training_set):
        training_set = without_own_field(training_set, name)
        if not (training_set.has_list_marks or kept_own_fields(training_set)):
            raise FieldmarkError("A record needs at least one field. Mark another before you remove this one.")
    training_set = training_set.with_each_mark(lambda mark: None if mark.field == name else mark)
    return replace(training_set, types={key: type for key, type in training_set.types.items() if key != name})


def _restore(training_set: TrainingSet, request: Request) -> TrainingSet:
    if request["field"] not in available_own_fields(training_set):
        raise ValueError
    return with_own_field(training_set, request["field"])


def _set_language(training_set: TrainingSet, request: Request) -> TrainingSet:
    if request["language"] and not is_language(request["language"]):
        raise ValueError
    return replace(training_set, language=request["language"])


def _answer(training_set: TrainingSet, request: Request) -> TrainingSet:
    """With nothing settled, it takes an answer back."""
    settled = {str(key): str(choice) for key, choice in request["settled"].items()}
    answers = {**training_set.answers, **checked_answers({str(request["field"]): settled})}
    return replace(training_set, answers={name: answer for name, answer in answers.items() if answer})


def _row_number(training_set: TrainingSet, request: Request) -> int:
    return range(len(training_set.sample.rows)).index(request["row"])


def _marks(given: list[Request]) -> list[Mark]:
    return [Mark(mark["field"].strip(), str(mark["part"]), int(mark["start"]), int(mark["end"])) for mark in given]


def _with_type(training_set: TrainingSet, name: str, type: str) -> TrainingSet:
    check_field_name(name)
    if type not in (*TYPES, AUTOMATIC):
        raise ValueError
    if name not in training_set.types and len(training_set.types) >= MAX_FIELDS:
        raise FieldmarkError(f"A crawler can have at most {MAX_FIELDS} fields.")
    return replace(training_set, types={**training_set.types, name: type})


_ACTIONS: dict[str, Callable[[TrainingSet, Request], TrainingSet]] = {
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
