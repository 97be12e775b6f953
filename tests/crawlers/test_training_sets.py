import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from crawlers import Document, Row
from crawlers.patterns.marks import Example, Mark
from crawlers.training import (
    AUTOMATIC,
    SAMPLE_ROWS,
    TrainingExample,
    TrainingSet,
    extractor_of,
    marks_to_data,
    sample_to_data,
    training_set_from_data,
)
from crawlers.training.editing import add_mark

ROW = Row({"title": "Copper - Cellar (€12)"})


def document(*titles):
    return Document(
        [Row({"title": title}) for title in titles], "https://example.org/", datetime(2027, 1, 1, tzinfo=UTC)
    )


def mark(field, text, row=ROW):
    start = row.parts["title"].index(text)
    return Mark(field, "title", start, start + len(text))


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (mark("hall", "Cellar"), {"title": "Copper", "hall": "Cellar"}),
        (mark("title", "Copper"), {"title": "Copper"}),
        (mark("act", "Copper - Cellar"), {"act": "Copper - Cellar"}),
    ],
)
def test_a_new_mark_takes_its_text_from_the_old_ones(new, expected):
    marks = add_mark(ROW, [mark("title", "Copper - Cellar")], new)
    assert {found.field: found.text(ROW) for found in marks} == expected


def test_a_marked_row_beyond_the_sample_joins_it():
    source = document(*(f"Act {number}" for number in range(SAMPLE_ROWS + 50)))
    example = Example(source.rows[-1], (mark("title", "Act", source.rows[-1]),))
    training_set = TrainingSet.start(source, [example])
    assert len(training_set.sample.rows) == SAMPLE_ROWS + 1
    assert training_set.examples == (TrainingExample(example.row, example.marks),)
    assert training_set.trimmed(3).examples == training_set.examples
    assert training_set.trimmed(3).sample.rows == [*source.rows[SAMPLE_ROWS - 3 : SAMPLE_ROWS], example.row]


def test_a_field_takes_its_type_from_its_values_unless_one_was_chosen():
    source = document(ROW.parts["title"], "Bloom - Roof (€7.50)")
    training_set = TrainingSet.start(source, [Example(ROW, (mark("cost", "€12"),))], types={"cost": AUTOMATIC})
    assert extractor_of(training_set, "UTC").types == {"title": "text", "cost": "price"}
    assert extractor_of(replace(training_set, types={"cost": "text"}), "UTC").types == {
        "title": "text",
        "cost": "text",
    }


def test_a_training_set_survives_being_stored():
    training_set = TrainingSet.start(
        document(ROW.parts["title"]), [Example(ROW, (mark("cost", "€12"),))], language="nl"
    )
    assert (
        training_set_from_data(*json.loads(json.dumps([sample_to_data(training_set), marks_to_data(training_set)])))
        == training_set
    )
