"""Dataclasses to JSON data and back, going by their annotations."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

_PLAIN = frozenset((str, int, float, bool))


def to_data(value: Any) -> Any:
    if value is None or type(value) in _PLAIN:
        return value
    if is_dataclass(value):
        return {field.name: to_data(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: to_data(item) for key, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(map(to_data, value))
    return [*map(to_data, value)] if isinstance(value, list | tuple) else value


def from_data(kind: Any, data: Any) -> Any:
    return data if data is None or kind in _PLAIN else _reader(kind)(data)


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    """Annotations are slow to look into, and every run loads its patterns."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        options = [option for option in arguments if option is not NoneType]
        if len(options) == 1:
            return partial(from_data, options[0])
        # Dataclasses in a union are told apart by the names of their fields.
        by_names = {frozenset(get_type_hints(option)): option for option in options}
        return lambda data: from_data(by_names[frozenset(data)], data)
    if origin is dict:
        if arguments[1] in _PLAIN:
            return dict
        return lambda data: {key: from_data(arguments[1], item) for key, item in data.items()}
    if origin is tuple and arguments[-1] is not ...:
        return lambda data: tuple(map(from_data, arguments, data))
    if origin:
        return origin if arguments[0] in _PLAIN else lambda data: origin(from_data(arguments[0], item) for item in data)
    hints = get_type_hints(kind)
    return lambda data: kind(**{name: from_data(hint, data[name]) for name, hint in hints.items() if name in data})
