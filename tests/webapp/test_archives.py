import io
import json
import subprocess
import sys
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.archive.texts import TextReader
from tests.support.archives import packed, page, record, resource, response, revisit, write_archive
from tests.support.feeds import AGENDA, Feed
from tests.support.processes import Installation, wait_until
from webapp.models import Capture, Content, Tag
from webapp.models.archives import ArchiveFile, Caption, Upload, UploadPiece
from webapp.models.search import Entry, EntryText
from webapp.models.topics import Topic
from webapp.services import captures, disk
from webapp.services.archives import batches, importing, reports, turns
from webapp.services.archives.exporting import warc_of

pytestmark = pytest.mark.django_db

URL = "http://example.org/harbour"
HARBOUR = page("Harbour", "The dredger arrived.")
IMAGE = response("http://example.org/p/red-boat.png", b"\x89PNG\r\n\x1a\n" + bytes(30), "image/png")
CAPTIONING = response(URL, page("Harbour", '<img src="p/red-boat.png" alt="A moored trawler">'))


@pytest.fixture
def archive(tmp_path):
    """Imports a new file of these records, and gives what the command prints."""

    def run(*records):
        return imported(write_archive(tmp_path / f"{len(list(tmp_path.iterdir()))}.warc.gz", *records))

    return run


def imported(*paths):
    output = io.StringIO()
    call_command("archive", *paths, stdout=output, stderr=output)
    return output.getvalue()


def pages(count):
    return [response(f"{URL}/{number}", page(f"Page {number}", "Tides and ferries")) for number in range(count)]


def importer_of(data):
    file = io.BytesIO(data)
    return importing.Importer(importing.begin("a.warc", len(data), importing.fingerprint_of(file)), file)


def upload(client, data, name="crawl.warc.gz"):
    started = client.post("/archives/uploads", {"name": name, "size": len(data)}).json()
    for number, start in enumerate(range(0, len(data), importing.PIECE_BYTES)):
        piece = data[start : start + importing.PIECE_BYTES]
        answer = client.post(f"/archives/uploads/{started['id']}/{number}", piece, "application/octet-stream")
    return answer.json()


def test_only_documents_get_entries_and_what_has_no_text_is_counted_by_type(archive):
    output = archive(
        response(URL, HARBOUR),
        response(f"{URL}.css", b"p { color: red }", "text/css"),
        response(f"{URL}/old", page("Moved"), status=301, http={"Location": "../harbour"}),
        resource("metadata://crawler/log", b"Finished at noon"),
    )
    assert "4 records; 4 captures kept, 2 searchable." in output
    assert "of a kind that is not read: 1 text/css." in output
    assert Capture.objects.get(status=301).location == URL
    assert set(EntryText.objects.values_list("url", flat=True)) == {URL, "metadata://crawler/log"}


def test_importing_again_in_any_packing_or_under_any_name_adds_nothing(tmp_path):
    records = [*pages(3), revisit(f"{URL}/0", page("Page 0", "Tides and ferries"), "2021-01-01T00:00:00Z")]
    imported(first := write_archive(tmp_path / "a.warc.gz", *records))
    assert "nothing was added" in imported(first)
    assert "nothing was added" in imported(write_archive(tmp_path / "copy", *records))
    assert "4 skipped" in imported(write_archive(tmp_path / "b.warc", *records, packing="plain"))
    assert (Capture.objects.count(), Entry.objects.count(), ArchiveFile.objects.count()) == (4, 3, 2)


def test_a_revisit_waits_for_its_original_and_shares_its_entry(archive):
    assert "Waiting: 1 repeat visit" in archive(revisit(URL, HARBOUR, "2019-05-05T05:05:05Z"))
    archive(response(URL, HARBOUR))
    early, late = Capture.objects.order_by("fetched_at")
    assert (captures.data_of(early), early.entry, early.archive.kept) == (HARBOUR, late.entry, 1)
    assert Entry.objects.get().crawled_at == early.fetched_at


def test_not_modified_means_the_last_capture_before_it(archive):
    profile = {"WARC-Profile": "http://netpreserve.org/warc/1.0/revisit/server-not-modified"}
    unchanged = record("revisit", URL, b"HTTP/1.1 304 Not Modified\r\n\r\n", "2021-01-01T00:00:00Z", profile)
    archive(response(URL, HARBOUR), response(URL, page("Later"), date="2022-01-01T00:00:00Z"), unchanged)
    again = Capture.objects.get(fetched_at__year=2021)
    assert (again.status, captures.data_of(again)) == (200, HARBOUR)


@pytest.mark.parametrize("files", [[[IMAGE, CAPTIONING]], [[IMAGE], [CAPTIONING]], [[CAPTIONING], [IMAGE]]])
def test_an_image_has_its_alt_text_whichever_comes_first(archive, files):
    for records in files:
        archive(*records)
    assert EntryText.objects.get(entry__type="image").text == "A moored trawler\nred boat"


def test_removing_an_import_leaves_the_others_as_if_it_had_never_been(archive, editor):
    archive(IMAGE, response(f"{URL}/2", HARBOUR))
    archive(CAPTIONING, response(f"{URL}/2", HARBOUR, date="2001-01-01T00:00:00Z"))
    editor.post(f"/archives/{ArchiveFile.objects.latest('pk').pk}/remove")
    turns.catch_up()
    assert [each.objects.count() for each in (ArchiveFile, Capture, Content, Entry, Caption)] == [1, 2, 2, 2, 0]
    assert EntryText.objects.get(entry__type="image").text == "red boat"
    assert Entry.objects.get(type="page").crawled_at.year == 2020


