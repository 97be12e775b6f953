"""The stored graph is the one that is run and drawn."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

import crawlers
from crawlers.patterns import draw

# Written by the last release that stored format 1, with what that release extracted.
FORMAT_1 = Path(__file__).parent / "format_1"
ROWS = ["{time|20:00} - {title|Copper}", "21:00 - Bloom", "19:00 – Quiz", "18:00 - Choir"]


def edited(extractor, edit):
    """Store an extractor, replace each edge by what `edit` makes of its node, and load it. None removes the edge."""
    stored = json.loads(extractor.to_json())
    for edges in stored["states"]:
        edges[:] = [[edit(node), target] for node, target in edges if edit(node) is not None]
    return crawlers.Extractor.from_json(json.dumps(stored))


def read_rows(extractor, feed):
    return [record.row for record in extractor.extract(feed.document).records]


def test_removing_an_edge_loses_the_rows_that_took_it_and_shows_in_the_drawing(source):
    feed = source(*ROWS)
    whole = feed.learn(0)
    pruned = edited(whole, lambda node: None if node == "–" else node)
    assert read_rows(whole, feed) == [0, 1, 2, 3]
    assert read_rows(pruned, feed) == [0, 1, 3]
    assert "–" in draw.to_dot(whole.patterns.graph, {})
    assert "–" not in draw.to_dot(pruned.patterns.graph, {})


def test_every_edge_on_a_rows_path_is_needed_for_that_path(source):
    feed = source(*ROWS)
    row = feed.document.rows[1]
    [word] = feed.learn(0).cutter.node_lists(row)
    for length in range(len(word)):
        extractor = feed.learn(0)
        graph = extractor.patterns.graph
        assert word in graph
        state = 0
        for node in word[:length]:
            state = graph.edges[state][node]
        del graph.edges[state][word[length]]
        assert word not in crawlers.Extractor.from_json(extractor.to_json()).cutter.node_lists(row)


def test_an_edge_that_is_changed_matches_other_text(source):
    changed = edited(source(*ROWS).learn(0), lambda node: "~" if node == "–" else node)
    assert read_rows(changed, source("19:00 – Quiz", "19:00 ~ Quiz")) == [1]


def test_the_weights_are_edges_of_the_graph_too(source):
    def flag(node):
        return {**node, "lacks_label": True} if "cost" in node else node

    feed = source(*ROWS)
    assert read_rows(edited(feed.learn(0), flag), feed) == [0]


def test_the_drawing_spells_exactly_the_words_of_the_graph(source):
    graph = source(*ROWS).learn(0).patterns.graph
    edges = draw.folded_edges(graph)

    def words(state):
        if state in graph.finals:
            yield ()
        for edge in edges:
            if edge.source == state:
                yield from ((*edge.nodes, *rest) for rest in words(edge.target))

    assert set(words(0)) == set(graph)
    arrows = re.findall(r"(\d+) -> (\d+)", draw.to_dot(graph, {}))
    assert arrows == [(str(edge.source), str(edge.target)) for edge in edges]


@pytest.mark.parametrize("name", ["feed.xml", "page.html"])
def test_an_extractor_of_format_1_extracts_what_it_did_also_once_stored_anew(name):
    path = FORMAT_1 / name
    document = crawlers.read(path.read_bytes(), url="https://example.org/", fetched_at=datetime(2027, 1, 1, tzinfo=UTC))
    old = path.with_suffix(".extractor.json").read_text("utf-8")
    new = crawlers.Extractor.from_json(old).to_json()
    assert [json.loads(text)["format"] for text in (old, new)] == [1, 2]
    for text in (old, new):
        result = crawlers.Extractor.from_json(text).extract(document)
        assert json.loads(path.with_suffix(".expected.json").read_text("utf-8")) == {
            "records": [record.values for record in result.records],
            "held": [[held.row, held.reason] for held in result.held],
        }
