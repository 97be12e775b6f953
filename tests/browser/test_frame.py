import json
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browsing import create_account, drag_in_frame
from tests.support.processes import Installation, wait_until

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><rect width="40" height="30"/></svg>'
SVG = "image/svg+xml"
GREEN = "rgb(0, 128, 0)"
# In a process of its own, since addresses are signed with the installation's key.
DESCRIBE = """
import json
from crawlers.formats.html.parsing import parse_page
from webapp.services.marking.assets import page_view
page = parse_page({source!a}, {url!a})
print(json.dumps([page_view(page, {url!a}), page.text]))
"""
SHOW = """async (view) => {
  const { showPage } = await import("/static/frame/frame.js");
  const iframe = Object.assign(document.createElement("iframe"), { width: 1200, height: 800 });
  iframe.style.border = "none";
  document.body.replaceChildren(iframe);
  window.shown = await showPage(iframe, view);
}"""

HEADING_HAS_ITS_BACKGROUND = """page.defaultView.performance
  .getEntriesByName(page.defaultView.getComputedStyle(page.querySelector("h1")).backgroundImage.slice(5, -2))
  .some((entry) => entry.decodedBodySize)"""


@pytest.fixture(scope="module")
def fieldmark(browser, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("frame")).with_tables()
    with installation.start("web", "--port", "0") as web:
        with browser.new_context() as context:
            create_account(context.new_page(), web.first_account_link)
            cookies = context.storage_state()
        yield web.address, cookies, installation


class Window:
    def __init__(self, page, address, installation, url):
        self.page, self.address, self.installation, self.url = page, address, installation, url
        self.frame = page.frame_locator("iframe")
        self.requested = []
        page.context.on("request", lambda request: self.requested.append(request.url))

    def show(self, source):
        script = DESCRIBE.format(source=source, url=self.url)
        self.view, self.text = json.loads(self.installation.output("shell", "-v0", "-c", script))
        self.reload()

    def reload(self):
        self.page.goto(self.address)
        self.page.evaluate(SHOW, self.view)

    def wait_for(self, condition):
        """The condition is a script, in which `page` is the frame's document."""
        wait_until(lambda: self.page.evaluate(f"() => {{ const page = shown.document; return {condition}; }}"))


@pytest.fixture
def window(fieldmark, new_page, server):
    address, cookies, installation = fieldmark
    return Window(new_page(storage_state=cookies), address, installation, server.url("/agenda"))


def test_nothing_in_a_page_acts_and_the_browser_asks_only_fieldmark(window, other_server):
    far = other_server.url("")
    other_server.serve("/sheet.css", "@import 'inner.css';", "text/css")
    other_server.serve("/inner.css", f"h1 {{ color: green; background: url({far}/back.svg) }}", "text/css")
    other_server.serve("/photo.svg", PICTURE, SVG)
    other_server.serve("/back.svg", PICTURE, SVG)
    ran = f"top.ran = true; fetch('{far}/ran')"
    window.show(f"""<!doctype html><meta http-equiv=refresh content="0; url={far}/refresh">
        <link rel=prefetch href={far}/prefetch><link rel=preconnect href={far}>
        <style>@import url({far}/sheet.css);</style><script>{ran}</script><script src={far}/script.js></script>
        <body onload="{ran}"><h1 onclick="{ran}">Agenda</h1><img src={far}/photo.svg onload="{ran}">
        <a href={far}/link ping={far}/ping target=_top>Tickets</a> <a href="javascript:{ran}">More</a>
        <form action={far}/form><input autofocus onfocus="{ran}"><button formaction={far}/send>Send</button></form>
        <iframe src={far}/frame></iframe><object data={far}/object></object><embed src={far}/embed>
        <video src={far}/video poster={far}/poster autoplay></video>
        <svg onload="{ran}"><script>{ran}</script><image href={far}/image /><use href="{far}/use#a" /></svg>""")
    # Before any `expect`. That would load the background from an isolated world, whose requests a page cannot observe.
    window.wait_for(HEADING_HAS_ITS_BACKGROUND)
    window.wait_for("page.images[0].naturalWidth === 40")
    expect(window.frame.locator("h1")).to_have_css("color", GREEN)
    for text in ("Agenda", "Tickets", "More", "Send"):
        window.frame.get_by_text(text).click()

    assert window.page.evaluate("[window.ran, shown.document.location.pathname]") == [None, "/frame"]
    assert window.page.evaluate("[...shown.links].map(([a, to]) => [a.text, to])") == [["Tickets", f"{far}/link"]]
    assert {urlsplit(url).netloc for url in window.requested} == {urlsplit(window.address).netloc}
    assert sorted(other_server.paths) == ["/back.svg", "/inner.css", "/photo.svg", "/robots.txt", "/sheet.css"]
    assert all(request.headers["User-Agent"].startswith("Fieldmark/") for request in other_server.requests)

    window.reload()
    expect(window.frame.locator("h1")).to_have_css("color", GREEN)
    window.wait_for("page.images[0].naturalWidth === 40")
    assert len(other_server.requests) == 5


def test_the_frame_itself_stops_what_the_cleaning_might_miss(fieldmark, browser, server):
    address, cookies, installation = fieldmark
    # Not `new_page`, as the browser reports what it stops.
    with browser.new_context(storage_state=cookies) as context:
        window = Window(context.new_page(), address, installation, server.url())
        window.show("<p>Text")
        failed = window.page.evaluate(
            """(far) => new Promise((resolve) => {
              const range = shown.document.createRange();
              const markup = `<script>top.ran = true</script><img src="${far}" onerror="top.ran = true">`;
              shown.document.body.append(range.createContextualFragment(markup));
              shown.document.images[0].addEventListener("error", () => resolve(true));
            })""",
            server.url("/photo"),
        )
        assert (failed, window.page.evaluate("window.ran"), server.paths) == (True, None, [])


