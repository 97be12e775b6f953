import io
import json
import random
import tracemalloc
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.archive.texts import TextReader
from tests.support.archives import packed, page, record, resource, response, revisit, write_archive
from tests.support.captures import PNG, hold
from tests.support.crawlers import run
from tests.support.feeds import LATER
from tests.support.importing import IMAGE, URL, imported
from webapp.models import Capture, Content
from webapp.models.archives import ArchiveFile, Caption, Claim, Revisit, Upload, UploadPiece
from webapp.models.captures import ContentPiece
from webapp.models.search import Entry, EntryText
from webapp.services.archives import batches, importing, reports, uploads
from webapp.services.archives.exporting import warc_of
from webapp.services.captures import captures, disk, retention
from webapp.services.crawlers import removal

pytestmark = [pytest.mark.database, pytest.mark.django_db]

HARBOUR = page("Harbour", "The dredger arrived.")
CAPTIONING = response(URL, page("Harbour", '<img src="p/red-boat.png" alt="A moored trawler">'))
# It kills itself, since a kill from outside could come after the end. The second batch is written but not committed.
KILLED_IN_A_BATCH = """
import psutil
from django.core.management import call_command
from webapp.services.archives.batches import CaptureBatch

def write_and_die(batch, write=CaptureBatch.write, written=[], process=psutil.Process()):
    written.append(write(batch))
    if len(written) == 2:
        process.kill()

CaptureBatch.write = write_and_die
call_command("archive", {path!r})
"""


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


def remove(editor, archive):
    editor.post(f"/archives/{archive.pk}/remove")
    uploads.catch_up()


def test_only_documents_get_entries_and_what_has_no_text_is_counted_by_type(archive):
    output = archive(
        response(URL, HARBOUR),
        response(f"{URL}.css", b"p { color: red }", "text/css"),
        response(f"{URL}/old", page("Moved"), status=301, http={"Location": "../harbour"}),
        resource("metadata://crawler/log", b"Finished at noon"),
    )
    assert "4 records; 4 captures kept, 2 searchable." in output
    assert "of a kind that has no text: 1 style sheet." in output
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


def test_not_modified_does_not_repeat_an_error_that_came_in_between(archive):
    outage = response(URL, page("Down"), date="2020-06-01T00:00:00Z", status=503)
    archive(response(URL, HARBOUR), outage, record("revisit", URL, b"HTTP/1.1 304 Same\r\n\r\n", "2021-01-01"))
    again = Capture.objects.get(fetched_at__year=2021)
    assert (again.status, captures.data_of(again)) == (200, HARBOUR)


def test_a_waiting_revisit_is_tried_again_only_when_its_original_may_have_come(archive):
    unchanged = record("revisit", f"{URL}/0", b"HTTP/1.1 304 Same\r\n\r\n", "2021-01-01")
    archive(revisit(f"{URL}/copy", HARBOUR, "2021-01-01"), unchanged)
    with TextReader() as reader:
        importer_of(packed([IMAGE])).advance(reader)
    assert list(Revisit.objects.values_list("is_due", flat=True)) == [False, False]
    archive(response(URL, HARBOUR), *pages(1))
    assert set(Capture.objects.filter(fetched_at__year=2021).values_list("url", flat=True)) == {
        f"{URL}/copy",
        f"{URL}/0",
    }


def test_repeat_visits_do_not_unpack_their_content_again(archive, monkeypatch):
    opened, unpacked = [], captures.unpacked
    monkeypatch.setattr(captures, "unpacked", lambda content: opened.append(content) or unpacked(content))
    monkeypatch.setattr(batches, "MOST_CAPTURES", 2)
    kinds = [(URL, HARBOUR, "text/html"), (f"{URL}.mp4", bytes(99), "video/mp4")]
    repeats = [revisit(url, body, f"202{year}-01-01", type) for url, body, type in kinds for year in range(1, 4)]
    output = archive(*(response(*kind) for kind in kinds), *repeats)
    assert ("8 captures kept, 4 searchable" in output, "4 videos" in output, opened) == (True, True, [])


def test_of_browsertrixs_notes_on_a_page_only_its_text_is_kept(archive):
    shots = [resource(f"urn:{name}:{URL}", PNG, "image/png") for name in ("view", "thumbnail", "fullPage")]
    notes = [resource(f"urn:pageinfo:{URL}", b"{}", "application/json"), resource(f"urn:text:{URL}", b"By a script")]
    archive(response(URL, HARBOUR), *shots, *notes)
    assert set(Capture.objects.values_list("url", flat=True)) == {URL, f"urn:text:{URL}"}


