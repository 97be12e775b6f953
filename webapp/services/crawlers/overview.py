"""Finding crawlers, and ordering them by how much they need a person."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Case, Count, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Lower

from webapp.models import Crawler, Run, Tag
from webapp.models.crawlers import FAILURES_TO_BE_DOWN

RECENT_RUNS = 20
MOST_WORDS = 10

# As `Crawler.state`, except that a run under way changes nothing, so that a crawler does not jump about in the list.
_ACTIVE = Q(paused=False)
_DOWN = Q(failures__gte=FAILURES_TO_BE_DOWN)
_FAILED = _ACTIVE & _DOWN
_ATTENTION = _ACTIVE & ~_DOWN & ~Q(alarm="")
_CALM = _ACTIVE & ~_DOWN & Q(alarm="")
_HELD = Q(held_count__gt=0)
STATES = {
    "needs": ("Needs a person", _FAILED | _ATTENTION | _HELD),
    "failed": ("Failed", _FAILED),
    "attention": ("Needs a look", _ATTENTION),
    "held": ("Has rows to review", _HELD),
    "retrying": ("Retrying", _CALM & ~Q(error="")),
    "ok": ("Working", _CALM & Q(error="")),
    "paused": ("Paused", Q(paused=True)),
}


@dataclass(frozen=True, slots=True)
class CrawlerFilter:
    words: str = ""
    state: str = ""
    tag: int | None = None


@dataclass(frozen=True, slots=True)
class RecentRun:
    status: str
    # New and changed records.
    records: int


def matching(wanted: CrawlerFilter) -> QuerySet[Crawler]:
    found = Crawler.objects.all()
    if wanted.state:
        _, condition = STATES[wanted.state]
        found = found.filter(condition)
    if wanted.tag is not None:
        found = found.filter(tags=wanted.tag)
    for word in map(re.escape, wanted.words.split()[:MOST_WORDS]):
        # On SQLite, icontains folds the case of ASCII letters only.
        tagged = Crawler.tags.through.objects.filter(tag__in=Tag.objects.filter(name__iregex=word))
        found = found.filter(Q(name__iregex=word) | Q(url__iregex=word) | Q(pk__in=tagged.values("crawler")))
    return found


def by_need(crawlers: QuerySet[Crawler]) -> QuerySet[Crawler]:
    need = Case(When(_FAILED, then=0), When(_ATTENTION, then=1), When(_HELD, then=2), default=3)
    shown = ("name", "url", "paused", "leased_until", "last_run_at", "next_run_at", "failures", "error", "alarm")
    return crawlers.order_by(need, Lower("name"), "pk").only(*shown, "notice", "record_count", "held_count")


def counts() -> dict[str, int]:
    """Count the crawlers in each state. Aliases are prefixed because "paused" is a column too."""
    states = {f"in_{name}": Count("pk", filter=condition) for name, (_, condition) in STATES.items()}
    found = Crawler.objects.aggregate(in_all=Count("pk"), in_sites=Count("pk", filter=Q(kind=Crawler.SITE)), **states)
    return {name.removeprefix("in_"): count for name, count in found.items()}


def tags_in_use() -> QuerySet[Tag]:
    return Tag.objects.filter(pk__in=Crawler.tags.through.objects.values("tag")).order_by("name")


def recent_runs(crawler_ids: Sequence[int]) -> dict[int, list[RecentRun]]:
    """List each crawler's last runs, oldest first. It finds where they begin, so that older ones are never read."""
    newest = Run.objects.filter(crawler=OuterRef("pk")).order_by("-pk").values("pk")
    crawlers = Crawler.objects.filter(pk__in=crawler_ids)
    starts = crawlers.annotate(start=Subquery(newest[RECENT_RUNS - 1 : RECENT_RUNS])).values_list("pk", "start")
    ranges = [Q(crawler=pk, pk__gte=start or 0) for pk, start in starts]
    if not ranges:
        return {}
    runs = Run.objects.filter(Q(*ranges, _connector=Q.OR))
    found = defaultdict(list)
    for _, crawler_id, status, new, changed in sorted(runs.values_list("pk", "crawler", "status", "new", "changed")):
        found[crawler_id].append(RecentRun(status, new + changed))
    return found
