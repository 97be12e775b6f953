"""Marks that are made one by one on the screen, in any order, give what the same marks give at once."""

from dataclasses import asdict, replace
from random import Random

import pytest

from tests.support.gestures import ORDERS, Person, at_once, in_order, types_of
from tests.support.page_structures import LISTS, SHOWS, STRUCTURES, build

pytestmark = pytest.mark.django_db

# Nothing in the markup says whether its second table row is a record.
NEEDS_A_QUESTION = "two table rows of words"
# The most questions, for those structures that need any. A table's lines are rows until two of them are marked.
QUESTIONS = {NEEDS_A_QUESTION: 2, "table columns without labels": 2, "runs with icons": 1, "timetable": 1}


def person_at(structure, rows, **options):
    document, records = build(structure)
    records = [records[number] for number in rows]
    many = [name for name in LISTS if name in types_of(records)]
    return Person(document, records, types_of(records) | options.pop("types", {}), many, **options)


def mark(person, number, *fields):
    for field in fields:
        person.mark(number, marked(person, number, field))


def marked(person, number, field):
    return next(mark for mark in person.records[number] if mark.field == field)


def said(person):
    return [example.texts for example in person.training_set.examples]


@pytest.mark.parametrize("turn", range(2))
@pytest.mark.parametrize("structure", STRUCTURES)
def test_any_order_gives_the_result_of_the_same_marks_at_once(structure, turn):
    seed = 2 * list(STRUCTURES).index(structure) + turn
    rows = sorted(Random(seed).sample(range(len(SHOWS)), 2 + turn))
    person = person_at(structure, rows, clicks_guesses=turn == 1)
    outcome = person.replay(in_order(person.records, ORDERS[seed % len(ORDERS)], seed))

    # The marks are compared, and not only the records, which a wrong mark may spoil only next week.
    stored = [set(example.marks) for example in person.training_set.examples]
    for marks in person.records:
        assert set(marks) in stored
    as_begun = sorted(person.records, key=lambda marks: stored.index(set(marks)))
    assert outcome.result == at_once(person.training_set.document, as_begun, person.types, person.training_set.many)
    assert outcome.asked <= QUESTIONS.get(structure, 0)


def in_wrong_row(mark, **guessed):
    """The request for a mark in a row that is cut wrongly. By field, `guessed` has the text that was taken for it."""
    guesses = [asdict(replace(text, field=field)) for field, text in guessed.items()]
    return {"action": "mark", "copy": 0, "place": [mark.start, mark.end], "marks": [asdict(mark)], "guesses": guesses}


def test_a_new_field_in_what_looks_like_another_row_joins_its_record():
    person = person_at("cards with like items", [0])
    mark(person, 0, "title", "hall")
    town = marked(person, 0, "town")
    person.send(in_wrong_row(town, title=marked(person, 0, "title"), hall=town))
    assert said(person) == [{"title": "The Glass Orchard", "hall": "Main Hall", "town": "Leeds"}]


@pytest.mark.parametrize("record", [1, 2], ids=["of another field", "of another record"])
def test_a_guess_that_the_markup_does_not_bear_out_stays_a_guess(record):
    person = person_at("labelled table rows", [0, 3, 2])
    mark(person, 0, "title", "hall")
    taken_for_hall = marked(person, record, "town" if record == 1 else "hall")
    person.send(in_wrong_row(marked(person, 1, "date"), title=marked(person, 1, "title"), hall=taken_for_hall))
    begun = person.training_set.examples[1]
    assert (begun.texts, begun.unknown) == ({"title": "Winter Songs", "date": "12 March 2027"}, {"hall"})


def test_a_wrong_guess_that_is_clicked_and_given_another_field_leaves_nothing_behind():
    person = person_at("cards with like items", [0])
    mark(person, 0, "title", "hall")
    town = marked(person, 0, "town")
    request = in_wrong_row(town, title=marked(person, 0, "title"), hall=town)
    clicked = request["guesses"][1]
    person.send(request | {"marks": [clicked], "piece": True, "is_click": True})
    assert len(said(person)) == 2
    person.send(request | {"replaces": clicked, "taken_back": [clicked]})
    assert said(person) == [{"title": "The Glass Orchard", "hall": "Main Hall", "town": "Leeds"}]


