"""The stored addresses of one site: which to fetch next, and where new links go."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from django.db.models import F, Max

from crawlers.spider import priority, shapes
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import FEED, PAGE, SITEMAP, Link
from crawlers.spider.priority import PATIENCE_WITH_HEADLINES, Yields
from webapp.batching import batches, update_all
from webapp.models.sites import Site, SitePage
from webapp.services.runs.crawling.visits import Visit

# Of the archive pages that a page with news links to, so many are looked at again.
ARCHIVES_A_PAGE = 3
# Of the sitemaps that an index lists without a date, so many at each end are looked at again.
UNDATED_SITEMAPS = 5
MOST_REMEMBERED = 20_000
_VISIT_COLUMNS = (
    *("url", "state", "role", "title", "fetched_at", "row", "signs", "priority"),
    *("tries", "error", "etag", "last_modified", "text_key", "claim_key", "title_key"),
)


class Frontier:
    def __init__(self, site: Site, today: date) -> None:
        self.yields, self._today, self._crawler_id = Yields(site.yields), today, site.crawler_id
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
        return page.role == PAGE and page.state == SitePage.WAITING and self.yields.bonus(page.shape) >= 2

    def page_at(self, url: str, **columns: Any) -> SitePage:
        """The stored page, or an unsaved one."""
        found = self.pages.filter(key=key_of(url)).first()
        return found or SitePage(
            crawler_id=self._crawler_id, url=url, key=key_of(url), shape=shapes.shape_of(url), **columns
        )

    def skips(self, page: SitePage) -> bool:
        is_untried = page.fetched_at is None and page.role == PAGE and not page.is_section
        return is_untried and self.yields.skips(page.shape, page.patience)

    def seed(self, links: Sequence[Link]) -> None:
        known = {key for key, *_ in self._known([key_of(link.url) for link in links])}
        pages = [self._new(link, 0) for link in links if key_of(link.url) not in known]
        for page in pages:
            page.priority, page.patience = priority.FIRST, 0
        SitePage.objects.bulk_create(pages, ignore_conflicts=True)
        self.pages.filter(key__in=known, role=PAGE, state=SitePage.INDEX).update(priority=priority.FIRST, depth=0)

    def write(self, visits: Sequence[Visit], skipped: Sequence[SitePage]) -> None:
        """Call it in a transaction."""
        pages = [visit.page for visit in visits]
        for page in pages:
            page.priority = None
        SitePage.objects.bulk_create({page.key: page for page in pages if not page.pk}.values())
        update_all([page for page in pages if page.pk], _VISIT_COLUMNS)
        if skipped:
            SitePage.objects.filter(pk__in=[page.pk for page in skipped]).update(state=SitePage.SKIPPED, priority=None)
        self._visited_archives.update(page.pk for page in pages if page.is_archive and page.state == SitePage.INDEX)
        self._learn(visits)
        if len(self._stored) > MOST_REMEMBERED:
            self._stored.clear()
            self._shown.clear()
        self._add_from_stories([visit for visit in visits if visit.reading.story])
        for visit in visits:
            if visit.links and not visit.reading.story:
                self._add_from_index(visit)

    def _learn(self, visits: Sequence[Visit]) -> None:
        tried = [visit for visit in visits if visit.fetched and (visit.page.role == PAGE or visit.page.depth > 1)]
        before = {visit.page.shape: self.yields.bonus(visit.page.shape) for visit in tried}
        for visit in tried:
            page = visit.page
            if visit.is_first or visit.is_new_story:
                self.yields.count(page.shape, shapes.number_in(page.url) if visit.is_new_story else None)
            if visit.is_new_story:
                self._credit(page.shape, page.via)
        for shape, bonus in before.items():
            if change := self.yields.bonus(shape) - bonus:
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
        known = {key for key, *_ in self._known(sorted(found))}
        pages = [self._linked(link, source) for key, (link, source) in sorted(found.items()) if key not in known]
        SitePage.objects.bulk_create(pages)
        self._stored.update(found)

    def _add_from_index(self, visit: Visit) -> None:
        keys = list(visit.links)
        archives: dict[str, int] = {}
        has_news = False
        # In pieces, since a sitemap has up to 50,000.
        for piece in batches(keys):
            has_news |= self._add_piece(visit, piece, archives)
        again = [archives[key] for key in keys if key in archives]
        if visit.page.role == SITEMAP:
            again = again[:UNDATED_SITEMAPS] + again[-UNDATED_SITEMAPS:] + self._newest_sitemap(visit)
        else:
            again = again[: ARCHIVES_A_PAGE * has_news]
        if again:
            SitePage.objects.filter(pk__in=again, priority=None).update(priority=priority.REVISIT)
        if len(keys) < MOST_REMEMBERED:
            self._stored.update(keys)

    def _newest_sitemap(self, visit: Visit) -> list[int]:
        """Some indexes never update the dates that they give."""
        dated = [
            (link.day, place, key)
            for place, (key, link) in enumerate(visit.links.items())
            if link.role == SITEMAP and link.day
        ]
        newest = self.pages.filter(key=max(dated)[2]).values_list("pk", flat=True) if dated else ()
        return [pk for pk in newest if pk not in self._visited_archives]

    def _add_piece(self, visit: Visit, keys: Sequence[str], archives: dict[str, int]) -> bool:
        """Returns whether any link is news: to a page that this run has found."""
        source, unknown, adopted, nearer, changed = visit.page, dict.fromkeys(keys), [], [], []
        news = []
        for key, pk, state, via, depth, is_archive, fetched_at in self._known(keys):
            del unknown[key]
            link = visit.links[key]
            if pk > self._last_old_id and key not in self._shown:
                news.append(key)
            if link.role == SITEMAP and link.day and fetched_at:
                # A day's grace for time zones.
                if (fetched_at.date() - link.day).days <= 1 and pk not in self._visited_archives:
                    changed.append(pk)
            elif is_archive and state == SitePage.INDEX and pk not in self._visited_archives:
                archives[key] = pk
            if source.role == PAGE and not via and depth and state in (SitePage.WAITING, SitePage.STORY):
                adopted.append(pk)
                # A sitemap or another story gave it first, but the list is worth following to its end all the same.
                if state == SitePage.STORY:
                    self._credit(source.shape)
            if source.role == FEED and link.day and state == SitePage.WAITING:
                _update([pk], day=link.day)
            if source.role == PAGE and depth > source.depth + 1:
                nearer.append(pk)
        _update(adopted, via=source.shape)
        _update(nearer, depth=source.depth + 1)
        _update(changed, priority=priority.FIRST)
        via = source.shape if source.role == PAGE else ""
        SitePage.objects.bulk_create([self._linked(visit.links[key], source, via) for key in unknown])
        if source.is_archive and source.role == PAGE:
            self._shown.update(news, unknown)
        return bool(unknown or news)

    def _known(self, keys: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        for batch in batches(keys):
            pages = self.pages.filter(key__in=batch)
            yield from pages.values_list("key", "pk", "state", "via", "depth", "is_archive", "fetched_at")

    def _linked(self, link: Link, source: SitePage, via: str = "") -> SitePage:
        is_listed = source.role != PAGE
        # The next page of a list is no deeper than the list, or a long archive would never be read to its end.
        is_level = source.state == SitePage.OTHER or (bool(via) and shapes.is_paging(link.url, link.text))
        page = self._new(link, 1 if is_listed else max(1, source.depth + (not is_level)))
        page.via, page.day = via, link.day if source.role == FEED else None
        if source.depth == 0 and not is_listed and link.role == PAGE and shapes.names_section(link.url, link.text):
            page.is_section, page.is_archive = True, False
        if is_listed or (
            priority.is_headline(link.text) and (page.shape != source.shape or self.yields.of(page.shape).stories)
        ):
            page.patience = 0 if source.depth == 0 and source.role != SITEMAP else PATIENCE_WITH_HEADLINES
        return page

    def _new(self, link: Link, depth: int) -> SitePage:
        shape = shapes.shape_of(link.url)
        score = priority.score(link, depth, self._today, self.yields.of(shape).highest_number)
        return SitePage(
            crawler_id=self._crawler_id,
            url=link.url,
            key=key_of(link.url),
            role=link.role,
            depth=depth,
            shape=shape,
            is_archive=shapes.is_archive(link.url, link.text, self._today) if link.role == PAGE else depth > 0,
            score=score,
            priority=score + (self.yields.bonus(shape) if link.role == PAGE else 0),
        )


def _update(ids: list[int], **columns: Any) -> None:
    if ids:
        SitePage.objects.filter(pk__in=ids).update(**columns)
