from datetime import time
from typing import Any

from django import forms

from crawlers.definition import MAX_NAME_LENGTH, clean_name, clean_tags
from crawlers.fetching import without_credentials
from crawlers.patterns.marks import check_field_name
from crawlers.schedule import WEEKDAYS, Schedule
from webapp.forms.fields import AddressField, as_invalid, zone_choices
from webapp.models import Crawler, Workspace
from webapp.services.managing.crawlers import NameInUse, Settings

SCHEDULES = {
    "15m": "Every 15 minutes",
    "1h": "Hourly",
    "6h": "Every 6 hours",
    "daily": "Daily, at a set time",
    "weekly": "Weekly, on a set day",
}


class AddressForm(forms.Form):
    url = AddressField(
        label="Address",
        widget=forms.TextInput(
            {"inputmode": "url", "placeholder": "https://example.org/agenda.rss", "autofocus": True}
        ),
    )
    kind = forms.ChoiceField(
        label="A list of items, or a news site?",
        choices=[
            (Crawler.LIST, "A list of items: a page, a feed or a calendar whose fields I will mark"),
            (Crawler.SITE, "A news site: find its stories, starting from this front page"),
        ],
        initial=Crawler.LIST,
        required=False,
        widget=forms.RadioSelect,
    )


class CrawlerForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    url = AddressField(label="Address")
    every = forms.ChoiceField(label="Check for new rows", initial="1h")
    on = forms.ChoiceField(label="On", choices=[(day, day.title()) for day in WEEKDAYS], required=False)
    at = forms.TimeField(label="At", initial=time(7), required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    timezone = forms.ChoiceField(
        label="Time zone", required=False, help_text="For the schedule, and for “today” in dates."
    )
    tags = forms.CharField(
        required=False, help_text="With commas between them. The crawlers of a tag can be exported together."
    )
    fixed = forms.CharField(
        label="Fixed fields",
        required=False,
        help_text="Added to every record. One on each line, such as “city: Ghent”.",
        widget=forms.Textarea({"rows": 2}),
    )
    announces_records = forms.BooleanField(label="Send an alert for new records too", required=False)

    def __init__(self, data: Any, url: str, crawler: Crawler | None = None, name: str = "") -> None:
        super().__init__(data, initial=_initial(crawler) if crawler else {"name": name}, label_suffix="")
        self._url, self._crawler = url, crawler
        schedules = dict(SCHEDULES)
        if crawler and not crawler.at:
            # A definition file can set any interval.
            schedules.setdefault(crawler.every, str(crawler.schedule).capitalize())
        if crawler and crawler.is_site:
            self.fields["every"].label = "Check for new stories"
        if crawler is None:
            del self.fields["url"]
        inherited = ("", f"As in Settings ({Workspace.get().timezone})")
        for key, choices in (("every", list(schedules.items())), ("timezone", [inherited, *zone_choices()])):
            if isinstance(field := self.fields[key], forms.ChoiceField):
                field.choices = choices

    def clean_name(self) -> str:
        with as_invalid():
            name = clean_name(self.cleaned_data["name"])
            if Crawler.objects.filter(name=name).exclude(pk=self._crawler.pk if self._crawler else 0).exists():
                raise NameInUse(name)
        return name

    def clean_tags(self) -> tuple[str, ...]:
        with as_invalid():
            return clean_tags(self.cleaned_data["tags"])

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

    def clean_at(self) -> str:
        at: time | None = self.cleaned_data["at"]
        if at is None and self.cleaned_data.get("every") in ("daily", "weekly"):
            raise forms.ValidationError("Choose a time of day.")
        return f"{at:%H:%M}" if at is not None else ""

    def settings(self) -> Settings:
        given = self.cleaned_data
        timed = {
            "daily": Schedule("1d", given["at"]),
            "weekly": Schedule("1w", given["at"], given["on"] or WEEKDAYS[0]),
        }
        # The form never shows a password, so an address that comes back as it was shown keeps its own.
        url = self._url if given.get("url") in (None, without_credentials(self._url)) else given["url"]
        schedule = timed.get(given["every"], Schedule(given["every"]))
        extras = given["tags"], given["fixed"], given["announces_records"]
        return Settings(given["name"], url, schedule, given["timezone"], *extras)


def _initial(crawler: Crawler) -> dict[str, Any]:
    every = "weekly" if crawler.on else "daily" if crawler.at else crawler.every
    given = {
        "name": crawler.name,
        "url": crawler.source,
        "every": every,
        "on": crawler.on,
        "timezone": crawler.timezone,
        "tags": ", ".join(sorted(crawler.tags.values_list("name", flat=True))),
        "fixed": "\n".join(f"{name}: {text}" for name, text in crawler.fixed),
        "announces_records": crawler.announces_records,
    }
    return given | ({"at": crawler.at} if crawler.at else {})
