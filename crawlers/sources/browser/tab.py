"""One page in the browser: waiting until it has come to rest, and taking down what it then shows.

A page is waited for while it gains content, or has a request or a timer that may bring some. Clocks, polls and
connections that stay open bring none, and so are given up on. A page without its list is given longer.
"""

import asyncio
import time
from importlib.resources import files
from typing import Any, NamedTuple

from playwright.async_api import Error, Page

from crawlers.formats.html.reader import RENDERING_NOTE
from crawlers.sources.browser.rendered import BrowserSettings, Rendered, RequestFailure, RowCounter
from crawlers.sources.browser.traffic import BrowserRequest, Traffic, unfinished
from crawlers.sources.errors import FetchError, too_large
from crawlers.sources.fetcher import Fetched

WATCH_SCRIPT = files(__package__).joinpath("watch.js").read_text("utf-8")
_SNAPSHOT_SCRIPT = files(__package__).joinpath("snapshot.js").read_text("utf-8")

_FIRST_PAUSE = 0.01
_LONGEST_PAUSE = 0.2
# For how many seconds the page must have gained nothing, in each case, before it counts as finished.
_STILL_WITH_LIST = 0.02
_STILL_WITH_UNKNOWN_LIST = 0.3
_STILL_WITHOUT_LIST = 1.5
_STILL_WITH_REQUEST = 5
_STILL_WITHOUT_LIST_WITH_TIMER = 10
# A page that never stops gaining, as with a ticker, is finished if its list stays the same between two looks.
_RESTLESS_LOOK = 5
_PATIENT_SHARE = 0.85
# Scripts that add fewer characters have drawn a menu or a notice at most.
_LEAST_LIST_TEXT = 100
_MOST_CHARACTERS = 30_000_000


class _Activity(NamedTuple):
    """What watch.js reports."""

    is_parsed: bool = False
    still_for: float = 0
    has_awaited_timer: bool = False
    has_timer: bool = False
    gained_text: int = 0


