import re

from playwright.sync_api import expect

from tests.support.browsing import click_through, create_account, press, row
from tests.support.feeds import AGENDA, Feed
from tests.support.processes import wait_until


def test_the_queue_is_worked_through_with_one_key_for_each_source(new_page, account, server):
    address, cookies = account
    page = new_page(storage_state=cookies)
    page.goto(f"{address.rstrip('/')}/add/many")
    lines = [f"{name},{Feed(server, AGENDA, f'/{name}').url}" for name in ("North", "South", "West")]
    page.get_by_label("Or paste addresses").fill("\n".join(["Venue,Website", *lines]))
    page.get_by_label("Fields").fill("title, date, price")
    press(page, "Import")
    expect(page.get_by_role("columnheader")).to_have_text(
        [re.compile(words) for words in (r"title\s+4 of 4", r"date\s+4 of 4", r"price\s+not found")], timeout=20_000
    )
    wait_until(lambda: page.reload() and "3 to check" in page.locator("#queue-counts").inner_text())

    for key, following in (("a", "South"), ("s", "West"), ("u", "North"), ("a", "South")):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator("#queued-title")).to_have_text(following)
    page.keyboard.press("c")
    expect(row(page, 0)).to_be_visible()
    click_through(page.get_by_role("button", name="Save", exact=True))
    expect(page.locator("#queued-title")).to_have_text("West")
    press(page, "Accept")
    expect(page.get_by_text("Nothing is waiting any more")).to_be_visible()


def test_a_refresh_of_the_home_page_keeps_ticks_focus_and_typing(new_page, installation, feed):
    installation.add(**feed.definition(name="one"))
    with installation.start("web", "--port", "0") as web:
        page = new_page()
        page.clock.install()
        create_account(page, web.first_account_link)
        search, tick = page.get_by_role("searchbox"), page.get_by_label("Tick one")
        tick.check()
        for name, focused in (("two", search), ("three", tick)):
            search.fill("half a wo")
            focused.focus()
            installation.add(**feed.definition(name=name))
            page.clock.run_for(5000)
            expect(page.get_by_role("link", name=name)).to_be_visible()
            expect(focused).to_be_focused()
        expect(search).to_have_value("half a wo")
        press(page, "Pause")
        expect(page.get_by_text("Paused 1 crawler.")).to_be_visible()
