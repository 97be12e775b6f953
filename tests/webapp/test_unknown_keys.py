import json

from crawlers.definition import parse_definition
from tests.support.crawlers import add_crawler
from webapp.models import Crawler
from webapp.services.crawlers.definitions import definition_json


def warnings(**keys):
    return parse_definition(json.dumps({"name": "agenda", "url": "https://venue.test/", **keys}).encode()).warnings


def test_unknown_keys_are_named_with_their_place():
    marks = {"title": {"text": "Blue", "regex": "B.*"}, "date": ["16", {"text": "Jan", "xpath": "//time"}]}
    assert warnings(
        method="POST",
        sample={"note": 1},
        examples=[{"marks": marks, "filter": 1}, {"row": 1, "marks": {}, "filter": 1}],
        detail=[{"marks": {"price": "5"}, "url": "https://venue.test/1", "row": 2}],
    ) == tuple(
        f"The key {named} is unknown, so it has no effect."
        for named in (
            "“method” (at the top)",
            '“note” (in "sample")',
            "“filter” (in example 1 and 1 more)",
            "“regex” (in the mark for “title” of example 1)",
            "“xpath” (in the mark for “date” of example 1)",
            "“row” (in detail example 1)",
        )
    )


def test_a_flood_of_unknown_keys_is_counted():
    assert warnings(**{f"x{number}": 1 for number in range(1000)})[20:] == ("980 more keys are unknown.",)


def test_an_exported_definition_has_no_unknown_key(db, feed):
    assert parse_definition(definition_json(add_crawler(feed, tags=["jazz"], keep_days=9))).warnings == ()


def test_the_commands_name_them(installation, feed):
    path = installation.define(**feed.definition(), filter="jazz")
    for arguments in (["add", path], ["extract", feed.url, "--definition", path]):
        done = installation.run(*arguments)
        assert (done.returncode, "The key “filter”" in done.stderr) == (0, True)


def test_the_browser_names_them(editor, feed):
    form = editor.get("/add/many").context["form"]
    answers = {field.name: field.value() for field in form if field.value() is not None}
    page = editor.post("/add/many", answers | {"pasted": json.dumps(feed.definition(method="POST"))}, follow=True)
    assert "The key “method” (at the top) is unknown" in page.text
    assert Crawler.objects.count() == 1
