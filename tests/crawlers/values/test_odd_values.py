"""One odd value does not change how its column is read."""

import pytest

from tests.support.value_tables import check_line, lines_of, outcome, read

PRICES = """
    en-US | $1,400 ; $2,150 ; $1,8755 | 1400 USD ; 2150 USD ; ?
    en-US | $1,400 ; $2,150 ; $1.875 | 1400 USD ; 2150 USD ; ?
    en-US | $1,8755 | ?
    en-US | $1,400 ; $2,15 | 1400 USD ; ?
    en | $1,400 ; $2,150 ; $2,15 ; $3,300 ; $4,5 | 1400 ; 2150 ; ? ; 3300 ; ?
    en-GB | £1,400 ; £2,150 ; £950.50 ; £1.300,00 | 1400 GBP ; 2150 GBP ; 950.50 GBP ; ?
    de | 1.400 € ; 2.150 € ; 1.8755 € ; 980 € | 1400 EUR ; 2150 EUR ; ? ; 980 EUR
    de | 1.400 € ; 2.150 € ; 3.300 € ; 1,875.00 € | 1400 EUR ; 2150 EUR ; 3300 EUR ; ?
    de | 1,659 € ; 1,729 € ; 1.70 € | 1.659 EUR ; 1.729 EUR ; ?
    de | 1,400 € ; 2,150 € ; 999.50 € | 1400 EUR ; 2150 EUR ; 999.50 EUR
    pt-BR | R$ 1.400 ; R$ 2.150 ; R$ 18.75 | 1400 BRL ; 2150 BRL ; ?
    es-CL | $14.990 ; $21.500 ; $18.99 | 14990 CLP ; 21500 CLP ; ?
    en-US | €1.400 ; €2.150 ; €12,50 | 1400 EUR ; 2150 EUR ; 12.50 EUR
    de | 12,50 € ; 8,00 € ; 9.50 € | 12.50 EUR ; 8.00 EUR ; 9.50 EUR
    en-US | €1,0852 ; €1,0871 ; €1,086 | 1.0852 EUR ; 1.0871 EUR ; 1.086 EUR
    en-US | $0.0125 ; $1.2345 | 0.0125 USD ; 1.2345 USD
"""
NUMBERS = """
    en | 1,400 ; 2,150 ; 1,8755 | 1400 ; 2150 ; ?
    en | 1,400 ; 2,150 ; 3,300 ; 18,75 | 1400 ; 2150 ; 3300 ; ?
    de | 1.400 ; 2.150 ; 3.300 ; 1.87 | 1400 ; 2150 ; 3300 ; ?
    en | 1.400 ; 2.150 ; 12,5 | ? ; ? ; 12.5
    en | 1.400 ; 2.150 ; 12,5 ; 7,25 | 1400 ; 2150 ; 12.5 ; 7.25
    de | 1,400 ; 1.234,5 ; 12,25 ; 2,345.6 | 1.400 ; 1234.5 ; 12.25 ; ?
"""
DATES = """
    en-GB | 03/04/31 ; 05/04/31 ; 04/13/31 ; 10/04/31 | 2031-04-03 ; 2031-04-05 ; ? ; 2031-04-10
    de | 03.04.2031 ; 05.11.2031 ; 06.25.2031 ; 01.02.2031 | 2031-04-03 ; 2031-11-05 ; ? ; 2031-02-01
    fr | 13/04/2031 ; 25/04/2031 ; 04/28/2031 ; 02/05/2031 | 2031-04-13 ; 2031-04-25 ; ? ; 2031-05-02
    en | 13/04/2031 ; 25/04/2031 ; 04/28/2031 ; 02/05/2031 | 2031-04-13 ; 2031-04-25 ; ? ; 2031-05-02
    en-US | 04/03/31 ; 04/11/31 ; 25/04/31 ; 05/02/31 | 2031-04-03 ; 2031-04-11 ; ? ; 2031-05-02
    en-US | 03/04/31 ; 11/04/31 ; 25/04/31 ; 02/05/31 | 2031-04-03 ; 2031-04-11 ; 2031-04-25 ; 2031-05-02
    en-GB | 04/03/31 ; 04/11/31 ; 04/25/31 ; 05/02/31 | 2031-04-03 ; 2031-04-11 ; 2031-04-25 ; 2031-05-02
    en-US | 01/02/31 ; 11/09/31 ; 25/06/31 | ? ; ? ; 2031-06-25
    en | 04/03/31 ; 04/11/31 ; 25/04/31 ; 05/02/31 | ? ; ? ; 2031-04-25 ; ?
    nl | 03-04 ; 05-04 ; 04-13 ; 10-04 | 2031-04-03 ; 2031-04-05 ; ? ; 2031-04-10
    en-GB | Tue 03/04/31 ; 05/04/31 ; 10/04/31 | ? ; 2031-04-05 ; 2031-04-10
"""


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        (kind, line)
        for kind, table in (("price", PRICES), ("number", NUMBERS), ("date", DATES))
        for line in lines_of(table)
    ],
)
def test_the_odd_value_is_doubted_and_the_others_are_read(kind, line):
    check_line(kind, line)


