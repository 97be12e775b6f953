"""Adding a news site, setting how far it is crawled, and what all sites together have given lately."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import pairwise
from typing import Any

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import TruncDate
from django.utils.timezone import localdate, now

from crawlers import FieldmarkError, site_starts
from crawlers.addresses import normalised
from crawlers.formats import refuse_obstacle
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.scope import Scope
from crawlers.sources import Source
from crawlers.spider.area import area_of
from crawlers.stories import parse_html
from webapp.models import Crawler, Run
from webapp.models.sites import Site, SitePage
from webapp.services.crawlers import crawlers
from webapp.services.marking import assets
from webapp.services.runs.crawling import start
from webapp.services.sources import sources

# The most new stories in each class of the histogram, but for the last.
CLASS_ENDS = (0, 2, 5, 10, 20, 50, 100, 500)
CHARTED_DAYS = 30


@dataclass(frozen=True, slots=True)
class SiteTotals:
    sites: int
    stories: int
    # How many sites gave each number of new stories.
    histogram: list[tuple[str, int]]
    # Those that gave none, each with `why` and `empty_reason` from its last run.
    without_stories: QuerySet[Crawler]


def all_sites() -> QuerySet[Crawler]:
    return Crawler.objects.filter(kind=Crawler.SITE)


def add_address(url: str) -> Crawler:
    """Add a site. It looks at the address first, so that a mistyped one is noticed at once."""
    other = all_sites().filter(url=url).only("name").first()
    if other:
        raise FieldmarkError(f"The crawler “{other.name}” follows this site already.")
    source = Source(url)
    address = normalised(url) or source.shown_url
    first = sources.first_page(source)
    first.document.require_page("This is a feed, not a site's front page. Choose “A list of items” for it.")
    with sources.open_session(source) as session:
        gatherer = Gatherer(session)

        @cache
        def get(link: str) -> FetchedDocument:
            return first if link == address else gatherer.get(link)

        kind = site_starts.kind_of_address(address, lambda link: get(link).fetched)
    # A story's headline is no name for its paper.
    title = "" if kind == site_starts.STORY else first.document.title
    settings = crawlers.Settings(crawlers.name_for(title, url), source, crawlers.DAILY, "")
    with transaction.atomic():
        crawler = crawlers.create_site(settings, Scope())
        start.note_address(crawler.site, address, kind)
    return crawler


def set_scope(crawler: Crawler, **scope: object) -> None:
    """Change what is crawled. Another section is tried at once, so that a wrong one does not go unnoticed for a day."""
    has_other_section = scope.get("section", crawler.site.section) != crawler.site.section
    if has_other_section:
        scope["whole_site"] = not scope["section"]
    Site.objects.filter(crawler=crawler).update(**scope)
    if has_other_section and not crawler.paused:
        crawlers.run_soon(crawler)


def keep_to_own_section(crawler: Crawler) -> None:
    set_scope(crawler, section=site_starts.section_of(normalised(crawler.url) or crawler.shown_url))


def failing_pages(crawler: Crawler) -> QuerySet[SitePage]:
    """Return the pages whose last fetch failed, by cause. What robots.txt closes is no failure."""
    failing = crawler.pages.exclude(error__in=("", "robots")).exclude(state=SitePage.OTHER)
    return failing.order_by("error", "pk")


def retry_failing_pages(crawler: Crawler) -> None:
    """Have the next run fetch them, also those that were given up, and ask for that run."""
    failing_pages(crawler).filter(priority=None).update(priority=F("score"))
    crawlers.run_soon(crawler)


def front_page_view(crawler: Crawler) -> dict[str, Any]:
    document = sources.first_page(Source(crawler.site.home or crawler.url)).document
    page = document.require_page("Its address does not give a web page.")
    refuse_obstacle(document)
    return assets.page_view(page, document.url)


def confine_to_links(crawler: Crawler, links: Sequence[str]) -> None:
    fetched = sources.first_page(Source(crawler.site.home or crawler.url)).fetched
    area = area_of(parse_html(fetched.data, fetched.content_type), links, fetched.url)
    set_scope(crawler, area=area)


def totals(days: int) -> SiteTotals:
    recent = Q(runs__started_at__gte=now() - timedelta(days=days))
    sites = all_sites().annotate(gained=Sum("runs__new", filter=recent, default=0))
    gains = list(sites.values_list("gained", flat=True))
    classes = Counter(bisect_left(CLASS_ENDS, gain) for gain in gains)
    last = Run.objects.filter(crawler=OuterRef("pk")).order_by("-pk")
    without_stories = sites.filter(gained=0).only("name", "url", "last_run_at")
    without_stories = without_stories.annotate(
        why=Subquery(last.values("message")[:1]), empty_reason=Subquery(last.values("empty_reason")[:1])
    )
    histogram = [(label, classes[number]) for number, label in enumerate(_class_labels())]
    return SiteTotals(len(gains), sum(gains), histogram, without_stories.order_by("empty_reason", "name"))


def _class_labels() -> list[str]:
    ranges = (f"{start + 1}–{end}" for start, end in pairwise(CLASS_ENDS))
    return ["0", *ranges, f">{CLASS_ENDS[-1]}"]


def new_stories_by_day() -> list[tuple[date, int]]:
    days = [localdate() - timedelta(days=back) for back in reversed(range(CHARTED_DAYS))]
    runs = Run.objects.filter(crawler__in=all_sites(), started_at__gte=now() - timedelta(days=CHARTED_DAYS))
    by_day = dict(runs.annotate(day=TruncDate("started_at")).values_list("day").annotate(total=Sum("new")))
    return [(day, by_day.get(day, 0)) for day in days]
