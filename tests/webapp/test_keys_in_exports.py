"""A key in the source's address, looked for in all that leaves Fieldmark."""

import gzip
import io
import json
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User

from crawlers.exports import FORMATS
from crawlers.schedule import Schedule
from crawlers.sources import Source
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import AGENDA, LATER, Feed
from webapp.models import Record, SourceRow, Tag
from webapp.models.alerts import Alert, Receiver
from webapp.models.changes import current_cursor
from webapp.models.search import SavedSearch
from webapp.models.topics import Topic
from webapp.services.accounts import credentials
from webapp.services.alerts import incidents
from webapp.services.crawlers import crawlers

KEY = "9fX2bq71LmZ4"


@pytest.fixture
def feed(server):
    links = ["#first", f"/show?id=7&zz={KEY}", f"/files/{KEY}/3", None]
    items = [{"title": title} | ({"link": link} if link else {}) for title, link in zip(AGENDA, links, strict=True)]
    return Feed(server, items)


@pytest.fixture
def crawler(db, feed):
    return add_crawler(feed, url=f"{feed.url}?view=all&zz={KEY}", tags=["town"])


def text_of(response):
    assert response.status_code == 200
    data = b"".join(response)
    if data.startswith(b"PK"):
        with ZipFile(io.BytesIO(data)) as workbook:
            data = b"".join(map(workbook.read, workbook.namelist()))
    return data.decode(errors="replace").replace("\r\n ", "")


def links(crawler, server):
    return [record["link"] and record["link"].removeprefix(server.url("")) for record in records(crawler)]


def test_links_lose_the_key_and_nothing_else(crawler, server):
    assert links(crawler, server) == ["/feed.xml?view=all#first", "/show?id=7", "/files/REDACTED/3", None]


@pytest.mark.parametrize("format", FORMATS)
def test_no_download_or_secret_address_has_the_key(format, crawler, editor):
    topic = Topic.objects.create(name="Music")
    for record in Record.objects.all():
        topic.filings.create(row=record.row, crawler=crawler, is_in=True, change=current_cursor())
    paths = [f"/out/{subject.secret}.{format}" for subject in (crawler, Tag.objects.get(), topic)]
    for path in [*paths, f"/crawlers/{crawler.pk}/records.{format}"]:
        text = text_of(editor.get(path))
        assert "Copper Wire" in text
        assert KEY not in text


def test_neither_has_the_api_nor_a_saved_search(crawler, client):
    headers = {"Authorization": f"Bearer {credentials.create_token(User.objects.create_user('ann'), 'site')}"}
    feed = f"/out/search/{SavedSearch.objects.create(name='All', parameters='q=hall').secret}.rss"
    assert "Harbour Lights" in text_of(client.get(feed))
    for path in (feed, "/api/crawlers", *(f"/api/crawlers/{crawler.pk}{end}" for end in ("", "/records", "/runs"))):
        assert KEY not in text_of(client.get(path, headers=headers))


def test_neither_has_an_alert(crawler, feed):
    crawler.announces_records = True
    crawler.save()
    incidents.add_receiver(Receiver(name="desk", address="json://receiver.test/"))
    feed.items.append(LATER.replace("Static Bloom", f"Bloom {KEY}"))
    run(crawler)
    incidents.queue_new_alerts()
    assert Alert.objects.get().body == "• Bloom REDACTED"


def test_a_key_that_was_replaced_stays_out_of_old_records(crawler, feed, server):
    before = links(crawler, server)
    crawlers.change(crawler.pk, crawlers.Settings("agenda", Source(f"{feed.url}?zz=7Hq2Lp90Xc"), Schedule("1h"), ""))
    SourceRow.objects.update(capture=None)
    assert links(fresh(crawler), server) == before
    assert KEY not in json.dumps(records(crawler))


def test_a_key_that_a_redirect_brings_stays_out(db, feed, server):
    short = server.serve("/short", "", status=302, headers={"Location": f"/feed.xml?zz={KEY}"})
    assert KEY not in json.dumps(records(add_crawler(feed, url=short)))


def test_a_warc_file_names_its_captures_without_the_key(crawler, editor, feed):
    warc = gzip.decompress(b"".join(editor.get(f"/crawlers/{crawler.pk}/records.warc"))).decode()
    assert f"WARC-Target-URI: {feed.url}?view=all\r\n" in warc


def test_the_export_tab_says_what_it_takes_for_a_key(crawler, editor):
    assert "<code>zz</code> looks like a key" in editor.get(f"/crawlers/{crawler.pk}/share").text


def test_the_commands_leave_it_out_of_all_but_the_definition(installation, feed):
    url = f"{feed.url}?zz={KEY}"
    path = installation.define(**feed.definition(url=url))
    installation.output("add", path)
    for arguments in (["export", "agenda"], ["extract", url, "--definition", path], ["search", "hall", "--json"]):
        output = installation.output(*arguments)
        assert "Lanterns" in output
        assert KEY not in output
    done = installation.run("export", "agenda", "--format", "definition")
    assert (json.loads(done.stdout)["url"], "holds the key" in done.stderr) == (url, True)
