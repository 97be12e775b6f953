"""Forms about many crawlers or sources at once."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

from django import forms

from crawlers.definition import clean_tags
from crawlers.schedule import WEEKDAYS, Schedule
from webapp.forms.crawlers import SCHEDULES, CrawlerForm
from webapp.forms.fields import as_invalid
from webapp.models.queue import QueuedSource
from webapp.services.managing.overview import STATES, Filter
from webapp.services.managing.queue import Choices


def ids_in(values: Iterable[str]) -> list[int]:
    """A value can hold many, since Django takes at most 1,000 fields."""
    return [int(word) for value in values for word in value.split() if word.isdecimal() and len(word) < 19]


class TagsField(forms.CharField):
    def clean(self, value: Any) -> tuple[str, ...]:
        with as_invalid():
            return clean_tags(super().clean(value))


class FilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    state = forms.ChoiceField(required=False, choices=[(name, name) for name in STATES])
    tag = forms.IntegerField(required=False, min_value=0, max_value=2**62)

    def wanted(self) -> Filter:
        """What is not valid is left out."""
        self.is_valid()
        given = self.cleaned_data
        return Filter(given.get("q", ""), given.get("state", ""), given.get("tag"))


class ScheduleForm(forms.Form):
    every = forms.ChoiceField(label="Check for new rows", initial="1h", choices=list(SCHEDULES.items()))
    on = deepcopy(CrawlerForm.base_fields["on"])
    at = deepcopy(CrawlerForm.base_fields["at"])

    def clean_at(self) -> str:
        at = self.cleaned_data["at"]
        if self.cleaned_data.get("every") not in ("daily", "weekly"):
            return ""
        if at is None:
            raise forms.ValidationError("Choose a time of day.")
        return f"{at:%H:%M}"

    def schedule(self) -> Schedule:
        every, at = self.cleaned_data["every"], self.cleaned_data["at"]
        if every == "weekly":
            return Schedule("1w", at, self.cleaned_data["on"] or WEEKDAYS[0])
        return Schedule("1d" if at else every, at)


class RetagForm(forms.Form):
    added = TagsField(label="Add tags", required=False, help_text="With commas between them.")
    removed = forms.MultipleChoiceField(label="Take tags away", required=False, widget=forms.CheckboxSelectMultiple)

    def __init__(self, data: Any, present: Sequence[str]) -> None:
        super().__init__(data, label_suffix="")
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


def carry_over(entry: QueuedSource, form: CrawlerForm) -> None:
    """Starts the form for a new crawler from what its line in a list said."""
    every = "weekly" if entry.on else "daily" if entry.at else entry.every
    form.initial = {**form.initial, "every": every, "on": entry.on, "tags": ", ".join(entry.tags)}
    if entry.at:
        form.initial["at"] = entry.at
    if every not in SCHEDULES and isinstance(field := form.fields["every"], forms.ChoiceField):
        field.choices = [*SCHEDULES.items(), (every, str(entry.schedule).capitalize())]
