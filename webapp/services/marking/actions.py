"""What the marking screen can ask for, each as a change to a training set.

A request about a row names it by its `row` in the sample, or by the `copy` of a page and its `place` there.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from crawlers import FieldmarkError
from crawlers.data_fields import value_kinds
from crawlers.definition import checked_answers
from crawlers.formats.data.records import family_of
from crawlers.pages import next_link
from crawlers.pages.next_link import MOST_PAGES, NextLink
from crawlers.patterns.marks import MAX_FIELDS, PAGE, Mark, check_field_name
from crawlers.training import AUTOMATIC, TrainingExample, TrainingSet
from crawlers.training.belonging import Answers
from crawlers.training.editing import OFFERED, with_list, without_list
from crawlers.training.extractors import for_each_field, with_companion_lists
from crawlers.training.gestures import Gesture, WhichRecord, apply_gesture
from crawlers.training.own_fields import available_own_fields, kept_own_fields, with_own_field, without_own_field
from crawlers.training.removing import with_field_removed
from crawlers.training.training_set import Markable, Place
from crawlers.values import TYPES, is_language
from crawlers.values.context import DATE_TYPES
from webapp.services.marking import rules

Request = Mapping[str, Any]


def apply(training_set: TrainingSet, request: Request) -> TrainingSet:
    with refusing_malformed():
        return _ACTIONS[request["action"]](training_set, request)


@contextmanager
def refusing_malformed() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise FieldmarkError("That change was not understood. Reload the page and try again.") from None


def _place_on(marked_on: Markable, request: Request) -> Place | None:
    if not request.get("place"):
        return None
    start, end = map(int, request["place"])
    if not 0 <= start < end <= len(marked_on.parts[PAGE]):
        raise ValueError
    return start, end


def _mark(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Add marks to a record, or take one away. Raises WhichRecord if the person has to say which record they mean."""
    marked_on = training_set.at(request)
    gesture = Gesture(
        marked_on,
        _read_marks(request["marks"]),
        place=_place_on(marked_on, request),
        guesses=_read_marks(request.get("guesses", [])),
        replaces=_read_marks([request["replaces"]])[0] if "replaces" in request else None,
        is_piece=bool(request.get("piece")),
        is_click=bool(request.get("is_click")),
        is_complete=bool(request.get("is_complete")),
        taken_back=_read_marks(request.get("taken_back", [])),
        answers=Answers(
            same=request.get("same_as"),
            apart=frozenset(map(int, request.get("apart_from", []))),
            wants_to_choose=bool(request.get("wants_to_choose")),
        ),
    )
    for mark in gesture.marks:
        if mark.field in training_set.built_links:
            raise FieldmarkError(f"The {mark.field} is built from other fields. Choose another name for this.")
    known_lists = training_set.many
    if request.get("many"):
        for mark in gesture.marks:
            training_set = with_list(training_set, mark.field)
    known_fields = training_set.marked_fields
    training_set = apply_gesture(training_set, gesture)
    proposed = {} if request.get("type") else _proposed_types(training_set, gesture)
    for mark in [*gesture.marks, *gesture.guesses]:
        if mark.field not in training_set.types and mark.field in training_set.marked_fields:
            type = request.get("type") or proposed.get(mark.field) or OFFERED.get(mark.field, AUTOMATIC)
            training_set = _with_type(training_set, mark.field, type)
    leading = _leading_list(training_set)
    if leading not in known_lists:
        return with_companion_lists(training_set, leading)
    return with_companion_lists(training_set, leading, among=training_set.marked_fields - known_fields)


def _proposed_types(training_set: TrainingSet, gesture: Gesture) -> dict[str, str]:
    """Give the types of the new fields that take a whole value of data under the name that is proposed for it."""
    parts = gesture.marked_on.parts
    new = [mark for mark in gesture.marks if mark.field not in training_set.types]
    whole = {
        (family_of(mark.part), mark.field) for mark in new if mark.end - mark.start == len(parts.get(mark.part, ""))
    }
    if not (training_set.list_path and whole):
        return {}
    kinds = value_kinds(training_set.sample.rows, training_set.language or training_set.sample.language)
    return {kind.field: kind.type for kind in kinds if (kind.name, kind.field) in whole}


