"""`fieldmark run --all` beside a plain script, on 1,000 feeds whose 50 rows are all new. Both are timed as processes.

python -m benchmarks.polling [FEEDS]
"""

import json
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, build_opener

from benchmarks.polling_sources import ROWS, acts

HOSTS, MARKED_ROWS = 100, 3
# The latency, Fieldmark's delay between two requests to one host (the script has none), and whether rows are bare.
ROUNDS = ((0, "0", False), (0, "0", False), (0.2, "1", False), (0, "0", True), (0, "0", True))
FIELDS = ("date", "time", "title", "location")


class Timed(NamedTuple):
    seconds: float
    processor: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.processor:.1f} s of processor time)"


def timed(module: str, *arguments: object, given: str = "", **settings: str) -> Timed:
    def used() -> float:
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))

    command, before, started = [sys.executable, "-m", module, *map(str, arguments)], used(), time.perf_counter()
    done = subprocess.run(command, input=given, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return Timed(time.perf_counter() - started, used() - before, done.stdout)


@contextmanager
def sources(feeds: int) -> Iterator[int]:
    command = [sys.executable, "-m", "benchmarks.polling_sources", str(feeds), str(HOSTS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        yield int(server.stdout.readline())


def serve(port: int, edition: int, latency: float = 0, is_bare: bool = False) -> Any:
    """Gives the answers since the last call, by status."""
    address = f"http://127.0.0.1:{port}/set?edition={edition}&latency={latency}&bare={is_bare}"
    with build_opener(ProxyHandler({})).open(address) as answer:
        return json.load(answer)


def add_crawlers(folder: Path, urls: list[str]) -> None:
    for feed, url in enumerate(urls):
        examples = [{"marks": dict(zip(FIELDS, act, strict=True))} for act in acts(feed, 0)[:MARKED_ROWS]]
        definition = {"name": f"venue-{feed}", "url": url, "types": {"date": "date", "time": "time"}}
        (folder / f"{feed}.json").write_text(json.dumps(definition | {"examples": examples}))
    timed("webapp", "add", *folder.glob("*.json"), FIELDMARK_HOST_DELAY="0")


def stored(database: Path, query: str) -> list[Any]:
    with closing(sqlite3.connect(database)) as connection:
        return sorted(connection.execute(query))


def main(feeds: int = 1000) -> None:
    with tempfile.TemporaryDirectory() as name, sources(feeds) as port:
        folder, urls = Path(name), [f"http://127.0.0.{1 + n % HOSTS}:{port}/feed/{n}" for n in range(feeds)]
        os.environ.pop("FIELDMARK_DATABASE_URL", None)
        os.environ.update(FIELDMARK_DATA=name, FIELDMARK_PRIVATE_HOSTS="127.0.0.0/24", NO_PROXY="*")

        def script() -> Timed:
            return timed("benchmarks.polling_script", folder / "plain.sqlite3", given="\n".join(urls))

        add_crawlers(folder, urls)
        script()
        for edition, (latency, delay, is_bare) in enumerate(ROUNDS, 1):
            serve(port, edition, latency, is_bare)
            ours, theirs = timed("webapp", "run", "--all", "--json", FIELDMARK_HOST_DELAY=delay), script()
            assert [report["new"] for report in json.loads(ours.output)] == [ROWS] * feeds
            print(f"{'Bare' if is_bare else 'Full'} rows, {1000 * latency:.0f} ms of latency: Fieldmark {ours}", end="")
            print(f", the script {theirs}: {theirs.seconds / ours.seconds:.2f} times as fast", flush=True)

        fields = ", ".join(f"text ->> '{field}'" for field in FIELDS)
        records = stored(folder / "fieldmark.sqlite3", f"SELECT link, {fields} FROM webapp_record")
        assert records == stored(folder / "plain.sqlite3", f"SELECT link, {', '.join(FIELDS)} FROM records")
        serve(port, edition)
        unchanged = timed("webapp", "run", "--all", FIELDMARK_HOST_DELAY="0")
        print(f"Unchanged: {unchanged}; answers by status: {serve(port, edition)}")
        print(f"Indexing all {len(records):,} records for search, afterwards: {timed('webapp', 'search', 'cellar')}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
