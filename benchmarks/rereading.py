"""Answers in Review beside a long history, and what others notice while 100,000 rows are read again. Needs Linux.

python -m benchmarks.rereading [--postgresql] [--rows N] [--listed N] [--changes N N] [--only page|feed]

Everything is done as a user would: through `fieldmark web` over HTTP, and with commands.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from tests.support.feeds import rss
from tests.support.postgresql import PostgreSQL
from tests.support.processes import Installation
from tests.support.programme import FIRST, HALLS, LINE, SECOND, TYPES, YEAR
from tests.support.remote_editor import RemoteEditor
from tests.support.server import SourceServer
from tests.support.venue import CARD, HTML, page

RECORDS_ON_PAGE = 222
# Each stands where a date should, so that its row waits for a person.
NOTICES = ("Closed for the holidays", "Gift vouchers", "Ask at the bar")
# A feed's rows with these endings wait too, and can be accepted.
ENDINGS = (" - Sold out", " - Free entry - Standing only")
ANSWERS = len(NOTICES) + len(ENDINGS)
RUN_MANY_TIMES = "from django.core.management import call_command\nfor _ in range({}): call_command('run', '{}')"
PAUSE_SECONDS = 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--rows", type=int, default=100_000, help="stored rows of the feed")
    parser.add_argument("--listed", type=int, default=5_000, help="how many of them the feed has at a time")
    parser.add_argument("--changes", type=int, nargs="+", default=[20, 200], help="of the page")
    parser.add_argument("--only", choices=["page", "feed"])
    options = parser.parse_args()
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database_url = ""
        if options.postgresql:
            database_url = stack.enter_context(PostgreSQL()).database()
        installation = Installation(folder, database_url=database_url)
        server = stack.enter_context(SourceServer())
        web = stack.enter_context(installation.start("web", "--port", "0"))
        editor = RemoteEditor(web).create_account()
        if options.only != "feed":
            for changes in options.changes:
                name = add_page(installation, server, changes)
                print(f"A page of {RECORDS_ON_PAGE} records after {changes} changes")
                measure_answers(editor, editor.page_of(name), web.process.pid)
                # Renaming a field would otherwise reach it too.
                editor.submit(f"{editor.page_of(name)}/remove")
        if options.only != "page":
            name = add_feed(installation, server, options.rows, min(options.listed, options.rows))
            print(f"A feed with {options.rows:,} rows, of which {min(options.listed, options.rows):,} are listed")
            measure_answers(editor, editor.page_of(name), web.process.pid)
            measure_save(installation, server, editor, name)


def show(number: int) -> dict[str, str]:
    day = date(YEAR, 1, 5) + timedelta(days=number // 40)
    return {
        "date": f"{day:%a} {day.day} {day:%b %Y}",
        "time": f"{19 + number % 3}:{number % 2 * 3}0",
        "title": f"{FIRST[number % 7]} {SECOND[number % 6]} {spelt(number)}",
        "hall": HALLS[number % 5 % 3],
        "slug": str(number),
    }


def spelt(number: int) -> str:
    return "".join(("ba", "de", "fi", "go", "ku", "la", "me", "ni", "po", "ru")[int(n)] for n in str(number)).title()


def odd_cards(first: int) -> list[dict[str, str]]:
    """Give notices, and two shows whose date and hall have changed places."""
    shows = [show(first + number) | {"date": notice} for number, notice in enumerate(NOTICES)]
    for usual in (show(first + len(NOTICES)), show(first + len(NOTICES) + 1)):
        shows.append(usual | {"date": usual["hall"], "hall": usual["date"]})
    return shows


def add(installation: Installation, name: str, url: str, runs: int) -> str:
    examples = [{"marks": {field: text for field, text in show(n).items() if field != "slug"}} for n in range(3)]
    definition = installation.define(name=name, url=url, types=TYPES, examples=examples, every="30d")
    for arguments in (["add", definition], ["shell", "-c", RUN_MANY_TIMES.format(runs, name)]):
        command = [*installation.command, *arguments]
        subprocess.run(command, env=installation.environment, stdout=subprocess.DEVNULL, check=True)
    return name


def add_page(installation: Installation, server: SourceServer, changes: int) -> str:
    """With each change one show leaves and one comes, so that the listed rows are from as many captures."""
    editions = count()

    def respond(exchange: Any) -> None:
        edition = min(next(editions), changes)
        shows = [show(number) for number in range(edition, edition + RECORDS_ON_PAGE)]
        if edition == changes:
            shows += odd_cards(edition + RECORDS_ON_PAGE)
        cards = "".join(CARD.format(**each) for each in shows)
        exchange.respond(page(f'<ul class="shows">{cards}</ul>'), HTML)

    return add(installation, f"page-{changes}", server.route(f"/page-{changes}", respond), changes)


def add_feed(installation: Installation, server: SourceServer, rows: int, listed: int) -> str:
    last = math.ceil(rows / listed) - 1
    editions = count()

    def respond(exchange: Any) -> None:
        edition = min(next(editions), last)
        first = min(edition * listed, rows - listed)
        shows = [show(number) for number in range(first, first + listed - ANSWERS)]
        items = [{"title": LINE.format(**each), "guid": each["slug"]} for each in shows]
        if edition == last:
            endings = [LINE.format(**show(rows + number)) + ending for number, ending in enumerate(ENDINGS)]
            items += [{"title": title} for title in (*NOTICES, *endings)]
        exchange.respond(rss(items))

    return add(installation, "feed", server.route("/feed", respond), last)


def measure_answers(editor: RemoteEditor, crawler_page: str, web_pid: int) -> None:
    """Accept each row in Review that can be accepted, and dismiss the others."""
    for _ in range(ANSWERS):
        cases = editor.tree_of(f"{crawler_page}/review").find_class("case")
        if not cases:
            break
        form = cases[0].find(".//form")
        answer = "accept" if form.xpath(".//button[@value = 'accept']") else "dismiss"
        fields = dict(form.form_values()) | {"answer": answer}
        used = processor_seconds(web_pid)
        started = time.monotonic()
        response = editor.post(editor.address + form.action, fields, allow_redirects=False)
        seconds = time.monotonic() - started
        used = processor_seconds(web_pid) - used
        said = editor.tree_of(f"{crawler_page}/review").xpath("string(//main//*[@role = 'status'])")
        assert response.status_code == 302, "the answer was not taken at once"
        print(f"  {answer:8}{1000 * seconds:6.0f} ms, {1000 * used:4.0f} ms of processor time. {said}", flush=True)


def measure_save(installation: Installation, server: SourceServer, editor: RemoteEditor, name: str) -> None:
    """Drop a field, which changes every record, and undo that. Meanwhile a colleague clicks and a crawler runs."""
    editions = count()

    def respond(exchange: Any) -> None:
        edition = next(editions)
        exchange.respond(rss([LINE.format(**show(number)) for number in range(edition, edition + 20)]))

    other = add(installation, "other", server.route("/other", respond), 1)
    colleague = RemoteEditor(editor.web).sign_in()
    other_page = editor.page_of(other)
    feed_page = editor.page_of(name)

    def click() -> float:
        started = time.monotonic()
        colleague.submit(f"{other_page}/pause", paused="no")
        return time.monotonic() - started

    def run() -> float:
        [report] = json.loads(installation.output("run", other, "--json"))
        assert report["new"], report
        return float(report["seconds"])

    others = {"a click and its page": click, "another crawler's run": run}
    with watched("at rest", others):
        time.sleep(8)
    draft = editor.drop_field(feed_page, "time")
    with watched("the preview", others):
        preview = editor.follow_progress(editor.open(f"{draft}/save"))
    with watched("the save", others):
        saved = editor.press(preview, "Save")
        editor.await_edits()
    assert "time" not in editor.open(f"{feed_page}/records.csv").text.partition("\n")[0].split(",")
    with watched("its Undo", others):
        editor.press(saved, "Undo")
        editor.await_edits()
    with watched("renaming a field", others):
        editor.submit("/settings/fields", old="hall", new="room")
        editor.await_edits()
    with watched("renaming the crawler", others):
        editor.press(editor.open(f"{feed_page}/settings"), "Save", name="renamed")
        editor.await_edits()


@contextmanager
def watched(title: str, others: dict[str, Callable[[], float]]) -> Iterator[None]:
    """Do each of the other things again and again during the block, and print how long they took."""
    has_ended = threading.Event()
    times: dict[str, list[float]] = {name: [] for name in others}

    def repeat(name: str) -> None:
        times[name].append(others[name]())
        while not has_ended.wait(PAUSE_SECONDS):
            times[name].append(others[name]())

    threads = [threading.Thread(target=repeat, args=[name]) for name in others]
    for thread in threads:
        thread.start()
    started = time.monotonic()
    try:
        yield
        print(f"  {title}: {time.monotonic() - started:.1f} s")
    finally:
        has_ended.set()
        for thread in threads:
            thread.join()
    for name, seconds in times.items():
        print(f"    {name:24}median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s, of {len(seconds)}")


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks = fields[11:13]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    main()
