"""Links, attributes, lists, a record for each date, rules and a status, all in one crawler and over time."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import playhouse
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.playhouse import FORMS, Play, Playhouse
from webapp.services.runs import details

pytestmark = pytest.mark.django_db


class Season:
    """A crawler that follows the playhouse, and is checked after each run."""

    def __init__(self, server, time_machine, form):
        self.clock = time_machine
        self.moment = datetime(2027, 10, 20, 9, tzinfo=UTC)
        self.clock.move_to(self.moment)
        self.house = Playhouse(server, form, self.moment.date(), has_years=False)
        self.crawler = add_crawler(self.house)
        self.ids = {}
        self.check()

    def pass_weeks(self, weeks):
        self.moment += timedelta(weeks=weeks, hours=1)
        self.clock.move_to(self.moment)
        self.house.drop_past(self.moment.date())
        self.house.announce(self.moment.date() + timedelta(weeks=10))
        self.house.publish()
        details.request_refresh([self.crawler])
        return run(self.crawler)

    def check(self, held=0):
        listed = {}
        published = records(self.crawler)
        for record in published:
            key = record["values"]["title"], record["values"]["date"]
            assert self.ids.setdefault(key, record["id"]) == record["id"]
            if record["state"] == "listed":
                listed[key] = record["values"]
        assert listed == self.house.expected()
        crawler = fresh(self.crawler)
        assert (crawler.alarm, crawler.record_count) == ("", len(published))
        assert crawler.held_count == crawler.rows.exclude(cause="").count() == held


@pytest.mark.parametrize("form", FORMS)
def test_a_redesign_is_repaired_though_dates_have_passed_come_and_gone(server, time_machine, form):
    season = Season(server, time_machine, form)
    house = season.house
    for play in house.plays[3:6]:
        play.dates[max(play.dates) + timedelta(days=3, hours=1)] = ""
    del house.plays[6].dates[list(house.plays[6].dates)[1]]
    house.plays[7].dates[max(house.plays[7].dates)] = "Sold out"
    house.design = house.own_design = 1
    assert "Repaired" in season.pass_weeks(2).message
    # Review asks about the date that has vanished.
    season.check(held=1)


def test_a_notice_on_an_own_page_concerns_its_date(server, time_machine):
    season = Season(server, time_machine, "own pages")
    play = season.house.plays[3]
    first, second, third = play.dates
    play.dates |= {first: "Cancelled", third: "Sold out"}
    season.pass_weeks(0)
    season.check()
    play.dates |= {first: "", second: "Postponed"}
    season.pass_weeks(0)
    season.check()


@pytest.mark.parametrize(
    ("further_links", "status"), [("", "ok"), (' <a href="/more/{code}">Programme</a>', "attention")]
)
def test_links_with_new_addresses_are_known_by_their_words(server, time_machine, monkeypatch, further_links, status):
    season = Season(server, time_machine, "list")
    card = playhouse.CARDS[1].replace('<img src="/pdf.png" alt=""></a>', f"Programme</a>{further_links}")
    monkeypatch.setattr(playhouse, "CARDS", [card])
    monkeypatch.setattr(Play, "notes", property(lambda play: f"/media/{play.code}/download"))
    assert season.pass_weeks(0).status == status
    if status == "ok":
        season.check()


def test_a_field_that_is_gone_is_named_alone_and_no_known_row_waits(server, time_machine, monkeypatch):
    season = Season(server, time_machine, "list")
    season.house.design = 1
    with monkeypatch.context() as redesign:
        redesign.setattr(playhouse, "CARDS", [card.replace("{hall}", "") for card in playhouse.CARDS])
        assert "without their hall. " in season.pass_weeks(2).message
    season.pass_weeks(2)
    season.check()
