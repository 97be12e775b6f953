"""Decides whether every month of a source was read, and so whether the known rows that were not met have left it."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice

from crawlers.gathering.listing import Listing, ListPage, Month
from crawlers.gathering.months import unread_month
from crawlers.health.diagnosis import SHORT_LIST
from crawlers.health.paging import Paging
from crawlers.identity.known import CrawlerState
from crawlers.identity.matching import Matching
from crawlers.visible.text import has_notice_of_none


def account_for_months(state: CrawlerState, listing: Listing, matching: Matching) -> tuple[Matching, Paging]:
    """Say how much of the list was seen. A month may be empty or absent, unless it had records still to come."""
    paging = Paging(broke_off=listing.broke_off or _explain_lost_month(state, listing, matching))
    paging.has_only_empty_months = not (listing.document.rows or listing.broke_off)
    for month in listing.months:
        paging.pages += [(f"{page.address}#{month.day:%Y-%m}", new_rows) for page, new_rows in month.pages]
    if paging.broke_off:
        return replace(matching, is_whole=False), paging
    if listing.is_capped and listing.document.rows:
        types = matching.extractor.all_types
        over = [known for known in matching.missing if known.is_over(types, matching.today)]
        paging.beyond_cap = matching.missing_not_over()
        paging.notice = "A month goes on after the last page that is read. Records beyond it stay as they were."
        matching = replace(matching, missing=over)
    return matching, paging


def _explain_lost_month(state: CrawlerState, listing: Listing, matching: Matching) -> str:
    """Say which month has lost whole pages of records. Blank if none has."""
    # Without a history, a person has said that the list is right as it is.
    if not state.history:
        return ""
    missed = {known.key for known in matching.missing_not_over() if known.facts}
    known_pages = _keys_by_month(state)
    for month in listing.months:
        filled = [page for page, _ in month.pages if page.rows]
        lost_pages = known_pages[f"{month.day:%Y-%m}"][len(filled) :]
        lost = missed.intersection(key for keys in lost_pages for key in keys)
        if len(lost) > _may_leave_together(month):
            return unread_month(month.day, _reason(month, filled))
    return ""


def _keys_by_month(state: CrawlerState) -> dict[str, list[list[str]]]:
    """Return the keys of the rows on each page of each month, as they stood when all were last read."""
    keys = iter(state.order)
    pages = defaultdict(list)
    for address, rows in state.list_pages:
        if rows:
            pages[address.rpartition("#")[2]].append(list(islice(keys, rows)))
    return pages


def _may_leave_together(month: Month) -> int:
    """A few records can be taken off at once, but only an answer that looks meant is believed."""
    if not month.pages:
        return 0
    last, _ = month.pages[-1]
    if last.source.document.page is None:
        looks_meant = b"error" not in last.source.fetched.data.lower()
    else:
        looks_meant = has_notice_of_none(last.source.visible_text)
    return SHORT_LIST if last.rows or looks_meant else 0


def _reason(month: Month, filled: list[ListPage]) -> str:
    if not month.pages:
        return "The site has nothing at its address any more."
    if not filled:
        return "No rows were found in it."
    return "Its later pages were not found."
