"""A plain 7:30 is before or after noon by evidence, or by one answer."""

from datetime import date

import pytest

from crawlers.values import Context, read_column


def column(texts, language="en", settled=None, type="time", **context):
    return read_column(
        texts,
        type,
        language=language,
        todays=[date(2031, 3, 12)] * len(texts),
        settled=settled or {},
        contexts=[Context(**context)] * len(texts),
    )


@pytest.mark.parametrize("language", ["en", "en-US", "en-GB", "es-MX", None])
def test_plain_hours_raise_one_question(language):
    result = column(["7:30", "8:00", "10:15"], language)
    assert (result.values, result.question.text) == ([None] * 3, "07:30 or 19:30?")


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        (0, ["19:30", "14:00", "12:15", "20:30/22:00"]),
        (1, ["07:30", "02:00", "12:15", "08:30/10:00"]),
        (2, ["07:30", "14:00", "12:15", "08:30/10:00"]),
    ],
    ids=["after noon", "as written", "daytime"],
)
def test_the_answer_holds_for_the_column(option, expected):
    texts = ["7:30", "2:00", "12:15", "8:30-10:00"]
    label, settled = column(texts).question.options[option]
    assert column(texts, settled=settled).values == expected
    assert label.startswith(expected[0])


def test_eleven_among_evening_shows_is_asked_about():
    result = column(["7:30", "11:00"], settled={"clock": "after noon"})
    assert result.values == ["19:30", None]
    assert column(["7:30", "11:00"], settled=dict(result.question.options)["11:00"]).values == ["19:30", "11:00"]


@pytest.mark.parametrize(
    ("language", "texts", "expected"),
    [
        ("en", ["07:30", "9:00"], ["07:30", "09:00"]),
        ("en", ["9:00", "14:00"], ["09:00", "14:00"]),
        ("en", ["9:00-17:00", "10:00"], ["09:00/17:00", "10:00"]),
        ("en", ["10:30:00", "10:30 UTC", "12:30"], ["10:30:00", "10:30Z", "12:30"]),
        ("de", ["7:30", "8:00"], ["07:30", "08:00"]),
        ("fr", ["9h30"], ["09:30"]),
    ],
)
def test_a_24_hour_clock_needs_no_question(language, texts, expected):
    assert column(texts, language).values == expected


def test_what_the_column_showed_holds_for_a_row_alone():
    assert column(["9:00"], settled=column(["9:00", "14:00"]).settled).values == ["09:00"]
    assert column(["9:00"], "de", column(["9:00", "8 pm"], "de").settled).question


def test_a_source_that_turns_to_the_24_hour_clock_outlives_the_answer():
    texts = ["19:30", "20:00", "21:15", "9:00"]
    assert column(texts, settled={"clock": "after noon"}).values[3] == "09:00"


def test_a_date_with_a_plain_hour_is_asked_about_too():
    settled = column(["9 Aug 2031 7:30"], type="datetime").question.options[0][1]
    assert column(["9 Aug 2031 7:30"], settled=settled, type="datetime").values == ["2031-08-09T19:30"]


@pytest.mark.parametrize(
    ("language", "text", "following", "expected"),
    [
        ("en", "7:30", " pm, Main Hall", "19:30"),
        ("en", "7:30", " - 9:30 p.m.", "19:30"),
        ("en", "7:30", " Amsterdam", None),
        ("de", "12:30", " am Markt", "12:30"),
    ],
)
def test_a_pm_after_the_mark_counts(language, text, following, expected):
    assert column([text], language, following=following).values == [expected]
