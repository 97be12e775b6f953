import json
from dataclasses import replace

import feedparser
import pytest
from django.test import Client
from django.utils.timezone import now

from crawlers.exports import FORMATS
from tests.support.crawlers import add_crawler, fresh, records, run, valid_xml
from tests.support.exports import csv_rows, events, workbook
from tests.support.feeds import ACTS, AGENDA, LATER, Feed
from webapp.models import Crawler, Record, Tag
from webapp.services.crawlers import crawlers
from webapp.services.exports import exports
from webapp.services.exports import records as exported_records
from webapp.services.runs import changes


def ask(subject, format, headers=None, **query):
    return Client().get(f"/out/{subject.secret}.{format}", query, headers=headers)


def body(subject, format, **query):
    return ask(subject, format, **query).getvalue()


def data(subject, **query):
    return json.loads(body(subject, "json", **query))


def states(export):
    return {record["text"]["title"]: record["state"] for record in export["records"]}


def alter_first(crawler, **columns):
    first = crawler.records.order_by("pk").first()
    Record.objects.filter(pk=first.pk).update(change=changes.count_change(crawler), updated_at=now(), **columns)


def configure(crawler, **given):
    crawler = fresh(crawler)
    settings = crawlers.Settings(crawler.name, crawler.source, crawler.schedule, crawler.timezone)
    crawlers.change(crawler.pk, replace(settings, **given))


@pytest.fixture
def tag(crawler, server):
    other = add_crawler(Feed(server, AGENDA, "/other.xml"), name="other", timezone="Asia/Tokyo")
    configure(crawler, tags=("music",), fixed=(("city", "Utrecht"),))
    configure(other, tags=("music",))
    return Tag.objects.get()


def test_every_format_has_the_same_records_and_tells_the_same_cursor(crawler):
    export = data(crawler)
    ids, cursor = [record["id"] for record in export["records"]], str(export["cursor"])
    tree = valid_xml(body(crawler, "xml"))
    assert len(ids) == len(ACTS)
    assert [record.get("id") for record in tree] == ids
    assert [row["_id"] for row in csv_rows(body(crawler, "csv"))] == ids
    assert [cell.value for cell in workbook(body(crawler, "xlsx")).active["E"]] == ["_id", *ids]
    assert [entry.id for entry in feedparser.parse(body(crawler, "rss")).entries] == ids
    assert [event["UID"] for event in events(body(crawler, "ics"))] == [f"{id}@fieldmark" for id in ids]
    assert {tree.get("cursor"), *(ask(crawler, format)["Fieldmark-Cursor"] for format in FORMATS)} == {cursor}


@pytest.mark.parametrize("batch", [1, 500])
def test_since_gives_what_is_new_gone_or_withdrawn_and_nothing_else(crawler, feed, monkeypatch, batch):
    monkeypatch.setattr(exported_records, "BATCH", batch)
    cursor = data(crawler)["cursor"]
    assert states(data(crawler, since=cursor)) == {}
    feed.items = [*AGENDA[:3], LATER]
    run(crawler)
    alter_first(crawler, withdrawn=True)
    later = data(crawler, since=cursor)
    assert states(later) == {ACTS[0]: "withdrawn", ACTS[3]: "gone", "Static Bloom": "listed"}
    assert states(data(crawler, since=later["cursor"])) == {}
    assert list(states(data(crawler))) == [*ACTS[1:], "Static Bloom"]


def test_a_change_to_a_record_that_an_export_has_passed_is_in_the_next(crawler, monkeypatch):
    monkeypatch.setattr(exports, "CHUNK_BYTES", 1)
    chunks = exports.export(crawler, FORMATS["json"])
    start = next(chunks) + next(chunks)
    alter_first(crawler, corrections={"title": ["Lanterns", None]})
    export = json.loads(start + b"".join(chunks))
    assert ACTS[0] in states(export)
    assert list(states(data(crawler, since=export["cursor"]))) == ["Lanterns"]


@pytest.mark.parametrize(
    ("since", "cause"), [("2027-01-01", "not a cursor"), ("-1", "not a cursor"), ("9" * 18, "backup")]
)
def test_a_bad_cursor_is_refused_in_a_sentence(crawler, since, cause):
    response = ask(crawler, "xml", since=since)
    assert (response.status_code, response["Content-Type"]) == (400, "text/plain; charset=utf-8")
    assert cause in response.text


def test_an_address_answers_304_until_something_in_it_changes(crawler, feed, tag):
    def is_new_after(action):
        etags = [(subject, ask(subject, "ics")["ETag"]) for subject in (crawler, tag)]
        action()
        return [ask(subject, "ics", {"If-None-Match": etag}).status_code == 200 for subject, etag in etags]

    assert is_new_after(lambda: run(crawler)) == [False, False]
    assert is_new_after(lambda: alter_first(Crawler.objects.get(name="other"), withdrawn=True)) == [False, True]
    feed.items.append(LATER)
    assert is_new_after(lambda: run(crawler)) == [True, True]
    assert is_new_after(lambda: crawlers.set_workspace_time_zone("Europe/Lisbon")) == [True, True]
    assert is_new_after(lambda: configure(Crawler.objects.get(name="other"), tags=())) == [False, True]
    assert ask(crawler, "ics", {"If-None-Match": ask(crawler, "ics")["ETag"]}).status_code == 304


