from playwright.sync_api import expect

from tests.support.archives import page as html
from tests.support.archives import response, write_archive
from tests.support.browsing import create_account, press


def test_files_are_uploaded_imported_reported_on_and_removed(new_page, installation, tmp_path):
    film = response("http://example.org/film", bytes(2_500_000), "video/mp4")
    undated = response("http://example.org/undated", html("Undated"), date="never")
    large = write_archive(tmp_path / "large.warc", film, undated, packing="plain")
    small = write_archive(tmp_path / "small.warc.gz", response("http://example.org/", html("Quay", "Ferries")))
    with installation.start("up", "--port", "0") as up:
        create_account(page := new_page(), up.first_account_link)
        page.get_by_role("link", name="Settings").click()
        page.get_by_role("link", name="Archives").click()
        page.get_by_label("ARC or WARC files").set_input_files([large, small])
        press(page, "Upload")
        expect(page.get_by_text("Imported", exact=True)).to_be_visible()
        expect(page.get_by_text("1 video")).to_be_visible()
        page.get_by_text("What is damaged").click()
        expect(page.get_by_text(f"At offset {len(film)}")).to_be_visible()
        press(page, "Remove large.warc")
        press(page.get_by_role("alertdialog"), "Cancel")
        press(page, "Remove large.warc")
        press(page.get_by_role("alertdialog"), "Remove")
        expect(page.locator(".imports > li")).to_have_count(1)
