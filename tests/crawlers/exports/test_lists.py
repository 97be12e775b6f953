"""The form that a list takes in each export."""

import json
from dataclasses import replace

from lxml import etree

from tests.support.crawlers import valid_xml
from tests.support.exports import csv_rows, record_of, workbook, written

RECORD = replace(
    record_of({}),
    text={"genres": "Jazz; old, new\n=SUM(A1)", "show": "Blue Hour", "dates": "3\n4 May", "times": "20:00\n15:00"},
    values={"dates": "2027-05-03\n2027-05-04", "times": "20:00\n15:00"},
    types={"genres": "text", "show": "text", "dates": "date", "times": "time"},
    many=("genres", "dates", "times"),
    timezone="UTC",
)


def calendar_lines(record):
    return written("ics", record).decode().replace("\r\n ", "").splitlines()


def test_json_has_arrays():
    [record] = json.loads(written("json", RECORD))["records"]
    assert record["values"]["genres"] == ["Jazz; old, new", "=SUM(A1)"]
    assert (record["text"]["dates"], record["values"]["dates"]) == ("3\n4 May", ["2027-05-03", "2027-05-04"])


def test_xml_repeats_the_field():
    fields = valid_xml(written("xml", RECORD)).xpath("//field[@name='dates']")
    assert [(field.text, field.get("value")) for field in fields] == [("3", "2027-05-03"), ("4 May", "2027-05-04")]


def test_tables_have_an_item_on_each_line_and_no_formula():
    [row] = csv_rows(written("csv", RECORD))
    assert (row["genres"], row["dates"]) == ("Jazz; old, new\n'=SUM(A1)", "2027-05-03\n2027-05-04")
    cell = workbook(written("xlsx", RECORD)).active["A2"]
    assert (cell.value, cell.data_type, cell.alignment.wrap_text) == ("Jazz; old, new\n=SUM(A1)", "s", True)


def test_rss_has_categories():
    item = etree.fromstring(written("rss", RECORD)).find("channel/item")
    assert item.xpath("category[@domain='genres']/text()") == ["Jazz; old, new", "=SUM(A1)"]
    assert item.findtext("title") == "Blue Hour"


def test_a_calendar_has_categories_and_every_date_with_its_own_time():
    lines = calendar_lines(RECORD)
    assert r"CATEGORIES:Jazz\; old\, new,=SUM(A1)" in lines
    assert {"DTSTART:20270503T200000Z", "RDATE:20270504T150000Z"} <= set(lines)


def test_times_that_do_not_match_the_dates_are_not_guessed_at():
    times = {"times": "20:00\n15:00\n11:00"}
    record = replace(RECORD, text=RECORD.text | times, values=RECORD.values | times)
    assert {"DTSTART;VALUE=DATE:20270503", "RDATE;VALUE=DATE:20270504"} <= set(calendar_lines(record))
