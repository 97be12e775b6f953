from typing import Any

from django import forms

from crawlers.definition import MAX_NAME_LENGTH, clean_name
from crawlers.patterns.marks import check_field_name
from crawlers.sources import without_credentials
from webapp.forms.fields import AddressField, TagsField, as_invalid, zone_choices
from webapp.forms.schedules import ScheduleForm
from webapp.models import Crawler, Workspace
from webapp.models.queue import QueuedSource
from webapp.services.crawlers.crawlers import NameInUse, Settings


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


class CrawlerForm(ScheduleForm):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    url = AddressField(label="Address")
    timezone = forms.ChoiceField(
        label="Time zone",
        required=False,
        help_text="Sets the times of events in calendar exports, unless the source gives its own zone. "
        "Choose where the events take place. The schedule and “today” in dates follow it too.",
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

    def __init__(self, data: Any, url: str, crawler: Crawler | None = None, name: str = "") -> None:
        super().__init__(data, initial=_initial(crawler) if crawler else {"name": name})
        self._url, self._crawler = url, crawler
        if crawler is None:
            del self.fields["url"]
        else:
            self.start_from(crawler.schedule)
            if crawler.is_site:
                self.fields["every"].label = "Check for new stories"
        if isinstance(field := self.fields["timezone"], forms.ChoiceField):
            field.choices = [("", f"As in Settings ({Workspace.get().timezone})"), *zone_choices()]

    def carry_over(self, entry: QueuedSource) -> None:
        """Starts a new crawler from what its line in a list said."""
        self.initial = {**self.initial, "tags": ", ".join(entry.tags)}
        self.start_from(entry.schedule)

    def clean_name(self) -> str:
        with as_invalid():
            name = clean_name(self.cleaned_data["name"])
            if Crawler.objects.filter(name=name).exclude(pk=self._crawler.pk if self._crawler else 0).exists():
                raise NameInUse(name)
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
        # The form never shows a password, so an address that comes back as it was shown keeps its own.
        url = self._url if given.get("url") in (None, without_credentials(self._url)) else given["url"]
        extras = given["tags"], given["fixed"], given["announces_records"]
        return Settings(given["name"], url, self.schedule(), given["timezone"], *extras)


def _initial(crawler: Crawler) -> dict[str, Any]:
    return {
        "name": crawler.name,
        "url": crawler.source,
        "timezone": crawler.timezone,
        "tags": ", ".join(sorted(crawler.tags.values_list("name", flat=True))),
        "fixed": "\n".join(f"{name}: {text}" for name, text in crawler.fixed),
        "announces_records": crawler.announces_records,
    }
