"""Whichever rows are marked, and in whatever order, a page gives the same records."""

import random

import pytest

from crawlers.learning import Options, learn_from_pages
from crawlers.pages.learning import PageExample
from tests.support.generated_pages import GROUPINGS, ROW_KINDS, generate


@pytest.mark.parametrize("kind", ROW_KINDS)
def test_any_choice_and_order_of_correct_marks_gives_every_record(kind):
    chance = random.Random(kind)
    for grouping in GROUPINGS:
        listing = generate(kind, grouping, seed=1)
        document = listing.document
        for count in (1, 3):
            numbers = chance.sample(range(len(listing.records)), count)
            examples = [PageExample(document.page, listing.marks[number]) for number in numbers]
            result = learn_from_pages(document, examples, Options()).extract(document)
            assert [record.text for record in result.records] == listing.expected(numbers), (grouping, numbers)
            assert not result.held, (grouping, numbers)


@pytest.mark.parametrize("grouping", ["boxes", "sections"])
@pytest.mark.parametrize("kind", ["cards", "table", "siblings", "plain paragraphs"])
def test_a_day_that_had_one_record_when_it_was_marked_loses_none_of_several(kind, grouping):
    marked = generate(kind, grouping, seed=2, most_a_day=1)
    examples = [PageExample(marked.document.page, marks) for marks in marked.marks]
    later = generate(kind, grouping, seed=2)
    result = learn_from_pages(marked.document, examples, Options()).extract(later.document)
    waiting = " ".join(result.rows[row.row].parts["text"] for row in result.held)
    expected = later.expected(range(len(later.records)))
    assert [record.text for record in result.records] == [one for one in expected if one["title"] not in waiting]
    assert not waiting or kind == "plain paragraphs"
