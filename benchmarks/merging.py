"""Precision and recall of merging without a person, on real events that are respelt as other sources would.

python -m benchmarks.merging FOLDER_OF_KINDS_OF_CASES [--seed N] [--errors N] [--half HALF] [--no-rivals]

The sources are served and added as crawlers, and the groups are read from a collection's export. Errors are listed for
the working half only, so that the held-out half says what to expect of titles that nobody has looked at.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks import merging_rivals, scratch, served
from benchmarks.merging_events import HALVES, Season
from benchmarks.merging_rivals import Merger, Pair, pairs_within, true_pairs
from benchmarks.merging_sources import Mention, mention_all, write_sources
from crawlers.collections.view import CollectionView


@dataclass(frozen=True)
class Outcome:
    merged: set[Pair]
    # Processor time.
    seconds: float
    # The pairs that wait in Review, with the reason.
    doubts: dict[Pair, str] = field(default_factory=dict)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--errors", type=int, default=25, help="how many of each sort to list")
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--no-rivals", action="store_true")
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    rivals = {}
    if not options.no_rivals:
        rivals = prepare_rivals(mention_all(Season(options.cases, "working", options.seed)))
    with served.source_server() as server, scratch.databases() as use:
        for half in [options.half] if options.half else HALVES:
            use(half.replace("-", "_"))
            season = Season(options.cases, half, options.seed)
            mentions = mention_all(season)
            print(f"\n{half}: {len(mentions)} records of {len(season.events)} events, {len(season.real)} of them real")
            ours = merge_in_fieldmark(server, mentions, half)
            report_totals("Fieldmark", ours, mentions)
            for name, merge in rivals.items():
                started = time.process_time()
                report_totals(name, Outcome(merge(mentions), time.process_time() - started), mentions)
            report_kinds(ours, season, mentions)
            if half == "working":
                report_errors(ours, mentions, options.errors)


def prepare_rivals(mentions: list[Mention]) -> dict[str, Merger]:
    rivals = {"a rapidfuzz script": merging_rivals.tune_script(mentions)}
    try:
        rivals["recordlinkage"] = merging_rivals.train_recordlinkage(mentions)
    except ImportError:
        print("Install recordlinkage to compare with it too.")
    return rivals


def merge_in_fieldmark(server: Any, mentions: list[Mention], half: str) -> Outcome:
    from webapp.models.collections import DoubtfulPair

    for source in write_sources(mentions, half):
        served.follow(server, source, half)
    started = time.process_time()
    served.collect(half, CollectionView(merge=True))
    records = served.export(half)
    seconds = time.process_time() - started

    by_id = {}
    for record in records:
        for source in record["sources"]:
            by_id[source["id"]] = mentions[int(source["link"].rpartition("/")[2])]
    for lost in set(mentions) - set(by_id.values()):
        print("  not exported:", describe(lost))
    groups = [[by_id[source["id"]] for source in record["sources"]] for record in records]
    doubts = DoubtfulPair.objects.values_list("one__key", "other__key", "reason")
    reasons = {frozenset((by_id[one], by_id[other])): reason for one, other, reason in doubts}
    return Outcome(pairs_within(groups), seconds, reasons)


def report_totals(name: str, outcome: Outcome, mentions: list[Mention]) -> None:
    truth = true_pairs(mentions)
    right = len(outcome.merged & truth)
    print(
        f"  {name:20} precision {right / max(len(outcome.merged), 1):.3f} ({len(outcome.merged) - right} wrong), "
        f"recall {right / len(truth):.3f} of {len(truth)} pairs, {outcome.seconds:.2f} s"
    )
    if outcome.doubts:
        same = len(truth & outcome.doubts.keys())
        print(f"  {'':20} {100 * len(outcome.doubts) / len(mentions):.1f} doubts per 100 records; {same} are one event")


def report_kinds(outcome: Outcome, season: Season, mentions: list[Mention]) -> None:
    print("  Look-alikes: wrongly merged, asked about, of")
    merged = {_events_of(pair) for pair in outcome.merged}
    asked = {_events_of(pair) for pair in outcome.doubts}
    for kind in dict.fromkeys(alike.kind for alike in season.lookalikes):
        pairs = {frozenset((alike.one, alike.other)) for alike in season.lookalikes if alike.kind == kind}
        print(f"    {len(pairs & merged):3} {len(pairs & asked):3} {len(pairs):3}  {kind}")
    print("  Recall, and the pairs in which a record differs in this way")
    truth = true_pairs(mentions)
    totals = Counter(way for pair in truth for way in _ways_of(pair))
    found = Counter(way for pair in truth & outcome.merged for way in _ways_of(pair))
    for way in sorted(totals, key=lambda way: (found[way] / totals[way], way)):
        print(f"    {found[way] / totals[way]:.2f} {totals[way]:4}  {way}")


def report_errors(outcome: Outcome, mentions: list[Mention], most: int) -> None:
    truth = true_pairs(mentions)
    asked = {_events_of(pair) for pair in outcome.doubts}
    sorts: dict[str, Iterable[Pair]] = {
        "Wrongly merged": outcome.merged - truth,
        "Missed, and not asked about": [pair for pair in truth - outcome.merged if _events_of(pair) not in asked],
        "Asked about, and one event": truth & outcome.doubts.keys(),
        "Asked about, and two events": outcome.doubts.keys() - truth,
    }
    for heading, pairs in sorts.items():
        # One pair stands for all that are about the same events.
        examples = {_events_of(pair): pair for pair in sorted(pairs, key=_lines_of)}
        print(f"  {heading}: {len(examples)}")
        for pair in list(examples.values())[:most]:
            print("    " + "\n    ".join(_lines_of(pair)), outcome.doubts.get(pair, ""), end="\n\n")


def describe(mention: Mention) -> str:
    when = f"{mention.start:%d %b %H:%M}" if mention.has_time else f"{mention.start:%d %b}      "
    return f"{when} | {mention.title} | {mention.place} | {mention.town} | by {mention.source}"


def _lines_of(pair: Pair) -> list[str]:
    return sorted(map(describe, pair))


def _events_of(pair: Pair) -> frozenset[object]:
    return frozenset(mention.event for mention in pair)


def _ways_of(pair: Pair) -> set[str]:
    return {way for mention in pair for way in mention.ways} or {"none"}


if __name__ == "__main__":
    main()
