"""python -m benchmarks.fuzz [--seconds N] [--seed S] [TARGET ...]"""

import argparse
import sys
from pathlib import Path

from benchmarks.fuzz.running import Plan, fuzz
from benchmarks.fuzz.targets import TARGETS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fuzz")
    parser.add_argument("targets", nargs="*", help=f"any of: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=60, help="for all targets together")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--more", type=Path, help="a folder of further files to change")
    parser.add_argument("--input", type=int, help="run only the input with this number, and show its traceback")
    given = parser.parse_args()
    names = given.targets or list(TARGETS)
    if unknown := set(names) - set(TARGETS):
        parser.error(f"There is no target {unknown.pop()}.")
    numbers = range(sys.maxsize) if given.input is None else range(given.input, given.input + 1)
    plan, faults = Plan(given.seed, numbers, given.seconds / len(names), given.more), 0
    print(f"{'Target':14}{'Read':>9}{'Refused':>9}{'Faults':>9}")
    for name in names:
        report = fuzz(TARGETS[name], plan)
        print(f"{name:14}" + "".join(f"{report.counts[key]:9,}" for key in ("read", "refused", "fault")), flush=True)
        for fault, (number, trace) in report.faults.items():
            summary = ascii(trace.rstrip().rpartition("\n")[2][:150])
            print(f"  input {number}: {fault}: {summary}" if given.input is None else trace)
        faults += report.counts["fault"]
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
