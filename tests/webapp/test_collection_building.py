"""The screen that builds a collection, used as a browser would use it, and its live result."""

from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.timezone import now
from lxml import html

from crawlers.collections.view import CollectionView
from crawlers.values.comparing import FieldFilter
from tests.support.collections import SAMPLE_MARKS, ShowFeed, add_collection, collected, join_records
from tests.support.crawlers import add_crawler, run
from tests.support.feeds import Feed
from webapp.models import Tag
from webapp.models.collections import Collection, DoubtfulPair, record_data
from webapp.models.topics import Topic
from webapp.services.collections import collections, preview
from webapp.services.collections.sources import Coverage, coverage_of, find_sources, sources_of
from webapp.services.topics import topics

pytestmark = pytest.mark.django_db

LANTERNS = "16 Jan 2037 20:30 - The Lanterns - Main Hall"
COPPER = "17 Jan 2037 20:00 - Copper Wire - Foyer"
ORCHARD = "18 Jan 2037 19:00 - Orchard Choir - Chapel"
DUTCH_MARKS = dict(zip(("datum", "aanvang", "titel", "locatie"), SAMPLE_MARKS.values(), strict=True))
DUTCH_TYPES = {"datum": "date", "aanvang": "time"}


class Screen:
    """Keeps a page's inputs, sends them at each change, and takes over those that are drawn again."""

    def __init__(self, client, path):
        self.client, self.path = client, path
        self.page = html.fromstring(client.get(path).text)
        self.change()

    def input(self, name, value=None):
        return next(
            each for each in self.page.xpath("//*[@name=$name]", name=name) if value in (None, each.get("value"))
        )

    def key(self, column):
        return self.page.xpath("//input[@placeholder=$name]/@data-names", name=column)[0]

    def columns(self):
        return self.result.xpath("//th/text()")[:-1]

    def cells(self, column):
        return [cell.text_content().strip() for cell in self.result.xpath("//td[@data-label=$name]", name=column)]

    def tick(self, name, value=None, is_ticked=True):
        self.input(name, value and str(value)).checked = is_ticked
        self.change()

    def move_first(self, name, value):
        item = next(self.input(name, str(value)).iterancestors("li"))
        item.getparent().insert(0, item)
        self.change()

    def add_filter(self, column, test, value):
        spare = self.page.get_element_by_id("spare-filter")
        del spare.attrib["disabled"]
        number = spare.xpath(".//input/@value")[0]
        self.change({f"column.{number}": column})
        self.change({f"{test}.{number}": value})

    def change(self, values=None):
        for name, value in (values or {}).items():
            self.input(name).value = value
        self.result = html.fromstring(f"<div>{self._send(HTTP_HX_REQUEST='true').text}</div>")
        self.tally = " ".join(self.result.get_element_by_id("tally").text_content().split())
        for settings in self.result.xpath("//*[@id='settings']"):
            old = self.page.get_element_by_id("settings")
            old.getparent().replace(old, settings)

    def save(self):
        """Gives the saved collection, or else the sentence that says why not."""
        response = self._send()
        if response.status_code == 302:
            return Collection.objects.get(pk=response.url.rpartition("/")[2])
        self.page = html.fromstring(response.text)
        return self.page.xpath("//*[@role='alert']")[0].text_content()

    def _send(self, **headers):
        form = self.page.get_element_by_id("building")
        disabled = form.xpath(".//fieldset[@disabled]//@name")
        unused = {("filter", number) for number in form.xpath(".//fieldset[@disabled]/input/@value")}
        values = [(name, value or "") for name, value in form.form_values() if name == "filter" or name not in disabled]
        body = urlencode([pair for pair in values if pair not in unused])
        return self.client.post(self.path, body, "application/x-www-form-urlencoded", **headers)


