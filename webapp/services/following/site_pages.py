"""A person's corrections to which of a site's pages are stories. Each teaches the site."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from crawlers.stories import is_story, learn_rule
from webapp.models import Crawler, Record
from webapp.models.sites import Site, SitePage
from webapp.services.managing import crawlers
from webapp.services.upkeep import corrections

# The rule is tried on so many of the latest pages. Older ones stay as they were told.
RETOLD_PAGES = 2_000


@dataclass(slots=True)
class Effect:
    stories: int = 0
    others: int = 0


def fetched(crawler: Crawler) -> QuerySet[SitePage]:
    return crawler.pages.filter(signs__isnull=False).order_by("-fetched_at", "-pk")


@transaction.atomic
def tell(page: SitePage, verdict: bool | None) -> Effect:
    """None takes an earlier correction back."""
    crawler, effect = Crawler.objects.select_for_update().get(pk=page.crawler_id), Effect()
    SitePage.objects.filter(pk=page.pk).update(is_story_by_hand=verdict)
    told = fetched(crawler).exclude(is_story_by_hand=None).values_list("signs", "is_story_by_hand")
    old_rule, rule = crawler.site.rule, learn_rule([(signs, bool(said)) for signs, said in told if signs])
    Site.objects.filter(crawler=crawler).update(rule=rule)
    for other in {*fetched(crawler)[:RETOLD_PAGES], SitePage.objects.get(pk=page.pk)}:
        assert other.signs is not None
        before = page.is_story_by_hand if other == page else other.is_story_by_hand
        was = is_story(other.signs, old_rule) if before is None else before
        is_now = is_story(other.signs, rule) if other.is_story_by_hand is None else other.is_story_by_hand
        if (was != is_now or other == page) and _refile(other, is_now):
            effect.stories, effect.others = effect.stories + is_now, effect.others + (not is_now)
    if effect.stories and not crawler.paused:
        crawlers.run_soon(crawler)
    return effect


def _refile(page: SitePage, is_now_story: bool) -> bool:
    """Whether it has changed sides. A story that has no record yet needs its page fetched again."""
    if is_now_story == (page.state == SitePage.STORY):
        return False
    if record := Record.objects.filter(pk=page.row_id or 0).first():
        corrections.set_withdrawn(record, not is_now_story)
    state = SitePage.INDEX if not is_now_story else SitePage.STORY if record else SitePage.WAITING
    SitePage.objects.filter(pk=page.pk).update(state=state)
    return True
