"""Which links belong to a crawl."""

from dataclasses import dataclass
from datetime import date

from crawlers.addresses import host_of, is_media, origin_of, target_of
from crawlers.spider.links import PAGE, Link
from crawlers.spider.sections import Section
from crawlers.spider.shapes import period_in


@dataclass(frozen=True, slots=True)
class Bounds:
    # The front page, where it is now, and the hosts that the site has or had.
    home: str
    hosts: frozenset[str]
    section: Section | None = None
    earliest: date | None = None

    def is_inside(self, url: str) -> bool:
        return host_of(url) in self.hosts

    def at_home(self, url: str) -> str:
        """Return the address under the site's present name. A link to another of its names would be redirected."""
        if self.is_inside(url):
            return origin_of(self.home) + target_of(url)
        return url

    def is_in_section(self, url: str) -> bool:
        return self.section is None or self.section.contains(url)

    def admits(self, link: Link) -> bool:
        if self._is_too_old(link):
            return False
        if link.role != PAGE:
            return True
        return self.is_inside(link.url) and not is_media(link.url)

    def _is_too_old(self, link: Link) -> bool:
        if not self.earliest:
            return False
        day = link.day
        if not day:
            period = period_in(link.url)
            day = period.last if period else None
        # A day's grace for time zones.
        return day is not None and (self.earliest - day).days > 1
