"""Doubtful pairs answered by key, and records joined by their ticks."""

from playwright.sync_api import expect

from tests.support.browsing import create_account, press
from tests.support.feeds import NOTICE, Feed
from tests.support.programme import EXAMPLES, TYPES, lines, season


def test_pairs_are_answered_without_a_new_page_and_records_are_joined(installation, new_page, server):
    shows = season(4)
    club = Feed(server, [*lines(shows[:3]), *lines(shows[3:], "{date} {time} - {title} - Tram Shed")], "/club")
    paper = Feed(server, lines(shows[:3]), "/paper")
    for name, feed in (("club", club), ("paper", paper)):
        installation.add(**feed.definition(name=name, examples=EXAMPLES, types=TYPES, tags=["town"]))
    more = season(6)[4:]
    club.items += [*lines(more, "{date} {time} - {title} - Tram Shed"), NOTICE]
    paper.items += lines(more, "{date} {time} - {title} - Harbour Church")
    installation.output("run", "--all")
    installation.add(name="guide", kind="collection", tags=["town"], sort="date")
    with installation.start("web", "--port", "0") as web:
        create_account(page := new_page(), web.first_account_link)
        page.goto(f"{web.address}/review")
        count = page.get_by_role("navigation", name="Main").locator(".badge")
        expect(count).to_have_text("3")
        page.evaluate("window.isSamePage = true")
        expect(page.locator(".case.current")).to_contain_text(more[0][2])
        page.keyboard.press("y")
        expect(page.locator(".case.current")).to_contain_text(more[1][2])
        expect(count).to_have_text("2")
        page.get_by_role("button", name="Same event").dispatch_event("click", {"detail": 2})
        page.keyboard.press("n")
        expect(page.get_by_role("status").first).to_contain_text("stay apart")
        expect(page.locator("#undo")).to_be_focused()
        # For the row that is left, this key would mean "Not a record".
        page.keyboard.press("n")
        assert page.evaluate("window.isSamePage")
        with page.expect_navigation():
            page.keyboard.press("u")
        expect(count).to_have_text("2")

        page.goto(f"{web.address}/collections/1")
        for tick in page.get_by_label(f"Tick {more[1][2]}").all():
            tick.check()
        press(page, "Join into one record")
        expect(page.get_by_role("link", name="2 sources")).to_have_count(5)
        expect(count).to_have_text("1")
