"""Link fields on the marking screen: adding them to saved crawlers, and what edits and versions do to them."""

import json

import pytest

from tests.support import council
from tests.support.council import EXAMPLE, HTML, MEETINGS, TYPES
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.marking import Screen
from webapp.services.crawlers.definitions import definition_json

pytestmark = pytest.mark.django_db(transaction=True)

TEXT_ONLY = {"marks": {"date": "4 January 2027", "title": "Full Council"}}


def take(screen, field, ending, **more):
    """Gives a field the value in the first row that ends so."""
    value = next(one for one in screen.sample["attributes"][0] if (one["address"] or one["text"]).endswith(ending))
    mark = {"field": field, "part": value["part"], "start": value["start"], "end": value["end"]} | more
    row = screen.state["rows"][0]
    about = {"copy": screen.sample["copy"], "place": row["place"]} if "copy" in screen.sample else {"row": 0}
    return screen.send(action="mark", marks=[mark], guesses=row["guesses"], **about)


def column(crawler, name):
    return [record["values"].get(name) for record in records(crawler)]


def agendas(server, meetings=MEETINGS):
    return [agenda for agenda, _ in council.documents(server.url(""), meetings)]


@pytest.mark.parametrize("source", [council.table, council.cards, council.feed])
def test_a_link_field_is_added_to_a_saved_crawler_renamed_and_taken_back(server, editor, source):
    server.serve("/meetings", source(), HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[TEXT_ONLY], types={"date": "date"})
    ids = [record["id"] for record in records(crawler)]
    screen = Screen.of(editor, crawler)
    assert take(screen, "agenda", "4101.pdf")["filled"]["agenda"] == 6
    screen.save()
    assert (column(crawler, "agenda"), dict(fresh(crawler).version.fields)["agenda"]) == (agendas(server), "link")
    assert editor.get(f"/crawlers/{crawler.pk}/patterns").status_code == 200

    screen = Screen.of(editor, crawler)
    screen.send(action="own_page", field="agenda")
    screen.send(action="rename", field="agenda", name="papers")
    screen.save()
    assert column(crawler, "papers") == [record["link"] for record in records(crawler)] == agendas(server)
    assert run(crawler).changed == 0

    copy = add_crawler(server.url("/meetings"), **json.loads(definition_json(fresh(crawler))) | {"name": "copy"})
    assert [(one["text"], one["link"]) for one in records(copy)] == [
        (one["text"], one["link"]) for one in records(crawler)
    ]

    editor.get(f"/crawlers/{crawler.pk}/versions/1")
    editor.post(f"/crawlers/{crawler.pk}/versions/1")
    assert (any(column(crawler, "papers")), [record["id"] for record in records(crawler)]) == (False, ids)


def test_a_feed_that_was_stored_without_its_links_offers_them(server, editor):
    server.serve("/meetings", council.feed(), HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[TEXT_ONLY])
    version = crawler.version
    for row in version.sample["rows"]:
        row.pop("html", None)
    version.save()
    assert take(Screen.of(editor, crawler), "agenda", "4101.pdf")["filled"]["agenda"] == 6


def test_words_become_their_link_when_their_field_becomes_one(server, editor):
    server.serve("/meetings", council.table(), HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[{"marks": TEXT_ONLY["marks"] | {"agenda": "Agenda"}}])
    screen = Screen.of(editor, crawler)
    assert "leads nowhere" in screen.send(action="type", field="title", type="link")["problem"]
    screen.send(action="undo")
    screen.send(action="type", field="agenda", type="link")
    screen.save()
    assert column(crawler, "agenda") == agendas(server)


@pytest.mark.parametrize("wrong", [{"part": "#9999 href"}, {"part": "#1 title"}, {"start": 0}])
def test_a_mark_on_a_value_that_is_not_there_is_refused(server, editor, wrong):
    server.serve("/meetings", council.table(), HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[EXAMPLE], types=TYPES)
    assert "The mark for “more”" in take(Screen.of(editor, crawler), "more", "4101.pdf", **wrong)["error"]


def test_a_crawler_with_only_links_runs_and_is_repaired(server, editor):
    server.serve("/meetings", council.table(), HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[{"marks": {"agenda": "Agenda"}}], types=TYPES)
    wanted = list(filter(None, agendas(server)))
    assert column(crawler, "agenda") == wanted
    assert "need no pattern: agenda." in editor.get(f"/crawlers/{crawler.pk}/patterns").text
    server.serve("/meetings", council.cards(), HTML)
    assert run(crawler).status == "ok"
    assert column(crawler, "agenda") == wanted
