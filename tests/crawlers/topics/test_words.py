"""Starting, required and excluded words, and the words that are shown as reasons."""

import json

import pytest

from crawlers import FieldmarkError, TopicModel, learn_topics
from crawlers.topics.learning import split_words
from crawlers.topics.phrases import BarringWord
from tests.support.subjects import stories

NEWS = [*stories("water", 12), *(story for name in ("football", "council", "music") for story in stories(name, 40))]


@pytest.mark.parametrize(
    ("phrase", "text", "is_found"),
    [
        ("interest rate", "Interest rates are rising", True),
        ("interest rate", "An interest-rate cut", True),
        ("interest rate", "The interest\nrate is cut", True),
        ("interest rate", "The rate of interest", False),
        ("interest rate", "There is little interest. Rates are high", False),
        ("interest rate", "Little interest\nRates are high", False),
        ("Bank of England", "A bank in England", False),
        ("St Louis", "Floods in St. Louis", True),
        ("port", "A report on sport", False),
        ("Covid19", "The Covid-19 ward", True),
        ("WHO", "The man who came", False),
        ("WHO", "The WHO warns", True),
        ("WHO report", "Those who report crimes", False),
        ("WHO report", "The WHO's reports", True),
        ("BANK OF ENGLAND", "The Bank of England", True),
        ("US", "They told us", False),
        ("US", "The U.S. army", True),
        ("u.s. army", "The US army", True),
        ("won", "They won’t come", False),
        ("McDonald's", "A new McDonalds", True),
        ("womens rights", "For women’s rights", True),
        ("e-mail", "Two emails", True),
        ("Prof. Smith", "Says Prof. Smith", True),
        ("洪水", "他姓洪，水很深", False),
        ("café", "The CAFES close", True),
        ("Überschwemmung", "Die Überschwemmungen und das Dorf", True),
        ("école", "La porte de l’école est dans une rue", True),
        ("洪水", "暴雨引发洪水灾害", True),
        ("洪水", "水库泄洪", False),
    ],
)
def test_a_phrase_is_found_whole_and_in_any_inflection(phrase, text, is_found):
    assert bool(learn_topics([], words={"in": [phrase]}).classify(text)) == is_found
    assert bool(learn_topics([], required={"in": [phrase]}).classify(text)) == is_found
    without = learn_topics([], words={"in": [text]}, excluded={"in": [phrase]})
    assert without.barred_by(text) == (BarringWord(phrase, is_missing=False) if is_found else None)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ('"New York" flood', ["New York", "flood"]),
        ("„Rotes Kreuz“, Deich", ["Rotes Kreuz", "Deich"]),
        ("1,000 jobs,G7,G20", ["1,000 jobs", "G7", "G20"]),
    ],
)
def test_quotes_and_numbers_keep_typed_words_together(typed, words):
    assert split_words(typed) == words


def test_a_stored_model_keeps_to_required_and_excluded_words_in_the_whole_text():
    learned = learn_topics(
        [], NEWS, {"water": ["flood", "dyke"]}, required={"water": ["river", "town", " "]}, excluded={"water": ["film"]}
    )
    model = TopicModel.from_json(learned.to_json())
    story = "Flood breaks dyke\n" + "The pumps and the sandbags of the town. " * 200
    texts = [story, f"{story} Rivers", f"{story} Rivers in films"]
    assert [model.classify(text) for text in texts] == [None, "water", None]
    assert [model.barred_by(text) for text in texts] == [BarringWord("river", True), None, BarringWord("film", False)]
    assert model.least_sure(texts) == [1]


def test_stories_with_an_excluded_word_teach_nothing_of_the_topic():
    goals = [f"A flood of goals\n{story}" for story in stories("football", 20, seed=1)]
    model = learn_topics([], NEWS + goals, {"water": ["flood"]}, excluded={"water": ["flood of goals"]})
    assert model.words_behind("The striker and the keeper of the league by the dyke") == ["dyke"]


