"""What a crawl carries from a fetch to its commit, and what it counts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from crawlers.sources import Fetched
from crawlers.spider.distinct import Distinct
from crawlers.spider.links import Link
from crawlers.spider.reading import Reading
from webapp.models.sites import SitePage


@dataclass(slots=True)
class Visit:
    page: SitePage
    is_first: bool
    is_front: bool = False
    # None unless a document came.
    fetched: Fetched | None = None
    reading: Reading = field(default_factory=Reading)
    # Those that the crawl follows, by key.
    links: dict[str, Link] = field(default_factory=dict)
    is_new_story: bool = False


@dataclass(slots=True)
class Counts:
    fetched: int = 0
    new: int = 0
    held: int = 0
    links: int = 0
    outside_links: int = 0
    refused: int = 0
    distinct: Distinct = field(default_factory=Distinct)
    errors: Counter[str] = field(default_factory=Counter)
    # By kind of error: links that looked like stories, and failed when first tried.
    lost_stories: Counter[str] = field(default_factory=Counter)

    def to_data(self) -> dict[str, Any]:
        """Under the names that Run has for them."""
        counts = {name: getattr(self, name) for name in ("fetched", "new", "held", "links", "outside_links", "refused")}
        return counts | {"distinct_urls": len(self.distinct), "errors": dict(self.errors)}
