import pytest

from crawlers.values import find_values, fits, guess_type, is_language, languages


@pytest.mark.parametrize(
    ("kind", "whole", "too_much"),
    [
        (
            "date",
            "Fri Jun 6",
            ["Fri Jun 6,", "Fri Jun 6, 11", "Fri Jun 6 11:00", "Fri Jun 6 to", "on Fri Jun 6", "Fri"],
        ),
        ("date", "02/06/31", ["02/06/31)", "- 02/06/31", "32/13/31"]),
        ("time", "18:45", ["18:45 - Owls", "18:45 -", "18:45 - 3", "2031 18:45", "18"]),
        ("datetime", "6 June 2031 18:45", ["6 June 2031", "6 June 2031 18"]),
        ("price", "£4.50", ["£4.50 each", "from £4.50", "450"]),
        ("number", "45 km", ["45 Owls", "£45", "45 -"]),
    ],
)
def test_only_the_whole_value_fits(kind, whole, too_much):
    assert fits(whole, kind, "en")
    assert [text for text in too_much if fits(text, kind, "en")] == []


def test_a_full_date_in_another_language_fits():
    assert fits("6 giugno 2031", "date", "en")


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "Owl walk… Fri June 6th, 2031, 6-8 p.m. (tickets £4–£9).",
            [("Fri June 6th, 2031", "date"), ("6-8 p.m.", "time"), ("£4–£9", "price")],
        ),
        (
            "de",
            "Straßenfest am Fr 06.06. um 18.45 Uhr, 4,- €",
            [("Fr 06.06.", "date"), ("18.45 Uhr", "time"), ("4,- €", "price")],
        ),
        (
            "ja",
            "公演は6月6日（金）18時30分、2,500円です",
            [("6月6日（金）", "date"), ("18時30分", "time"), ("2,500円", "price")],
        ),
        (
            "en",
            "6 June 2031 7:00 PM - 09 June 2031",
            [("6 June 2031", "date"), ("7:00 PM", "time"), ("09 June 2031", "date")],
        ),
        ("fr", "vendredi 6 juin 2031 à 20h30", [("vendredi 6 juin 2031", "date"), ("20h30", "time")]),
        (None, "2031-06-06T18:45:00Z", [("2031-06-06", "date"), ("18:45:00Z", "time")]),
        ("en", "6 June\n2031 seats", [("6 June", "date")]),
        ("en", "TOP 40, v2.4.11, a 2-1 win, 5 a day, 48 hrs, A10, 10.0.12.11, x.org/2031/06/06/a, 3.50 each", []),
    ],
)
def test_values_are_found_in_running_text(language, text, expected):
    assert [(text[start:end], kind) for start, end, kind in find_values(text, language)] == expected


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["6 June", "9 July", "1 May", "2 May", "TBC"], "date"),
        (["6 June", "Owls", "Bats"], "text"),
        (["vr 14 mrt", "do 1 mei"], "date"),
        (["06.06.31", "19.06.31"], "date"),
        (["18:45", "6pm"], "time"),
        (["18h", "20h"], "time"),
        (["6 June 18:45", "7 June"], "datetime"),
        (["£4", "£9.50"], "price"),
        (["4.50", "12.10"], "number"),
        (["45 km", "3 km"], "number"),
        (["0412", "1187"], "text"),
        (["2-1", "3-4"], "text"),
        (["Hall 2", "Hall 4"], "text"),
        (["", " "], "text"),
    ],
)
def test_a_type_is_guessed_when_nearly_all_values_fit(texts, expected):
    assert guess_type(texts, "en") == expected


def test_an_hour_with_its_half_of_the_day_is_a_time_and_no_number():
    assert guess_type(["3pm"], "en") == "time"


def test_the_menu_offers_only_languages_and_has_the_regional_variants():
    menu = dict(languages())
    assert (menu["nl"], menu["en-GB"]) == ("Dutch", "English (United Kingdom)")
    assert all(map(is_language, menu))


@pytest.mark.parametrize(
    ("code", "expected"),
    [("nl_NL.UTF-8", True), ("ZH-tw", True), ("ger", True), ("", False), ("klingon", False), ("../en", False)],
)
def test_language_tags_are_taken_as_sources_write_them(code, expected):
    assert is_language(code) is expected
