from playwright.sync_api import expect

from tests.support.browsing import press


def test_a_time_zone_is_found_by_its_country_or_taken_from_the_browser(new_page, account):
    address, cookies = account
    page = new_page(storage_state=cookies, timezone_id="America/Lima")
    page.goto(f"{address}/settings")
    field = page.get_by_label("Time zone")

    field.fill("austral")
    expect(page.get_by_role("option", selected=True)).to_contain_text("Sydney")
    page.get_by_role("option", name="Perth").click()
    expect(field).to_have_value("Australia/Perth")

    field.fill("new zeal")
    expect(page.get_by_role("option", selected=True)).to_contain_text("Auckland")
    field.press("ArrowDown")
    field.press("Enter")
    expect(field).to_have_value("Pacific/Chatham")

    press(page, "Use this browser's: America/Lima")
    press(page, "Save")
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    expect(field).to_have_value("America/Lima")
    expect(page.get_by_role("button", name="Use this browser's")).to_be_hidden()
