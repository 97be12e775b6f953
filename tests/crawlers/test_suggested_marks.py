"""Suggested marks under a person's corrections. The suggestions are made by hand, so that they are wrong as needed."""

import pytest

import crawlers
from crawlers.patterns.marks import PAGE, Mark
from crawlers.training import (
    TrainingExample,
    TrainingSet,
    extractor_of,
    marks_to_data,
    sample_to_data,
    training_set_from_data,
)
from crawlers.training.gestures import Gesture, apply_gesture
from tests.support.feeds import rss

SHOWS = [
    ("The Lanterns", "Winter Tour", "Main Hall"),
    ("Copper Wire", "Unplugged", "Cellar"),
    ("Quiz Night", "Film Edition", "Foyer"),
    ("Static Bloom", "Album Launch", "Roof Garden"),
    ("Harbour Lights", "Farewell", "Studio"),
    ("Brass Band", "Jubilee", "Courtyard"),
]
TITLES, TOURS, HALLS = map(list, zip(*SHOWS, strict=True))


class Screen:
    def __init__(self, kind, fields, shows=SHOWS):
        """`fields` has the position in a show of each suggested field. The first three rows are marked."""
        if kind == "feed":
            source = rss([" | ".join(show) for show in shows])
        else:
            cards = [f"<li><h3>{act}</h3><p>{tour}</p><address>{hall}</address></li>" for act, tour, hall in shows]
            source = f"<html><body><h1>Agenda</h1><ul>{''.join(cards)}</ul></body></html>"
        self.document = crawlers.read(source.encode(), url="https://example.org/")
        self.training_set = TrainingSet.start(self.document, types=dict.fromkeys(fields, "text"))
        for number, show in enumerate(shows[:3]):
            marks = tuple(self.locate(number, name, show[position]) for name, position in fields.items())
            example = TrainingExample(self.marked_on(number), marks, suggested=frozenset(fields))
            self.training_set = self.training_set.with_example(example)

    def marked_on(self, number):
        return self.training_set.list_snapshot or self.document.rows[number]

    def locate(self, number, name, text):
        part = PAGE if self.document.page else "title"
        start = self.marked_on(number).parts[part].index(text)
        return Mark(name, part, start, start + len(text))

    def result(self):
        return extractor_of(self.training_set, "UTC").extract(self.document)

    def mark(self, number, **texts):
        for name, text in texts.items():
            result = self.result()
            [read] = [one for one in [*result.records, *result.held] if one.row == number]
            guesses = [self.locate(number, field, value) for field, value in read.text.items()]
            marks = [self.locate(number, name, text)]
            gesture = Gesture(self.marked_on(number), marks, result.rows[number].place, guesses)
            changed = apply_gesture(self.training_set, gesture)
            self.training_set = training_set_from_data(sample_to_data(changed), marks_to_data(changed))

    def column(self, name):
        return [record.text.get(name) for record in self.result().records]


@pytest.mark.parametrize("row", [0, 4])
@pytest.mark.parametrize("kind", ["feed", "page"])
def test_one_mark_moves_a_suggested_field_in_every_row(kind, row):
    screen = Screen(kind, {"title": 0, "location": 1})
    screen.mark(row, location=HALLS[row])
    assert (screen.column("title"), screen.column("location")) == (TITLES, HALLS)


@pytest.mark.parametrize("kind", ["feed", "page"])
def test_the_guesses_in_a_corrected_row_give_way_to_a_later_correction(kind):
    screen = Screen(kind, {"title": 1, "location": 2})
    screen.mark(3, act=TITLES[3])
    screen.mark(4, location=TOURS[4])
    assert (screen.column("act"), screen.column("location")) == (TITLES, TOURS)
    assert set(screen.column("title")) == {None}


def test_correcting_an_exception_keeps_the_suggestion_for_the_other_rows():
    odd = ("Love | Hate", "Reunion", "Cellar")
    screen = Screen("feed", {"title": 0, "tour": 1, "location": 2}, [*SHOWS, odd])
    screen.mark(6, title=odd[0], tour=odd[1], location=odd[2])
    assert (screen.column("title"), screen.column("tour")) == ([*TITLES, odd[0]], [*TOURS, odd[1]])
    assert sum(example.is_suggested for example in screen.training_set.examples) == 3


def test_a_suggested_row_does_not_teach_that_a_new_field_may_be_skipped():
    kinds = ["Car park (covered)", "Car park, open air", "Car park (covered)"] * 2
    screen = Screen("feed", {"title": 1}, [(kind, title, "") for kind, title in zip(kinds, TITLES, strict=True)])
    screen.mark(0, kind="covered")
    result = screen.result()
    assert [record.text.get("kind") for record in result.records] == ["covered"] * 4
    assert [held.row for held in result.held] == [1, 4]


def test_a_new_field_over_two_suggested_ones_takes_their_place_in_every_row():
    screen = Screen("feed", {"title": 0, "tour": 1, "location": 2})
    screen.mark(4, act=f"{TITLES[4]} | {TOURS[4]}")
    assert [record.text for record in screen.result().records] == [
        {"act": f"{title} | {tour}", "location": hall} for title, tour, hall in SHOWS
    ]


def test_a_field_that_is_found_in_another_part_leaves_the_suggested_one():
    summaries = ["Sold out", "Free", "Late show", *(f"Where: {hall}" for hall in HALLS[3:])]
    document = crawlers.read(
        rss([{"title": title, "description": text} for title, text in zip(TITLES, summaries, strict=True)]).encode(),
        url="https://example.org/",
    )
    whole = [Mark("location", "title", 0, len(title)) for title in TITLES]
    suggestion = TrainingExample(document.rows[0], (whole[0],), suggested=frozenset(["location"]))
    gesture = Gesture(document.rows[3], [Mark("location", "summary", 7, len(summaries[3]))], guesses=[whole[3]])
    corrected = apply_gesture(TrainingSet.start(document).with_example(suggestion), gesture)
    records = extractor_of(corrected, "UTC").extract(document).records
    assert [record.text["location"] for record in records if "location" in record.text] == HALLS[3:]
