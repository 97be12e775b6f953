from datetime import timedelta

import pytest

from crawlers.formats import read
from tests.support.calendars import NOW, URL, WEEKLY, calendar, moments, rows_in, when

FLOATING = "UID:q SUMMARY:Quiz DTSTART:20270305T200000"
SOUND = "UID:s SUMMARY:Sound DTSTART:20270401T100000"


@pytest.mark.parametrize("order", [1, -1])
def test_a_higher_sequence_supersedes_a_lower_one(order):
    events = [f"{FLOATING} SEQUENCE:9 RRULE:FREQ=DAILY", "UID:q SUMMARY:Quiz SEQUENCE:10 DTSTART:20270312T190000"]
    (row,) = rows_in(*events[::order])
    assert (row.guid, row.parts["date"]) == ("q", "2027-03-12")


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_changes_to_one_occurrence_the_higher_sequence_counts(order):
    changes = [f"UID:q RECURRENCE-ID:20270305T200000 SEQUENCE:{n} DTSTART:202703{n:02}T200000" for n in (9, 10)]
    assert moments(f"{FLOATING} RRULE:FREQ=DAILY;COUNT=1", *changes[::order]) == ["2027-03-10 20:00"]


def test_different_events_that_share_a_uid_all_stay_but_a_copy_does_not():
    later_copy = f"{FLOATING} DTSTAMP:20270201T000000Z STATUS:CANCELLED"
    rows = rows_in(later_copy, f"{FLOATING} DTSTAMP:20270101T000000Z", "UID:q SUMMARY:Film DTSTART:20270306")
    assert [(row.parts["title"], row.parts.get("status")) for row in rows] == [("Quiz", "cancelled"), ("Film", None)]


def test_a_change_to_this_and_future_occurrences_moves_and_renames_them_but_keeps_their_guids():
    series = f"{WEEKLY};COUNT=5 EXDATE:20270409T180000Z"
    change = """UID:q SUMMARY:Big~quiz RECURRENCE-ID;RANGE=THISANDFUTURE:20270326T190000Z
        DTSTART;TZID=Europe/Amsterdam:20270327T210000 DURATION:PT1H"""
    single = "UID:q SUMMARY:Final RECURRENCE-ID:20270416T180000Z DTSTART:20270418T120000Z"
    rows = rows_in(single, change, series)
    assert [row.guid for row in rows] == [row.guid for row in rows_in(series)]
    assert [f"{row.parts['title']} {when(row)}" for row in rows] == [
        "Quiz 2027-03-19 20:00+01:00",
        "Big quiz 2027-03-27 21:00+01:00 2027-03-27 22:00+01:00",
        "Big quiz 2027-04-03 21:00+02:00 2027-04-03 22:00+02:00",
        "Final 2027-04-18 12:00Z",
    ]


def test_this_and_future_occurrences_can_be_cancelled():
    change = "UID:q RECURRENCE-ID;RANGE=THISANDFUTURE:20270306T200000 STATUS:CANCELLED"
    rows = rows_in(f"{FLOATING} RRULE:FREQ=DAILY;COUNT=3", change)
    assert [(row.parts["title"], row.parts.get("status")) for row in rows] == [
        ("Quiz", None),
        *[("Quiz", "cancelled")] * 2,
    ]


def test_an_added_date_lasts_for_its_own_period():
    event = f"{FLOATING} DURATION:PT1H RDATE;VALUE=PERIOD:20270306T100000/20270306T160000,20270307T100000/PT3H"
    assert [moment[-5:] for moment in moments(event)] == ["21:00", "16:00", "13:00"]


