"""What the marking screen shows of a row's own fields, of a newer field and of a row in a new layout."""

import json

from playwright.sync_api import expect

from tests.crawlers.pages.test_strays import BOX, FIRST, GALA
from tests.crawlers.pages.test_strays import page as listing
from tests.support.browsing import add_address, mark, mark_in_frame, part, press, row, save_new, shown, wait_for_frame
from tests.support.feeds import ACTS


def open_page(new_page, account, url):
    page = new_page(storage_state=account[1])
    page.goto(account[0])
    add_address(page, url)
    wait_for_frame(page)
    return page


def field(page, name):
    return page.get_by_role("columnheader", name=name, exact=True)


def test_a_feeds_title_is_shown_removed_and_brought_back(marking):
    page = marking([{"title": act, "description": f"On {day} Jan 2027"} for day, act in enumerate(ACTS, 10)])
    mark(part(page, 0, "summary"), date="10 Jan 2027")
    expect(field(page, "title")).to_contain_text("from the source")
    expect(page.locator("#result")).to_contain_text(ACTS[1])
    press(page, "Remove the field title")
    expect(page.locator("#result")).not_to_contain_text(ACTS[1])
    press(page, "Add a field")
    press(page, "Keep the source's title")
    expect(page.locator("#result")).to_contain_text(ACTS[1])


def test_a_newer_field_is_guessed_in_earlier_rows_and_counted(marking):
    page = marking(["Kestrel on 28 May 2027", *(f"{act} on 2 Apr 2027, doors 19:30" for act in ACTS)])
    mark(part(page, 0), title="Kestrel", date="28 May 2027")
    mark(part(page, 1), title=ACTS[0], date="2 Apr 2027")
    mark(part(page, 2), time="19:30")
    assert shown(row(page, 1), "guess") == {"time": "19:30"}
    expect(field(page, "time")).to_contain_text("4 of 5")
    press(row(page, 0), "It has no time")
    expect(row(page, 0)).not_to_contain_text("no time")
    save_new(page, "tour")
    expect(page.get_by_role("columnheader").filter(has_text="time")).to_contain_text("time 4 of 5")


def test_a_featured_row_is_not_read_until_it_is_marked(new_page, account, server):
    page = open_page(new_page, account, server.serve("/", listing("cards", BOX).page.source, "text/html"))
    mark_in_frame(page, **FIRST["marks"])
    expect(page.locator("#count")).to_have_text("5 of 6 rows read · 1 not read")
    mark_in_frame(page, "Winter Gala", **GALA["marks"])
    expect(page.locator("#count")).to_have_text("6 of 6 rows read")


def test_a_field_marked_on_a_page_joins_the_records_that_it_describes(new_page, account, server):
    events = [{"@type": "Event", "name": act, "startDate": f"2099-01-1{n}T20:00"} for n, act in enumerate(ACTS)]
    cards = "".join(f'<li><h3>{act}</h3><p class="room">Room {n}</p></li>' for n, act in enumerate(ACTS[:3]))
    source = f'<!doctype html><script type="application/ld+json">{json.dumps(events)}</script><ul>{cards}</ul>'
    page = open_page(new_page, account, server.serve("/", source, "text/html"))
    mark_in_frame(page, location="Room 1")
    expect(page.locator("#count")).to_have_text("4 of 4 rows read")
    expect(field(page, "location")).to_contain_text("3 of 4")
    expect(page.locator("#result tbody tr").nth(2)).to_contain_text([f"{ACTS[2]}2099-01-1212 Jan 209920:00Room 2"])
