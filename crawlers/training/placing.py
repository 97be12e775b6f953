"""Lays a definition's examples on the sample that it carries, or else on the source as it is now."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from crawlers.formats import Document
from crawlers.learning import page_examples
from crawlers.patterns.marks import Example, MarkError
from crawlers.patterns.quotes import resolve_examples
from crawlers.training.training_set import Snapshot, TrainingSet


def with_list_examples(carried: TrainingSet, examples: Sequence[Any], source: Document) -> TrainingSet:
    training_set = replace(carried, sample=replace(carried.sample, fields=carried.sample.fields | source.fields))
    on_rows: list[Example] = []
    is_sample_used = not examples
    for number, example in enumerate(examples, 1):
        if found := _on_a_row(carried, example):
            on_rows.append(found)
            is_sample_used = True
        elif marked := on_a_copy(training_set, example, is_detail=False):
            training_set, is_sample_used = marked, True
        else:
            try:
                if source.page:
                    training_set = with_marked_copy(*training_set.with_copy(Snapshot.of(source)), [example])
                else:
                    [found] = resolve_examples(source, [example])
                    on_rows.append(replace(found, row=replace(found.row, fetched_at=source.fetched_at)))
            except MarkError as error:
                raise MarkError(f"Example {number}: {str(error).removeprefix('Example 1: ')}") from None
    if not is_sample_used and not source.page:
        # The file was a template for another source, of which the sample says nothing.
        return TrainingSet.start(source, resolve_examples(source, examples))
    return training_set.with_examples(on_rows)


def _on_a_row(training_set: TrainingSet, example: Any) -> Example | None:
    # A page has rows of its own only in its schema.org data, and an example is not about those unless it says so.
    if training_set.list_copy is None or (isinstance(example, dict) and "row" in example):
        with suppress(MarkError):
            return resolve_examples(training_set.sample, [example])[0]
    return None


def on_a_copy(training_set: TrainingSet, example: Any, is_detail: bool) -> TrainingSet | None:
    """Tries the copy that the example names, then the others from the newest."""
    given = example if isinstance(example, dict) else {}
    url = given.get("url") if is_detail else None
    numbers = [
        n for n, copy in enumerate(training_set.snapshots) if copy.is_detail == is_detail and url in (None, copy.url)
    ]
    for number in sorted(numbers, key=lambda number: (number != given.get("copy"), -number)):
        with suppress(MarkError):
            return with_marked_copy(training_set, number, [example])
    return None


def with_marked_copy(training_set: TrainingSet, number: int, examples: Sequence[Any]) -> TrainingSet:
    records, dismissed = page_examples(training_set.snapshots[number].document, examples)
    for record in records:
        key = len(training_set.page_marks)
        training_set = training_set.with_page_marks(key, (replace(mark, part=str(number)) for mark in record.marks))
        if record.unknown:
            training_set = replace(training_set, page_unknown=training_set.page_unknown | {key: record.unknown})
    return replace(
        training_set, dismissed=(*training_set.dismissed, *(replace(mark, part=str(number)) for mark in dismissed))
    )
