"""Reads a crawler's JavaScript page by a direct request where there is one, and keeps which way it is read.

The decisions are taken in `crawlers/direct/`, which is slow to load and so is imported where it is used.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from django.utils.timezone import now

from crawlers import Extractor, FieldmarkError
from crawlers.digests import digest
from crawlers.direct.doubts import InDoubt, MarksOutdated, Rebuilt
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.serialization import from_data, to_data
from crawlers.sources import FetchError, Session, Source
from crawlers.sources.browser.rendered import Rendered
from crawlers.values.locales import load_time_zone
from webapp.models import Crawler, Workspace
from webapp.sealing import seal, unseal
from webapp.services.captures import captures
from webapp.services.runs import slots, store
from webapp.services.runs.store import Plan
from webapp.services.sources import sources

if TYPE_CHECKING:
    from crawlers.direct.series import RequestSeries
    from crawlers.direct.ways import Way

KEPT_CRAWLERS = 128
HTML = "text/html; charset=utf-8"


def way_of(crawler: Crawler) -> Way | None:
    """Return what is known of a JavaScript page, unless its crawler has been changed since."""
    if not crawler.way:
        return None
    way = _parse(crawler.way)
    if way is None or way.key != _key_of(crawler, crawler.version.number):
        return None
    return way


def is_due(crawler: Crawler) -> bool:
    """Whether the crawler's next rendering is looked into, even if it has not changed."""
    way = way_of(crawler)
    return bool(crawler.way) and (way is None or way.request is not None or way.is_due(now()))


def fetch_directly(crawler: Crawler, way: Way, session: Session) -> Rebuilt:
    """Make the direct request, and give the page as it would be rendered. Or raise InDoubt."""
    from crawlers.direct.proof import describe_failure
    from crawlers.direct.series import send_through

    assert way.request
    try:
        html = way.request.rebuild_page(partial(send_through, session), _clock_of(crawler))
    except FieldmarkError as error:
        # The browser would only ask the same host again.
        if isinstance(error, FetchError) and error.retry_after is not None:
            raise
        # Only a rendering that succeeds stores this, since else the whole site may be down.
        crawler.way = _stored(replace(way, refusals=way.refusals + 1))
        raise InDoubt(describe_failure(error)) from None
    if way.refusals:
        _keep(crawler, replace(way, refusals=0))
    # The first page that is rebuilt has other bytes than the rendering, though it says the same.
    is_unchanged = (crawler.digest, digest(html)) == (way.rendering_digest, way.page_digest)
    data = html.encode(errors="replace")
    return Rebuilt(way.request.page_url, data, HTML, "", "", is_unchanged, now(), crawler.moved_to)


def kept_extractor(crawler: Crawler) -> Extractor:
    """Return the extractor of the crawler's last run in this process, which need not cut the same cells again."""
    return _load_extractor(crawler.pk, crawler.version.patterns, crawler.zone_name, json.dumps(crawler.settled))


@lru_cache(maxsize=KEPT_CRAWLERS)
def _load_extractor(crawler_id: int, patterns: str, zone_name: str, settled: str) -> Extractor:
    """Each crawler has its own, so that its lease keeps two threads from using one."""
    return Extractor.from_json(patterns).resumed(zone_name, json.loads(settled))


def pass_over_check(crawler: Crawler, way: Way, outcome: Exception) -> Way:
    """Go on with the direct request after a check whose rendering was of no use. Or raise what was wrong with that."""
    moment = _clock_of(crawler)
    if isinstance(outcome, MarksOutdated):
        return _keep(crawler, way.after_redesign(moment))
    is_page_gone = isinstance(outcome, FetchError) and outcome.kind in ("not_found", "robots")
    if is_page_gone or not way.may_go_unchecked(moment):
        raise outcome
    return _keep(crawler, way.postponed(moment, str(outcome)))


