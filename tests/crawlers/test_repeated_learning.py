"""Each click on the marking screen learns again, and does not repeat the work that the click leaves as it was."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from benchmarks.long_sources import SHAPES, shows
from crawlers.formats import Row
from crawlers.pages.cells import CellRule
from crawlers.patterns.learn import learn_patterns
from crawlers.patterns.marks import PAGE, Example, Mark
from crawlers.patterns.match import Matcher
from crawlers.patterns.tokens import tokenise, visible_tokens
from crawlers.training import Snapshot, TrainingExample, TrainingSet, list_extractor_of

SHOWS = shows(60)


def rows_of(summary):
    return [Row({"title": "{title} - {location}".format(**show), "summary": summary.format(**show)}) for show in SHOWS]


def marked(rows, number, unknown=(), **parts):
    marks = []
    for field, part in parts.items():
        value = SHOWS[number][field]
        start = rows[number].parts[part].index(value)
        marks.append(Mark(field, part, start, start + len(value)))
    return Example(rows[number], tuple(marks), frozenset(unknown))


@pytest.fixture
def matched(monkeypatch):
    """Counts the texts that are matched, by part."""
    counts = Counter()
    match = Matcher.match

    def counting(matcher, branch, *arguments):
        counts[branch.part] += 1
        return match(matcher, branch, *arguments)

    monkeypatch.setattr(Matcher, "match", counting)
    return counts


def test_only_the_part_whose_marks_have_changed_is_read_again(matched):
    rows = rows_of("Once more on {date}, for {price}")
    first = learn_patterns(rows, [marked(rows, 0, title="title", date="summary")], {}, "en")
    matched.clear()
    learn_patterns(rows, [marked(rows, 0, title="title", date="summary", price="summary")], {}, "en")
    assert list(matched) == ["summary"]
    again = learn_patterns(rows, [marked(rows, 0, title="title", date="summary")], {}, "en")
    assert again.to_data() == first.to_data()


def test_looking_for_a_newer_field_reads_few_of_many_long_texts(matched):
    rows = rows_of("{title} is back. " + "All are welcome. " * 100 + "Tickets: {price}")
    older = marked(rows, 0, unknown=["price"], title="title")
    patterns = learn_patterns(rows, [older, marked(rows, 1, title="title", price="summary")], {}, "en")
    assert [len(marks) for marks in patterns.pinned.values()] == [2, 2]
    assert matched["summary"] < 1.3 * len(rows)


def test_a_page_is_searched_only_for_the_cells_that_are_new(monkeypatch):
    snapshot = Snapshot("https://example.org/again", datetime(2031, 1, 1, tzinfo=UTC), SHAPES["cards"](SHOWS)[0])
    starts = {name: snapshot.page.text.index(SHOWS[0][name]) for name in ("title", "location", "price")}
    marks = tuple(Mark(name, PAGE, start, start + len(SHOWS[0][name])) for name, start in starts.items())
    training_set = TrainingSet.start(snapshot.document).with_example(TrainingExample(snapshot, marks))
    layout = list_extractor_of(training_set, "UTC").layout
    monkeypatch.delattr(CellRule, "spots")
    fewer = replace(layout, cells=dict(list(layout.cells.items())[1:]), required=(), pinned={})
    assert len(fewer.find_listed(snapshot.page)) == len(SHOWS)


@pytest.mark.parametrize("text", ["Théâtre – 12 € 🎭 n°3", "Ёлка, Ωmega x²\ne\u0301", "é 東京12", "é ٣٤ שלום"])
def test_the_quick_ways_to_split_a_text_agree_with_the_slow_one(text):
    assert visible_tokens(text) == [token for token in tokenise(text) if token != " "]
