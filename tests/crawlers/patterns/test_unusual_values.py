"""Values that are unlike the marked ones: short names, and the contents of a cell that was marked whole."""

from itertools import permutations

import pytest

import crawlers

TITLES = [" ".join(words).capitalize() for words in permutations(["river", "stone", "garden", "winter", "story"], 4)]
HALLS = ["Cellar", "Roof", "Main Hall"]


@pytest.fixture
def read(source):
    """Learn from many plain rows, and read one more. None if it is held."""
    rows = [f"{{time|20:00}} - {{title|{title}}} - {{hall|{HALLS[n % 3]}}}" for n, title in enumerate(TITLES[:60])]
    extractor = source(*rows).learn(0)

    def read(title="Late Jam", hall="Roof"):
        records = extractor.extract(source(f"20:00 - {title} - {hall}").document).records
        return records[0].text if records else None

    return read


def test_a_short_name_is_published_whatever_its_form(read):
    for title in ["TX2", "U2", "X", "C++", "H.265", "10cc", "1984", "東京"]:
        assert read(title) == {"time": "20:00", "title": title, "hall": "Roof"}


def test_what_is_no_name_is_held_however_short(read):
    for title in ["€12.50", "19:30", "3 May 2027", "12/34", "TX2,", "AB-1234-5678-9012-3456"]:
        assert read(title) is None, title


def test_a_number_is_no_name_in_a_field_whose_values_come_back(read):
    assert read(hall="B12")
    assert read(hall="1984") is None


def test_a_short_word_is_no_name_where_the_marked_values_have_digits(source):
    rows = [f"{{time|20:00}} - {{room|Lecture theatre {n}}}" for n in range(40)]
    assert not source(*rows).learn(0, 1).extract(source("20:00 - tba").document).records


def test_a_digit_in_the_one_marked_value_does_not_rule_out_a_short_name(source):
    rows = [f"{{time|20:00}} - {{title|{title}}}" for title in ["River stone, part 2", *TITLES, "TX2", "C++"]]
    feed = source(*rows)
    extractor = source(*rows[:-2]).learn(0)
    assert [record.text for record in extractor.extract(feed.document).records] == feed.expected


def read_cell(usual, cell, type="text"):
    """Give what is published for the last cell of a table's column, whose first was marked. None if it is held."""
    cells = [*usual, cell]
    rows = "".join(f"<tr><td>{title}</td><td>{text}</td></tr>" for title, text in zip(TITLES, cells, strict=False))
    page = crawlers.read(
        f"<!doctype html><meta charset=utf-8><table>{rows}</table>".encode(), url="https://example.org/"
    )
    extractor = crawlers.learn(page, [{"marks": {"title": TITLES[0], "value": usual[0]}}], {"value": type})
    result = extractor.extract(page)
    assert len(result.records) + len(result.held) == len(cells)
    return {record.row: record.text["value"] for record in result.records}.get(len(usual))


REFERENCES = [f"26-{n}" for n in range(3100, 3112)]
NUMBERS = [str(n) for n in range(70410, 70422)]


@pytest.mark.parametrize("usual", [REFERENCES, NUMBERS])
@pytest.mark.parametrize(
    "cell", ["26-3140-b", "26-3140 (L)", "Az. 70431", "26-3140, 26-3141 and 26-3142 (joined cases)"]
)
def test_a_code_that_was_marked_whole_is_taken_whole(usual, cell):
    assert read_cell(usual, cell) == cell


@pytest.mark.parametrize(
    "cell", ["Reference", "3 May 2027", "Decisions before 1990 are kept in the archive", "26-3140, " * 40]
)
def test_the_cell_of_a_code_is_held_if_it_has_something_else(cell):
    assert read_cell(REFERENCES, cell) is None


def test_a_field_that_is_said_to_be_a_number_is_still_cut_out_of_its_cell():
    assert read_cell(NUMBERS, "70431 seats left", type="number") == "70431"


def test_a_date_may_name_an_episode_but_a_price_may_not():
    assert read_cell(TITLES[60:80], "23/04/2027") == "23/04/2027"
    assert read_cell(TITLES[60:80], "€12.50") is None


def test_a_cell_is_not_cut_down_to_a_word_that_is_no_date():
    assert read_cell(["Today"], "Last week") is None


def test_a_date_with_a_time_is_held_if_the_marked_cell_had_neither_unless_it_is_a_datetime():
    usual = ["Right Now", *(f"March {day} at 3pm" for day in range(1, 9))]
    assert read_cell(usual, "March 9 at 4pm") is None
    assert read_cell(usual, "March 9 at 4pm", type="datetime") == "March 9 at 4pm"
    assert read_cell(["Rehearsal", *TITLES[60:66], usual[1]], usual[2]) == usual[2]
    assert read_cell(["Day 1", *usual[1:]], "March 9 at 4pm") == "March 9 at 4pm"
