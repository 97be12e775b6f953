"""Why a site gave no story."""

from collections import Counter
from dataclasses import dataclass

from crawlers import FieldmarkError
from crawlers.addresses import host_of
from crawlers.formats import find_obstacle
from crawlers.formats.html.reader import BOT_WALL
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.spider.links import PAGE
from webapp.batching import BATCH
from webapp.models import Crawler
from webapp.models.sites import SitePage
from webapp.services.runs.crawling.crawl import Crawl
from webapp.services.runs.crawling.visits import Visit

MOVED, BLOCKED, BROKEN, QUIET = "moved", "blocked", "broken", "quiet"
BLOCKS = ("robots", "forbidden", "busy")
# Fewer new stories than this that cannot be fetched are dead links, which every site has.
LEAST_LOST = 3
AREA_LOST = "The part of the front page that was pointed at is no longer there. Point at it again in the settings."


@dataclass(frozen=True, slots=True)
class Drought:
    kind: str
    message: str
    is_alarm: bool = True


def lost_area(crawl: Crawl) -> Drought | None:
    front = crawl.front
    is_lost = crawl.site.area and front and front.fetched and front.reading.area_links is None
    return Drought(BROKEN, AREA_LOST) if is_lost else None


def explain(crawl: Crawl, crawler: Crawler, has_just_moved: bool) -> Drought:
    front = crawl.front
    if front and (found := _dead_end(crawl, front) or _losses(crawl, front, crawler) or _lost_sections(crawl)):
        return found
    if has_just_moved:
        return Drought(MOVED, "No new stories were found at the site's new address.", is_alarm=False)
    if crawler.record_count:
        return Drought(QUIET, "The site is quiet: it has no new stories.", is_alarm=False)
    advice = "If the site has some, say which of its pages are stories, or widen the limits."
    return Drought(QUIET, f"No stories were found. {advice}", is_alarm=False)


def _dead_end(crawl: Crawl, front: Visit) -> Drought | None:
    links = front.reading.links
    if not front.fetched or any(crawl.bounds.is_inside(link.url) and link.url != front.page.url for link in links):
        return None
    try:
        reason = find_obstacle(FetchedDocument.of(front.fetched).document)
    except FieldmarkError as error:
        reason = str(error)
    if reason:
        return Drought(BLOCKED if reason == BOT_WALL else BROKEN, reason)
    if elsewhere := Counter(host_of(link.url) for link in links if not crawl.bounds.is_inside(link.url)):
        [(host, _)] = elsewhere.most_common(1)
        return Drought(
            MOVED,
            f"The site seems to have moved: it links only to others, such as {host}. If so, change its address.",
        )
    return Drought(BROKEN, "The site seems broken: its front page has no links. Check the address in a browser.")


def _lost_sections(crawl: Crawl) -> Drought | None:
    sections = crawl.frontier.pages.filter(state=SitePage.INDEX, role=PAGE, depth=1, is_archive=False)
    failing = sections.exclude(error__in=("", "not_found", "robots")).count()
    if failing < 2 or 2 * failing <= sections.count():
        return None
    return Drought(BROKEN, "The site seems broken: most of its sections cannot be fetched. Check them in a browser.")


def _losses(crawl: Crawl, front: Visit, crawler: Crawler) -> Drought | None:
    """By the front page's links as well as by this run's errors, so that the alarm lasts while the trouble does."""
    linked = crawl.frontier.pages.filter(key__in=list(front.links)[:BATCH], role=PAGE, depth__gt=0)
    failed, least = linked.exclude(error=""), linked.filter(state=SitePage.STORY).count() + 1
    if crawler.record_count:
        # Only links that look like stories count, since a working site may well keep crawlers from its other pages.
        failed, least = failed.exclude(patience=1), 1 if crawler.alarm else max(least, LEAST_LOST)
    lost = Counter(failed.values_list("error", flat=True))
    is_failing = lost.total() >= least
    if crawl.counts.lost_stories.total() >= LEAST_LOST:
        lost, is_failing = crawl.counts.lost_stories, True
    if not is_failing:
        return None
    [(kind, _)] = lost.most_common(1)
    if kind == "robots":
        return Drought(
            BLOCKED,
            "Fieldmark is blocked: the site's robots.txt keeps it from the stories. Ask the site to allow Fieldmark.",
        )
    if kind in BLOCKS:
        return Drought(BLOCKED, "Fieldmark is blocked: the site refuses to give its stories. Ask its owner for access.")
    return Drought(BROKEN, "The site seems broken: its stories cannot be fetched. Check some of them in a browser.")
