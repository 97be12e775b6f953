import json

import pytest
from lxml import etree
from playwright.sync_api import expect

from tests.support.browsing import (
    add_address,
    choose,
    click_in_frame,
    create_account,
    mark,
    mark_in_frame,
    press,
    save_new,
    settle,
    wait_for_frame,
)
from tests.support.venue import CARD, HTML, SHOWS, Venue
from tests.support.venue import page as web_page

FIRST = {"title": "The Paper Lanterns", "date": "Sat 16 Jan 2027", "time": "20:30", "location": "Main Hall"}


@pytest.fixture
def open_page(new_page, account):
    def opened(url, **options):
        page = new_page(storage_state=account[1], **options)
        page.goto(account[0])
        add_address(page, url)
        wait_for_frame(page)
        return page

    return opened


def drawn(page, kind, field):
    return page.locator(f'#overlay .{kind}[data-field="{field}"]').evaluate_all(
        "all => all.map(one => one.dataset.text)"
    )


def table(page):
    return page.locator("#result tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.querySelectorAll('td')].map(c => c.firstChild?.data))"
    )


def test_a_page_is_marked_followed_and_opened_and_its_records_arrive_as_xml(new_page, installation, server):
    venue = Venue(server, per_page=4)
    with installation.start("up", "--port", "0") as up:
        page = new_page()
        create_account(page, up.first_account_link)
        add_address(page, venue.url)
        expect(page.locator("#count")).to_contain_text("The outlined list has 4 rows")
        page.get_by_role("separator", name="Height of the table").press("Home")
        mark_in_frame(page, **FIRST)
        expect(page.locator("#count")).to_have_text("4 of 4 rows read")
        assert drawn(page, "guess", "title") == [show[2] for show in SHOWS[1:4]]

        press(page, "Also read the pages after “Next ›”")
        expect(page.locator("#paging")).to_contain_text("Follows “Next ›”")
        press(page, "Mark more fields on a record's own page")
        expect(page.get_by_role("link", name="Page: The Venue")).to_be_visible()
        wait_for_frame(page)
        mark_in_frame(page, price="€18")
        save_new(page, "venue")

        expect(page.get_by_role("cell", name="€21")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download XML").click()
        records = etree.parse(download.value.path()).findall("record")
    found = [
        [record.findtext(f"field[@name='{name}']") for name in ("date", "time", "title", "location", "price")]
        for record in records
    ]
    assert found == [list(show) for show in SHOWS]
    assert records[0].get("link") == server.url("/show/thepaperlanterns")


def test_one_click_takes_a_whole_element_and_a_guess_can_be_corrected(open_page, server):
    page = open_page(Venue(server).url, viewport={"width": 1280, "height": 1400})
    click_in_frame(page, "Lanterns")
    choose(page, "title")
    assert drawn(page, "mark", "title") == ["The Paper Lanterns"]
    click_in_frame(page, "Copper")
    settle(page)
    page.get_by_role("button", name="End earlier").click()
    settle(page)
    assert drawn(page, "mark", "title") == ["The Paper Lanterns", "Copper & Tin"]


def test_a_heading_marked_last_joins_the_record_and_governs_the_rows_below_it(open_page, server):
    days = "<h2>Monday 1 March</h2><ul><li>Judo<li>Chess club</ul><h2>Tuesday 2 March</h2><ul><li>Pottery</ul>"
    page = open_page(server.serve("/", web_page(days), HTML))
    mark_in_frame(page, title="Judo", date="Monday 1 March")
    assert table(page) == [["Monday 1 March", "Judo"], ["Monday 1 March", "Chess club"], ["Tuesday 2 March", "Pottery"]]


def test_a_false_row_is_dismissed_and_brought_back(open_page, server):
    page = open_page(Venue(server).url)
    mark_in_frame(page, **FIRST)
    click_in_frame(page, "doors", within="Open Stage")
    page.keyboard.press("Escape")
    press(page, "Not a record")
    expect(page.locator("#count")).to_have_text("6 of 6 rows read · 1 not a record")
    page.get_by_text("1 row left out as not a record").click()
    page.locator("#dismissed").get_by_role("button", name="It is a record").click()
    expect(page.locator("#count")).to_have_text("7 of 7 rows read")


def test_text_that_styles_hide_is_marked_in_the_plain_view(open_page, server):
    venue = Venue(server)
    venue.show(SHOWS, card=CARD.replace('class="where"', 'class="where" style="display: none"'))
    page = open_page(venue.url)
    page.get_by_label("Plain text").check()
    mark(page.locator("#plain-page .text"), title="The Paper Lanterns", location="Main Hall")
    assert table(page) == [[show[2], show[3]] for show in SHOWS]


def test_a_page_is_marked_by_keyboard_alone(open_page, server):
    page = open_page(Venue(server).url)
    page.locator("iframe").focus()
    for key in (
        "Tab",
        "ArrowRight",
        "Shift+ArrowRight",
        "Shift+ArrowRight",
        "1",
        "ArrowDown",
        "ArrowDown",
        "Shift+ArrowRight",
        "4",
    ):
        page.keyboard.press(key)
        settle(page)
    assert table(page) == [[show[2], show[3]] for show in SHOWS]


def test_the_link_to_the_next_page_can_be_chosen_by_clicking_it(open_page, server):
    venue = Venue(server)
    venue.show(SHOWS, around='<ul>{}</ul><a href="/agenda/2">What else is on</a>')
    page = open_page(venue.url)
    press(page, "Choose the link to the next page")
    click_in_frame(page, "What else")
    expect(page.locator("#paging")).to_contain_text("Follows “What else is on”")


def test_schema_org_records_are_offered_without_marking(open_page, server):
    events = [{"@type": "Event", "name": name, "startDate": "2027-03-01T20:00"} for name in ("Judo", "Chess")]
    script = f'<script type="application/ld+json">{json.dumps(events)}</script><p>Loading the calendar</p>'
    page = open_page(server.serve("/", web_page(script), HTML))
    expect(page.locator("#count")).to_contain_text("2 records found without marking")
    save_new(page, "described")
    expect(page.get_by_role("cell", name="Chess")).to_be_visible()


def test_the_screen_asks_at_the_mark_when_it_cannot_tell_the_record(open_page, server):
    rows = "".join(
        f"<tr class=top><td>{title}<td>{hall}<tr class=more><td>{teacher}<td>Book"
        for title, hall, teacher in (("Judo", "Gym", "Kim"), ("Chess", "Attic", "Lee"), ("Yoga", "Roof", "Sam"))
    )
    page = open_page(server.serve("/", web_page(f"<table>{rows}</table>"), HTML))
    mark_in_frame(page, title="Judo", location="Gym", teacher="Kim")
    expect(page.locator("#menu")).to_contain_text("Is this part of the same record as “Judo”?")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("3 of 3 rows read")
    assert table(page)[2] == ["Yoga", "Roof", "Sam"]
