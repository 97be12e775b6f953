"""A source that is laid out like a taught one starts from its patterns, and one that only happens to fit does not."""

import json

import pytest

import crawlers
from crawlers.definition import parse_definition
from crawlers.suggestions.like_sources import marks_like
from crawlers.suggestions.likeness import LEAST_CLUES, clues_in, clues_needed_by
from crawlers.training import extractor_of, training_set_of
from tests.support.feeds import rss

HERE = [
    ("16 Jan 2027", "The Paper Lanterns", "Main Hall"),
    ("22 Jan 2027", "Copper Wire", "Cellar"),
    ("28 Jan 2027", "Open Stage", "Foyer"),
    ("6 Feb 2027", "Northbound Freight", "Main Hall"),
]
THERE = [
    ("13 Mar 2027", "Glass Animals Trio", "Studio"),
    ("19 Mar 2027", "Marta Okafor", "Chapel"),
    ("25 Mar 2027", "Night Ferry", "Roof Garden"),
]
MARKS = {"day": "16 Jan 2027", "act": "The Paper Lanterns", "hall": "Main Hall"}
READ = [dict(zip(MARKS, show, strict=True)) for show in THERE]
CARD = '<li class="gig"><p class="gig-when">{}</p><h3 class="gig-act">{}</h3><p class="gig-where">{}</p></li>'
FRAMEWORK_CARD = '<li class="card"><p class="small">{}</p><h3 class="card-title">{}</h3><p class="text">{}</p></li>'
LINE = "<tr><td>{}</td><td>{}</td><td>{}</td></tr>"


def page(shows, row=CARD, around="<main><ul>{}</ul></main>"):
    return f'<html lang="en"><body>{around.format("".join(row.format(*show) for show in shows))}</body></html>'


def table(shows, *headings):
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    return page(shows, LINE, f"<table><tr>{head}</tr>{{}}</table>")


def feed(shows, template="{} - {} - {}"):
    return rss([template.format(*show) for show in shows])


def data(shows, keys=("starts_on", "billing", "room_name"), **more):
    return json.dumps({"gigs": [dict(zip(keys, show, strict=True), **more) for show in shows]})


def follow(taught_source, new_source, wanted=None, url="https://two.example/", **definition):
    """Teaches the first source, and gives the training set that the second starts with."""
    definition = {"name": "one", "url": "https://one.example/", "examples": [{"marks": MARKS}]} | definition
    definition.setdefault("types", {"day": "date"})
    known = crawlers.read(taught_source.encode(), url=definition["url"])
    taught = training_set_of(parse_definition(json.dumps(definition).encode()), known, None)
    extractor = extractor_of(taught, "UTC")
    document = crawlers.read(new_source.encode(), url=url)
    needed = clues_needed_by(extractor)
    if len(needed & clues_in(document)) < LEAST_CLUES * len(needed):
        return None
    return marks_like(extractor, lambda: taught, document, wanted or {})


def texts(training_set):
    return [record.text for record in extractor_of(training_set, "UTC").extract(training_set.document).records]


@pytest.mark.parametrize(
    ("taught", "new"),
    [
        (page(HERE), page(THERE)),
        (page(HERE), page(THERE, around='<div id="site"><section class="wide"><ul>{}</ul></section></div>')),
        (table(HERE, "When", "Who", "Where"), table(THERE, "When", "Who", "Where")),
        (page(HERE, "<li><b>{}</b> {} @ {}</li>"), page(THERE, "<li><b>{}</b> {} @ {}</li>")),
        (feed(HERE), feed(THERE)),
        (data(HERE, id=1), data(THERE, id=2)),
    ],
    ids=["cards", "under another theme", "table", "without classes", "feed", "data"],
)
def test_a_like_source_gets_marks_of_its_own_with_the_same_names_and_types(taught, new):
    training_set = follow(taught, new)
    assert texts(training_set) == READ
    assert training_set.types == {"day": "date", "act": "text", "hall": "text"}
    assert all(example.is_suggested for example in training_set.examples)
    assert "Lanterns" not in repr([example.marked_on.parts for example in training_set.examples])


NEWS = [(day, act, f"{hall} has had its roof mended, and opens again with a week of dance and 3 talks. " * 3)
        for day, act, hall in THERE]  # fmt: skip
STORIES = "".join(f"<article><h2>Story {n}</h2><p>{'What the council said. ' * 9}</p></article>" for n in range(6))


