import random

import pytest

from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import AGENDA, LATER, Feed
from tests.support.programme import EXAMPLES, TYPES, YEAR, lines, season
from tests.support.venue import EXAMPLE, Venue, page

pytestmark = pytest.mark.django_db

SHOWS = season(40)


@pytest.fixture
def feed(server):
    return Feed(server, lines(SHOWS[:20]))


@pytest.fixture
def crawler(db, feed):
    return add_crawler(feed, examples=EXAMPLES, types=TYPES)


def published(crawler):
    return [(record["id"], record["state"], record["text"]) for record in records(crawler)]


@pytest.mark.parametrize(
    "shows",
    [random.Random(1).sample(SHOWS[:20], 20), SHOWS[:3], SHOWS[5:25], SHOWS[20:], SHOWS],
    ids=["reordered", "a quiet week", "moved on", "all new", "twice as many"],
)
def test_a_source_that_has_only_moved_on_raises_no_alarm(crawler, feed, shows):
    feed.items = lines(shows)
    assert (run(crawler).status, fresh(crawler).state, fresh(crawler).version.number) == ("ok", "ok", 1)


def test_one_failure_is_no_alarm_but_two_are(crawler, feed):
    feed.fail(503)
    assert [(run(crawler).status, fresh(crawler).state) for _ in range(2)] == [
        ("failed", "retrying"),
        ("failed", "failed"),
    ]


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        ([], "has no rows"),
        (["We are moving house", "Back soon"], "too unlike the marked ones"),
        (lines(SHOWS[20:21]), "only 1 of its usual 20"),
        (lines(SHOWS[20:], "{date} {time} - {hall} - {title}"), ""),
    ],
    ids=["empty", "a notice", "all but one gone", "new rows with two fields swapped"],
)
def test_a_broken_source_changes_nothing_until_it_recovers(crawler, feed, items, cause):
    before, usual, feed.items = published(crawler), feed.items, items
    done = run(crawler)
    assert (done.status, done.new, done.changed, published(crawler)) == ("attention", 0, 0, before)
    assert cause in done.message
    assert run(crawler).status == "attention"
    feed.items = usual
    assert (run(crawler).status, published(crawler)) == ("ok", before)


def test_a_field_that_vanishes_from_new_rows_raises_the_alarm(server):
    venue = Venue(server, SHOWS[:10])
    crawler = add_crawler(venue.url, examples=EXAMPLES[:1])
    card = '<li class="show"><h3><a href="/show/{slug}">{title}</a></h3><p class="when">{date}, doors {time}</p></li>'
    venue.show(SHOWS[10:20], card=card)
    done = run(crawler)
    assert (done.status, len(records(crawler))) == ("attention", 10)
    assert "The location is missing from 10 of 10" in done.message


def test_saying_that_nothing_is_wrong_takes_the_source_as_it_is(crawler, feed, editor):
    feed.items = []
    run(crawler)
    editor.post(f"/crawlers/{crawler.pk}/trust")
    assert (run(crawler).status, {record["state"] for record in records(crawler)}) == ("ok", {"gone"})


def test_rows_that_came_and_went_during_an_alarm_are_not_lost(crawler, feed, editor):
    feed.items = lines(SHOWS[20:21])
    run(crawler)
    assert SHOWS[20][2] not in editor.get("/review").text
    feed.items = lines(SHOWS[:20])
    run(crawler)
    assert SHOWS[20][2] in editor.get("/review").text


def test_an_edited_row_changes_its_record_but_one_that_is_only_read_otherwise_is_held(server):
    items = [{"title": line, "guid": str(number)} for number, line in enumerate(lines(SHOWS[:30]))]
    feed = Feed(server, items)
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    items[5]["title"] = items[5]["title"].replace(SHOWS[5][2], f"{SHOWS[5][2]} with guests")
    date, time, title, hall, _ = SHOWS[6]
    items[6]["title"] = f"{date} {time} - {hall} - {title}"
    done = run(crawler)
    assert (done.status, done.changed, done.held) == ("ok", 1, 1)
    feed.items.append(lines(SHOWS[30:31])[0])
    assert run(crawler).held == 1
    assert [record["text"]["title"] for record in records(crawler)[5:7]] == [f"{SHOWS[5][2]} with guests", title]


def test_a_programme_that_has_run_out_is_no_alarm(server):
    past = [(date.replace(str(YEAR), "2021").partition(" ")[2], *rest) for date, *rest in SHOWS[:5]]
    venue = Venue(server, past)
    crawler = add_crawler(venue.url, examples=[{"marks": {"date": past[0][0], "title": past[0][2]}}], types=TYPES)
    crawler.rows.update(first_seen="2020-12-01T00:00Z")
    venue.show([])
    assert run(crawler).status == "ok"
    server.serve("/agenda", page("".join(f"<p>{line}</p>" for line in lines(SHOWS))), "text/html")
    assert run(crawler).status == "attention"


def test_a_page_whose_list_has_gone_asks_for_attention(server):
    venue = Venue(server)
    crawler = add_crawler(venue.url, examples=[EXAMPLE])
    venue.show([])
    assert "No rows were found" in run(crawler).message


def test_only_a_coming_event_that_vanishes_from_the_middle_is_asked_about(crawler, feed):
    feed.items = lines([*SHOWS[1:7], *SHOWS[8:19]])
    run(crawler)
    assert [row.record.text["title"] for row in crawler.rows.filter(cause="cancelled")] == [SHOWS[7][2]]
    feed.items = lines(SHOWS[1:19])
    run(crawler)
    assert fresh(crawler).held_count == 0


def test_a_past_event_that_vanishes_is_not_asked_about(server):
    feed = Feed(server, [line.replace("2027", "2017") for line in [*AGENDA, LATER]])
    crawler = add_crawler(feed, examples=[{"marks": {"date": "16 Jan 2017", "title": "The Lanterns"}}])
    del feed.items[2]
    assert (run(crawler).status, fresh(crawler).held_count) == ("ok", 0)
