from playwright.sync_api import expect

from tests.support.api import Api, events
from tests.support.browsing import add_address, press


def test_the_further_pages_of_data_are_proposed_and_taken_with_one_click(new_page, account, server):
    items = events(11)
    api = Api(server, lambda asked: {"total": 11, "events": items[int(asked["offset"]) :][:4]})
    page = new_page(storage_state=account[1])
    page.goto(account[0])
    add_address(page, f"{api.url}?offset=0")
    expect(page.locator("#paging")).to_contain_text("The source has 11 records, and gives 4 at a time.")
    press(page.locator("#rows .row").first, "Take all suggestions")
    press(page, "Also read the further pages")
    expect(page.locator("#paging input")).to_have_value("10")
    press(page, "Test run")
    expect(page.get_by_role("cell", name=items[-1]["title"])).to_be_visible()
