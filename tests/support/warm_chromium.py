"""One Chromium for all renderings of a test module, since starting it is most of their cost.

Each session still has a context of its own, and so no other's cookies or storage. Tests of the browser's processes,
limits and guard do not use it.
"""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext
from dataclasses import replace
from unittest.mock import patch

from crawlers.sources.browser import renderer
from crawlers.sources.browser.chromium import running_chromium


@contextmanager
def one_chromium():
    running = AsyncExitStack()
    started = {}

    @asynccontextmanager
    async def borrowed(settings):
        if settings.program not in started:
            started[settings.program] = await running.enter_async_context(running_chromium(settings))
        browser = started[settings.program].browser
        assert not browser.contexts, "Two sessions at once need a browser each."
        devtools = await browser.new_browser_cdp_session()
        try:
            yield replace(started[settings.program], devtools=devtools)
        finally:
            for context in browser.contexts:
                await context.close()
            await devtools.detach()

    with renderer.running_loop() as loop:
        try:
            with patch.multiple(renderer, running_loop=lambda: nullcontext(loop), running_chromium=borrowed):
                yield
        finally:
            asyncio.run_coroutine_threadsafe(running.aclose(), loop).result()
