"""From a pasted address to a table, and from the table to XML."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import choose, choose_for_column, drag_in_frame, press, settle, wait_for_frame
from tests.support.crawlers import valid_xml
from tests.support.feeds import ACTS, AGENDA, Feed

CONCERTS = [
    ("16 January 2027", "Kestrel", "Ada Quill", "A-101"),
    ("23 January 2027", "Copper Wire", "Ben Marsh", "A-102"),
    ("30 January 2027", "The Night Ferry", "Cleo Vance", "B-230"),
    ("6 February 2027", "Static Bloom", "Dev Okoro", "B-231"),
    ("13 February 2027", "Paper Moons", "Eli Strand", "C-007"),
    ("20 February 2027", "Brass Union", "Fay Lindqvist", "C-018"),
]
STAFF = [("Ida Holm", "Director"), ("Jon Reyes", "Technician"), ("Kim Adler", "Cashier"), ("Lou Tanner", "Usher")]


@pytest.fixture
def paste(new_page, account):
    def open_table(url, **options):
        page = new_page(storage_state=account[1], **options)
        page.goto(account[0])
        page.get_by_label("Paste an address").click()
        page.keyboard.insert_text(url)
        page.keyboard.press("Enter")
        expect(page.locator("#result td").first).to_be_visible()
        return page

    return open_table


def column(page, name):
    return page.locator(f'#result td[data-field="{name}"]')


def field_with(page, text):
    return page.locator("#result").get_by_role("cell", name=text, exact=True).get_attribute("data-field")


def download_xml(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download XML").click()
    return valid_xml(download.value.path().read_bytes())


def test_a_pasted_address_gives_right_xml_in_three_clicks(paste, server):
    page = paste(Feed(server, [*AGENDA, "20 Feb 2027 22:00 - Static Bloom - Garden Stage"]).url)
    expect(column(page, "title")).to_have_text([*ACTS, "Static Bloom"])
    press(page, "Save")
    tree = download_xml(page)

    assert tree.xpath("//field[@name='title']/text()") == [*ACTS, "Static Bloom"]
    assert {field.get("name"): field.get("value", field.text) for field in tree[1]} == {
        "title": "Copper Wire",
        "date": "2027-01-23",
        "time": "21:00",
        "location": "Cellar",
    }


def test_a_wrong_suggestion_is_corrected(paste, server):
    concerts = "".join(
        f"<li><time>{day}</time> <h3>{act}</h3> <p>{host}</p> <span>{code}</span></li>"
        for day, act, host, code in CONCERTS
    )
    staff = "".join(f"<li><b>{name}</b> <i>{job}</i></li>" for name, job in STAFF)
    source = f"<!doctype html><main><h2>Concerts</h2><ul>{concerts}</ul><h2>Our staff</h2><ol>{staff}</ol></main>"
    page = paste(server.serve("/season", source, "text/html"))
    wait_for_frame(page)
    acts = [act for _, act, _, _ in CONCERTS]

    press(page, "Another list")
    page.get_by_role("button", name="Our staff").click()
    expect(page.locator("#count")).to_have_text("4 of 4 rows read")
    press(page, "Start clean")
    expect(page.locator("#result")).to_be_hidden()
    press(page, "Suggest a table")
    expect(column(page, "title")).to_have_text(acts)

    press(page, f"Remove the field {field_with(page, 'A-101')}")
    expect(page.locator("#result")).not_to_contain_text("A-101")
    press(page, f"Rename {field_with(page, 'Ada Quill')}")
    page.keyboard.type("host\n")
    expect(column(page, "host").first).to_have_text("Ada Quill")

    # Only the host's first name is wanted.
    drag_in_frame(page, "Cleo")
    expect(page.locator("#result td.active")).to_have_text("Cleo Vance")
    choose(page, "host")
    expect(column(page, "host")).to_have_text(["Ada", "Ben", "Cleo", "Dev", "Eli", "Fay"])
    choose_for_column(page, "title", "Move right")
    expect(page.locator("#result td").first).to_have_attribute("data-field", "date")

    page.keyboard.press("Control+s")
    tree = download_xml(page)
    assert tree.xpath("//field[@name='title']/text()") == acts
    assert {field.get("name"): field.get("value", field.text) for field in tree[3]} == {
        "title": "Static Bloom",
        "date": "2027-02-06",
        "host": "Dev",
    }


def test_a_long_table_draws_what_is_in_view_finds_odd_values_and_keeps_its_height(paste, server):
    titles = [f"Act {chr(65 + number % 26)}{chr(97 + number // 26)}" for number in range(150)]
    titles[140] = "An act whose name goes on and on and is much longer than any other"
    page = paste(Feed(server, titles).url)
    assert page.locator("#result tbody tr").count() < 60
    press(page, "Find 1 odd value of title")
    expect(page.locator("#result td.active")).to_have_text(titles[140])
    expect(page.locator("#cell-bar")).to_contain_text("much longer than the rest")
    expect(page.locator('#rows [data-row="140"]')).to_be_in_viewport()

    page.get_by_role("separator", name="Height of the table").press("ArrowDown")
    height = page.locator("#result").bounding_box()["height"]
    page.reload()
    settle(page)
    expect(page.get_by_role("separator", name="Height of the table")).to_have_attribute("aria-valuenow", "47")
    assert page.locator("#result").bounding_box()["height"] == height
