"""The parameters of addresses for programs: exports and the JSON API.

One that is unknown or repeated is an error. A misspelt `since` would otherwise give every record, with no sign that
anything was wrong.
"""

from collections.abc import Collection
from typing import Any

from django import forms
from django.http import QueryDict

from crawlers import FieldmarkError
from crawlers.field_names import words_of
from webapp.forms.search import SearchForm

USUAL_LIMIT = 100
MAX_LIMIT = 1000
LARGEST_NUMBER = 2**63 - 1

_LONGEST_NAME_SHOWN = 40
# Where a page of a collection starts: four numbers, and perhaps a sort key.
_POSITION = r"\A([0-9]{1,18}-){3}[0-9]{1,18}(\.([0-9a-f]{2})*)?\Z"
# The words in the names with which people try to filter or sort an export.
_SELECTING_WORDS = {
    *("from", "to", "until", "start", "end", "before", "date", "days", "upcoming", "past", "future"),
    *("sort", "order", "orderby", "desc", "reverse", "fields", "columns", "merge"),
    *("q", "query", "search", "filter", "where", "contains", "status", "state", "tag", "topic"),
}


def check_parameters(given: QueryDict, known: Collection[str]) -> None:
    """Raise FieldmarkError about the first parameter that is unknown or given more than once."""
    takes = f"This address takes: {', '.join(known) or 'none'}."
    for name, values in given.lists():
        if name not in known:
            sentence = f"There is no parameter “{name[:_LONGEST_NAME_SHOWN]}”. {takes}"
            if _SELECTING_WORDS.intersection(words_of(name)):
                sentence += " Filters, an order and columns are set in a collection, under Collections."
            raise FieldmarkError(sentence)
        if len(values) > 1:
            raise FieldmarkError(f"The parameter “{name}” is given more than once. {takes}")


class NoParameters(forms.Form):
    def read(self) -> dict[str, Any]:
        """Return the parameters, or raise FieldmarkError about the first that cannot be used."""
        assert isinstance(self.data, QueryDict)
        check_parameters(self.data, [field.html_name for field in self])
        for name, errors in self.errors.items():
            if name not in self.fields:
                raise FieldmarkError(errors[0])
            raise FieldmarkError(f"The parameter “{self[name].html_name}” cannot be used. {errors[0]}")
        return self.cleaned_data


class LimitParameter(NoParameters):
    limit = forms.IntegerField(required=False, min_value=1, max_value=MAX_LIMIT)

    def clean_limit(self) -> int:
        return self.cleaned_data["limit"] or USUAL_LIMIT


class PageParameters(LimitParameter):
    after = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)

    def clean_after(self) -> int:
        return self.cleaned_data["after"] or 0


class NameParameters(PageParameters):
    name = forms.CharField(required=False)


class CrawlerParameters(NameParameters):
    tag = forms.CharField(required=False)


class RecordParameters(PageParameters):
    since = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)
    cursor = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)


class CollectedParameters(RecordParameters):
    after = forms.RegexField(_POSITION, required=False)  # type: ignore[assignment]


class SearchParameters(LimitParameter, SearchForm):
    page = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_NUMBER)
