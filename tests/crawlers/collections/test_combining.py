"""One record of several: who gives each field, its status, and what counts as a disagreement."""

from dataclasses import replace
from datetime import timedelta

import pytest

from crawlers.collections.columns import SourceFields, propose_columns
from crawlers.collections.combining import GroupMember, combine
from crawlers.collections.lining_up import line_up, placements_of
from crawlers.exports.events import span_of
from crawlers.exports.status import status_of
from crawlers.merging.profiles import ProfileSource, profile_of, revised
from tests.support.exports import NOW, record_of

TYPES = {"date": "date", "time": "time", "doors": "time", "end": "time", "price": "price", "published": "date"}
USUAL = {"title": "The Lanterns", "date": "2027-01-16", "time": "20:00", "venue": "Main Hall"}


def member(crawler, state="listed", timezone="Europe/Oslo", link=None, **changes):
    given = {name: value for name, value in (USUAL | changes).items() if value}
    fields = {name: (TYPES[name], value) if name in TYPES else value for name, value in given.items()}
    record = record_of(fields, link, state, crawler=crawler, timezone=timezone)
    source = SourceFields(1, record.types)
    record = line_up(record, placements_of(source, propose_columns([source])))
    return GroupMember(record, profile_of(record, ProfileSource(1, crawler)))


def changed(before, hours=1, **changes):
    after = member(before.record.crawler, **changes)
    return replace(after, profile=revised(before.profile, after.profile, NOW + timedelta(hours=hours)))


def when(*members):
    record = combine(members)
    return " ".join(record.text[name] for name in ("date", "doors", "time", "end") if name in record.text)


def disputed(*members):
    return [(each.field, each.crawler, each.text) for each in combine(members).disagreements]


def test_each_field_comes_from_the_first_listed_source_that_has_it():
    gone = member("a", "gone", link="https://a.example/1", title="Old", genre="Folk", price="9")
    record = combine([gone, member("b", price="12"), member("c", link="https://c.example/1", title="LANTERNS")])
    assert record.text == USUAL | {"price": "12", "genre": "Folk"}
    assert (record.state, record.link) == ("listed", "https://c.example/1")
    assert [source.crawler for source in record.sources] == ["b", "c", "a"]
    assert not record.disagreements


def test_nothing_is_taken_from_a_record_that_a_person_withdrew():
    record = combine([member("a", "withdrawn", genre="Wrong"), member("b")])
    assert (record.text, len(record.sources), record.status) == (USUAL, 1, None)


def test_another_source_adds_to_the_moment_only_if_it_agrees_with_it():
    assert when(member("a", time=None), member("b", end="22:00")) == "2027-01-16 20:00 22:00"
    assert when(member("a"), member("b", doors="19:00")) == "2027-01-16 19:00 20:00"
    assert when(member("a", time=None), member("b", date="2027-01-17")) == "2027-01-16"
    assert when(member("a"), member("b", time="14:00", end="16:00")) == "2027-01-16 20:00"
    assert when(member("a", time="20:00/23:00"), member("b", end="22:00")) == "2027-01-16 20:00/23:00"
    assert when(member("a", date=None, time="19:00"), member("b")) == "2027-01-16 20:00"


def test_a_time_keeps_the_zone_of_its_source():
    timed = member("b", timezone="America/Lima")
    assert span_of(combine([member("a", time=None), timed])) == span_of(timed.record)


def test_an_address_is_not_put_with_another_venue():
    assert "address" in combine([member("a"), member("b", address="1 Quay")]).text
    assert "address" not in combine([member("a"), member("b", venue="Boathouse", address="1 Quay")]).text


@pytest.mark.parametrize(("hours", "status"), [(1, None), (-1, "cancelled")])
def test_a_cancellation_ends_when_a_source_afterwards_gives_a_new_date(hours, status):
    cancelled = member("a", title="CANCELLED: The Lanterns")
    cancelled = replace(cancelled, record=replace(cancelled.record, updated=NOW))
    record = combine([cancelled, changed(member("b"), hours, date="2027-01-23")])
    assert (record.values["date"], record.status) == ("2027-01-23", status)


def test_another_hour_on_the_old_day_does_not_undo_a_move():
    assert when(changed(member("a"), 2, time="20:15"), changed(member("b"), 1, date="2027-01-23")) == "2027-01-23 20:00"


