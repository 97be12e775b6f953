"""From a training set to the keys of a definition file that teach it again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from crawlers.formats import Row
from crawlers.patterns.marks import Mark, MarkError
from crawlers.patterns.quotes import PAGE, resolve_examples, resolve_page_examples
from crawlers.training.samples import write_sample
from crawlers.training.training_set import Marks, TrainingSet

# How many characters go before and after a mark's text. The fewest that pin it down are taken.
CONTEXTS = (0, 20, 80, 400, 4_000, 40_000)

Quotes = dict[str, Any]


def describe(training_set: TrainingSet, types: Mapping[str, str]) -> dict[str, Any]:
    """`types` has what each field turned out to be, since the training set may leave that to the values."""
    examples = [_row_example(training_set, number, marks) for number, marks in training_set.marks.items()]
    detail: list[dict[str, Any]] = []
    for number, marks in training_set.page_marks.items():
        is_detail = training_set.copy_of(marks[0]).is_detail
        example = _whereabouts(training_set, marks[0]) | {"marks": _on_page(training_set, marks)}
        (detail if is_detail else examples).append(
            example | _unknown(training_set, training_set.page_unknown.get(number))
        )
    for mark in training_set.dismissed:
        for text in _on_page(training_set, (mark,)).values():
            examples.append(_whereabouts(training_set, mark) | {"marks": {}, "text": text})
    link, marked = training_set.next_link, training_set.marked_fields | training_set.types.keys()
    keys = {
        "language": training_set.language,
        "types": {name: type for name, type in types.items() if name in marked},
        "answers": {name: answer for name, answer in training_set.answers.items() if answer},
        "removed_fields": list(training_set.removed_fields),
        "examples": examples,
        "next": link and (link.text or True),
        "max_pages": link and link.most_pages,
        "detail": detail,
        "sample": write_sample(training_set) if examples or detail or link else None,
    }
    choice = {} if training_set.keeps_own_fields is None else {"own_fields": training_set.keeps_own_fields}
    return choice | {key: value for key, value in keys.items() if value}


def _row_example(training_set: TrainingSet, number: int, marks: Marks) -> dict[str, Any]:
    def place(quotes: Quotes) -> Marks:
        return resolve_examples(training_set.sample, [{"row": number, "marks": quotes}])[0].marks

    example = {"row": number, "marks": _pinned(training_set.sample.rows[number], marks, place)}
    return example | _unknown(training_set, training_set.unknown.get(number))


def _unknown(training_set: TrainingSet, fields: frozenset[str] | None) -> dict[str, list[str]]:
    names = sorted(training_set.marked_fields.intersection(fields or ()))
    return {"unknown": names} if names else {}


def _whereabouts(training_set: TrainingSet, mark: Mark) -> dict[str, Any]:
    copy = training_set.copy_of(mark)
    alike = [other for other in training_set.snapshots if other.is_detail == copy.is_detail]
    return ({"url": copy.url} if copy.is_detail else {}) | ({"copy": int(mark.part)} if len(alike) > 1 else {})


def _on_page(training_set: TrainingSet, marks: Marks) -> Quotes:
    page = training_set.copy_of(marks[0]).page

    def place(quotes: Quotes) -> Marks:
        return resolve_page_examples(page, [{"marks": quotes}])[0][0].marks

    return _pinned(Row({PAGE: page.text}), [replace(mark, part=PAGE) for mark in marks], place)


def _pinned(row: Row, marks: Iterable[Mark], place: Callable[[Quotes], Marks]) -> Quotes:
    """The plainest quotes that are found again exactly where the marks are."""
    wanted = [mark.without_outer_space(row.parts[mark.part]) for mark in marks if mark.text(row).strip()]
    for context in CONTEXTS:
        quotes = _quotes(row, wanted, context)
        try:
            if not wanted or set(place(quotes)) == set(wanted):
                break
        except MarkError:
            continue
    return quotes


def _quotes(row: Row, marks: Sequence[Mark], context: int) -> Quotes:
    pieces: dict[str, list[Any]] = {}
    for mark in marks:
        pieces.setdefault(mark.field, []).append(_with_context(row, mark, context) if context else mark.text(row))
    return {field: found if len(found) > 1 else found[0] for field, found in pieces.items()}


def _with_context(row: Row, mark: Mark, context: int) -> dict[str, str]:
    text = row.parts[mark.part]
    keys = {
        "text": mark.text(row),
        "before": text[max(0, mark.start - context) : mark.start],
        "after": text[mark.end : mark.end + context],
        "part": mark.part if len(row.parts) > 1 else "",
    }
    return {key: value for key, value in keys.items() if value}
