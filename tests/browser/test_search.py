from datetime import date

from playwright.sync_api import expect

from tests.support.archives import response, write_archive
from tests.support.browsing import create_account, press
from tests.support.news import story_page, title_of

SCRIPT = "<script>document.querySelector('h1').textContent = 'The script ran'</script>"


def test_a_crawlers_page_searches_its_own_records_only(new_page, installation, feed):
    installation.output("add", *(installation.define(**feed.definition(name=name)) for name in ("north", "south")))
    with installation.start("web", "--port", "0") as web:
        create_account(page := new_page(), web.first_account_link)
        here = page.get_by_role("navigation", name="Main").locator("[aria-current]")
        page.get_by_role("link", name="south").click()
        expect(here).to_have_text("Crawlers")
        page.get_by_role("searchbox").fill("lanterns")
        press(page, "Search")
        expect(page.locator(".hits li")).to_contain_text(["Record of south"])
        expect(page.get_by_role("status")).to_contain_text("1 hit ")
        expect(here).to_have_text("Search")


def test_a_search_is_narrowed_by_a_bar_and_a_hit_opens_without_its_script(new_page, installation, server):
    # Every ninth story is about the council. All were crawled on one day.
    stories = [
        response(
            server.url(f"/news/{number}"), story_page(number, day, after=SCRIPT).encode(), date="2026-01-05T10:00:00Z"
        )
        for number in range(36)
        for day in [date(2025, 1 + number // 4, 10) if number != 27 else date(2025, 5, 20)]
    ]
    installation.output("archive", write_archive(installation.folder / "town.warc.gz", *stories))
    with installation.start("web", "--port", "0") as web:
        page = new_page()
        create_account(page, web.first_account_link)
        page.get_by_role("link", name="Search").click()
        page.get_by_role("searchbox").fill("councils")
        press(page, "Search")
        expect(page.get_by_role("status")).to_contain_text("4 hits")
        assert page.url.endswith("/search?q=councils")
        expect(page.locator("figcaption")).to_contain_text("councils is first seen on 10 Jan 2025")
        expect(page.locator(".hits h2 mark")).to_have_text(["Council"] * 4)
        expect(page.get_by_role("meter")).to_have_count(4)

        page.get_by_role("link", name="19 May – 25 May 2025: 1 of 1 document").click()
        expect(page.get_by_role("status")).to_contain_text("1 hit ")
        page.get_by_role("link", name="Oldest first").click()
        page.get_by_role("searchbox").fill("council")
        press(page, "Search")
        expect(page.get_by_role("link", name="Remove: Dated 19 May – 25 May 2025")).to_be_visible()
        expect(page.locator("figcaption")).to_contain_text("council is first seen on 10 Jan 2025")
        for width, height in ((1280, 720), (375, 667)):
            page.set_viewport_size({"width": width, "height": height})
            expect(page.locator(".hits h2")).to_be_in_viewport(ratio=1)
        page.get_by_role("link", name=title_of(27)).click()
        expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_have_text(title_of(27))
    assert server.requests == []
