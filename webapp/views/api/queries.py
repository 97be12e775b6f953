"""The API's query parameters."""

from typing import Any

from django import forms

from crawlers import FieldmarkError
from webapp.views.api.answers import MAX_LIMIT, USUAL_LIMIT

LARGEST_NUMBER = 2**63 - 1


class Query(forms.Form):
    def read(self) -> dict[str, Any]:
        # A misspelt `since` would otherwise give every record, with no sign that anything was wrong.
        if unknown := sorted(self.data.keys() - self.fields.keys()):
            known = ", ".join(self.fields) or "none"
            raise FieldmarkError(f"There is no parameter “{unknown[0]}”. This address takes: {known}.")
        for name, errors in self.errors.items():
            raise FieldmarkError(f"The parameter “{name}” cannot be used. {errors[0]}")
        return self.cleaned_data


class PageQuery(Query):
    limit = forms.IntegerField(required=False, min_value=1, max_value=MAX_LIMIT)
    after = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)

    def clean_limit(self) -> int:
        return self.cleaned_data["limit"] or USUAL_LIMIT

    def clean_after(self) -> int:
        return self.cleaned_data["after"] or 0


class CrawlersQuery(PageQuery):
    name = forms.CharField(required=False)
    tag = forms.CharField(required=False)


class RecordsQuery(PageQuery):
    since = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)
    cursor = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)
