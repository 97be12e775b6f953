"""Turns the stories of some visits into rows and records."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from crawlers import Row
from crawlers.spider import duplicates
from crawlers.spider.duplicates import Namesake, key_of
from webapp.models import Crawler
from webapp.models.sites import SitePage
from webapp.services.runs import plans, store
from webapp.services.runs.crawling.visits import Visit
from webapp.services.runs.store import Plan

# Stories that share a title are compared by text, up to so many.
MOST_COMPARED = 20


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
    found = []
    for visit in visits:
        story, fetched = visit.reading.story, visit.fetched
        assert story
        assert fetched
        parts = {"title": story.title, "date": story.date or str(visit.page.day or ""), "text": story.text}
        found.append((Row({name: text for name, text in parts.items() if text}, visit.page.url), fetched))
    return plans.plan_new_rows(crawler, found)


def write(crawler: Crawler, visits: Sequence[Visit], planned: Plan) -> None:
    """Call it in a transaction that has locked the crawler."""
    if visits:
        store.write_plan(crawler, planned)
    for visit, row in zip(visits, planned.rows, strict=True):
        visit.page.row_id = row.pk
