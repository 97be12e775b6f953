"""The page of records: its order, sorting, filters and pictures."""

import pytest
from lxml import html

from tests.support.crawlers import add_crawler, fresh, in_exported_order, run
from tests.support.feeds import Feed
from tests.support.processes import wait_until
from tests.support.theatre import Theatre
from tests.support.venue import CARD, EXAMPLE, SHOWS, Venue
from webapp.models import Record
from webapp.services.crawlers import corrections
from webapp.services.exports import exports, selection
from webapp.services.exports.selection import RecordQuery

pytestmark = [pytest.mark.database, pytest.mark.django_db]

GIF = b"GIF89a" + bytes(100)
PRICED = [
    "9 Feb 2027 - zither night - €100",
    "16 Jan 2027 - Écho - €9.50",
    "2 Apr 2027 - Alto",
    "1 Dec 2026 - Fado - €12",
]
PRICE = 'price "net".0'


@pytest.fixture
def priced(server):
    examples = [
        {"marks": {"date": "9 Feb 2027", "title": "zither night", PRICE: "€100"}},
        {"marks": {"date": "2 Apr 2027", "title": "Alto"}},
    ]
    return add_crawler(Feed(server, PRICED), examples=examples, types={"date": "date", PRICE: "price"})


def page_of(editor, crawler, query=None):
    return html.fromstring(editor.get(crawler.get_absolute_url(), query).text)


def shown(editor, crawler, query=None):
    return page_of(editor, crawler, query).xpath("//td[@data-field='title']/@data-text")


def test_records_stand_in_the_sources_order_whenever_they_were_found(server, editor):
    venue = Venue(server, SHOWS[1:6], per_page=2)
    crawler = add_crawler(venue.url, examples=[{"marks": {"title": SHOWS[1][2], "date": SHOWS[1][0]}}], next=True)
    cursor = exports.select(crawler).cursor
    venue.show([SHOWS[0], *SHOWS[2:]], per_page=2)
    run(crawler)
    listed = [show[2] for show in (SHOWS[0], *SHOWS[2:])]
    assert shown(editor, crawler) == [*listed, SHOWS[1][2]]
    assert shown(editor, crawler, {"state": "gone"}) == [SHOWS[1][2]]
    assert [record["text"]["title"] for record in in_exported_order(crawler)] == [SHOWS[1][2], *listed]
    changed = exports.page_of_records(crawler, cursor, 0, 10).records
    assert [record.text["title"] for record in changed] == [SHOWS[1][2], SHOWS[0][2], SHOWS[6][2]]
    in_order = selection.select_records(fresh(crawler), RecordQuery())
    assert [*in_order[:4], *in_order[4:8]] == list(in_order)


def test_the_dates_of_one_row_stand_at_its_place(server, editor):
    theatre = Theatre(server, True)
    crawler = add_crawler(theatre)
    plays = list(dict.fromkeys(shown(editor, crawler)))
    theatre.plays = dict(reversed(theatre.plays.items()))
    theatre.publish()
    run(crawler)
    assert list(dict.fromkeys(shown(editor, crawler))) == plays[::-1]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ({"sort": "date"}, "Fado,Écho,zither night,Alto"),
        ({"sort": "title"}, "Alto,Écho,Fado,zither night"),
        ({"sort": PRICE}, "Écho,Fado,zither night,Alto"),
        ({"sort": PRICE, "order": "descending"}, "zither night,Fado,Écho,Alto"),
        ({"sort": "_first_seen", "from._first_seen": "2020-01-01"}, "zither night,Écho,Alto,Fado"),
        ({"to._first_seen": "2020-01-01"}, ""),
        ({"contains.title": "ECH"}, "Écho"),
        ({"is.title": "alto"}, "Alto"),
        ({f"empty.{PRICE}": "yes"}, "Alto"),
        ({"from.date": "2027-01-16", f"to.{PRICE}": "1e2", "sort": "date"}, "Écho,zither night"),
    ],
)
def test_the_address_sorts_and_filters(priced, editor, query, titles):
    assert ",".join(shown(editor, priced, query)) == titles


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"sort": "hall"}, "There is no field named “hall”"),
        ({"is.<b>": "x"}, "There is no field named “<b>”"),
        ({"from.date": "31 Feb"}, "“31 Feb” is not a date like 2027-01-16"),
        ({f"to.{PRICE}": "NaN"}, "is not a number"),
        ({"to.title": "5"}, "holds no dates or numbers"),
    ],
)
def test_what_cannot_be_understood_is_left_out_with_a_word(priced, editor, query, said):
    assert said in page_of(editor, priced, query).text_content()
    assert len(shown(editor, priced, query)) == len(PRICED)


def test_a_correction_counts_at_once_although_selections_are_remembered(priced, editor):
    assert shown(editor, priced, {"sort": "date"})[0] == "Fado"
    alto = Record.objects.order_by("pk")[2]
    corrections.correct(alto, {"date": ("1 Jan 2020", "2020-01-01")})
    assert shown(editor, priced, {"sort": "date"})[0] == "Alto"
    assert shown(editor, priced, {"state": "corrected"}) == ["Alto"]
    corrections.set_withdrawn(alto, True)
    assert "Alto" not in shown(editor, priced, {"sort": "date"}) + shown(editor, priced)
    assert shown(editor, priced, {"state": "withdrawn"}) == ["Alto"]


@pytest.mark.django_db(transaction=True)
def test_pictures_are_fetched_through_the_guard_and_with_the_sources_key(server, other_server, editor, settings):
    venue = Venue(server)
    venue.show(SHOWS[:3], card=CARD.replace("<h3>", '<img src="/pictures/{slug}.gif"><h3>'))
    server.serve("/pictures/thepaperlanterns.gif", GIF)
    server.route(
        "/pictures/quizafternoon.gif",
        lambda exchange: exchange.respond(status=302, headers={"Location": other_server.serve("/private.gif", GIF)}),
    )
    settings.PRIVATE_HOSTS = [server.url().split("/")[2]]
    crawler = add_crawler(venue.url, examples=[EXAMPLE], request={"headers": {"X-Api-Key": "hunter2"}})
    page = page_of(editor, crawler)
    assert all(address.startswith("/") for address in page.xpath("//img/@src"))
    served, refused, _ = page.xpath("//td//img/@src")
    wait_until(lambda: 202 not in (editor.get(served).status_code, editor.get(refused).status_code))
    assert (editor.get(served).content, editor.get(refused).status_code, other_server.paths) == (GIF, 204, [])
    [asked] = [request for request in server.requests if "lanterns.gif" in request.path]
    assert (asked.headers["X-Api-Key"], asked.headers.get("Referer")) == ("hunter2", None)
