"""A source's own zone, from its bytes to the iCalendar export."""

import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

import crawlers
from crawlers.exports import FORMATS, export_of
from tests.support.calendars import NOW, URL, calendar, rows_in, when
from tests.support.exports import events


def zone(name, winter="-0500", summer="-0400", rule="FREQ=YEARLY;BYMONTH=3;BYDAY=2SU"):
    return f"""BEGIN:VTIMEZONE TZID:{name}
        BEGIN:STANDARD DTSTART:16010101T020000 TZOFFSETFROM:{summer} TZOFFSETTO:{winter}
        RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=1SU END:STANDARD
        BEGIN:DAYLIGHT DTSTART:16010101T020000 TZOFFSETFROM:{winter} TZOFFSETTO:{summer} RRULE:{rule} END:DAYLIGHT
        END:VTIMEZONE"""


def exported(data):
    """Each event's start and end in UTC, for a crawler in Amsterdam."""
    document = crawlers.read(data, url=URL, fetched_at=NOW)
    extractor = crawlers.learn(document, [])
    export = export_of("agenda", document, extractor.extract(document).records, extractor.types, "Europe/Amsterdam")
    found = events(b"".join(FORMATS["ics"].write(export)))
    return [" to ".join(f"{e[name].dt:%m-%d %H:%M}" for name in ("DTSTART", "DTEND") if name in e) for e in found]


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("America/New_York", ""),
        ("/example.org/2020/America/New_York", ""),
        ("Eastern~Standard~Time", ""),
        ("Our~hall", zone("Our~hall")),
        ("EST", zone("EST")),
    ],
)
def test_a_series_is_exported_in_its_own_zone_on_both_sides_of_a_clock_change(name, head):
    event = f"SUMMARY:Quiz DTSTART;TZID={name}:20270301T203000 RRULE:FREQ=WEEKLY;COUNT=3 EXDATE:20270309T013000Z"
    assert exported(calendar(event, head=head)) == ["03-02 01:30", "03-16 00:30"]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ("DTSTART:20270304T203000", "03-04 19:30"),
        ("DTSTART:20270304T203000Z", "03-04 20:30"),
        ("DTSTART;TZID=Europe/London:20270304T203000", "03-04 20:30"),
        ("DTSTART;TZID=Asia/Kolkata:20270304T003000", "03-03 19:00"),
        ("DTSTART;TZID=GMT-0330:20270304T080000", "03-04 11:30"),
        (
            "DTSTART;TZID=Asia/Tokyo:20270305T010000 DTEND;TZID=America/Los_Angeles:20270304T180000",
            "03-04 16:00 to 03-05 02:00",
        ),
        ("DTSTART;TZID=America/New_York:20271107T013000 DTEND:20271107T061500Z", "11-07 05:30 to 11-07 06:15"),
        ("DTSTART;TZID=America/New_York:20270313T120000 DURATION:P1D", "03-13 17:00 to 03-14 16:00"),
        ("DTSTART;TZID=America/New_York:20270313T120000 DURATION:PT24H", "03-13 17:00 to 03-14 17:00"),
    ],
)
def test_an_event_is_exported_at_the_moments_that_the_calendar_means(dates, expected):
    assert exported(calendar(f"SUMMARY:Quiz {dates}")) == [expected]


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("2027-03-04T20:30-05:00", "2027-03-04T22:00-05:00", "03-05 01:30 to 03-05 03:00"),
        ("2027-03-04T20:30:00+0530", "2027-03-04T22:00", "03-04 15:00 to 03-04 16:30"),
        ("2027-03-05T01:00+09", "2027-03-04T18:00-8:00", "03-04 16:00 to 03-05 02:00"),
        ("2027-03-04T20:30", "", "03-04 19:30"),
    ],
)
def test_a_schema_org_event_keeps_its_offsets(start, end, expected):
    block = json.dumps({"@type": "Event", "name": "Quiz", "startDate": start, "endDate": end})
    assert exported(f'<p>Agenda<script type="application/ld+json">{block}</script>'.encode()) == [expected]


def test_a_defined_zone_agrees_with_the_standard_one_around_its_changes():
    nights = (datetime(2027, 3, 14, 5, tzinfo=UTC), datetime(2027, 11, 7, 4, tzinfo=UTC))
    moments = [night + timedelta(minutes=30 * step) for night in nights for step in range(8)]
    data = [f"DTSTART:{moment:%Y%m%dT%H%M%SZ}" for moment in moments]
    times = [when(row)[11:] for row in rows_in(*data, head=f"X-WR-TIMEZONE:Hall {zone('Hall')}")]
    local = [moment.astimezone(ZoneInfo("America/New_York")).isoformat(timespec="minutes") for moment in moments]
    assert times == [text[11:] for text in sorted(local)]


def test_two_calendars_may_mean_different_zones_by_one_name():
    event = "DTSTART;TZID=Local:20270304T200000"
    times = [rows_in(event, head=zone("Local", winter))[0].offsets["time"] for winter in ("-0500", "+0100")]
    assert times == ["-05:00", "+01:00"]


def test_a_zone_whose_rules_cannot_be_followed_leaves_the_time_without_an_offset():
    (row,) = rows_in("DTSTART;TZID=Odd:20270304T200000", head=zone("Odd", rule="FREQ=SECONDLY"))
    assert when(row) == "2027-03-04 20:00"
