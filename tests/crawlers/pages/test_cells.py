# ruff: noqa: E501
"""Cells that span columns, and look-alike cells that their signs or labels tell apart."""

import pytest

import crawlers
from tests.support.marked_pages import read, records_of

FARES = """<table><tr><th>Trajet<th>Plein<th>Réduit<th>Quai
    <tr><td>Brest<td>18 €<td>9 €<td>A<tr><td>Nantes<td>24 €<td>12 €<td>B
    <tr><td>Navette<td colspan=2>3 €<td>C%s<tr><td>Vannes<td>16 €<td>8 €<td>D</table>"""
BREST = {"to": "Brest", "full": "18 €", "reduced": "9 €", "gate": "A"}
SHUTTLE = {"to": "Navette", "full": "3 €", "reduced": "3 €", "gate": "C"}


def outcome(html, *marked):
    document = read(html)
    stored = crawlers.learn(document, [{"marks": marks} for marks in marked]).to_json()
    result = crawlers.Extractor.from_json(stored).extract(document)
    return [record.text for record in result.records], len(result.held)


def test_a_spanning_cell_belongs_to_each_of_its_columns():
    records, held = outcome(FARES % "", BREST)
    assert (records[2], len(records), held) == (SHUTTLE, 4, 0)


@pytest.mark.parametrize("fields", [["to"], ["to", "gate"], list(BREST)])
@pytest.mark.parametrize("note", ["<td colspan=4>Lignes du sud", "<td><td colspan=3>Lignes du sud"])
def test_a_note_across_the_table_is_no_record(note, fields):
    records, held = outcome(FARES % f"<tr>{note}", {name: BREST[name] for name in fields})
    assert ([record["to"] for record in records], held) == (["Brest", "Nantes", "Navette", "Vannes"], 0)


