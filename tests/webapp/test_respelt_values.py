"""A source that only writes its dates, times or prices in another way needs nobody."""

from datetime import date, timedelta

import pytest

from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import Feed
from tests.support.programme import FIRST, HALLS, SECOND, YEAR
from tests.support.venue import HTML, page

pytestmark = pytest.mark.django_db

TYPES = {"date": "date", "time": "time", "price": "price", "seats": "number"}
USUAL = {
    "date": "{day:%a} {day.day} {day:%b %Y}",
    "time": "{hour}:{minute:02}",
    "price": "€{price}",
    "seats": "{seats}",
}
RESPELLINGS = [
    ({}, {"date": "{day:%d %b %Y}"}),
    ({"date": "{day.day} {day:%b %Y}"}, {"date": "{day:%d %b %Y}"}),
    ({"date": "{day:%Y-%m-%d}"}, {"date": "{day:%d %b %Y}"}),
    ({"date": "{day:%d/%m/%Y}"}, {"date": "{day:%d %b %Y}"}),
    ({"date": "{day.day} {day:%b %Y}"}, {"date": "{day:%A} {day.day} {day:%B %Y}"}),
    ({"date": "{day.day} {day:%b %Y}"}, {"date": "{day:%a} {day.day} {day:%b %Y}"}),
    ({}, {"date": "{day:%d/%m/%Y}"}),
    ({}, {"date": "{day:%B} {day.day}, {day.year}"}),
    ({}, {"date": "{day:%d.%m.%Y}"}),
    ({}, {"date": "{day:%m/%d/%Y}"}),
    ({}, {"date": "{day:%Y-%m-%d}"}),
    ({}, {"time": "{afternoon}:{minute:02} pm"}),
    ({"time": "{afternoon}.{minute:02}pm"}, {"time": "{hour}:{minute:02}"}),
    ({}, {"price": "{price} EUR"}),
    ({}, {"price": "EUR {price}"}),
    ({}, {"seats": "{seats:,}"}),
    ({}, {"date": "{day:%Y-%m-%d}", "time": "{afternoon}:{minute:02} pm", "price": "{price} €"}),
]


def shows(count, spelling):
    for n in range(count):
        day, hour = date(YEAR, 1, 5) + timedelta(days=3 * n), 19 + n % 3
        parts = {"day": day, "hour": hour, "afternoon": hour - 12, "minute": n % 2 * 30}
        parts |= {"price": 9 + n, "seats": 1200 + 50 * n}
        typed = {name: form.format(**parts) for name, form in (USUAL | spelling).items()}
        yield typed | {"title": f"{FIRST[n % 7]} {SECOND[n % 6]}", "location": HALLS[n % 5 % 3]}


def as_feed(server, listed):
    line = "{date} {time} - {title} - {location} - {price} - {seats} seats"
    return Feed(server, [line.format(**show) for show in listed]).url


def as_table(server, listed):
    row = "<tr><td>{date}</td><td>{time}</td><td>{title}</td><td>{location}</td><td>{price}</td><td>{seats}</td></tr>"
    return server.serve("/agenda", page(f"<table>{''.join(row.format(**show) for show in listed)}</table>"), HTML)


def as_lines(server, listed):
    row = "<li><a href='/{title}'>{title}</a><p>{date}, {time} | {location} | {price} | {seats} seats</p></li>"
    return server.serve("/agenda", page(f"<ul>{''.join(row.format(**show) for show in listed)}</ul>"), HTML)


@pytest.mark.parametrize("serve", [as_feed, as_table, as_lines])
@pytest.mark.parametrize(("before", "after"), RESPELLINGS, ids=str)
def test_records_keep_their_ids_and_values(server, serve, before, after):
    known = list(shows(12, before))
    crawler = add_crawler(serve(server, known), examples=[{"marks": show} for show in known[:4]], types=TYPES)
    earlier = [(record["id"], record["values"]) for record in records(crawler)]
    assert len(earlier) == 12
    serve(server, shows(14, after))
    done = run(crawler)
    assert (done.status, done.new, fresh(crawler).held_count) == ("ok", 2, 0), done.message
    assert [(record["id"], record["values"]) for record in records(crawler)][:12] == earlier


