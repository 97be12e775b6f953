from crawlers.formats import Row, read
from tests.crawlers.formats.samples import URL, json_feed, row_of, rows_of


def test_an_item_gives_the_same_parts_as_in_rss():
    item = {
        "id": 7,
        "_venue": {"name": "De Kade", "seats": 120, "free": False, "acts": ["One", "Two"], "note": None},
        "url": "/e/7",
        "title": "Quiz",
        "summary": "Teams of four",
        "content_html": '<p>Doors</p><img src="q.png">at 8',
        "tags": ["Games", "Bar"],
        "authors": [{"name": "Box office"}],
        "date_published": "2027-01-16T20:30:00+01:00",
    }
    parts = {
        "title": "Quiz",
        "summary": "Teams of four",
        "content": "Doors\nat 8",
        "categories": "Games, Bar",
        "author": "Box office",
        "published": "2027-01-16T20:30:00+01:00",
        "_venue/name": "De Kade",
        "_venue/seats": "120",
        "_venue/free": "false",
        "_venue/acts": "One\nTwo",
    }
    row = row_of(json_feed(item))
    assert row == Row(parts, "https://example.org/e/7", "2027-01-16T19:30:00Z", "7", "https://example.org/agenda/q.png")
    assert list(row.parts) == list(parts)


def test_plain_content_keeps_its_lines_and_its_angle_brackets():
    assert row_of(json_feed({"content_text": "Act: <b>\r\n\r\n Hall:  2"})).parts == {"summary": "Act: <b>\nHall: 2"}


def test_a_value_of_an_unexpected_type_becomes_a_part_of_its_own():
    assert row_of(json_feed({"title": {"nl": "Quiz"}, "summary": ["a"]})).parts == {
        "title/nl": "Quiz",
        "other:summary": "a",
    }


def test_the_feed_gives_its_title_and_language_and_may_be_empty():
    document = read(json_feed(title="Agenda", language="nl-NL").encode(), URL)
    assert (document.title, document.language, document.rows) == ("Agenda", "nl-NL", [])


def test_junk_around_the_feed_and_raw_line_breaks_are_let_through():
    feed = json_feed({"title": "Pub quiz"}).replace("Pub ", "Pub\n")
    assert rows_of(f"<b>Warning</b>: {{old}}\n{feed}\n<!-- cached -->") == [Row({"title": "Pub quiz"})]
