"""Pasting a browser's command, and letting its date move."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.support.browsing import follow, press
from tests.support.feeds import AGENDA, Feed


def test_a_command_of_several_lines_is_pasted_and_its_month_moves(new_page, account, server):
    address, cookies = account
    page = new_page(storage_state=cookies, permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"{address}/add")
    lines = [
        f"curl '{Feed(server, AGENDA).url}'",
        "-H 'X-Key: k7Qx91mZr4'",
        f"--data-raw 'in={datetime.now(UTC):%Y-%m}'",
    ]
    page.evaluate("(text) => navigator.clipboard.writeText(text)", " \\\n  ".join(lines))
    page.get_by_label("Address").press("ControlOrMeta+V")
    press(page, "Continue")
    with page.expect_navigation():
        press(page, "Move with the calendar")
    with page.expect_navigation():
        press(page, "Save…")
    press(page, "Save")
    follow(page.get_by_label("This crawler"), "Settings")
    page.get_by_text("How it is asked for: POST, with headers, 3 months").click()
    expect(page.get_by_label("What is sent")).to_have_value("in={year}-{month}")
    expect(page.get_by_label("Headers and cookies")).to_have_value("X-Key: ••••••••")
    assert server.requests[-1].headers["X-Key"] == "k7Qx91mZr4"
