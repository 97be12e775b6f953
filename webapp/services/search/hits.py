"""What a search finds: as a page of hits, as counts over time, and as the export of a saved search."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache
from typing import Any

from django.db.models import Count, DateTimeField, F, Min, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils.timezone import localdate, now

from crawlers.exports import Export, ExportedRecord
from crawlers.exports.records import timestamp
from crawlers.search import TYPES
from crawlers.search.query import Query, SnippetPiece, in_terms, plain, snippet
from crawlers.search.trends import Period, Tally, Trend, trends_of
from crawlers.source_keys import SourceKeys
from webapp.batching import batches
from webapp.models import Crawler
from webapp.models.search import Entry
from webapp.services.exports.exports import Selection
from webapp.services.exports.records import keys_of
from webapp.services.search import fulltext, index
from webapp.services.search.criteria import ANY_TIME, Criteria

PAGE_SIZE = 20
MOST_MENTIONS = 3
# Scoring is what takes the time, so hits are ranked in rounds of this many, those indexed last coming first.
RANKED = 10_000
# An image has so few words that any hit in them would beat a page on the subject.
IMAGE_WEIGHT = 0.25
MOST_FEED_ITEMS = 200


@dataclass(frozen=True, slots=True)
class Hit:
    # Never changes.
    id: str
    type: str
    url: str
    title: list[SnippetPiece]
    snippet: list[SnippetPiece]
    # From 0 to 1, which is the best of its round. None if no word was asked for.
    relevance: float | None
    day: date | None
    crawled_at: datetime
    # Why it was found, in a search by mentioned date.
    mentions: list[Period]
    capture_id: int | None
    crawler_id: int | None
    crawler: str | None

    @property
    def type_name(self) -> str:
        return TYPES[self.type]

    @property
    def is_story(self) -> bool:
        """Whether it is a crawler's story, which has a reading view."""
        return self.type == "story" and self.crawler_id is not None

    @property
    def address(self) -> str | None:
        """Return the page that shows it. A record's capture is a whole list, and a story's may have expired."""
        if self.crawler_id and (self.type == "record" or not self.capture_id):
            return reverse("record", args=[self.crawler_id, self.id])
        if self.capture_id:
            return reverse("capture", args=[self.capture_id])
        return None


def found(criteria: Criteria, start: int = 0, count: int = PAGE_SIZE) -> Iterator[Hit]:
    """Yield so many hits, from the one at `start` on."""
    end = start + count
    for first in range(start - start % RANKED, end, RANKED):
        relevance = _rank_round(criteria, first, end - first)
        wanted = list(relevance)[max(0, start - first) :]
        for entries in batches(wanted):
            yield from _hits(criteria, {entry: relevance[entry] for entry in entries})


def _rank_round(criteria: Criteria, first: int, needed: int) -> dict[int, float | None]:
    """Return the entries from the `first` hit on, in their order, with their relevance."""
    wanted = criteria.wanted(criteria.query)
    hits = criteria.hits(criteria.query)
    if not wanted:
        entries = _by_date(hits, criteria.order).values_list("pk", flat=True)
        return dict.fromkeys(entries[first : first + min(needed, RANKED)])

    is_by_score = criteria.order == "best"
    ordered = hits.order_by("-pk") if is_by_score else _by_date(hits, criteria.order)
    types = dict(ordered.values_list("pk", "type")[first : first + RANKED])
    if not types:
        return {}
    scores = dict.fromkeys(types, 0.0) | fulltext.scores(wanted, list(types))
    for entry, type in types.items():
        if type == "image":
            scores[entry] *= IMAGE_WEIGHT
    ranked = list(types)
    if is_by_score:
        ranked.sort(key=lambda entry: -scores[entry])
    best = max(scores.values())
    if not best:
        return dict.fromkeys(ranked[:needed])
    return {entry: scores[entry] / best for entry in ranked[:needed]}


def _by_date(entries: QuerySet[Entry], order: str) -> QuerySet[Entry]:
    when = Coalesce("day", "crawled_at", output_field=DateTimeField())
    if order == "oldest":
        return entries.order_by(when.asc(), "pk")
    return entries.order_by(when.desc(), "-pk")


