"""1,000 crawlers beside 10,000, and one crawler's 100,000 records beside 1,000,000. Needs Linux.

python -m benchmarks.growth [--postgresql]
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count

from benchmarks.copies import copy
from benchmarks.polling_sources import ROWS, acts, document
from benchmarks.scratch import databases
from benchmarks.timing import milliseconds
from benchmarks.usage import resident_peak

CRAWLERS, RECORDS = (1_000, 10_000), (100_000, 1_000_000)
RUNS_A_CRAWLER = 50
# Of the rows of the large crawler, and of the crawlers.
HELD = 100
IDLE_SECONDS = 15
NOTICE = b"<item><title>The box office is closed</title></item></channel>"

_editions = count(1)


def main() -> None:
    from tests.support.server import SourceServer

    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    with databases() as use, SourceServer() as server:
        edition = [0]
        url = server.route(
            "/feed", lambda asked: asked.respond(document(0, edition[0], False).replace(b"</channel>", NOTICE))
        )

        def run_with_new_rows() -> None:
            from webapp.services.runs import leases, run

            edition[0] = next(_editions)
            assert (lease := leases.take(1))
            assert run.run_crawler(lease).new == ROWS

        for what, sizes, fill in (("crawlers", CRAWLERS, copy_crawlers), ("records", RECORDS, copy_records)):
            results = []
            for size in sizes:
                use(f"{what}_{size}")
                edition[0] = 0
                add_crawler(url)
                fill(size)
                results.append(measure(size if what == "records" else ROWS, run_with_new_rows))
            print(f"{what:32}{sizes[0]:>10,}{sizes[1]:>10,}{'ratio':>7}")
            for name, few in results[0].items():
                print(f"{name:32}{few:10.1f}{results[1][name]:10.1f}{results[1][name] / few:7.1f}", flush=True)


def add_crawler(url: str) -> None:
    from crawlers.definition import parse_definition
    from webapp.services.crawlers import definitions

    examples = [{"marks": dict(zip(("date", "time", "title", "hall"), act, strict=True))} for act in acts(0, 0)[:3]]
    given = {"name": "venue", "url": url, "types": {"date": "date", "time": "time"}, "examples": examples}
    definitions.add_crawler(parse_definition(json.dumps(given).encode()))


def copy_crawlers(size: int) -> None:
    """Each has ten records and fifty runs, and one in a hundred a row that waits."""
    from webapp.models import Crawler, Record, Run, SourceRow, Version

    waits = f"n / {HELD} * {HELD} = n"
    own = {"name": "'venue ' || n", "secret": "'' || n", "url": "'https://' || n || '.example/'", "record_count": "10"}
    copy(Crawler, 2, size, id="n", held_count=f"CASE WHEN {waits} THEN 1 ELSE 0 END", **own)
    copy(Version, 2, size, id="n", crawler_id="n")
    copy(SourceRow, 2, size, "id <= 10", id="100 * n + id", crawler_id="n")
    copy(Record, 2, size, "row_id <= 10", row_id="100 * n + row_id", crawler_id="n", version_id="n")
    copy(SourceRow, 1, size // HELD, "cause <> ''", id=f"{100 * HELD} * n + 99", crawler_id=f"{HELD} * n")
    copy(Run, 2, RUNS_A_CRAWLER)
    copy(Run, 2, size, crawler_id="n")


def copy_records(size: int) -> None:
    """They have left the source. One row in a hundred waits."""
    from webapp.models import Crawler, Record, SourceRow

    own = {"id": "n", "listed": "FALSE"} | dict.fromkeys(("key", "content_key", "guid_key", "link_key"), "'' || n")
    copy(SourceRow, ROWS + 2, size + 1, "id = 1", **own)
    copy(Record, ROWS + 2, size + 1, "row_id = 1", row_id="n")
    copy(SourceRow, size + 2, size + size // HELD, "cause <> ''", **own)
    Crawler.objects.update(record_count=size, held_count=size // HELD)


def settle() -> None:
    """As if the crawler process had long been running. The copies are not indexed: search has its own benchmark."""
    from django.core.management.color import no_style
    from django.db import connection

    from webapp.models import Crawler, Run, SourceRow, Version
    from webapp.models.changes import current_cursor
    from webapp.models.search import IndexedUpTo

    IndexedUpTo(1, current_cursor() + 1).save()
    Run.objects.update(awaits_counting=False)
    if connection.vendor == "postgresql":
        for statement in (
            *connection.ops.sequence_reset_sql(no_style(), [Crawler, SourceRow, Version]),
            "VACUUM ANALYZE",
        ):
            connection.cursor().execute(statement)


def measure(records: int, run_with_new_rows: Callable[[], None]) -> dict[str, float]:
    from django.contrib.auth.models import User
    from django.test import Client
    from django.utils.timezone import now

    from webapp.models import SourceRow
    from webapp.worker.dispatcher import Dispatcher

    settle()
    client, dispatcher = Client(headers={"host": "localhost"}), Dispatcher()
    client.force_login(User.objects.create_user("editor"))

    def show(path: str) -> None:
        assert client.get(path).status_code == 200

    pages = {
        "home page": "/",
        "home page, filtered by a word": "/?q=venue",
        "records, first page": "/crawlers/1",
        "records, last page": f"/crawlers/1?page={records // 50}",
        "one record": f"/crawlers/1/records/{SourceRow.objects.get(pk=records).key}",
        "review": "/review",
    }
    times = {"tick, ms": milliseconds(lambda: dispatcher.start_due(now()))}
    times |= {f"{name}, ms": milliseconds(partial(show, path)) for name, path in pages.items()}
    return times | idle_crawler_process() | {"a run with 50 new rows, ms": milliseconds(run_with_new_rows)}


def idle_crawler_process() -> dict[str, float]:
    with subprocess.Popen([sys.executable, "-m", "webapp", "crawler"]) as process:
        time.sleep(IDLE_SECONDS)
        peak = resident_peak(process.pid)
        process.terminate()
    return {"crawler process, peak MB": peak / 2**20}


if __name__ == "__main__":
    main()
