"""Each day had one show when the page was marked, and later a day has several."""

from itertools import groupby

import pytest

import crawlers

FIELDS = ("date", "time", "title", "location")
SHOWS = [
    ("16 Jan 2027", "19:30", "The Lanterns", "Main Hall"),
    ("23 Jan 2027", "20:00", "Copper Wire", "Cellar"),
    ("30 Jan 2027", "19:00", "Quiz Night", "Foyer"),
    ("13 Feb 2027", "20:30", "Harbour Lights", "Main Hall"),
    ("20 Feb 2027", "18:00", "Static Bloom", "Cellar"),
]
LATE = ("30 Jan 2027", "22:00", "Night Owls", "Attic")
LINE = '<span>{1}</span> <a href="/shows/{1}{2}">{2}</a> <i>{3}</i>'
# The list, a day and a show.
LAYOUTS = {
    "siblings": ("<div>{}</div>", "<h2>{}</h2>{}", f'<div class="show">{LINE}</div>'),
    "sections": ("<div>{}</div>", "<section><h2>{}</h2>{}</section>", f'<div class="show">{LINE}</div>'),
    "lists": ("<div>{}</div>", "<h2>{}</h2><ul>{}</ul>", f"<li>{LINE}</li>"),
    "terms": ("<dl>{}</dl>", "<dt>{}</dt>{}", f"<dd>{LINE}</dd>"),
    "loose": ("<div>{}</div>", "<h2>{}</h2>{}", '<h3>{2}</h3><p class="at">{1}</p><p class="in">{3}</p>'),
    "spans": ("<div>{}</div>", "<h2>{}</h2>{}", "<p><span>{1}</span> <b>{2}</b> <span>{3}</span></p>"),
    "table": ("<table>{}</table>", '<tr class="day"><th colspan="3">{}</tr>{}', "<tr><td>{1}<td>{2}<td>{3}</tr>"),
    "cells": ("<table>{}</table>", "<tr><td>{}<td>{}</tr>", f"<div>{LINE}</div>"),
}


def read(body):
    source = f'<!doctype html><html lang="en"><body><h1>Agenda</h1>{body}<footer>Imprint</footer>'
    return crawlers.read(source.encode(), url="https://example.org/agenda")


def markup(layout, shows):
    frame, day, show = layout
    days = groupby(shows, key=lambda one: one[0])
    return frame.format("".join(day.format(date, "".join(show.format(*s) for s in some)) for date, some in days))


def example(show, fields=FIELDS):
    return {"marks": {name: text for name, text in zip(FIELDS, show, strict=True) if name in fields}}


def stored(layout, fields=FIELDS):
    extractor = crawlers.learn(read(markup(layout, SHOWS)), [example(SHOWS[1], fields)])
    return crawlers.Extractor.from_json(extractor.to_json())


def shows_in(result):
    return [tuple(record.text.get(name) for name in FIELDS) for record in result.records]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
class TestADayWithSeveralShows:
    @pytest.mark.parametrize("count", [1, 11])
    @pytest.mark.parametrize("day", [1, 2, 4])
    def test_has_a_record_for_each(self, layout, day, count):
        more = [(SHOWS[day][0], f"22:{10 + n}", "Night Owls", "Attic") for n in range(count)]
        shows = [*SHOWS[: day + 1], *more, *SHOWS[day + 1 :]]
        result = stored(layout).extract(read(markup(layout, shows)))
        assert (shows_in(result), result.held) == (shows, [])

    def test_leaves_the_rows_of_known_shows_as_they_were(self, layout):
        extractor = stored(layout)
        before = extractor.extract(read(markup(layout, SHOWS))).rows
        after = extractor.extract(read(markup(layout, [*SHOWS[:3], LATE, *SHOWS[3:]]))).rows
        del after[3]
        assert [(row.parts, row.link) for row in after] == [(row.parts, row.link) for row in before]

    @pytest.mark.parametrize("marked", [[SHOWS[2]], [LATE], [SHOWS[2], LATE]])
    def test_can_be_marked(self, layout, marked):
        shows = [*SHOWS[:3], LATE, *SHOWS[3:]]
        document = read(markup(layout, shows))
        result = crawlers.learn(document, [example(show) for show in (SHOWS[1], *marked)]).extract(document)
        assert (shows_in(result), result.held) == (shows, [])


@pytest.mark.parametrize(("name", "classes"), [("siblings", "show"), ("sections", "show sold-out")])
def test_a_second_show_may_lack_a_field(name, classes):
    layout = LAYOUTS[name]
    late = f'<div class="{classes}"><span>22:00</span> <a href="/shows/owls">Night Owls</a></div>'
    body = markup(layout, SHOWS).replace("Foyer</i></div>", f"Foyer</i></div>{late}")
    assert shows_in(stored(layout).extract(read(body))) == [*SHOWS[:3], (*LATE[:3], None), *SHOWS[3:]]


def test_a_second_show_with_one_field_needs_a_link():
    layout = LAYOUTS["sections"]
    late = '<div class="show"><a href="/shows/owls">Night Owls</a></div>'
    body = markup(layout, SHOWS).replace("Foyer</i></div>", f"Foyer</i></div>{late}")
    result = stored(layout, ("date", "title", "location")).extract(read(body))
    assert [record.text["title"] for record in result.records] == [show[2] for show in (*SHOWS[:3], LATE, *SHOWS[3:])]


def test_a_note_in_the_markup_of_a_show_is_no_record():
    layout = LAYOUTS["sections"]
    note = '<div class="show"><span>Doors open an hour earlier</span></div>'
    body = markup(layout, SHOWS).replace("Foyer</i></div>", f"Foyer</i></div>{note}")
    assert shows_in(stored(layout).extract(read(body))) == SHOWS


@pytest.mark.parametrize(("show", "held"), [('<p><a href="/shows/{2}">{2}</a></p>', []), ("<p>{2}</p>", [LATE[2]])])
def test_a_lone_title_needs_a_link_of_its_own_or_waits(show, held):
    layout = ("<div>{}</div>", "<h2>{}</h2>{}", show)
    shows = [*SHOWS[:3], LATE, *SHOWS[3:]]
    result = stored(layout, ("date", "title")).extract(read(markup(layout, shows)))
    assert [record.text["title"] for record in result.records] == [s[2] for s in shows if s[2] not in held]
    assert [row.text["title"] for row in result.held] == held


def test_a_second_paragraph_under_a_title_is_no_record():
    body = "".join(f"<article><h2>{title}</h2><p>{hall}</p></article>" for _, _, title, hall in SHOWS)
    extractor = crawlers.learn(read(body), [example(SHOWS[1], ("title", "location"))])
    result = extractor.extract(read(body.replace("Foyer</p>", "Foyer</p><p>Bring a pencil and some friends.</p>")))
    assert ([record.text["location"] for record in result.records], result.held) == ([s[3] for s in SHOWS], [])
