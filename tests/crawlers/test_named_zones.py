"""A zone beside a time is kept as an offset."""

from dataclasses import replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

import crawlers
from crawlers.values import Context, read_column
from tests.support.feeds import rss

WINTER, SUMMER = date(2031, 1, 15), date(2031, 7, 15)
TYPES = {"date": "date", "time": "time"}


def column(texts, language="en", settled=None, zone="UTC", type="time", day=WINTER, following=""):
    return read_column(
        texts,
        type,
        language=language,
        todays=[WINTER] * len(texts),
        settled=settled or {},
        contexts=[Context(following, day=day)] * len(texts),
        zone=ZoneInfo(zone),
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("8 pm EDT", "20:00-04:00"),
        ("19:00 CET", "19:00+01:00"),
        ("19:00 Uhr (MESZ)", "19:00+02:00"),
        ("8pm ET", "20:00-05:00"),
        ("8 p.m. Pacific Time", "20:00-08:00"),
        ("8 pm Central Standard Time", "20:00-06:00"),
        ("19:00 UTC+2", "19:00+02:00"),
        ("19:00 GMT", "19:00Z"),
        ("19:00 GMT-3", "19:00-03:00"),
        ("19:00 ACST", "19:00+09:30"),
        ("JST 19:00", "19:00+09:00"),
        ("20:30 UTC-05:00", "20:30-05:00"),
        ("20:30+02:00", "20:30+02:00"),
        ("8-10 pm EDT", "20:00-04:00/22:00-04:00"),
        ("8 pm ET - 10 pm ET", "20:00-05:00/22:00-05:00"),
        ("19:00 UTC+2 - 21:00", "19:00+02:00/21:00+02:00"),
    ],
)
def test_a_zone_in_the_text_becomes_an_offset(text, expected):
    assert column([text], "de" if "Uhr" in text else "en").values == [expected]


@pytest.mark.parametrize(
    ("text", "following", "expected"),
    [
        ("8 pm", " EDT at the Cellar", "20:00-04:00"),
        ("8 pm", " (ET)", "20:00-05:00"),
        ("8 pm", " Eastern, Main Hall", "20:00-05:00"),
        ("8:00", " pm PST", "20:00-08:00"),
        ("8 pm", " - 10 pm EDT", "20:00-04:00"),
        ("19:00", "\nCET\nMain Hall", "19:00+01:00"),
        ("19:00", " UTC+2", "19:00+02:00"),
        ("19:00", " GMT - Copper Wire", "19:00Z"),
        ("8 pm", " Central Library", "20:00"),
        ("8 pm", " WEST SIDE STORY", "20:00"),
        ("19:00", " est complet", "19:00"),
        ("19:00", " ET 21:00", "19:00"),
        ("19:00", "\nCET Ensemble", "19:00"),
        ("19:00", " Estate Band", "19:00"),
        ("19:00", " - 21:00", "19:00"),
    ],
)
def test_a_zone_after_the_mark_counts_and_a_word_does_not(text, following, expected):
    assert column([text], following=following).values == [expected]


def test_a_range_may_span_a_change_of_the_clocks():
    assert column(["8 March 2031 11 pm - 4 am ET"], type="datetime").values == [
        "2031-03-08T23:00-05:00/2031-03-09T04:00-04:00"
    ]


def test_the_winter_name_of_the_crawler_s_own_zone_is_its_local_time():
    assert column(["19:00 CET"], zone="Europe/Amsterdam", day=SUMMER).values == ["19:00+02:00"]
    assert column(["19:00 CET"], zone="Asia/Tokyo", day=SUMMER).values == ["19:00+01:00"]
    assert column(["19:00:00 GMT"], zone="Europe/London", day=SUMMER).values == ["19:00:00Z"]


@pytest.mark.parametrize("name", ["CST", "IST", "BST", "AST"])
def test_an_ambiguous_name_raises_a_question(name):
    result = column([f"19:00 {name}"], "en-US")
    assert result.values == [None]
    answers = [column([f"19:00 {name}"], settled=settled).values[0] for _, settled in result.question.options]
    assert len(set(filter(None, answers))) == len(answers) > 1


def test_the_crawler_s_zone_the_country_or_the_column_can_tell_which_is_meant():
    assert column(["7 pm CST"], zone="America/Chicago").values == ["19:00-06:00"]
    assert column(["7 pm IST"], "en-IN").values == ["19:00+05:30"]
    assert column(["7 pm CST", "7 pm CDT"]).values == ["19:00-06:00", "19:00-05:00"]


def learned(data, marks, types=TYPES):
    document = crawlers.read(data.encode(), url="https://example.org/", fetched_at=datetime(2031, 1, 1, tzinfo=UTC))
    return crawlers.learn(document, [{"marks": marks}], types), document


SHOWS = (("15 Jan 2031", "Copper Wire"), ("15 Jul 2031", "Quiz Night"))
FEED = rss(f"{act}, 8 pm ET, {day}" for day, act in SHOWS)
PAGE = "<!doctype html><ul>" + "".join(f"<li><h3>{act}</h3><b>8 pm</b> <i>ET</i><p>{day}</li>" for day, act in SHOWS)


@pytest.mark.parametrize("source", [FEED, PAGE], ids=["feed", "page"])
def test_the_offset_is_that_of_the_row_s_own_date(source):
    extractor, document = learned(source, {"time": "8 pm", "date": "15 Jan 2031", "title": "Copper Wire"})
    records = extractor.extract(document).records
    assert [(record.text["time"], record.values["time"]) for record in records] == [
        ("8 pm", "20:00-05:00"),
        ("8 pm", "20:00-04:00"),
    ]


@pytest.mark.parametrize("on_own_page", ["date", "time"])
def test_the_date_may_be_on_another_page_than_the_time(on_own_page):
    texts = {"date": "15 Jul 2031", "time": "8 pm ET"}
    own = {on_own_page: texts.pop(on_own_page)}
    extractor, document = learned(rss(texts.values()), texts, {name: name for name in texts})
    detail, page = learned(rss(own.values()), own, {on_own_page: on_own_page})
    [record] = replace(extractor, detail=detail).extract(document, {0: page.rows[0]}).records
    assert record.values == {"date": "2031-07-15", "time": "20:00-04:00"}
