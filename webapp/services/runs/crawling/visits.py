"""What a fetch makes of its page: its state, the links that are followed, and a row if it is a new story."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from crawlers import Row
from crawlers.addresses import normalised
from crawlers.sources import Fetched
from crawlers.spider import duplicates, edits
from crawlers.spider.bounds import Bounds
from crawlers.spider.counts import CrawlCounts
from crawlers.spider.duplicates import Namesake, key_of
from crawlers.spider.edits import StoryVersion
from crawlers.spider.links import FEED, PAGE, SITEMAP, Link
from crawlers.spider.priority import USUAL_PATIENCE, is_headline
from crawlers.spider.reading import PageContents
from crawlers.spider.sections import IndexPage
from webapp.models.sites import Site, SitePage
from webapp.services.runs.plans import StoryEdit

# Stories that share a title are compared by text, up to so many.
MOST_COMPARED = 20


@dataclass(slots=True)
class Visit:
    """One page, from its fetch until it is stored."""

    page: SitePage
    is_first: bool
    is_front: bool = False
    # None unless a document came.
    fetched: Fetched | None = None
    contents: PageContents = field(default_factory=PageContents)
    # Those that the crawl follows, by key.
    links: dict[str, Link] = field(default_factory=dict)
    is_new_story: bool = False
    # Of a story of several pages: the others, and whether those are all.
    further_pages: list[Fetched] = field(default_factory=list)
    is_whole: bool = True
    # The run ended before it could be told whose story this is, so the page waits for the next.
    is_put_off: bool = False


@dataclass(slots=True)
class CrawlBatch:
    """The pages that are stored in one transaction."""

    visits: list[Visit] = field(default_factory=list)
    skipped: list[SitePage] = field(default_factory=list)
    new_stories: list[Visit] = field(default_factory=list)
    # By the rows' primary keys: stories that have changed, and those that another row has too.
    edits: dict[int, StoryEdit] = field(default_factory=dict)
    doubles: list[int] = field(default_factory=list)
    # The later pages of new and edited stories, for the archive.
    further_pages: list[Fetched] = field(default_factory=list)

    @property
    def rows(self) -> list[tuple[Row, Fetched]]:
        return [story_row(visit) for visit in self.new_stories]


def note_contents(visit: Visit, contents: PageContents, site: Site, bounds: Bounds, counts: CrawlCounts) -> None:
    """Update the visit and its page with what was read there."""
    assert visit.fetched
    visit.contents = contents
    page = visit.page
    page.title = contents.title
    page.role = contents.role or page.role
    page.state = _state_after(page, contents, bounds)
    page.signs = None if page.state == SitePage.OLD else contents.signs

    # A sitemap of sitemaps can stay the same while they change.
    lists_only_pages = page.state == SitePage.INDEX and all(link.role == PAGE for link in contents.links)
    # Validators are sent to the page's own address, so they must be from there.
    if lists_only_pages and normalised(visit.fetched.url) == page.url:
        page.etag = visit.fetched.etag
        page.last_modified = visit.fetched.last_modified
    else:
        page.etag = page.last_modified = ""

    counts.add_links(contents.links, bounds)
    for link in _kept_to_section(_links_to_follow(visit, site, bounds), visit, site, bounds):
        if bounds.admits(link):
            first = visit.links.setdefault(key_of(link.url), link)
            first.url = bounds.at_home(first.url)
            # A teaser's picture often comes before its headline.
            first.text = max(first.text, link.text, key=len)


def note_failure(page: SitePage, kind: str, reason: str, counts: CrawlCounts) -> None:
    """Update a page that could not be fetched or read."""
    # An index page's tries are not counted while the site is at fault.
    earlier_tries = page.tries or int(bool(page.error))
    page.error = kind
    if looks_like_story(page) and page.state == SitePage.WAITING:
        counts.lost_stories[kind] += 1
    if kind == "robots":
        counts.refused += 1
        page.state = SitePage.REFUSED
        return
    counts.add_failure(page.url, kind, reason, earlier_tries)
    if page.state != SitePage.INDEX:
        page.state = SitePage.FAILED
        page.tries += 1
    elif kind == "not_found":
        # A section is given up only when it is gone, not for a few bad days.
        page.tries += 1


def looks_like_story(page: SitePage) -> bool:
    """Return whether a headline, a feed or a sitemap led to the page."""
    return page.patience != USUAL_PATIENCE


def _state_after(page: SitePage, contents: PageContents, bounds: Bounds) -> str:
    story = contents.story
    if story:
        is_too_old = bounds.earliest and story.date and story.date < bounds.earliest.isoformat()
        if is_too_old and not page.row_id:
            return SitePage.OLD
        return SitePage.STORY
    if contents.role in (PAGE, FEED) or contents.links or page.state == SitePage.INDEX:
        return SitePage.INDEX
    return SitePage.OTHER


def _links_to_follow(visit: Visit, site: Site, bounds: Bounds) -> list[Link]:
    page = visit.page
    contents = visit.contents
    if contents.sends_on_to:
        return [Link(contents.sends_on_to)]
    if page.role != PAGE:
        if site.area and not visit.is_front:
            return []
        return contents.links
    leads_no_further = page.depth >= site.max_depth or page.state == SitePage.OLD or not _is_in_section(page, bounds)
    if leads_no_further and not visit.is_front:
        return []
    if site.area:
        return _links_in_area(visit)
    # The front page and a section name the site's own feeds. Other pages name those of tags and authors.
    if visit.is_front or page.depth == 0:
        return contents.links + contents.feeds
    return contents.links


def _kept_to_section(links: list[Link], visit: Visit, site: Site, bounds: Bounds) -> list[Link]:
    """Return the links that lie in the section, and those that one of its lists or feeds shows as its own."""
    assert visit.fetched
    page = visit.page
    if bounds.section is None or not links or visit.contents.sends_on_to:
        return links
    inside = [link for link in links if link.role != PAGE or bounds.is_in_section(link.url)]
    if page.role == SITEMAP or visit.contents.story or not _is_in_section(page, bounds):
        return inside
    if page.role == FEED or site.area:
        return links
    return bounds.section.own_links(IndexPage(visit.fetched)) + inside


def _is_in_section(page: SitePage, bounds: Bounds) -> bool:
    return page.is_section_list or bounds.is_in_section(page.url)


def _links_in_area(visit: Visit) -> list[Link]:
    contents = visit.contents
    if contents.area_links is not None:
        return contents.area_links
    if visit.is_front or contents.story or visit.page.depth != 1:
        return []
    # A list that the area links to gives its headlines, but its menus would lead out into the whole site.
    return [link for link in contents.links if is_headline(link.text)]


def find_new_stories(crawler_id: int, visits: Sequence[Visit]) -> list[Visit]:
    """Mark and return the visits whose story has no record yet, under this address or another."""
    candidates = []
    for visit in visits:
        story = visit.contents.story
        if story and visit.page.state == SitePage.STORY and not visit.page.row_id:
            version = StoryVersion(visit.page.url, story.title, story.date or "", story.text)
            set_story_keys(visit.page, version, visit.contents.canonical)
            candidates.append((visit, story))
    if not candidates:
        return []

    stored = SitePage.objects.filter(crawler_id=crawler_id)
    same_text = stored.filter(text_key__in=[visit.page.text_key for visit, _ in candidates])
    known_texts = set(same_text.values_list("text_key", flat=True))
    same_title = stored.filter(title_key__in=[visit.page.title_key for visit, _ in candidates], row__isnull=False)
    namesakes: dict[str | None, list[Namesake]] = defaultdict(list)
    for title_key in set(same_title.values_list("title_key", flat=True)):
        namesakes[title_key] = _load_namesakes(same_title.filter(title_key=title_key))

    for visit, story in candidates:
        page = visit.page
        own = Namesake(page.url, page.claim_key or "", story.date or "", story.text)
        others = namesakes[page.title_key]
        if page.text_key in known_texts or any(duplicates.is_same_story(own, other) for other in others):
            mark_as_duplicate(page)
        else:
            known_texts.add(page.text_key)
            others.append(own)
            visit.is_new_story = True
    return [visit for visit, _ in candidates if visit.is_new_story]


def story_row(visit: Visit) -> tuple[Row, Fetched]:
    """Return the row of a story, with the page that it was read from."""
    story = visit.contents.story
    assert story
    assert visit.fetched
    day = story.date or ""
    if visit.page.day and (story.has_relative_date or not day):
        # A feed's day is exact, which "3 weeks ago" is not.
        day = str(visit.page.day)
    parts = {"title": story.title, "date": day, "text": story.text}
    parts["author"] = story.author or ""
    row = Row({name: text for name, text in parts.items() if text}, visit.page.url, doubt=story.doubt)
    return row, visit.fetched


def set_story_keys(page: SitePage, story: StoryVersion, canonical: str | None) -> None:
    page.text_key = duplicates.text_key(story.title, story.text, story.date)
    page.claim_key = duplicates.claim_key(key_of(canonical or page.url), story.title)
    page.title_key = duplicates.title_key(story.title)
    page.lookup_key = edits.lookup_key(story)


def keep_validators(visit: Visit) -> None:
    """Keep what lets the site say that a story has not changed. Its first page cannot speak for the others."""
    assert visit.fetched
    page = visit.page
    page.etag = page.last_modified = ""
    if normalised(visit.fetched.url) == page.url and visit.is_whole and not visit.further_pages:
        page.etag = visit.fetched.etag
        page.last_modified = visit.fetched.last_modified


def forget_story(page: SitePage, state: str) -> None:
    """Note that another page has this one's story, and its row."""
    page.state = state
    page.row_id = page.signs = page.look_at = page.first_key = None
    page.text_key = page.claim_key = page.title_key = page.lookup_key = None


def put_off(visit: Visit) -> None:
    visit.is_put_off = True
    visit.fetched = None
    visit.contents = PageContents()
    visit.links = {}
    visit.page.state = SitePage.WAITING
    visit.page.signs = None


def mark_as_duplicate(page: SitePage) -> None:
    page.text_key = page.claim_key = page.title_key = page.lookup_key = None
    if page.is_story_by_hand is None:
        page.state = SitePage.OTHER
        page.signs = None


def _load_namesakes(pages: QuerySet[SitePage]) -> list[Namesake]:
    namesakes = []
    for page in pages.select_related("row").order_by("-pk")[:MOST_COMPARED]:
        assert page.row
        parts = page.row.row.parts
        namesakes.append(Namesake(page.url, page.claim_key or "", parts.get("date", ""), parts.get("text", "")))
    return namesakes
