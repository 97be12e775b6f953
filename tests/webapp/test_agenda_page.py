"""A collection's public page, as a visitor's browser gets it."""

import json
from base64 import b64decode
from dataclasses import replace
from datetime import date, timedelta
from urllib.parse import urljoin

import pytest
import time_machine
from django.core.management import call_command
from selectolax.lexbor import LexborHTMLParser

from crawlers import FieldmarkError
from tests.support.collections import add_collection
from tests.support.crawlers import add_crawler, run
from tests.support.exports import events
from tests.support.guide import serve_shows
from tests.support.news import Newspaper
from webapp.models.collections import Collection, MergedRecord
from webapp.services.collections import collections, updating
from webapp.services.collections.sources import coverage_of, sources_of

pytestmark = [pytest.mark.database, pytest.mark.usefixtures("db")]

PAGE = "/out/a-secret.html"
WIRE = {"title": "Copper Wire", "date": "2037-01-23", "time": "21:00", "location": "Café Noir"}
BLOOM = {"title": "Static Bloom", "date": "2037-02-20", "time": "22:00"}
PRINTS = {"title": "Harbour Prints", "date": "1 January 2020 - 1 March 2037"}


@pytest.fixture
def publish(server):
    def publish(shows, **view):
        definition = serve_shows(server, shows)
        crawler = add_crawler(definition.pop("url"), **definition)
        published(add_collection(**view))
        return crawler

    return publish


def published(collection):
    Collection.objects.filter(pk=collection.pk).update(secret="a-secret")


def hide(*names):
    collection = Collection.objects.get()
    view = sources_of(collection).view
    columns = tuple(replace(column, is_chosen=column.name not in names) for column in view.columns)
    collections.save(collection.name, coverage_of(collection), replace(view, columns=columns), collection)


def visit(client, address=PAGE):
    response = client.get(urljoin(PAGE, address))
    assert response.status_code == 200, response.content
    return LexborHTMLParser(response.getvalue().decode())


def texts(page, selector="h3"):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def target(page, selector):
    return page.css_first(selector).attributes["href"]


def test_a_page_is_written_once_until_its_collection_changes(client, publish):
    publish([WIRE])
    assert client.get(PAGE).templates
    again = client.get(PAGE)
    assert not again.templates
    assert "Café Noir" in again.text
    hide("location")
    assert "Café Noir" not in client.get(PAGE).text


def test_the_list_goes_by_day_and_has_what_is_ongoing_apart(client, publish):
    publish([BLOOM, PRINTS, WIRE])
    page = visit(client)
    assert texts(page) == ["Harbour Prints", "The Lanterns", "Copper Wire", "Static Bloom"]
    assert texts(page, "h2")[:2] == ["Ongoing", "Friday 16 January 2037"]
    assert texts(page, ".day article")[0].startswith("20:30 Sold out The Lanterns Main Hall € 12.50")
    assert page.css('a[href="https://example.org/tickets/1"][target=_blank]')
    assert all(picture.attributes["loading"] == "lazy" for picture in page.css("img"))


def test_many_exhibitions_take_one_row_that_leads_to_all(client, publish):
    publish([PRINTS | {"title": f"Room {number}"} for number in range(15)])
    for query in ("", "?month=2037-01", "?day=2037-01-16"):
        page = visit(client, query)
        assert len(texts(page, ".strip h3")) == 12
        assert len(texts(visit(client, target(page, ".all")))) == 15


def test_a_record_with_several_dates_is_listed_once_and_stands_on_each_in_a_month(client, server):
    dates = ["2037-01-09", "2037-01-16", "2037-01-23"]
    shows = [{"title": "Quiz Night", "dates": dates}, {"title": "Copper Wire", "dates": ["2037-02-01"]}]
    url = server.serve("/quiz.json", json.dumps(shows), "application/json")
    add_crawler(url, tags=["town"], many=["dates"], types={"dates": "date"}, examples=[{"marks": shows[0]}])
    published(add_collection())
    with time_machine.travel("2037-01-10T12:00Z"):
        page = visit(client)
        assert texts(page) == ["Quiz Night", "Copper Wire"]
        assert (texts(page, "h2")[0], texts(page, ".further-dates")) == ("Friday 16 January", ["Also Fri 23 Jan"])
        assert texts(visit(client, "?view=month"), "li bdi") == ["Quiz Night"] * 3


