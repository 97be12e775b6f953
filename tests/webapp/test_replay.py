import json
import re

import pytest
from lxml import html

from tests.support.captures import PNG, START, hold
from tests.support.feeds import rss
from webapp.models.search import Entry, EntryText
from webapp.services.captures import replaying

pytestmark = pytest.mark.django_db

SITE = "http://old.example"


@pytest.fixture
def show(editor):
    return lambda capture: html.fromstring(editor.get(capture.get_absolute_url(), {"q": "ignored"}).text)


def view_in(page):
    return json.loads(page.get_element_by_id("view").text)


@pytest.fixture
def images_of(editor, show):
    def load(markup, day=0):
        view = view_in(show(hold(f"{SITE}/", markup, day=day)))
        return [editor.get(node["image"]).content for node in view["nodes"] if "image" in node]

    return load


def test_a_page_gets_the_image_that_is_nearest_in_time(images_of):
    for day in (0, 10, 20):
        hold("https://www.old.example/a.png", PNG + bytes([day]), day=day)
    hold(f"{SITE}/a.png", PNG + b"not found", day=14, status=404)
    assert [images_of('<img src="a.png">', day) for day in (-5, 14, 16)] == [[PNG + bytes([d])] for d in (0, 10, 20)]


def test_archived_redirects_are_followed_and_a_loop_ends(images_of):
    for start, end in (("a", "/b"), ("b", "https://old.example/b"), ("x", "/y"), ("y", "/x")):
        hold(f"{SITE}/{start}", status=301, location=end)
    hold("https://old.example/b", PNG, day=3)
    assert images_of('<img src="/a"><img src="/x">') == [PNG, b""]


def test_of_several_sizes_the_one_in_the_archive_is_shown(images_of):
    hold(f"{SITE}/small.png", PNG)
    assert images_of('<img src="small.png" srcset="large.png 800w">') == [PNG]


def test_what_is_missing_is_counted_and_not_fetched(server, editor, show):
    server.serve("/live.png", PNG, "image/png")
    hold(server.url("/a.css"), "p { background: url(live.png) }", "text/css")
    page = show(hold(server.url("/"), '<link rel="stylesheet" href="a.css"><img src="live.png">'))
    assert "lacks 1 of this page's 2" in page.text_content()
    css = editor.get(view_in(page)["sheets"][0]["address"]).text
    assert (editor.get(re.search('"(.*)"', css)[1]).status_code, server.requests) == (204, [])


def test_icons_get_a_size_only_while_the_pages_style_sheet_is_missing(show):
    capture = hold(f"{SITE}/", '<link rel="stylesheet" href="a.css"><svg viewBox="0 0 1 1"></svg>')
    assert {"css": replaying.STAND_IN_STYLE} in view_in(show(capture))["sheets"]
    hold(f"{SITE}/a.css", "svg { width: 9em }", "text/css")
    assert {"css": replaying.STAND_IN_STYLE} not in view_in(show(capture))["sheets"]


def test_only_links_to_archived_addresses_lead_anywhere(editor, show):
    _, near = (hold(f"{SITE}/next", "<p>Next", day=day) for day in (-9, 2))
    targets = view_in(show(hold(f"{SITE}/", '<a href="/next">a</a><a href="/never">b</a>')))["targets"]
    assert [editor.get(target).url for target in targets.values()] == [near.get_absolute_url()]


@pytest.mark.parametrize(
    ("data", "content_type", "where", "words"),
    [
        (rss(["<blink>Quiz"]), "application/rss+xml", "//li//strong/text()", "Quiz"),
        ("<html><b>café".encode("latin-1"), "text/plain; charset=latin-1", "//pre/text()", "<html><b>café"),
        (PNG, "text/html", "//section/img/@src", "/image"),
        ("<div>" * 50_000 + "deep down", "text/html", "//pre/text()", "deep down"),
        (b"PK\3\4", "application/zip", "//*[@class='empty']/p/text()", "Download it"),
    ],
    ids=["feed", "text", "image", "deep", "other"],
)
def test_each_kind_of_document_is_shown_in_its_own_way(show, data, content_type, where, words):
    page = show(hold(f"{SITE}/", data, content_type))
    assert words in page.xpath(where)[0]
    assert page.xpath("//iframe | //blink | //b") == []


