"""A reader at the answering screen, with the keyboard, the mouse and a bad connection."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PASSWORD, create_account, drag, locate, press
from tests.support.feeds import Feed
from tests.support.questioning import add_question, invite_reader, join

STORY = "The river 🌊 rose overnight. Two people were hurt in Kelby. The road is closed."
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


@pytest.fixture
def invitation(installation, new_page, server):
    items = [{"guid": str(number), "title": f"Flood {number}", "description": STORY} for number in range(4)]
    installation.add(name="Courier", url=Feed(server, items).url, tags=["town"])
    installation.add(name="Floods", kind="collection", tags=["town"], merge=False)
    with installation.start("web", "--port", "0") as web:
        owner = new_page()
        create_account(owner, web.first_account_link)
        add_question(owner, f"{web.address}/collections/1/questions", "Was anyone hurt?", "yes_or_no")
        further = f"{web.address}/studies/1/questions/new"
        add_question(owner, further, "How many?", "number", after="Was anyone hurt?")
        add_question(owner, further, "In which month?", "choice", MONTHS.split())
        add_question(owner, further, "In which town?", "passage")
        yield invite_reader(owner, web.address, "ann")


def hit(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def go_on(page, keys):
    with page.expect_navigation():
        hit(page, keys)
    expect(page.locator(".asked.current")).to_be_focused()


def stored(installation):
    """Give each finished story's answers in order, with a passage as its words."""
    rows = installation.sql(
        "SELECT CAST(answers AS text), text FROM webapp_assignment JOIN webapp_studystory story ON story.id = story_id"
        " WHERE finished_at IS NOT NULL ORDER BY finished_at"
    )
    return [
        [text[slice(*answer)] if isinstance(answer, list) else answer for answer in json.loads(answers).values()]
        for answers, text in rows
    ]


def test_a_reader_answers_by_keyboard_and_mouse_and_loses_nothing(installation, invitation, browser):
    # Its console has the failures that this test causes.
    page = browser.new_context().new_page()
    errors = []
    page.on("pageerror", errors.append)
    join(page, invitation, "ann")
    quote = page.locator("blockquote")
    go_on(page, "Enter")

    expect(page.get_by_label("How many?", exact=True).last).to_be_hidden()
    hit(page, "y s i x Enter")
    expect(page.get_by_text("“How many?” needs a number")).to_be_visible()
    hit(page, "Enter")
    page.get_by_placeholder("A number").fill("2")
    hit(page, "Enter 1 1 ArrowRight ArrowRight ArrowRight")
    expect(quote).to_have_text("Two people were hurt in Kelby.")
    hit(page, "w Shift+ArrowRight")
    page.reload()
    expect(quote).to_have_text("Two people")
    go_on(page, "Enter")
    go_on(page, "x Enter")

    page.route("**/keep", lambda route: route.abort())
    hit(page, "n 5 f k e l Enter")
    expect(page.get_by_text("not saved yet")).to_be_visible()
    page.unroute("**/keep")
    page.context.clear_cookies(name="fieldmark_session")
    hit(page, "Enter")
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Username").fill("ann")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(quote).to_have_text("Kelby")
    go_on(page, "Enter")

    story = page.locator(".story-text p").last
    drag(story, "rose over")
    expect(quote).to_be_empty()
    page.get_by_role("button", name="Use the selected words").click()
    expect(quote).to_have_text("rose over")
    page.mouse.click(*locate(story, "road")["first"])
    expect(quote).to_have_text("The road is closed.")
    drag(story, "in Kelby")
    with page.expect_navigation():
        hit(page, "Enter ? ? Enter")
    expect(page.get_by_text("You have read 4 stories")).to_be_visible()
    assert stored(installation) == [
        ["yes", "2", "Nov", "Two people"],
        ["no"],
        ["no", "May", "Kelby"],
        [None, None, "in Kelby"],
    ]
    assert errors == []
