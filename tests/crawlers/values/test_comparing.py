from zoneinfo import ZoneInfo

import pytest

from crawlers.values.comparing import FieldFilter, ValueOrder

AMSTERDAM = ZoneInfo("Europe/Amsterdam")


@pytest.mark.parametrize(
    ("type", "in_order"),
    [
        ("text", ["Äpfel", "apple", "Écho", "eddy", "“Hamlet”", "Łódź", "Mo", "Zoo", "ёж", "Жук"]),
        ("text", ["Hall 2", "hall 03", "Hall 10", "Hall B"]),
        ("number", ["-12", "-1.5", "4", "4/8", "10", "100.25"]),
        ("price", ["0", "9 EUR", "9 EUR/20 EUR", "12.50 EUR", "100 EUR"]),
        ("date", ["1848-03-18", "2027-01-16", "2027-01-16/2027-01-20", "2027-02-01\n2026-01-01"]),
        ("time", ["09:00", "10:00/14:00", "20:30+01:00", "23:00/04:00"]),
        ("datetime", ["2027-01-16", "2027-01-16T20:00", "2027-01-16T19:30Z", "2027-01-16T15:00-05:00"]),
    ],
)
def test_values_are_sorted_as_their_type(type, in_order):
    keys = [ValueOrder(type, AMSTERDAM).sort_key(value, value) for value in in_order]
    assert keys == sorted(set(keys))


@pytest.mark.parametrize(
    ("type", "text", "form"),
    [("text", "", ""), ("date", "soon", ""), ("date", "12", "12"), ("price", "16 Jan", "2027-01-16")],
)
def test_what_is_empty_or_not_of_the_type_has_no_place(type, text, form):
    assert ValueOrder(type, AMSTERDAM).sort_key(text, form) is None


@pytest.mark.parametrize(
    ("type", "wanted", "passing", "failing"),
    [
        ("text", {"contains": "CAFE  du"}, ["Le Café du Nord", "cafe\u0301\ndu"], ["Café", ""]),
        ("text", {"contains": "strasse"}, ["Hauptstraße 1"], ["Strase"]),
        ("text", {"contains": "ΟΔΟΣ"}, ["οδός"], ["οδό"]),
        ("text", {"contains": "100%_"}, ["a 100%_"], ["100 x"]),
        ("text", {"equals": "jazz"}, ["JAZZ", "Blues\nJazz"], ["Jazz club", ""]),
        ("text", {"is_empty": True}, [""], ["x"]),
        ("text", {"is_empty": False}, ["x"], [""]),
        ("price", {"equals": "12.5"}, ["12.50 EUR", "12.5"], ["112.50 EUR", "12.50 EUR/20 EUR"]),
        ("price", {"lowest": "9", "highest": "12.5"}, ["9 EUR", "12.50", "4 EUR/10 EUR"], ["100 EUR", "8.99", ""]),
        ("number", {"highest": "0"}, ["0", "-3"], ["0.1"]),
        ("date", {"lowest": "2027-02-01"}, ["2027-02-01", "2027-01-20/2027-02-03"], ["2027-01-31"]),
        (
            "date",
            {"lowest": "2027-02-01", "highest": "2027-02-28"},
            ["2027-01-01\n2027-02-05"],
            ["2027-01-01\n2027-03-01"],
        ),
        ("datetime", {"highest": "2027-01-16"}, ["2027-01-16T23:59", "0001-01-01T00:00+05:00"], ["2027-01-16T23:30Z"]),
        ("time", {"lowest": "20:00", "highest": "23:00"}, ["23:00:30", "22:00/04:00"], ["19:59", "23:01"]),
        ("time", {"lowest": "22:00", "highest": "02:00"}, ["23:30", "00:00", "02:00"], ["21:59", "02:01"]),
        ("date", {"contains": "jul 2027"}, ["2027-07-16"], ["2027-06-16"]),
        ("date", {"equals": "16 Jul 2027"}, ["2027-07-16"], ["2027-07-06"]),
    ],
)
def test_a_filter_goes_by_the_type(type, wanted, passing, failing):
    passes = ValueOrder(type, AMSTERDAM).test_for(FieldFilter("field", **wanted))
    assert [value for value in passing + failing if passes(value, value)] == passing
