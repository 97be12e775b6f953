import json
from dataclasses import replace

import pytest

from crawlers.definition import parse_definition
from crawlers.exports import FORMATS
from crawlers.repair.merging import merge
from crawlers.rules import parse_rules
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.feeds import ACTS, AGENDA, LATER, MARKS, Feed
from tests.support.news import Newspaper
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.saving import Marking, difference, exported, press, promised
from tests.support.venue import HTML, page
from webapp.models import Record
from webapp.services.crawlers import corrections, definitions
from webapp.services.exports import exports
from webapp.services.marking import field_names
from webapp.services.review.guesses import best_guess
from webapp.services.runs.reports import report
from webapp.services.runs.store import StoredRows

pytestmark = pytest.mark.django_db

SKIP_FOYER = {"if": "location", "is": "Foyer", "then": "skip"}
RENAME_HALL = {"in": "location", "replace": "Main Hall", "with": "Auditorium"}


def ids(crawler):
    return {record["text"]["title"]: record["id"] for record in records(crawler)}


def test_a_record_is_withdrawn_while_a_rule_skips_it_and_keeps_its_id(feed):
    crawler = add_crawler(feed, rules=[SKIP_FOYER, RENAME_HALL])
    before = ids(crawler)
    assert list(before) == [ACTS[0], ACTS[1], ACTS[3]]
    feed.items[1] = AGENDA[1].replace("Cellar", "Foyer")
    done = run(crawler)
    assert (done.status, done.held, report(done)["left_out"]) == ("ok", 0, 2)
    assert "2 rows left out by rules" in done.message
    assert (titles(crawler), fresh(crawler).record_count, run(crawler).left_out) == ([ACTS[0], ACTS[3]], 2, 2)
    feed.items[1] = AGENDA[1]
    assert run(crawler).changed == 0
    assert ids(crawler) == before


def test_a_correction_stands_above_the_rules(feed):
    crawler = add_crawler(feed, rules=[SKIP_FOYER, RENAME_HALL])
    corrections.correct(Record.objects.get(row__key=ids(crawler)[ACTS[1]]), {"location": ("Main Hall", None)})
    feed.items[1] = AGENDA[1].replace("Cellar", "Foyer")
    run(crawler)
    assert [record["text"]["location"] for record in records(crawler)] == ["Auditorium", "Main Hall", "Auditorium"]


@pytest.mark.database
def test_a_repair_goes_by_what_the_source_said(server):
    shows = season(16)
    feed = Feed(server, lines(shows[:12]))
    _, _, title, hall, *_ = shows[0]
    rules = [
        {"if": "title", "is": title, "then": "keep"},
        {"in": "location", "replace": hall, "with": "Elsewhere"},
        {"set": {"town": "Ghent"}},
    ]
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES, rules=rules)
    [before] = records(crawler)
    feed.items = lines(shows, "{title} ({hall}), {time} on {date}")
    done = run(crawler)
    assert (done.status, done.new, done.held, done.left_out) == ("ok", 0, 0, 15), done.message
    [after] = records(crawler)
    assert (after["id"], after["text"], after["text"]["location"]) == (before["id"], before["text"], "Elsewhere")
    repaired = fresh(crawler).version
    assert repaired.kind == "repaired"
    assert all(example.marks for example in repaired.training_set.examples)
    assert fresh(crawler).rows.count() == 16


def test_rows_that_a_rule_rescues_are_no_alarm(feed):
    feed.items += [f"Mon 20 Feb 2027 20:00 - {act} - Cellar" for act in ("Ash", "Birch", "Cedar", "Elm", "Fir", "Oak")]
    crawler = add_crawler(feed, rules=[{"in": "date", "replace": "Mon 20 Feb", "with": "2 Mar"}])
    assert (crawler.alarm, crawler.held_count, crawler.record_count) == ("", 0, 10)


def test_own_pages_are_fetched_only_for_rows_that_may_be_published(server):
    genres = {"Ash": "jazz", "Birch": "kids", "Cedar": "jazz", "Elm": "soul"}
    for act, genre in genres.items():
        server.serve(f"/{act}", page(f"<h1>{act}</h1><p class=genre>{genre}</p>"), HTML)
    cards = "".join(f"<li><a href='/{act}'>{act}</a></li>" for act in genres)
    rules = [
        {"if": "title", "is": "Cedar", "then": "skip"},
        {"if": "genre", "is": "kids", "then": "skip"},
        {"in": "genre", "replace": "soul", "with": "R&B"},
    ]
    url = server.serve("/agenda", page(f"<ul>{cards}</ul>"), HTML)
    examples = [{"marks": {"title": "Ash"}}, {"marks": {"title": "Birch"}}]
    crawler = add_crawler(url, examples=examples, detail=[{"marks": {"genre": "jazz"}}], rules=rules)
    assert [record["text"]["genre"] for record in records(crawler)] == ["jazz", "R&B"]
    assert "/Cedar" not in [request.path for request in server.requests]
    # The one for children was never published, not even while its page was on its way.
    assert crawler.records.count() == 2


