"""Keeps one record for each story: it settles whose story a fetched page has, and looks at stored stories again.

The decisions are those of `crawlers.spider.edits` and `crawlers.spider.paging`.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from django.utils.timezone import now

from crawlers.addresses import normalised, target_of
from crawlers.identity.known import UNWANTED_STORY
from crawlers.scope import ASK, LEAVE_OUT, PUBLISH
from crawlers.sources import Fetched, FetchError
from crawlers.spider import duplicates, edits, paging
from crawlers.spider.duplicates import key_of
from crawlers.spider.edits import OldAddress, StoryVersion
from crawlers.spider.priority import ENDLESS_PATIENCE
from crawlers.spider.reading import PageContents
from crawlers.stories.text import CUT_SHORT, NO_TEXT
from webapp.models.sites import SitePage
from webapp.services.runs.crawling import joining, looks, visits
from webapp.services.runs.crawling.fetching import CrawlStopped
from webapp.services.runs.crawling.story_pages import StoryPages, version_of
from webapp.services.runs.crawling.updates import COMMON_FROM, RecentStories, update_story
from webapp.services.runs.crawling.visits import Visit


class StoryKeeper:
    """Settles the stories of one batch."""

    def __init__(self, pages: StoryPages, recent: RecentStories, today: date) -> None:
        self._pages = pages
        self._source = pages.source
        self._batch = pages.batch
        self._stories = pages.source.frontier.pages.filter(row__isnull=False)
        self._recent = recent
        self._today = today
        self._settled: set[int] = set()
        # Lookup keys that no stored story has. Asking for a whole batch's at once spares a query for each story.
        self._unused_keys: set[str] = set()

    def settle_batch(self, is_caught_up: bool) -> None:
        """Find the batch's new stories, and what its other pages do to stored ones.

        `is_caught_up` says that earlier runs left nothing, so that what is found now is news and not the archive.
        """
        batch = self._batch
        keys = {edits.lookup_key(version_of(visit)) for visit in batch.visits if _has_unstored_story(visit)}
        if keys:
            self._unused_keys = keys - set(
                self._stories.filter(lookup_key__in=keys).values_list("lookup_key", flat=True)
            )
        # The list grows meanwhile.
        for visit in batch.visits:
            self._settle(visit)
        batch.new_stories = visits.find_new_stories(self._source.frontier.crawler_id, batch.visits)
        for visit in batch.new_stories:
            _answer_if_incomplete(visit, self._source.site.incomplete_stories)
        for visit, (row, _) in zip(batch.new_stories, batch.rows, strict=True):
            is_news = is_caught_up or visit.page.patience == ENDLESS_PATIENCE
            day = row.parts.get("date", "")
            visit.page.day = date.fromisoformat(day) if day else None
            visit.page.look_at = looks.first_look(day, self._today, is_news)
            visits.keep_validators(visit)
            batch.further_pages += visit.further_pages
        # A page that is put off keeps its place in the frontier.
        batch.visits = [visit for visit in batch.visits if not visit.is_put_off or visit.page.priority is None]

    def _settle(self, visit: Visit) -> None:
        if not visit.fetched or id(visit) in self._settled:
            return
        self._settled.add(id(visit))
        try:
            if visit.page.first_key:
                joining.add_missing_page(self._pages, visit.page)
            if _has_unstored_story(visit) and not self._is_later_page(visit):
                self._place_story(visit)
        except CrawlStopped as stop:
            self._source.stop = stop
            visits.put_off(visit)

    def _place_story(self, visit: Visit) -> None:
        joining.join_pages(self._pages, visit)
        if visit.page.row_id:
            self._update(visit)
            return
        for earlier, has_same_name in self._possible_earlier_pages(visit):
            if self._follow_from(earlier, visit, has_same_name):
                return

    # A later page

    def _is_later_page(self, visit: Visit) -> bool:
        """Tell whether the page continues a story, and if so see to it that this story has its text."""
        found = visit.contents.paging
        earlier = [self._pages.at(url, visit.page) for url in found.earlier]
        if found.possible_first:
            page = self._pages.at(found.possible_first, visit.page)
            if page.state == SitePage.STORY:
                earlier.append(page)
        return any(self._comes_after(self._pages.current(page), visit) for page in earlier)

    def _comes_after(self, earlier: SitePage, visit: Visit) -> bool:
        own = joining.heading_of(visit)
        if earlier.first_key and earlier.error:
            earlier = self._pages.with_key(earlier.first_key) or earlier
        if earlier.row_id:
            if not paging.have_one_heading(joining.stored_heading(self._pages, earlier), own):
                return False
            if _has_page(self._pages.stored(earlier), visit):
                self._pages.retire(visit.page, SitePage.LATER_PAGE)
                return True
            other = self._pages.visit_in_batch(earlier) or self.look(earlier)
        else:
            if earlier.state in (SitePage.INDEX, SitePage.OTHER, SitePage.REFUSED):
                return False
            other = self._pages.visit(earlier)
            if not (other.contents.story and paging.have_one_heading(joining.heading_of(other), own)):
                return False
            self._settle(other)
            if other.is_put_off and self._source.stop:
                raise self._source.stop
        # If the pages broke off before this one, it is fetched again once they go on.
        is_covered = other.contents.story and _has_page(version_of(other), visit)
        if is_covered or other.page.state in (SitePage.LATER_PAGE, SitePage.OLD) or not other.is_whole:
            self._pages.retire(visit.page, SitePage.LATER_PAGE)
        return visit.page.state == SitePage.LATER_PAGE

    # A new address

    def _possible_earlier_pages(self, visit: Visit) -> Iterator[tuple[SitePage, bool]]:
        """Yield the stored stories that this one may be, and whether each has its number or its canonical address."""
        new = version_of(visit)
        key = edits.lookup_key(new)
        found = []
        if key not in self._unused_keys:
            found = list(self._stories.filter(lookup_key=key).order_by("-pk")[:COMMON_FROM])
        has_own_number = bool(new.number) and len(found) < COMMON_FROM
        alike = self._recent.most_like(new.text)
        if alike and all(page.row_id != alike for page in found):
            found += self._stories.filter(row=alike)
        canonical = visit.contents.canonical or new.url
        for page in map(self._pages.current, found):
            if not page.row_id:
                continue
            old = self._as_far_as(page, visit)
            has_same_name = (has_own_number and old.number == new.number) or self._has_claimed(page, canonical)
            if edits.is_same_story(old, new, OldAddress.LEADS_ON, has_same_name):
                yield page, has_same_name

    def _as_far_as(self, page: SitePage, visit: Visit) -> StoryVersion:
        """Return a stored story, and only its beginning if the visit's story has pages that are not read yet."""
        old = self._pages.stored(page)
        is_unjoined = visit.contents.paging.next and not visit.further_pages
        if visit.is_whole and not is_unjoined:
            return old
        return old._replace(text=old.text[: len(version_of(visit).text)])

    def _has_claimed(self, page: SitePage, canonical: str) -> bool:
        """Tell whether it is the canonical address that a story was stored with. Some sites name their front page."""
        claim = duplicates.claim_key(key_of(canonical), self._pages.stored(page).title)
        return target_of(canonical) != "/" and page.claim_key == claim

    def _follow_from(self, earlier: SitePage, visit: Visit, has_same_name: bool) -> bool:
        """Make the visit's story that of an earlier page, if what that address gives now bears it out."""
        old = self._as_far_as(earlier, visit)
        new = version_of(visit)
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
            self._pages.keep(earlier)
        visits.mark_as_duplicate(visit.page)
        visit.contents = replace(visit.contents, story=None)
        return True

    def _ask_old_address(self, page: SitePage, visit: Visit) -> tuple[OldAddress, bool]:
        """Return what became of a story's address, and whether it may still be the one to link to."""
        is_of_this_run = self._pages.row_of(page).first_seen >= self._source.started
        if is_of_this_run or not self._source.bounds.is_inside(page.url):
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
        if contents.story.title == version_of(visit).title != self._pages.stored(page).title:
            return OldAddress.LEADS_ON, True
        return OldAddress.STANDS, True

    def _move(self, old: SitePage, visit: Visit) -> None:
        """Hand a story's row over to the page at its new address."""
        page = visit.page
        self._pages.retire(page, SitePage.STORY)
        page.row_id = old.row_id
        page.signs = visit.contents.signs
        page.error = ""
        self._pages.keep(old)
        visits.forget_story(old, SitePage.OTHER)
        self._update(visit)

    def _update(self, visit: Visit) -> None:
        update_story(self._pages, visit, self._recent)
        self._schedule(visit.page)

    # Looking again

    def look(self, page: SitePage) -> Visit:
        """Fetch a stored story again, and take what has been edited. It may raise CrawlStopped."""
        page = self._pages.current(page)
        visit = Visit(page, is_first=False)
        try:
            fetched = self._source.fetch_again(page, is_conditional=True)
        except FetchError as error:
            self._add(visit)
            self._schedule(page, has_failed=error.kind not in looks.CLOSED_STORY_ERRORS)
            return visit
        assert fetched
        self._add(visit)
        self._schedule(page)
        if fetched.unchanged:
            return visit
        contents = self._source.read_story(fetched, page.is_story_by_hand)
        if not contents.story:
            return visit
        if key_of(_address_of(fetched)) != page.key:
            self._follow(page, fetched, contents)
            return visit
        page.url = _address_of(fetched)
        visit.fetched = fetched
        visit.contents = contents
        if not self._is_later_page(visit) and not self._follow_canonical(visit):
            joining.join_pages(self._pages, visit)
            self._update(visit)
        return visit

    def _add(self, visit: Visit) -> None:
        self._settled.add(id(visit))
        self._batch.visits.append(visit)

    def _schedule(self, page: SitePage, has_failed: bool = False) -> None:
        page.fetched_at = now()
        if has_failed and page.tries < looks.MOST_REPEATS:
            page.tries += 1
            page.look_at = now() + looks.REPEAT_AFTER
            return
        page.tries = 0
        page.look_at = looks.next_look(self._pages.row_of(page).first_seen)

    def _follow(self, page: SitePage, fetched: Fetched, contents: PageContents) -> bool:
        """Go with a story to the address that its page leads to, unless something else is there."""
        target = self._pages.at(_address_of(fetched), page)
        arrived = Visit(target, is_first=False, fetched=fetched, contents=contents)
        old = self._as_far_as(page, arrived)
        new = version_of(arrived)
        is_section = target.state == SitePage.INDEX and target.depth <= 1 and not visits.looks_like_story(target)
        has_same_number = bool(old.number) and old.number == new.number
        if is_section or not edits.is_same_story(old, new, OldAddress.LEADS_ON, has_same_number):
            return False
        if not (fetched.moved_to or edits.may_replace(old, new)):
            # A detour to a paywall.
            return False
        if target.row_id:
            self._pages.retire(page, SitePage.OTHER)
            return True
        self._add(arrived)
        joining.join_pages(self._pages, arrived)
        self._move(page, arrived)
        return True

    def _follow_canonical(self, visit: Visit) -> bool:
        """Go with a story to the address that it has newly named as its own, if the story is there."""
        page = visit.page
        canonical = visit.contents.canonical
        if not canonical or key_of(canonical) == page.key or self._has_claimed(page, canonical):
            return False
        target = self._pages.at(canonical, page)
        if target.state == SitePage.INDEX or not self._source.bounds.is_inside(canonical):
            return False
        try:
            fetched = self._source.fetch_again(target, is_conditional=False, stop_at=page.key)
        except FetchError:
            return False
        if fetched is None:
            return False
        contents = self._source.read_story(fetched, page.is_story_by_hand)
        if not (contents.story and contents.story.title == version_of(visit).title):
            return False
        return self._follow(page, fetched, contents)


def _has_page(story: StoryVersion, visit: Visit) -> bool:
    """Tell whether the visit's page is one of the story's, and the story has its text."""
    text = paging.joined([version_of(visit).text])
    heading = paging.StoryPage(story.url, story.title, story.date)
    return bool(text) and text in story.text and paging.continues(heading, joining.heading_of(visit))


def _answer_if_incomplete(visit: Visit, standing_answer: str) -> None:
    """Spare a story that lacks some of its text the wait in Review, if its site's setting has the answer."""
    story = visit.contents.story
    if story and story.doubt in (NO_TEXT, CUT_SHORT):
        doubts = {ASK: story.doubt, PUBLISH: "", LEAVE_OUT: UNWANTED_STORY}
        visit.contents.story = replace(story, doubt=doubts[standing_answer])


def _has_unstored_story(visit: Visit) -> bool:
    return visit.contents.story is not None and visit.page.state == SitePage.STORY and not visit.page.row_id


def _address_of(fetched: Fetched) -> str:
    return normalised(fetched.url) or fetched.url
