"""Dates and times that a page states for machines, beside its words."""

from datetime import UTC, datetime

import pytest

import crawlers
from crawlers.training import row_from_data, row_to_data

NOW = datetime(2027, 1, 10, 12, tzinfo=UTC)


def read(markup: str, text: str, type: str = "date", language: str = "en", zone: str = "UTC") -> str | None:
    """Give the value of the second of two rows that have this markup, of which the first is marked."""
    rows = "".join(f"<li><h3>{name}</h3><p>{markup}</p>" for name in ("Alder", "Birch"))
    document = crawlers.read(
        f"<html lang={language}><meta charset=utf-8><ul>{rows}</ul>".encode(),
        url="https://example.org/",
        fetched_at=NOW,
    )
    extractor = crawlers.learn(document, [{"marks": {"name": "Alder", "x": text}}], {"x": type}, timezone=zone)
    result = extractor.extract(document)
    assert all(row_from_data(row_to_data(row)) == row for row in result.rows)
    return "HELD" if result.held else result.records[1].values.get("x")


@pytest.mark.parametrize(
    ("stated", "text", "language", "value"),
    [
        ("2026-11-03", "2 months ago", "en", "2026-11-03"),
        ("2026-12-20T09:00:00+01:00", "vor 3 Wochen", "de", "2026-12-20"),
        ("2025-01-02", "il y a 2 ans", "fr", "2025-01-02"),
        ("2027-01-10T07:00Z", "5h", "en", "2027-01-10"),
        ("2026-12-08", "last month", "en", "2026-12-08"),
        ("2027-01-06", "yesterday", "en", "2027-01-06"),
        ("2024-03-09", "9 mars", "fr", "2024-03-09"),
        ("2027-04-03", "03/04/2027", "en", "2027-04-03"),
        ("2027-03-04", "03/04/2027", "en", "2027-03-04"),
        ("2027-02-12 19:30", "12", "en", "2027-02-12"),
        ("2027-02-12T19:30", "19:30", "en", "2027-02-12"),
        ("2024-12-30", "30 Dec – 2 Jan", "en", "2024-12-30/2025-01-02"),
        # The words are what a visitor goes by.
        ("2026-12-01", "9 March 2027", "en", "2027-03-09"),
        ("2026-03-09", "9 March 2027", "en", "2027-03-09"),
        ("2026-12-01", "9 March", "en", "2027-03-09"),
        ("2019-05-01", "2 months ago", "en", "HELD"),
        ("2027-03-01", "yesterday", "en", "HELD"),
        ("2027-02-12", "14", "en", None),
        ("2027-01-15", "Freitag", "de", "2027-01-15"),
        ("2027-01-14", "Freitag", "de", None),
        ("2027-02-12", "June 2027", "en", None),
        ("2027-02-12", "Date TBA", "en", None),
        ("1970-01-01", "last month", "en", None),
        ("2027-13-45", "last month", "en", None),
        ("PT2H", "9 March 2027", "en", "2027-03-09"),
    ],
)
def test_a_date(stated, text, language, value):
    assert read(f'<time datetime="{stated}">{text}</time>', text, language=language) == value


@pytest.mark.parametrize(
    ("stated", "text", "zone", "value"),
    [
        ("2026-11-02T23:30:00Z", "2 months ago", "Europe/Amsterdam", "2026-11-03"),
        ("2026-11-03T02:30:00Z", "2 months ago", "America/Chicago", "2026-11-02"),
        ("2026-11-03T00:00:00Z", "2 months ago", "America/Chicago", "2026-11-03"),
        ("2026-11-02T23:30:00-05:00", "2 months ago", "UTC", "2026-11-02"),
        ("2024-11-02T23:30:00Z", "Nov 3", "UTC", "2024-11-03"),
        ("2024-11-03T01:30:00Z", "Nov 2", "UTC", "2024-11-02"),
    ],
)
def test_the_day_of_a_moment(stated, text, zone, value):
    assert read(f'<time datetime="{stated}">{text}</time>', text, zone=zone) == value


