import json

import pytest

from crawlers.formats import limits, read
from crawlers.values import parse_column
from tests.crawlers.formats.samples import URL


def document_of(*blocks):
    texts = (block if isinstance(block, str) else json.dumps(block) for block in blocks)
    return read(
        ("<p>Agenda" + "".join(f'<script type="application/ld+json">{t}</script>' for t in texts)).encode(), URL
    )


def titles(*blocks):
    return [row.parts["title"] for row in document_of(*blocks).rows]


def values(block):
    document = document_of(block)
    (row,) = document.rows
    return {name: parse_column([row.parts[name]], kind)[0] for name, kind in document.fields.items()}


def event(name, **details):
    return {"@type": "Event", "name": name, **details}


def test_an_event_gives_typed_fields_in_order():
    concert = {
        "@type": ["https://schema.org/MusicEvent"],
        "name": "Brass &amp; Reeds",
        "description": "&lt;p&gt;Standing&lt;/p&gt;",
        "startDate": "2027-3-4T20:30:00.000-05:00",
        "endDate": "2027-03-05T04:00Z",
        "location": {"name": "Mill", "address": {"streetAddress": "1 Quay", "addressCountry": {"name": "US"}}},
        "offers": [{"price": 20, "priceCurrency": "USD"}, {"price": "9.50"}, {"price": 1, "priceCurrency": "EUR"}],
        "performer": [{"name": "Brass"}, "Reeds"],
        "eventStatus": "https://schema.org/EventMovedOnline",
    }
    assert list(values(concert).items()) == [
        *{"title": "Brass & Reeds", "date": "2027-03-04", "time": "20:30", "location": "Mill"}.items(),
        *{"end date": "2027-03-05", "end time": "04:00Z", "address": "1 Quay, US", "price": "9.50 USD/20 USD"}.items(),
        *{"performer": "Brass, Reeds", "status": "moved online", "description": "Standing"}.items(),
    ]


def test_a_job_gives_its_company_and_salary():
    job = {
        "@type": "JobPosting",
        "title": "Baker",
        "datePosted": "2027-01-02T08:00",
        "hiringOrganization": {"name": "Mill"},
        "jobLocation": {"address": {"addressLocality": "Ede"}},
        "baseSalary": {"currency": "EUR", "value": {"minValue": 2500, "maxValue": 3000, "unitText": "MONTH"}},
    }
    assert values(job) == {
        "title": "Baker",
        "date": "2027-01-02",
        "location": "Ede",
        "address": "Ede",
        "company": "Mill",
        "salary": "2500 EUR/3000 EUR",
        "salary period": "month",
    }


@pytest.mark.parametrize(("price", "value"), [("12.500", "12.50"), (1.234, "1.2340"), ("12,50", "12.50"), (0, "0")])
def test_a_price_is_read_without_a_language(price, value):
    product = {"@type": "Product", "name": "Flour", "offers": {"price": price, "priceCurrency": "EUR"}}
    assert values(product)["price"] == f"{value} EUR"


def test_references_are_followed_across_blocks():
    quiz = event("Quiz", url="/quiz", location={"@id": "#mill"}, image={"@id": "#i"}) | {"@id": "#quiz"}
    (row,) = document_of(quiz, {"@graph": [{"@id": "#mill", "name": "Mill"}, {"@id": "#i", "url": "/q.png"}]}).rows
    assert (row.parts["location"], row.guid) == ("Mill", "#quiz")
    assert (row.link, row.image) == ("https://example.org/quiz", "https://example.org/q.png")


def test_records_are_found_in_lists_and_under_other_events_and_each_comes_once():
    listing = {"@type": "ItemList", "itemListElement": [{"item": event("Quiz")}, event("Choir")]}
    series = event("Tour", subEvent=[{"@type": "Event", "startDate": f"2027-01-0{day}"} for day in (1, 2)])
    assert titles(listing, series, event("Quiz")) == ["Quiz", "Choir", "Tour", "Tour"]


def test_the_kind_with_most_records_is_taken_and_site_furniture_never():
    furniture = [{"@type": kind, "name": kind} for kind in ("WebSite", "Organization", "BreadcrumbList")]
    assert document_of(furniture).fields == {}
    assert titles(furniture, {"@type": "Product", "name": "Mug"}, [event("A"), event("B")]) == ["A", "B"]


@pytest.mark.parametrize(
    "block",
    [
        '{"@type": ["Event",], "name": "It\'s, ] on",}',
        '{"@type": "Event", "name": "It\\\'s,\n] on"};',
        '<!-- {"@type": "Event", "name": "It&#39;s, ] on"} -->',
        '//<![CDATA[\n{"@type": "Event", "name": "It\'s, ] on", /* x */ "url": "https://example.org"}\n//]]>',
        "{&quot;@type&quot;: &quot;Event&quot;, &quot;name&quot;: &quot;It's, ] on&quot;}",
    ],
)
def test_the_usual_damage_is_mended(block):
    assert titles(block) == ["It's, ] on"]


@pytest.mark.parametrize("block", ["", '{"@type": "Ev', "[" * 50_000, "null", '{"@type": {}, "@id": [], "item": 1}'])
def test_a_broken_block_leaves_the_others_readable(block):
    assert titles(block, event("Quiz")) == ["Quiz"]


def test_a_circle_of_references_ends():
    assert titles(event("Fair", startDate="2027-01-01", subEvent={"@id": "a"}) | {"@id": "a"}) == ["Fair"]


def test_references_that_multiply_a_text_give_a_page_without_records(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_TEXT", 50_000)
    events = [event(str(number), location={"@id": "a"}) for number in range(100)]
    document = document_of({"@id": "a", "name": "x" * 1000}, events)
    assert (document.rows, document.page.text) == ([], "Agenda")


@pytest.mark.parametrize(
    ("written", "expected"),
    [("2027-03-04T20:30-05:00", "2027-03-04"), (["2027-01-02", "2027-2-3"], "2027-02-03"), ("spring", None)],
)
def test_a_rescheduled_event_tells_its_previous_date(written, expected):
    (row,) = document_of(event("Quiz", startDate="2027-05-01", previousStartDate=written)).rows
    assert row.previous_date == expected
