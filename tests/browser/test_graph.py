import re

from playwright.sync_api import expect

from tests.support.browsing import create_account
from tests.support.feeds import MARKS


def test_the_graph_fits_its_box_zooms_and_lights_up_a_row(new_page, installation, feed):
    feed.items.append("6 Mar 2027 20:00 - Solo Piano")
    short = {"date": "6 Mar 2027", "time": "20:00", "title": "Solo Piano"}
    installation.add(**feed.definition(examples=[{"marks": MARKS}, {"marks": short}]))
    with installation.start("web", "--port", "0") as web:
        page = new_page()
        create_account(page, web.first_account_link)
        page.goto(f"{web.address}/crawlers/1/patterns")
        box = page.locator("#drawing")
        overflows = "box => box.scrollWidth > box.clientWidth"
        assert not box.evaluate(overflows)
        expect(box.locator(".edge", has_text="[date]").locator("text")).to_have_text(["[date]", "5"])
        expect(box.locator(".edge", has_text="[location]").locator("text")).to_have_text(["[location]", "4"])

        for view in ("Paths that rows take", "Whole graph"):
            page.get_by_role("link", name=view).click()
            page.wait_for_load_state()
            page.get_by_label("Light up the path of a row").select_option(index=5)
            expect(box.locator(".lit", has_text="[")).to_contain_text(["[date]", "[time]", "[title]"])
            expect(box.locator(".lit", has_text="[location]")).to_have_count(0)
        assert box.locator(".edge:not(.taken)").count() > 0

        for _ in range(3):
            page.get_by_role("button", name="Zoom in").click()
        assert box.evaluate(overflows)
        page.get_by_role("button", name="Fit").click()
        assert not box.evaluate(overflows)

        page.set_viewport_size({"width": 375, "height": 750})
        page.get_by_role("link", name="Paths that rows take").click()
        expect(box.locator("svg")).to_have_attribute("width", re.compile(r"^[12]?\d\dpt$"))
