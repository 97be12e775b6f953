"""Making a field a list by pointing, and seeing and correcting its items."""

from playwright.sync_api import expect

from tests.support import productions
from tests.support.browsing import (
    add_address,
    choose_for_column,
    click_in_frame,
    drag_in_frame,
    follow,
    mark_in_frame,
    press,
    save_new,
    wait_for_frame,
)
from tests.support.theatre import Theatre


def items(page, title, field):
    return page.locator("#result tr, .records tr").filter(has_text=title).locator(f'td[data-field="{field}"] li')


def test_two_marked_genres_give_every_row_its_own(new_page, account, server):
    page = new_page(storage_state=account[1])
    page.goto(account[0])
    add_address(page, server.serve("/season", productions.cards(), productions.HTML))
    wait_for_frame(page)
    mark_in_frame(page, title="Blue Hour", genres="Jazz")
    drag_in_frame(page, "Soul")
    press(page, "Add to the genres as another item of a list")
    expect(items(page, "Paper Kites", "genres")).to_have_text(["Pop", "Hip-Hop", "Ska", "World Music"])
    expect(page.locator("#count")).to_have_text("8 of 8 rows read")

    choose_for_column(page, "genres", "Make it a single value")
    expect(page.locator("#result li")).to_have_count(0)
    press(page, "Undo")
    expect(items(page, "Blue Hour", "genres")).to_have_text(["Jazz", "Soul", "Funk"])
    click_in_frame(page, "Ska")
    press(page, "Never an item of genres")
    expect(items(page, "Night Owls", "genres")).to_have_text(["Dub"])
    mark_in_frame(page, dates=productions.written(0))
    choose_for_column(page, "dates", "Make it a list")
    expect(items(page, "Blue Hour", "dates")).to_have_count(3)

    save_new(page, "Season")
    expect(items(page, "Low Tide", "genres")).to_have_text(["Folk", "Jazz"])
    page.set_viewport_size({"width": 390, "height": 800})
    follow(page.locator(".records tr").filter(has_text="Low Tide"), "Correct")
    page.get_by_label("genres").fill("Folk\nSea shanties, mostly\n")
    press(page, "Save")
    expect(items(page, "Low Tide", "genres")).to_have_text(["Folk", "Sea shanties, mostly"])


def test_a_production_gives_a_record_for_each_of_its_dates(new_page, account, server):
    page = new_page(storage_state=account[1])
    page.goto(account[0])
    add_address(page, Theatre(server).url)
    wait_for_frame(page)
    mark_in_frame(page, title="The Salt Road", date="5 March 2027", time="20:00")
    choose_for_column(page, "date", "Make it a list")
    expect(items(page, "The Salt Road", "date")).to_have_count(3)
    expect(page.get_by_role("columnheader", name="time")).to_contain_text("Make it a single value")
    page.get_by_label("One record for each").select_option("date")
    expect(page.locator("#count")).to_have_text("4 of 4 rows read · 9 records")
    expect(page.locator('#result td[data-field="time"]').nth(2)).to_have_text("20:15")

    save_new(page, "Performances")
    expect(page.locator(".records tbody tr")).to_have_count(9)
