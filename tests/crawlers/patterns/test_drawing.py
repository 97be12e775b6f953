from lxml import etree

from crawlers import Dafsa, Row
from crawlers.patterns import draw
from crawlers.patterns.dafsa import Branch, Slot
from crawlers.patterns.marks import Example, Mark


def test_a_marked_row_becomes_a_node_for_each_character_and_each_mark():
    example = Example(Row({"title": "20:30 - Blue"}), (Mark("time", "title", 0, 5), Mark("title", "title", 8, 12)))
    [nodes] = draw.literal_node_lists(example)
    assert nodes == [Branch("title"), Slot("time"), " ", "-", " ", Slot("title")]
    assert [chip.text for chip in draw.chips(nodes, {})] == ["title", "time", " - ", "title"]


def test_runs_of_characters_are_folded_up_to_branches_and_final_states():
    assert sorted("".join(edge.nodes) for edge in draw.folded_edges(Dafsa(["abcd", "abxyz", "abxyzzy"]))) == [
        "ab",
        "cd",
        "xyz",
        "zy",
    ]


def test_final_states_are_double_circles_and_text_stays_text():
    name, text = '<b>&amp;"];\\N', '"\\l<i>&lt;'
    dafsa = Dafsa([[Slot(name), *text]])
    assert draw.to_dot(dafsa, {}).count("doublecircle") == 1
    labels = etree.fromstring(draw.to_svg(dafsa, draw.folded_edges(dafsa), {}, {}, {})).xpath(
        "//*[@class='edge']/*[local-name()='text']/text()"
    )
    assert labels == [f"[{name}]", text]
