"""The source on the marking screen: the names of fields, the marked rows, and long pages."""

from playwright.sync_api import expect

from benchmarks.long_sources import SHAPES, shows
from tests.support.browsing import part, paste_address, press, row, settle, wait_for_frame

SHOWS = shows(500)

# The names of the tags, and of those among them that lie on any text of the page.
TAGS = """() => {
  const frame = document.querySelector("iframe");
  const page = frame.contentDocument;
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
  const texts = [];
  for (const range = page.createRange(); walker.nextNode(); texts.push(...range.getClientRects())) {
    range.selectNodeContents(walker.currentNode);
  }
  const tags = [...document.querySelectorAll(".field-tag")];
  const covers = (tag) => texts.some((text) => tag.offsetLeft + 1 < text.right && tag.offsetTop + 1 < text.bottom
    && text.left + 1 < tag.offsetLeft + tag.offsetWidth && text.top + 1 < tag.offsetTop + tag.offsetHeight);
  return [tags, tags.filter(covers)].map((some) => [...new Set(some.map((tag) => tag.textContent))]);
}"""


def pasted(new_page, account, url):
    page = new_page(storage_state=account[1])
    page.goto(account[0])
    paste_address(page, url)
    return page


def in_view(page, kind):
    return page.locator(f'#overlay {kind}[data-field="title"]').evaluate_all("all => all.map(one => one.dataset.text)")


def test_a_long_tight_list_is_named_answered_at_once_and_stepped_through(new_page, account, server):
    page = pasted(new_page, account, server.serve("/", *SHAPES["list"](SHOWS)))
    wait_for_frame(page)
    expect(page.locator("#count")).to_have_text("500 of 500 rows read")
    expect(page.locator("#field-key li")).to_have_text(["date", "time", "title", "location", "price"])
    assert page.evaluate(TAGS) == [["price"], []]
    assert SHOWS[0]["title"] in in_view(page, ".mark.suggested")

    held_back = []
    page.route("**/state?copy=0&rest", lambda route: held_back.append(route))
    page.locator("iframe").evaluate("frame => frame.contentDocument.querySelectorAll('li')[398].scrollIntoView()")
    title = SHOWS[400]["title"]
    page.locator(f'#overlay [data-text="{title}"]').wait_for()
    assert len(in_view(page, ".guess")) < 40
    box = page.locator(f'#overlay [data-text="{title}"]').bounding_box()
    with page.expect_request("**/state?copy=0&rest"):
        page.mouse.click(box["x"] + 10, box["y"] + 8)
    expect(page.locator("#count")).to_have_text("Reading all rows…")
    assert in_view(page, ".mark:not(.suggested)") == [title]
    assert SHOWS[405]["title"] in in_view(page, ".guess")
    whole = held_back[0].fetch()
    page.locator("#menu").get_by_role("button", name="title", exact=True).hover()
    page.mouse.down()
    with page.expect_event("requestfinished"):
        held_back[0].fulfill(response=whole)
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    page.mouse.up()
    expect(page.locator("#menu")).to_be_hidden()
    expect(page.locator("#count")).to_have_text("500 of 500 rows read")

    page.keyboard.press("Escape")
    press(page, "Next marked row")
    expect(page.locator("#advice span")).to_have_text("Marked by Fieldmark")
    assert title not in in_view(page, ".mark")
    page.get_by_role("button", name="1 marked by you").click()
    page.locator("#marked-list").get_by_role("button", name=title).click()
    expect(page.locator("#advice span")).to_have_text("Marked by you")
    assert title in in_view(page, ".mark")

    page.get_by_label("Plain text").check()
    expect(page.locator("#plain-page .mark", has_text=title)).to_be_in_viewport()
    assert page.locator("#plain-page .guess").count() < 1000


def test_a_feed_gathers_its_marked_rows_under_who_marked_them(new_page, account, server):
    page = pasted(new_page, account, server.serve("/feed", *SHAPES["feed"](SHOWS[:30])))
    expect(page.locator("#rows h2").first).to_have_text("Marked by Fieldmark")
    expect(page.locator("#rows .row").first.locator("footer > span")).to_have_text("Marked by Fieldmark")
    last = page.locator("#rows .row.read").last.get_attribute("data-row")
    part(page, last).locator('[data-field="title"]').click()
    settle(page)
    page.reload()
    expect(page.locator("#rows h2").first).to_have_text("Marked by you")
    expect(page.locator("#rows .row").first).to_have_attribute("data-row", last)
    expect(row(page, last).locator(".mark:not(.suggested)")).to_have_attribute("data-field", "title")
