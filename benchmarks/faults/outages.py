"""A database that restarts, a disk that fills, and sources that misbehave."""

import json
import resource
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.faults.sources import FAULTS, Fault, GrowingFeed, hang
from benchmarks.faults.stage import Stage

NOT_STORED = "A run was not stored"


def restart(stage: Stage, server: Any, outages: Sequence[tuple[str, float]], between: float) -> None:
    """An outage is a mode of stopping, and the seconds until the server is started again."""
    for mode, seconds in outages:
        time.sleep(stage.random.uniform(between / 2, between))
        server.stop(mode)
        time.sleep(seconds)
        server.start()
        stage.check()
    stage.findings.counts |= {"restarts": len(outages), "runs cut off": stage.logged(NOT_STORED)}


@contextmanager
def small_disk(folder: Path, megabytes: int) -> Iterator[bool]:
    """Mounts a tmpfs on the folder, if this user may. Gives whether that was done."""
    folder.mkdir(parents=True)
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", str(folder)]
    is_mounted = subprocess.run(command, capture_output=True).returncode == 0
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", str(folder)], check=True)


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    ballast = disk / "ballast"
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while file.write(bytes(65536)):
            pass
    try:
        yield
    finally:
        ballast.unlink()


@contextmanager
def files_limited(stage: Stage) -> Iterator[None]:
    """No write reaches past the start of a file, which the logs do not outgrow meanwhile."""
    (process,) = stage.processes
    soft, hard = resource.prlimit(process.popen.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.popen.pid, resource.RLIMIT_FSIZE, (process.log.stat().st_size + 50_000, hard))
    try:
        yield
    finally:
        resource.prlimit(process.popen.pid, resource.RLIMIT_FSIZE, (soft, hard))


def add_unhealthy(stage: Stage, each: int, crowd: int) -> dict[GrowingFeed, Fault]:
    """So many feeds for each fault, and a crowd that hangs on one host. They behave until `misbehave`."""
    faults = {
        GrowingFeed(stage.server(), f"{fault.__name__}{number}"): fault for fault in FAULTS for number in range(each)
    }
    crowded = stage.server()
    faults |= {GrowingFeed(crowded, f"crowd{number:03}"): hang for number in range(crowd)}
    stage.feeds += faults
    stage.unhealthy |= {feed.name for feed in faults}
    return faults


def misbehave(faults: dict[GrowingFeed, Fault]) -> None:
    for feed, fault in faults.items():
        feed.fault = fault


def watch_memory(stage: Stage, seconds: float) -> None:
    peak, deadline = 0, time.monotonic() + seconds
    while time.monotonic() < deadline:
        time.sleep(0.05)
        peak = max(peak, *(psutil.Process(process.popen.pid).memory_info().rss for process in stage.processes))
    stage.findings.counts["MB in the largest process"] = peak // 10**6


def recover(stage: Stage, faults: dict[GrowingFeed, Fault]) -> dict[str, set[str]]:
    """Returns the kinds of error that were reported meanwhile, by fault."""
    stage.check()
    errors: dict[str, set[str]] = {fault.__name__: set() for fault in FAULTS}
    names = {feed.name: fault.__name__ for feed, fault in faults.items()}
    for name, kinds in stage.failures("CAST(errors AS text)"):
        errors.setdefault(names.get(name, name), set()).update(json.loads(kinds))
    for feed in faults:
        feed.fault = None
    # Their failures have put their next runs off, as they should.
    stage.installation.sql("UPDATE webapp_crawler SET next_run_at = created_at, failures = 0 WHERE failures > 0")
    return errors
