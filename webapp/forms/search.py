"""Searches and saved searches. A search's address is also what a saved search and the command go through."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from django import forms
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.utils.http import urlencode

from crawlers import FieldmarkError
from crawlers.definition import MAX_NAME_LENGTH
from crawlers.search import TYPES
from crawlers.search.query import Query, parse_query
from crawlers.search.trends import Period, parse_period
from webapp.forms.fields import QuickSelect, as_invalid
from webapp.models import Crawler, Tag
from webapp.models.search import SavedSearch
from webapp.models.topics import Topic
from webapp.services.search.criteria import ANY_TIME, DATES, ORDERS, Criteria

MOST_TERMS = 5
UNDATED = "undated"
RANGE_VERBS = {"own": "Dated", "crawled": "Crawled", "mentioned": "Mentions dates"}

Parsed = TypeVar("Parsed")


def _one_of(named: QuerySet[Any], what: str) -> forms.Field:
    return forms.ModelChoiceField(
        named.only("name").order_by(Lower("name")),
        empty_label="Any",
        required=False,
        widget=QuickSelect,
        error_messages={"invalid_choice": f"This search names a {what} that is no longer there. Choose another."},
    )


def _text(label: str, example: str) -> forms.Field:
    return forms.CharField(label=label, required=False, widget=forms.TextInput({"placeholder": f"Such as {example}"}))


class SearchForm(forms.Form):
    """A search as the command, the API and a saved search give it: its range is of crawl dates unless it says else."""

    q = forms.CharField(required=False)
    written = forms.CharField(required=False)
    crawler = _one_of(Crawler.objects.all(), "crawler")
    tag = _one_of(Tag.objects.all(), "tag")
    topic = _one_of(Topic.objects.all(), "topic")
    type = forms.ChoiceField(choices={"": "Any", **TYPES}, required=False)
    order = forms.ChoiceField(choices=ORDERS, required=False)
    dates = forms.ChoiceField(label="Dates to go by", choices=DATES, required=False)
    first = _text("From", "1941-12-07")
    last = _text("To", "1945")
    compare = _text("Compare with", "drought, storm")

    def add_prefix(self, field_name: str) -> str:
        # "from" cannot be the name of an attribute.
        return {"first": "from", "last": "to"}.get(field_name, field_name)

    def clean_q(self) -> Query:
        return _parsed(parse_query, self.cleaned_data["q"])

    def clean_compare(self) -> dict[str, Query]:
        terms = list(filter(None, map(str.strip, self.cleaned_data["compare"].split(","))))
        if len(terms) >= MOST_TERMS:
            raise forms.ValidationError(f"The chart has room for the search and {MOST_TERMS - 1} more. Leave some out.")
        return {term: _parsed(parse_query, term) for term in terms}

    def clean_first(self) -> Period:
        return _period_or_any_time(self.cleaned_data["first"])

    def clean_last(self) -> Period:
        return _period_or_any_time(self.cleaned_data["last"])

    def clean_written(self) -> Period | str:
        typed: str = self.cleaned_data["written"]
        if typed in ("", UNDATED):
            return typed
        first, _, last = typed.partition("..")
        return _ordered(_parsed(parse_period, first), _parsed(parse_period, last or first))

    def clean(self) -> None:
        if not self.errors:
            self.cleaned_data["period"] = _ordered(self.cleaned_data["first"], self.cleaned_data["last"])

    @property
    def problem(self) -> str:
        return next((str(errors[0]) for errors in self.errors.values()), "")

    def criteria(self) -> Criteria:
        if self.problem:
            raise FieldmarkError(self.problem)
        given = self.cleaned_data
        names = ("crawler", "tag", "topic", "type", "dates", "period", "order")
        chosen = {name: given[name] for name in names if given[name]}
        if isinstance(given["written"], Period):
            chosen["written"] = given["written"]
        return Criteria(given["q"], only_undated=given["written"] == UNDATED, **chosen)


@dataclass(frozen=True, slots=True)
class FilterChip:
    """One thing that a search is narrowed by."""

    label: str
    # Its parameters, and the search's query string without them.
    names: tuple[str, ...]
    without: str
    # Stories that are yet to be written cannot pass it, or not for long.
    shuts_out_news: bool


class ScreenSearchForm(SearchForm):
    """A search on the screen, where the range is of the documents' own dates unless it says else, as in the chart."""

    dates = forms.ChoiceField(label="Dates to go by", choices={"own": DATES["own"], **DATES}, required=False)

    def clean_dates(self) -> str:
        return str(self.cleaned_data["dates"] or "own")

    @property
    def typed(self) -> str:
        return str(self.data.get("q", "")).strip()

    @property
    def options(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("q", "written")]

    @cached_property
    def chips(self) -> list[FilterChip]:
        if self.problem:
            return []
        given = self.cleaned_data
        chips = []
        for name in ("crawler", "tag", "topic"):
            if given[name]:
                chips.append(self._chip(f"{name.title()}: {given[name].name}", name))
        if given["type"]:
            chips.append(self._chip(f"Type: {TYPES[given['type']]}", "type"))
        if given["period"] != ANY_TIME:
            # Tomorrow's stories may well mention 1941.
            has_end = given["last"] != ANY_TIME and given["dates"] != "mentioned"
            chips.append(self._chip(self._range_in_words(), "from", "to", "dates", shuts_out_news=has_end))
        if given["written"] == UNDATED:
            chips.append(self._chip("Undated", "written", shuts_out_news=True))
        elif given["written"]:
            chips.append(self._chip(f"Dated {given['written']}", "written", shuts_out_news=True))
        return chips

    @property
    def closing_chips(self) -> list[FilterChip]:
        return [chip for chip in self.chips if chip.shuts_out_news]

    @property
    def parameters(self) -> str:
        """The query string as it is saved. It names the kind of date, since a saved search has another default."""
        return self._saved_without([])

    @property
    def open_parameters(self) -> str:
        """The same without the dates that would keep new stories out of a feed."""
        return self._saved_without([name for chip in self.closing_chips for name in chip.names])

    @property
    def collection_parameters(self) -> str:
        """What a new collection takes over: the words, and the narrowest of the sources that are chosen."""
        given = self.cleaned_data
        sources = {}
        if given["crawler"]:
            sources["crawlers"] = given["crawler"].pk
        elif given["topic"]:
            sources["topics"] = given["topic"].pk
        elif given["tag"]:
            sources["tags"] = given["tag"].name
        return urlencode({"words": self.typed, **sources})

    def _chip(self, label: str, *names: str, shuts_out_news: bool = False) -> FilterChip:
        kept = {name: value for name, value in self.data.items() if name not in (*names, "page")}
        return FilterChip(label, names, urlencode({"q": ""} | kept), shuts_out_news)

    def _range_in_words(self) -> str:
        given = self.cleaned_data
        verb = RANGE_VERBS[given["dates"]]
        if given["last"] == ANY_TIME:
            return f"{verb} from {given['first']}"
        if given["first"] == ANY_TIME:
            return f"{verb} up to {given['last']}"
        return f"{verb} {given['period']}"

    def _saved_without(self, names: list[str]) -> str:
        kept = {field.html_name: field.data for field in self if field.data and field.html_name not in names}
        if "from" in kept or "to" in kept:
            kept["dates"] = self.cleaned_data["dates"]
        return urlencode({"q": ""} | kept)


class SavedSearchForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)

    def clean_name(self) -> str:
        return unused_name(self.cleaned_data["name"], SavedSearch.objects.all(), "saved search")


def unused_name(typed: str, others: QuerySet[Any], noun: str) -> str:
    name = " ".join(typed.split())
    if others.filter(name=name).exists():
        raise forms.ValidationError(f"There is already a {noun} named “{name}”. Choose another name.")
    return name


def _period_or_any_time(typed: str) -> Period:
    if not typed:
        return ANY_TIME
    return _parsed(parse_period, typed)


def _parsed(parse: Callable[[str], Parsed], typed: str) -> Parsed:
    with as_invalid():
        return parse(typed)


def _ordered(start: Period, end: Period) -> Period:
    if start.first > end.last:
        raise forms.ValidationError(f"The dates run backwards, from {start} to {end}. Swap them.")
    return Period(start.first, end.last)
