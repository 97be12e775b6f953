"""Keeps one whole record for each story: it joins a story's pages, follows it to a new address, and takes its edits.

The decisions are those of `crawlers.spider.paging` and `crawlers.spider.edits`. The further requests that they need go
through the crawl, and so keep to its limits. Nothing here writes: it adds to the batch.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property
from typing import Protocol

from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.addresses import normalised, target_of
from crawlers.sources import Fetched, FetchError
from crawlers.spider import duplicates, edits, paging
from crawlers.spider.duplicates import key_of
from crawlers.spider.edits import OldAddress, StoryVersion
from crawlers.spider.paging import StoryPage
from crawlers.spider.priority import PATIENCE_WITH_HEADLINES
from crawlers.spider.reading import PageContents
from crawlers.stories import parse_html
from webapp.models import SourceRow
from webapp.models.sites import SitePage
from webapp.services.runs.changes import fill
from webapp.services.runs.crawling import looks, visits
from webapp.services.runs.crawling.fetching import CrawlStopped
from webapp.services.runs.crawling.frontier import Frontier
from webapp.services.runs.crawling.visits import CrawlBatch, Visit
from webapp.services.runs.plans import StoryEdit

# A new story is compared by its sentences with so many young stories, and as many of the latest.
MOST_RECENT = 300
# A number or a sentence that so many stories share is no one story's.
COMMON_FROM = 3
LASTING_ERRORS = ("not_found", "forbidden", "robots", "redirects", "too_large")


class PageSource(Protocol):
    """What the crawl does for a keeper. Both ways to fetch raise CrawlStopped at its limits."""

    def visit(self, page: SitePage) -> Visit:
        """Fetch and read a page as if it were its turn, and add it to the batch."""

    def fetch_again(self, page: SitePage, is_conditional: bool, stop_at: str = "") -> Fetched | None:
        """Fetch a page and leave it as it is, or raise FetchError. Give None if it redirects to the key `stop_at`."""

    def read_story(self, fetched: Fetched, verdict: bool | None) -> PageContents: ...


class RecentStories:
    """The stories that earlier runs stored lately, by their sentences. They are loaded when first needed."""

    def __init__(self, frontier: Frontier, started: datetime) -> None:
        self._frontier = frontier
        self._started = started

    def most_like(self, text: str) -> int | None:
        """Return the primary key of the row that has most of the text's sentences."""
        if not self._rows_by_sentence:
            return None
        shared: Counter[int] = Counter()
        for sentence in edits.sentences_of(text):
            rows = self._rows_by_sentence.get(hash(sentence), set())
            if len(rows) < COMMON_FROM:
                shared.update(rows)
        return max(shared, key=lambda row: (shared[row], row), default=None)

    def is_in_others(self, line: str, row_id: int) -> bool:
        found = [self._rows_by_sentence.get(hash(sentence), set()) - {row_id} for sentence in edits.sentences_of(line)]
        return bool(found) and all(found)

    @cached_property
    def _rows_by_sentence(self) -> dict[int, set[int]]:
        earlier = SourceRow.objects.filter(crawler=self._frontier.crawler_id, first_seen__lt=self._started)
        young = self._frontier.pages.filter(look_at__isnull=False).order_by("-look_at").values_list("row", flat=True)
        latest = earlier.order_by("-first_seen").values_list("pk", flat=True)
        found = defaultdict(set)
        for row in earlier.filter(pk__in={*young[:MOST_RECENT], *latest[:MOST_RECENT]}).only("data", "fetched_at"):
            for sentence in edits.sentences_of(row.row.parts.get("text", "")):
                found[hash(sentence)].add(row.pk)
        return found


