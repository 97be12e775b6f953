# ruff: noqa: E501
"""Rows that a page has twice for small screens or a carousel, and equal rows that are no copies."""

import json

import pytest

import crawlers
from tests.support.marked_pages import read

SHOWS = [("Feria del libro", "03/05/2027"), ("Noche de jazz", "10/05/2027"), ("Cine mudo", "17/05/2027")]
CARD = '<div class="acto"><h3><a href="/actos/{n}">{title}</a></h3><p>{date}</p></div>'
BARE = '<div class="acto"><h3>{title}</h3><p>{date}</p></div>'
LINE = '<tr><td><a href="/actos/{n}">{title}</a><td>{date}</tr>'


def each(markup, numbers=(0, 1, 2)):
    return "".join(markup.format(title=SHOWS[n][0], date=SHOWS[n][1], short=SHOWS[n][1][:5], n=n) for n in numbers)


def slides(clone, own):
    return (
        each(f"<div {clone}>{CARD}</div>", [2])
        + each(f"<div {own}>{CARD}</div>")
        + each(f"<div {clone}>{CARD}</div>", [0])
    )


def outcome(html, marked):
    document = read(html)
    examples = [{"marks": {"title": SHOWS[number][0], "date": SHOWS[number][1]}} for number in marked]
    result = crawlers.Extractor.from_json(crawlers.learn(document, examples).to_json()).extract(document)
    assert not result.held
    assert {row.cause for row in result.left_out} <= {"copy"}
    return [(record.text["title"], record.text["date"]) for record in result.records]


WITH_COPIES = {
    "each row twice": "<div>" + each(f'<div class="fila hidden-xs">{BARE}</div><div class="fila visible-xs">{BARE}</div>') + "</div>",
    "the small copy first": f'<div class="lista md:hidden">{each(BARE)}</div><div class="lista hidden md:block">{each(BARE)}</div>',
    "both in one row": "<ul>" + each(f'<li><div class="only-desktop">{CARD}</div><div class="only-mobile">{CARD}</div></li>') + "</ul>",
    "a table and cards": f'<table class="d-none d-lg-table">{each(LINE)}</table><div class="d-lg-none">{each(CARD)}</div>',
    "a small line under each": "<table>" + each(LINE + '<tr class="mobile"><td colspan=2><b>{title}</b> <i>{short}</i> <a href="/actos/{n}">Ver</a></tr>') + "</table>",
    "the page's own styles": f'<style>@media (min-width: 700px) {{ .b {{ display: none }} }}</style><div class="l b">{each(BARE)}</div><div class="l">{each(BARE)}</div>',
    "a linked style sheet": f'<div class="lista ancha">{each(CARD)}</div><div class="lista estrecha">{each(CARD)}</div>'.replace("lista ", "lista caja col "),
    "cloned slides": '<div class="slick-track">' + slides('class="slick-slide slick-cloned"', 'class="slick-slide"') + "</div>",
    "duplicate slides": '<div class="swiper-wrapper">' + slides('class="swiper-slide swiper-slide-duplicate"', 'class="swiper-slide"') + "</div>",
    "clones that an attribute names": "<ul>" + each(f"<li>{BARE}") + each(f"<li data-clone=true>{BARE}") + "</ul>",
    "lists that their ids name": f"<div class=l id=desktop-list>{each(BARE)}</div><div class=l id=mobile-list>{each(BARE)}</div>",
    "a hidden second list": f'<div class=l>{each(CARD)}</div><div class=l style="display: none">{each(CARD)}</div>',
    "tabs that filter": "".join(f'<div class=tab-pane id=t{len(some)}>{each(CARD, some)}</div>' for some in ([0, 1, 2], [0, 2], [1])),
    "a ticker's second half": f'<div class="marquee"><div>{each(BARE)}</div><div aria-hidden="true">{each(BARE)}</div></div>',
}  # fmt: skip
WITH_REPEATS = {
    "in one list": f"<div>{each(CARD) * 2}</div>",
    "in two lists": f"<div>{each(CARD)}</div>" * 2,
    "in tabs": f'<div class="tab-pane active">{each(CARD)}</div><div class="tab-pane" role="tabpanel" aria-hidden="true" hidden>{each(CARD)}</div>',
    "in named tabs": f'<div class="tab dia lunes">{each(CARD)}</div><div class="tab dia martes" style="display:none">{each(CARD)}</div>',
    "in a box that a button opens": f"<a href=#sur>Sur</a><div class=l>{each(CARD)}</div><div class=l id=sur hidden>{each(CARD)}</div>",
    "in an accordion": f"<details open><summary>Norte</summary>{each(BARE)}</details><details><summary>Sur</summary>{each(BARE)}</details>",
    "with other links": f'<div class="lista">{each(CARD)}</div><div class="lista hidden-xs">{each(CARD.replace("actos", "otros"))}</div>',
}  # fmt: skip


@pytest.mark.parametrize("marked", [[0], [2, 1]], ids=str)
@pytest.mark.parametrize("html", WITH_COPIES.values(), ids=WITH_COPIES)
def test_a_copy_is_no_second_record(html, marked):
    assert outcome(html, marked) == SHOWS


@pytest.mark.parametrize("html", WITH_REPEATS.values(), ids=WITH_REPEATS)
def test_equal_rows_are_records(html):
    assert outcome(html, [0]) == SHOWS * 2


def test_a_row_that_a_copied_list_has_twice_stays_twice():
    rows = each(BARE, [0, 1, 1])
    assert outcome(f'<div class="l d-md-none">{rows}</div><div class="l">{rows}</div>', [0]) == [*SHOWS[:2], SHOWS[1]]


def test_a_copy_in_other_words_goes_when_both_layouts_are_marked():
    small = CARD.replace("{date}", "{short}")
    document = read(f'<table class="desktop">{each(LINE)}</table><div class="mobile">{each(small)}</div>')
    examples = [{"marks": {"title": SHOWS[0][0], "date": SHOWS[0][1]}}]
    examples.append({"marks": {"title": SHOWS[1][0], "date": {"text": "10/05", "after": "Cine mudo 17/05"}}})
    result = crawlers.learn(document, examples).extract(document)
    assert ([tuple(record.text.values()) for record in result.records], len(result.left_out)) == (SHOWS, 3)


def test_a_layout_of_an_earlier_release_keeps_its_copies():
    document = read(WITH_COPIES["cloned slides"])
    stored = json.loads(crawlers.learn(document, [{"marks": {"title": SHOWS[1][0]}}]).to_json())
    del stored["layout"]["cells"]["@title"][0]["reads"]
    assert len(crawlers.Extractor.from_json(json.dumps(stored)).extract(document).records) == 5
