"""Reads and checks a crawler's definition file. Its examples are placed later, by `training.from_definition`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import islice
from typing import Any

from crawlers.built_links.templates import LinkTemplate, parse_built_links
from crawlers.definition_file import SUGGESTED, examples_of, load_keys, unknown_key_warnings, value_of
from crawlers.errors import FieldmarkError
from crawlers.formats.data.trees import EACH, STEPS
from crawlers.formats.text import plain_line
from crawlers.learning import check_type, checked_many
from crawlers.pages.next_link import MOST_PAGES
from crawlers.patterns.marks import MAX_FIELDS, check_example_count, check_field_name, quote
from crawlers.rules import Rule, parse_rules
from crawlers.rules.definition import default_rule
from crawlers.rules.kinds import fields_read, fields_set
from crawlers.schedule import Schedule
from crawlers.scope import SCOPE_KEYS, Retention, Scope, parse_retention, parse_scope
from crawlers.source_definition import NO_SECRETS, LeftOutSecrets, parse_source, source_warnings
from crawlers.sources import Source
from crawlers.values import is_language
from crawlers.values.locales import load_time_zone
from crawlers.values.parsing import ANSWERS, is_answer

MAX_NAME_LENGTH = 100
MISSPELT_FIELD_LIKENESS = 0.8


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    source: Source
    schedule: Schedule
    timezone: str
    language: str
    types: dict[str, str]
    examples: list[Any]
    # In place of examples, it takes the marks that Fieldmark suggests.
    takes_suggestion: bool = False
    # For data: the path to its list of records. Without it the examples choose, or else the likeliest is taken.
    list_path: tuple[str, ...] = ()
    # For a page: True to find the link to the next one, or that link's text.
    next: bool | str = False
    max_pages: int | None = None
    # Examples on the pages that records link to.
    detail: Sequence[dict[str, Any]] = ()
    tags: tuple[str, ...] = ()
    fixed: tuple[tuple[str, str], ...] = ()
    # By field: how its values are written, where they can be read in two ways.
    answers: dict[str, dict[str, str]] = field(default_factory=dict)
    # What the examples were marked on. See `training.from_definition`.
    sample: dict[str, Any] = field(default_factory=dict, repr=False)
    # Whether the fields that rows bring themselves stay beside the marked ones, and those that do not.
    own_fields: bool | None = None
    removed_fields: tuple[str, ...] = ()
    # The fields that are lists.
    many: tuple[str, ...] = ()
    # The one of them for whose items there are records.
    record_for_each: str = ""
    built_links: dict[str, LinkTemplate] = field(default_factory=dict)
    # The link field that leads to a record's own page.
    own_page: str = ""
    rules: tuple[Rule, ...] = ()
    # For a site, as against a list.
    scope: Scope | None = None
    keeps: Retention = field(default_factory=Retention)
    # A sentence for each key that means nothing here. Whoever loads the file must show them.
    warnings: tuple[str, ...] = ()


def parse_definition(data: bytes, secrets: LeftOutSecrets = NO_SECRETS) -> Definition:
    given = load_keys(data)
    scope = _scope(given)
    timezone = value_of(given, "timezone", "")
    load_time_zone(timezone or "UTC")
    check_example_count(len(examples_of(given)))
    check_example_count(len(value_of(given, "detail", [])))
    usual_interval = "1d" if scope else "1h"
    definition = Definition(
        language=_language(value_of(given, "language", "")),
        types=_types(value_of(given, "types", {})),
        name=clean_name(given["name"]),
        source=parse_source(given, secrets),
        schedule=Schedule.parse(
            value_of(given, "every", usual_interval), value_of(given, "at", ""), value_of(given, "on", "")
        ),
        timezone=timezone,
        examples=examples_of(given),
        takes_suggestion=given.get("examples") == SUGGESTED,
        list_path=_list_path(value_of(given, "list", [])),
        next=_next(given),
        max_pages=None if scope else _max_pages(given.get("max_pages")),
        detail=_detail(value_of(given, "detail", [])),
        tags=_tags(given.get("tags") or []),
        fixed=_fixed(value_of(given, "fixed", {})),
        answers=checked_answers(value_of(given, "answers", {})),
        sample=value_of(given, "sample", {}),
        own_fields=_own_fields(given.get("own_fields")),
        removed_fields=_removed_fields(value_of(given, "removed_fields", [])),
        built_links=parse_built_links(given.get("built_links")),
        own_page=_own_page(given),
        many=checked_many(given.get("many"), given.get("record_for_each")),
        record_for_each=given.get("record_for_each") or "",
        rules=parse_rules(given.get("rules")),
        scope=scope,
        keeps=parse_retention(given),
        warnings=unknown_key_warnings(given),
    )
    warnings = (*definition.warnings, *_misspelt_fields(definition), *source_warnings(definition.source))
    return _with_fixed_as_rules(replace(definition, warnings=warnings))


def _with_fixed_as_rules(definition: Definition) -> Definition:
    """Fixed fields are added only on export, so those that rules are about are set by rules before them."""
    read = {name for rule in definition.rules for name in fields_read(rule)}
    moved = {name: text for name, text in definition.fixed if name in read}
    notes = [
        f"A rule is about the fixed field {quote(name)}, so that is now set by a rule of its own, as rule {number}."
        for number, name in enumerate(moved, 1)
    ]
    return replace(
        definition,
        fixed=tuple((name, text) for name, text in definition.fixed if name not in moved),
        rules=(*(default_rule(name, text) for name, text in moved.items()), *definition.rules),
        warnings=(*definition.warnings, *notes),
    )


def _misspelt_fields(definition: Definition) -> Iterator[str]:
    """Name the slips in "types" and "many". A name that is like no marked one may be a field of the source's own."""
    marks = [one.get("marks") for one in [*definition.examples, *definition.detail] if isinstance(one, dict)]
    marked = {name for one in marks if isinstance(one, dict) for name in one}
    known = marked.union(fields_set(definition.rules))
    for key, names in (("types", definition.types), ("many", definition.many)):
        unnamed = {name.lower(): name for name in islice(sorted(marked.difference(names)), MAX_FIELDS)}
        for name in islice(names, MAX_FIELDS):
            meant = get_close_matches(name.lower(), unnamed, n=1, cutoff=MISSPELT_FIELD_LIKENESS)
            if meant and name not in known:
                yield f'"{key}" names {quote(name)}, which no example marks. Did you mean {quote(unnamed[meant[0]])}?'


