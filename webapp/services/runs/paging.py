"""Follows a list over its pages, and decides whether the known rows that were not met have left it."""

from dataclasses import dataclass, field, replace
from datetime import date

from crawlers import Document, Extractor
from crawlers.facts import last_day
from crawlers.gathering import FetchedDocument, Gatherer, Listing
from crawlers.lost_pages import PageSearch, Sought, places_on
from crawlers.pages.next_link import NextLink
from webapp.models import Crawler, SourceRow
from webapp.services.runs import matching
from webapp.services.runs.matching import Matching, facts_of

# So many rows in a row do not vanish together as a rule. The row after them has more likely moved up.
LONG_GAP = 3

LOST_LINK = (
    "The link to the list's next page can no longer be followed, so the records of later pages stay as they were. "
    "Choose “Edit marks”, and then “Choose the link to the next page”."
)
CAP_ADVICE = "Records beyond it stay as they were. To read more pages, choose “Edit marks” and raise their number."


@dataclass(frozen=True, slots=True)
class Followed:
    matching: Matching
    # [address, number of rows] of each page. Empty for a source that has only one.
    pages: list[list[str | int]] = field(default_factory=list)
    # The link to the next page, if it no longer looks as it was taught.
    new_link: NextLink | None = None
    # Listed rows that may stand after the last page that is read. They are not among the matching's missing rows.
    beyond_cap: list[SourceRow] = field(default_factory=list)
    notice: str = ""
    # Why the list could not be followed to its end, and whether that is for want of a link.
    broke_off: str = ""
    has_lost_link: bool = False


def follow(crawler: Crawler, extractor: Extractor, first: FetchedDocument, gatherer: Gatherer) -> Followed:
    listing = gatherer.follow_list(first, extractor)
    matched = _match(crawler, extractor, listing)
    if extractor.next_link is None or first.document.page is None:
        return Followed(matched)

    search = None
    unmet = _unmet(crawler, extractor, matched)
    if not (listing.broke_off or listing.is_capped) and (unmet or len(listing.pages) == 1):
        search = _search(crawler, extractor, gatherer, unmet)
        pages_before = len(listing.pages)
        gatherer.go_on(listing, extractor, detour=search.find_way)
        if len(listing.pages) > pages_before:
            matched = _match(crawler, extractor, listing)
            unmet = _unmet(crawler, extractor, matched)

    followed = Followed(matched, [[page.address, len(page.rows)] for page in listing.pages])
    if listing.next_link != extractor.next_link and any(page.rows for page in listing.pages[1:]):
        followed = replace(followed, new_link=listing.next_link)
    # Without a history, a person has said that the list is right as it is.
    if search and unmet and crawler.history and _has_lost_link(crawler, extractor, listing, matched, search):
        return _cut_short(replace(followed, has_lost_link=True), LOST_LINK)
    reason = listing.broke_off or _unread_page(crawler, extractor, listing, matched, search)
    if reason:
        return _cut_short(followed, reason)
    # With no rows at all, the missing ones are needed to tell a redesign.
    if listing.is_capped and listing.document.rows:
        staying = set(unmet)
        matched = replace(matched, missing=[stored for stored in matched.missing if stored not in staying])
        return replace(followed, matching=matched, beyond_cap=unmet, notice=f"{listing.cap_notice} {CAP_ADVICE}")
    return followed


def _match(crawler: Crawler, extractor: Extractor, listing: Listing) -> Matching:
    return matching.match(crawler, extractor, listing.document, listing.origins)


def _cut_short(followed: Followed, reason: str) -> Followed:
    return replace(followed, matching=replace(followed.matching, is_whole=False), broke_off=reason)


def _unmet(crawler: Crawler, extractor: Extractor, matched: Matching) -> list[SourceRow]:
    """The missing rows that stood after all those that were met, in the list's order. Events that are over are not."""
    if not matched.missing:
        return []
    places = {key: place for place, key in enumerate(crawler.order)}
    met = [places[pair.stored.key] for pair in matched.pairs if pair.stored and pair.stored.key in places]
    reached = met[-1] if met else -1
    if len(met) > 1 and reached - met[-2] > LONG_GAP:
        reached = met[-2]

    def place_of(stored: SourceRow) -> int:
        return places.get(stored.key, len(places))

    return sorted((row for row in _missed(crawler, extractor, matched) if place_of(row) > reached), key=place_of)


