"""Changes to a source that look like a redesign and are none, or that come together with one."""

import pytest
from lxml import html

from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.feeds import AGENDA, MARKS, NOTICE, Feed
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.review import answer, cases
from tests.support.venue import CARD, HTML, Venue, page

pytestmark = pytest.mark.django_db

SHOWS = season(42)
PIPES = "{title} | {hall} | {date} | {time}"
TABLE = {
    "around": "<table><tr><th>Hall</th><th>Act</th><th>Day</th><th>Doors</th></tr>{}</table>",
    "card": "<tr><td>{hall}</td><td>{title}</td><td>{date}</td><td>{time}</td></tr>",
}
RENAMED = {"card": CARD.replace("show", "gig").replace("when", "w").replace("where", "x"), "around": "<ol>{}</ol>"}


def with_guids(texts):
    return [{"title": text, "guid": f"g{number}"} for number, text in enumerate(texts)]


def on_feed(server, items):
    feed = Feed(server, items)
    return feed, add_crawler(feed, examples=EXAMPLES, types=TYPES)


def on_page(server, count, per_page=100, **given):
    venue = Venue(server, SHOWS[:count], per_page)
    crawler = add_crawler(venue.url, examples=EXAMPLES[:2], types=TYPES, **given)
    run(crawler)
    return venue, crawler


def priced(server, count):
    feed = Feed(server, with_guids(f"{title} - {day} - {price}" for day, _, title, _, price in SHOWS[:count]))
    marks = {"title": SHOWS[0][2], "date": SHOWS[0][0], "price": "€9"}
    return feed, add_crawler(feed, examples=[{"marks": marks}], types={"date": "date"})


@pytest.mark.parametrize("written", ["{}.50", "€5 (was {})"])
def test_new_prices_are_not_repaired_back_into_the_old_ones(server, written):
    feed, crawler = priced(server, 8)
    for item, show in zip(feed.items, SHOWS, strict=False):
        item["title"] = item["title"].replace(show[4], written.format(show[4]))
    feed.items.append({"title": f"Late Show - {SHOWS[20][0]} - {written.format('€30')}", "guid": "late"})
    done = run(crawler)
    prices = [record["text"]["price"] for record in records(crawler)]
    assert done.held or not {"€9", "€30"} & set(prices), (done.message, prices)


def test_an_edit_during_a_redesign_is_not_lost(server):
    venue, crawler = on_page(server, 12)
    venue.show([*SHOWS[:4], (*SHOWS[4][:3], "Roof", ""), *SHOWS[5:12]], **TABLE)
    done = run(crawler)
    assert (done.status, records(crawler)[-1 if done.new else 4]["text"]["location"]) == ("ok", "Roof")


@pytest.mark.parametrize("design", [TABLE, RENAMED], ids=["table", "renamed"])
def test_one_edited_row_does_not_stop_a_repair(server, design):
    venue, crawler = on_page(server, 12)
    venue.show([*SHOWS[:4], (SHOWS[4][0], "18:15", *SHOWS[4][2:]), *SHOWS[5:12]], **design)
    done = run(crawler)
    assert done.status == "ok", done.message


def test_a_notice_of_cancelled_shows_is_not_learned_as_part_of_the_list(server):
    venue, crawler = on_page(server, 8)
    notices = "".join(
        f"<p>{title} on {day} at {time} in {hall} is off.</p>" for day, time, title, hall, _ in SHOWS[3:5]
    )
    venue.show(SHOWS[:3] + SHOWS[5:8], around=f'<ul class="shows">{{}}</ul><aside><h2>Cancelled</h2>{notices}</aside>')
    done = run(crawler)
    assert fresh(crawler).held_count == 2, (done.message, [record["state"] for record in records(crawler)])


def test_undoing_an_answer_keeps_a_record_that_was_published_before_it(server, editor):
    feed, crawler = on_feed(server, with_guids(lines(SHOWS[:10])))
    feed.items[3]["title"] += " - Sold out"
    run(crawler)
    before = [record["text"] for record in records(crawler)]
    answered = answer(editor, cases(editor)[0], "accept")
    editor.post(html.fromstring(answered.text).get_element_by_id("undo").getparent().action)
    assert [record["text"] for record in records(crawler)] == before


