"""What a programmer would write instead of using Fieldmark: requests, feedparser, a regular expression and SQLite."""

import re
import sqlite3
import sys

import feedparser
import requests

TITLE = re.compile(r"(\w+ \d+ \w+ \d{4}) (\d+:\d\d) - (.+) - (.+)")

if __name__ == "__main__":
    database, session = sqlite3.connect(sys.argv[1]), requests.Session()
    database.executescript(
        """PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;
        CREATE TABLE IF NOT EXISTS records (guid PRIMARY KEY, feed, link, date, time, title, location)"""
    )
    for url in sys.stdin.read().split():
        entries = feedparser.parse(session.get(url, timeout=30).content).entries
        rows = [(e.id, url, e.link, *found.groups()) for e in entries if (found := TITLE.fullmatch(e.title))]
        with database:
            database.executemany("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
