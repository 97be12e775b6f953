"""Adding crawlers, their settings, and changing many at once."""

import re
from collections.abc import Sequence
from datetime import time
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from crawlers.definition import MAX_NAME_LENGTH, clean_name
from crawlers.patterns.marks import check_field_name
from crawlers.schedule import WEEKDAYS, Schedule
from crawlers.scope import ASK, LEAVE_OUT, MOST, PUBLISH, clean_section
from crawlers.source_definition import LeftOutSecrets
from crawlers.sources import Source
from crawlers.sources.curl import is_command
from webapp import kinds
from webapp.forms.access import AccessForm, typed_headers
from webapp.forms.fields import (
    FieldNamesField,
    ManyFilesInput,
    TagsField,
    TimeZoneField,
    WriteOnlyInput,
    WriteOnlyTextarea,
    as_invalid,
    set_choices,
)
from webapp.models import Crawler, Workspace
from webapp.models.crawlers import QueuedSource
from webapp.services.crawlers.crawlers import Settings, check_name_is_free
from webapp.services.crawlers.importing import ImportChoices
from webapp.services.crawlers.overview import STATES, CrawlerFilter

# Each definition fetches its source while the person waits.
MOST_FILES = 20
# The parts of a definition that may hold secrets.
_SECRET_IN_DEFINITION = re.compile(r'"(?:request|sign_in)"\s*:')
SCHEDULES = {
    "15m": "Every 15 minutes",
    "1h": "Hourly",
    "6h": "Every 6 hours",
    "daily": "Daily, at a set time",
    "weekly": "Weekly, on a set day",
}


