"""A collection as a page for visitors: a list by day, a month, a single day, or one file with everything.

Each is laid out from the records' `days`, which an index holds. Only the records that are then shown are loaded.
"""

from base64 import b64encode
from calendar import Calendar, monthrange
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from hashlib import sha256
from itertools import chain
from typing import Any
from urllib.parse import urlencode

from django.core.cache.backends.locmem import LocMemCache
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.timezone import now

from crawlers.collections.agenda import days
from crawlers.collections.agenda.days import UNDATED, DayLayout, RecordDays
from crawlers.collections.agenda.entries import brief_entry_of, entry_of
from crawlers.collections.agenda.wording import Wording, default_locale
from crawlers.collections.occurrences import is_only_published
from crawlers.collections.view import BY_DATE
from crawlers.digests import digest
from crawlers.exports import ExportedRecord
from crawlers.exports.events import DAY, timing_fields
from crawlers.values.locales import load_time_zone
from crawlers.version import __version__
from webapp.batching import BATCH
from webapp.models import Workspace
from webapp.models.collections import Collection, MergedRecord
from webapp.services.collections.browsing import record_at, with_words
from webapp.services.collections.sources import coverage_of, covered_crawlers
from webapp.services.exports.collected import chosen_records

MONTH = "month"
ONGOING = "ongoing"
# Well within the calendar, so that every month has neighbours.
FIRST_DAY = date(1000, 1, 1)
LAST_DAY = date(9000, 1, 1)
MOST_ONGOING = 12
MOST_IN_A_CELL = 4

Context = dict[str, Any]

# Where a file's records go. No text of a source can spell it, since its "<" would be escaped.
_RECORDS_MARK = "<!-- records -->"

# Most visitors ask for the same few pages.
_written_pages = LocMemCache("agenda pages", {"TIMEOUT": 600, "OPTIONS": {"MAX_ENTRIES": 100}})


@dataclass(frozen=True, slots=True)
class AgendaQuery:
    """What a visitor asks for. The names are those of the address's parameters."""

    view: str = ""
    month: date | None = None
    day: date | None = None
    q: str = ""
    page: int | None = None
    lang: str = ""
    theme: str = ""

    def link(self, **wanted: Any) -> str:
        """Give the address of another view, with the same search, language and theme."""
        parameters = {"q": self.q, "lang": self.lang, "theme": self.theme} | wanted
        return "?" + urlencode({name: value for name, value in parameters.items() if value})


