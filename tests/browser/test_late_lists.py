from playwright.sync_api import expect

from tests.support.browsing import add_address, create_account, mark_in_frame, press, save_new, wait_for_frame
from tests.support.scripted import SHOWS, serve_data, serve_page

NEWS = "".join(f"<li><h4>Building work, week {week}</h4><p>The bar stays open.</p></li>" for week in range(1, 9))
BODY = f"<h1>The Corn Exchange</h1><ul id=shows>{{first}}</ul><h2>News</h2><ol>{NEWS}</ol>"
FIRST = '<li class="show"><h3>{title}</h3><time>{date}</time><p class="hall">{hall}</p></li>'.format(**SHOWS[0])


def test_a_list_that_gives_no_sign_of_being_late_is_asked_for_with_a_button(new_page, installation, server):
    serve_data(server, data=SHOWS[1:5])
    with installation.start("up", "--port", "0") as up:
        page = new_page()
        create_account(page, up.first_account_link)
        add_address(page, serve_page(server, 'load("/shows.json")', BODY.format(first=FIRST)))
        wait_for_frame(page)
        assert "/shows.json" not in server.paths

        press(page, "Show it in a browser")
        expect(page.get_by_role("button", name="Show it in a browser")).to_have_count(0)
        wait_for_frame(page)
        mark_in_frame(page, title=SHOWS[1]["title"], date=SHOWS[1]["date"])
        expect(page.locator("#count")).to_have_text("5 of 5 rows read")
        save_new(page, "Corn Exchange")

        serve_data(server, data=SHOWS[1:])
        press(page, "Run now")
        expect(page.get_by_role("cell", name=SHOWS[5]["title"])).to_be_visible()
