from django import forms

from webapp.forms.fields import zone_choices


class WorkspaceForm(forms.Form):
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=zone_choices,
        help_text="Sets the times of events in calendar exports, unless a crawler or its source has its own zone. "
        "Schedules and “today” in dates follow it too.",
    )
