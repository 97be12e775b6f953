"""How long the marking screen takes to open, and to answer a mark, on sources of 5,000 rows.

python -m benchmarks.marking [SHAPE ...] [--tree FOLDER]

Real gestures in Chromium, against the web process of this tree or of another. Each time is by the clock, from the click
on the field's name to the frame after the redrawing, and is the median of the marks. "Server" and "browser" are the
processor time that each had spent by then. "All rows" is when the whole page has been read and drawn.
"""

import argparse
import sys
import tempfile
import time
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
# Feeds and data show only their first rows, so there the marks are so many rows earlier.
EARLIER = 2498

# Runs before the click. The count is drawn anew with each state.
_AWAIT_REDRAW = """() => {
  let clicked;
  const fetched = window.fetch;
  addEventListener("click", () => (clicked = performance.now()), {capture: true, once: true});
  const held = new Promise((resolve) => (window.release = resolve));
  window.fetch = (url, options) => (options ? fetched(url, options) : held.then(() => fetched(url)));
  window.redrawn = new Promise((resolve) => {
    const done = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - clicked)));
    new MutationObserver(done).observe(document.getElementById("count"), {childList: true});
  }).finally(() => (window.fetch = fetched));
}"""


@dataclass(frozen=True)
class Timing:
    """In milliseconds."""

    redrawn: float
    server: float
    browser: float
    all_rows: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--tree", type=Path, default=ROOT)
    options = parser.parse_args()
    expect.set_options(timeout=PATIENCE_MS)
    listed = shows(ROWS)
    print(f"{'':8}{'opening':>10}{'a mark':>10}{'slowest':>10}{'server':>10}{'browser':>10}{'all rows':>10}")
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
                browsing.start_clean(page)
                timings = [mark(page, psutil.Process(web.process.pid), shape, listed, *one) for one in MARKS]
                print(f"{shape:8}{_line(time_to_open(page), timings)}", flush=True)


def time_to_open(page: Page) -> float:
    started = time.perf_counter()
    page.reload()
    expect(page.locator("#advice span, #rows .mark").first).to_be_attached()
    opened = 1000 * (time.perf_counter() - started)
    browsing.settle(page)
    return opened


def mark(page: Page, server: psutil.Process, shape: str, listed: list[Show], row: int, field: str) -> Timing:
    expect(page.locator("#advice span, #rows .row").first).to_be_attached()
    if shape in ("feed", "data"):
        part = browsing.part(page, row - EARLIER, field if shape == "data" else "title")
        part.scroll_into_view_if_needed()
        browsing.drag(part, listed[row - EARLIER][field])
    else:
        _drag_on_page(page, listed[row], field)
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

    box = button.bounding_box()
    assert box
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.evaluate(_AWAIT_REDRAW)
    server_before, browser_before = spent()
    page.mouse.down()
    page.mouse.up()
    redrawn = page.evaluate("redrawn")
    server_after, browser_after = spent()
    # The request for all rows was held back until now, so that its work is not counted as the mark's.
    released = time.perf_counter()
    page.evaluate("release()")
    page.wait_for_function("() => document.getElementById('marking').ariaBusy !== 'true'")
    all_rows = redrawn + 1000 * (time.perf_counter() - released)
    devtools.detach()
    return Timing(redrawn, server_after - server_before, browser_after - browser_before, all_rows)


def _drag_on_page(page: Page, show: Show, field: str) -> None:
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
    page.evaluate(select, [show["title"], show[field], field in ("date", "time")])


def _line(opening: float, timings: list[Timing]) -> str:
    redrawn = [timing.redrawn for timing in timings]
    server = median(timing.server for timing in timings)
    browser = median(timing.browser for timing in timings)
    all_rows = median(timing.all_rows for timing in timings)
    return "".join(
        f"{figure:7.0f} ms" for figure in (opening, median(redrawn), max(redrawn), server, browser, all_rows)
    )


if __name__ == "__main__":
    main()
