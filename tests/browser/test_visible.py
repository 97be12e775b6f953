"""The marking frame shows what the engine reads, and marks land on it."""

from playwright.sync_api import expect

from tests.support.browsing import add_address, mark_in_frame, wait_for_frame
from tests.support.venue import HTML

CARD = """<li><h3>{name} <span class="badge d-none">Sold out</span></h3><p class=price>{price}</p>
    <p><a href="/cdn-cgi/l/email-protection" data-cfemail="{code}">[email&#160;protected]</a> answers questions</p>
    <div class=accordion-body style="display:none">{place}</div></li>"""
OFFERS = [
    ("Pottery", "€24<sup>95</sup>", "ann.marie.lindqvist@studio.example.org", "North Studio"),
    ("Weaving", "<del>€30<sup>00</sup></del> €18<sup>50</sup>", "bo@example.org", "Old Mill"),
    ("Printing", "€9<sup>00</sup>", "press@example.org", "The Annex"),
]


def masked(address):
    return bytes([42, *(byte ^ 42 for byte in address.encode())]).hex()


def test_a_page_is_marked_as_it_is_seen(new_page, account, server):
    cards = [CARD.format(name=name, price=price, code=masked(mail), place=place) for name, price, mail, place in OFFERS]
    page = new_page(storage_state=account[1])
    page.goto(account[0])
    add_address(page, server.serve("/courses", f"<!doctype html><meta charset=utf-8><ul>{''.join(cards)}</ul>", HTML))
    wait_for_frame(page)
    frame = page.frame_locator("iframe")
    expect(frame.get_by_text("Sold out").first).to_be_hidden()

    mark_in_frame(page, title="Pottery", price="€24", contact=OFFERS[0][2], location="North Studio")
    cells = page.locator("#result tbody tr").nth(1).locator("td")
    expect(cells).to_contain_text(["Weaving", "€18.50", "bo@example.org", "Old Mill"])
    guess = page.locator('#overlay .guess[data-field="contact"]').first.bounding_box()
    assert abs(guess["width"] - frame.get_by_text("bo@example.org").bounding_box()["width"]) < 8
