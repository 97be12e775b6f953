"""Forms about many crawlers or sources at once."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import forms

from webapp.forms.fields import TagsField
from webapp.forms.schedules import ScheduleForm
from webapp.services.crawlers.overview import STATES, Filter
from webapp.services.marking.queue import Choices


def ids_in(values: Iterable[str]) -> list[int]:
    """A value can hold many, since Django takes at most 1,000 fields."""
    return [int(word) for value in values for word in value.split() if word.isdecimal() and len(word) < 19]


class FilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    state = forms.ChoiceField(required=False, choices=[(name, name) for name in STATES])
    tag = forms.IntegerField(required=False, min_value=0, max_value=2**62)

    def wanted(self) -> Filter:
        """What is not valid is left out."""
        self.is_valid()
        given = self.cleaned_data
        return Filter(given.get("q", ""), given.get("state", ""), given.get("tag"))


class RetagForm(forms.Form):
    added = TagsField(label="Add tags", required=False, help_text="With commas between them.")
    removed = forms.MultipleChoiceField(label="Take tags away", required=False, widget=forms.CheckboxSelectMultiple)

    def __init__(self, data: Any, present: Sequence[str]) -> None:
        super().__init__(data)
        if present and isinstance(field := self.fields["removed"], forms.ChoiceField):
            field.choices = [(name, name) for name in present]
        else:
            del self.fields["removed"]


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class ImportForm(ScheduleForm):
    uploads = forms.Field(
        label="Files",
        required=False,
        widget=ManyFiles,
        help_text="OPML from a feed reader, exported definitions, or a CSV with the columns address, name, kind, "
        "schedule and tags. Only the address is needed.",
    )
    pasted = forms.CharField(
        label="Or paste addresses",
        required=False,
        strip=False,
        help_text="One on each line, or cells copied from a spreadsheet.",
        widget=forms.Textarea({"rows": 6, "spellcheck": "false"}),
    )
    tags = TagsField(label="Tags for all in the list", required=False, help_text="With commas between them.")
    marks_feeds = forms.BooleanField(
        label="Let me mark the feeds too",
        required=False,
        help_text="Otherwise feeds and calendars are saved as they come, and only pages wait to be marked. "
        "You can add marks at any time.",
    )
    are_sites = forms.BooleanField(
        label="These are news sites",
        required=False,
        help_text="Each is searched for stories, with no marking, and daily instead of hourly.",
    )
    field_order = ("uploads", "pasted", "are_sites", "every", "on", "at", "tags", "marks_feeds")

    def clean(self) -> None:
        if not self.errors and not (self.cleaned_data["uploads"] or self.cleaned_data["pasted"].strip()):
            raise forms.ValidationError("Choose a file or paste some addresses.")

    def choices(self) -> Choices:
        return Choices(
            not self.cleaned_data["marks_feeds"],
            self.schedule(),
            self.cleaned_data["tags"],
            self.cleaned_data["are_sites"],
        )
