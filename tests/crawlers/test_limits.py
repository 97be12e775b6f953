"""The refusals of benchmarks/limits.py, without their timing."""

import pytest

from benchmarks.limit_inputs import LIMITS, page, read
from crawlers import FieldmarkError
from crawlers.formats.limits import MAX_NODES

# Those that take no time to reach.
SMALL = [name for name, limit in LIMITS.items() if limit.size <= 500 and name != "Nesting in JSON"]


@pytest.mark.parametrize("name", LIMITS)
def test_input_just_past_a_limit_is_refused_with_a_sentence_that_names_it(name):
    limit = LIMITS[name]
    with pytest.raises(FieldmarkError, match=limit.words):
        limit.read(limit.make(limit.size + 1))


@pytest.mark.parametrize("name", SMALL)
def test_input_at_a_limit_is_accepted(name):
    limit = LIMITS[name]
    assert limit.read(limit.make(limit.size)) is not None


@pytest.mark.parametrize("name", ["A part's name", "Marks in a row", "Nesting in JSON"])
def test_the_sentence_is_the_same_far_past_the_limit(name):
    limit = LIMITS[name]
    with pytest.raises(FieldmarkError, match=limit.words):
        limit.read(limit.make(limit.size * limit.far))


@pytest.mark.parametrize(("values", "rows"), [(10, 1), (MAX_NODES, 0)])
def test_a_page_with_too_many_values_in_its_records_is_read_without_them(values, rows):
    record = f'{{"@type": "Event", "name": "Quiz", "startDate": "2027-01-16", "a": [{"0," * values}0]}}'
    document = read(page(f'<script type="application/ld+json">{record}</script><p>Quiz'))
    assert (len(document.rows), document.page.text) == (rows, "Quiz")
