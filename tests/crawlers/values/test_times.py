from datetime import date

import pytest

from crawlers.values import parse_column, read_column

TODAY = date(2031, 3, 12)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "6.45 P.M.", "18:45"),
        ("en", "12:10am", "00:10"),
        ("en", "12 noon", "12:00"),
        ("en", "9 in the evening", "21:00"),
        ("en", "1845 hrs", "18:45"),
        ("en", "18:45:09", "18:45:09"),
        ("en", "Doors 6pm", "18:00"),
        ("en", "6pm EST", "18:00-05:00"),
        ("en", "9 Aug 2031, 18:45", "18:45"),
        ("nl", "18u45", "18:45"),
        ("fr", "18 h 45", "18:45"),
        ("da", "kl. 18", "18:00"),
        ("es", "a las 6 de la tarde", "18:00"),
        ("zh", "晚上6点半", "18:30"),
        ("ko", "오후 6시 45분", "18:45"),
        ("en", "6-8pm", "18:00/20:00"),
        ("en", "10-2 pm", "10:00/14:00"),
        ("en", "11pm-3", "23:00/03:00"),
        ("de", "von 9 bis 17 Uhr", "09:00/17:00"),
        ("de", "10.10-12.10", "10:10/12:10"),
        ("de", "9.8., 18:45", "18:45"),
        ("ar", "6:00 م - 8:00 م", "18:00/20:00"),
        ("en", "6", None),
        ("en", "26:00", None),
        ("en", "6:75", None),
        ("en", "18:00 am", None),
        ("en", "quarter to 6pm", None),
        ("en", "5 a side", None),
        ("en", "6:45 abends", None),
    ],
)
def test_a_time_is_read_on_the_24_hour_clock(language, text, expected):
    assert parse_column([text], "time", language) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2031-08-09T18:45:09.250+05:30", "2031-08-09T18:45:09+05:30"),
        ("20310809T1845Z", "2031-08-09T18:45Z"),
        ("2031-08-09T18:45-04:00", "2031-08-09T18:45-04:00"),
        ("2031-08-09 09:00-11:00", "2031-08-09T09:00/2031-08-09T11:00"),
        ("Sat, 09 Aug 2031 18:45:00 -0330", "2031-08-09T18:45:00-03:30"),
        ("Sat, 09 Aug 2031 18:45 PDT", "2031-08-09T18:45-07:00"),
        ("9 Aug 2031 18:45 IST", None),
        ("6:45pm on August 9", "2031-08-09T18:45"),
        ("9 Aug 10-11pm", "2031-08-09T22:00/2031-08-09T23:00"),
        ("Aug 9 @ 11 pm - 4 am", "2031-08-09T23:00/2031-08-10T04:00"),
        ("9 Aug 18:00 – 11 Aug 13:00", "2031-08-09T18:00/2031-08-11T13:00"),
        ("9 Aug 2031 24:00", "2031-08-10T00:00"),
        ("tonight at 8:30", "2031-03-12T20:30"),
        ("9 Aug 2031", "2031-08-09"),
        ("18:45", None),
    ],
)
def test_a_datetime_has_only_what_the_source_gives(text, expected):
    assert parse_column([text], "datetime", "en", TODAY) == [expected]


@pytest.mark.parametrize(
    ("kind", "texts", "doubted"),
    [
        ("time", ["6pm", "7:15"], [1]),
        ("time", ["6pm", "7:15", "19:00"], []),
        ("time", ["8:30-4:30"], [0]),
        ("datetime", ["9 August, midnight"], [0]),
    ],
)
def test_an_hour_that_could_be_meant_in_two_ways_is_a_doubt(kind, texts, doubted):
    column = read_column(texts, kind, language="en", todays=[TODAY] * len(texts))
    assert list(column.doubts) == doubted
    assert [row for row, value in enumerate(column.values) if value is None] == doubted


def test_two_readings_with_one_value_are_no_doubt():
    assert parse_column(["10 Uhr am 9.8.2031"], "datetime", "de") == ["2031-08-09T10:00"]
