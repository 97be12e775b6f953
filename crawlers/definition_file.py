"""A definition as a file: its JSON, and the keys that it may have. `definition` reads what they say."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any, TypeVar

from crawlers.errors import FieldmarkError
from crawlers.formats.limits import MAX_NODES, has_too_many_values
from crawlers.patterns.marks import quote
from crawlers.scope import RETENTION_KEYS, SCOPE_KEYS

MAX_BYTES = 100_000_000
KEYS = (
    "name",
    "kind",
    "url",
    "request",
    "months",
    "sign_in",
    "browser",
    "steps",
    "every",
    "at",
    "on",
    "timezone",
    "language",
    "types",
    "many",
    "record_for_each",
    "built_links",
    "own_page",
    "list",
    "examples",
    "own_fields",
    "removed_fields",
    "next",
    "max_pages",
    "detail",
    "rules",
    "tags",
    "fixed",
    "answers",
    "sample",
    *SCOPE_KEYS,
    *RETENTION_KEYS,
)
EXAMPLE_KEYS = ("marks", "row", "text", "copy", "unknown")
DETAIL_KEYS = ("marks", "url", "copy", "unknown")
MARK_KEYS = ("text", "before", "after", "part", "attribute")
SAMPLE_KEYS = (
    "format",
    "url",
    "title",
    "language",
    "fetched_at",
    "fields",
    "list",
    "rows",
    "copies",
    "guessed",
    "keeps_field_order",
    "next_link",
)
# In place of a list of examples.
SUGGESTED = "suggested"
# The kind of a definition that is no crawler's. `crawlers.collections.definition` reads it.
COLLECTION = "collection"
MOST_WARNINGS = 20
# An unknown key at the top that is this much like a known one is taken for a slip, and refused.
MISSPELLING_LIKENESS = 0.75
_NO_CHARACTER = re.compile(r"[\x00\ud800-\udfff]")

Value = TypeVar("Value", str, list[Any], dict[str, Any])


def load_keys(data: bytes) -> dict[str, Any]:
    """Parse the file, or raise FieldmarkError if it is no crawler's definition or misspells a key."""
    given = load_object(data)
    _check_keys(given)
    return given


def load_object(data: bytes) -> dict[str, Any]:
    """Parse a definition of any kind."""
    if len(data) > MAX_BYTES:
        raise FieldmarkError(f"A definition can be at most {MAX_BYTES // 1_000_000} MB.")
    if has_too_many_values(data.decode("latin-1")):
        raise FieldmarkError(f"A definition can have at most {MAX_NODES:,} values.")
    try:
        given = json.loads(data, object_pairs_hook=_without_repeats)
    except UnicodeDecodeError:
        raise FieldmarkError("The file is not in UTF-8. Save it again with that encoding.") from None
    except json.JSONDecodeError as error:
        raise FieldmarkError(
            f"The file is not valid JSON at line {error.lineno} ({error.msg}); "
            "look for a comma too many or too few, a missing quote or a comment."
        ) from None
    except (RecursionError, ValueError):
        raise FieldmarkError("The file is nested too deeply, or holds too long a number, to be a definition.") from None
    if not isinstance(given, dict):
        raise FieldmarkError('A definition is one JSON object, such as {"name": "agenda", "url": "https://..."}.')
    # The sample has a check of its own.
    _check_storable(given | {"sample": None})
    return given


def value_of(given: dict[str, Any], key: str, default: Value) -> Value:
    """Give a key's value, which must be of the same type as its default."""
    value = given.get(key)
    if value is None:
        return default
    if not isinstance(value, type(default)):
        wanted = {str: "text in quotes", list: "a list in [ ]", dict: "an object in { }"}[type(default)]
        raise FieldmarkError(f'"{key}" must be {wanted}.')
    return value


def examples_of(given: dict[str, Any]) -> list[Any]:
    """Give the examples that are written out."""
    examples = given.get("examples")
    if examples is None or examples == SUGGESTED:
        return []
    if not isinstance(examples, list):
        raise FieldmarkError(f'"examples" must be a list in [ ], or "{SUGGESTED}".')
    return examples


def unknown_key_warnings(given: dict[str, Any]) -> tuple[str, ...]:
    places: dict[str, list[str]] = {}
    for place, found, known in _objects(given):
        for key in found:
            if key not in known:
                places.setdefault(key, []).append(place)
    warnings = []
    for key, (place, *others) in islice(places.items(), MOST_WARNINGS):
        elsewhere = f" and {len(others)} more" if others else ""
        warnings.append(f"The key {quote(key)} ({place}{elsewhere}) is unknown, so it has no effect.")
    if len(places) > MOST_WARNINGS:
        warnings.append(f"{len(places) - MOST_WARNINGS} more keys are unknown.")
    return tuple(warnings)


def _check_keys(given: dict[str, Any]) -> None:
    kind = value_of(given, "kind", "list")
    if kind == COLLECTION:
        raise FieldmarkError("A collection has no source of its own to read. Use `add` for it, and then `export`.")
    if kind not in ("list", "site"):
        raise FieldmarkError(f'"kind" is {kind!r}, but must be "list", "site" or "{COLLECTION}".')
    for key in given:
        if key in KEYS:
            continue
        meant = get_close_matches(key.lower(), KEYS, n=1, cutoff=MISSPELLING_LIKENESS)
        if meant:
            raise FieldmarkError(f'The key "{key}" is unknown. Did you mean "{meant[0]}"?')
    if "url" not in given and not given.keys().isdisjoint(("crawlers", "topics", "upcoming", "sort", "merge")):
        raise FieldmarkError(f'The definition needs a "url", or "kind": "{COLLECTION}".')
    for key in ("name", "url"):
        if not value_of(given, key, "").strip():
            raise FieldmarkError(f'The definition needs a "{key}".')


def _check_storable(given: dict[str, Any]) -> None:
    """Python reads more than JSON allows, and JSON allows more than a database takes."""
    waiting: list[Any] = [given]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, list):
            waiting += value
        elif isinstance(value, float) and not math.isfinite(value):
            raise FieldmarkError(f"The file holds {value} where a number belongs. Write an ordinary number.")
        elif isinstance(value, str) and (found := _NO_CHARACTER.search(value)):
            raise FieldmarkError(f"The file holds \\u{ord(found[0]):04x}, which is no whole character. Remove it.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise FieldmarkError(f'The key "{key}" is given twice in one place.')
        found[key] = value
    return found


def _objects(given: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], Sequence[str]]]:
    """Give each object that has fixed keys: where it is, itself, and the keys that it may have."""
    yield "at the top", given, KEYS
    yield 'in "sample"', value_of(given, "sample", {}), SAMPLE_KEYS
    kinds = (
        (examples_of(given), "example", EXAMPLE_KEYS),
        (value_of(given, "detail", []), "detail example", DETAIL_KEYS),
    )
    for examples, noun, known in kinds:
        for number, example in enumerate(examples, 1):
            # Anything of the wrong shape is refused when the examples are placed.
            if isinstance(example, dict):
                yield f"in {noun} {number}", example, known
                for name, mark in _marks_with_keys(example.get("marks")):
                    yield f"in the mark for {quote(name)} of {noun} {number}", mark, MARK_KEYS


def _marks_with_keys(marks: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(marks, dict):
        return
    for name, mark in marks.items():
        if isinstance(mark, dict):
            yield name, mark
        elif isinstance(mark, list):
            yield from ((name, piece) for piece in mark if isinstance(piece, dict))
