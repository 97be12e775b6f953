"""Decides whether a list was followed to its end, and so whether the known rows that were not met have left it."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from crawlers.facts import last_day
from crawlers.formats import Document
from crawlers.gathering.following import go_on, look_again
from crawlers.gathering.gatherer import Gatherer
from crawlers.gathering.listing import Listing, ListPage
from crawlers.gathering.lost_pages import PageSearch, Sought, places_on
from crawlers.identity.known import CrawlerState, KnownRow
from crawlers.identity.matching import Matching, match_rows
from crawlers.pages.next_link import NextLink
from crawlers.paging.pager import describe_shortfall
from crawlers.sources.browser.rendered import Rendered

# So many rows in a row do not vanish together as a rule. The row after them has more likely moved up.
LONG_GAP = 3
# Fewer missing records than this, or than this share of the list, are no sign of a missing page.
FEWEST_ROWS_OF_A_PAGE = 2
LEAST_SHARE_OF_A_PAGE = 0.1

LOST_LINK = (
    "The link to the list's next page can no longer be followed, so the records of later pages stay as they were. "
    "Choose “Edit marks”, and then “Choose the link to the next page”."
)
LOST_BUTTON = (
    "The page no longer has {}, so the records that it led to stay as they were. "
    "Choose “Edit marks”, and then “Press, fill in or scroll…”."
)
CAP_ADVICE = "Records beyond it stay as they were. To read more pages, choose “Edit marks” and raise their number."
PAGING_ADVICE = "To read the others too, choose “Edit marks”, and then “Also read the further pages”."


@dataclass(slots=True)
class Paging:
    """What came of following a list over its pages."""

    # The address and the number of rows of each page. Empty for a source that has only one.
    pages: list[tuple[str, int]] = field(default_factory=list)
    # The link to the next page, if it no longer looks as it was marked.
    new_link: NextLink | None = None
    # Listed rows that may stand after the last page that is read. They are not among the matching's missing rows.
    beyond_cap: list[KnownRow] = field(default_factory=list)
    notice: str = ""
    # Why the list could not be followed to its end, and whether that is for want of a link.
    broke_off: str = ""
    has_lost_link: bool = False
    # The dates in the source's address are other ones than at the last run, so that it is another stretch of the list.
    has_moved_on: bool = False
    # Every month answered, and none has a row. That may be a redesign, and is judged as if the list were whole.
    has_only_empty_months: bool = False
    # As in a listing.
    shortfall: int = 0


def account_for_later_pages(
    state: CrawlerState, listing: Listing, matching: Matching, gatherer: Gatherer
) -> tuple[Matching, Paging]:
    """Look for further pages if known rows were not met, and say how much of the list was seen.

    The matching that is returned has the rows of any pages that were found, and tells whether it is the whole list.
    """
    extractor = matching.extractor
    is_data = bool(listing.document.list_path)
    may_go_on = extractor.next_link or listing.is_capped
    if not (may_go_on and (is_data or listing.pages[0].source.document.page)):
        return _account_for_missing_button(state, listing, matching)

    end = _ListEnd(state, listing, matching)
    search = None
    size_before = len(listing.pages), len(listing.document.rows)
    if is_data:
        for page in end.pages_before_gaps():
            look_again(gatherer, listing, page, extractor)
    elif not (listing.broke_off or listing.is_capped) and (end.unmet or len(listing.pages) == 1):
        search = end.prepare_search(gatherer)
        go_on(gatherer, listing, extractor, detour=search.find_way)
    if (len(listing.pages), len(listing.document.rows)) != size_before:
        matching = match_rows(state, extractor, listing.document, listing.origins)
        end = _ListEnd(state, listing, matching)

    paging = Paging([(page.address, len(page.rows)) for page in listing.pages])
    if listing.next_link != extractor.next_link and any(page.rows for page in listing.pages[1:]):
        paging.new_link = listing.next_link
    if search and end.has_lost_link(search):
        paging.has_lost_link = True
        paging.broke_off = LOST_LINK
    else:
        paging.broke_off = listing.broke_off or end.explain_unread_page(search)

    if paging.broke_off:
        matching = replace(matching, is_whole=False)
    # With no rows at all, the missing ones are needed to tell a redesign.
    elif listing.is_capped and listing.document.rows:
        paging.beyond_cap = end.unmet
        paging.notice = f"{listing.cap_notice} {CAP_ADVICE}" if extractor.next_link else listing.cap_notice
        staying = set(end.unmet)
        matching = replace(matching, missing=[known for known in matching.missing if known not in staying])
    return matching, paging


def _account_for_missing_button(state: CrawlerState, listing: Listing, matching: Matching) -> tuple[Matching, Paging]:
    """A short list has no "Load more". But if its end has gone together with the button, that was renamed."""
    fetched = listing.pages[0].source.fetched if listing.pages else None
    if isinstance(fetched, Rendered) and fetched.missing_button and state.history and listing.document.rows:
        unmet = _ListEnd(state, listing, matching).unmet
        if len(unmet) >= FEWEST_ROWS_OF_A_PAGE:
            paging = Paging(broke_off=LOST_BUTTON.format(fetched.missing_button), has_lost_link=True)
            return replace(matching, is_whole=False), paging
    return matching, Paging()


def account_for_total(
    state: CrawlerState, listing: Listing, matching: Matching, paging: Paging
) -> tuple[Matching, Paging]:
    """Hold the list against the total that its data states. Some totals always count records that are never given."""
    if not listing.shortfall or listing.is_capped or paging.broke_off:
        return matching, paging
    shortfall = describe_shortfall(len(listing.document.rows), listing.shortfall)
    types = matching.extractor.all_types
    if matching.extractor.next_link is None:
        # New records push the others off the first page. Events that are still to come have not left for that.
        days = {known: last_day(known.facts, types) for known in _ListEnd(state, listing, matching).unmet}
        staying = {known: day for known, day in days.items() if day and day >= matching.today and matching.pairs}
        matching = replace(matching, missing=[known for known in matching.missing if known not in staying])
        return matching, replace(paging, notice=f"{shortfall} {PAGING_ADVICE}", beyond_cap=list(staying))
    misses_rows = bool(matching.missing_not_over())
    # A source that sorts anew for each page gives some records twice, and others not at all.
    has_repeats = sum(len(page.rows) for page in listing.pages) > len(listing.document.rows) and not listing.months
    if misses_rows and state.history and (has_repeats or listing.shortfall > state.history[-1].shortfall):
        broke_off = f"{shortfall} Those that are missing stay as they were."
        return replace(matching, is_whole=False), replace(paging, broke_off=broke_off)
    return matching, replace(paging, notice=shortfall, shortfall=listing.shortfall)


class _ListEnd:
    """The point at which a listing ended, and the known rows that may lie beyond it."""

    def __init__(self, state: CrawlerState, listing: Listing, matching: Matching) -> None:
        self._state = state
        self._listing = listing
        self._matching = matching
        self._missed = matching.missing_not_over()
        self.unmet = self._find_unmet()

    def _find_unmet(self) -> list[KnownRow]:
        """Return the missed rows that stood after all those that were met, in the list's order."""
        if not self._missed:
            return []
        places = {key: place for place, key in enumerate(self._state.order)}
        met = [places[pair.known.key] for pair in self._matching.pairs if pair.known and pair.known.key in places]
        if len(met) > 1 and met[-1] - met[-2] > LONG_GAP:
            met.pop()

        def place_of(known: KnownRow) -> int:
            return places.get(known.key, len(places))

        unmet = [known for known in self._missed if not met or place_of(known) > met[-1]]
        return sorted(unmet, key=place_of)

    def pages_before_gaps(self) -> list[ListPage]:
        """Return the pages between which and the next a missed row stood.

        If an earlier row was taken out between the two requests, it has moved up, and was on neither.
        """
        places = {key: place for place, key in enumerate(self._state.order)}
        missed = {places.get(known.key) for known in self._missed}
        met = [(places.get(pair.known.key, 0), pair.origin) for pair in self._matching.pairs if pair.known]
        origins = []
        for (place, origin), (_, next_origin) in pairwise(met):
            if origin is not next_origin and place + 1 in missed:
                origins.append(origin)
        return [page for page in self._listing.pages if page.source in origins]

    def prepare_search(self, gatherer: Gatherer) -> PageSearch:
        extractor = self._matching.extractor
        assert extractor.next_link
        sought = self._as_sought(self.unmet)
        marked: list[Document] = []
        if sought:
            marked = self._state.past.marked_pages()
        addresses = [address for address, _ in self._state.list_pages[1:]]
        if not self._state.list_pages:
            # It has not been followed yet, so only the marked page tells where it went on.
            links = (extractor.next_link.find(document.page, document.url, 1) for document in marked if document.page)
            addresses = [link.address for link in links if link]
        if self._state.short_runs:
            # The marks may be newer than the fault, as after a repair, and then do not show how the page used to be.
            marked = []
        return PageSearch(gatherer, extractor, sought, addresses, marked)

    def has_lost_link(self, search: PageSearch) -> bool:
        """Whether the rest of the list seems to be there still, with no way to it."""
        listing = self._listing
        # Without a history, a person has said that the list is right as it is.
        if not (self._state.history and self.unmet and search.sought and listing.document.rows):
            return False
        if listing.broke_off or listing.is_capped:
            return False
        if search.has_unread_page or search.has_new_button(listing):
            return True
        if listing.dead_end or self._has_shrunk():
            return False
        return search.is_still_served(listing)

    def explain_unread_page(self, search: PageSearch | None) -> str:
        """Say why a page that seems to have had known rows gave none. Blank if there is no such page."""
        listing = self._listing
        if not (self._state.history and listing.document.rows):
            return ""
        for number, page in enumerate(listing.pages[1:], 2):
            if not page.rows and places_on(page.source, [], self._as_sought(self._missed)):
                return f"No rows were found on page {number} of the list, although it has known records."
        if not self._misses_a_page():
            return ""
        last = listing.pages[-1]
        was_empty_before = not last.rows and (last.address, 0) in self._state.list_pages
        if listing.dead_end and not was_empty_before:
            return listing.dead_end
        if search:
            return search.failure
        return ""

    def _misses_a_page(self) -> bool:
        """Whether too much is missing for the list to have just come to its end."""
        if self._listing.document.list_path:
            # Data that keeps its latest records always ends with a full page, and always loses its last rows.
            has_fewer_pages = len(self._listing.pages) < len(self._state.list_pages)
            return has_fewer_pages and bool(self.unmet) and not self._has_shrunk()
        records = [known for known in self._missed if known.facts]
        is_much = len(records) >= max(FEWEST_ROWS_OF_A_PAGE, LEAST_SHARE_OF_A_PAGE * len(self._matching.pairs))
        return is_much and not self._has_shrunk()

    def _has_shrunk(self) -> bool:
        """Whether the last page with rows has lost some that were not over, as a page that more follow does not."""
        pages = self._listing.pages
        last = max((number for number, page in enumerate(pages) if page.rows), default=None)
        if self._state.short_runs or last is None or last >= len(self._state.list_pages):
            return False
        _, rows_before = self._state.list_pages[last]
        over = len(self._matching.missing) - len(self._missed)
        return len(pages[last].rows) + over < rows_before

    def _as_sought(self, rows: list[KnownRow]) -> list[Sought]:
        sought = []
        for known in rows:
            if known.facts is None:
                continue
            extractor = self._matching.extractor
            listed = known.facts.only(extractor.types.keys() - extractor.attributes.fields.keys() or extractor.types)
            # A redesign may spell dates and prices anew.
            words = [text for name, text in listed.text.items() if name not in listed.values]
            sought.append(Sought(known.row.link, tuple(words or listed.text.values())))
        return sought
