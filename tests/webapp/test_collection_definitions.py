"""Collections from definition files, their names, and fields that are renamed under them."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from crawlers import FieldmarkError
from crawlers.collections.definition import parse_collection
from crawlers.training import extractor_of
from tests.support.collections import SAMPLE_MARKS, ShowFeed, collected
from tests.support.feeds import AGENDA, Feed
from webapp.models.collections import Collection
from webapp.services.collections import collections
from webapp.services.collections.definitions import add_collection, definition_json
from webapp.services.crawlers import crawlers, edits
from webapp.services.marking.field_names import rename_everywhere
from webapp.services.runs import editing
from webapp.services.versions import NewVersion

pytestmark = pytest.mark.usefixtures("db")

LANTERNS = "16 Jan 2037 20:30 - The Lanterns - Main Hall"
WIRE = "23 Jan 2037 21:00 - Copper Wire - Cellar"
BLOOM = "20 Jan 2037 22:00 - Static Bloom - Cellar"
GUIDE = {"name": "guide", "kind": "collection", "tags": ["town"], "upcoming": True, "sort": "date", "merge": True}
GERMAN = {
    "types": {"Datum": "date", "Beginn": "time"},
    "examples": [{"marks": dict(zip(["Datum", "Beginn", "Künstler", "Ort"], SAMPLE_MARKS.values(), strict=True))}],
}


@pytest.fixture
def club(server):
    club = ShowFeed(server, "club", [WIRE, LANTERNS])
    ShowFeed(server, "paper", [LANTERNS, BLOOM], own_fields=False, **GERMAN)
    return club


def added(**keys):
    return add_collection(parse_collection(json.dumps(GUIDE | keys).encode()))


def texts(collection, *names):
    return [tuple(record.text.get(name) for name in names) for record in collected(collection)]


def command(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def test_a_collection_may_come_before_its_crawlers_in_one_command(feed, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(GUIDE | {"upcoming": False}))
    (tmp_path / "b.json").write_text(json.dumps(feed.definition(tags=["Town"])))
    lines = command("add", tmp_path / "a.json", tmp_path / "b.json").splitlines()
    assert lines[-1] == f"Added guide: A collection of {len(feed.items)} records."


def test_an_upload_adds_a_collection_after_its_crawlers(feed, editor):
    given = [GUIDE, feed.definition(tags=["town"])]
    files = [SimpleUploadedFile(f"{number}.json", json.dumps(keys).encode()) for number, keys in enumerate(given)]
    answer = editor.post(reverse("add-many"), {"uploads": files, "every": "1h"})
    assert answer.url == Collection.objects.get().get_absolute_url()


def test_columns_filters_and_order_go_by_any_name_that_a_source_has(club):
    collection = added(columns=["Künstler", "venue"], filters=[{"field": "Ort", "is": "cellar"}], sort="Beginn")
    assert [dict(record.text) for record in collected(collection)] == [
        {"Künstler": "Copper Wire", "venue": "Cellar"},
        {"Künstler": "Static Bloom", "venue": "Cellar"},
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tags": ["twon"]}, "no tag named “twon”. Did you mean “town”"),
        ({"crawlers": ["theatre"]}, "no crawler named “theatre”"),
        ({"topics": ["floods"]}, "no topic named “floods”"),
        ({"sort": "weight"}, "no field “weight” to sort by. They have: title, date, time, location"),
        ({"filters": [{"field": "loction", "is": "x"}]}, "to filter by. Did you mean “location”"),
        ({"filters": [{"field": "date", "from": "16 Jan"}]}, "cannot compare with “16 Jan”. Write it as 2027-01-16"),
        ({"filters": [{"field": "title", "from": "A"}]}, "no date, time or amount"),
        ({"columns": ["title", "weight"]}, "no field “weight” for a column"),
        ({"columns": [{"name": "place", "fields": {"paper": "Orte"}}]}, "“paper” has no field “Orte”"),
        ({"name": "club"}, "“club” is in use"),
    ],
)
def test_what_the_workspace_lacks_is_named(club, keys, message):
    with pytest.raises(FieldmarkError, match=message):
        added(**keys)
    assert not Collection.objects.exists()


def test_an_exported_definition_gives_the_same_collection(club, editor):
    where = {"name": "Where", "fields": {"club": "", "paper": "Ort"}}
    keys = {"prefer": ["paper"], "words": "-bloom", "to": "2037-12-31", "status": ["scheduled"], "image": False}
    collection = added(columns=["title", "date", where, {"name": "time", "shown": False}], **keys)
    exported = editor.get(reverse("define-collection", args=[collection.pk])).json()
    assert (GUIDE | keys).items() <= exported.items()
    copy = add_collection(parse_collection(json.dumps(exported | {"name": "copy"}).encode()))
    assert json.loads(definition_json(copy)) == exported | {"name": "copy"}
    expected = [("The Lanterns", "Main Hall", None), ("Copper Wire", None, None)]
    assert texts(collection, "title", "Where", "time") == texts(copy, "title", "Where", "time") == expected


def test_an_export_names_no_crawler_that_lines_up_by_itself(club):
    assert b"paper" not in definition_json(collections.fix_columns(added()))


def test_no_crawler_gets_the_name_of_a_collection(club, server):
    added()
    with pytest.raises(FieldmarkError, match="a collection named “guide”"):
        ShowFeed(server, "guide", [WIRE])
    settings = crawlers.Settings("guide", club.crawler.source, club.crawler.schedule, "")
    with pytest.raises(FieldmarkError, match="a collection named “guide”"):
        crawlers.change(club.crawler.pk, settings)
    assert crawlers.free_name("guide") == "guide 2"


def test_a_crawler_that_joins_later_fills_the_fixed_columns_and_adds_none(server):
    ShowFeed(server, "club", [WIRE])
    collection = collections.fix_columns(added())
    ShowFeed(server, "paper", [BLOOM], own_fields=False, fixed={"contact": "Ada"}, **GERMAN)
    bloom, wire = collected(collection)
    assert list(bloom.text) == list(wire.text) == ["title", "date", "time", "location"]


@pytest.mark.database
@pytest.mark.parametrize("is_fixed", [True, False])
def test_a_renamed_field_stays_in_its_column(club, is_fixed):
    collection = added(filters=[{"field": "location", "is": "Cellar"}])
    if is_fixed:
        collection = collections.fix_columns(collection)
    before = collected(collection)
    assert rename_everywhere("Ort", "Kiez") == rename_everywhere("date", "Abend") == (1, [])
    assert [(each.id, each.text) for each in collected(collection)] == [(each.id, each.text) for each in before]


def test_a_field_goes_back_to_its_column_when_its_renaming_is_undone(club):
    collection = collections.fix_columns(added())
    before = texts(collection, "title", "location")
    crawler = club.crawler
    marks = crawler.version.training_set.renamed("location", "Kiez")
    proposal = edits.Proposal(crawler, NewVersion(marks, extractor_of(marks, crawler.zone_name), "Renamed."))
    edit = edits.make(proposal)
    assert texts(collection, "title", "location") == before
    edits.undo(crawler.pk, edit.pk)
    editing.finish_all(crawler.pk)
    assert texts(collection, "title", "location") == before
    assert "Kiez" not in repr(collection.view)


def test_a_renamed_crawler_keeps_its_place_and_its_choices(club):
    collection = added(prefer=["paper"], columns=["title", {"name": "Where", "fields": {"club": ""}, "type": "text"}])
    crawlers.change(
        club.crawler.pk, crawlers.Settings("den", club.crawler.source, club.crawler.schedule, "", ("town",))
    )
    assert [source.crawler for source in collected(collection)[0].sources] == ["paper", "den"]
    assert texts(collection, "Where") == [("Main Hall",), ("Cellar",), (None,)]


def test_a_proposed_column_takes_the_new_name_of_its_only_field_and_filters_follow(server):
    ShowFeed(server, "club", [WIRE], fixed={"ward": "North"})
    collection = added(filters=[{"field": "ward", "is": "north"}], sort="ward")
    rename_everywhere("ward", "quarter")
    assert texts(collection, "quarter") == [("North",)]
    assert (collection.view.sort, collection.view.columns) == ("quarter", ())


def test_records_that_wait_for_a_new_name_stay_in_the_collection(club, monkeypatch):
    collection = collections.fix_columns(added())
    before = texts(collection, "title", "date")
    monkeypatch.setattr(edits, "_write_briefly", lambda edit, seconds: edit)
    rename_everywhere("date", "Abend")
    assert editing.unfinished().exists()
    assert texts(collection, "title", "date") == before


def test_running_a_collection_runs_its_crawlers(installation, server):
    for name, tags in {"a": ["town"], "b": ["town"], "c": []}.items():
        installation.add(**Feed(server, AGENDA, path=f"/{name}.xml").definition(name=name, tags=tags))
    path = installation.define(**GUIDE)
    installation.output("add", path)
    assert [run["crawler"] for run in json.loads(installation.output("run", "guide", "a", "--json"))] == ["a", "b"]
    assert json.loads(installation.output("export", "guide", "--format", "definition")) == GUIDE
    assert "Use `add` for it" in installation.run("extract", path, "--definition", path).stderr
