"""Runs, corrections, tags, topics, removals and every follower at once: does anything fail, or any change get lost?

python -m benchmarks.writers [--postgresql] [--seconds N]

A poller keeps a copy of a tag's records by their cursor alone. In the end that copy, the search index, a topic and the
crawlers' counts must all agree with what is stored.
"""

import argparse
import json
import os
import random
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

from benchmarks.scratch import databases

CRAWLERS = 4
LISTED_ROWS = 12
WORDS = ("Harbour", "Copper", "Static", "Velvet")


def main() -> None:
    from tests.support.server import SourceServer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--seconds", type=float, default=60)
    seconds = parser.parse_args().seconds
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    with databases() as use, SourceServer() as server:
        use("writers")
        scene = Writers(server)
        jobs = scene.jobs()
        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(len(jobs)) as threads:
            outcomes = sum(threads.map(lambda job: repeat(job, deadline), jobs), Counter[str]())
        disagreements = scene.find_disagreements()
    for name, times in sorted(outcomes.items()):
        print(f"{times:6} {name}")
    print("Disagreements:", ", ".join(disagreements) or "none")
    sys.exit(bool(disagreements) or any("failed" in name for name in outcomes))


def repeat(job: Callable[[], object], deadline: float) -> Counter[str]:
    from crawlers import FieldmarkError
    from webapp.database import release_connection

    outcomes = Counter[str]()
    while time.monotonic() < deadline:
        try:
            job()
            outcomes[job.__name__] += 1
        except FieldmarkError:
            outcomes[f"{job.__name__}: refused in a sentence"] += 1
        except Exception as error:
            traceback.print_exc()
            outcomes[f"{job.__name__}: failed with {type(error).__name__}"] += 1
        release_connection()
        time.sleep(random.random() / 20)
    return outcomes


class Writers:
    """A few lasting crawlers under one tag, a topic, and what people and jobs do to them."""

    def __init__(self, server: Any) -> None:
        from tests.support.crawlers import add_crawler
        from tests.support.feeds import AGENDA, Feed
        from webapp.models import Crawler, Tag
        from webapp.services.crawlers import bulk
        from webapp.services.topics import topics

        self._numbers = count()
        self._feeds = [Feed(server, AGENDA, f"/{number}") for number in range(CRAWLERS)]
        self._crawlers = [add_crawler(feed, name=f"lasting {feed.path[1:]}") for feed in self._feeds]
        bulk.retag(Crawler.objects.all(), ["all"], [])
        self._tag = Tag.objects.get()
        self._topic = topics.create("Harbour", ["harbour"])
        self._copy: dict[str, Any] = {}
        self._cursor = 0

    def jobs(self) -> list[Callable[[], object]]:
        from webapp.services.alerts.incidents import queue_new_alerts
        from webapp.services.crawlers.removal import purge_removed_crawlers
        from webapp.services.search.index import index_new_records
        from webapp.services.topics.filing import file_new_records

        people = [self.correct, self.retag, self.retag, self.answer, self.rename, self.add_and_remove]
        followers = [index_new_records, index_new_records, file_new_records, queue_new_alerts, purge_removed_crawlers]
        return [self.run, self.run, self.run, self.poll, *people, *followers]

    def run(self) -> None:
        from webapp.services.runs import leases
        from webapp.services.runs.run import run_crawler

        which = random.randrange(CRAWLERS)
        lease = leases.take(self._crawlers[which].pk)
        if lease:
            feed = self._feeds[which]
            title = f"{random.choice(WORDS)} {random.choice(WORDS)} {next(self._numbers)}"
            feed.items = [*feed.items, f"{random.randint(1, 28)} Mar 2041 20:00 - {title} - Cellar"][-LISTED_ROWS:]
            run = run_crawler(lease)
            assert run.status != "failed", run.message

    def correct(self) -> None:
        from webapp.services.crawlers import corrections

        record = self._any_record()
        if random.random() < 0.5:
            corrections.set_withdrawn(record, not record.withdrawn)
        else:
            corrections.correct(record, {"location": (f"Hall {next(self._numbers)}", None)})

    def retag(self) -> None:
        from webapp.models import Crawler
        from webapp.services.crawlers import bulk

        chosen = Crawler.objects.filter(pk__in=[crawler.pk for crawler in random.sample(self._crawlers, 2)])
        added, removed = random.sample(["red", "green", "blue"], 2)
        bulk.retag(chosen, [added], [removed])

    def answer(self) -> None:
        from webapp.services.topics import topics

        record = self._any_record()
        topics.answer(self._topic, record.pk, "in" if "Harbour" in record.text["title"] else "out")

    def rename(self) -> None:
        from webapp.services.crawlers import crawlers

        crawler = random.choice(self._crawlers)
        name = f"lasting {crawler.pk} {next(self._numbers)}"
        crawlers.change(crawler.pk, crawlers.Settings(name, crawler.source, crawler.schedule, "", ("all",)))

    def add_and_remove(self) -> None:
        from tests.support.crawlers import add_crawler
        from webapp.services.crawlers import removal

        crawler = add_crawler(self._feeds[0].url, name=f"brief {next(self._numbers)}")
        time.sleep(random.random())
        removal.remove(crawler)

    def poll(self) -> None:
        answer = _export(self._tag, self._cursor)
        self._copy |= {record["id"]: record for record in answer["records"]}
        self._cursor = int(answer["cursor"])

    def find_disagreements(self) -> list[str]:
        from webapp.models import Crawler, Record, Tag
        from webapp.models.search import Entry
        from webapp.services.crawlers import edits
        from webapp.services.search import index
        from webapp.services.topics import filing, learning, texts, topics

        while edits.carry_on_unfinished():
            pass
        index.catch_up()
        filing.catch_up()
        self.poll()
        stored = {record["id"]: record for record in _export(self._tag, 0)["records"]}
        rows = list(texts.published().values_list("pk", flat=True))
        model = learning.model_of(self._topic)
        assert model
        ticks = dict(self._topic.ticks.values_list("row", "is_in"))
        inside = {text.row for text in texts.of_rows(rows) if ticks.get(text.row, model.classify(text.text))}
        counts = Counter(Record.objects.filter(withdrawn=False).values_list("crawler", flat=True))
        print(f"{len(stored)} records in the end, and {self._cursor} change numbers.")
        agrees = {
            "the poller's copy": _lasting(self._copy) == _lasting(stored),
            "the index": set(Entry.objects.values_list("record", flat=True)) == set(rows),
            "the topic": set(topics.filed(self._topic).values_list("row", flat=True)) == inside,
            "the counts": counts == Counter(dict(Crawler.objects.values_list("pk", "record_count"))),
            "the tags": not Tag.objects.filter(crawlers=None).exists(),
        }
        return [name for name, is_so in agrees.items() if not is_so]

    def _any_record(self) -> Any:
        return random.choice(self._crawlers).records.order_by("?").first()


def _export(subject: Any, since: int) -> Any:
    from crawlers.exports import FORMATS
    from webapp.services.exports import exports

    return json.loads(b"".join(exports.select(subject, since).write(FORMATS["json"])))


def _lasting(records: dict[str, Any]) -> dict[str, Any]:
    """Leave out when each record was last seen, which every run moves on without it counting as a change."""
    return {key: record | {"last_seen": None} for key, record in records.items()}


if __name__ == "__main__":
    main()
