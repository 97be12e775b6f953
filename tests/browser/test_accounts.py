import requests
from playwright.sync_api import expect

from tests.support.browsing import PASSWORD, press


def test_a_person_is_invited_makes_a_token_and_loses_both_when_removed(new_page, account):
    address, cookies = account
    admin, guest = new_page(storage_state=cookies), new_page()
    admin.goto(f"{address}/settings")
    admin.get_by_role("link", name="People").click()
    admin.get_by_label("Who is it for?").fill("the night desk")
    press(admin, "Make an invitation link")

    guest.goto(admin.get_by_label("New link").input_value())
    guest.get_by_label("Username").fill("night")
    guest.get_by_label("Password", exact=True).fill(PASSWORD)
    guest.get_by_label("Password again").fill(PASSWORD)
    press(guest, "Create account")
    guest.get_by_role("link", name="Settings").click()
    guest.get_by_role("link", name="API", exact=True).click()
    guest.get_by_label("Which program is it for?").fill("web site")
    press(guest, "Make a token")
    headers = {"Authorization": f"Bearer {guest.get_by_label('New token').input_value()}"}
    assert requests.get(f"{address}/api/crawlers", headers=headers).json() == {"crawlers": [], "next": None}
    guest.get_by_role("link", name="The API reference").click()
    expect(guest.get_by_role("heading", name="Run a crawler now")).to_be_visible()

    admin.get_by_role("link", name="People").click()
    press(admin, "Remove night")
    expect(admin.get_by_text("The API token")).to_be_visible()
    press(admin, "Remove")
    expect(admin.get_by_text("night is removed.")).to_be_visible()
    guest.reload()
    expect(guest.get_by_role("heading", name="Sign in")).to_be_visible()
    assert requests.get(f"{address}/api/crawlers", headers=headers).status_code == 401
