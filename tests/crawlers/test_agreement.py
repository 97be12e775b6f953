"""Krippendorff's alpha, and what each kind of answer counts as."""

import pytest

from crawlers.studies.agreement import ReaderAgreement, measure_agreement
from crawlers.studies.outcomes import outcome_of
from crawlers.studies.questions import CHOICE, NUMBER, PASSAGE, SUBJECT, YES_OR_NO, StudyQuestion

# The example of 4 observers and 12 units in Klaus Krippendorff, "Computing Krippendorff's Alpha-Reliability" (2011).
OBSERVERS = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
TEXT = "Kelby is flooded. The road to KELBY, and the one to Marsham, is shut."


def measure(kind, *units):
    question = StudyQuestion("q", "q", "?", kind)
    return measure_agreement([question], [(TEXT, [{"q": answer} for answer in unit]) for unit in units])[question]


@pytest.mark.parametrize(("kind", "published"), [(CHOICE, 0.743), (NUMBER, 0.849)])
def test_the_published_example(kind, published):
    found = measure(kind, *([value for value in unit if value != "."] for unit in zip(*OBSERVERS, strict=True)))
    assert round(found.alpha, 3) == published
    assert found.stories == 11
    assert found.share == pytest.approx(9 / 11)


@pytest.mark.parametrize("kind", [CHOICE, NUMBER])
def test_alpha_is_undefined_without_pairs_or_without_variety(kind):
    assert measure(kind, ["1"], ["2"], []) == ReaderAgreement(0, None, None)
    assert measure(kind, ["0.1"] * 3, ["0.1"] * 3, ["2"]) == ReaderAgreement(2, 1, None)


def test_a_reader_who_was_not_asked_is_missing_and_no_dissenter():
    hurt = StudyQuestion("a", "hurt", "Hurt?", YES_OR_NO)
    count = StudyQuestion("b", "count", "How many?", NUMBER, depends_on="a", only_if=("yes",))
    stories = [
        [{"a": "yes", "b": "2"}, {"a": "yes", "b": "2"}, {"a": "no", "b": "90"}],
        [{"a": "yes", "b": "5"}, {"a": "yes", "b": "5"}, {"subject": "no", "a": "no"}],
    ]
    found = measure_agreement([hurt, count], [("", answers) for answers in stories])
    assert found[count] == ReaderAgreement(2, 1, 1)
    assert found[hurt].share == found[SUBJECT].share == pytest.approx(2 / 3)


def test_not_saying_is_a_choice_of_its_own_but_no_number():
    units = (["1", None], ["1", "1"], ["3", "3"], [None, None])
    assert measure(CHOICE, *units).share == 0.75
    numbers = measure(NUMBER, *units)
    assert (numbers.stories, numbers.alpha) == (2, 1)
    assert numbers.on_saying == measure(CHOICE, ["a", None], ["a", "a"], ["a", "a"], [None, None])


def place(words):
    return [TEXT.index(words), TEXT.index(words) + len(words)]


def test_passages_are_the_same_by_their_words_or_by_overlap():
    units = (["Kelby", "KELBY,"], ["The road to", "The road"], ["Kelby", "Marsham"], ["shut", None], [None, None])
    passages = measure(PASSAGE, *([words and place(words) for words in unit] for unit in units))
    assert passages == measure(CHOICE, "kk", "rr", "km", ["s", None], [None, None])


def test_the_same_words_at_another_place_are_no_dispute():
    town = StudyQuestion("q", "town", "Where?", PASSAGE)
    assert outcome_of([town], [{"q": place("Kelby")}, {"q": place("KELBY")}], {}, 2, TEXT).state == "settled"
    assert outcome_of([town], [{"q": place("Kelby")}, {"q": place("Marsham")}], {}, 2, TEXT).state == "disputed"


@pytest.mark.parametrize(
    ("alpha", "strength"), [(0.7996, "reliable"), (0.799, "tentative"), (2 / 3, "tentative"), (0.666, "unreliable")]
)
def test_alpha_is_judged_as_it_is_shown(alpha, strength):
    assert ReaderAgreement(40, 1, alpha).strength == strength
