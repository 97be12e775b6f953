"""Turns dataclasses into JSON data and back, going by their annotations."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

_PLAIN = frozenset((str, int, float, bool))

_Loader = Callable[[Any], Any]


def to_data(value: Any) -> Any:
    if value is None or type(value) in _PLAIN:
        return value
    if is_dataclass(value):
        kind: Any = type(value)
        return {key: to_data(getattr(value, name)) for name, key in _stored_keys(kind).items()}
    if isinstance(value, dict):
        return {key: to_data(item) for key, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(to_data(item) for item in value)
    if isinstance(value, list | tuple):
        return [to_data(item) for item in value]
    return value


def from_data(kind: Any, data: Any) -> Any:
    """Restore a value of the annotated kind. A field of a dataclass that the data lacks takes its default."""
    if data is None or kind in _PLAIN:
        return data
    return _make_loader(kind)(data)


@cache
def _make_loader(kind: Any) -> _Loader:
    """Look into an annotation once, since that is slow and every run loads its patterns."""
    container = get_origin(kind)
    arguments = get_args(kind)
    if container is None:
        return _make_dataclass_loader(kind)
    if container is UnionType:
        return _make_union_loader([option for option in arguments if option is not NoneType])
    if container is dict:
        _, value_kind = arguments
        if value_kind in _PLAIN:
            return dict
        return lambda data: {key: from_data(value_kind, item) for key, item in data.items()}
    if container is tuple and ... not in arguments:
        return lambda data: tuple(map(from_data, arguments, data))
    item_kind = arguments[0]
    if item_kind in _PLAIN:
        return partial(container)
    return lambda data: container(from_data(item_kind, item) for item in data)


def _make_union_loader(options: list[Any]) -> _Loader:
    """Tell the dataclasses of a union apart by their keys. Data from an earlier release may lack some."""
    if len(options) == 1:
        return partial(from_data, options[0])
    by_names = {frozenset(_stored_keys(option).values()): option for option in options}

    def load(data: dict[str, Any]) -> Any:
        fitting = [option for names, option in by_names.items() if names.issuperset(data)]
        return from_data(fitting[0], data)

    return load


def _make_dataclass_loader(kind: Any) -> _Loader:
    hints = get_type_hints(kind)
    stored = [(name, key, hints[name], hints[name] in _PLAIN) for name, key in _stored_keys(kind).items()]

    def load(data: dict[str, Any]) -> Any:
        values = {}
        for name, key, hint, is_plain in stored:
            if key in data:
                values[name] = data[key] if is_plain else from_data(hint, data[key])
        return kind(**values)

    return load


@cache
def _stored_keys(kind: type) -> dict[str, str]:
    """Give each field's key in the data: its name, or what its metadata has under "stored_as"."""
    return {field.name: field.metadata.get("stored_as", field.name) for field in fields(kind)}
