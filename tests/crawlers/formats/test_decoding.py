import pytest

from crawlers.formats import read
from tests.crawlers.formats.samples import URL, json_feed, rss
from tests.support.calendars import calendar

TITLE = "Crèche – Ωδείο"
XML = rss(f"<description><![CDATA[NOTE]]></description><title>{TITLE}</title>")
JSON = json_feed({"summary": "NOTE", "title": "TITLE"})
FILES = {
    "declared XML": f'<?xml version="1.0" encoding="UTF-8"?>{XML}'.encode(),
    "XML": XML.encode(),
    "JSON": JSON.replace("TITLE", TITLE).encode(),
    "calendar": calendar(f"DESCRIPTION:NOTE SUMMARY:{TITLE.replace(' ', '~')}"),
}


def title_of(data, content_type=None):
    return read(data, URL, content_type).rows[0].parts["title"]


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize(
    ("note", "content_type"),
    [
        (b"<meta charset='windows-1251'>", None),
        (b"<?xml version='1.0' encoding='koi8-r'?>", None),
        (b"Caf\xc3", None),
        (b"Caf\xc3", "text/plain; charset=utf-8"),
        (b"Plain", "text/plain; charset=ISO-8859-1"),
    ],
)
def test_a_utf_8_file_is_not_garbled(kind, note, content_type):
    assert title_of(FILES[kind].replace(b"NOTE", note), content_type) == TITLE


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_counts_first(kind, encoding):
    assert title_of(FILES[kind].decode().encode(encoding), "text/plain; charset=ISO-8859-1") == TITLE


def test_a_declaration_counts_before_the_servers_charset():
    data = ('<?xml version="1.0" encoding="koi8-r"?>' + rss("<title>Концерт</title>")).encode("koi8-r")
    assert title_of(data, "text/xml; charset=utf-8") == "Концерт"


@pytest.mark.parametrize("text", [rss("<title>Crèche</title>"), calendar("SUMMARY:Crèche").decode()])
def test_a_file_that_is_in_the_servers_charset_is_read_in_it(text):
    assert title_of(text.encode("latin-1"), "text/plain; charset=ISO-8859-1") == "Crèche"


def test_a_page_is_still_decoded_by_its_meta_tag():
    assert read("<meta charset=koi8-r><title>Концерт</title>".encode("koi8-r"), URL).title == "Концерт"


@pytest.mark.parametrize("content_type", [None, "text/xml", "text/xml; charset=ISO-8859-1"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_feed_that_names_no_encoding_is_read_whole_even_with_a_cut_character(content_type, encoding):
    first = "<rss><channel><item><title>Café Müller – live</title></item>".encode(encoding)
    data = first + b"<item><title>Cut \xc3</title></item></channel></rss>"
    document = read(data, url="https://example.org/", content_type=content_type)
    assert document.rows[0].parts["title"] == "Café Müller – live"