def test_what_was_left_to_a_removed_import_comes_back_with_the_next_import(tmp_path, archive, editor):
    archive(response(URL, HARBOUR))
    imported(second := write_archive(tmp_path / "second.warc", response(URL, HARBOUR), IMAGE))
    editor.post(f"/archives/{ArchiveFile.objects.earliest('pk').pk}/remove")
    assert "2 records; 2 captures kept, 2 searchable." in imported(second)


def test_two_imports_of_one_file_at_once_count_everything_once(monkeypatch):
    monkeypatch.setattr(batches, "MOST_CAPTURES", 2)
    data = packed([*pages(5), b"stray\n", *pages(9)[5:]], "whole")
    one, other = importer_of(data), importer_of(data)
    with TextReader() as reader:
        while not (one.is_done and other.is_done):
            for importer in (one, other, other, one, one):
                importer.advance(reader)
    assert reports.summary(ArchiveFile.objects.get()) == "10 records; 9 captures kept, 9 searchable; 1 damaged record."
    assert Capture.objects.count() == 9


def test_a_killed_import_goes_on_where_it_was(installation, tmp_path):
    path = write_archive(tmp_path / "a.warc.gz", b"WARC/1.0\r\n\r\n", *pages(1200), packing="whole")
    with installation.start("archive", path) as running:
        wait_until(lambda: "Damaged record" in running.log.read_text())
        running.process.kill()
    again = installation.run("archive", path)
    assert "Going on from" in again.stderr
    assert "Damaged" not in again.stderr
    assert "1,201 records; 1,200 captures kept, 1,200 searchable; 1 damaged record." in again.stdout
    assert again.returncode == 0


def test_a_nearly_full_disk_pauses_an_import(tmp_path, monkeypatch):
    path = write_archive(tmp_path / "a.warc.gz", *pages(2))
    with monkeypatch.context() as full:
        full.setattr(disk, "is_full", lambda: True)
        with pytest.raises(FieldmarkError, match="paused"):
            imported(path)
    assert not Capture.objects.exists()
    assert "2 captures kept" in imported(path)


def test_folders_are_searched_and_only_what_cannot_be_imported_at_all_fails(installation, tmp_path):
    (folder := tmp_path / "crawls" / "2020").mkdir(parents=True)
    write_archive(folder / "one", response(URL, HARBOUR))
    (folder / "notes.txt").write_text("Crawled in March")
    (tmp_path / "bad.warc").write_text("Not found")
    done = installation.run("archive", "crawls")
    assert (done.returncode, "notes.txt: Passed over" in done.stderr) == (0, True)
    assert json.loads(installation.output("search", "dredgers", "--json"))["hits"][0]["url"] == URL
    failed = installation.run("archive", "missing.warc", "bad.warc", folder / "notes.txt", "crawls")
    assert (failed.returncode, "Already imported" in failed.stdout) == (1, True)
    for cause in ("missing.warc: No such file", "bad.warc: No record", "notes.txt: This is no ARC or WARC"):
        assert cause in failed.stderr


def test_an_upload_is_imported_in_turns_and_its_pieces_are_dropped(editor, tmp_path):
    film = response(f"{URL}.mp4", bytes(2_100_000), "video/mp4")
    path = write_archive(tmp_path / "a.warc", film, *pages(150), packing="plain")
    assert upload(editor, path.read_bytes(), "<b>a.warc") == {"is_known": False}
    turns.take_turn(0)
    assert 0 < Capture.objects.count() < 151
    turns.catch_up()
    shown = editor.get("/archives").text
    assert "151 captures kept, 150 searchable" in shown
    assert "&lt;b&gt;a.warc" in shown
    assert upload(editor, path.read_bytes()) == {"is_known": True}
    assert not UploadPiece.objects.exists()
    assert "Already imported" in imported(path)


def test_an_upload_that_cannot_work_is_refused_at_once(editor):
    assert "over 10 GB" in editor.post("/archives/uploads", {"name": "a", "size": 10**11}).json()["error"]
    assert "no ARC or WARC" in upload(editor, b"PK\x03\x04", "a.zip")["error"]
    started = editor.post("/archives/uploads", {"name": "a.warc", "size": 2_000_005}).json()
    assert "missing" in editor.post(f"/archives/uploads/{started['id']}/2", b"12345", "text/plain").json()["error"]
    assert not Upload.objects.exists()


def test_an_abandoned_upload_is_dropped_after_a_day(editor):
    for name in ("old", "new"):
        editor.post("/archives/uploads", {"name": name, "size": 5})
    Upload.objects.filter(name="old").update(touched_at=now() - timedelta(hours=25))
    turns.take_turn()
    assert Upload.objects.get().name == "new"


def test_a_crawlers_own_captures_are_not_imported_again(crawler, editor, tmp_path):
    (tag := Tag.objects.create(name="music", secret="s" * 20)).crawlers.add(crawler)
    for address in (f"/crawlers/{crawler.pk}", f"/tags/{tag.pk}"):
        (path := tmp_path / "own").write_bytes(b"".join(editor.get(f"{address}/records.warc").streaming_content))
        assert "0 captures kept, 0 searchable; 1 skipped" in imported(path)
    assert editor.get(f"/out/{tag.secret}.warc").status_code == 404


def test_a_topics_export_holds_the_captures_of_the_records_filed_under_it(crawler):
    topic = Topic.objects.create(name="Music")
    filing = topic.filings.create(row=crawler.records.first().row, crawler=crawler, is_in=True, change=1)
    assert b"".join(warc_of(topic, is_gzipped=False)).count(b"WARC-Type: response") == 1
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
    assert "2 records; 1 capture kept" in Installation(tmp_path_factory.mktemp("fresh")).output("archive", path)
