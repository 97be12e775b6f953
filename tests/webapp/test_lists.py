"""A crawler with lists over time: its exports, edits, corrections, redesigns and definition."""

import json

import pytest
from lxml import html

from crawlers.exports import FORMATS
from tests.support import productions
from tests.support.crawlers import add_crawler, fresh, records, run, valid_xml
from tests.support.marking import Screen
from tests.support.productions import DEFINITION, HTML, PRODUCTIONS, day
from webapp.services.crawlers.definitions import definition_json
from webapp.services.exports import exports

pytestmark = pytest.mark.django_db


@pytest.fixture
def season(server):
    return add_crawler(server.serve("/season", productions.cards(), HTML), **DEFINITION)


def lists(crawler):
    return [
        (one["values"]["title"], one["values"].get("genres", []), one["values"]["dates"]) for one in records(crawler)
    ]


def expected(listed=PRODUCTIONS):
    return [(title, genres, [day(number).isoformat() for number in days]) for title, genres, days in listed]


def ids(crawler):
    return [record["id"] for record in records(crawler)]


def test_lists_reach_the_exports_and_the_screens(season, editor):
    assert lists(season) == expected()
    assert records(season)[0]["text"]["genres"] == "Jazz\nSoul\nFunk"
    tree = valid_xml(b"".join(exports.export(season, FORMATS["xml"])))
    assert tree.xpath("record[1]/field[@name='genres']/text()") == ["Jazz", "Soul", "Funk"]
    for page in (editor.get(f"/crawlers/{season.pk}"), editor.post(f"/crawlers/{season.pk}/test")):
        assert "World Music" in html.fromstring(page.content).xpath("//td//li/text()")
    assert editor.get(f"/crawlers/{season.pk}/patterns").status_code == 200


def test_a_definition_brings_its_lists_along(season):
    definition = json.loads(definition_json(season))
    assert definition["many"] == ["genres", "dates"]
    assert lists(add_crawler(definition["url"], **(definition | {"name": "copy"}))) == expected()


def test_records_last_while_their_lists_gain_and_lose_items(season, server):
    before = ids(season)
    edited = [(title, [*genres[1:], "Swing"], [*days[1:], 40]) for title, genres, days in PRODUCTIONS if len(days) > 1]
    edited += [production for production in PRODUCTIONS if len(production[2]) == 1]
    server.serve("/season", productions.cards(edited), HTML)
    report = run(season)
    assert (report.status, report.new, report.held) == ("ok", 0, 0)
    assert ids(season) == before
    assert sorted(lists(season)) == sorted(expected(edited))


@pytest.mark.parametrize("page", [productions.cards(tags="styles"), productions.redesigned()], ids=["a class", "all"])
def test_lists_survive_a_redesign(season, server, page):
    before = ids(season)
    server.serve("/season", page, HTML)
    assert run(season).status == "ok"
    assert fresh(season).version.kind == "repaired"
    assert (ids(season), lists(season)) == (before, expected())


def test_lists_on_own_pages_are_read(server):
    def serve(make):
        for number, production in enumerate(PRODUCTIONS):
            server.serve(f"/play/{number}", make([production]), HTML)

    serve(productions.cards)
    links = "".join(f'<li><a href="/play/{number}">{one[0]}</a></li>' for number, one in enumerate(PRODUCTIONS))
    marks = {name: items for name, items in productions.EXAMPLES[0]["marks"].items() if name != "title"}
    definition = DEFINITION | {"examples": [{"marks": {"title": "Blue Hour"}}], "detail": [{"marks": marks}]}
    crawler = add_crawler(server.serve("/season", productions.page(f"<ul>{links}</ul>"), HTML), **definition)
    run(crawler)
    assert lists(crawler) == expected()


