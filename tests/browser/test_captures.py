from playwright.sync_api import expect

from tests.support.browsing import click_in_frame, click_through, create_account, in_frame
from tests.support.processes import wait_until
from tests.support.venue import EXAMPLE, SHOWS, Venue

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><rect width="40" height="30"/></svg>'
AROUND = (
    '<link rel="stylesheet" href="/site.css"><img id="logo" src="/logo.svg" onload="this.remove()">'
    '<p id="note">As written</p><ul class="shows">{}</ul>'
    '<script>note.textContent = "Rewritten"; fetch("/ran")</script>'
)
IS_DRAWN = """() => {
  const page = document.querySelector("iframe").contentDocument;
  const [logo, note] = ["logo", "note"].map((id) => page.getElementById(id));
  return logo?.naturalWidth === 40 && page.defaultView.getComputedStyle(note).color === "rgb(0, 128, 0)";
}"""


def test_a_capture_shows_its_archived_image_and_style_while_nothing_runs_or_is_fetched(new_page, installation, server):
    venue = Venue(server)
    venue.show(SHOWS, around=AROUND)
    server.serve("/site.css", '@import "more.css"; body { background: url(lost.png) }', "text/css")
    server.serve("/more.css", "#note { color: green }", "text/css")
    server.serve("/logo.svg", PICTURE, "image/svg+xml")
    detail = [{"marks": {"price": "€18"}}]
    installation.add(name="venue", url=venue.url, examples=[EXAMPLE], detail=detail, keep_assets=True)
    installation.output("crawler", "--once")
    server.requests.clear()
    with installation.start("web", "--port", "0") as web:
        create_account(page := new_page(), web.first_account_link)
        page.get_by_role("link", name="venue", exact=True).click()
        click_through(page.get_by_role("link", name="Capture", exact=True).first)
        wait_until(lambda: page.evaluate(IS_DRAWN))
        assert in_frame(page, "As written").evaluate("note => note.id") == "note"
        expect(page.get_by_text("The archive lacks some")).to_be_visible()
        click_in_frame(page, "Plan your visit")
        expect(page.get_by_text(f"The archive has no capture of {server.url('/visit')}")).to_be_visible()
        click_in_frame(page, "Open Stage")
        expect(page.locator(".heading")).to_contain_text("/show/openstage")
        expect(page.frame_locator("iframe").get_by_text("All ages")).to_be_visible()
    assert server.requests == []
