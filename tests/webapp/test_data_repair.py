"""Health and self-repair on data, through real runs."""

import json
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine

from crawlers.facts import comparable, on_the_clock
from tests.support.api import Api, event, events, examples_of
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.marking import Screen

pytestmark = pytest.mark.django_db

ZONE = ZoneInfo("Europe/Berlin")
TYPES = {"start": "datetime"}
FIELDS = ("title", "start", "hall", "note")


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2031, 1, 1, 12, tzinfo=UTC)) as clock:
        yield clock


class Venue:
    """A crawler on a list of events, which `form` turns into the answer."""

    def __init__(self, server, items, form=lambda items: {"events": items}, **definition):
        self.items = items
        self.form = form
        self.api = Api(server, lambda _: self.form(self.items))
        definition = {"types": TYPES, "examples": examples_of(items[:3], FIELDS), "timezone": ZONE.key} | definition
        self.crawler = add_crawler(self.api.url, **definition)
        self.before = self.published()

    def published(self):
        """Each record's state and values, with its start as the venue's clock shows it."""
        return {
            one["id"]: (
                one["state"],
                {name: comparable(on_the_clock(form, ZONE)) for name, form in one["values"].items()},
            )
            for one in records(self.crawler)
        }

    def change(self, form, *new):
        self.form = form
        self.items = [*self.items, *new]
        return run(self.crawler)

    def assert_kept(self, outcome, **new):
        """The known records are as they were, and there is one more if its values are given."""
        assert (outcome.status, outcome.held) == ("ok", 0), outcome.message
        now = self.published()
        assert {key: now.pop(key) for key in self.before} == self.before
        assert [{name: values.get(name) for name in new} for _, values in now.values()] == [new] * bool(new)
        again = run(self.crawler)
        assert (again.new, again.changed, again.held, fresh(self.crawler).alarm) == (0, 0, 0, "")

    def assert_asks(self, outcome, words):
        assert outcome.status in ("attention", "failed"), outcome.message
        assert words in outcome.message
        assert self.published() == self.before


def season(count=8):
    items = events(count)
    items[0]["note"] = "With an introduction"
    return items


def moment(item):
    return datetime.fromisoformat(item["start"]).replace(tzinfo=ZONE)


def renamed(**names):
    return lambda items: {"events": [{names.get(key, key): value for key, value in one.items()} for one in items]}


def each(change):
    return lambda items: {"events": [change(item) for item in items]}


def as_csv(items, names=("Nr", "Was", "Wann", "Wo", "Hinweis")):
    lines = [[str(item.get(key, "")) for key in ("id", *FIELDS)] for item in items]
    return "\n".join(";".join(line) for line in [names, *lines])


def as_page(items, script=""):
    cards = "".join(
        f'<li class="show"><h3>{one["title"]}</h3><p class="when">{moment(one):%d %B %Y, %H:%M}</p>'
        f'<p class="where">{one["hall"]}</p>' + (f"<em>{one['note']}</em>" if "note" in one else "") + "</li>"
        for one in items
    )
    return f'<!doctype html><html lang="en"><h1>Programme</h1><ul>{cards}</ul>{script}</html>'


def in_script(items, key="events", shown=()):
    state = json.dumps({"props": {key: items}})
    return as_page(shown, f'<script id="__NEXT_DATA__" type="application/json">{state}</script>')


def as_feed(items):
    entries = "".join(
        f"<item><title>{one['title']} | {moment(one):%d %B %Y, %H:%M} | {one['hall']}</title></item>" for one in items
    )
    return f'<rss version="2.0"><channel><title>Programme</title><language>en</language>{entries}</channel></rss>'


NEW = event(8) | {"note": "Free entry"}
AS_READ = {"title": NEW["title"], "hall": NEW["hall"], "note": "Free entry"}

