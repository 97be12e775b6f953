"""The pages that records link to: which are due, and whether they still read as they did."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from crawlers import Document, Extractor, Result
from crawlers.gathering import Gatherer, Sheet
from crawlers.health.facts import Facts, Haystack
from crawlers.lessons import row_to_data
from crawlers.patterns.marks import quote
from webapp.models import SourceRow
from webapp.services.running.changes import Changes
from webapp.services.running.matching import facts_of

TRIES = 3
MOST_A_RUN = 100


def renew(rows: Iterable[SourceRow], changes: Changes) -> None:
    """Until a page is fetched again, its record keeps what it gave before."""
    for row in rows:
        row.detail, row.detail_tries = None, TRIES if row.link_key else 0
        changes.touch(row)


def fetch(rows: Sequence[SourceRow], extractor: Extractor, gatherer: Gatherer, changes: Changes) -> dict[int, Sheet]:
    """Gives the pages that came, by their rows' places."""
    sheets = {}
    for number in [number for number, stored in enumerate(rows) if stored.detail_tries][:MOST_A_RUN]:
        stored = rows[number]
        found = gatherer.detail(stored.row.link or "", extractor)
        stored.detail_tries = 0 if found else stored.detail_tries - 1
        if found:
            sheets[number], stored.detail = found[0], row_to_data(found[1])
        changes.touch(stored)
    return sheets


def doubted(result: Result, rows: Sequence[SourceRow], fetched: Mapping[int, Sheet], extractor: Extractor) -> Result:
    """Without the fields of pages that still say what they said, but are now read otherwise."""
    records, unread = [], dict(result.unread_details)
    for record in result.records:
        known = facts_of(rows[record.row]) if record.row in fetched and record.row not in unread else None
        if known and (reason := misreading(known, Facts(record.text), fetched[record.row].document, extractor)):
            unread[record.row] = f"The record's own page was not read. {reason}"
            listed = Facts(record.text, record.values).only(extractor.types)
            record = replace(record, text=listed.text, values=listed.values)
        records.append(record)
    return replace(result, records=records, unread_details=unread)


def misreading(known: Facts, read: Facts, document: Document, extractor: Extractor) -> str:
    assert extractor.detail
    page = Haystack(document.page.text if document.page else "")
    for name, value in known.only(extractor.detail.types).text.items():
        now = read.text.get(name, "")
        if not known.agrees(read, name) and not Haystack(now).has(value) and page.has(value):
            outcome = f"be read as {quote(now)}" if now else "be left out"
            return f"The {name} {quote(value)} still stands on it, but would now {outcome}."
    return ""
