import csv
import io
import json

from icalendar import Calendar
from playwright.sync_api import expect

from tests.support.browsing import add_address, create_account, follow, mark_in_frame, press, save_new, wait_for_frame
from tests.support.crawlers import valid_xml
from tests.support.processes import wait_until
from tests.support.programme import EXAMPLES, lines, season
from tests.support.receivers import webhook
from tests.support.venue import CARD, Venue

SHOWS = season(16)
NEW_KIND = CARD.replace("{slug}", "{title}").replace("doors {time}", "doors {time} & 23")
TABLE_ROW = "<tr><td>{title}</td><td>{hall}</td><td>{date}</td><td>{time}</td></tr>"


def run_now(page):
    follow(page, "Crawlers", exact=True)
    follow(page, "The Venue")
    follow(page.locator(".tabs"), "Runs")
    address, runs = page.url, page.locator("tbody tr").count()
    press(page, "Run now")
    page.goto(address)
    expect(page.locator("tbody tr")).to_have_count(runs + 1)
    return page.locator("tbody tr").first


def test_a_month_of_new_rows_a_redesign_and_an_outage_ends_with_each_record_once(new_page, installation, server):
    venue = Venue(server, SHOWS[:8])
    with installation.start("up", "--port", "0") as up, webhook() as hook:
        page = new_page()
        create_account(page, up.first_account_link)
        page.goto(f"{up.address}/settings/alerts")
        page.get_by_label("Name").fill("Desk")
        page.get_by_label("Address", exact=True).fill(hook.address)
        press(page, "Add")
        add_address(page, venue.url)
        wait_for_frame(page)
        marks = EXAMPLES[0]["marks"]
        mark_in_frame(page, marks["title"], **marks)
        save_new(page, "The Venue")

        def with_a_new_kind_of_row(late):
            venue.show(SHOWS[:8], around=f'<ul class="shows">{{}}{"".join(lines(late, NEW_KIND))}</ul>')

        with_a_new_kind_of_row(SHOWS[8:10])
        expect(run_now(page)).to_contain_text("0 new records, 0 changed, 2 not read")
        page.get_by_role("navigation", name="Main").get_by_role("link", name="Review").click()
        expect(page.locator(".case")).to_be_focused()
        page.keyboard.press("a")
        expect(page.get_by_text("That settled 2 rows")).to_be_visible()
        with_a_new_kind_of_row(SHOWS[8:12])
        expect(run_now(page)).to_contain_text("2 new records, 0 changed, 0 not read")

        venue.show(SHOWS[2:14], card=TABLE_ROW, around="<table>{}</table>")
        expect(run_now(page)).to_contain_text("Repaired")
        wait_until(lambda: hook.titles)

        server.route("/agenda", lambda exchange: exchange.respond(status=500))
        for _ in range(3):
            expect(run_now(page)).to_contain_text("Failed")
        wait_until(lambda: len(hook.titles) > 1)
        venue.show(SHOWS[4:], card=TABLE_ROW, around="<table>{}</table>")
        expect(run_now(page)).to_contain_text("2 new records")
        wait_until(lambda: len(hook.titles) > 2)
        assert [title.split("” ")[-1] for title in hook.titles] == ["has repaired itself", "is down", "has recovered"]

        def download(format):
            return page.request.get(page.url.replace("/runs", f"/records.{format}")).body()

        titles = [show[2] for show in SHOWS]
        assert valid_xml(download("xml")).xpath("//field[@name='title']/text()") == titles
        assert [record["text"]["time"] for record in json.loads(download("json"))["records"]] == [s[1] for s in SHOWS]
        assert [row["title"] for row in csv.DictReader(io.StringIO(download("csv").decode("utf-8-sig")))] == titles
        assert [event["summary"] for event in Calendar.from_ical(download("ics")).events] == titles
