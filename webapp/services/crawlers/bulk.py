"""One change to many crawlers. Each function tells how many it changed."""

from collections.abc import Callable, Sequence

from django.db.models import Count, QuerySet, Sum

from crawlers.schedule import Schedule
from webapp.batching import REQUEST_SECONDS, Budget, batches, short_transaction
from webapp.models import Capture, Crawler, Run, Tag
from webapp.models.studies import StudyStory
from webapp.services.crawlers import crawlers, removal
from webapp.services.runs import resending, store

CRAWLERS_A_TRANSACTION = 20


def pause(chosen: QuerySet[Crawler]) -> int:
    return _change_each(chosen.filter(paused=False), lambda crawler: crawlers.set_paused(crawler, True))


def resume(chosen: QuerySet[Crawler]) -> int:
    return _change_each(chosen.filter(paused=True), lambda crawler: crawlers.set_paused(crawler, False))


def set_schedule(chosen: QuerySet[Crawler], schedule: Schedule) -> int:
    columns = {"every": schedule.every, "at": schedule.at, "on": schedule.on}

    def retime(crawler: Crawler) -> None:
        store.update_crawler(crawler, columns)
        crawlers.reschedule(crawler)

    return _change_each(chosen.exclude(**columns), retime)


def retag(chosen: QuerySet[Crawler], added: Sequence[str], removed: Sequence[str]) -> int:
    def names_of(crawler: Crawler) -> set[str]:
        return {tag.name for tag in crawler.tags.all()}

    def wanted(crawler: Crawler) -> set[str]:
        return (names_of(crawler) | set(added)) - set(removed)

    tagged = chosen.only("pk").prefetch_related("tags")
    differing = chosen.filter(pk__in=[crawler.pk for crawler in tagged if wanted(crawler) != names_of(crawler)])
    count = _change_each(differing, lambda crawler: crawlers.set_tags(crawler, wanted(crawler)))
    resending.carry_on(Budget(REQUEST_SECONDS))
    return count


def _change_each(chosen: QuerySet[Crawler], change: Callable[[Crawler], None]) -> int:
    """Change the crawlers a few at a time, each locked, and return how many there were."""
    count = 0
    for keys in batches(list(chosen.order_by("pk").values_list("pk", flat=True)), CRAWLERS_A_TRANSACTION):
        with short_transaction():
            for crawler in Crawler.objects.filter(pk__in=keys).order_by("pk").select_for_update(no_key=True):
                change(crawler)
                count += 1
    return count


def tags_of(chosen: QuerySet[Crawler]) -> list[str]:
    return sorted(set(Tag.objects.filter(crawlers__in=chosen).values_list("name", flat=True)))


def what_goes_with(chosen: QuerySet[Crawler]) -> dict[str, int]:
    """Count what would be removed with these crawlers."""
    counts = chosen.aggregate(records=Sum("record_count"), held=Sum("held_count"), secrets=Count("secret"))
    counts["captures"] = Capture.objects.filter(crawler__in=chosen).count()
    counts["runs"] = Run.objects.filter(crawler__in=chosen).count()
    answered = StudyStory.objects.filter(crawler__in=chosen, assignments__finished_at__isnull=False)
    counts["answered"] = answered.values("row").distinct().count()
    return counts


def remove(chosen: QuerySet[Crawler]) -> int:
    found = list(chosen.only("pk"))
    removal.remove(*found)
    return len(found)