@pytest.mark.parametrize("kind", ["pdf", "page"])
def test_a_pdf_and_a_page_that_is_too_large_show_the_text_that_was_read(show, monkeypatch, kind):
    monkeypatch.setattr(replaying, "MAX_BYTES", 5 if kind == "page" else 500)
    entry = Entry.objects.create(type=kind, crawled_at=START)
    EntryText.objects.create(entry=entry, text="The minutes")
    assert show(hold(f"{SITE}/", "<html>bytes", entry=entry)).xpath("//pre/text()") == ["The minutes"]


@pytest.mark.parametrize(
    "markup",
    [
        '<html><frameset><frame src="next"><frame src="never"></frameset></html>',
        '<meta http-equiv="Refresh" content="0; URL=next">',
        '<p>Around<iframe src="/next"></iframe><iframe src="javascript:go()"></iframe>',
    ],
    ids=["frames", "redirect", "embedded"],
)
def test_a_page_links_to_the_captures_that_a_browser_would_show_for_it(editor, show, markup):
    inner = hold(f"{SITE}/next", "<p>Next")
    links = show(hold(f"{SITE}/", markup)).xpath("//*[@id='other-pages']/a/@href")
    assert [editor.get(link).url for link in links] == [inner.get_absolute_url()]


@pytest.mark.parametrize(
    ("markup", "notices"),
    [
        ('<iframe src="/never"></iframe>', [f"{SITE}/never is not in the archive"]),
        ('<div id="app"></div><script src="app.js"></script>', ["no text of its own"]),
        ('<p>Text<iframe src="/advert"></iframe>', []),
    ],
)
def test_a_blank_page_says_why_it_is(show, markup, notices):
    shown = [each.text_content() for each in show(hold(f"{SITE}/", markup)).xpath("//section/p[@class='notice info']")]
    assert all(words in text for words, text in zip(notices, shown, strict=True))


def test_a_page_can_be_read_as_plain_text(editor):
    address = hold(f"{SITE}/", "<p hidden>One &lt;b&gt;<p>Two<script>three</script>").get_absolute_url()
    assert html.fromstring(editor.get(f"{address}?text").text).xpath("//pre/text()") == ["One <b>\nTwo"]


def test_a_download_is_the_stored_bytes_and_cannot_run(editor):
    answer = editor.get(hold(f'{SITE}/a%0D%0A"b?c', "<script>1</script>").get_absolute_url() + "download")
    assert (answer.content, answer["Content-Type"]) == (b"<script>1</script>", "application/octet-stream")
    assert answer["Content-Disposition"] == 'attachment; filename="a-b.html"'
    assert answer["Content-Security-Policy"].startswith("sandbox;")


def test_the_wayback_link_has_the_address_and_time_but_no_password(show):
    capture = hold("http://reader:sesame@old.example/a b?c=1", '<a href="/next">Next</a>')
    page = show(capture)
    [link] = page.xpath("//a[contains(@href, 'web.archive.org')]")
    assert link.get("href") == "https://web.archive.org/web/20200301100000/http://old.example/a%20b?c=1"
    assert "noreferrer" in link.get("rel")
    text = html.tostring(page, encoding="unicode")
    assert ("sesame" in text, capture.content_id in text, "old.warc" in text) == (False, True, True)


@pytest.mark.parametrize("url", ["dns:old.example", "javascript:void(0)", "file://[odd"])
def test_another_kind_of_address_is_shown_but_is_no_link(show, url):
    page = show(hold(url, "<p>Text"))
    assert url in page.text_content()
    assert [link for link in page.xpath("//main//a/@href") if not link.startswith("/")] == []


def test_the_other_captures_are_a_window_that_marks_differences(show):
    kept = [hold(f"{SITE}/", f"<p>{number == 14}", day=number // 2) for number in range(30)]
    page, addresses = show(kept[15]), [capture.get_absolute_url() for capture in kept]
    assert page.xpath("//*[@id='timeline']//a/@href") == addresses[7:15] + addresses[16:24]
    assert page.xpath("//li[span='differs']/a/@href") == [addresses[14]]
    ends = [page.xpath(f"//a[.='{name}']/@href")[0] for name in ("First", "Earlier", "Later", "Latest")]
    assert ends == [addresses[number] for number in (0, 6, 24, 29)]


def test_a_capture_that_is_gone_says_why_it_may_be(editor):
    answer = editor.get("/captures/7/")
    assert (answer.status_code, "removed for its age" in answer.text) == (404, True)
