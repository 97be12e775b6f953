"""Making rules by pointing at values, on the marking screen and from a saved crawler's records."""

from playwright.sync_api import expect

from tests.support.browsing import drag, follow, mark, part, press, save_new, settle
from tests.support.feeds import AGENDA, MARKS


def cell(page, text):
    return page.locator("#result, .records").get_by_role("cell", name=text, exact=True).first


def column(page, name):
    return page.locator(f'#result td[data-field="{name}"]')


def test_rules_are_made_by_pointing(marking):
    page = marking([*AGENDA, "20 Feb 2027 22:00 - Static Bloom (sold out) - Cellar"])
    mark(part(page, 0), **MARKS)
    press(page, "Add a status")
    expect(column(page, "title").last).to_have_text("Static Bloom")
    expect(column(page, "status").last).to_have_text("sold out")

    cell(page, "Foyer").click()
    press(page, "Make a rule…")
    press(page, "Leave out records like this")
    expect(page.locator("#rule-list li").last).to_contain_text(
        "Leave out records whose location is “Foyer”.Leaves out 1"
    )
    expect(page.locator("#count")).to_contain_text("1 left out by rules")

    drag(cell(page, "Main Hall"), "Main")
    press(page, "Replace this wording…")
    page.keyboard.type("Great")
    page.keyboard.press("Enter")
    expect(column(page, "location")).to_have_text(["Great Hall", "Cellar", "Great Hall", "Cellar"])
    page.get_by_text("1 row left out by rules").click()
    press(page, "Undo")
    expect(column(page, "location").first).to_have_text("Main Hall")

    save_new(page, "Ruled")
    cell(page, "Cellar").click()
    press(page, "Make a rule of this…")
    press(page, "Keep only these")
    settle(page)
    press(page, "Save…")
    expect(page.locator("#outlook")).to_contain_text("2 records will be withdrawn")
    page.locator("main button.primary").click()
    follow(page, "3 rows left out")
    expect(page.locator(".items li").first).to_contain_text("Keep only records whose location is “Cellar”.")
