"""An answer in Review publishes nothing that is in doubt, and asks before it changes many records."""

from datetime import timedelta

import pytest
from django.utils.timezone import localdate

from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import Feed
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.review import answer, cases
from tests.support.saving import difference, exported, press, promised
from tests.support.venue import CARD, Venue

pytestmark = pytest.mark.django_db

SHOWS = season(14)
DAY, TIME, TITLE, _, PRICE = SHOWS[10]


def with_odd_row(server, kind, odd):
    if kind == "feed":
        feed = Feed(server, lines(SHOWS[:10]))
        crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
        feed.items += lines([odd])
    else:
        venue = Venue(server, SHOWS[:10])
        crawler = add_crawler(venue.url, examples=EXAMPLES, types=TYPES)
        venue.show([*SHOWS[:10], odd])
    assert run(crawler).held == 1
    return crawler


def leading(case):
    return [button.text.strip() for button in case.find_class("primary")]


@pytest.mark.parametrize("kind", ["feed", "page"])
@pytest.mark.parametrize(
    "odd",
    [("Cellar", TIME, TITLE, "Foyer", PRICE), ("31 Feb 2041", *SHOWS[10][1:])],
    ids=["a hall", "no such day"],
)
def test_a_value_that_is_not_of_its_type_cannot_be_accepted(server, editor, kind, odd):
    crawler = with_odd_row(server, kind, odd)
    [case] = cases(editor)
    assert "Accept" not in case.text_content()
    answer(editor, case, "accept")
    assert (len(records(crawler)), fresh(crawler).held_count, fresh(crawler).version.number) == (10, 1, 1)


def test_the_card_then_leads_with_correcting_the_marks(server, editor):
    with_odd_row(server, "page", ("Cellar", TIME, TITLE, "Foyer", PRICE))
    assert leading(cases(editor)[0]) == ["Correct the marks"]


def test_two_values_that_have_changed_places_are_guessed_right(server, editor):
    crawler = with_odd_row(server, "page", ("Cellar", TIME, TITLE, DAY, PRICE))
    before, [case] = exported(crawler), cases(editor)
    assert leading(case) == ["Accept"]
    answer(editor, case, "accept")
    assert records(crawler)[-1]["text"] == {"date": DAY, "time": TIME, "title": TITLE, "location": "Cellar"}
    assert difference(before, exported(crawler)) == {"new": 1}


def test_a_date_that_could_be_two_days_cannot_be_accepted_past_the_question(server, editor):
    feed = Feed(server, ["03/04/2041 - Quiz", "05/06/2041 - Choir", "07/08/2041 - Swifts"], language="")
    crawler = add_crawler(feed, examples=[{"marks": {"date": "03/04/2041", "title": "Quiz"}}])
    assert "was not accepted" in answer(editor, cases(editor)[0], "accept").text
    assert len(records(crawler)) == 1


def test_not_a_record_asks_before_it_takes_others_along(server, editor):
    venue = Venue(server, SHOWS[:4])

    def show(later):
        cards = "".join(lines(later, CARD.replace("{slug}", "{title}").replace('"show"', '"show sponsored"')))
        venue.show(SHOWS[:4], around=f'<ul class="shows">{{}}</ul><h2>Guests</h2><ul class="shows guests">{cards}</ul>')

    show(SHOWS[4:12])
    crawler = add_crawler(venue.url, examples=EXAMPLES, types=TYPES)
    show([*SHOWS[4:12], ("Some day", *SHOWS[12][1:])])
    run(crawler)
    before = exported(crawler)
    asked = answer(editor, cases(editor)[0], "dismiss")
    assert exported(crawler) == before
    done = press(editor, asked, "Yes, change them")
    assert difference(before, exported(crawler)) == promised(asked)
    assert promised(asked)["withdrawn"] == 8
    press(editor, done, "Undo")
    assert (exported(crawler), len(cases(editor))) == (before, 1)


def test_a_date_without_a_year_can_be_accepted(server, editor):
    days = (localdate() + timedelta(days=5 + 4 * n) for n in range(9))
    shows = [(f"{day.day} {day:%B}", *show[1:]) for day, show in zip(days, SHOWS, strict=False)]
    feed = Feed(server, lines(shows[:8]))
    examples = [{"marks": dict(zip(("date", "time", "title", "location"), show, strict=False))} for show in shows[:3]]
    crawler = add_crawler(feed, examples=examples, types=TYPES)
    feed.items += lines(shows[8:], "{date} {time} - {title} - {hall} - Sold out")
    assert run(crawler).held == 1
    answer(editor, cases(editor)[0], "accept")
    assert records(crawler)[8]["values"]["date"] == str(localdate() + timedelta(days=37))
