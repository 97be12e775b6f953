"""A date without a year gets the right one, or a doubt."""

from datetime import date, timedelta

import pytest

from crawlers.values import Context, read_column
from tests.support.dated_lists import AGENDAS, ARCHIVES, Follower, made_up

TODAY = date(2031, 3, 12)


def column(texts, settled=None, title="", today=TODAY, **context):
    return read_column(
        texts,
        "date",
        language="en",
        todays=[today] * len(texts),
        settled=settled or {},
        contexts=[Context(**context)] * len(texts),
        title=title,
    )


def spread(first, last, count=30):
    return [TODAY + timedelta(first + (last - first) * number // (count - 1)) for number in range(count)]


def written(days):
    return [f"{day:%d %b}" for day in days]


def normal(days):
    return [day.isoformat() for day in days]


def followed(source):
    follower = Follower(source)
    follower.run_for_a_year(every=45)
    follower.reread()
    return follower


@pytest.mark.parametrize("months", range(1, 15))
@pytest.mark.parametrize("shape", AGENDAS + ARCHIVES)
def test_no_wrong_year_is_published_in_a_year_of_runs(shape, months):
    follower = followed(made_up(f"{shape} {months}", shape, months))
    assert follower.first_seen
    assert follower.wrong == []


@pytest.mark.parametrize("months", [1, 3, 6, 10])
@pytest.mark.parametrize("shape", ["ordered", "news"])
def test_an_ordinary_list_raises_no_question(shape, months):
    follower = followed(made_up(months, shape, months, has_weekdays=False))
    assert (follower.wrong, follower.doubted) == ([], set())


@pytest.mark.parametrize("shape", ["ordered", "reversed", "news", "oldest first"])
def test_one_answer_settles_a_list_of_a_whole_year_for_good(shape):
    follower = Follower(made_up(1, shape, 12, kept_days=0, rows=60, has_weekdays=False))
    follower.run(follower.source.start)
    assert follower.waiting
    follower.answer()
    follower.run_for_a_year(every=45)
    assert (follower.wrong, follower.waiting) == ([], [])


@pytest.mark.parametrize("halls", [2, 3, 4])
def test_an_agenda_that_is_grouped_by_hall_begins_anew_with_each(halls):
    days = [day for hall in range(halls) for day in spread(3, 304)[hall::halls]]
    assert column(written(days)).values == normal(days)


def test_a_small_hall_with_only_near_dates_is_not_moved_to_next_year():
    days = [*spread(3, 304), *spread(5, 50, 4)]
    assert all(value in (None, right) for value, right in zip(column(written(days)).values, normal(days), strict=True))


@pytest.mark.parametrize(
    ("title", "days"),
    [("What's on", spread(3, 362)), ("Agenda", spread(304, 3)), ("Council news", spread(-3, -362))],
)
def test_the_title_tells_an_agenda_from_an_archive_where_the_dates_hardly_do(title, days):
    assert column(written(days)).question
    assert column(written(days), title=title).values == normal(days)


def test_a_row_that_was_doubted_raises_its_question_alone_too():
    texts = written(spread(362, 3))
    whole = column(texts)
    assert len(whole.doubts) == 30
    assert all(column([text], whole.settled).question for text in texts)


def test_the_question_names_the_dates_that_its_answers_give():
    question = column(["10 Jan"]).question
    assert question.text == "10 Jan 2032 or 10 Jan 2031?"
    assert [column(["10 Jan"], settled).values[0] for _, settled in question.options[:2]] == [
        "2032-01-10",
        "2031-01-10",
    ]


def test_a_row_alone_lies_where_the_source_s_dates_have_lain():
    assert column(["10 Jan"], column(written(spread(3, 304))).settled).values == ["2032-01-10"]
    assert column(["10 Jan"], column(written(spread(-3, -200))).settled).values == ["2031-01-10"]


def test_a_published_year_stays():
    assert column(["10 May"], earlier=date(2032, 5, 10)).values == ["2032-05-10"]


def test_dates_count_from_the_row_s_publication():
    assert column(["20 Nov", "3 Dec"], published=date(2028, 11, 1)).values == ["2028-11-20", "2028-12-03"]


def test_a_row_that_is_published_on_its_own_day_gives_its_year():
    assert column(["10 Jan"], published=date(2032, 1, 10)).values == ["2032-01-10"]


def test_dates_that_have_a_year_place_their_neighbours():
    assert column(["20 Dec 2031", "10 Jan", "2 Feb 2032"]).values[1] == "2032-01-10"
    assert column(["20 Mar", "2 Jun 2032"]).values[0] == "2031-03-20"


def test_a_leap_day_gets_a_leap_year():
    assert column(["29 Feb"], today=date(2031, 12, 1)).values == ["2032-02-29"]


def test_a_year_after_a_month_is_not_taken_for_its_day():
    today = date(2027, 3, 12)
    assert column(["Nov-26", "Dec-26", "Feb-27"], today=today).values == [None] * 3
    assert column(["Mar-27", "Apr-09"], today=today).values == ["2027-03-27", "2027-04-09"]


def test_a_short_agenda_may_announce_a_whole_season_at_once():
    settled = column(written(spread(-25, 60))).settled
    days = spread(90, 380)
    found = column(written(days), settled).values
    assert all(value in (None, right) for value, right in zip(found, normal(days), strict=True))
