"""Prices, variants, things on offer and schedules in schema.org data."""

import json
from datetime import UTC, datetime

import pytest

from crawlers.formats import read
from tests.crawlers.formats.samples import URL

NOW = datetime(2031, 3, 12, 9, tzinfo=UTC)  # a Wednesday


def document_of(*nodes):
    return read(f'<p>Shop<script type="application/ld+json">{json.dumps(nodes)}</script>'.encode(), URL, None, NOW)


def listing(*nodes):
    return [(row.parts["title"], row.parts.get("price")) for row in document_of(*nodes).rows]


def offer(price, **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "EUR", **more}


def product(name, offers=None, **more):
    return {"@type": "Product", "name": name, "offers": offers, **more}


def specified(*specifications, **more):
    return {"priceCurrency": "EUR", "priceSpecification": specifications, **more}


@pytest.mark.parametrize(
    "other",
    [
        {"priceType": "https://schema.org/ListPrice"},
        {"priceType": "http://schema.org/StrikethroughPrice"},
        {"priceType": {"@id": "schema:MSRP"}},
        {"priceType": "list price"},
        {"priceType": "SRP"},
        {"validForMemberTier": {"@id": "#gold"}},
        {"referenceQuantity": {"value": 1, "unitCode": "KGM"}},
        {"@type": "DeliveryChargeSpecification"},
    ],
)
def test_a_price_that_is_not_the_one_to_pay_makes_no_range(other):
    for offers in (
        specified({"price": 60, **other}, {"price": 48}),
        specified({"price": 60, **other}, price=48),
        [offer(60, **other), offer(48)],
        {"@type": "AggregateOffer", "offers": [specified({"price": 60, **other}, {"price": 48})]},
    ):
        assert listing(product("Kettle", offers)) == [("Kettle", "48 EUR")]


@pytest.mark.parametrize(
    ("offers", "price"),
    [
        (specified({"price": 60}, {"price": 48, "priceType": "SalePrice"}), "48 EUR"),
        (specified({"price": 48, "priceType": "SalePrice"}, price=60), "48 EUR"),
        (specified({"price": 60, "priceType": "ListPrice"}), "60 EUR"),
        (specified({"price": 60, "priceType": "StrikethroughPrice"}), None),
        (specified({"price": 90, "priceType": "ListPrice"}, lowPrice=40, highPrice=50), "40 EUR - 50 EUR"),
        ([offer(30), specified({"price": 48, "priceType": "SalePrice"})], "30 EUR - 48 EUR"),
        ([offer("9,50"), offer(12)], "9.50 EUR - 12 EUR"),
    ],
)
def test_each_offer_gives_its_current_price(offers, price):
    assert listing(product("Kettle", offers)) == [("Kettle", price)]


def test_a_price_may_stand_on_the_thing_itself():
    assert listing(product("Kettle", price=48, priceCurrency="EUR")) == [("Kettle", "48 EUR")]


def test_variants_replace_their_group_and_take_what_they_lack_from_it():
    variants = [
        {"@type": "Product", "color": "Red", "size": {"name": "M"}, "offers": offer(20, url="/cap?red")},
        product("Cap", offer(22), color="Blue"),
        product("Winter cap", offer(25)),
        {"url": "/cap-for-children"},
    ]
    group = {"@type": "ProductGroup", "name": "Cap", "url": "/cap", "brand": "Nord", "hasVariant": variants}
    assert listing(group) == [("Cap, Red, M", "20 EUR"), ("Cap, Blue", "22 EUR"), ("Winter cap", "25 EUR")]
    rows = document_of(group).rows
    assert [(row.link[-4:], row.parts["brand"]) for row in rows[:2]] == [("?red", "Nord"), ("/cap", "Nord")]


@pytest.mark.parametrize("tie", [{"isVariantOf": {"@id": "#cap"}}, {"inProductGroupWithID": "C1"}])
def test_variants_may_name_their_group(tie):
    group = {"@type": "ProductGroup", "@id": "#cap", "productGroupID": "C1", "name": "Cap"}
    assert listing(group, product("Cap", offer(20), **tie), product("Cap", offer(22), **tie)) == [
        ("Cap", "20 EUR"),
        ("Cap", "22 EUR"),
    ]


def test_a_group_whose_variants_are_elsewhere_is_a_record_itself():
    group = {"@type": "ProductGroup", "name": "Cap", "offers": offer(20), "hasVariant": [{"url": "/red"}]}
    assert listing(group) == [("Cap", "20 EUR")]


OFFERS = [
    offer(15, itemOffered={"@type": "Service", "name": "Trim"}),
    offer(8, itemOffered={"@type": "Product", "name": "Wax"}),
    offer(30, name="Colour", itemOffered={"@type": "Service"}),
    offer(5, itemOffered="Wash"),
    offer(40, name="Day pass"),
]


