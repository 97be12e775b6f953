"""What the news sites have given lately, taken together."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from django.db.models import OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import TruncDate
from django.utils.timezone import localdate, now

from webapp.models import Crawler, Run

# The most new stories in each class of the histogram, but for the last.
CLASS_ENDS = (0, 2, 5, 10, 20, 50, 100, 500)
CHARTED_DAYS = 30


@dataclass(frozen=True, slots=True)
class Harvest:
    sites: int
    stories: int
    # How many sites gave each number of new stories.
    histogram: list[tuple[str, int]]
    # Those that gave none, each with `why` and `drought` from its last run.
    barren: QuerySet[Crawler]


def harvest(days: int) -> Harvest:
    recent = Q(runs__started_at__gte=now() - timedelta(days=days))
    sites = Crawler.objects.filter(kind=Crawler.SITE).annotate(gained=Sum("runs__new", filter=recent, default=0))
    gains = list(sites.values_list("gained", flat=True))
    classes = Counter(bisect_left(CLASS_ENDS, gain) for gain in gains)
    last = Run.objects.filter(crawler=OuterRef("pk")).order_by("-pk")
    barren = sites.filter(gained=0).only("name", "url", "last_run_at")
    barren = barren.annotate(why=Subquery(last.values("message")[:1]), drought=Subquery(last.values("drought")[:1]))
    histogram = [(label, classes[number]) for number, label in enumerate(_class_labels())]
    return Harvest(len(gains), sum(gains), histogram, barren.order_by("drought", "name"))


def _class_labels() -> list[str]:
    ranges = (f"{start + 1}–{end}" for start, end in pairwise(CLASS_ENDS))
    return ["0", *ranges, f">{CLASS_ENDS[-1]}"]


def by_day() -> list[tuple[date, int]]:
    days = [localdate() - timedelta(days=back) for back in reversed(range(CHARTED_DAYS))]
    sites = Crawler.objects.filter(kind=Crawler.SITE)
    runs = Run.objects.filter(crawler__in=sites, started_at__gte=now() - timedelta(days=CHARTED_DAYS))
    totals = dict(runs.annotate(day=TruncDate("started_at")).values_list("day").annotate(total=Sum("new")))
    return [(day, totals.get(day, 0)) for day in days]
