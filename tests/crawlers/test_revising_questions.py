"""Field names that are proposed for questions, and choices that keep their answers."""

import pytest

from crawlers import FieldmarkError
from crawlers.studies.questions import CHOICE, StudyQuestion
from crawlers.studies.revising import check_name, propose_name, with_choices

CAUSE = StudyQuestion("q", "cause", "What caused it?", CHOICE, ("Rain", "Tide"))


@pytest.mark.parametrize(
    ("wording", "name"),
    [
        ("Was anyone hurt?", "hurt"),
        ("How many people were killed or injured that day?", "people_killed_injured"),
        ("What is the date?", "date_3"),
        ("What is it?", "what_is_it"),
        ("¿Hubo heridos?", "hubo_heridos"),
        ("क्या कोई घायल हुआ?", "क्या_कोई_घायल"),
        ("有人受伤吗\N{FULLWIDTH QUESTION MARK}", "有人受伤吗"),
        ("_?_", "answer"),
        ("x" * 300, "x" * 30),
    ],
)
def test_a_name_is_proposed_that_can_be_a_fields(wording, name):
    taken = ["Date", "date_2"]
    assert propose_name(wording, taken) == name
    check_name(name, taken)


@pytest.mark.parametrize(
    ("entered", "labels"),
    [
        ([("Rain", "Downpour"), ("Tide", "Tide")], {"Rain": "Downpour", "Tide": "Tide"}),
        ([("Rain", "Tide"), ("Tide", "Rain")], {"Tide": "Tide", "Rain": "Rain"}),
        ([("Rain", "Hail"), ("Tide", "Rain"), ("", "Tide")], {"Hail": "Hail", "Rain": "Rain", "Tide": "Tide"}),
        ([("Rain", "Downpour"), ("Rain", "Drizzle")], {"Rain": "Downpour", "Drizzle": "Drizzle"}),
    ],
    ids=["renamed", "swapped", "retyped lower down", "one box sent twice"],
)
def test_a_choice_keeps_its_answers(entered, labels):
    assert list(with_choices(CAUSE, entered).labels.items()) == list(labels.items())


def test_a_new_choice_never_gets_the_answers_of_one_that_had_its_wording():
    renamed = with_choices(CAUSE, [("Rain", "Downpour"), ("Tide", "Tide")])
    added = with_choices(renamed, [*renamed.labels.items(), ("", "Rain")])
    assert added.labels == {"Rain": "Downpour", "Tide": "Tide", "Rain 2": "Rain"}


def test_a_choice_cannot_be_there_twice():
    with pytest.raises(FieldmarkError, match="twice"):
        with_choices(CAUSE, [("Rain", "tide"), ("Tide", "Tide")])
