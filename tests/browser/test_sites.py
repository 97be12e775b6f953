from playwright.sync_api import expect

from tests.support.browsing import click_in_frame, create_account, press
from tests.support.news import Newspaper


def test_a_researcher_adds_a_site_and_points_at_the_part_to_follow(new_page, installation, server):
    paper = Newspaper(server, 12, per_page=4)
    with installation.start("up", "--port", "0") as up:
        page = new_page()
        create_account(page, up.first_account_link)
        page.get_by_role("link", name="Add a crawler").click()
        page.get_by_label("Address").fill(paper.url)
        page.get_by_label("A news site:").check()
        press(page, "Continue")
        expect(page.get_by_role("link", name="Stories 12")).to_be_visible()

        page.get_by_role("link", name="What to crawl").click()
        page.get_by_role("link", name="Point at a section").click()
        expect(page.frame_locator("iframe").get_by_text("Latest")).to_be_visible()
        click_in_frame(page, paper.titles[-1])
        expect(page.locator("#count")).to_have_text("The outlined part has 4 links.")
        press(page, "Only the outlined part")
        expect(page.get_by_text("Only one part of the front page is followed.")).to_be_visible()

        newest = paper.publish(6)[-4:]
        press(page, "Run now")
        expect(page.get_by_role("link", name="Stories 16")).to_be_visible()
        for title in newest:
            expect(page.get_by_role("link", name=title)).to_be_visible()

        page.get_by_role("link", name=newest[-1]).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(newest[-1])
        page.wait_for_load_state()
        with page.expect_navigation():
            page.keyboard.press("b")
        expect(page.get_by_role("link", name="Stories 16")).to_be_visible()
