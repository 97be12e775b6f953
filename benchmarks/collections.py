"""How a collection's work grows: the first merging, the work after a run, exports, the public page and the live result.

python -m benchmarks.collections [RECORDS ...] [--days N] [--postgresql]

Every 1,000 records are 500 events at two venues, which the venues and two guides list. All fall within the same days,
so a larger collection has more events a day, and more that share a title. 20,000 records are 10,000 events.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import psutil
import requests

from benchmarks import scratch, served
from benchmarks.served import Source
from benchmarks.timing import milliseconds
from crawlers.collections.view import BY_DATE, CollectionView

if TYPE_CHECKING:
    from webapp.models.collections import Collection

NAME = "agenda"
SIZES = (1_000, 10_000, 20_000)
RECORDS_OF_A_DISTRICT = 1_000
EVENTS_OF_A_VENUE = 250
PAGE_ROUNDS = 15
TODAY = datetime.now(UTC).date()

SYLLABLES = ("ka", "lo", "mer", "vin", "sa", "tu", "dor", "el", "bri", "no", "pha", "zu", "gan", "ti", "os", "hel")
RARE_WORDS = ["".join(syllables).title() for syllables in product(SYLLABLES, repeat=3)]
random.Random(0).shuffle(RARE_WORDS)
WORDS = ["Night", "Band", "Trio", "Jazz", "Club", "Orchestra", "Summer", "Blue", *RARE_WORDS]
# As in real titles, the commonest word is twice as common as the second.
WORD_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
GENERIC_TITLES = ("Open Mic", "Pub Quiz", "Jam Session", "Guided Tour", "Karaoke")
GENERIC_SHARE = 0.1
BILLINGS = ("{}", "{}", "{} + support", "{} - Autumn Tour", "SOLD OUT: {}")
ABOUT = "An evening with new songs and old favourites, in the company of friends. The bar opens an hour before. " * 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", metavar="RECORDS", type=int, nargs="*", default=SIZES)
    parser.add_argument("--days", type=int, default=365, help="over how many days the events are spread")
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with served.source_server() as server, scratch.databases() as use:
        for size in options.sizes:
            use(size)
            sources = []
            for district in range(size // RECORDS_OF_A_DISTRICT):
                sources += make_district(district, options.days, server.url("/"))
            for source in sources:
                served.follow(server, source, NAME)
            print(f"\n{size:,} records of {size // 2:,} events, from {len(sources)} sources", flush=True)
            collection = served.collect(NAME, CollectionView(upcoming=True, sort=BY_DATE))
            measure_first_merging(collection, size)
            measure_runs(collection, server, sources[0])
            measure_addresses(collection)
            measure_live_result()


def make_district(number: int, days: int, site: str) -> list[Source]:
    """Make two venues, a guide with two thirds of their events, and a ticket shop with a third."""
    chance = random.Random(number)
    types = {"date": "date", "time": "time", "price": "price", "day": "date", "doors": "time", "start": "datetime"}
    venues = [f"{RARE_WORDS[-2 * number - 1]} Hall", f"The {RARE_WORDS[-2 * number - 2]}"]
    rows: dict[str, list[dict[str, str]]] = {name: [] for name in (*venues, f"Guide {number}", f"Shop {number}")}
    for venue in venues:
        # No venue has two events at once.
        slots = chance.sample(list(product(range(1, days + 1), range(11, 23))), EVENTS_OF_A_VENUE)
        for count, (days_ahead, hour) in enumerate(sorted(slots)):
            day = TODAY + timedelta(days_ahead)
            title = _make_title(chance)
            id = f"{number}-{venues.index(venue)}-{count}"
            details = {"price": f"£{chance.randrange(5, 60)}", "description": ABOUT, "image": f"{site}{id}.jpg"}
            own = {"title": title, "date": f"{day:%d %B %Y}", "time": f"{hour}:30", "venue": venue}
            rows[venue].append({"id": id} | own | details)
            place_in_district = venues.index(venue) * EVENTS_OF_A_VENUE + count
            billed = chance.choice(BILLINGS).format(title)
            if place_in_district % 3 < 2:
                guide = {"event": billed, "day": f"{day:%a %d %b %Y}", "doors": f"{hour}:00", "location": venue}
                rows[f"Guide {number}"].append({"id": f"guide-{id}"} | guide)
            if place_in_district % 3 == 1:
                shop = {"name": billed.upper(), "start": f"{day}T{hour}:30", "place": f"{venue}, Harbourtown"}
                rows[f"Shop {number}"].append({"id": f"shop-{id}"} | shop)
    return [Source(name, its_rows, types, "en-GB", "Europe/London") for name, its_rows in rows.items()]


def _make_title(chance: random.Random) -> str:
    if chance.random() < GENERIC_SHARE:
        return chance.choice(GENERIC_TITLES)
    words = [chance.choice(RARE_WORDS), *chance.choices(WORDS, cum_weights=WORD_WEIGHTS, k=chance.randint(1, 3))]
    return " ".join(words)


def measure_first_merging(collection: "Collection", size: int) -> None:
    """The first `fieldmark export` merges and writes, and the second only writes."""
    first = _export_command()
    again = _export_command()
    seconds = first["CPU s"] - again["CPU s"]
    collection.refresh_from_db()
    outcome = f"{collection.record_count:,} events, {collection.doubtful_pairs.count():,} doubts"
    _report(
        "First merging", f"{seconds:.1f} s, {1000 * seconds / size:.2f} ms a record, {first['peak MB']} MB", outcome
    )
    _report("fieldmark export, with its start", f"{again['CPU s']:.1f} s, {again['peak MB']} MB")


def _export_command() -> dict[str, float]:
    command = [sys.executable, "-m", "webapp", "export", NAME, "--format", "json"]
    used: dict[str, float] = json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.usage", *command]))
    return used


def measure_runs(collection: "Collection", server: Any, venue: Source) -> None:
    """Let a venue move some shows by a quarter of an hour, and measure only what the collection does after its run."""
    from django.db.models.signals import post_init

    from webapp.models import Crawler
    from webapp.models.collections import Member
    from webapp.services.collections import updating
    from webapp.services.runs import leases
    from webapp.services.runs.run import run_crawler

    looked_at: set[str] = set()

    def note(instance: Member, **signal: object) -> None:
        looked_at.add(instance.key)

    post_init.connect(note, Member)
    unmoved = iter(venue.rows)
    # The first change is not reported: it pays for the imports.
    for step, count in enumerate((1, 0, 1, 100)):
        for _ in range(count):
            row = next(unmoved)
            row["time"] = row["time"].replace(":30", ":45")
        served.serve(server, venue)
        lease = leases.take(Crawler.objects.get(name=venue.name).pk)
        assert lease
        run_crawler(lease)
        looked_at.clear()
        before = collection.change
        took = _timed(partial(updating.catch_up, collection))
        work = f"{len(looked_at)} records looked at, {collection.records.filter(change__gt=before).count()} rewritten"
        if step:
            _report(f"After a run that changed {count}", took, work)


def measure_addresses(collection: "Collection") -> None:
    """Ask a real server, as a visitor without a cached copy does."""
    from django.contrib.auth.models import User

    from tests.support.processes import Installation
    from webapp.services.collections import publishing, updating

    publishing.publish(collection, User.objects.create_user("publisher"))
    updating.catch_up(collection)
    day = TODAY + timedelta(days=20)
    endings = {
        "Page: the list": "html",
        "Page: its 5th page": "html?page=5",
        "Page: a month": f"html?month={day:%Y-%m}",
        "Page: a day": f"html?day={day}",
        "Page: a search for a common word": "html?q=night",
        "Page: a search for a rare word": f"html?q={RARE_WORDS[100]}",
        "JSON: nothing since a cursor": f"json?since={collection.change}",
        "JSON: all": "json",
    }
    with TemporaryDirectory() as folder:
        installation = Installation(Path(folder), database_url="")
        installation.environment = dict(os.environ)
        with installation.start("web", "--port", "0") as web, requests.Session() as session:
            session.trust_env = False
            server = psutil.Process(web.process.pid)
            for name, ending in endings.items():
                address = f"{web.address}/out/{collection.secret}.{ending}"
                first = milliseconds(partial(session.get, address), rounds=1)
                answer = session.get(address)
                answer.raise_for_status()
                rounds = 1 if ending == "json" else PAGE_ROUNDS
                before = sum(server.cpu_times()[:2])
                clock = milliseconds(partial(session.get, address), rounds)
                processor = 1000 * (sum(server.cpu_times()[:2]) - before) / rounds
                took = f"{processor:.0f} ms ({clock:.0f} by the clock, and {first:.0f} for the first visitor)"
                _report(name, took, f"{len(answer.content) // 1000:,} kB")


def measure_live_result() -> None:
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    client = Client(headers={"Host": "localhost", "HX-Request": "true"})
    client.force_login(User.objects.create_user("editor"))

    entries = {"merge": "on", "sort": BY_DATE, "upcoming": "on"}

    def take_hidden_inputs(page: bytes) -> None:
        entries.update(re.findall(r'name="(drawn|shape)" value="([^"]*)"', page.decode()))

    def show(**changes: str) -> None:
        entries.update(changes)
        answer = client.post(reverse("new-collection"), entries)
        assert b" shown" in answer.content
        take_hidden_inputs(answer.content)

    take_hidden_inputs(client.get(reverse("new-collection")).content)
    _report("Live result: sources ticked", _timed(partial(show, tags=NAME)))
    _report("Live result: a filter changed", _timed(partial(show, words="night")))


def _timed(job: Callable[[], object]) -> str:
    started = time.process_time()
    clock = milliseconds(job, rounds=1)
    return f"{1000 * (time.process_time() - started):.0f} ms ({clock:.0f} by the clock)"


def _report(name: str, *figures: str) -> None:
    print(f"  {name:34} {'; '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
