from playwright.sync_api import expect

from tests.support.browsing import add_address, create_account, mark_in_frame, press, save_new, wait_for_frame
from tests.support.crawlers import valid_xml
from tests.support.members import NAME, SHOWS, Club


def test_a_page_behind_a_sign_in_is_marked_and_then_read_by_the_other_process(new_page, installation, server):
    club = Club(server)
    with installation.start("web", "--port", "0") as web:
        page = new_page()
        create_account(page, web.first_account_link)
        add_address(page, club.url)
        expect(page.get_by_text("shows this only after signing in")).to_be_visible()
        expect(page.get_by_label("Email or user")).to_be_focused()
        page.get_by_label("Email or user").fill(NAME)
        page.get_by_label("Password at that site").fill(club.password)
        press(page, "Continue")
        wait_for_frame(page)
        mark_in_frame(page, title=SHOWS[0], date="2031-03-10")
        save_new(page, "Members")
        assert club.tries == 1

        club.shows.append("Late Addition")
        club.sessions.clear()
        press(page, "Run now")
        installation.output("crawler", "--once")
        expect(page.get_by_role("cell", name="Late Addition")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download XML").click()
        assert valid_xml(download.value.path().read_bytes()).xpath("//field[@name='title']/text()") == club.shows
        assert club.tries == 2
