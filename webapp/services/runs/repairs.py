"""Repairs a crawler in the middle of a run: after a change to its list, its records' own pages, or its next link.

The engine learns the marks again from the known records. This gives it what it needs, and makes the new version.
"""

from collections.abc import Sequence
from dataclasses import replace

from crawlers import Document, Extractor
from crawlers.facts import Facts
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.identity.known import DETAIL
from crawlers.pages.next_link import NextLink
from crawlers.patterns.marks import quote
from crawlers.repair import Repair, relearn_details, relearn_source
from crawlers.training import TrainingSet, extractor_of
from webapp.models import Capture, Crawler, SourceRow, Version
from webapp.models.records import as_known, facts_of
from webapp.services.captures import captures
from webapp.services.runs import details, slots, store
from webapp.services.runs.store import Plan
from webapp.services.versions import NewVersion

# Of the records' own pages: how many are tried before a repair is begun, and how many it learns from.
PROBED_PAGES = 2
LEARNED_PAGES = 8

NOT_SURE = "Fieldmark tried a repair, but the result still looked wrong."


def repair_list(crawler: Crawler, extractor: Extractor, source: FetchedDocument) -> tuple[NewVersion | None, str]:
    """Return a version to try on a redesigned source, and what to tell the person if there is none or it fails."""
    if not ((extractor.has_marks or extractor.list_path) and _is_wanted(crawler)):
        return None, ""
    repair = relearn_list(crawler, extractor, source.document)
    if repair.objection:
        return None, repair.objection
    version = _as_version(crawler, repair, "the source's layout")
    return replace(version, since=store.redesigned_at(crawler, source.fetched.fetched_at)), NOT_SURE


def relearn_list(crawler: Crawler, extractor: Extractor, document: Document) -> Repair:
    """Learn the marks again, from where the listed records now stand in the document."""
    listed = [row for row in store.listed_in_order(crawler) if not row.cause]
    known = [row for row in map(as_known, listed) if row.facts]
    repair = relearn_source(crawler.version.training_set, extractor, known, document, _last_good_document(listed))
    if extractor.list_path or repair.training_set.list_path:
        return repair
    if document.page and not extractor.layout:
        return replace(repair, objection="The address now gives a web page instead of a feed.")
    if extractor.layout and not document.page:
        return replace(repair, objection="The address now gives a feed instead of a web page.")
    return repair


def _last_good_document(listed: Sequence[SourceRow]) -> Document | None:
    if not listed:
        return None
    capture = Capture.objects.filter(rows=max(listed, key=lambda row: row.fetched_at)).first()
    if capture is None:
        return None
    return captures.document_of(capture).document


def repair_own_pages(crawler: Crawler, extractor: Extractor, plan: Plan, gatherer: Gatherer) -> NewVersion | None:
    """Return a version for redesigned own pages, if the plan has any that were not read. It includes its repair."""
    if not any(row.cause == DETAIL for row, _ in plan.own_pages) or not _is_wanted(crawler):
        return None
    earlier = plan.repair
    with slots.for_long_work():
        repair = _relearn_own_pages((earlier or crawler.version).training_set, extractor, plan.rows, gatherer)
    if repair is None or repair.objection:
        return None
    version = _as_version(crawler, repair, "the records' own pages")
    if earlier:
        return replace(version, origin=f"{earlier.origin} {version.origin}", since=earlier.since)
    return version


def _relearn_own_pages(
    training_set: TrainingSet, extractor: Extractor, rows: Sequence[SourceRow], gatherer: Gatherer
) -> Repair | None:
    """Return None if the pages of known records still read as they did, and so only a new one is odd."""
    assert extractor.detail
    records = []
    for row in rows:
        known = facts_of(row)
        if known and known.only(extractor.detail.types).text:
            records.append((row, known))
    pages: list[tuple[Facts, Document]] = []
    misread = 0
    for row, known in records[:LEARNED_PAGES]:
        found = gatherer.detail(details.own_page_link(row), extractor)
        if found:
            page, _ = found
            read = (Facts(record.text, record.forms) for record in extractor.detail.extract(page.document).records)
            if details.find_lost_value(row, next(read, Facts({})), page, extractor.detail):
                misread += 1
            pages.append((known, page.document))
        if len(pages) >= PROBED_PAGES and not misread:
            break
    # One page among several has been edited, and a repair would bring back what it no longer means.
    if misread == 0 or (misread == 1 and len(pages) > 1):
        return None
    return relearn_details(training_set, extractor, pages)


def repair_next_link(crawler: Crawler, link: NextLink, earlier: NewVersion | None) -> NewVersion | None:
    """Return the version to store, with the link to the next page as it looks now. It includes `earlier`."""
    if not _is_wanted(crawler):
        return earlier
    looks = "an icon"
    if link.text:
        looks = quote(link.text)
    current = crawler.version
    base = earlier or NewVersion(current.training_set, current.extractor, "", current.since, Version.REPAIRED)
    return replace(
        base,
        training_set=replace(base.training_set, next_link=link),
        extractor=replace(base.extractor, next_link=link),
        origin=f"{base.origin} The link to the list's next page has changed, and is now {looks}.".strip(),
    )


def _as_version(crawler: Crawler, repair: Repair, what: str) -> NewVersion:
    extractor = extractor_of(repair.training_set, crawler.zone_name)
    origin = f"Repaired after a change to {what}. {repair.proof}"
    return NewVersion(repair.training_set, extractor, origin, crawler.version.since, Version.REPAIRED)


def _is_wanted(crawler: Crawler) -> bool:
    """Whether to repair. A person's choice of an older version is not overruled before it has been put to work."""
    version = crawler.version
    if version.kind != Version.RESTORED:
        return True
    return crawler.runs.filter(status="ok", started_at__gt=version.created_at).exists()