@pytest.fixture
def town(server):
    hall = ShowFeed(server, "hall", [ORCHARD, LANTERNS, COPPER])
    guide = ShowFeed(server, "gids", [LANTERNS.upper()], examples=[{"marks": DUTCH_MARKS}], types=DUTCH_TYPES)
    return hall, guide


@pytest.fixture
def screen(admin_client, town):
    return Screen(admin_client, "/collections/new?tags=town")


def titles(collection, column="title"):
    return [record.text[column] for record in collected(collection)]


def assert_preview_is_what_saving_stores(collection, **changes):
    view = CollectionView(**{"upcoming": True, "sort": "date"} | changes)
    result = preview.preview(find_sources(coverage_of(collection), view), collection, now())
    saved = collections.save(collection.name, coverage_of(collection), view, Collection.objects.get(pk=collection.pk))
    assert list(map(record_data, result.records)) == list(map(record_data, collected(saved)))
    assert result.doubt_count == DoubtfulPair.objects.count()
    assert result.tried_count == saved.members.count()
    return result


def test_a_ticked_tag_gives_a_clean_agenda(admin_client, town):
    screen = Screen(admin_client, "/collections/new")
    assert "Tick a source to begin" in screen.result.text_content()
    screen.tick("tags", "town")
    assert screen.tally == "6 records from 2 sources: 1 past, 2 merged, 3 shown"
    assert screen.cells("title") == ["The Lanterns", "Copper Wire", "Orchard Choir"]
    assert " ".join(screen.cells("From")[0].split()) == "2 merged hall, gids"
    assert not Collection.objects.exists()
    saved = screen.save()
    assert (saved.name, saved.secret) == ("Town agenda", None)
    assert titles(saved) == screen.cells("title")


def test_news_comes_newest_first_unless_a_person_has_chosen(admin_client, server):
    items = [{"title": f"Story {day}", "pubDate": f"{day} Mar 2020 10:00:00 GMT"} for day in (11, 13, 12)]
    paper = add_crawler(Feed(server, items).url, name="paper")
    screen = Screen(admin_client, "/collections/new")
    screen.tick("crawlers", paper.pk)
    assert screen.cells("title") == ["Story 13", "Story 12", "Story 11"]
    screen.tick("upcoming")
    assert screen.tally == "3 records from 1 source: 3 without a date, 0 shown"


def test_sources_whose_dates_never_lie_ahead_come_newest_first(admin_client, server):
    ShowFeed(server, "court", ["4 Jan 2020 10:00 - Miller v Stone - Room 1"])
    screen = Screen(admin_client, "/collections/new?tags=town")
    assert screen.cells("date") == ["4 Jan 2020", "3 Jan 2020"]


def test_a_time_is_shown_by_its_own_clock(admin_client, server):
    shown = {"title": "The Lanterns", "time": "20:30+01:00"}
    feed = Feed(server, [" - ".join(shown.values())])
    club = add_crawler(feed, types={"time": "time"}, examples=[{"marks": shown}])
    assert Screen(admin_client, f"/collections/new?crawlers={club.pk}").cells("time") == ["20:30"]


def test_a_topic_without_records_is_taken_for_news(admin_client):
    screen = Screen(admin_client, f"/collections/new?topics={Topic.objects.create(name='Floods').pk}")
    assert not screen.input("upcoming").checked


def test_a_search_leads_to_a_collection_with_its_words_and_its_tag(admin_client, town):
    hits = html.fromstring(admin_client.get("/search", {"q": "copper", "tag": Tag.objects.get().pk}).text)
    [address] = hits.xpath("//a[contains(., 'Make a collection')]/@href")
    assert Screen(admin_client, address).cells("title") == ["Copper Wire"]


def test_a_field_that_few_sources_have_is_not_ticked_unless_it_is_essential(admin_client, town, server):
    ShowFeed(server, "club", [COPPER], fixed={"contact": "Private", "price": "Free"})
    screen = Screen(admin_client, "/collections/new?tags=town")
    assert screen.columns() == ["title", "date", "time", "location", "price"]
    assert not screen.input("chosen", screen.key("contact")).checked


