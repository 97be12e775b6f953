"""Refuses marked rows that cannot all be honoured."""

from collections.abc import Sequence

from crawlers.patterns.marks import (
    MAX_FIELDS,
    Example,
    MarkError,
    check_example,
    check_example_count,
    quote,
    texts_by_field,
)
from crawlers.patterns.model import fingerprint


def marked_parts(examples: Sequence[Example]) -> list[str]:
    return list(dict.fromkeys(mark.part for example in examples for _, mark in example.slots()))


def check_examples(examples: Sequence[Example]) -> None:
    check_example_count(len(examples))
    for example in examples:
        check_example(example)
    if len({mark.field for example in examples for mark in example.marks}) > MAX_FIELDS:
        raise MarkError(f"A crawler can have at most {MAX_FIELDS} fields.")
    parts = marked_parts(examples)
    seen: dict[tuple[bool, str], Example] = {}
    for example in examples:
        # Two records must differ in the parts that are read; a row that is not a record may differ in any.
        keys = [(True, fingerprint(example.row, example.row.parts))]
        keys += [(False, fingerprint(example.row, parts))] if example.marks else []
        for key in keys:
            other = seen.setdefault(key, example)
            unknown = other.unknown | example.unknown
            if _texts(other, unknown) != _texts(example, unknown):
                text = " ".join(example.row.parts.get(part, "") for part in parts)
                raise MarkError(
                    f"The text {quote(text, 120)} is marked in two ways: once as {_describe(other)}, "
                    f"and once as {_describe(example)}. Change or remove one of them."
                )


def _texts(example: Example, without: frozenset[str] = frozenset()) -> dict[str, str]:
    return texts_by_field(example.row, (mark for _, mark in example.slots() if mark.field not in without))


def _describe(example: Example) -> str:
    return ", ".join(f"{field} {quote(text)}" for field, text in _texts(example).items()) or "not a record"
