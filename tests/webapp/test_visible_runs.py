"""Runs, repairs and upgrades go by what a visitor sees."""

import json

import pytest

from crawlers.pages import unseen
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.venue import HTML
from webapp.services.crawlers import definitions

pytestmark = pytest.mark.django_db

TOOLS = ["Garden hose", "Pruning shears", "Zinc can", "Wheelbarrow", "Hand trowel", "Rain barrel", "Leaf rake", "Twine"]
CARD = "<li class=item><h3>{name}</h3><p class=price>{price}</p></li>"
TABLE_ROW = "<tr><td><b hidden>{name}</b>{name}</td><td>{price}</td></tr>"
TYPES = {"price": "price"}
EXAMPLES = [{"marks": {"name": TOOLS[0], "price": "€1095"}}, {"marks": {"name": TOOLS[1], "price": "€1195"}}]
RIGHT = [f"{10 + number}.95 EUR" for number in range(8)]


def serve(server, price="€{n}<sup>95</sup>", card=CARD, around="<ul>{}</ul>", names=TOOLS):
    rows = [card.format(name=name, price=price.format(n=10 + number)) for number, name in enumerate(names)]
    return server.serve("/shop", f"<!doctype html><meta charset=utf-8>{around.format(''.join(rows))}", HTML)


def values(crawler, name="price"):
    return [record["values"].get(name) for record in records(crawler)]


def ids(crawler):
    return [record["id"] for record in records(crawler)]


def test_a_sale_changes_the_prices_and_raises_no_alarm(server):
    crawler = add_crawler(serve(server), examples=EXAMPLES, types=TYPES)
    before = ids(crawler)
    serve(server, "<del>€{n}<sup>95</sup></del> <ins>€7<sup>{n}</sup></ins>")
    report = run(crawler)
    assert (report.status, report.changed, report.held) == ("ok", 8, 0)
    assert values(crawler) == [f"7.{10 + number} EUR" for number in range(8)]
    assert ids(crawler) == before


def test_a_repair_finds_the_values_as_they_are_seen(server):
    crawler = add_crawler(serve(server), examples=EXAMPLES, types=TYPES)
    before = ids(crawler)
    serve(server, card=TABLE_ROW, around="<table>{}</table>", names=[*TOOLS, "Seed tray"])
    report = run(crawler)
    assert (report.status, report.new, report.changed) == ("ok", 1, 0), report.message
    assert values(crawler) == [*RIGHT, "18.95 EUR"]
    assert ids(crawler)[:8] == before


def test_a_repair_does_not_bring_back_prices_that_are_now_struck(server):
    crawler = add_crawler(serve(server), examples=EXAMPLES, types=TYPES)
    serve(server, "<s>€{n}<sup>95</sup></s> €5", TABLE_ROW, "<table>{}</table>", [*TOOLS, "Seed tray"])
    run(crawler)
    assert "18.95 EUR" not in values(crawler)


def test_an_earlier_release_s_crawler_keeps_its_ids_and_gets_the_right_values(server, monkeypatch):
    names = [*TOOLS[:7], "<ruby>麻<rt>あさ</rt></ruby>ひも"]
    examples = [{"marks": {"name": name, "price": f"€{10 + number}"}} for number, name in enumerate(TOOLS[:2])]
    with monkeypatch.context() as earlier:
        earlier.setattr(unseen, "what_is_read", lambda *given: unseen.FLATTENED)
        crawler = add_crawler(serve(server, "€{n}", names=names), examples=examples, types=TYPES)
    assert values(crawler, "name")[7] == "麻あさひも"
    before = ids(crawler)

    report = run(crawler)
    assert (report.status, report.new, report.held) == ("ok", 0, 0)
    assert values(crawler, "name")[7] == "麻ひも"
    assert ids(crawler) == before
    run(crawler)
    assert fresh(crawler).version.number == 2


def test_an_exported_definition_gives_the_same_records(server):
    sale = "<del>€{n}<sup>95</sup></del> €7<sup>{n}</sup>"
    examples = [{"marks": {"name": TOOLS[0], "old": "€10.95", "price": "€7.10"}}]
    crawler = add_crawler(serve(server, sale), examples=examples, types=TYPES | {"old": "price"})
    copy = add_crawler(crawler.url, **json.loads(definitions.definition_json(crawler)) | {"name": "copy"})
    assert values(copy, "old") == values(crawler, "old") == RIGHT
    assert values(copy) == values(crawler)


def test_a_repair_keeps_a_field_for_the_old_price(server):
    sale = "<del>€{n}<sup>95</sup></del> €7<sup>{n}</sup>"
    examples = [{"marks": {"name": TOOLS[0], "old": "€10.95", "price": "€7.10"}}]
    crawler = add_crawler(serve(server, sale), examples=examples, types=TYPES | {"old": "price"})
    serve(server, sale, TABLE_ROW, "<table>{}</table>", [*TOOLS, "Seed tray"])
    assert run(crawler).status == "ok"
    assert (values(crawler, "old")[8], values(crawler)[8]) == ("18.95 EUR", "7.18 EUR")