def test_a_filter_and_the_order_stay_with_a_column_that_is_renamed_and_dropped(screen):
    screen.add_filter("location", "contains", "e")
    screen.change({"sort": "location"})
    screen.change({f"name.{screen.key('location')}": "Where", "order": "descending"})
    assert screen.cells("Where") == ["Foyer", "Chapel"]
    screen.tick("chosen", screen.key("location"), is_ticked=False)
    screen.move_first("column", screen.key("time"))
    assert screen.columns() == ["time", "title", "date"]
    assert screen.cells("title") == ["Copper Wire", "Orchard Choir"]
    saved = screen.save()
    assert (saved.view.sort, saved.view.filters) == ("Where", (FieldFilter("Where", contains="e"),))
    assert list(collected(saved)[0].text) == screen.columns()


def test_a_proposal_is_shown_with_a_sample_and_can_be_corrected(screen, town):
    key = screen.key("location")
    assert "Proposed: locatie" in screen.page.text_content()
    screen.change({"opened": key})
    choice = f"field.{key}.{town[1].crawler.pk}"
    assert screen.input(choice).xpath("option[@selected]")[0].text.startswith("locatie: ")
    screen.change({choice: ""})
    assert screen.key("locatie")
    screen.change({choice: "locatie"})
    assert screen.columns() == ["title", "date", "time", "location"]
    assert not screen.page.xpath("//*[contains(@class, 'line-up')]//*[text()='Proposed']")[1:]


def test_the_preferred_source_gives_a_merged_record_its_values(screen, town):
    screen.move_first("preferred", town[1].crawler.pk)
    assert screen.cells("title")[0] == "THE LANTERNS"
    assert screen.save().preferred == [town[1].crawler.pk]


def test_opening_and_saving_changes_nothing(admin_client, town):
    filters = (
        FieldFilter("title", contains="r", is_not="Quiz"),
        FieldFilter("title", contains="e"),
        FieldFilter("time", lowest="19:30"),
    )
    coverage = Coverage(tags=("nobody has this", "town"), preferred=(town[1].crawler.pk,))
    collection = add_collection(
        "guide", coverage, filters=filters, days_back=0, days_ahead=3660, words="-x", statuses=("scheduled",),
        first_day="2030-01-01", is_descending=True, shows_image=False, merge=False,
    )  # fmt: skip
    saved = Screen(admin_client, f"/collections/{collection.pk}/edit").save()
    assert (saved.name, coverage_of(saved), saved.view) == ("guide", coverage, sources_of(collection).view)


def test_a_further_source_adds_no_column_to_a_saved_collection_unasked(admin_client, screen, server):
    saved = screen.save()
    ShowFeed(server, "club", [COPPER], fixed={"contact": "Private"})
    editing = Screen(admin_client, f"/collections/{saved.pk}/edit")
    assert "contact" not in editing.columns()
    editing.tick("chosen", editing.key("contact"))
    assert editing.cells("contact") == ["", "Private", ""]


@pytest.mark.parametrize(
    ("entered", "sentence"),
    [
        ({"name": "hall"}, "The name “hall” is in use"),
        ({"first_day": "2037-02-01", "last_day": "2037-01-01"}, "before it begins"),
        ({"days_ahead": "1.5"}, "a whole number"),
    ],
)
def test_a_refusal_keeps_all_that_was_entered(screen, entered, sentence):
    entered = entered | {"words": "choir", f"name.{screen.key('title')}": "What"}
    screen.change(entered)
    assert sentence in screen.save()
    assert {name: screen.input(name).value for name in entered} == entered
    assert not Collection.objects.exists()


