import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from django.apps import apps
from django.db import transaction
from django.db.models import JSONField

from tests.support import postgresql
from tests.support.feeds import ACTS, AGENDA, LATER, Feed, rss
from tests.support.postgresql import PostgreSQL
from tests.support.processes import Installation, wait_until
from webapp.models import Crawler, Run, Tag
from webapp.services.sources.sources import DatabaseHostStore

pytestmark = pytest.mark.database
only_postgresql = pytest.mark.postgresql

COPY_CRAWLER = """
from webapp.models import Crawler
crawler = Crawler.objects.get()
version = crawler.versions.get()
for number in range({count}):
    crawler.pk = version.pk = crawler.secret = None
    crawler.name, crawler.url, crawler.digest = f"copy {{number}}", {urls}[number % 2], ""
    crawler.history, crawler.order, crawler.record_count = [], [], 0
    crawler.save()
    version.crawler = crawler
    version.save()
Crawler.objects.filter(name="agenda").update(paused=True)
"""


@pytest.fixture(scope="module")
def own_server():
    """Room for one process and no more."""
    with PostgreSQL(max_connections=10, superuser_reserved_connections=0) as server:
        yield server


@pytest.fixture(scope="module")
def roomy_server():
    """For two processes, which may leave the other server no connection for the test itself."""
    with PostgreSQL() as server:
        yield server


def test_json_comes_back_as_it_was_stored(crawler):
    awkward = {"zebra": "a\0b", "longest name": "\ud83d", "a": [1.0, 1e300, 10**30]}
    Crawler.objects.update(settled=awkward)
    assert repr(Crawler.objects.get().settled) == repr(awkward)


def test_long_texts_and_large_numbers_are_stored_whole(crawler):
    crawler.runs.update(links=2**40)
    Crawler.objects.update(language="s" * 50, every="31536000s")
    assert Run.objects.filter(links=2**40).get().crawler.language == "s" * 50


def test_no_model_has_a_column_that_would_reorder_keys():
    fields = [field for model in apps.get_models() for field in model._meta.fields]
    assert [field for field in fields if type(field) is JSONField] == []


def test_json_is_compared_whole_and_by_key(crawler):
    Crawler.objects.update(settled={"date": "day first"}, fixed=[["note", "a\0b"]], history=[])
    assert Crawler.objects.filter(settled__date="day first", history=[]).exclude(fixed=[]).exists()
    assert not Crawler.objects.filter(settled__date="month first").exists()


@only_postgresql
def test_characters_that_cannot_be_stored_are_replaced(db):
    Tag.objects.bulk_create([Tag(name="a\0"), Tag(name="b\ud83d")])
    Tag.objects.create(name="c\0")
    assert sorted(Tag.objects.values_list("name", flat=True)) == ["a\ufffd", "b\ufffd", "c\ufffd"]


def test_a_nul_or_a_huge_number_in_an_address_finds_nothing(editor, crawler):
    page = crawler.get_absolute_url()
    assert editor.get(page.replace(str(crawler.pk), "9" * 30)).status_code == 404
    assert editor.get("/", {"q": "age\0nda", "tag": "9" * 30, "page": "9" * 30}).status_code == 200
    assert not Crawler.objects.filter(name=f"{crawler.name}\0").exists()


@only_postgresql
@pytest.mark.django_db(transaction=True)
def test_a_request_to_a_host_does_not_wait_for_a_long_transaction():
    with ThreadPoolExecutor(1) as thread, transaction.atomic():
        Tag.objects.create(name="uncommitted")
        assert thread.submit(DatabaseHostStore().reserve_request, "venue.example", 1, 0).result(30) == 0


@only_postgresql
def test_machines_that_start_at_once_share_one_set_of_tables_and_one_key(tmp_path):
    url = postgresql.shared.database()
    machines = [Installation(tmp_path / name, database_url=url) for name in "abc"]

    def key_of(machine):
        machine.folder.mkdir()
        return machine.output("shell", "-v0", "-c", "from django.conf import settings; print(settings.SECRET_KEY)")

    with ThreadPoolExecutor(3) as threads:
        [key] = set(threads.map(key_of, machines))
    assert len(key) > 50
    assert not list(tmp_path.glob("*/data/*"))


@only_postgresql
def test_far_more_runs_than_connections_wait_for_their_sources_at_once(own_server, tmp_path, server, other_server):
    installation, count = Installation(tmp_path, database_url=own_server.database()), 60
    installation.add(**Feed(server, AGENDA).definition())
    everyone = threading.Barrier(count)

    def answer(exchange):
        everyone.wait(60)
        exchange.respond(rss(AGENDA))

    for each in (server, other_server):
        each.route("/slow", answer)
    urls = [each.url("/slow") for each in (server, other_server)]
    installation.output("shell", "-c", COPY_CRAWLER.format(count=count, urls=urls))
    reports = json.loads(installation.output("run", "--all", "--json"))
    assert [(report["status"], report["new"]) for report in reports] == [("ok", len(ACTS))] * count


@only_postgresql
@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_everything_carries_on_after_the_server_restarts(roomy_server, tmp_path, feed, mode):
    installation = Installation(tmp_path, database_url=roomy_server.database())
    installation.add(**feed.definition(every="1s"))
    with installation.start("up", "--port", "0") as up:
        assert requests.get(f"{up.address}/healthz").ok
        wait_until(lambda: len(feed.requests) > 1)
        roomy_server.restart(mode)
        assert requests.get(f"{up.address}/healthz").ok
        feed.items.append(LATER)
        # A run that the restart cut short would keep its lease for half a minute.
        installation.sql("UPDATE webapp_crawler SET leased_until = now() WHERE leased_until IS NOT NULL")
        wait_until(lambda: len(installation.sql("SELECT 1 FROM webapp_record")) > len(ACTS), seconds=90)
    assert [record["text"]["title"] for record in installation.records("agenda")] == [*ACTS, "Static Bloom"]
    assert "Traceback" not in up.log.read_text()


@only_postgresql
def test_a_database_that_will_not_do_is_one_sentence_without_the_password(own_server, installation):
    def refusal(url):
        done = installation.run("run", "--all", FIELDMARK_DATABASE_URL=url)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
        assert password not in done.stderr
        return done.stderr

    password, url = own_server.password, own_server.database()
    latin = own_server.database(options="TEMPLATE template0 ENCODING LATIN1 LOCALE_PROVIDER libc LOCALE 'C'")
    postgresql.query(url, f"CREATE USER guest PASSWORD '{password}'")
    assert "with this password" in refusal(url.replace(password, f"{password}x"))
    assert "no database “absent”" in refusal(own_server.url("absent"))
    assert "encoding LATIN1" in refusal(latin)
    assert "may not make tables" in refusal(url.replace("//fieldmark:", "//guest:"))
    assert "percent-encoded" in refusal(f"postgresql://127.0.0.1:{own_server.port}/{password}@127.0.0.1/name")
    own_server.stop()
    try:
        assert "cannot be reached (Connection refused)" in refusal(url)
    finally:
        own_server.start()
