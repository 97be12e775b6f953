import json
import random
from datetime import UTC, date, datetime, timedelta

import pytest

from crawlers.definition import parse_definition
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.saving import Marking, difference, exported, press, promised
from tests.support.theatre import Theatre
from webapp.models import Record
from webapp.services.crawlers import corrections, definitions, removal
from webapp.services.marking import field_names
from webapp.services.runs import details

pytestmark = pytest.mark.django_db

SALT = "The Salt Road"
BOTH_PLACES = pytest.mark.parametrize("in_list", [True, False], ids=["in the list", "on own pages"])


@pytest.fixture(autouse=True)
def february(time_machine):
    time_machine.move_to(datetime(2027, 2, 20, 9, tzinfo=UTC))


def ids(crawler, state="listed"):
    found = {}
    for record in records(crawler):
        values = record["values"]
        if record["state"] == state:
            found[values["title"], f"{values.get('date')} {values.get('time')}"] = record["id"]
    assert len(found) == sum(record["state"] == state for record in records(crawler))
    return found


def run_again(theatre, crawler):
    theatre.publish()
    details.request_refresh([crawler])
    return run(crawler)


@pytest.mark.database
@BOTH_PLACES
def test_each_date_keeps_its_id_as_others_come_move_and_pass(server, time_machine, in_list):
    theatre = Theatre(server, in_list)
    crawler = add_crawler(theatre)
    before = ids(crawler)
    assert sorted(before) == theatre.performances()
    assert fresh(crawler).record_count == 9

    time_machine.move_to(datetime(2027, 3, 6, 9, tzinfo=UTC))
    theatre.plays[SALT][1][:] = ["2027-03-06 20:30", "2027-03-13 20:15"]
    theatre.plays["Lamplighters"][1].append("2027-04-16 21:00")
    done = run_again(theatre, crawler)
    assert (done.status, done.new, done.changed, done.held) == ("ok", 1, 2, 0), done.message
    after = ids(crawler)
    assert sorted(after) == theatre.performances()
    assert after[SALT, "2027-03-06 20:30"] == before[SALT, "2027-03-06 19:30"]
    assert after[SALT, "2027-03-13 20:15"] == before[SALT, "2027-03-12 20:15"]
    assert ids(crawler, "gone") == {(SALT, "2027-03-05 20:00"): before[SALT, "2027-03-05 20:00"]}
    assert all(after[key] == before[key] for key in before.keys() & after.keys())


@BOTH_PLACES
def test_a_date_that_vanishes_is_asked_about_and_returns_with_its_id(server, editor, in_list):
    theatre = Theatre(server, in_list)
    crawler = add_crawler(theatre)
    before = ids(crawler)
    performances = theatre.plays[SALT][1]
    performances[1:] = ["2027-03-12 20:15", "2027-03-26 20:00"]
    assert run_again(theatre, crawler).new == 1
    assert list(ids(crawler, "gone")) == [(SALT, "2027-03-06 19:30")]
    inbox = editor.get("/review")
    assert "6 March 2027" in inbox.text
    assert "12 March 2027" not in inbox.text
    press(editor, inbox, "Yes")
    assert (ids(crawler, "gone"), fresh(crawler).held_count) == ({}, 0)

    performances.insert(1, "2027-03-06 19:30")
    run_again(theatre, crawler)
    assert ids(crawler).items() >= before.items()
    assert fresh(crawler).record_count == 10


@BOTH_PLACES
def test_the_dates_leave_and_return_with_their_production(server, in_list):
    theatre = Theatre(server, in_list)
    crawler = add_crawler(theatre)
    before = ids(crawler)
    left = theatre.plays.pop("Lamplighters")
    run_again(theatre, crawler)
    assert [title for title, _ in ids(crawler, "gone")] == ["Lamplighters"] * 2
    theatre.plays["Lamplighters"] = left
    assert run_again(theatre, crawler).new == 0
    assert ids(crawler) == before


def test_a_production_without_dates_is_one_record_until_it_gets_them(server):
    theatre = Theatre(server, has_dates_in_list=False)
    crawler = add_crawler(theatre)
    theatre.plays["Night Ferry"] = ("Studio", [])
    run_again(theatre, crawler)
    announced = ids(crawler)["Night Ferry", "None None"]
    theatre.plays["Night Ferry"][1].extend(["2027-05-01 20:00", "2027-05-02 20:00"])
    run_again(theatre, crawler)
    assert ids(crawler)["Night Ferry", "2027-05-01 20:00"] == announced
    assert sorted(ids(crawler)) == theatre.performances()


def test_the_dates_stay_while_their_page_is_unreadable_and_take_the_lists_changes(server):
    theatre = Theatre(server, has_dates_in_list=False)
    crawler = add_crawler(theatre)
    before = ids(crawler)
    theatre.plays[SALT] = ("Studio", theatre.plays[SALT][1])
    theatre.publish()
    server.serve(
        "/play/thesaltroad", "<p>5 March 2027, 20:00 | 6 March 2027, 19:30 | 12 March 2027, 20:15", "text/html"
    )
    assert run(crawler).changed == 3
    assert ids(crawler) == before


