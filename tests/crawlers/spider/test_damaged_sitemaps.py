import gzip

import pytest

from crawlers.spider.sitemaps import sitemap_links

SITE = "https://news.test"
SITEMAP = f"{SITE}/sitemap.xml"
NAMESPACES = (
    'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"'
)


def sitemap(middle):
    entries = f"<url><loc>/first</loc></url>\n{middle}\n<url><loc>/last?a=1&amp;b=2</loc></url>"
    return f'<?xml version="1.0"?><urlset {NAMESPACES}>{entries}</urlset>'.encode(errors="surrogateescape")


def paths(data):
    return [link.url.removeprefix(SITE) for link in sitemap_links(data, SITEMAP)]


@pytest.mark.parametrize(
    ("entry", "path"),
    [
        ("<loc>/story?id=7&page=2&copy=1</loc>", "/story?id=7&page=2&copy=1"),
        ("<loc><![CDATA[/story?a=1&b=2]]></loc><title>R&B</title>", "/story?a=1&b=2"),
        ("<loc>/caf&eacute;</loc>", "/caf%C3%A9"),
        ("<loc>/story</loc><title>1 < 2 <br></title>", "/story"),
        ("<loc>/story</loc><title>\x0b caf\udce9</title>", "/story"),
        ("<loc>/story</loc><image:image><image:loc>/a.jpg</image:loc></image:image>", "/story"),
    ],
)
def test_a_fault_in_one_entry_costs_no_other(entry, path):
    found = paths(sitemap(f"<url>{entry}</url>"))
    assert (found[0], found[-1]) == ("/first", "/last?a=1&b=2")
    assert found[1:-1] == [path]


def test_a_mended_entry_keeps_its_title_and_day():
    news = "<n:news><n:title>Q&A</n:title><n:publication_date>2027-01-02</n:publication_date></n:news>"
    link = sitemap_links(gzip.compress(sitemap(f"<url><loc>/story</loc>{news}</url>")), SITEMAP)[1]
    assert (link.text, link.day.isoformat()) == ("Q&A", "2027-01-02")


def test_an_index_of_sitemaps_is_mended_too():
    entries = "".join(f"<sitemap><loc>/map?year=2027&month={month}</loc></sitemap>" for month in (1, 2))
    links = sitemap_links(f"<sitemapindex>{entries}</sitemapindex>".encode(), SITEMAP)
    assert [(link.url, link.role) for link in links] == [(f"{SITE}/map?year=2027&month={n}", "sitemap") for n in (1, 2)]


def test_entries_that_are_commented_out_or_cut_off_are_not_taken():
    data = sitemap("<!-- <url><loc>/draft</loc></url> --> &")
    assert paths(data[: data.index(b"st?a=1")]) == ["/first"]
