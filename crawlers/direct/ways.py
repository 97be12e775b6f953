"""Which way a JavaScript page is read, in a browser or by a direct request, and when that is looked into again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from crawlers.digests import digest
from crawlers.direct.candidates import service_of
from crawlers.direct.doubts import InDoubt, MarksOutdated
from crawlers.direct.moments import MovingMoment, names_a_period
from crawlers.direct.ordering import as_shown, find_telling_keys
from crawlers.direct.proof import DirectRequest, Unproven, entries_of, prove
from crawlers.direct.series import ListAnswer, RequestSeries, Send
from crawlers.direct.template import keys_shown_by
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document
from crawlers.sources import FetchError
from crawlers.sources.browser.rendered import Rendered

CHECK_EVERY = timedelta(days=7)
# After a search that found nothing, or a check for which the page could not be rendered.
RETRY_AFTER = timedelta(days=1)
# So long a direct request is used while no rendering can be had.
LONGEST_UNCHECKED = timedelta(days=28)
# So many runs in a row a request may work beside a rendering and fail alone.
MOST_REFUSALS = 2
MONDAY = 1
SUNDAY = 7

REDESIGNED = "The page has changed, but it still shows the same data."
CUT_SHORT = "The page no longer loads the rest of its list; edit the marks, and change the steps that are taken on it."
EXPIRES = "The page’s data can be fetched only for a short while after the page was opened."


@dataclass(frozen=True, slots=True)
class Way:
    """What the last comparison with a rendering has found."""

    # Stands for the marks and the settings for which it holds.
    key: str
    # In ISO 8601.
    checked_at: str
    due_at: str
    request: DirectRequest | None = None
    # Why there is no request, or why it could not be compared with the page.
    reason: str = ""
    # How many runs in a row the request has failed.
    refusals: int = 0
    # Of the rendering, and of the page that the request gave beside it.
    rendering_digest: str = ""
    page_digest: str = ""

    def is_due(self, now: datetime) -> bool:
        """A clock that was set back makes it due too."""
        return not datetime.fromisoformat(self.checked_at) <= now < datetime.fromisoformat(self.due_at)

    def may_go_unchecked(self, now: datetime) -> bool:
        if self.request is None or _has_guessed_dates(self.request.series, now) or _has_period(self.request.series):
            return False
        return now - datetime.fromisoformat(self.checked_at) <= LONGEST_UNCHECKED

    def postponed(self, now: datetime, reason: str) -> "Way":
        return replace(self, due_at=(now + RETRY_AFTER).isoformat(), reason=f"The last check failed. {reason}")

    def after_redesign(self, now: datetime) -> "Way":
        assert self.request
        due_at = _next_check(self.request.series, None, now)
        return replace(self, checked_at=now.isoformat(), due_at=due_at.isoformat(), reason=REDESIGNED)


def choose_way(
    earlier: Way | None,
    key: str,
    candidates: Sequence[RequestSeries],
    extractor: Extractor,
    document: Document,
    send: Send,
    now: datetime,
) -> Way:
    """Look for a direct request that reads as a rendering does."""
    known = None
    refusals = 0
    if earlier and earlier.key == key:
        known = earlier.request
        refusals = earlier.refusals
    if refusals >= MOST_REFUSALS:
        return Way(key, now.isoformat(), (now + CHECK_EVERY).isoformat(), reason=EXPIRES)
    try:
        request, html = prove(candidates, extractor, document, send, now, known)
    except Unproven as objection:
        return without_request(key, str(objection), now)
    if earlier and known:
        series = _with_fixed_dates(request.series, known.series, datetime.fromisoformat(earlier.checked_at), now)
        request = replace(request, series=series)
    due_at = _next_check(request.series, earlier, now)
    return Way(key, now.isoformat(), due_at.isoformat(), request, refusals=refusals, page_digest=digest(html))


def without_request(key: str, reason: str, now: datetime) -> Way:
    return Way(key, now.isoformat(), (now + RETRY_AFTER).isoformat(), reason=reason)


def refuse_redesign(way: Way, rendered: Rendered, text: str, now: datetime, is_unread: bool) -> None:
    """Raise if a rendering must not be published, because its marks fail or its "load more" was not found.

    At a check, that is MarksOutdated. A rendering that stands in for the request has nothing to go back to.
    """
    assert way.request
    answers = _find_shown_answers(way.request, rendered, text, now)
    # None if only the first page was asked for, and that does not say.
    has_more: bool | None = False
    if way.request.series.paging and len(answers) == 1:
        has_more = answers[0].signs.has_more
    if way.is_due(now) and answers and (is_unread or has_more is not False):
        raise MarksOutdated
    if has_more and not is_unread:
        raise FetchError("step", CUT_SHORT)


def _find_shown_answers(request: DirectRequest, rendered: Rendered, text: str, now: datetime) -> list[ListAnswer]:
    """Give the answers that a page got to the request, if it still makes that and its `text` has all their records."""
    series = request.series
    fetched = [rendered.served]
    if series.first:
        service = service_of(series.method, series.first.partition("\n")[0])
        fetched = [one.answer for one in rendered.exchanges if service_of(one.payload.method, one.url) == service]
    answers = []
    for one in filter(None, fetched):
        with suppress(FieldmarkError, InDoubt):
            answers.append(series.place.read(one, now))
    found = [answer for answer in answers if answer]
    try:
        entries = request.seen.shown(entries_of(found)) if request.seen else []
    except InDoubt:
        entries = entries_of(found)
    shown = as_shown(text)
    keys = keys_shown_by(request.template.pieces).intersection(find_telling_keys(entries, shown)[:1])
    if keys and all(as_shown(entry.values.get(key, "")) in shown for entry in entries for key in keys):
        return found
    return []


def _with_fixed_dates(series: RequestSeries, known: RequestSeries, then: datetime, now: datetime) -> RequestSeries:
    """Stop the dates that an earlier day's request had too."""
    if len(series.moments) != len(known.moments):
        return series
    moments = []
    for moment, before in zip(series.moments, known.moments, strict=True):
        if moment.at(now) == before.at(then) and (before.is_fixed or moment.at(then) != moment.at(now)):
            moment = MovingMoment(moment.at(now), is_fixed=True)
        moments.append(moment)
    return replace(series, moments=tuple(moments))


