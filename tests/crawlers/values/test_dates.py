from datetime import date, datetime

import pytest

from crawlers.errors import FieldmarkError
from crawlers.values import detect_language, parse_column, read_column

TODAY = date(2031, 3, 12)  # a Wednesday


def dates(texts, language="en", today=TODAY):
    return parse_column(texts, "date", language, today)


def column(texts, language="en", **settled):
    return read_column(texts, "date", language=language, todays=[TODAY] * len(texts), settled=settled)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Saturday the 9th of August, 2031"),
        ("en", "Aug. 9 '31"),
        ("en", "09-Aug-31"),
        ("en", "20310809"),
        ("en", "Sat Aug 9 18:00:00 UTC 2031"),
        ("en", "Closing date: 9 August 2031"),
        ("fr", "SAM. 9 AOUT 2031"),
        ("de", "Sonnabend, den 9. 8. 2031"),
        ("pl", "9 sierpnia 2031 r."),
        ("pl", "9.VIII.2031"),
        ("hu", "2031. aug. 9., szombat"),
        ("ru", "9 августа 2031 года"),
        ("tr", "9 AĞUSTOS 2031 CUMARTESİ"),
        ("ar", "٩ أغسطس ٢٠٣١"),
        ("he", "9 באוגוסט 2031"),
        ("hi", "९ अगस्त २०३१"),
        ("th", "9 ส.ค. 2574"),
        ("ja", "２０３１年８月９日（土）"),
        ("ko", "2031년 8월 9일"),
        ("vi", "Thứ 7, ngày 9 tháng 08 năm 2031"),
        ("fi", "Sat, 09 Aug 2031 18:00:00 +0300"),
        ("nl_NL", "za 9 aug 2031 om 18.00 uur"),
    ],
)
def test_a_date_is_read_as_its_language_writes_it(language, text):
    assert dates([text], language) == ["2031-08-09"]


@pytest.mark.parametrize("text", ["19 aug", "aug 2031 di 19", "August 2031 Tue 19", "19 08 2031", "2031 19 aug"])
def test_a_date_joined_from_several_marks_is_read(text):
    assert dates([text], "nl") == ["2031-08-19"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "To be announced",
        "29 February 2031",
        "31.13.31",
        "45/06/02",
        "August 2031",
        "9 & 10 August",
        "9 August last year",
        "every Friday",
        "5 hours ago",
        "1410/05/18",
        "9-3 August 2031",
    ],
)
def test_what_is_no_date_gets_neither_a_value_nor_a_doubt(text):
    result = column([text])
    assert (result.values, result.doubts) == ([None], {})


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "June 3–6, 2031", "2031-06-03/2031-06-06"),
        ("en", "29 Dec to 3 Jan 2032", "2031-12-29/2032-01-03"),
        ("en", "2031-06-03/2031-06-06", "2031-06-03/2031-06-06"),
        ("de", "3.-6.6.2031", "2031-06-03/2031-06-06"),
        ("de", "03.06 - 06.06", "2031-06-03/2031-06-06"),
        ("fr", "du 3 au 6 juin", "2031-06-03/2031-06-06"),
        ("zh", "2031年6月3日至6日", "2031-06-03/2031-06-06"),
    ],
)
def test_the_ends_of_a_range_share_what_one_leaves_out(language, text, expected):
    assert dates([text], language) == [expected]


def test_two_digit_years_lie_mostly_in_the_past():
    assert dates(["4 May 45", "4 May 68"]) == ["2045-05-04", "1968-05-04"]


def test_one_value_settles_the_order_for_the_column():
    result = column(["02/06/31", "19/06/31"])
    assert (result.values, result.settled) == (["2031-06-02", "2031-06-19"], {"order": "dmy"})


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en-GB", "2031-06-02"),
        ("en_us", "2031-02-06"),
        ("de", "2031-06-02"),
        ("en", None),
        ("en-CA", None),
        ("?", None),
    ],
)
def test_a_habit_gives_the_order_but_is_not_remembered(language, expected):
    result = column(["02/06/2031"], language)
    assert (result.values, result.settled) == ([expected], {})


def test_the_column_overrules_the_declared_language():
    assert dates(["02/06/31", "19/06/31"], "en-US")[0] == "2031-06-02"


def test_a_weekday_settles_the_order():
    assert dates(["Mon 02/06/31", "03/07/31"], "en-US") == ["2031-06-02", "2031-07-03"]


def test_the_year_comes_first_where_the_language_puts_it_there():
    assert dates(["31/06/02"], "ja") == ["2031-06-02"]


def test_dates_that_look_year_first_are_not_taken_for_day_first():
    assert list(column(["31/05/02", "31/05/09", "31/05/16"], None).doubts) == [0, 1, 2]


def test_an_open_order_raises_a_question_whose_answer_settles_it():
    texts = ["07/07/31", "02/06/31"]
    result = column(texts)
    assert result.values == ["2031-07-07", None]
    assert result.doubts == {1: "“02/06/31” could be 2 Jun or 6 Feb."}
    assert (result.question.text, result.question.example) == ("2 Jun or 6 Feb?", "02/06/31")
    answers = {label: column(texts, **settled).values[1] for label, settled in result.question.options}
    assert answers == {"2 Jun": "2031-06-02", "6 Feb": "2031-02-06"}


