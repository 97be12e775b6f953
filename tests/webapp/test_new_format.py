"""A format that has only a reader and a line in the table works through the whole application."""

import json
from dataclasses import replace

import pytest

from crawlers.exports import FORMATS
from crawlers.formats import Document, Row, UnreadableDocument, read, readers
from crawlers.formats.readers import FormatReader
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.marking import Screen
from tests.support.toy_format import read_shows
from webapp.models import Crawler
from webapp.services.exports import exports

SHOWS = """#shows
/shows/1 16 Jan 2037 - The Lanterns
/shows/2 19 Jan 2037 - Quiz Night
/shows/3 23 Jan 2037 - Paper Moons
"""
ONE_MORE = "/shows/4 30 Jan 2037 - Static Bloom\n"
URL = "https://example.org/shows"


@pytest.fixture
def register(monkeypatch):
    def add_reader(read_format, place=0):
        table = list(readers.READERS)
        table.insert(place, FormatReader("a list of shows", read_format))
        monkeypatch.setattr(readers, "READERS", table)

    return add_reader


def serve(server, text):
    return server.serve("/shows", text.encode(), "text/x-shows")


def test_it_is_added_marked_run_and_exported(register, editor, server):
    register(read_shows)
    screen = Screen(editor, editor.post("/add", {"url": serve(server, SHOWS)}).url)
    screen.mark(0, date="16 Jan 2037", title="The Lanterns")
    screen.save(name="shows", schedule="1h", every="1h")
    crawler = Crawler.objects.get()
    first_ids = [record["id"] for record in records(crawler)]

    serve(server, SHOWS.replace("Quiz Night", "Quiz Evening") + ONE_MORE)
    report = run(crawler)

    assert (report.status, report.new, report.changed) == ("ok", 1, 1)
    by_link = {record["link"].rpartition("/")[2]: record for record in records(crawler)}
    assert by_link["4"]["values"] == {"date": "2037-01-30", "title": "Static Bloom"}
    assert {by_link[number]["id"] for number in "123"} == set(first_ids)
    for name in ("xml", "csv", "rss", "ics"):
        assert b"Static Bloom" in b"".join(exports.export(fresh(crawler), FORMATS[name]))
    assert "Static Bloom" in editor.get(crawler.get_absolute_url()).text
    assert Screen.of(editor, crawler).sample["rows"]


def test_a_definition_can_mark_it(register, db, server):
    register(read_shows)
    crawler = add_crawler(serve(server, SHOWS), examples=[{"marks": {"date": "16 Jan 2037", "title": "The Lanterns"}}])
    assert titles(crawler) == ["The Lanterns", "Quiz Night", "Paper Moons"]


def test_rows_with_fields_of_their_own_need_no_marks(register, db, server):
    def read_finished_shows(raw):
        document = read_shows(raw)
        rows = []
        for row in document.rows:
            day, title = row.parts["title"].split(" - ")
            rows.append(replace(row, parts={"title": title, "day": day}))
        return replace(document, rows=rows, fields={"title": "text", "day": "date"})

    register(read_finished_shows)
    crawler = add_crawler(serve(server, SHOWS))
    assert records(crawler)[0]["values"] == {"title": "The Lanterns", "day": "2037-01-16"}


def test_a_last_reader_gets_what_the_readers_of_feeds_pass_over(register):
    def read_any_json(raw):
        return Document([Row(item) for item in json.loads(raw.text)["items"]], raw.url, raw.fetched_at)

    register(read_any_json, place=len(readers.READERS))
    assert read(b'{"items": [{"act": "Quiz"}]}', URL).rows == [Row({"act": "Quiz"})]


def test_a_refusal_names_the_formats_in_the_table(register):
    register(read_shows)
    with pytest.raises(
        UnreadableDocument, match="not a list of shows, a feed, data, a table, a calendar or a web page"
    ):
        read(b"Closed today", URL)
