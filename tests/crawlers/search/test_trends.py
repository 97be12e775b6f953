from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers import FieldmarkError
from crawlers.search.trends import EARLIEST, LATEST, MOST_BARS, Period, parse_period, periods_over, sentence, trends_of

TODAY = date(2027, 1, 1)


def monthly(*counts):
    return {date(2025, month, 15): count for month, count in enumerate(counts, 1) if count}


def said(hits, documents, **options):
    return sentence(trends_of([hits], documents, TODAY)[0], **options)


@pytest.mark.parametrize("typed", ["1941", "1941-12", "1941-12-07", "2024-2"])
def test_a_typed_date_is_a_day_a_month_or_a_year(typed):
    words = {"1941": "1941", "1941-12": "Dec 1941", "1941-12-07": "7 Dec 1941", "2024-2": "Feb 2024"}
    assert str(parse_period(typed)) == words[typed]


@pytest.mark.parametrize("typed", ["", "soon", "2025-02-30", "07/12/1941", "0000", "9999", "２０２５"])
def test_what_is_no_date_is_refused(typed):
    with pytest.raises(FieldmarkError, match=r"[Dd]ate"):
        parse_period(typed)


@given(st.lists(st.dates(EARLIEST, LATEST), min_size=2, max_size=2), st.integers(0, 3000))
def test_the_bars_cover_any_span_without_a_gap(days, length):
    for span in (Period(*sorted(days)), Period(days[0], days[0] + timedelta(length))):
        periods = periods_over(span)
        assert len(periods) <= MOST_BARS
        assert periods[0].first <= span.first <= periods[0].last
        assert periods[-1].first <= span.last <= periods[-1].last
        assert all(one.last + timedelta(1) == following.first for one, following in pairwise(periods))


def test_the_sentence_gives_the_start_the_peak_and_the_direction():
    assert said(monthly(0, 1, 1, 2, 1, 2, 3, 2, 9, 14, 30, 21), monthly(*[100] * 12)) == (
        "is first seen on 15 Feb 2025, peaks in Nov 2025 with 30 of 100 documents "
        "and is rising as a share of all documents."
    )


def test_a_subject_that_is_no_longer_written_about_is_falling():
    assert "is falling" in said(monthly(20, 30, 10), monthly(*[100] * 12))


def test_more_sources_make_no_rising_subject():
    documents = [100] * 8 + [1000] * 4
    assert "neither" in said(monthly(*(count // 10 for count in documents)), monthly(*documents))


def test_a_few_hits_get_no_direction_and_a_tie_no_peak():
    assert said(monthly(1, 0, 1), monthly(*[9] * 12)) == "is first seen on 15 Jan 2025."


def test_the_peak_is_that_of_what_the_chart_shows():
    hits, documents = monthly(5, 9), monthly(10, *[100] * 11)
    assert "peaks in Feb" in said(hits, documents)
    assert "peaks in Jan" in said(hits, documents, by_share=True)


def test_undated_documents_are_counted_apart():
    (trend,) = trends_of([monthly(2) | {None: 3}], monthly(4) | {None: 50}, TODAY)
    assert ([point[1:] for point in trend.points], trend.undated, trend.total) == ([(2, 4)], 3, 5)
    assert said({None: 3}, {None: 50}) == "is only in undated documents."
