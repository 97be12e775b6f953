"""The rival in benchmarks.spider: a Scrapy spider that reads and stores with Fieldmark's own functions.

python -m benchmarks.spider_scrapy CRAWLER_NAME
"""

import logging
import os
import sys
from collections.abc import Iterator
from typing import Any

import django
import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response

os.environ |= {"DJANGO_SETTINGS_MODULE": "webapp.settings", "DJANGO_ALLOW_ASYNC_UNSAFE": "1"}
django.setup()

from django.db import transaction  # noqa: E402
from django.utils.timezone import now  # noqa: E402

from crawlers.addresses import origin_of  # noqa: E402
from crawlers.sources import Fetched  # noqa: E402
from crawlers.spider.duplicates import key_of  # noqa: E402
from crawlers.spider.reading import read  # noqa: E402
from webapp.models import Crawler  # noqa: E402
from webapp.models.sites import SitePage  # noqa: E402
from webapp.services.runs import plans, store  # noqa: E402
from webapp.services.runs.crawling.crawl import BATCH_PAGES  # noqa: E402
from webapp.services.runs.crawling.visits import Visit, find_new_stories, story_row  # noqa: E402

TUNED = {
    "CONCURRENT_REQUESTS": 16,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": True,
    "COOKIES_ENABLED": False,
    "RETRY_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "REFERER_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "METAREFRESH_ENABLED": False,
    "MEMUSAGE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
}


class News(scrapy.Spider):
    """It parses each page once, makes a request only for a link that is new, and commits in batches."""

    name = "news"

    def __init__(self, source: Crawler) -> None:
        super().__init__(start_urls=[source.url])
        self._source, self._origin, self._seen = source, origin_of(source.url), {source.url}
        self._visits: list[Visit] = []

    def parse(self, response: Response, **kwargs: Any) -> Iterator[scrapy.Request]:
        content_type = (response.headers.get("Content-Type") or b"").decode()
        fetched = Fetched(response.url, response.body, content_type, "", "", False, now())
        reading = read(fetched, "page")
        page = SitePage(crawler=self._source, url=response.url, key=key_of(response.url), fetched_at=fetched.fetched_at)
        page.title, page.signs = reading.title, reading.signs
        page.state = SitePage.STORY if reading.story else SitePage.INDEX
        self._visits.append(Visit(page, True, fetched=fetched, contents=reading))
        if len(self._visits) == BATCH_PAGES:
            self._store()
        for link in reading.links:
            if link.url not in self._seen and link.url.startswith(self._origin):
                self._seen.add(link.url)
                yield scrapy.Request(link.url, dont_filter=True)

    def closed(self, reason: str) -> None:
        self._store()

    def _store(self) -> None:
        stories = find_new_stories(self._source.pk, self._visits)
        plan = plans.plan_new_rows(self._source, [story_row(visit) for visit in stories])
        with transaction.atomic():
            store.write_plan(self._source, plan)
            for visit, row in zip(stories, plan.rows, strict=True):
                visit.page.row_id = row.pk
            SitePage.objects.bulk_create(visit.page for visit in self._visits)
        self._visits = []


if __name__ == "__main__":
    # Django's handler would print every request, whatever Scrapy's own level is.
    logging.disable(logging.WARNING)
    process = CrawlerProcess(TUNED)
    process.crawl(News, Crawler.objects.get(name=sys.argv[1]))
    process.start()
