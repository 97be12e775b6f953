"""Runs on JavaScript pages, by a direct request and in the browser, beside a plain Playwright script.

python -m benchmarks.rendering [ROUNDS]

Each figure is processor time, with that of all processes that were started. It needs Linux, and npm to install React,
Vue and esbuild into a folder that is thrown away. Both sides use the program in FIELDMARK_BROWSER, or else the
headless shell, which is Playwright's default and half as costly as Chromium. Runs are made in one process, as the
crawler application makes them, so they are compared both with the script's own process and with its work alone.
"""

import ctypes
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import ProxyHandler, build_opener

import psutil
from django.conf import settings

from benchmarks import scratch
from benchmarks.rendering_script import FIELDS, scrape

APPS = {"react": "react.jsx", "vue": "vue.js"}
STEPS = {"react": [], "vue": [{"press": "Mehr laden", "until_gone": True}]}
PACKAGES = ("react@19", "react-dom@19", "vue@3", "esbuild")
SCRIPT = "the script"
STARTED_SCRIPT = "the script, without starting Python"
ZONE = "Europe/Amsterdam"
PR_SET_CHILD_SUBREAPER = 36


def main(rounds: int = 3) -> None:
    # Chromium's helpers outlive their parent, and are counted only if this process then adopts them.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as site, scratch.databases() as use:
        settings.PRIVATE_HOSTS = [site.removeprefix("http://")]
        settings.HOST_DELAY = 0
        settings.BROWSER = settings.BROWSER or shutil.which("chromium-headless-shell") or shutil.which("chromium")
        use("rendering")
        for app in APPS:
            report(app, compare(app, site, f"{folder}/script.sqlite3", rounds))


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Build the apps for production, and give the address at which they are served."""
    shutil.copytree(Path(__file__).with_name("apps"), folder, dirs_exist_ok=True)
    call = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    call(["npm", "install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", *PACKAGES])
    options = ["--bundle", "--minify", "--jsx=automatic", '--define:process.env.NODE_ENV="production"']
    call([str(folder / "node_modules/.bin/esbuild"), *APPS.values(), *options, "--outdir=built"])
    command = [sys.executable, "-m", "benchmarks.rendering_site", str(folder / "built")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        yield f"http://127.0.0.1:{int(server.stdout.readline())}"


def compare(app: str, site: str, database: str, rounds: int) -> dict[str, list[float]]:
    """Let all take turns on each edition of the list, and check that they end with the same records."""
    from webapp.models import Crawler
    from webapp.processes import collect_garbage_seldom
    from webapp.services.runs import leases, ways
    from webapp.services.runs.run import run_crawler

    def run(crawler: Crawler, new: int) -> None:
        lease = leases.take(crawler.pk)
        assert lease
        done = run_crawler(lease)
        assert (done.new, done.changed, done.held, done.errors) == (new, 0, 0, {}), done.message

    arguments = (settings.BROWSER, f"{site}/{app}/", ZONE, database)
    turn_to(site, 0)
    rows = scrape(*arguments)
    direct = add_crawler(app, site, rows, None)
    rendered = add_crawler(app, site, rows, True)
    # As the crawler application does.
    collect_garbage_seldom()
    costs = defaultdict(list)
    for edition in range(1, rounds + 1):
        turn_to(site, edition)
        costs[SCRIPT].append(
            cost_of(partial(subprocess.run, [sys.executable, "-m", scrape.__module__, *arguments], check=True))
        )
        costs[STARTED_SCRIPT].append(cost_of(partial(scrape, *arguments)))
        costs["direct request, a show new and one gone"].append(cost_of(partial(run, direct, 1)))
        costs["direct request, unchanged"].append(cost_of(partial(run, direct, 0)))
        costs["browser, a show new and one gone"].append(cost_of(partial(run, rendered, 1)))
        costs["browser, unchanged"].append(cost_of(partial(run, rendered, 0)))
        Crawler.objects.filter(pk=direct.pk).update(way="")
        costs["browser, and finding the direct request"].append(cost_of(partial(run, direct, 0)))
    way = ways.way_of(Crawler.objects.get(pk=direct.pk))
    assert way
    assert way.request, way.reason
    assert (
        listed(direct)
        == listed(rendered)
        == sorted([" ".join(text.split()) for text in row] for row in scrape(*arguments))
    )
    return costs


def add_crawler(app: str, site: str, rows: list[list[str]], browser: bool | None) -> Any:
    from crawlers.definition import parse_definition
    from webapp.services.crawlers import definitions

    definition = {
        "name": f"{app}-{browser}",
        "url": f"{site}/{app}/",
        "timezone": ZONE,
        "browser": browser,
        "steps": STEPS[app],
        "types": {"date": "date", "time": "time", "price": "price"},
        "examples": [{"marks": dict(zip(FIELDS, texts, strict=True))} for _, *texts in rows[:2]],
    }
    return definitions.add_crawler(parse_definition(json.dumps(definition).encode())).crawler


def listed(crawler: Any) -> list[list[str]]:
    from webapp.models import Record

    records = Record.objects.filter(crawler=crawler, row__listed=True)
    return sorted([record.link, *(record.text[field] for field in FIELDS)] for record in records)


def turn_to(site: str, edition: int) -> None:
    build_opener(ProxyHandler({})).open(f"{site}/edition/{edition}").close()


def cost_of(job: Callable[[], object]) -> float:
    def used() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    others = set(psutil.Process().children())
    before = used()
    job()
    cost = used() - before
    before = used() - time.process_time()
    psutil.wait_procs(list(set(psutil.Process().children()) - others))
    return cost + used() - time.process_time() - before


def report(app: str, costs: dict[str, list[float]]) -> None:
    print(app)
    for name, seconds in costs.items():
        cost = median(seconds)
        whole, started = (median(costs[script]) / cost for script in (SCRIPT, STARTED_SCRIPT))
        print(f"  {name}: {1000 * cost:.1f} ms, {whole:.2f} times as cheap as the script ({started:.2f} once started)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
