import subprocess
import sys

import pytest

from tests.support.archives import response
from tests.support.captures import PNG, hold
from tests.support.feeds import AGENDA, Feed
from tests.support.importing import IMAGE, URL, imported
from tests.support.processes import Installation
from webapp.models import Capture, Tag
from webapp.models.topics import Topic
from webapp.services.archives.exporting import warc_of

pytestmark = pytest.mark.django_db


def test_a_crawlers_own_captures_are_not_imported_again(crawler, editor, tmp_path):
    (tag := Tag.objects.create(name="music", secret="s" * 20)).crawlers.add(crawler)
    for address in (f"/crawlers/{crawler.pk}", f"/tags/{tag.pk}"):
        (path := tmp_path / "own").write_bytes(b"".join(editor.get(f"{address}/records.warc").streaming_content))
        assert "0 captures kept, 0 searchable; 1 skipped" in imported(path)
    assert editor.get(f"/out/{tag.secret}.warc").status_code == 404


def test_a_topics_export_holds_the_captures_of_the_records_filed_under_it(crawler):
    topic = Topic.objects.create(name="Music")
    filing = topic.filings.create(row=crawler.records.first().row, crawler=crawler, is_in=True, change=1)
    filing.row.capture.assets.add(hold("http://example.org/logo.png", PNG, "image/png"))
    assert b"".join(warc_of(topic, is_gzipped=False)).count(b"WARC-Type: response") == 2
    filing.is_in = False
    filing.save()
    assert b"WARC-Type: response" not in b"".join(warc_of(topic, is_gzipped=False))


def test_an_export_imports_again_with_the_same_addresses_times_and_bytes(crawler, archive, tmp_path):
    odd = response(f"{URL}/café?q=a b", b"HTTP/1.1 200 OK\r\n\r\n\0", "text/plain", "2020-03-01T10:00:00.123456Z")
    archive(IMAGE, odd, response(URL, b""), response(f"{URL}/old", b"", status=301, http={"Location": URL}))
    Capture.objects.update(crawler=crawler, archive=None)
    columns = ("url", "fetched_at", "content", "content_type", "status", "location", "etag")
    before = set(Capture.objects.values_list(*columns))
    (path := tmp_path / "out.warc.gz").write_bytes(b"".join(warc_of(crawler, is_gzipped=True)))
    Capture.objects.all().delete()
    imported(path)
    assert (len(before), set(Capture.objects.values_list(*columns))) == (5, before)


@pytest.mark.parametrize("name", ["out.warc", "out.warc.gz"])
def test_warcio_accepts_an_export_and_a_fresh_installation_imports_it(installation, server, tmp_path_factory, name):
    installation.add(**Feed(server, AGENDA).definition())
    installation.output("export", "agenda", "--format", "warc", "-o", path := installation.folder / name)
    command = [sys.executable, "-m", "warcio.cli", "check", "-v", path]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.count("digest pass") == 2
    assert path.read_bytes().startswith(b"WARC/1.1") == (name == "out.warc")
    assert "2 records; 1 capture kept" in Installation(tmp_path_factory.mktemp("fresh")).with_tables().output(
        "archive", path
    )