def test_a_list_is_renamed_switched_off_and_restored(season, editor):
    screen = Screen.of(editor, season)
    screen.send(action="rename", field="genres", name="styles")
    screen.save()
    assert records(season)[0]["values"]["styles"] == ["Jazz", "Soul", "Funk"]

    screen = Screen.of(editor, season)
    screen.send(action="many", field="title", many=True)
    screen.save()
    assert records(season)[1]["values"]["title"] == ["Static Bloom"]

    editor.post(f"/crawlers/{season.pk}/versions/1")
    assert lists(season) == expected()


def test_a_list_is_corrected_one_item_a_line(season, editor):
    address = f"/crawlers/{season.pk}/records/{ids(season)[0]}"
    form = html.fromstring(editor.get(address).content)
    [genres, dates] = form.xpath("//textarea/@name")

    def correct(**texts):
        shown = {field.name: field.value or "" for field in form.xpath("//input[@name] | //textarea")}
        return editor.post(address, shown | texts)

    assert "Each line must be a date" in correct(**{dates: "2031-05-03\nsoon"}).text
    correct(**{genres: "Swing, mostly\r\n\r\n=Bebop", dates: "3\r\n4 May 2031"})
    assert lists(season)[0] == ("Blue Hour", ["Swing, mostly", "=Bebop"], ["2031-05-03", "2031-05-04"])


@pytest.mark.parametrize("way", ["as another item", "by the switch", "declared first"])
def test_marks_on_the_screen_give_what_a_definition_does(server, editor, way):
    address = editor.post("/add", {"url": server.serve("/season", productions.cards(), HTML)}).url
    screen = Screen(editor, address)
    screen.mark_on_page(title="Blue Hour")

    def mark(text, after="", **more):
        start = screen.sample["text"].index(text, screen.sample["text"].index(after))
        row = next((row for row in screen.state["rows"] if row["place"][0] <= start < row["place"][1]), {})
        new = {"field": "genres", "part": "page", "start": start, "end": start + len(text)}
        where = {"copy": 0, "place": row.get("place"), "guesses": row.get("guesses", [])}
        return screen.send(action="mark", marks=[new], **where, **more)

    mark("Jazz", many=way == "declared first")
    mark("Soul", many=way == "as another item")
    if way == "by the switch":
        screen.send(action="many", field="genres", many=True)
    mark("Funk", is_click=True, piece=True)
    state = mark("Hip-Hop", is_click=True, piece=True)
    assert [row["text"].get("genres", "") for row in state["rows"]] == ["\n".join(one[1]) for one in PRODUCTIONS]
    assert [len(row["marks"]) for row in state["rows"]] == [4, 0, 0, 5, 0, 0, 0, 0]


def test_lists_in_a_feed_survive_a_new_layout_and_are_found_by_search(server, editor):
    def serve(layout, separator):
        titles = [layout.format(title, separator.join(genres)) for title, genres, _ in PRODUCTIONS if genres]
        items = [f"<item><title>{title}</title><guid>id-{number}</guid></item>" for number, title in enumerate(titles)]
        return server.serve("/feed", f"<rss><channel>{''.join(items)}</channel></rss>")

    examples = [{"marks": {"title": "Blue Hour", "genres": ["Jazz", "Soul"]}}]
    crawler = add_crawler(serve("{0} [{1}]", ", "), examples=examples, many=["genres"])
    before = [(record["id"], record["values"]) for record in records(crawler)]
    serve("{1} :: {0}", " / ")
    assert run(crawler).status == "ok"
    assert [(record["id"], record["values"]) for record in records(crawler)] == before
    assert "Paper Kites" in editor.get("/search", {"q": "Hip-Hop"}).text


def test_a_calendars_own_categories_can_be_a_list(server):
    event = f"BEGIN:VEVENT\nUID:1\nSUMMARY:Blue Hour\nDTSTART:{day(0):%Y%m%d}\nCATEGORIES:Jazz,Soul\nEND:VEVENT"
    address = server.serve("/calendar", f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n", "text/calendar")
    [record] = records(add_crawler(address, many=["categories"]))
    assert record["values"]["categories"] == ["Jazz", "Soul"]
