"""What a person did under an earlier release still holds when its crawlers are read as this one reads."""

import json
from dataclasses import replace

import pytest

from crawlers import learning
from crawlers.pages import learning as page_learning
from crawlers.pages import unseen
from crawlers.pages.dismissals import way_to
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.venue import HTML, page
from webapp.models import Record
from webapp.services.crawlers import corrections

pytestmark = pytest.mark.django_db

NAMES = ["Garden hose", "Pruning shears", "Zinc can", "Wheelbarrow", "Hand trowel", "Rain barrel", "Leaf rake", "Twine"]
EXAMPLE = {"marks": {"title": NAMES[0], "price": "€10"}}


def add_earlier_crawler(monkeypatch, url, **definition):
    """Releases up to 0.1.0 read flattened text, and left out all rows with the classes of a dismissed one."""

    def exclude_by_way(layout, dismissed, marked):
        return replace(layout, excluded=tuple(way_to(found.element) for _, found in dismissed))

    with monkeypatch.context() as earlier:
        earlier.setattr(unseen, "what_is_read", lambda *given: unseen.FLATTENED)
        earlier.setattr(page_learning, "_with_exclusions", exclude_by_way)
        earlier.setattr(learning, "DESCRIPTIONS", ())
        earlier.setattr("crawlers.training.training_set.with_looks", lambda row: row)
        return add_crawler(url, types={"price": "price"}, **definition)


def shop(classes, names=NAMES):
    rows = zip(classes, names, strict=True)
    cards = [f"<li class='item {one}'><h3>{name}</h3><p>€{10 + n}</p></li>" for n, (one, name) in enumerate(rows)]
    return f"<ul>{''.join(cards)}</ul>"


def ids(crawler):
    return [record["id"] for record in records(crawler)]


@pytest.mark.parametrize(
    ("when_marked", "later", "published"),
    [("aabaabba", "aabaabba", 5), ("aabaaaaa", "aabaabba", 5), ("aabababa", "aabababa", 7)],
    ids=["a category", "one that came later", "a stripe"],
)
def test_rows_that_went_with_a_dismissal_stay_out_unless_by_chance(server, monkeypatch, when_marked, later, published):
    url = server.serve("/shop", page(shop(when_marked)), HTML)
    crawler = add_earlier_crawler(monkeypatch, url, examples=[EXAMPLE, {"marks": {}, "text": NAMES[2]}])
    server.serve("/shop", page(shop(later)), HTML)
    with monkeypatch.context() as earlier:
        earlier.setattr("webapp.services.runs.upgrading.upgrade_page", lambda crawler: False)
        run(crawler)
    done = run(crawler)
    assert (done.status, done.left_out, fresh(crawler).version.number) == ("ok", 8 - published, 2)
    assert sum(record["state"] == "listed" for record in records(crawler)) == published


@pytest.mark.parametrize("withdrawn", [0, 8])
def test_of_two_copies_the_one_stays_that_a_person_left_published(server, monkeypatch, withdrawn):
    wide = shop(["d-none d-md-block"] * 8).removesuffix("</ul>")
    both = wide + shop(["d-md-none"] * 8).removeprefix("<ul>")
    crawler = add_earlier_crawler(monkeypatch, server.serve("/shop", page(both), HTML), examples=[EXAMPLE])
    stored = list(Record.objects.order_by("pk"))
    corrections.set_withdrawn(stored[withdrawn], True)
    corrections.correct(stored[withdrawn + 1], {"title": ("Secateurs", None)})
    run(crawler)
    server.serve("/shop", page(f"{both} "), HTML)
    run(crawler)
    assert sorted(titles(crawler)) == sorted([NAMES[0], "Secateurs", *NAMES[2:]])
    assert stored[8 - withdrawn].row.key in ids(crawler)
    assert [record["state"] for record in records(crawler)] == ["listed"] * fresh(crawler).record_count


def serve_feed(server, description, names=NAMES):
    items = ""
    for name in names:
        html = description.format(n=10 + NAMES.index(name))
        items += f"<item><title>{name}</title><description><![CDATA[{html}]]></description></item>"
    return server.serve("/feed", f"<rss><channel>{items}</channel></rss>")


def prices(crawler, name="price"):
    return [record["values"].get(name) for record in records(crawler) if record["state"] == "listed"]


def test_a_feed_is_read_as_it_is_seen_and_repaired_so(server, monkeypatch):
    description = "Price: €{n}<sup>95</sup> each"
    url = serve_feed(server, description, NAMES[:7])
    crawler = add_earlier_crawler(monkeypatch, url, examples=[{"marks": {"price": "€1095"}}])
    before = ids(crawler)
    assert prices(crawler)[0] == "1095 EUR"
    serve_feed(server, description, NAMES[1:])
    assert run(crawler).status == "ok"
    right = [f"{n}.95 EUR" for n in range(11, 18)]
    assert prices(crawler) == right

    serve_feed(server, "€{n}<sup>95</sup> (per piece)", NAMES[1:])
    assert "Repaired" in run(crawler).message
    assert prices(crawler) == right
    assert set(before) < set(ids(crawler))


def test_a_feed_s_first_sale_raises_no_alarm(server, monkeypatch):
    crawler = add_earlier_crawler(
        monkeypatch, serve_feed(server, "Price: €{n}"), examples=[{"marks": {"price": "€10"}}]
    )
    serve_feed(server, "Price: <s>€{n}</s> €7")
    assert (run(crawler).status, prices(crawler)) == ("ok", ["7 EUR"] * 8)


@pytest.mark.parametrize("is_kept", [True, False], ids=["marked row kept", "expired"])
def test_a_feed_keeps_its_field_for_the_struck_price(server, monkeypatch, is_kept):
    description = "<s>€{n}9</s> now €{n}"
    examples = [{"marks": {"old": "€109", "price": {"text": "€10", "before": "now "}}}]
    crawler = add_earlier_crawler(monkeypatch, serve_feed(server, description, NAMES[:7]), examples=examples)
    if not is_kept:
        crawler.rows.update(capture=None)
    serve_feed(server, description, NAMES[1:])
    assert run(crawler).status == "ok"
    assert sorted(prices(crawler)) == [f"{n} EUR" for n in range(11, 18)]
    assert all(prices(crawler, "old"))


VARIANTS = [{"@type": "Product", "size": size, "offers": {"price": "9"}} for size in "SM"]
SCHEDULE = {"startDate": "2027-03-02", "endDate": "2027-03-10", "repeatFrequency": "P1W"}


@pytest.mark.parametrize(
    ("type", "division"), [("ProductGroup", {"hasVariant": VARIANTS}), ("Event", {"eventSchedule": SCHEDULE})]
)
def test_the_first_variant_or_date_takes_over_the_id(server, time_machine, type, division):
    def serve(more):
        things = [{"@type": type, "name": name, "url": f"/{name[0]}"} | more for name in NAMES[:4]]
        return server.serve("/shop", page(f'<script type="application/ld+json">{json.dumps(things)}</script>'), HTML)

    time_machine.move_to("2027-02-20")
    crawler = add_crawler(serve({}))
    corrections.set_withdrawn(Record.objects.order_by("pk").last(), True)
    before = ids(crawler)
    serve(division)
    done = run(crawler)
    assert (done.status, done.new, done.held, fresh(crawler).record_count) == ("ok", 3, 0, 6)
    assert [record["state"] for record in records(crawler)] == ["listed"] * 6
    assert set(before) < set(ids(crawler))
