from django import forms

from webapp.forms.fields import zone_choices


class WorkspaceForm(forms.Form):
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=zone_choices,
        help_text="Sets the times of events in calendar exports, unless a crawler or its source has its own zone. "
        "Schedules and “today” in dates follow it too.",
    )


class ReserveForm(forms.Form):
    reserve_mb = forms.IntegerField(
        label="Pause crawling when fewer megabytes than this are free", min_value=50, max_value=1_000_000_000
    )