def test_the_record_follows_a_move_whichever_source_made_it():
    moved = changed(member("b"), date="2027-01-23")
    assert when(member("a", time="19:30", end="22:00"), moved) == "2027-01-23 20:00"
    assert disputed(member("a"), moved) == [("date", "a", "2027-01-16")]
    assert when(member("a", time=None), moved) == "2027-01-23 20:00"
    assert when(member("a"), changed(member("b"), time="22:00")) == "2027-01-16 22:00"
    assert combine([member("a"), changed(member("b"), venue="Boathouse")]).text["venue"] == "Boathouse"


def test_the_latest_move_counts():
    followed = changed(member("a"), hours=2, date="2027-01-23")
    moved_back = changed(changed(member("b"), date="2027-01-23"), hours=3)
    assert when(followed, moved_back) == "2027-01-16 20:00"


def test_a_source_that_comes_nearer_to_the_preferred_one_does_not_overrule_it():
    assert when(member("a"), changed(member("b", time="18:00"), time="19:30")) == "2027-01-16 20:00"


@pytest.mark.parametrize(
    ("said", "status", "in_calendar"),
    [
        ({"title": "ABGESAGT: The Lanterns"}, "cancelled", "CANCELLED"),
        ({"title": "The Lanterns SOLD OUT"}, "sold out", "CONFIRMED"),
        ({"status": "uitgesteld"}, "postponed", "TENTATIVE"),
        ({"soldOut": "true", "cancelled": "false"}, "sold out", "CONFIRMED"),
        ({"status": "tentative"}, "unconfirmed", "TENTATIVE"),
        ({"description": "This show has been cancelled. Refunds follow."}, "cancelled", "CANCELLED"),
        ({"description": "Refunds if cancelled."}, None, "CONFIRMED"),
        ({"title": "The Sold Out Tour"}, None, "CONFIRMED"),
    ],
)
def test_the_status_that_any_source_states_counts(said, status, in_calendar):
    record = combine([member("a", status="confirmed"), member("b", **said)])
    assert (record.status, status_of(record, span_of(record))) == (status, in_calendar)
    assert (record.text.get("status") == "confirmed") == (status is None)


def test_a_cancellation_outlasts_its_row_unless_that_source_lists_the_show_anew():
    dropped = member("a", "gone", status="cancelled")
    assert combine([dropped, member("b")]).status == "cancelled"
    assert combine([dropped, member("a")]).status is None
    assert combine([member("a", "gone", status="sold out"), member("b")]).status is None
    assert combine([replace(member("a", "withdrawn"), is_called_off=True), member("b")]).status == "cancelled"


def test_a_postponement_ends_when_another_source_has_the_new_date():
    record = combine([member("a", status="postponed"), member("b", date="2027-03-06")])
    assert (record.status, record.text["date"], record.text.get("status")) == (None, "2027-03-06", None)


def test_a_story_about_a_cancellation_has_no_status_and_no_disagreements():
    story = {"date": None, "time": None, "venue": None, "published": "2026-12-30"}
    record = combine([member("a", title="Council Meeting Cancelled", **story), member("b", title="No vote", **story)])
    assert (record.status, record.disagreements) == (None, [])


@pytest.mark.parametrize(
    ("name", "one", "other", "is_real"),
    [
        ("title", "The Lanterns + support", "LANTERNS: Winter Tour", False),
        ("title", "Mø & Co", "MO and CO", False),
        ("title", "The Lanterns", "Copper Wire", True),
        ("venue", "Grote Zaal", "Gr. Zaal", False),
        ("venue", "Café Zoë", "Cafe Zoe, Ghent", False),
        ("venue", "Grote Zaal", "Kleine Zaal", True),
        ("venue", "Studio 1", "Studio 2", True),
        ("time", "20:00", "20:00:00/22:00", False),
        ("time", "20:00", "19:00Z", False),
        ("time", "20:00", "20:30", True),
        ("price", "15 EUR", "15.00", False),
        ("price", "15 EUR", "15 EUR/25 EUR", False),
        ("price", "15 EUR", "18 EUR", True),
        ("price", "15 EUR", "15 GBP", True),
        ("description", "Folk from Bergen", "A night of songs", False),
        ("genre", "Folk", "Live music", False),
        ("status", "confirmed", "scheduled", False),
        ("age", "16+", "18+", True),
    ],
)
def test_only_a_real_difference_is_a_disagreement(name, one, other, is_real):
    expected = [(name, "b", other)] if is_real else []
    assert disputed(member("a", **{name: one}), member("b", **{name: other}), member("c", **{name: None})) == expected
