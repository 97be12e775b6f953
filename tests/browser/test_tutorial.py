import re

from playwright.sync_api import expect

from tests.support.browsing import create_account, mark, press
from tests.support.crawlers import valid_xml


def test_the_tutorial_can_be_followed_as_it_is_written(new_page, installation):
    with installation.start("up", "--port", "0") as up:
        page = new_page()
        create_account(page, up.first_account_link)
        press(page, "Try an example")
        expect(page.locator("#count")).to_contain_text("11 of 14 rows read")

        festival = page.locator("#rows [data-part=title]", has_text="Small Hours Festival")
        day = re.search(r"\w+ \d+ \w+ \d{4}", festival.text_content())[0]
        mark(festival, title="Small Hours Festival", location="Courtyard", date=day, time="18:00")
        press(page.locator("#rows [data-row]", has_text="The box office is closed"), "Not a record")
        expect(page.locator("#count")).to_contain_text("13 of 13 rows read")

        press(page, "Save")
        press(page, "Announce two more shows")
        expect(page.locator(".tabs a").first).to_contain_text("15")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download XML").click()
        tree = valid_xml(download.value.path().read_bytes())
        assert len(tree) == 15
        [jazz] = tree.xpath("record[field='Winter Jazz Weekender']")
        assert [field.get("name") for field in jazz] == ["title", "date", "time", "location", "price", "details"]
        assert jazz.xpath("field[@name='location' or @name='time']/text()") == ["19:00", "Main Hall"]