def test_what_was_settled_beats_the_habit():
    assert column(["02/06/31"], "en-US", order="dmy").values == ["2031-06-02"]


def test_a_column_that_contradicts_what_was_settled_is_doubted_and_not_flipped():
    result = column(["02/06/31", "06/19/31"], order="dmy")
    assert (result.values, list(result.doubts), result.settled) == ([None, "2031-06-19"], [0], {"order": "dmy"})
    assert result.question


def test_a_column_in_both_orders_asks_no_question_since_no_answer_would_help():
    result = column(["19/06/31", "06/19/31", "02/06/31"], "en-GB")
    assert (result.values, list(result.doubts), result.question) == (["2031-06-19", "2031-06-19", None], [2], None)


def test_a_weekday_that_does_not_match_is_a_doubt():
    result = column(["Friday 9 August 2031"])
    assert result.values == [None]
    assert "9 Aug 2031 is a Saturday" in result.doubts[0]


def test_a_weekday_settles_the_year():
    assert dates(["Fri 9 Aug"]) == ["2030-08-09"]


def test_a_slip_in_an_ordered_list_does_not_move_its_row_to_another_year():
    result = column(["Sat 2 Aug", "Fri 9 Aug", "Sat 16 Aug", "Sat 23 Aug"])
    assert (result.values, list(result.doubts)) == (["2031-08-02", None, "2031-08-16", "2031-08-23"], [1])


@pytest.mark.parametrize(
    ("texts", "years"),
    [
        (["20 Mar", "5 Jul", "30 Oct", "8 Feb", "2 Apr"], [2031, 2031, 2031, 2032, 2032]),
        (["10 Mar", "2 Jan", "9 Oct", "1 Jul", "20 Jun"], [2031, 2031, 2030, 2030, 2030]),
        (["10 Jan", "1 Mar", "7 Jul", "12 Dec"], [2031, 2031, 2031, 2031]),
        (["1 Apr", "20 Mar", "3 Jun", "5 Mar", "1 May"], [2031, 2031, 2031, 2031, 2031]),
        (["1 Jul", "2 Apr"], [2031, 2031]),
    ],
    ids=["agenda", "news", "this year's programme", "shuffled", "too short to tell"],
)
def test_the_order_of_a_list_gives_its_years(texts, years):
    assert [int(value[:4]) for value in dates(texts)] == years


def test_each_row_counts_from_the_day_it_was_first_fetched():
    texts = ["yesterday", "yesterday", "28 Dec", "3 Jan"]
    todays = [date(2029, 5, 1), TODAY, date(2028, 12, 20), date(2030, 12, 20)]
    values = read_column(texts, "date", language="en", todays=todays).values
    assert values == ["2029-04-30", "2031-03-11", "2028-12-28", "2031-01-03"]


@pytest.mark.parametrize(
    ("language", "text", "day"),
    [
        ("en", "Tomorrow", 13),
        ("en", "4 days ago", 8),
        ("nl", "eergisteren", 10),
        ("fr", "il y a 1 semaine", 5),
        ("ja", "2日前", 10),
    ],
)
def test_relative_words_count_from_today(language, text, day):
    assert dates([text], language) == [f"2031-03-{day:02}"]


def test_a_bare_weekday_is_read_only_when_the_column_shows_the_direction():
    assert dates(["Friday", "2 April"])[0] == "2031-03-14"
    assert dates(["Friday", "2 March"])[0] == "2031-03-07"
    assert dates(["Friday"]) == [None]


@pytest.mark.parametrize("language", [None, "en-us", "x-default"])
def test_the_language_is_worked_out_from_the_words(language):
    assert dates(["vr 14 mrt 2031", "do 1 mei 2031"], language) == ["2031-03-14", "2031-05-01"]


def test_languages_that_disagree_give_no_date_until_the_column_tells_them_apart():
    assert dates(["4 listopada 2031"], None) == [None]
    assert dates(["4 listopada 2031", "2 grudnia 2031"], None)[0] == "2031-11-04"
    assert dates(["4 listopada 2031", "2 prosinca 2031"], None)[0] == "2031-10-04"


def test_a_stray_word_is_not_taken_for_another_language_s_today():
    assert dates(["4 May 2031", "Leo"]) == ["2031-05-04", None]


def test_a_small_language_does_not_overrule_the_national_ones():
    assert dates(["4 mai 2031"], None) == ["2031-05-04"]


def test_detection_keeps_a_language_that_reads_the_column():
    assert detect_language(["4 May 2031"], "en-GB") == "en-GB"
    assert detect_language(["4 maggio 2031"], "en-GB") == "it"


def test_today_may_be_given_with_a_time():
    assert dates(["today"], today=datetime.fromisoformat("2031-03-12T09:00Z")) == ["2031-03-12"]


def test_an_unknown_type_is_named_in_the_error():
    with pytest.raises(FieldmarkError, match="colour"):
        parse_column([], "colour")
