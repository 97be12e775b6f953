"""`kill -9` at random moments. The process is frozen first, to see what the kill is about to cut off."""

import re
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing

from benchmarks.faults.stage import Process, Stage

LONGEST_AIM = 1.5
AT_WORK = re.compile(r"(feed|site)\d+: |Workers run")


def kill(stage: Stage, kills: int) -> None:
    """Every other kill waits, after its random moment, until the process has a write transaction open."""
    counts = Counter[str]()
    for number in range(kills):
        place = stage.random.randrange(len(stage.processes))
        victim = stage.processes[place]
        _wait_until_started(victim)
        time.sleep(stage.random.uniform(0, 0.4))
        was_writing = _freeze(stage, victim, patience=LONGEST_AIM if number % 2 else 0)
        victim.popen.kill()
        victim.popen.wait()
        cut_off = stage.leases(victim)
        stage.killed |= dict.fromkeys(cut_off, time.monotonic())
        counts.update({f"kills of a {victim.command}": 1, "kills inside a write transaction": int(was_writing)})
        counts.update({"kills inside a run": int(bool(cut_off)), "runs cut off": len(cut_off)})
        for _, lease in cut_off:
            stage.end_leases(f"lease = '{lease}'")
        stage.processes[place] = stage.start(victim.command)
        stage.check()
    stage.findings.counts |= dict(sorted(counts.items()))


def _wait_until_started(process: Process) -> None:
    """Otherwise most kills would land in Python's imports, and on a busy machine no run would ever end."""
    deadline = time.monotonic() + 5
    while not AT_WORK.search(process.log.read_text("utf-8")) and time.monotonic() < deadline:
        time.sleep(0.03)


def _freeze(stage: Stage, process: Process, patience: float) -> bool:
    """Returns whether it is in a write transaction."""
    deadline = time.monotonic() + patience
    while True:
        process.popen.send_signal(signal.SIGSTOP)
        time.sleep(0.002)
        is_writing = _is_writing(stage, process)
        if is_writing or time.monotonic() >= deadline:
            return is_writing
        process.popen.send_signal(signal.SIGCONT)
        time.sleep(stage.random.uniform(0.005, 0.03))


def _is_writing(stage: Stage, process: Process) -> bool:
    if stage.installation.database_url:
        sessions = f"SELECT 1 FROM pg_stat_activity WHERE application_name = '{process.name}'"
        return bool(stage.installation.sql(f"{sessions} AND state = 'idle in transaction' AND backend_xid IS NOT NULL"))
    with closing(sqlite3.connect(stage.installation.data / "fieldmark.sqlite3", timeout=0)) as database:
        try:
            database.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False
