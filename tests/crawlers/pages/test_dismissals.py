"""Which other rows go with one that is marked as not a record, and that all of them can be seen."""

import json

import pytest

import crawlers
from tests.support.marked_pages import read

TITLES = ["Gutschein", "Hafenfest", "Lesung", "Orgelnacht", "Flohmarkt", "Zirkus", "Wanderung", "Basar"]


def listing(classes, box="<ul>{}</ul>"):
    rows = [
        f'<li class="{names}"><b>{title}</b> <i>{day}.05.2027</i></li>'
        for day, (title, names) in enumerate(zip(TITLES, classes, strict=False), 11)
    ]
    return box.format("".join(rows))


def outcome(html, *dismissed):
    document = read(html)
    examples = [{"marks": {"title": "Hafenfest", "date": "12.05.2027"}}]
    examples += [{"marks": {}, "text": text} for text in dismissed]
    stored = crawlers.learn(document, examples).to_json()
    result = crawlers.Extractor.from_json(stored).extract(document)
    for row in result.left_out:
        assert (row.cause, document.page.text[slice(*row.place)]) == ("dismissed", row.text)
    assert not result.held
    return [record.text["title"] for record in result.records], sorted(row.text.split()[0] for row in result.left_out)


@pytest.mark.parametrize("stripes", [["row odd", "row even"], ["", "alt"], ["hell", "dunkel"], ["rowA", "rowB"]])
@pytest.mark.parametrize("dismissed", [["Gutschein"], ["Gutschein", "Lesung"]])
def test_a_stripe_does_not_go_with_its_dismissed_rows(stripes, dismissed):
    kept = [title for title in TITLES if title not in dismissed]
    assert outcome(listing(stripes * 4), *dismissed) == (kept, dismissed)


def test_a_place_in_the_list_does_not_either():
    html = listing(["item first", "item", "item", "item"]) + listing(["item first", "item"]).replace(
        "Gutschein", "Tanz"
    )
    html += listing(["item first"]).replace("Gutschein", "Quiz")
    assert outcome(html, "Gutschein", "Tanz")[1] == ["Gutschein", "Tanz"]


def test_a_category_goes_after_two_dismissals_and_not_after_one():
    html = listing(["item shop", "item", "item", "item shop", "item shop", "item", "item", "item"])
    assert outcome(html, "Gutschein")[1] == ["Gutschein"]
    assert outcome(html, "Gutschein", "Flohmarkt")[1] == ["Flohmarkt", "Gutschein", "Orgelnacht"]


def test_a_class_that_most_rows_have_stays():
    html = listing(["item paid", "item", *["item paid"] * 6])
    assert outcome(html, "Gutschein", "Zirkus")[1] == ["Gutschein", "Zirkus"]


def test_adverts_go_after_one_dismissal_in_either_stripe():
    html = listing(["item odd is-sponsored", "item even", "item odd", "item even is-sponsored", "item odd"])
    assert outcome(html, "Gutschein") == (["Hafenfest", "Lesung", "Flohmarkt"], ["Gutschein", "Orgelnacht"])


def test_an_archive_goes_after_one_dismissal():
    past = "".join(f'<li class="item"><b>{title}</b> <i>02.05.2027</i></li>' for title in ("Tanz", "Quiz"))
    html = listing(["item"] * 3, '<ul class="events">{}</ul>') + f'<ul class="events past">{past}</ul>'
    assert outcome(html, "Tanz")[1] == ["Quiz", "Tanz"]


def test_notices_that_all_lack_the_fields_go_after_one_dismissal():
    notices = '<ul><li class="item hinweis"><b>Kasse zu</b></li>{}<li class="item hinweis"><b>Umbau</b></li></ul>'
    assert outcome(listing(["item"] * 4, notices), "Kasse zu") == (TITLES[:4], ["Kasse", "Umbau"])


@pytest.mark.parametrize("between", ["", "<h2>20 May 2027</h2>"], ids=["a line of a grid", "a day"])
def test_two_dismissals_do_not_take_a_list_that_has_no_name(between):
    more = "".join(f'<li class="item"><b>{title}</b> <i>20.05.2027</i></li>' for title in ("Tanz", "Quiz", "Kino"))
    assert outcome(listing(["item"] * 3) + f"{between}<ul>{more}</ul>", "Tanz", "Quiz")[1] == ["Quiz", "Tanz"]


def test_two_dismissed_notices_in_a_stripe_do_not_take_its_records():
    notices = "".join(
        f'<li class="item odd"><p>{text}</p><p>9 May 2027</p></li>' for text in ("Kasse zu", "Umbau im Saal")
    )
    html = listing(["item odd", "item even"] * 2, f"<ul>{notices}{{}}</ul>")
    assert outcome(html, "Kasse zu", "Umbau") == (TITLES[:4], ["Kasse", "Umbau"])


def test_what_an_earlier_release_left_out_is_counted():
    document = read(listing(["item shop", "item", "item shop"]))
    stored = json.loads(crawlers.learn(document, [{"marks": {"title": "Hafenfest"}}]).to_json())
    layout = stored["layout"]
    del layout["excluded_traits"]
    layout["excluded"] = [[*layout["lists"][0]["path"], {"tag": "li", "classes": ["item", "shop"]}]]
    result = crawlers.Extractor.from_json(json.dumps(stored)).extract(document)
    assert (len(result.records), len(result.left_out)) == (1, 2)
