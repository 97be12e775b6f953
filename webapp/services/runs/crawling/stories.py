"""Turns the stories of some visits into rows and records."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError, Row
from crawlers.gathering import FetchedDocument, detail_row
from crawlers.sources import Fetched
from crawlers.spider import duplicates
from crawlers.spider.duplicates import Namesake, key_of
from crawlers.training import row_to_data
from webapp.models import Crawler, SourceRow
from webapp.models.sites import SitePage
from webapp.services.captures import captures
from webapp.services.runs import changes, storing
from webapp.services.runs.changes import Changes
from webapp.services.runs.crawling.visits import Visit

# Stories that share a title are compared by text, up to so many.
MOST_COMPARED = 20


@dataclass(slots=True)
class Plan:
    """Made outside any transaction, and good for as long as the crawler's revision stays the same."""

    rows: list[tuple[Visit, SourceRow]] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes)
    settled: dict[str, dict[str, str]] | None = None


def sift(crawler_id: int, visits: Sequence[Visit]) -> list[Visit]:
    """Those whose story has no record yet, under this address or another."""
    found = [(visit, story) for visit in visits if (story := visit.reading.story) and not visit.page.row_id]
    found = [(visit, story) for visit, story in found if visit.page.state == SitePage.STORY]
    for visit, story in found:
        page = visit.page
        page.text_key = duplicates.text_key(story.title, story.text, story.date or "")
        page.claim_key = duplicates.claim_key(key_of(visit.reading.canonical or page.url), story.title)
        page.title_key = duplicates.title_key(story.title)
    pages = SitePage.objects.filter(crawler_id=crawler_id)
    texts = set(
        pages.filter(text_key__in=[visit.page.text_key for visit, _ in found]).values_list("text_key", flat=True)
    )
    titled = pages.filter(title_key__in=[visit.page.title_key for visit, _ in found], row__isnull=False)
    namesakes = defaultdict(
        list, {key: _stored(titled, key) for key in set(titled.values_list("title_key", flat=True))}
    )
    fresh: list[Visit] = []
    for visit, story in found:
        page = visit.page
        own = Namesake(page.url, page.claim_key or "", story.date or "", story.text)
        if page.text_key in texts or any(duplicates.is_same_story(own, other) for other in namesakes[page.title_key]):
            page.text_key = page.claim_key = page.title_key = None
            if page.is_story_by_hand is None:
                page.state, page.signs = SitePage.OTHER, None
        else:
            texts.add(page.text_key)
            namesakes[page.title_key].append(own)
            visit.is_new_story = True
            fresh.append(visit)
    return fresh


def _stored(pages: QuerySet[SitePage], title_key: str | None) -> list[Namesake]:
    latest = pages.filter(title_key=title_key).select_related("row").order_by("-pk")[:MOST_COMPARED]
    parts = ((page, page.row.row.parts) for page in latest if page.row)
    return [Namesake(page.url, page.claim_key or "", p.get("date", ""), p.get("text", "")) for page, p in parts]


def plan(crawler: Crawler, visits: Sequence[Visit]) -> Plan:
    planned = Plan()
    if not visits:
        return planned
    extractor, read, language = storing.current_extractor(crawler), [], None
    for visit in visits:
        story, fetched = visit.reading.story, visit.fetched
        assert story
        assert fetched
        parts = {"title": story.title, "date": story.date or str(visit.page.day or ""), "text": story.text}
        read.append(
            Row({name: text for name, text in parts.items() if text}, visit.page.url, fetched_at=fetched.fetched_at)
        )
        row = SourceRow(crawler=crawler, first_seen=fetched.fetched_at, fetched_at=fetched.fetched_at)
        storing.fill(row, read[-1])
        if extractor.detail:
            language = _add_detail(row, fetched, extractor) or language
        planned.changes.touch(row)
        planned.rows.append((visit, row))
    rows = [row for _, row in planned.rows]
    result = extractor.extract(Document(read, crawler.source, now(), language=language), changes.details_of(rows))
    changes.compare(planned.changes, rows, result, extractor, extractor.all_types)
    planned.settled = result.settled if result.settled != crawler.settled else None
    return planned


def _add_detail(row: SourceRow, fetched: Fetched, extractor: Extractor) -> str | None:
    """Returns the page's language. A page that the marks cannot be tried on keeps the usual title and date."""
    try:
        document = FetchedDocument.of(fetched).document
    except FieldmarkError:
        return None
    if document.page:
        row.detail = row_to_data(detail_row(document, extractor))
    return document.language


def write(crawler: Crawler, planned: Plan) -> None:
    """Call it in a transaction that has locked the crawler. It keeps `crawler` in step with what it stores."""
    if not planned.rows:
        return
    kept = captures.keep_all([visit.fetched for visit, _ in planned.rows if visit.fetched], crawler, is_source=False)
    for (_, row), capture in zip(planned.rows, kept, strict=True):
        row.capture_id = row.detail_capture_id = capture.pk
    changes.write(crawler, planned.changes, now())
    for visit, row in planned.rows:
        visit.page.row_id = row.pk
    crawler.revision += 1
    if planned.settled is not None:
        crawler.settled = planned.settled
        Crawler.objects.filter(pk=crawler.pk).update(settled=planned.settled)
