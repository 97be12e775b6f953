"""Fields whose value is the same in most rows, as a status or a hall is."""

import pytest

import crawlers

SHOWS = [("Red Fox", "Cellar"), ("Blue Sky", "Main Hall"), ("Old Oak", "Cellar"), ("Low Tide", "Foyer")]
FIELDS = '<h3>{}</h3><p class="when">5 Jan 2030</p><p class="where">{}</p><p class="status">{}</p>'


def page(row, last_status):
    statuses = ["Booking", "Booking", "Booking", last_status]
    rows = "".join(row.format(*show, status) for show, status in zip(SHOWS, statuses, strict=True))
    return crawlers.read(f"<!doctype html><div>{rows}</div>".encode(), url="https://example.org/")


@pytest.mark.parametrize(
    ("row", "fields"),
    [
        (f"<article>{FIELDS}</article>", ("title", "location", "status")),
        (f"<article>{FIELDS}</article>", ("title", "status")),
        (FIELDS, ("title", "location", "status")),
    ],
)
def test_a_quoted_value_is_that_of_its_own_row_and_not_of_the_one_above(row, fields):
    marked = [{"title": title, "location": hall, "status": "Booking"} for title, hall in SHOWS[:2]]
    examples = [{"marks": {name: marks[name] for name in fields}} for marks in marked]
    result = crawlers.learn(page(row, "Booking"), examples).extract(page(row, "Cancelled"))
    assert [record.text.get("status") for record in result.records] == ["Booking"] * 3 + ["Cancelled"]


def test_the_value_of_the_field_before_is_no_label():
    row = "<article><h3>{}</h3><p>{}</p><p>{}</p></article>"
    example = {"marks": {"title": "Red Fox", "location": "Cellar", "status": "Booking"}}
    result = crawlers.learn(page(row, "Booking"), [example]).extract(page(row, "Booking"))
    assert [record.text.get("status") for record in result.records] == ["Booking"] * 4
