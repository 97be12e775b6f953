"""Review's "Moved?" and "Cancelled?", answered by key."""

from playwright.sync_api import expect

from tests.support.browsing import create_account
from tests.support.feeds import Feed
from tests.support.programme import EXAMPLES, TYPES, lines, season


def test_a_moved_and_a_vanished_show_are_answered_and_one_answer_is_undone(installation, new_page, server):
    shows = season(12)
    feed = Feed(server, lines(shows[:10]))
    installation.add(**feed.definition(examples=EXAMPLES, types=TYPES))
    before = installation.records("agenda")
    feed.items = lines([*shows[:3], *shows[4:6], *shows[7:10], (shows[11][0], *shows[6][1:])])
    installation.output("run", "agenda")
    with installation.start("web", "--port", "0") as web:
        create_account(page := new_page(), web.first_account_link)
        page.goto(f"{web.address}/review")
        for question in ("Moved?", "Cancelled?"):
            case = page.locator(".case", has_text=question)
            page.wait_for_load_state()
            case.focus()
            page.keyboard.press("y")
            expect(case).to_have_count(0)
        page.wait_for_load_state()
        page.keyboard.press("u")
        expect(page.locator(".case")).to_contain_text("Cancelled?")
    after = installation.records("agenda")
    assert [record["id"] for record in after] == [record["id"] for record in (*before[:6], *before[7:], before[6])]
    assert (after[3]["state"], after[-1]["text"]["date"]) == ("gone", shows[11][0])
