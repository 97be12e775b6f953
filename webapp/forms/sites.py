from django import forms

from crawlers.scope import MOST, clean_section
from webapp.forms.fields import as_invalid


def _limit(name: str, label: str, help_text: str = "", required: bool = True) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=1, max_value=MOST[name], help_text=help_text, required=required)


class ScopeForm(forms.Form):
    section = forms.CharField(
        label="Only this section",
        required=False,
        max_length=2000,
        help_text="Its address, or the end of it, such as /sport/. Leave it empty for the whole site.",
    )
    max_days = _limit("max_days", "Only stories of the last so many days", "Leave it empty for all.", required=False)
    max_pages = _limit("max_pages", "Most pages in one run", "What is left over waits for the next run.")
    max_depth = _limit("max_depth", "Most clicks from the front page")
    max_minutes = _limit("max_minutes", "Most minutes for one run")

    def clean_section(self) -> str:
        with as_invalid():
            return clean_section(self.cleaned_data["section"])
