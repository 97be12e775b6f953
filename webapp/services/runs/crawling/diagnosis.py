"""Says how a crawl went, and why a site gave no story."""

from collections import Counter
from dataclasses import dataclass

from crawlers import FieldmarkError
from crawlers.addresses import host_of
from crawlers.formats import obstacle
from crawlers.formats.html.reader import BOT_WALL
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.site_starts import SectionMissing
from crawlers.source_keys import SourceKeys
from crawlers.sources import FetchError
from crawlers.spider.duplicates import key_of
from crawlers.spider.failures import cause_of
from crawlers.spider.links import PAGE
from crawlers.spider.priority import USUAL_PATIENCE
from webapp.batching import BATCH
from webapp.models import Crawler, Run
from webapp.models.sites import SitePage
from webapp.services.runs.crawling.crawl import Crawl
from webapp.services.runs.crawling.visits import Visit
from webapp.wording import counted

MOVED = "moved"
BLOCKED = "blocked"
BROKEN = "broken"
QUIET = "quiet"

# Fewer new stories than this that cannot be fetched are dead links, which every site has.
LEAST_LOST_STORIES = 3
LEAST_LOST_SECTIONS = 2
MOSTLY_FAILED = "Most pages could not be fetched"
AREA_LOST = "The part of the front page that was pointed at is no longer there. Point at it again in the settings."


@dataclass(frozen=True, slots=True)
class CrawlReport:
    # Not saved yet.
    run: Run
    alarm: str
    retry_after: float | None = None


@dataclass(frozen=True, slots=True)
class EmptyReason:
    """Why a run found no story."""

    kind: str
    message: str
    is_alarm: bool = True


def report_crawl(crawl: Crawl, crawler: Crawler) -> CrawlReport:
    """Report on a crawl that has ended."""
    if crawl.front_error:
        return _report_without_front_page(crawl, crawler, crawl.front_error)
    counts = crawl.counts
    stop = crawl.stop
    failure = _find_missing_section(crawl) or _find_mostly_failed(crawl, crawler)
    reason = failure or _find_lost_area(crawl)
    if not (reason or counts.new or counts.held):
        reason = _explain_empty_run(crawl, crawler)
    if reason and reason.kind == QUIET and not stop:
        failure = _find_empty_section(crawl, crawler)
        reason = failure or reason
    if stop and reason and not reason.is_alarm:
        # A run that was cut short has not shown that the site is quiet.
        reason = None

    alarm = ""
    if reason and reason.is_alarm:
        alarm = reason.message
    elif not crawl.front:
        alarm = crawler.alarm

    run = _make_run(crawl, crawler, "unchanged", _describe(crawl, reason))
    if failure or crawl.has_lost_contact:
        run.status = "failed"
    elif alarm:
        run.status = "attention"
    elif counts.new or counts.changed or counts.doubles or stop:
        run.status = "ok"
    retry_after = stop.retry_after if stop else None
    if retry_after and not counts.new:
        run.empty_reason = BLOCKED
    elif reason and not counts.new:
        run.empty_reason = reason.kind
    return CrawlReport(run, alarm, retry_after)


def _make_run(crawl: Crawl, crawler: Crawler, status: str, message: str) -> Run:
    keys = SourceKeys(crawler.url)
    groups = crawl.counts.failed_pages.to_data()
    failed_pages = [group | {"urls": list(map(keys.strip_link, group["urls"]))} for group in groups]
    return Run(status=status, message=message, failed_pages=failed_pages, **crawl.counts.to_data())


