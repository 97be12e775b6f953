"""Gathers what a page's scripts and attributes write out, as named trees.

The work is bounded by the page's size. A script or a value that would take more is left out whole, never cut short.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from crawlers.formats import limits
from crawlers.formats.data.scripts import states
from crawlers.formats.data.scripts.tokens import JSON_DECODER
from crawlers.formats.data.scripts.values import CHARACTERS_IN_A_STEP, ScriptReader, containers, json_in_text
from crawlers.formats.page import Element, Page

_Named = tuple[str, Any]

_OTHER_SCRIPT_TYPES = re.compile("template|tmpl|html|handlebars|importmap|speculationrules|shader|math", re.IGNORECASE)
_NAMING_ATTRIBUTES = ("id", "data-url", "data-drupal-selector", "data-component-name", "data-name", "class")
_OBJECT = re.compile(r"""\{\s*+(?:["'&]|[\w$]++\s*+:)|^(?:%5B)?%7B%22""")
_LEAST_STEPS = 500_000
_STEPS_FOR_A_CHARACTER = 5
_MOST_STEPS = 6_000_000
_MOST_KINDS_WITH_ONE_NAME = 20
# Data that only resembles a known form can fail in any of these ways, and costs no more than itself.
_UNUSABLE = (limits.ShareSpent, RecursionError, ValueError, TypeError, LookupError, OverflowError)


class _TooMuchWork(Exception):
    """The page has taken all the steps that it may."""


class _Steps:
    """Shares out a page's allowance, so that one hostile script leaves enough for the others."""

    def __init__(self, page: Page) -> None:
        self._each = min(_LEAST_STEPS + _STEPS_FOR_A_CHARACTER * len(page.source), _MOST_STEPS)
        self._all = limits.Allowance(self._each * 3 // 2, _TooMuchWork())

    def share(self) -> limits.Allowance:
        return self._all.share(self._each)


def script_trees(page: Page) -> dict[str, Any]:
    """Give trees of dicts, lists, texts, booleans and None, each by the name that the page has for it.

    A name begins the stored paths of its lists, so it must stay the same from one fetch, and release, to the next.
    """
    if limits.has_too_many_values(page.source):
        return {}
    steps = _Steps(page)
    trees = []
    with suppress(_TooMuchWork):
        for name, value in _named_values(page, steps):
            with suppress(*_UNUSABLE):
                trees.append((name, _tree(value, steps.share())))
        return _joined(trees)
    return {}


def _named_values(page: Page, steps: _Steps) -> Iterator[_Named]:
    reader = ScriptReader()
    for element, name, code in _pieces_of_code(page):
        with suppress(*_UNUSABLE):
            value = _json_value(code)
            if value is None:
                reader.read(code, name, steps.share())
            elif element.tag == "astro-island":
                yield from dict(states.astro_props(value)).items()
            elif name == "wire:snapshot":
                yield from dict(states.livewire_data(value["data"])).items()
            else:
                yield name, value
    flight = []
    turbo = []
    seen = set()
    for name, value in reader.found:
        match name, value:
            case "__next_f", [1, str(chunk)]:
                flight.append(chunk)
            case "enqueue", str(chunk):
                turbo.append(chunk)
            case _ if id(value) not in seen:
                seen.add(id(value))
                yield name, value
    with suppress(*_UNUSABLE):
        yield from states.flight_props("".join(flight), steps.share())
    with suppress(*_UNUSABLE):
        yield "state", states.turbo_stream("".join(turbo))


def _pieces_of_code(page: Page) -> Iterator[tuple[Element, str, str]]:
    """Yield each script, and each attribute that has an object in it, with its element and a name."""
    for element in page.root.descendants():
        if element.tag == "script" and not _OTHER_SCRIPT_TYPES.search(element.get("type")):
            yield element, _script_name(element), page.raw[element]
        for attribute, value in element.attributes.items():
            if value and _OBJECT.search(value):
                name = attribute.removeprefix("data-").lstrip(":")
                if attribute in ("value", "content"):
                    name = element.get("name") or element.get("id") or name
                yield element, name, value


def _script_name(script: Element) -> str:
    """Tell scripts apart by what they say of themselves, since their order changes more often."""
    if "ld+json" in script.get("type"):
        return "schema"
    stated = next(filter(None, map(script.get, _NAMING_ATTRIBUTES)), "script")
    return stated.partition("?")[0]


def _json_value(code: str) -> Any:
    """Give None unless all of the code is JSON."""
    with suppress(ValueError):
        return JSON_DECODER.decode(code)
    value = json_in_text(code.strip().removeprefix("<!--").removesuffix("-->"))
    if isinstance(value, str):
        return None
    return value


def _tree(value: Any, allowance: limits.Allowance) -> Any:
    top = [value]
    states.unpack(top, allowance)
    if not isinstance(top[0], dict | list):
        return None
    return _Copier(top, allowance).copy(top[0], 0)


class _Copier:
    """Copies values that share objects into a tree.

    A shared object is left out below one of its own kind. That cuts every cycle, and keeps an event from holding,
    by way of its venue, all other events.
    """

    def __init__(self, top: list[Any], allowance: limits.Allowance) -> None:
        self._allowance = allowance
        self._kinds_above: set[object] = set()
        uses: Counter[int] = Counter()
        nodes = list(containers(top, allowance))
        for node in nodes:
            members = node.values() if isinstance(node, dict) else node
            uses.update(id(member) for member in members if isinstance(member, dict | list))
        self._kinds = {id(node): _kind(node) for node in nodes if uses[id(node)] > 1}

    def copy(self, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            if len(value) > CHARACTERS_IN_A_STEP:
                self._allowance.spend(len(value) // CHARACTERS_IN_A_STEP)
            return value
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int):
            return str(value)
        if depth > limits.MAX_NESTING // 2 or self._leads_back(value):
            return None
        self._allowance.spend(len(value) + 1)
        kind = self._kinds.get(id(value))
        if kind is not None:
            self._kinds_above.add(kind)
        copied: Any
        if isinstance(value, dict):
            copied = {key: self.copy(member, depth + 1) for key, member in value.items()}
        else:
            copied = [self.copy(item, depth + 1) for item in value]
        self._kinds_above.discard(kind)
        return copied

    def _leads_back(self, node: Any) -> bool:
        if self._kinds.get(id(node)) in self._kinds_above:
            return True
        # A list is judged by its first item, or each of a venue's events would look at all the others.
        return isinstance(node, list) and bool(node) and self._kinds.get(id(node[0])) in self._kinds_above


def _kind(node: Any) -> object:
    if isinstance(node, list):
        return id(node)
    if isinstance(node.get("__typename"), str):
        return node["__typename"]
    return frozenset(node)


@dataclass(slots=True)
class _Alike:
    """Values with one name and much the same keys, such as those of a call that is made for each event."""

    keys: set[str]
    # By their JSON, since a page often has the same data twice.
    values: dict[str, Any]

    def accepts(self, keys: set[str]) -> bool:
        return 2 * len(keys & self.keys) > max(len(keys), len(self.keys)) or keys == self.keys

    def tree(self) -> Any:
        if len(self.values) == 1:
            return next(iter(self.values.values()))
        items = []
        for value in self.values.values():
            if isinstance(value, list):
                items += value
            else:
                items.append(value)
        return items


def _joined(trees: list[_Named]) -> dict[str, Any]:
    """Join the values that are alike into a list. Others with the same name get a number."""
    by_name: dict[str, list[_Alike]] = {}
    for name, tree in trees:
        keys = _record_keys(tree)
        if keys is None:
            continue
        kinds = by_name.setdefault(name, [])
        alike = next((kind for kind in kinds if kind.accepts(keys)), None)
        if alike:
            alike.values.setdefault(json.dumps(tree), tree)
        elif len(kinds) < _MOST_KINDS_WITH_ONE_NAME:
            kinds.append(_Alike(keys, {json.dumps(tree): tree}))
    # A list that is empty today is still there.
    empty: dict[str, Any] = {name: [] for name, tree in trees if tree == []}
    return empty | states.by_distinct_names((name, kind.tree()) for name, kinds in by_name.items() for kind in kinds)


def _record_keys(tree: Any) -> set[str] | None:
    """Give the keys of an object, or of a list's first. A list of lists has none, and one of plain values None."""
    if isinstance(tree, dict):
        return set(tree) or None
    for item in tree or ():
        if item and isinstance(item, dict):
            return set(item)
        if item and isinstance(item, list):
            return set()
    return None
