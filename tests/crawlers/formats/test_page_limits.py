import pytest

from crawlers import read
from crawlers.formats import UnreadableDocument

HOSTILE = {
    "never closed": "".join(f"<p><b id={number}>x</p>" for number in range(3000)),
    "nested": "<span><div></span>" * 6000,
    "nested more": "<div><!--</div>-->" * 6000,
    "attributes": "<p " + " ".join(f"a{number}" for number in range(3000)) + ">",
}


def page(body):
    return read(f"<!doctype html><body>{body}".encode(), url="https://example.org/").page


@pytest.mark.parametrize(("cause", "body"), HOSTILE.items(), ids=HOSTILE)
def test_markup_that_would_take_quadratic_time_is_refused(cause, body):
    with pytest.raises(UnreadableDocument, match=cause):
        page(body)


def test_a_drawing_of_many_self_closed_shapes_is_not_taken_for_nesting():
    assert page("<svg>" + '<path d="M0 0"/>' * 11_000 + "</svg>after").text == "after"


def test_cells_that_span_rows_are_visited_once():
    body = "<table><tr><td rowspan=0>" * 8 + "x" + "</td></tr><tr></tr><tr></tr><tr></tr></table>" * 8
    assert len(list(page(body).elements("td"))) == 8


def test_a_control_character_does_not_take_the_space_after_it_along():
    assert page("a<b>\x01 b</b>").text == "a b"
