"""Decides, at the start of a run, which known pages are fetched again."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from django.db.models import CharField, F, Max, Q, QuerySet
from django.db.models.functions import Cast
from django.utils.timezone import now

from crawlers.addresses import host_of, normalised
from crawlers.spider import priority, shapes
from crawlers.spider.bounds import Bounds
from crawlers.spider.links import FEED, PAGE
from webapp.batching import BATCH
from webapp.models import Crawler
from webapp.models.sites import Site, SitePage
from webapp.services.runs.crawling import start
from webapp.services.runs.crawling.frontier import Frontier

MOST_TRIES = 3
# An outage can last for weeks, while a page that is missing or unreadable stays so.
MOST_TRIES_IN_AN_OUTAGE = 30
LASTING_ERRORS = ("not_found", "unreadable", "too_large", "redirects")
# Index pages that the front page links to, deeper ones, and archive pages. The longest unseen go first.
MOST_NEAR_PAGES = 300
MOST_DEEP_PAGES = 100
MOST_ARCHIVE_PAGES = 3
# Listings are feeds and sitemaps.
MOST_LISTINGS = 50
MISSING_PAGE_REST = timedelta(days=30)


def start_afresh_if_changed(crawler: Crawler, site: Site) -> None:
    """Forget the pages if the site's address or scope has changed, so that all is walked again. Stories stay known."""
    url = normalised(crawler.url) or crawler.shown_url
    earlier_url = site.walked_as.get("url", url)
    if earlier_url != url:
        start.forget_address(site, earlier_url)
    scope = {name: getattr(site, name) for name in ("section", "area", "max_days", "max_depth")} | {"url": url}
    if scope == site.walked_as:
        return
    pages = SitePage.objects.filter(crawler=crawler)
    pages.filter(row=None, is_story_by_hand=None).delete()
    pages.update(etag="", last_modified="")
    if earlier_url != url:
        if host_of(url) not in (host_of(earlier_url), host_of(site.home or earlier_url)):
            # The same path may be another story there. One that is the same is still known by its text.
            unused_key = Cast("pk", CharField())
            pages.update(key=unused_key, priority=None, tries=MOST_TRIES_IN_AN_OUTAGE, depth=2, is_archive=True)
            pages.update(look_at=None)
        site.home = ""
    site.walked_as = scope
    site.yields = {}
    site.save(update_fields=["walked_as", "yields", "home"])


def queue_revisits(frontier: Frontier, site: Site, bounds: Bounds, today: date) -> None:
    """Put corrected pages, failed ones, listings and index pages back in the frontier."""
    has_backlog = frontier.queued.exists()
    frontier.queued.update(priority=F("priority") - priority.BACKLOG)
    corrected = Q(priority=None) | Q(signs__isnull=False)
    frontier.pages.filter(corrected, state=SitePage.WAITING).update(priority=priority.FIRST)

    unqueued = frontier.pages.filter(priority=None).order_by("fetched_at", "pk")
    _queue_failed(unqueued)
    _queue_listings(unqueued)
    # Revisits must leave room for what earlier runs did not get to.
    room = site.max_pages // 3 if has_backlog else site.max_pages
    _queue_indexes(unqueued, room, frontier, bounds)
    _mark_new_archives(frontier, today)


def _queue_failed(pages: QuerySet[SitePage]) -> None:
    looks_like_story = ~Q(patience=priority.USUAL_PATIENCE)
    is_in_outage = Q(tries__lt=MOST_TRIES_IN_AN_OUTAGE) & ~Q(error__in=LASTING_ERRORS) & looks_like_story
    has_rested = Q(tries__lt=MOST_TRIES_IN_AN_OUTAGE, fetched_at__lt=now() - MISSING_PAGE_REST) & looks_like_story
    failed = Q(Q(tries__lt=MOST_TRIES) | is_in_outage | has_rested, state=SitePage.FAILED)
    # Behind today's links and lists, which a long outage would otherwise leave no room for.
    pages.filter(failed).update(priority=F("score") - priority.BACKLOG)
    # robots.txt may have changed, and asking it costs no request.
    pages.filter(state=SitePage.REFUSED).update(priority=F("score"))


def _queue_listings(pages: QuerySet[SitePage]) -> None:
    long_missing = Q(state__in=(SitePage.OTHER, SitePage.FAILED), fetched_at__lt=now() - MISSING_PAGE_REST)
    is_current = Q(is_archive=False) | Q(role=FEED)
    listings = pages.exclude(role=PAGE).filter(Q(state=SitePage.INDEX) | long_missing, is_current, depth__lte=1)
    ids = list(listings.values_list("pk", flat=True)[:MOST_LISTINGS])
    SitePage.objects.filter(pk__in=ids).update(priority=priority.FIRST)


def _queue_indexes(pages: QuerySet[SitePage], room: int, frontier: Frontier, bounds: Bounds) -> None:
    indexes = pages.filter(state=SitePage.INDEX, role=PAGE, depth__gt=0, tries__lt=MOST_TRIES)
    groups = (
        (indexes.filter(is_archive=False, depth=1), MOST_NEAR_PAGES),
        (indexes.filter(is_archive=False, depth__gt=1), MOST_DEEP_PAGES),
        (indexes.filter(pk__in=_last_pages(indexes)), MOST_ARCHIVE_PAGES),
        (indexes.filter(is_archive=True), MOST_ARCHIVE_PAGES),
    )
    for group, most in groups:
        ids = list(islice(_worth_revisiting(group, frontier, bounds), min(most, room)))
        room -= SitePage.objects.filter(pk__in=ids).update(priority=priority.REVISIT)


def _worth_revisiting(indexes: QuerySet[SitePage], frontier: Frontier, bounds: Bounds) -> Iterator[int]:
    columns = ("pk", "url", "shape", "depth", "is_archive", "is_section_list")
    for page in indexes.values_list(*columns, named=True).iterator():
        is_in_menu = page.depth == 1 and not page.is_archive
        is_in_section = page.is_section_list or bounds.is_in_section(page.url)
        if is_in_section and (is_in_menu or not frontier.yields.was_given_up(page.shape)):
            yield page.pk


def _last_pages(indexes: QuerySet[SitePage]) -> list[int]:
    """Return the last page of each paged list, since one that has its oldest stories first grows at its end."""
    by_shape = indexes.filter(is_archive=True).order_by().values("shape")
    last = by_shape.annotate(last=Max("pk")).values_list("last", flat=True)
    pages = indexes.filter(pk__in=list(last[:BATCH])).values_list("pk", "url")
    return [pk for pk, url in pages if shapes.is_paging(url, "")]


def _mark_new_archives(frontier: Frontier, today: date) -> None:
    """Note that last month's page is an archive now. It has been queued one last time."""
    queued = frontier.queued.filter(state=SitePage.INDEX, role=PAGE, is_archive=False, is_section=False)
    past = [pk for pk, url in queued.values_list("pk", "url") if shapes.is_archive(url, "", today)]
    SitePage.objects.filter(pk__in=past[:BATCH]).update(is_archive=True)
