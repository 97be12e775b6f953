"""The names, the order and the fields that are proposed for the values of data."""

import json

import pytest

import crawlers
from crawlers.data_fields import in_shown_order, labels_of, main_kinds, readable_moments, value_kinds
from crawlers.formats.data.roles import Role


def rows_of(records):
    return crawlers.read(json.dumps(records).encode(), url="https://example.org/api").rows


@pytest.mark.parametrize(
    "labels",
    [
        {"node.title.rendered": "Title", "scheduling.config.startDate": "Start date", "EventURL": "Event URL"},
        {"venue.name": "Venue name", "venue.city": "Venue city", "organiser.city": "Organiser city"},
        {"decision_date.date.date": "Decision date", "dc:creator": "Creator", "show.@id": "Show ID"},
        {"No. of seats": "No. of seats", "Price incl.VAT": "Price incl.VAT"},
        {"Дата заседания": "Дата заседания", "%": "%", "größe_m2": "Größe m2"},
    ],
)
def test_keys_become_plain_words_that_tell_values_apart(labels):
    assert labels_of(labels) == labels


def test_a_field_is_proposed_from_the_key_and_the_values():
    records = [
        {
            "createdAt": f"2026-0{number}-01T10:00:00Z",
            "naam": f"Voorstelling {'abc'[number - 1]}",
            "begins": 1_800_127_800 + number * 86_400,
            "day": f"2027-01-1{number}T00:00:00Z",
            "href": f"/shows/{number}",
            "file": f"flyer{number}.pdf",
            "ticket_price": f"€ 1{number},50",
            "code": f"00{number}",
        }
        for number in (1, 2, 3)
    ]
    rows = rows_of(records)
    kinds = value_kinds(rows)
    assert {kind.field: kind.type for kind in kinds} == {
        "title": "text",
        "begins": "datetime",
        "day": "date",
        "created at": "datetime",
        "link": "link",
        "file": "text",
        "ticket price": "price",
        "code": "text",
    }
    assert {kind.name for kind in main_kinds(kinds)} == {"naam", "begins", "href"}
    moments = readable_moments(rows[0], kinds, "America/New_York")
    assert (moments["begins"], moments["day"]) == ("17 Jan 2027, 14:30 EST", "11 Jan 2027")


def test_one_branch_with_many_values_does_not_crowd_out_the_others():
    def record(number):
        pictures = {f"take{size}": f"https://example.org/{number}-{size}.jpg" for size in range(30)}
        return {"pictures": pictures, "title": f"Show {number}", "venue": {"city": f"Town {number}"}}

    useful = [kind.name for kind in value_kinds(rows_of([record(number) for number in range(5)])) if kind.is_useful]
    assert useful == ["title", "venue.city", "pictures.take0"]


def test_a_value_that_one_row_of_many_has_is_described_too():
    records = [{"title": f"Show {number}"} for number in range(200)]
    records[101]["cancelledBecause"] = "Storm"
    assert [kind.label for kind in value_kinds(rows_of(records))] == ["Title", "Cancelled because"]


def test_words_under_a_technical_key_are_useful():
    records = [
        {"case_style": f"{name} v. State", "style": f"top: {name}px", "metadata": {"title": f"On {name}"}}
        for name in ("Roe", "Doe")
    ]
    clutter = [kind.name for kind in value_kinds(rows_of(records)) if kind.role is Role.TECHNICAL]
    assert clutter == ["style"]


def test_a_table_keeps_its_order_and_gets_its_main_columns_proposed():
    records = [
        {
            "ID": f"a{number}",
            "Received": f"2027-01-1{number}",
            "No": f"27/{number}/B",
            "Proposal": proposal,
            "Ref. link": f"/cases/{number}",
        }
        for number, proposal in enumerate(("Garage", "New shop front", "Solar panels"))
    ]
    rows = rows_of(records)
    kinds = value_kinds(rows)
    assert [kind.name for kind in in_shown_order(kinds, rows)] == ["Received", "No", "Proposal", "Ref. link", "ID"]
    assert [kind.field for kind in main_kinds(kinds)] == ["proposal", "link", "received"]
