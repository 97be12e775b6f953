"""The stored addresses of one site: which to fetch next, and where new links go."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from django.db.models import F, Max
from django.utils.timezone import now

from crawlers.spider import priority, shapes
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import FEED, PAGE, SITEMAP, Link
from crawlers.spider.priority import Yields
from webapp.batching import batches, update_all
from webapp.models.sites import Site, SitePage
from webapp.services.runs.crawling import looks
from webapp.services.runs.crawling.visits import Visit

# Of the archive pages that a page with news links to, so many are looked at again.
ARCHIVES_A_PAGE = 3
# Of the sitemaps that an index lists without a date, so many at each end are looked at again.
UNDATED_SITEMAPS = 5
MOST_REMEMBERED = 20_000
# A shape with this bonus has given stories so often that its next page is expected to be one.
STORY_BONUS = 2
_VISIT_COLUMNS = (
    *("url", "state", "role", "title", "fetched_at", "row", "signs", "priority"),
    *("tries", "error", "etag", "last_modified", "text_key", "claim_key", "title_key"),
    *("lookup_key", "look_at", "announcements", "first_key", "patience", "day"),
)


class _KnownPage(NamedTuple):
    key: str
    pk: int
    state: str
    via: str
    depth: int
    is_archive: bool
    fetched_at: datetime | None
    announced_at: datetime | None
    title: str


class Frontier:
    """A site's pages during one run. Those that have a priority are waiting to be fetched."""

    def __init__(self, site: Site, today: date) -> None:
        self._today = today
        self._started = now()
        self.crawler_id = site.crawler_id
        self.yields = Yields(site.yields)
        self.pages = SitePage.objects.filter(crawler_id=site.crawler_id)
        self.queued = self.pages.filter(priority__isnull=False)
        # Keys that are certainly stored, which saves asking about the links that every page has.
        self._stored: set[str] = set()
        self._visited_archives: set[int] = set()
        self._last_old_id = SitePage.objects.aggregate(last=Max("pk"))["last"] or 0
        # This run's finds that an archive page has shown. A box of latest stories on every such page is news only once.
        self._shown: set[str] = set()

    def best(self, count: int, under_way: Sequence[int]) -> list[SitePage]:
        return list(self.queued.exclude(pk__in=under_way).order_by("-priority", "pk")[:count])

    def expects_story(self, page: SitePage) -> bool:
        return page.role == PAGE and page.state == SitePage.WAITING and self.yields.bonus(page.shape) >= STORY_BONUS

    def page_at(self, url: str, **columns: Any) -> SitePage:
        """Return the stored page at this address, or an unsaved one with these columns."""
        found = self.pages.filter(key=key_of(url)).first()
        return found or SitePage(
            crawler_id=self.crawler_id, url=url, key=key_of(url), shape=shapes.shape_of(url), **columns
        )

    def skips(self, page: SitePage) -> bool:
        is_untried = page.fetched_at is None and page.role == PAGE and not page.is_section
        return is_untried and self.yields.skips(page.shape, page.patience)

    def seed(self, links: Sequence[Link]) -> None:
        """Put these links at the head of the frontier."""
        known = {page.key for page in self._known([key_of(link.url) for link in links])}
        pages = [self._new(link, 0) for link in links if key_of(link.url) not in known]
        for page in pages:
            page.priority = priority.FIRST
            page.patience = priority.ENDLESS_PATIENCE
        SitePage.objects.bulk_create(pages, ignore_conflicts=True)
        self.pages.filter(key__in=known, role=PAGE, state=SitePage.INDEX).update(priority=priority.FIRST, depth=0)

    def write(self, visits: Sequence[Visit], skipped: Sequence[SitePage]) -> None:
        """Store these pages, and add their links. Call it in a transaction that has locked the crawler."""
        pages = [visit.page for visit in visits]
        for page in pages:
            page.priority = None
        SitePage.objects.bulk_create({page.key: page for page in pages if not page.pk}.values())
        update_all([page for page in pages if page.pk], _VISIT_COLUMNS)
        if skipped:
            SitePage.objects.filter(pk__in=[page.pk for page in skipped]).update(state=SitePage.SKIPPED, priority=None)
        self._visited_archives.update(page.pk for page in pages if page.is_archive and page.state == SitePage.INDEX)
        self._count_yields(visits)
        if len(self._stored) > MOST_REMEMBERED:
            self._stored.clear()
            self._shown.clear()
        self._add_from_stories([visit for visit in visits if visit.contents.story])
        for visit in visits:
            if visit.links and not visit.contents.story:
                self._add_from_index(visit)
        Site.objects.filter(crawler=self.crawler_id).update(yields=self.yields.to_data())

    def _count_yields(self, visits: Sequence[Visit]) -> None:
        """Count what each shape of address has given, and move its waiting pages up or down."""
        tried = [visit for visit in visits if visit.fetched and (visit.page.role == PAGE or visit.page.depth > 1)]
        before = {visit.page.shape: self.yields.bonus(visit.page.shape) for visit in tried}
        for visit in tried:
            page = visit.page
            if visit.is_new_story:
                self.yields.count(page.shape, shapes.number_in(page.url))
                self._credit(page.shape, page.via)
            elif visit.is_first:
                self.yields.count(page.shape, None)
        for shape, bonus in before.items():
            change = self.yields.bonus(shape) - bonus
            if change:
                self.queued.filter(shape=shape, fetched_at=None, role=PAGE).update(priority=F("priority") + change)

    def _credit(self, *fruitful: str) -> None:
        reopened = [shape for shape in fruitful if shape and self.yields.credit(shape)]
        if reopened:
            self.pages.filter(state=SitePage.SKIPPED).update(state=SitePage.WAITING, priority=F("score"))

    def _add_from_stories(self, visits: Sequence[Visit]) -> None:
        found: dict[str, tuple[Link, SitePage]] = {}
        for visit in visits:
            for key in visit.links.keys() - self._stored:
                found.setdefault(key, (visit.links[key], visit.page))
        known = {page.key for page in self._known(sorted(found))}
        pages = [self._linked(link, source) for key, (link, source) in sorted(found.items()) if key not in known]
        SitePage.objects.bulk_create(pages)
        self._stored.update(found)

    def _add_from_index(self, visit: Visit) -> None:
        keys = list(visit.links)
        has_news = False
        archives: dict[str, int] = {}
        # In pieces, since a sitemap has up to 50,000.
        for piece in batches(keys):
            known = list(self._known(piece))
            has_news |= self._add_unknown(visit, piece, known)
            self._update_known(visit, known)
            archives |= {page.key: page.pk for page in known if self._is_unvisited_archive(page, visit.links[page.key])}
        self._queue_archives(visit, [archives[key] for key in keys if key in archives], has_news)
        if len(keys) < MOST_REMEMBERED:
            self._stored.update(keys)

    def _add_unknown(self, visit: Visit, keys: Sequence[str], known: Sequence[_KnownPage]) -> bool:
        """Store the links that are new, and return whether any link is news: to a page that this run has found."""
        source = visit.page
        known_keys = {page.key for page in known}
        unknown = [key for key in keys if key not in known_keys]
        news = unknown + [page.key for page in known if page.pk > self._last_old_id and page.key not in self._shown]
        via = source.shape if source.role == PAGE else ""
        SitePage.objects.bulk_create([self._linked(visit.links[key], source, via) for key in unknown])
        if source.is_archive and source.role == PAGE:
            self._shown.update(news)
        return bool(news)

    def _update_known(self, visit: Visit, known: Sequence[_KnownPage]) -> None:
        """Note what an index, a feed or a sitemap says about pages that are stored already."""
        source = visit.page
        changed = [page.pk for page in known if self._is_changed_sitemap(page, visit.links[page.key])]
        _update(changed, priority=priority.FIRST)
        links = [
            looks.KnownLink(visit.links[page.key], page.pk, page.state, page.title, page.fetched_at, page.announced_at)
            for page in known
        ]
        looks.heed_times(links, self._started)
        if source.role == FEED or (source.role == PAGE and not source.is_archive):
            looks.heed_headlines(links, self._started)
        if source.role == FEED:
            for page in known:
                day = visit.links[page.key].day
                if day and page.state == SitePage.WAITING:
                    _update([page.pk], day=day)
        elif source.role == PAGE:
            without_index = [page for page in known if page.depth and not page.via]
            adopted = [page for page in without_index if page.state in (SitePage.WAITING, SitePage.STORY)]
            # A sitemap or another story gave it first, but the list is worth following to its end all the same.
            if any(page.state == SitePage.STORY for page in adopted):
                self._credit(source.shape)
            _update([page.pk for page in adopted], via=source.shape)
            _update([page.pk for page in known if page.depth > source.depth + 1], depth=source.depth + 1)

    def _is_changed_sitemap(self, page: _KnownPage, link: Link) -> bool:
        if link.role != SITEMAP or not link.day or not page.fetched_at or page.pk in self._visited_archives:
            return False
        # A day's grace for time zones.
        return (page.fetched_at.date() - link.day).days <= 1

    def _is_unvisited_archive(self, page: _KnownPage, link: Link) -> bool:
        # A sitemap that has a date is fetched again by that.
        if link.role == SITEMAP and link.day and page.fetched_at:
            return False
        return page.is_archive and page.state == SitePage.INDEX and page.pk not in self._visited_archives

    def _queue_archives(self, visit: Visit, archives: list[int], has_news: bool) -> None:
        if visit.page.role == SITEMAP:
            chosen = archives[:UNDATED_SITEMAPS] + archives[-UNDATED_SITEMAPS:] + self._newest_sitemap(visit)
        elif has_news:
            chosen = archives[:ARCHIVES_A_PAGE]
        else:
            return
        if chosen:
            SitePage.objects.filter(pk__in=chosen, priority=None).update(priority=priority.REVISIT)

    def _newest_sitemap(self, visit: Visit) -> list[int]:
        """Return the sitemap with the latest date, if any, since some indexes never update the dates that they give."""
        dated = {key: link.day for key, link in visit.links.items() if link.role == SITEMAP and link.day}
        if not dated:
            return []
        # Of those with the same date, the last.
        newest = max(reversed(dated), key=dated.__getitem__)
        ids = self.pages.filter(key=newest).values_list("pk", flat=True)
        return [pk for pk in ids if pk not in self._visited_archives]

    def _known(self, keys: Sequence[str]) -> Iterator[_KnownPage]:
        for batch in batches(keys):
            yield from map(_KnownPage._make, self.pages.filter(key__in=batch).values_list(*_KnownPage._fields))

    def _linked(self, link: Link, source: SitePage, via: str = "") -> SitePage:
        """Make the page for a link that was found on `source`."""
        page = self._new(link, _depth_of(link, source, via))
        page.via = via
        if source.role == FEED:
            page.day = link.day
        if source.depth == 0 and source.role == link.role == PAGE and shapes.names_section(link.url, link.text):
            page.is_section = True
            page.is_archive = False
        may_be_story = page.shape != source.shape or self.yields.of(page.shape).stories
        if source.role != PAGE or (may_be_story and priority.is_headline(link.text)):
            page.patience = priority.PATIENCE_WITH_HEADLINES
            if source.depth == 0 and source.role != SITEMAP:
                page.patience = priority.ENDLESS_PATIENCE
        return page

    def _new(self, link: Link, depth: int) -> SitePage:
        shape = shapes.shape_of(link.url)
        score = priority.score(link, depth, self._today, self.yields.of(shape).highest_number)
        is_archive = depth > 0
        bonus = 0
        if link.role == PAGE:
            is_archive = shapes.is_archive(link.url, link.text, self._today)
            bonus = self.yields.bonus(shape)
        return SitePage(
            crawler_id=self.crawler_id,
            url=link.url,
            key=key_of(link.url),
            role=link.role,
            depth=depth,
            shape=shape,
            is_archive=is_archive,
            is_section_list=link.is_section_list,
            score=score,
            priority=score + bonus,
            announced_at=link.changed_at,
        )


def _depth_of(link: Link, source: SitePage, via: str) -> int:
    if source.role != PAGE:
        return 1
    # The next page of a list is no deeper than the list, or a long archive would never be read to its end.
    if source.state == SitePage.OTHER or (via and shapes.is_paging(link.url, link.text)):
        return max(1, source.depth)
    return source.depth + 1


def _update(ids: list[int], **columns: Any) -> None:
    if ids:
        SitePage.objects.filter(pk__in=ids).update(**columns)