class Agenda:
    """A collection that is up to date, as one visitor sees it today."""

    def __init__(self, collection: Collection, query: AgendaQuery) -> None:
        self.collection = collection
        self.query = query
        self.view = collection.view
        crawlers = list(covered_crawlers(coverage_of(collection)).order_by("pk").values("name", "kind", "timezone"))
        self.papers = {crawler["name"] for crawler in crawlers if crawler["kind"] == "site"}
        # Today is the day that it is where most of the sources are.
        zones = Counter(crawler["timezone"] for crawler in crawlers)
        zone_name = max(zones, key=zones.__getitem__, default="") or Workspace.get().timezone
        self.today = now().astimezone(load_time_zone(zone_name)).date()
        self.wording = Wording(query.lang or default_locale(zone_name), self.today)

        # The records share their columns, so any dated one tells which column dates them.
        dated = chosen_records(collection, None).exclude(days="").first()
        self.has_days = dated is not None
        self.is_news = 0 < len(self.papers) == len(crawlers)
        date_columns: list[str] = []
        if dated:
            self.is_news |= is_only_published(dated.exported)
            date_columns, _ = timing_fields(dated.exported)
        self.is_by_day = self.view.sort in ("", BY_DATE, *date_columns[:1])
        self.is_newest_first = self.view.is_descending or (self.is_news and not self.view.sort)

    def fingerprint(self) -> str:
        """Give a digest of all that the page depends on, but for its address."""
        collection = self.collection
        state = (collection.pk, collection.created_at, collection.revision, collection.change, collection.column_names)
        return digest(repr((__version__, state, self.query, self.today, self.wording.tag, sorted(self.papers))))

    def render(self, addresses: Context) -> str:
        """Write the page. `addresses` has those of single events and of the subscriptions."""
        key = digest(repr((self.fingerprint(), addresses)))
        return str(_written_pages.get_or_set(key, lambda: self._write_page(addresses)))

    def _write_page(self, addresses: Context) -> str:
        query = self.query
        if query.view == ONGOING:
            context = self._ongoing_view()
        elif query.day:
            context = self._day_view(query.day)
        elif query.month or query.view == MONTH:
            context = self._month_view()
        else:
            context = self._list_view()
        # A search covers all months, so it leads to the list.
        links = {"list": query.link(), "month": query.link(view=MONTH), "unsearched": query.link(q="")}
        if query.day:
            links["month"] = query.link(month=f"{query.day:%Y-%m}")
        return self._render("page", context | addresses | {"query": query, "links": links, "has_days": self.has_days})

    def write_file(self) -> Iterator[str]:
        """Write one page with every record, which needs nothing from this server."""
        layout = self._whole_list()
        first_days = {day[: len("2027-01")]: day for day in reversed(layout.by_day) if day}
        months = [(day, self.wording.month(date.fromisoformat(day))) for day in reversed(first_days.values())]
        context = {"is_file": True, "months": months, "is_empty": not (layout.by_day or layout.ongoing)}
        before, _, after = self._render("page", context).partition(_RECORDS_MARK)
        yield before
        groups = [(ONGOING, layout.ongoing), *layout.by_day.items()]
        for day, keys in groups:
            for start in range(0, len(keys), BATCH):
                [section] = self._sections({day: keys[start : start + BATCH]}, len(layout.by_day) > 1)
                # The file may be read on any later day.
                section |= {"nearness": "", "is_continued": start > 0}
                yield self._render("section", {"section": section, "is_file": True})
        yield after

    # The views

    def _list_view(self) -> Context:
        layout = self._whole_list()
        opens_on = None
        if not self.view.upcoming and not self.is_newest_first:
            opens_on = self.today
        page = days.cut_page(layout.by_day, self.query.page, opens_on)
        context = self._paged(page, names_undated=len(layout.by_day) > 1 or bool(layout.ongoing))
        if page.is_opening:
            context |= self._ongoing_strip(layout)
        return context

    def _day_view(self, day: date) -> Context:
        layout = self._period(day, day)
        period = {
            "name": self.wording.full_day(day),
            "previous": self.query.link(day=day - DAY),
            "next": self.query.link(day=day + DAY),
        }
        context = self._paged(days.cut_page(layout.by_day, self.query.page), day=day)
        return context | self._ongoing_strip(layout, day=day) | {"period": period}

    def _month_view(self) -> Context:
        records = self._days_of_records()
        earliest, latest = days.extent_of(records) or (self.today, self.today)
        if self.view.upcoming:
            # An exhibition may have opened years ago.
            earliest = max(earliest, min(self.today, latest))
        nearest = min(max(self.today, earliest), latest, LAST_DAY)
        first = (self.query.month or max(nearest, FIRST_DAY)).replace(day=1)
        last = _last_of_month(first)
        period = {"name": self.wording.month(first)}
        if earliest < first:
            period["previous"] = self.query.link(month=f"{first - DAY:%Y-%m}")
        if latest > last:
            period["next"] = self.query.link(month=f"{last + DAY:%Y-%m}")
        layout = days.lay_out_period(records, first, last, self.is_newest_first)
        loaded = _load(chain.from_iterable(map(_fitting_a_cell, layout.by_day.values())))
        weeks = Calendar(self.wording.locale.first_week_day).monthdatescalendar(first.year, first.month)
        context = {
            "period": period,
            "weekdays": [self.wording.short_weekday(day) for day in weeks[0]],
            "weeks": [[self._cell(day, first, layout, loaded) for day in week] for week in weeks],
            "is_empty": not layout.by_day,
        }
        return context | self._ongoing_strip(layout, month=f"{first:%Y-%m}")

    def _ongoing_view(self) -> Context:
        query = self.query
        scope: Context = {}
        if query.day:
            layout = self._period(query.day, query.day)
            scope["day"] = query.day
        elif query.month:
            layout = self._period(query.month, _last_of_month(query.month))
            scope["month"] = f"{query.month:%Y-%m}"
        else:
            layout = self._whole_list()
        return self._paged(days.cut_page({ONGOING: layout.ongoing}, query.page), view=ONGOING, **scope)

    # Their parts

    def _paged(self, page: days.PageOfDays, names_undated: bool = False, **scope: Any) -> Context:
        words = self.wording.words
        labels = (words["previous"], words["next"])
        if self.is_by_day and not scope:
            labels = (words["earlier"], words["later"])
            if self.is_newest_first:
                labels = (words["newer"], words["older"])
        context = {"sections": self._sections(page.by_day, names_undated), "is_empty": not page.by_day}
        if page.number > 1:
            context["back"] = {"label": labels[0], "address": self.query.link(page=page.number - 1, **scope)}
        if page.number < page.last_number:
            context["onward"] = {"label": labels[1], "address": self.query.link(page=page.number + 1, **scope)}
        return context

    def _ongoing_strip(self, layout: DayLayout, **scope: Any) -> Context:
        if not layout.ongoing:
            return {}
        [section] = self._sections({ONGOING: layout.ongoing[:MOST_ONGOING]})
        section |= {"count": len(layout.ongoing), "address": self.query.link(view=ONGOING, **scope)}
        return {"ongoing": section, "is_empty": False}

    def _sections(self, by_day: dict[str, list[int]], names_undated: bool = False) -> list[Context]:
        loaded = _load(chain.from_iterable(by_day.values()))
        sections = []
        for name, keys in by_day.items():
            section: Context = {"name": name}
            day = None
            if name == ONGOING:
                section["heading"] = self.wording.words["ongoing"]
            elif name != UNDATED:
                day = date.fromisoformat(name)
                section["heading"] = self.wording.day(day)
                section["weekday"] = self.wording.weekday(day)
                section["nearness"] = self.wording.nearness(day)
            elif names_undated:
                section["heading"] = self.wording.words["undated"]
            records = [loaded[key] for key in keys if key in loaded]
            section["entries"] = [entry_of(record, self.wording, self.papers, day) for record in records]
            sections.append(section)
        return sections

    def _cell(self, day: date, month: date, layout: DayLayout, loaded: dict[int, ExportedRecord]) -> Context | None:
        if day.month != month.month:
            return None
        keys = layout.by_day.get(day.isoformat(), [])
        shown = [loaded[key] for key in _fitting_a_cell(keys) if key in loaded]
        return {
            "number": day.day,
            "name": self.wording.full_day(day),
            "is_today": day == self.today,
            "address": self.query.link(day=day),
            "entries": [brief_entry_of(record, self.wording, day) for record in shown],
            "count": len(keys),
            "further": len(keys) - len(shown),
        }

    def _render(self, template: str, context: Context) -> str:
        shared = {"name": self.collection.name, "wording": self.wording, "words": self.wording.words}
        shared |= {"is_news": self.is_news, "style": _style(), "policy": content_security_policy()}
        return render_to_string(f"agenda/{template}.html", shared | context)

    # Reading

    def _whole_list(self) -> DayLayout:
        if self.is_by_day:
            return days.lay_out_list(self._days_of_records(), self.today, self.is_newest_first)
        keys = list(self._matching().values_list("pk", flat=True))
        if not keys:
            return DayLayout()
        return DayLayout({UNDATED: keys})

    def _period(self, first: date, last: date) -> DayLayout:
        return days.lay_out_period(self._days_of_records(), first, last, self.is_newest_first)

    def _days_of_records(self) -> list[RecordDays]:
        return list(self._matching().values_list("pk", "days"))

    def _matching(self) -> QuerySet[MergedRecord]:
        return with_words(chosen_records(self.collection, None), self.query.q)


