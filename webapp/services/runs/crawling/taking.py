"""What a reading or a failure makes of its page, and which of its links are followed."""

from crawlers.addresses import normalised
from crawlers.spider.bounds import Bounds
from crawlers.spider.counts import CrawlCounts
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import FEED, PAGE, Link
from crawlers.spider.priority import is_headline
from crawlers.spider.reading import PageContents
from webapp.models.sites import Site, SitePage
from webapp.services.runs.crawling.visits import Visit


def take(visit: Visit, reading: PageContents, site: Site, bounds: Bounds, counts: CrawlCounts) -> None:
    page, story, earliest = visit.page, reading.story, bounds.earliest
    fetched, visit.reading = visit.fetched, reading
    assert fetched
    page.title, page.signs, page.role = reading.title, reading.signs, reading.role or page.role
    if story and earliest and story.date and story.date < earliest.isoformat() and not page.row_id:
        page.state, page.signs = SitePage.OLD, None
    elif story:
        page.state = SitePage.STORY
    else:
        page.state = (
            SitePage.INDEX
            if reading.role in (PAGE, FEED) or reading.links or page.state == SitePage.INDEX
            else SitePage.OTHER
        )
    # A sitemap of sitemaps can stay the same while they change.
    has_validators = page.state == SitePage.INDEX and all(link.role == PAGE for link in reading.links)
    # They are sent to the page's own address, so they must be from there.
    has_validators = has_validators and normalised(fetched.url) == page.url
    page.etag, page.last_modified = (fetched.etag, fetched.last_modified) if has_validators else ("", "")
    _take_links(visit, site, bounds, counts)


def take_failure(page: SitePage, kind: str, counts: CrawlCounts) -> None:
    if page.patience != 1 and page.state == SitePage.WAITING:
        counts.lost_stories[kind] += 1
    if kind == "robots":
        counts.refused += 1
        page.state = SitePage.REFUSED
        return
    counts.errors[kind] += 1
    # A section is given up only when it is gone, not for a few bad days.
    if page.state != SitePage.INDEX or kind == "not_found":
        page.tries += 1
    page.state = page.state if page.state == SitePage.INDEX else SitePage.FAILED


def _take_links(visit: Visit, site: Site, bounds: Bounds, counts: CrawlCounts) -> None:
    page, reading = visit.page, visit.reading
    counts.links += len(reading.links)
    for link in reading.links:
        counts.distinct.add(link.url)
        counts.outside_links += not bounds.is_inside(link.url)
    is_from_section = page.role == PAGE and bounds.is_in_section(page.url)
    for link in _followed(visit, site, bounds):
        if bounds.admits(link, is_from_section):
            first = visit.links.setdefault(key_of(link.url), link)
            # A teaser's picture often comes before its headline.
            first.url, first.text = bounds.at_home(first.url), max(first.text, link.text, key=len)


def _followed(visit: Visit, site: Site, bounds: Bounds) -> list[Link]:
    page, reading, is_front = visit.page, visit.reading, visit.is_front
    if reading.sends_on_to:
        return [Link(reading.sends_on_to)]
    if page.role != PAGE:
        return [] if site.area and not is_front else reading.links
    if not is_front and (page.depth >= site.max_depth or page.state == SitePage.OLD):
        return []
    if not (is_front or bounds.is_in_section(page.url)):
        return []
    if not site.area:
        # The front page and a section name the site's own feeds. Other pages name those of tags and authors.
        return reading.links + (reading.feeds if is_front or page.depth == 0 else [])
    if reading.area_links is not None or is_front or reading.story:
        return reading.area_links or []
    # A list that the part links to gives its headlines, but its menus would lead out into the whole site.
    return [link for link in reading.links if is_headline(link.text)] if page.depth == 1 else []
