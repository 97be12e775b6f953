"""Lays a definition's examples on the sample that it carries, or else on the source as it is now."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from crawlers.formats import Document
from crawlers.learning import page_examples
from crawlers.patterns.marks import Example, MarkError
from crawlers.patterns.quotes import resolve_examples
from crawlers.training.lesson import Copy, Lesson


def with_list_examples(carried: Lesson, examples: Sequence[Any], source: Document) -> Lesson:
    lesson = replace(carried, sample=replace(carried.sample, fields=carried.sample.fields | source.fields))
    on_rows: list[Example] = []
    is_sample_used = not examples
    for number, example in enumerate(examples, 1):
        if found := _on_a_row(carried, example):
            on_rows.append(found)
            is_sample_used = True
        elif marked := on_a_copy(lesson, example, is_detail=False):
            lesson, is_sample_used = marked, True
        else:
            try:
                if source.page:
                    lesson = with_marked_copy(*lesson.with_copy(Copy.of(source)), [example])
                else:
                    [found] = resolve_examples(source, [example])
                    on_rows.append(replace(found, row=replace(found.row, fetched_at=source.fetched_at)))
            except MarkError as error:
                raise MarkError(f"Example {number}: {str(error).removeprefix('Example 1: ')}") from None
    if not is_sample_used and not source.page:
        # The file was a template for another source, of which the sample says nothing.
        return Lesson.start(source, resolve_examples(source, examples))
    return lesson.with_examples(on_rows)


def _on_a_row(lesson: Lesson, example: Any) -> Example | None:
    # A page has rows of its own only in its schema.org data, and an example is not about those unless it says so.
    if lesson.list_copy is None or (isinstance(example, dict) and "row" in example):
        with suppress(MarkError):
            return resolve_examples(lesson.sample, [example])[0]
    return None


def on_a_copy(lesson: Lesson, example: Any, is_detail: bool) -> Lesson | None:
    """Tries the copy that the example names, then the others from the newest."""
    given = example if isinstance(example, dict) else {}
    url = given.get("url") if is_detail else None
    numbers = [n for n, copy in enumerate(lesson.copies) if copy.is_detail == is_detail and url in (None, copy.url)]
    for number in sorted(numbers, key=lambda number: (number != given.get("copy"), -number)):
        with suppress(MarkError):
            return with_marked_copy(lesson, number, [example])
    return None


def with_marked_copy(lesson: Lesson, number: int, examples: Sequence[Any]) -> Lesson:
    records, dismissed = page_examples(lesson.copies[number].document, examples)
    for record in records:
        key = len(lesson.page_marks)
        lesson = lesson.with_page_marks(key, (replace(mark, part=str(number)) for mark in record.marks))
        if record.unknown:
            lesson = replace(lesson, page_unknown=lesson.page_unknown | {key: record.unknown})
    return replace(lesson, dismissed=(*lesson.dismissed, *(replace(mark, part=str(number)) for mark in dismissed)))
