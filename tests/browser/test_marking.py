import pytest
from playwright.sync_api import expect

from tests.support.browsing import choose, drag, locate, mark, part, press, row, settle, shown
from tests.support.feeds import AGENDA, MARKS, NOTICE


def click(element, text, end="first"):
    element.page.mouse.click(*locate(element, text)[end])
    settle(element.page)


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)
    settle(page)


def test_a_click_a_shift_click_and_a_number_key_make_a_mark(marking):
    page = marking()
    click(part(page, 3), "Harbour")
    page.keyboard.down("Shift")
    click(part(page, 3), "Orchestra")
    page.keyboard.up("Shift")
    keys(page, "1")
    assert shown(row(page, 3), "mark") == {"title": "Harbour Lights Orchestra"}


def test_a_drag_snaps_to_words_unless_it_is_made_exact(marking):
    page = marking()
    mark(part(page, 0), title="he Lanterns - ")
    drag(part(page, 0), "ain Ha")
    page.get_by_label("Exact").check()
    choose(page, "location")
    assert shown(row(page, 0), "mark") == {"title": "The Lanterns", "location": "ain Ha"}


def test_a_mark_can_be_changed_and_removed_and_both_can_be_undone(marking):
    page = marking()
    mark(part(page, 0), title="The Lanterns")
    click(part(page, 0), "Lanterns")
    choose(page, "location")
    assert shown(row(page, 0), "mark") == {"location": "The Lanterns"}
    click(part(page, 0), "Lanterns")
    press(page, "Remove this mark")
    settle(page)
    assert shown(row(page, 0), "mark") == {}
    press(page, "Undo")
    keys(page, "Control+z")
    assert shown(row(page, 0), "mark") == {"title": "The Lanterns"}


def test_a_row_can_be_called_not_a_record(marking):
    page = marking([*AGENDA, NOTICE])
    mark(part(page, 0), **MARKS)
    expect(page.locator("#count")).to_have_text("4 of 5 rows read · 1 not read")
    press(row(page, 4), "Not a record")
    expect(page.locator("#count")).to_have_text("4 of 4 rows read · 1 not a record")


def test_a_guess_becomes_a_mark_and_is_adjusted_without_marking_the_rest_again(marking):
    page = marking()
    mark(part(page, 0), **MARKS)
    guessed = {"date": "13 Feb 2027", "time": "20:00", "title": "Harbour Lights Orchestra", "location": "Main Hall"}
    assert (shown(row(page, 3), "guess"), shown(row(page, 3), "mark")) == (guessed, {})
    click(part(page, 3), "Lights")
    press(page, "End earlier")
    settle(page)
    assert shown(row(page, 3), "mark") == guessed | {"title": "Harbour Lights"}


def test_suggestions_are_taken_with_one_click(marking):
    page = marking()
    click(part(page, 0), "20:30")
    assert shown(row(page, 0), "mark") == {"time": "20:30"}
    assert shown(row(page, 0), "offer") == {"date": "16 Jan 2027"}


def test_a_new_field_takes_its_type_from_its_values(marking):
    page = marking(["Quiz Night - €3", "Copper Wire - €12.50", "Static Bloom - €15"])
    mark(part(page, 1), title="Copper Wire", entry="€12.50")
    expect(page.get_by_label("Type of entry")).to_have_value("price")
    expect(page.locator("#result")).to_contain_text("12.50 EUR")


def test_a_date_is_put_together_from_pieces(marking):
    page = marking(["16 | Quiz Night | January 2027", "23 | Copper Wire | February 2027"])
    mark(part(page, 0), date="16", title="Quiz Night")
    drag(part(page, 0), "January 2027")
    press(page, "Add to the date as another piece")
    expect(page.locator("#result .value")).to_have_text(["16 Jan 2027", "23 Feb 2027"])


def test_an_ambiguous_date_order_is_asked_about_once(marking):
    page = marking(["03/04/2027 - Quiz Night", "05/06/2027 - Copper Wire"], language="")
    mark(part(page, 0), date="03/04/2027", title="Quiz Night")
    expect(page.locator("#questions")).to_contain_text("3 Apr or 4 Mar?")
    press(page, "4 Mar")
    expect(page.locator("#result .value")).to_have_text(["4 Mar 2027", "6 May 2027"])
    expect(page.locator("#questions")).to_be_empty()


@pytest.mark.parametrize(
    ("before", "title", "location"),
    [
        ("🎪👩‍👩‍👧 ", "Tiny 🎻 Circus", "Yard"),
        ("", "Spin\u0308al Q\u0303uartet", "Cellar"),
        ("", "ערב שירה", "אולם גדול"),
    ],
    ids=["emoji", "combining marks", "right to left"],
)
def test_the_server_reads_the_very_text_that_was_dragged_over(marking, before, title, location):
    page = marking([f"{before}{title} - {location}"])
    mark(part(page, 0), title=title, location=location)
    expect(page.locator("#result td")).to_have_text([title, location])
    assert shown(row(page, 0), "mark") == {"title": title, "location": location}


def test_a_row_is_marked_by_keyboard_alone(marking):
    page = marking()
    for _ in range(20):
        keys(page, "Tab")
        if page.locator(".text:focus").count():
            break
    number = page.locator(".row:focus-within").get_attribute("data-row")
    keys(page, "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "2")
    keys(page, "ArrowRight", "3")
    day, time = AGENDA[int(number)][:11], AGENDA[int(number)][12:17]
    assert shown(row(page, number), "mark") == {"date": day, "time": time}
    keys(page, "ArrowLeft", "End", "ArrowDown", "n")
    expect(page.locator(".row.dismissed")).to_have_count(1)


def test_two_taps_select_on_a_phone(marking):
    page = marking(viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    for word in ("The", "Lanterns"):
        page.touchscreen.tap(*locate(part(page, 0), word)["last"])
        expect(page.locator("#spoken")).to_contain_text(word)
    page.locator("#menu").get_by_role("button", name="title").tap()
    settle(page)
    assert shown(row(page, 0), "mark") == {"title": "The Lanterns"}
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360


def test_a_reload_and_a_second_tab_lose_no_work(marking):
    page = marking()
    second = page.context.new_page()
    second.goto(page.url)
    mark(part(page, 0), title="The Lanterns")
    mark(part(second, 0), location="Main Hall")
    page.reload()
    expect(row(page, 0).locator(".mark")).to_have_text(["The Lanterns", "Main Hall"])
