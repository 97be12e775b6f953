"""An installation at work on growing sources, watched from outside."""

import random
import re
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.faults import audit
from benchmarks.faults.sources import GrowingFeed, GrowingSite
from tests.support.processes import Installation
from tests.support.server import SourceServer

WATCH_SECONDS = 0.2
LONGEST_REST = 90
_WARNING = re.compile(r"(?m)^\S+ \S+ (.*(?:not stored|cannot be used|not be renewed|unexpected|failed).{0,80})")
# Tells whose runs a kill has cut off, where there are several processes.
_NOTE_HOLDERS = """
    CREATE TABLE holders (lease text PRIMARY KEY, process text);
    CREATE FUNCTION note_holder() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO holders VALUES (new.lease, current_setting('application_name')) ON CONFLICT DO NOTHING;
        RETURN NULL;
    END $$;
    CREATE TRIGGER note_holder AFTER UPDATE OF lease ON webapp_crawler
        FOR EACH ROW WHEN (new.lease <> '') EXECUTE FUNCTION note_holder()
"""


@dataclass(frozen=True)
class Size:
    feeds: int
    sites: int
    every: int
    # Ends a dead run's lease at once, so that a test need not wait for it.
    hurries: bool = False


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    # The longest that a healthy crawler was due without a run, and from a kill to the next run of what it cut off.
    lateness: float = 0
    takeover: float = 0
    # The longest between two requests, as a healthy feed's server saw it. It includes the wait for a dead run's lease.
    silence: float = 0
    # What the processes logged besides their runs' reports, with how often.
    warnings: Counter[str] = field(default_factory=Counter)


@dataclass
class Process:
    command: str
    name: str
    popen: subprocess.Popen[bytes]
    log: Path