@BOTH_PLACES
def test_a_redesign_is_repaired_with_the_same_ids(server, monkeypatch, in_list):
    theatre = Theatre(server, in_list)
    for number, title in enumerate(["Paper Tigers", "The Long Orchard", "Tin Choir", "Under the Weir"], 1):
        theatre.plays[title] = ("Attic", [f"2027-05-0{number} 19:00", f"2027-05-1{number} 17:30"])
    theatre.publish()
    crawler = add_crawler(theatre)
    before = ids(crawler)
    theatre.card = '<div class="play"><i>{hall}</i><h2><a href="/play/{slug}">{title}</a></h2>{dates}</div>'
    monkeypatch.setattr("tests.support.theatre.DATES", "<table>{}</table>")
    monkeypatch.setattr("tests.support.theatre.PERFORMANCE", "<tr><td>{day}<td>{time}{badge}")
    done = run_again(theatre, crawler)
    assert (done.status, done.new, done.held, fresh(crawler).version.kind) == ("ok", 0, 0, "repaired"), done.message
    assert ids(crawler) == before


def test_rules_status_and_corrections_concern_one_date(server):
    theatre = Theatre(server)
    crawler = add_crawler(theatre, rules=[{"if": "time", "is": "15:00", "then": "skip"}, {"find": "status"}])
    before = ids(crawler)
    assert (len(before), fresh(crawler).left_out) == (8, {"rule": 1})
    corrections.correct(Record.objects.get(row__key=before[SALT, "2027-03-05 20:00"]), {"hall": ("Yard", None)})
    theatre.plays[SALT][1][1] += " Sold out"
    done = run_again(theatre, crawler)
    assert (done.changed, done.held, done.left_out, ids(crawler)) == (1, 0, 1, before)
    salt = [record["values"] for record in records(crawler) if record["values"]["title"] == SALT]
    assert [(one["hall"], one.get("status")) for one in salt] == [
        ("Yard", None),
        ("Main Stage", "sold out"),
        ("Main Stage", None),
    ]


@BOTH_PLACES
def test_it_follows_a_renamed_field_into_the_definition(server, in_list):
    crawler = add_crawler(Theatre(server, in_list))
    before = set(ids(crawler).values())
    assert field_names.rename_everywhere("date", "day") == (1, [])
    assert (run(crawler).new, {record["id"] for record in records(crawler)}) == (0, before)
    defined = json.loads(definitions.definition_json(fresh(crawler)))
    assert defined["record_for_each"] == "day"
    again = definitions.add_crawler(parse_definition(json.dumps(defined | {"name": "again"}).encode())).crawler
    assert [record["values"] for record in records(again)] == [record["values"] for record in records(crawler)]
    removal.remove(crawler)
    assert Record.objects.count() == 9


@pytest.mark.database
@BOTH_PLACES
def test_switching_it_on_and_off_is_previewed_and_undone(server, editor, in_list):
    theatre = Theatre(server, in_list)
    crawler = add_crawler(theatre, record_for_each=None)
    del theatre.plays["Lamplighters"]
    run_again(theatre, crawler)
    corrections.correct(Record.objects.order_by("pk").first(), {"hall": ("Yard", None)})
    productions = exported(crawler)

    def switch(name):
        before = exported(crawler)
        marking = Marking(editor, crawler)
        marking.act("for_each", field=name)
        preview = marking.preview()
        saved = press(editor, preview, "Save")
        assert difference(before, exported(crawler)) == promised(preview)
        assert fresh(crawler).record_count == len(exported(crawler))
        return saved

    press(editor, switch("date"), "Undo")
    assert exported(crawler) == productions
    switch("date")
    performances = exported(crawler)
    assert [record["state"] for record in performances.values()] == ["listed"] * 7 + ["gone"] * 2
    assert [record["values"]["hall"] for record in performances.values()].count("Yard") == 3
    switch("")
    assert exported(crawler) == productions
    switch("date")
    assert (exported(crawler), run(crawler).new, fresh(crawler).held_count) == (performances, 0, 0)


def test_not_a_record_withdraws_all_dates_of_a_production(server, editor):
    crawler = add_crawler(Theatre(server))
    marking = Marking(editor, crawler)
    marking.dismiss("Lamplighters")
    preview = marking.preview()
    assert promised(preview) == {"withdrawn": 2}
    press(editor, preview, "Save")
    assert (len(records(crawler)), run(crawler).new, fresh(crawler).record_count) == (7, 0, 7)


@BOTH_PLACES
def test_every_performance_has_one_id_through_a_season(server, time_machine, in_list):
    pick = random.Random(4)
    theatre = Theatre(server, in_list)
    crawler = add_crawler(theatre)
    known = ids(crawler)
    for week in range(1, 11):
        today = date(2027, 2, 27) + timedelta(weeks=week)
        time_machine.move_to(datetime(today.year, today.month, today.day, 9, tzinfo=UTC))
        for _, performances in theatre.plays.values():
            performances[:] = [one for one in performances if one >= str(today)]
            if len(performances) < 2 or pick.random() < 0.4:
                last = max([str(today), *performances])
                performances.append(f"{date.fromisoformat(last[:10]) + timedelta(days=pick.choice([7, 9]))} 20:00")
        done = run_again(theatre, crawler)
        assert (done.status, fresh(crawler).held_count) == ("ok", 0), done.message
        listed = ids(crawler)
        assert sorted(listed) == theatre.performances()
        assert all(known.setdefault(key, id) == id for key, id in listed.items())
    assert len(records(crawler)) == len(set(known.values())) == len(known)


@BOTH_PLACES
def test_a_definitions_single_time_becomes_each_dates_own(server, in_list):
    theatre = Theatre(server, in_list)
    key = "examples" if in_list else "detail"
    [example] = theatre.definition()[key]
    crawler = add_crawler(theatre, many=["date"], **{key: [{"marks": example["marks"] | {"time": "20:00"}}]})
    assert sorted(ids(crawler)) == theatre.performances()
