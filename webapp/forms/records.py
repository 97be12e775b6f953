from typing import Any

from django import forms
from django.http import QueryDict

from crawlers.digests import digest
from crawlers.formats.text import plain_lines
from webapp.models import Record
from webapp.services.crawlers.corrections import normal_form

EXAMPLES = {"date": "2027-01-16", "time": "20:30", "datetime": "2027-01-16 20:30", "number": "12", "price": "12 EUR"}
LONGEST_LINE = 100


class CorrectionForm(forms.Form):
    """Only what a person changes becomes a correction, even if a run has changed the record meanwhile."""

    def __init__(self, data: QueryDict | None, record: Record) -> None:
        super().__init__(data)
        self.record, self.corrections = record, dict[str, tuple[str, str | None] | None]()
        self._types = dict(record.version.fields) | dict(record.crawler.version.fields)
        self._names = {f"field-{digest(name)[:12]}": name for name in self._types}
        for key, name in self._names.items():
            text, source = record.published[0].get(name, ""), record.text.get(name)
            is_long = len(text) > LONGEST_LINE or "\n" in text
            self.fields[key] = forms.CharField(
                label=name,
                initial=text,
                required=False,
                show_hidden_initial=True,
                widget=(forms.Textarea if is_long else forms.TextInput)(attrs={"dir": "auto"}),
                help_text=f"The source says: {source or 'nothing'}" if name in record.corrections else "",
            )

    def clean(self) -> dict[str, Any]:
        for key in [key for key in self.changed_data if key in self.cleaned_data]:
            name, text = self._names[key], plain_lines(self.cleaned_data[key])
            type = self._types[name]
            value = normal_form(self.record, name, text, type) if text and type != "text" else None
            if text == self.record.text.get(name, ""):
                self.corrections[name] = None
            elif text and type != "text" and value is None:
                self.add_error(key, f"This cannot be read as one sure {type}. Write it like {EXAMPLES[type]}.")
            else:
                self.corrections[name] = text, value
        return self.cleaned_data
