"""Definitions as people write them: pieces of attributes, other ways to name a value, and rules about links."""

import json

import pytest

import crawlers
from crawlers import Extractor, FieldmarkError
from crawlers.attribute_values.elements import useful_values
from crawlers.definition import parse_definition
from crawlers.training import extractor_of, training_set_of

SITE = "https://example.org"
BODIES = ["Finance", "Harbour Board", "Planning", "Youth Forum"]


def cards(inner, bodies=BODIES):
    rows = [f"<div class=c><h3>{body}</h3>{inner.format(n=n, body=body)}</div>" for n, body in enumerate(bodies, 1)]
    return crawlers.read(f"<html lang=en><meta charset=utf-8><main>{''.join(rows)}</main>".encode(), url=f"{SITE}/")


def column(document, mark, type="text", **options):
    extractor = crawlers.learn(document, [{"marks": {"body": "Finance", "it": mark}}], {"it": type}, **options)
    return [record.values.get("it") for record in Extractor.from_json(extractor.to_json()).extract(document).records]


@pytest.mark.parametrize(
    ("attribute", "whole", "text", "type", "third"),
    [
        ("title", "{body} {n} May 2027 in the hall", "1 May 2027", "date", "2027-05-03"),
        ("title", "Doors 18:0{n}, start 19:1{n}", "19:11", "time", "19:13"),
        ("title", "Eingestellt am {n}. März 2027 von {body}", "1. März 2027", "date", "2027-03-03"),
        ("aria-label", "Rated {n}.5 out of 5", "1.5", "number", "3.5"),
        ("title", "{body} - Room {n}a - open", "Room 1a", "text", "Room 3a"),
        ("title", "担当：{body}（第{n}課）", "Finance", "text", "Planning"),
        ("onclick", "map(52.{n}1, 4.{n}2)", "4.12", "text", "4.32"),
        ("href", "/view?id=70{n}&amp;kind=a", "701", "text", "703"),
        ("data-start", "18000{n}0000", "1800010000", "datetime", "2027-01-15T17:20+01:00"),
        ("data-start", "18000{n}9000000", "1800019000000", "time", "19:50"),
        ("data-doc", "papers/{n}.pdf", f"{SITE}/papers/1.pdf", "link", f"{SITE}/papers/3.pdf"),
        ("onclick", "window.open('/v/{n}')", f"{SITE}/v/1", "link", f"{SITE}/v/3"),
        ("style", "background:url(/i/{n}.jpg)", f"{SITE}/i/1.jpg", "link", f"{SITE}/i/3.jpg"),
    ],
)
def test_a_value_within_an_attribute(attribute, whole, text, type, third):
    document = cards(f'<p><a {attribute}="{whole}">More</a></p>')
    assert column(document, {"text": text, "attribute": attribute}, type, timezone="Europe/Oslo")[2] == third


def test_a_piece_is_left_out_where_its_beginning_is_unsure():
    document = cards('<p title="{body} - Room {n}">More</p>', ["Finance", "Parks - East", "Audit"])
    assert column(document, {"text": "Room 1", "attribute": "title"}) == ["Room 1", None, "Room 3"]


def test_the_date_in_a_tooltip_is_offered_by_itself():
    values = useful_values(cards('<p title="Filed on {n} May 2027">More</p>').page, "page").values()
    assert ("title(date)", "2 May 2027") in [(value.attribute, value.text) for value in values]


@pytest.mark.parametrize(("text", "type", "said"), [("7", "text", "No element"), ("17", "link", "leads nowhere")])
def test_half_a_number_and_a_link_that_is_none_are_refused(text, type, said):
    with pytest.raises(FieldmarkError, match=said):
        column(cards('<p data-id="{n}7">More</p>'), {"text": text, "attribute": "data-id"}, type)


def test_a_title_that_a_link_repeats_is_taken_from_its_own_element():
    document = cards("<p>Room {n}</p><ul><li><a href=/a/{n}>Agenda for {body}</a><li><a href=/m/{n}>Notes</a></ul>")
    extractor = crawlers.learn(document, [{"marks": {"body": "Finance", "it": "Agenda for Finance"}}], {"it": "link"})
    assert [record.values for record in extractor.extract(cards("<p>Room {n}</p>")).records][2] == {"body": "Planning"}


