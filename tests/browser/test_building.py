from playwright.sync_api import expect

from tests.support.browsing import create_account, follow, press
from tests.support.feeds import Feed
from tests.support.programme import EXAMPLES, TYPES, lines, season

SHOWS = season(6)


def test_building_keeps_what_is_typed_and_the_focus_whenever_answers_come(new_page, installation, server):
    for name in ("Café", "Radio"):
        url = Feed(server, lines(SHOWS), f"/{len(name)}").url
        installation.add(name=name, url=url, tags=["town"], examples=EXAMPLES, types=TYPES)
    with installation.start("web", "--port", "0") as web:
        page = new_page(viewport={"width": 1280, "height": 1400})
        create_account(page, web.first_account_link)
        follow(page, "Collections")
        follow(page, "New collection")
        page.get_by_label("Find a crawler").fill("cafe")
        expect(page.locator("#sources label:visible")).to_have_text(["Café6 records"])
        page.get_by_label("Find a crawler").fill("")
        expect(page.get_by_text("Tick a source to begin")).to_be_visible()

        # The answer to the tick draws the inputs again, and comes only after more has been typed.
        held = []
        page.route("**/collections/new", lambda route: held.append(route), times=1)
        with page.expect_request("**/collections/new"):
            page.get_by_label("town").check()
        words = page.get_by_label("Words")
        words.press_sequentially("-zzz")
        expect(page.get_by_text("Working out the result")).to_be_visible()
        held[0].continue_()
        expect(page.locator("#tally")).to_contain_text("12 records from 2 sources: 6 merged, 6 shown")
        expect(words).to_be_focused()
        page.keyboard.type("z")
        expect(words).to_have_value("-zzzz")

        heads = page.locator("#preview th")
        page.get_by_label("Name of the column title").fill("Act")
        page.get_by_role("button", name="Move title down").press("Enter")
        expect(heads).to_contain_text(["date", "Act", "time"])
        expect(page.get_by_role("button", name="Move title down")).to_be_focused()
        rows = page.locator(".column-row")
        rows.nth(2).locator(".grip").drag_to(rows.first, target_position={"x": 50, "y": 3})
        expect(heads).to_contain_text(["time", "date", "Act"])
        press(page, "Filter by a column")
        expect(page.get_by_role("combobox", name="Column", exact=True)).to_be_focused()
        page.get_by_role("combobox", name="Column", exact=True).select_option(label="Act")
        page.get_by_role("textbox", name="Is", exact=True).fill(SHOWS[0][2])
        expect(page.locator("#tally")).to_contain_text("5 filtered out, 6 merged, 1 shown")

        page.set_viewport_size({"width": 1280, "height": 500})
        page.locator("summary", has_text="Dates").click()
        opener = page.get_by_role("button", name="sources of time")
        opener.focus()
        place = opener.bounding_box()
        page.keyboard.press("Enter")
        expect(opener).to_have_attribute("aria-expanded", "true")
        expect(opener).to_be_focused()
        assert opener.bounding_box() == place
        press(page, "Save")
        expect(page.get_by_role("heading", name="Town agenda")).to_be_visible()
