"""A walk through every screen. Each stop yields its name while the browser shows it."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.support import archives, box_office
from tests.support.browsing import (
    add_address,
    click_through,
    create_account,
    drag,
    drag_in_frame,
    follow,
    mark,
    part,
    paste_address,
    press,
    start_clean,
    wait_for_frame,
)
from tests.support.feeds import AGENDA, MARKS, NOTICE, Feed
from tests.support.members import FORM
from tests.support.news import Newspaper, locked_story_page, story_page
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.questioning import add_question, invite_reader, join
from tests.support.venue import Venue

SHOWS = season(14)
LONG_NAME = "Stadsschouwburgprogrammeringsoverzicht-voor-het-hele-seizoen-2041"
TABLE_ROW = "<tr><td>{title}</td><td>{hall}</td><td>{date}</td><td>{time}</td></tr>"
LIST_TABS = ("/review", "/runs", "/patterns", "/versions", "/captures", "/share", "/settings", "/remove")
COLLECTION_TABS = ("/edit", "/questions", "/share", "/alerts", "/remove", "/review")
SITE_TABS = ("/report", "/pages", "/scope")
SETTINGS = ("/fields", "/alerts", "/people", "/password", "/api", "/storage")


def tour(page, installation, web, server):
    def visit(*paths):
        for path in paths:
            page.goto(web.address + path)
            yield path

    yield from _arriving(page, web, visit)
    _fill(installation, server)
    yield from visit("/", "/review", "/tags/1", "/sites", "/archives", "/api/docs", "/crawlers/3", "/crawlers/4")
    yield from visit(*(f"/crawlers/1{tab}" for tab in LIST_TABS), "/crawlers/2/versions/1", "/crawlers/3/trust")
    yield from visit("/crawlers/2/left-out")
    yield from visit(*(f"/crawlers/5{tab}" for tab in SITE_TABS), "/crawlers/5/point")
    yield from visit("/crawlers/5/pages?show=failed", "/crawlers/5")
    _follow(page, "in ward 7")
    yield "reading a story"
    yield from _collections(page, installation, server, visit)
    for stops in (_records, _marking, _many, _topics, _reading, _studies, _searching, _settings):
        yield from stops(page, server, visit)


def _fill(installation, server):
    """Crawlers 1 to 5: with held rows, repaired, in alarm, down, and a news site."""
    server.serve("/robots.txt", "User-agent: *\nDisallow: /closed")
    doubting, emptied, down = (Feed(server, lines(SHOWS[:8]), path) for path in ("/a", "/b", f"/{LONG_NAME}"))
    venue, paper = Venue(server, SHOWS[:8]), Newspaper(server, 9, extra='<a href="/gone">Gone</a>')
    for number in (1, 2):
        server.serve(paper.path(number), locked_story_page(number, paper.days[number]), "text/html")
    sources = {"Tram Shed": doubting, "The Venue": venue, "Emptied": emptied, LONG_NAME: down}
    rules = {"The Venue": [{"if": "title", "is": SHOWS[7][2], "then": "skip"}]}
    marks = {"examples": EXAMPLES, "types": TYPES}
    lists = [
        installation.define(name=name, url=source.url, tags=["music"], rules=rules.get(name, []), **marks)
        for name, source in sources.items()
    ]
    installation.output("add", *lists, installation.define(name="Courier", url=paper.url, kind="site"))
    doubting.items += [*lines(SHOWS[8:11], "{date} {time} - {title} - {hall} - Sold out"), NOTICE]
    venue.show(SHOWS, card=TABLE_ROW, around="<table>{}</table>")
    emptied.items = []
    down.fail(500)
    installation.run("run", "--all")
    installation.run("run", LONG_NAME)
    archive = archives.write_archive(
        installation.folder / "town.warc.gz",
        archives.response(server.url("/old"), story_page(0, paper.days[0].replace(year=2020, day=1)).encode()),
        archives.resource(server.url("/minutes.txt"), b"The council met."),
        archives.response(server.url("/undated"), b"", date="never"),
    )
    installation.run("archive", archive)
    installation.sql("UPDATE webapp_capture SET fetched_at = '2020-01-01 12:00:00' WHERE crawler_id = 5")


def _follow(page, name):
    click_through(page.get_by_role("main").get_by_role("link", name=name).first)


def _arriving(page, web, visit):
    yield from visit("/sign-in", web.first_account_link.removeprefix(web.address))
    create_account(page, web.first_account_link)
    yield "no crawlers"
    yield from visit("/add", "/search", "/topics", "/nowhere", "/captures/999/", "/join/expired")


def _collections(page, installation, server, visit):
    for name, place in (("Paper", "Harbour Church"), ("Radio", "Corn Exchange")):
        shows = [*lines(SHOWS[:3]), *lines(SHOWS[12:], f"{{date}} {{time}} - {{title}} - {place}")]
        feed = Feed(server, shows, f"/{name}")
        installation.add(name=name, url=feed.url, tags=["town"], examples=EXAMPLES, types=TYPES)
    installation.add(name="What's on", kind="collection", tags=["town"], upcoming=True, sort="date")
    yield from visit("/collections", "/collections/new", *(f"/collections/1{tab}" for tab in COLLECTION_TABS))
    page.keyboard.press("y")
    expect(page.locator("#undo")).to_be_visible()
    yield from visit("/collections/1/answers", "/collections/1?show=disagreeing")
    _follow(page, "sources")
    yield "a merged record"
    page.goto(page.url.partition("/collections")[0] + "/collections/new?tags=town")
    for summary in ("Dates", "Status", "Preferred sources"):
        page.locator("summary", has_text=summary).click()
    press(page, "Filter by a column")
    page.get_by_role("button", name="sources of title").click()
    expect(page.locator("#preview")).to_have_attribute("aria-busy", "false")
    yield "building a collection, with all unfolded"
    page.goto(page.url.partition("/collections")[0] + "/collections/1/share")
    press(page, "Publish")
    yield "a published collection"


def _records(page, server, visit):
    yield from visit("/crawlers/1?sort=date&contains.title=a", "/crawlers/1?state=corrected", "/crawlers/1")
    _follow(page, "Correct")
    yield "correcting a record"
    _follow(page, "the capture of")
    yield "a feed's capture"
    page.go_back()
    press(page, "Test run")
    yield "a crawler's test run"
    press(page, "Mark this row")
    press(page, "The guess is right")
    # The form waits for that answer to be stored, so the click itself leads nowhere yet.
    with page.expect_navigation():
        press(page, "Save…")
    yield "what will change"


def _marking(page, server, visit):
    add_address(page, server.url("/missing"))
    yield "an address that fails"
    add_address(page, server.serve("/members", f"<html>{FORM}", "text/html"))
    yield "asking for a sign-in"
    add_address(page, server.url("/closed.ics"))
    page.get_by_text("How it is asked for").click()
    yield "an address that robots.txt forbids, with how it is asked for"
    add_address(page, f"{Feed(server, [*AGENDA, NOTICE]).url}?year={datetime.now(UTC).year}")
    mark(part(page, 0), **MARKS)
    drag(part(page, 1), "Copper")
    expect(page.locator("#menu")).to_be_visible()
    yield "marking a feed, with the menu open"
    page.keyboard.press("Escape")
    page.locator("#result").get_by_role("cell", name="Foyer", exact=True).dblclick()
    expect(page.get_by_role("button", name="Leave out records like this")).to_be_visible()
    yield "making a rule"
    press(page, "Leave out records like this")
    expect(page.locator("#count")).to_contain_text("left out by rules")
    press(page, "Test run")
    yield "a test run"
    _follow(page, "Save…")
    yield "saving"
    add_address(page, box_office.serve(server))
    page.locator("#rows summary").first.click()
    page.locator('[data-part="note"]').first.click()
    expect(page.locator("#menu-proposal")).to_be_visible()
    yield "marking data, with the menu open"
    page.keyboard.press("Escape")
    press(page, "Build its address…")
    page.get_by_label("The address of one record").fill(server.url("/jazz/copper-wire"))
    expect(page.get_by_role("button", name="Add the field")).to_be_enabled()
    yield "building an address"
    press(page, "Cancel")
    paste_address(page, Venue(server, SHOWS).url)
    wait_for_frame(page)
    page.locator("#result td").first.click()
    press(page, "Another list")
    expect(page.get_by_text("In use")).to_be_visible()
    yield "a suggested table, with the page's lists"
    page.keyboard.press("Escape")
    start_clean(page)
    wait_for_frame(page)
    drag_in_frame(page, SHOWS[0][2])
    expect(page.locator("#menu")).to_be_visible()
    yield "marking a page, with the menu open"
    page.keyboard.press("Escape")
    press(page, "Press, fill in or scroll…")
    yield "the steps on a page"


def _many(page, server, visit):
    yield from visit("/add/many")
    page.get_by_label("Or paste addresses").fill(f"{server.url('/agenda?all')}\nnot an address")
    press(page, "Import")
    yield "an import with a problem"
    yield from visit("/queue/all")
    follow(page, "Check the tables")
    yield "a table in the queue"
    for action in ("Schedule…", "Tag…", "Remove…"):
        follow(page, "Crawlers", exact=True)
        page.get_by_label("Tick all").check()
        press(page, action)
        yield action


def _topics(page, server, visit):
    follow(page, "Topics")
    page.get_by_label("Name").fill("Council")
    page.get_by_label("Words to start from").fill("council")
    press(page, "Make the topic")
    click_through(page.get_by_role("button", name="In").first)
    yield "teaching a topic"
    yield from visit("/topics", *(f"/topics/1{tab}" for tab in ("", "/ticks", "/share", "/settings", "/remove")))


def _reading(page, server, visit):
    """Leaves a study of the first collection, in which one reader has finished one story."""
    site = page.evaluate("location.origin")
    add_question(page, f"{site}/collections/1/questions", "Is it a concert?", "yes_or_no")
    add_question(page, f"{site}/studies/1/questions/new", "How many play?", "number")
    add_question(page, f"{site}/studies/1/questions/new", "Where is it?", "passage")
    link = invite_reader(page, site, "a student")
    owners_cookies = page.context.cookies()
    page.context.clear_cookies()
    join(page, link, "student")
    press(page, "Start reading")
    expect(page.locator(".asked.current")).to_be_focused()
    for key in ("y", "a", "Enter", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("needs a number")).to_be_visible()
    yield "answering, with a passage and a mistake"
    page.get_by_placeholder("A number").fill("4")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    yield from visit("/reading", "/settings/password", "/search")
    page.context.add_cookies(owners_cookies)
    yield from visit("/settings/people/1/reader")


def _studies(page, server, visit):
    tabs = ("/readers", "/disagreements", "/questions", "/results", "/stories?state=open")
    yield from visit("/topics/1/questions", *(f"/studies/1{tab}" for tab in tabs), "/studies/1/stories/1")
    _follow(page, "Decide “Is the story about")
    click_through(page.get_by_role("button", name="Yes"))
    _follow(page, "Decide “Where is it?”")
    yield "deciding a passage"
    page.goto(page.url.partition("/stories")[0])
    expect(page.get_by_role("columnheader", name="Alpha")).to_be_visible()
    yield "a study's progress"
    yield from visit("/studies/1/questions/new")
    follow(page, "Cancel")
    _follow(page, "Remove “How many")
    yield "removing a question"
    follow(page, "Keep it")
    _follow(page, "Edit “How many")
    page.get_by_label("A choice", exact=True).check()
    page.get_by_label("When to ask it").select_option(index=1)
    yield "editing a question"


def _searching(page, server, visit):
    yield from visit("/search?from=soon", "/search?q=council&compare=bridge&from=2020&to=2999")
    _follow(page, "Capture")
    yield "a page's capture"
    page.go_back()
    _follow(page, "Save as a feed")
    yield "saving a search"
    press(page, "Save")
    yield "saved searches"


def _settings(page, server, visit):
    yield from visit("/crawlers/5/settings")
    page.get_by_label("Remove captures after").fill("1")
    press(page, "Save capture settings")
    yield "a retention period"
    yield from visit(*(f"/settings{tab}" for tab in SETTINGS))
    yield from visit("/settings")
    page.get_by_label("Time zone").fill("united")
    expect(page.get_by_role("listbox")).to_be_visible()
    yield "finding a time zone"
    yield from visit("/crawlers/1/share")
    press(page, "Revoke the addresses")
    yield "a question before an action"
    yield from visit("/settings/people/1/remove")
    yield from visit("/settings/people")
    page.get_by_label("Who is it for?").fill("the night desk")
    press(page, "Make an invitation link")
    yield "an invitation"
    link = page.get_by_label("New link").input_value()
    press(page, "Sign out")
    yield "signing in"
    page.goto(link)
    yield "joining"
