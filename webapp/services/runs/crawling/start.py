"""The start of a crawl: what the site's address turns out to be, and the section that the crawl keeps to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from crawlers import FieldmarkError
from crawlers.addresses import origin_of
from crawlers.formats.document import UnreadableDocument
from crawlers.sources import Fetched, FetchError
from crawlers.spider import starts
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import resolved
from crawlers.spider.sections import IndexPage, Section
from crawlers.spider.starts import Fetch, SectionMissing
from webapp.models.sites import Site, SitePage


@dataclass(frozen=True, slots=True)
class OpenedSection:
    section: Section | None = None
    # The section's own page, unless the crawl starts at that anyway.
    fetched: Fetched | None = None
    # Why that page could not be had.
    error: FieldmarkError | None = None


def examine_address(site: Site, address: str, fetch: Fetch) -> None:
    """Find out, once, what the address is. A section's confines the crawl, unless a person has said what to follow."""
    if site.address_kind:
        return
    try:
        kind = starts.kind_of_address(address, fetch)
    except (FetchError, SectionMissing):
        if _is_chosen(site):
            return
        raise
    note_address(site, address, kind)


def note_address(site: Site, address: str, kind: str) -> None:
    site.address_kind = kind
    stored = Site.objects.filter(pk=site.pk)
    if kind == starts.SECTION and not _is_chosen(site):
        site.section = starts.section_of(address)
        # A person may have chosen meanwhile.
        stored.filter(section="", whole_site=False).update(section=site.section)
    site.walked_as |= {"url": address, "section": site.section}
    stored.update(address_kind=kind, walked_as=site.walked_as)


def _is_chosen(site: Site) -> bool:
    return bool(site.section or site.area or site.whole_site)


def forget_address(site: Site, earlier_address: str) -> None:
    """Drop what was concluded from an address that the site no longer has."""
    if site.address_kind == starts.SECTION and site.section == starts.section_of(earlier_address):
        site.section = ""
    site.address_kind = ""
    site.save(update_fields=["section", "address_kind"])


def first_address(site: Site, address: str) -> str:
    """Return where each crawl begins. A story shows few of the others, and may be taken down."""
    if site.address_kind == starts.STORY:
        return origin_of(address) + "/"
    return address


def second_address(site: Site, address: str) -> str:
    """Return where to begin if the first address fails, as that of a site which has moved does in the end."""
    is_widened = site.address_kind == starts.SECTION and not (site.section or site.area)
    if is_widened and origin_of(site.home or address) == origin_of(address):
        return origin_of(address) + "/"
    return site.home


@contextmanager
def naming_section(site: Site, address: str) -> Iterator[None]:
    """Report a first page that is not found as a missing section, if it is the section's."""
    try:
        yield
    except FetchError as error:
        if error.kind == "not_found" and _starts_at_section(site, address):
            raise SectionMissing(site.section) from None
        raise


def _starts_at_section(site: Site, address: str) -> bool:
    if not site.section:
        return False
    named = resolved(site.section, address)
    own = resolved(starts.section_of(address), address)
    return bool(named and own and key_of(named) == key_of(own))


def open_section(site: Site, address: str, first: Fetched, fetch: Fetch) -> OpenedSection:
    """Look at the site's section, if it has one. `first` is the page at which the crawl begins.

    If that is the section's own page and shows it missing, this raises SectionMissing.
    """
    if not site.section:
        return OpenedSection()
    if site.area:
        return OpenedSection(Section((site.section,)))
    first_page = IndexPage(first)
    if _starts_at_section(site, address):
        front = starts.front_page_of(address, fetch)
        known_title = _known_title(site, first_page.url)
        return OpenedSection(starts.open_section(site.section, address, first_page, front, fetch, known_title))

    url = resolved(site.section, first_page.url) or first_page.url
    try:
        page = starts.fetch_section_page(url, fetch)
        if key_of(page.url) == key_of(first_page.url) == key_of(url):
            # The site has moved to where its section was.
            return OpenedSection(Section((site.section,)))
        section = starts.open_section(site.section, url, page, first_page, fetch, _known_title(site, page.url))
    except (FetchError, SectionMissing, UnreadableDocument) as error:
        # A setting such as "/2027/" has no page of its own, and yet its stories can be found.
        return OpenedSection(Section((site.section,), missing_url=url), error=error)
    return OpenedSection(section, page.fetched)


def _known_title(site: Site, url: str) -> str | None:
    known = SitePage.objects.filter(crawler=site.crawler_id, key=key_of(url), state=SitePage.INDEX)
    return known.values_list("title", flat=True).first()
