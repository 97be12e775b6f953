"""Chromium's processes: finding the program, starting it without a network, bounding it, and ending it.

Playwright's driver ends the browser when this process goes, and the browser ends itself when the driver goes, since
each reads from a pipe. So nothing is left even after SIGKILL.
"""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import FileLock, Timeout
from playwright.async_api import Browser, BrowserType, CDPSession, Error, async_playwright

from crawlers.sources.browser.rendered import BrowserSettings
from crawlers.sources.errors import FetchError

NO_BROWSER = (
    "This page needs a browser to run its JavaScript: install Chromium, Chrome or Edge where Fieldmark runs "
    '(on Debian, "apt install chromium").'
)

# The headless shell comes first, because it starts in half the time.
_COMMANDS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_MAC_NAMES = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PATHS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)

# Whatever is not intercepted is bound for a proxy whose name, like every other name and address, does not resolve.
NO_NETWORK = (
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_DISABLED_FEATURES = (
    # Each of these starts a process that no page of ours uses.
    "SpareRendererForSitePerProcess,InitialWebUI,PreloadTopChromeWebUI",
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton",
    # This list replaces Playwright's. Of that, these keep requests and navigation as the page made them,
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose",
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,ThirdPartyStoragePartitioning",
    # and these keep the browser from looking for devices and services.
    "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,LensOverlay",
    "msForceBrowserSignIn,msEdgeUpdateLaunchServicesPreferredVersion",
)
_NO_EXTRAS = (
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--block-new-web-contents",
    # With no network, a process for it would only cost time.
    "--enable-features=NetworkServiceInProcess2",
)

_SLOT_POLL_SECONDS = 0.1
_STARTING_SECONDS = 60
_CLOSING_SECONDS = 3


@dataclass(frozen=True, slots=True)
class Chromium:
    """A running browser."""

    browser: Browser
    # Sees the requests of all its pages, frames and workers.
    devtools: CDPSession
    main_process: psutil.Process | None

    def memory(self) -> int:
        """Return the bytes that its processes hold. What they share counts once, where the system tells it."""
        private = 0
        most_shared = 0
        for process in self._processes():
            with suppress(psutil.Error):
                usage = process.memory_info()
                shared = getattr(usage, "shared", 0)
                private += usage.rss - shared
                most_shared = max(most_shared, shared)
        return private + most_shared

    def kill(self) -> None:
        for process in self._processes():
            with suppress(psutil.Error):
                process.kill()

    def _processes(self) -> list[psutil.Process]:
        if self.main_process:
            with suppress(psutil.Error):
                return [*self.main_process.children(recursive=True), self.main_process]
        return []


@asynccontextmanager
async def running_chromium(settings: BrowserSettings) -> AsyncIterator[Chromium]:
    """Start a browser with a new profile, which Playwright removes when the browser ends."""
    # Playwright's driver takes its environment from this process, and starts sooner with its code compiled.
    os.environ.setdefault("NODE_COMPILE_CACHE", str(_own_folder() / "driver"))
    async with async_playwright() as playwright:
        browser = await _launch(playwright.chromium, settings)
        devtools = await browser.new_browser_cdp_session()
        chromium = Chromium(browser, devtools, await _main_process(devtools))
        try:
            yield chromium
        finally:
            try:
                await asyncio.wait_for(browser.close(), _CLOSING_SECONDS)
            except (TimeoutError, Error):
                chromium.kill()


async def _launch(launcher: BrowserType, settings: BrowserSettings) -> Browser:
    # The last is where "playwright install chromium" puts one.
    candidates = [settings.program] if settings.program else [*_usual_programs(), launcher.executable_path]
    program = next(filter(None, map(shutil.which, candidates)), None)
    if program is None:
        raise FetchError("no_browser", NO_BROWSER)
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    try:
        return await launcher.launch(
            executable_path=program,
            args=[*NO_NETWORK, *_NO_EXTRAS],
            # Chromium refuses to run as root with its sandbox.
            chromium_sandbox=not is_root,
            env=_environment(),
            timeout=_STARTING_SECONDS * 1000,
        )
    except Error as error:
        advice = "check that it starts for the user that Fieldmark runs as"
        if "sandbox" in error.message.lower().replace("--no-sandbox", ""):
            advice = "its sandbox needs user namespaces or, on Debian, the package chromium-sandbox"
        raise FetchError("no_browser", f"The browser {program} did not start; {advice}.") from error


def _environment() -> dict[str, str | float | bool]:
    """The browser gets none of Fieldmark's secrets. It needs a folder to write to, which a service's home is not."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("FIELDMARK_", "PG"))}
    folder = str(_own_folder())
    return {**kept, "XDG_CONFIG_HOME": folder, "XDG_CACHE_HOME": folder}


def _own_folder() -> Path:
    """Give the folder for this user's caches of fonts and code. Nothing of a page is written there."""
    user = os.geteuid() if hasattr(os, "geteuid") else None
    folder = Path(tempfile.gettempdir(), f"fieldmark-browsers-{user or 0}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if user is not None and folder.lstat().st_uid != user:
        raise FetchError("no_browser", f"The browser cannot start, because another user owns {folder}; remove it.")
    return folder


def _usual_programs() -> Iterator[str]:
    yield from _COMMANDS
    for name in _MAC_NAMES:
        yield f"/Applications/{name}.app/Contents/MacOS/{name}"
    for folder in filter(None, map(os.environ.get, _WINDOWS_FOLDERS)):
        for path in _WINDOWS_PATHS:
            yield str(Path(folder, path))


async def _main_process(devtools: CDPSession) -> psutil.Process | None:
    """Return None if the browser is in a container of its own, where its number means another process."""
    described = await devtools.send("SystemInfo.getProcessInfo")
    number = next(entry["id"] for entry in described["processInfo"] if entry["type"] == "browser")
    with suppress(psutil.Error):
        process = psutil.Process(number)
        if psutil.Process() in process.parents():
            return process
    return None


@contextmanager
def browser_slot(settings: BrowserSettings) -> Iterator[None]:
    """Wait for the right to run a browser. It is a lock on a file, which the system frees if this process dies."""
    folder = settings.lock_folder or _own_folder()
    folder.mkdir(parents=True, exist_ok=True)
    locks = [FileLock(folder / f"{number}.lock", thread_local=False) for number in range(settings.at_once)]
    give_up_at = time.monotonic() + settings.longest_wait
    while time.monotonic() < give_up_at:
        for lock in locks:
            try:
                held = lock.acquire(blocking=False)
            except Timeout:
                continue
            with held:
                yield
            return
        time.sleep(_SLOT_POLL_SECONDS)
    raise FetchError("busy", "All of Fieldmark's browsers are busy with other pages; try again in a few minutes.")
