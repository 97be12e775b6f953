"""Sorting and filtering records, their pictures, a row in Review, and a session that ends."""

from playwright.sync_api import expect

from tests.support.browsing import PASSWORD, create_account, follow, press, wait_for_frame
from tests.support.venue import CARD, EXAMPLE, SHOWS, Venue

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>'
DOUBTFUL = ("Mon 13 Feb 2027", "20:00", "Late Addition", "Cellar", "€5")


def test_records_are_looked_through_and_a_session_ends_meanwhile(installation, new_page, server):
    venue = Venue(server)
    styled = '<link rel="stylesheet" href="/site.css"><ul class="shows">{}</ul>'
    venue.show([*SHOWS, DOUBTFUL], card=CARD.replace("<h3>", '<img src="/{slug}.svg"><h3>'), around=styled)
    server.serve("/site.css", ".shows .where { color: rgb(1, 2, 3) }", "text/css")
    server.serve("/thepaperlanterns.svg", PICTURE, "image/svg+xml")
    installation.add(name="agenda", url=venue.url, examples=[EXAMPLE], types={"date": "date"})
    with installation.start("web", "--port", "0") as web:
        create_account(page := new_page(), web.first_account_link)
        asked = []
        page.context.on("request", lambda request: asked.append(request.url))
        page.goto(f"{web.address}/crawlers/1")
        expect(page.locator("tbody .picture").first).to_have_class("picture loaded")

        follow(page.locator("thead"), "title")
        page.get_by_label("Sort or filter by location").click()
        page.keyboard.type("cafe\n")
        expect(page.locator("td[data-field=title]")).to_have_text(["Open Stage", "Quiz Afternoon"])
        assert page.url.endswith("?sort=title&contains.location=cafe")

        other_tab = page.context.new_page()
        other_tab.goto(f"{web.address}/review")
        row = other_tab.frame_locator(".cutout iframe")
        expect(row.locator("h3")).to_have_text(["Late Addition"])
        expect(row.locator(".where")).to_have_css("color", "rgb(1, 2, 3)")
        assert all(address.startswith(web.address) for address in asked)

        press(other_tab, "Correct the marks C")
        wait_for_frame(other_tab)
        page.close()
        other_tab.context.clear_cookies()
        other_tab.get_by_role("button", name="Test run").click()
        other_tab.get_by_label("Username").fill("editor")
        other_tab.get_by_label("Password").fill(PASSWORD)
        press(other_tab, "Sign in")
        expect(other_tab.get_by_text("your last action was not carried out")).to_be_visible()
        assert "/drafts/" in other_tab.url
