"""A person's corrections to which of a site's pages are stories. Each teaches the site."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from crawlers.stories import Rule, is_story, learn_rule
from webapp.models import Crawler, Record
from webapp.models.sites import Site, SitePage
from webapp.services.crawlers import corrections, crawlers
from webapp.services.crawlers.outlook import are_many

# The rule is tried on so many of the latest pages. Older ones stay as they were told.
RETOLD_PAGES = 2_000
# How far a correction reaches: to that page only, or to all that are like it.
ALONE, ALIKE = "alone", "alike"


@dataclass(frozen=True, slots=True)
class Effect:
    rule: Rule | None
    # The pages that become stories, and the stories that become other pages.
    stories: list[SitePage]
    others: list[SitePage]
    # How many of the pages that were looked at are stories now, and how many are not.
    story_count: int
    other_count: int

    @property
    def count(self) -> int:
        return len(self.stories) + len(self.others)

    @property
    def takes_most_stories(self) -> bool:
        """Then nothing sets the corrected page apart from the site's ordinary stories."""
        return 2 * len(self.others) > self.story_count


class NeedsAsking(Exception):
    """The correction was not made, since it would change many records."""

    def __init__(self, effect: Effect) -> None:
        self.effect = effect


def fetched(crawler: Crawler) -> QuerySet[SitePage]:
    return crawler.pages.filter(signs__isnull=False).order_by("-fetched_at", "-pk")


def reach_of(page: SitePage) -> str:
    """Of the correction that the page has."""
    place = (page.signs or {}).get("place")
    told = (page.crawler.site.rule or {"pages": []})["pages"]
    return ALONE if any(signs["place"] == place and signs.get("alone") for signs in told) else ALIKE


@transaction.atomic
def tell(page: SitePage, verdict: bool | None, reach: str = "", agreed_count: int | None = None) -> Effect:
    """None takes an earlier correction back. Without a `reach`, one that changes many records raises NeedsAsking.

    So does one that changes another number of them than the person has agreed to.
    """
    crawler = Crawler.objects.select_for_update().get(pk=page.crawler_id)
    page = SitePage.objects.get(pk=page.pk)
    effect = _effect(crawler, page, verdict, reach)
    if not reach:
        is_restoring = verdict is None
        adds_many = not is_restoring and are_many(len(effect.stories), effect.other_count)
        if adds_many or are_many(len(effect.others), effect.story_count):
            raise NeedsAsking(effect)
        if effect.takes_most_stories and not is_restoring:
            # A site has few stories at first, and its later ones would all be left out.
            effect = _effect(crawler, page, verdict, ALONE)
    elif reach == ALIKE and agreed_count not in (None, effect.count):
        raise NeedsAsking(effect)

    SitePage.objects.filter(pk=page.pk).update(is_story_by_hand=verdict)
    Site.objects.filter(crawler=crawler).update(rule=effect.rule)
    for other in effect.others:
        _refile(other, is_now_story=False)
    for story in effect.stories:
        _refile(story, is_now_story=True)
    if effect.stories and not crawler.paused:
        crawlers.run_soon(crawler)
    return effect


def _effect(crawler: Crawler, page: SitePage, verdict: bool | None, reach: str) -> Effect:
    assert page.signs is not None
    old_rule = crawler.site.rule
    told = [(signs, signs["story"]) for signs in (old_rule or {"pages": []})["pages"]]
    told = [(signs, said) for signs, said in told if signs["place"] != page.signs["place"]]
    if verdict is not None:
        told.append((page.signs | {"alone": reach == ALONE}, verdict))
    rule = learn_rule(told)

    latest = list(fetched(crawler).exclude(pk=page.pk)[:RETOLD_PAGES])
    # A record that was withdrawn by itself must not come back when this correction is taken back.
    withdrawn = set(crawler.records.filter(withdrawn_by_hand=True).values_list("pk", flat=True))
    verdicts = [(page, is_story(page.signs, rule) if verdict is None else verdict)]
    for other in latest:
        assert other.signs is not None
        if other.is_story_by_hand is None and not (other.state == SitePage.STORY and other.row_id in withdrawn):
            is_now = is_story(other.signs, rule)
            if is_now != is_story(other.signs, old_rule):
                verdicts.append((other, is_now))
    stories = [found for found, is_now in verdicts if is_now and found.state != SitePage.STORY]
    # One that waits to be fetched as a story is judged anew when it is.
    others = [found for found, is_now in verdicts if not is_now and found.state == SitePage.STORY]
    story_count = sum(found.state == SitePage.STORY for found in [page, *latest])
    return Effect(rule, stories, others, story_count, len(latest) + 1 - story_count)


def _refile(page: SitePage, is_now_story: bool) -> None:
    """A story that has no record yet needs its page fetched again."""
    record = Record.objects.filter(pk=page.row_id or 0).first()
    if record:
        corrections.set_withdrawn(record, not is_now_story)
    state = SitePage.INDEX
    if is_now_story:
        state = SitePage.STORY if record else SitePage.WAITING
    SitePage.objects.filter(pk=page.pk).update(state=state)