def _describe(crawl: Crawl, reason: EmptyReason | None) -> str:
    counts = crawl.counts
    if reason and reason.kind == QUIET and counts.changed:
        reason = None
    remarks = [reason.message] if reason else []
    if counts.new or not reason:
        remarks.append(f"{counted(counts.new, 'new story', 'new stories')}.")
    if counts.changed:
        remarks.append(f"{counted(counts.changed, 'story', 'stories')} changed.")
    if counts.doubles:
        remarks.append(f"Marked as gone: {counted(counts.doubles, 'record')} whose story another record has in full.")
    if crawl.site.section and not (reason and reason.is_alarm):
        remarks.append(f"Only the section {crawl.site.shown_section} is followed.")
    if crawl.has_just_moved:
        remarks.append(f"The site has moved to {crawl.bounds.home}, and Fieldmark has followed it.")
    if counts.errors.total() and not remarks[0].startswith(MOSTLY_FAILED):
        remarks.append(f"{counted(counts.errors.total(), 'page')} could not be fetched.")
    if crawl.stop:
        remarks.append(f"{crawl.stop} The next run goes on from there.")
    return " ".join(remarks)


def _report_without_front_page(crawl: Crawl, crawler: Crawler, error: FieldmarkError) -> CrawlReport:
    kind = "unreadable"
    retry_after = None
    if isinstance(error, FetchError):
        kind = error.kind
        retry_after = error.retry_after
    elif isinstance(error, SectionMissing):
        kind = "not_found"
    if kind == "robots":
        crawl.counts.refused += 1
    else:
        crawl.counts.add_failure(crawl.bounds.home, kind, str(error))

    if kind in ("robots", "forbidden"):
        reason = EmptyReason(BLOCKED, f"Fieldmark is blocked. {error}")
    elif kind == "unreadable":
        reason = EmptyReason(BROKEN, f"The site seems broken: its front page cannot be read. {error}")
    elif kind == "busy":
        reason = EmptyReason(BLOCKED, str(error), is_alarm=False)
    else:
        reason = EmptyReason(BROKEN, str(error), is_alarm=False)

    run = _make_run(crawl, crawler, "failed", reason.message)
    run.empty_reason = reason.kind
    if isinstance(error, SectionMissing):
        return CrawlReport(run, reason.message)
    if not reason.is_alarm:
        return CrawlReport(run, crawler.alarm, retry_after)
    run.status = "attention"
    return CrawlReport(run, reason.message, retry_after)


def _find_missing_section(crawl: Crawl) -> EmptyReason | None:
    """Explain a section whose page is missing, unless it never had one and there are stories under its address."""
    section = crawl.opened.section
    error = crawl.opened.error
    if not (section and error) or crawl.counts.new:
        return None
    pages = crawl.frontier.pages
    had_page = pages.filter(key=key_of(section.missing_url), state=SitePage.INDEX).exists()
    stories = pages.filter(state__in=(SitePage.STORY, SitePage.OLD)).values_list("url", flat=True)
    if not had_page and any(map(section.contains, stories.iterator())):
        return None
    if isinstance(error, SectionMissing):
        return EmptyReason(BROKEN, str(error))
    return EmptyReason(BROKEN, f"The section {crawl.site.shown_section} could not be fetched. {error}")


def _find_empty_section(crawl: Crawl, crawler: Crawler) -> EmptyReason | None:
    if not crawl.site.section or crawl.site.max_days or crawler.record_count or crawler.held_count:
        return None
    advice = "Check its address in a browser. If it has stories, say under Pages which they are."
    return EmptyReason(BROKEN, f"No story was found in the section {crawl.site.shown_section}. {advice}")


def _find_mostly_failed(crawl: Crawl, crawler: Crawler) -> EmptyReason | None:
    counts = crawl.counts
    if not counts.failed_pages.outweigh(counts.fetched, were_most_before=crawler.alarm.startswith(MOSTLY_FAILED)):
        return None
    failed = counts.errors.total()
    [(kind, count)] = counts.errors.most_common(1)
    message = (
        f"{MOSTLY_FAILED}: {failed:,} of {failed + counts.fetched:,}. {cause_of(kind)} ({counted(count, 'page')}). "
        "The next run tries them again."
    )
    return EmptyReason(BLOCKED if kind in ("forbidden", "busy") else BROKEN, message)


def _find_lost_area(crawl: Crawl) -> EmptyReason | None:
    front = crawl.front
    if crawl.site.area and front and front.fetched and front.contents.area_links is None:
        return EmptyReason(BROKEN, AREA_LOST)
    return None