def test_a_whole_document_is_searchable_also_from_a_proxy_or_as_a_range(archive):
    archive(
        response(f"{URL}/proxied", b"Tides", "text/plain", status=203),
        response(f"{URL}/all", b"Tides", "text/plain", status=206, http={"Content-Range": "bytes 0-4/5"}),
        response(f"{URL}/part", b"Tides", "text/plain", status=206, http={"Content-Range": "bytes 0-4/50"}),
    )
    assert set(EntryText.objects.values_list("url", flat=True)) == {f"{URL}/proxied", f"{URL}/all"}


def test_a_file_without_documents_says_why_nothing_was_kept(archive):
    assert "only notes on a crawl" in archive(record("conversion", URL, b"The dredger arrived."))
    assert "only notes" not in archive(IMAGE)
    assert "only notes" not in archive(record("warcinfo", URL, b"software: wget"), IMAGE[:-10])


@pytest.mark.parametrize("files", [[[IMAGE, CAPTIONING]], [[IMAGE], [CAPTIONING]], [[CAPTIONING], [IMAGE]]])
def test_an_image_has_its_alt_text_whichever_comes_first(archive, files):
    for records in files:
        archive(*records)
    assert EntryText.objects.get(entry__type="image").text == "A moored trawler\nred boat"


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 0, 1)])
def test_an_alt_text_follows_redirects_to_its_image(archive, order):
    back = response("http://example.org/p/red-boat.png", b"", status=302, http={"Location": "/old.png"})
    moved = response("http://example.org/old.png", b"", status=301, http={"Location": "/p/red-boat.png"})
    files = [IMAGE, back], [moved], [response(URL, page("Harbour", '<img src="old.png" alt="A trawler">'))]
    for number in order:
        archive(*files[number])
    assert EntryText.objects.get(entry__type="image").text == "A trawler\nred boat"


def test_removing_an_import_leaves_the_others_as_if_it_had_never_been(archive, editor):
    archive(IMAGE, response(f"{URL}/2", HARBOUR))
    archive(CAPTIONING, response(f"{URL}/2", HARBOUR, date="2001-01-01T00:00:00Z"))
    remove(editor, ArchiveFile.objects.latest("pk"))
    assert [each.objects.count() for each in (ArchiveFile, Capture, Content, Entry, Caption)] == [1, 2, 2, 2, 0]
    assert EntryText.objects.get(entry__type="image").text == "red boat"
    assert Entry.objects.get(type="page").crawled_at.year == 2020


def test_a_capture_stays_until_the_last_file_that_holds_it_is_removed(archive, editor):
    archive(IMAGE, CAPTIONING, *pages(1))
    archive(IMAGE, CAPTIONING)
    archive(CAPTIONING, IMAGE)
    shared = set(Capture.objects.exclude(url=f"{URL}/0").values_list("pk", "entry"))
    for _ in range(2):
        remove(editor, ArchiveFile.objects.earliest("pk"))
        assert set(Capture.objects.values_list("pk", "entry")) == shared
        assert reports.summary(ArchiveFile.objects.earliest("pk")) == "2 records; 2 captures kept, 2 searchable."
        assert EntryText.objects.get(entry__type="image").text == "A moored trawler\nred boat"
    remove(editor, ArchiveFile.objects.get())
    assert not any(each.objects.exists() for each in (Capture, Content, Entry, Caption, Claim))


def test_a_repeat_visit_that_two_files_hold_outlasts_either(archive, editor):
    again = revisit(URL, HARBOUR, "2021-01-01T00:00:00Z")
    archive(again)
    archive(again, IMAGE)
    archive(response(URL, HARBOUR))
    remove(editor, ArchiveFile.objects.earliest("pk"))
    assert Capture.objects.filter(url=URL).count() == 2


def test_an_alt_text_outlasts_the_file_that_first_brought_its_page(archive, editor):
    archive(CAPTIONING)
    archive(IMAGE, CAPTIONING.replace(b"2020-03-01", b"2021-03-01"))
    remove(editor, ArchiveFile.objects.earliest("pk"))
    assert "trawler" in EntryText.objects.get(entry__type="image").text


def test_an_imported_export_outlasts_its_crawler_and_the_retention_period(crawler, feed, tmp_path):
    (path := tmp_path / "own.warc").write_bytes(b"".join(warc_of(crawler, is_gzipped=False)))
    imported(path)
    exported = Capture.objects.get()
    feed.items = [LATER]
    run(crawler)
    assert not retention.outdated(crawler, 0).exists()
    removal.remove(crawler)
    uploads.catch_up()
    assert Capture.objects.get() == exported
    assert "Copper Wire" in EntryText.objects.get().text
    assert "1 capture kept, 1 searchable." in reports.summary(ArchiveFile.objects.get())