def test_the_text_nodes_agree_with_the_engine_on_broken_html(window):
    window.show(
        "<table>stray 🎪<tr><td><b>one<td><i>two</table>three</b><p>four<div>five</p><a href=a>six<a href=b>seven"
        "<select><option>eight</select><object>nine</object><svg><text>ten</text><foreignObject><p>eleven</svg>"
        '<o:p =x ">twelve</o:p><form><input id=append><img name=createElement>thirteen</form><pre>a\n  b</pre>'
        "<noscript><p title='</noscript><img src=x>'>fourteen</noscript></html>last"
    )
    texts = window.page.evaluate("shown.texts.map(({node, start}) => [start, node.data])")
    rebuilt = [" "] * len(window.text)
    for start, text in texts:
        for place, character in enumerate(text, start):
            if not character.isspace():
                rebuilt[place] = character
    assert "".join(rebuilt) == window.text.replace("\n", " ")
    assert window.page.evaluate("shown.document.body.textContent") == "".join(text for _, text in texts)
    assert window.page.evaluate("shown.document.compatMode") == "BackCompat"


def test_the_text_shows_and_fieldmark_answers_while_every_asset_hangs(window, server):
    released = threading.Event()
    server.route("/slow.css", lambda exchange: released.wait(60) and exchange.respond("p {color: green}", "text/css"))
    server.route("/slow.svg", lambda exchange: released.wait(60) and exchange.respond(PICTURE, SVG))
    images = "".join(f"<img src=/slow.svg?{number}>" for number in range(20))
    window.show(f"<!doctype html><link rel=stylesheet href=/slow.css><p>Quiz Night</p>{images}")
    expect(window.frame.get_by_text("Quiz Night")).to_be_visible()
    window.wait_for("page.defaultView.performance.getEntriesByType('resource').length === 21")
    assert len(window.page.evaluate("async (at) => (await fetch(at)).json()", window.view["assets"])["awaited"]) == 21
    released.set()
    expect(window.frame.locator("p")).to_have_css("color", GREEN)
    window.wait_for("[...page.images].every((image) => image.naturalWidth === 40)")


def test_assets_still_arrive_after_the_connection_has_failed_once(fieldmark, browser, server):
    address, cookies, installation = fieldmark
    server.serve("/site.css", "p { color: green }", "text/css")
    # Not `new_page`, as the browser reports the failure.
    with browser.new_context(storage_state=cookies) as context:
        context.route("**/assets/*/", lambda route: route.abort(), times=1)
        window = Window(context.new_page(), address, installation, server.url())
        window.show("<link rel=stylesheet href=/site.css><p>Quiz Night")
        expect(window.frame.locator("p")).to_have_css("color", GREEN)


def test_sheets_apply_together_however_deeply_they_are_imported(window, server):
    server.serve("/a.css", "@import 'b.css'; h1 { color: green }", "text/css")
    server.serve("/b.css", "@import 'c.css'; h2 { color: green }", "text/css")
    server.serve("/c.css", "h3 { color: green }", "text/css")
    window.show("<link rel=stylesheet href=a.css><h1>One</h1><h2>Two</h2><h3>Three</h3>")
    for tag in ("h3", "h2", "h1"):
        expect(window.frame.locator(tag)).to_have_css("color", GREEN)


def test_images_far_down_are_fetched_only_when_they_come_near(window, server):
    server.serve("/photo.svg", PICTURE, SVG)
    window.show("<img src=photo.svg?near><div style='height: 9000px'></div><img data-src=photo.svg?far>")
    window.wait_for("page.images[0].naturalWidth")
    assert "/photo.svg?far" not in server.paths
    window.page.evaluate("shown.document.defaultView.scrollTo(0, 9000)")
    window.wait_for("page.images[1].naturalWidth")


def test_cloaked_and_covered_text_can_be_dragged_over(window, server):
    css = """.no-js main { display: none } body { overflow: hidden; position: fixed } * { user-select: none !important }
        .card { opacity: 0; position: relative; height: 100px } .card a, a::after { position: absolute; inset: 0 }
        a::after { content: "" } .veil { position: fixed; inset: 0 } #cookies { position: fixed; top: 0 }
        button { color: green } .submenu { display: none }"""
    server.serve("/site.css", css, "text/css")
    window.show("""<!doctype html><html class=no-js lang=nl><link rel=stylesheet href=site.css><body class=agenda>
        <p class=submenu>About</p><main><div class=card><h2>The Lanterns</h2><a href=/1></a></div>
        <button>Sold out</button> <label><input type=checkbox>Main Hall</label> <a href=/2 hidden>Next</a>
        <div style="height: 3000px"></div></main><div class=veil></div><p id=cookies>Accept</p>""")
    expect(window.frame.locator("html.no-js[lang=nl] > .agenda fieldmark-button")).to_have_css("color", GREEN)
    expect(window.frame.locator(".card")).to_have_css("opacity", "1")
    expect(window.frame.get_by_text("Accept")).to_be_hidden()
    expect(window.frame.get_by_text("About")).to_be_hidden()
    for text in ("The Lanterns", "Sold out", "Main Hall"):
        drag_in_frame(window.page, text)
        assert window.page.evaluate("shown.document.getSelection().toString()") == text
    window.page.mouse.move(600, 400)
    window.page.mouse.wheel(0, 500)
    window.wait_for("page.defaultView.scrollY > 0 && page.compatMode === 'CSS1Compat'")
