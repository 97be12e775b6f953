from urllib.parse import urlsplit

import pytest
import requests
from lxml import html
from playwright.sync_api import expect

from tests.support.archives import page as archived_page
from tests.support.archives import response, write_archive
from tests.support.browsing import PASSWORD, add_address, create_account, mark_in_frame, press, save_new, wait_for_frame
from tests.support.feeds import Feed
from tests.support.nginx import NAME, nginx_before, shipped_settings
from tests.support.processes import wait_until
from tests.support.venue import SHOWS, Venue


@pytest.fixture
def web(installation):
    installation.environment |= shipped_settings()
    with installation.start("web", "--port", "0") as web:
        yield web


@pytest.fixture
def nginx(web):
    with nginx_before(web.address) as nginx:
        yield nginx


@pytest.fixture
def page(new_page, web, nginx):
    page = new_page(ignore_https_errors=True)
    # The printed link has no port, since a real proxy listens on 443.
    create_account(page, web.first_account_link.replace(f"https://{NAME}", nginx.https))
    yield page
    # Before nginx stops, or a poll would log an error.
    page.context.close()


@pytest.fixture
def visitor(nginx):
    with requests.Session() as session:
        session.trust_env, session.verify = False, nginx.certificate
        yield session


def test_an_editor_signs_in_marks_a_page_and_shares_its_records(page, nginx, visitor, server):
    press(page, "Sign out")
    page.get_by_label("Username").fill("editor")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    add_address(page, Venue(server).url)
    wait_for_frame(page)
    mark_in_frame(page, title="The Paper Lanterns", location="Main Hall")
    save_new(page, "venue")
    page.goto(f"{page.url}/share")
    address = page.get_by_label("Secret address of the JSON").input_value()

    assert address.startswith(f"{nginx.https}/out/")
    assert [record["text"]["title"] for record in visitor.get(address).json()["records"]] == [show[2] for show in SHOWS]
    assert {cookie["secure"] for cookie in page.context.cookies()} == {True}


def test_an_archive_larger_than_nginx_takes_by_default_is_uploaded(page, nginx, installation, tmp_path):
    film = response("http://example.org/film", bytes(5_000_000), "video/mp4")
    quay = response("http://example.org/", archived_page("Quay", "Ferries"))
    with installation.start("crawler"):
        page.goto(f"{nginx.https}/archives")
        archive = write_archive(tmp_path / "large.warc", film, quay, packing="plain")
        page.get_by_label("ARC or WARC files").set_input_files(archive)
        press(page, "Upload")
        expect(page.get_by_text("Imported", exact=True)).to_be_visible()
    page.close()
    assert "Quay" in installation.output("search", "ferries")


def test_an_export_arrives_whole_in_chunks_and_is_not_sent_again(installation, nginx, visitor, server):
    feed = Feed(server, [{"title": f"Show {number}", "description": "Long. " * 200} for number in range(1000)])
    installation.add(name="long", url=feed.url)
    [(secret,)] = installation.sql("SELECT secret FROM webapp_crawler")
    answer = visitor.get(f"{nginx.https}/out/{secret}.json")

    assert (answer.headers["Transfer-Encoding"], len(answer.content) > 1_000_000) == ("chunked", True)
    assert answer.json()["records"] == installation.records("long")
    assert visitor.get(answer.url, headers={"If-None-Match": answer.headers["ETag"]}).status_code == 304


def test_the_sign_in_limit_counts_the_visitor_whatever_it_claims_to_be(page, installation, nginx, visitor):
    adapter = visitor.get_adapter(nginx.https)
    adapter.init_poolmanager(1, 1, source_address=("127.0.0.7", 0))
    address = f"{nginx.https}/sign-in"
    [token] = html.fromstring(visitor.get(address).text).xpath("//input[@name='csrfmiddlewaretoken']/@value")
    form = {"csrfmiddlewaretoken": token, "username": "editor", "password": "wrong"}
    statuses = [
        visitor.post(address, form, headers={"Origin": nginx.https, "X-Forwarded-For": f"127.0.1.{number}"}).status_code
        for number in range(6)
    ]
    assert statuses == [200] * 5 + [429]
    assert installation.sql("SELECT DISTINCT source FROM webapp_signinattempt") == [("127.0.0.7",)]


def test_http_leads_to_https_and_browsers_are_told_to_stay_there(nginx, visitor):
    moved = visitor.get(f"{nginx.http}/search?q=quay", allow_redirects=False)
    assert (moved.status_code, moved.headers["Location"]) == (301, f"https://{NAME}/search?q=quay")
    assert visitor.get(f"{nginx.https}/sign-in").headers["Strict-Transport-Security"] == "max-age=31536000"


def test_secret_addresses_stay_out_of_the_logs_even_while_fieldmark_is_down(web, nginx, visitor):
    welcome = urlsplit(web.first_account_link).path
    paths = [welcome, "/out/hush.xml", "//out/hush.xml", "/out/search/hush.rss", "/join/hush", "/?next=/join/hush"]

    def ask(base):
        headers = {"Referer": base + welcome}
        return {visitor.get(base + path, headers=headers, allow_redirects=False).status_code for path in paths}

    assert ask(nginx.http) == {301}
    assert 200 in ask(nginx.https)
    web.process.terminate()
    web.process.wait(30)
    assert ask(nginx.https) == {502}
    wait_until(lambda: nginx.logs().count('"GET /') >= 3 * len(paths))
    assert "hush" not in nginx.logs()
    assert welcome not in nginx.logs()
