"""The start of a crawl: its first page, what the site's address turns out to be, and the section that it keeps to."""

from collections.abc import Callable
from dataclasses import dataclass

from crawlers import FieldmarkError, site_starts
from crawlers.addresses import origin_of
from crawlers.formats.document import UnreadableDocument
from crawlers.site_starts import MOST_REFRESHES, SectionMissing
from crawlers.sources import Fetched, FetchError
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import PAGE, resolved
from crawlers.spider.reading import PageContents, read
from crawlers.spider.sections import IndexPage, Section
from webapp.models import Crawler
from webapp.models.sites import Site, SitePage
from webapp.services.runs.crawling.frontier import Frontier


@dataclass(frozen=True, slots=True)
class OpenedSection:
    section: Section | None = None
    # The section's own page, unless the crawl starts at that anyway.
    fetched: Fetched | None = None
    # Why that page could not be had.
    error: FieldmarkError | None = None


class CrawlStart:
    """Fetches the few pages with which a crawl begins, each once. `download` sends a known page's validators."""

    def __init__(
        self, crawler: Crawler, address: str, frontier: Frontier, download: Callable[[str, SitePage | None], Fetched]
    ) -> None:
        self._site = crawler.site
        self._has_alarm = bool(crawler.alarm)
        self._address = address
        self._frontier = frontier
        self._download = download
        self._fetched: dict[str, Fetched] = {}

    def read_first_page(self) -> tuple[Fetched, PageContents]:
        """Return the front page, or the section's page if that is the site's address."""
        self._examine_address()
        try:
            return self._read_at_either_address()
        except FetchError as error:
            if error.kind == "not_found" and self._starts_at_section():
                raise SectionMissing(self._site.section) from None
            raise

    def open_section(self, first: Fetched) -> OpenedSection:
        """Look at the site's section, if it has one. It raises SectionMissing if the first page shows that."""
        name = self._site.section
        if not name:
            return OpenedSection()
        if self._site.area:
            return OpenedSection(Section((name,)))
        first_page = IndexPage(first)
        if self._starts_at_section():
            front = site_starts.front_page_of(self._address, self._fetch)
            return OpenedSection(self._check_section(self._address, first_page, front))

        url = resolved(name, first_page.url) or first_page.url
        if key_of(url) == key_of(first_page.url):
            # The site's address leads to the section.
            return OpenedSection(Section((name,)))
        try:
            page = site_starts.fetch_section_page(url, self._fetch)
            return OpenedSection(self._check_section(url, page, first_page), page.fetched)
        except (FetchError, SectionMissing, UnreadableDocument) as error:
            # A setting such as "/2027/" has no page of its own, and yet its stories can be found.
            return OpenedSection(Section((name,), missing_url=url), error=error)

    def _examine_address(self) -> None:
        if self._site.address_kind:
            return
        try:
            kind = site_starts.kind_of_address(self._address, self._fetch)
        except (FetchError, SectionMissing):
            if _is_chosen(self._site):
                return
            raise
        note_address(self._site, self._address, kind)

    def _read_at_either_address(self) -> tuple[Fetched, PageContents]:
        site = self._site
        root = origin_of(self._address) + "/"
        # A story shows few of the others, and may be taken down.
        first = root if site.address_kind == site_starts.STORY else self._address
        # The old address of a site that has moved is given up in the end, and a whole site outlives a section.
        second = site.home
        is_widened = site.address_kind == site_starts.SECTION and not (site.section or site.area)
        if is_widened and origin_of(site.home or root) == origin_of(root):
            second = root
        try:
            return self._read(first)
        except FetchError as error:
            if not second or error.kind == "busy":
                raise
            return self._read(second)

    def _read(self, url: str) -> tuple[Fetched, PageContents]:
        # An alarm is lifted only by a fresh look, and a section is checked by one.
        needs_fresh_look = self._has_alarm or bool(self._site.section)
        for _ in range(MOST_REFRESHES):
            page = self._frontier.page_at(url)
            is_known = url == page.url == (self._site.home or self._address) and not needs_fresh_look
            fetched = self._fetch(url, page if is_known else None)
            if fetched.unchanged:
                return fetched, PageContents()
            contents = read(fetched, PAGE, verdict=False, area=self._site.area)
            if not contents.sends_on_to:
                return fetched, contents
            url = contents.sends_on_to
        raise FetchError(
            "redirects", "The front page keeps leading to other addresses; use the address that a browser ends up at."
        )

    def _fetch(self, url: str, known: SitePage | None = None) -> Fetched:
        if url not in self._fetched:
            self._fetched[url] = self._download(url, known)
        return self._fetched[url]

    def _starts_at_section(self) -> bool:
        named = self._site.section and resolved(self._site.section, self._address)
        own = resolved(site_starts.section_of(self._address), self._address)
        return bool(named and own and key_of(named) == key_of(own))

    def _check_section(self, url: str, page: IndexPage, front: IndexPage | None) -> Section:
        known = self._frontier.pages.filter(key=key_of(page.url), state=SitePage.INDEX)
        known_title = known.values_list("title", flat=True).first()
        return site_starts.open_section(self._site.section, url, page, front, self._fetch, known_title)


def note_address(site: Site, address: str, kind: str) -> None:
    """Store what the address is. A section's confines the crawl, unless a person has said what to follow."""
    site.address_kind = kind
    stored = Site.objects.filter(pk=site.pk)
    if kind == site_starts.SECTION and not _is_chosen(site):
        site.section = site_starts.section_of(address)
        # A person may have chosen meanwhile.
        stored.filter(section="", whole_site=False).update(section=site.section)
    site.walked_as |= {"url": address, "section": site.section}
    stored.update(address_kind=kind, walked_as=site.walked_as)


def forget_address(site: Site, earlier_address: str) -> None:
    """Drop what was concluded from an address that the site no longer has."""
    if site.address_kind == site_starts.SECTION and site.section == site_starts.section_of(earlier_address):
        site.section = ""
    site.address_kind = ""
    site.save(update_fields=["section", "address_kind"])


def _is_chosen(site: Site) -> bool:
    return bool(site.section or site.area or site.whole_site)
