"""A field is added later, so the rows that were marked before say nothing about it."""

import pytest

import crawlers
from crawlers.patterns.cutting import Cutter


def learn_adding(feed, field, marked):
    """Learn from the first rows, of which only the last was marked since the field exists."""
    *older, newer = (feed.example(number) for number in range(marked))
    for example in older:
        example["marks"].pop(field, None)
        example["unknown"] = [field]
    return crawlers.learn(feed.document, [*older, newer])


FEEDS = {
    "with the patterns of the newer row": ("thing", [
        "{thing|Old radio (working)} ({town|Bath}) {price|$15}",
        "{thing|Lamp - brass} ({town|New York}) {price|$2,450}",
        "{thing|Lamp - brass} ({town|Hull}) {price|$80}",
    ]),
    "with usual values in place of its own": ("who", [
        "{who|Eva Lund} {town|York} {time|19:15}",
        "{who|Anna Weiss} {town|New York} {time|20:30}",
        "{who|Anna Weiss} {town|York} {time|9:15}",
    ]),
    "by the new field's own surroundings, where the rest is laid out otherwise": ("title", [
        "{title|Ben Okri Quartet} - doors {time|11:15}, tickets {price|€5}",
        "{title|Hedges} - {time|11:15}, {price|€7.50}",
        "{title|Anna Weiss} - {time|21:15}, {price|€18}",
    ]),
}  # fmt: skip


@pytest.mark.parametrize(("field", "rows"), FEEDS.values(), ids=FEEDS)
def test_it_is_found_in_an_older_row(source, field, rows):
    feed = source(*rows)
    assert [record.text for record in learn_adding(feed, field, 2).extract(feed.document).records] == feed.expected


def test_an_older_row_without_it_is_not_read_once_for_every_newer_row(source, monkeypatch):
    feed = source("{title|Closed}", *(f"{{title|Show {number}}} - {{time|20:00}}" for number in range(100)))
    examples = [{**feed.example(0), "unknown": ["time"]}, *map(feed.example, range(1, 101))]
    rows = []
    guess = Cutter.guess

    def note_and_guess(cutter, row):
        rows.append(row)
        return guess(cutter, row)

    monkeypatch.setattr(Cutter, "guess", note_and_guess)
    crawlers.learn(feed.document, examples)
    assert len(rows) < 70
