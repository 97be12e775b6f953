"""Follows a made-up source for a year in each of its forms, and audits the exports after every run.

python -m benchmarks.year [--seeds N] [--first-seed N] [--longest-gap DAYS] [--form PART_OF_A_NAME] [--postgresql]
"""

import argparse
import os
import sys
from collections import Counter

from benchmarks.scratch import databases
from tests.support.server import SourceServer
from tests.support.year.sources import FORMS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--longest-gap", type=int, default=7, help="the most days between two runs")
    parser.add_argument("--form", default="")
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    totals: dict[str, Counter[str]] = {form: Counter() for form in FORMS if options.form in form}
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    with databases() as use, SourceServer() as server:
        from tests.support.year.trial import Untrue, follow_for_a_year  # It needs Django set up.

        for seed in seeds:
            use(seed)
            for form, total in totals.items():
                try:
                    total.update(follow_for_a_year(server, form, seed, options.longest_gap), held=1)
                except Untrue as error:
                    print(f"{form}, seed {seed}: {error}", flush=True)
            server.requests.clear()
    for form, total in totals.items():
        print(
            f"{form:28} holds on {total['held']} of {len(seeds)} seeds: {total['runs']} runs, {total['shows']} shows, "
            f"{total['waiting']} of {total['checked']} checks found the show waiting in Review"
        )
    sys.exit(any(total["held"] < len(seeds) for total in totals.values()))


if __name__ == "__main__":
    main()