class StoryKeeper:
    """Settles the stories of one batch."""

    def __init__(
        self,
        source: PageSource,
        batch: CrawlBatch,
        frontier: Frontier,
        recent: RecentStories,
        started: datetime,
        today: date,
    ) -> None:
        # Why a request that was needed could not be made.
        self.stop: CrawlStopped | None = None
        self._source = source
        self._batch = batch
        self._frontier = frontier
        self._recent = recent
        self._started = started
        self._today = today
        self._settled: set[int] = set()
        self._rows: dict[int, SourceRow] = {}

    def settle_all(self) -> None:
        """Settle the pages that were fetched. A story that is then still without a row is new, or a plain copy."""
        # The list grows meanwhile.
        for visit in self._batch.visits:
            self._settle(visit)

    def _settle(self, visit: Visit) -> None:
        if not visit.fetched or id(visit) in self._settled:
            return
        self._settled.add(id(visit))
        page = visit.page
        try:
            if page.first_key:
                self._add_missing_page(visit)
            if visit.contents.story and page.state == SitePage.STORY and not page.row_id:
                self._place_story(visit)
        except CrawlStopped as stop:
            self.stop = stop
            visits.put_off(visit)

    def _place_story(self, visit: Visit) -> None:
        if self._is_later_page(visit):
            return
        self._join_pages(visit)
        if visit.page.row_id:
            # One of its later pages was stored first.
            self._take_edit(visit)
            return
        for earlier, has_same_name in self._possible_earlier_pages(visit):
            if self._follow_from(earlier, visit, has_same_name):
                return

    # Looking again

    def look(self, page: SitePage) -> Visit:
        """Fetch a stored story again, and take what has been edited. It may raise CrawlStopped."""
        page = self._kept(page)
        visit = Visit(page, is_first=False)
        try:
            fetched = self._source.fetch_again(page, is_conditional=True)
        except FetchError as error:
            self._batch.visits.append(visit)
            self._schedule(page, has_failed=error.kind not in LASTING_ERRORS)
            return visit
        assert fetched
        self._settled.add(id(visit))
        self._batch.visits.append(visit)
        self._schedule(page)
        if fetched.unchanged:
            return visit
        visit.fetched = fetched
        visit.contents = self._source.read_story(fetched, page.is_story_by_hand)
        if not visit.contents.story:
            return visit
        if key_of(_address_of(fetched)) != page.key:
            self._follow_redirect(visit)
        elif not self._is_later_page(visit) and not self._follow_canonical(visit):
            self._join_pages(visit)
            self._take_edit(visit)
        return visit

    def _schedule(self, page: SitePage, has_failed: bool = False) -> None:
        page.fetched_at = now()
        if has_failed and page.tries < looks.MOST_REPEATS:
            page.tries += 1
            page.look_at = now() + looks.REPEAT_AFTER
            return
        page.tries = 0
        page.look_at = looks.next_look(self._row_of(page).first_seen, self._stored(page).date, self._today)

    def _follow_redirect(self, visit: Visit) -> bool:
        """Go with a story to the address where its fetch ended, unless another story is there."""
        assert visit.fetched
        page = visit.page
        arrived = Visit(self._page_at(_address_of(visit.fetched), page), False, False, visit.fetched, visit.contents)
        visit.fetched = None
        visit.contents = PageContents()
        old = self._stored(page)
        new = _version_of(arrived)
        if arrived.page.state == SitePage.INDEX and not arrived.page.row_id and arrived.page.depth <= 1:
            return False
        if not edits.is_same_story(old, new, OldAddress.LEADS_ON, bool(old.number) and old.number == new.number):
            return False
        if arrived.page.row_id:
            self._retire(page, SitePage.OTHER)
            return True
        self._settled.add(id(arrived))
        self._batch.visits.append(arrived)
        self._join_pages(arrived)
        self._move(page, arrived)
        return True

    def _follow_canonical(self, visit: Visit) -> bool:
        """Go with a story to the address that it has newly named as its own, if the story is there."""
        page = visit.page
        canonical = visit.contents.canonical
        if not canonical or key_of(canonical) == page.key or self._has_claimed(page, canonical):
            return False
        target = self._page_at(canonical, page)
        if target.row_id or target.state == SitePage.INDEX:
            return False
        try:
            fetched = self._source.fetch_again(target, is_conditional=False)
        except FetchError:
            return False
        assert fetched
        contents = self._source.read_story(fetched, page.is_story_by_hand)
        if not contents.story or key_of(_address_of(fetched)) == page.key:
            return False
        if not edits.are_alike(contents.story.text, _version_of(visit).text):
            return False
        return self._follow_redirect(Visit(page, False, False, fetched, contents))

    # A new address

    def _possible_earlier_pages(self, visit: Visit) -> Iterator[tuple[SitePage, bool]]:
        """Yield the stored stories that this one may be, and whether each has its number or its canonical address."""
        new = _version_of(visit)
        stories = self._frontier.pages.filter(row__isnull=False)
        found = list(stories.filter(lookup_key=edits.lookup_key(new)).order_by("-pk")[:COMMON_FROM])
        has_own_number = bool(new.number) and len(found) < COMMON_FROM
        alike = self._recent.most_like(new.text)
        if alike and all(page.row_id != alike for page in found):
            found += stories.filter(row=alike)
        canonical = visit.contents.canonical or new.url
        for page in map(self._kept, found):
            if not page.row_id:
                continue
            old = self._stored(page)
            has_same_name = (has_own_number and old.number == new.number) or self._has_claimed(page, canonical)
            if edits.is_same_story(old, new, OldAddress.LEADS_ON, has_same_name):
                yield page, has_same_name

    def _has_claimed(self, page: SitePage, canonical: str) -> bool:
        """Tell whether it is the canonical address that a story was stored with. Some sites name their front page."""
        claim = duplicates.claim_key(key_of(canonical), self._stored(page).title)
        return target_of(canonical) != "/" and page.claim_key == claim

    def _follow_from(self, earlier: SitePage, visit: Visit, has_same_name: bool) -> bool:
        """Make the visit's story that of an earlier page, if what that address gives now bears it out."""
        old = self._stored(earlier)
        new = _version_of(visit)
        old_address, still_answers = self._ask_old_address(earlier, visit)
        if not edits.is_same_story(old, new, old_address, has_same_name):
            return False
        names_itself = key_of(visit.contents.canonical or old.url) == visit.page.key and old.title != new.title
        if not still_answers or names_itself or edits.is_better_address(old, new):
            self._move(earlier, visit)
            return True
        if old_address is OldAddress.LEADS_ON:
            # It has the edit too, which the next look takes.
            earlier.look_at = earlier.fetched_at
            self._keep(earlier)
        visits.mark_as_duplicate(visit.page)
        visit.contents = replace(visit.contents, story=None)
        return True

    def _ask_old_address(self, page: SitePage, visit: Visit) -> tuple[OldAddress, bool]:
        """Return what became of a story's address, and whether it may still be the one to link to."""
        if page.fetched_at and page.fetched_at >= self._started and not page.error:
            return OldAddress.STANDS, True
        try:
            fetched = self._source.fetch_again(page, is_conditional=True, stop_at=visit.page.key)
        except FetchError as error:
            if error.kind == "not_found":
                return OldAddress.GONE, False
            return OldAddress.STANDS, True
        if fetched is None:
            return OldAddress.LEADS_ON, False
        if fetched.unchanged:
            return OldAddress.STANDS, True
        contents = self._source.read_story(fetched, page.is_story_by_hand)
        if visit.page.key in {key_of(url) for url in (contents.canonical, contents.sends_on_to) if url}:
            return OldAddress.LEADS_ON, False
        if not contents.story:
            return OldAddress.GONE, False
        new = _version_of(visit)
        if contents.story.title == new.title != self._stored(page).title:
            return OldAddress.LEADS_ON, True
        return OldAddress.STANDS, True

    def _move(self, old: SitePage, visit: Visit) -> None:
        """Hand a story's row over to the page at its new address."""
        assert visit.fetched
        page = visit.page
        if page.row_id:
            self._batch.doubles.append(page.row_id)
        page.row_id = old.row_id
        page.state = SitePage.STORY
        page.signs = visit.contents.signs
        page.error = ""
        self._keep(old)
        visits.forget_story(old, SitePage.OTHER)
        self._take_edit(visit)

    def _retire(self, page: SitePage, state: str) -> None:
        """Give up a page whose story another record has. If it has a record too, that is gone from now on."""
        if page.row_id:
            self._batch.doubles.append(page.row_id)
        visits.forget_story(page, state)

    # A new text

    def _take_edit(self, visit: Visit) -> None:
        """Update the row of the visit's page, as far as what was read there is the whole story and differs."""
        story = visit.contents.story
        assert story
        page = visit.page
        stored = self._row_of(page).row
        old = self._stored(page)
        new = _version_of(visit)
        has_moved = key_of(stored.link or page.url) != page.key
        lacks_pages = not visit.is_whole and len(new.text) < len(old.text)
        is_whole = not (story.doubt or lacks_pages) and edits.may_replace(old, new)
        row, fetched = visits.story_row(visit)
        if is_whole and (has_moved or stored.doubt or old.title != new.title or self._has_other_text(visit)):
            # The day of publication stays, since "yesterday" and "last updated" move on.
            parts = stored.parts | row.parts | {name: text for name, text in stored.parts.items() if name == "date"}
            self._edit(page, StoryEdit(replace(row, parts=parts), fetched))
            self._batch.further_pages += visit.further_pages
        elif has_moved:
            self._edit(page, StoryEdit(replace(stored, link=page.url, parts=stored.parts | {"title": new.title})))
        if is_whole:
            visits.keep_validators(visit)
        if is_whole or has_moved:
            visits.set_story_keys(page, self._stored(page), visit.contents.canonical)
        self._schedule(page)

    def _has_other_text(self, visit: Visit) -> bool:
        """Tell whether the text differs from the stored one by more than adverts and counters."""
        assert visit.fetched
        page = visit.page
        row_id = self._row_of(page).pk
        old = self._stored(page).text
        new = _version_of(visit).text
        if old == new:
            return False
        passing: set[str] = set()
        for fetched in (visit.fetched, *visit.further_pages):
            passing |= edits.passing_lines(parse_html(fetched.data, fetched.content_type))

        def is_passing(line: str) -> bool:
            return line in passing or self._recent.is_in_others(line, row_id)

        changed = edits.changed_lines(old, new, is_passing)
        if changed and max(map(len, changed)) <= edits.LONGEST_ADVERT and not visit.further_pages:
            # What changes with every request is no edit, whatever it says.
            passing |= self._lines_that_change(page, new)
            changed = edits.changed_lines(old, new, is_passing)
        return bool(changed)

    def _lines_that_change(self, page: SitePage, text: str) -> set[str]:
        with suppress(FieldmarkError, CrawlStopped):
            fetched = self._source.fetch_again(page, is_conditional=False)
            assert fetched
            story = self._source.read_story(fetched, True).story
            if story and edits.are_alike(story.text, text):
                return set(text.split("\n")) - set(story.text.split("\n"))
        return set()

    def _edit(self, page: SitePage, edit: StoryEdit) -> None:
        assert page.row_id
        earlier = self._batch.edits.get(page.row_id, edit)
        self._batch.edits[page.row_id] = StoryEdit(edit.row, edit.page or earlier.page)
        fill(self._row_of(page), edit.row)
        page.announcements = 0
        page.title = edit.row.parts.get("title", "")

    # Several pages

    def _is_later_page(self, visit: Visit) -> bool:
        """Tell whether the page continues a story, and if so see to it that this story has its text."""
        return any(self._comes_after(self._page_at(url, visit.page), visit) for url in visit.contents.paging.earlier)

    def _comes_after(self, earlier: SitePage, visit: Visit) -> bool:
        own = _story_page(visit)
        if earlier.first_key and earlier.error:
            earlier = self._first_page_of(earlier) or earlier
        if earlier.row_id:
            stored = self._stored(earlier)
            if not paging.have_one_heading(StoryPage(stored.url, stored.title, stored.date), own):
                return False
            text = paging.joined([_version_of(visit).text])
            if paging.continues(StoryPage(stored.url, stored.title, stored.date), own) and text in stored.text:
                self._retire(visit.page, SitePage.PART)
                return True
            other = self._visit_in_batch(earlier) or self.look(earlier)
        else:
            if earlier.state in (SitePage.INDEX, SitePage.OTHER, SitePage.REFUSED):
                return False
            other = self._visit(earlier)
            if not (other.contents.story and paging.have_one_heading(_story_page(other), own)):
                return False
            self._settle(other)
            if other.is_put_off and self.stop:
                raise self.stop
        # If the pages broke off before this one, it is fetched again once they go on.
        if other.page.state in (SitePage.PART, SitePage.OLD) or not other.is_whole:
            self._retire(visit.page, SitePage.PART)
        return visit.page.state == SitePage.PART

    def _join_pages(self, visit: Visit) -> None:
        """Give the visit's story the text of its further pages. One that cannot be had now is added later."""
        story = visit.contents.story
        assert story
        if not (visit.contents.paging.next or visit.contents.paging.single):
            return
        texts = self._further_texts(visit, _story_page(visit), visit.page)
        if texts or not visit.is_whole:
            title = paging.without_page_number(story.title)
            visit.contents.story = replace(story, title=title, text=paging.joined([story.text, *texts]))
            visit.page.title = title

    def _further_texts(self, visit: Visit, first: StoryPage, first_page: SitePage) -> list[str]:
        """Read on from the visit's page, and make the pages that follow parts of the story at `first_page`."""
        texts = []
        seen = {first_page.key, visit.page.key}
        single = visit.contents.paging.single
        url = visit.contents.paging.next or single
        while url and key_of(url) not in seen and len(seen) < paging.MOST_PAGES:
            seen.add(key_of(url))
            page = self._page_at(url, first_page)
            if page.row_id and not paging.continues(first, StoryPage(*self._stored(page)[:3], first.title)):
                break
            part = self._read_part(page)
            if part is None:
                self._wait_for(page, first_page)
                visit.is_whole = False
                url = single
                continue
            story = part.contents.story
            if not (part.fetched and story and paging.continues(first, _story_page(part))):
                break
            if part.page.row_id and not first_page.row_id:
                first_page.row_id, part.page.row_id = part.page.row_id, None
            self._retire(part.page, SitePage.PART)
            self._settled.add(id(part))
            if edits.is_barrier(story.text):
                visit.is_whole = False
                break
            texts.append(story.text)
            visit.further_pages.append(part.fetched)
            url = None if url == single else part.contents.paging.next
        return texts

    def _read_part(self, page: SitePage) -> Visit | None:
        """Fetch what may be a further page, or return None if it cannot be had now."""
        try:
            visit = self._visit(page)
        except CrawlStopped as stop:
            self.stop = stop
            return None
        if visit.page.error:
            return None
        if visit.fetched and not visit.contents.story:
            # A last page may be too short to pass for a story.
            return replace(visit, contents=self._source.read_story(visit.fetched, True))
        return visit

    def _wait_for(self, page: SitePage, first_page: SitePage) -> None:
        """Have a page that is missing from its story fetched by a later run."""
        if page.state != SitePage.PART and not page.row_id:
            page.first_key = first_page.key
            page.patience = PATIENCE_WITH_HEADLINES

    def _add_missing_page(self, visit: Visit) -> None:
        """Add the text of a page that an earlier run could not get, and of those after it, to their story."""
        first_page = self._first_page_of(visit.page)
        if not (first_page and first_page.row_id):
            return
        stored = self._row_of(first_page).row
        old = self._stored(first_page)
        # It stands for the page before the missing one.
        before = Visit(first_page, False, contents=PageContents(paging=paging.Paging(next=visit.page.url)))
        texts = self._further_texts(before, StoryPage(old.url, old.title, old.date), first_page)
        if texts:
            text = paging.joined([old.text, *texts])
            self._edit(first_page, StoryEdit(replace(stored, parts=stored.parts | {"text": text})))
            self._batch.further_pages += before.further_pages

    def _first_page_of(self, missing: SitePage) -> SitePage | None:
        first_page = self._frontier.pages.filter(key=missing.first_key).first()
        return first_page and self._kept(first_page)

    # The batch's pages, of which there must be one object each

    def _visit(self, page: SitePage) -> Visit:
        """Return the page's visit in this batch, which is made now if need be."""
        visit = self._visit_in_batch(page)
        if visit and (visit.fetched or page.error):
            return visit
        page.etag = page.last_modified = ""
        try:
            return self._source.visit(page)
        except CrawlStopped:
            self._keep(page)
            raise

    def _visit_in_batch(self, page: SitePage) -> Visit | None:
        return next((visit for visit in reversed(self._batch.visits) if visit.page.key == page.key), None)

    def _page_at(self, url: str, near: SitePage) -> SitePage:
        return self._kept(self._frontier.page_at(url, depth=near.depth, via=near.via))

    def _kept(self, page: SitePage) -> SitePage:
        visit = self._visit_in_batch(page)
        return visit.page if visit else page

    def _keep(self, page: SitePage) -> None:
        if not self._visit_in_batch(page):
            self._batch.visits.append(Visit(page, is_first=False))

    def _row_of(self, page: SitePage) -> SourceRow:
        """Return the page's row, with the edits of this batch."""
        assert page.row_id
        if page.row_id not in self._rows:
            self._rows[page.row_id] = SourceRow.objects.get(pk=page.row_id)
        return self._rows[page.row_id]

    def _stored(self, page: SitePage) -> StoryVersion:
        return looks.stored_version(page.url, self._row_of(page))


def _address_of(fetched: Fetched) -> str:
    return normalised(fetched.url) or fetched.url


def _version_of(visit: Visit) -> StoryVersion:
    story = visit.contents.story
    assert story
    day = "" if story.has_relative_date else story.date or ""
    return StoryVersion(visit.page.url, story.title, day, "" if story.doubt else story.text)


def _story_page(visit: Visit) -> StoryPage:
    version = _version_of(visit)
    return StoryPage(version.url, version.title, version.date, visit.contents.window_title, visit.contents.canonical)
