"""Creating crawlers that follow a whole site, and setting how far they go."""

from collections.abc import Sequence
from typing import Any

from crawlers import FieldmarkError
from crawlers.formats import find_obstacle
from crawlers.scope import Scope
from crawlers.spider.area import area_of
from crawlers.stories import parse_html
from webapp.models import Crawler
from webapp.models.sites import Site
from webapp.services.crawlers import crawlers
from webapp.services.marking import assets
from webapp.services.sites import sites
from webapp.services.sources import sources


def add_address(url: str) -> Crawler:
    """Looks at the front page first, so that a mistyped address is noticed while the person is there."""
    if other := Crawler.objects.filter(url=url, kind=Crawler.SITE).only("name").first():
        raise FieldmarkError(f"The crawler “{other.name}” follows this site already.")
    document = sources.read(url)
    if document.page is None:
        raise FieldmarkError("This is a feed, not a site's front page. Choose “A list of items” for it.")
    settings = crawlers.Settings(crawlers.name_for(document.title, url), url, crawlers.DAILY, "")
    return crawlers.create_site(settings, Scope())


def rescope(crawler: Crawler, **scope: object) -> None:
    Site.objects.filter(crawler=crawler).update(**scope)


def front_page_view(crawler: Crawler) -> dict[str, Any]:
    document = sources.read(crawler.site.home or crawler.url)
    if document.page is None or (reason := find_obstacle(document)):
        raise FieldmarkError(reason if document.page else "Its address does not give a web page.")
    return assets.page_view(document.page, document.url)


def confine_to_links(crawler: Crawler, links: Sequence[str]) -> None:
    fetched = sources.fetch(crawler.site.home or crawler.url)
    area = area_of(parse_html(fetched.data, fetched.content_type), links, fetched.url)
    sites.rescope(crawler, area=area)
