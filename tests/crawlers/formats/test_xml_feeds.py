from datetime import UTC, datetime, timedelta

import pytest

from crawlers.formats import Row, read
from tests.crawlers.formats.samples import URL, atom, row_of, rows_of, rss

DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
MEDIA = 'xmlns:media="http://search.yahoo.com/mrss/"'
CONTENT = 'xmlns:content="http://purl.org/rss/1.0/modules/content/"'


def test_an_rss_item_gives_its_parts_in_a_fixed_order():
    item = """<hall>Grote Zaal</hall><pubDate>Sat, 16 Jan 2027 20:30:00 +0100</pubDate>
        <dc:creator>Box office</dc:creator>
        <category>Folk</category><category>Live</category><category>Folk</category><guid isPermaLink="false">e1</guid>
        <content:encoded>Doors at eight</content:encoded><description>On tour</description><title>The Lanterns</title>
        <link>/e/1</link><comments/>"""
    row = row_of(rss(item, namespaces=f"{DC} {CONTENT}"))
    assert list(row.parts.items()) == [
        ("title", "The Lanterns"),
        ("summary", "On tour"),
        ("content", "Doors at eight"),
        ("categories", "Folk, Live"),
        ("author", "Box office"),
        ("published", "Sat, 16 Jan 2027 20:30:00 +0100"),
        ("hall", "Grote Zaal"),
    ]
    assert (row.link, row.published, row.guid) == ("https://example.org/e/1", "2027-01-16T19:30:00Z", "e1")


def test_an_atom_entry_gives_the_same_parts():
    entry = """<id>urn:e:1</id><title>The Lanterns</title><updated>2027-01-02T10:00:00Z</updated>
        <published>2027-01-01T10:00:00Z</published><category term="folk" label="Folk"/><category term="live"/>
        <author><email>desk@example.org</email><name>Box office</name></author><link rel="edit" href="/edit"/>
        <link type="application/pdf" href="1.pdf"/><link href="1"/>
        <link rel="enclosure" href="https://example.org/1.mp3"/>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>On <b>tour</b></p>Doors at 8</div>
        </content>"""
    parts = {
        "title": "The Lanterns",
        "summary": "On tour\nDoors at 8",
        "categories": "Folk, live",
        "author": "Box office",
        "published": "2027-01-01T10:00:00Z",
        "updated": "2027-01-02T10:00:00Z",
        "enclosure": "https://example.org/1.mp3",
    }
    assert row_of(atom(entry)) == Row(parts, "https://example.org/agenda/1", "2027-01-01T10:00:00Z", "urn:e:1")


