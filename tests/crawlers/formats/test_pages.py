import random

import pytest

from crawlers.formats import UnreadableDocument, limits
from crawlers.formats.page import Element, TextNode
from tests.crawlers.formats.samples import URL, page_of


# Stored marks are places in this text: a change to any of these needs a migration.
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p> Pub \n\t quiz&nbsp; night </p>", "Pub quiz night"),
        ("<p>Q<b>ui</b>z <i> night</i>", "Quiz night"),
        ("<p>One<br>Two<br><br> <br>Three<hr>Four", "One\nTwo\nThree\nFour"),
        ("<ul><li>One<li>Two<ul><li>Three</ul></ul>Four", "One\nTwo\nThree\nFour"),
        ("<b>One<p>Two</b>Three</p>", "One\nTwoThree"),
        ("<table><tr><td>Cell</td>Stray<td>Next</table>", "Stray\nCell\nNext"),
        ("<div>One</p>Two</br>Three</span>Four", "One\nTwo\nThreeFour"),
        ("<body>One</body></html>Two", "OneTwo"),
        ("<pre>\nOne  two\n\n  Three</pre>Four\nfive", "One two\nThree\nFour five"),
        ("<title>T</title><style>a{}</style><p>One<script>'<p>'</script><!-- x -->Two", "OneTwo"),
        ("<p>One<template>x</template><textarea>x</textarea><iframe>x</iframe>", "One"),
        ("<p>One<svg><title>x</title><desc>x</desc></svg>", "One"),
        ("<p hidden>One</p><noscript>Two</noscript>", "One\nTwo"),
        ("<p>R&B &eacute; &#150; &bogus; 1 < 2", "R&B é – &bogus; 1 < 2"),
        ("<p>Qu\x01i\x00z \x02 a\u200db", "Quiz a\u200db"),
        ("<p>One<a href='never closed>Two", "One"),
        ("<p>One<!-- never closed <p>Two", "One"),
        ("<select><option>One<option>Two</select>", "One\nTwo"),
    ],
)
def test_the_text_of_awkward_html_never_changes(markup, text):
    assert page_of(markup).text == text


def test_a_paragraph_starts_after_a_block_or_two_line_breaks():
    assert page_of("<p>a<br>b<br><br>c<p>d").paragraphs == {0, 4, 6}


NAMES = ("p", "b", "a", "div", "pre", "li", "table", "tr", "td", "td rowspan=2", "br", "script", "svg", "select")
PIECES = [*(f"<{name}>" for name in NAMES), *(f"</{name}>" for name in NAMES)]
PIECES += ["quiz", " é ", "a  b", " ", "\n", "&nbsp;", "\x01", "<!-- -->", "😀"] * 3


def runs_in(element: Element) -> list[TextNode]:
    return [run for item in element.content for run in ([item] if isinstance(item, TextNode) else runs_in(item))]


def test_runs_and_elements_agree_with_the_text_of_any_page():
    chance = random.Random(1)
    for _ in range(500):
        markup = "<body>" + "".join(chance.choices(PIECES, k=30))
        page = page_of(markup)
        assert not page.text or all(line and line == " ".join(line.split()) for line in page.text.split("\n")), markup
        for element in page.root.descendants():
            runs = [run for run in runs_in(element) if run.text.strip()]
            for run in runs:
                assert page.text.startswith(run.text.strip(), run.start + run.text.startswith(" ")), markup
            assert "".join("".join(run.text for run in runs).split()) == "".join(page.text_of(element).split()), markup
            assert page.text_of(element) == page.text_of(element).strip(), markup


@pytest.mark.parametrize(
    ("rows", "grid"),
    [
        ("<tr><td rowspan=2>a<td>b<tr><td>c<tr><td>d", ["a0 b1", "a0 c1", "d0"]),
        ("<tr><td>a<td rowspan=2>b<td>c<tr><td>d<td>e", ["a0 b1 c2", "d0 b1 e2"]),
        ("<tr><td>a<td rowspan=2>b<tr><td>c", ["a0 b1", "c0 b1"]),
        ("<tr><td rowspan=2 colspan=2>a<td>b<tr><td>c", ["a0 b2", "a0 c2"]),
        ("<tr><td rowspan=0>a<tr><td>b<tr><td>c<tbody><tr><td>d", ["a0", "a0 b1", "a0 c1", "d0"]),
        ("<tr><td colspan=0>a<td colspan=x rowspan=-1>b<td>c<tr><td>d", ["a0 b1 c2", "d0"]),
        ("<tr><td colspan=5000>a<td>b", ["a0 b1000"]),
    ],
)
def test_cells_get_their_columns_and_reach_down_into_later_rows(rows, grid):
    page = page_of(f"<table>{rows}</table>")
    assert [" ".join(f"{page.text_of(c)}{c.column}" for c in row.children) for row in page.elements("tr")] == grid


@pytest.mark.parametrize(
    ("head", "base"),
    [
        ("<base href=/a/><base href=/b/>", "https://example.org/a/"),
        ("<base target=_top><base href=//example.net/>", "https://example.net/"),
        ("<base href='javascript:x'>", URL),
        ("<base href='ftp://example.net/'>", URL),
    ],
)
def test_the_first_base_counts_if_it_is_a_web_address(head, base):
    assert page_of(head).base == base


def test_the_innermost_element_around_a_stretch_is_found():
    page = page_of("<p>Pub <b>quiz</b>")
    assert (page.around(4, 8).tag, page.around(2, 6).tag) == ("b", "p")


def test_too_many_tags_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGE_TAGS", 3)
    assert page_of("<p>a" * 3).text == "a\na\na"
    with pytest.raises(UnreadableDocument, match="more than 3 tags"):
        page_of("<p>a" * 4)


def test_hostile_nesting_is_refused_but_tags_that_close_themselves_are_not():
    with pytest.raises(UnreadableDocument, match="nested"):
        page_of("<div>" * 11_000)
    assert page_of("<ul>" + "<li><p>a<br>" * 6000).text.count("a") == 6000


def test_what_is_nested_too_deeply_keeps_its_text_but_not_its_structure():
    page = page_of("<div>" * 1000 + "One<p>Two")
    assert page.text == "One\nTwo"
    assert max(len(list(element.ancestors())) for element in page.root.descendants()) == limits.MAX_NESTING + 1


@pytest.mark.parametrize("unit", ["<tr><td rowspan=0>a", "<tr><td colspan=1000>a", "<p><b>a", "<a><div>a</a></div>"])
def test_the_tree_grows_in_proportion_to_hostile_markup(unit):
    small, large = (len(list(page_of("<table>" + unit * count).root.descendants())) for count in (400, 800))
    assert large < 2.3 * small