def write_page(collection: Collection) -> Iterator[bytes]:
    """Write a collection that is up to date as one file."""
    for piece in Agenda(collection, AgendaQuery()).write_file():
        yield piece.encode(errors="replace")


def dated_record(collection: Collection, key: str) -> ExportedRecord | None:
    """Find a record that is in the collection and shows a date, also by an id that was merged into it."""
    record = record_at(collection, key)
    if record and record.is_in and record.days:
        return record.exported
    return None


@cache
def content_security_policy() -> str:
    """Allow the page's own style and its sources' pictures, and no script. Any site may put it in a frame."""
    style = b64encode(sha256(_style().encode()).digest()).decode()
    return f"default-src 'none'; style-src 'sha256-{style}'; img-src http: https:; base-uri 'none'"


@cache
def _style() -> str:
    return render_to_string("agenda/agenda.css")


def _load(keys: Iterable[int]) -> dict[int, ExportedRecord]:
    """Load records by their keys, but for any that have left since the page was laid out."""
    records = MergedRecord.objects.filter(pk__in=set(keys)).defer("words", "days", "sort_key")
    return {record.pk: record.exported for record in records if record.is_in}


def _fitting_a_cell(keys: Sequence[int]) -> Sequence[int]:
    if len(keys) > MOST_IN_A_CELL:
        # The last line says how many more there are.
        return keys[: MOST_IN_A_CELL - 1]
    return keys


def _last_of_month(first: date) -> date:
    return first.replace(day=monthrange(first.year, first.month)[1])
