"""Records that a page describes in its elements, as microdata or RDFa Lite."""

import json

import pytest

import crawlers
from crawlers.formats import limits, read
from tests.crawlers.formats.samples import URL


def document_of(body, language="en"):
    return read(f'<!doctype html><html lang="{language}"><body>{body}'.encode(), URL)


def values(body, language="en"):
    document = document_of(body, language)
    return [record.values for record in crawlers.learn(document, []).extract(document).records]


def item(type, inner, attributes=""):
    return f'<div itemscope itemtype="https://schema.org/{type}" {attributes}>{inner}</div>'


def event(name, day="2031-03-14", more=""):
    return item("Event", f'<h3 itemprop="name">{name}</h3><meta itemprop="startDate" content="{day}">{more}')


def product(price, currency='<meta itemprop="priceCurrency" content="EUR">'):
    return item("Product", '<b itemprop="name">Kettle</b>' + item("Offer", price + currency, 'itemprop="offers"'))


def test_each_kind_of_element_gives_its_value():
    place = '<span itemprop="name">Mill</span><p itemprop="address">1 Quay</p>'
    inner = f"""<img itemprop="image" src="data:," data-src="/q.png">{item("Place", place, 'itemprop="location"')}
        <a itemprop="name url" href="/quiz">Q &amp;amp; A &lt;live&gt;<span hidden>New</span></a>
        <time itemprop="startDate" datetime="2031-03-14T20:00+01:00">Friday</time>
        <span itemprop="endDate" content="2031-03-15">late</span>
        <link itemprop="eventStatus" href="https://schema.org/EventCancelled">
        <span itemprop="https://schema.org/performer" style="display:none">Reeds</span>
        {item("Offer", '<data itemprop="price" value="7.5">cheap</data>', 'itemprop="offers"')}"""
    [row] = document_of(item("MusicEvent", inner, 'itemid="urn:quiz"')).rows
    assert row.parts == {
        "title": "Q &amp; A <live>",
        "date": "2031-03-14",
        "time": "20:00",
        "location": "Mill",
        "end date": "2031-03-15",
        "address": "1 Quay",
        "price": "7.5",
        "performer": "Reeds",
        "status": "cancelled",
    }
    assert (row.link, row.image, row.guid) == ("https://example.org/quiz", "https://example.org/q.png", "urn:quiz")
    assert row.offsets == {"time": "+01:00"}


def test_itemref_shares_properties_and_a_circle_of_them_ends():
    hall = item("Place", '<i itemprop="name">Mill</i>', 'id="hall" itemprop="location" itemref="hall loop"')
    loop = item("Thing", "", 'id="loop" itemprop="about" itemref="hall"')
    events = [item("Event", f'<b itemprop="name">{name}</b>', 'itemref="hall gone"') for name in ("Quiz", "Choir")]
    assert values(hall + loop + "".join(events)) == [{"title": name, "location": "Mill"} for name in ("Quiz", "Choir")]


def test_items_are_found_in_lists_and_in_a_page_that_is_an_item_itself():
    listed = item(
        "ListItem", item("Event", '<b itemprop="name">Quiz</b>', 'itemprop="item"'), "itemprop=itemListElement"
    )
    orphan = item("Event", '<b itemprop="name">Fair</b>', 'itemprop="event"')
    found = values(item("WebPage", item("ItemList", listed) + event("Choir")) + orphan)
    assert [each["title"] for each in found] == ["Quiz", "Choir", "Fair"]


def test_an_item_without_an_address_has_the_link_of_its_name():
    assert document_of(event('<a href="/quiz">Quiz</a>')).rows[0].link == "https://example.org/quiz"


@pytest.mark.parametrize(
    ("price", "expected"),
    [
        ('<span itemprop="price">1.299</span>', "1299 EUR"),
        ('<span itemprop="price">1.299,50 €</span>', "1299.50 EUR"),
        ('<span itemprop="price" content="1.299">1,299</span>', "1.2990 EUR"),
        ('<span itemprop="price">24<sup>95</sup></span>', "24.95 EUR"),
        ('<del><span itemprop="price">60</span></del> <ins itemprop="price">48</ins>', "48 EUR"),
        ('<span itemprop="price"><s>60,00 €</s> 48,00 €</span>', "48.00 EUR"),
        ('<del itemprop="price">60</del> 48', None),
    ],
)
def test_a_shown_price_is_read_as_a_visitor_reads_it(price, expected):
    assert [each.get("price") for each in values(product(price) + product(price).replace("Kettle", "Pan"), "de")] == [
        expected
    ] * 2


def test_a_struck_date_counts_only_if_nothing_replaces_it():
    old = '<b itemprop="name">Quiz</b><s><time itemprop="startDate" datetime="2031-03-14">14 March</time></s>'
    new = '<time itemprop="startDate">2 April 2031</time>'
    assert [each["date"] for each in values(item("Event", old) + item("Event", old + new))] == [
        "2031-03-14",
        "2031-04-02",
    ]


@pytest.mark.parametrize(
    "body",
    [
        item("BreadcrumbList", item("ListItem", '<a itemprop="name">Home</a>', 'itemprop="itemListElement"')),
        item("Organization", '<b itemprop="name">Mill</b>'),
        item("Product", '<b itemprop="name">Our site</b><meta itemprop="aggregateRating" content="5">'),
        item("Review", item("Event", '<b itemprop="name">Quiz</b>', 'itemprop="itemReviewed"')),
        '<p itemscope itemtype="https://example.org/Event"><b itemprop="name">Quiz</b>',
        '<p typeof="Event"><b property="name">Quiz</b>',
    ],
)
def test_a_page_with_only_furniture_is_no_list(body):
    assert document_of(body).rows == []


def test_rdfa_is_read_as_microdata_is():
    body = """<ul vocab="https://schema.org/"><li typeof="Event">
        <a property="url" href="/q"><b property="name">Quiz</b></a>
        <meta property="og:title" content="Site"><i property="startDate" content="2031-03-14">Friday</i>
        <p property="location" typeof="Place"><i property="name">Mill</i></ul>
        <div typeof="schema:Event" about="/node/2"><b property="schema:name">Choir</b></div>"""
    assert values(body) == [{"title": "Quiz", "date": "2031-03-14", "location": "Mill"}, {"title": "Choir"}]


def test_what_both_syntaxes_describe_comes_once_and_as_json_ld_has_it():
    data = [
        {"@type": "Event", "name": "Quiz!", "startDate": "2031-03-14T23:30Z"},
        {"@type": "Event", "name": "Choir at the Mill", "startDate": "2031-03-20", "url": "/choir"},
        {"@type": "Event", "name": "Fair", "startDate": "2031-03-22"},
    ]
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    shown = [
        event("QUIZ", "2031-03-21T00:30"),
        event("QUIZ", "2031-03-15T00:30", '<i itemprop="location">Mill</i>'),
        event('<a href="/choir">Choir</a>', "2031-03-20"),
        event("Fair", "22 March"),
        *(product(f'<i itemprop="price">{price}</i>').replace("Kettle", str(price)) for price in range(9)),
    ]
    rows = document_of(script + "".join(shown)).rows
    assert rows[:3] == document_of(script).rows
    assert [(row.parts["title"], row.parts["date"]) for row in rows[3:]] == [("QUIZ", "2031-03-21")]


def test_references_that_multiply_the_work_give_a_page_without_records(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_TEXT", 50_000)
    events = item("Event", '<b itemprop="name">Quiz</b>', 'itemref="many"') * 100
    assert document_of(f'<div id="many">{"<i></i>" * 100}</div>{events}').rows == []
