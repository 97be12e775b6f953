"""Excerpts of long pages read their rows as the whole page does."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from benchmarks.long_sources import SHAPES, shows
from crawlers.attributes.pages import mark_on
from crawlers.formats.attributes import WORDS
from crawlers.patterns.marks import PAGE, Mark
from crawlers.training import Snapshot, TrainingExample, TrainingSet, list_extractor_of
from crawlers.training.excerpts import excerpt_of, shortened
from crawlers.training.same_record import Belonging, compare_marks
from crawlers.training.twins import are_twins

SHOWS = shows(600)
MARKED = SHOWS[200]
IN_VIEW = SHOWS[453]
EVENTS = [
    {"@type": "Event", "name": show["title"], "startDate": "2031-05-01", "eventStatus": "EventCancelled"}
    for show in SHOWS
]
DESCRIPTION = '<script type="application/ld+json">{}</script>'


def listing(opening, row, closing="", heading="", headed=range(0, 600, 50)):
    rows = [(heading * (number in headed) + row).format(**show) for number, show in enumerate(SHOWS)]
    return f"<html lang=en><h1>Programme</h1>{opening}{''.join(rows)}{closing}"


PAGES = {
    **{shape: SHAPES[shape](SHOWS)[0] for shape in ("list", "table", "cards", "lines")},
    "terms": listing("<dl>", "<dt>{title}<dd>{date} &amp; after, {location} 🎭", "</dl>"),
    "two lines each": listing("<table>", "<tr class=a><td>{title}<td>{date}<tr class=b><td>{location}<td>{price}"),
    "headings": listing(
        "<div>", "<p><b>{title}</b> <i>{location}</i> at {time}, {price}</p>", heading="<h2>{date}</h2>"
    ),
    "headings far above": listing(
        "<div>",
        "<p><b>{title}</b> <i>{location}</i> at {time}, {price}</p>\n<hr>\n",
        heading="<h2>{date}</h2>",
        headed=(0, 200, 240),
    ),
    "described in one block": SHAPES["table"](SHOWS)[0] + DESCRIPTION.format(json.dumps({"@graph": EVENTS})),
    "described in a block each": SHAPES["table"](SHOWS)[0] + "".join(map(DESCRIPTION.format, map(json.dumps, EVENTS))),
    "preformatted": listing("<pre>", "{title} | {date} | {location}\n"),
    "hidden by a style": listing(
        "<ul>",
        "<li><b>{title}<s class=key>{link}</s></b> <i>{location}</i>",
        "</ul><style>.key {display: none}</style>",
    ),
}


def snapshot_of(source):
    return Snapshot("https://example.org/", datetime(2031, 1, 1, tzinfo=UTC), source)


def marked(snapshot, *more):
    text = snapshot.page.text
    title = text.index(MARKED["title"])
    hall = text.index(MARKED["location"], title)
    marks = [Mark("title", PAGE, title, title + len(MARKED["title"]))]
    marks.append(Mark("location", PAGE, hall, hall + len(MARKED["location"])))
    example = TrainingExample(snapshot, (*marks, *more))
    return TrainingSet.start(snapshot.document).with_example(example)


def read_in_view(training_set):
    """Gives the texts by the row's place in the whole page, as the excerpt reads them and as the whole page does."""
    [snapshot] = training_set.snapshots
    start = snapshot.page.text.index(IN_VIEW["title"])
    short, excerpts = shortened(training_set, {snapshot: (start, start + 500)})
    excerpt = excerpts[snapshot]
    in_part = {
        excerpt.place_in_whole(*place): record
        for place, record in records_of(short).items()
        if not excerpt.is_beside_cut(*place)
    }
    return in_part, records_of(training_set)


def records_of(training_set):
    result = list_extractor_of(training_set, "UTC").extract(training_set.document)
    return {result.rows[record.row].place: record.text | record.forms for record in result.records}


@pytest.mark.parametrize("name", PAGES)
def test_an_excerpt_has_few_rows_and_reads_them_as_the_whole_page_does(name):
    snapshot = snapshot_of(PAGES[name])
    more = []
    if name.startswith("headings"):
        start = snapshot.page.text.index(MARKED["date"])
        more = [Mark("date", PAGE, start, start + len(MARKED["date"]))]
    in_part, whole = read_in_view(marked(snapshot, *more))
    assert len(whole) == len(SHOWS)
    assert len(in_part) < 100
    assert {MARKED["title"], IN_VIEW["title"], SHOWS[0]["title"]} <= {record["title"] for record in in_part.values()}
    assert in_part.items() <= whole.items()


def test_a_marked_link_keeps_its_element():
    snapshot = snapshot_of(PAGES["cards"])
    anchor = next(one for one in snapshot.page.elements("a") if one.get("href") == MARKED["link"])
    link = mark_on(snapshot.page, anchor, WORDS, "more")
    training_set = replace(marked(snapshot, link), types={"more": "link"})
    in_part, whole = read_in_view(training_set)
    assert "https://example.org/shows/453" in [record["more"] for record in in_part.values()]
    assert in_part.items() <= whole.items()
    short, excerpts = shortened(training_set)
    assert link in map(excerpts[snapshot].mark_in_whole, short.examples[0].marks)


@pytest.mark.parametrize(
    "source",
    [SHAPES["list"](SHOWS[:100])[0], f"<p>{'word ' * 9000}", f"<plaintext>{PAGES['list']}"],
    ids=["short", "one text", "parsed otherwise again"],
)
def test_some_pages_have_no_excerpt(source):
    assert excerpt_of(snapshot_of(source), [(100, 200)]) is None


@pytest.mark.parametrize("name", ["table", "cards", "lines", "terms", "two lines each"])
def test_marks_in_the_middle_of_a_long_list_are_told_to_be_of_one_record_or_of_two(name):
    snapshot = snapshot_of(PAGES[name])
    title, hall = marked(snapshot).examples[0].marks
    start = snapshot.page.text.index(IN_VIEW["location"], snapshot.page.text.index(IN_VIEW["title"]))
    far_hall = replace(hall, start=start, end=start + len(IN_VIEW["location"]))
    assert compare_marks(snapshot.page, title, hall) is Belonging.SAME
    assert compare_marks(snapshot.page, title, far_hall) is Belonging.APART
    assert are_twins(snapshot.page, hall, far_hall)
