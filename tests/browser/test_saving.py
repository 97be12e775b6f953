"""The steps that ask before many records change, and Undo."""

from playwright.sync_api import expect

from tests.support.browsing import click_through, create_account, press
from tests.support.feeds import Feed
from tests.support.news import Newspaper
from tests.support.programme import EXAMPLES, TYPES, lines, season

SHOWS = season(10)


def test_a_dropped_column_is_previewed_saved_and_undone(installation, new_page, server):
    feed = Feed(server, lines(SHOWS[:8]))
    installation.output("add", installation.define(name="Agenda", url=feed.url, examples=EXAMPLES, types=TYPES))
    feed.items = lines(SHOWS[1:], "{title} | {date} | {time}")
    installation.run("run", "Agenda")
    with installation.start("web", "--port", "0") as web:
        page = new_page()
        create_account(page, web.first_account_link)
        page.goto(f"{web.address}/crawlers/1")
        press(page, "Mark the source as it is now")
        with page.expect_navigation():
            press(page, "Save…")
        for said in ("2 rows will be published", "7 records will have a field emptied", "1 record will be gone"):
            expect(page.locator("#outlook")).to_contain_text(said)
        press(page, "Save")
        page.reload()
        press(page, "Undo")
        expect(page.get_by_text("That is undone")).to_be_visible()
        expect(page.get_by_role("button", name="Mark the source as it is now")).to_be_visible()


def test_not_a_story_asks_before_it_takes_all_stories(installation, new_page, server):
    paper = Newspaper(server, 9, style="id")
    installation.output("add", installation.define(name="Courier", url=paper.url, kind="site"))
    installation.output("run", "Courier")
    with installation.start("web", "--port", "0") as web:
        page = new_page()
        create_account(page, web.first_account_link)
        page.goto(f"{web.address}/crawlers/1/pages")
        click_through(page.get_by_role("button", name="Not a story").first)
        expect(page.get_by_text("9 of 9 stories will be withdrawn")).to_be_visible()
        press(page, "All 9 pages")
        expect(page.get_by_role("button", name="Not a story")).to_have_count(0)
        press(page, "Undo")
        expect(page.get_by_role("button", name="Not a story")).to_have_count(9)
