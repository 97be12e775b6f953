"""How long the marking screen takes to open, and to answer a mark, on sources of 5,000 rows.

python -m benchmarks.marking [SHAPE ...] [--tree FOLDER]

Real gestures in Chromium, against the web process of this tree or of another. Each time is by the clock, from the click
on the field's name to the frame after the redrawing, and is the median of the marks. "Server" and "browser" are the
processor time that each had spent by then. "All rows" is when the whole page is drawn after the last mark.

The suggestion is corrected first, and then a row is marked from a clean start. The gestures come in quick succession,
so each but the first meets the server while it reads all rows for the one before.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.long_sources import SHAPES, Show, shows
from tests.support import browsing
from tests.support.processes import ROOT, Installation
from tests.support.server import SourceServer

ROWS = 5000
PATIENCE_MS = 300_000
# The row and the field of each mark: one row from the middle, and then a further field in another.
MARKS = ((2500, "title"), (2500, "date"), (2500, "time"), (2500, "location"), (2503, "price"))
# Each shortens a suggested title to its name.
CORRECTIONS = ((4000, "title"), (4002, "title"), (4004, "title"))
# Feeds and data show only their first rows, so there a mark's row is counted from the last multiple of this.
SHOWN_ROWS = 100

# Runs before the click. The count is drawn anew with each state.
_AWAIT_REDRAW = """() => {
  const fetched = window.fetch;
  const held = new Promise((resolve) => (window.release = resolve));
  window.fetch = (url, options) => (options ? fetched(url, options) : held.then(() => fetched(url)));
  window.redrawn = new Promise((resolve) => {
    const watch = () => {
      const clicked = performance.now();
      const done = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - clicked)));
      new MutationObserver(done).observe(document.getElementById("count"), {childList: true});
    };
    addEventListener("click", watch, {capture: true, once: true});
  }).finally(() => (window.fetch = fetched));
}"""


@dataclass(frozen=True)
class Timing:
    """In milliseconds."""

    redrawn: float
    server: float
    browser: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--tree", type=Path, default=ROOT)
    options = parser.parse_args()
    expect.set_options(timeout=PATIENCE_MS)
    listed = shows(ROWS)
    headings = ("a mark", "slowest", "server", "browser", "all rows")
    print(" " * 20 + "".join(f"{heading:>10}" for heading in headings))
    with tempfile.TemporaryDirectory() as folder, SourceServer() as source, sync_playwright() as playwright:
        installation = Installation(Path(folder), (sys.executable, options.tree / "manage.py"))
        installation.environment |= {"FIELDMARK_PRIVATE_HOSTS": f"127.0.0.1:{source.port}", "PYTHONPATH": ""}
        with installation.start("web", "--port", "0") as web:
            page = browsing.launch(playwright).new_page(viewport={"width": 1440, "height": 900})
            page.set_default_timeout(PATIENCE_MS)
            browsing.create_account(page, web.first_account_link)
            for shape in options.shapes:
                page.goto(web.address)
                browsing.paste_address(page, source.serve(f"/{shape}", *SHAPES[shape](listed)))
                measure(page, psutil.Process(web.process.pid), shape, listed)


def measure(page: Page, server: psutil.Process, shape: str, listed: list[Show]) -> None:
    def series(name: str, marks: Sequence[tuple[int, str]], shortens: bool = False) -> None:
        timings = []
        for row, field in marks:
            _select(page, shape, listed, row, field, shortens)
            timings.append(choose(page, server, field))
        started = time.perf_counter()
        page.wait_for_function("() => document.getElementById('marking').ariaBusy !== 'true'")
        all_rows = timings[-1].redrawn + 1000 * (time.perf_counter() - started)
        print(f"{shape:8}{name:12}{_line(timings, all_rows)}", flush=True)

    expect(page.locator("#count")).not_to_be_empty()
    if page.get_by_role("button", name="Start clean").count():
        browsing.settle(page)
        series("corrections", CORRECTIONS, shortens=True)
    browsing.start_clean(page)
    series("marks", MARKS)
    print(f"{shape:8}{'opening':12}{time_to_open(page):7.0f} ms", flush=True)


def time_to_open(page: Page) -> float:
    started = time.perf_counter()
    page.reload()
    expect(page.locator("#advice span, #rows .mark").first).to_be_attached()
    opened = 1000 * (time.perf_counter() - started)
    browsing.settle(page)
    return opened


def choose(page: Page, server: psutil.Process, field: str) -> Timing:
    button = page.locator("#menu").get_by_role("button", name=field, exact=True)
    if not button.count():
        page.locator("#menu-other").click()
        page.keyboard.type(field)
        button = page.locator("#menu-new button").last

    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> tuple[float, float]:
        metrics = {metric["name"]: metric["value"] for metric in devtools.send("Performance.getMetrics")["metrics"]}
        return 1000 * sum(server.cpu_times()[:2]), 1000 * metrics["TaskDuration"]

    button.hover()
    page.evaluate(_AWAIT_REDRAW)
    server_before, browser_before = spent()
    page.mouse.down()
    page.mouse.up()
    redrawn = page.evaluate("redrawn")
    server_after, browser_after = spent()
    # The request for all rows was held back until now, so that its work is not counted as the mark's.
    page.evaluate("release()")
    devtools.detach()
    return Timing(redrawn, server_after - server_before, browser_after - browser_before)


def _select(page: Page, shape: str, listed: list[Show], row: int, field: str, shortens: bool) -> None:
    expect(page.locator("#advice span, #rows .row").first).to_be_attached()
    is_page = shape not in ("feed", "data")
    if not is_page:
        row %= SHOWN_ROWS
    text = listed[row][field]
    if shortens:
        text = text.partition(" No.")[0]
    if is_page:
        _drag_on_page(page, listed[row]["title"], text, is_before=field in ("date", "time"))
    else:
        part = browsing.part(page, row, field if shape == "data" else "title")
        part.scroll_into_view_if_needed()
        browsing.drag(part, text)


def _drag_on_page(page: Page, title: str, text: str, is_before: bool) -> None:
    """Select the text by script, since the tests' search for it would take longer than all else, and let go of it."""
    select = """([title, wanted, isBefore]) => {
      const page = document.querySelector("iframe").contentDocument;
      const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
      while (!walker.nextNode().data.includes(title));
      while (!walker.currentNode.data.includes(wanted)) isBefore ? walker.previousNode() : walker.nextNode();
      const node = walker.currentNode;
      const start = node.data.indexOf(wanted);
      page.getSelection().setBaseAndExtent(node, start, node, start + wanted.length);
      page.defaultView.scrollBy(0, page.getSelection().getRangeAt(0).getBoundingClientRect().top - 100);
      node.parentElement.dispatchEvent(new PointerEvent("pointerdown", {bubbles: true}));
      node.parentElement.dispatchEvent(new MouseEvent("mouseup", {bubbles: true}));
      return new Promise((resolve) => setTimeout(resolve, 300));
    }"""
    page.evaluate(select, [title, text, is_before])


def _line(timings: list[Timing], all_rows: float) -> str:
    redrawn = [timing.redrawn for timing in timings]
    server = median(timing.server for timing in timings)
    browser = median(timing.browser for timing in timings)
    return "".join(f"{figure:7.0f} ms" for figure in (median(redrawn), max(redrawn), server, browser, all_rows))


if __name__ == "__main__":
    main()