def test_an_excluded_time_is_not_mistaken_for_the_same_time_in_utc():
    event = f"{WEEKLY};BYHOUR=20,21,22;COUNT=3 EXDATE;TZID=Europe/Amsterdam:20270319T210000"
    assert [row.parts["time"] for row in rows_in(event)] == ["20:00", "22:00"]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("FREQ=MINUTELY;INTERVAL=30;COUNT=3", ["05 20:00", "05 20:30", "05 21:00"]),
        ("FREQ=MINUTELY;INTERVAL=45;UNTIL=20270305T210000", ["05 20:00", "05 20:45"]),
        ("freq=daily;until=20270306;x-name=1;", ["05 20:00", "06 20:00"]),
        ("FREQ=DAILY;COUNT=2;UNTIL=99991231T235959Z;INTERVAL=0", ["05 20:00", "06 20:00"]),
        ("FREQ=WEEKLY;BYDAY=MO;COUNT=2", ["05 20:00", "08 20:00"]),
        ("FREQ=WEEKLY;BYDAY=MO,SA;BYSETPOS=1;COUNT=2", ["05 20:00", "08 20:00"]),
        ("FREQ=DAILY;COUNT=4 EXRULE:FREQ=WEEKLY;BYDAY=SA,SU", ["05 20:00", "08 20:00"]),
    ],
)
def test_an_unusual_rule_is_followed(rule, expected):
    assert moments(f"{FLOATING} RRULE:{rule}") == [f"2027-03-{moment}" for moment in expected]


@pytest.mark.parametrize(
    "dates",
    [
        "DTSTART:soon",
        "DTSTART:20270230",
        "DTSTART;=:20270304",
        "DTSTART:20270304 DURATION:long",
        "DTSTART:20270304 RRULE:FREQ=OFTEN",
        "DTSTART:20270304 RRULE:FREQ=WEEKLY;BYDAY=XX",
        "DTSTART:20270304 RRULE:FREQ=WEEKLY;BYDAY=MO\\nRRULE:BYDAY=TU",
        "DTSTART:20270304 RRULE:FREQ=MONTHLY;BYDAY=53MO",
        "DTSTART:20270304 RRULE:RSCALE=HEBREW;FREQ=YEARLY",
        "DTSTART:20270304 RRULE:FREQ=DAILY EXDATE:never",
        "DTSTART:20270304 RECURRENCE-ID:then",
        "DTSTART:20270304T090000 RRULE:FREQ=SECONDLY",
        "DTSTART:20270304T090000 RRULE:FREQ=MINUTELY",
        "DTSTART:19000101T090000 RRULE:FREQ=HOURLY;COUNT=999999999",
    ],
)
def test_an_event_that_cannot_be_read_is_one_row_in_doubt_among_the_others(dates):
    quiz, sound = rows_in(f"UID:q SUMMARY:Quiz {dates}", SOUND)
    assert (quiz.parts["title"], sound.parts["title"], sound.doubt) == ("Quiz", "Sound", "")
    assert "The calendar has this event, but" in quiz.doubt


@pytest.mark.parametrize("lost", [b"BEGIN:VEVENT\r\n", b"END:VEVENT\r\n"])
def test_an_event_that_lacks_its_first_or_last_line_is_in_doubt(lost):
    rows = read(calendar(FLOATING, SOUND).replace(lost, b"", 1), URL).rows
    assert [(row.parts["title"], bool(row.doubt)) for row in rows] == [("Quiz", True), ("Sound", False)]


def test_lines_of_a_description_that_look_like_properties_do_no_harm():
    (row,) = rows_in(f"{FLOATING} DESCRIPTION:Times Begin:~20:00 End:~22:00 LOCATION:Mill")
    assert (row.parts["location"], row.doubt) == ("Mill", "")


@pytest.mark.parametrize(
    ("event", "expires"),
    [
        (WEEKLY, True),
        (f"{WEEKLY};COUNT=80", True),
        (f"{WEEKLY};UNTIL=20300101", True),
        (f"{FLOATING} RDATE:20290101T200000", True),
        ("DTSTART:20290101 RRULE:FREQ=DAILY;COUNT=2", True),
        (f"{WEEKLY};COUNT=8", False),
        (f"{WEEKLY};UNTIL=20270601", False),
        ("DTSTART:20290101", False),
    ],
)
def test_a_calendar_with_occurrences_past_the_window_is_valid_for_a_day(event, expires):
    document = read(calendar(event), URL, fetched_at=NOW + timedelta(hours=9))
    assert document.valid_until == (NOW + timedelta(days=1) if expires else None)
