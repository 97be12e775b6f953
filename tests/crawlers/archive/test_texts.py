import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from io import BytesIO
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlers.archive.texts import MAX_BYTES, TextReader, Unreadable, documents
from tests.support.documents import WORD, docx, package, paragraph, pdf
from tests.support.processes import pool_processes, wait_until

URL = "https://example.org/files/report"
PROSE = "<p>The council voted to rebuild the harbour wall, after a winter of storms had left it in pieces.</p>" * 5
# Saved by LibreOffice as Word 97, with a deleted word, a link, a table, a note, a header and a text box.
OLD_WORD = Path(__file__).with_name("minutes.doc").read_bytes()
OPEN = 'xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0"'


@pytest.fixture(scope="module")
def reader():
    with TextReader() as reader:
        yield reader


def cause(reader, data, content_type=None, url=URL):
    with pytest.raises(Unreadable) as refusal:
        reader.read(data, url, content_type)
    return refusal.value.cause


def endless_pdf():
    return pdf("late", drawing=b"1 1 m 2 2 l S\n" * 3_000_000)


def test_a_page_gives_all_that_it_shows_and_nothing_else(reader):
    page = """<html lang="fr_CA"><title>Caf&eacute;</title><meta name="Description" content="By the sea">
        <base href="/img/"><style>p {color: red}</style><nav><a href="/">Home</a><a href="/a">About</a></nav>
        <p>Har<b>b</b>our&shy;side\nwall<script>secret()</script> crème<table><td>one<td>two</table><!-- note -->
        <iframe><p>No frames</p></iframe><img src="fox.jpg" alt="A red  fox"><img src="gap.gif" alt=""></html>end"""
    reading = reader.read(page.encode("cp1252"), URL, "text/html; charset=windows-1252")
    assert (reading.type, reading.title, reading.language, reading.day) == ("page", "Café", "fr-CA", None)
    assert reading.text == "By the sea\nHome About\nHarbourside wall crème\none two\nend"
    assert reading.captions == {"https://example.org/img/fox.jpg": "A red fox"}


def test_elements_that_touch_are_parted_only_between_words(reader):
    page = b"<p><time>3 May 2020</time><span>Nairobi</span> <b>H</b><span>arbour</span>"
    assert reader.read(page, URL, "text/html").text == "3 May 2020 Nairobi Harbour"


def test_a_story_has_its_own_date_and_a_front_page_has_none(reader):
    page = f'<meta property="article:published_time" content="2020-03-04"><h1>The wall will be rebuilt</h1>{PROSE}'
    teasers = "".join(f'<h2><a href="/news/{n}">Another storm is coming, {n}</a></h2>{PROSE[:101]}' for n in range(9))
    assert reader.read(page.encode(), "https://example.org/news/12", "text/html").day == date(2020, 3, 4)
    assert reader.read((page.replace(PROSE, teasers)).encode(), "https://example.org/", "text/html").day is None