def review(crawler: Crawler, plan: Plan, is_suspended: bool) -> None:
    """Let the plan of a run note which way its page is read from now on. Raise MarksOutdated if it must be dropped."""
    source = plan.source
    if source is None or isinstance(source.fetched, Rebuilt):
        return
    way = way_of(crawler)
    rendered = source.fetched
    if not isinstance(rendered, Rendered) or not _may_drop_browser(crawler.source):
        if crawler.way:
            plan.columns["way"] = ""
        return
    if way and way.request:
        from crawlers.direct.ways import refuse_redesign

        refuse_redesign(way, rendered, source.visible_text, _clock_of(crawler), is_suspended)
    if is_suspended:
        plan.columns["way"] = ""
    elif plan.repair or not crawler.way or is_due(crawler):
        extractor = store.current_extractor(crawler)
        number = crawler.version.number
        if plan.repair:
            extractor = plan.repair.extractor.resumed(crawler.zone_name, crawler.settled)
            number += 1
        candidates = _candidates_in(source, crawler.source, crawler.zone_name)
        with slots.for_long_work():
            plan.columns["way"] = _stored(_choose(crawler, number, candidates, extractor, source))


def first_way(crawler: Crawler, extractor: Extractor, first: FetchedDocument, page_requests: str) -> str:
    """Find the way of a crawler that is not saved yet. `page_requests` are a draft's, whose capture has none."""
    if not _may_drop_browser(crawler.source):
        return ""
    if page_requests:
        from crawlers.direct.series import RequestSeries

        candidates = from_data(list[RequestSeries], unseal(page_requests) or [])
    elif isinstance(first.fetched, Rendered):
        candidates = _candidates_in(first, crawler.source, crawler.zone_name)
    else:
        return ""
    way = _choose(crawler, 1, candidates, extractor.resumed(crawler.zone_name, {}), first)
    if way.request is None and page_requests:
        # The data may have changed while the page was being marked.
        way = replace(way, due_at=way.checked_at)
    return _stored(way)


def page_requests_of(first: FetchedDocument, source: Source) -> str:
    """Give what a draft keeps of the requests that its page has just made."""
    if not isinstance(first.fetched, Rendered):
        return ""
    if first.warning:
        return seal([])
    return seal(to_data(_candidates_in(first, source, Workspace.get().timezone)))


def _candidates_in(first: FetchedDocument, source: Source, zone_name: str) -> list[RequestSeries]:
    from crawlers.direct.candidates import find_candidates

    assert isinstance(first.fetched, Rendered)
    moment = first.fetched.fetched_at.astimezone(load_time_zone(zone_name))
    loads_more = any(step.is_repeated for step in source.steps)
    return find_candidates(first.document, first.fetched.exchanges, moment, loads_more)


def _keep(crawler: Crawler, way: Way) -> Way:
    crawler.way = _stored(way)
    Crawler.objects.filter(pk=crawler.pk, lease=crawler.lease).update(way=crawler.way)
    return way


def _stored(way: Way) -> str:
    return seal(to_data(way))


def _clock_of(crawler: Crawler) -> datetime:
    return now().astimezone(load_time_zone(crawler.zone_name))


def _choose(
    crawler: Crawler, number: int, candidates: Sequence[RequestSeries], extractor: Extractor, source: FetchedDocument
) -> Way:
    from crawlers.direct.series import send_through
    from crawlers.direct.ways import choose_way, without_request

    earlier = _parse(crawler.way) if crawler.way else None
    key = _key_of(crawler, number)
    # A request that has failed may have more of the list. If it fails the next day too, the page does without it.
    if source.warning and not (earlier and (earlier.request or earlier.reason == source.warning)):
        return without_request(key, source.warning, _clock_of(crawler))
    # A session of its own has none of the cookies that the browser was given, and nor will later runs.
    with sources.open_session(crawler.source, crawler.zone_name, slots.given_up) as session:
        send = partial(send_through, session)
        way = choose_way(earlier, key, candidates, extractor, source.document, send, _clock_of(crawler))
    return replace(way, rendering_digest=captures.digest_of(source.fetched.data))


def _may_drop_browser(source: Source) -> bool:
    return source.browser is None and source.months == 1


def _key_of(crawler: Crawler, version_number: int) -> str:
    source = crawler.source.on(_clock_of(crawler).date())
    return digest(json.dumps([version_number, crawler.zone_name, to_data(source)]))


@lru_cache(maxsize=KEPT_CRAWLERS)
def _parse(text: str) -> Way | None:
    """None if the installation's key is another by now."""
    from crawlers.direct.ways import Way

    way: Way | None = from_data(Way, unseal(text))
    return way
