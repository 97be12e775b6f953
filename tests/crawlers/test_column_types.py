"""What names mean, and the types of columns that nobody has marked."""

import pytest

from crawlers.column_types import are_days_in_order, column_type
from crawlers.field_meanings import meanings_of


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("Veranstaltung", "title"),
        ("event-date", "date"),
        ("Sitzungsdatum", "date"),
        ("Veranstaltungsort", "location"),
        ("venueName", "location"),
        ("venue.city", "city"),
        ("TÍTULO", "title"),
        ("Eindtijd", "end time"),
        ("Zaal open", "doors"),
        ("Case No.", "docket"),
        ("Item #", "number"),
        ("Datum van uitspraak", "date"),
        ("createdAt", "published"),
        ("Место проведения", "location"),
        ("開催場所", "location"),
        ("support", "support"),
        ("candidate", None),
        ("event-wrapper", None),
    ],
)
def test_a_name_has_its_meaning(name, meaning):
    assert next(iter(meanings_of(name)), None) == meaning


@pytest.mark.parametrize(
    ("texts", "name", "language", "type"),
    [
        (["24-01-15", "24-02-11"], "Docket", "en", "text"),
        (["2.10", "3.15"], "Room", "en", "text"),
        (["1:30", "2:15"], "Duration", "en", "text"),
        (["3 May 2027", "4 May 2027"], "No.", "en", "date"),
        (["126290", "127643"], "", "en", "text"),
        (["12000", "45000"], "", "en", "number"),
        (["20.30", "19.00"], "", "nl", "time"),
        (["12.50", "19.00"], "", "nl", "number"),
        (["20.00", "19.00"], "Aanvang", "nl", "time"),
        (["12", "15", "free"], "Price", "en", "price"),
        (["Mi 20.01.", "Do 21.01."], "", None, "date"),
        (["Doors 19:30", "Doors 20:00"], "", "en", "time"),
        (["Starts 3 May 2027 19:30", "Starts 4 May 2027 20:00"], "", "en", "datetime"),
        (["10 Hours Ago", "11 Hours Ago"], "", "en", "text"),
        (["Hearing on the budget of 3 May 2027"], "", "en", "text"),
        (["3-1", "2-2"], "", "en", "text"),
        (["soon", "in spring"], "Date", "en", "text"),
        (["01/02/2027", "03/04/2027"], "", None, "date"),
    ],
)
def test_a_column_has_a_type_only_if_it_reads_well_so(texts, name, language, type):
    assert column_type(texts, meanings_of(name), language) == type


@pytest.mark.parametrize(
    ("texts", "are_days"),
    [
        ("01-04 12-28 12-25 12-19 11-30 11-14", True),
        ("14/1 20/1 3/2 17/2 1/3", True),
        ("3/4 1/2 7/8 2/3 5/8 1/4", False),
        ("1/5 2/5 3/5 4/5 5/5", False),
        ("10.50 12.50 14.00 19.00", False),
    ],
)
def test_pairs_of_numbers_are_days_if_they_are_in_order(texts, are_days):
    assert are_days_in_order(texts.split()) == are_days
