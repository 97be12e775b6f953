"""When a stored story is looked at again: a few times while it is young, and when a sitemap or a feed says so."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.timezone import now

from crawlers.spider.edits import StoryVersion, lookup_key
from webapp.batching import BATCH, update_all
from webapp.models import SourceRow
from webapp.models.sites import SitePage
from webapp.services.runs import store
from webapp.services.runs.leases import Lease

# Counted from when the story was first seen. They fall short of whole days, so that a daily run does not miss them.
LOOKS_AFTER = tuple(timedelta(hours=hours) for hours in (5, 20, 3 * 24 - 4, 7 * 24 - 4))
YOUNG_DAYS = 7
# A look that the site failed to answer is repeated so many times, after this long.
MOST_REPEATS = 2
REPEAT_AFTER = timedelta(minutes=50)
LASTING_ERRORS = ("not_found", "forbidden", "robots", "redirects", "too_large")
# While earlier runs have left a backlog, looks get one in so many of a run's pages.
PAGES_A_LOOK = 10

# Many sitemaps date every entry by when they were made. If more than so many and half say "changed", none is believed.
MOST_BELIEVED = 5
# Nor is what they say of one story, after it was wrong so many times in a row.
MOST_FALSE_ANNOUNCEMENTS = 3


class Announcement(NamedTuple):
    """When a sitemap or a feed says that a known page last changed, with what is stored of that page."""

    changed_at: datetime
    pk: int
    state: str
    fetched_at: datetime | None
    announced_at: datetime | None


def first_look(day: str, today: date, is_news: bool) -> datetime | None:
    """Return when a new story is first looked at again. `is_news` decides for one without a date."""
    if not (day or is_news):
        return None
    # Most edits come in the first hours.
    if day >= today.isoformat():
        return now()
    return next_look(now(), day, today)


def next_look(first_seen: datetime, day: str, today: date) -> datetime | None:
    """Return when a story that has just been looked at is due again, or None if it is too old."""
    if day and day < (today - timedelta(days=YOUNG_DAYS)).isoformat():
        return None
    return next((first_seen + wait for wait in LOOKS_AFTER if first_seen + wait > now()), None)


def due(pages: QuerySet[SitePage], started: datetime, count: int) -> list[SitePage]:
    """Return the stories that a run which started then should look at, the latest first."""
    stories = pages.filter(look_at__lt=started, state=SitePage.STORY, row__isnull=False)
    return list(stories.order_by("-pk")[:count])


def heed(announcements: Sequence[Announcement], started: datetime) -> None:
    """Make the stories due that one sitemap or feed says have changed since it last spoke of them."""
    news = [each for each in announcements if not each.announced_at or each.changed_at > each.announced_at]
    changed = [each.pk for each in news if _is_of_changed_story(each, started)]
    if len(changed) > max(MOST_BELIEVED, len(announcements) / 2):
        return
    noted = [SitePage(pk=each.pk, announced_at=each.changed_at) for each in news]
    SitePage.objects.bulk_update(noted, ["announced_at"])
    if changed:
        believed = SitePage.objects.filter(pk__in=changed, announcements__lt=MOST_FALSE_ANNOUNCEMENTS)
        believed.update(look_at=F("fetched_at"), announcements=F("announcements") + 1)


def _is_of_changed_story(news: Announcement, started: datetime) -> bool:
    if news.state != SitePage.STORY or not news.fetched_at or news.fetched_at >= started:
        return False
    # The site's clock is compared with ours only if there is nothing else to go by.
    return news.announced_at is not None or news.changed_at > news.fetched_at


def upgrade_stories(lease: Lease, pages: QuerySet[SitePage], today: date) -> None:
    """Give the stories that an earlier release stored their lookup key, and the young ones a time to look."""
    while found := list(pages.filter(row__isnull=False, lookup_key=None).select_related("row")[:BATCH]):
        for page in found:
            assert page.row
            story = stored_version(page.url, page.row)
            page.lookup_key = lookup_key(story)
            if story.date and next_look(page.row.first_seen, story.date, today):
                page.look_at = page.row.first_seen + LOOKS_AFTER[0]
        with transaction.atomic():
            store.lock_leased(lease)
            update_all(found, ("lookup_key", "look_at"))


def stored_version(url: str, row: SourceRow) -> StoryVersion:
    """Return a stored story, without its text if that is in doubt."""
    stored = row.row
    text = "" if stored.doubt else stored.parts.get("text", "")
    return StoryVersion(url, stored.parts.get("title", ""), stored.parts.get("date", ""), text)