def _next_check(series: RequestSeries, earlier: Way | None, now: datetime) -> datetime:
    """One rendering does not tell how a page works out the dates in its request. Two on different days do."""
    midnight = datetime.combine(now.date() + timedelta(days=1), time(), now.tzinfo)
    if _has_guessed_dates(series, now) and not _had_same_dates(series, earlier, now):
        return midnight
    if _has_period(series):
        while midnight.day != 1 and midnight.isoweekday() != MONDAY:
            midnight += timedelta(days=1)
        return midnight
    return now + CHECK_EVERY


def _has_guessed_dates(series: RequestSeries, now: datetime) -> bool:
    return any(_is_guess(moment, now) for moment in series.moments)


def _is_guess(moment: MovingMoment, now: datetime) -> bool:
    """Today may also be meant as the first day of the month or the week."""
    if moment.is_fixed:
        return False
    if moment.days or moment.time_of_day[:5] not in ("", "00:00", "23:59"):
        return True
    return now.day == 1 or now.isoweekday() in (MONDAY, SUNDAY)


def _had_same_dates(series: RequestSeries, earlier: Way | None, now: datetime) -> bool:
    if not (earlier and earlier.request and earlier.request.series.moments == series.moments):
        return False
    # The first days of two weeks are the same number of days from two renderings a week apart.
    checked_at = datetime.fromisoformat(earlier.checked_at)
    is_confirmed = datetime.fromisoformat(earlier.due_at) - checked_at > timedelta(days=1, hours=1)
    return is_confirmed or checked_at.isoweekday() != now.isoweekday()


def _has_period(series: RequestSeries) -> bool:
    return names_a_period(series.first) or any(moment.is_fixed for moment in series.moments)
