"""The bounds that keep the stored patterns small and reading quick, whatever the source is like."""

from itertools import islice, product

import pytest

import crawlers
from crawlers.patterns import draw, marks, quotes, score
from crawlers.patterns.dafsa import GAP, Dafsa, Slot, Weight
from crawlers.patterns.match import Breadth, Matcher
from crawlers.patterns.tokens import PartCorpus

WORDS = ["".join(letters) for letters in islice(product("bdfgklmn", "aeiou", "prstvz", "aeiou"), 900)]
PROSE = "A quiet evening of songs and stories from the north. "


def spelled(extractor):
    """The connectors of the graph."""
    connectors = set()
    for word in extractor.patterns.graph:
        text = "".join(node if isinstance(node, str) else "\0" for node in word)
        connectors.update(text.split("\0"))
    return connectors


def likelihood(extractor, field):
    return extractor.patterns.fields[Slot(field)].likelihood


@pytest.fixture
def scored(monkeypatch):
    """The values that are scored from now on, which is the dear part of reading."""
    values = []
    work_out = score.ValueScores.__missing__

    def note_and_work_out(scores, value):
        values.append(value)
        return work_out(scores, value)

    monkeypatch.setattr(score.ValueScores, "__missing__", note_and_work_out)
    return values


# What is stored


def test_prose_that_only_the_marked_row_has_is_not_kept(source):
    extractor = source(PROSE + "{price|€12}", "Bring a friend. €15").learn(0)
    assert not any("evening" in connector for connector in spelled(extractor))


def test_a_long_standard_paragraph_is_kept_only_by_its_end(source):
    paragraph = " ".join(WORDS[:40])
    extractor = source(f"{paragraph} {{price|€12}}", f"{paragraph} €15").learn(0)
    assert max(len(connector.split()) for connector in spelled(extractor)) < 10


def test_prose_between_two_fields_is_no_separator(source):
    extractor = source("{title|Copper}, " + PROSE + "{price|€12}").learn(0)
    assert list(likelihood(extractor, "title").separators) == [", "]


def test_only_the_commonest_spellings_of_a_separator_are_kept(source):
    dashes = [f"{before}{dash}{after}" for before, dash, after in product(["", " "], "-–—", ["", " "])]
    extractor = source("{time|20:00} - {price|€12}", *(f"19:00{dash}€15" for dash in dashes)).learn(0)
    assert len(spelled(extractor) & set(dashes)) == 5


def test_a_path_leaves_out_at_most_two_neighbouring_fields(source):
    extractor = source(" | ".join(f"{{{name}|{name}}}" for name in WORDS[:6])).learn(0)
    weights = [node for node in extractor.patterns.graph.symbols_from(0) if isinstance(node, Weight)]
    assert max(len(weight.omits) for weight in weights) == 2


def test_only_the_commonest_keys_are_looked_for_in_values():
    line = " ".join(f"{word}=1" for word in WORDS[:60])
    assert len(PartCorpus(f"{name} {line}" for name in "abc").labels) == 20


def test_only_the_commonest_words_are_kept(source):
    texts = [" ".join(WORDS[start : start + 30]) for start in range(0, 900, 30)]
    pairs = zip(texts[::2], texts[1::2], strict=True)
    rows = [f"{{text|{one}}} | {number} {other}" for one, other in pairs for number in "123"]
    assert 200 < len(likelihood(source(*rows).learn(0), "text").words) < 350


def test_a_word_that_two_fields_have_alike_is_not_kept(source):
    rows = [f"{{home|{home} City}} v {{away|{away} City}}" for home, away in ("AB", "CD", "EF", "GH", "IJ", "KL")]
    assert "City" not in likelihood(source(*rows).learn(0), "home").words


def test_the_end_of_one_long_row_does_not_outweigh_the_other_rows():
    corpus = PartCorpus(["Tickets at the door", PROSE * 30 + "Tickets " * 500])
    assert corpus.tokens["Tickets"] == 1


def test_a_long_marked_value_is_outlined_only_by_its_start(source):
    extractor = source("{code|" + "12-" * 100 + "3}").learn(0)
    assert [len(form) for form in extractor.patterns.fields[Slot("code")].profile.outline.forms] == [40]


# The work of learning and reading


def test_a_number_may_be_far_longer_than_all_known_ones(source):
    feed = source(*(f"{{title|{word}}} - {{seats|{number % 9 + 1}}}" for number, word in enumerate(WORDS[:30])))
    result = feed.learn(0).extract(source("Finale - 1200000").document)
    assert [found.text for found in [*result.records, *result.held]] == [{"title": "Finale", "seats": "1200000"}]