def test_a_row_that_comes_back_with_a_redesign_is_no_duplicate(server):
    feed, crawler = on_feed(server, lines(SHOWS[:12]))
    del feed.items[4]
    run(crawler)
    feed.items = lines(SHOWS[:12], PIPES)
    run(crawler)
    assert (len(records(crawler)), fresh(crawler).held_count) == (12, 0)


def test_rows_of_an_alarm_that_was_rolled_back_leave_the_inbox(server, editor):
    feed = Feed(server, lines(SHOWS[:2]))
    crawler = add_crawler(feed, examples=EXAMPLES[:2], types=TYPES)
    for items in ([], lines(SHOWS[:3], "{date} {time} - {hall} - {title}"), lines(SHOWS[:3])):
        feed.items = items
        run(crawler)
    waiting = fresh(crawler).held_count
    if waiting:
        answer(editor, cases(editor)[0], "accept")
    assert (waiting, titles(crawler)) == (0, [show[2] for show in SHOWS[:3]])


@pytest.mark.parametrize("fault", ["not found", "error page", "redesigned", "server error"])
def test_a_second_page_that_stays_broken_is_noticed(server, fault):
    _, crawler = on_page(server, 15, 5, next=True)
    if fault in ("not found", "server error"):
        server.route("/agenda/2", lambda exchange: exchange.respond(status=404 if fault == "not found" else 500))
    else:
        table = TABLE["around"].format("".join(lines(SHOWS[5:10], TABLE["card"])))
        server.serve("/agenda/2", page(table if fault == "redesigned" else "<p>Database error</p>"), HTML)
    statuses = [run(crawler).status for _ in range(5)]
    assert statuses == ["ok", "ok", "attention", "attention", "attention"]
    assert {record["state"] for record in records(crawler)} == {"listed"}


def test_saving_marks_leaves_the_alarm_about_a_broken_second_page(server, editor):
    _, crawler = on_page(server, 15, 5, next=True)
    server.route("/agenda/2", lambda exchange: exchange.respond(status=500))
    assert [run(crawler).status for _ in range(3)][-1] == "attention"
    alarm = fresh(crawler).alarm
    editor.post(editor.post(f"/crawlers/{crawler.pk}/edit").url + "/save")
    assert (fresh(crawler).version.number, fresh(crawler).alarm) == (2, alarm)


def test_two_sold_out_shows_do_not_stop_the_crawler(server):
    feed, crawler = priced(server, 12)
    for number in (2, 5):
        feed.items[number]["title"] = feed.items[number]["title"].replace(SHOWS[number][4], "Sold out")
    feed.items.append({"title": f"Late Show - {SHOWS[20][0]} - €4", "guid": "late"})
    done = run(crawler)
    assert (done.status, done.new) == ("ok", 1), done.message


def test_counters_that_pass_each_others_values_raise_no_alarm(server):
    def stories(hour):
        return with_guids(f"{SHOWS[n][2]} - {3 + n + hour} comments - {2 + n + hour} hours ago" for n in range(6))

    feed = Feed(server, stories(0))
    marks = {"title": SHOWS[0][2], "comments": "3", "age": "2 hours ago"}
    crawler = add_crawler(feed, examples=[{"marks": marks}], types={})
    feed.items = stories(1)
    done = run(crawler)
    assert done.status == "ok", done.message


def test_a_quiet_week_with_one_notice_raises_no_alarm(server):
    feed = Feed(server, [line.replace("2027", "2021") for line in AGENDA])
    crawler = add_crawler(feed, examples=[{"marks": MARKS | {"date": "16 Jan 2021"}}])
    crawler.rows.update(first_seen="2020-12-01T00:00Z")
    feed.items = [NOTICE]
    done = run(crawler)
    assert done.status == "ok", done.message


def test_new_links_and_a_new_sign_in_one_row_make_no_duplicate(server):
    def items(prefix, sign):
        texts = [f"{show[2]} - {show[3]}" for show in SHOWS[:6]]
        texts[3] = f"{SHOWS[3][2]} - {SHOWS[3][3]} (standing{sign}seated)"
        return [{"title": text, "link": f"https://example.org/{prefix}/{n}"} for n, text in enumerate(texts)]

    feed = Feed(server, items("old", "/"))
    crawler = add_crawler(feed, examples=[{"marks": {"title": show[2], "hall": show[3]}} for show in SHOWS[2:4]])
    feed.items = items("new", " | ")
    assert (run(crawler).new, len(records(crawler))) == (0, 6)
