"""A published collection: its formats, what may leave it, and what cursors and ETags say as things change."""

import html
import io
import json
import random
import re
import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import feedparser
import pytest
import time_machine
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from lxml.html import fromstring
from warcio.archiveiterator import ArchiveIterator

from crawlers.collections.view import CollectionColumn
from crawlers.exports import FORMATS
from tests.support.collections import ShowFeed, add_collection, join_records
from tests.support.crawlers import add_crawler, run, valid_xml
from tests.support.exports import csv_rows, events, workbook
from tests.support.feeds import Feed
from webapp.models import Crawler, Record
from webapp.services.accounts import secret_addresses
from webapp.services.collections import answers, collections, publishing, updating
from webapp.services.collections.sources import coverage_of, sources_of
from webapp.services.crawlers import corrections, crawlers
from webapp.services.exports import collected

pytestmark = [pytest.mark.database, pytest.mark.django_db]

LANTERNS = "16 Jan 2037 20:30 - The Lanterns - Main Hall"
WIRE = "23 Jan 2037 21:00 - Copper Wire - Cellar"
BLOOM = "20 Feb 2037 22:00 - Static Bloom - Cellar"


@pytest.fixture
def club(server):
    return ShowFeed(server, "club", [BLOOM, LANTERNS, WIRE])


@pytest.fixture
def paper(server, club):
    paper = ShowFeed(server, "paper", [LANTERNS.replace("20:30", "20:00")])
    join_records([record.row.key for record in Record.objects.filter(text__title="The Lanterns")])
    return paper


def published(**view):
    collection = add_collection(**view)
    publishing.publish(collection, User.objects.get_or_create(username="editor")[0])
    collection.refresh_from_db()
    return collection


def ask(collection, format="json", **query):
    return Client().get(f"/out/{collection.secret}.{format}", query)


def body(collection, format, **query):
    return ask(collection, format, **query).getvalue()


def data(collection, **query):
    return json.loads(body(collection, "json", **query))


def change(feed, *shows):
    feed.show(shows)
    run(feed.crawler)


def edit(collection, **changes):
    collection.refresh_from_db()
    collections.save(collection.name, coverage_of(collection), replace(collection.view, **changes), collection)


def hide(collection, *names, **changes):
    columns = tuple(replace(each, is_chosen=each.name not in names) for each in sources_of(collection).view.columns)
    edit(collection, columns=columns, **changes)


# Formats


def test_every_format_has_the_collections_order_sources_and_disagreements(club, paper):
    collection = published()
    titles = ["The Lanterns", "Copper Wire", "Static Bloom"]
    records = data(collection)["records"]
    assert [record["text"]["title"] for record in records] == titles
    sources = [
        {"crawler": each.crawler.name, "id": each.row.key, "link": each.link}
        for each in Record.objects.filter(text__title="The Lanterns").order_by("pk")
    ]
    assert records[0]["sources"] == sources
    assert records[0]["disagreements"] == [{"field": "time", "crawler": "paper", "text": "20:00", "value": "20:00"}]

    tree = valid_xml(body(collection, "xml"))
    assert (tree.get("collection"), tree.xpath("*/field[@name='title']/text()")) == ("guide", titles)
    assert [dict(source.attrib) for source in tree[0].findall("source")] == sources
    assert tree[0].findtext("disagreement") == "20:00"

    rows = csv_rows(body(collection, "csv"))
    assert [row["title"] for row in rows] == titles
    assert (rows[0]["_sources"], rows[0]["_disagreements"]) == ("club\npaper", "time (paper): 20:00")
    assert rows[0]["_source_links"].split("\n") == [source["link"] for source in sources]
    header, first, *_ = workbook(body(collection, "xlsx")).active.values
    assert (list(header), first[header.index("_sources")]) == (list(rows[0]), "club\npaper")

    feed = feedparser.parse(body(collection, "rss"))
    calendar = events(body(collection, "ics"))
    assert [entry.title for entry in feed.entries] == [event["SUMMARY"] for event in calendar] == titles
    assert feed.feed.link.endswith(f"/out/{collection.secret}.html")
    for description in (feed.entries[0].description, calendar[0]["DESCRIPTION"]):
        assert "time according to paper: 20:00" in description
        assert f"source: paper {sources[1]['link']}" in description


def test_a_descending_order_is_kept(club):
    titles = [record["text"]["title"] for record in data(published(is_descending=True))["records"]]
    assert titles == ["Static Bloom", "Copper Wire", "The Lanterns"]


