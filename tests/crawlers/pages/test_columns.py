# ruff: noqa: E501
"""Tables and grids with a record in each column, timetables, and the ordinary tables that must not pass for them."""

import pytest

import crawlers
from tests.support.marked_pages import read, records_of

COURSES = """<table><thead><tr><th></th><th><a href=a>{1:title|Töpfern}</a><th><a href=b>{2:title|Aquarell}</a><th><a href=c>{3:title|Buchbinden}</a></thead>
    <tr><td>Beginn<td>{1:date|03.05.2027}<td>{2:date|10.05.2027}<td>{3:date|24.05.2027}
    <tr><td>Leitung<td>Frau Berg<td>Herr Sommer<td>Frau Klein
    <tr><td>Gebühr<td>{1:fee|45 €}<td>{2:fee|60 €}<td>{3:fee|38 €}</table>"""

PAGES = {
    "names in the table's head": COURSES,
    "no labels": """<table><tr><td>{1:title|Judo}<td>{2:title|Chess}<td>{3:title|Walk}
        <tr><td>{1:date|3 May}<td>{2:date|9 May}<td>{3:date|14 May}</table>""",
    "words only": """<table><tr><td><b>Atelier</b><td>{1:title|Poterie}<td>{2:title|Dessin}<td>{3:title|Reliure}
        <tr><td><b>Lieu</b><td>{1:place|Salle des fêtes}<td>{2:place|Maison bleue}<td>{3:place|Ancienne école}
        <tr><td><b>Public</b><td>Adultes<td>Enfants<td>Adultes</table>""",
    "two records": """<table><tr><th>Plan<td>{1:title|Básico}<td>{2:title|Familiar}<tr><th>Precio<td>{1:fee|9 €}<td>{2:fee|19 €}</table>""",
    "one field": """<table><tr><th>Show<td>Judo<td>Chess<td>Walk<tr><th>Day<td>{1:date|3 May 2027}<td>{2:date|9 May 2027}<td>{3:date|14 May 2027}
        <tr><th>Hall<td>Gym<td>Library<td>Park</table>""",
    "a cell for two columns": """<table><tr><th>Show<td>{1:title|Judo}<td>{2:title|Chess}<td>{3:title|Walk}
        <tr><th>Day<td>{1:date|3 May}<td>{2:date|9 May}<td>{3:date|14 May}<tr><th>Hall<td>{1:place|Gym}<td colspan=2>{23:place|Library}</table>""",
    "two fields in a cell": """<table><tr><th>Show<td>{1:title|Judo}<td>{2:title|Chess}<td>{3:title|Walk}
        <tr><th>When<td>{1:date|3 May}, {1:time|9:30}<td>{2:date|9 May}, {2:time|11:00}<td>{3:date|14 May}, {3:time|14:15}</table>""",
    "a table for each month": """<h2>{12:month|May}</h2><table><tr><th>Show<td>{1:title|Judo}<td>{2:title|Chess}<tr><th>Time<td>{1:time|9:30}<td>{2:time|11:00}</table>
        <h2>{34:month|June}</h2><table><tr><th>Show<td>{3:title|Walk}<td>{4:title|Quiz}<tr><th>Time<td>{3:time|14:15}<td>{4:time|20:00}</table>""",
    "labels that begin again": """<table><tr><th>Show<td>{1:title|Judo}<td>{2:title|Chess}<tr><th>Time<td>{1:time|9:30}<td>{2:time|11:00}
        <tr><th>Show<td>{3:title|Walk}<td>{4:title|Quiz}<tr><th>Time<td>{3:time|14:15}<td>{4:time|20:00}</table>""",
    "a caption line across the table": """<table><tr><th colspan=4>{123:season|Spring term}<tr><th>Show<td>{1:title|Judo}<td>{2:title|Chess}<td>{3:title|Walk}
        <tr><th>Day<td>{1:date|3 May}<td>{2:date|9 May}<td>{3:date|14 May}</table>""",
    "a grid of boxes": """<div class=compare><div class=line><div class=key>Tour</div><div class=cell>{1:title|Old Town}</div><div class=cell>{2:title|Harbour}</div><div class=cell>{3:title|Castle Hill}</div></div>
        <div class=line><div class=key>Price</div><div class=cell>{1:fee|£12}</div><div class=cell>{2:fee|£15}</div><div class=cell>{3:fee|£9}</div></div></div>""",
    "a timetable": """<table><tr><th><th>{13:day|Montag}<th>{24:day|Dienstag}<th>{5:day|Mittwoch}
        <tr><th>{12:time|9:00}<td>{1:title|Yoga}<td>{2:title|Pilates}<td>
        <tr><th>{345:time|18:30}<td>{3:title|Boxen}<td>{4:title|Tanz}<td>{5:title|Klettern}</table>""",
    "a timetable whose times are not marked": """<table><tr><th><th>{13:day|Montag}<th>{24:day|Dienstag}
        <tr><th>9:00<td>{1:title|Yoga}<td>{2:title|Pilates}<tr><th>18:30<td>{3:title|Boxen}<td>{4:title|Tanz}</table>""",
    "days without times": """<table><tr><th>{13:day|Monday}<th>{24:day|Tuesday}<th>Friday
        <tr><td>{1:time|9:00} {1:title|Yoga}<td>{2:time|10:00} {2:title|Pilates}<td>
        <tr><td>{3:time|18:00} {3:title|Boxing}<td>{4:time|19:15} {4:title|Dance}<td></table>""",
    "a list in each day's cell": """<table><tr><th>{12:day|Monday}<th>{3:day|Tuesday}<th>{45:day|Friday}
        <tr><td><p><b>{1:time|9:00}</b> {1:title|Yoga}<p><b>{2:time|18:00}</b> {2:title|Boxing}<td><p><b>{3:time|10:00}</b> {3:title|Pilates}
        <td><p><b>{4:time|8:30}</b> {4:title|Swim}<p><b>{5:time|19:15}</b> {5:title|Dance}</table>""",
    "words only, with lines that are not marked": """<table><tr><th>Nome<td>{1:name|Anna Rossi}<td>{2:name|Luca Bianchi}<td>{3:name|Eva Neri}
        <tr><th>Ruolo<td>{1:role|Sindaca}<td>{2:role|Assessore al bilancio}<td>{3:role|Consigliera}
        <tr><th>Partito<td>Lista verde<td>Lista civica<td>Centro<tr><th>Città<td>Roma<td>Pisa<td>Bari</table>""",
    # These have no records in columns.
    "one column of an ordinary table": """<table><tr><th>Club<th>Show<th>Hall<tr><th>North<td>{1:title|Judo}<td>Gym
        <tr><th>South<td>{2:title|Chess}<td>Library<tr><th>East<td>{3:title|Walk}<td>Park</table>""",
    "records of two lines": """<table><tr class=a><td>3 May<td>{1:title|Judo}<td>Gym<tr class=b><td>9:30<td>{1:note|Bring a towel and some water}<td>5 €
        <tr class=a><td>9 May<td>{2:title|Chess}<td>Library<tr class=b><td>11:00<td>{2:note|All are welcome at our boards}<td>2 €</table>""",
    "cards with lines of details": """
        <article><p><i>Sport</i> <b>{1:title|Judo}</b> <u>New</u><p><i>Where</i> <b>{1:place|Gym}</b> <u>Map</u></article>
        <article><p><i>Games</i> <b>{2:title|Chess}</b> <u>Full</u><p><i>Where</i> <b>{2:place|Library}</b> <u>Map</u></article>""",
    "cards with lines of like details": """
        <article><p><span>Sport</span> <span>{1:title|Judo}</span> <span>New</span><p><span>Where</span> <span>{1:place|Gym}</span> <span>Map</span></article>
        <article><p><span>Games</span> <span>{2:title|Chess}</span> <span>Full</span><p><span>Where</span> <span>{2:place|Library}</span> <span>Map</span></article>""",
    "a table of details for each record": """
        <table><tr><td>Show<td>{1:title|Judo}<td>Host<td>Ann<tr><td>Hall<td>{1:place|Gym}<td>Level<td>Easy</table>
        <table><tr><td>Show<td>{2:title|Chess}<td>Host<td>Bo<tr><td>Hall<td>{2:place|Library}<td>Level<td>Hard</table>""",
}  # fmt: skip


