"""The editor's whole job: three overlapping sources become one agenda on their own site, which stays right."""

import json

import requests
from icalendar import Calendar
from playwright.sync_api import expect

from tests.support.browsing import create_account, press
from tests.support.feeds import Feed
from tests.support.venue import HTML, Venue

AT_THE_VENUE = [
    ("3 Jan 2020", "20:00", "A Show Long Ago", "Tram Shed", ""),
    ("16 Jan 2037", "20:30", "The Paper Lanterns", "Tram Shed", ""),
    ("22 Jan 2037", "21:00", "Copper & Tin", "Tram Shed", ""),
    ("29 Jan 2037", "22:00", "Static Bloom", "Tram Shed", ""),
    ("6 Feb 2037", "20:15", "Northbound Freight", "Tram Shed", ""),
]
IN_THE_PAPER = [
    "16 Jan 2037 20:30 - PAPER LANTERNS + support - Tram Shed",
    "22 Jan 2037 21:00 - Copper and Tin - Tram Shed",
    "24 Jan 2037 19:00 - Open Mic - The Anchor",
    "6 Feb 2037 20:15 - Northbound Freight - Harbour Church",
]
AT_THE_TICKET_SHOP = [
    {"id": 1, "artist": "Cöpper & Tin: Rust Never Sleeps Tour", "start": "2037-01-22T21:00", "venue": "The Tram Shed"},
    {"id": 2, "artist": "Open Mic", "start": "2037-01-24T19:00", "venue": "Corn Exchange"},
    {"id": 3, "artist": "Static Bloom", "start": "2037-01-29T22:00", "venue": "The Tram Shed"},
]
AGENDA = ["The Paper Lanterns", "Copper & Tin", "Open Mic", "Open Mic", "Static Bloom", "Northbound Freight"]


def add_sources(installation, server):
    venue = Venue(server, AT_THE_VENUE)
    paper = Feed(server, IN_THE_PAPER)
    shop = server.serve("/tickets.json", json.dumps(AT_THE_TICKET_SHOP), "application/json")

    def add(name, url, marks, **types):
        installation.add(name=name, url=url, tags=["town"], timezone="UTC", types=types, examples=[{"marks": marks}])

    marks = dict(zip(("date", "time", "title", "location"), AT_THE_VENUE[1], strict=False))
    add("venue", venue.url, marks, date="date", time="time")
    marks = {"day": "22 Jan 2037", "time": "21:00", "title": "Copper and Tin", "place": "Tram Shed"}
    add("paper", paper.url, marks, day="date", time="time")
    add("shop", shop, {name: AT_THE_TICKET_SHOP[1][name] for name in ("artist", "start", "venue")}, start="datetime")
    return venue


def events_at(address):
    events = Calendar.from_ical(requests.get(address, timeout=30).content).walk("VEVENT")
    assert len({event["UID"] for event in events}) == len(events)
    return {str(event["UID"]): event for event in events}


def test_three_sources_become_one_agenda_on_another_site(installation, new_page, server, other_server):
    venue = add_sources(installation, server)
    with installation.start("web", "--port", "0") as web:
        page = new_page()
        create_account(page, web.first_account_link)
        page.get_by_role("link", name="Collections").click()
        page.get_by_role("link", name="New collection").first.click()
        page.get_by_role("checkbox", name="town").check()
        expect(page.get_by_text("1 doubtful pair")).to_be_visible()
        with page.expect_navigation():
            press(page, "Save")
        collection = page.url

        page.get_by_role("navigation", name="Main").get_by_role("link", name="Review").click()
        expect(page.locator(".case.current")).to_contain_text("Harbour Church")
        page.get_by_role("button", name="Same event").click()
        expect(page.locator(".case")).to_have_count(0)

        page.goto(collection)
        page.get_by_role("link", name="Publish").click()
        press(page, "Publish")
        frame_html = page.get_by_label("HTML of the frame").input_value()
        calendar = page.get_by_label("Address of the calendar").input_value().replace("webcal:", "http:")

        visitor = new_page()
        visitor.goto(other_server.serve("/", f"<h1>What's on</h1>{frame_html}", "text/html"))
        agenda = visitor.frame_locator("iframe")
        expect(agenda.locator("h3")).to_have_text(AGENDA)
        before = events_at(calendar)
        assert [event["SUMMARY"] for event in before.values()] == AGENDA

        # The other sources still have both shows as they were.
        shows = list(AT_THE_VENUE)
        shows[1] = ("13 Feb 2037", *shows[1][1:])
        venue.show(shows)
        page_of_venue = requests.get(venue.url, timeout=30).text
        server.serve("/agenda", page_of_venue.replace(">Copper &amp; Tin<", ">CANCELLED: Copper &amp; Tin<"), HTML)
        installation.output("run", "--all")

        visitor.reload()
        expect(agenda.locator("h3")).to_contain_text([*AGENDA[1:], AGENDA[0]])
        expect(agenda.locator("h3")).to_have_count(len(AGENDA))
        expect(agenda.locator(".day").last).to_contain_text("13 February 2037")
        expect(agenda.locator(".day").first.get_by_text("Cancelled", exact=True)).to_be_visible()
        after = events_at(calendar)
        moved, cancelled, *others = before
        assert after.keys() == before.keys()
        assert after[moved].start.isoformat() == "2037-02-13T20:30:00+00:00"
        assert after[moved]["SEQUENCE"] > before[moved]["SEQUENCE"]
        assert after[cancelled]["STATUS"] == "CANCELLED"
        assert [after[uid] for uid in others] == [before[uid] for uid in others]
