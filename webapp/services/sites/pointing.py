"""Confines a site to the part of its front page that a person points at."""

from collections.abc import Sequence
from typing import Any

from crawlers import FieldmarkError
from crawlers.formats import find_obstacle
from crawlers.spider.area import area_of
from crawlers.stories import parse_html
from webapp.models import Crawler
from webapp.services.marking import assets
from webapp.services.sites import sites
from webapp.services.sources import sources


def front_page_view(crawler: Crawler) -> dict[str, Any]:
    document = sources.read(crawler.site.home or crawler.url)
    if document.page is None or (reason := find_obstacle(document)):
        raise FieldmarkError(reason if document.page else "Its address does not give a web page.")
    return assets.page_view(document.page, document.url)


def confine_to_links(crawler: Crawler, links: Sequence[str]) -> None:
    fetched = sources.fetch(crawler.site.home or crawler.url)
    area = area_of(parse_html(fetched.data, fetched.content_type), links, fetched.url)
    sites.rescope(crawler, area=area)
