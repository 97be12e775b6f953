"""Examples as a definition gives them, and what is promised of marked rows."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crawlers
from crawlers.learning import Options, learn_from_rows
from crawlers.patterns.marks import Example, Mark, MarkError
from crawlers.patterns.quotes import resolve_examples


def places(feed, marks, **example):
    [resolved] = resolve_examples(feed.document, [{"marks": marks, **example}])
    return {mark.field: (mark.part, mark.start) for mark in resolved.marks}


def test_text_is_found_whatever_its_white_space_and_form_of_accents(source):
    assert places(source("At the Caf\u00e9\nNoir"), {"place": " Cafe\u0301  No ir"}) == {"place": ("title", 7)}


def test_hints_choose_between_occurrences_without_matching_in_full(source):
    marks = {"doors": {"text": "8pm", "before": "all doors: "}}
    assert places(source("show 8pm, doors: 8pm"), marks) == {"doors": ("title", 17)}


def test_marks_lie_as_close_together_as_they_can(source):
    feed = source("Jazz // Jazz is back. A long story. Tonight: Jazz at 8pm")
    assert places(feed, {"title": "Jazz", "time": "8pm"}) == {"title": ("summary", 37), "time": ("summary", 45)}


def test_marks_in_one_part_are_closer_than_marks_in_two(source):
    feed = source("Jazz // 8pm is when the doors open for Jazz")
    assert places(feed, {"title": "Jazz", "time": "8pm"}) == {"title": ("summary", 31), "time": ("summary", 0)}


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([{"marks": {"x" * 61: "w0"}}], "longer than 60 characters"),
        ([{"marks": {f"field {number}": f"w{number}" for number in range(51)}}], "at most 50 fields"),
        ([{"marks": {"title": [f"w{number}" for number in range(101)]}}], "at most 100 marks"),
        ([{"marks": {"title": "w0"}}] * 1001, "at most 1,000 marked rows"),
    ],
)
def test_the_limits_on_marks_are_named(source, examples, message):
    with pytest.raises(MarkError, match=message):
        crawlers.learn(source(" ".join(f"w{number}" for number in range(101))).document, examples)


def test_equal_texts_take_different_places_and_whole_words_come_first(source):
    assert places(source("2011: 1 - 1"), {"home": "1", "away": "1"}) == {"home": ("title", 6), "away": ("title", 10)}


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ({"marks": {"title": "Green"}}, "“Green”, marked as title, is not in the source"),
        ({"row": 0, "marks": {"title": "Red"}}, "is not in row 0"),
        ({"row": 5, "marks": {}}, "no row 5"),
        ({"marks": {}}, 'needs "row"'),
        ({"marks": {"a": "Blue", "b": "Red"}}, "No single row"),
        ({"marks": {"a": "Blue sky", "b": "sky"}}, "overlap"),
        ({"marks": {"a": 7}}, "must be the marked text"),
        ({"marks": {"_id": "Blue"}}, "starts with “_”"),
        ("Blue", 'needs "marks"'),
    ],
)
def test_a_bad_example_gets_a_message_that_names_the_cause(source, example, message):
    with pytest.raises(MarkError, match=message):
        crawlers.learn(source("Blue sky", "Red").document, [example])


def test_contradictory_marks_get_a_message_that_shows_both(source):
    with pytest.raises(MarkError, match=r"once as title “A - B”, hall “C”, and once as title “A”, hall “B - C”"):
        source("{title|A - B} - {hall|C}", "{title|A} - {hall|B - C}").learn(0, 1)


def test_a_row_cannot_be_both_a_record_and_not_one(source):
    with pytest.raises(MarkError, match="once as not a record"):
        source("{title|Blue}", "Blue").learn(0, 1)


@st.composite
def marked_rows(draw):
    text = draw(st.text('ab A1 -:,.(\n)"é日😀', min_size=1, max_size=30))
    edges = sorted(draw(st.sets(st.integers(0, len(text)), max_size=6)))
    names = draw(st.lists(st.sampled_from("xyz"), min_size=3, max_size=3))
    marks = [Mark(name, "title", start, end) for name, start, end in zip(names, edges[::2], edges[1::2], strict=False)]
    return Example(crawlers.Row({"title": text}), tuple(m for m in marks if text[m.start : m.end].strip()))


@settings(max_examples=250)
@given(st.lists(marked_rows(), min_size=1, max_size=6, unique_by=lambda example: example.row.parts["title"]), st.data())
def test_a_marked_row_comes_out_as_marked_before_and_after_storing(examples, data):
    taught = examples[: data.draw(st.integers(1, len(examples)))]
    document = crawlers.Document(
        [example.row for example in examples],
        "https://example.org/",
        datetime(2027, 1, 1, tzinfo=UTC),
    )
    extractor = learn_from_rows(document, taught, Options())
    result = extractor.extract(document)
    assert crawlers.Extractor.from_json(extractor.to_json()).extract(document) == result
    by_row = {record.row: record for record in result.records}
    for number, example in enumerate(taught):
        read = [mark.text(example.row) for mark in by_row[number].marks] if number in by_row else []
        assert read == [mark.text(example.row).strip() for mark in example.marks]
