"""What a search asks for, and the entries that answer to it."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from crawlers.search.query import Query, in_terms
from crawlers.search.terms import USUAL_LANGUAGE
from crawlers.search.trends import EARLIEST, LATEST, Period
from crawlers.values.locales import load_time_zone
from webapp.models import Capture, Crawler, Tag, Workspace
from webapp.models.search import Entry, Mention
from webapp.models.topics import Topic
from webapp.services.search import fulltext

# What the range of dates applies to.
DATES = {"crawled": "Crawl date", "own": "Own date", "mentioned": "Mentioned date"}
ORDERS = {"best": "Best match", "newest": "Newest first", "oldest": "Oldest first"}
ANY_TIME = Period(EARLIEST, LATEST)


@dataclass(frozen=True)
class Criteria:
    query: Query = field(default_factory=Query)
    crawler: Crawler | None = None
    tag: Tag | None = None
    topic: Topic | None = None
    type: str = ""
    dates: str = "crawled"
    period: Period = ANY_TIME
    # What a click in the chart narrows to. It stands beside the range, so that a bar gives as many hits as it shows.
    written: Period | None = None
    only_undated: bool = False
    order: str = "best"
    _matching: dict[Query, RawSQL] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def languages(self) -> list[str]:
        return fulltext.languages() or [USUAL_LANGUAGE]

    @property
    def own_dates(self) -> Period | None:
        """The own dates that the range and a chosen bar leave. None if neither says anything about them."""
        periods = [self.written] if self.written else []
        if self.dates == "own" and self.period != ANY_TIME:
            periods.append(self.period)
        if not periods:
            return None
        return Period(max(period.first for period in periods), min(period.last for period in periods))

    def at_any_time(self) -> "Criteria":
        return replace(self, period=ANY_TIME, written=None, only_undated=False)

    def wanted(self, query: Query) -> list[list[str]]:
        return [in_terms(group, self.languages) for group in query.groups]

    def hits(self, query: Query) -> QuerySet[Entry]:
        if query == Query():
            return self.documents()
        if query not in self._matching:
            self._matching[query] = fulltext.matching(self.wanted(query), in_terms(query.excluded, self.languages))
        return self.documents().filter(pk__in=self._matching[query])

    def documents(self) -> QuerySet[Entry]:
        """Return all that pass the filters, whatever their words."""
        entries = Entry.objects.all()
        if self.crawler:
            entries = entries.filter(crawler=self.crawler)
        if self.tag:
            entries = entries.filter(crawler__in=self.tag.crawlers.all())
        if self.topic:
            entries = entries.filter(record__in=self.topic.filings.filter(is_in=True).values("row"))
        if self.type:
            entries = entries.filter(type=self.type)
        if self.period != ANY_TIME:
            entries = entries.filter(self._in_period())
        if self.written:
            entries = entries.filter(day__range=self.written)
        if self.only_undated:
            entries = entries.filter(day=None)
        return entries

    def captures(self) -> QuerySet[Capture]:
        """Return the imported captures that a hit may stand for."""
        searchable = Capture.objects.filter(entry__isnull=False)
        if self.dates == "crawled":
            return searchable.filter(fetched_at__range=self._moments)
        return searchable

    def mentions(self) -> QuerySet[Mention]:
        """Return the mentions that lie wholly in the period."""
        return Mention.objects.filter(first__range=self.period, last__lte=self.period.last)

    def _in_period(self) -> Q:
        if self.dates == "own":
            return Q(day__range=self.period)
        if self.dates == "mentioned":
            return Q(pk__in=self.mentions().values("entry"))
        return Q(crawled_at__range=self._moments) | Q(pk__in=self.captures().values("entry"))

    @cached_property
    def _moments(self) -> tuple[datetime, datetime]:
        zone = load_time_zone(Workspace.get().timezone)

        def start_of(day: date) -> datetime:
            return datetime.combine(day, time(), zone)

        return start_of(self.period.first), start_of(self.period.last + timedelta(1)) - timedelta(microseconds=1)