def test_a_large_record_is_stored_in_pieces_and_comes_back_whole(archive, editor, monkeypatch):
    monkeypatch.setattr(captures, "PIECE_BYTES", 1000)
    film = random.Random(1).randbytes(4500)
    archive(*(response(f"{URL}/{name}", film, "video/mp4") for name in "ab"))
    archive(response(f"{URL}/c", film, "video/mp4"))
    assert ContentPiece.objects.count() == 4
    assert {captures.data_of(capture) for capture in Capture.objects.all()} == {film}
    for each in ArchiveFile.objects.all():
        remove(editor, each)
    assert not ContentPiece.objects.exists()


@pytest.mark.parametrize("size", [0, 999, 1000, 1001, 3000])
@pytest.mark.parametrize("make", [bytes, lambda size: random.Random(1).randbytes(size)], ids=["sparse", "dense"])
def test_content_comes_back_whole_wherever_its_last_piece_ends(monkeypatch, make, size):
    monkeypatch.setattr(captures, "PIECE_BYTES", 1000)
    assert captures.data_of(hold(URL, make(size))) == make(size)


def test_a_large_record_is_in_memory_only_once(monkeypatch):
    monkeypatch.setattr(captures, "PIECE_BYTES", 200_000)
    film = random.Random(1).randbytes(10_000_000)
    importer = importer_of(packed([response(f"{URL}.mp4", film, "video/mp4")], "plain"))
    tracemalloc.start()
    importer.advance(TextReader())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert captures.data_of(Capture.objects.get()) == film
    assert peak < 1.7 * len(film)


def test_the_background_jobs_start_without_the_patterns_for_dates(installation):
    loaded = installation.run("run", "--all", PYTHONPROFILEIMPORTTIME="1").stderr
    assert ("webapp.worker.jobs" in loaded, "crawlers.search.mentions" in loaded) == (True, False)


def test_a_password_in_an_address_is_neither_indexed_nor_exported(archive, crawler):
    archive(response("http://ann:hunter2@example.org/", HARBOUR))
    assert EntryText.objects.get().url == "http://example.org/"
    Capture.objects.update(crawler=crawler, archive=None)
    assert b"hunter2" not in b"".join(warc_of(crawler, is_gzipped=False))


def test_files_can_be_uploaded_without_javascript(editor):
    film = packed([response(f"{URL}.mp4", bytes(2_100_000), "video/mp4"), IMAGE], "plain")
    files = [SimpleUploadedFile("a.warc", film), SimpleUploadedFile("b.zip", b"PK\x03\x04")]
    shown = editor.post("/archives/files", {"files": files}, follow=True).text
    assert ("a.warc is uploaded" in shown, "b.zip: This is no ARC" in shown) == (True, True)
    uploads.catch_up()
    assert Capture.objects.count() == 2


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
    path = write_archive(tmp_path / "a.warc.gz", b"WARC/1.0\r\n\r\n", *pages(250), packing="whole")
    killed = installation.run("shell", "-c", KILLED_IN_A_BATCH.format(path=str(path)))
    assert (killed.returncode != 0, "Damaged record" in killed.stderr) == (True, True)
    again = installation.run("archive", path)
    assert "Going on from" in again.stderr
    assert "Damaged" not in again.stderr
    assert "251 records; 250 captures kept, 250 searchable; 1 damaged record." in again.stdout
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
    for cause in ("missing.warc: No such file", "bad.warc: Nothing in it", "notes.txt: This is no ARC or WARC"):
        assert cause in failed.stderr


def test_an_upload_is_imported_in_turns_and_its_pieces_are_dropped(editor, tmp_path):
    film = response(f"{URL}.mp4", bytes(2_100_000), "video/mp4")
    path = write_archive(tmp_path / "a.warc", film, *pages(150), packing="plain")
    assert upload(editor, path.read_bytes(), "<b>a.warc") == {"is_known": False}
    uploads.import_uploads(0)
    assert 0 < Capture.objects.count() < 151
    uploads.catch_up()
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
    uploads.import_uploads()
    assert Upload.objects.get().name == "new"


def test_an_upload_whose_deletion_was_cut_short_takes_no_more_pieces_and_goes(monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    upload = Upload.objects.create(name="half.warc", size=3 * importing.PIECE_BYTES, received=importing.PIECE_BYTES)
    upload.pieces.create(number=0, data=b"WARC/1.1")
    with monkeypatch.context() as killed:
        killed.setattr(uploads.removal, "delete_batch", die)
        with pytest.raises(KeyboardInterrupt):
            uploads.cancel(upload.pk)
    assert not uploads.arriving().exists()
    with pytest.raises(FieldmarkError, match="cancelled"):
        uploads.receive(upload.pk, 1, bytes(importing.PIECE_BYTES))
    uploads.catch_up()
    assert not Upload.objects.exists()
    assert not UploadPiece.objects.exists()
