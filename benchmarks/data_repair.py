"""Changes labelled data under a running crawler, and counts what it follows unaided and what it gets wrong.

python -m benchmarks.data_repair FOLDER_OF_CASES [PART_OF_A_NAME]
"""

import csv
import io
import json
import os
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

import crawlers
from benchmarks.cases import Case, load_cases
from benchmarks.scratch import databases
from crawlers.facts import comparable, on_the_clock
from crawlers.formats.data.lists import tree_of
from crawlers.formats.data.records import Flattener
from crawlers.formats.data.trees import records_at
from tests.support.api import Api
from tests.support.server import SourceServer

MARKED = 3
MOST_RECORDS = 40
# Every so many records is new to the crawler when the change comes.
NEW_EVERY = 4
PAGE_SIZE = 5

Records = list[Any]
# Gives the answer from the records, the last keys of the parts that are marked, and the request's parameters.
Change = Callable[[Records, list[str], dict[str, str]], Any]


def main() -> None:
    cases = [case for case in load_cases(Path(sys.argv[1])) if "".join(sys.argv[2:]) in case.name]
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    with databases() as use, SourceServer() as server:
        use("repair")
        for case in cases:
            records = records_of(case)
            for name, change in CHANGES.items():
                tally, message = play(server, case, records, change)
                tallies[name].update(tally)
                if not tally["followed"] or tally["wrong"] or tally["doubled"]:
                    print(f"{case.name}, {name}: {dict(+tally)}. {message}", flush=True)
    for name, tally in [*tallies.items(), ("all", sum(tallies.values(), Counter()))]:
        print(f"{name:28}{dict(sorted((+tally).items()))}")


def records_of(case: Case) -> Records:
    document = case.read()
    path = crawlers.learn(document, case.records[:MARKED]).list_path
    return [record for found in records_at(tree_of(document), path) for record in found.records][:MOST_RECORDS]


def play(server: Any, case: Case, records: Records, change: Change) -> tuple[Counter[str], str]:
    from tests.support import crawlers as helpers

    examples = [{"marks": record["marks"]} for record in case.records[:MARKED]]
    marks = [
        mark for quoted in examples[0]["marks"].values() for mark in (quoted if type(quoted) is list else [quoted])
    ]
    keys = list(dict.fromkeys(mark["part"].rpartition(".")[2] for mark in marks))
    many = [name for example in examples for name, quoted in example["marks"].items() if type(quoted) is list]
    api = Api(server, lambda _: {"items": records})
    crawler = helpers.add_crawler(api.url, name="source", examples=examples, many=sorted(set(many)))
    undisturbed = {record["id"]: values_of(record) for record in helpers.records(crawler)}
    known = {key: values for number, (key, values) in enumerate(undisturbed.items(), 1) if number % NEW_EVERY}
    crawler.rows.filter(key__in=undisturbed.keys() - known.keys()).delete()

    api.answer = lambda asked: change(records, keys, asked)
    run = helpers.run(crawler)
    published = helpers.records(crawler)
    crawler.delete()
    now = {record["id"]: values_of(record) for record in published}
    listed = {record["id"] for record in published if record["state"] == "listed"}
    expected = Counter(undisturbed.values())
    if run.status != "ok":
        outcome = "asked"
    elif known.keys() <= listed and Counter(now.values()) >= expected:
        outcome = "followed"
    else:
        outcome = "incomplete"
    wrong = [values for key, values in now.items() if values not in expected or known.get(key, values) != values]
    doubled = sum(count for values, count in (Counter(now.values()) - expected).items() if values in expected)
    tally = Counter({outcome: 1, "records": len(listed), "wrong": len(wrong), "doubled": doubled})
    return tally, " ".join([run.message, *(str(sorted(values))[:300] for values in wrong[:1])])


def values_of(record: dict[str, Any]) -> frozenset[tuple[str, str]]:
    return frozenset((name, comparable(on_the_clock(str(form), UTC))) for name, form in record["values"].items())


# The changes


def with_keys(node: Any, rename: Callable[[str], str], order: Callable[[Any], Any] = list) -> Any:
    if isinstance(node, list):
        return [with_keys(item, rename, order) for item in node]
    if isinstance(node, dict):
        return {rename(key): with_keys(value, rename, order) for key, value in order(node.items())}
    return node


def scrambled(key: str) -> str:
    return "".join(chr(ord("a") + int(digit, 16)) for digit in f"{zlib.crc32(key.encode()):08x}")


def renaming(names: Callable[[list[str]], dict[str, str]]) -> Change:
    return lambda records, keys, _: {"items": with_keys(records, lambda key: names(keys).get(key, key))}


def with_volatile_values(records: Records, keys: list[str], asked: dict[str, str]) -> Any:
    now = datetime.now(UTC).isoformat()
    return {"items": [record | {"stamp": now, "ticket": uuid4().hex} for record in records]}


def in_pages(records: Records, keys: list[str], asked: dict[str, str]) -> Any:
    start = int(asked.get("offset", 0))
    return {"total": len(records), "offset": start, "results": records[start : start + PAGE_SIZE]}


def as_table(records: Records, keys: list[str], asked: dict[str, str]) -> str:
    rows = [Flattener().flatten(record).parts for record in records]
    text = io.StringIO()
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if "\t" not in name]
    writer = csv.DictWriter(text, names, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def in_a_script(records: Records, keys: list[str], asked: dict[str, str]) -> str:
    state = json.dumps({"page": {"list": records}}).replace("<", "\\u003c")
    return f"<!doctype html><h1>Listing</h1><script>window.state = {state};</script>"


CHANGES: dict[str, Change] = {
    "keys in another order": lambda records, *_: {"items": with_keys(records, str, reversed)},
    "volatile values": with_volatile_values,
    "first marked key renamed": renaming(lambda keys: {keys[0]: "renamed"}),
    "last marked key renamed": renaming(lambda keys: {keys[-1]: "renamed"}),
    "marked keys swapped": renaming(lambda keys: {keys[0]: keys[-1], keys[-1]: keys[0]}),
    "all keys in upper case": lambda records, *_: {"items": with_keys(records, str.upper)},
    "all keys scrambled": lambda records, *_: {"items": with_keys(records, scrambled)},
    "list moved": lambda records, *_: {"menu": [{"title": "Home", "url": "/"}], "data": {"found": records}},
    "records wrapped": lambda records, *_: {"edges": [{"node": record} for record in records]},
    "now in pages": in_pages,
    "now a table": as_table,
    "now in a page's script": in_a_script,
}

if __name__ == "__main__":
    main()
