import json
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from crawlers import FieldmarkError
from crawlers.training import AUTOMATIC, extractor_of
from tests.support.crawlers import add_crawler, fresh, records, titles
from tests.support.feeds import ACTS, AGENDA, LATER, MARKS, NOTICE, Feed
from tests.support.venue import EXAMPLE, SHOWS, Venue
from webapp.models import Crawler
from webapp.services.crawlers.definitions import definition_json
from webapp.services.runs import editing
from webapp.services.versions import NewVersion

pytestmark = pytest.mark.django_db


def exported(crawler):
    return json.loads(definition_json(fresh(crawler)))


def imported(definition, **changes):
    definition = definition | {"name": "copy"} | changes
    return add_crawler(definition.pop("url"), **definition)


def values(crawler):
    return [record["values"] for record in records(crawler)]


def test_an_export_says_what_was_given_in_the_documented_form(feed):
    feed.items.append(NOTICE)
    given = {
        "every": "1w",
        "at": "07:00",
        "on": "friday",
        "timezone": "Europe/Oslo",
        "language": "en",
        "tags": ["jazz"],
        "fixed": {"city": "Ghent"},
        "examples": [{"row": 0, "marks": MARKS}, {"row": 4, "marks": {}}],
    }
    definition = exported(add_crawler(feed, **given))
    assert given.items() <= definition.items()
    assert exported(imported(definition)) == definition | {"name": "copy"}


def test_an_import_publishes_the_rows_of_today_after_the_marked_ones_have_left(crawler, feed):
    definition, feed.items = exported(crawler), [LATER]
    assert values(imported(definition)) == [
        {"date": "2027-02-20", "time": "22:00", "title": "Static Bloom", "location": "Cellar"}
    ]


def test_a_page_imports_with_its_next_link_and_detail_marks_after_it_has_moved_on(server):
    venue = Venue(server, SHOWS[:4], per_page=3)
    examples = [EXAMPLE, {"marks": {}, "text": "Plan your visit"}]
    first = add_crawler(venue.url, examples=examples, next=True, max_pages=4, detail=[{"marks": {"price": "€18"}}])
    definition = exported(first)
    assert (definition["examples"], definition["next"], definition["max_pages"]) == (examples, "Next ›", 4)
    server.routes.clear()
    venue.show(SHOWS[3:], per_page=2)
    assert [(found["title"], found["price"]) for found in values(imported(definition))] == [
        (show[2], show[4]) for show in SHOWS[3:]
    ]


def test_a_mark_on_text_that_occurs_twice_comes_back_in_the_same_place(server):
    feed = Feed(server, ["Blue - Blue - Hall", "Red - Green - Café"])
    marks = {"support": {"text": "Blue", "before": "Blue - "}}
    copy = imported(exported(add_crawler(feed, types={}, examples=[{"marks": marks}])))
    assert [mark.start for mark in copy.version.training_set.examples[0].marks] == [7]


def test_examples_edited_by_hand_count_whether_they_are_in_the_sample_or_only_in_the_source(crawler, feed):
    definition, feed.items = exported(crawler), [LATER, "Tonight: Late Jam"]
    marks = definition["examples"][0]["marks"]
    marks["hall"] = marks.pop("location")
    definition["examples"].append({"marks": {"title": "Late Jam"}})
    assert [(found["title"], found.get("hall")) for found in values(imported(definition))] == [
        ("Static Bloom", "Cellar"),
        ("Late Jam", None),
    ]


def test_an_example_that_is_nowhere_is_named_by_its_number(crawler):
    definition = exported(crawler)
    definition["examples"].append({"marks": {"title": "Nobody"}})
    with pytest.raises(FieldmarkError, match=r"^Example 2: The text “Nobody”"):
        imported(definition)


def test_an_answer_about_the_order_of_dates_goes_along(server):
    feed = Feed(server, ["03/04/2027 - Blue", "05/04/2027 - Red"])
    examples = [{"marks": {"date": "03/04/2027", "title": "Blue"}}]
    first = add_crawler(feed, examples=examples, answers={"date": {"order": "dmy"}})
    assert [found["date"] for found in values(imported(exported(first)))] == ["2027-04-03", "2027-04-05"]


def test_types_that_were_guessed_are_named_and_give_the_same_patterns(crawler):
    training_set = replace(crawler.version.training_set, types=dict.fromkeys(MARKS, AUTOMATIC))
    editing.adopt(fresh(crawler), NewVersion(training_set, extractor_of(training_set, "UTC"), "Marked."))
    definition = exported(crawler)
    assert definition["types"]["date"] == "date"
    assert imported(definition).version.patterns == fresh(crawler).version.patterns
    edited = imported(definition, name="edited", types={"date": "text"})
    assert values(edited)[0]["date"] == "16 Jan 2027"


def test_a_password_is_not_exported(server):
    address = Venue(server).url.replace("//", "//me:hush-hush@")
    crawler = add_crawler(address, examples=[EXAMPLE], detail=[{"marks": {"price": "€18"}}])
    assert b"hush" not in definition_json(crawler)


@pytest.mark.parametrize(
    "damage",
    [{"rows": 5}, {"rows": [{"parts": [["title", 1]]}]}, {"fetched_at": "2027-01-01"}, {"title": "\0"}, {"url": None}],
)
def test_a_damaged_sample_is_refused(crawler, damage):
    definition = exported(crawler)
    with pytest.raises(FieldmarkError, match='"sample" is damaged'):
        imported(definition, sample=definition["sample"] | damage)


def test_a_definition_can_be_uploaded(editor, feed):
    file = SimpleUploadedFile("agenda.json", json.dumps(feed.definition()).encode("utf-16"))
    response = editor.post("/add/many", {"uploads": file, "every": "1h"})
    assert (response.url, titles(Crawler.objects.get())) == (Crawler.objects.get().get_absolute_url(), ACTS)


def test_extract_reads_a_later_document_with_an_exported_definition(crawler, feed, installation):
    path, feed.items = installation.define(**exported(crawler)), [AGENDA[1], LATER]
    found = json.loads(installation.output("extract", feed.url, "--definition", path, "--format", "json"))
    assert [record["text"]["title"] for record in found["records"]] == ["Copper Wire", "Static Bloom"]
