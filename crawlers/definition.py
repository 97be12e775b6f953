"""Reads and checks a crawler's definition file. Its examples are placed later, by `training.from_definition`."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import islice
from typing import Any, TypeVar

from crawlers.built_links.templates import LinkTemplate, parse_built_links
from crawlers.errors import FieldmarkError
from crawlers.formats.data.trees import EACH, STEPS
from crawlers.formats.limits import MAX_NODES, has_too_many_values
from crawlers.formats.text import plain_line
from crawlers.learning import check_type, checked_many
from crawlers.pages.next_link import MOST_PAGES
from crawlers.patterns.marks import MAX_FIELDS, check_example_count, check_field_name, quote
from crawlers.rules import Rule, parse_rules
from crawlers.rules.definition import default_rule
from crawlers.rules.kinds import fields_read, fields_set
from crawlers.schedule import Schedule
from crawlers.scope import RETENTION_KEYS, SCOPE_KEYS, Retention, Scope, parse_retention, parse_scope
from crawlers.sources import Source, clean_address
from crawlers.sources.dates import MOST_MONTHS
from crawlers.sources.request import parse_request
from crawlers.sources.sign_in.account import parse_sign_in
from crawlers.sources.steps import parse_steps
from crawlers.sources.tokens import missing_headers
from crawlers.values import is_language
from crawlers.values.locales import load_time_zone
from crawlers.values.parsing import ANSWERS, is_answer

MAX_NAME_LENGTH = 100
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
    "next_link",
)
MOST_WARNINGS = 20
# An unknown key at the top that is this much like a known one is taken for a slip, and refused.
MISSPELLING_LIKENESS = 0.75
MISSPELT_FIELD_LIKENESS = 0.8

_NO_CHARACTER = re.compile(r"[\x00\ud800-\udfff]")

Value = TypeVar("Value", str, list[Any], dict[str, Any])


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    source: Source
    schedule: Schedule
    timezone: str
    language: str
    types: dict[str, str]
    examples: list[Any]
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


@dataclass(frozen=True, slots=True)
class LeftOutSecrets:
    """What an exported definition lacks, as the person who imports it gives it."""

    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    name: str = field(default="", repr=False)
    password: str = field(default="", repr=False)


NO_SECRETS = LeftOutSecrets()


def parse_definition(data: bytes, secrets: LeftOutSecrets = NO_SECRETS) -> Definition:
    given = _load(data)
    _check_keys(given)
    scope = _scope(given)
    timezone = _get(given, "timezone", "")
    load_time_zone(timezone or "UTC")
    for key in ("examples", "detail"):
        check_example_count(len(_get(given, key, [])))
    usual_interval = "1d" if scope else "1h"
    definition = Definition(
        language=_language(_get(given, "language", "")),
        types=_types(_get(given, "types", {})),
        name=clean_name(given["name"]),
        source=_source(given, secrets),
        schedule=Schedule.parse(_get(given, "every", usual_interval), _get(given, "at", ""), _get(given, "on", "")),
        timezone=timezone,
        examples=_get(given, "examples", []),
        list_path=_list_path(_get(given, "list", [])),
        next=_next(given),
        max_pages=None if scope else _max_pages(given.get("max_pages")),
        detail=_detail(_get(given, "detail", [])),
        tags=_tags(given.get("tags") or []),
        fixed=_fixed(_get(given, "fixed", {})),
        answers=checked_answers(_get(given, "answers", {})),
        sample=_get(given, "sample", {}),
        own_fields=_own_fields(given.get("own_fields")),
        removed_fields=_removed_fields(_get(given, "removed_fields", [])),
        built_links=parse_built_links(given.get("built_links")),
        own_page=_own_page(given),
        many=checked_many(given.get("many"), given.get("record_for_each")),
        record_for_each=given.get("record_for_each") or "",
        rules=parse_rules(given.get("rules")),
        scope=scope,
        keeps=parse_retention(given),
        warnings=_warnings(given),
    )
    warnings = (*definition.warnings, *_misspelt_fields(definition), *_source_warnings(definition.source))
    return _with_fixed_as_rules(replace(definition, warnings=warnings))


def _source(given: dict[str, Any], secrets: LeftOutSecrets) -> Source:
    url = clean_address(given["url"])
    request = parse_request(_get(given, "request", {})).with_left_out(secrets.headers)
    request.check(url)
    months = given.get("months")
    if months is not None and not (type(months) is int and 1 <= months <= MOST_MONTHS):
        raise FieldmarkError(f'"months" is {months!r}, but must be a whole number from 1 to {MOST_MONTHS}.')
    sign_in = _get(given, "sign_in", {})
    if sign_in and secrets.password:
        sign_in = sign_in | {"name": secrets.name, "password": secrets.password}
    browser = given.get("browser")
    if not isinstance(browser, bool | None):
        raise FieldmarkError('"browser" must be true or false. Without it, a browser is used where the page needs one.')
    steps = parse_steps(given.get("steps"))
    if steps and browser is False:
        raise FieldmarkError('"steps" are taken in a browser, so they do not go with "browser": false.')
    account = parse_sign_in(sign_in, url) if sign_in else None
    return Source(url, request, months or 1, account, browser=browser, steps=steps)


def _source_warnings(source: Source) -> Iterator[str]:
    if source.months > 1 and not source.has_dates:
        yield '"months" has no effect, since neither "url" nor "request" has {year} or {month} in it.'
    missing = [f"header {name}" for name in missing_headers(source.request)]
    missing += [f"field {name}" for name in source.request.left_out_fields]
    for secret in missing:
        yield (
            f"The {secret} has no value, since definitions leave secrets out. "
            'Fill it in under "request" in the file, or under “What a definition leaves out” when importing it.'
        )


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


def _check_keys(given: dict[str, Any]) -> None:
    for key in given:
        if key in KEYS:
            continue
        meant = get_close_matches(key.lower(), KEYS, n=1, cutoff=MISSPELLING_LIKENESS)
        if meant:
            raise FieldmarkError(f'The key "{key}" is unknown. Did you mean "{meant[0]}"?')
    for key in ("name", "url"):
        if not _get(given, key, "").strip():
            raise FieldmarkError(f'The definition needs a "{key}".')


def _warnings(given: dict[str, Any]) -> tuple[str, ...]:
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


def _objects(given: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], Sequence[str]]]:
    """Give each object that has fixed keys: where it is, itself, and the keys that it may have."""
    yield "at the top", given, KEYS
    yield 'in "sample"', _get(given, "sample", {}), SAMPLE_KEYS
    for key, noun, known in (("examples", "example", EXAMPLE_KEYS), ("detail", "detail example", DETAIL_KEYS)):
        for number, example in enumerate(_get(given, key, []), 1):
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


def _scope(given: dict[str, Any]) -> Scope | None:
    """Give a site's scope, or None for a list."""
    kind = _get(given, "kind", "list")
    foreign_keys = {
        "list": set(SCOPE_KEYS) - {"max_pages"},
        "site": {"examples", "request", "months", "sign_in", "browser", "steps", "next", "list"},
    }
    if kind not in foreign_keys:
        raise FieldmarkError(f'"kind" is {kind!r}, but must be "list" or "site".')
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
    return _get(given, "next", "")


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
    name = _get(given, "own_page", "")
    is_built = name in _get(given, "built_links", {})
    if name and not is_built and _get(given, "types", {}).get(name) != "link":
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
        raise FieldmarkError(f"A crawler's name must have 1 to {MAX_NAME_LENGTH} visible characters.")
    return name


def _load(data: bytes) -> dict[str, Any]:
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


def _get(given: dict[str, Any], key: str, default: Value) -> Value:
    value = given.get(key)
    if value is None:
        return default
    if not isinstance(value, type(default)):
        wanted = {str: "text in quotes", list: "a list in [ ]", dict: "an object in { }"}[type(default)]
        raise FieldmarkError(f'"{key}" must be {wanted}.')
    return value
