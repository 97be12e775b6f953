"""Taking links, icons and hidden values as fields, by mouse."""

from playwright.sync_api import expect

from tests.support import council
from tests.support.browsing import (
    add_address,
    choose,
    click_in_frame,
    follow,
    locate,
    mark,
    mark_in_frame,
    part,
    press,
    save_new,
    settle,
    wait_for_frame,
)
from tests.support.council import HTML, MEETINGS
from tests.support.crawlers import valid_xml


def open_source(new_page, account, url, **options):
    page = new_page(storage_state=account[1], **options)
    page.goto(account[0])
    add_address(page, url)
    return page


def addresses(page, field):
    return page.locator(f'#result td[data-field="{field}"]').evaluate_all(
        "cells => cells.map(cell => cell.querySelector('a')?.href ?? null)"
    )


def click_element(page, selector, number=0):
    """Clicks an element of the framed page that may have no words."""
    middle = """([selector, number]) => {
      const frame = document.querySelector("iframe");
      const [outer, box] = [frame, frame.contentDocument.querySelectorAll(selector)[number]].map(
        (element) => element.getBoundingClientRect());
      return [outer.left + box.left + box.width / 2, outer.top + box.top + box.height / 2];
    }"""
    page.mouse.click(*page.evaluate(middle, [selector, number]))


def test_a_councils_meetings_with_two_documents_and_a_rule_arrive_as_xml(new_page, account, server):
    server.serve("/meetings", council.table(), HTML)
    page = open_source(new_page, account, server.url("/meetings"))
    wait_for_frame(page)
    mark_in_frame(page, date="4 January 2027", title="Full Council")
    for words in ("Agenda", "Minutes"):
        click_in_frame(page, words, "Full Council")
        press(page, "Its address")
        press(page, f"New field “{words.lower()}”")
        settle(page)
    expect(page.locator('#overlay .mark[data-field="minutes"]')).to_have_count(1)
    expect(page.locator('#overlay .guess[data-field="agenda"]')).to_have_count(5)

    page.locator("#result").get_by_role("cell", name="Members' Workshop").dblclick()
    press(page, "Leave out records like this")
    expect(page.locator("#count")).to_contain_text("1 left out by rules")
    save_new(page, "Council")
    expect(page.get_by_role("link", name="Minutes", exact=True)).to_have_count(4)

    follow(page, "Export")
    tree = valid_xml(page.request.get(page.get_by_role("link", name="XML").first.evaluate("link => link.href")).body())
    kept = [meeting for meeting in MEETINGS if meeting.body != "Members' Workshop"]
    assert tree.xpath("record/field[@name='title']/text()") == [meeting.body for meeting in kept]
    links = [
        {field.get("name"): field.get("value") for field in record if field.get("type") == "link"} for record in tree
    ]
    assert [(one.get("agenda"), one.get("minutes")) for one in links] == council.documents(server.url(""), kept)


def test_an_icon_and_a_hidden_value_become_fields_and_the_icon_the_own_page(new_page, account, server):
    cards = council.cards()
    for number, meeting in enumerate(MEETINGS):
        cards = cards.replace(f'"><h3>{meeting.body}', f'" data-room="Room {number}"><h3>{meeting.body}')
    server.serve("/meetings", cards, HTML)
    page = open_source(new_page, account, server.url("/meetings"))
    wait_for_frame(page)
    # The icons' font has not come, and nothing is marked yet.
    click_element(page, "li a", 1)
    choose(page, "agenda")
    mark_in_frame(page, title="Full Council")
    agendas = [agenda for agenda, _ in council.documents(server.url(""))]
    assert addresses(page, "agenda") == agendas

    click_in_frame(page, "Planning Committee")
    settle(page)
    page.get_by_text("Hidden values here", exact=True).click()
    press(page, "data-room Room 1")
    press(page, "New field “room”")
    expect(page.locator('#result td[data-field="room"]')).to_have_text([f"Room {number}" for number in range(8)])

    page.get_by_label("A record's own page is").select_option("agenda")
    expect(page.get_by_role("button", name="Mark more fields on a record's own page")).to_be_visible()
    click_element(page, "li a", 1)
    press(page, "Remove this mark")
    settle(page)
    assert addresses(page, "agenda")[0] is None


def test_a_link_in_a_feeds_description_becomes_a_field(new_page, account, server):
    server.serve("/feed", council.feed(), "application/rss+xml")
    page = open_source(new_page, account, server.url("/feed"))
    mark(part(page, 0), title="Full Council")
    page.mouse.click(*locate(part(page, 0, "summary"), "Agenda")["first"])
    press(page, "Its address")
    press(page, "New field “agenda”")
    settle(page)
    assert addresses(page, "agenda") == [agenda for agenda, _ in council.documents(server.url(""))]
    expect(page.locator('[data-row="0"] .taken .mark')).to_contain_text("4101.pdf")
