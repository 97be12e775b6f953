"""Removing a crawler with 100,000 indexed records: the request, and the work that it leaves.

python -m benchmarks.removal [--postgresql]
"""

import os
import time

from benchmarks.copies import copy
from benchmarks.growth import NOTICE, add_crawler, copy_records, settle
from benchmarks.polling_sources import ROWS, document
from benchmarks.scratch import databases

RECORDS = 100_000


def main() -> None:
    from tests.support.server import SourceServer

    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    feed = document(0, 0, False).replace(b"</channel>", NOTICE)
    with databases() as use, SourceServer() as server:
        use("removal")
        add_crawler(server.route("/feed", lambda asked: asked.respond(feed)))
        fill()
        measure()


def fill() -> None:
    from webapp.models.search import Entry, EntryText, Mention
    from webapp.services.search import index

    index.catch_up()
    copy_records(RECORDS)
    copy(Entry, ROWS + 2, RECORDS + 1, "id = 1", id="n", record_id="n")
    for model in (EntryText, Mention):
        copy(model, ROWS + 2, RECORDS + 1, "entry_id = 1", entry_id="n")
    settle()


def measure() -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from webapp.models import Crawler
    from webapp.services.crawlers import removal

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_user("editor"))
    assert client.get("/crawlers/1/remove").status_code == 200
    started = time.monotonic()
    assert client.post("/crawlers/1/remove").status_code == 302
    answered = time.monotonic()
    while Crawler.removed.exists():
        removal.purge_removed_crawlers()
    print(f"The request took {answered - started:.2f} s, and the rest {time.monotonic() - answered:.0f} s.")


if __name__ == "__main__":
    main()