class Stage(ExitStack):
    def __init__(self, folder: Path, database_url: str, size: Size, seed: int = 1) -> None:
        super().__init__()
        self.installation = Installation(folder, database_url=database_url)
        self.installation.environment |= {"FIELDMARK_PRIVATE_HOSTS": "127.0.0.1", "FIELDMARK_HOST_DELAY": "0"}
        self.size = size
        self.random = random.Random(seed)
        self.findings = Findings()
        self.feeds = [GrowingFeed(self.server(), f"feed{n:03}", self.random.uniform(0, 0.3)) for n in range(size.feeds)]
        self.sites = [GrowingSite(self.server(), f"site{n}") for n in range(size.sites)]
        self.unhealthy: set[str] = set()
        self.processes: list[Process] = []
        # The moment of death, by the crawler and lease of each killed run that no other has followed yet.
        self.killed: dict[tuple[str, str], float] = {}
        self._logs: list[Path] = []
        self._resting = threading.Event()
        self._over = threading.Event()

    @property
    def sources(self) -> list[GrowingFeed | GrowingSite]:
        return [*self.feeds, *self.sites]

    def server(self) -> Any:
        return self.enter_context(SourceServer(stops_in=0.01 if self.size.hurries else 0.3))

    def open(self, *commands: str) -> None:
        """Adds the crawlers and starts the processes. Returns once every crawler has run."""
        every = f"{self.size.every}s"
        files = [self.installation.define(**source.definition(), every=every) for source in self.sources]
        self.installation.output("add", *files)
        # Otherwise a small disk would pause crawling before a write could fail.
        self.installation.sql("DELETE FROM webapp_disk")
        self.installation.sql("INSERT INTO webapp_disk (id, reserve_mb, was_full) VALUES (1, 0, false)")
        if self.installation.database_url:
            self.installation.sql(_NOTE_HOLDERS)
        self._stagger()
        self.callback(self._close)
        self.processes = [self.start(command) for command in commands]
        self._wait_for_runs()
        for feed in self.feeds:
            del feed.asked_at[:-1]
        for job in (self._grow, self._watch):
            threading.Thread(target=job, daemon=True).start()

    def _stagger(self) -> None:
        """So that some run is under way at most moments."""
        for source in self.feeds:
            due = datetime.now(UTC) + timedelta(seconds=self.random.uniform(0, self.size.every))
            moment = due if self.installation.database_url else due.replace(tzinfo=None)
            self.installation.sql(f"UPDATE webapp_crawler SET next_run_at = '{moment}' WHERE name = '{source.name}'")

    def start(self, command: str) -> Process:
        name = f"{command}-{len(self._logs)}"
        environment = dict(self.installation.environment)
        if self.installation.database_url:
            environment["FIELDMARK_DATABASE_URL"] += f"?application_name={name}"
        log = self.installation.folder / f"{name}.txt"
        self._logs.append(log)
        with log.open("wb") as file:
            popen = subprocess.Popen([*self.installation.command, command], env=environment, stdout=file, stderr=file)
        return Process(command, name, popen, log)

    def leases(self, process: Process) -> set[tuple[str, str]]:
        held = "SELECT name, lease FROM webapp_crawler WHERE lease <> ''"
        if self.installation.database_url:
            held += f" AND lease IN (SELECT lease FROM holders WHERE process = '{process.name}')"
        killed = set(self.killed)
        return set(self.installation.sql(held)) - killed

    def end_leases(self, condition: str = "lease <> ''") -> None:
        if self.size.hurries:
            self.installation.sql(f"UPDATE webapp_crawler SET leased_until = '2000-01-01' WHERE {condition}")

    def check(self) -> None:
        self.findings.problems += audit.half_stored(self.installation)

    def logged(self, words: str) -> int:
        return sum(log.read_text("utf-8").count(words) for log in self._logs)

    def finish(self) -> Findings:
        """Lets everything come to rest, and audits it."""
        self._resting.set()
        time.sleep(2 * WATCH_SECONDS)
        self.end_leases()
        self._wait_for_runs()
        unindexed = "SELECT 1 FROM webapp_record WHERE row_id NOT IN (SELECT record_id FROM webapp_entry)"
        self._wait("the index is whole", lambda: not self.installation.sql(unindexed))
        self._wait("every killed run has run again", lambda: not self.killed)
        problems = self.findings.problems
        problems += (f"{process.name} has ended." for process in self.processes if process.popen.poll() is not None)
        self._close()
        self.check()
        problems += audit.unlike_served(self.installation, self.sources)
        problems += (
            f"A run of {name} failed: {message}" for name, message in self.failures() if name not in self.unhealthy
        )
        problems += (f"{log.name} has a traceback." for log in self._logs if "Traceback" in log.read_text("utf-8"))
        for log in self._logs:
            self.findings.warnings.update(_WARNING.findall(log.read_text("utf-8")))
        asked = (feed.asked_at for feed in self.feeds if feed.name not in self.unhealthy)
        self.findings.silence = max(later - earlier for times in asked for earlier, later in pairwise(times))
        for table in ("record", "run"):
            self.findings.counts[f"{table}s"] = self.installation.sql(f"SELECT count(*) FROM webapp_{table}")[0][0]
        return self.findings

    def failures(self, column: str = "message") -> list[tuple[str, str]]:
        runs = f"SELECT DISTINCT name, {column} FROM webapp_run JOIN webapp_crawler crawler ON crawler.id = crawler_id"
        return list(self.installation.sql(f"{runs} WHERE status IN ('failed', 'attention')"))

    def _wait_for_runs(self) -> None:
        begun = datetime.now(UTC)

        def have_all_run() -> bool:
            starts = self.installation.sql("SELECT last_run_at FROM webapp_crawler WHERE failures = 0")
            return sum(bool(start) and _moment(start) > begun for (start,) in starts) == len(self.sources)

        self._wait("every crawler has run", have_all_run)

    def _wait(self, aim: str, is_reached: Callable[[], bool]) -> None:
        deadline = time.monotonic() + LONGEST_REST
        while not is_reached():
            if time.monotonic() > deadline:
                self.findings.problems.append(f"It is not so after {LONGEST_REST} s that {aim}.")
                return
            time.sleep(WATCH_SECONDS)

    def _grow(self) -> None:
        """Each source gains a row between two runs, or more."""
        for step in count():
            if self._resting.wait(self.size.every / 40):
                return
            for source in self.sources[step % 10 :: 10]:
                source.grow()

    def _watch(self) -> None:
        while not self._over.wait(WATCH_SECONDS):
            with suppress(sqlite3.Error, psycopg.Error):
                killed = dict(self.killed)
                moment = datetime.now(UTC)
                findings = self.findings
                crawlers = self.installation.sql("SELECT name, lease, next_run_at FROM webapp_crawler")
                for name, lease, due in crawlers:
                    if not lease and name not in self.unhealthy:
                        findings.lateness = max(findings.lateness, (moment - _moment(due)).total_seconds())
                for run in killed.keys() - {(name, lease) for name, lease, _ in crawlers}:
                    findings.takeover = max(findings.takeover, time.monotonic() - self.killed.pop(run))

    def _close(self) -> None:
        self._resting.set()
        self._over.set()
        for process in self.processes:
            process.popen.terminate()
        for process in self.processes:
            try:
                process.popen.wait(30)
            except subprocess.TimeoutExpired:
                self.findings.problems.append(f"{process.name} did not stop when told to.")
                process.popen.kill()


def _moment(stored: datetime | str) -> datetime:
    return stored if isinstance(stored, datetime) else datetime.fromisoformat(stored).replace(tzinfo=UTC)