def test_a_date_that_may_be_the_day_of_the_visit_counts_only_if_the_visit_was_later(reader):
    page = f'<meta name="date" content="2020-03-04"><h1>The wall will be rebuilt</h1>{PROSE}'.encode()
    visits = (None, datetime(2020, 3, 4, tzinfo=UTC), datetime(2021, 1, 1, tzinfo=UTC))
    days = [reader.read(page, "https://example.org/news/12", "text/html", visit).day for visit in visits]
    assert days == [None, None, date(2020, 3, 4)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_plain_text_reads_alike_however_it_was_saved(reader, encoding, line_end):
    reading = reader.read(f"naïve\tone{line_end}a <b> two".encode(encoding), f"{URL}.txt", "text/plain")
    assert (reading.type, reading.title, reading.text) == ("text", "report.txt", "naïve one\na <b> two")


def test_a_feed_gives_its_words_without_markup(reader):
    feed = b"""<?xml version="1.0"?><rss><channel><title>Port &amp; town</title><item><title><![CDATA[R&B]]></title>
        <description>&lt;p&gt;New &lt;b&gt;wall&lt;/b&gt;&lt;/p&gt;</description></item></channel></rss>"""
    reading = reader.read(feed, URL, "text/html")
    assert (reading.type, reading.title, reading.text) == ("text", "Port & town", "Port & town\nR&B\nNew wall")


def test_text_is_cut_and_has_no_controls(reader):
    assert len(reader.read(b"word " * 300_000, URL, "text/plain").text) == 1_000_000
    assert reader.read(b"<p>one&#1;&#xd800; two\x00 " + b"<br>" * 20, URL, "text/html").text == "one\ufffd two"


def test_an_image_is_found_by_the_words_of_its_name(reader):
    reading = reader.read(b"\xff\xd8\xff\xe0", "https://example.org/a/red_fox-2%20BigDen.jpg?w=3", None)
    assert (reading.type, reading.title, reading.text) == ("image", "red_fox-2 BigDen.jpg", "red fox 2 BigDen Big Den")


@pytest.mark.parametrize("content_type", [None, "application/octet-stream", "text/html", "application/pdf"])
def test_pdf_and_word_files_are_read_whatever_the_server_calls_them(reader, content_type):
    one = reader.read(pdf("Tides", Title="Tables", CreationDate="D:20180203233000-08'00'"), URL, content_type)
    assert (one.type, one.title, one.text, one.day) == ("pdf", "Tables", "Tides", date(2018, 2, 3))
    two = reader.read(docx(paragraph("Tides")), URL, content_type)
    assert (two.type, two.title, two.text, two.day) == ("word", "Minutes", "Tides", date(2019, 5, 6))


def test_a_programs_default_title_and_date_are_not_believed(reader):
    reading = reader.read(pdf("Tides", Title="Untitled-1", CreationDate="D:19700101000000"), URL, None)
    assert (reading.title, reading.day) == ("report", None)


def test_a_word_broken_over_two_lines_of_a_pdf_is_whole_again(reader):
    assert "experiment" in reader.read(pdf("An experi-", "ment"), URL, None).text.split()


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_an_encrypted_pdf_is_read_only_if_it_needs_no_password(reader, algorithm):
    assert reader.read(pdf("Tides", password="", algorithm=algorithm), URL, None).text == "Tides"
    assert cause(reader, pdf("Tides", password="secret", algorithm=algorithm)) == "locked"


def test_a_word_file_gives_its_tables_boxes_notes_and_headers_once_each(reader):
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    body = (
        paragraph("Har", "bour ", "wall")
        + f"<w:tbl><w:tr><w:tc>{paragraph('left')}</w:tc><w:tc>{paragraph('right')}</w:tc></w:tr></w:tbl>"
        + "<w:p><w:r><w:t>a</w:t><w:tab/><w:t>b</w:t><w:instrText>PAGE</w:instrText></w:r>"
        + "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>"
        + f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:p>"
    )
    reading = reader.read(docx(body, header1=paragraph("Head"), footnotes=paragraph("Note")), URL, None)
    assert reading.text.splitlines() == ["Harbour wall", "left", "right", "a b", "Boxed", "Note", "Head"]


@pytest.mark.parametrize("content_type", [None, "application/msword", "text/html"])
def test_an_old_word_file_gives_what_it_shows_with_its_title_and_date(reader, content_type):
    reading = reader.read(OLD_WORD, URL, content_type)
    assert (reading.type, reading.title, reading.day) == ("word", "Minutes of the board", date(2004, 5, 6))
    assert reading.text.splitlines() == [
        "The dredger arrived in Łódź, Москва, 東京. See the plan.",
        "Quay Ferry End",
        "At noon",
        "Harbour board",
        "Boxed",
    ]


def test_an_old_word_file_has_no_garbled_title(reader):
    accented = OLD_WORD.replace(b"of the board", "of the café".encode())
    assert reader.read(accented, URL, None).title in ("Minutes of the café", "report")


def test_a_page_that_is_served_as_a_word_file_is_read(reader):
    assert reader.read(b"<html><body><p>Tides</p></body></html>", URL, "application/msword").text == "Tides"


def test_open_documents_slides_and_sheets_are_read(reader):
    text = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<x {OPEN}><t:h>Har<t:span>bour</t:span><t:s/>wall</t:h></x>",
        "styles.xml": f"<x {OPEN}><t:p>Head</t:p></x>",
    }
    slides = {f"ppt/slides/slide{number}.xml": f"<p><t>n{number}</t></p>" for number in (10, 2)}
    sheet = {"xl/sharedStrings.xml": "<sst><si><t>one</t></si><si><t>two</t></si></sst>"}
    texts = [reader.read(package(parts), URL, None).text for parts in (text, slides, sheet)]
    assert texts == ["Harbour wall\nHead", "n2\nn10", "one\ntwo"]


def test_an_entity_in_a_word_file_reads_no_local_file(reader, tmp_path):
    (secret := tmp_path / "secret").write_text("swordfish")
    xml = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]><w:x {WORD}>{paragraph("open &e;")}</w:x>'
    assert reader.read(package({"word/document.xml": xml}), URL, None).text == "open"


