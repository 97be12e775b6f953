"""The owner writes a choice, and settles a story with the keyboard and the mouse."""

import json

from playwright.sync_api import expect

from tests.support.browsing import create_account, drag, follow, press
from tests.support.feeds import Feed
from tests.support.questioning import add_question, invite_reader, join

STORY = "The river 🌊 rose overnight. Two people were hurt in Kelby. The road to Marsham is closed."
HIGHLIGHTED = "(name) => [...CSS.highlights.get(name)].map(String)"


def key(page, name):
    with page.expect_navigation():
        page.keyboard.press(name)


def test_questions_are_written_and_a_story_is_settled(installation, new_page, server):
    installation.add(name="Courier", url=Feed(server, [{"title": "Flood", "description": STORY}]).url, tags=["town"])
    installation.add(name="Floods", kind="collection", tags=["town"])
    with installation.start("web", "--port", "0") as web:
        page = new_page()
        create_account(page, web.first_account_link)
        add_question(page, f"{web.address}/collections/1/questions", "Was anyone hurt?", "yes_or_no")
        further = f"{web.address}/studies/1/questions/new"
        add_question(page, further, "How many?", "number", after="Was anyone hurt?")
        add_question(page, further, "In which town?", "passage")

        follow(page, "Add a question")
        page.get_by_label("Question", exact=True).fill("What was the cause?")
        expect(page.get_by_label("Field name")).to_have_attribute("placeholder", "cause")
        page.get_by_label("A choice", exact=True).check()
        page.get_by_label("Choice 1").press_sequentially("Rain")
        page.context.grant_permissions(["clipboard-write"])
        page.evaluate("lines => navigator.clipboard.writeText(lines)", "Hail\r\nTide\r\n")
        page.keyboard.press("Enter")
        page.keyboard.press("ControlOrMeta+V")
        page.get_by_label("Move this choice up").nth(2).click()
        page.get_by_label("Remove this choice").nth(2).click()
        press(page, "Save the question")
        [[stored]] = installation.sql("SELECT CAST(question_data AS text) FROM webapp_study")
        assert json.loads(stored)[-1]["choices"] == ["Rain", "Tide"]

        read_as_two_readers(page, new_page, web.address)
        follow(page, "Disagreements")
        follow(page, "Settle them")
        key(page, "y")
        page.keyboard.type("12")
        key(page, "Enter")
        assert [page.evaluate(HIGHLIGHTED, f"offered-{number}") for number in (0, 1)] == [["Kelby"], ["The road"]]
        key(page, "b")
        key(page, "u")
        drag(page.locator(".story-text p"), "Marsham")
        key(page, "Enter")
        key(page, "2")
        expect(page.get_by_text("Nothing to settle")).to_be_visible()
        follow(page, "See the settled stories")
        answers = "Was anyone hurt? Yes How many? 12 In which town? “Marsham” What was the cause? Tide"
        expect(page.get_by_role("cell", name=answers)).to_be_visible()


def read_as_two_readers(owner, new_page, site):
    for name, keys, passage, choice in (("ann", "y2\n", "Kelby", "1"), ("bob", "n", "The road", "2")):
        page = new_page()
        join(page, invite_reader(owner, site, name), name)
        press(page, "Start reading")
        page.keyboard.type(keys)
        drag(page.locator(".story-text p"), passage)
        page.keyboard.type(f"\n{choice}")
        key(page, "Enter")
    owner.goto(f"{site}/studies/1")
    expect(owner.get_by_role("row", name="Was anyone hurt?")).to_contain_text("Not reliable")
