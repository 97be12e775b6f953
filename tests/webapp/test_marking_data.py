"""Data on the marking screen and on the screens around it."""

import json

import pytest

from crawlers import read
from crawlers.pages.scripting import RENDERING_NOTE
from tests.support import box_office
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import ACTS
from tests.support.marking import Screen
from webapp.models import Crawler, Draft
from webapp.services.crawlers import edits
from webapp.services.marking import drafts, lists, saving
from webapp.services.runs import editing

pytestmark = pytest.mark.django_db(transaction=True)

SHOWS = ["result", "shows", "[]"]
HALLS = ["result", "halls", "[]"]
CARDS = "".join(f"<article><h2>{act}</h2><p>{day} May 2027</p></article>" for day, act in enumerate(ACTS, 1))


def begin(editor, url):
    return Screen(editor, editor.post("/add", {"url": url}).url)


def offers(screen):
    choice = screen.editor.get(screen.address).context["lists"]
    return choice and [(offered.label, offered.count) for offered in choice.others]


def take(screen, part, field, row=0):
    return screen.mark(row, part, **{field: dict(screen.sample["rows"][row])[part]})


def test_one_moment_gives_a_date_and_a_time_also_in_a_row_that_was_marked_before(editor, server):
    screen = begin(editor, box_office.serve(server))
    take(screen, "startsAt", "date")
    take(screen, "eventName", "title", row=1)
    state = take(screen, "startsAt", "time", row=1)
    assert state["rows"][0]["values"] == {"title": ACTS[0], "date": "2027-01-16", "time": "19:30"}
    assert state["rows"][0]["unknown"] == []


def test_a_suggestion_is_taken_with_the_type_of_its_values(editor, server):
    shows = [{"name": act, "date": f"2027-01-1{day}T20:00:00"} for day, act in enumerate(ACTS)]
    server.serve("/shows.json", json.dumps(shows), box_office.JSON)
    screen = begin(editor, server.url("/shows.json"))
    state = screen.send(action="mark", row=0, marks=screen.state["rows"][0]["offers"])
    assert state["rows"][1]["values"] == {"title": ACTS[1], "date": "2027-01-11T20:00:00"}


def test_a_tab_that_shows_the_old_list_cannot_mark_the_new_one(editor, server):
    screen = begin(editor, box_office.serve(server))
    old = screen.state["list"]
    assert offers(screen) == [("Halls", 2), ("Genres", 9)]
    screen.send(action="list", path=HALLS)
    state = screen.send(action="dismiss", row=0, list=old)
    assert (json.loads(state["list"]), state["dismissed"]) == (HALLS, [])
    assert "not on offer" in screen.send(action="list", path=["nowhere", "[]"])["error"]


def test_only_the_last_changes_of_list_are_kept_for_undo(editor, server):
    screen = begin(editor, box_office.serve(server))
    for path in [HALLS, SHOWS] * drafts.UNDO_SAMPLES:
        screen.send(action="list", path=path)
    assert len(Draft.objects.get().history) == drafts.UNDO_SAMPLES


def test_a_page_that_shows_no_list_opens_on_its_data_with_a_way_back(editor, server):
    screen = begin(editor, box_office.serve_in_page(server, f"<h1>What's on</h1><footer>{CARDS}</footer>"))
    assert offers(screen) == [("The page itself", 0)]
    screen.send(action="list", path=[])
    assert "copy" in Screen(editor, screen.address).sample
    screen.send(action="undo")
    take(screen, "eventName", "title")
    screen.save(name="Shows", every="1h")
    crawler = Crawler.objects.get()
    assert [record["text"] for record in records(crawler)] == [{"title": act} for act in ACTS]

    capture = editor.get(f"/captures/{crawler.captures.get().pk}/").text
    assert '<dt dir="auto">Event name</dt><dd dir="auto">The Lanterns</dd>' in capture
    assert "Event name" in editor.get(f"/crawlers/{crawler.pk}/patterns").text
    reopened = Screen.of(editor, crawler)
    assert (reopened.state["read"], offers(reopened)) == (len(ACTS), None)


def test_a_page_that_shows_a_list_only_offers_its_data(editor, server):
    screen = begin(editor, box_office.serve_in_page(server, CARDS))
    assert "copy" in screen.sample
    assert offers(screen) == [("Shows", 4)]


@pytest.mark.parametrize(("cards", "is_data"), [(CARDS, True), (CARDS.replace("Quiz Night", "Brass Band"), False)])
def test_a_rendered_page_opens_on_its_data_only_if_that_has_the_rows_that_it_shows(cards, is_data):
    page = f"<html {RENDERING_NOTE}><body>{cards}<script type=application/json>{json.dumps(box_office.data())}</script>"
    assert bool(lists.first_choice(read(page.encode(), url="https://example.org/")).list_path) == is_data