@pytest.mark.parametrize(
    ("data", "content_type", "expected"),
    [
        (b"p {color: red}", "text/css", "unsupported"),
        (b"", "application/javascript", "unsupported"),
        (b"wOFF\x00\x01\x00\x00", None, "unsupported"),
        (OLD_WORD.replace("WordDocument".encode("utf-16-le"), bytes(24)), "application/vnd.ms-excel", "unsupported"),
        (OLD_WORD[:8] + "EncryptedPackage".encode("utf-16-le"), "application/msword", "locked"),
        (OLD_WORD[:8] + OLD_WORD[600:], "application/msword", "damaged"),
        (package({"photo.txt": "x"}), "application/zip", "unsupported"),
        (b"", "text/html", "empty"),
        (b"<html><script>go()</script>", "text/html", "empty"),
        (pdf(), "application/pdf", "empty"),
        (pdf("Tides")[:200], "application/pdf", "damaged"),
        (docx(paragraph("Tides"))[:200], None, "damaged"),
        (b"<div>" * 3000, "text/html", "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(reader, data, content_type, expected):
    assert cause(reader, data, content_type) == expected


def test_a_file_that_is_too_large_packed_or_unpacked_is_refused(reader):
    assert cause(reader, b"%PDF-1.4\n".ljust(MAX_BYTES + 1)) == "too_large"
    with zipfile.ZipFile(bomb := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        with packed.open("word/document.xml", "w") as part:
            for _ in range(documents.MAX_UNPACKED_BYTES // 1_000_000 + 1):
                part.write(b" " * 1_000_000)
        assert packed.filelist[0].compress_size < 2_000_000
    assert cause(reader, bomb.getvalue()) == "too_large"
    assert cause(reader, pdf("late", drawing=b" " * 80_000_000)) == "too_large"


@pytest.mark.parametrize(("limit", "expected"), [({"seconds": 1}, "too_slow"), ({"memory": 110_000_000}, "too_large")])
def test_a_costly_pdf_is_stopped_and_the_next_is_read(limit, expected):
    with TextReader(**limit) as reader:
        assert cause(reader, endless_pdf()) == expected
        assert reader.read(pdf("Tides"), URL, None).text == "Tides"


def test_one_helper_serves_any_thread_is_replaced_if_killed_and_ends_with_the_reader():
    others = pool_processes()
    with TextReader() as reader, ThreadPoolExecutor(1) as thread:
        assert thread.submit(reader.read, pdf("one"), URL, None).result().text == "one"
        (helper,) = pool_processes() - others
        assert (reader.read(pdf("two"), URL, None).text, pool_processes() - others) == ("two", {helper})
        helper.kill()
        assert reader.read(pdf("three"), URL, None).text == "three"
    assert not pool_processes() - others


@pytest.mark.skipif(os.name == "nt", reason="A launcher stands between the processes there.")
def test_a_busy_helper_ends_when_its_parent_is_killed(tmp_path):
    (path := tmp_path / "endless.pdf").write_bytes(endless_pdf())
    script = "import sys, crawlers.archive.texts as t; t.TextReader(600).read(open(sys.argv[1], 'rb').read(), '', None)"
    with psutil.Popen([sys.executable, "-c", script, path], stderr=subprocess.DEVNULL) as parent:
        wait_until(lambda: any(child.memory_info().rss > 110_000_000 for child in parent.children()))
        children = parent.children()
        parent.kill()
    wait_until(lambda: all(map(has_ended, children)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@settings(deadline=None, max_examples=60)
@given(
    st.sampled_from([b"", b"<html>", b"<rss>", b"%PDF-1.4\n", b"PK\x03\x04", b"\xff\xfe"]),
    st.binary(),
    st.text(),
    st.sampled_from([None, "text/html", "text/xml; charset=utf-7", "text/plain; charset=hex", "image/png", "\0"]),
)
def test_any_bytes_give_clean_text_or_a_refusal(reader, opening, rest, url, content_type):
    try:
        reading = reader.read(opening + rest, url, content_type)
    except Unreadable as refusal:
        said = refusal.media_type
    else:
        said = reading.title + reading.text
    assert not set(said.encode()) & {*range(10), *range(11, 32)}


def test_a_script_without_a_main_guard_reads_a_pdf_and_runs_once(tmp_path):
    (tmp_path / "tides.pdf").write_bytes(pdf("Tides"))
    (tmp_path / "script.py").write_text(
        "from pathlib import Path\n"
        "from crawlers.archive.texts import TextReader\n"
        "print('started')\n"
        "with TextReader() as reader:\n"
        f"    print(reader.read(Path('tides.pdf').read_bytes(), {URL!r}, None).text)\n"
    )
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path).split() == [b"started", b"Tides"]
