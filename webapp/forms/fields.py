"""What several forms share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms

from crawlers import FieldmarkError
from crawlers.definition import clean_tags
from crawlers.sources import clean_address


@cache
def zone_choices() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones() - {"localtime", "Factory"})]


@contextmanager
def as_invalid() -> Iterator[None]:
    """Shows the engine's own sentence beside the form's field."""
    try:
        yield
    except FieldmarkError as error:
        raise forms.ValidationError(str(error)) from None


class TagsField(forms.CharField):
    def clean(self, value: Any) -> tuple[str, ...]:
        with as_invalid():
            return clean_tags(super().clean(value))


class AddressField(forms.CharField):
    def clean(self, value: Any) -> str:
        with as_invalid():
            return clean_address(super().clean(value))


def parse_ids(values: Iterable[str]) -> list[int]:
    """A value can hold many, since Django takes at most 1,000 fields."""
    return [int(word) for value in values for word in value.split() if word.isdecimal() and len(word) < 19]
