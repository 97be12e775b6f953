from datetime import date

import pytest

from crawlers.values import parse_column, read_column


def column(texts, kind="number", language=None, **settled):
    return read_column(texts, kind, language=language, todays=[date(2031, 3, 12)] * len(texts), settled=settled)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "9,876", "9876"),
        ("de", "9.876", "9876"),
        ("fr", "9\u202f876\u202f543,20", "9876543.20"),
        (None, "9’876.5", "9876.5"),
        (None, "98,76,543", "9876543"),
        (None, "0,125", "0.125"),
        (None, "−.5", "-0.5"),
        ("ar", "٩٬٨٧٦٫٥", "9876.5"),
        ("en", "45 m²", "45"),
        ("en", "45 m", "45"),
        ("en", "2.5k", "2500"),
        ("de", "2,5 Mrd.", "2500000000"),
        ("en", "4–8", "4/8"),
        ("en", "45M", None),
        ("en", "2 miljoen", "2000000"),
        ("en", "9,87,6", None),
        ("en", "2¾", None),
        ("en", "10³", None),
        ("en", "3 of 8", None),
        ("en", "<8", None),
        ("en", "1999-0456", None),
    ],
)
def test_a_number_is_read_without_its_grouping_or_unit(language, text, expected):
    assert parse_column([text], "number", language) == [expected]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "£.80", "0.80 GBP"),
        ("en", "US$3", "3 USD"),
        ("en", "$3", "3"),
        ("en-AU", "$3", "3 AUD"),
        ("en-US", "$3 CAD", "3 CAD"),
        ("en-GB", "$3", "3"),
        ("de", "3 $", "3 USD"),
        ("da", "95 kr.", "95 DKK"),
        ("en", "95 kr", "95"),
        ("ja", "2万円", "20000 JPY"),
        ("pl", "35 złotych", "35 PLN"),
        ("nl", "€ 17,-", "17 EUR"),
        ("fr", "17€90", "17.90 EUR"),
        ("de", "ab 17 Euro", "17 EUR"),
        ("de", "1,659 €", "1.659 EUR"),
        (None, "€2.400", "2400 EUR"),
        ("en", "-£4", "-4 GBP"),
        ("en", "Tickets - £4", "4 GBP"),
        ("en", "£4 to £9", "4 GBP/9 GBP"),
        ("en", "£30-45k", "30000 GBP/45000 GBP"),
        ("en", "17.90", "17.90"),
        ("en", "free", None),
        ("en", "80p", None),
        ("en", "3 for £10", None),
        ("en", "£4 / £9", None),
        ("en", "£4 - €9", None),
        ("de", "17⁹⁰ €", "17.90 EUR"),
    ],
)
def test_a_price_has_a_currency_only_where_that_is_known(language, text, expected):
    assert parse_column([text], "price", language) == [expected]


def test_one_value_settles_the_decimal_mark_against_the_habit():
    result = column(["9.876", "2,5"], language="en-US")
    assert (result.values, result.settled) == (["9876", "2.5"], {"decimal": ","})


def test_an_open_decimal_mark_raises_a_question_whose_answer_settles_it():
    result = column(["12", "9.876"])
    assert (result.values, list(result.doubts)) == (["12", None], [1])
    answers = {label: column(["9.876"], **settled).values[0] for label, settled in result.question.options}
    assert answers == {"9 point 876": "9.876", "9876": "9876"}


def test_a_column_that_contradicts_the_settled_mark_is_doubted():
    result = column(["9.876", "2.5"], language="en", decimal=",")
    assert (result.values, list(result.doubts), result.settled) == ([None, "2.5"], [0], {"decimal": ","})


def test_three_decimals_in_a_foreign_currency_are_a_doubt():
    assert list(column(["€2.400"], "price", "en-US").doubts) == [0]
