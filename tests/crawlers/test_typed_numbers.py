"""Numbers as readers type them."""

import pytest

from crawlers import FieldmarkError
from crawlers.studies.entries import read_entry
from crawlers.studies.questions import NUMBER, StudyQuestion

HOW_MANY = StudyQuestion("q", "injured", "How many?", NUMBER)
TYPED = {
    "2.5": ("2,5", "2.50", " 2.5 ", "٢٫٥", "２．５"),
    "1500": ("1500", "1 500", "1\u202f500", "1’500", "१५००"),
    "1500000.25": ("1,500,000.25", "1.500.000,25"),
    "-0.5": ("−0,500", "-.5"),
    "1.125": ("1.125", "1,1250"),
    "0": ("-0", "00"),
}


@pytest.mark.parametrize("normal_form", TYPED)
def test_a_number_is_read_as_any_keypad_and_country_write_it(normal_form):
    assert {read_entry(HOW_MANY, typed, "") for typed in TYPED[normal_form]} == {normal_form}


@pytest.mark.parametrize("typed", ["1,500", "1.500"])
def test_what_may_be_thousands_or_decimals_is_asked_again(typed):
    with pytest.raises(FieldmarkError, match=r"type 1500 or 1\.5\.$"):
        read_entry(HOW_MANY, typed, "")


@pytest.mark.parametrize("typed", ["-", ",", "2,", "1,50,0", "1,500,5", "2 3", "10²", "2-3", "1e3", "NaN", "9" * 16])
def test_anything_else_is_refused(typed):
    with pytest.raises(FieldmarkError, match="needs a number in digits"):
        read_entry(HOW_MANY, typed, "")
