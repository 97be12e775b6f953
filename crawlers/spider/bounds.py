"""Which links belong to a crawl."""

from dataclasses import dataclass
from datetime import date
from urllib.parse import unquote

from crawlers.addresses import host_of, is_media, origin_of, target_of
from crawlers.spider.links import PAGE, Link
from crawlers.spider.shapes import days_in


@dataclass(frozen=True, slots=True)
class Bounds:
    # The front page, where it is now, and the hosts that the site has or had.
    home: str
    hosts: frozenset[str]
    section: str = ""
    earliest: date | None = None

    def is_inside(self, url: str) -> bool:
        return host_of(url) in self.hosts

    def at_home(self, url: str) -> str:
        """Links to the site's other names would only be redirected."""
        return origin_of(self.home) + target_of(url) if self.is_inside(url) else url

    def is_in_section(self, url: str) -> bool:
        return not self.section or f"{unquote(target_of(url))}/".startswith(unquote(self.section))

    def admits(self, link: Link, is_from_section: bool) -> bool:
        if self.earliest:
            days = days_in(link.url)
            if (last := link.day or (days and days[1])) and (self.earliest - last).days > 1:
                return False
        if link.role != PAGE:
            return True
        return self.is_inside(link.url) and not is_media(link.url) and (is_from_section or self.is_in_section(link.url))