@pytest.mark.parametrize("marked", [[0], [-1], [-1, 0]], ids=str)
@pytest.mark.parametrize("html", PAGES.values(), ids=PAGES)
def test_every_record_is_read_right(html, marked):
    document = read(html)
    expected = records_of(html)
    stored = crawlers.learn(document, [{"marks": expected[number]} for number in marked]).to_json()
    result = crawlers.Extractor.from_json(stored).extract(document)
    assert ([record.text for record in result.records], result.held) == (expected, [])


def test_lines_are_known_by_their_labels_and_each_record_has_its_link():
    extractor = crawlers.learn(read(COURSES), [{"marks": records_of(COURSES)[0]}])
    later = COURSES.replace("</thead>", "</thead><tr><td>Anmeldung<td>01.04.2027<td>02.04.2027<td>03.04.2027")
    records = extractor.extract(read(later)).records
    assert [record.text for record in records] == records_of(COURSES)
    assert [record.link[-1] for record in records] == ["a", "b", "c"]


def test_a_column_is_dismissed_by_any_of_its_cells():
    document = read(COURSES)
    examples = [{"marks": records_of(COURSES)[0]}, {"marks": {}, "text": "Aquarell"}]
    records = crawlers.learn(document, examples).extract(document).records
    assert [record.text["title"] for record in records] == ["Töpfern", "Buchbinden"]


@pytest.mark.parametrize("shows_a_day", [1, 2])
def test_a_show_on_one_weekday_of_a_calendar_stands_for_those_on_all(shows_a_day):
    titles = {day: [f"Show {day}{letter}" for letter in "ab"[:shows_a_day]] for day in range(2, 22, 2)}
    html = "<h2>March 2031</h2><table>"
    for day in range(1, 22):
        shows = "".join(f'<div class="show"><a href="/{title}">{title}</a></div>' for title in titles.get(day, []))
        html += f'{"<tr>" * (day % 7 == 1)}<td class="day day-{"mtwhfsu"[day % 7]}"><b>{day}</b>{shows}'
    document = crawlers.read(f"<html>{html}</table>".encode(), "https://example.org/")
    result = crawlers.learn(document, [{"marks": {"title": "Show 2a"}}]).extract(document)
    assert [record.text["title"] for record in result.records] == [one for day in titles.values() for one in day]
