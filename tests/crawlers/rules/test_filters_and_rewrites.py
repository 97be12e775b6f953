from datetime import UTC, datetime

import pytest

import crawlers
from crawlers import Extractor, FieldmarkError
from crawlers.rules import parse_rules, rules_to_data
from tests.support.calendars import calendar
from tests.support.feeds import AGENDA, MARKS, rss

TODAY = datetime(2027, 1, 2, tzinfo=UTC)
TYPES = {"date": "date", "time": "time"}
SKIP_FOYER = {"if": "location", "is": "foyer", "then": "skip"}


def read(text):
    return crawlers.read(text.encode(), url="https://example.org/", fetched_at=TODAY)


def extract(*rules, items=AGENDA, marks=MARKS, types=TYPES, **options):
    document = read(rss(items))
    extractor = crawlers.learn(document, [{"marks": marks}] if marks else [], types, rules=list(rules), **options)
    return Extractor.from_json(extractor.to_json()).extract(document)


def column(result, name):
    return [record.values.get(name) for record in result.records]


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        (SKIP_FOYER, [0, 1, 3]),
        ({"if": "location", "is": "Hall", "then": "skip"}, [0, 1, 2, 3]),
        ({"if": "location", "contains": "HALL", "then": "skip"}, [1, 2]),
        ({"if": "location", "is": ["cellar", "Foyer"], "then": "keep"}, [1, 2]),
        ({"if": "location", "is_not": "main  hall", "then": "skip"}, [0, 3]),
        ({"if": "title", "does_not_contain": ["wire", "quiz"], "then": "skip"}, [1, 2]),
        ({"if": "title", "starts_with": "the ", "then": "keep"}, [0]),
        ({"if": "location", "is_empty": True, "then": "skip"}, [0, 1, 2, 3]),
        ({"if": "location", "is_empty": False, "then": "skip"}, []),
        ({"if": "date", "is": "2027-01-23", "then": "skip"}, [0, 2, 3]),
    ],
)
def test_a_filter_leaves_rows_out_and_says_why(rule, rows):
    result = extract(rule)
    assert [record.row for record in result.records] == rows
    assert [found.row for found in result.left_out] == [row for row in range(4) if row not in rows]
    assert {(found.cause, found.reason) for found in result.left_out} <= {("rule", parse_rules([rule])[0].sentence)}
    assert rules_to_data(parse_rules(rules_to_data(parse_rules([rule])))) == rules_to_data(parse_rules([rule]))


@pytest.mark.parametrize(
    ("written", "given"), [("STRASSE", "Straße"), ("IŞIK", "ışık"), ("İzmir", "izmir"), ("ΟΔΟΣ", "οδος")]
)
def test_letter_case_is_ignored_in_any_language(written, given):
    assert not extract({"if": "title", "is": given, "then": "skip"}, items=[written], marks=None, types={}).records


def test_rules_apply_in_order_and_see_each_others_work():
    rename = {"in": "location", "replace": "cellar", "with": "Foyer"}
    assert column(extract(rename, SKIP_FOYER), "location") == ["Main Hall", "Main Hall"]
    assert column(extract(SKIP_FOYER, rename), "location") == ["Main Hall", "Foyer", "Main Hall"]
    tag = {"if": "title", "contains": "quiz", "set": {"kind": "game"}}
    assert column(extract(tag), "kind") == [None, None, "game", None]
    assert column(extract(tag, {"if": "kind", "is_empty": True, "then": "skip"}), "title") == ["Quiz Night"]


def test_a_wording_is_replaced_as_it_stands():
    assert column(extract({"in": "location", "replace": "Main", "with": r"\1 $&"}), "location")[0] == r"\1 $& Hall"
    assert column(extract({"in": "location", "replace": "M.in", "with": "x"}), "location")[0] == "Main Hall"
    assert (
        column(extract({"in": "location", "replace": "Main", "with": "x", "whole": True}), "location")[0] == "Main Hall"
    )
    assert column(extract({"in": "location", "replace": "Cellar", "with": ""}), "location")[1] is None
    growing = [{"in": "title", "replace": "e", "with": "e" * 50}] * 20
    assert len(column(extract(*growing), "title")[0]) < 100_000


def test_a_new_text_gets_its_normal_form():
    result = extract(
        {"if": "title", "contains": "Quiz", "set": {"time": "7 pm", "fee": "€ 5"}},
        {"in": "date", "replace": "13 Feb", "with": "14 Feb"},
        types=TYPES | {"fee": "price"},
    )
    assert (column(result, "time")[2], column(result, "fee")[2]) == ("19:00", "5 EUR")
    assert column(result, "date")[3] == "2027-02-14"