def test_rss_1_has_its_items_beside_the_channel():
    feed = f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/" {DC}>
        <channel><title>Agenda</title><dc:language>nl</dc:language><items><r:Seq><r:li/></r:Seq></items></channel>
        <item r:about="https://example.org/1"><title>Quiz</title><dc:title>Quiz</dc:title><dc:date>2027-01-16</dc:date>
        </item></r:RDF>"""
    document = read(feed.encode(), URL)
    address = "https://example.org/1"
    assert document.rows == [
        Row({"title": "Quiz", "published": "2027-01-16"}, address, "2027-01-16T00:00:00Z", address)
    ]
    assert (document.title, document.language) == ("Agenda", "nl")


def test_atom_0_3_may_hold_escaped_html_and_base64():
    feed = """<feed version="0.3" xmlns="http://purl.org/atom/ns#"><entry><issued>2027-01-16T20:30:00+01:00</issued>
        <title type="text/html" mode="escaped">&lt;b>Quiz&lt;/b></title>
        <summary type="text/html" mode="base64">PGk+RnJlZTwvaT4=</summary>
        <content type="application/octet-stream">RG9vcnM=</content></entry></feed>"""
    assert list(row_of(feed).parts.values()) == ["Quiz", "Free", "Doors", "2027-01-16T20:30:00+01:00"]


def test_a_feed_with_no_items_has_no_rows():
    assert rows_of(rss()) == rows_of(atom()) == []


def test_an_empty_item_still_counts_as_a_row():
    assert [row.parts for row in rows_of(rss("", "<title>Quiz</title>"))] == [{}, {"title": "Quiz"}]


def test_the_language_is_as_declared():
    assert read(rss(channel="<language>nl-NL</language>").encode(), URL).language == "nl-NL"
    assert read(atom(attributes='xml:lang="de-AT"').encode(), URL).language == "de-AT"
    assert read(rss().encode(), URL).language is None


def test_the_fetch_time_is_the_one_given_or_else_now():
    then = datetime(2027, 1, 1, tzinfo=UTC)
    assert read(rss().encode(), URL, fetched_at=then).fetched_at == then
    assert abs(read(rss().encode(), URL).fetched_at - datetime.now(UTC)) < timedelta(hours=1)


def test_content_that_repeats_the_summary_is_left_out():
    item = "<description>On tour</description><content:encoded>&lt;p>On tour&lt;/p></content:encoded>"
    assert row_of(rss(item, namespaces=CONTENT)).parts == {"summary": "On tour"}


def test_extensions_stand_in_for_missing_elements_and_otherwise_keep_their_name():
    group = "<media:group><media:title>Clip</media:title><media:description>Live</media:description></media:group>"
    alone, beside = rows_of(rss(group, f"{group}<title>Quiz</title>", namespaces=MEDIA))
    assert alone.parts == {"title": "Clip", "summary": "Live"}
    assert beside.parts == {"title": "Quiz", "summary": "Live", "media:title": "Clip"}


@pytest.mark.parametrize("prefix", ["ev", "event"])
def test_a_well_known_namespace_has_one_name_whatever_its_prefix(prefix):
    namespaces = f'xmlns:{prefix}="http://purl.org/rss/1.0/modules/event/"'
    item = f"<{prefix}:startdate>2027-01-16</{prefix}:startdate>"
    assert row_of(rss(item, namespaces=namespaces)).parts == {"ev:startdate": "2027-01-16"}


def test_nested_elements_attributes_and_repeats_become_parts():
    item = """<venue id="7"><name>De Kade</name><city>Delft</city></venue><price currency="EUR">12</price>
        <act>One</act><act>Two</act><note><p>Seated</p><p>No bar</p></note>"""
    assert row_of(rss(item)).parts == {
        "venue/id": "7",
        "venue/name": "De Kade",
        "venue/city": "Delft",
        "price": "12",
        "price/currency": "EUR",
        "act": "One\nTwo",
        "note": "Seated\nNo bar",
    }


def test_an_extension_never_passes_for_the_feeds_own_element():
    item = '<title xmlns="urn:shop">Ticket</title><title>Quiz</title><x:description>No</x:description>'
    parts = row_of(rss(item, namespaces='xmlns:x="urn:x"')).parts
    assert parts == {"title": "Quiz", "other:title": "Ticket", "x:description": "No"}


@pytest.mark.parametrize(
    ("item", "link"),
    [
        ("<link>\n  https://example.org/e?a=1&amp;amp;b=2\n</link>", "https://example.org/e?a=1&b=2"),
        ("<link>//example.net/e</link>", "https://example.net/e"),
        ("<guid>https://example.org/g</guid>", "https://example.org/g"),
        ("<guid>https://example.org/g</guid><link>https://example.org/l</link>", "https://example.org/l"),
        ('<guid isPermaLink="false">https://example.org/g</guid>', None),
        ("<guid>1234</guid>", None),
        ("<link>javascript:alert(1)</link>", None),
        ("<link>//[broken</link>", None),
        ("<link> </link>", None),
    ],
)
def test_a_link_is_absolute_or_absent(item, link):
    assert row_of(rss(item)).link == link


def test_xml_base_applies_at_every_level():
    feed = atom('<link xml:base="march/" href="frost"/>', attributes='xml:base="/diary/"')
    assert (
        row_of(feed.replace("<entry>", '<entry xml:base="2027/">')).link == "https://example.org/diary/2027/march/frost"
    )


@pytest.mark.parametrize(
    "item",
    [
        '<enclosure url="/a.mp3" type="audio/mpeg"/><enclosure url="/p.jpg" type="image/jpeg"/>',
        '<media:thumbnail url="/small.jpg"/><media:content url="/p.jpg"/>',
        '<media:content url="/clip.mp4"><media:thumbnail url="/p.jpg"/></media:content>',
        "<image><url>/p.jpg</url></image>",
        '<description><![CDATA[<img src="/count.gif" width="1"><IMG alt="a > b" SRC=/p.jpg>]]></description>',
        '<description><p><img src="/p.jpg"/></p></description>',
    ],
)
def test_the_image_is_an_attached_picture_or_the_first_in_the_text(item):
    assert row_of(rss(item, namespaces=MEDIA)).image == "https://example.org/p.jpg"


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("iso-8859-1", "Crèche"), ("koi8-r", "Концерт"), ("shift_jis", "演奏会"), ("utf-16", "Crèche 🎻")],
)
@pytest.mark.parametrize("lead", ["", "\n\n"])
def test_a_declared_encoding_is_obeyed(encoding, title, lead):
    feed = f'{lead}<?xml version="1.0" encoding="{encoding}"?>' + rss(f"<title>{title}</title>")
    assert read(feed.encode(encoding), URL).rows[0].parts["title"] == title


def test_only_the_charset_of_the_content_type_counts():
    data = rss("<title>Ωδείο</title>").encode("iso-8859-7")
    assert read(data, URL, "text/html; charset=iso-8859-7").rows[0].parts["title"] == "Ωδείο"