def test_rules_follow_a_renamed_field_into_the_definition(feed):
    crawler = add_crawler(feed, rules=[SKIP_FOYER, RENAME_HALL, {"find": "status"}])
    assert field_names.rename_everywhere("location", "hall") == (1, [])
    skipped = crawler.rows.exclude(skipped="").get()
    assert (skipped.skipped, skipped.reading["text"]["hall"]) == ("Leave out records whose hall is “Foyer”.", "Foyer")
    exported = json.loads(definitions.definition_json(fresh(crawler)))
    assert exported["rules"] == [SKIP_FOYER | {"if": "hall"}, RENAME_HALL | {"in": "hall"}, {"find": "status"}]
    again = definitions.add_crawler(parse_definition(json.dumps(exported | {"name": "again"}).encode())).crawler
    assert [record["text"] for record in records(again)] == [record["text"] for record in records(crawler)]


def test_the_preview_tells_what_a_rule_does_and_undo_takes_it_back(crawler, editor):
    before = exported(crawler)
    marking = Marking(editor, crawler)
    marking.act("add_rule", rule=SKIP_FOYER)
    marking.act("add_rule", rule=RENAME_HALL)
    preview = marking.preview()
    assert promised(preview) == {"changed": 2, "withdrawn": 1}
    saved = press(editor, preview, "Save")
    assert difference(before, exported(crawler)) == promised(preview)
    assert "Leave out records whose location is “Foyer”." in editor.get(f"/crawlers/{crawler.pk}/left-out").text
    assert "replace “Main Hall” with “Auditorium”" in editor.get(f"/crawlers/{crawler.pk}/versions/1").text
    press(editor, saved, "Undo")
    assert exported(crawler) == before
    assert {(row.skipped, row.reading) for row in crawler.rows.all()} == {("", None)}
    assert (fresh(crawler).left_out, run(crawler).left_out) == ({}, 0)


def test_a_record_returns_with_its_id_when_its_rule_is_removed(crawler, editor):
    before = exported(crawler)
    for action, said in (
        ("add_rule", "Rules will leave out 1 row"),
        ("remove_rule", "1 record will be published again"),
    ):
        marking = Marking(editor, crawler)
        marking.act(action, rule=SKIP_FOYER)
        preview = marking.preview()
        assert said in preview.text
        press(editor, preview, "Save")
    assert exported(crawler) == before


