"""Builders of small feeds and pages for these tests."""

import json

from crawlers.formats import Page, Row, read

URL = "https://example.org/agenda/feed"


def rss(*items: str, namespaces: str = "", channel: str = "") -> str:
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0" {namespaces}><channel><title>Agenda</title>{channel}{body}</channel></rss>'


def atom(*entries: str, attributes: str = "") -> str:
    body = "".join(f"<entry>{entry}</entry>" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {attributes}><title>Agenda</title>{body}</feed>'


def json_feed(*items: object, **details: str) -> str:
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", **details, "items": items})


def rows_of(feed: str) -> list[Row]:
    return read(feed.encode(), URL).rows


def row_of(feed: str) -> Row:
    (row,) = rows_of(feed)
    return row


def page_of(markup: str) -> Page:
    page = read(markup.encode(), URL).page
    assert page is not None
    return page
