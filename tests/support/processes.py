"""Fieldmark as its users run it: real processes over a data folder of their own."""

import atexit
import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from tests.support import forking, postgresql

ROOT = Path(__file__).resolve().parents[2]
MANAGE = (sys.executable, ROOT / "manage.py")


def wait_until(condition, seconds=60):
    """The limit only keeps a broken test from hanging; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def pool_processes(parent=None):
    """Return the processes of the pools of a process, by default of this one."""
    found = set()
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            if "spawn_main" in " ".join(child.cmdline()):
                found.add(child)
    return found


@dataclass
class Running:
    process: subprocess.Popen
    log: Path

    def wait_for(self, pattern):
        return wait_until(lambda: re.search(pattern, self.log.read_text("utf-8")))[1]

    @property
    def address(self):
        return self.wait_for(r"running at (\S+)/ ")

    @property
    def first_account_link(self):
        return self.wait_for(r"first account: (\S+)\n")


class Installation:
    """On the database that the suite runs on, unless it is given a PostgreSQL address, or "" for SQLite."""

    def __init__(self, folder, command=MANAGE, database_url=None):
        if database_url is None and postgresql.shared:
            # As with SQLite, installations in one folder have one database.
            database_url = postgresql.shared.database(f"of_{hashlib.sha256(bytes(folder)).hexdigest()[:16]}")
        self.database_url = database_url or ""
        self.folder, self.command = folder, command
        self.data = folder / "data"
        self.may_fork = False
        self.environment = {**os.environ, "FIELDMARK_DATA": str(self.data), "FIELDMARK_DATABASE_URL": self.database_url}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)

    def with_tables(self):
        """Copy a migrated database in, which spares the first command its migrations, and fork short commands."""
        self.may_fork = forking.IS_POSSIBLE
        if self.database_url:
            name = self.database_url.rpartition("/")[2]
            postgresql.query(postgresql.shared.url(), f"DROP DATABASE {name}")
            postgresql.shared.database(name, f"TEMPLATE {_template().database_url.rpartition('/')[2]}")
        else:
            self.data.mkdir(mode=0o700)
            shutil.copy(_template().data / "fieldmark.sqlite3", self.data)
        return self

    def run(self, *arguments, **environment):
        # Python and the libraries read some variables only when they start.
        if self.may_fork and self.command == MANAGE and not environment:
            return forking.run(arguments, self.folder, self.environment, timeout=120)
        return subprocess.run(
            [*self.command, *arguments],
            cwd=self.folder,
            env=self.environment | environment,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def output(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def sql(self, statement):
        """Runs a statement behind Fieldmark's back, and returns its rows."""
        if self.database_url:
            return postgresql.query(self.database_url, statement)
        with closing(sqlite3.connect(self.data / "fieldmark.sqlite3", timeout=60)) as database, database:
            return database.execute(statement).fetchall()

    def define(self, **definition):
        path = self.folder / f"definition-{len(list(self.folder.glob('*.json')))}.json"
        path.write_text(json.dumps(definition), "utf-8")
        return path

    def add(self, **definition):
        return self.output("add", self.define(**definition))

    def records(self, name):
        return json.loads(self.output("export", name, "--format", "json"))["records"]

    @contextmanager
    def start(self, *arguments):
        log = self.folder / f"log-{time.monotonic_ns()}.txt"
        with log.open("wb") as output:
            command = [*self.command, *arguments]
            process = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=output, stderr=output)
        try:
            yield Running(process, log)
        finally:
            process.terminate()
            process.wait(30)


@cache
def _template():
    folder = Path(tempfile.mkdtemp(prefix="fieldmark-template-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    installation = Installation(folder)
    installation.output("shell", "-c", "pass")
    return installation
