"""Follows a list from its first page to its last: a web page by its next link, and data by the way that is found."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlsplit

from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import refuse_obstacle
from crawlers.formats.links import without_anchor
from crawlers.gathering.expectations import LaterPage
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.gathering.listing import Listing, ListPage
from crawlers.pages import scripting
from crawlers.pages.links import PageLink
from crawlers.pages.next_link import MOST_PAGES
from crawlers.paging.pager import DataPager
from crawlers.paging.parameters import PageRequest
from crawlers.paging.ways import Answer, tag_of
from crawlers.sources import FetchError
from crawlers.sources.browser.rendered import Rendered

# A list goes on past pages without new rows, such as empty months. But some sites have a next page for ever.
MOST_IDLE_PAGES = 7
# After so many, the last page that may be read is taken for the list's end.
IDLE_PAGES_AT_AN_END = 3

# Is asked for a way on where the next link gives none.
Detour = Callable[[Listing], PageLink | None]


def follow_list(
    gatherer: Gatherer, first: FetchedDocument, extractor: Extractor, most_pages: int = MOST_PAGES
) -> Listing:
    """Read a list from its first page to its end."""
    listing = Listing(extractor.in_rows(first.document), extractor.next_link, parts_read=extractor.parts_read)
    if not (listing.document.rows or isinstance(first.fetched, Rendered)):
        refuse_obstacle(first.document)
    if listing.document.list_path:
        _follow_data(gatherer, listing, first, extractor, most_pages)
        return listing
    listing.add(first.document.url, first, listing.document.rows)
    if extractor.next_link:
        go_on(gatherer, listing, extractor, most_pages)
    return listing


def go_on(
    gatherer: Gatherer,
    listing: Listing,
    extractor: Extractor,
    most_pages: int = MOST_PAGES,
    detour: Detour | None = None,
) -> None:
    """Add the pages that follow the listing's last."""
    assert extractor.next_link
    most_pages = min(most_pages, extractor.next_link.most_pages)
    while not listing.broke_off and listing.idle_pages < MOST_IDLE_PAGES:
        link = listing.find_link(extractor.next_link)
        if len(listing.pages) >= most_pages:
            listing.is_capped = link is not None and listing.idle_pages < IDLE_PAGES_AT_AN_END
            break
        if link and _follow_link(gatherer, listing, link, extractor):
            continue
        if detour is None or listing.broke_off:
            break
        link = detour(listing)
        if link is None or not _follow_link(gatherer, listing, link, extractor):
            break


def _follow_link(gatherer: Gatherer, listing: Listing, link: PageLink, extractor: Extractor) -> bool:
    """Add the page that the link leads to. Return whether the list may go on from there."""
    assert extractor.next_link
    address = without_anchor(link.address)
    number = len(listing.pages) + 1
    if urlsplit(address).hostname != urlsplit(listing.pages[-1].source.document.url).hostname:
        listing.dead_end = f"The link to page {number} of the list leads to another site."
        return False
    if address in listing.visited:
        return False
    listing.visited.add(address)
    try:
        source = gatherer.get(address, later_page(extractor, listing.pages[0].source))
    except FieldmarkError as error:
        reason = f"Page {number} of the list could not be read. {error}"
        if is_not_found(error):
            listing.dead_end = reason
        else:
            listing.broke_off = reason
        return False
    cut = extractor.in_rows(source.document)
    rows = cut.rows
    if listing.repeats(source, rows):
        # Many sites answer with the first or the last page for one that they do not have.
        listing.dead_end = f"Page {number} of the list only repeats an earlier one."
        return False
    if number == 2:
        listing.adopt(link)
    listing.add(address, source, rows)
    listing.document = replace(listing.document, left_out=listing.document.left_out + cut.left_out)
    listing.dead_end = ""
    if not rows and listing.find_link(extractor.next_link) is None:
        listing.dead_end = f"No rows were found on page {number} of the list."
    return True


def _follow_data(
    gatherer: Gatherer, listing: Listing, first: FetchedDocument, extractor: Extractor, most_pages: int
) -> None:
    def ask(request: PageRequest, number: int) -> Answer:
        source = gatherer.get_data(request)
        sources[number, request.key] = source
        return Answer.of(request, source.fetched, source.document, extractor.in_rows(source.document), number)

    given = gatherer.session.source
    is_redirected_form = given.request.method != "GET" and not first.fetched.moved_to
    request = PageRequest(given.shown_url if is_redirected_form else first.fetched.url, given.request)
    sources = {(1, request.key): first}
    pager = DataPager(Answer.of(request, first.fetched, first.document, listing.document), ask, listing.parts_read)
    link = extractor.next_link
    if link:
        # The words of a link that was marked on a page name no parameter.
        named = "" if link.address else link.text
        pager.follow(min(most_pages, link.most_pages), named, gatherer.known_pages)
    else:
        pager.follow(1)
    tag = tag_of(pager.way) if pager.way else ""
    for page in pager.pages:
        listing.add(page.request.key + tag, sources[page.number, page.request.key], page.rows, page.request)
    listing.is_capped = pager.is_capped and link is not None
    listing.broke_off = pager.broke_off
    listing.dead_end = pager.dead_end
    listing.shortfall = pager.shortfall
    if pager.failure:
        gatherer.count_error(pager.failure)


def look_again(gatherer: Gatherer, listing: Listing, page: ListPage, extractor: Extractor) -> None:
    """Fetch a page of data once more, for the rows that have moved up into it while the list was being read."""
    assert page.request
    try:
        source = gatherer.get_data(page.request, is_repeat=True)
        listing.insert(page, source, extractor.in_rows(source.document).rows)
    except FieldmarkError as error:
        gatherer.count_error(error)
        listing.broke_off = f"The list changed while it was being read, and could not be read again. {error}"


def later_page(extractor: Extractor, first: FetchedDocument) -> LaterPage:
    page = first.document.page
    return LaterPage(extractor, follows_rendered_page=page is not None and scripting.is_rendered(page))


def is_not_found(error: FieldmarkError) -> bool:
    return isinstance(error, FetchError) and error.kind == "not_found"
