from datetime import timedelta

import pytest
from dateutil.rrule import rrulestr

from crawlers.formats import UnreadableDocument, limits, read
from tests.support.calendars import NOW, URL, WEEKLY, calendar, moments, rows_in


def test_an_event_gives_a_row_with_typed_fields():
    event = r"""UID:1 SUMMARY:Soup\,~bread DTSTART:20270304T183000 LOCATION:Mill\nQuay STATUS:CANCELLED URL:/soup
        BEGIN:VALARM DESCRIPTION:Ring END:VALARM DESCRIPTION:One\nTwo\;~<b>three</b> ATTACH;FMTTYPE=image/png:/s.png"""
    document = read(calendar(event, head="X-WR-CALNAME:Kitchen"), URL)
    (row,) = document.rows
    assert list(row.parts.values()) == [
        "Soup, bread",
        "2027-03-04",
        "18:30",
        "Mill, Quay",
        "cancelled",
        "One\nTwo; three",
    ]
    assert list(document.fields.items())[:3] == [("title", "text"), ("date", "date"), ("time", "time")]
    assert (row.guid, row.link, row.image) == ("1", "https://example.org/soup", "https://example.org/s.png")
    assert document.title == "Kitchen"


def test_a_fold_may_split_a_character():
    assert read(calendar("SUMMARY:Café").replace(b"\xc3", b"\xc3\r\n "), URL).rows[0].parts == {"title": "Café"}


@pytest.mark.parametrize(
    ("event", "head", "expected"),
    [
        ("DTSTART:20270304T233000Z", "", "2027-03-04 23:30Z"),
        ("DTSTART:20270304T233000Z", "X-WR-TIMEZONE:Europe/Paris", "2027-03-05 00:30+01:00"),
        ("DTSTART;TZID=Asia/Tokyo:20270304T090000", "X-WR-TIMEZONE:Europe/Paris", "2027-03-04 09:00+09:00"),
        ("DTSTART;TZID=../Nowhere:20270304T090000 DURATION:PT1H", "", "2027-03-04 09:00 2027-03-04 10:00"),
        (
            "DTSTART;TZID=Tokyo~Standard~Time:20270304T090000 DTEND:20270304T010000Z",
            "",
            "2027-03-04 09:00+09:00 2027-03-04 10:00+09:00",
        ),
        (
            "DTSTART;TZID=Europe/Paris:20270327T230000 DURATION:PT5H",
            "",
            "2027-03-27 23:00+01:00 2027-03-28 05:00+02:00",
        ),
        ("DTSTART;VALUE=DATE:20270304 DTEND;VALUE=DATE:20270305", "", "2027-03-04"),
        ("DTSTART;VALUE=DATE:20270304 DTEND;VALUE=DATE:20270307", "", "2027-03-04 2027-03-06"),
    ],
)
def test_times_are_those_on_the_clock_at_the_event(event, head, expected):
    assert moments(event, head=head) == [expected]


def test_a_series_keeps_its_time_when_the_clocks_change_and_honours_added_and_excluded_dates():
    event = f"{WEEKLY};UNTIL=20270409T180000Z EXDATE:20270402T180000Z RDATE;VALUE=DATE:20270501"
    assert moments(event) == [
        *("2027-03-19 20:00+01:00", "2027-03-26 20:00+01:00"),
        *("2027-04-09 20:00+02:00", "2027-05-01 20:00+02:00"),
    ]


def test_a_moved_occurrence_replaces_the_original_and_keeps_its_guid():
    moved = "UID:q SUMMARY:Final RECURRENCE-ID:20270326T190000Z DTSTART;TZID=Europe/Amsterdam:20270327T210000"
    before, after = rows_in(f"{WEEKLY};COUNT=2"), rows_in(moved, f"{WEEKLY};COUNT=2")
    assert [row.guid for row in after] == [row.guid for row in before]
    assert after[1].parts == {"title": "Final", "date": "2027-03-27", "time": "21:00"}


def test_each_occurrence_has_a_guid_of_its_own_that_outlasts_the_window():
    early, late = ({r.parts["date"]: r.guid for r in rows_in(WEEKLY, now=NOW + timedelta(days))} for days in (0, 90))
    assert len(set(early.values())) == len(early) == 50
    assert (min(late), late["2027-12-31"]) == ("2027-04-30", early["2027-12-31"])


@pytest.mark.parametrize(
    "rule",
    [
        "DAILY;INTERVAL=11",
        "DAILY;COUNT=800;BYHOUR=9,15",
        "HOURLY;INTERVAL=31",
        "WEEKLY;INTERVAL=2;BYDAY=SU,MO;WKST=SU",
        "WEEKLY;INTERVAL=3;BYDAY=SU,MO",
        "WEEKLY;BYDAY=MO,FR,SA;BYSETPOS=1,-1",
        "MONTHLY;INTERVAL=5",
        "MONTHLY;BYDAY=1MO,-1FR;COUNT=20",
        "MONTHLY;BYMONTHDAY=1,31",
        "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-2",
        "YEARLY",
        "YEARLY;BYMONTH=6,11;BYDAY=1MO",
        "YEARLY;BYWEEKNO=23;BYDAY=MO",
    ],
)
def test_a_rule_gives_the_dates_that_dateutil_gives(rule):
    start = "DTSTART:20260601T090000Z"
    expected = rrulestr(f"{start}\nRRULE:FREQ={rule}").between(NOW - timedelta(31), NOW + timedelta(367), inc=True)
    assert moments(f"{start} RRULE:FREQ={rule}") == [f"{moment:%Y-%m-%d %H:%M}Z" for moment in expected] != []


@pytest.mark.parametrize("rule", ["DAILY;BYMONTH=2;BYMONTHDAY=30", "HOURLY;BYSETPOS=2", "YEARLY;INTERVAL=99999999"])
def test_a_rule_that_never_matches_gives_only_the_start(rule):
    assert moments(f"DTSTART:20270304T090000 RRULE:FREQ={rule}") == ["2027-03-04 09:00"]


def test_rules_that_together_take_too_many_steps_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECURRENCE_STEPS", 20_000)
    with pytest.raises(UnreadableDocument, match="too much for Fieldmark"):
        rows_in(*["DTSTART:20270101T090000 RRULE:FREQ=HOURLY;BYSETPOS=2"] * 3)


def test_an_old_series_costs_no_more_steps_than_a_new_one(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECURRENCE_STEPS", 1_000)
    assert len(rows_in("DTSTART:19000101T090000 RRULE:FREQ=DAILY")) == 31 + 1 + 366
    assert moments("DTSTART:16040229 RRULE:FREQ=YEARLY") == ["2028-02-29"]


def test_a_calendar_that_is_cut_off_anywhere_is_an_error():
    data = calendar("SUMMARY:One DTSTART:20270304", "SUMMARY:Two")
    for length in range(len("BEGIN:VCALENDAR"), len(data)):
        with pytest.raises(UnreadableDocument, match="cut off"):
            read(data[:length], URL)