def test_the_second_of_two_people_is_asked_before_overwriting(admin_client, town):
    collection = add_collection()
    Collection.objects.update(secret="s" * 32)
    first, second = (Screen(admin_client, f"/collections/{collection.pk}/edit") for _ in range(2))
    assert "This collection is public" in first.page.text_content()
    first.change({"words": "choir"})
    second.change({"words": "copper"})
    first.save()
    assert "Someone else has changed or published" in second.save()
    assert titles(collection) == ["Orchard Choir"]
    assert titles(second.save()) == ["Copper Wire"]


def test_nobody_saves_a_collection_unaware_that_it_has_become_public(admin_client, town):
    editing = Screen(admin_client, f"/collections/{add_collection().pk}/edit")
    Collection.objects.update(secret="s" * 32)
    assert "changed or published" in editing.save()
    assert "This collection is public" in editing.page.text_content()


def test_the_preview_is_what_saving_stores(town):
    hall, guide = town
    collection = add_collection()
    hall.show([ORCHARD, LANTERNS.replace("16 Jan", "23 Jan"), COPPER])
    guide.show([LANTERNS.upper(), ORCHARD.replace("Orchard Choir", "Evensong")])
    run(hall.crawler)
    run(guide.crawler)
    # First the move has yet to be read, and then it is one that the members remember.
    for changes in ({}, {"words": "lanterns OR copper", "shows_link": False}):
        assert assert_preview_is_what_saving_stores(collection, **changes).left_out["merged"] == 2
    assert assert_preview_is_what_saving_stores(collection).shown_count == 4
    join_records([record.id for record in collected(collection) if record.values["date"] == "2037-01-18"])
    assert assert_preview_is_what_saving_stores(collection).shown_count == 3
    assert assert_preview_is_what_saving_stores(collection, merge=False).shown_count == 5


def test_a_change_of_filter_or_chosen_columns_reads_no_record_and_writes_nothing(screen):
    with CaptureQueriesContext(connection) as queries:
        screen.change({"words": "choir"})
        screen.tick("chosen", screen.key("location"), is_ticked=False)
    statements = [query["sql"] for query in queries]
    assert [sql for sql in statements if "webapp_sourcerow" in sql or not sql.startswith("SELECT")] == []


def test_of_too_many_records_the_newest_of_each_source_are_tried_and_that_is_said(admin_client, town, monkeypatch):
    monkeypatch.setattr(preview, "MOST_RECORDS", 5)
    tally = Screen(admin_client, "/collections/new?tags=town").tally
    assert "These sources have 6 records" in tally
    assert "5 records from 2 sources" in tally


def test_ticked_crawlers_lead_to_a_collection_whose_name_their_removal_gives(admin_client, town):
    crawler = town[0].crawler
    response = admin_client.post("/crawlers/change", {"action": "collect", "ids": crawler.pk})
    saved = Screen(admin_client, response.url).save()
    assert coverage_of(saved) == Coverage(crawlers=(crawler.pk,))
    add_collection("By its tag")
    page = html.fromstring(admin_client.get(f"/crawlers/{crawler.pk}/remove").text)
    assert "leave these collections: Agenda, By its tag." in page.text_content()


def test_a_topic_leads_to_a_collection_of_its_records_alone(admin_client, town):
    topic = topics.create("Choirs", ["choir"])
    address = html.fromstring(admin_client.get(f"/topics/{topic.pk}").text).xpath("//a[.='Make a collection']/@href")[0]
    screen = Screen(admin_client, address)
    assert screen.cells("title") == titles(screen.save()) == ["Orchard Choir"]
    assert "Choirs agenda" in admin_client.get(f"/topics/{topic.pk}/remove").text


def test_a_collection_is_listed_until_it_is_removed(admin_client, town):
    collection = add_collection("Our guide")
    assert "3 records · tag town" in html.fromstring(admin_client.get("/collections").text).text_content()
    admin_client.post(f"/collections/{collection.pk}/remove")
    assert "Many sources, one clean list" in admin_client.get("/collections").text
