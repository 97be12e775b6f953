"""Which records a view lets in and until when, and their order."""

from datetime import UTC, datetime

import pytest

from crawlers.collections.filtering import ENDED, FILTERED, GONE, Admission, judge, sort_key
from crawlers.collections.view import CollectionColumn, CollectionView
from crawlers.values.comparing import FieldFilter
from tests.support.exports import NOW, record_of

UPCOMING = CollectionView(upcoming=True, sort="date")


def event(day, time=None, zone="UTC", **more):
    fields = {"date": ("date", day), "time": ("time", time)}
    return record_of(fields, timezone=zone, many=["date"] if "\n" in day else [], **more)


def at(moment):
    return datetime.fromisoformat(moment).replace(tzinfo=UTC)


def ordered(records, view):
    return sorted(records, key=lambda record: sort_key(record, view, NOW))


@pytest.mark.parametrize(
    ("record", "end"),
    [
        (event("2027-01-16"), "2027-01-17T00:00"),
        (event("2027-01-16", zone="Pacific/Auckland"), "2027-01-16T11:00"),
        (event("2027-01-16", "14:00", "America/Los_Angeles"), "2027-01-17T08:00"),
        (event("2027-01-16", "14:00-08:00"), "2027-01-17T08:00"),
        (event("2027-01-16", "14:00Z", "Europe/Oslo"), "2027-01-16T23:00"),
        (event("2027-01-16", "23:30"), "2027-01-17T02:30"),
        (event("2027-01-16", "14:00/16:00"), "2027-01-16T16:00"),
        (event("2027-01-16", "22:00/04:00"), "2027-01-17T04:00"),
        (event("2026-11-01/2027-03-28", zone="Europe/Oslo"), "2027-03-28T22:00"),
        (event("2026-12-01\n2027-01-16"), "2027-01-17T00:00"),
    ],
)
def test_an_event_is_upcoming_until_it_ends_in_its_own_zone(record, end):
    assert judge(record, UPCOMING, NOW) == Admission(until=at(end))
    assert judge(record, UPCOMING, at(end)) == Admission(ENDED)


def test_upcoming_leaves_out_what_is_gone_undated_or_only_published():
    assert judge(event("2027-01-16", state="gone"), UPCOMING, NOW) == Admission(GONE)
    assert judge(event("2027-01-16", state="gone"), CollectionView(), NOW) == Admission()
    assert judge(record_of({"title": "Gift vouchers"}), UPCOMING, NOW) == Admission(FILTERED)
    assert judge(record_of({"published": ("datetime", "2027-01-01T00:00Z")}), UPCOMING, NOW) == Admission(FILTERED)
    assert not judge(record_of({"published": ("datetime", "2027-01-16T20:00Z")}), UPCOMING, NOW).left_because


def test_an_event_must_reach_into_a_range_of_days():
    view = CollectionView(first_day="2027-01-17", last_day="2027-01-20")
    inside = [event("2027-01-20", "23:00"), event("2027-01-01/2027-02-01"), event("2027-01-02\n2027-01-17")]
    outside = [event("2027-01-16", "22:00/03:00"), event("2027-01-21"), event("2027-01-16\n2027-01-21")]
    assert {judge(record, view, NOW) for record in inside} == {Admission()}
    assert {judge(record, view, NOW) for record in outside} == {Admission(FILTERED)}


def test_the_days_around_today_let_each_date_in_and_out():
    record = event("2027-01-16\n2027-03-06")
    view = CollectionView(days_ahead=7, days_back=1)
    history = []
    admission = judge(record, view, NOW)
    while admission.until:
        history.append((admission.left_because, admission.until.date().isoformat()))
        admission = judge(record, view, admission.until)
    assert history == [(FILTERED, "2027-01-09"), ("", "2027-01-18"), (FILTERED, "2027-02-27"), ("", "2027-03-08")]


@pytest.mark.parametrize(
    ("view", "is_in"),
    [
        ({"words": "zoe lantern"}, True),
        ({"words": "zoe -jazz"}, False),
        ({"words": 'polka OR "cafe zoe"'}, True),
        ({"words": '"lanterns cafe"'}, False),
        ({"filters": (FieldFilter("genres", equals="JAZZ"), FieldFilter("price", highest="12.5"))}, True),
        ({"filters": (FieldFilter("price", lowest="100"),)}, False),
        ({"filters": (FieldFilter("genres", is_not="JAZZ"),)}, False),
        ({"filters": (FieldFilter("genres", is_not="jaz"), FieldFilter("absent", is_not="jazz"))}, True),
        ({"filters": (FieldFilter("absent", is_empty=True),)}, True),
        ({"statuses": ("scheduled",)}, False),
        ({"statuses": ("scheduled", "sold out")}, True),
    ],
)
def test_words_values_and_status_filter(view, is_in):
    fields = {"title": "The Lanterns", "venue": "Café Zoë", "genres": "Soul\nJazz", "price": ("price", "9 EUR")}
    record = record_of(fields, many=["genres"], status="sold out")
    assert judge(record, CollectionView(**view), NOW) == Admission("" if is_in else FILTERED)


def test_the_order_by_date_goes_by_the_next_start_across_zones():
    records = [
        event("1969-07-20"),
        event("2027-01-16"),
        event("2027-01-17", "08:00", "Pacific/Auckland"),
        event("2027-01-16", "20:30", "Europe/Oslo"),
        record_of({"Beginn": ("datetime", "2027-01-16T20:00")}),
        event("2026-12-01\n2027-02-01"),
    ]
    assert ordered(records[::-1], UPCOMING) == records
    assert sort_key(record_of({"title": "Gift vouchers"}), UPCOMING, NOW) is None


@pytest.mark.parametrize(
    ("type", "forms"),
    [
        ("number", ["-20", "-3.5", "0", "9", "9/12", "100"]),
        ("text", ["apple", "Éclair", "Hall 2", "hall 10", "“Zoo”", "東京"]),
        ("time", ["09:00", "09:00/10:00", "21:00"]),
    ],
)
def test_the_bytes_of_a_key_order_as_the_values_do(type, forms):
    records = [record_of({"size": (type, form)}) for form in forms]
    assert ordered(records[::-1], CollectionView(sort="size", columns=(CollectionColumn("size", type),))) == records