def _scope(given: dict[str, Any]) -> Scope | None:
    """Give a site's scope, or None for a list."""
    kind = value_of(given, "kind", "list")
    foreign_keys = {
        "list": set(SCOPE_KEYS) - {"max_pages"},
        "site": {"examples", "request", "months", "sign_in", "browser", "steps", "next", "list"},
    }
    for key, value in given.items():
        if value and key in foreign_keys[kind]:
            raise FieldmarkError(f'"{key}" does not go with "kind": "{kind}".')
    if kind == "list":
        return None
    return parse_scope(given)


def _language(given: str) -> str:
    if given and not is_language(given):
        raise FieldmarkError(f'"language" is {given!r}, but must be a language code such as nl or en-GB.')
    return given


def _types(given: dict[str, Any]) -> dict[str, str]:
    types = {name: str(type).strip().lower() for name, type in given.items()}
    for name, type in types.items():
        check_field_name(name)
        check_type(name, type)
    return types


def _list_path(steps: list[Any]) -> tuple[str, ...]:
    if not all(isinstance(step, str) for step in steps):
        raise FieldmarkError('"list" must be the keys that lead to the records, such as ["data", "events"].')
    if steps and steps[-1] not in STEPS:
        return (*steps, EACH)
    return tuple(steps)


def _next(given: dict[str, Any]) -> bool | str:
    wanted = given.get("next")
    if isinstance(wanted, bool):
        return wanted
    return value_of(given, "next", "")


def _tags(given: Any) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise FieldmarkError('"tags" must be a list of texts, such as ["jazz", "ghent"].')
    return clean_tags(",".join(names))


def _fixed(given: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    for name, text in given.items():
        check_field_name(name)
        if not isinstance(text, str) or not plain_line(text):
            raise FieldmarkError(f'The fixed field "{name}" needs a text in quotes.')
    return tuple((name, plain_line(text)) for name, text in given.items())


def checked_answers(given: dict[str, Any]) -> dict[str, dict[str, str]]:
    for name, answer in given.items():
        check_field_name(name)
        if not isinstance(answer, dict) or not all(is_answer(key, choice) for key, choice in answer.items()):
            options = " or ".join(f'"{key}" ({" ".join(map(json.dumps, choices))})' for key, choices in ANSWERS.items())
            raise FieldmarkError(f'The answer for "{name}" must be an object that sets {options}.')
    return given


def _own_fields(given: Any) -> bool | None:
    if given is None or isinstance(given, bool):
        return given
    raise FieldmarkError('"own_fields" must be true or false, without quotes.')


def _own_page(given: dict[str, Any]) -> str:
    name = value_of(given, "own_page", "")
    is_built = name in value_of(given, "built_links", {})
    if name and not is_built and value_of(given, "types", {}).get(name) != "link":
        raise FieldmarkError(f'"own_page" is {quote(name)}, but must name a field that has the type "link" in "types".')
    return name


def _removed_fields(names: list[Any]) -> tuple[str, ...]:
    if not all(isinstance(name, str) for name in names):
        raise FieldmarkError('"removed_fields" must be a list of names, such as ["description"].')
    return tuple(names)


def _max_pages(given: Any) -> int | None:
    if given is None or (type(given) is int and 1 <= given <= MOST_PAGES):
        return given
    raise FieldmarkError(f'"max_pages" is {given!r}, but must be a whole number from 1 to {MOST_PAGES}.')


def _detail(examples: list[Any]) -> list[dict[str, Any]]:
    for example in examples:
        if not isinstance(example, dict) or not example.get("marks") or not isinstance(example.get("url", ""), str):
            raise FieldmarkError('Each example under "detail" needs "marks", and may have the "url" of its page.')
    return examples


def clean_tags(text: str) -> tuple[str, ...]:
    """Read tags from a text in which commas or semicolons part them."""
    names = (" ".join(name.split()).lower() for name in re.split("[,;]", text))
    tags = tuple(dict.fromkeys(filter(None, names)))
    if not all(len(tag) <= MAX_NAME_LENGTH and tag.isprintable() for tag in tags):
        raise FieldmarkError(f"A tag can have at most {MAX_NAME_LENGTH} visible characters.")
    return tags


def clean_name(name: str) -> str:
    name = " ".join(name.split())
    if not name or len(name) > MAX_NAME_LENGTH or not name.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise FieldmarkError(f"A name must have 1 to {MAX_NAME_LENGTH} visible characters.")
    return name
