import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

import crawlers
from crawlers.patterns.marks import Mark

DATES = {"types": {"date": "date"}}


def test_with_no_examples_a_record_has_title_summary_and_published():
    item = "<title>A</title><description>B</description><pubDate>1 Jan 2027 12:00 GMT</pubDate>"
    feed = f"<rss><channel><item>{item}</item></channel></rss>".encode()
    document = crawlers.read(feed, url="https://example.org/")
    [record] = crawlers.learn(document, []).extract(document).records
    assert record.values == {"title": "A", "summary": "B", "published": "2027-01-01T12:00:00Z"}


def test_typed_fields_get_normal_forms_and_keep_their_text(source, agenda):
    record = source(*agenda).extract(0, types={"date": "date", "time": "time"}).records[1]
    assert record.text["date"] == "11 Jan 2027"
    assert record.values == {"date": "2027-01-11", "time": "19:30", "title": "Copper", "hall": "Cellar"}


def test_an_impossible_date_keeps_its_text_and_gets_no_normal_form(source, agenda):
    record = source(*agenda, "31 Feb 2027 20:00 - Bloom - Cellar").extract(0, **DATES).records[-1]
    assert (record.text["date"], "date" in record.values) == ("31 Feb 2027", False)


def test_dates_whose_order_is_unsettled_are_held_and_asked_about_once(source):
    result = source("{date|03/04/2027}: {title|A}", "05/06/2027: B", "07/08/2027: C").extract(0, **DATES)
    assert [record.values for record in result.records] == [{"title": "A"}]
    assert [held.cause for held in result.held] == ["value", "value"]
    assert result.questions["date"].text.startswith("3 Apr")


def test_what_one_document_settled_holds_for_the_next(source):
    stored = source("{date|25/04/2027}: {title|A}", "03/04/2027: B").learn(0, **DATES).to_json()
    [record] = crawlers.Extractor.from_json(stored).extract(source("05/06/2027: C").document).records
    assert record.values["date"] == "2027-06-05"


def test_the_crawlers_language_overrides_the_sources(source):
    feed = source("{date|03/04/2027}: {title|A}", language="en-US")
    assert feed.extract(0, **DATES).records[0].values["date"] == "2027-03-04"
    assert feed.extract(0, language="en-GB", **DATES).records[0].values["date"] == "2027-04-03"


def test_tomorrow_counts_from_each_rows_own_fetch_in_the_crawlers_time_zone(source):
    feed = source("{date|tomorrow}: {title|A}", "tomorrow: B", language="en")
    feed.document.rows[1] = replace(feed.document.rows[1], fetched_at=datetime(2026, 6, 1, 23, tzinfo=UTC))
    records = feed.extract(0, timezone="Asia/Tokyo", **DATES).records
    assert [record.values["date"] for record in records] == ["2027-01-02", "2026-06-03"]


def test_a_date_can_be_put_together_from_pieces(source):
    feed = source("March 2027 programme // Day 16: Copper", "April 2027 programme // Day 2: Bloom", language="en")
    extractor = crawlers.learn(feed.document, [{"marks": {"date": ["16", "March 2027"], "title": "Copper"}}], **DATES)
    assert [record.values["date"] for record in extractor.extract(feed.document).records] == [
        "2027-03-16",
        "2027-04-02",
    ]


def test_the_stored_graph_is_what_runs(source):
    feed = source("{time|20:00} - {title|A}", "21:00 - B")
    stored = json.loads(feed.learn(0).to_json())
    stored["finals"] = []
    assert [held.row for held in crawlers.Extractor.from_json(json.dumps(stored)).extract(feed.document).held] == [1]


def test_a_record_says_where_its_fields_stand(source):
    assert source("{a|x1}: {b|y}", "😀x2: z").extract(0).records[1].marks[1] == Mark("b", "title", 5, 6)


@pytest.mark.parametrize(
    ("settings", "message"), [({"types": {"a": "colour"}}, "unknown type"), ({"timezone": "Mars"}, "not a time zone")]
)
def test_bad_settings_are_refused_by_name(source, settings, message):
    with pytest.raises(crawlers.FieldmarkError, match=message):
        source("{a|x}").learn(0, **settings)


@pytest.mark.parametrize(("text", "message"), [("[]", "not a stored"), ('{"format": 99}', "newer Fieldmark")])
def test_what_is_no_stored_extractor_is_refused(text, message):
    with pytest.raises(crawlers.FieldmarkError, match=message):
        crawlers.Extractor.from_json(text)