class ScheduleForm(forms.Form):
    every = forms.ChoiceField(label="Check for new rows", initial="1h", choices=SCHEDULES)
    on = forms.ChoiceField(label="On", choices=[(day, day.title()) for day in WEEKDAYS], required=False)
    at = forms.TimeField(label="At", initial=time(7), required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M"))

    def start_from(self, schedule: Schedule) -> None:
        every = schedule.every
        if schedule.on:
            every = "weekly"
        elif schedule.at:
            every = "daily"
        self.initial = {**self.initial, "every": every, "on": schedule.on}
        if schedule.at:
            self.initial["at"] = schedule.at
        # A file can set any interval.
        if every not in SCHEDULES:
            set_choices(self.fields["every"], [*SCHEDULES.items(), (every, str(schedule).capitalize())])

    def clean_at(self) -> str:
        at = self.cleaned_data["at"]
        if self.cleaned_data.get("every") not in ("daily", "weekly"):
            return ""
        if at is None:
            raise forms.ValidationError("Choose a time of day.")
        return f"{at:%H:%M}"

    def schedule(self) -> Schedule:
        given = self.cleaned_data
        if given["every"] == "weekly":
            return Schedule("1w", given["at"], given["on"] or WEEKDAYS[0])
        if given["every"] == "daily":
            return Schedule("1d", given["at"])
        return Schedule(given["every"], "")


class AddressForm(AccessForm):
    kind = forms.ChoiceField(
        label="A list of items, or a news site?",
        choices=[
            (Crawler.LIST, "A list of items: a page, a feed or a calendar, to be read as a table"),
            (Crawler.SITE, "A news site: find its stories, starting from this front page"),
        ],
        initial=Crawler.LIST,
        required=False,
        widget=forms.RadioSelect,
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["url"].widget.attrs |= {"placeholder": "https://example.org/agenda.rss", "autofocus": True}

    @property
    def is_for_site(self) -> bool:
        return self.cleaned_data.get("kind") == Crawler.SITE


class CrawlerForm(AccessForm, ScheduleForm):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    timezone = TimeZoneField(
        required=False,
        help_text="Type the city or country where the events take place. Their times and the schedule follow "
        "its clock, unless the source names a zone of its own.",
    )
    tags = TagsField(
        required=False, help_text="With commas between them. The crawlers of a tag can be exported together."
    )
    fixed = forms.CharField(
        label="Fixed fields",
        required=False,
        help_text="Added to every record. One on each line, such as “city: Ghent”.",
        widget=forms.Textarea({"rows": 2}),
    )
    announces_records = forms.BooleanField(label="Send an alert for new records too", required=False)
    field_order = ("name", "url")

    def __init__(self, data: Any, source: Source, crawler: Crawler | None = None, name: str = "") -> None:
        super().__init__(data, source, initial={"name": name})
        self._crawler_id: int | None = None
        self.fields["timezone"].widget.attrs["placeholder"] = f"As in Settings ({Workspace.get().timezone})"
        if crawler is None:
            self.source = source
            self.drop_fields("url", "earlier", *self.FOLDED, *self.SIGN_IN)
            return
        if crawler.is_site:
            self.drop_fields(*self.FOLDED, *self.SIGN_IN)
        self._crawler_id = crawler.pk
        self.initial = {**self.initial, **_initial(crawler)}
        self.start_from(crawler.schedule)
        self.fields["every"].label = f"Check for new {kinds.presentation_of(crawler).finds}"

    @property
    def is_for_site(self) -> bool:
        return "headers" not in self.fields

    def carry_over(self, entry: QueuedSource) -> None:
        """Start a new crawler from what its line in a list said."""
        self.initial = {**self.initial, "tags": ", ".join(entry.tags)}
        self.start_from(entry.schedule)

    def clean_name(self) -> str:
        with as_invalid():
            name = clean_name(self.cleaned_data["name"])
            check_name_is_free(name, self._crawler_id)
        return name

    def clean_fixed(self) -> tuple[tuple[str, str], ...]:
        fixed = {}
        for line in filter(str.strip, self.cleaned_data["fixed"].splitlines()):
            name, _, text = (piece.strip() for piece in line.partition(":"))
            if not text:
                raise forms.ValidationError(f"Write “{line.strip()}” as a name, a colon and a text.")
            with as_invalid():
                check_field_name(name)
            fixed[name] = text
        return tuple(fixed.items())

    def settings(self) -> Settings:
        given = self.cleaned_data
        return Settings(
            given["name"],
            self.source,
            self.schedule(),
            given["timezone"],
            given["tags"],
            given["fixed"],
            given["announces_records"],
        )


def _initial(crawler: Crawler) -> dict[str, Any]:
    return {
        "name": crawler.name,
        "timezone": crawler.timezone,
        "tags": ", ".join(sorted(crawler.tags.values_list("name", flat=True))),
        "fixed": "\n".join(f"{name}: {text}" for name, text in crawler.fixed),
        "announces_records": crawler.announces_records,
    }


def _limit(name: str, label: str, help_text: str = "", required: bool = True) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=1, max_value=MOST[name], help_text=help_text, required=required)


class ScopeForm(forms.Form):
    section = forms.CharField(
        label="Only this section",
        required=False,
        max_length=2000,
        help_text="Its address, or the end of it, such as /sport/. Leave it empty for the whole site.",
    )
    max_days = _limit("max_days", "Skip stories older than this many days", "Leave it empty for all.", required=False)
    max_pages = _limit("max_pages", "Most pages in one run", "What is left over waits for the next run.")
    max_depth = _limit("max_depth", "Most clicks from the front page")
    max_minutes = _limit("max_minutes", "Most minutes for one run")
    incomplete_stories = forms.ChoiceField(
        label="New stories whose text is missing or cut short",
        choices={ASK: "Ask me in Review", PUBLISH: "Publish them as they are", LEAVE_OUT: "Leave them out"},
        required=False,
        help_text="A paper with a paywall has many of these.",
    )

    def clean_section(self) -> str:
        with as_invalid():
            return clean_section(self.cleaned_data["section"])


class FilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    state = forms.ChoiceField(required=False, choices=[(name, name) for name in STATES])
    tag = forms.IntegerField(required=False, min_value=0, max_value=2**62)

    def wanted(self) -> CrawlerFilter:
        """Return the filter, leaving out what is not valid."""
        self.is_valid()
        given = self.cleaned_data
        return CrawlerFilter(given.get("q", ""), given.get("state", ""), given.get("tag"))


class RetagForm(forms.Form):
    added = TagsField(label="Add tags", required=False, help_text="With commas between them.")
    removed = forms.MultipleChoiceField(label="Take tags away", required=False, widget=forms.CheckboxSelectMultiple)

    def __init__(self, data: Any, present: Sequence[str]) -> None:
        super().__init__(data)
        if present:
            set_choices(self.fields["removed"], [(name, name) for name in present])
        else:
            del self.fields["removed"]


class ImportForm(ScheduleForm):
    uploads = forms.Field(
        label="Files",
        required=False,
        widget=ManyFilesInput,
        help_text="A CSV with a column of addresses, OPML from a feed reader, or exported definitions.",
    )
    pasted = forms.CharField(
        label="Or paste addresses",
        required=False,
        strip=False,
        help_text="One on each line, or cells copied from a spreadsheet.",
        widget=forms.Textarea({"rows": 6, "spellcheck": "false"}),
    )
    wanted = FieldNamesField(
        label="Fields",
        required=False,
        help_text="With commas between them. Each source's table is then suggested in these fields, and waits until "
        "you accept it. Leave it empty to get the fields that each source has.",
        widget=forms.TextInput({"placeholder": "title, date, time, location", "autocomplete": "on"}),
    )
    tags = TagsField(label="Tags for all in the list", required=False, help_text="With commas between them.")
    marks_feeds = forms.BooleanField(
        label="Let me check the feeds too",
        required=False,
        help_text="Without this or any fields, feeds and calendars are saved as they come, and only pages wait.",
    )
    are_sites = forms.BooleanField(
        label="These are news sites",
        required=False,
        help_text="Each is searched for stories, with no marking, and daily instead of hourly.",
    )
    headers = forms.CharField(
        label="Headers, cookies and keys",
        required=False,
        help_text="One on each line, such as “X-Api-Key: abc”.",
        widget=WriteOnlyTextarea({"rows": 2, "spellcheck": "false", "autocomplete": "off", "class": "code"}),
    )
    sign_in_name = forms.CharField(label="Email or user", required=False, widget=WriteOnlyInput)
    sign_in_password = forms.CharField(
        label="Password at that site",
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    is_excepted = forms.BooleanField(
        label="Make an exception to robots.txt",
        required=False,
        help_text="Only for a public calendar or feed. It is recorded with your name.",
    )
    field_order = ("uploads", "pasted", "wanted", "every", "on", "at", "tags", "marks_feeds", "are_sites")
    FOLDED = ("headers", "sign_in_name", "sign_in_password", "is_excepted")

    def __init__(self, data: Any, files: Any, account: User) -> None:
        super().__init__(data, files)
        self._account = account
        if not account.is_superuser:
            del self.fields["is_excepted"]

    def visible_fields(self) -> list[forms.BoundField]:
        return [field for field in super().visible_fields() if field.name not in self.FOLDED]

    def folded_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.FOLDED if name in self.fields]

    def clean_pasted(self) -> str:
        """What may hold a secret does not come back with the form."""
        pasted: str = self.cleaned_data["pasted"]
        if is_command(pasted) or _SECRET_IN_DEFINITION.search(pasted):
            self.fields["pasted"].widget = WriteOnlyTextarea(self.fields["pasted"].widget.attrs)
        if is_command(pasted):
            raise forms.ValidationError("That is a request from a browser. Paste it under “Add a crawler” instead.")
        return pasted

    def clean_headers(self) -> tuple[tuple[str, str], ...]:
        with as_invalid():
            return tuple(typed_headers(self.cleaned_data["headers"]))

    def clean(self) -> None:
        if len(self.chosen_files()) > MOST_FILES:
            self.add_error("uploads", f"Choose at most {MOST_FILES} files at a time.")
        if not self.errors and not (self.cleaned_data["uploads"] or self.cleaned_data["pasted"].strip()):
            raise forms.ValidationError("Choose a file or paste some addresses.")
        count = len(self.chosen_files()) + bool(self.cleaned_data.get("pasted", "").strip())
        if count > 1 and any(self.cleaned_data.get(name) for name in self.FOLDED):
            raise forms.ValidationError("What a definition leaves out is for that one alone, so import it by itself.")

    def chosen_files(self) -> "list[UploadedFile[bytes]]":
        return self.cleaned_data.get("uploads") or []

    def choices(self) -> ImportChoices:
        given = self.cleaned_data
        return ImportChoices(
            not given["marks_feeds"],
            self.schedule(),
            given["tags"],
            given["are_sites"],
            LeftOutSecrets(given["headers"], given["sign_in_name"], given["sign_in_password"]),
            self._account if given.get("is_excepted") else None,
            given["wanted"],
        )