def test_no_line_of_a_sources_cell_is_taken_for_a_formula(club, paper):
    Crawler.objects.filter(name="paper").update(name="=paper")
    assert csv_rows(body(published(), "csv"))[0]["_sources"] == "club\n'=paper"


def test_the_calendar_follows_a_move_and_a_cancellation_and_cancels_nothing_else(club, paper):
    collection = published()
    before = {event["UID"]: event for event in events(body(collection, "ics"))}
    cursor = data(collection)["cursor"]
    change(club, BLOOM, LANTERNS.replace("16 Jan", "18 Jan"), WIRE.replace("Wire", "Wire (cancelled)"))
    moved, cancelled, unchanged = events(body(collection, "ics"))
    assert [moved["UID"], cancelled["UID"], unchanged["UID"]] == list(before)
    assert (moved.start.day, moved["STATUS"], cancelled["STATUS"]) == (18, "CONFIRMED", "CANCELLED")
    assert [each["SEQUENCE"] > before[each["UID"]]["SEQUENCE"] for each in (moved, cancelled)] == [True, True]
    assert unchanged == before[unchanged["UID"]]
    assert [row["_status"] for row in csv_rows(body(collection, "csv"))] == ["", "cancelled", ""]

    with time_machine.travel(datetime(2037, 2, 1, tzinfo=UTC)):
        assert [event["UID"] for event in events(body(collection, "ics"))] == [unchanged["UID"]]
        changes = body(collection, "ics", since=cursor)
    assert events(changes) == []
    assert changes.count(b"X-FIELDMARK-LEFT-BECAUSE:ended") == 2


def test_the_command_exports_a_private_collection_by_its_name(installation, feed):
    installation.add(**feed.definition(tags=["town"]))
    definition = installation.define(name="guide", kind="collection", tags=["town"], sort="title")
    installation.output("add", definition)
    export = json.loads(installation.output("export", "guide", "--format", "json"))
    assert [record["sources"][0]["crawler"] for record in export["records"]] == ["agenda"] * 4
    later = installation.output("export", "guide", "--format", "json", "--since", str(export["cursor"]))
    assert json.loads(later)["records"] == []


def test_its_captures_are_only_for_someone_who_is_signed_in(editor, club, server):
    ShowFeed(server, "elsewhere", [WIRE], tags=[])
    collection = published()
    warc = editor.get(f"/collections/{collection.pk}/records.warc").getvalue()
    addresses = [record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(io.BytesIO(warc))]
    assert list(filter(None, addresses)) == [club.url]
    assert [ask(collection, format).status_code for format in ("warc", "definition")] == [404, 404]


# What leaves


def all_that_leaves(collection):
    texts = [body(collection, "html").decode()]
    for query in ({}, {"since": 0}):
        for format in FORMATS.keys() - {"xlsx"}:
            texts.append(body(collection, format, **query).decode().replace("\r\n ", ""))
        book = zipfile.ZipFile(io.BytesIO(body(collection, "xlsx", **query)))
        texts += [book.read(name).decode() for name in book.namelist()]
    return "\n".join(texts)


def test_a_column_or_a_link_that_is_not_chosen_leaves_in_no_way(club, paper, server):
    collection = published()
    private = ("20:00", "20:30", "T1930", "Main Hall", server.url("/"))
    assert all(text in all_that_leaves(collection) for text in private)
    change(club, None, LANTERNS, WIRE)
    hide(collection, "time", "location", shows_link=False)
    leaving = re.sub(r"\d\d:\d\d:\d\d|DTSTAMP:\w+", "", all_that_leaves(collection))
    assert [text for text in (*private, "Cellar", "Static Bloom") if text in leaving] == []


def test_neither_a_sources_address_nor_its_key_leaves(server):
    club = ShowFeed(server, "club", [LANTERNS], url=server.url("/club.xml?api_key=9fX2bq71LmQ4"))
    club.items[0]["link"] += "?api_key=9fX2bq71LmQ4"
    run(club.crawler)
    leaving = all_that_leaves(published())
    assert server.url("/club/0") in leaving
    assert [text for text in ("9fX2bq71LmQ4", "club.xml") if text in leaving] == []


