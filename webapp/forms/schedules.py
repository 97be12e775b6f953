from datetime import time

from django import forms

from crawlers.schedule import WEEKDAYS, Schedule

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
        every = "weekly" if schedule.on else "daily" if schedule.at else schedule.every
        self.initial = {**self.initial, "every": every, "on": schedule.on}
        if schedule.at:
            self.initial["at"] = schedule.at
        # A file can set any interval.
        if every not in SCHEDULES and isinstance(field := self.fields["every"], forms.ChoiceField):
            field.choices = [*SCHEDULES.items(), (every, str(schedule).capitalize())]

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
