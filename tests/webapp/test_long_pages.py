"""A change on a long page is answered for a few rows first, and that answer claims nothing about the others."""

from contextvars import Context

import pytest

from benchmarks.long_sources import SHAPES, shows
from tests.support.marking import Screen
from webapp.services.marking.rows import PageRows

pytestmark = pytest.mark.django_db

SHOWS = shows(500)


def opened(editor, server, listed=SHOWS, **options):
    return Screen(editor, editor.post("/add", {"url": server.serve("/", *SHAPES["table"](listed))}).url, **options)


def looking_at(screen, show):
    start = screen.sample["text"].index(show["title"])
    screen.query += f"&near={start}-{start + 300}"


def titles(state):
    return {row["text"]["title"] for row in state["rows"] if row["text"]}


def whole_state(screen):
    return screen.editor.get(f"{screen.address}/state?copy=0").json()


def test_the_first_answer_has_the_rows_in_view_as_the_whole_state_has_them(editor, server):
    screen = opened(editor, server)
    looking_at(screen, SHOWS[400])
    screen.mark_on_page(SHOWS[400]["title"], title=SHOWS[400]["title"], price=SHOWS[400]["price"])
    first = screen.send(action="add_rule", rule={"if": "title", "contains": "Amber", "then": "skip"})
    whole = whole_state(screen)

    assert first["is_partial"]
    assert {SHOWS[400]["title"], SHOWS[403]["title"]} <= titles(first)
    assert len(first["rows"]) < 50
    assert all(row in whole["rows"] for row in first["rows"])
    assert first["rules"][0]["touched"] is None
    assert not whole["is_partial"]
    assert titles(whole) == {show["title"] for show in SHOWS}
    assert whole["rules"][0]["touched"] == sum("Amber" in show["title"] for show in SHOWS)


def test_a_suggestion_opens_with_its_first_rows_and_gives_way_to_a_correction(editor, server):
    screen = opened(editor, server, keeps_suggestion=True)
    first = editor.get(screen.address).context["data"]["state"]
    assert first["is_partial"]
    assert SHOWS[0]["title"] in titles(first)
    assert {row["is_suggested"] for row in first["rows"] if row["marks"]} == {True}

    looking_at(screen, SHOWS[300])
    name = SHOWS[300]["title"].partition(" No.")[0]
    corrected = screen.mark_on_page(SHOWS[300]["title"], title=name)
    assert [row["text"]["title"] for row in corrected["rows"] if row["marks"] and not row["is_suggested"]] == [name]
    assert not any("No." in title for title in titles(whole_state(screen)))


@pytest.mark.parametrize(("count", "near"), [(50, "0"), (500, "x"), (500, "9" * 5000)], ids=["short", "word", "huge"])
def test_a_short_page_or_an_odd_place_is_answered_whole(editor, server, count, near):
    screen = opened(editor, server, SHOWS[:count], keeps_suggestion=True)
    screen.query += f"&near={near}"
    state = screen.state
    assert (state["is_partial"], state["read"]) == (False, count)


def test_a_change_ends_the_reading_of_all_rows_and_the_next_reading_is_whole(editor, server, monkeypatch):
    screen = opened(editor, server, keeps_suggestion=True)
    looking_at(screen, SHOWS[0])
    rest = f"{screen.address}/state?copy=0&rest"
    read = PageRows.read

    def read_after_a_change(shown, extractor):
        monkeypatch.undo()
        # As in a thread of its own.
        Context().run(screen.send, action="drop", field="price")
        return read(shown, extractor)

    monkeypatch.setattr(PageRows, "read", read_after_a_change)
    assert editor.get(rest).json() == {"is_overtaken": True}
    whole = editor.get(rest).json()
    assert whole["read"] == 500
    assert "price" not in whole["columns"]