# The records that are marked, and the page.
PAGES = {
    "a spanning cell is only the field that it suits": ("1", """<table>
        <tr><td>{1:day|Mo}<td>{1:time|9:30}<td>{1:title|Judo for all}<tr><td>{2:day|Tu}<td colspan=2>{2:title|Open day}
        <tr><td>{3:day|We}<td>{3:time|11:00}<td>{3:title|Chess night}</table>"""),
    "a field in a line across the table": ("1", """<table><tr class=a><td>{1:time|9:30}<td>{1:title|Judo}<tr class=b><td colspan=2>{1:note|Bring a towel}
        <tr class=a><td>{2:time|11:00}<td>{2:title|Chess}<tr class=b><td colspan=2>{2:note|All are welcome}</table>"""),
    "a mark in a cell that reaches down": ("2", """<table><tr><td rowspan=2>{12:day|Monday}<td>{1:title|Judo}<td>{1:place|Gym}
        <tr><td>{2:title|Chess}<td>{2:place|Library}<tr><td>{3:day|Friday}<td>{3:title|Stories}<td>{3:place|Foyer}</table>"""),
    "details with icons": ("1", """
        <article><h2>{1:title|Baker}</h2><p><i class="fa fa-home"></i>{1:firm|Mill Foods}<p><i class="fa fa-pin"></i>{1:town|Old Town}</article>
        <article><h2>{2:title|Cook}</h2><p><i class="fa fa-pin"></i>{2:town|Port Lane}</article>
        <article><h2>{3:title|Clerk}</h2><p><i class="fa fa-pin"></i>{3:town|New Town}<p><i class="fa fa-home"></i>{3:firm|The Anchor}</article>"""),
    "a tag that often stands above the details": ("1", """
        <article><h2>{1:title|Baker}</h2><p>Partly from home</p><ul><li>{1:firm|Mill Foods}<li>{1:town|Old Town}</ul></article>
        <article><h2>{2:title|Cook}</h2><p>Mostly from home</p><ul><li>{2:firm|Blue Pan}<li>{2:town|Port Lane}</ul></article>
        <article><h2>{3:title|Clerk}</h2><p>Starts at once</p><ul><li>{3:firm|The Anchor}<li>{3:town|New Town}</ul></article>"""),
    "details that an attribute names": ("1", """
        <article><h2>{1:title|Baker}</h2><p data-label=Firma>{1:firm|Mill Foods}<p data-label=Ort>{1:town|Old Town}</article>
        <article><h2>{2:title|Cook}</h2><p data-label=Ort>{2:town|Port Lane}</article>"""),
    "details in other wrappers": ("1", """
        <article><h2>{1:title|Baker}</h2><p><span>{1:firm|Mill Foods}</span><p>{1:town|Old Town}<p><a href=r>57 reviews</a></article>
        <article><h2>{2:title|Cook}</h2><p><span>{2:firm|The Anchor}</span><p>{2:town|Port Lane}</article>"""),
    "a part of a block in another state": ("1", """<ul><li><h3>{1:title|Judo}</h3><p class="c__age c__age--new">{1:age|This week}
        <li><h3>{2:title|Chess}</h3><p class="c__age c__age--old">{2:age|Last week}</ul>"""),
    "a variant of the label": ("1", """<ul><li><h3>{1:title|Budget}</h3><b>Meeting room</b> <i>{1:place|Annex}</i> <i>High Street</i>
        <li><h3>{2:title|Schools}</h3><b>Meeting room</b> <i>{2:place|Town Hall}</i> <i>Market Square</i>
        <li><h3>{3:title|Bridge}</h3><b>Hearing room</b> <i>{3:place|Court House}</i> <i>Quay</i>
        <li><h3>{4:title|Parks}</h3><b>Chaired by</b> <i>Ann Lee</i> <i>Mayor</i></ul>"""),
    "the first of two where the marked row had one": ("1", """<ul><li><h3>{1:title|Judo}</h3><h4>{1:place|Gym}</h4><b>{1:time|9:30}</b>
        <li><h3>{2:title|Chess}</h3><h4>{2:place|Town Library}</h4><h4>Gym</h4><b>{2:time|11:00}</b></ul>"""),
    "a subtitle in small print": ("1", """<ul><li><h3>{1:title|Judo}</h3><b>{1:time|9:30}</b>
        <li><h3>{2:title|Chess}<small>for ages 8 to 12</small></h3><b>{2:time|11:00}</b></ul>"""),
    "one text in another state of the marked part": ("1", """<ul><li><h3>{1:title|Judo}</h3><p class="age age--old">{1:age|Last week}
        <li><h3>{2:title|Chess}</h3><p class="age age--new">{2:age|This week}<li><h3>{3:title|Walk}</h3><p class="age age--new">{3:age|This week}</ul>"""),
    "a marked badge is not the plain text in its place": ("1", """<ul><li><h3>{1:title|Judo}</h3><p class="note off">{1:state|Cancelled}
        <li><h3>{2:title|Chess}</h3><p class="note off">{2:state|Cancelled}<li><h3>Walk</h3><p class=note>Park<li><h3>Quiz</h3><p class=note>Foyer</ul>"""),
    "optional fields make up for a required one": ("12", """<ul><li><b>{1:day|Mo}</b><h3>{1:note|Free entry}</h3><i>{1:band|Foxes}</i>
        <li><b>{2:day|Tu}</b><h3>{2:note|Flea market}</h3><li><b>{3:day|We}</b><i>{3:band|Owls}</i></ul>"""),
    "stripes when the marked rows share one field": ("13", """<table><tr><td>{1:title|Judo}<td>{1:time|9:30}<td>
        <tr class=alt><td>{2:title|Chess}<td>{2:time|11:00}<td><tr><td>{3:title|Walk}<td><td>{3:place|Park}</table>"""),
}  # fmt: skip


@pytest.mark.parametrize(("marked", "html"), PAGES.values(), ids=PAGES)
def test_every_record_is_read_right(marked, html):
    expected = records_of(html)
    records, _ = outcome(html, *(expected[int(number) - 1] for number in marked))
    assert records == [record for record in expected if len(record) > 1]


@pytest.mark.parametrize("field", ["full", "reduced"])
def test_a_mark_in_a_spanning_cell_stands_for_all_its_columns(field):
    shuttle = {"to": "Navette", field: "3 €", "gate": "C"}
    assert outcome(FARES % "", shuttle, BREST) == outcome(FARES % "", BREST)