@pytest.mark.parametrize(
    ("taught", "new"),
    [
        (table(HERE, "When", "Who", "Where"), table(THERE, "When", "Judge", "Outcome")),
        (page(HERE, LINE, "<table>{}</table>"), page(THERE, LINE, "<table>{}</table>")),
        (page(HERE, FRAMEWORK_CARD), page(THERE, FRAMEWORK_CARD)),
        (page(HERE), page(NEWS)),
        (page(HERE), page(THERE, around=f"<main>{STORIES}</main><div><ul>{{}}</ul></div>")),
        (feed(HERE), feed(THERE, "{1} - {2} - {0}")),
        (data(HERE), data(THERE, **dict.fromkeys("abcdefgh", "other"))),
    ],
    ids=["other headings", "any table", "a framework's cards", "other texts", "side bar", "other order", "other keys"],
)
def test_an_accident_is_not_followed(taught, new):
    assert follow(taught, new) is None


def test_one_dash_in_a_title_is_no_layout():
    examples = [{"marks": {"act": "The Paper Lanterns", "hall": "Main Hall"}}]
    assert follow(feed(HERE, "{1} - {2}"), feed(THERE, "{1} - {2}"), examples=examples, types={}) is None


def test_only_the_wanted_fields_are_given_and_a_hall_is_a_location():
    training_set = follow(page(HERE), page(THERE), {"Act": "text", "location": "text", "price": "price"})
    assert texts(training_set) == [{"Act": act, "location": hall} for _, act, hall in THERE]


def test_lists_links_and_further_pages_are_read_as_they_were_taught():
    row = CARD.replace("</li>", '<i class="gig-tag">Jazz</i> <i class="gig-tag">Folk</i> <a href="/t/{0}">Buy</a></li>')
    row = row.replace("{}", "{0}", 1).replace("{}", "{1}", 1).replace("{}", "{2}", 1)
    around = '<ul>{}</ul><a href="?page=2">Next</a>'
    training_set = follow(
        page(HERE, row, around),
        page(THERE, row, around),
        examples=[{"marks": MARKS | {"genre": ["Jazz", "Folk"], "tickets": "Buy"}}],
        types={"day": "date", "tickets": "link"},
        many=["genre"],
        record_for_each="genre",
        next=True,
    )
    records = extractor_of(training_set, "UTC").extract(training_set.document).records
    assert [record.text["genre"] for record in records] == ["Jazz", "Folk"] * len(THERE)
    assert records[0].forms["tickets"].startswith("https://two.example/t/13")
    assert training_set.next_link.address == "https://two.example/?page=2"


def test_headings_above_the_rows_are_found_under_another_theme():
    day = '<h2 class="gig-day">{}</h2><div class="gig"><b class="gig-act">{}</b><p class="gig-where">{}</p></div>'
    day += '<div class="gig"><b class="gig-act">Late Set</b><p class="gig-where">Bar</p></div>'
    training_set = follow(page(HERE, day, "<main>{}</main>"), page(THERE, day, '<div class="x"><div>{}</div></div>'))
    assert texts(training_set)[::2] == READ


def test_rows_like_a_dismissed_one_are_left_out():
    advert = CARD.replace('"gig"', '"gig sponsored"').format("1 Apr 2027", "Gift vouchers", "Box office")
    examples = [{"marks": MARKS}, {"marks": {}, "text": "Gift vouchers"}]
    around = f"<ul>{{}}{advert}</ul>"
    assert texts(follow(page(HERE, around=around), page(THERE, around=around), examples=examples)) == READ


@pytest.mark.parametrize(("url", "is_kept"), [("https://one.example/other", True), ("https://two.example/", False)])
def test_an_answer_about_dates_holds_for_its_own_site_only(url, is_kept):
    shows = [(f"0{number}/04/2027", act, hall) for number, (_, act, hall) in enumerate(HERE, 1)]
    examples = [{"marks": MARKS | {"day": "01/04/2027"}}]
    training_set = follow(page(shows), page(shows[1:]), url=url, examples=examples, answers={"day": {"order": "dmy"}})
    assert bool(training_set.answers) == is_kept


def test_rules_about_values_stay_behind():
    training_set = follow(page(HERE), page(THERE), rules=[{"if": "hall", "is": "Chapel", "then": "skip"}])
    assert texts(training_set) == READ
