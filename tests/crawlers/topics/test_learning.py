import random
import subprocess
import sys

import pytest

from crawlers import FieldmarkError, TopicModel, learn_topics
from crawlers.topics import fitting, regression
from crawlers.topics.learning import split_words
from crawlers.topics.terms import terms_of
from tests.support.processes import ROOT
from tests.support.subjects import WORDS, stories

NAMED = ("water", "football", "council")
RARE = [*stories("water", 6), *(story for name in ("football", "council", "music") for story in stories(name, 98))]


@pytest.fixture(scope="module")
def model():
    examples = [(story, name) for name in NAMED for story in stories(name, 3, seed=1)]
    return learn_topics(examples, unlabelled=[story for name in WORDS for story in stories(name, 20)])


def verdicts(model, subject):
    return [model.classify(story) for story in stories(subject, 20, seed=2)]


def test_new_stories_get_their_topics(model):
    assert [set(verdicts(model, name)) for name in NAMED] == [{name} for name in NAMED]


def test_a_story_on_another_subject_fits_no_topic(model):
    assert set(verdicts(model, "music")) == {None}
    assert [model.classify(text) for text in ("", "12 345", "Quantum chromodynamics", "洪水")] == [None] * 4


@pytest.mark.parametrize(
    "start",
    [
        {"examples": [(story, "water") for story in stories("water", 3, seed=1)]},
        {"examples": [], "words": {"water": ["floods", "dykes", "rivers"]}},
    ],
)
def test_a_topic_of_two_in_a_hundred_is_told_from_everything_else(start):
    model = learn_topics(**start, unlabelled=RARE)
    assert verdicts(model, "water").count("water") >= 17
    assert {verdict for name in ("football", "council", "music") for verdict in verdicts(model, name)} == {None}


def test_unlabelled_stories_teach_words_that_no_example_has():
    examples = [("water flood dyke river pumps", "water"), ("football goal striker keeper fans", "football")]
    story = "flood dyke sluice sandbags"
    assert set(learn_topics(examples).words_behind(story)) == {"flood", "dyke"}
    taught = learn_topics(examples, [*stories("water", 30), *stories("football", 30)])
    assert (taught.classify(story), set(taught.words_behind(story))) == ("water", set(story.split()))


def test_copies_of_an_example_do_not_count_against_its_topic():
    examples = [(story, "water") for story in stories("water", 3, seed=1)]
    copies = [f"{story} {number}" for story, _ in examples for number in range(30)]
    assert verdicts(learn_topics(examples, RARE + copies), "water") == verdicts(learn_topics(examples, RARE), "water")


def test_examples_of_no_topic_keep_their_like_out():
    examples = [(story, name if name != "music" else None) for name in WORDS for story in stories(name, 3)]
    assert learn_topics(examples).classify("concert guitar album singer orchestra festival flood") is None


def test_words_with_nothing_to_learn_from_are_taken_literally():
    model = learn_topics([], words={"water": ["flooding"]})
    assert (model.classify("Cellars flooded"), model.classify("Cellars painted")) == ("water", None)


@pytest.mark.parametrize("examples", [[], [("", "a")], [("rain", None)], [("123", "a"), ("!", "b")]])
def test_nothing_to_learn_gives_no_topic(examples):
    assert learn_topics(examples, ["rain", ""]).classify("rain") is None


def test_one_example_is_enough_to_start():
    model = learn_topics([("The river floods the town", "water")])
    assert (model.classify("The river floods the town"), model.classify("A late goal")) == ("water", None)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("the flooding of it", "the floods of it"),
        ("het zijn de overstromingen van", "het is een overstroming van"),
        ("die Wahlen und das", "die Wahl und das"),
        ("это выборы и не", "это выборов и не"),
        ("यह चुनावों के में है", "यह चुनाव के में है"),
    ],
)
def test_words_are_stemmed_in_the_language_of_their_text(one, other):
    assert terms_of(one, "finnish") == terms_of(other, "finnish") != {}


@pytest.mark.parametrize(
    ("water", "sport", "new"),
    [
        ("暴雨导致河水上涨引发洪水", "球队在决赛中赢得冠军", "洪水淹没了村庄"),
        ("ฝนตกหนักทำให้น้ำท่วมเมือง", "ทีมฟุตบอลชนะการแข่งขัน", "น้ำท่วมหมู่บ้าน"),
    ],
)
def test_scripts_without_spaces_are_understood(water, sport, new):
    assert learn_topics([(water, "water"), (sport, "sport")]).classify(new) == "water"


def test_the_words_behind_a_verdict_are_as_the_story_writes_them(model):
    assert set(model.words_behind("The Floods and the dykes of the town", 2)) == {"Floods", "dykes"}


def test_it_is_least_sure_of_a_story_between_two_topics(model):
    texts = [*stories("water", 2, seed=3), "flood dyke river goal striker keeper", *stories("football", 2, seed=3)]
    assert model.least_sure(texts, 1) == [2]


def test_a_stored_model_classifies_without_the_libraries_that_learned_it(model):
    assert TopicModel.from_json(model.to_json()) == model
    program = (
        "import sys, crawlers; model = crawlers.TopicModel.from_json(input());"
        "print(model.classify('flood dyke river'), {'sklearn', 'numpy'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", program], input=model.to_json(), text=True, cwd=ROOT)
    assert output == "water set()\n"


def test_a_model_keeps_a_bounded_number_of_terms(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_TERMS", 15)
    fitting.term_matrix.cache_clear()
    assert len(learn_topics([(RARE[0], "water")], RARE).rarities) == 15


def test_an_example_without_a_proper_topic_is_refused():
    with pytest.raises(FieldmarkError, match="name of its topic"):
        learn_topics([("rain", "")])


def test_commas_make_phrases():
    assert split_words("flood dyke") == ["flood", "dyke"]
    assert split_words("flood, water level,") == ["flood", "water level"]


@pytest.mark.parametrize(("members", "is_broad"), [(100, True), (10, False)])
def test_a_broad_topic_from_ticks_takes_more_of_its_doubtful_members(monkeypatch, members, is_broad):
    def texts(subject, count, seed):
        chance = random.Random(f"{subject}{seed}")
        for _ in range(count):
            own = [f"{subject}{chance.randrange(60)}" for _ in range(chance.randint(3, 20))]
            yield " ".join(own + [f"word{chance.randrange(400)}" for _ in range(30)])

    def found():
        model = learn_topics([(text, "in") for text in texts("sport", 5, seed=1)], news)
        return [model.classify(text) for text in texts("sport", 100, seed=2)].count("in")

    news = [*texts("sport", members, 0), *(text for name in ("arts", "trade", "law") for text in texts(name, 100, 0))]
    with_breadth = found()
    monkeypatch.setattr(regression, "BREADTH", 0)
    assert (with_breadth > found()) == is_broad