@pytest.mark.parametrize(
    "nodes",
    [
        OFFERS,
        [{"@type": "HairSalon", "name": "Snip", "makesOffer": OFFERS}],
        [{"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "item": each} for each in OFFERS]}],
        [{"@type": "Store", "hasOfferCatalog": {"itemListElement": [{"name": "Hair", "itemListElement": OFFERS}]}}],
    ],
)
def test_what_is_on_offer_is_a_record_with_the_offer_s_price(nodes):
    assert listing(*nodes) == [
        ("Trim", "15 EUR"),
        ("Wax", "8 EUR"),
        ("Colour", "30 EUR"),
        ("Wash", "5 EUR"),
        ("Day pass", "40 EUR"),
    ]


def test_a_page_s_offers_and_references_to_what_they_offer_are_followed():
    page = {"@type": "WebPage", "offers": {"@type": "AggregateOffer", "offers": [offer(8, itemOffered={"@id": "#w"})]}}
    assert listing({"@type": "Product", "@id": "#w", "name": "Wax"}, page) == [("Wax", "8 EUR")]


def test_tickets_services_and_variants_do_not_outnumber_a_page_s_events():
    events = [{"@type": "Event", "name": name, "offers": {"@id": "#ticket"}} for name in ("Quiz", "Choir")]
    ticket = offer(5, name="Standing") | {"@id": "#ticket"}
    group = {"@type": "ProductGroup", "name": "Cap", "hasVariant": [product(size, offer(9)) for size in "SML"]}
    venue = {"@type": "Organization", "makesOffer": [OFFERS[0], *OFFERS[2:]]}
    assert listing(ticket, group, venue, *events) == [("Quiz", "5 EUR"), ("Choir", "5 EUR")]


def scheduled(schedule, **event):
    return document_of({"@type": "Event", "@id": "#yoga", "name": "Yoga", "eventSchedule": schedule, **event})


SPRING = {"startDate": "2031-03-01", "endDate": "2031-04-15"}


@pytest.mark.parametrize(
    ("schedule", "days"),
    [
        ({"repeatFrequency": "P2W", "byDay": "https://schema.org/Tuesday"}, "03-11 03-25 04-08"),
        ({"repeatFrequency": "P14D"}, "03-01 03-15 03-29 04-12"),
        (
            {"repeatFrequency": "Weekly", "byDay": ["Mo", {"@id": "schema:Friday"}], "repeatCount": 3},
            "03-03 03-07 03-10",
        ),
        ({"byDay": "SU", "exceptDate": ["2031-03-09", "2031-03-30", "2031-04-06"]}, "03-02 03-16 03-23 04-13"),
        ({"repeatFrequency": "P1M", "byMonthDay": [1, 15], "byMonth": 4}, "04-01 04-15"),
        ({"repeatFrequency": "P1M", "byDay": "Monday", "byMonthWeek": [1, 3]}, "03-03 03-17 04-07"),
        ({"byDay": "-1FR"}, "03-28"),
        ({}, "03-01"),
    ],
)
def test_a_schedule_gives_a_record_for_each_day(schedule, days):
    document = scheduled(SPRING | schedule)
    assert " ".join(row.parts["date"][5:] for row in document.rows) == days
    assert len({row.guid for row in document.rows}) == len(document.rows)
    assert document.valid_until is None


def test_a_schedule_s_times_are_on_the_clock_of_its_zone():
    schedule = {"byDay": "Saturday", "startTime": "22:30:00", "endTime": "01:00", "scheduleTimezone": "Europe/Madrid"}
    schedule |= {"startDate": "2031-03-20", "endDate": "2031-04-05", "exceptDate": "2031-03-29T21:30:00Z"}
    first, last = scheduled(schedule).rows
    assert [first.parts[name] for name in ("time", "end date", "end time")] == ["22:30", "2031-03-23", "01:00"]
    assert (first.offsets["time"], last.offsets["time"], last.parts["date"]) == ("+01:00", "+02:00", "2031-04-05")


def test_several_schedules_and_times_come_in_order():
    once = {"startDate": "2031-03-14", "startTime": ["18:00", "10:00"], "duration": "PT1H30M"}
    rows = scheduled([once | {"startDate": "2031-03-20", "startTime": "09:00"}, once]).rows
    assert [row.parts["end time"] for row in rows] == ["11:30", "19:30", "10:30"]


def test_an_endless_schedule_is_listed_for_a_year_and_read_again_the_next_day():
    document = scheduled({"repeatFrequency": "P1W", "byDay": "Thursday", "startTime": "19:00"})
    assert (document.rows[0].parts["date"], len(document.rows)) == ("2031-03-13", 53)
    assert document.valid_until == datetime(2031, 3, 13, tzinfo=UTC)


def test_the_event_s_own_date_starts_its_schedule_and_keeps_its_guid():
    rows = scheduled({"repeatFrequency": "P1W"}, startDate="2031-03-14T20:00", endDate="2031-03-21T22:00").rows
    assert [(row.guid, row.parts["time"]) for row in rows] == [("#yoga", "20:00"), ("#yoga/2031-03-21T20:00", "20:00")]


@pytest.mark.parametrize(
    "schedule",
    [
        {"repeatFrequency": "P2W", "byDay": "Monday"},
        SPRING | {"repeatFrequency": "now and then"},
        SPRING | {"repeatFrequency": "P1M", "byDay": "Monday"},
        SPRING | {"byDay": "PublicHolidays"},
        SPRING | {"byDay": "Monday", "exceptDate": "Easter"},
        SPRING | {"byDay": "Monday", "startTime": "evening"},
        SPRING | {"byMonthDay": "9" * 5000},
        {"startDate": "2031-03-01", "repeatFrequency": "PT1M"},
        {},
    ],
)
def test_a_schedule_that_cannot_be_followed_waits_for_a_person(schedule):
    [row] = scheduled(schedule | {"@type": "Schedule"}).rows
    assert "the way it repeats cannot be read" in row.doubt
