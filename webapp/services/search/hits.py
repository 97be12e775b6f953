"""A page of results."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import DateTimeField, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.urls import reverse

from crawlers.search import TYPES
from crawlers.search.periods import Period
from crawlers.search.query import in_terms
from crawlers.search.snippets import Piece, snippet
from webapp.batching import batches
from webapp.models.search import Entry
from webapp.services.search import fulltext
from webapp.services.search.criteria import ANY_TIME, Criteria

PAGE_SIZE = 20
MOST_MENTIONS = 3
# Scoring is what takes the time, so hits are ranked in rounds of this many, those indexed last coming first.
RANKED = 10_000
# An image has so few words that any hit in them would beat a page on the subject.
IMAGE_WEIGHT = 0.25


@dataclass(frozen=True, slots=True)
class Hit:
    # Never changes.
    id: str
    type: str
    url: str
    title: list[Piece]
    snippet: list[Piece]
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
    def address(self) -> str | None:
        """Where it is shown. A record's capture is a whole list, and a story's may have expired."""
        if self.crawler_id and (self.type == "record" or not self.capture_id):
            return reverse("record", args=[self.crawler_id, self.id])
        return reverse("capture", args=[self.capture_id]) if self.capture_id else None


def found(criteria: Criteria, start: int = 0, count: int = PAGE_SIZE) -> Iterator[Hit]:
    for first in range(start - start % RANKED, start + count, RANKED):
        ranked = _round(criteria, first, start + count - first)
        for entries in batches(list(ranked)[max(0, start - first) : start + count - first]):
            yield from _hits(criteria, {entry: ranked[entry] for entry in entries})


def _round(criteria: Criteria, first: int, needed: int) -> dict[int, float | None]:
    """The entries from the `first` hit on, in their order, with their relevance."""
    wanted = criteria.wanted(criteria.query)
    ordered = _ordered(criteria.hits(criteria.query), criteria.order if wanted else _by_date(criteria.order))
    types = dict(ordered.values_list("pk", "type")[first:][: RANKED if wanted else min(needed, RANKED)])
    entries = list(types)
    scores = fulltext.scores(wanted, entries) if wanted and entries else {}
    scores |= {entry: IMAGE_WEIGHT * score for entry, score in scores.items() if types[entry] == "image"}
    if criteria.order == "best":
        entries.sort(key=lambda entry: -scores.get(entry, 0))
    best = max(scores.values(), default=0)
    return {entry: scores.get(entry, 0) / best if best else None for entry in entries[:needed]}


def latest(criteria: Criteria, count: int) -> list[Hit]:
    """Those that were indexed last, however old they are, which is what is new to a feed's reader."""
    entries = criteria.hits(criteria.query).order_by("-pk").values_list("pk", flat=True)
    return _hits(criteria, dict.fromkeys(entries[:count]))


def _by_date(order: str) -> str:
    return "newest" if order == "best" else order


def _ordered(entries: QuerySet[Entry], order: str) -> QuerySet[Entry]:
    if order == "best":
        return entries.order_by("-pk")
    when = Coalesce("day", "crawled_at", output_field=DateTimeField())
    return entries.order_by(when.desc(), "-pk") if order == "newest" else entries.order_by(when.asc(), "pk")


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
    hits, mentions = {}, _mentions(criteria, entries)
    for entry in described:
        written = entry.written
        years = [(str(period.first.year),) for period in mentions[entry.pk]]
        phrases = in_terms([*criteria.query.sought, *years], [written.language])
        hits[entry.pk] = Hit(
            id=entry.name,
            type=entry.type,
            url=written.url,
            title=snippet(written.title, written.title_terms, phrases, whole=True) or [Piece(written.url, False)],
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