@pytest.mark.parametrize(("path", "has_link"), [("/agenda", True), ("/private-9fX2bq71LmQ4c8Tz03kWd7Hs/agenda", False)])
def test_a_link_to_the_source_itself_leaves_unless_its_path_has_a_key(server, path, has_link):
    feed = Feed(server, [{"title": "The Lanterns", "link": "#top"}, {"title": "Copper Wire", "link": "/wire"}], path)
    add_crawler(feed.url.replace("//", "//reader:sesame@"), tags=["town"])
    leaving = all_that_leaves(published(upcoming=False))
    assert [text in leaving for text in (path, "/wire", "sesame")] == [has_link, True, False]


def test_a_private_address_leaves_in_no_field_also_after_the_source_has_moved(server):
    first, second = "/private-9fX2bq71LmQ4c8Tz03kWd7Hs/agenda", "/agenda"
    rows = "".join(
        f'<li><h3>{act}</h3><a href="?buy={number}">Tickets</a><p>More at {server.url(first)}.</p></li>'
        for number, act in enumerate(ACTS)
    )
    marks = {"title": ACTS[0], "tickets": "Tickets", "note": f"More at {server.url(first)}."}
    url = server.serve(first, f"<ul>{rows}</ul>", "text/html")
    crawler = add_crawler(url, tags=["town"], types={"tickets": "link"}, examples=[{"marks": marks}])
    collection = published(upcoming=False)
    assert data(collection)["records"][0]["values"] == {"title": ACTS[0], "note": "More at REDACTED."}
    assert "9fX2" not in all_that_leaves(collection)
    crawler.former_addresses.create(url=url)
    Crawler.objects.update(url=server.url(second))
    assert "9fX2" not in all_that_leaves(collection)


def test_a_field_that_was_shown_as_private_stays_so_for_a_crawler_that_joins(server):
    ShowFeed(server, "club", [LANTERNS], fixed={"price": "Ten", "fee": "Three hundred"})
    collection = published(columns=(CollectionColumn("price", meaning="price"),))
    ShowFeed(server, "agency", [WIRE], fixed={"fee": "Five hundred"})
    leaving = all_that_leaves(collection)
    assert ["Ten" in leaving, "agency" in leaving, "hundred" in leaving] == [True, True, False]


def test_records_from_before_an_edit_are_not_served(club, editor, monkeypatch):
    collection = published()
    assert ask(collection).status_code == 200
    monkeypatch.setattr(updating, "catch_up", lambda collection, seconds: False)
    assert ask(collection).status_code == 200
    hide(collection, "location")
    assert ask(collection).status_code == 503
    assert editor.get(f"/collections/{collection.pk}/records.json").status_code == 503


# The Publish tab


def press(editor, collection, label, page=None):
    address = f"/collections/{collection.pk}/share"
    [button] = fromstring(page or editor.get(address).text).xpath("//button[normalize-space() = $it]", it=label)
    answer = editor.post(address, {button.get("name"): button.get("value", "")}, follow=True)
    collection.refresh_from_db()
    return html.unescape(answer.text)


def test_a_collection_is_private_until_it_is_published_and_old_addresses_stop(editor, club):
    collection = add_collection()
    assert "/out/" not in editor.get(f"/collections/{collection.pk}/share").text
    assert Client().get(f"/collections/{collection.pk}/records.json").status_code == 302
    assert "webcal://testserver/out/" in press(editor, collection, "Publish")
    first = f"/out/{collection.secret}.json"
    while_published = editor.get(f"/collections/{collection.pk}/share").text
    press(editor, collection, "Replace the addresses")
    second = f"/out/{collection.secret}.json"
    assert [Client().get(address).status_code for address in (first, second)] == [404, 200]
    press(editor, collection, "Unpublish")
    refusal = Client().get(second.replace(".json", ".html"))
    assert (refusal.status_code, refusal.get("X-Frame-Options")) == (404, None)
    assert "frame-ancestors" not in refusal["Content-Security-Policy"]
    assert "no longer published" in press(editor, collection, "Replace the addresses", while_published)
    assert collection.secret is None


def test_only_the_columns_that_the_publisher_saw_ever_leave(editor, club, server):
    collection = add_collection()
    seen = editor.get(f"/collections/{collection.pk}/share").text
    ShowFeed(server, "paper", [WIRE], fixed={"contact": "Night desk"})
    assert "has changed meanwhile" in press(editor, collection, "Publish", seen)
    assert collection.secret is None
    press(editor, collection, "Publish")
    ShowFeed(server, "agency", [WIRE], fixed={"fee": "Three hundred"})
    leaving = all_that_leaves(collection)
    assert ["agency" in leaving, "Night desk" in leaving, "Three hundred" in leaving] == [True, True, False]


