"""One item is one record, whatever happens to its row."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
import time_machine
from lxml import html

from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import Feed
from tests.support.review import answer, cases
from tests.support.venue import HTML, page

pytestmark = [pytest.mark.database, pytest.mark.django_db]

LINES = [
    "16 Jan 2030 20:30 - The Lanterns - Main Hall",
    "23 Jan 2030 21:00 - Copper Wire - Cellar",
    "30 Jan 2030 19:30 - Pub Quiz - Foyer",
    "13 Feb 2030 20:00 - Harbour Lights - Main Hall",
]
MARKS = {"date": "16 Jan 2030", "time": "20:30", "title": "The Lanterns", "location": "Main Hall"}


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2030, 1, 1, 12, tzinfo=UTC)) as clock:
        yield clock


@pytest.fixture
def editor(clock, editor, django_user_model):
    """Stays signed in, however far the clock moves."""
    session = editor.session
    session.set_expiry(timedelta(days=1000))
    session.save()
    return editor


def go_to(clock, day):
    clock.move_to(datetime.fromisoformat(f"{day}T12:00Z"))


def agenda(server, items):
    feed = Feed(server, items)
    return feed, add_crawler(feed, examples=[{"marks": MARKS}])


def linked(server):
    return agenda(server, [{"title": line, "link": server.url(f"/e/4{n}")} for n, line in enumerate(LINES)])


def dates(crawler, title):
    found = [record for record in records(crawler) if record["text"]["title"] == title]
    return [(record["values"]["date"], record["state"]) for record in found]


def ids(crawler):
    return {record["text"]["title"]: record["id"] for record in records(crawler)}


def withdraw(editor, crawler, title):
    editor.post(f"/crawlers/{crawler.pk}/records/{ids(crawler)[title]}/withdraw", {"withdrawn": "yes"})


def undo(editor, answered):
    form = html.fromstring(answered.text).get_element_by_id("undo").getparent()
    return editor.post(form.action, dict(form.form_values()), follow=True)


def test_a_new_date_moves_the_record_with_its_correction(server, clock):
    feed, crawler = linked(server)
    crawler.records.filter(text__title="Copper Wire").update(corrections={"location": ["Attic", None]})
    before = ids(crawler)
    feed.items[1]["title"] = LINES[1].replace("23 Jan", "27 Mar")
    done = run(crawler)
    assert (done.new, done.changed, ids(crawler), fresh(crawler).held_count) == (0, 1, before, 0)
    moved = records(crawler)[1]["values"]
    assert (moved["date"], moved["location"]) == ("2030-03-27", "Attic")


def test_a_withdrawn_event_does_not_return_on_a_new_date(server, editor):
    feed, crawler = linked(server)
    withdraw(editor, crawler, "Copper Wire")
    feed.items[1]["title"] = LINES[1].replace("23 Jan", "27 Mar")
    run(crawler)
    assert dates(crawler, "Copper Wire") == []


def test_a_rescheduled_event_is_the_same_record_even_after_its_day(server, clock):
    def serve(**quiz):
        events = [{"name": "Pub Quiz", **quiz}, {"name": "Copper Wire", "startDate": "2030-05-01"}]
        script = json.dumps([{"@context": "https://schema.org", "@type": "Event", **event} for event in events])
        return server.serve("/agenda", page(f'<script type="application/ld+json">{script}</script>'), HTML)

    crawler = add_crawler(serve(startDate="2030-01-02"))
    before = ids(crawler)
    go_to(clock, "2030-01-04")
    serve(startDate="2030-01-09", previousStartDate="2030-01-02", eventStatus="https://schema.org/EventRescheduled")
    run(crawler)
    assert (ids(crawler), dates(crawler, "Pub Quiz")) == (before, [("2030-01-09", "listed")])


def test_a_story_whose_date_of_publication_moves_is_one_record(server, clock):
    story = {"title": "Bridge closed", "link": server.url("/news/7"), "pubDate": "Tue, 01 Jan 2030 09:00:00 GMT"}
    crawler = add_crawler(Feed(server, [story]).url)
    go_to(clock, "2030-01-03")
    story["pubDate"] = "Thu, 03 Jan 2030 08:00:00 GMT"
    done = run(crawler)
    assert (done.new, done.changed, len(records(crawler))) == (0, 1, 1)


@pytest.mark.parametrize("identifier", ["link", "guid"])
def test_a_weekly_show_that_keeps_its_link_gives_a_record_a_week(server, clock, identifier):
    quiz = {"title": LINES[2], identifier: server.url("/quiz")}
    _, crawler = agenda(server, [LINES[0], quiz])
    for day, written in (("2030-01-31", "6 Feb"), ("2030-02-07", "13 Feb")):
        go_to(clock, day)
        quiz["title"] = LINES[2].replace("30 Jan", written)
        run(crawler)
    assert dates(crawler, "Pub Quiz") == [("2030-01-30", "gone"), ("2030-02-06", "gone"), ("2030-02-13", "listed")]
    assert fresh(crawler).held_count == 0


@pytest.fixture
def doubtful(server, clock):
    """The quiz has no link, and now has another date."""
    feed, crawler = agenda(server, LINES)
    feed.items[2] = LINES[2].replace("30 Jan", "7 Feb")
    run(crawler)
    return feed, crawler


def test_a_doubtful_move_waits_with_both_dates_shown(doubtful, editor):
    _, crawler = doubtful
    [case] = cases(editor)
    assert all(words in case.text_content() for words in ("Moved?", "30 Jan 2030", "7 Feb 2030"))
    assert dates(crawler, "Pub Quiz") == [("2030-01-30", "gone")]
    editor.post(f"{editor.post(f'/crawlers/{crawler.pk}/edit').url}/save")
    run(crawler)
    assert (dates(crawler, "Pub Quiz"), len(cases(editor))) == ([("2030-01-30", "gone")], 1)


@pytest.mark.parametrize(
    ("given", "expected"),
    [("moved", [("2030-02-07", "listed")]), ("another", [("2030-01-30", "gone"), ("2030-02-07", "listed")])],
)
def test_an_answer_to_moved_can_be_undone_and_lasts(doubtful, editor, given, expected):
    feed, crawler = doubtful
    first_id = ids(crawler)["Pub Quiz"]
    undo(editor, answer(editor, cases(editor)[0], given))
    assert (dates(crawler, "Pub Quiz"), fresh(crawler).held_count) == ([("2030-01-30", "gone")], 1)
    answer(editor, cases(editor)[0], given)
    feed.items.reverse()
    assert (run(crawler).new, dates(crawler, "Pub Quiz"), cases(editor)) == (0, expected, [])
    assert records(crawler)[2]["id"] == first_id
    assert (fresh(crawler).held_count, fresh(crawler).record_count) == (0, 3 + len(expected))


@pytest.mark.parametrize("stays", [False, True])
def test_the_question_goes_when_the_first_date_is_back(doubtful, editor, stays):
    feed, crawler = doubtful
    feed.items = [*LINES, feed.items[2]] if stays else LINES
    run(crawler)
    assert (cases(editor), fresh(crawler).held_count) == ([], 0)
    assert [state for _, state in dates(crawler, "Pub Quiz")] == ["listed"] * (1 + stays)


def test_next_weeks_show_that_comes_on_the_day_waits_only_until_that_is_over(server, clock, editor):
    feed, crawler = linked(server)
    go_to(clock, "2030-01-30")
    feed.items[2]["title"] = LINES[2].replace("30 Jan", "6 Feb")
    run(crawler)
    assert "Moved?" in cases(editor)[0].text_content()
    go_to(clock, "2030-01-31")
    run(crawler)
    assert (dates(crawler, "Pub Quiz"), cases(editor)) == ([("2030-01-30", "gone"), ("2030-02-06", "listed")], [])


@pytest.mark.parametrize("token", ["?utm_source=feed{}", ";jsessionid=A{}", "?visit=8f3{}", "?utm_id={}#tickets"])
def test_a_new_token_in_every_link_changes_no_record(server, clock, token):
    feed, crawler = linked(server)
    for number in range(4):
        for place, item in enumerate(feed.items):
            item["link"] = server.url(f"/e/4{place}{token.format(number)}")
        done = run(crawler)
        assert number == 0 or (done.new, done.changed) == (0, 0)
    assert len(records(crawler)) == 4
    assert crawler.captures.count() <= 2


@pytest.mark.parametrize("link", ["", "/flat/{n}?sid={token}", "/{token}{n}"])
def test_a_counter_changes_its_record_and_makes_no_other(server, clock, link):
    flats, tokens = ["Canal Loft", "Garden Studio", "Corner House"], count(7310)

    def listing(views):
        items = [{"title": f"{flat} - {views + n} views"} for n, flat in enumerate(flats)]
        for n, item in enumerate(items if link else ()):
            item["link"] = server.url(link.format(n=n, token=next(tokens)))
        return items

    feed = Feed(server, listing(12))
    examples = [{"marks": {"title": "Canal Loft", "views": "12"}}]
    crawler = add_crawler(feed, examples=examples, types={"views": "number"})
    before = ids(crawler)
    for views in (13, 40):
        feed.items = listing(views)
        assert run(crawler).changed == 3
    assert (ids(crawler), [record["values"]["views"] for record in records(crawler)]) == (before, ["40", "41", "42"])


def test_links_by_position_move_no_id_and_no_withdrawal(server, editor):
    def serve(titles):
        cards = (f'<li><a href="show.php?row={n}">{title}</a> <i>Full time</i></li>' for n, title in enumerate(titles))
        return server.serve("/jobs", page(f"<ul class=jobs>{''.join(cards)}</ul>"), HTML)

    known = ["Senior Baker", "Night Porter", "Head Gardener", "Van Driver"]
    crawler = add_crawler(serve(known), examples=[{"marks": {"title": "Senior Baker"}}])
    withdraw(editor, crawler, "Night Porter")
    before = ids(crawler)
    serve(["Junior Baker", "Day Porter", "Bus Driver", *known])
    assert run(crawler).new == 3
    assert (len(ids(crawler)), before.items() <= ids(crawler).items()) == (6, True)
    assert records(crawler)[0]["link"] == server.url("/show.php?row=3")


@pytest.mark.parametrize("identifier", ["", "link", "guid"])
@pytest.mark.parametrize(
    ("written", "first", "away", "back", "second"),
    [
        ("Tomorrow", "2030-01-02", "2030-01-03", "2030-01-08", "2030-01-09"),
        ("11 Jan", "2030-01-11", "2030-01-12", "2030-12-20", "2031-01-11"),
    ],
)
def test_a_row_that_returns_after_its_day_is_a_new_occurrence(
    server, clock, identifier, written, first, away, back, second
):
    quiz = {"title": f"{written} - Pub Quiz"} | ({identifier: server.url("/quiz")} if identifier else {})
    feed = Feed(server, [quiz, "3 Mar 2031 - Copper Wire"])
    examples = [
        {"marks": {"date": written, "title": "Pub Quiz"}},
        {"marks": {"date": "3 Mar 2031", "title": "Copper Wire"}},
    ]
    crawler = add_crawler(feed, examples=examples)
    go_to(clock, away)
    feed.items.remove(quiz)
    run(crawler)
    go_to(clock, back)
    feed.items.insert(0, quiz)
    run(crawler)
    assert dates(crawler, "Pub Quiz") == [(first, "gone"), (second, "listed")]


@pytest.fixture
def vanished(server, clock):
    feed, crawler = linked(server)
    item = feed.items.pop(1)
    run(crawler)
    return feed, crawler, item


@pytest.mark.parametrize("written", ["23 Jan", "27 Mar"])
def test_an_event_that_was_taken_for_cancelled_is_published_when_it_returns(vanished, editor, written):
    feed, crawler, item = vanished
    before = ids(crawler)
    answer(editor, cases(editor)[0], "cancelled")
    feed.items.reverse()
    run(crawler)
    assert dates(crawler, "Copper Wire") == []
    feed.items.append(item | {"title": LINES[1].replace("23 Jan", written)})
    run(crawler)
    assert (ids(crawler), fresh(crawler).record_count) == (before, 4)
    assert "withdrawn by hand" not in editor.get(crawler.get_absolute_url()).text


def test_a_record_that_was_withdrawn_by_hand_stays_so_when_it_returns(vanished, editor):
    feed, crawler, item = vanished
    withdraw(editor, crawler, "Copper Wire")
    feed.items.append(item)
    run(crawler)
    assert dates(crawler, "Copper Wire") == []


@pytest.mark.parametrize("given", ["cancelled", "keep"])
def test_an_answer_to_cancelled_can_be_undone(vanished, editor, given):
    _, crawler, _ = vanished
    undo(editor, answer(editor, cases(editor)[0], given))
    assert (dates(crawler, "Copper Wire"), fresh(crawler).record_count) == ([("2030-01-23", "gone")], 4)
    assert "Cancelled?" in cases(editor)[0].text_content()


def test_an_answer_is_not_undone_over_a_later_run(vanished, editor):
    feed, crawler, item = vanished
    answered = answer(editor, cases(editor)[0], "cancelled")
    feed.items.append(item)
    run(crawler)
    assert "can no longer be undone" in undo(editor, answered).text
    assert dates(crawler, "Copper Wire") == [("2030-01-23", "listed")]


def calendar(server, *events):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return server.serve("/agenda.ics", f"BEGIN:VCALENDAR\n{body}END:VCALENDAR\n", "text/calendar")


@pytest.mark.parametrize("start", ["20300110T193000", "20300111T190000", "20300107T190000"])
def test_a_series_that_changes_its_hour_or_weekday_keeps_its_records(server, clock, start):
    series = "UID:choir\nSUMMARY:Choir\nRRULE:FREQ=WEEKLY;COUNT=4\nDTSTART:"
    crawler = add_crawler(calendar(server, f"{series}20300110T190000"))
    calendar(server, series + start)
    done = run(crawler)
    assert (done.new, done.changed, fresh(crawler).held_count) == (0, 4, 0)


@pytest.mark.parametrize(
    ("day", "event"),
    [("2030-01-02", "SUMMARY:Lecture\nDTSTART:20300106"), ("2030-01-08", "SUMMARY:TBA\nDTSTART:20300119")],
)
def test_a_calendars_uid_is_believed(server, clock, day, event):
    crawler = add_crawler(calendar(server, "UID:one\nSUMMARY:TBA\nDTSTART:20300105"))
    go_to(clock, day)
    calendar(server, f"UID:one\n{event}")
    assert (run(crawler).changed, len(records(crawler))) == (1, 1)


def test_today_and_tomorrow_move_on_for_a_daily_show(server, clock):
    days = ["Today", "Tomorrow", "3 Jan 2030", "4 Jan 2030"]
    feed = Feed(server, [LINES[0], *(f"{day} 20:00 - Metropolis - Cellar" for day in days)])
    today = {"date": "Today", "time": "20:00", "title": "Metropolis", "location": "Cellar"}
    crawler = add_crawler(feed, examples=[{"marks": MARKS}, {"marks": today}])
    for day in ("2030-01-02", "2030-01-03"):
        go_to(clock, day)
        del feed.items[3]
        assert run(crawler).new == 0
    states = ["gone", "gone", "listed", "listed"]
    assert dates(crawler, "Metropolis") == [(f"2030-01-0{n}", state) for n, state in enumerate(states, 1)]
    assert fresh(crawler).held_count == 0


@pytest.mark.parametrize("path", ["/e/4174-copper-wire", "/e/copper-wire"])
def test_a_link_that_follows_a_longer_title_keeps_the_record(server, clock, path):
    item = {"title": LINES[1], "link": server.url(path)}
    _, crawler = agenda(server, [LINES[0], item, LINES[2]])
    item |= {"title": LINES[1].replace("Wire", "Wire and Friends"), "link": server.url(f"{path}-and-friends")}
    done = run(crawler)
    assert (done.new, done.changed, fresh(crawler).held_count) == (0, 1, 0)
