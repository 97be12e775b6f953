"""A collection's public page in a frame on another site."""

from playwright.sync_api import expect

from tests.browser.test_accessibility import faults_of
from tests.support.guide import serve_shows

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="600" height="400"/>'
SHOWS = [
    {"title": "Copper Wire", "date": "2037-01-23", "time": "21:00", "status": "cancelled"},
    {"title": "Harbour Prints", "date": "1 January 2020 - 1 March 2037"},
]


def test_it_works_in_a_sandboxed_frame_and_is_accessible(browser, installation, server, other_server):
    referrers = []

    def send_picture(exchange):
        referrers.append(exchange.headers["Referer"])
        exchange.respond(PICTURE, "image/svg+xml")

    server.route("/0.svg", send_picture)
    installation.add(**serve_shows(server, SHOWS))
    installation.add(name="guide", kind="collection", tags=["town"], upcoming=True, sort="date")
    installation.sql("UPDATE webapp_collection SET secret = 'a-secret'")
    with installation.start("web", "--port", "0") as web:
        address = f"{web.address}/out/a-secret.html"
        site = f'<iframe src="{address}" sandbox="allow-forms" width="300" height="900"></iframe>'
        page = browser.new_context().new_page()
        page.goto(other_server.serve("/", site, "text/html"))
        frame = page.frame_locator("iframe")

        # Only the first has a picture that loads.
        expect(frame.locator(".day img").first).to_have_css("width", "76px")
        expect(frame.locator(".day img").last).to_have_css("width", "0px")
        frame.get_by_role("searchbox").fill("lanterns")
        frame.get_by_role("searchbox").press("Enter")
        expect(frame.locator("h3")).to_have_text(["The Lanterns"])
        frame.get_by_role("link", name="Month").click()
        frame.get_by_role("link", name="16 January 2037").click()
        expect(frame.locator("h3")).to_have_text(["The Lanterns"])
        assert set(referrers) == {None}
        assert page.context.cookies() == []

        for query in ("?theme=auto", "?theme=auto&month=2037-01"):
            page.goto(address + query)
            assert faults_of(page) == set()
