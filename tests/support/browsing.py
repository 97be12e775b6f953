"""A person at a Chromium: finds text on screen and works on it with real input events."""

import shutil

from playwright.sync_api import expect

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
PASSWORD = "a long pass phrase"

# The middles of the first and the last character of a text, and where a drag over it begins and ends.
_LOCATE = """(element, wanted) => {
  const start = element.textContent.indexOf(wanted);
  if (start < 0) throw new Error(`No ${wanted} in ${element.textContent}`);
  const page = element.ownerDocument;
  const boxOf = (index) => {
    const walker = page.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (index >= walker.nextNode().length) index -= walker.currentNode.length;
    const range = page.createRange();
    range.setStart(walker.currentNode, index);
    range.setEnd(walker.currentNode, index + 1);
    return [...range.getClientRects()].at(-1);
  };
  element.scrollTop += boxOf(start).top - element.getBoundingClientRect().top - 30;
  const view = page.defaultView;
  const pane = element.closest("#source, #result");
  const {top, bottom} = pane?.getBoundingClientRect() ?? {top: 0, bottom: view.innerHeight};
  const isInView = boxOf(start).top > top + 70 && boxOf(start).bottom < bottom - 60;
  if (!isInView) (pane ?? view).scrollBy(0, boxOf(start).top - top - 100);
  const frame = view.frameElement?.getBoundingClientRect() ?? {left: 0, top: 0};
  const isRightToLeft = /[\\u0590-\\u06ff]/.test(wanted);
  const at = (box, share) => [
    frame.left + box.left + box.width * (isRightToLeft ? 1 - share : share),
    frame.top + box.top + box.height / 2,
  ];
  const [first, last] = [boxOf(start), boxOf(start + wanted.length - 1)];
  return {first: at(first, 0.5), last: at(last, 0.5), from: at(first, 0.2), to: at(last, 0.8)};
}"""


def launch(playwright):
    return playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, BROWSERS)), None))


def create_account(page, link):
    page.goto(link)
    page.get_by_label("Username").fill("editor")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    press(page, "Create account")
    expect(page.get_by_role("link", name="Add a crawler")).to_be_visible()


def click_through(element):
    """Playwright waits only until a new page begins to arrive, when its end and its scripts are still to come."""
    element.page.wait_for_load_state()
    element.click()
    element.page.wait_for_load_state()


def press(scope, name):
    click_through(scope.get_by_role("button", name=name, exact=True).first)


def follow(scope, name, exact=False):
    click_through(scope.get_by_role("link", name=name, exact=exact))


def add_address(page, url):
    """Opens the marking screen with no marks, if the address leads there."""
    paste_address(page, url)
    if page.locator("#marking").count():
        start_clean(page)


def start_clean(page):
    expect(page.locator("#count")).not_to_be_empty()
    if page.get_by_role("button", name="Start clean").count():
        press(page, "Start clean")
        expect(page.get_by_role("button", name="Suggest a table")).to_be_visible()
        page.reload()


def paste_address(page, url):
    follow(page, "Crawlers", exact=True)
    follow(page, "Add a crawler")
    page.get_by_label("Address").fill(url)
    press(page, "Continue")
    if page.get_by_role("button", name="Add it again").count():
        press(page, "Add it again")


def row(page, number):
    return page.locator(f'[data-row="{number}"]')


def part(page, number, name="title"):
    return row(page, number).locator(f'[data-part="{name}"]')


def locate(element, text):
    return element.evaluate(_LOCATE, text)


def drag(element, text):
    places, mouse = locate(element, text), element.page.mouse
    mouse.move(*places["from"])
    mouse.down()
    mouse.move(*places["to"], steps=4)
    mouse.up()


def in_frame(page, text, within=""):
    """The innermost element of the framed page that holds a text, inside one that holds `within`."""
    # Found from outside: evaluating within the frame makes Playwright add listeners, which are blocked with an error.
    find = """([text, within]) => {
      const innermost = (root, wanted) => {
        const inner = [...root.children].find((child) => child.textContent.includes(wanted));
        return inner ? innermost(inner, wanted) : root;
      };
      let scope = innermost(document.querySelector("iframe").contentDocument.body, within || text);
      while (!scope.textContent.includes(text)) scope = scope.parentElement;
      return innermost(scope, text);
    }"""
    return page.evaluate_handle(find, [text, within])


def drag_in_frame(page, text, within=""):
    """Playwright's own mouse never returns from a drag over a frame in which scripts are off."""
    places, session = locate(in_frame(page, text, within), text), page.context.new_cdp_session(page)
    steps = (("mousePressed", "from"), ("mouseMoved", "first"), ("mouseMoved", "to"), ("mouseReleased", "to"))
    for kind, place in steps:
        x, y = places[place]
        session.send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})


def click_in_frame(page, text, within=""):
    page.mouse.click(*locate(in_frame(page, text, within), text)["first"])


def mark_in_frame(page, within="", **texts):
    for field, text in texts.items():
        drag_in_frame(page, text, within)
        choose(page, field)


def wait_for_frame(page):
    expect(page.locator("#advice span")).to_be_visible()


def settle(page):
    expect(page.locator("#marking")).not_to_have_attribute("aria-busy", "true")


def choose(page, field):
    menu = page.locator("#menu")
    expect(menu).to_be_visible()
    if menu.get_by_role("button", name=field, exact=True).count():
        press(menu, field)
    else:
        press(menu, "Another field…")
        page.keyboard.type(field)
        page.keyboard.press("Enter")
    settle(page)


def mark(element, **texts):
    for field, text in texts.items():
        drag(element, text)
        choose(element.page, field)


def shown(scope, kind):
    """The text of each field that is drawn as a mark, a guess or an offer."""
    return dict(scope.locator(f".{kind}").evaluate_all("all => all.map(one => [one.dataset.field, one.textContent])"))


def choose_for_column(page, name, option):
    press(page, f"Options of {name}")
    press(page, option)
    settle(page)


def open_save_form(page):
    press(page, "Other ways to save")
    with page.expect_navigation():
        press(page, "Choose a name and a schedule…")


def save_new(page, name):
    open_save_form(page)
    page.get_by_label("Name").fill(name)
    press(page, "Save")
    expect(page.get_by_role("heading", name=name)).to_be_visible()
