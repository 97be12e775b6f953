"""Writes a training set as the keys of a definition file, with marks as quotes that are found again exactly."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from crawlers.data_marks.placing import place_on_rows
from crawlers.field_names import is_removed
from crawlers.formats import Row
from crawlers.patterns.marks import Mark, MarkError, text_part_of
from crawlers.patterns.quotes import resolve_page_examples
from crawlers.rules import rules_to_data
from crawlers.serialization import to_data
from crawlers.training.extractors import for_each_field
from crawlers.training.storage import sample_to_data
from crawlers.training.training_set import AUTOMATIC, Snapshot, TrainingExample, TrainingSet

SAMPLE_FORMAT = 2
# How many characters go before and after a mark's text. The fewest that pin it down are taken.
CONTEXT_LENGTHS = (0, 20, 80, 400, 4_000, 40_000)

# By field: a text, a text with hints, or a list of those.
Quotes = dict[str, Any]


def describe(training_set: TrainingSet, types: Mapping[str, str]) -> dict[str, Any]:
    """Give the keys from which the training set can be made again.

    `types` has what each field turned out to be, since the training set may leave that to the values.
    """
    # A stretch of white space cannot be quoted.
    on_list = [one for one in training_set.examples_of(is_detail=False) if not one.place or one.texts[""].strip()]
    on_details = [example for example in training_set.examples_of(is_detail=True) if example.marks]
    own_names = training_set.marked_fields | training_set.types.keys()
    removed = {name: type for name, type in training_set.types.items() if is_removed(name) and type != AUTOMATIC}
    types = {**types, **removed}
    link = training_set.next_link
    optional = {
        "list": list(training_set.list_path),
        "language": training_set.language,
        "types": {name: type for name, type in types.items() if name in own_names},
        "many": [name for name in training_set.many if name in types],
        "record_for_each": for_each_field(training_set),
        "built_links": {name: link.text for name, link in training_set.built_links.items() if name in types},
        "own_page": training_set.own_page if types.get(training_set.own_page) == "link" else "",
        "answers": {name: answer for name, answer in training_set.answers.items() if answer},
        "removed_fields": list(training_set.removed_fields),
        "rules": rules_to_data(training_set.rules),
        "examples": [_describe_example(training_set, example) for example in on_list],
        "next": link and (link.text or True),
        "max_pages": link and link.most_pages,
        "detail": [_describe_example(training_set, example) for example in on_details],
    }
    keys: dict[str, Any] = {}
    if training_set.keeps_own_fields is not None:
        keys["own_fields"] = training_set.keeps_own_fields
    keys |= {key: value for key, value in optional.items() if value}
    if on_list or on_details or link:
        keys["sample"] = _describe_sample(training_set)
    return keys


def _describe_sample(training_set: TrainingSet) -> dict[str, Any]:
    guessed = [name for name in training_set.marked_fields if training_set.types.get(name, AUTOMATIC) == AUTOMATIC]
    return {
        "format": SAMPLE_FORMAT,
        "guessed": sorted(guessed),
        **({"keeps_field_order": True} if training_set.keeps_field_order else {}),
        "next_link": to_data(training_set.next_link),
        **sample_to_data(training_set),
    }


def _describe_example(training_set: TrainingSet, example: TrainingExample) -> dict[str, Any]:
    keys = _whereabouts(training_set, example)
    keys["marks"] = _exact_quotes(training_set, example, example.marks)
    if example.place:
        keys["text"] = _exact_quotes(training_set, example, example.stretches)[""]
    unknown = example.unknown & training_set.marked_fields
    if unknown:
        keys["unknown"] = sorted(unknown)
    return keys


def _whereabouts(training_set: TrainingSet, example: TrainingExample) -> dict[str, Any]:
    """Give the keys that say which row or snapshot an example is on. The only snapshot of its kind needs no number."""
    keys: dict[str, Any] = training_set.reference_to(example.marked_on)
    if example.is_detail:
        keys = {"url": training_set.snapshots[keys["copy"]].url} | keys
    if sum(snapshot.is_detail == example.is_detail for snapshot in training_set.snapshots) == 1:
        keys.pop("copy", None)
    return keys


def _exact_quotes(training_set: TrainingSet, example: TrainingExample, marks: Sequence[Mark]) -> Quotes:
    """Give the plainest quotes that are found again exactly where the marks are."""
    row = example.row
    wanted = [mark for mark in marks if mark.text(row).strip()]
    wanted = [mark if mark.is_on_attribute else mark.without_outer_space(row.parts[mark.part]) for mark in wanted]
    if not wanted:
        return {}
    for context_length in CONTEXT_LENGTHS:
        quotes = _quotes(
            row, wanted, context_length, names_parts=bool(training_set.list_path) and not example.is_detail
        )
        with suppress(MarkError):
            if _places(_find_quotes(training_set, example.marked_on, quotes)) == _places(wanted):
                break
    return quotes


def _places(marks: Sequence[Mark]) -> set[Mark]:
    """No quote tells apart two elements that have one value and stand at one place."""
    return {replace(mark, part="") if mark.is_on_attribute else mark for mark in marks}


def _find_quotes(training_set: TrainingSet, marked_on: Row | Snapshot, quotes: Quotes) -> tuple[Mark, ...]:
    if isinstance(marked_on, Snapshot):
        found, _ = resolve_page_examples(marked_on.page, [{"marks": quotes}])
    else:
        found = place_on_rows(training_set.sample, [{"row": training_set.number_of(marked_on), "marks": quotes}])
    return found[0].marks


def _quotes(row: Row, marks: Sequence[Mark], context_length: int, names_parts: bool) -> Quotes:
    pieces: dict[str, list[Any]] = {}
    for mark in marks:
        pieces.setdefault(mark.field, []).append(_quote(row, mark, context_length, names_parts))
    return {field: found if len(found) > 1 else found[0] for field, found in pieces.items()}


def _quote(row: Row, mark: Mark, context_length: int, names_part: bool) -> str | dict[str, str]:
    if not (context_length or names_part or mark.is_on_attribute):
        return mark.text(row)
    text = row.parts[text_part_of(row, mark)]
    keys = {
        "text": mark.text(row),
        "before": text[max(0, mark.start - context_length) : mark.start],
        "after": text[mark.end : mark.end + context_length],
    }
    if mark.is_on_attribute:
        keys["attribute"] = row.attributes[mark.part].attribute
    elif len(row.parts) > 1:
        keys["part"] = mark.part
    return {key: value for key, value in keys.items() if value}