def _explain_empty_run(crawl: Crawl, crawler: Crawler) -> EmptyReason:
    front = crawl.front
    if front:
        fault = _find_dead_end(crawl, front) or _find_lost_stories(crawl, front, crawler) or _find_lost_sections(crawl)
        if fault:
            return fault
    if crawl.has_just_moved:
        return EmptyReason(MOVED, "No new stories were found at the site's new address.", is_alarm=False)
    if crawler.record_count:
        followed = "section" if crawl.site.section else "site"
        return EmptyReason(QUIET, f"The {followed} is quiet: it has no new stories.", is_alarm=False)
    advice = "If the site has some, say which of its pages are stories, or widen the limits."
    return EmptyReason(QUIET, f"No stories were found. {advice}", is_alarm=False)


def _find_dead_end(crawl: Crawl, front: Visit) -> EmptyReason | None:
    """Explain a front page that links to no other page of its site."""
    links = front.contents.links
    if not front.fetched or any(crawl.bounds.is_inside(link.url) and link.url != front.page.url for link in links):
        return None
    try:
        cause = obstacle(FetchedDocument.of(front.fetched).document)
    except FieldmarkError as error:
        cause = str(error)
    if cause == BOT_WALL:
        return EmptyReason(BLOCKED, BOT_WALL)
    if cause:
        return EmptyReason(BROKEN, cause)
    other_hosts = Counter(host_of(link.url) for link in links if not crawl.bounds.is_inside(link.url))
    if other_hosts:
        [(host, _)] = other_hosts.most_common(1)
        message = f"The site seems to have moved: it links only to others, such as {host}. If so, change its address."
        return EmptyReason(MOVED, message)
    return EmptyReason(BROKEN, "The site seems broken: its front page has no links. Check the address in a browser.")


def _find_lost_stories(crawl: Crawl, front: Visit, crawler: Crawler) -> EmptyReason | None:
    lost = crawl.counts.lost_stories
    if lost.total() < LEAST_LOST_STORIES:
        lost = _count_failing_links(crawl, front, crawler)
    if not lost:
        return None
    [(kind, _)] = lost.most_common(1)
    if kind == "robots":
        cause = "the site's robots.txt keeps it from the stories. Ask the site to allow Fieldmark."
        return EmptyReason(BLOCKED, f"Fieldmark is blocked: {cause}")
    if kind in ("forbidden", "busy"):
        cause = "the site refuses to give its stories. Ask its owner for access."
        return EmptyReason(BLOCKED, f"Fieldmark is blocked: {cause}")
    return EmptyReason(BROKEN, "The site seems broken: its stories cannot be fetched. Check some of them in a browser.")


def _count_failing_links(crawl: Crawl, front: Visit, crawler: Crawler) -> Counter[str]:
    """Count the front page's links that have failed, by kind of error, if they are enough for an alarm.

    Earlier runs' failures count too, so that the alarm lasts while the trouble does.
    """
    linked = crawl.frontier.pages.filter(key__in=list(front.links)[:BATCH], role=PAGE, depth__gt=0)
    failed = linked.exclude(error="")
    least = linked.filter(state=SitePage.STORY).count() + 1
    if crawler.record_count:
        # Only links that look like stories count, since a working site may well keep crawlers from its other pages.
        failed = failed.exclude(patience=USUAL_PATIENCE)
        least = 1 if crawler.alarm else max(least, LEAST_LOST_STORIES)
    errors = Counter(failed.values_list("error", flat=True))
    if errors.total() < least:
        return Counter()
    return errors


def _find_lost_sections(crawl: Crawl) -> EmptyReason | None:
    sections = crawl.frontier.pages.filter(state=SitePage.INDEX, role=PAGE, depth=1, is_archive=False)
    failing = sections.exclude(error__in=("", "not_found", "robots")).count()
    if failing < LEAST_LOST_SECTIONS or failing <= sections.count() / 2:
        return None
    message = "The site seems broken: most of its sections cannot be fetched. Check them in a browser."
    return EmptyReason(BROKEN, message)
