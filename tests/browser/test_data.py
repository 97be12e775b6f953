"""Sources of data on the screens: marking their values, taking their further pages, and pasting their requests."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.support import box_office
from tests.support.api import Api, events
from tests.support.browsing import add_address, create_account, follow, locate, mark, press, save_new, settle
from tests.support.crawlers import valid_xml
from tests.support.feeds import ACTS, AGENDA, Feed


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

    press(page, "Another list")
    press(page, "Mark Halls instead")
    expect(page.locator("#count")).to_have_text("2 of 2 rows read")
    press(page, "Undo")
    expect(page.locator("#count")).to_have_text("4 of 4 rows read")

    press(page, "Rename slug")
    page.keyboard.type("code\n")
    expect(page.locator("#result").get_by_role("columnheader", name="code")).to_be_visible()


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


def test_a_command_of_several_lines_is_pasted_and_its_month_moves(new_page, account, server):
    address, cookies = account
    page = new_page(storage_state=cookies, permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"{address}/add")
    lines = [
        f"curl '{Feed(server, AGENDA).url}'",
        "-H 'X-Key: k7Qx91mZr4'",
        f"--data-raw 'in={datetime.now(UTC):%Y-%m}'",
    ]
    page.evaluate("(text) => navigator.clipboard.writeText(text)", " \\\n  ".join(lines))
    page.get_by_label("Address").press("ControlOrMeta+V")
    press(page, "Continue")
    with page.expect_navigation():
        press(page, "Move with the calendar")
    with page.expect_navigation():
        press(page, "Save")
    follow(page.get_by_label("This crawler"), "Settings")
    page.get_by_text("How it is asked for: POST, with headers, 3 months").click()
    expect(page.get_by_label("What is sent")).to_have_value("in={year}-{month}")
    expect(page.get_by_label("Headers and cookies")).to_have_value("X-Key: ••••••••")
    assert server.requests[-1].headers["X-Key"] == "k7Qx91mZr4"
