"""Weights that tip the balance only among many rows. Each is tested by what it does to a cost."""

import pytest

from crawlers.patterns.dafsa import Slot
from crawlers.patterns.match import Breadth, Matcher
from crawlers.patterns.score import ValueScores
from crawlers.patterns.tokens import PartCorpus, visible_tokens

ACTS = ["Copper", "Bloom", "Quiz", "Maps", "Hedges", "Salt", "Tides", "Fair"]


def scores(extractor, field):
    return ValueScores(extractor.patterns.fields[Slot(field)], None)


def best_parse(extractor, text):
    patterns = extractor.patterns
    [branch] = patterns.branches
    return Matcher(patterns.graph, patterns.fields, None).match(branch, text, Breadth.FULL).best


def connector_cost(extractor, text, index=0):
    return best_parse(extractor, text).transitions[index].weight.cost


def value_gain(extractor, field, value):
    """How much less a value costs than its words and their number alone account for."""
    likelihood = extractor.patterns.fields[Slot(field)].likelihood
    tokens = visible_tokens(value)
    plain = sum(map(likelihood.token_cost, tokens)) + likelihood.size_cost(len(tokens)) + likelihood.unknown
    return plain - scores(extractor, field).cost(value)


def test_a_price_of_the_right_form_gains_more_than_a_bare_number_of_as_many_tokens(source):
    extractor = source("{price|€12} for {change|+12}").learn(0, types={"change": "number"})
    assert value_gain(extractor, "price", "€15") > value_gain(extractor, "change", "+15") + 1


def test_a_value_gains_nothing_for_a_form_that_is_not_its_fields(source):
    extractor = source("{code|AB-123}: x").learn(0)
    profile = extractor.patterns.fields[Slot("code")].profile
    _, oddness = scores(extractor, "code")["AB/123"]
    assert value_gain(extractor, "code", "CD-456") > 0
    assert value_gain(extractor, "code", "AB/123") == pytest.approx(-oddness * profile.tolerance)


def test_a_long_code_does_not_gain_without_end(source):
    extractor = source("{short|1-2-3-4-5} and {long|1-2-3-4-5-6-7-8}").learn(0)
    assert value_gain(extractor, "long", "2-3-4-5-6-7-8-9") == pytest.approx(
        value_gain(extractor, "short", "2-3-4-5-6")
    )


def test_a_value_that_would_hold_its_row_costs_more_than_its_oddness(source):
    extractor = source("{time|20:00} sharp").learn(0)
    profile = extractor.patterns.fields[Slot("time")].profile
    _, oddness = scores(extractor, "time")["late"]
    assert oddness > 1
    assert -value_gain(extractor, "time", "late") > oddness * profile.tolerance + 1


def test_a_value_far_longer_than_all_known_ones_is_odd(source):
    hall = scores(source("{title|Copper} - {hall|Main Hall}", "Bloom - Roof Garden").learn(0), "hall")
    _, usual = hall["Small Hall"]
    _, lengthy = hall[" ".join(["Small Hall"] * 20)]
    assert usual == 0 < lengthy


def test_a_word_that_a_field_often_has_makes_a_value_cheaper(source):
    roads = ["Mill", "Park", "Station", "Church"]
    rows = [f"{{title|{act} Live}} - {{place|{road} Road}}" for act, road in zip(ACTS, roads, strict=False)]
    place = scores(source(*rows).learn(0), "place")
    assert place.cost("Harbour Road") < place.cost("Harbour Lane") < place.cost("Harbour Live")


def test_a_word_of_a_marked_value_counts_for_more_than_one_that_was_only_read(source):
    feed = source("{title|Copper} - {place|Mill Road}", "Bloom - Park Lane", "Quiz - Church Lane")
    place = scores(feed.learn(0), "place")
    assert place.cost("Harbour Road") < place.cost("Harbour Lane")


def test_free_texts_that_stand_in_one_place_learn_nothing_from_unmarked_rows(source):
    marked = ["{date|3 May}: {act|Copper + Tin + Salt + Smoke}", "{date|4 May}: {event|Fair}"]
    feed = source(*marked, *(f"{day} May: Copper + Tin + Salt + Smoke" for day in range(5, 9)))
    assert len(feed.extract(0, 1).records) == 6
    assert feed.learn(0, 1).patterns.fields[Slot("act")].likelihood.unknown == 0


def test_a_field_costs_more_the_further_down_the_prose_it_stands(source):
    story = "A quiet evening of songs and stories from the north. "
    extractor = source(f"{story}Tickets {{price|€12}}").learn(0)
    near, far = (best_parse(extractor, f"{'Bring a friend and come early. ' * count}Tickets €15") for count in (2, 40))
    assert near.cost < far.cost


