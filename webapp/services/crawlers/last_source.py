"""Does to the source as it was last fetched what the next run would do, so that an edit takes effect at once."""

from dataclasses import replace

from crawlers.gathering.gatherer import FetchedDocument
from webapp.models import Crawler
from webapp.services.captures import captures
from webapp.services.runs import plans, store


def sheet(crawler: Crawler) -> FetchedDocument:
    """Dated when the source last gave it, since what a calendar holds depends on the day."""
    fetched = captures.fetched_of(crawler.captures.filter(is_source=True).latest("pk"))
    return FetchedDocument.of(
        replace(fetched, fetched_at=max(fetched.fetched_at, crawler.seen_at or fetched.fetched_at))
    )


def take_in(crawler_id: int, overrules_alarm: bool) -> None:
    """Publish the rows that the marks now find, and unlist those that they do not. Call it in a transaction."""
    crawler = Crawler.objects.get(pk=crawler_id)
    first, extractor = sheet(crawler), store.current_extractor(crawler)
    plan = plans.plan_stored_source(crawler, extractor, first)
    assert plan.health
    if plan.health.is_suspended and overrules_alarm:
        # Without a history, the source as it is becomes the usual.
        crawler.history = []
        store.write_plan(crawler, plans.plan_stored_source(crawler, extractor, first))
    elif plan.health.is_suspended != crawler.is_suspended:
        store.write_plan(crawler, plan)
    elif crawler.is_suspended:
        return
    elif extractor.next_link:
        # Its health is a matter of all its pages.
        store.write_plan(crawler, replace(plan, health=None))
    else:
        # No run has taken place, so the history gains nothing.
        store.write_plan(crawler, replace(plan, health=replace(plan.health, vitals=None)))
