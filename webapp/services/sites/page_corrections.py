"""A person's corrections to which of a site's pages are stories. From them the site learns a rule for the rest."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from crawlers.stories import Rule, Signs, is_story, learn_rule
from webapp.batching import batches
from webapp.models import Crawler, Record
from webapp.models.sites import Site, SitePage
from webapp.services.crawlers import corrections, crawlers
from webapp.services.crawlers.outlook import are_many

# A new rule is tried on so many of the latest pages. Older ones stay as they are.
REJUDGED_PAGES = 2_000
# How far a correction reaches: to that page only, or to all that are like it.
ALONE = "alone"
ALIKE = "alike"


@dataclass(frozen=True, slots=True)
class CorrectionEffect:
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
        """If so, nothing sets the corrected page apart from the site's ordinary stories."""
        return 2 * len(self.others) > self.story_count


class NeedsConfirming(Exception):
    """The correction was not made, since it would change many records."""

    def __init__(self, effect: CorrectionEffect) -> None:
        self.effect = effect


def fetched(crawler: Crawler) -> QuerySet[SitePage]:
    return crawler.pages.filter(signs__isnull=False).order_by("-fetched_at", "-pk")


def reach_of(page: SitePage) -> str:
    """Return how far the page's present correction reaches."""
    place = (page.signs or {}).get("place")
    for signs in _corrected_pages(page.crawler.site.rule):
        if signs["place"] == place and signs.get("alone"):
            return ALONE
    return ALIKE


def correct(page: SitePage, verdict: bool | None, reach: str = "", agreed_count: int | None = None) -> CorrectionEffect:
    """Say whether a page is a story, or with None take that back, and judge the site's other pages again.

    Without a `reach`, a correction that changes many records raises NeedsConfirming. So does one that changes another
    number of them than the person has agreed to.
    """
    while True:
        page = SitePage.objects.select_related("crawler__site").get(pk=page.pk)
        effect = _allowed_effect(page, verdict, reach, agreed_count)
        if _store(page, verdict, effect):
            return effect


def _allowed_effect(page: SitePage, verdict: bool | None, reach: str, agreed_count: int | None) -> CorrectionEffect:
    effect = _effect(page, verdict, reach)
    if reach == ALIKE and agreed_count not in (None, effect.count):
        raise NeedsConfirming(effect)
    if reach:
        return effect
    is_taken_back = verdict is None
    adds_many = not is_taken_back and are_many(len(effect.stories), effect.other_count)
    if adds_many or are_many(len(effect.others), effect.story_count):
        raise NeedsConfirming(effect)
    if effect.takes_most_stories and not is_taken_back:
        # A site has few stories at first, and its later ones would all be left out.
        return _effect(page, verdict, ALONE)
    return effect


def _effect(page: SitePage, verdict: bool | None, reach: str) -> CorrectionEffect:
    assert page.signs is not None
    crawler = page.crawler
    old_rule = crawler.site.rule
    verdicts = [
        (signs, signs["story"]) for signs in _corrected_pages(old_rule) if signs["place"] != page.signs["place"]
    ]
    if verdict is not None:
        verdicts.append((page.signs | {"alone": reach == ALONE}, verdict))
    rule = learn_rule(verdicts)
    if verdict is None:
        verdict = is_story(page.signs, rule)

    latest = list(fetched(crawler).exclude(pk=page.pk)[:REJUDGED_PAGES])
    withdrawn = set(crawler.records.filter(withdrawn_by_hand=True).values_list("pk", flat=True))
    judged = [(page, verdict)]
    for other in latest:
        assert other.signs is not None
        # A record that was withdrawn by itself must not come back when this correction is taken back.
        is_withdrawn_story = other.state == SitePage.STORY and other.row_id in withdrawn
        if other.is_story_by_hand is not None or is_withdrawn_story:
            continue
        is_now_story = is_story(other.signs, rule)
        if is_now_story != is_story(other.signs, old_rule):
            judged.append((other, is_now_story))
    stories = [found for found, is_now_story in judged if is_now_story and found.state != SitePage.STORY]
    # One that waits to be fetched as a story is judged anew when it is.
    others = [found for found, is_now_story in judged if not is_now_story and found.state == SitePage.STORY]
    story_count = sum(found.state == SitePage.STORY for found in [page, *latest])
    return CorrectionEffect(rule, stories, others, story_count, len(latest) + 1 - story_count)


def _corrected_pages(rule: Rule | None) -> list[Signs]:
    if not rule:
        return []
    return list(rule["pages"])


@transaction.atomic
def _store(page: SitePage, verdict: bool | None, effect: CorrectionEffect) -> bool:
    """Write a correction, unless someone else has made one since it was worked out."""
    crawler = Crawler.objects.select_for_update(no_key=True).get(pk=page.crawler_id)
    if crawler.site.rule != page.crawler.site.rule:
        return False
    SitePage.objects.filter(pk=page.pk).update(is_story_by_hand=verdict)
    Site.objects.filter(crawler=crawler).update(rule=effect.rule)
    for ids in batches([other.pk for other in effect.others]):
        pages = SitePage.objects.filter(pk__in=ids)
        corrections.set_stories_withdrawn(crawler, Record.objects.filter(pk__in=pages.values("row")), True)
        pages.update(state=SitePage.INDEX)
    for ids in batches([story.pk for story in effect.stories]):
        pages = SitePage.objects.filter(pk__in=ids)
        corrections.set_stories_withdrawn(crawler, Record.objects.filter(pk__in=pages.values("row")), False)
        # A story that has no record yet needs its page fetched again.
        pages.update(state=SitePage.WAITING)
        pages.filter(row__record__isnull=False).update(state=SitePage.STORY)
    if effect.stories and not crawler.paused:
        crawlers.run_soon(crawler)
    return True
