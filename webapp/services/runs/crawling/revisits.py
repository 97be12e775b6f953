"""At the start of a run: which known pages are fetched again."""

from datetime import date, timedelta
from itertools import islice

from django.db.models import CharField, F, Max, Q, QuerySet
from django.db.models.functions import Cast
from django.utils.timezone import now

from crawlers.addresses import host_of, normalised
from crawlers.spider import priority, shapes
from crawlers.spider.bounds import Bounds
from crawlers.spider.links import PAGE
from webapp.batching import BATCH
from webapp.models import Crawler
from webapp.models.sites import Site, SitePage
from webapp.services.runs.crawling.frontier import Frontier

MOST_TRIES = 3
# An outage can last for weeks, while a page that is missing or unreadable stays so.
MOST_TRIES_IN_AN_OUTAGE = 30
LASTING_ERRORS = ("not_found", "unreadable", "too_large", "redirects")
# Index pages that the front page links to, deeper ones, and archive pages. The longest unseen go first.
NEAR_PAGES, DEEP_PAGES, ARCHIVE_PAGES = 300, 100, 3
MOST_LISTINGS = 50
MISSING_LISTING_REST = timedelta(days=30)


def start_afresh_if_changed(crawler: Crawler, site: Site) -> None:
    """Other confines make other pages worth fetching, so all is walked again. Stories stay known."""
    url = normalised(crawler.url) or crawler.source
    confines = {name: getattr(site, name) for name in ("section", "area", "max_days", "max_depth")} | {"url": url}
    if confines == site.walked_as:
        return
    pages = SitePage.objects.filter(crawler=crawler)
    pages.filter(row=None, is_story_by_hand=None).delete()
    pages.update(etag="", last_modified="")
    if (earlier := site.walked_as.get("url", url)) != url:
        if host_of(url) not in (host_of(earlier), host_of(site.home or earlier)):
            # The same path may be another story there. One that is the same is still known by its text.
            pages.update(
                key=Cast("pk", CharField()), priority=None, tries=MOST_TRIES_IN_AN_OUTAGE, depth=2, is_archive=True
            )
        site.home = ""
    site.walked_as, site.yields = confines, {}
    site.save(update_fields=["walked_as", "yields", "home"])


def queue(frontier: Frontier, site: Site, bounds: Bounds, today: date) -> None:
    pages, has_backlog = frontier.pages.filter(priority=None), frontier.queued.exists()
    frontier.queued.update(priority=F("priority") - priority.BACKLOG)
    corrected = Q(priority=None) | Q(signs__isnull=False)
    frontier.pages.filter(corrected, state=SitePage.WAITING).update(priority=priority.FIRST)
    # robots.txt may have changed, and asking it costs no request.
    is_passing = Q(tries__lt=MOST_TRIES_IN_AN_OUTAGE) & ~Q(error__in=LASTING_ERRORS) & ~Q(patience=1)
    retried = Q(Q(tries__lt=MOST_TRIES) | is_passing, state=SitePage.FAILED) | Q(state=SitePage.REFUSED)
    pages.filter(retried).update(priority=F("score"))

    longest_unseen = pages.order_by("fetched_at", "pk")
    missing = Q(state__in=(SitePage.OTHER, SitePage.FAILED), fetched_at__lt=now() - MISSING_LISTING_REST)
    listings = longest_unseen.filter(Q(state=SitePage.INDEX) | missing, is_archive=False, depth__lte=1).exclude(
        role=PAGE
    )
    _queue(list(listings.values_list("pk", flat=True)[:MOST_LISTINGS]), priority.FIRST)

    indexes = longest_unseen.filter(state=SitePage.INDEX, role=PAGE, depth__gt=0, tries__lt=MOST_TRIES)
    # Revisits must leave room for what earlier runs did not get to.
    room = site.max_pages // 3 if has_backlog else site.max_pages
    for chosen, most in (
        (indexes.filter(is_archive=False, depth=1), NEAR_PAGES),
        (indexes.filter(is_archive=False, depth__gt=1), DEEP_PAGES),
        (indexes.filter(pk__in=_last_pages(indexes)), ARCHIVE_PAGES),
        (indexes.filter(is_archive=True), ARCHIVE_PAGES),
    ):
        rows = chosen.values_list("pk", "url", "shape", "depth", "is_archive").iterator()
        worthy = (
            pk
            for pk, url, shape, depth, is_archive in rows
            if bounds.is_in_section(url) and (not frontier.yields.is_barren(shape) or (depth == 1 and not is_archive))
        )
        ids = list(islice(worthy, min(most, room)))
        room -= _queue(ids, priority.REVISIT)
    _redate(frontier, today)


def _last_pages(indexes: QuerySet[SitePage]) -> list[int]:
    """A list that has its oldest stories first grows at its end."""
    last = (
        indexes.filter(is_archive=True)
        .order_by()
        .values("shape")
        .annotate(last=Max("pk"))
        .values_list("last", flat=True)
    )
    pages = indexes.filter(pk__in=list(last[:BATCH])).values_list("pk", "url")
    return [pk for pk, url in pages if shapes.is_paging(url, "")]


def _queue(ids: list[int], place: float) -> int:
    return SitePage.objects.filter(pk__in=ids).update(priority=place)


def _redate(frontier: Frontier, today: date) -> None:
    """This month's page is next month's archive. It has been queued one last time."""
    queued = frontier.queued.filter(state=SitePage.INDEX, role=PAGE, is_archive=False, is_section=False).values_list(
        "pk", "url"
    )
    past = [pk for pk, url in queued if shapes.is_archive(url, "", today)]
    SitePage.objects.filter(pk__in=past[:BATCH]).update(is_archive=True)
