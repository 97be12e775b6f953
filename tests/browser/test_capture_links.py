from playwright.sync_api import expect

from tests.support.archives import page as html
from tests.support.archives import response, write_archive
from tests.support.browsing import click_in_frame, create_account

SITE = "http://old.example"
GAP = '<div style="height: 3000px"></div>'
LONG = f'<a href="#caf%C3%A9">Down</a>{GAP}<a name="café">The menu</a> <a href="#top">Up</a>'


def test_an_old_site_is_entered_through_its_frames_and_its_anchors_scroll(new_page, installation, tmp_path):
    frames = response(f"{SITE}/", b'<html><frameset><frame src="long"></frameset></html>')
    installation.output("archive", write_archive(tmp_path / "a", frames, response(f"{SITE}/long", html("Long", LONG))))
    [(entrance,)] = installation.sql(f"SELECT id FROM webapp_capture WHERE url = '{SITE}/'")
    with installation.start("web", "--port", "0") as web:
        create_account(page := new_page(), web.first_account_link)
        page.goto(f"{web.address}/captures/{entrance}/")
        page.get_by_role("link", name=f"{SITE}/long").click()
        frame = page.frame_locator("iframe")
        expect(frame.get_by_role("link", name="Down")).to_be_in_viewport()
        click_in_frame(page, "Down")
        expect(frame.get_by_text("The menu")).to_be_in_viewport()
        click_in_frame(page, "Up")
        expect(frame.get_by_text("Down")).to_be_in_viewport()
