"""Whether, and when, a collection sends its new records."""

from typing import Any

from django import forms

from webapp.models.alerts import CollectionWatch


class CollectionAlertsForm(forms.Form):
    when = forms.ChoiceField(
        label="Send new records",
        choices=[("never", "Never"), ("at once", "As they come"), ("daily", "Once a day, in one digest")],
        widget=forms.RadioSelect,
    )
    at = forms.TimeField(label="Time of day", required=False, widget=forms.TimeInput({"type": "time"}))

    def __init__(self, data: Any, watch: CollectionWatch | None, zone_name: str) -> None:
        initial = {"when": "never", "at": "07:00"}
        if watch and watch.daily_at:
            initial = {"when": "daily", "at": watch.daily_at}
        elif watch:
            initial["when"] = "at once"
        super().__init__(data, initial=initial)
        self.fields[
            "at"
        ].help_text = f"In the time zone of Settings, {zone_name}. On a day with nothing new, nothing is sent."

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["when"] == "daily" and self.cleaned_data["at"] is None:
            self.add_error("at", "Give the time of day at which the digest is sent, such as 07:00.")

    @property
    def is_on(self) -> bool:
        return bool(self.cleaned_data["when"] != "never")

    @property
    def daily_at(self) -> str:
        if self.cleaned_data["when"] != "daily":
            return ""
        return f"{self.cleaned_data['at']:%H:%M}"
