"""Crawlers on data, from a definition to the export."""

import json

import pytest

from tests.support.api import Api
from tests.support.crawlers import add_crawler, records, run

pytestmark = pytest.mark.django_db

# 1 March 2031, 23:30 in UTC.
START = 1930174200
DAY = 86_400


def production(title, *days):
    dates = [{"start": START + day * DAY, "tickets": f"/buy/{title}/{day}"} for day in days]
    return {"name": title, "path": f"/shows/{title}", "genres": ["Play", title], "dates": dates}


def test_each_date_of_a_production_is_a_record_that_outlasts_an_error(server):
    answer = {"data": {"shows": [production("Blue", 0, 1), production("Amber", 5)]}}
    marks = {"title": "Blue", "genres": "Play", "date": str(START), "time": str(START), "tickets": "/buy/Blue/0"}
    api = Api(server, lambda _: answer)
    crawler = add_crawler(
        api.url,
        examples=[{"marks": marks}],
        types={"date": "date", "time": "time", "tickets": "link"},
        many=["genres"],
        record_for_each="date",
        timezone="Europe/Amsterdam",
    )
    site = api.url.removesuffix("/api/events")
    before = records(crawler)
    assert [record["values"]["date"] for record in before] == ["2031-03-02", "2031-03-03", "2031-03-07"]
    assert before[2]["link"] == f"{site}/shows/Amber"
    assert before[2]["values"] == {
        "title": "Amber",
        "genres": ["Play", "Amber"],
        "date": "2031-03-07",
        "time": "00:30",
        "tickets": f"{site}/buy/Amber/5",
    }

    shows = answer["data"]["shows"]
    answer.update(data={"shows": []}, errors=[{"message": "Please sign in"}])
    outcome = run(crawler)
    assert outcome.status == "failed"
    assert "Please sign in" in outcome.message

    answer.update(data={"shows": [shows[0], production("Amber", 4, 5)]}, errors=[])
    outcome = run(crawler)
    assert (outcome.status, outcome.new, outcome.changed) == ("ok", 1, 0)
    assert {record["id"] for record in before} < {record["id"] for record in records(crawler)}


def test_data_in_a_page_is_followed_without_marks_if_its_list_is_named(server):
    shows = [production("Blue", 0), production("Amber", 5)]
    page = '<!doctype html><script type="application/json" id="state">{}</script><p>Welcome'
    api = Api(server, lambda _: page.format(json.dumps({"shows": shows})))
    crawler = add_crawler(api.url, list=["state", "shows"])
    shows.append(production("Cobalt", 9))
    assert run(crawler).new == 1
    assert [record["text"]["name"] for record in records(crawler)] == ["Blue", "Amber", "Cobalt"]


def test_a_records_own_page_may_be_data(server):
    own = [
        {"name": "Blue", "hall": "Foyer", "note": "Sung in French", "starts": START, "cast": ["Ann", "Bob"]},
        {"name": "Amber", "note": "With a break", "starts": START + DAY, "cast": ["Cy"], "age": "From 12"},
        {"age": "From 6", "name": "Green", "cast": ["Di", "Ed", "Flo"], "hall": "Loft <b>2</b>", "note": None},
    ]
    for show in own:
        server.serve(f"/shows/{show['name']}", json.dumps({"data": show}), {"Content-Type": "application/json"})
    api = Api(server, lambda _: [production(show["name"]) for show in own])
    crawler = add_crawler(
        api.url,
        examples=[{"marks": {"title": "Blue"}}],
        detail=[{"marks": {"hall": "Foyer", "date": "2031-03-02T00:30+01:00", "cast": ["Ann", "Bob"]}}],
        types={"date": "date"},
        many=["cast"],
        timezone="Europe/Amsterdam",
    )
    run(crawler)
    assert [record["values"] for record in records(crawler)] == [
        {"title": "Blue", "hall": "Foyer", "date": "2031-03-02", "cast": ["Ann", "Bob"]},
        {"title": "Amber", "date": "2031-03-03", "cast": ["Cy"]},
        {"title": "Green", "hall": "Loft 2", "cast": ["Di", "Ed", "Flo"]},
    ]