def _missed(crawler: Crawler, extractor: Extractor, matched: Matching) -> list[SourceRow]:
    """The missing rows, without the events that are over."""
    today = crawler.day_of(matched.document.fetched_at)
    return [stored for stored in matched.missing if not is_over(stored, extractor, today)]


def is_over(stored: SourceRow, extractor: Extractor, today: date) -> bool:
    """Whether the row is an event whose day has passed. A story, which is dated the day that it came, never is."""
    facts = facts_of(stored)
    day = last_day(facts, extractor.all_types) if facts else None
    return day is not None and stored.first_seen.date() < day < today


def _misses_a_page(crawler: Crawler, extractor: Extractor, listing: Listing, matched: Matching) -> bool:
    """Whether too much is missing for the list to have just come to its end."""
    missed = [stored for stored in _missed(crawler, extractor, matched) if facts_of(stored)]
    if not crawler.history or len(missed) < max(2, len(matched.pairs) / 10):
        return False
    return not _has_shrunk(crawler, extractor, listing, matched)


def _has_shrunk(crawler: Crawler, extractor: Extractor, listing: Listing, matched: Matching) -> bool:
    """Whether the last page with rows has lost some that were not over, as a page that is followed by more does not."""
    filled = [(number, page) for number, page in enumerate(listing.pages) if page.rows]
    if crawler.short_runs or not filled or filled[-1][0] >= len(crawler.list_pages):
        return False
    number, page = filled[-1]
    over = len(matched.missing) - len(_missed(crawler, extractor, matched))
    rows_before: int = crawler.list_pages[number][1]
    return len(page.rows) + over < rows_before


def _has_lost_link(
    crawler: Crawler, extractor: Extractor, listing: Listing, matched: Matching, search: PageSearch
) -> bool:
    """Whether the rest of the list seems to be there still, with no way to it."""
    if listing.broke_off or listing.is_capped or not listing.document.rows or not search.sought:
        return False
    if search.has_unread_page:
        return True
    if search.has_new_button(listing):
        return True
    if listing.dead_end or _has_shrunk(crawler, extractor, listing, matched):
        return False
    return search.is_still_served(listing)


def _unread_page(
    crawler: Crawler, extractor: Extractor, listing: Listing, matched: Matching, search: PageSearch | None
) -> str:
    """Why a page that seems to have had known rows gave none. Blank if there is no such page."""
    if not (crawler.history and listing.document.rows):
        return ""
    for number, page in enumerate(listing.pages[1:], 2):
        if not page.rows and places_on(page.sheet, [], _sought(_missed(crawler, extractor, matched), extractor)):
            return f"No rows were found on page {number} of the list, although it has known records."
    last = listing.pages[-1]
    was_empty_before = not last.rows and [last.address, 0] in crawler.list_pages
    reason = "" if was_empty_before else listing.dead_end
    if search and not reason:
        reason = search.failure
    return reason if reason and _misses_a_page(crawler, extractor, listing, matched) else ""


def _search(crawler: Crawler, extractor: Extractor, gatherer: Gatherer, unmet: list[SourceRow]) -> PageSearch:
    assert extractor.next_link
    sought = _sought(unmet, extractor)
    marked: list[Document] = []
    addresses = [address for address, _ in crawler.list_pages[1:]]
    if sought:
        marked = [copy.document for copy in crawler.version.training_set.snapshots if not copy.is_detail]
    if not crawler.list_pages:
        # It has not been followed yet, so only the marked page tells where it went on.
        links = (extractor.next_link.find(document.page, document.url, 1) for document in marked if document.page)
        addresses = [link.address for link in links if link]
    if crawler.short_runs:
        # The marks may be newer than the fault, as after a repair, and then do not show how the page used to be.
        marked = []
    return PageSearch(gatherer, extractor, sought, addresses, marked)


def _sought(rows: list[SourceRow], extractor: Extractor) -> list[Sought]:
    sought = []
    for stored in rows:
        facts = facts_of(stored)
        if facts is None:
            continue
        listed = facts.only(extractor.types)
        # A redesign may spell dates and prices anew.
        words = [text for name, text in listed.text.items() if name not in listed.values]
        sought.append(Sought(stored.row.link, tuple(words or listed.text.values())))
    return sought
