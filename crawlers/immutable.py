"""A decorator for the classes of which a run makes an object for each row, or several."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

_Object = TypeVar("_Object")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(cls: type[_Object]) -> type[_Object]:
    """Make a dataclass that only mypy freezes. One frozen at run time takes four times as long to make."""
    return dataclass(slots=True, unsafe_hash=True)(cls)
