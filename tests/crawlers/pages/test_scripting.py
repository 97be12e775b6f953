"""Which pages, as they are served, look as if scripts have yet to bring their list."""

from datetime import UTC, datetime

import pytest

from crawlers.formats import read
from crawlers.pages.scripting import awaits_content

TEXT = "<h1>Stadthalle</h1><p>Seit 1921 gibt es hier Musik und Theater am Fluss.</p>"


def news(count):
    items = (f"<li><h3>Umbau, Teil {number}</h3><p>{number}. Mai 2031</p></li>" for number in range(count))
    return f"<ul>{''.join(items)}</ul>"


def awaits(body, script='<script src="site.js"></script>'):
    html = f"<!doctype html><html><body><nav><a href=/>Start</a></nav>{TEXT}{body}{script}"
    return awaits_content(read(html.encode(), "https://example.org/", None, datetime.now(UTC)).page)


@pytest.mark.parametrize(
    "body",
    [
        '<div id="wdg-71"></div>',
        "<table><thead><tr><th>Datum<th>Titel</thead><tbody></tbody></table>",
        news(3) + "<table><thead><tr><th>Datum<th>Titel</thead></table>",
        "<venue-listing></venue-listing>",
        news(3) + '<div class="spinner-border"></div>',
        news(3) + "<p>Chargement en cours…</p>",
        news(3) + '<div id="x1"></div><script>fetch("/a").then(() => document.getElementById("x1"))</script>',
        news(12) + '<div id="agenda"></div>',
        news(12) + '<div hx-get="/rows" hx-trigger="load"></div>',
        news(12) + 3 * '<div class="card Skeleton_row__x1"></div>',
        news(12) + '<ul><li v-for="show in shows"><b>{{ show.title }}</b></li></ul>',
    ],
)
def test_a_list_that_is_still_to_come(body):
    assert awaits(body)
    assert "<script" in body or not awaits(body, '<script type="application/ld+json">{}</script>')


@pytest.mark.parametrize(
    "body",
    [
        '<div class="clearfix"></div>',
        '<footer><div id="newsletter"></div></footer>',
        '<div id="dialog" hidden></div>',
        news(3) + '<div id="fb-root"></div>',
        news(3) + '<div class="spinner" style="display: none"></div><p>Unser Laden</p>',
        news(3) + 3 * '<div class="skeleton"><img loading="lazy" src="a.jpg"></div>',
        news(12) + '<div class="loader"></div><p>Loading more...</p>',
        news(12) + '<div id="event-filter"></div><pre>{{ name }}</pre>',
    ],
)
def test_an_ordinary_page(body):
    assert not awaits(body)