CHANGES = {
    "one key renamed": renamed(title="name"),
    "all keys renamed": renamed(id="nr", title="titel", start="beginn", hall="saal", note="hinweis"),
    "an optional key renamed": renamed(note="remark"),
    "keys swapped": renamed(title="hall", hall="title"),
    "keys moved": each(lambda one: {"id": one["id"], "attributes": one | {"id": None, "hall": {"name": one["hall"]}}}),
    "list renamed": lambda items: {"halls": [{"name": "Foyer", "seats": 80}], "programme": items},
    "list wrapped": lambda items: {"data": {"events": {"edges": [{"node": one} for one in items]}}},
    "list unwrapped": lambda items: items,
    "list left empty": lambda items: {"events": [], "upcoming": items},
    "seconds since 1970": each(lambda one: one | {"start": int(moment(one).timestamp())}),
    "in UTC": each(lambda one: one | {"start": moment(one).astimezone(UTC).isoformat()}),
    "renamed and in milliseconds": each(lambda one: one | {"start": None, "ts": 1000 * int(moment(one).timestamp())}),
    "now a table": as_csv,
    "now a page": as_page,
    "now in a page's script": in_script,
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_followed_with_the_same_ids_and_values(server, name):
    venue = Venue(server, season())
    venue.assert_kept(venue.change(CHANGES[name], NEW), **AS_READ)


def test_the_repair_says_what_has_changed(server):
    venue = Venue(server, season())
    message = venue.change(renamed(title="name")).message
    assert "“title” is now “name”. As a check, earlier records were read again: 8 of 8 came out the same." in message


@pytest.mark.parametrize("name", ["all keys renamed", "list wrapped", "keys swapped"])
def test_a_list_of_two_is_repaired_too(server, name):
    venue = Venue(server, season(2))
    venue.assert_kept(venue.change(CHANGES[name], NEW), **AS_READ)


def test_columns_are_renamed_and_reordered(server):
    examples = [{"marks": {name: item[name] for name in FIELDS if name in item}} for item in season()[:2]]
    venue = Venue(server, season(), as_csv, examples=examples)

    def changed(items):
        lines = as_csv(items, ("No", "Title", "Start", "Hall", "Note")).split("\n")
        return "\n".join(",".join(reversed(line.split(";"))) for line in lines)

    venue.assert_kept(venue.change(changed, NEW), **AS_READ)


@pytest.mark.parametrize("name", ["keys moved", "list wrapped", "one key renamed"])
def test_a_field_that_no_record_has_at_the_moment_survives(server, name):
    venue = Venue(server, season())
    venue.items = venue.items[1:]
    assert run(venue.crawler).status == "ok"
    venue.before = venue.published()
    venue.assert_kept(venue.change(CHANGES[name]))
    venue.assert_kept(venue.change(CHANGES[name], NEW), **AS_READ)


def test_an_optional_key_that_only_new_records_have_does_not_go_quietly(server):
    venue = Venue(server, season())
    venue.items = venue.items[1:]
    assert "No record has" not in run(venue.crawler).message
    assert (
        "No record has “note” any more, and some now have “remark”" in venue.change(renamed(note="remark"), NEW).message
    )
    assert "“remark”" in fresh(venue.crawler).notice
    assert "No record has" not in venue.change(each(lambda one: one | {"note": None, "cast": one.get("note")})).message


def later(one, days=7):
    return (datetime.fromisoformat(one["start"]) + timedelta(days=days)).isoformat()


FOR_A_PERSON = {
    "an error": (lambda _: {"success": False, "message": "Try again later"}, "Try again later"),
    "an error beside an empty list": (lambda _: {"events": [], "error": "Database down"}, "Database down"),
    "nothing": (lambda _: {"events": []}, "no rows"),
    "Another list": (lambda _: {"halls": [{"name": "Foyer"}, {"name": "Studio"}]}, "no longer where it was"),
    "a field dropped": (each(lambda one: one | {"hall": None}), "hall"),
    "a page without them": (lambda _: as_page([]), "web page"),
    "the known dates are the old ones": (
        each(lambda one: one | {"start": later(one), "formerly": one["start"]}),
        "the earlier ones are under “formerly”",
    ),
    "local times called UTC": (each(lambda one: one | {"start": f"{one['start']}Z"}), "no longer says the same"),
}


@pytest.mark.parametrize("name", FOR_A_PERSON)
def test_what_cannot_be_repaired_changes_no_record_and_passes(server, editor, name):
    venue = Venue(server, season())
    usual = venue.form
    form, words = FOR_A_PERSON[name]
    venue.assert_asks(venue.change(form), words)
    assert editor.get(venue.crawler.get_absolute_url()).status_code == 200
    assert Screen.of(editor, venue.crawler).state["rows"] is not None
    venue.assert_kept(venue.change(usual, NEW), **AS_READ)


def test_prices_in_cents_are_not_published(server):
    items = [item | {"price": f"{12 + number}.5"} for number, item in enumerate(events(5))]
    examples = examples_of(items[:2], ("title", "start", "price"))
    venue = Venue(server, items, examples=examples, types=TYPES | {"price": "number"})
    venue.assert_asks(venue.change(each(lambda one: one | {"price": int(100 * float(one["price"]))})), "“1250”")


def test_a_season_ends_and_the_next_begins(server, clock):
    venue = Venue(server, season())
    clock.move_to(datetime(2031, 6, 1, tzinfo=UTC))
    assert venue.change(lambda items: {"events": [], "past": items}).status == "ok"
    assert {state for state, _ in venue.published().values()} == {"gone"}
    venue.items = [event(number, date(2031, 9, 1)) for number in range(20, 25)]
    outcome = venue.change(lambda items: {"data": {"events": items}})
    assert (outcome.status, outcome.new) == ("ok", 5)


def test_an_archive_is_not_taken_for_the_list(server, clock):
    venue = Venue(server, season())
    clock.move_to(datetime(2031, 6, 1, tzinfo=UTC))
    venue.assert_asks(venue.change(lambda items: {"past": items}), "too few to be sure")


def test_a_script_moves_its_list_and_then_goes_away(server):
    items = [item | {"start": moment(item).isoformat()} for item in season()]
    venue = Venue(server, items, in_script)
    venue.assert_kept(venue.change(lambda items: in_script(items, "shows")))
    venue.assert_asks(venue.change(lambda _: as_page([])), "does not have the data")
    venue.assert_kept(venue.change(as_page, NEW), **AS_READ)


def shown(item):
    marks = {"title": item["title"], "hall": item["hall"], "start": f"{moment(item):%d %B %Y, %H:%M}"}
    return {"marks": marks}


IN_UTC = each(lambda one: one | {"start": moment(one).astimezone(UTC).isoformat()})


@pytest.mark.parametrize("first", [as_page, as_feed])
@pytest.mark.parametrize("data", [lambda items: {"events": items}, IN_UTC, in_script])
def test_a_page_or_a_feed_turns_into_data_and_back(server, first, data):
    venue = Venue(server, events(8), first, examples=list(map(shown, events(3))))
    venue.assert_kept(venue.change(data, event(8)), title=NEW["title"])
    venue.before = venue.published()
    venue.assert_kept(venue.change(first, event(9)), title=event(9)["title"])


def test_a_date_and_a_time_are_found_in_one_moment(server):
    def marks(item):
        return {"title": item["title"], "date": f"{moment(item):%d %B %Y}", "time": f"{moment(item):%H:%M}"}

    examples = [{"marks": marks(item)} for item in events(3)]
    venue = Venue(server, events(8), as_page, examples=examples, types={"date": "date", "time": "time"})
    late = event(8) | {"start": "2031-07-01T00:30:00"}
    venue.assert_kept(venue.change(IN_UTC, late), date="2031-07-01")


def test_a_crawler_without_marks_follows_its_list(server):
    venue = Venue(server, season(), examples=[], types={})
    venue.assert_kept(venue.change(CHANGES["list renamed"], NEW), title=NEW["title"])


def test_unsaved_marks_and_older_records_outlast_a_repair(server, editor):
    venue = Venue(server, season())
    screen = Screen.of(editor, venue.crawler)
    screen.send(action="rename", field="hall", name="room")
    venue.items = venue.items[1:]
    run(venue.crawler)
    assert venue.change(CHANGES["all keys renamed"]).status == "ok"
    Screen.of(editor, venue.crawler).save()
    assert [values.get("room") for _, values in venue.published().values()] == [one["hall"] for one in season()]
    assert run(venue.crawler).changed == 0


@pytest.mark.parametrize("forms", [(as_page, lambda _: [{"a": "b"}]), (lambda items: items, lambda _: as_page([]))])
def test_the_screens_work_while_the_source_is_of_another_kind(server, editor, forms):
    first, second = forms
    marks = {"title": "Amber Quartet", "hall": "Great Hall"}
    venue = Venue(server, events(8), first, examples=[{"marks": marks}], types={})
    venue.assert_asks(venue.change(second), "The address")
    for path in ("", "/left-out", "/review", "/captures", "/patterns"):
        assert editor.get(f"/crawlers/{venue.crawler.pk}{path}", follow=True).status_code == 200
    assert editor.get(f"/crawlers/{venue.crawler.pk}/trust").status_code < 500
    assert Screen.of(editor, venue.crawler).state["rows"] is not None
    assert venue.published() == venue.before


def test_one_flag_that_gives_way_to_another_is_no_new_name(server):
    items = events(8)
    items[0]["sold_out"] = "true"
    venue = Venue(server, items, examples=examples_of(items[:2], ("title", "start", "sold_out")))
    venue.assert_asks(venue.change(renamed(sold_out="cancelled", title="name")), "not certain which value")
    assert venue.change(renamed(sold_out="cancelled")).held == 1
    assert fresh(venue.crawler).version.number == 1


def test_a_repair_does_not_pass_over_a_rare_key_whose_new_name_it_cannot_know(server):
    venue = Venue(server, season())
    venue.items = venue.items[1:]
    run(venue.crawler)
    venue.before = venue.published()
    venue.assert_asks(venue.change(CHANGES["all keys renamed"], NEW), "some now have “hinweis”")


def test_a_page_that_keeps_only_teasers_is_read_from_its_script(server):
    venue = Venue(server, events(8), as_page, examples=list(map(shown, events(3))))
    teasers = "".join(f"<p>{item['title']}</p>" for item in events(2))
    outcome = venue.change(lambda items: in_script(items).replace("<ul></ul>", teasers))
    venue.assert_kept(outcome)