def test_a_collection_without_columns_cannot_be_published(editor):
    assert "no columns yet" in press(editor, add_collection(), "Publish")


def test_the_frames_html_keeps_the_name_as_text_and_has_the_chosen_look(editor, club):
    collection = published(name='"><b>Rock & Roll')
    tab = fromstring(editor.get(f"/collections/{collection.pk}/share?view=month&lang=de&theme=dark").text)
    [copied] = tab.xpath("//textarea/following-sibling::button/@data-copy")
    frame = fromstring(copied)
    assert tab.findtext(".//textarea") == copied
    assert (frame.tag, frame.get("title")) == ("iframe", collection.name)
    assert frame.get("src") == f"http://testserver/out/{collection.secret}.html?view=month&lang=de&theme=dark"


def test_its_addresses_are_among_those_that_stop_with_their_maker(club):
    collection = published()
    [address] = secret_addresses.held_by(User.objects.get()).made
    secret_addresses.stop(address)
    assert (address.kind, ask(collection).status_code) == ("collection", 404)


# Cursors and ETags


def test_since_says_why_each_record_left_and_nothing_of_what_it_held(club, paper):
    change(club, BLOOM, LANTERNS, WIRE, "1 Mar 2037 20:00 - Quiz Night - Foyer", "2 Mar 2037 20:00 - Open Mic - Foyer")
    collection = published()
    before = data(collection)
    lanterns, wire, bloom, quiz, open_mic = (record["id"] for record in before["records"])
    change(club, None, *club.shows[1:])
    join_records([quiz, open_mic])
    edit(collection, words="-copper")
    with time_machine.travel(datetime(2037, 1, 20, tzinfo=UTC)):
        changes = data(collection, since=before["cursor"])["records"]
        tree = valid_xml(body(collection, "xml", since=before["cursor"]))
        rows = csv_rows(body(collection, "csv", since=before["cursor"]))
        feed = feedparser.parse(body(collection, "rss", since=before["cursor"]))
    notices = [record for record in changes if record["state"] == "withdrawn"]
    expected = {lanterns: ("ended", None), wire: ("filtered", None), bloom: ("gone", None), open_mic: ("merged", quiz)}
    assert {each["id"]: (each["left_because"], each["merged_into"]) for each in notices} == expected
    assert not any(each[key] for each in notices for key in ("text", "values", "link", "sources", "disagreements"))
    assert tree.xpath("*[@left-because='merged']/@merged-into") == [quiz]
    assert [row["_merged_into"] for row in rows if row["_left_because"] == "merged"] == [quiz]
    assert [entry.fieldmark_state for entry in feed.entries].count("withdrawn") == len(expected)


def test_a_record_that_never_was_in_is_not_told_of(club):
    assert {record["state"] for record in data(published(words="lanterns"), since=0)["records"]} == {"listed"}


def test_the_etag_changes_with_what_is_published_and_with_nothing_else(club):
    collection = published()
    hide(collection, "location")
    etags = [ask(collection)["ETag"]]

    def has_changed():
        answer = Client().get(f"/out/{collection.secret}.json", headers={"If-None-Match": etags[-1]})
        etags.append(answer["ETag"])
        return answer.status_code == 200

    change(club, BLOOM.replace("Cellar", "Attic"), LANTERNS, WIRE, "4 Jan 2021 20:00 - Long Over - Attic")
    edit(collection, sort="date")
    assert not has_changed()
    edit(collection, is_descending=True)
    assert has_changed()
    with time_machine.travel(datetime(2037, 1, 16, 12, tzinfo=UTC)) as clock:
        assert not has_changed()
        clock.shift(timedelta(days=1))
        assert has_changed()


def test_a_column_that_no_record_fills_changes_only_the_etag_of_a_table(club):
    collection = published(words="nothing")
    before = {format: ask(collection, format)["ETag"] for format in ("json", "csv")}
    hide(collection, "location")
    assert [format for format in before if ask(collection, format)["ETag"] != before[format]] == ["csv"]


def test_an_unchanged_collection_is_answered_without_a_look_at_its_records(club):
    collection = published()
    etag = ask(collection)["ETag"]
    with CaptureQueriesContext(connection) as queries:
        assert Client().get(f"/out/{collection.secret}.json", headers={"If-None-Match": etag}).status_code == 304
    assert [query["sql"] for query in queries if "mergedrecord" in query["sql"] and "LIMIT 1" not in query["sql"]] == []


