"""Correcting one record by hand."""

from typing import Any

from django import forms
from django.http import QueryDict

from crawlers.digests import digest
from crawlers.formats.text import plain_lines
from crawlers.list_fields import split_items
from webapp.models import Record
from webapp.services.crawlers.corrections import normal_form

EXAMPLES = {
    "date": "2027-01-16",
    "time": "20:30",
    "datetime": "2027-01-16 20:30",
    "number": "12",
    "price": "12 EUR",
    "link": "https://example.org/agenda.pdf",
}
LONGEST_LINE = 100
MOST_ROWS = 12


class CorrectionForm(forms.Form):
    """Only what a person changes becomes a correction, even if a run has changed the record meanwhile."""

    def __init__(self, data: QueryDict | None, record: Record) -> None:
        super().__init__(data)
        self.record = record
        # By field: a text with its normal form, or None to go back to what the source says.
        self.corrections: dict[str, tuple[str, str | None] | None] = {}
        self._types = dict(record.version.fields) | dict(record.crawler.version.fields)
        self._names = {f"field-{digest(name)[:12]}": name for name in self._types}
        for key, name in self._names.items():
            self.fields[key] = _text_field(record, name, self._types[name])

    def clean(self) -> dict[str, Any]:
        for key, text in self.data.items():
            is_former_field = key.startswith("field-") and key not in self._names
            if is_former_field and text != self.data.get(f"initial-{key}"):
                problem = "Nothing was saved, because a field that you changed has been renamed or removed meanwhile."
                self.add_error(None, f"{problem} You wrote: “{text}”.")
        for key in self.changed_data:
            if key in self.cleaned_data:
                self._note_correction(key)
        return self.cleaned_data

    def _note_correction(self, key: str) -> None:
        name = self._names[key]
        type = self._types[name]
        text = plain_lines(self.cleaned_data[key])
        if text == _as_edited(self.record.text, self.record.values, name, type):
            self.corrections[name] = None
            return
        value = None
        if text and type != "text":
            value = normal_form(self.record, name, text, type)
            if value is None:
                problem = f"This cannot be read as a {type} with certainty."
                if name in self.record.crawler.version.many:
                    problem = f"Each line must be a {type} that can be read in only one way."
                self.add_error(key, f"{problem} Write it like {EXAMPLES[type]}.")
                return
        self.corrections[name] = (text, value)


def _text_field(record: Record, name: str, type: str) -> forms.CharField:
    text = _as_edited(*record.published, name, type)
    widget: forms.Widget = forms.TextInput({"dir": "auto"})
    is_list = name in record.crawler.version.many
    if is_list:
        widget = forms.Textarea({"dir": "auto", "rows": min(MOST_ROWS, text.count("\n") + 3)})
    elif len(text) > LONGEST_LINE or "\n" in text:
        widget = forms.Textarea({"dir": "auto"})
    field = forms.CharField(label=name, initial=text, required=False, show_hidden_initial=True, widget=widget)
    hints = ["A list: write one item on each line."] if is_list else []
    if name in record.corrections:
        original = _as_edited(record.text, record.values, name, type)
        if is_list:
            original = " · ".join(split_items(original))
        hints.append(f"The source says: {original or 'nothing'}")
    field.help_text = " ".join(hints)
    return field


def _as_edited(texts: dict[str, str], values: dict[str, str], name: str, type: str) -> str:
    """A link is corrected by its address, and any other field by its text."""
    if type == "link" and name in values:
        return values[name]
    return texts.get(name, "")
