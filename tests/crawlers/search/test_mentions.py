from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers.search.mentions import MAX_PERIODS, mentioned_periods

WRITTEN = date(2027, 1, 10)


def found(text, language=None, written_on=WRITTEN):
    """Each period as the start that its first and last day share: "1941", "1941-12" or "1941-12-07"."""
    names = []
    for first, last in mentioned_periods(text, language, written_on):
        assert first == last or (first.day, (last + timedelta(1)).day) == (1, 1)
        names.append(first.isoformat()[: 10 if first == last else 7 if first.month == last.month else 4])
    return " ".join(sorted(names))


ANY_LANGUAGE = [
    ("on 7 December 1941, at dawn", "en"),
    ("Dec. 7, 1941", "en"),
    ("(December 7th, 1941)", "en-US"),
    ("the 7th of December, 1941", "en"),
    ("7\u00a0DECEMBER\u00a01941", "en"),
    ("7 December\n1941", "en"),
    ("07-Dec-1941", "en"),
    ("Sun Dec  7 07:48:00 1941", "en"),
    ("Room 5 December 7, 1941", "en"),
    ("am 7. Dezember 1941", "de"),
    ("le 7 décembre 1941", "fr"),
    ("el 7 de diciembre de 1941", "es"),
    ("7 de dezembro de 1941", "pt-BR"),
    ("7 de desembre de 1941", "ca"),
    ("7 grudnia 1941 r.", "pl"),
    ("7 декабря 1941 года", "ru"),
    ("7. joulukuuta 1941", "fi"),
    ("7 Aralık 1941'de", "tr"),
    ("٧ ديسمبر ١٩٤١", "ar"),
    ("1941-12-07T07:48:00Z", "en"),
    ("1941/12/07", "ja"),
    ("07.12.1941", "de"),
    ("7. 12. 1941", "cs"),
    ("真珠湾は1941年12月7日に", "ja"),
    ("１９４１年１２月７日", "ja"),
    ("1941년 12월 7일", "ko"),
]


@pytest.mark.parametrize(("text", "language"), ANY_LANGUAGE)
def test_a_whole_date_is_found_whether_or_not_the_language_is_known(text, language):
    assert {found(text, each) for each in (language, None, "en", "junk!")} == {"1941-12-07"}


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("1941. december 7-én", "hu", "1941-12-07"),
        ("1941 m. gruodžio 7 d.", "lt", "1941-12-07"),
        ("le 1er mai 1950", "fr", "1950-05-01"),
        ("7–9 December 1941", "en", "1941-12-07 1941-12-08 1941-12-09"),
        ("December 7-8, 1941", "en", "1941-12-07 1941-12-08"),
        ("vom 7. bis 8. Dezember 1941", "de", "1941-12-07 1941-12-08"),
        ("7.–8.12.1941", "de", "1941-12-07 1941-12-08"),
        ("07.12.1941-09.12.1941", "de", "1941-12-07 1941-12-09"),
        ("7 and 9 December 1941", "en", "1941-12-07 1941-12-09"),
        ("28 December to 3 January 1942", "en", "1941-12-28 1942-01-03"),
        ("28 Nov-30 Nov 1941", "en", "1941-11-28 1941-11-30"),
        ("Nov. 28 – Dec. 3, 1941", "en", "1941-11-28 1941-12-03"),
        ("in February 1944", "en", "1944-02"),
        ("en diciembre de 1941", "es", "1941-12"),
        ("w grudniu 1941", "pl", "1941-12"),
        ("в декабре 1941 года", "ru", "1941-12"),
        ("1941年12月", "zh", "1941-12"),
        ("In 1941 prices rose.", None, "1941"),
        ("in 1066, and in 2000 the same", "en", "1066 2000"),
        ("from 1939 to 1945", "en", "1939 1945"),
        ("in 1939–45", "en", "1939 1945"),
        ("by mid-1942", "en", "1942"),
        ("the 1948 election", "en", "1948"),
        ("im Jahr 1941", "de", "1941"),
        ("в 1941 году", "ru", "1941"),
        ("on 7 December", "en", "2026-12-07"),
        ("za 16 jan 20:30", "nl", "2027-01-16"),
        ("10:30 March 3", "en", "2027-03-03"),
        ("On 7 December, 2000 people marched", "en", "2026-12-07"),
        ("Sa, 09.01.27", "de", "2027-01-09"),
        ("03/04/2020", "en-US", "2020-03-04"),
        ("03/04/2020", "nl", "2020-04-03"),
        ("03/04/2020 and 25/04/2020", "en-US", "2020-04-03 2020-04-25"),
        ("03/04/2020 and 04/25/2020", None, "2020-03-04 2020-04-25"),
        ("03/04/2020, 04/25/2020, 26/04/2020", None, "2020-04-25 2020-04-26"),
    ],
)
def test_days_months_years_and_ranges_are_found(text, language, expected):
    assert found(text, language) == expected


@pytest.mark.parametrize(
    "text",
    [
        "03/04/2020",
        "31 February 1941",
        "1941-13-07",
        "It costs $1941, or from 1999 euros, or 1941.50.",
        "Call 020 1941 1207 or tel. 12-07-1941.",
        "version 1.2.2020, 10.12.10.20 and Windows 2000",
        "in 2000 cases, in 1500 villages and in 1941 pieces",
        "It rose by 2000 to a total of 1987 ballots.",
        "© December 1999. Copyright in 2004 by us.",
        "until 1930 GMT",
        "in 1200 BC",
        "All 5 may go, and 20 march on.",
        "In May 20 died.",
        "order AB-2020-03-04",
        "https://example.org/2020/03/04/",
        "Page 3\nMay we come in?",
        "7 December last year",
        "7 Dec '41",
        "15 March 44 BC",
        "as early as February\n12 comments",
        "2000年前",
        "昭和16年12月8日",
    ],
)
def test_what_is_not_surely_a_date_is_left_out(text):
    assert (found(text, "en"), found(text, None)) == ("", "")


def test_a_day_without_a_year_needs_the_day_of_writing():
    assert found("7 December", "en", None) == ""
    assert found("2 January", "en", date(1999, 12, 30)) == "2000-01-02"


def test_only_the_first_periods_of_a_long_list_are_kept():
    days = [date(1941, 1, 1) + timedelta(count) for count in range(2 * MAX_PERIODS)]
    assert mentioned_periods("\n".join(map(str, days)), None, None) == {(day, day) for day in days[:MAX_PERIODS]}


PIECES = ["0", "00", "7", "29", "31", "99", "1941", "0000", "Feb", "in", "to", *" \n./-–,年月日²٧"]


@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([None, "en", "hu", "ja", ""]), st.none() | st.dates())
def test_any_text_gives_periods_that_run_forwards(pieces, language, written_on):
    assert all(first <= last for first, last in mentioned_periods("".join(pieces), language, written_on))
