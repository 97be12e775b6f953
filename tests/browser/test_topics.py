from playwright.sync_api import expect

from tests.support.browsing import create_account, press
from tests.support.feeds import Feed
from tests.support.subjects import news


def test_a_topic_is_taught_with_single_keys(new_page, installation, server):
    installation.add(name="paper", url=Feed(server, news()).url)
    with installation.start("web", "--port", "0") as web:
        page = new_page()
        create_account(page, web.first_account_link)

        def answer(key):
            expect(page.locator(".case.current")).to_be_focused()
            with page.expect_navigation():
                page.keyboard.press(key)

        page.get_by_role("link", name="Topics").click()
        page.get_by_label("Name").fill("Floods")
        press(page, "Make the topic")
        page.get_by_role("searchbox").fill("water")
        with page.expect_navigation():
            press(page, "Find")
        for _ in range(3):
            answer("i")
            page.keyboard.press("j")
        expect(page.get_by_text("3 ticked in, 0 out")).to_be_visible()

        page.get_by_role("link", name="Back to the questions").click()
        expect(page.get_by_text("least sure")).to_be_visible()
        question = page.locator(".case h3")
        first = question.inner_text()
        answer("s")
        expect(question).not_to_have_text(first)
        second = question.inner_text()
        answer("o")
        expect(page.get_by_text("3 ticked in, 1 out")).to_be_visible()
        answer("u")
        expect(question).to_have_text(second)

        page.get_by_role("link", name="Records", exact=True).click()
        title = page.locator(".items .name").first.inner_text()
        assert title.startswith("water")
        page.get_by_role("button", name="Not this topic").first.click()
        expect(page.get_by_text("Ticked as out.")).to_be_visible()
        expect(page.get_by_text(title)).to_have_count(0)

        page.get_by_label("This topic").get_by_role("link", name="Settings").click()
        page.get_by_label("Words to start from").fill("water")
        page.get_by_label("No stories with").fill("sluice")
        expect(page.get_by_role("status").filter(has_text="kept out for having “sluice”")).to_be_visible()
        press(page, "Save")
        expect(page.get_by_text("None with “sluice”")).to_be_visible()