def _leading_list(training_set: TrainingSet) -> str:
    """Give the list whose items may each have fields of their own. Blank if there is none."""
    dates = [name for name in training_set.many if training_set.types.get(name) in DATE_TYPES]
    return for_each_field(training_set) or next(iter(dates), "")


def describe_question(question: WhichRecord, request: Request) -> dict[str, Any]:
    """Give the question, and what each answer adds to the request when that is sent again."""
    return {
        "question": str(question),
        "yes": {"same_as": question.record_name},
        "no": {"apart_from": [*request.get("apart_from", []), question.record_name]},
    }


def _read_marks(given: list[Request]) -> list[Mark]:
    return [Mark(mark["field"].strip(), str(mark["part"]), int(mark["start"]), int(mark["end"])) for mark in given]


def _clear(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Take back what has been said about a row."""
    marked_on = training_set.at(request)
    place = _place_on(marked_on, request)
    return training_set.without_examples(one for one in training_set.examples if one.is_about(marked_on, place))


def _dismiss(training_set: TrainingSet, request: Request) -> TrainingSet:
    marked_on = training_set.at(request)
    dismissal = TrainingExample(marked_on, place=_place_on(marked_on, request))
    if dismissal.is_detail:
        raise FieldmarkError("This page belongs to one record. To leave a record out, say so in the list.")
    if not dismissal.is_about(marked_on, dismissal.place):
        raise ValueError
    return _clear(training_set, request).with_example(dismissal)


def _set_type(training_set: TrainingSet, request: Request) -> TrainingSet:
    return _with_type(training_set, request["field"], request["type"])


def _with_type(training_set: TrainingSet, name: str, type: str) -> TrainingSet:
    check_field_name(name)
    if type not in (*TYPES, AUTOMATIC):
        raise ValueError
    if name not in training_set.types and len(training_set.types) >= MAX_FIELDS:
        raise FieldmarkError(f"A crawler can have at most {MAX_FIELDS} fields.")
    return replace(training_set, types={**training_set.types, name: type})


def _set_many(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Make a field a list, or a single value again."""
    name = request["field"]
    check_field_name(name)
    if name not in training_set.marked_fields and not _is_own_field(training_set, name):
        raise FieldmarkError(
            f"Only a field that is marked or comes from the source can be a list, and “{name}” is neither."
        )
    if not request["many"]:
        return without_list(training_set, name)
    training_set = with_list(training_set, name)
    if name == _leading_list(training_set):
        return with_companion_lists(training_set, name)
    return training_set


def _set_for_each(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Choose the list for whose items there are records. A blank name stands for one record a row."""
    name = request["field"]
    if name and name not in training_set.many:
        raise FieldmarkError(f"Only a list can give a record for each item, and “{name}” is none.")
    return with_companion_lists(replace(training_set, record_for_each=name), name)


def _rename(training_set: TrainingSet, request: Request) -> TrainingSet:
    old = request["field"]
    new = request["name"].strip()
    check_field_name(new)
    if _is_own_field(training_set, old):
        raise FieldmarkError(f"The source itself names the field “{old}”. To name it yourself, mark it.")
    if new != old and new in (*training_set.marked_fields, *training_set.built_links):
        raise FieldmarkError(f"There is a field named “{new}” already.")
    return _without_new_own_fields(training_set, training_set.renamed(old, new))


def _reorder(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Put the fields in the given order. Any that another tab has added follow."""
    known = {*training_set.types, *kept_own_fields(training_set)}
    types = {name: AUTOMATIC for name in request["fields"] if name in known} | training_set.types
    return replace(training_set, types=types, keeps_field_order=True)


def _drop(training_set: TrainingSet, request: Request) -> TrainingSet:
    name = request["field"]
    for built, link in training_set.built_links.items():
        if name in link.fields:
            raise FieldmarkError(f"The {built} is built from the {name}. Remove the {built} first.")
    if _is_own_field(training_set, name):
        training_set = without_own_field(training_set, name)
        if not (training_set.has_list_marks or kept_own_fields(training_set)):
            raise FieldmarkError("A record needs at least one field. Mark another before you remove this one.")
    return _without_new_own_fields(training_set, with_field_removed(training_set, name))


def _without_new_own_fields(before: TrainingSet, after: TrainingSet) -> TrainingSet:
    """The source's own fields come back when no title is marked, but a suggested table must not gain columns so."""
    is_suggested = any(example.suggested for example in before.examples)
    if is_suggested and kept_own_fields(after) and not kept_own_fields(before):
        return replace(after, keeps_own_fields=False)
    return after


def _is_own_field(training_set: TrainingSet, name: str) -> bool:
    return name not in training_set.marked_fields and name in kept_own_fields(training_set)


def _restore(training_set: TrainingSet, request: Request) -> TrainingSet:
    if request["field"] not in available_own_fields(training_set):
        raise ValueError
    return with_own_field(training_set, request["field"])


def _set_own_page(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Choose the link field that leads to records' own pages. A blank name stands for the rows' own links."""
    name = request["field"]
    is_marked = any(name in example.fields for example in training_set.examples_of(is_detail=False))
    if name and not is_marked and name not in training_set.built_links:
        raise ValueError
    if name:
        training_set = _with_type(training_set, name, "link")
    return replace(training_set, own_page=name)


def _set_language(training_set: TrainingSet, request: Request) -> TrainingSet:
    if request["language"] and not is_language(request["language"]):
        raise ValueError
    return replace(training_set, language=request["language"])


def _answer(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Answer a question about how a field is written. With nothing settled, it takes an answer back."""
    settled = {str(key): str(choice) for key, choice in request["settled"].items()}
    answers = training_set.answers | checked_answers({str(request["field"]): settled})
    return replace(training_set, answers={name: answer for name, answer in answers.items() if answer})


def _follow_link(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Follow the link with the given address and text. Without an address, only the first page is read."""
    if not request["address"]:
        return replace(training_set, next_link=None)
    snapshot = training_set.snapshot_at(request["copy"])
    page = snapshot.page
    leading = [link for link in next_link.links(page, snapshot.url) if link.address == request["address"]]
    if not leading:
        raise FieldmarkError("That link does not lead to another page. Choose the one that says “next”.")
    clicked = [link for link in leading if page.text_of(link.anchor).split() == request["text"].split()]
    anchor = next_link.best_named(page, clicked or leading).anchor
    most_pages = training_set.next_link.most_pages if training_set.next_link else next_link.DEFAULT_PAGES
    return replace(training_set, next_link=NextLink.like(page, anchor, most_pages))


def _read_on(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Read the further pages of data. There is room for twice as many as it has now."""
    if not training_set.list_path:
        raise ValueError
    most_pages = min(MOST_PAGES, max(next_link.DEFAULT_PAGES, 2 * int(request["pages"])))
    return replace(training_set, next_link=NextLink("", "", most_pages))


def _limit_pages(training_set: TrainingSet, request: Request) -> TrainingSet:
    if training_set.next_link is None or not 1 <= int(request["pages"]) <= MOST_PAGES:
        raise FieldmarkError(f"A list can be followed for 1 to {MOST_PAGES} pages.")
    return replace(training_set, next_link=replace(training_set.next_link, most_pages=int(request["pages"])))


_ACTIONS: dict[str, Callable[[TrainingSet, Request], TrainingSet]] = {
    "mark": _mark,
    "dismiss": _dismiss,
    "clear": _clear,
    "type": _set_type,
    "many": _set_many,
    "for_each": _set_for_each,
    "rename": _rename,
    "reorder": _reorder,
    "drop": _drop,
    "restore": _restore,
    "own_page": _set_own_page,
    "language": _set_language,
    "answer": _answer,
    "follow": _follow_link,
    "read_on": _read_on,
    "pages": _limit_pages,
    "add_rule": rules.add_rule,
    "remove_rule": rules.remove_rule,
    "move_rule": rules.move_rule,
}
