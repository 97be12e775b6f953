"""Reads a source of several months as one list. Each month is a list of its own, with its own next pages."""

from dataclasses import replace
from datetime import date

from crawlers.date_wording import month_in_words
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.gathering.following import follow_list, later_page
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.gathering.listing import Listing, Month
from crawlers.pages.next_link import MOST_PAGES
from crawlers.sources.fetcher import is_absent


def follow_source(
    gatherer: Gatherer, first: FetchedDocument, extractor: Extractor, most_pages: int = MOST_PAGES
) -> Listing:
    """Read all of a source from its first page on. `most_pages` also limits the number of months."""
    session = gatherer.session
    if len(session.months) == 1:
        return follow_list(gatherer, first, extractor, most_pages)

    first_month = session.month
    joined = Listing(replace(extractor.in_rows(first.document), rows=[], left_out=()), None)
    joined.parts_read = extractor.parts_read
    try:
        for day in session.months[:most_pages]:
            month = Month(day)
            joined.months.append(month)
            if day < first_month:
                continue
            session.turn_to(day)
            try:
                page = first if day == first_month else gatherer.month_page(later_page(extractor, first))
                if page:
                    _add_month(joined, month, follow_list(gatherer, page, extractor, most_pages))
            except FieldmarkError as error:
                if day == first_month:
                    raise
                if not is_absent(error):
                    joined.broke_off = joined.broke_off or unread_month(day, str(error))
    finally:
        session.turn_to(first_month)
    return joined


def _add_month(joined: Listing, month: Month, listing: Listing) -> None:
    """Add a month's pages. What lasts for weeks stands in several months, and is taken once."""
    for page in listing.pages:
        rows_before = len(joined.document.rows)
        joined.add(page.address, page.source, page.rows)
        month.pages.append((page, len(joined.document.rows) - rows_before))
    joined.document = replace(joined.document, left_out=joined.document.left_out + listing.document.left_out)
    joined.is_capped = joined.is_capped or listing.is_capped
    joined.shortfall += listing.shortfall
    if listing.broke_off:
        joined.broke_off = joined.broke_off or unread_month(month.day, listing.broke_off)


def main_page(listing: Listing) -> FetchedDocument:
    """Return the page that stands for a source of several months, in which people mark and a repair looks.

    It is the first with rows. If none has any, as after a redesign, it is the fullest.
    """
    first_pages = [page for month in listing.months for page, _ in month.pages[:1]]
    for page in first_pages:
        if page.rows:
            return page.source
    return max((page.source for page in first_pages), key=lambda page: len(page.page_text or page.fetched.data))


def unread_month(day: date, reason: str) -> str:
    return f"The list for {month_in_words(day)} could not be read, so its records stay as they were. {reason}"
