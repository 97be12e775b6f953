"""The form of the screen that builds a collection. The live result and the save both read it, whole.

What was entered is drawn again as it was entered, also when it cannot be used.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import QueryDict

from crawlers import FieldmarkError
from crawlers.collections.columns import column_name
from crawlers.collections.view import BY_DATE, FIRST_SEEN, MOST_DAYS, STATUS_CHOICES, CollectionView, check_view
from crawlers.definition import MAX_NAME_LENGTH, clean_name
from crawlers.digests import digest
from crawlers.field_names import told_apart
from crawlers.values.comparing import FieldFilter
from webapp.forms.collection_columns import ColumnRow, ColumnsForm, DrawnColumns
from webapp.forms.fields import parse_ids
from webapp.forms.record_query import TESTS, ColumnHead, RecordQueryForm, tests_of
from webapp.models import Crawler
from webapp.models.collections import Collection
from webapp.models.topics import Topic
from webapp.services.collections.source_kinds import announces_ahead
from webapp.services.collections.sources import (
    CollectionSource,
    CollectionSources,
    Coverage,
    coverage_of,
    find_sources,
    sources_of,
)

# By the kind of most sources: what a new collection is called, and its settings until a person changes them.
USUAL_NAMES = {"events": "Agenda", "news": "News", "dated": "Collection", "other": "Collection"}
USUAL_SETTINGS = {
    "events": {"upcoming": "on", "sort": BY_DATE, "order": "ascending"},
    "news": {"upcoming": "", "sort": BY_DATE, "order": "descending"},
    "dated": {"upcoming": "", "sort": BY_DATE, "order": "descending"},
    "other": {"upcoming": "", "sort": "", "order": "ascending"},
}
# Those that are no column's.
ORDERS = {BY_DATE: "Date and time", FIRST_SEEN: "First seen", "": "No particular order"}


class FilterRow(NamedTuple):
    """A filter on one column. Its number tells its inputs from those of the others."""

    number: int
    head: ColumnHead
    given: dict[str, str]


class CollectionForm:
    status_choices = STATUS_CHOICES
    most_days = MOST_DAYS
    orders = ORDERS

    def __init__(self, given: QueryDict, edited: Collection | None) -> None:
        self.given = given.copy()
        self._edited = edited
        self.problems: list[str] = []
        self.coverage = _coverage_in(given)
        self.sources = find_sources(self.coverage, CollectionView()).by_id
        self.columns = ColumnsForm(given, self.sources, is_new=edited is None)
        self.kind = _kind_of(self.sources.values())
        if self.coverage.topics and not self.sources:
            # A new topic has no records yet, and most topics get stories.
            self.kind = "news"
        if edited is None:
            self._follow_usual_settings()
        self.sort = self._column_or_order(self.given.get("sort", ""))
        self.statuses = given.getlist("statuses")
        self.filter_rows = [
            self._filter_row(number, given.get(f"column.{number}", "")) for number in parse_ids(given.getlist("filter"))
        ]
        self.view = self._view()

    @classmethod
    def for_new(cls, chosen: QueryDict) -> "CollectionForm":
        """Begin with the crawlers, tags, topics and words that an address names."""
        given = _entries(_coverage_in(chosen), CollectionView(words=chosen.get("words", "")), DrawnColumns())
        given.update({"kind": "events", **USUAL_SETTINGS["events"]})
        return cls(given, None)

    @classmethod
    def for_saved(cls, collection: Collection) -> "CollectionForm":
        sources = sources_of(collection)
        drawn = DrawnColumns.of_saved(collection.view.columns)
        given = _entries(coverage_of(collection), sources.view, drawn)
        given.setlist("preferred", [str(crawler_id) for crawler_id in sources.by_id])
        given["name"] = collection.name
        return cls(given, collection)

    def collection_sources(self) -> CollectionSources:
        return find_sources(self.coverage, self.view)

    @property
    def has_sources(self) -> bool:
        """Tell whether any is ticked. A tag or a topic may have no records for now."""
        return bool(self.coverage.crawlers or self.coverage.tags or self.coverage.topics)

    def cleaned_name(self) -> str:
        return clean_name(self.given.get("name", "").strip() or self.proposed_name)

    @property
    def proposed_name(self) -> str:
        if self._edited:
            return self._edited.name
        names = [*self.coverage.tags, *Topic.objects.filter(pk__in=self.coverage.topics).values_list("name", flat=True)]
        name = USUAL_NAMES[self.kind]
        if len(names) == 1 and not self.coverage.crawlers:
            name = f"{names[0][:1].upper()}{names[0][1 : MAX_NAME_LENGTH // 2]} {name.lower()}"
        taken = {each for model in (Collection, Crawler) for each in model.objects.values_list("name", flat=True)}
        return told_apart([*taken, name])[-1]

    def column_rows(self) -> list[ColumnRow]:
        return [self.columns.row_of(column) for column in self.columns.drawn.columns]

    @property
    def spare_filter(self) -> FilterRow:
        """It is drawn hidden, so that a further filter appears at once."""
        number = max((row.number for row in self.filter_rows), default=0) + 1
        return self._filter_row(number, self.columns.drawn.columns[0].name)

    @property
    def order_names(self) -> dict[str, str]:
        name = self.sort
        types = {name: "datetime"} if name in ORDERS else self._type_of(name)
        return RecordQueryForm(QueryDict(), types).head(name).order_names

    @property
    def shape(self) -> str:
        """A digest of which inputs there are. While it stays the same, those on the screen are left alone."""
        columns = sorted((column.name, sorted(column.fields.items())) for column in self.columns.drawn.columns)
        filters = [(row.number, row.head.name) for row in self.filter_rows]
        return digest(repr((self.kind, sorted(self.sources), columns, self.columns.opened, filters, self.sort)))

    def _follow_usual_settings(self) -> None:
        """Go over to the usual settings for another kind of source, but keep each that a person has changed."""
        earlier = self.given.get("kind", "")
        if earlier == self.kind or earlier not in USUAL_SETTINGS:
            return
        before = USUAL_SETTINGS[earlier]
        after = USUAL_SETTINGS[self.kind]
        for names in (["upcoming"], ["sort", "order"]):
            if all(self.given.get(name, "") == before[name] for name in names):
                self.given.update({name: after[name] for name in names})

    def _column_or_order(self, sort: str) -> str:
        if sort in ORDERS:
            return sort
        return column_name(sort, self.columns.drawn.columns) or ""

    def _filter_row(self, number: int, wanted: str) -> FilterRow:
        """A filter whose column has gone stays, until a person removes it."""
        head = self._head(column_name(wanted, self.columns.drawn.columns) or wanted)
        tests = [test for test in TESTS if head.bounds or test not in ("from", "to")]
        return FilterRow(number, head, {test: self.given.get(f"{test}.{number}", "") for test in tests})

    def _head(self, name: str) -> ColumnHead:
        return RecordQueryForm(QueryDict(), self._type_of(name)).head(name)

    def _type_of(self, name: str) -> dict[str, str]:
        return {name: next((column.type for column in self.columns.drawn.columns if column.name == name), "text")}

    def _view(self) -> CollectionView:
        given = self.given
        sort = self.sort
        if sort != BY_DATE:
            sort = self.columns.names.get(sort, sort)
        view = CollectionView(
            upcoming=bool(given.get("upcoming")),
            first_day=given.get("first_day", ""),
            last_day=given.get("last_day", ""),
            days_ahead=self._days("days_ahead"),
            days_back=self._days("days_back"),
            words=given.get("words", "").strip(),
            filters=tuple(each for row in self.filter_rows for each in self._filters_of(row)),
            statuses=tuple(self.statuses),
            sort=sort,
            is_descending=given.get("order") == "descending",
            columns=self.columns.renamed,
            shows_link=bool(given.get("shows_link")),
            shows_image=bool(given.get("shows_image")),
            merge=bool(given.get("merge")),
        )
        try:
            check_view(view)
        except FieldmarkError as error:
            self.problems.append(str(error))
        if view.columns and not any(column.is_chosen for column in view.columns):
            self.problems.append("Tick at least one column.")
        return view

    def _days(self, name: str) -> int | None:
        typed = self.given.get(name, "").strip()
        if not typed:
            return None
        numbers = parse_ids([typed])
        if len(numbers) != 1:
            self.problems.append(f"Write a number of days as a whole number from 0 to {MOST_DAYS:,}.")
            return None
        return numbers[0]

    def _filters_of(self, row: FilterRow) -> list[FieldFilter]:
        """Read a filter as the Records screen does. One with nothing filled in is none."""
        parameters = urlencode({f"{test}.{row.head.name}": value for test, value in row.given.items()})
        form = RecordQueryForm(QueryDict(parameters), self._type_of(row.head.name))
        self.problems += form.problems
        return [replace(each, field=self.columns.names.get(each.field, each.field)) for each in form.query.filters]


def _coverage_in(given: QueryDict) -> Coverage:
    preferred = parse_ids(given.getlist("preferred"))
    # The screen lists all sources. Those at the end that are in their usual order need not be named.
    named = len(preferred) - 1
    while named > 0 and preferred[named - 1] < preferred[named]:
        named -= 1
    return Coverage(
        crawlers=tuple(sorted(set(parse_ids(given.getlist("crawlers"))))),
        tags=tuple(dict.fromkeys(filter(str.isprintable, given.getlist("tags")))),
        topics=tuple(sorted(set(parse_ids(given.getlist("topics"))))),
        preferred=tuple(preferred[: max(named, 0)]),
    )


def _kind_of(sources: Iterable[CollectionSource]) -> str:
    """Tell what most of the sources list. Where it is as many of each, or there are none, that is events."""
    kinds = Counter(dict.fromkeys(USUAL_SETTINGS, 0))
    dated = []
    for source in sources:
        meanings = source.fields.meanings.values()
        if "date" in meanings:
            dated.append(source)
        elif source.fields.has_stories or "published" in meanings:
            kinds["news"] += 1
        else:
            kinds["other"] += 1
    # Judgments and press releases have dates too, but are never upcoming.
    if any(announces_ahead(source.crawler, source.fields.meanings) for source in dated):
        kinds["events"] = len(dated)
    else:
        kinds["dated"] = len(dated)
    return kinds.most_common(1)[0][0]


def _entries(coverage: Coverage, view: CollectionView, drawn: DrawnColumns) -> QueryDict:
    """Fill in the form as a browser would send it."""
    entries: dict[str, Any] = {
        "crawlers": coverage.crawlers,
        "tags": coverage.tags,
        "topics": coverage.topics,
        "drawn": drawn.signed,
        "order": "descending" if view.is_descending else "ascending",
        "filter": range(len(view.filters)),
    }
    for name in ("first_day", "last_day", "days_ahead", "days_back", "words", "statuses", "sort"):
        if getattr(view, name) is not None:
            entries[name] = getattr(view, name)
    entries |= {name: "on" for name in ("upcoming", "merge", "shows_link", "shows_image") if getattr(view, name)}
    for number, wanted in enumerate(view.filters):
        entries[f"column.{number}"] = wanted.field
        entries |= {f"{test}.{number}": value for test, value in tests_of(wanted).items()}
    return QueryDict(urlencode(entries, doseq=True), mutable=True)