def _hits(criteria: Criteria, relevance: Mapping[int, float | None]) -> list[Hit]:
    entries = list(relevance)
    first = criteria.captures().filter(entry=OuterRef("pk")).order_by("fetched_at")[:1]
    described = (
        Entry.objects.filter(pk__in=entries)
        .select_related("written")
        .annotate(
            name=Coalesce("key", "record__row__key"),
            source=F("crawler__name"),
            capture=Coalesce("record__row__capture", Subquery(first.values("pk"))),
            captured_at=Coalesce(Subquery(first.values("fetched_at")), "crawled_at"),
        )
    )
    mentions = _mentions(criteria, entries)
    hits = {}
    for entry in described:
        written = entry.written
        years = [(str(period.first.year),) for period in mentions[entry.pk]]
        phrases = in_terms([*criteria.query.sought, *years], [written.language])
        hits[entry.pk] = Hit(
            id=entry.name,
            type=entry.type,
            url=written.url,
            title=snippet(written.title, written.title_terms, phrases, whole=True)
            or [SnippetPiece(written.url, False)],
            snippet=snippet(written.text, written.text_terms, phrases),
            relevance=relevance[entry.pk],
            day=entry.day,
            crawled_at=entry.captured_at,
            mentions=mentions[entry.pk],
            capture_id=entry.capture,
            crawler_id=entry.crawler_id,
            crawler=entry.source,
        )
    return [hits[entry] for entry in entries if entry in hits]


def _mentions(criteria: Criteria, entries: Sequence[int]) -> dict[int, list[Period]]:
    found: dict[int, list[Period]] = defaultdict(list)
    if criteria.dates == "mentioned" and criteria.period != ANY_TIME:
        for mention in criteria.mentions().filter(entry__in=entries).order_by("first", "last"):
            if len(found[mention.entry_id]) < MOST_MENTIONS:
                found[mention.entry_id].append(Period(mention.first, mention.last))
    return found


def trends(criteria: Criteria, others: Sequence[Query]) -> list[Trend]:
    """Count the hits by their own date: of the search itself, and of the terms that it is compared with."""

    @cache
    def tally(query: Query) -> Tally:
        return dict(criteria.hits(query).values_list("day").annotate(count=Count("*")).order_by())

    queries = [criteria.query, *others]
    tallies = [tally(query) for query in queries]
    all_documents = tally(Query()) if any(tallies) else {}
    found = trends_of(tallies, all_documents, localdate(), criteria.own_dates)
    if criteria == criteria.at_any_time():
        return found
    return [_with_other_times(trend, criteria, query) for trend, query in zip(found, queries, strict=True)]


def _with_other_times(trend: Trend, criteria: Criteria, query: Query) -> Trend:
    """Add what the chosen dates hide: when the words are really first seen, and their hits that have no date."""
    whole = criteria.at_any_time().hits(query).aggregate(first=Min("day"), all=Count("*"), dated=Count("day"))
    left_out = whole["all"] - whole["dated"] if criteria.own_dates else 0
    return replace(trend, first_seen=whole["first"], is_narrowed=True, undated_left_out=left_out)


def described(criteria: Criteria, start: int, count: int) -> list[dict[str, Any]]:
    """Return so many hits, from the one at `start` on, as the command and the API give them."""
    hits = list(found(criteria, start, count))
    return [
        {
            "url": record.link,
            "title": record.text.get("title", ""),
            "snippet": record.text.get("text", ""),
            "type": hit.type,
            "date": hit.day and hit.day.isoformat(),
            "crawled": timestamp(hit.crawled_at),
            "crawler": hit.crawler,
            "id": hit.id,
            "relevance": hit.relevance and round(hit.relevance, 3),
        }
        for hit, record in zip(hits, _as_records(hits), strict=True)
    ]


def select_latest(criteria: Criteria, name: str, address: str) -> Selection:
    """Choose the hits that were indexed last. However old they are, they are what is new to a feed's reader."""
    index.catch_up(index.SECONDS_BEFORE_A_SEARCH)
    entries = criteria.hits(criteria.query).order_by("-pk").values_list("pk", flat=True)
    records = _as_records(_hits(criteria, dict.fromkeys(entries[:MOST_FEED_ITEMS])))
    heading = Export(name, address, now(), (), ["title", "date", "text"], group="search")
    return Selection(heading, records, lambda format: records)


def _as_records(hits: list[Hit]) -> list[ExportedRecord]:
    crawlers = Crawler.objects.filter(pk__in={hit.crawler_id for hit in hits if hit.crawler_id})
    crawlers = crawlers.only("url", "moved_to").prefetch_related("former_addresses")
    keys = {crawler.pk: keys_of(crawler) for crawler in crawlers}
    # The index follows behind the records, so an entry may be older than what is known of its source's keys.
    return [keys.get(hit.crawler_id or 0, SourceKeys()).strip_record(_as_record(hit)) for hit in hits]


def _as_record(hit: Hit) -> ExportedRecord:
    fields = {"title": plain(hit.title), "date": str(hit.day or ""), "text": plain(hit.snippet)}
    filled = {name: text for name, text in fields.items() if text}
    return ExportedRecord(
        id=hit.id,
        link=hit.url,
        image=None,
        state="listed",
        first_seen=hit.crawled_at,
        last_seen=hit.crawled_at,
        updated=hit.crawled_at,
        text=filled,
        values=filled,
        types={"title": "text", "date": "date", "text": "text"},
        crawler=hit.crawler,
    )
