"""Whether two marks are of one record, as far as a page's markup tells."""

from itertools import combinations

import pytest

from crawlers.patterns.marks import PAGE, Mark
from crawlers.training.same_record import Belonging, compare_marks
from tests.support.marked_pages import read
from tests.support.page_structures import STRUCTURES, build

SAME, APART, UNSURE = Belonging


@pytest.mark.parametrize("structure", STRUCTURES)
def test_the_markup_is_never_wrong_about_two_marks(structure):
    document, records = build(structure)
    marks = {mark for record in records[2:6] for mark in record}
    for one, other in combinations(marks, 2):
        if one.field != other.field:
            is_same = any(one in record and other in record for record in records)
            assert compare_marks(document.page, one, other) is not (APART if is_same else SAME), (one, other)


def verdict(html, one, other, known_orders=()):
    page = read(html).page
    marks = [
        Mark(field, PAGE, page.text.index(text), page.text.index(text) + len(text))
        for field, text in (("one", one), ("other", other))
    ]
    return compare_marks(page, *marks, known_orders)


CATEGORIES = (
    "<ul><li><h4>Soups</h4><p class=dish>Leek</p><li><p class=dish>Tomato</p>"
    "<li><h4>Mains</h4><p class=dish>Risotto</p><li><p class=dish>Dal</p></ul>"
)
NOTES = "<div><p class=a>Judo</p><p class=note>Full</p><p class=a>Chess</p><p class=a>Yoga</p></div>"
YEARS = "<div><h2>Season 2027</h2><h2>March</h2><p class=a>Judo</p><h2>April</h2><p class=a>Yoga</p></div>"
FEATURED = "<div><h3>Judo</h3><p>Gym</p><h3>Chess</h3><div class=tip><b>Gala</b> <i>Ballroom</i></div></div>"
BOXES = "<div class=sand><p><b>Judo</b> <i>Gym</i></p></div><div class=sky><p><b>Chess</b> <i>Attic</i></p></div>"
CARDS_IN_CELLS = "<table><tr><td><b>Judo</b><br><i>Gym</i><td><b>Chess</b><br><i>Attic</i></table>"
GAPS = "<table><tr><td>Judo<td>9:30<td><tr><td>Walk<td><td>Park</table>"
LABELS_WITHIN = "<div><p><b>Where:</b> Gym</p><p><b>Who:</b> Adults</p></div>"
BLANK_LINES = "<div>Judo<br>at Gym<br><br>Chess<br>at Attic<br><br>Walk<br>at Park</div>"
DATED_LINES = (
    "<p>In May:<br>Mo 3.5.<br><b>Judo</b><br>Tu 4.5. doors open an hour early, bring your own board<br><b>Chess</b></p>"
)
CAPTIONED = "<table><tr><th colspan=2>Spring term<tr><th>Show<td>Judo<tr><th>Hall<td>Gym</table>"
BADGES = "<ul>" + "".join(
    f"<li><h3>{title}</h3><p class=at>Gym</p><p class=by>Kim</p>{badge}"
    for title, badge in (("Judo", "<b class=new>New</b>"), ("Chess", "<i class=off>Cancelled</i>"), ("Yoga", ""))
)
ONE_RECORD = (
    "<div><p><span>Room:</span> <b>Gym</b></p><p><span>Fee:</span> <b>Free</b></p><p><span>By:</span> <b>Kim</b>"
)
STRIPES = "<table><tr class=hell><td>Judo<td>Gym<td>Kim<tr class=dunkel><td>Chess<td>Attic<td>Lee</table>"


@pytest.mark.parametrize(
    ("html", "one", "other", "expected"),
    [
        (CATEGORIES, "Soups", "Tomato", UNSURE),
        (CATEGORIES, "Soups", "Dal", APART),
        (NOTES, "Judo", "Full", UNSURE),
        (NOTES.replace("<p class=a>", "<hr><p class=a>"), "Judo", "Full", SAME),
        (NOTES.replace("<p class=a>", "<hr><p class=a>"), "Full", "Chess", APART),
        (NOTES.replace("<p class=a>Judo</p>", "<h3>Judo</h3>"), "Judo", "Full", SAME),
        (YEARS, "Judo", "Season 2027", UNSURE),
        (YEARS, "Yoga", "March", APART),
        (FEATURED, "Chess", "Ballroom", UNSURE),
        (BOXES, "Judo", "Attic", UNSURE),
        (CARDS_IN_CELLS, "Judo", "Attic", UNSURE),
        (GAPS, "9:30", "Park", UNSURE),
        (LABELS_WITHIN, "Gym", "Adults", SAME),
        (BLANK_LINES, "Chess", "Attic", SAME),
        (DATED_LINES, "Mo 3.5.", "Chess", APART),
        (CAPTIONED, "Spring term", "Judo", SAME),
        (BADGES, "New", "Cancelled", APART),
        (ONE_RECORD, "Gym", "Kim", SAME),
        (STRIPES, "Judo", "Attic", APART),
    ],
)
def test_what_the_markup_tells_and_what_it_cannot(html, one, other, expected):
    assert verdict(html, one, other) is expected


def test_the_order_of_the_fields_in_a_marked_record_settles_a_doubt():
    assert verdict(NOTES, "Judo", "Full", known_orders=[("one", "other")]) is SAME
