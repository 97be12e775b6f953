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
