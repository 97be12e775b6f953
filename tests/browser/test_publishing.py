"""A script on another site reads a published collection."""

from playwright.sync_api import expect

from tests.support.browsing import create_account, press

FETCH = """async ([address, options]) => {
  try {
    const answer = await fetch(address, options);
    const [etag, cursor] = ["ETag", "Fieldmark-Cursor"].map((name) => answer.headers.get(name));
    return {status: answer.status, etag, cursor, text: await answer.text()};
  } catch {
    return "refused";
  }
}"""


def test_another_site_reads_the_json_and_its_failures_but_nothing_signed_in(installation, browser, feed, server):
    installation.add(**feed.definition(tags=["town"]))
    installation.output("add", installation.define(name="guide", kind="collection", tags=["town"]))
    # Not `new_page`, since the browser logs each refusal as an error.
    with installation.start("web", "--port", "0") as web:
        page = browser.new_context().new_page()
        create_account(page, web.first_account_link)
        page.goto(f"{web.address}/collections/1/share")
        press(page, "Publish")
        address = page.get_by_label("Secret address of the JSON").input_value()
        page.get_by_label("Opens as").select_option("A month")
        expect(page.get_by_label("HTML of the frame")).to_contain_text(".html?view=month")

        site = page.context.new_page()
        site.goto(server.serve("/guide", "<!doctype html><title>Guide</title>", "text/html"))

        def fetch(address, **options):
            return site.evaluate(FETCH, [address, options])

        first = fetch(address)
        assert "The Lanterns" in first["text"]
        again = fetch(address, headers={"If-None-Match": first["etag"]})
        assert (again["status"], again["cursor"]) == (304, first["cursor"])
        assert "The Lanterns" not in fetch(f"{address}?since={first['cursor']}")["text"]
        assert "no parameter “from”" in fetch(f"{address}?from=today")["text"]
        assert fetch(address, credentials="include") == "refused"
        assert fetch(f"{web.address}/collections/1/records.json", credentials="include") == "refused"

        press(page, "Unpublish")
        with page.expect_navigation():
            press(page.get_by_role("alertdialog"), "Unpublish")
        assert fetch(address, headers={"If-None-Match": first["etag"]})["status"] == 404
