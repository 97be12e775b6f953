"""A date takes its year from the heading above it."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

import crawlers
from crawlers.training import row_from_data, row_to_data

NOW = datetime(2027, 1, 10, 12, tzinfo=UTC)
ACTS = ("Copper Wire", "Quiz Night", "Static Bloom", "Open Stage", "Tide Maps", "Low Brass")
MARCH = ("4 March", "11 March", "25 March")


def items(dates, acts=ACTS):
    rows = "".join(f"<li><time>{day}</time> <h3>{act}</h3></li>" for day, act in zip(dates, acts, strict=False))
    return f"<ul>{rows}</ul>"


def extracted(body, first_date, language="en", now=NOW):
    html = f'<!doctype html><html lang="{language}"><meta charset="utf-8"><body>{body}'
    document = crawlers.read(html.encode(), url="https://example.org/", fetched_at=now)
    extractor = crawlers.learn(document, [{"marks": {"date": first_date, "title": ACTS[0]}}], {"date": "date"})
    return extractor, document, extractor.extract(document)


def years(body, first_date=MARCH[0], **options):
    result = extracted(body, first_date, **options)[2]
    assert result.held == []
    return [int(record.values["date"][:4]) for record in result.records]


@pytest.mark.parametrize(
    ("heading", "year"),
    [
        ("<h1>Agenda 2028</h1>", 2028),
        ("<h1>Archive 2025</h1>", 2025),
        ("<h1>Season 2027/28</h1>", 2028),
        ("<h1>Spielzeit 27/28</h1>", 2028),
        ("<h2>March 2028</h2>", 2028),
        ("<h2>2019</h2>", 2019),
        ("<h1>Ratssitzungen 2024</h1><h2>Harbour board</h2>", 2024),
        ("<header><h1>Programme 2028</h1><ul><li>Home</li><li>Visit</li></ul></header>", 2028),
        ('<div class="month"><b>March 2028</b></div>', 2028),
        ("<h2><span>March</span><br><span>2028</span></h2>", 2028),
        ("<h1>Agenda 2028</h1><h1>Harbour Hall</h1>", 2028),
        ("<p>March 2028</p><p>Rebuilt in 2019</p>", 2028),
    ],
)
def test_a_heading_gives_the_year(heading, year):
    assert years(heading + items(MARCH)) == [year] * 3


@pytest.mark.parametrize(
    "other",
    [
        "<p>© 2025 The Venue</p>",
        "<h2>Copyright 2025</h2>",
        "<h1>Concerts since 2025</h1>",
        "<h1>The 1975</h1>",
        "<h1>Blade Runner 2049</h1>",
        "<h2>Tonight: Class of 2025</h2><h2>Coming up</h2>",
        '<h2><a href="/archive">Archive 2025</a></h2>',
        "<aside><h2>Archive 2025</h2></aside>",
        "<div><h3>Archive 2025</h3><ul><li>Spring</li><li>Autumn</li></ul></div>",
        "<ul><li>2026</li><li>2025</li></ul>",
        "<p>Updated March 2025</p>",
        "<p>March 2025</p><h2>Coming up</h2>",
        "<p>Concert programme season 2024/2025</p>",
        "<div><h2>Archive 2025</h2>" + "<p>It was a year with many evenings to remember.</p>" * 8 + "</div>",
    ],
)
def test_another_year_on_the_page_does_not(other):
    assert years(other + items(MARCH) + "<footer><h2>Season 2024/25</h2></footer>") == [2027] * 3


def test_a_year_in_an_act_s_name_does_not():
    assert years(items(MARCH, (ACTS[0], "Season 2028", "Quiz Night"))) == [2027] * 3


def test_each_heading_governs_its_own_rows():
    later, earlier = ("4 March", "2 July", "6 October"), ("7 January", "5 June", "1 December")
    assert years(f"<h2>2026</h2>{items(later)}<h2>2025</h2>{items(earlier, ACTS[3:])}") == [2026] * 3 + [2025] * 3


def test_a_month_is_read_in_the_page_s_language():
    assert years("<h2>März 2029</h2>" + items(["4. März", "9. März"]), "4. März", language="de") == [2029] * 2


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["20 Aug", "9 Oct", "3 Dec", "8 Feb", "2 May", "7 July"], [2027] * 3 + [2028] * 3),
        (["2 May", "9 Oct", "8 Feb", "3 Dec"], [2028, 2027, 2028, 2027]),
    ],
    ids=["ordered", "unordered"],
)
def test_a_season_spans_new_year(dates, expected):
    assert years("<h1>Season 2027/28</h1>" + items(dates), dates[0]) == expected


def test_an_agenda_may_run_on_past_the_year_of_its_heading():
    dates = ["20 Nov", "3 Dec", "17 Dec", "8 Jan", "22 Jan"]
    found = years("<h1>Agenda 2027</h1>" + items(dates), dates[0], now=datetime(2027, 11, 15, tzinfo=UTC))
    assert found == [2027] * 3 + [2028] * 2


def test_a_heading_that_may_be_a_name_raises_a_question():
    extractor, document, result = extracted("<h1>Harbour Days 2028</h1>" + items(MARCH), MARCH[0])
    assert result.records == []
    answer = dict(result.questions["date"].options)["4 Mar 2028 (heading)"]
    answered = replace(extractor, settled={"date": answer}).extract(document)
    assert [record.values["date"] for record in answered.records] == ["2028-03-04", "2028-03-11", "2028-03-25"]


def test_the_year_is_stored_with_the_row_and_leaves_its_parts_alone():
    extractor, document, result = extracted("<h1>Archive 2025</h1>" + items(MARCH), MARCH[0])
    alone = replace(document, rows=[row_from_data(row_to_data(result.rows[1]))], page=None)
    assert extractor.extract(alone).records[0].values["date"] == "2025-03-11"
    assert [row.parts for row in result.rows] == [row.parts for row in extracted(items(MARCH), MARCH[0])[2].rows]
