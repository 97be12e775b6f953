"""When a stored story is looked at again: a few times while it is young, and when the site shows that it changed."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.utils.timezone import now

from crawlers.spider.edits import StoryVersion, is_other_headline, lookup_key
from crawlers.spider.links import PAGE, Link
from crawlers.spider.priority import is_headline
from webapp.batching import BATCH, update_all
from webapp.models import Crawler, SourceRow
from webapp.models.sites import SitePage
from webapp.services.runs import store
from webapp.services.runs.leases import Lease

# Counted from when the story was first seen. They fall short of whole days, so that a daily run does not miss them.
LOOKS_AFTER = tuple(timedelta(hours=hours) for hours in (20, 3 * 24 - 4, 7 * 24 - 4))
YOUNG_DAYS = 7
# However soon they come, so many runs after the one that found them look at some of the latest stories.
EARLY_RUNS = 3
EARLY_LOOKS_A_RUN = 20
MOST_LATEST = 40
# Counted back from the site's newest story, since a small paper may publish nothing for weeks.
LATEST_SPAN = timedelta(weeks=4)
# A look that the site failed to answer is repeated so many times, after this long.
MOST_REPEATS = 2
REPEAT_AFTER = timedelta(minutes=50)
CLOSED_STORY_ERRORS = ("not_found", "forbidden", "robots", "redirects", "too_large")
# While earlier runs have left a backlog, looks get one in so many of a run's pages.
PAGES_A_LOOK = 10

# Many sitemaps date every entry by when they were made. If more than so many and half say "changed", none is believed.
MOST_BELIEVED = 5
# Nor is what they say of one story, after it was wrong so many times in a row.
MOST_FALSE_ANNOUNCEMENTS = 3


class KnownLink(NamedTuple):
    """A link to a known page on an index, in a feed or in a sitemap, with what is stored of that page."""

    link: Link
    pk: int
    state: str
    title: str
    fetched_at: datetime | None
    announced_at: datetime | None


def first_look(day: str, today: date, is_news: bool) -> datetime | None:
    """Return when a new story is first looked at again. `is_news` decides for one without a date."""
    # Most edits come in the first hours.
    if day >= today.isoformat():
        return now()
    if _is_young(day, today) or (is_news and not day):
        return next_look(now())
    return None


def next_look(first_seen: datetime) -> datetime | None:
    """Return when a story that has just been looked at is due again, or None if it was found too long ago."""
    return next((first_seen + wait for wait in LOOKS_AFTER if first_seen + wait > now()), None)


def _is_young(day: str, today: date) -> bool:
    return day >= (today - timedelta(days=YOUNG_DAYS)).isoformat()


def make_latest_due(crawler: Crawler, today: date) -> None:
    """Make the latest stories that the last few runs found due, in turns. The rest of an archive is left alone."""
    starts = list(crawler.runs.order_by("-pk").values_list("started_at", flat=True)[:EARLY_RUNS])
    if not starts:
        return
    stories = crawler.pages.filter(row__isnull=False)
    found = stories.filter(row__first_seen__gte=max(starts[-1], now() - LOOKS_AFTER[-1]))
    newest = stories.filter(day__lte=today).aggregate(day=Max("day"))["day"] or today
    current = found.filter(Q(day=None) | Q(day__gte=newest - LATEST_SPAN), lookup_key__isnull=False)
    latest = current.order_by(F("day").desc(nulls_last=True), "depth", "pk").only("fetched_at")[:MOST_LATEST]
    in_turn = sorted(latest, key=lambda page: page.fetched_at is not None and page.fetched_at >= starts[0])
    crawler.pages.filter(pk__in=[page.pk for page in in_turn[:EARLY_LOOKS_A_RUN]]).update(look_at=F("fetched_at"))


def due(pages: QuerySet[SitePage], started: datetime, count: int) -> list[SitePage]:
    """Return the stories that a run which started then should look at, the latest first."""
    stories = pages.filter(look_at__lt=started, state=SitePage.STORY, row__isnull=False)
    return list(stories.order_by("-pk")[:count])


def heed_times(links: Sequence[KnownLink], started: datetime) -> None:
    """Make the stories due that one sitemap or feed says have changed since it last spoke of them."""
    dated = 0
    noted = []
    changed = []
    for known in links:
        changed_at = known.link.changed_at
        if not changed_at or known.link.role != PAGE:
            continue
        dated += 1
        if known.announced_at and changed_at <= known.announced_at:
            continue
        noted.append(SitePage(pk=known.pk, announced_at=changed_at))
        # The site's clock is compared with ours only if there is nothing else to go by.
        if _is_earlier_story(known, started) and (known.announced_at or changed_at > (known.fetched_at or started)):
            changed.append(known.pk)
    if len(changed) <= max(MOST_BELIEVED, dated / 2):
        SitePage.objects.bulk_update(noted, ["announced_at"])
        _make_due(changed, MOST_FALSE_ANNOUNCEMENTS)


def heed_headlines(links: Sequence[KnownLink], started: datetime) -> None:
    """Make the stories due that a list gives another headline, if it gives the others their own."""
    headed = [known for known in links if _is_earlier_story(known, started) and is_headline(known.link.text)]
    changed = [known.pk for known in headed if is_other_headline(known.link.text, known.title)]
    if len(changed) <= len(headed) / 2:
        # Once, since it may only be a teaser in other words.
        _make_due(changed, 1)


def _is_earlier_story(known: KnownLink, started: datetime) -> bool:
    return known.state == SitePage.STORY and known.fetched_at is not None and known.fetched_at < started


def _make_due(keys: Sequence[int], most_in_vain: int) -> None:
    if keys:
        believed = SitePage.objects.filter(pk__in=keys, announcements__lt=most_in_vain)
        believed.update(look_at=F("fetched_at"), announcements=F("announcements") + 1)


def upgrade_stories(lease: Lease, pages: QuerySet[SitePage], today: date) -> None:
    """Give the stories that an earlier release stored their lookup key, and the young ones a time to look."""
    while found := list(pages.filter(row__isnull=False, lookup_key=None).select_related("row")[:BATCH]):
        for page in found:
            assert page.row
            story = stored_version(page.url, page.row)
            page.lookup_key = lookup_key(story)
            if _is_young(story.date, today) and next_look(page.row.first_seen):
                page.look_at = page.row.first_seen + LOOKS_AFTER[0]
        with transaction.atomic():
            store.lock_leased(lease)
            update_all(found, ("lookup_key", "look_at"))


def stored_version(url: str, row: SourceRow) -> StoryVersion:
    """Return a stored story, without its text if that is in doubt."""
    stored = row.row
    text = "" if stored.doubt else stored.parts.get("text", "")
    return StoryVersion(url, stored.parts.get("title", ""), stored.parts.get("date", ""), text)
