import pytest

from crawlers.formats import AdvertisedFeed, UnreadableDocument, advertised_feeds, limits
from tests.crawlers.formats.samples import atom, json_feed, page_of, row_of, rows_of, rss


def refusal(feed: str) -> str:
    with pytest.raises(UnreadableDocument) as caught:
        rows_of(feed)
    return str(caught.value)


@pytest.mark.parametrize("text", ["", " \r\n", "\ufeff"])
def test_an_empty_document_says_so(text):
    assert "empty" in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "Not found",
        "%PDF-1.7",
        "<urlset><url/></urlset>",
        "[1]",
        "<svg><title>Logo</title></svg>",
        "GIF89a\x01\x00<p>",
        "%PDF-1.7 <p>",
    ],
)
def test_other_kinds_of_file_are_not_a_feed(text):
    assert "not a feed" in refusal(text)


@pytest.mark.parametrize(
    "feed",
    [
        rss("<title>R&B</title>", "<description><![CDATA[<p>Quiz</p>]]></description><!-- note -->"),
        atom("<title>One</title>", '<link href="/2"/>'),
        json_feed({"id": 1.5, "title": "Café"}, {"_free": True, "tags": ["a"]}),
    ],
)
def test_a_feed_that_is_cut_off_anywhere_is_an_error_and_not_fewer_rows(feed):
    for length in range(6, len(feed)):
        assert "cut off" in refusal(feed[:length]), feed[:length]


@pytest.mark.parametrize(
    "feed",
    [
        rss("<title>One</title>", "<title>Two</title>").replace("</item>", "", 1),
        rss("<description>One", "<description>Two</description>"),
        rss("<title><![CDATA[One</title>", "<title>Two</title>"),
        rss("<title>One</title>").replace("<item>", "<item id=1>"),
        rss("<title>One</title>") + rss("<title>Two</title>"),
        json_feed({"id": "1"}) + json_feed({"id": "2"}),
        json_feed({"id": "1"}, {"id": "2"}).replace("}, {", "} {"),
        json_feed({"id": "1"}, "2"),
    ],
)
def test_damage_that_puts_rows_in_doubt_is_an_error(feed):
    assert "damaged" in refusal(feed)


def test_the_line_of_the_damage_counts_from_the_top_of_the_file():
    assert "line 5" in refusal('\n<?xml version="1.0"?>\n' + rss("<!--\n-->\n<a></b>"))


def test_an_entity_bomb_is_refused():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    assert "entities" in refusal(f'<!DOCTYPE rss [<!ENTITY e0 "ha">{levels}]>' + rss("<title>&e9;</title>"))


def test_one_large_entity_used_often_is_refused():
    assert "entities" in refusal(
        f'<!DOCTYPE rss [<!ENTITY e "{"a" * 10_000}">]>' + rss(f"<title>{'&e;' * 200}</title>")
    )


def test_an_entity_never_loads_a_file(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private")
    assert "entities" in refusal(
        f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{private.as_uri()}">]>' + rss("<title>&e;</title>")
    )


@pytest.mark.parametrize("depth", [300, 50_000])
def test_deep_nesting_is_refused(depth):
    assert "nested" in refusal(rss("<a>" * depth + "</a>" * depth))
    assert "nested" in refusal(json_feed({"_a": "X"}).replace('"X"', "[" * depth + "]" * depth))


def test_nesting_within_the_limit_is_read():
    assert row_of(rss(f"<description>{'<b>' * 250}Quiz{'</b>' * 250}</description>")).parts == {"summary": "Quiz"}


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert len(rows_of(rss("", ""))) == 2
    assert "more than 2 rows" in refusal(rss("", "", ""))
    assert "more than 2 rows" in refusal(json_feed({}, {}, {}))


def test_too_many_parts_are_refused():
    names = [f"p{number}" for number in range(limits.MAX_PARTS + 1)]
    assert "1,000 parts" in refusal(rss("".join(f"<{name}>x</{name}>" for name in names)))
    assert "1,000 parts" in refusal(json_feed(dict.fromkeys(names, "x")))


def test_overlong_names_and_texts_are_refused():
    name = "n" * 1001
    assert "a name of" in refusal(rss(f"<{name}>x</{name}>"))
    assert "a name of" in refusal(rss(namespaces=f'xmlns:x="urn:{name}"'))
    assert "a name of" in refusal(json_feed({name: "x"}))
    assert "10 MB" in refusal(rss(f"<title>{'x' * 10_100_000}</title>"))


def test_a_web_page_names_the_feeds_that_it_advertises():
    page = """<!DOCTYPE html><html><head><base href="/site/">
        <LINK REL="Alternate" type="application/rss+xml" title="Gigs &amp; more" href="feed?a=1&amp;b=2">
        <link rel=alternate type=application/atom+xml href=//example.net/atom>
        <link rel="alternate" type="application/rss+xml" href="feed?a=1&b=2">
        <link rel="alternate" type="application/rss+xml" href="file:///feed">
        <link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/2">
        <link rel="alternate" hreflang="nl" href="/nl">
        <!-- <link rel="alternate" type="application/rss+xml" href="/old"> -->
        </head><body><rss></rss></body></html>"""
    assert advertised_feeds(page_of(page)) == [
        AdvertisedFeed("https://example.org/site/feed?a=1&b=2", "Gigs & more"),
        AdvertisedFeed("https://example.net/atom", ""),
    ]


@pytest.mark.parametrize(
    "start",
    ["<h1>", "<article>", "<SECTION id=a>", "<dl><dt>", "<!-- <x> --> <li>", "Tonight < 9 <b>", "<gig-list><p>"],
)
def test_a_page_without_an_html_element_is_still_a_page(start):
    assert page_of(f"{start}Quiz").text.endswith("Quiz")