def test_a_month_leads_to_its_days_and_to_the_next_month(client, publish):
    publish([BLOOM, PRINTS, *(WIRE | {"title": f"Heat {name}"} for name in "ABCDE")])
    month = visit(client, "?month=2037-01")
    assert texts(month, "li bdi") == ["The Lanterns", "Heat A", "Heat B", "Heat C"]
    assert texts(month) == ["Harbour Prints"]
    assert texts(visit(client, target(month, ".further a")), ".day h3") == [f"Heat {name}" for name in "ABCDE"]
    assert texts(visit(client, target(month, "[aria-label=Next]")), "li bdi") == ["Static Bloom"]


def test_search_ignores_case_and_accents_and_keeps_language_and_theme(client, publish):
    publish([WIRE, BLOOM])
    found = visit(client, "?q=CAFE+wire&lang=nl&theme=dark")
    assert texts(found) == ["Copper Wire"]
    month = visit(client, target(found, ".views a:last-child"))
    assert (texts(month, "h2"), texts(month, "li bdi")) == (["januari 2037"], ["Copper Wire"])
    assert month.css("html.dark[lang=nl]")
    assert texts(visit(client, "?q=%25"), ".empty") == ["Nothing was found."]


def test_paging_opens_at_today_and_loads_only_what_it_shows(client, publish, monkeypatch):
    days = [date(2037, 1, 17) + timedelta(days=number) for number in range(119)]
    publish([{"title": f"Night {day}", "date": str(day)} for day in days], upcoming=False)
    loaded = []
    read = MergedRecord.from_db
    with time_machine.travel("2037-02-01T12:00Z"):
        visit(client)
        monkeypatch.setattr(MergedRecord, "from_db", lambda *row: loaded.append(row) or read(*row))
        page = visit(client)
        assert texts(page)[0] == "Night 2037-02-01"
        assert len(loaded) < 60
        assert texts(visit(client, target(page, "[rel=prev]")))[-1] == "Night 2037-01-31"
        assert texts(visit(client, target(page, "[rel=next]")))[0] == "Night 2037-03-23"


def test_another_order_gives_one_list_with_dates_in_it(client, publish):
    publish([WIRE, BLOOM], sort="title", is_descending=True)
    page = visit(client)
    assert (texts(page), texts(page, "h2")) == (["The Lanterns", "Static Bloom", "Copper Wire"], [])
    assert texts(page, ".when")[1] == "Fri, 20 Feb 2037 22:00"


def test_news_comes_newest_first_and_offers_no_calendar(client, server):
    paper = Newspaper(server, 4, per_day=1)
    run(add_crawler(paper.url, name="Herald", kind="site", tags=["town"]))
    published(add_collection(upcoming=False, sort=""))
    page = visit(client)
    assert texts(page) == paper.titles[::-1]
    assert (texts(page, ".papers"), page.css(".add")) == (["Herald"] * 4, [])


def test_hidden_columns_are_neither_shown_nor_found(client, publish):
    publish([WIRE])
    key = MergedRecord.objects.first().key
    assert texts(visit(client, "?q=backstage")) == ["The Lanterns"]
    hide("contact", "date", "time")
    page = visit(client)
    assert texts(page) == ["The Lanterns", "Copper Wire"]
    assert [word for word in ("Backstage", "2037", "20:30", "Month") if word in page.body.html] == []
    for query in ("?q=backstage", "?q=2037", "?day=2037-01-16", "?month=2037-01"):
        assert visit(client, query).css(".empty")
    assert "2037" not in visit(client, "?view=month").body.html
    assert client.get(f"/out/a-secret/{key}.ics").status_code == 404


def test_source_text_stays_text(client, publish):
    title = 'Rock & <Roll> "Night" {{ 7 }}'
    publish([WIRE | {"title": title, "url": "javascript:alert(1)", "image": "javascript:alert(2)"}])
    for query in ("", "?month=2037-01", "?q=%3CRoll%3E"):
        page = visit(client, query)
        assert title in page.text()
        assert not page.css("roll, script, [href^=javascript], [src^=javascript]")


