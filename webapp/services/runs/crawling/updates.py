"""Updates a stored story with what its page says now, if that is the whole story and really differs."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from crawlers import FieldmarkError
from crawlers.spider import edits
from crawlers.spider.duplicates import key_of
from crawlers.spider.overlap import are_alike, sentences_of
from crawlers.spider.passing import LONGEST_ADVERT, changed_lines, passing_lines
from crawlers.stories import parse_html
from webapp.models import SourceRow
from webapp.models.sites import SitePage
from webapp.services.runs.crawling import visits
from webapp.services.runs.crawling.fetching import CrawlStopped
from webapp.services.runs.crawling.story_pages import PageSource, StoryPages, version_of
from webapp.services.runs.crawling.visits import Visit
from webapp.services.runs.plans import StoryEdit

# A story is compared by its sentences with so many young stories, and as many of the latest.
MOST_RECENT = 300
# A number or a sentence that so many stories share is no one story's.
COMMON_FROM = 3


class RecentStories:
    """The stories that earlier runs stored lately, by their sentences. They are loaded when first needed."""

    def __init__(self, source: PageSource) -> None:
        self._frontier = source.frontier
        self._started = source.started

    def most_like(self, text: str) -> int | None:
        """Return the primary key of the row that has most of the text's sentences."""
        if not self._rows_by_sentence:
            return None
        shared: Counter[int] = Counter()
        for rows in self._rows_with(text):
            if len(rows) < COMMON_FROM:
                shared.update(rows)
        return max(shared, key=lambda row: (shared[row], row), default=None)

    def is_in_others(self, line: str, row_id: int) -> bool:
        found = self._rows_with(line)
        return bool(found) and all(rows - {row_id} for rows in found)

    def _rows_with(self, text: str) -> list[set[int]]:
        return [self._rows_by_sentence.get(hash(sentence), set()) for sentence in sentences_of(text)]

    @cached_property
    def _rows_by_sentence(self) -> dict[int, set[int]]:
        earlier = SourceRow.objects.filter(crawler=self._frontier.crawler_id, first_seen__lt=self._started)
        young = self._frontier.pages.filter(look_at__isnull=False).order_by("-look_at").values_list("row", flat=True)
        latest = earlier.order_by("-first_seen").values_list("pk", flat=True)
        found = defaultdict(set)
        for row in earlier.filter(pk__in={*young[:MOST_RECENT], *latest[:MOST_RECENT]}).only("data", "fetched_at"):
            for sentence in sentences_of(row.row.parts.get("text", "")):
                found[hash(sentence)].add(row.pk)
        return found


def update_story(pages: StoryPages, visit: Visit, recent: RecentStories) -> None:
    """Update the row of the visit's page. If the text may not be taken, a story that moved still gets its new link."""
    assert visit.contents.story
    assert visit.fetched
    page = visit.page
    stored = pages.row_of(page).row
    new = version_of(visit)
    old = pages.stored(page)
    if edits.has_corrected_date(old, new, pages.source.day_of(pages.row_of(page).first_seen)):
        old = old._replace(date=new.date)
    has_moved = key_of(stored.link or page.url) != page.key
    lacks_pages = not visit.is_whole and len(new.text) < len(old.text)
    is_in_doubt = visit.contents.story.doubt and not are_alike(old.text, new.text)
    if lacks_pages or is_in_doubt or not edits.may_replace(old, new, edits.is_locked(visit.fetched.data)):
        if not has_moved:
            return
        pages.edit(page, StoryEdit(replace(stored, link=page.url, parts=stored.parts | {"title": new.title})))
    else:
        visits.keep_validators(visit)
        row, fetched = visits.story_row(visit)
        parts = stored.parts | row.parts
        if old.date:
            parts["date"] = old.date
        is_corrected = any(
            parts[name] != stored.parts[name] for name in stored.parts.keys() & {"title", "date", "author"}
        )
        if has_moved or is_corrected or _has_other_text(pages, visit, recent):
            pages.edit(page, StoryEdit(replace(row, parts=parts, doubt=""), fetched))
            pages.batch.further_pages += visit.further_pages
    visits.set_story_keys(page, pages.stored(page), visit.contents.canonical)


def _has_other_text(pages: StoryPages, visit: Visit, recent: RecentStories) -> bool:
    """Tell whether the text differs from the stored one by more than adverts and counters."""
    assert visit.fetched
    row_id = pages.row_of(visit.page).pk
    old = pages.stored(visit.page).text
    new = version_of(visit).text
    if old == new or not old:
        return old != new
    passing: set[str] = set()
    for fetched in (visit.fetched, *visit.further_pages):
        passing |= passing_lines(parse_html(fetched.data, fetched.content_type))

    def is_passing(line: str) -> bool:
        return line in passing or recent.is_in_others(line, row_id)

    changed = changed_lines(old, new, is_passing)
    could_be_advert = len(changed) == 2 and max(map(len, changed)) <= LONGEST_ADVERT
    if could_be_advert and not visit.further_pages:
        passing |= _lines_that_change(pages.source, visit.page, new)
        changed = changed_lines(old, new, is_passing)
    return bool(changed)


def _lines_that_change(source: PageSource, page: SitePage, text: str) -> set[str]:
    """Return the lines that a second request does not give again. Whatever they say, they are no edit."""
    with suppress(FieldmarkError, CrawlStopped):
        fetched = source.fetch_again(page, is_conditional=False)
        assert fetched
        story = source.read_story(fetched, True).story
        if story and are_alike(story.text, text):
            return set(text.split("\n")) - set(story.text.split("\n"))
    return set()