def test_a_number_that_only_a_space_leads_to_costs_more_than_one_behind_its_word(source):
    rows = [f"{act} {act}s seats {{seats|{number}0}}" for number, act in enumerate(ACTS[:2], 1)]
    extractor = source(*rows, *(f"{act} is sold out" for act in ACTS[2:])).learn(0)
    assert connector_cost(extractor, "Late Jam holds 40") > connector_cost(extractor, "Late Jam seats 40") + 3


def test_a_number_without_its_usual_word_costs_more_than_one_behind_it(source):
    extractor = source(*(f"{act} {act}s seats {{seats|{number}0}}" for number, act in enumerate(ACTS, 1))).learn(0)
    assert connector_cost(extractor, "Late Jam holds 40") > connector_cost(extractor, "Late Jam seats 40") + 4


def test_leaving_out_the_words_between_two_fields_costs_more_than_changing_them(source):
    extractor = source("{title|Copper} - sold out - {date|3 May 2027}", "Bloom - moved - 4 May 2027").learn(0)
    assert connector_cost(extractor, "Quiz - 5 May 2027", 1) > connector_cost(extractor, "Quiz - new - 5 May 2027", 1)


def test_searching_for_a_column_costs_more_than_counting_up_to_it(source):
    extractor = source("oak; red; {size|12}; new", "pine; blue; 40; old", "ash; green; 7; fine").learn(0)
    counted, searched = (connector_cost(extractor, text) for text in ("elm; grey; 9; worn", "elm; 9; worn"))
    assert searched > counted + 1


def test_no_word_is_proof_however_rare():
    small, large = (PartCorpus(f"row {number} of many" for number in range(count)) for count in (100, 1000))
    assert small.evidence("tickets") == large.evidence("tickets")


def test_a_word_is_evidence_even_if_there_is_hardly_any_other_text():
    assert PartCorpus(["tickets"]).evidence("tickets") > 0


def test_a_value_costs_more_the_further_its_number_of_words_is_from_the_usual(source):
    extractor = source(*(f"{{title|{act} Trio}}" for act in ACTS)).learn(0)
    assert scores(extractor, "title").cost("Low Tide Old Mill Band") > scores(extractor, "title").cost("Low Tide") + 1


def test_a_new_value_is_dear_where_none_was_seen_only_once(source):
    def unknown(halls):
        rows = [f"{{title|{act}}} - {{hall|{hall}}}" for act, hall in zip(ACTS, halls, strict=True)]
        return source(*rows).learn(0).patterns.fields[Slot("hall")].likelihood.unknown

    assert unknown(["Roof", "Cellar", "Garden", "Foyer"] * 2) > unknown(["Cellar", "Garden", "Foyer", *["Roof"] * 5])


def test_the_spaces_of_a_free_text_cost_nothing_beside_a_space(source):
    extractor = source("{firm|Acme} {rating|Buy}", "Globex Sell", "Initech Buy").learn(0)
    assert " " not in extractor.patterns.fields[Slot("firm")].likelihood.separators


@pytest.mark.parametrize(
    ("rows", "value"),
    [
        (["{act|Copper} - {hall|Roof}", "Bloom (live - loud)", "Bloom (live - late)"], "Bloom (live"),
        (["{act|Copper Trio} {hall|Main Hall}", "Old Mill Upper Room", "Old Mill Lower Room"], "Old Mill"),
    ],
    ids=["cut within brackets", "two readings"],
)
def test_rows_in_doubt_do_not_vouch_for_each_other(source, rows, value):
    assert value not in source(*rows).learn(0).patterns.fields[Slot("act")].likelihood.known


def test_a_word_among_the_marked_prices_leaves_them_prices(source):
    extractor = source("{thing|Table} - {price|$60}", "{thing|Jars} - {price|Free}").learn(0, 1)
    assert extractor.patterns.fields[Slot("price")].profile.type == "price"


@pytest.mark.parametrize(("marked", "is_learned"), [(4, False), (6, True)])
def test_fields_in_the_same_place_are_learned_from_other_rows_once_each_has_three_marks(source, marked, is_learned):
    rows = []
    for act in ACTS[:3]:
        rows += [f"{{time|20:00}} {{acts|{act.upper()} + DJ + MC}}", f"{{time|19:00}} {{talk|all about {act.lower()}}}"]
    extractor = source(*rows, "21:00 OWLS + DJ + MC", "22:00 OWLS + DJ + MC").learn(*range(marked))
    assert ("OWLS + DJ + MC" in extractor.patterns.fields[Slot("acts")].likelihood.known) == is_learned
