import json

import pytest

from crawlers.definition import parse_definition
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.feeds import ACTS, AGENDA, Feed
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.venue import HTML, page
from webapp.models import Record
from webapp.services.crawlers import corrections, definitions
from webapp.services.marking import field_names
from webapp.services.runs.reports import report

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
