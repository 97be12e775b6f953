from playwright.sync_api import expect

from tests.support.browsing import add_address, create_account, mark, part, press, save_new
from tests.support.crawlers import valid_xml
from tests.support.feeds import ACTS, LATER, MARKS


def test_a_newcomer_gets_from_the_first_link_to_xml_that_follows_the_source(new_page, installation, feed):
    with installation.start("up", "--port", "0") as up:
        page = new_page(timezone_id="Europe/Amsterdam")
        create_account(page, up.first_account_link)
        add_address(page, feed.url)
        mark(part(page, 0), **MARKS)
        expect(page.locator("#count")).to_have_text("4 of 4 rows read")
        assert len(feed.requests) == 1

        feed.items.append("Brass Band // 27 Feb 2027")
        press(page, "Test run")
        expect(page.get_by_text("4 of 5 rows read")).to_be_visible()
        press(page, "Mark this row")
        mark(part(page, 4), title="Brass Band", date="27 Feb 2027")
        save_new(page, "Agenda")
        assert len(feed.requests) == 2, "only the test run fetches again"

        feed.items.append(LATER)
        press(page, "Run now")
        expect(page.get_by_role("cell", name="Static Bloom")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download XML").click()
        tree = valid_xml(download.value.path().read_bytes())
        assert tree.xpath("//field[@name='title']/text()") == [*ACTS, "Brass Band", "Static Bloom"]
        assert tree.xpath("record[last()]/field/@value") == ["2027-02-20", "22:00"]

        page.set_viewport_size({"width": 360, "height": 700})
        for tab in ("Review", "Runs", "Versions", "Export", "Settings", "Patterns"):
            link = page.locator(".tabs").get_by_role("link", name=tab)
            link.click()
            expect(link).to_have_attribute("aria-current", "page")
            expect(link).to_be_in_viewport(ratio=0.9)
        expect(page.locator("#drawing svg")).to_be_visible()
        page.get_by_role("navigation", name="Main").get_by_role("link", name="Settings").click()
        expect(page.get_by_label("Time zone")).to_have_value("Europe/Amsterdam")
