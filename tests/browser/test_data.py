from playwright.sync_api import expect

from tests.support import box_office
from tests.support.browsing import add_address, create_account, locate, mark, press, save_new, settle
from tests.support.crawlers import valid_xml
from tests.support.feeds import ACTS


def value(page, part):
    return page.locator("#rows .row").first.locator(f'[data-part="{part}"]')


def test_a_json_answer_is_marked_by_mouse_and_the_crawler_process_follows_it(new_page, installation, server):
    with installation.start("up", "--port", "0") as up:
        page = new_page(timezone_id="Europe/Amsterdam")
        create_account(page, up.first_account_link)
        add_address(page, box_office.serve(server))
        first = page.locator("#rows .row").first
        expect(first.locator(".part > bdi").first).to_have_text("Event name")
        expect(first).to_contain_text("Jan 2027, 20:30")
        expect(value(page, "slug")).to_have_count(0)

        press(first, "Take all suggestions")
        expect(page.locator("#count")).to_have_text("4 of 4 rows read")
        press(first, "Take Genres label as a list")
        settle(page)
        mark(value(page, "note"), doors=value(page, "note").inner_text().split()[3].rstrip(","))

        page.mouse.click(*locate(value(page, "note"), "bar")["first"])
        expect(page.locator("#spoken")).to_have_text("with a bar")
        page.keyboard.press("Escape")

        press(page, "Build an address from a value…")
        page.get_by_label("The address of one record").fill(server.url("/show/copper-wire"))
        expect(page.get_by_role("dialog").get_by_text("4 of 4 records get an address")).to_be_visible()
        press(page, "Add the field")
        expect(value(page, "slug")).to_be_visible()
        save_new(page, "Shows")

        box_office.serve(server, [*ACTS, "Static Bloom"])
        press(page, "Run now")
        expect(page.get_by_role("cell", name="Static Bloom")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download XML").click()
        tree = valid_xml(download.value.path().read_bytes())
    assert tree.xpath("//field[@name='title']/text()") == [*ACTS, "Static Bloom"]
    [last] = tree.xpath("record[last()]")
    assert last.get("link") == server.url("/show/static-bloom")
    assert last.xpath("field[@name='starts at']/@value") == ["2027-02-13T20:30+01:00"]
    assert last.xpath("field[@name='doors']/@value") == ["19:14"]
    assert last.xpath("field[@name='genres label']/text()") == ["Jazz", "Soul"]


def test_keys_take_a_folded_value_and_undo_brings_back_the_list_with_its_marks(new_page, account, server):
    address, cookies = account
    page = new_page(storage_state=cookies)
    page.goto(address)
    add_address(page, box_office.serve(server))
    value(page, "eventName").focus()
    page.keyboard.type("/slug")
    for key in ("ArrowDown", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#result").get_by_role("cell", name="copper-wire")).to_be_visible()
    expect(value(page, "slug")).to_be_focused()

    page.get_by_text("Choose another list").click()
    press(page, "Mark Halls instead")
    expect(page.locator("#count")).to_have_text("2 rows, none marked yet")
    press(page, "Undo")
    expect(page.locator("#count")).to_have_text("4 of 4 rows read")

    press(page, "Rename slug")
    page.keyboard.type("code\n")
    expect(page.locator("#result").get_by_role("columnheader", name="code")).to_be_visible()
