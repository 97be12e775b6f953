from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise

from babel.dates import format_date, format_time
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlers.values import TYPES, find_values, fits, guess_type, parse_column, read_column

TODAY = date(2031, 3, 12)
DIGITS_AND_MARKS = "0 1 7 12 13 29 31 00 99 2031 0000 9999 000 . , : - – / + ' ( ) # € $ ²"
WORDS = "T Z h pm noon Feb Mon to today days ago 月 日 k"
near_values = st.lists(st.sampled_from([*DIGITS_AND_MARKS.split(), *WORDS.split(), " ", " ", " "]), max_size=12).map(
    "".join
)
texts = st.one_of(st.text(max_size=30), near_values)
tags = st.sampled_from([None, "en", "en-US", "de", "ja", "th", "junk"])
locales = st.sampled_from(
    ["en_GB", "en_US", "de", "fr", "pt", "cs", "fi", "lt", "el", "uk", "ar", "he", "bn", "zh", "ko", "vi"]
)
widths = st.sampled_from(["short", "medium", "long", "full"])


@settings(max_examples=300)
@given(st.lists(texts, max_size=4), st.sampled_from(TYPES), tags, st.dates())
def test_any_text_gives_a_well_formed_value_or_none(column, kind, language, today):
    result = read_column(column, kind, language=language, todays=[today] * len(column))
    assert len(result.values) == len(column)
    assert all(result.values[row] is None for row in result.doubts)
    for end in (end for value in result.values if value and kind != "text" for end in value.split("/")):
        if kind in ("number", "price"):
            assert Decimal(end.partition(" ")[0]).is_finite()
        else:
            assert datetime.fromisoformat(f"2031-01-01T{end}" if kind == "time" else end)


@given(st.lists(texts, max_size=4), tags)
def test_any_column_has_a_type(column, language):
    assert guess_type(column, language) in TYPES


@settings(max_examples=200)
@given(st.lists(texts, max_size=4).map(" ".join), tags)
def test_what_is_found_fits_its_type_and_does_not_overlap(text, language):
    found = find_values(text, language)
    assert all(fits(text[start:end], kind, language) for start, end, kind in found)
    assert all(before.end <= after.start for before, after in pairwise(found))


@given(st.dates(date(1970, 1, 1), date(2045, 1, 1)), st.times(), locales, widths)
def test_dates_and_times_that_babel_writes_are_read_back(day, time, locale, width):
    assert parse_column([format_date(day, width, locale)], "date", locale, TODAY) == [day.isoformat()]
    times = [format_time(each, "short", locale=locale) for each in (time, time.replace(hour=19))]
    assert parse_column(times, "time", locale)[0] == f"{time:%H:%M}"


@given(st.decimals(-(10**9), 10**9, places=2).filter(bool), locales)
def test_prices_that_babel_writes_are_read_back(amount, locale):
    assert parse_column([format_currency(amount, "EUR", locale=locale)], "price", locale) == [f"{amount} EUR"]


@given(
    st.dates(date(2020, 1, 1), date(2040, 1, 1)),
    st.lists(st.integers(1, 14), min_size=4, max_size=18),
    st.sampled_from([1, -1]),
)
def test_an_ordered_list_that_starts_near_today_gets_its_years_back(today, steps, direction):
    days = [today + timedelta(direction * sum(steps[: row + 1])) for row in range(len(steps))]
    assert parse_column([f"{day:%d %b}" for day in days], "date", "en", today) == [day.isoformat() for day in days]
