import pytest

from tests.crawlers.formats.samples import atom, row_of, rows_of, rss

QUIZ = rss("<title>Quiz</title>")


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("R&B & soul &amp; funk", "R&B & soul & funk"),
        ("Caf&eacute;&nbsp;&madeup;", "Café &madeup;"),
        ("<![CDATA[R&B]]> & soul", "R&B & soul"),
        ("a\x00b\x0bc&#1;d&#x1F;e&#xFFFF;f", "abcdef"),
        ("&#55356;&#57275;&#55356;", "🎻"),
        ("It&#146;s on", "It’s on"),
        ("Ages < 5 <3", "Ages < 5 <3"),
        ("Ask <desk@example.org>", "Ask <desk@example.org>"),
        ("The <select> element", "The <select> element"),
        ("a[b[0]]> 1", "a[b[0]]> 1"),
        ("Quiz<!-- a -- b & c -->", "Quiz"),
    ],
)
def test_damaged_text_is_read_as_it_was_meant(written, text):
    assert row_of(rss(f"<title>{written}</title>")).parts == {"title": text}


def test_bare_ampersands_in_addresses_lose_nothing():
    assert row_of(atom('<link href="/e?a=1&b=2&copy=3"/>')).link == "https://example.org/e?a=1&b=2&copy=3"


@pytest.mark.parametrize(
    "feed",
    [
        f'\ufeff\n\n<?xml version="1.0"?>{QUIZ}',
        f'<br />\n<b>Warning</b>: headers already sent<?xml version="1.0"?>{QUIZ}',
        f"<!-- <html> <rss> -->{QUIZ}",
        f'<!DOCTYPE rss SYSTEM "rss-0.91.dtd">{QUIZ}',
        f"{QUIZ}\n<script>count()</script>Served in 0.2 s\x00",
    ],
)
def test_junk_around_a_feed_is_ignored(feed):
    assert row_of(feed).parts == {"title": "Quiz"}


def test_entities_of_a_dtd_that_is_not_loaded_are_kept_in_attributes():
    feed = '<!DOCTYPE rss SYSTEM "rss-0.91.dtd">' + rss('<venue name="Caf&eacute;"/>')
    assert row_of(feed).parts == {"venue/name": "Café"}


def test_a_plain_entity_that_the_feed_declares_is_filled_in():
    feed = '<!DOCTYPE rss [<!ENTITY hall "Caf&#233; <1>">]>' + rss("<title>Quiz, &hall;</title>")
    assert row_of(feed).parts == {"title": "Quiz, Café <1>"}


def test_undeclared_prefixes_are_read_by_their_name():
    row = row_of(rss('<dc:creator>Box office</dc:creator><shop:price shop:unit="EUR">12</shop:price>'))
    assert row.parts == {"author": "Box office", "shop:price": "12", "shop:price/unit": "EUR"}


def test_namespaces_that_are_not_addresses_are_let_through():
    feed = rss("<a:hall>Foyer</a:hall><b:row>4</b:row>", namespaces='xmlns:a="our own" xmlns:b=""')
    assert row_of(feed).parts == {"a:hall": "Foyer", "b:row": "4"}


@pytest.mark.parametrize(
    "markup",
    ["<p>R&B<br>Foyer</p>", "<p class=act>R&amp;B<p>Foyer", "<b><i>R&B</b></i><hr>Foyer</div>", "<p>R&amp;B</p>Foyer"],
)
def test_html_pasted_into_a_description_is_read_as_html(markup):
    row = row_of(rss(f"<description>{markup}</description><title>Quiz</title>"))
    assert row.parts == {"title": "Quiz", "summary": "R&B\nFoyer"}


@pytest.mark.parametrize("neighbour", ["<title>R&B</title>", "<x:y/>", "<description><br></description>"])
def test_a_row_is_the_same_whether_or_not_a_neighbour_needs_mending(neighbour):
    item = """<title>It&#146;s &amp;amp; &#60;b&#62;</title><link>/e?a=1&#38;b=2</link><guid> g&#233; </guid>
        <description>&lt;i&gt; <b>bold</b><br/><![CDATA[a & b]]></description>
        <note><![CDATA[<p>&eacute;</p>]]></note>"""
    assert rows_of(rss(item, neighbour))[0] == row_of(rss(item))
