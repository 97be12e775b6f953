"""The fields and widgets that several forms share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from crawlers import FieldmarkError
from crawlers.definition import clean_tags
from crawlers.source_lists import parse_field_names
from webapp.time_zones import zone_named

# Any number this long fits the databases' integers.
MOST_ID_DIGITS = 18


@contextmanager
def as_invalid() -> Iterator[None]:
    """Show the engine's own sentence beside the form's field."""
    try:
        yield
    except FieldmarkError as error:
        raise forms.ValidationError(str(error)) from None


class TagsField(forms.CharField):
    def clean(self, value: Any) -> tuple[str, ...]:
        with as_invalid():
            return clean_tags(super().clean(value))


class TimeZoneInput(forms.TextInput):
    """Offers zones while a place is typed, and the browser's own."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        context = {"name": name, "value": value or "", "attributes": flatatt(self.build_attrs(self.attrs, attrs))}
        return render_to_string("parts/time_zone.html", context)


class TimeZoneField(forms.CharField):
    widget = TimeZoneInput

    def __init__(self, **options: Any) -> None:
        super().__init__(label="Time zone", max_length=100, **options)

    def clean(self, value: Any) -> str:
        typed: str = super().clean(value)
        with as_invalid():
            return typed and zone_named(typed)


class FieldNamesField(forms.CharField):
    def clean(self, value: Any) -> tuple[str, ...]:
        with as_invalid():
            return parse_field_names(super().clean(value))


def parse_ids(values: Iterable[str]) -> list[int]:
    """Read the ids of ticked items. A value can hold many, since Django limits the number of fields."""
    words = " ".join(values).split()
    return [int(word) for word in words if word.isdecimal() and len(word) <= MOST_ID_DIGITS]


def set_choices(field: forms.Field, choices: list[tuple[str, str]]) -> None:
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class WriteOnlyInput(forms.TextInput):
    """Its text can be read while it is typed, but never comes back from the server."""

    def format_value(self, value: Any) -> None:
        return None


class WriteOnlyTextarea(forms.Textarea):
    def format_value(self, value: Any) -> None:
        return None


class QuickSelect(forms.Select):
    """Django renders a template for each option, which takes seconds for ten thousand crawlers."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        field = self.choices.field  # type: ignore[attr-defined]
        choices = [("", field.empty_label), *field.queryset.values_list("pk", "name")]
        options = ((pk, " selected" if str(pk) == value else "", label) for pk, label in choices)
        inner = format_html_join("", '<option value="{}"{}>{}</option>', options)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), inner)
