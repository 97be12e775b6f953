"""The parameters of a collection's public page."""

import re

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import QueryDict

from crawlers.values.locales import is_language
from webapp.forms.parameters import LARGEST_NUMBER, NoParameters
from webapp.services.collections.agenda import FIRST_DAY, LAST_DAY, MONTH, ONGOING, AgendaQuery

# What newsletters, advertisements and social networks add to any link that is shared.
_TRACKING = re.compile(
    r"(utm|mtm|pk|mc|hsa|gad)_\w+|\w*clid|[gw]braid|igsh(id)?|srsltid|mkt_tok|mibextid|li_fat_id|_(ga|gl|hsenc|hsmi|kx)",
    re.IGNORECASE,
)


def _day_field(format: str, example: str) -> forms.DateField:
    limits = [MinValueValidator(FIRST_DAY), MaxValueValidator(LAST_DAY)]
    errors = {"invalid": f"Write it like {example}."}
    return forms.DateField(required=False, input_formats=[format], validators=limits, error_messages=errors)


def _choice_field(*choices: str) -> forms.ChoiceField:
    errors = {"invalid_choice": f"Use one of: {', '.join(choices)}."}
    return forms.ChoiceField(required=False, choices=[(choice, choice) for choice in choices], error_messages=errors)


class AgendaParameters(NoParameters):
    view = _choice_field("list", MONTH, ONGOING)
    month = _day_field("%Y-%m", "2031-08")
    day = _day_field("%Y-%m-%d", "2031-08-09")
    q = forms.CharField(required=False, max_length=200)
    page = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_NUMBER)
    lang = forms.CharField(required=False, max_length=35)
    theme = _choice_field("light", "dark", "auto")

    def clean_lang(self) -> str:
        language: str = self.cleaned_data["lang"]
        if language and not is_language(language):
            raise forms.ValidationError("Give a language's code, such as nl or en-US.")
        return language


def read_agenda_query(given: QueryDict) -> AgendaQuery:
    """Raise FieldmarkError about the first parameter that cannot be used."""
    own = given.copy()
    for name in filter(_TRACKING.fullmatch, given):
        del own[name]
    return AgendaQuery(**AgendaParameters(own).read())
