"""Redesigns labelled sources under a running crawler, and counts what it repairs unaided and what it gets wrong.

python -m benchmarks.repair FOLDER_OF_CASES [PART_OF_A_NAME]
"""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import crawlers
from benchmarks import redesigns
from benchmarks.cases import Case, load_cases
from benchmarks.scratch import databases
from crawlers.facts import letters
from crawlers.patterns.quotes import resolve_examples, resolve_page_examples
from tests.support.server import SourceServer

MARKED = 5
# Every so many records is new to the crawler when the redesign comes.
NEW_EVERY = 4
LEAST_KEPT = 0.9

Values = frozenset[tuple[str, str]]


def main() -> None:
    cases = [case for case in load_cases(Path(sys.argv[1])) if "".join(sys.argv[2:]) in case.name]
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    with databases() as use, SourceServer() as server:
        use("repair")
        for case in cases:
            if not case.content_type:
                tallies["no redesign, all rows new"][status_when_moved_on(server, case)] += 1
            for name, before, after in versions_of(case):
                tally, message = play(server, case, before, after)
                tallies[name].update(tally)
                if not tally["repaired"] + tally["unaffected"] or tally["wrong"] or tally["doubled"]:
                    print(f"{case.name}, {name}: {dict(+tally)}. {message}", flush=True)
    for name, tally in tallies.items():
        print(f"{name:28}{dict(sorted((+tally).items()))}")


def versions_of(case: Case) -> Iterator[tuple[str, str, str]]:
    document = case.read()
    if page := document.page:
        on_page = [record.marks for record in resolve_page_examples(page, case.records)[0]]
        for name, rebuild in redesigns.PAGE_REDESIGNS.items():
            yield name, page.source, f"<!doctype html>{rebuild(page, on_page).html()}"
        return
    examples = resolve_examples(document, case.records)
    records = {record["row"]: example.marks for record, example in zip(case.records, examples, strict=True)}
    for name, change in redesigns.FEED_REDESIGNS.items():
        yield name, redesigns.feed(document, records, None), redesigns.feed(document, records, change)


def play(server: Any, case: Case, before: str, after: str) -> tuple[Counter[str], str]:
    from tests.support import crawlers as helpers

    media_type = f"{'text/html' if case.content_type else 'application/rss+xml'}; charset=utf-8"
    url = server.serve("/source", before, media_type)
    examples = as_a_person_marks(crawlers.read(before.encode(), url, media_type), case)
    crawler = helpers.add_crawler(url, name="source", examples=examples)
    # A feed's own title has no label, and a redesign rewrites it.
    fields = crawler.version.extractor.marked_types
    undisturbed = {record["id"]: values_of(record["text"], fields) for record in helpers.records(crawler)}
    marked = set(map(labelled, examples))
    known = {key: v for number, (key, v) in enumerate(undisturbed.items(), 1) if number % NEW_EVERY or v in marked}
    crawler.rows.filter(key__in=undisturbed.keys() - known.keys()).delete()

    server.serve("/source", after, media_type)
    run = helpers.run(crawler)
    records = helpers.records(crawler)
    is_repaired = helpers.fresh(crawler).version.number > 1
    crawler.delete()
    now = {record["id"]: values_of(record["text"], fields) for record in records}
    listed = {record["id"] for record in records if record["state"] == "listed"}
    labels = Counter(labelled(record) for record in case.records)
    right = {key for key, values in known.items() if values in labels}
    kept = sum(key in listed and now[key] == known[key] for key in right)
    new = Counter(values for key, values in undisturbed.items() if key not in known and values in labels)
    found = (new & Counter(values for key, values in now.items() if key not in known)).total()
    if run.status != "ok":
        outcome = "asked"
    elif kept + found < LEAST_KEPT * (len(right) + new.total()):
        outcome = "incomplete"
    elif is_repaired:
        outcome = "repaired"
    else:
        outcome = "unaffected"
    # What the marks got wrong before the redesign is not the repair's doing.
    earlier = set(map(spelling, undisturbed.values())) - set(map(spelling, labels))
    wrong = [
        values
        for values in set(now.values()) - set(undisturbed.values())
        if spelling(values) not in earlier and not any(values <= label for label in labels)
    ]
    doubled = Counter(now.values()) - (labels | Counter(undisturbed.values()))
    tally = Counter({outcome: 1, "records": len(listed), "wrong": len(wrong)})
    tally["doubled"] = sum(count for values, count in doubled.items() if values in labels)
    return tally, " ".join([run.message, *(str(sorted(values)) for values in wrong[:2])])


def status_when_moved_on(server: Any, case: Case) -> str:
    """A feed's first half gives way to its second. Any alarm is a false one, unless most rows cannot be read."""
    from tests.support import crawlers as helpers

    document = case.read()
    half = len(case.records) // 2
    marked = [(record["row"], ()) for record in case.records]
    before, after = (redesigns.feed(document, dict(rows), None) for rows in (marked[:half], marked[half:]))
    url = server.serve("/source", before, "application/rss+xml; charset=utf-8")
    examples = as_a_person_marks(crawlers.read(before.encode(), url), replace(case, rows=case.records[:half]))
    crawler = helpers.add_crawler(url, name="source", examples=examples)
    server.serve("/source", after, "application/rss+xml; charset=utf-8")
    run = helpers.run(crawler)
    crawler.delete()
    if run.status != "ok":
        print(f"{case.name}, no redesign: {run.message}")
    return str(run.status)


def as_a_person_marks(document: crawlers.Document, case: Case) -> list[dict[str, Any]]:
    """The first record, and then each time the first that is not yet read right."""
    # Without the rows' numbers, since a feed has only its labelled rows here.
    records = [{"marks": record["marks"]} for record in case.records]
    examples = records[:1]
    while len(examples) < MARKED:
        read = {values_of(record.text) for record in crawlers.learn(document, examples).extract(document).records}
        missed = [record for record in records if labelled(record) not in read and record not in examples]
        if not missed:
            break
        examples.append(missed[0])
    return examples


def spelling(values: Values) -> Values:
    return frozenset((name, letters(value)) for name, value in values)


def labelled(record: dict[str, Any]) -> Values:
    return values_of({name: mark["text"] for name, mark in record["marks"].items()})


def values_of(text: dict[str, str], fields: Collection[str] | None = None) -> Values:
    text = {name: value for name, value in text.items() if fields is None or name in fields}
    return frozenset((name, "".join(value.split())) for name, value in text.items())


if __name__ == "__main__":
    main()
