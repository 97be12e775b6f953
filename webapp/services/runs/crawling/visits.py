"""What a crawl carries from a fetch to its commit, and what it counts."""

from dataclasses import dataclass, field

from crawlers.sources import Fetched
from crawlers.spider.links import Link
from crawlers.spider.reading import PageContents
from webapp.models.sites import SitePage


@dataclass(slots=True)
class Visit:
    page: SitePage
    is_first: bool
    is_front: bool = False
    # None unless a document came.
    fetched: Fetched | None = None
    reading: PageContents = field(default_factory=PageContents)
    # Those that the crawl follows, by key.
    links: dict[str, Link] = field(default_factory=dict)
    is_new_story: bool = False