class Tab:
    """An open page. Steps work on `page`, and call `settle` after whatever may change it."""

    def __init__(
        self, page: Page, served: Fetched, traffic: Traffic, settings: BrowserSettings, count_rows: RowCounter | None
    ) -> None:
        self.page = page
        self.traffic = traffic
        self._served = served
        self._settings = settings
        self._count_rows = count_rows
        self._endpoint_count = 0
        self._settling_since = 0.0
        # Those whose requests were waited for in vain, and are not waited for again.
        self._idle_endpoints: set[str] = set()
        self._last_snapshot: Rendered | None = None
        self._last_row_count = 0

    async def settle(self, expects_list: bool = False) -> None:
        """Wait until the page has come to rest, or raise FetchError. With `expects_list`, wait longer for its rows."""
        self._last_snapshot = None
        self._settling_since = time.monotonic()
        try:
            async with asyncio.timeout(self._settings.settling_time):
                await self._ask("restart()")
                await self._wait_for_rest(expects_list)
        except TimeoutError:
            raise unfinished(self.traffic.address.name) from None
        self._idle_endpoints |= {request.endpoint for request in self.traffic.pending}

    async def wait_for_long_timer(self) -> bool:
        """Wait for the timers of the last press or scroll that `settle` finds too long. Tell if there were any."""
        milliseconds = await self._ask("untilLongTimer()")
        if milliseconds:
            await asyncio.sleep(milliseconds / 1000)
        return bool(milliseconds)

    async def result(self) -> Rendered:
        """Give the page as it stood when it last came to rest, with what it fetched."""
        return self._last_snapshot or await self.snapshot()

    async def _wait_for_rest(self, expects_list: bool) -> None:
        next_look = self._settling_since + _RESTLESS_LOOK
        rows_at_last_look = 0
        has_scrolled = False
        while True:
            waited = time.monotonic() - self._settling_since
            activity = await self._activity(min(_FIRST_PAUSE + waited / 10, _LONGEST_PAUSE))
            if not activity.is_parsed or any(request.is_page for request in self.traffic.pending):
                continue
            if self._awaits_part_of_list():
                continue
            if self._is_busy(activity):
                if time.monotonic() > next_look:
                    next_look += _RESTLESS_LOOK
                    rows = await self._row_count(activity, expects_list)
                    if rows and rows == rows_at_last_look:
                        return
                    rows_at_last_look = rows
                continue
            has_list = await self._row_count(activity, expects_list) > 0
            if has_list and not await self._ask("isLoading()"):
                return
            if not has_list and not has_scrolled:
                has_scrolled = True
                await self._ask("bringIntoView()")
            elif self._is_hopeless(activity, has_list):
                return

    def _is_busy(self, activity: _Activity) -> bool:
        least_still = _STILL_WITH_LIST if self._count_rows else _STILL_WITH_UNKNOWN_LIST
        if activity.still_for < least_still or activity.has_awaited_timer:
            return True
        return bool(self._awaited_requests()) and activity.still_for < _STILL_WITH_REQUEST

    def _awaits_part_of_list(self) -> bool:
        endpoints = {request.endpoint for request in self._awaited_requests()}
        return not endpoints.isdisjoint(self.traffic.data_endpoints) and not self._is_nearly_time()

    def _is_hopeless(self, activity: _Activity, has_list: bool) -> bool:
        """Tell whether a page that looks unfinished has nothing left that could finish it."""
        if self._is_nearly_time():
            return True
        if self.traffic.pending and not has_list:
            return False
        if activity.has_timer or self._awaited_requests():
            return activity.still_for > _STILL_WITHOUT_LIST_WITH_TIMER
        return activity.still_for > _STILL_WITHOUT_LIST

    def _is_nearly_time(self) -> bool:
        """What is still missing then is reported with the page, since the list may not need it."""
        return time.monotonic() - self._settling_since > _PATIENT_SHARE * self._settings.settling_time

    def _awaited_requests(self) -> list[BrowserRequest]:
        return [request for request in self.traffic.pending if request.endpoint not in self._idle_endpoints]

    async def _row_count(self, activity: _Activity, expects_list: bool) -> int:
        """Where the rows cannot be counted, any page that scripts have filled counts as having one."""
        if not expects_list:
            return 1
        if self._count_rows is None:
            return int(activity.gained_text >= _LEAST_LIST_TEXT)
        earlier = self._last_snapshot
        self._last_snapshot = await self.snapshot()
        if earlier is None or earlier.data != self._last_snapshot.data:
            self._last_row_count = self._count_rows(self._last_snapshot)
        return self._last_row_count

    async def _activity(self, pause: float) -> _Activity:
        endpoint_count = len(self.traffic.answered_endpoints)
        has_new_data = endpoint_count > self._endpoint_count
        self._endpoint_count = endpoint_count
        reply_count = self.traffic.reply_count
        state = await self._ask("state(given)", [pause * 1000, has_new_data])
        if self.traffic.fatal_error:
            raise self.traffic.fatal_error
        if state is None:
            await asyncio.sleep(pause)
            return _Activity()
        activity = _Activity(**state)
        if self.traffic.reply_count > reply_count and activity.still_for < _STILL_WITH_REQUEST:
            # The page has not had time to act on a reply that came meanwhile.
            return activity._replace(still_for=0)
        return activity

    async def _ask(self, call: str, given: object = None) -> Any:
        """Call watch.js. None if the page is just being replaced by another."""
        try:
            return await self.page.evaluate(f"given => window.__fieldmark?.{call}", given)
        except Error as error:
            if "context was destroyed" not in error.message:
                raise
            return None

    async def snapshot(self) -> Rendered:
        name = self.traffic.address.name
        if not self.page.url.startswith(("http://", "https://")):
            raise FetchError("redirects", f"{name} leads to something that is not a web page; check the address.")
        failures = self.traffic.missing()
        if await self._ask("isLoading()"):
            failures["placeholders"] = RequestFailure(unfinished(name))
        exchanges = sorted(self.traffic.exchanges.items(), key=lambda pair: pair[0].number)
        note = " ".join(sorted(failures))
        html = await self.page.evaluate(_SNAPSHOT_SCRIPT, [RENDERING_NOTE, note, _MOST_CHARACTERS])
        if html is None:
            raise too_large(name, _MOST_CHARACTERS)
        return Rendered(
            url=self.page.url,
            data=html.encode(errors="replace"),
            content_type="text/html; charset=utf-8",
            etag="",
            last_modified="",
            unchanged=False,
            fetched_at=self._served.fetched_at,
            moved_to=self._served.moved_to,
            served=self._served,
            exchanges=tuple(exchange for _, exchange in exchanges),
            failures=failures,
        )