@pytest.mark.parametrize(("element", "attribute"), [("category", "term"), ("media:content url='/a'", "duration")])
def test_an_attribute_of_a_feeds_own_element(element, attribute):
    entries = [
        f"<entry><title>{body}</title><{element} {attribute}='{n}00'/></entry>" for n, body in enumerate(BODIES, 1)
    ]
    names = "xmlns='http://www.w3.org/2005/Atom' xmlns:media='http://search.yahoo.com/mrss/'"
    document = crawlers.read(f"<feed {names}>{''.join(entries)}</feed>".encode(), url=SITE)
    assert column(document, {"text": "100", "attribute": attribute}) == ["100", "200", "300", "400"]


@pytest.mark.parametrize(
    ("old", "new", "paths"),
    [
        ("/view/", "/get/", ["get/3/paper", "get/3/map"]),
        ("paper", "Report", ["view/3/paper", "view/3/map"]),
        ("Map", "Paper", ["view/3/paper", "view/3/map"]),
        ("Paper", "", ["view/3/map"]),
    ],
)
def test_a_rule_replaces_in_a_links_words_or_in_its_address(old, new, paths):
    document = cards("<ul><li><a href=/view/{n}/paper>Paper</a><li><a href=/view/{n}/map>Map</a></ul>")
    rules = [{"in": "it", "replace": old, "with": new}]
    assert column(document, ["Paper", "Map"], "link", many=["it"], rules=rules)[2] == [f"{SITE}/{one}" for one in paths]


def defined(**keys):
    examples = [{"marks": {"body": "Finance", "rooms": "Room 1"}}]
    return parse_definition(json.dumps({"name": "town", "url": SITE, "examples": examples, **keys}).encode())


def test_a_rule_can_be_about_a_fixed_field():
    rules = [{"if": "city", "is": "ghent", "set": {"country": "Belgium"}}]
    definition = defined(fixed={"city": "Ghent", "desk": "Local"}, rules=rules)
    document = cards("<p>Room {n}</p>")
    [record, *_] = extractor_of(training_set_of(definition, document, None), "UTC").extract(document).records
    assert (record.text["city"], record.text["country"], definition.fixed) == ("Ghent", "Belgium", (("desk", "Local"),))


def test_a_misspelt_field_is_named():
    assert defined(many=["room"], types={"Body": "text", "published": "date"}).warnings == (
        '"types" names “Body”, which no example marks. Did you mean “body”?',
        '"many" names “room”, which no example marks. Did you mean “rooms”?',
    )


def feed(inner):
    items = [f"<item><title>{body}</title>{inner.format(n=n, body=body)}</item>" for n, body in enumerate(BODIES, 1)]
    return crawlers.read(f"<rss xmlns:c='urn:c'><channel>{''.join(items)}</channel></rss>".encode(), url=SITE)


@pytest.mark.parametrize("element", [f"<link>{SITE}/m/{{n}}</link>", "<c:paper href='/m/{n}'/>"])
def test_a_feeds_own_link_and_a_relative_one_can_be_fields(element):
    assert column(feed(element), {"text": f"{SITE}/m/1", "attribute": "href"}, "link")[2] == f"{SITE}/m/3"


def test_a_list_of_links_leaves_out_the_one_that_every_row_has_and_the_title_alone():
    links = "<a href=/a/{n}>{body} report</a>, <a href=/b/{n}>Map of {body}</a> <a href=/m/{n}>Read more</a>"
    document = feed(f"<description><![CDATA[{links}]]></description>")
    examples = [{"marks": {"body": "Finance", "it": ["Finance report", "Map of Finance"]}}]
    record = crawlers.learn(document, examples, {"it": "link"}, many=["it"]).extract(document).records[2]
    assert (record.values["it"], record.marks[0].part) == ([f"{SITE}/a/3", f"{SITE}/b/3"], "title")
