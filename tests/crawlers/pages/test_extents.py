# ruff: noqa: E501
"""Pages on which something other than the record repeats too, or on which a list goes on in other markup."""

import pytest

import crawlers
from tests.support.marked_pages import read, records_of

FOUR = [
    ("Judo", "3 May", "Gym"),
    ("Chess", "9 May", "Library"),
    ("Walk", "14 May", "Park"),
    ("Quiz", "20 May", "Foyer"),
]


def each(markup, numbers=range(4)):
    """Repeat markup in which TITLE, DATE and PLACE are marked, and Title, Date and Place are not."""
    rows = []
    for number in numbers:
        row = markup.replace("#", str(number))
        for name, text in zip(("title", "date", "place"), FOUR[number], strict=True):
            row = row.replace(name.upper(), f"{{{number}:{name}|{text}}}").replace(name.title(), text)
        rows.append(row)
    return "".join(rows)


ITEM = "<li><b>TITLE</b> <i>DATE</i>"
PAGES = {
    # What a record is
    "a linked title above its details": each("<article><h2><a href=/#>TITLE</a></h2><ul><li>PLACE<li>Adults</ul></article>", [0, 1]) + each("<article><h2><a href=/#>TITLE</a></h2><ul><li>PLACE<li>All ages<li>Free</ul></article>", [2, 3]),
    "a detail with an icon": each("<article><h2>TITLE</h2><ul><li><i class=pin></i>PLACE<li>Adults</ul></article>", [0, 1]) + each("<article><h2>TITLE</h2><ul><li>Children<li><i class=pin></i>PLACE<li>Free</ul></article>", [2, 3]),
    "a detail with a label": each("<article><h2>TITLE</h2><table><tr><td>Hall<td>PLACE<tr><td>For<td>Adults</table></article>", [0, 1]) + each("<article><h2>TITLE</h2><table><tr><td>Hall<td>PLACE<tr><td>For<td>Children<tr><td>Fee<td>None</table></article>", [2, 3]),
    "two halves that are built alike": each("<div class=row><div class=col><p>DATE<p>TITLE</div><div class=col><p>PLACE<p>{#:who|Adults}</div></div>"),
    "a second line that is not marked": "<table>" + each("<tr><td>DATE<td>TITLE<tr><td>Place<td>All are welcome") + "</table>",
    "one of several labelled lines": "<table>" + each("<tr><td>Show<td>Title<tr><td>Hall<td>PLACE<tr><td>For<td>Adults") + "</table>",
    "lines that each have a label": "<table>" + each("<tr><td>Show<td>TITLE<tr><td>For<td>Adults<tr><td>Hall<td>PLACE") + "</table>",
    "paragraphs that only a date shows": each("<p>TITLE<p>DATE<p>PLACE"),
    "paragraphs of words in a card": each("<div><p>TITLE<p>PLACE<p>Date<p>Old Town</div>"),
    "headings in rows of their own": "<table><tr><td><b>{01:term|Spring}</b>" + each("<tr><td>TITLE<td>PLACE", [0, 1]) + "<tr><td><b>{23:term|Summer}</b>" + each("<tr><td>TITLE<td>PLACE", [2, 3]) + "</table>",
    "a day that is printed once": "<table><tr><td>{01:date|3 May}" + each("<td>TITLE<td>PLACE<tr><td>", [0]) + each("<td>TITLE<td>PLACE", [1]) + "<tr><td>{23:date|9 May}" + each("<td>TITLE<td>PLACE<tr><td>", [2]) + each("<td>TITLE<td>PLACE", [3]) + "</table>",
    "a first cell that some rows lack": "<table>" + each("<tr><td>PLACE<td>TITLE<td>DATE", [0]) + each("<tr><td><td>TITLE<td>DATE", [1]) + each("<tr><td>PLACE<td>TITLE<td>DATE", [2]) + each("<tr><td><td>TITLE<td>DATE", [3]) + "</table>",
    # Where a list goes on
    "one field in stripes": "<ul>" + "".join(each(f"<li class={name}>TITLE", [n]) for n, name in enumerate(["rowA", "rowB"] * 2)) + "</ul>",
    "stripes with any name": "".join(f"<div class={name}><ul>{each(ITEM, [n])}</ul></div>" for n, name in enumerate(["sand", "sky"] * 2)),
    "closed tabs": f'<div class="tab-pane fade show active" id=mai><ul>{each(ITEM, [0, 1])}</ul></div><div class="tab-pane fade" id=juni><ul>{each(ITEM, [2, 3])}</ul></div>',
    "the rest behind a button": f"<div><ul class=shows>{each(ITEM, [0, 1])}</ul><div id=showMore hidden><ul class=shows>{each(ITEM, [2, 3])}</ul></div></div>",
}  # fmt: skip


@pytest.mark.parametrize("marked", [[0], [2], [3, 0]], ids=str)
@pytest.mark.parametrize("html", PAGES.values(), ids=PAGES)
def test_every_record_is_read_right(html, marked):
    document = read(html)
    expected = records_of(html)
    stored = crawlers.learn(document, [{"marks": expected[number]} for number in marked]).to_json()
    result = crawlers.Extractor.from_json(stored).extract(document)
    assert ([record.text for record in result.records], result.held) == (expected, [])


