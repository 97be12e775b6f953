from playwright.sync_api import expect

from tests.support.browsing import create_account, press, row
from tests.support.feeds import AGENDA, Feed


def test_imported_feeds_are_marked_one_after_the_other(new_page, account, server):
    address, cookies = account
    page = new_page(storage_state=cookies)
    page.goto(address)
    page.get_by_role("link", name="Import").click()
    lines = [f"{Feed(server, AGENDA, f'/{name}').url},{name},list,6h,jazz" for name in ("North", "South")]
    page.get_by_label("Or paste addresses").fill("\n".join(lines))
    page.get_by_label("Let me mark the feeds too").check()
    press(page, "Import")
    press(page, "Mark")
    for name in ("North", "South"):
        expect(row(page, 0)).to_be_visible()
        press(page, "Save…")
        expect(page.get_by_label("Name")).to_have_value(name)
        press(page, "Save")
    expect(page.get_by_text("checks the source every 6 hours")).to_be_visible()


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