def test_a_crawler_whose_list_has_gone_can_be_moved_to_another(editor, server):
    crawler = add_crawler(box_office.serve(server), examples=[{"marks": {"title": ACTS[0]}}])
    others = {"halls": box_office.HALLS, "talks": [{"title": f"Talk {number}"} for number in range(5)]}
    server.serve("/shows.json", json.dumps(others), box_office.JSON)
    assert run(crawler).status == "attention"
    screen = Screen.of(editor, crawler)
    if "talks" in screen.state["list"]:
        screen.send(action="list", path=["halls", "[]"])
    screen.send(action="list", path=["talks", "[]"])
    assert take(Screen(editor, screen.address), "title", "title")["read"] == 5
    assert saving.as_proposal(Draft.objects.get()).version.since != fresh(crawler).version.since


def test_review_shows_a_row_by_its_title_and_the_value_that_was_not_read(editor, server):
    marks = {"title": ACTS[0], "doors": "19:10", "start": box_office.show(0, "")["startsAt"]}
    types = {"doors": "time", "start": "datetime"}
    crawler = add_crawler(box_office.serve(server), examples=[{"marks": marks}], types=types)
    data = box_office.data([*ACTS, "Static Bloom"])
    data["result"]["shows"][-1]["note"] = "Soup at 18:00 or 18:30, with a bar"
    server.serve("/shows.json", json.dumps(data), box_office.JSON)
    assert run(crawler).held == 1
    page = editor.get(f"/crawlers/{crawler.pk}/review").text
    assert all(text in page for text in ("Static Bloom", "with a bar", "13 Feb 2027, 19:30 UTC"))
    assert not any(text in page for text in (">4715<", "as a datetime with certainty"))


def test_a_built_link_is_previewed_as_it_is_made_and_guards_its_fields(editor, server):
    screen = begin(editor, box_office.serve(server))
    take(screen, "eventName", "title")
    asked = {"address": "https://example.org/jazz/copper-wire-4712", "name": "page", "is_own_page": True}
    preview = editor.post(f"{screen.address}/address", asked, content_type="application/json").json()
    assert [found["field"] for found in preview["found"]] == ["genres label", "slug", "id"]
    assert screen.state["columns"] == ["title"]

    asked["fixed"] = [preview["found"][0]["value"]]
    preview = editor.post(f"{screen.address}/address", asked, content_type="application/json").json()
    state = screen.send(action="build_link", **asked)
    assert state["columns"] == ["title", "slug", "id", "page"]
    assert preview["others"][0] == state["rows"][0]["link"] == "https://example.org/jazz/the-lanterns-4711"
    assert "Remove the page first" in screen.send(action="drop", field="slug")["error"]
    assert "is built from" in take(screen, "note", "page")["error"]
    assert screen.send(action="undo")["columns"] == ["title"]
    assert "not understood" in editor.post(f"{screen.address}/address", [], content_type="application/json").text


def test_on_a_page_a_link_is_built_from_a_marked_field_with_a_warning_about_what_is_guessed(editor, server):
    screen = begin(editor, box_office.serve_in_page(server, CARDS))
    asked = {"address": "https://example.org/quiz-night-90210", "name": "page"}
    assert "as a field first" in screen.send(action="build_link", **asked)["error"]
    screen.mark_on_page(title=ACTS[0])
    preview = editor.post(f"{screen.address}/address", asked, content_type="application/json").json()
    assert preview["others"][0] == "https://example.org/the-lanterns-90210"
    [about_slugs, about_the_number] = preview["warnings"]
    assert "own ways" in about_slugs
    assert "the same 90210" in about_the_number


def test_a_link_that_is_built_later_reaches_the_records_and_outlasts_renamed_keys(editor, server):
    crawler = add_crawler(box_office.serve(server), examples=[{"marks": {"title": ACTS[0]}}])
    ids = [record["id"] for record in records(crawler)]
    screen = Screen.of(editor, crawler)
    screen.send(action="build_link", address="https://example.org/copper-wire", name="page", is_own_page=True)
    edits.make(saving.as_proposal(Draft.objects.get()))
    editing.finish_all(crawler.pk)

    acts = [*ACTS, "Static Bloom"]
    renamed = json.dumps(box_office.data(acts)).replace('"slug"', '"handle"').replace("eventName", "heading")
    server.serve("/shows.json", renamed, box_office.JSON)
    assert run(crawler).status == "ok"
    links = [f"https://example.org/{box_office.slug_of(act)}" for act in acts]
    assert [record["link"] for record in records(crawler)] == links
    assert [record["id"] for record in records(crawler)][:-1] == ids
