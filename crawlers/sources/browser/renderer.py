"""The browser of one visit. It starts with the first page that needs it, and all further pages share it.

Playwright runs on a thread of its own. Its event loop would keep Django from using the database on the caller's.
"""

import asyncio
import json
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from playwright.async_api import Error, Page

from crawlers.sources.address import Address
from crawlers.sources.browser import cookies
from crawlers.sources.browser.chromium import Chromium, browser_slot, running_chromium
from crawlers.sources.browser.rendered import BrowserSettings, Rendered, RowCounter
from crawlers.sources.browser.tab import WATCH_SCRIPT, Tab
from crawlers.sources.browser.traffic import Network, Traffic, fulfilment, unfinished
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched
from crawlers.sources.transport import USER_AGENT

_Result = TypeVar("_Result")

# What is done on a page once it has first come to rest.
Action = Callable[[Tab], Awaitable[None]]

_MEMORY_CHECK_SECONDS = 0.5
_LEAVING_SECONDS = 2
# A site whose pages all hang would keep a browser from others for hours.
_MOST_TIMEOUTS = 3
_FILL_STORAGE = """(stored) => {
  if (stored[location.origin] && !localStorage.length) Object.assign(localStorage, stored[location.origin]);
}"""


@dataclass(frozen=True, slots=True)
class _Window:
    chromium: Chromium
    page: Page
    main_frame: str


class Renderer:
    """Use it from one thread at a time, and close it."""

    def __init__(self, network: Network, settings: BrowserSettings, timezone: str, language: str) -> None:
        """Wait for a slot, or raise FetchError. The page's clock is in `timezone`."""
        self._network = network
        self._settings = settings
        self._timezone = timezone
        self._language = language
        self._window: _Window | None = None
        self._traffic: Traffic | None = None
        self._is_out_of_memory = False
        self._timeouts_in_a_row = 0
        self._running = AsyncExitStack()
        self._held = ExitStack()
        self._held.enter_context(browser_slot(settings))
        self._loop = self._held.enter_context(running_loop())

    def render(self, served: Fetched, count_rows: RowCounter | None = None, act: Action | None = None) -> Rendered:
        """Run the scripts of a page that has been fetched, or raise FetchError."""
        if self._timeouts_in_a_row >= _MOST_TIMEOUTS:
            raise unfinished(Address.parse(served.url).name)
        try:
            rendered = self._wait_for(self._render(served, count_rows, act))
        except FetchError as error:
            if error.kind == "timeout":
                self._timeouts_in_a_row += 1
            raise
        self._timeouts_in_a_row = 0
        return rendered

    def close(self) -> None:
        with self._held:
            self._wait_for(self._running.aclose())

    def _wait_for(self, work: Coroutine[Any, Any, _Result]) -> _Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _render(self, served: Fetched, count_rows: RowCounter | None, act: Action | None) -> Rendered:
        address = Address.parse(served.url)
        try:
            async with asyncio.timeout(self._settings.total_time):
                window = await self._blank_window()
                page = window.page
                self._traffic = Traffic(self._network, served, window.main_frame, self._settings)
                tab = Tab(page, served, self._traffic, self._settings, count_rows)
                await cookies.copy_to_browser(self._network.cookies, page.context, address)
                await page.goto(served.url, wait_until="commit")
                if act:
                    await tab.settle()
                    await act(tab)
                await tab.settle(expects_list=True)
                await cookies.copy_to_jar(page.context, self._network.cookies, address)
                return await tab.result()
        except TimeoutError:
            raise unfinished(address.name) from None
        except Error as error:
            raise self._failure(address.name) from error
        finally:
            self._traffic = None

    def _failure(self, name: str) -> FetchError:
        if self._traffic and self._traffic.fatal_error:
            return self._traffic.fatal_error
        if self._is_out_of_memory:
            message = f"The page at {name} takes more than {self._settings.max_memory // 1_000_000} MB of memory"
            return FetchError("too_large", f"{message}; look for a simpler page or a feed.")
        return FetchError("browser", f"The browser stopped while it showed the page at {name}; try again later.")

    async def _blank_window(self) -> _Window:
        """Leave the last page. If that hangs or has crashed, start anew."""
        if self._window:
            with suppress(Error):
                await self._window.page.goto("about:blank", timeout=_LEAVING_SECONDS * 1000)
                return self._window
        self._window = None
        await self._running.aclose()
        self._window = await self._start()
        return self._window

    async def _start(self) -> _Window:
        self._is_out_of_memory = False
        chromium = await self._running.enter_async_context(running_chromium(self._settings))
        self._running.callback(asyncio.create_task(self._limit_memory(chromium)).cancel)
        chromium.devtools.on("Fetch.requestPaused", lambda paused: self._answer(chromium, paused))
        await chromium.devtools.send("Fetch.enable")
        context = await chromium.browser.new_context(
            user_agent=USER_AGENT,
            timezone_id=self._timezone,
            locale=self._language,
            accept_downloads=False,
            service_workers="block",
            reduced_motion="reduce",
        )
        await context.add_init_script(WATCH_SCRIPT)
        if self._network.local_storage:
            await context.add_init_script(f"({_FILL_STORAGE})({json.dumps(self._network.local_storage)})")
        # Playwright dismisses dialogs by itself.
        page = await context.new_page()
        page.on("pageerror", self._note_script_error)
        page.on("popup", lambda popup: popup.close())
        targets = await chromium.devtools.send("Target.getTargets", {"filter": [{"type": "page"}]})
        return _Window(chromium, page, targets["targetInfos"][0]["targetId"])

    async def _answer(self, chromium: Chromium, paused: dict[str, Any]) -> None:
        reply = await self._traffic.answer(paused) if self._traffic else None
        named = {"requestId": paused["requestId"]}
        # The page may have dropped the request meanwhile.
        with suppress(Error):
            if reply:
                await chromium.devtools.send("Fetch.fulfillRequest", named | fulfilment(reply))
            else:
                await chromium.devtools.send("Fetch.failRequest", named | {"errorReason": "Aborted"})

    def _note_script_error(self, error: Error) -> None:
        if self._traffic:
            self._traffic.note_script_error(error.message)

    async def _limit_memory(self, chromium: Chromium) -> None:
        while not self._is_out_of_memory:
            await asyncio.sleep(_MEMORY_CHECK_SECONDS)
            self._is_out_of_memory = chromium.memory() > self._settings.max_memory
        chromium.kill()


@contextmanager
def running_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """Run an event loop on a thread of its own."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        asyncio.run_coroutine_threadsafe(_cancel_other_tasks(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _cancel_other_tasks() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
