import json

import pytest

from crawlers import FieldmarkError, read
from crawlers.definition import parse_definition
from crawlers.source_definition import describe_steps, parse_steps
from crawlers.sources.steps import Control, WayOn, find_control, load_more_button

WRITTEN = [
    {"press": "Accept all", "optional": True, "hints": {"id": "agree"}},
    {"fill": "Year", "with": "{year}"},
    {"press": "Load more", "until_gone": True, "times": 3},
    {"scroll": True},
]


def step(**given):
    return parse_steps([given])[0]


def test_steps_come_back_as_they_were_written():
    steps = parse_steps(WRITTEN)
    assert describe_steps(steps) == WRITTEN
    assert list(map(str, steps)) == [
        "Press “Accept all”, if it is there",
        "Fill in “Year” with “{year}”",
        "Press “Load more” until it is gone",
        "Scroll until no more comes",
    ]


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"press": "Go"}, "must be a list"),
        ([{"scroll": True}] * 21, "at most 20 steps"),
        (["Load more"], "Step 1 must have one of"),
        ([{"scroll": True}, {"press": "Go", "fill": "Year"}], "Step 2 must have one of"),
        ([{"press": "Go", "untilgone": True}], 'unknown key "untilgone"'),
        ([{"press": " "}], "without words"),
        ([{"press": 3}], 'for "press"'),
        ([{"fill": "Year"}], 'for "with"'),
        ([{"scroll": False}], "must be written as"),
        ([{"scroll": True, "times": 0}], "1 to 500 times"),
        ([{"press": "Go", "optional": "yes"}], "true or false"),
        ([{"press": "Go", "hints": {"words": "Stop"}}], '"hints"'),
    ],
)
def test_a_faulty_step_is_named(given, complaint):
    with pytest.raises(FieldmarkError, match=complaint):
        parse_steps(given)


@pytest.mark.parametrize(
    ("given", "controls", "found"),
    [
        ({"press": "Concerts"}, [Control("Concerts in May"), Control("CONCERTS ›")], 1),
        ({"press": "›"}, [Control("‹"), Control("›")], 1),
        ({"press": "Search"}, [Control("Search", is_field=True), Control("Search")], 1),
        ({"press": "Go", "hints": {"id": "b"}}, [Control("Go", "a"), Control("Go", "b")], 1),
        ({"press": "More", "until_gone": True}, [Control("More"), Control("More"), Control("Home")], 1),
        ({"press": "Load 20 more", "until_gone": True}, [Control("Load 3 more")], 0),
        ({"press": "Season 2026"}, [Control("Season 2027")], None),
        ({"press": "Concerts", "hints": {"id": "tab-1"}}, [Control("Films", "tab-1")], None),
        ({"press": "Accept", "optional": True, "hints": {"id": "ok"}}, [Control("I agree", "ok")], 0),
        ({"fill": "Town", "with": "Ghent", "hints": {"name": "q"}}, [Control("City", name="q", is_field=True)], 0),
        ({"press": "", "hints": {"classes": "next"}}, [Control("", classes="back"), Control("", classes="next")], 1),
        ({"press": "", "hints": {"classes": "arrow"}}, [Control("", classes="arrow")] * 2, None),
    ],
)
def test_a_control_is_found_again(given, controls, found):
    assert find_control(step(**given), controls) == found


def test_a_renamed_button_that_continues_the_list_is_found():
    wanted = step(press="Load more", until_gone=True, hints={"id": "more"})
    assert WayOn(wanted).find([Control("Home"), Control("Weitere Termine laden")]) == 1
    assert WayOn(wanted).find([Control("Keep going", "more")]) == 0
    assert WayOn(wanted).find([Control("Show more"), Control("Show more")]) is None


def test_the_button_is_followed_as_its_words_change_and_no_other_takes_its_place():
    way_on = WayOn(step(press="Show 20 more", until_gone=True))
    of_a_row = Control("Show more", classes="teaser")
    assert way_on.find([of_a_row, Control("Show 15 more")]) == 1
    assert way_on.find([of_a_row, Control("Show the last five")], last_pressed=1) == 1
    assert way_on.find([of_a_row]) is None


@pytest.mark.parametrize(("words", "first"), [("{}", 2), ("{}", 1), ("Seite {}", 2)])
def test_page_numbers_are_pressed_in_turn(words, first):
    way_on = WayOn(step(press=words.format(first), until_gone=True))
    pages = [Control(words.format(number)) for number in range(1, 5)]
    assert [way_on.find(pages) for _ in pages] == [1, 2, 3, None]


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<button>Load 20 more</button>", "Load 20 more"),
        ('<a href="#">Voir plus</a>', "Voir plus"),
        ('<a href="/agenda/2">Load more</a>', None),
        ("<button>Show more</button>" * 2, None),
        ('<ul class="pagination"><li><a href="#">1</a><li><a href="#">2</a></ul>', "2"),
        ('<div class="swiper-pagination"><button>1</button><button>2</button></div>', None),
        ("<button>Subscribe</button>", None),
    ],
)
def test_a_button_that_continues_the_list_is_proposed(markup, words):
    button = load_more_button(read(f"<html><ul><li>Quiz</ul>{markup}".encode(), "https://example.org/").page)
    assert (button and button.words) == words


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [({"browser": "yes"}, "true or false"), ({"browser": False, "steps": WRITTEN}, "do not go with")],
)
def test_a_definition_that_cannot_have_its_browser_is_refused(keys, complaint):
    with pytest.raises(FieldmarkError, match=complaint):
        parse_definition(json.dumps({"name": "shows", "url": "https://example.org/", **keys}).encode())
