"""What a programmer would write instead of using Fieldmark: Playwright, some selectors and SQLite."""

import sqlite3
import sys
from contextlib import closing

from playwright.sync_api import sync_playwright

FIELDS = ("title", "date", "time", "location", "price")
READ_ROWS = """(rows, fields) => rows.map((row) =>
    [row.querySelector("a").href, ...fields.map((field) => row.querySelector(`.${field}`).textContent)])"""


def scrape(program: str, url: str, timezone: str, database: str) -> list[list[str]]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(timezone_id=timezone)
        page.goto(url)
        page.wait_for_selector(".show")
        while page.locator("#more").count():
            count = page.locator(".show").count()
            page.click("#more")
            page.wait_for_selector(f".show >> nth={count}")
        rows: list[list[str]] = page.locator(".show").evaluate_all(READ_ROWS, list(FIELDS))
        browser.close()
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(f"CREATE TABLE IF NOT EXISTS records (link PRIMARY KEY, {', '.join(FIELDS)})")
        connection.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?)", rows)
    return rows


if __name__ == "__main__":
    scrape(*sys.argv[1:])
