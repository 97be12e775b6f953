import pytest

from crawlers.formats.html.parsing import parse_page
from crawlers.viewing.cutouts import AROUND, cutout
from crawlers.viewing.view import describe


def outline(markup, first, last):
    """The cutout from one text to another. An element that only holds the row is in brackets."""
    page = parse_page(markup, "http://venue.example/")
    nodes = describe(page, lambda address, kind: address)["nodes"]
    kept = cutout(nodes, page.text.index(first), page.text.index(last) + len(last))
    assert all(node["parent"] < number for number, node in enumerate(kept) if number)
    words = []
    for node in kept:
        word = node.get("image", "").rpartition("/")[2] or node.get("tag") or node["text"].strip()
        words.append(f"({word})" if AROUND in node.get("attributes", ()) else word)
    return " ".join(filter(None, words))


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (
            "<img src=logo><ul><li><img src=a>One<li><img src=b><h3>Two</h3>May<img src=c><li><img src=d>Three</ul>",
            "(html) (body) (ul) li b h3 Two May c",
        ),
        ("<h3>One</h3><p>April</p><hr><h3>Two</h3><img src=b><p>May</p><hr>", "(html) (body) h3 Two b p May"),
        ("<p>One, Two<br>May, Three</p>", "(html) (body) (p) Two br May"),
        ("<table><tr><td>One<tr><td><td>Two<td>May</table>", "(html) (body) (table) (tbody) tr td td Two td May"),
    ],
    ids=["a card", "siblings", "a stretch of a paragraph", "a table's row"],
)
def test_a_cutout_has_the_row_with_its_pictures_and_nothing_else(markup, shown):
    assert outline(markup, "Two", "May") == shown
