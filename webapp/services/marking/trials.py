"""Test runs: fetch now and show what would be read, storing nothing."""

from dataclasses import dataclass, replace
from datetime import datetime

from django.core import signing

from crawlers import Document, Extractor, FieldmarkError, Result, Row
from crawlers.gathering.expectations import MarkedList
from crawlers.gathering.gatherer import Gatherer
from crawlers.gathering.months import follow_source
from crawlers.sources import Source, without_credentials
from crawlers.training import row_from_data, row_to_data
from webapp.services.sources import sources

# Someone is waiting, and each further page has to wait for the host's delay.
MOST_PAGES = 3
MOST_DETAILS = 3

_SALT = "row from a test run"


@dataclass(frozen=True, slots=True)
class Trial:
    result: Result
    fetched_at: datetime
    # Where each row is from.
    addresses: list[str]
    notes: list[str]

    def ticket(self, number: int) -> str:
        """Give the row itself, signed, for the page to send back if someone wants to mark it."""
        row = row_to_data(replace(self.result.rows[number], fetched_at=self.fetched_at))
        return signing.dumps([row, self.addresses[number]], salt=_SALT, compress=True)


def try_out(source: Source, extractor: Extractor, address: str = "") -> Trial:
    """Read a source as a run would, but not far. `address` is where it has moved to, if anywhere."""
    with sources.open_session(source, extractor.timezone or "", language=extractor.language or "") as session:
        gatherer = Gatherer(session)
        first = gatherer.first_page(address, MarkedList(extractor))
        listing = follow_source(gatherer, first, extractor, MOST_PAGES)
        result = gatherer.extract(listing.document, extractor, MOST_DETAILS)

    notes = []
    if extractor.next_link:
        notes.append(f"A test run reads at most {MOST_PAGES} pages of the list.")
    if source.months > MOST_PAGES:
        notes.append(f"A test run reads only the first {MOST_PAGES} months.")
    if extractor.detail:
        notes.append(f"A test run opens the pages of only the first {MOST_DETAILS} records.")
    notes.append(listing.broke_off)
    if len(listing.pages) < MOST_PAGES:
        notes.append(listing.cap_notice)
    notes += dict.fromkeys(result.unread_details.values())

    addresses = [
        without_credentials(address or session.source.url) if origin is first else origin.fetched.url
        for origin in listing.origins
    ]
    return Trial(result, first.fetched.fetched_at, addresses, [note for note in notes if note])


def page_with(row: Row, source: Source, extractor: Extractor) -> Document:
    """Find a test run's row again in a source that is sent a form, whose pages have no addresses of their own."""
    with sources.open_session(source, extractor.timezone or "", language=extractor.language or "") as session:
        gatherer = Gatherer(session)
        listing = follow_source(gatherer, gatherer.first_page("", MarkedList(extractor)), extractor, MOST_PAGES)
    for found, origin in zip(listing.document.rows, listing.origins, strict=True):
        if found.parts == row.parts:
            return origin.document
    raise FieldmarkError("That row is no longer on the source. Run the test again.")


def row_of(ticket: str) -> tuple[Row, str]:
    """Give a ticket's row, and the address that it came from."""
    try:
        row, address = signing.loads(ticket, salt=_SALT)
    except signing.BadSignature:
        raise FieldmarkError("That row is not from a test run. Run the test again.") from None
    return row_from_data(row), address