def test_an_odd_value_settles_nothing():
    assert read("price", "en-US", "$1,400 ; $2,150 ; $2,15").settled == {}
    assert read("date", "en-GB", "03/04/31 ; 05/04/31 ; 04/13/31").settled == {}


def test_an_odd_value_does_not_hold_up_a_settled_column():
    assert outcome(read("number", None, "1,400 ; 2,150 ; 2,15", {"decimal": "."})) == "1400 ; 2150 ; ?"
    column = read("date", None, "03/04/31 ; 05/04/31 ; 04/13/31", {"order": "dmy"})
    assert outcome(column) == "2031-04-03 ; 2031-04-05 ; ?"


def test_a_source_that_has_changed_its_order_is_not_taken_for_one_with_a_slip():
    assert outcome(read("date", None, "04/03/31 ; 04/05/31 ; 04/13/31", {"order": "dmy"})) == "? ; ? ; 2031-04-13"


def test_a_mark_that_a_slip_once_settled_is_put_right_while_the_slip_is_there():
    column = read("price", "en-US", "$1,400 ; $1,8755", {"decimal": ","})
    assert (outcome(column), column.settled) == ("1400 USD ; ?", {"decimal": "."})


@pytest.mark.parametrize(
    ("kind", "language", "texts", "settled", "answered"),
    [
        ("price", "en-US", "$1,400 ; $2,150", {"decimal": ","}, {"1400 USD", "1.400 USD"}),
        ("price", "en-US", "$1,400 ; $2,150 ; $2,15", {"decimal": ","}, {"1400 USD", "1.400 USD"}),
        ("date", "en-GB", "03/04/31 ; 05/04/31 ; 04/13/31", {"order": "mdy"}, {"2031-04-03", "2031-03-04"}),
        ("date", "en-US", "01/02/31 ; 11/09/31 ; 25/06/31", {}, {"2031-01-02", "2031-02-01"}),
        ("number", "en", "1.400 ; 2.150 ; 12,5", {}, {"1400", "1.400"}),
    ],
)
def test_what_may_rest_on_a_slip_is_asked_once(kind, language, texts, settled, answered):
    column = read(kind, language, texts, settled)
    assert column.values[0] is None
    after = [read(kind, language, texts, answer) for _, answer in column.question.options]
    assert {each.values[0] for each in after} == answered
    assert not any(each.question for each in after)


def test_three_decimals_that_a_column_has_proven_are_not_asked_about_later():
    settled = read("price", "en", "1,659 € ; 1,70 € ; 1,82 €").settled
    assert outcome(read("price", "en", "1,659 € ; 1,729 €", settled)) == "1.659 EUR ; 1.729 EUR"
