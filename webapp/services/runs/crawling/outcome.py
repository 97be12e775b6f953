"""Runs a crawl, and says how it went."""

from collections.abc import Callable
from dataclasses import dataclass

from crawlers import FieldmarkError
from crawlers.addresses import host_of
from crawlers.sources import FetchError
from crawlers.spider.counts import CrawlCounts
from webapp.models import Crawler, Run
from webapp.services.runs.crawling import droughts
from webapp.services.runs.crawling.crawl import Crawl
from webapp.services.runs.crawling.droughts import BLOCKED, BROKEN, Drought
from webapp.services.runs.crawling.watch import Stop, Watch
from webapp.services.runs.leases import Lease
from webapp.wording import counted


@dataclass(frozen=True, slots=True)
class Outcome:
    # Not saved yet.
    run: Run
    alarm: str
    retry_after: float | None = None


def crawl(lease: Lease, crawler: Crawler, lost: Callable[[], Exception]) -> Outcome:
    """`lost` makes the error to raise once the lease is gone."""
    counts = CrawlCounts()
    watch = Watch(lease, crawler, counts, lost)
    walk, stop = Crawl(crawler, counts, watch), None
    earlier_hosts = walk.bounds.hosts
    try:
        walk.run()
    except Stop as stopped:
        stop = stopped
    except FieldmarkError as error:
        # Raises in its turn if the error was the loss of the lease.
        watch.crawler()
        return _without_front_page(crawler, counts, error)
    has_just_moved = host_of(walk.bounds.home) not in earlier_hosts
    drought = droughts.lost_area(walk)
    if not (drought or counts.new or counts.held):
        drought = droughts.explain(walk, watch.crawler(), has_just_moved)
    # A run that was cut short has not shown that the site is quiet.
    is_open = stop is not None and (drought is None or not drought.is_alarm)
    errors = counts.errors.total()
    remarks = [
        drought.message if drought and not is_open else f"{counted(counts.new, 'new story', 'new stories')}.",
        f"The site has moved to {walk.bounds.home}, and Fieldmark has followed it." * has_just_moved,
        f"{counted(errors, 'page')} could not be fetched." * bool(errors),
        f"{stop} The next run goes on from there." * bool(stop),
    ]
    alarm = drought.message if drought and drought.is_alarm else "" if walk.front else crawler.alarm
    status = "attention" if alarm else "ok" if counts.new or stop else "unchanged"
    run = Run(status=status, message=" ".join(filter(None, remarks)), **counts.to_data())
    run.drought = drought.kind if drought and not (counts.new or is_open) else ""
    if stop and stop.retry_after and not counts.new:
        run.drought = BLOCKED
    return Outcome(run, alarm, stop.retry_after if stop else None)


def _without_front_page(crawler: Crawler, counts: CrawlCounts, error: FieldmarkError) -> Outcome:
    kind = error.kind if isinstance(error, FetchError) else "unreadable"
    if kind == "robots":
        counts.refused += 1
    else:
        counts.errors[kind] += 1
    if kind in ("robots", "forbidden"):
        drought = Drought(BLOCKED, f"Fieldmark is blocked. {error}")
    elif kind == "unreadable":
        drought = Drought(BROKEN, f"The site seems broken: its front page cannot be read. {error}")
    else:
        drought = Drought(BLOCKED if kind == "busy" else BROKEN, str(error), is_alarm=False)
    status, alarm = ("attention", drought.message) if drought.is_alarm else ("failed", crawler.alarm)
    run = Run(status=status, message=drought.message, drought=drought.kind, **counts.to_data())
    return Outcome(run, alarm, error.retry_after if isinstance(error, FetchError) else None)
