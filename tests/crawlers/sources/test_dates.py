"""Dates that move with the calendar, and how they are found in what was pasted."""

from datetime import date

import pytest

from crawlers.source_definition import parse_request
from crawlers.sources import Source, clean_address
from crawlers.sources.date_offers import offer_dates
from crawlers.sources.dates import month_starts

SITE = "https://venue.test"
TODAY = date(2031, 3, 5)
LATER = date(2031, 12, 31)


def test_placeholders_survive_the_cleaning_of_an_address_and_other_braces_are_escaped():
    url = clean_address("venue.test/{year}/{month}?to={day+7d:short}&f={other}&q=%7Bday%7D")
    assert url == f"{SITE}/{{year}}/{{month}}?to={{day+7d:short}}&f=%7Bother%7D&q=%7Bday%7D"
    assert Source(url).on(TODAY).url == f"{SITE}/2031/03?to=12&f=%7Bother%7D&q=%7Bday%7D"


def test_dates_are_filled_into_json_a_form_and_headers():
    given = {"json": {"m": "{month:number}", "d": "{year}-{month}-{day}"}, "headers": {"X-Day": "{day}"}}
    request = parse_request(given).on(TODAY)
    assert (request.json, request.header("x-day")) == ({"m": 3, "d": "2031-03-05"}, "05")
    form = parse_request({"form": {"to": "{day+1d}/{month}", "in": "{month:Name:de}"}})
    assert form.with_form(form.form).on(TODAY).body == "to=06%2F03&in=M%C3%A4rz"


def test_later_months_start_on_their_first_day():
    assert month_starts(date(2031, 12, 31), 3) == [date(2031, 12, 31), date(2032, 1, 1), date(2032, 2, 1)]


@pytest.mark.parametrize(
    ("pasted", "period", "later"),
    [
        ("/agenda/2031/03/", "month", "/agenda/2031/12/"),
        ("/agenda/2031/3", "month", "/agenda/2031/12"),
        ("/spielplan?monat=03.2031", "month", "/spielplan?monat=12.2031"),
        ("/cal?m=203103", "month", "/cal?m=203112"),
        ("/?jaar=2031&maand=3&zaal=3", "month", "/?jaar=2031&maand=12&zaal=3"),
        ("/?tx_cal%5Bmonth%5D=03&tx_cal%5Byear%5D=2031", "month", "/?tx_cal%5Bmonth%5D=12&tx_cal%5Byear%5D=2031"),
        ("/year/2031/month/3/day/5", "day", "/year/2031/month/12/day/31"),
        ("/whats-on/march-2031", "month", "/whats-on/december-2031"),
        ("/?date=2031-03-01", "month", "/?date=2031-12-01"),
        ("/?from=2031-03-01&to=2031-03-31", "month", "/?from=2031-12-01&to=2031-12-31"),
        ("/?from=2031-03-01T00:00&to=2031-04-01T00:00", "month", "/?from=2031-12-01T00:00&to=2032-01-01T00:00"),
        ("/?von=05.03.2031&bis=19.03.2031", "day", "/?von=31.12.2031&bis=14.01.2032"),
        ("/?start=2%2F3%2F2031&end=3%2F5%2F2031", "day", "/?start=12%2F1%2F2031&end=12%2F31%2F2031"),
        ("/?start=2031-02-23&end=2031-04-06", "day", "/?start=2031-12-21&end=2032-02-01"),
        ("/?from=20310305&to=20991231", "day", "/?from=20311231&to=20991231"),
        ("/?from=2031-01-01&to=2031-12-31", "year", "/?from=2031-01-01&to=2031-12-31"),
        ("/?min=2030&max=2031&month=0", "year", "/?min=2030&max=2031&month=0"),
        ("/?y=2031&docketMonth=1&opinionMonth=3", "month", "/?y=2031&docketMonth=1&opinionMonth=12"),
        ("/opinions2031.htm", "year", "/opinions2031.htm"),
    ],
)
def test_a_date_in_an_address_is_offered_and_moves_on(pasted, period, later):
    offer = offer_dates(Source(SITE + pasted), TODAY)
    assert (offer.period, offer.source.months) == (period, 3 if period == "month" else 1)
    assert (offer.source.on(TODAY).url, offer.source.on(LATER).url) == (SITE + pasted, SITE + later)
    assert offer.source.on(date(2035, 6, 6)).url != SITE + later


@pytest.mark.parametrize(
    "pasted",
    [
        "/agenda",
        "/agenda/2031/02",
        "/agenda/april-2031",
        "/news/2031/03/02/a-story",
        "/?year=2031&month=7",
        "/season/2030-2031",
        "/show?id=2031",
        "/feed?key=a7f2031b9c04d1e8f3",
        "/list/12031",
        "/{year}/03/2031",
    ],
)
def test_other_numbers_are_left_alone(pasted):
    assert offer_dates(Source("https://2031.venue.test:2031" + pasted), TODAY) is None


@pytest.mark.parametrize(
    ("given", "later"),
    [
        ({"json": {"year": 2031, "month": 3, "size": 3}}, '{"year":2031,"month":12,"size":3}'),
        ({"json": {"Year": "2031", "Month": "3"}}, '{"Year":"2031","Month":"12"}'),
        ({"json": {"query": '{shows(from:"2031-03-05"){id}}'}}, '{"query":"{shows(from:\\"2031-12-31\\"){id}}"}'),
        ({"form": {"ctl00$ddlYear": "2031", "ctl00$ddlMonth": "3"}}, "ctl00%24ddlYear=2031&ctl00%24ddlMonth=12"),
    ],
)
def test_a_date_in_a_body_is_offered(given, later):
    assert offer_dates(Source(f"{SITE}/", parse_request(given)), TODAY).source.on(LATER).request.body == later


def test_the_pages_language_decides_what_could_be_read_in_two_ways():
    def later(pasted, language):
        return offer_dates(Source(SITE + pasted), date(2031, 3, 3), language).source.on(date(2031, 5, 20)).url

    assert later("/?d=03/03/2031", "en-US").endswith("05/20/2031")
    assert later("/?d=03/03/2031", "en-GB").endswith("20/05/2031")
    assert later("/2031/maart", "nl-BE").endswith("/2031/mei")
