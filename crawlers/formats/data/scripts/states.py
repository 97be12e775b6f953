"""The forms in which site builders write a page's state, turned back into lists and objects.

Most write each object once, and refer to it elsewhere. Here the references are linked up, so a result may share
objects and hold cycles.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from crawlers.field_names import told_apart
from crawlers.formats.data.scripts.tokens import JSON_DECODER
from crawlers.formats.data.scripts.values import containers, json_in_text, utc_moment
from crawlers.formats.limits import Allowance

_FLIGHT_ROW = re.compile(rb"([0-9a-f]*+):(?:T([0-9a-f]{1,8}),|([^\n]*+)\n?)")
_FLIGHT_REFERENCE = re.compile(r"\$[L@QW]?([0-9a-f]++)((?::[^:]*+)*+)")
_ELEMENT_PROPS = 3
_DEFERRED_LINE = re.compile(r"(?:P(\d{1,9}):)?(\[.*)")
_QUERY_ARGUMENTS = re.compile(r"[(@:].*", re.DOTALL)
# As Redux Toolkit names a query.
_QUERY_CALL = re.compile(r"""[a-z]\w++\((?:undefined|[\d"{\[].*)\)""")
_CACHE_ROOTS = ("ROOT_QUERY", "client:root")
_ASTRO_VALUE = 0
_ASTRO_LISTS = (1, 5)


def unpack(top: list[Any], allowance: Allowance) -> None:
    """Replace all that is written in a form which shows by itself: JSON in a text, flattened values and caches."""
    # Each value stays beside its result, or another could be given its id.
    done: dict[int, tuple[Any, Any]] = {}
    for node in containers(top, allowance):
        for place in _places(node):
            value = node[place]
            is_plain = isinstance(value, str) and "{" not in value and "%7B" not in value
            if is_plain or not isinstance(value, str | dict | list):
                continue
            if id(value) not in done:
                done[id(value)] = (value, _unpacked(value, allowance))
            _, node[place] = done[id(value)]


def _unpacked(value: Any, allowance: Allowance) -> Any:
    if isinstance(value, str):
        value = json_in_text(value)
    if isinstance(value, list) and _is_flattened(value):
        return _Flattened(value).value(0)
    if isinstance(value, dict) and not value.keys().isdisjoint(_CACHE_ROOTS):
        return _link_cache(value, allowance)
    # The results of different queries must not run together as one list.
    if isinstance(value, list) and value and all(map(_is_query, value)):
        return by_distinct_names((_query_name(query["queryKey"]), query["state"].get("data")) for query in value)
    if isinstance(value, dict) and value and all(map(_QUERY_CALL.fullmatch, value)):
        _drop_arguments(value)
    return value


def _places(node: Any) -> list[Any]:
    return list(node if isinstance(node, dict) else range(len(node)))


def flight_props(stream: str, allowance: Allowance) -> list[tuple[str, Any]]:
    """Give by name what React's server components pass to others. Next.js's app router sends its data in this way.

    Where a component stands in the page is left out, because that changes with every redesign.
    """
    rows = _flight_rows(stream.encode(errors="replace"))
    nodes = list(containers(rows, allowance))
    for node in nodes:
        for place in _places(node):
            node[place] = _flight_value(node[place], rows, allowance)
    elements = [node for node in nodes if _is_element(node)]
    props = [(name, value) for element in elements for name, value in element[_ELEMENT_PROPS].items()]
    for element in elements:
        element.clear()
    return props


class _Text(str):
    """A text of React's stream in which a `$` is only that."""


def _flight_rows(stream: bytes) -> dict[str, Any]:
    rows: dict[str, Any] = {}
    position = 0
    while row := _FLIGHT_ROW.match(stream, position):
        number, length, line = row.groups()
        position = row.end()
        if length:
            # A long text has its length in bytes, and no end of line.
            position += int(length, 16)
            rows[number.decode()] = _Text(stream[row.end() : position].decode(errors="replace"))
        else:
            with suppress(ValueError):
                rows[number.decode()] = JSON_DECODER.decode(line.decode(errors="replace"))
    return rows


def _flight_value(value: Any, rows: dict[str, Any], allowance: Allowance) -> Any:
    if not isinstance(value, str) or isinstance(value, _Text) or value == "$" or not value.startswith("$"):
        return value
    if value.startswith("$$"):
        return _Text(value[1:])
    if value.startswith(("$D", "$n")):
        return _Text(value[2:])  # A date or a large number.
    allowance.spend(1 + value.count(":"))
    reference = _FLIGHT_REFERENCE.fullmatch(value)
    if reference is None:
        return None
    target = _flight_value(rows.get(reference[1]), rows, allowance)
    for key in reference[2].split(":")[1:]:
        if key == "props" and _is_element(target):
            target = target[_ELEMENT_PROPS]
        elif isinstance(target, list) and key.isdecimal() and int(key) < len(target):
            target = _flight_value(target[int(key)], rows, allowance)
        elif isinstance(target, dict):
            target = _flight_value(target.get(key), rows, allowance)
        else:
            return None
    return target


def _is_element(node: object) -> bool:
    if not isinstance(node, list) or len(node) <= _ELEMENT_PROPS:
        return False
    return node[0] == "$" and isinstance(node[_ELEMENT_PROPS], dict)


def _is_flattened(value: list[Any]) -> bool:
    """Tell whether it is a list of all values, in which lists and objects hold only the numbers of their members."""
    if not value or not isinstance(value[0], dict | list):
        return False
    if not any(isinstance(entry, str) for entry in value):
        return False
    members = [member for entry in value if isinstance(entry, dict) for member in entry.values()]
    return bool(members) and all(type(member) is int and member < len(value) for member in members)


def turbo_stream(stream: str) -> Any:
    """Read the stream of Remix and React Router: flattened values, and then those of each promise."""
    entries: list[Any] = []
    promised = {}
    for line in _DEFERRED_LINE.finditer(stream):
        if line[1]:
            promised[int(line[1])] = len(entries)
        entries += JSON_DECODER.decode(line[2])
    for entry in entries:
        if isinstance(entry, list) and entry[:1] == ["P"]:
            entry[1:] = [promised.get(entry[1])]
    return _Flattened(entries, has_numbered_keys=True).value(0)


class _Flattened:
    """A list in the form of devalue, which Nuxt 3 and SvelteKit use, or of turbo-stream, which grew out of it."""

    def __init__(self, entries: list[Any], has_numbered_keys: bool = False) -> None:
        self._entries = entries
        self._has_numbered_keys = has_numbered_keys
        self._built: dict[int, Any] = {}

    def value(self, number: object) -> Any:
        # The numbers below 0 stand for undefined, NaN and the like.
        if not isinstance(number, int) or not 0 <= number < len(self._entries):
            return None
        entry = self._entries[number]
        if not isinstance(entry, dict | list):
            return entry
        if number not in self._built:
            self._build(number, entry)
        return self._built[number]

    def _build(self, number: int, entry: Any) -> None:
        """Note a list or an object before filling it, since its members may refer back to it."""
        built = self._built
        if isinstance(entry, dict):
            built[number] = {}
            built[number].update((self._key(key), self.value(member)) for key, member in entry.items())
            return
        kind, *rest = entry or [None]
        if not isinstance(kind, str):
            built[number] = []
            built[number] += map(self.value, entry)
        elif kind in ("Set", "S"):
            self._build(number, [member for member in rest if isinstance(member, int)])
        elif kind in ("Map", "M", "null"):
            built[number] = {}
            for key, member in zip(rest[::2], rest[1::2], strict=False):
                name = key if kind == "null" else self.value(key)
                if isinstance(name, str | int):
                    built[number][str(name)] = self.value(member)
        else:
            built[number] = None
            built[number] = self._typed(kind, next(iter(rest), None))

    def _typed(self, kind: str, content: Any) -> Any:
        if kind == "D":
            return utc_moment(content)
        if kind == "N":
            return {self._key(key): self.value(member) for key, member in dict(content).items()}
        if isinstance(content, str):
            return content  # A date, an address or a large number.
        return self.value(content)  # A wrapper, such as Vue's "Reactive".

    def _key(self, key: str) -> str:
        if not self._has_numbered_keys:
            return key
        name = self._entries[int(key.removeprefix("_"))]
        if not isinstance(name, str):
            raise TypeError("A key is no text.")
        return name


def _link_cache(cache: dict[str, Any], allowance: Allowance) -> dict[str, Any]:
    """Link up the store of Apollo or Relay, and give its queries' results."""
    for node in list(containers(cache, allowance)):
        for place in _places(node):
            node[place] = _cached(node[place], cache)
        if isinstance(node, dict) and node is not cache:
            _drop_arguments(node)
    return {key: value for key, value in cache.items() if key in _CACHE_ROOTS}


def _cached(value: Any, cache: dict[str, Any]) -> Any:
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("__refs"), list):
        return [cache.get(key) for key in value["__refs"] if isinstance(key, str)]
    key = value.get("__ref")
    if value.get("type") == "id" and "generated" in value:
        key = value.get("id")
    if isinstance(key, str):
        return cache.get(key)
    return value


def _drop_arguments(node: dict[str, Any]) -> None:
    """Name `events({"from": "2027-01-02"})` just `events`, since tomorrow it has other arguments."""
    members = by_distinct_names((_QUERY_ARGUMENTS.sub("", key), value) for key, value in node.items())
    node.clear()
    node.update(members)


def _is_query(item: Any) -> bool:
    return isinstance(item, dict) and "queryKey" in item and isinstance(item.get("state"), dict)


def _query_name(key: Any) -> str:
    """Give the words with which a key of TanStack Query begins. What follows are its arguments."""
    first = key
    if isinstance(key, list) and key:
        first = key[0]
    if isinstance(first, list):
        return " ".join(word for word in first if isinstance(word, str))
    if isinstance(first, str):
        return first.partition("?")[0]
    return "query"


def by_distinct_names(members: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    pairs = list(members)
    return dict(zip(told_apart(name for name, _ in pairs), (value for _, value in pairs), strict=True))


def astro_props(value: Any) -> Any:
    """Read the props of an Astro island, where each value is a pair of its type's number and itself."""
    if isinstance(value, dict):
        return {key: astro_props(member) for key, member in value.items()}
    match value:
        case [kind, list(items)] if kind in _ASTRO_LISTS:
            return [astro_props(item) for item in items]
        case [kind, dict(members)] if kind == _ASTRO_VALUE:
            return astro_props(members)
        case [_, content]:
            return content
    return None


def livewire_data(value: Any) -> Any:
    """Read a Livewire snapshot, where a list, an object or a date is paired with a note on its type."""
    match value:
        case [content, {"s": str()}]:
            return livewire_data(content)
        case list():
            return [livewire_data(item) for item in value]
        case dict():
            return {key: livewire_data(member) for key, member in value.items()}
    return value
