"""One programme in many kinds of markup, each with the right marks of every record."""

import re
from itertools import groupby

import crawlers
from crawlers.learning import place_on_page
from crawlers.patterns.marks import PAGE, Mark
from tests.support.marked_pages import MENU, URL

_COLUMNS = ("month", "day", "time", "title", "hall", "town", "note")
SHOWS = [
    dict(zip(_COLUMNS, show, strict=True))
    for show in (
        ("March 2027", "4", "19:30", "The Glass Orchard", "Main Hall", "Leeds", ""),
        ("March 2027", "4", "21:00", "Noor Haddad Trio", "Cellar", "York", "Sold out"),
        ("March 2027", "4", "22:15", "Late Quiz", "Foyer", "Hull", ""),
        ("March 2027", "12", "20:00", "Winter Songs", "Studio", "Leeds", ""),
        ("April 2027", "2", "18:45", "A Map of Small Islands", "Main Hall", "Derby", "Few left"),
        ("April 2027", "2", "20:30", "Brass at Dusk", "Garden", "York", ""),
        ("April 2027", "17", "15:00", "Puppets for All", "Studio", "Ripon", "Sold out"),
        ("May 2027", "8", "19:00", "Harbour Lights", "Cellar", "Hull", ""),
        ("May 2027", "8", "21:45", "Ten Short Films", "Foyer", "Selby", ""),
    )
]
_GENRES = ("Jazz", "Folk", "Comedy", "Opera", "Swing")
for _number, _show in enumerate(SHOWS):
    _show["date"] = f"{_show['day']} {_show['month']}"
    _show["tickets"] = f"https://example.org/tickets/{_number}"
    _show["programme"] = f"https://example.org/files/{_number}.pdf"
    _show["genres"] = _GENRES[_number % 3 :][: 3 - _number % 2 - _number % 4 // 3]
LINKS = ("tickets", "programme")
LISTS = ("genres",)

# By name: what stands around the list, around each run of rows that share a value, and a row. In them {field} is to
# be marked, and [[...]] is left out where its field is empty.
STRUCTURES = {
    "cards": (
        "<ul>@</ul>",
        "@",
        "<li><h3><a href=/x>{title}</a></h3><p class=when>{date} at {time}</p>[[<em>{note}</em>]]",
    ),
    "cards with like items": (
        "<main>@</main>",
        "@",
        "<article><h2>{title}</h2><footer><ul><li class=fact>{hall}<li class=fact>{town}</ul></footer></article>",
    ),
    "cards of bare paragraphs": (
        "<div>@</div>",
        "@",
        "<div><p>{title}</p><p>{hall}</p><p>{date}</p><p>{town}</p></div>",
    ),
    "grid cells": (
        "<div>@</div>",
        "@",
        "<div class=row><div class=col><div>{time}</div><div>{title}</div></div>"
        "<div class=col><div>{hall}</div><div>{date}</div></div></div>",
    ),
    "links in one line": (
        "<div>@</div>",
        "@",
        "<a class=tile href=/x><b>{title}</b> <i>{hall}</i> <span>{time}</span></a>",
    ),
    "table": ("<table>@</table>", "@", "<tr class=%><td>{date}<td>{title}<td>{hall}<td>{note}"),
    "two table rows each": (
        "<table>@</table>",
        "@",
        "<tr class=top><td>{date}<td><b>{title}</b><tr class=more><td>{time}<td>{hall}",
    ),
    "two bare table rows each": ("<table>@</table>", "@", "<tr><td>{date}<td>{title}<tr><td>{town}<td>{hall}"),
    "two table rows of words": (
        "<table>@</table>",
        "@",
        "<tr class=top><td>{title}<td>{hall}<tr class=more><td>{town}<td>Info",
    ),
    "bare paragraphs": ("<div>@</div>", "@", "<p>{title}</p><p>{date}</p><p>{hall}</p>"),
    "labelled table rows": (
        "<table>@</table>",
        "@",
        "<tr><td colspan=2><b>{title}</b><tr><td>Sala<td>{hall}<tr><td>Entrada<td>libre"
        "<tr><td>Ciudad<td>{town}<tr><td>Fecha<td>{date}",
    ),
    "definition lists": (
        "<div>@</div>",
        "@",
        "<dl><dt>Titel<dd>{title}<dt>Saal<dd>{hall}<dt>Ort<dd>{town}<dt>Beginn<dd>{time}</dl>",
    ),
    "terms and descriptions": ("<dl>@</dl>", "@", "<dt>{date}, {time}<dd>{title}"),
    "runs of siblings": ("<div>@</div>", "@", "<h3>{title}</h3><p class=when>{date}</p><p class=where>{hall}</p>"),
    "runs that open with a date": (
        "<div>@</div>",
        "@",
        "<p>{date}</p><h3>{title}</h3>[[<div class=note>{note}</div>]]<hr>",
    ),
    "lines": ("<p>@</p>", "@", "{date} - <b>{title}</b> ({hall})<br>"),
    "paragraphs of lines": ("<div>@</div>", "@", "{date}<br><b>{title}</b><br><i>{hall}</i><br><br>"),
    "months above tables": ("<div>@</div>", "<h2>{month}</h2><table>@</table>", "<tr><td>{day}<td>{time}<td>{title}"),
    "heading rows": ("<table>@</table>", "<tr class=day><th colspan=2>{date}</tr>@", "<tr><td>{time}<td>{title}"),
    "day boxes": (
        "<div>@</div>",
        "<section><h2>{date}</h2><div class=shows>@</div></section>",
        "<div class=show><span class=at>{time}</span> <a href=/x>{title}</a><p>{hall}</p></div>",
    ),
    "days among their shows": ("<div>@</div>", "<h2>{date}</h2>@", "<p><time>{time}</time> <b>{title}</b></p>"),
    "months in rows of their own": ("<table>@</table>", "<tr><td><b>{month}</b></tr>@", "<tr><td>{title}<td>{hall}"),
    "cells that span rows": ("<table>@</table>", "<tr><td rowspan=#>{date}</td>@", "<td>{time}<td>{title}</tr>"),
}
# A record in each column: what stands around the lines, around a line, and around each of its values.
GRIDS = {
    "table columns": ("<table>@</table>", "<tr><th>#@", "<td>@"),
    "table columns without labels": ("<table>@</table>", "<tr>@", "<td>@"),
}
# In a list's template, ((...)) is repeated for each item.
WITH_LINKS_AND_LISTS = {
    "table with links": (
        "<table>@</table>",
        "@",
        "<tr><td>{date}<td>{title}<td><a href={programme}>Programme</a><td><a href={tickets}>Tickets</a>",
    ),
    "table with icons": (
        "<table>@</table>",
        "@",
        "<tr><td><a href={programme}><img src=/pdf.png></a><td>{title}<td><a href={tickets}><i class=cart></i></a>",
    ),
    "linked cards": ("<div>@</div>", "@", "<a class=tile href={tickets}><h3>{title}</h3><p>{date}</p></a>"),
    "runs with icons": (
        "<div>@</div>",
        "@",
        "<h3>{title}</h3><p>{date}</p><a class=buy href={tickets}><img src=/cart.png></a>",
    ),
    "cards with tags": (
        "<div>@</div>",
        "@",
        "<article><h3>{title}</h3><ul class=tags>((<li><a href=/t>{genres}</a>))</ul><p>{date}</p></article>",
    ),
    "table with lists": ("<table>@</table>", "@", "<tr><td>{title}<td>(({genres}, ))<td>{hall}"),
    "runs with tags": (
        "<div>@</div>",
        "@",
        "<h3>{title}</h3><p class=when>{date}</p>((<span class=tag>{genres}</span> ))",
    ),
}
STRUCTURES |= GRIDS | {"timetable": ()} | WITH_LINKS_AND_LISTS

_FIELD = re.compile(r"\{(\w+)\}")
_OPTIONAL = re.compile(r"\[\[(.*?)\]\]")
_REPEATED = re.compile(r"\(\((.*?)\)\)")


def build(name):
    """Gives the page as a document, and the marks of each record."""
    if name == "timetable":
        return _build_timetable()
    if name in GRIDS:
        return _build_grid(*GRIDS[name])
    around, group, row = STRUCTURES[name]
    html = ""
    records = []
    # The fields and texts that are to be marked, in the page's order, each with the records that have it.
    texts = []
    for _, run in groupby(SHOWS, key=lambda show: [show[field] for field in _FIELD.findall(group)]):
        shows = list(run)
        run_records = [[] for _ in shows]
        texts += [(field, shows[0][field], run_records) for field in _FIELD.findall(group)]
        rows = ""
        for show, record in zip(shows, run_records, strict=True):
            row_html, row_texts = _fill_in(row, show)
            rows += row_html
            texts += [(field, text, [record]) for field, text in row_texts]
        html += group.format(**shows[0]).replace("#", str(len(shows))).replace("@", rows)
        records += run_records

    return _with_marks(around.replace("@", html), texts), records


def _fill_in(template, show):
    """Gives a row's markup, and its fields with their texts."""
    template = template.replace("%", ("odd", "even")[SHOWS.index(show) % 2])
    template = _OPTIONAL.sub(r"\1" if show["note"] else "", template)
    template = _REPEATED.sub(lambda found: found[1] * len(show["genres"]), template)
    items = iter(show["genres"])
    texts = [(field, next(items) if field in LISTS else show[field]) for field in _FIELD.findall(template)]
    html = _FIELD.sub("{}", template).format(*(text for _, text in texts)).replace(", <td>", "<td>")
    return html, [(field, text) for field, text in texts if text]


def _build_grid(around, line, cell):
    html = ""
    records = [[] for _ in SHOWS]
    texts = []
    for field, label in ("title", "Show"), ("date", "When"), ("time", "Doors"), ("hall", "Where"):
        html += line.replace("#", label).replace("@", "".join(cell.replace("@", show[field]) for show in SHOWS))
        texts += [(field, show[field], [record]) for show, record in zip(SHOWS, records, strict=True)]
    return _with_marks(around.replace("@", html), texts), records


def _build_timetable():
    """Three days side by side, and three hours below each other."""
    records = [[] for _ in SHOWS]
    days = ["Monday 1 March", "Tuesday 2 March", "Wednesday 3 March"]
    html = "<tr><th>" + "".join(f"<th>{day}" for day in days)
    texts = [("date", day, records[column::3]) for column, day in enumerate(days)]
    for first, hour in (0, "17:00"), (3, "19:00"), (6, "21:00"):
        html += f"<tr><th>{hour}"
        texts.append(("time", hour, records[first : first + 3]))
        for number in range(first, first + 3):
            html += f"<td>{SHOWS[number]['title']}"
            texts.append(("title", SHOWS[number]["title"], [records[number]]))
    return _with_marks(f"<table>{html}</table>", texts), records


def _with_marks(html, texts):
    """Reads the page, and gives each of the texts to its records as a mark."""
    source = f"<!doctype html><html lang=en><meta charset=utf-8>{MENU}<h1>On stage</h1>{html}"
    document = crawlers.read(source.encode(), url=URL)
    end = 0
    for field, text, holders in texts:
        if field in LINKS:
            [example] = place_on_page(document, [{"marks": {field: {"text": text, "attribute": "href"}}}])
            [mark] = example.marks
        else:
            start = document.page.text.index(text, end)
            end = start + len(text)
            mark = Mark(field, PAGE, start, end)
        for record in holders:
            record.append(mark)
    return document
