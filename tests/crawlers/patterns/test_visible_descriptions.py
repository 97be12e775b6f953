"""The HTML in a feed's descriptions is read as it is seen, while the row's own text stays flattened."""

from datetime import UTC, datetime
from html import escape

import pytest

import crawlers
from crawlers.training import row_from_data, row_to_data

PLAIN = ["<p>Price: €12.00</p><p>Hall: Loft</p>", "<p>Price: €8.50</p><p>Hall: Foyer</p>"]
SALE = "<p>Price: <del>€30.00</del> €21.00</p><p>Hall: Attic</p>"


def feed_of(descriptions: list[str]):
    items = [
        f"<item><title>Show {n}</title><description>{escape(html)}</description></item>"
        for n, html in enumerate(descriptions)
    ]
    data = f"<rss><channel>{''.join(items)}</channel></rss>".encode()
    return crawlers.read(data, url="https://example.org/", fetched_at=datetime(2027, 1, 10, tzinfo=UTC))


def extract(descriptions: list[str], examples: list[dict], types: dict[str, str]):
    feed = feed_of(descriptions)
    extractor = crawlers.learn(feed, [{"row": row, "marks": marks} for row, marks in enumerate(examples)], types)
    return crawlers.Extractor.from_json(extractor.to_json()).extract(feed)


@pytest.mark.parametrize(
    "description",
    [
        SALE,
        "<p>Price: €21<sup>00</sup></p><p>Hall: Attic<sup>*</sup></p>",
        "<table><tr><td>Price:<td><b style='display:none'>0021</b>€21.00<tr><td>Hall:<td>Attic</table>",
    ],
)
def test_fields_are_cut_from_what_is_seen(description):
    examples = [{"price": "€12.00", "hall": "Loft"}, {"price": "€8.50", "hall": "Foyer"}]
    result = extract([*PLAIN, description], examples, {"price": "price"})
    assert result.records[2].values == {"price": "21.00 EUR", "hall": "Attic"}
    row = result.rows[2]
    assert row.parts == feed_of([*PLAIN, description]).rows[2].parts
    assert {mark.text(row).replace(".", "") for mark in result.records[2].marks} == {"€2100", "Attic"}
    assert row_from_data(row_to_data(row)) == row


@pytest.mark.parametrize("quote", ["€2495", "€24.95"])
def test_either_text_may_be_quoted(quote):
    result = extract(["Only €24<sup>95</sup>", "Only €6<sup>49</sup>"], [{"price": quote}], {"price": "price"})
    assert [record.values["price"] for record in result.records] == ["24.95 EUR", "6.49 EUR"]


def test_a_marked_old_price_is_read():
    result = extract([SALE, SALE.replace("30", "44")], [{"old": "€30.00", "price": "€21.00"}], {})
    assert result.records[1].text == {"old": "€44.00", "price": "€21.00"}


def test_a_stated_moment_gives_the_year():
    descriptions = [f"Held on <time datetime=2024-03-0{day}>{day} March</time>" for day in (5, 9)]
    result = extract(descriptions, [{"date": "5 March"}], {"date": "date"})
    assert [record.values["date"] for record in result.records] == ["2024-03-05", "2024-03-09"]