def test_one_event_has_the_uid_that_it_has_in_the_subscription(client, publish):
    publish([WIRE])
    page = visit(client)
    calendar = client.get(urljoin(PAGE, target(page, ".add a"))).content
    assert b"CALNAME" not in calendar
    [one] = events(calendar)
    subscribed = events(client.get("/out/a-secret.ics").getvalue())
    assert (one["SUMMARY"], one["UID"]) == ("The Lanterns", subscribed[0]["UID"])
    assert target(page, ".subscribe a") == "webcal://testserver/out/a-secret.ics"
    assert "cid=webcal" in client.get(urljoin(PAGE, target(page, ".subscribe a + a")))["Location"]
    assert "dates=20370116T193000Z" in client.get(urljoin(PAGE, target(page, ".add a + a")))["Location"]
    assert client.get(f"/out/another/{one['UID'][:24]}.ics").status_code == 404


def test_only_the_published_page_may_be_framed_by_others(editor, publish):
    publish([])
    response = editor.get(PAGE)
    assert "X-Frame-Options" not in response
    assert "frame-ancestors" not in response["Content-Security-Policy"]
    assert (response["Referrer-Policy"], response.cookies) == ("no-referrer", {})
    own = f"/collections/{Collection.objects.get().pk}/page"
    Collection.objects.update(secret=None)
    assert texts(visit(editor, own)) == ["The Lanterns"]
    assert editor.get(urljoin(own, target(visit(editor, own), ".add a"))).status_code == 200
    assert editor.get(own)["X-Frame-Options"] == "SAMEORIGIN"
    editor.logout()
    assert (editor.get(own).status_code, editor.get(PAGE).status_code) == (302, 404)


def test_bad_parameters_are_named_and_those_for_tracking_ignored(client, publish):
    publish([])
    bad = (
        "sort=date",
        "since=0",
        "month=2037-13",
        "day=9999-12-31",
        "page=0",
        "lang=xx",
        "theme=pink",
        "q=a&q=b",
        "q=%00",
    )
    for query in bad:
        response = client.get(f"{PAGE}?{query}")
        assert (response.status_code, f"“{query.partition('=')[0]}”" in response.text) == (400, True)
    assert "utm" not in visit(client, "?utm_source=letter&fbclid=1&gclid=2").html


def test_the_etag_follows_the_records_and_the_day(client, server, publish):
    crawler = publish([WIRE])

    def is_current(etag):
        return client.get(PAGE, headers={"If-None-Match": etag}).status_code == 304

    with time_machine.travel("2036-06-01T21:00Z") as clock:
        etag = client.get(PAGE)["ETag"]
        assert is_current(etag)
        # Midnight has passed in Amsterdam.
        clock.shift(timedelta(hours=2))
        assert not is_current(etag)
        etag = client.get(PAGE)["ETag"]
        serve_shows(server, [WIRE | {"status": "cancelled"}])
        run(crawler)
        assert not is_current(etag)
        assert texts(visit(client), "article.cancelled h3") == ["Copper Wire"]


def test_the_file_has_every_record_and_needs_no_server(editor, publish):
    publish([PRINTS, *({"title": f"Night {number}", "date": "2037-02-01"} for number in range(60))])
    updating.catch_up_all()
    page = visit(editor, f"/collections/{Collection.objects.get().pk}/records.html")
    assert len(set(texts(page))) == len(texts(page)) == 62
    assert "a-secret" not in page.html
    assert not page.css('link, script, form, [href^="/"], [href^="?"]')
    [event] = events(b64decode(target(page, "#on-2037-01-16 .add a").partition(",")[2]))
    assert event["SUMMARY"] == "The Lanterns"


def test_the_command_writes_the_file_of_a_collection_only(publish, tmp_path):
    publish([WIRE])
    call_command("export", "guide", "--format", "html", "-o", tmp_path / "guide.html")
    assert texts(LexborHTMLParser((tmp_path / "guide.html").read_text("utf-8"))) == ["The Lanterns", "Copper Wire"]
    for arguments, cause in ((["tram-shed"], "Only a collection"), (["guide", "--since", "0"], "leave out --since")):
        with pytest.raises(FieldmarkError, match=cause):
            call_command("export", *arguments, "--format", "html")


def test_an_event_without_a_place_names_its_source_and_a_status_is_said_once(client, publish):
    crawler = publish([WIRE | {"status": "Ausverkauft"}, BLOOM])
    page = visit(client)
    assert texts(page, ".facts")[-2:] == ["Café Noir", crawler.name]
    assert "Sold out" in texts(page, "article")[-2]
    assert "Ausverkauft" not in texts(page, "dd")
