"""The researcher's whole job: follow a paper, find its stories on one subject, and have two people read them."""

import requests
from playwright.sync_api import expect

from tests.support.browsing import create_account, follow, press
from tests.support.crawlers import valid_xml
from tests.support.news import Newspaper, text_of, title_of
from tests.support.questioning import add_question, invite_reader, join

EASTBY, WESTON, FLOWER_SHOW = 4, 11, 19
LEADS = {
    EASTBY: "The flood broke the dyke at Eastby, where the river is still rising. Two people were hurt in the flood.",
    WESTON: "Sandbags held the flood at Weston, with the river a foot below the dyke. The flood is now going down.",
    FLOWER_SHOW: "A flood of entries has reached the flower show on the river dyke. Its chair welcomes the flood.",
}
# The keys for: Was anyone hurt? How many? In which town? And "x" for a story that is not about the subject.
FIRST_READERS_KEYS = {EASTBY: "y 2 Enter 1", WESTON: "n 2", FLOWER_SHOW: "x"}
SECOND_READERS_KEYS = {EASTBY: "y 2 Enter 1", WESTON: "n 1", FLOWER_SHOW: "x"}


class FloodedPaper(Newspaper):
    def story(self, number):
        first_paragraph = text_of(number)[0]
        return super().story(number).replace(first_paragraph, f"{LEADS.get(number, '')} {first_paragraph}")


def read_all(page, keys):
    by_title = {title_of(number): its_keys for number, its_keys in keys.items()}
    press(page, "Start reading")
    while by_title:
        expect(page.locator(".asked.current")).to_be_focused()
        title = page.get_by_role("article").get_by_role("heading").inner_text()
        with page.expect_navigation():
            for key in [*by_title.pop(title).split(), "Enter"]:
                page.keyboard.press(key)
    expect(page.get_by_text("You have read 3 stories")).to_be_visible()


def answers_at(address):
    """Give each story's answers by its title."""
    found = {}
    for record in valid_xml(requests.get(address, timeout=30).content).iter("record"):
        fields = {field.get("name"): field.text for field in record.iter("field")}
        found[fields["title"]] = [text for name, text in fields.items() if name not in ("title", "date", "text")]
    return found


def test_two_readers_answer_questions_about_a_papers_stories_on_one_subject(installation, new_page, server):
    paper = FloodedPaper(server, 30)
    with installation.start("up", "--port", "0") as up:
        owner = new_page()
        create_account(owner, up.first_account_link)
        follow(owner, "Add a crawler")
        owner.get_by_label("Address").fill(paper.url)
        owner.get_by_label("A news site:").check()
        press(owner, "Continue")
        expect(owner.get_by_role("link", name="Stories 30")).to_be_visible()

        follow(owner, "Topics")
        owner.get_by_label("Name").fill("Floods")
        owner.get_by_label("Words to start from").fill("flood, dyke")
        owner.get_by_label("Only stories with").fill("flood")
        press(owner, "Make the topic")
        follow(owner, "Export", exact=True)
        xml_address = owner.locator("input[value$='.xml']").input_value()
        assert answers_at(xml_address) == {title_of(number): [] for number in LEADS}

        follow(owner, "Questions", exact=True)
        add_question(owner, owner.url, "Was anyone hurt?", "yes_or_no")
        further = f"{up.address}/studies/1/questions/new"
        add_question(owner, further, "How many?", "number", after="Was anyone hurt?")
        add_question(owner, further, "In which town?", "choice", ["Eastby", "Weston"])
        for name, keys in (("first", FIRST_READERS_KEYS), ("second", SECOND_READERS_KEYS)):
            reader = new_page()
            join(reader, invite_reader(owner, up.address, name), name)
            read_all(reader, keys)
        assert answers_at(xml_address) == {title_of(EASTBY): ["yes", "2", "Eastby"], title_of(WESTON): ["no"]}

        owner.goto(f"{up.address}/studies/1")
        follow(owner, "Disagreements 1")
        follow(owner, "Settle them")
        expect(owner.get_by_role("heading", name=title_of(WESTON))).to_be_visible()
        with owner.expect_navigation():
            owner.keyboard.press("2")
        assert answers_at(xml_address) == {title_of(EASTBY): ["yes", "2", "Eastby"], title_of(WESTON): ["no", "Weston"]}

        follow(owner, "Results")
        expect(owner.get_by_role("figure").last).to_contain_text("Settled for 2 stories.")
        bar = owner.locator(".plot li:has(svg)").first
        column, part = bar.bounding_box(), bar.locator("svg").first.bounding_box()
        assert abs(part["y"] + part["height"] - column["y"] - column["height"]) < 2, "bars stand on the axis"