def test_a_rule_settles_a_value_that_is_in_doubt():
    items = [*AGENDA, "Mon 20 Feb 2027 20:00 - Leap - Foyer"]
    assert [held.cause for held in extract(items=items).held] == ["value"]
    mended = extract({"in": "date", "replace": "Mon 20 Feb", "with": "2 Mar"}, items=items)
    assert (column(mended, "date")[4], mended.held) == ("2027-03-02", [])
    assert extract(SKIP_FOYER, items=items).held == []
    # It may be the wanted day, for all that is known.
    assert extract({"if": "date", "is": "2027-03-02", "then": "keep"}, items=items).held
    assert extract({"in": "date", "replace": "23 Jan", "with": "Mon 23 Jan"}).held[0].row == 1


@pytest.mark.parametrize(
    ("rule", "prices"),
    [
        ({"in": "price", "replace": "free", "with": "0"}, ["12 EUR", "9 EUR", "0"]),
        ({"if": "price", "is": "free", "set": {"price": "€ 0"}}, ["12 EUR", "9 EUR", "0 EUR"]),
        ({"if": "price", "is": "free", "then": "skip"}, ["12 EUR", "9 EUR"]),
    ],
)
@pytest.mark.parametrize("is_page", [False, True])
def test_a_rule_rescues_a_row_whose_value_is_unlike_the_marked_ones(rule, prices, is_page):
    def source(*shows):
        if is_page:
            return read("<html><body><ul>" + "".join(f"<li><h3>{act}</h3><p>{fee}</p></li>" for act, fee in shows))
        return read(rss(f"{act} | {fee}" for act, fee in shows))

    shows = [("Copper Wire", "€ 12"), ("Quiz Night", "€ 9")]
    examples = [{"marks": {"title": act, "price": fee}} for act, fee in shows]
    later = source(*shows, ("Free Jazz", "Free"))
    assert crawlers.learn(source(*shows), examples, {"price": "price"}).extract(later).held
    result = crawlers.learn(source(*shows), examples, {"price": "price"}, rules=[rule]).extract(later)
    assert (column(result, "price"), result.held) == (prices, [])
    assert column(result, "title") == ["Copper Wire", "Quiz Night", "Free Jazz"][: len(prices)]


def test_a_row_that_was_not_read_is_skipped_only_on_evidence():
    result = extract({"if": "location", "is": "Cellar", "then": "keep"}, items=[*AGENDA, "The Cellar is closed"])
    assert [held.row for held in result.held] == [4]


def test_rules_go_by_the_items_of_a_list():
    rows = [("Ash", "jazz", "soul"), ("Birch", "rock", "kids"), ("Cedar", "rnb", "soul")]
    cards = "".join(f"<li><h3>{act}</h3><p><b>{one}</b> <b>{other}</b></p></li>" for act, one, other in rows)
    document = read(f"<html><body><ul>{cards}</ul>")
    rules = [{"if": "genres", "is": "kids", "then": "skip"}, {"in": "genres", "replace": "rnb", "with": "soul"}]
    examples = [{"marks": {"title": "Ash", "genres": ["jazz", "soul"]}}]
    result = crawlers.learn(document, examples, many=["genres"], rules=rules).extract(document)
    assert column(result, "genres") == [["jazz", "soul"], ["soul"]]


def test_a_rule_may_be_about_a_field_that_no_event_has_yet():
    rules = [{"if": "status", "is": "cancelled", "then": "skip"}]
    document = read(calendar("UID:1\nSUMMARY:Quiz\nDTSTART:20270116T200000Z").decode())
    assert len(crawlers.learn(document, [], rules=rules).extract(document).records) == 1


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("skip", "must be an object"),
        ({"if": "hall", "is": "x", "then": "skip"}, "“hall”, which the records do not have"),
        ({"in": "hall", "replace": "x", "with": "y"}, "Their fields are: date, time, title, location"),
        ({"if": "title", "contain": "x", "then": "skip"}, 'Did you mean "contains"'),
        ({"if": "title", "is": "x", "then": "drop"}, 'must be "skip" or "keep"'),
        ({"if": "title", "is": "x"}, "does not say what to do"),
        ({"if": "title", "then": "skip"}, "needs a test"),
        ({"is": "x", "then": "skip"}, 'needs "if"'),
        ({"then": "skip"}, "needs a condition"),
        ({"if": "title", "is": "x", "contains": "y", "then": "skip"}, "does not go with"),
        ({"if": "title", "is": "x", "then": "skip", "set": {"a": "b"}}, "does not go with"),
        ({"if": "title", "contains": " ", "then": "skip"}, "is empty"),
        ({"if": "title", "is": None, "then": "skip"}, "a text in quotes"),
        ({"if": "title", "is": "x", "set": {"_id": "1"}}, "starts with “_”"),
        ({"in": "title", "replace": "", "with": "x"}, "is empty"),
        ({"in": "title", "replace": "x"}, '"with"'),
    ],
)
def test_a_bad_rule_is_one_clear_error(rule, said):
    with pytest.raises(FieldmarkError, match=f"^Rule 2.*{said}"):
        extract(SKIP_FOYER, rule)