def test_a_row_that_begins_a_run_has_its_own_value_though_only_a_later_one_is_marked():
    html = PAGES["a day that is printed once"]
    document = read(html)
    result = crawlers.learn(document, [{"marks": records_of(html)[1]}]).extract(document)
    assert [record.text for record in result.records] == records_of(html)


def test_a_marked_run_does_not_swallow_an_earlier_one_that_lacks_its_last_field():
    run = "<h3>TITLE</h3><p class=at>{#:time|9:30}</p><p class=in>PLACE</p>"
    html = f"<section><h2>{{01:day|Monday}}</h2>{each(run.partition('<p class=in>')[0], [0])}{each(run, [1])}</section>"
    html += f"<section><h2>{{2:day|Friday}}</h2>{each(run, [2])}</section>"
    document = read(html)
    result = crawlers.learn(document, [{"marks": records_of(html)[1]}]).extract(document)
    assert [record.text for record in result.records] == records_of(html)


def test_a_row_that_has_only_its_title_is_held_and_not_lost():
    card = "<div><h3>TITLE</h3><time>DATE</time><address>PLACE</address></div>"
    html = f"<main>{each(card)}<div><h3>Gala</h3></div></main>"
    document = read(html)
    result = crawlers.learn(document, [{"marks": records_of(html)[0]}]).extract(document)
    assert [row.text for row in result.held] == [{"title": "Gala"}]


def test_a_row_may_lack_two_fields_that_others_lack_singly():
    card = "<div><h3>TITLE</h3><b>DATE</b><time>{#:time|9:30}</time><address>PLACE</address></div>"
    no_time = card.replace("<time>{#:time|9:30}</time>", "")
    rows = [card, no_time, card.replace("PLACE", ""), no_time.replace("PLACE", "")]
    html = "".join(each(row, [number]) for number, row in enumerate(rows))
    document = read(html)
    result = crawlers.learn(document, [{"marks": records_of(html)[0]}]).extract(document)
    assert [record.text for record in result.records] == records_of(html)


@pytest.mark.parametrize(
    ("section", "row", "fields", "cut"),
    [
        ("{rows}", "<div class=card><h3>{title}</h3><p class=date>{date}</p></div>", ("title", "date"), 2),
        ("<h2>{hall}</h2><ul>{rows}</ul>", "<li>{date} – {title}</li>", ("title", "date", "hall"), 3),
        ("<h2>{hall}</h2>{rows}", "<h3><a href=/e>{title}</a></h3><p>{date}</p><p>More to come.</p>", ("title",), 3),
    ],
)
def test_a_marked_row_in_each_of_two_unlike_sections_gives_the_rows_of_both(section, row, fields, cut):
    titles = ["Judo", "Chess", "Walk", "Quiz", "Choir", "Tango"]
    rows = [{"title": title, "date": f"{day} May 2027"} for day, title in enumerate(titles, 11)]
    html = ""
    records = []
    for attributes, hall, own in (("id=soon", "Upstairs", rows[:cut]), ("id=later class=grey", "Cellar", rows[cut:])):
        filled = section.format(hall=hall, rows="".join(row.format(**texts) for texts in own))
        html += f"<section {attributes}>{filled}</section>"
        records += [{field: (texts | {"hall": hall})[field] for field in fields} for texts in own]
    document = read(html)
    marked = [{"marks": {field: {"text": text} for field, text in record.items()}} for record in records[::3]]
    assert [record.text for record in crawlers.learn(document, marked).extract(document).records] == records


def test_an_empty_anchor_beside_a_link_is_no_part_of_its_cell():
    html = each("<div><h4><a name=top></a><a href=/m><b>DATE</b> in the PLACE</a></h4><p>TITLE</p></div>")
    document = read(html)
    result = crawlers.learn(document, [{"marks": records_of(html)[0]}]).extract(document)
    assert [record.text for record in result.records] == records_of(html)


def test_a_mark_may_take_in_a_bold_word_and_more_of_its_line():
    lines = "".join(f"{date} - <b>{title}</b> with tea - {place}<br>" for title, date, place in FOUR)
    records = [{"date": date, "title": f"{title} with tea"} for title, date, _ in FOUR]
    document = read(f"<p>{lines}</p>")
    marks = {field: {"text": text} for field, text in records[0].items()}
    assert [record.text for record in crawlers.learn(document, [{"marks": marks}]).extract(document).records] == records


def test_a_cards_copy_for_phones_is_no_second_record():
    narrow = "<div class=d-md-none><p class=date>Date</p><h2>Title</h2></div>"
    html = each(
        f'<article>{narrow}<div class="d-none d-md-flex"><p class=date>DATE</p><h2>TITLE</h2><p>PLACE</p></div></article>'
    )
    document = read(html)
    result = crawlers.learn(document, [{"marks": records_of(html)[0]}]).extract(document)
    assert [record.text for record in result.records] == records_of(html)