def test_learning_reads_only_a_sample_of_a_long_source(source, scored):
    source(*(f"{{time|20:00}} - {{title|{word}}}" for word in WORDS)).learn(0)
    assert len(set(scored)) < 150


def test_quotes_that_stand_everywhere_are_tried_in_few_combinations(source, monkeypatch):
    edges = []
    monkeypatch.setattr(quotes, "_place_from", lambda edge, _: edges.append(edge))
    with pytest.raises(marks.MarkError):
        crawlers.learn(source("1 - 2, " * 100).document, [{"marks": {"home": "1", "away": "2"}}])
    assert len(edges) < 1000


def test_a_time_is_not_looked_for_in_long_stretches(source, scored):
    extractor = source("{time|20:00} {text|Come early}").learn(0)
    patterns = extractor.patterns
    [branch] = patterns.branches
    Matcher(patterns.graph, patterns.fields, None).match(branch, "19:00 " + PROSE * 3, Breadth.USUAL)
    assert max(len(value) for value in scored if value.startswith("19:00")) < 60


def test_a_time_is_not_looked_for_where_no_digit_stands(source, scored):
    extractor = source("Doors open {time|20:00}", "We start 19:00").learn(0)
    scored.clear()
    extractor.extract(source("Come and see us all soon 18:00").document)
    assert scored == ["18:00"]


def test_a_value_stops_growing_once_it_is_hopeless(source, scored):
    extractor = source("{kind|Jazz}, {text|Bring a friend, and come early}").learn(0)
    extractor.extract(source("Folk, " + ", ".join(WORDS[:200])).document)
    assert len([value for value in scored if value.startswith("Folk")]) < 100


def test_a_phrase_is_not_parsed_as_a_date(source, monkeypatch):
    extractor = source("{title|Copper} - {date|Friday 7 May}").learn(0)
    parsed = []
    monkeypatch.setattr(score, "fits", lambda value, *_: parsed.append(value))
    extractor.extract(source("Bloom - To be announced").document)
    assert "To be announced" not in parsed


def test_a_column_is_not_looked_for_beyond_a_very_long_cell(source):
    extractor = source("oak; red; {size|large}; new", "pine; blue; small; old", "ash; green; tiny; fine").learn(0)
    [word] = extractor.cutter.node_lists(crawlers.Row({"title": f"elm; {'x' * 400}; huge; worn"}))
    assert word[1] == GAP


def test_the_work_on_one_row_may_grow_with_its_length(source):
    extractor = source("{title|Copper} // " + PROSE * 2 + "Room {room|12} {text|Come early}").learn(0)
    long_text = "Come early. " * 20_000
    result = extractor.extract(source(f"Bloom // {PROSE}Room 7 {long_text}").document)
    assert not any("too many ways" in held.reason for held in result.held)


def test_a_row_with_one_huge_value_is_searched_only_once(source, monkeypatch):
    extractor = source("{time|20:00} - {title|Copper}").learn(0)
    breadths = []
    match = Matcher.match

    def note_and_match(matcher, branch, text, breadth):
        breadths.append(breadth)
        return match(matcher, branch, text, breadth)

    monkeypatch.setattr(Matcher, "match", note_and_match)
    [held] = extractor.extract(source("19:00 - " + "Bloom " * 5000 + "Live").document).held
    assert (held.cause, breadths) == ("odd", [Breadth.USUAL])


def test_a_short_row_of_many_fields_is_read(source):
    names = WORDS[:12]
    feed = source(*(" ".join(f"{{{name}|{number + shift}}}" for number, name in enumerate(names)) for shift in (0, 1)))
    assert feed.texts(0) == feed.expected


def test_the_work_on_a_huge_row_is_a_few_passes_over_it(source, scored):
    extractor = source(" ".join(f"{{{name}|{name} more}}" for name in WORDS[:12])).learn(0)
    text = "abcdefghijklmnopqrstuvwxyz" * 4 + " "
    row = " ".join(word + text for word in WORDS)
    scored.clear()
    assert extractor.extract(source(row).document).held
    assert sum(map(len, scored)) < 50 * len(row)


# What is shown


def test_a_graph_with_too_many_edges_is_not_drawn():
    graph = Dafsa([[Slot(word)] for word in WORDS[:601]])
    with pytest.raises(crawlers.FieldmarkError, match="too many to draw"):
        draw.to_svg(graph, draw.folded_edges(graph), {}, {}, {})


def test_a_long_text_is_shown_by_its_two_ends():
    [chip] = draw.chips("Start " + PROSE * 3 + "end", {})
    assert chip.text == "Start A quiet evening of songs … nd stories from the north. end"
