import pytest
from playwright.sync_api import expect

from tests.support.browsing import add_address, mark_in_frame, press, wait_for_frame
from tests.support.venue import CARD, HTML, SHOWS, page, slug

ICONS = {
    "drawing": '<svg width="20" height="20"><title>{way}</title><path d="M0 0L20 10L0 20"/></svg>',
    "missing image": '<img src="/{way}.png">',
    "missing font": '<i class="icon-{way}"></i>',
}


@pytest.mark.parametrize("icon", ICONS.values(), ids=ICONS)
def test_a_link_that_is_only_an_icon_is_chosen_by_clicking_it(new_page, account, server, icon):
    paths = ["/agenda", "/soon", "/later"]
    for number, path in enumerate(paths):
        cards = "".join(
            CARD.format(date=date, time=time, title=title, hall=hall, slug=slug(title))
            for date, time, title, hall, _ in SHOWS[3 * number : 3 * number + 3]
        )
        onward = [f'<a id="on" href="{to}">{icon.format(way="on")}</a>' for to in paths[number + 1 : number + 2]]
        home = f'<a href="/home">{icon.format(way="home")}</a>'
        server.serve(path, page(f"<ul>{cards}</ul>{''.join(onward)} {home}"), HTML)
    screen = new_page(storage_state=account[1])
    screen.goto(account[0])
    add_address(screen, server.url("/agenda"))
    wait_for_frame(screen)
    mark_in_frame(screen, title="The Paper Lanterns", date="Sat 16 Jan 2027")

    press(screen, "Choose the link to the next page")
    middle = """() => {
      const frame = document.querySelector("iframe");
      const link = frame.contentDocument.getElementById("on");
      link.scrollIntoView({block: "center"});
      const [outer, inner] = [frame.getBoundingClientRect(), link.getBoundingClientRect()];
      return [outer.left + inner.left + inner.width / 2, outer.top + inner.top + inner.height / 2];
    }"""
    screen.mouse.click(*screen.evaluate(middle))
    expect(screen.locator("#paging")).to_contain_text("Follows the arrow")
    press(screen, "Test run")
    expect(screen.get_by_role("cell", name=SHOWS[-1][2])).to_be_visible()
