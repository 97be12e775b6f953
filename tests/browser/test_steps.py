from playwright.sync_api import expect

from tests.support.browsing import add_address, create_account, mark_in_frame, press, save_new, wait_for_frame
from tests.support.crawlers import valid_xml
from tests.support.scripted import SHOWS, serve_data, serve_page

BODY = """<h1>The Corn Exchange</h1><ul id="shows"></ul><button id="more">Load more</button>
<div style="position: fixed; inset: 0; background: #0008"><p style="margin: 300px; padding: 30px; background: white">
We use cookies. <button onclick="this.closest('div').remove()">Agree</button></p></div>"""
SCRIPT = """let page = 0;
more.onclick = async () => {
  const answer = await (await fetch(`/shows?page=${++page}`)).json();
  draw(answer.shows);
  more.hidden = answer.is_last;
};
more.onclick();"""


def serve_shows(server, shows):
    for page, start in enumerate(range(0, len(shows), 2), 1):
        answer = {"shows": shows[start : start + 2], "is_last": start + 2 >= len(shows)}
        serve_data(server, f"/shows?page={page}", answer)


def test_a_page_with_load_more_is_followed_by_pointing_at_its_buttons(new_page, installation, server):
    serve_shows(server, SHOWS[:5])
    with installation.start("up", "--port", "0") as up:
        page = new_page()
        create_account(page, up.first_account_link)
        add_address(page, serve_page(server, SCRIPT, BODY))
        wait_for_frame(page)
        mark_in_frame(page, title=SHOWS[1]["title"], date=SHOWS[1]["date"])
        expect(page.locator("#count")).to_have_text("2 of 2 rows read")

        press(page, "Press, fill in or scroll…")
        page.locator("#steps rect").last.click()
        press(page, "Press it once")
        expect(page.locator("#steps li")).to_contain_text("Press “Agree”, if it is there")
        press(page, "Use these steps")
        press(page, "Press it until it is gone")
        expect(page.locator("#count")).to_have_text("5 of 5 rows read")
        save_new(page, "Corn Exchange")

        serve_shows(server, [*SHOWS, SHOWS[0] | {"title": "Lantern Parade", "date": "2031-05-01"}])
        press(page, "Run now")
        expect(page.get_by_role("cell", name="Lantern Parade")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download XML").click()
        tree = valid_xml(download.value.path().read_bytes())
        assert tree.xpath("//field[@name='title']/text()") == [*(show["title"] for show in SHOWS), "Lantern Parade"]
        assert set(tree.xpath("record/@state")) == {"listed"}
