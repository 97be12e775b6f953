"""python -m benchmarks.faults {kills,restarts,disk,sources} [--postgresql] [--kills N] [--restarts N] [--feeds N]

Exits with 1 if anything was lost, doubled or late. It needs Linux.
"""

import argparse
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.faults import kills, outages
from benchmarks.faults.stage import Findings, Size, Stage
from tests.support.postgresql import PostgreSQL

FEEDS_A_SITE = 20
EVERY_SECONDS = 10
# The last outage is longer than a lease lasts.
LONG_OUTAGE_SECONDS = 35
FULL_SECONDS = 30
# Longer than a fetch may take.
BAD_SECONDS = 135
ON_TIME = 15
TAKEOVER = 60


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("fault", choices=("kills", "restarts", "disk", "sources"))
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--restarts", type=int, default=10)
    parser.add_argument("--feeds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    size = Size(options.feeds, max(1, options.feeds // FEEDS_A_SITE), EVERY_SECONDS)
    started = time.monotonic()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # The server's user has to get in.
        folder.chmod(0o755)
        disk = folder / "data"
        is_small = options.fault == "disk" and stack.enter_context(outages.small_disk(disk, 200))
        server = None
        if options.postgresql or options.fault == "restarts":
            if options.fault == "disk" and not is_small:
                sys.exit("Filling the server's disk needs the right to mount a tmpfs.")
            with patch.object(tempfile, "tempdir", str(disk if is_small else folder)):
                server = stack.enter_context(PostgreSQL())
        stage = stack.enter_context(Stage(folder, server.database() if server else "", size, options.seed))
        downtime = _inflict(stage, options, server, disk if is_small else None)
        findings = stage.finish()
    _report(findings, downtime, time.monotonic() - started)


def _inflict(stage: Stage, options: argparse.Namespace, server: Any, disk: Path | None) -> float:
    """Inflict the fault, and return the longest time for which nothing could run."""
    faults = outages.add_unhealthy(stage, each=3, crowd=150) if options.fault == "sources" else {}
    stage.open(*(("crawler", "crawler", "worker", "worker") if server else ("crawler",)))
    if options.fault == "kills":
        kills.kill(stage, options.kills)
    elif options.fault == "restarts":
        brief = [(mode, 0) for mode in islice(cycle(("fast", "immediate")), options.restarts)]
        outages.restart(stage, server, [*brief, ("immediate", LONG_OUTAGE_SECONDS)], between=12)
        return LONG_OUTAGE_SECONDS
    elif options.fault == "disk":
        _fill(stage, server, disk)
        return FULL_SECONDS
    else:
        outages.misbehave(faults)
        outages.watch_memory(stage, BAD_SECONDS)
        for fault, kinds in outages.recover(stage, faults).items():
            print(f"{fault} was reported as: {', '.join(sorted(kinds))}")
            if not kinds:
                stage.findings.problems.append(f"No run ended on the fault {fault}.")
    return 0


def _fill(stage: Stage, server: Any, disk: Path | None) -> None:
    print("The disk is a full tmpfs." if disk else "No tmpfs can be mounted, so a file size limit stands in.")
    for _ in range(3):
        with outages.filled(disk) if disk else outages.files_limited(stage):
            time.sleep(FULL_SECONDS)
        # A server that cannot write its log shuts down.
        if server and not (server.data / "postmaster.pid").exists():
            server.start()
        time.sleep(FULL_SECONDS + 5)
        stage.check()
    cut_off = stage.logged(outages.NOT_STORED)
    stage.findings.counts["runs cut off"] = cut_off
    if not cut_off:
        stage.findings.problems.append("No write failed.")


def _report(findings: Findings, downtime: float, seconds: float) -> None:
    for name, count in findings.counts.items():
        print(f"{name}: {count:,}")
    for warning, count in findings.warnings.most_common(10):
        print(f"logged {count:,} times: {warning}")
    print(f"worst lateness of a healthy source: {findings.lateness:.1f} s")
    print(f"longest pause between two requests to a healthy feed: {findings.silence:.1f} s")
    if findings.takeover:
        print(f"worst time from a kill to the next run: {findings.takeover:.1f} s")
    problems = list(dict.fromkeys(findings.problems))
    if not problems:
        print("Every record is there exactly once.")
    if findings.lateness > downtime + ON_TIME:
        problems.append("A healthy source was late.")
    if findings.takeover > TAKEOVER:
        problems.append("A killed run was not free within a minute.")
    print(*problems, f"({seconds:.0f} s)", sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
