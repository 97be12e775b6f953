import re
from contextlib import suppress
from xml.sax.saxutils import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from crawlers.formats import UnreadableDocument, read
from tests.crawlers.formats.samples import URL, atom, json_feed, row_of, rss

FRAGMENTS = [
    *"<item> </item> <title> </title> <description> </description> <p> </p> <br> <x:y> <![CDATA[ ]]> <!-- -->".split(),  # noqa: SIM905
    *"& &amp; &lt; &#0; &#xD800; &#150; &nbsp; < > \" ' = / \\ { } [ ] , : é".split(),  # noqa: SIM905
    *(" ", "\n", "\x00", "\x85", "</rss>", ' xmlns:x=""', ' xml:base="//["', ' type="a/b"', ' mode="base64"'),
]
FEEDS = [
    rss(
        "<title>Quiz</title><link>/1</link><pubDate>16 Jan 2027 20:30 +0100</pubDate><venue><name>Kade</name></venue>",
        '<description>&lt;p>Doors&lt;img src="a.png"></description><guid>2</guid><enclosure url="b.png"/>',
    ),
    atom('<title type="html">Quiz</title><link href="1"/><content type="xhtml"><div><p>Doors</p></div></content>'),
    json_feed({"id": 1, "title": "Quiz", "content_html": "<p>Doors", "tags": ["a"], "_x": {"y": [1]}, "url": "/1"}),
]


@st.composite
def damaged_feeds(draw):
    feed = draw(st.sampled_from(FEEDS))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(feed)))
        feed = feed[:start] + draw(st.sampled_from(FRAGMENTS)) + feed[start + draw(st.sampled_from([0, 0, 1, 7])) :]
    return feed.encode()


def assert_plain(text):
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", text)
    assert all(line and line == " ".join(line.split()) for line in text.split("\n"))


@settings(max_examples=400)
@given(st.binary() | damaged_feeds())
def test_any_bytes_give_plain_rows_or_an_explanation(data):
    with suppress(UnreadableDocument):
        for row in read(data, URL).rows:
            for text in row.parts.values():
                assert_plain(text)


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text()).map("".join))
def test_any_html_gives_plain_text(markup):
    for text in row_of(json_feed({"title": markup, "content_html": markup})).parts.values():
        assert_plain(text)


@given(st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1))
def test_properly_escaped_text_comes_back_unchanged(text):
    assert row_of(rss(f"<description>{escape(escape(text))}</description>")).parts == {"summary": text}
