import pytest

from crawlers.formats.timestamps import parse_timestamp


@pytest.mark.parametrize(
    "written",
    [
        "Sat, 16 Jan 2027 19:30:00 GMT",
        "Sat,16 Jan 27 20:30 +0100",
        "Monday, 16 January 2027 14:30:00 EST",
        "16 Jan 2027 20:30:00+01:00 (CET)",
        "Sat, 16 Jan 2027 20:30:00 GMT+1",
        "16-Jan-2027 1930 UT",
        "za, 16 januari 2027 20:30:00 CET",
        "sam., 16 janv. 2027 20:30:00 +0100",
        "January 16th, 2027 at 7:30 p.m.",
        "Sat Jan 16 19:30:00 +0000 2027",
        "Sat Jan 16 2027 20:30:00 GMT+0100 (Central European Time)",
        "2027-01-16T19:30:00.123456789Z",
        "2027-01-17T01:00+05:30",
        "2027-01-16 16:30:00 -03",
        "2027/1/16 19:30",
        "20270116T193000Z",
    ],
)
def test_the_usual_spellings_give_one_moment(written):
    assert parse_timestamp(written) == "2027-01-16T19:30:00Z"


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2027-01-16", "2027-01-16T00:00:00Z"),
        ("2027-12-31T24:00:00Z", "2028-01-01T00:00:00Z"),
        ("16 Sept 99 12:05 AM", "1999-09-16T00:05:00Z"),
    ],
)
def test_midnight_and_short_years_follow_the_standards(written, moment):
    assert parse_timestamp(written) == moment


@pytest.mark.parametrize(
    "written",
    [
        "",
        "tomorrow",
        "2027-01",
        "03/04/2027",
        "16 Jan 20:30",
        "30 Feb 2027",
        "2027-01-16T25:00Z",
        "2027-01-16T20:30+99:00",
        "16 Jan 2027 20:30 IST",
        "0001-01-01T00:00:00+01:00",
    ],
)
def test_nothing_is_invented(written):
    assert parse_timestamp(written) is None