@pytest.mark.parametrize(
    ("stated", "text", "type", "value"),
    [
        ("20:00", "8:00", "time", "20:00"),
        ("2027-02-12T19:30", "half past seven", "time", "19:30"),
        ("2027-02-12T19:30:00Z", "8:30", "time", "20:30"),
        ("2027-02-12T20:00", "8", "time", "20:00"),
        ("2027-02-12T19:00", "8 pm", "time", "20:00"),
        ("2027-02-12T20:00:00Z", "20:00", "time", "20:00"),
        ("2025-02-12T20:00", "Feb 12", "datetime", "2025-02-12T20:00"),
        ("2025-02-12T00:00", "Feb 12", "datetime", "2025-02-12"),
        ("2025-02-12T20:00+01:00", "Feb 12, 8 pm", "datetime", "2025-02-12T20:00+01:00"),
        ("2025-02-12", "Feb 12, 8 pm", "datetime", "2025-02-12T20:00"),
        ("2025-02-12T20:00:00Z", "Feb 12, 8 pm", "datetime", "2025-02-12T20:00"),
        ("2026-11-03T10:00:00Z", "2 months ago", "datetime", "2026-11-03T10:00:00Z"),
    ],
)
def test_a_time(stated, text, type, value):
    assert read(f'<time datetime="{stated}">{text}</time>', text, type, zone="Europe/Amsterdam") == value


@pytest.mark.parametrize(
    "markup",
    [
        '<data value="2024-03-09">9 March</data>',
        '<abbr title="Saturday, 9 March 2024 at 11:00">9 March</abbr>',
        '<span itemprop=startDate content="2024-03-09T11:00">9 March</span>',
        '<relative-time datetime="2024-03-09T11:00:00Z">9 March</relative-time>',
        "<span data-timestamp=1709982000>9 March</span>",
        'Posted <time datetime="2024-03-09"><b>9</b> <i>March</i></time>',
        '<time datetime="2024-03-09">Sat <b>9 March</b></time>',
        '<del><time datetime="2023-03-02">2 March</time></del> <time datetime="2024-03-09">9 March</time>',
    ],
)
def test_other_markup(markup):
    assert read(markup, "9 March") == "2024-03-09"


def test_one_moment_for_every_row_says_nothing():
    days = ["9 March", "10 March", "last month"]
    rows = "".join(
        f"<li><h3>Talk {number}</h3><time datetime=2024-03-09>{day}</time>" for number, day in enumerate(days)
    )
    document = crawlers.read(f"<html lang=en><ul>{rows}</ul>".encode(), url="https://example.org/", fetched_at=NOW)
    result = crawlers.learn(document, [{"marks": {"name": "Talk 0", "x": "9 March"}}], {"x": "date"}).extract(document)
    assert [record.values["x"] for record in result.records if "x" in record.values] == ["2027-03-09", "2027-03-10"]


def test_words_unlike_the_marked_dates_are_read_by_their_moment():
    days = [("2026-03-04", "4. März 2026"), ("2026-03-05", "5. März 2026"), ("2026-11-08", "vor 2 Monaten")]
    rows = "".join(f"<li><h3>Talk {day}</h3><time datetime={day}>{words}</time>" for day, words in days)
    document = crawlers.read(
        f"<html lang=de><meta charset=utf-8><ul>{rows}</ul>".encode(), url="https://example.org/", fetched_at=NOW
    )
    examples = [{"marks": {"name": f"Talk {day}", "x": words}} for day, words in days[:2]]
    result = crawlers.learn(document, examples, {"x": "date"}).extract(document)
    assert [record.values["x"] for record in result.records] == [day for day, _ in days]


def test_a_marked_attribute_in_utc_gives_the_local_day():
    mark = {"text": "2026-11-02T23:30:00Z", "attribute": "datetime"}
    assert read('<time datetime="2026-11-02T23:30:00Z">Monday</time>', mark, zone="Europe/Berlin") == "2026-11-03"
