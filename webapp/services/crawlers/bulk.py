"""One change to many crawlers. Each function tells how many it changed."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, QuerySet, Sum

from crawlers.schedule import Schedule
from webapp.models import Capture, Crawler, Run, Tag
from webapp.services.crawlers import crawlers, removal


@transaction.atomic
def pause(chosen: QuerySet[Crawler]) -> int:
    return chosen.filter(paused=False).update(paused=True, next_run_at=None)


@transaction.atomic
def resume(chosen: QuerySet[Crawler]) -> int:
    paused = list(chosen.filter(paused=True).select_for_update())
    for crawler in paused:
        crawlers.set_paused(crawler, False)
    return len(paused)


@transaction.atomic
def set_schedule(chosen: QuerySet[Crawler], schedule: Schedule) -> int:
    columns = {"every": schedule.every, "at": schedule.at, "on": schedule.on}
    retimed = list(chosen.exclude(**columns).select_for_update())
    chosen.update(**columns)
    for crawler in retimed:
        crawler.every, crawler.at, crawler.on = schedule.every, schedule.at, schedule.on
        crawlers.reschedule(crawler)
    return len(retimed)


@transaction.atomic
def retag(chosen: QuerySet[Crawler], added: Sequence[str], removed: Sequence[str]) -> int:
    count = 0
    for crawler in chosen.prefetch_related("tags"):
        names = {tag.name for tag in crawler.tags.all()}
        if (wanted := (names | set(added)) - set(removed)) != names:
            crawlers.set_tags(crawler, wanted)
            count += 1
    return count


def tags_of(chosen: QuerySet[Crawler]) -> list[str]:
    return sorted(set(Tag.objects.filter(crawlers__in=chosen).values_list("name", flat=True)))


def what_goes_with(chosen: QuerySet[Crawler]) -> dict[str, int]:
    return chosen.aggregate(records=Sum("record_count"), held=Sum("held_count"), secrets=Count("secret")) | {
        "copies": Capture.objects.filter(crawler__in=chosen).count(),
        "runs": Run.objects.filter(crawler__in=chosen).count(),
    }


def remove(chosen: QuerySet[Crawler]) -> int:
    doomed = list(chosen.only("pk"))
    removal.remove(*doomed)
    return len(doomed)