def test_a_date_is_found_in_its_cell_below_a_word(server):
    row = "<tr><td>{date}</td><td>{title}</td><td>{location}</td></tr>"
    known = [{name: show[name] for name in ("date", "title", "location")} for show in shows(12, {})]
    url = server.serve("/agenda", page(f"<table>{''.join(row.format(**show) for show in known)}</table>"), HTML)
    crawler = add_crawler(url, examples=[{"marks": show} for show in known[:3]], types={"date": "date"})
    earlier = [(record["id"], record["values"]) for record in records(crawler)]
    lines = (
        "<li><p>{location}</p><p>{date}</p><p>{title}</p></li>".format(**show)
        for show in shows(12, {"date": "{day:%d %b %Y}"})
    )
    server.serve("/agenda", page(f"<ul>{''.join(lines)}</ul>"), HTML)
    assert run(crawler).status == "ok"
    assert [(record["id"], record["values"]) for record in records(crawler)] == earlier


@pytest.mark.parametrize("form", ["{day:%d/%m/%Y}", "{day:%m/%d/%Y}"])
def test_the_known_dates_say_whether_the_day_or_the_month_comes_first(server, form):
    def listed(form):
        days = (date(YEAR, 2, 3 + n) for n in range(8))
        return [{"date": form.format(day=day), "title": f"{FIRST[day.day % 7]} {SECOND[day.day % 6]}"} for day in days]

    known = listed("{day:%a} {day.day} {day:%b %Y}")
    feed = Feed(server, ["{date} - {title}".format(**show) for show in known])
    crawler = add_crawler(feed, examples=[{"marks": known[0]}], types={"date": "date"})
    earlier = [(record["id"], record["values"]) for record in records(crawler)]
    feed.items = ["{title} | {date}".format(**show) for show in listed(form)]
    assert (run(crawler).status, fresh(crawler).held_count) == ("ok", 0)
    assert [(record["id"], record["values"]) for record in records(crawler)] == earlier


@pytest.mark.parametrize("serve", [as_feed, as_table])
@pytest.mark.parametrize(
    ("types", "after"),
    [
        (TYPES, {"date": "{day:%Y-%m-%d}", "time": "{afternoon}:{minute:02} pm", "price": "{price}.00 €"}),
        ({}, {"date": "{day:%d %B %Y}"}),
    ],
    ids=["zeros", "a date kept as text"],
)
def test_respelt_rows_are_not_published_again(server, serve, types, after):
    known = list(shows(12, {}))
    crawler = add_crawler(serve(server, known), examples=[{"marks": show} for show in known[:4]], types=types)
    ids = [record["id"] for record in records(crawler)]
    serve(server, shows(12, after))
    assert (run(crawler).status, [record["id"] for record in records(crawler)]) == ("ok", ids)


def test_an_amount_that_was_read_too_small_is_put_right_under_the_same_id(server):
    def serve(prices):
        rows = "".join(f"<li><h3>{name}</h3><b>{price}</b></li>" for name, price in zip(FIRST, prices, strict=False))
        return server.serve("/shop", page(f"<ul>{rows}</ul>"), HTML)

    prices = ["1,400 €", "2,150 €", "3,300 €"]
    examples = [{"marks": {"title": FIRST[0], "price": prices[0]}}]
    crawler = add_crawler(serve(prices), examples=examples, types={"price": "price"}, language="de")
    before = {record["id"]: record["values"]["price"] for record in records(crawler)}
    serve([*prices, "1,999.50 €"])
    assert run(crawler).status == "ok"
    after = {record["id"]: record["values"]["price"] for record in records(crawler)}
    assert sorted((before[key], after[key]) for key in before)[0] == ("1.400 EUR", "1400 EUR")
