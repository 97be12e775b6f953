"""Gives the engine what it needs to learn a redesigned source again."""

from dataclasses import replace
from itertools import islice

from crawlers import Document, Extractor
from crawlers.facts import Facts
from crawlers.gathering import Gatherer
from crawlers.repair import Repair, relearn, relearn_details
from crawlers.training import TrainingSet
from webapp.models import Capture, Crawler, SourceRow, Version
from webapp.services.captures import captures
from webapp.services.runs import details
from webapp.services.runs.matching import facts_of, listed_in_order

PROBED_PAGES = 2
TAUGHT_PAGES = 8


def of_list(crawler: Crawler, extractor: Extractor, document: Document) -> Repair:
    listed = [stored for stored in listed_in_order(crawler) if not stored.cause]
    last_good = Capture.objects.filter(rows__in=[max(listed, key=lambda row: row.fetched_at)] if listed else []).first()
    before = captures.sheet_of(last_good).document if last_good else None
    repair = relearn(
        crawler.version.training_set, extractor, list(filter(None, map(facts_of, listed))), document, before
    )
    if bool(document.page) != bool(extractor.layout):
        kind = "web page instead of a feed" if document.page else "feed instead of a web page"
        return replace(repair, objection=f"The address now gives a {kind}.")
    return repair


def of_details(
    training_set: TrainingSet, extractor: Extractor, rows: list[SourceRow], gatherer: Gatherer
) -> Repair | None:
    """None if the pages of known records still read as they did, and so only a new one is odd."""
    assert extractor.detail
    pages: list[tuple[Facts, Document]] = []
    misread = 0
    records = ((row, known) for row in rows if (known := facts_of(row)) and known.only(extractor.detail.types).text)
    for row, known in islice(records, TAUGHT_PAGES):
        if found := gatherer.detail(row.row.link or "", extractor):
            document = found[0].document
            read = [Facts(record.text) for record in extractor.detail.extract(document).records]
            misread += bool(details.misreading(row, read[0] if read else Facts({}), document, extractor))
            pages.append((known, document))
        if len(pages) >= PROBED_PAGES and not misread:
            break
    # One page among several has been edited, and a repair would bring back what it no longer means.
    if misread == 0 or (misread == 1 and len(pages) > 1):
        return None
    return relearn_details(training_set, extractor, pages)


def is_wanted(crawler: Crawler) -> bool:
    """Not while a person's choice of an older version has yet to be put to work: it would only be overruled."""
    version = crawler.version
    return (
        version.kind != Version.RESTORED or crawler.runs.filter(status="ok", started_at__gt=version.created_at).exists()
    )