def test_a_withdrawn_event_stays_in_the_calendar_as_cancelled(crawler):
    before = events(body(crawler, "ics"))[0]
    alter_first(crawler, withdrawn=True)
    after = events(body(crawler, "ics"))[0]
    assert (after["UID"], after["STATUS"]) == (before["UID"], "CANCELLED")
    assert after["SEQUENCE"] > before["SEQUENCE"]


def test_corrections_go_over_what_was_read_and_fixed_fields_fill_what_is_missing(crawler):
    configure(crawler, fixed=(("location", "The Shed"), ("city", "Utrecht")))
    alter_first(crawler, corrections={"time": ["9 pm", "21:00"], "location": ["", None]})
    first, second, *_ = records(crawler)
    assert first["values"] == {
        "date": "2027-01-16",
        "time": "21:00",
        "title": ACTS[0],
        "location": "The Shed",
        "city": "Utrecht",
    }
    assert (second["text"]["location"], second["text"]["city"]) == ("Cellar", "Utrecht")


def test_a_table_has_the_columns_of_every_version_in_use(crawler):
    version = crawler.versions.get()
    for number, name in ((2, "abandoned"), (3, "price")):
        version.pk, version.number, version.fields = None, number, [["title", "text"], [name, "price"]]
        version.save()
    alter_first(crawler, corrections={"price": ["€5", "5 EUR"]})
    first, second, *_ = csv_rows(body(crawler, "csv"))
    assert list(first)[:6] == ["title", "price", "date", "time", "location", "_id"]
    assert (first["price"], second["price"], second["location"]) == ("5 EUR", "", "Cellar")


def test_a_tags_records_name_their_crawler_and_keep_its_fixed_fields_and_time_zone(tag):
    names = ["agenda"] * 4 + ["other"] * 4
    tree, rows = valid_xml(body(tag, "xml")), csv_rows(body(tag, "csv"))
    assert (tree.get("tag"), [record.get("crawler") for record in tree]) == ("music", names)
    assert [record["crawler"] for record in data(tag)["records"]] == names
    assert [(row["_crawler"], row["city"]) for row in rows[::4]] == [("agenda", "Utrecht"), ("other", "")]
    assert [event["DTSTART"].dt.hour for event in events(body(tag, "ics"))[::4]] == [20, 11]


def test_a_tags_address_can_be_revoked_and_its_downloads_need_an_account(tag, editor):
    editor.post(f"/tags/{tag.pk}", {"revoke": ""})
    assert ask(tag, "xml").status_code == 404
    download = f"/tags/{tag.pk}/records.csv"
    assert (Client().get(download).status_code, editor.get(download).status_code) == (302, 200)


def test_a_definition_is_only_for_those_who_are_signed_in(crawler, editor):
    download = f"/crawlers/{crawler.pk}/definition.json"
    assert editor.get(download).json()["url"] == crawler.url
    assert (Client().get(download).status_code, ask(crawler, "definition").status_code) == (302, 404)


def test_the_export_page_says_when_the_calendar_will_be_empty(crawler, editor, feed):
    undated = add_crawler(feed, name="undated", types={"date": "text"})
    pages = [editor.get(f"/crawlers/{each.pk}/share").text for each in (crawler, undated)]
    assert ["the calendar is empty" in page for page in pages] == [False, True]


def test_pages_of_records_follow_each_other_and_the_last_says_so(crawler):
    first, after = exports.page_of_records(crawler, None, 0, 2)
    second, end = exports.page_of_records(crawler, None, after, 2)
    assert ([record.text["title"] for record in first + second], end) == (ACTS, None)


def test_the_command_exports_a_tag_since_a_cursor_and_a_definition_and_refuses_in_one_line(installation, feed):
    installation.add(**feed.definition(tags=["Music"]))
    done = installation.run("export", "--tag", "Music", "--format", "xlsx", "-o", "all.xlsx")
    assert workbook((installation.folder / "all.xlsx").read_bytes()).active.max_row == 1 + len(ACTS)
    feed.items.append(LATER)
    installation.output("run", "agenda")
    cursor = done.stderr.removeprefix("Cursor: ").strip()
    later = json.loads(installation.output("export", "agenda", "--since", cursor, "--format", "json"))
    assert states(later) == {"Static Bloom": "listed"}
    assert json.loads(installation.output("export", "agenda", "--format", "definition"))["url"] == feed.url
    for arguments, cause in {
        ("agenda", "--format", "warc", "--since", "0"): "leave out --since",
        ("agenda", "--format", "pdf"): "There is no format 'pdf'",
        ("--tag", "dance"): "There is no tag",
        ("--tag", "music", "--format", "definition"): "a crawler or a collection",
        (): "NAME --tag --topic is required",
    }.items():
        done = installation.run("export", *arguments)
        assert (done.returncode > 0, done.stdout, done.stderr.count("\n")) == (True, "", 1)
        assert cause in done.stderr


def test_extract_writes_a_calendar_in_the_definitions_time_zone(installation, feed):
    definition = installation.define(**feed.definition(timezone="Asia/Tokyo"))
    calendar = installation.output("extract", feed.url, "--definition", definition, "--format", "ics")
    assert events(calendar)[0]["DTSTART"].dt.isoformat() == "2027-01-16T11:30:00+00:00"