def test_a_new_rule_reaches_the_records_of_an_earlier_layout(server, editor):
    shows = season(16)
    feed = Feed(server, lines(shows[:12]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    feed.items = lines(shows[2:], "{title} ({hall}), {time} on {date}")
    run(crawler)
    before = exported(crawler)
    rule = {"if": "title", "is": shows[0][2], "then": "skip"}
    for action, outcome in (("add_rule", {"withdrawn": 1}), ("remove_rule", {"new": 1})):
        marking = Marking(editor, crawler)
        marking.act(action, rule=rule)
        preview = marking.preview()
        assert promised(preview) == outcome
        press(editor, preview, "Save")
    assert exported(crawler) == before


def test_rules_on_the_screen(feed, editor):
    marking = Marking(editor, add_crawler(feed, rules=[RENAME_HALL]))

    def listed():
        return [(rule["sentence"], rule["touched"]) for rule in editor.get(f"{marking.url}/state").json()["rules"]]

    keep = {"if": "location", "then": "keep"}
    marking.act("add_rule", rule=keep | {"is": "Auditorium"})
    marking.act("add_rule", rule=keep | {"is": "Cellar"})
    assert listed()[1:] == [("Keep only records whose location is “Auditorium” or “Cellar”.", 1)]
    marking.act("move_rule", rule=RENAME_HALL, to=1)
    assert [touched for _, touched in listed()] == [3, 0]
    marking.act("drop", field="location")
    assert listed() == []


@pytest.mark.parametrize("examples", [[{"marks": MARKS}], []])
def test_records_keep_their_ids_when_all_are_cancelled(feed, examples):
    crawler = add_crawler(feed, examples=examples, rules=[{"find": "status"}])
    before = ids(crawler)
    feed.items = [f"CANCELLED: {item}" for item in AGENDA[:2]] + [f"{item} (sold out)" for item in AGENDA[2:]]
    done = run(crawler)
    assert (done.status, done.new, done.changed, done.held, ids(crawler)) == ("ok", 0, 4, 0, before)
    assert [record["text"]["status"] for record in records(crawler)] == ["cancelled"] * 2 + ["sold out"] * 2
    feed.items = list(AGENDA)
    assert (run(crawler).changed, ids(crawler)) == (4, before)


def test_a_status_reaches_icalendar_under_any_name(feed):
    feed.items += [f"{LATER} - CANCELLED", "27 Feb 2027 22:00 - Low Tide (ausverkauft) - Cellar"]
    crawler = add_crawler(feed, rules=[{"find": "status"}])
    assert field_names.rename_everywhere("status", "toestand") == (1, [])
    calendar = b"".join(exports.export(fresh(crawler), FORMATS["ics"])).decode().replace("\r\n ", "")
    *_, cancelled, sold_out = calendar.split("BEGIN:VEVENT")
    assert "STATUS:CANCELLED\r\nSUMMARY:Static Bloom\r\n" in cancelled
    assert "STATUS:CONFIRMED\r\nSUMMARY:Low Tide\r\n" in sold_out
    assert "toestand: sold out" in sold_out


def test_a_repair_is_not_put_off_by_notices(server):
    shows = season(16)
    noticed = [(date, time, f"{title} (sold out)", *rest) for date, time, title, *rest in shows]
    shown = [noticed[number] if number % 3 == 1 and number > 3 else show for number, show in enumerate(shows)]
    feed = Feed(server, lines(shown[:12]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES, rules=[{"find": "status"}])
    before = exported(crawler)
    feed.items = lines(shown[:12], "{date} | {time} | {title} | {hall}")
    done = run(crawler)
    assert (done.status, done.held, exported(crawler)) == ("ok", 0, before), done.message


def test_taking_back_a_correction_lets_the_rules_decide_again(feed):
    crawler = add_crawler(feed, rules=[SKIP_FOYER])
    record = Record.objects.get(row__key=ids(crawler)[ACTS[1]])
    corrections.correct(record, {"location": ("Cellar", None)})
    feed.items[1] = AGENDA[1].replace("Cellar", "Foyer")
    run(crawler)
    corrections.correct(record, {"location": None})
    run(crawler)
    assert ACTS[1] not in titles(crawler)


def test_a_guess_whose_value_a_rule_rewrites_can_be_accepted(feed):
    feed.items.append("Mon 20 Feb 2027 22:00 - Static Bloom - Cellar - East")
    crawler = add_crawler(feed, rules=[{"in": "date", "replace": "Mon 20", "with": "Sat 20"}])
    guess = best_guess(crawler, crawler.version.extractor, crawler.rows.exclude(cause="").get())
    assert (bool(guess.marks), guess.objection) == (True, "")


def test_rules_apply_to_a_sites_stories(server, editor):
    paper = Newspaper(server, 4)
    plain = add_crawler(paper.url, name="plain", kind="site")
    run(plain)
    unwanted, *wanted = titles(plain)
    crawler = add_crawler(paper.url, kind="site", rules=[{"if": "title", "is": unwanted, "then": "skip"}])
    assert (run(crawler).new, sorted(titles(crawler))) == (3, sorted(wanted))
    for screen in ("", "/left-out", "/pages", "/report"):
        assert editor.get(f"/crawlers/{crawler.pk}{screen}").status_code == 200
    assert run(crawler).new == 0


def test_a_page_is_repaired_although_rules_rescue_and_skip_most_of_its_rows(server):
    shows = [
        (date, title, "free" if number % 2 else f"€ {number + 8}")
        for number, (date, _, title, *_) in enumerate(season(12))
    ]

    def serve(layout):
        return server.serve("/agenda", page(f"<ul>{''.join(layout.format(*show) for show in shows)}</ul>"), HTML)

    url = serve("<li><time>{}</time><h3>{}</h3><p>{}</p></li>")
    examples = [{"marks": dict(zip(("date", "title", "price"), show, strict=True))} for show in shows[0:6:2]]
    rules = [{"in": "price", "replace": "free", "with": "0"}, {"if": "price", "is": "0", "then": "keep"}]
    crawler = add_crawler(url, examples=examples, types={"date": "date", "price": "price"}, rules=rules)
    before = exported(crawler)
    assert (len(before), crawler.held_count) == (6, 0)
    serve("<li class=show><b>{1}</b><div><i>{2}</i> <span>{0}</span></div></li>")
    done = run(crawler)
    assert (done.status, done.held, done.left_out, exported(crawler)) == ("ok", 0, 6, before), done.message


@pytest.mark.database
def test_skipped_rows_show_what_is_usual(server):
    shows = season(24)
    feed = Feed(server, lines(shows[:12]))
    crawler = add_crawler(
        feed, examples=EXAMPLES, types=TYPES, rules=[{"if": "title", "is_empty": True, "then": "keep"}]
    )
    usual = StoredRows(crawler).usual_records()
    assert sorted(facts.text["title"] for facts in usual) == sorted(title for _, _, title, *_ in shows[:12])
    feed.items = lines(shows[12:])
    assert (run(crawler).status, titles(crawler)) == ("ok", [])


def test_a_draft_keeps_its_rules_and_those_that_came_meanwhile(crawler):
    base = crawler.version.training_set
    skip, rename, status = parse_rules([SKIP_FOYER, RENAME_HALL, {"find": "status"}])
    merged = merge(replace(base, rules=(skip,)), replace(base, rules=(rename, skip)), replace(base, rules=(status,)))
    assert merged.training_set.rules == (rename, status)