def test_a_question_changes_nothing_and_either_answer_is_taken():
    person = person_at(NEEDS_A_QUESTION, [0])
    mark(person, 0, "title", "hall")
    request = {"action": "mark", "copy": 0, "marks": [asdict(marked(person, 0, "town"))]}
    ask = person.send(request)["ask"]
    assert ask["question"] == "Is this part of the same record as “The Glass Orchard”?"
    assert said(person) == [{"title": "The Glass Orchard", "hall": "Main Hall"}]

    person.send(request | ask["no"])
    assert said(person)[1] == {"town": "Leeds"}
    person.send({"action": "undo"})
    person.send(request | ask["yes"])
    assert said(person) == [{"title": "The Glass Orchard", "hall": "Main Hall", "town": "Leeds"}]


def test_a_person_can_move_a_mark_to_another_record():
    person = person_at("runs of siblings", [0])
    mark(person, 0, "title", "hall")
    hall = asdict(marked(person, 0, "hall"))
    request = {"action": "mark", "copy": 0, "marks": [hall], "taken_back": [hall], "wants_to_choose": True}
    person.send(request | person.send(request)["ask"]["no"])
    assert said(person) == [{"title": "The Glass Orchard"}, {"hall": "Main Hall"}]
    person.send(request | person.send(request)["ask"]["yes"])
    assert said(person) == [{"title": "The Glass Orchard", "hall": "Main Hall"}]


def test_a_heading_joins_each_marked_record_below_it_and_is_removed_from_all():
    person = person_at("heading rows", [0, 2, 3])
    for number in range(3):
        mark(person, number, "title")
    mark(person, 0, "date")
    assert [texts.get("date") for texts in said(person)] == ["4 March 2027", "4 March 2027", None]
    person.send({"action": "mark", "copy": 0, "marks": [], "replaces": asdict(marked(person, 0, "date"))})
    assert person.training_set.marked_fields == {"title"}


@pytest.mark.parametrize("fields", [("day", "month"), ("month", "day")])
def test_a_day_and_its_month_heading_are_pieces_of_one_date_whichever_comes_first(fields):
    person = person_at("months above tables", [3], types={"date": "date"})
    mark(person, 0, "title")
    for field in fields:
        person.mark(0, replace(marked(person, 0, field), field="date"))
    assert said(person) == [{"date": "March 2027 12", "title": "Winter Songs"}]
    assert person.state["rows"][-1]["values"]["date"] == "2027-05-08"


def test_a_click_on_a_further_item_adds_it_to_its_marked_row():
    person = person_at("cards with tags", [0], clicks_guesses=True)
    *marks, third, date = person.records[0]
    for earlier in *marks, date:
        person.mark(0, earlier)
    [row, *_] = person.state["rows"]
    assert row["guesses"] == [asdict(third)]
    request = {"action": "mark", "copy": 0, "place": row["place"], "marks": row["guesses"], "guesses": row["guesses"]}
    person.send(request | {"piece": True, "is_click": True})
    assert [list(example.marks) for example in person.training_set.examples] == person.records


def test_a_second_title_in_a_box_that_was_taken_for_one_row_does_not_replace_the_first():
    person = person_at("day boxes", [0, 1])
    mark(person, 0, "date", "title")
    second = marked(person, 1, "title")
    box = [marked(person, 0, "date").start, second.end]
    ask = person.send({"action": "mark", "copy": 0, "place": box, "marks": [asdict(second)]})["ask"]
    assert "The Glass Orchard" in ask["question"]


def test_the_same_field_elsewhere_in_its_record_corrects_it():
    person = person_at("cards with like items", [1])
    mark(person, 0, "title", "town", "hall")
    person.mark(0, replace(marked(person, 0, "title"), field="hall"))
    assert said(person) == [{"hall": "Noor Haddad Trio", "town": "York"}]