def test_topics_that_compete_keep_to_their_excluded_words():
    examples = [(story, name) for name in ("water", "music") for story in stories(name, 3)]
    model = learn_topics(examples, excluded={"water": ["film"]})
    assert [model.classify(text) for text in ("flood dyke river", "flood dyke river film")] == ["water", None]


def test_several_topics_from_words_leave_other_stories_out():
    model = learn_topics([], NEWS, {"water": ["flood", "dyke"], "music": ["guitar", "album"], "space": ["comet"]})
    texts = ["Flood breaks dyke by the river", "A guitar album", "A comet", *stories("council", 10, seed=1)]
    assert [model.classify(text) for text in texts] == ["water", "music", "space", *[None] * 10]


def test_a_passing_mention_is_not_the_subject():
    model = learn_topics([], NEWS, {"water": ["flood"]})
    match = " ".join(stories("football", 8, seed=1))
    assert (model.classify(f"{match} after the flood"), model.classify("Flood reaches the town")) == (None, "water")


def test_answers_rule_out_the_wrong_sense_of_a_word():
    goals = [f"Flood {story}" for story in stories("football", 24, seed=1)]
    answers = [(story, None) for story in goals[:6]]
    before, after = (learn_topics(given, NEWS + goals[:12], {"water": ["flood"]}) for given in ([], answers))
    assert ({*map(before.classify, goals[12:])}, {*map(after.classify, goals[12:])}) == ({"water"}, {None})
    assert after.classify("Flood breaks the dyke of the river") == "water"


def test_the_order_of_the_texts_does_not_matter():
    examples = [(NEWS[0], "water"), (NEWS[1], "water"), (NEWS[-1], None)]
    words = {"water": ["flood"]}
    assert learn_topics(examples, NEWS, words) == learn_topics(examples[::-1], NEWS[::-1], words)


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("We’ll say that they didn't see the dyke’s pumps, and you've won't", {"see", "dyke", "pumps"}),
        ("O'Brien is at the anti-flood co-op with OPEC", {"O'Brien", "anti-flood", "co-op", "OPEC"}),
        ("It could also be about the 10th or the £1.5bn dyke", {"dyke"}),
        ("L’eau est dans l'école, jusqu'à une digue qu’il avait", {"eau", "école", "digue"}),
        ("Das Hoch\xadwasser ist nicht mehr über dem Deich", {"Hoch\xadwasser", "Deich"}),
        ("Bu sel Ankara'da ve İzmir’de bir", {"sel", "Ankara", "İzmir"}),
    ],
)
def test_reasons_are_whole_words_that_mean_something(text, reasons):
    assert set(learn_topics([(text, "in"), ("zzz yyy", None)]).words_behind(text, 20)) == reasons


def test_a_starting_phrase_is_the_first_reason_and_is_not_repeated():
    model = learn_topics([], NEWS, {"water": ["flood", "river level"]})
    assert model.words_behind("The dyke and River  Levels") == ["River Levels", "dyke"]


@pytest.mark.parametrize(
    "options",
    [{"words": {"a": "flood"}}, {"words": {"a": [3]}}, {"required": ["flood"]}, {"excluded": {"unknown": ["film"]}}],
)
def test_words_in_the_wrong_form_are_refused(options):
    with pytest.raises(FieldmarkError, match="ords"):
        learn_topics([("rain", "a")], **options)


def test_a_model_of_the_first_format_still_classifies():
    topic = {"name": "water", "fit": {"weights": {"flood": 1.0}, "bias": -0.2}, "rank": None}
    data = {"format": 1, "language": "english", "rarities": {"flood": 2.0}, "unknown_rarity": 3.0, "topics": [topic]}
    model = TopicModel.from_json(json.dumps(data))
    assert (model.classify("Floods"), model.classify("Goals"), model.words_behind("Floods")) == (
        "water",
        None,
        ["Floods"],
    )