def test_a_record_that_moves_during_an_export_comes_once(club, monkeypatch):
    monkeypatch.setattr(collected, "batches", lambda keys: ([key] for key in keys))
    collection = published()
    reading = collected.read_records(collection, since=None)
    first = next(reading)
    change(club, None, LANTERNS.replace("16 Jan", "28 Jan"), WIRE)
    updating.catch_up(collection)
    assert [record.text["title"] for record in (first, *reading)] == ["The Lanterns", "Copper Wire"]


ACTS = ("The Lanterns", "Copper Wire", "Static Bloom", "Quiz Night", "Harbour Choir")


class Town:
    """Three sources of the same few shows and their collection, to which anything may happen."""

    def __init__(self, server, seed, clock):
        self.chance = random.Random(seed)
        self.clock = clock
        self.feeds = [ShowFeed(server, name, map(self._show, range(len(ACTS)))) for name in ("club", "paper", "city")]
        self.collection = published()

    def _show(self, number):
        day = 3 + 5 * number + self.chance.choice([0, 0, 0, 2])
        note = self.chance.choice(["", "", "", " (cancelled)"])
        return f"{day} Jan 2037 {self.chance.choice(['20:00', '20:30'])} - {ACTS[number]}{note} - Main Hall"

    def change_something(self):
        changes = [self._change_a_show] * 4 + [self._wait, self._answer, self._retag, self._edit, self._withdraw]
        self.chance.choice(changes)(self.chance.choice(self.feeds))

    def _change_a_show(self, feed):
        number = self.chance.randrange(len(ACTS))
        feed.shows[number] = self.chance.choice([None, self._show(number), self._show(number)])
        change(feed, *feed.shows)

    def _wait(self, feed):
        self.clock.shift(timedelta(days=self.chance.randint(1, 4)))

    def _answer(self, feed):
        one, other = self.chance.sample(list(Record.objects.order_by("pk").values_list("row__key", flat=True)), 2)
        answers.decide([[one], [other]], is_same=self.chance.random() < 0.6)

    def _retag(self, feed):
        crawlers.set_tags(feed.crawler, [] if feed.crawler.tags.exists() else ["town"])

    def _edit(self, feed):
        choose = self.chance.choice
        view = {
            "words": choose(["", "", "-quiz"]),
            "merge": choose([True, True, False]),
            "sort": choose(["date", "title"]),
        }
        self.collection.refresh_from_db()
        hide(self.collection, *choose([[], ["time"]]), **view)

    def _withdraw(self, feed):
        record = self.chance.choice(list(feed.crawler.records.order_by("pk")))
        corrections.set_withdrawn(record, not record.withdrawn)


class Follower:
    """A program that keeps a copy by following the cursor."""

    def __init__(self):
        self.copy = {}
        self.query = {}

    def update(self, collection):
        export = data(collection, **self.query)
        for record in export["records"]:
            if record["state"] == "withdrawn":
                self.copy.pop(record["id"], None)
            else:
                self.copy[record["id"]] = record
        self.query = {"since": export["cursor"]}


@pytest.mark.parametrize("seed", range(3))
def test_a_program_that_follows_the_cursor_always_holds_the_whole_export(server, seed):
    with time_machine.travel(datetime(2037, 1, 1, tzinfo=UTC)) as clock:
        town = Town(server, seed, clock)
        followers = {1: Follower(), 7: Follower()}
        earlier = (None, None)
        known_events = {}
        for step in range(29):
            town.change_something()
            answer = ask(town.collection)
            records = json.loads(answer.getvalue())["records"]
            assert (records == earlier[0]) == (answer["ETag"] == earlier[1])
            earlier = (records, answer["ETag"])
            for every, follower in followers.items():
                if step % every == 0:
                    follower.update(town.collection)
                    assert follower.copy == {record["id"]: record for record in records}
            for event, record in zip(events(body(town.collection, "ics")), records, strict=True):
                assert event["UID"] == f"{record['id']}@fieldmark"
                assert (event["STATUS"] == "CANCELLED") == (record["status"] == "cancelled")
                known = known_events.setdefault(event["UID"], event)
                assert event == known or event["SEQUENCE"] > known["SEQUENCE"]
                known_events[event["UID"]] = event
