import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils.timezone import now

from crawlers.formats.html.parsing import parse_page
from tests.support.processes import wait_until
from webapp.models import Asset
from webapp.services.marking import assets

# Assets are fetched by other threads.
pytestmark = pytest.mark.django_db(transaction=True)

GIF = b"GIF89a" + bytes(100)


def view_of(markup, url="http://venue.example/"):
    return assets.page_view(parse_page(markup, url), url)


def image(src, **page):
    return view_of(f"<img src={src}>", **page)["nodes"][-1]["image"]


def sheet(url):
    return view_of(f"<link rel=stylesheet href={url}>")["sheets"][0]["address"]


def get(client, address):
    client.get(address)
    wait_until(lambda: not client.get(address.rpartition("/")[0] + "/").json()["awaited"])
    return client.get(address)


def test_an_asset_is_fetched_once_until_it_expires(editor, server):
    address = image(server.serve("/a", GIF, "text/html"))
    assert editor.get(address).status_code == 202
    response = get(editor, address)
    assert (response.content, response["Content-Type"], server.paths.count("/a")) == (GIF, "image/gif", 1)
    Asset.objects.update(expires_at=now() - timedelta(seconds=1))
    assert (get(editor, address).content, server.paths.count("/a"), Asset.objects.count()) == (GIF, 2, 1)


def test_only_a_signed_address_is_served_and_only_to_someone_signed_in(editor, server):
    address = image(server.serve("/a", GIF))
    other_page = view_of("", "http://other.example/")["assets"]
    assert Client().get(address).status_code == 302
    assert editor.get(address + "x").status_code == 404
    assert editor.get(other_page + address.rpartition("/")[2]).status_code == 404
    assert server.paths == []


def test_a_sheet_is_decoded_and_its_addresses_count_from_where_it_ended_up(editor, server):
    server.serve("/new/a.css", "p{content:'é';background:url(b)}".encode("latin-1"), "text/css; charset=latin1")
    server.serve("/new/b", b"wOF2", None)
    css = get(editor, sheet(server.serve("/a.css", "", status=301, headers={"Location": "/new/a.css"}))).text
    assert "é" in css
    assert get(editor, re.search(r'url\("(.*?)"', css)[1])["Content-Type"] == "font/woff2"


@pytest.mark.parametrize("address_of", [image, sheet])
@pytest.mark.parametrize("content_type", ["text/html", "text/javascript"])
def test_other_kinds_of_file_are_not_served(editor, server, address_of, content_type):
    response = get(editor, address_of(server.serve("/a", "<script>go()</script>", content_type)))
    assert (response.status_code, response.content) == (204, b"")


def test_an_svg_image_cannot_act_as_a_page_of_fieldmark(editor, server):
    response = get(editor, image(server.serve("/a", "<svg><script>go()</script></svg>", "image/svg+xml")))
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("image/svg+xml", "nosniff")
    assert response["Content-Security-Policy"].startswith("sandbox; default-src 'none'")


def test_a_private_host_is_not_asked(editor, server, settings):
    settings.PRIVATE_HOSTS = []
    assert (get(editor, image(server.serve("/a", GIF))).status_code, server.paths) == (204, [])


def test_robots_txt_and_retry_after_hold(editor, server):
    server.serve("/robots.txt", "User-agent: *\nDisallow: /secret", "text/plain")
    server.serve("/busy", "", status=429, headers={"Retry-After": "600"})
    for url in (server.serve("/secret", GIF), server.url("/busy"), server.serve("/after", GIF)):
        assert get(editor, image(url)).status_code == 204
    assert server.paths == ["/robots.txt", "/busy"]


def test_a_file_over_the_size_limit_is_not_served(editor, server):
    assert get(editor, image(server.serve("/a", GIF + bytes(assets.LIMITS.max_bytes)))).status_code == 204


@pytest.mark.parametrize(("limit", "value"), [("MAX_COUNT", 1), ("MAX_BYTES", len(GIF)), ("MAX_SECONDS", 1e-9)])
def test_a_page_that_has_spent_its_allowance_gets_no_more_but_another_does(editor, server, monkeypatch, limit, value):
    monkeypatch.setattr(assets, limit, value)
    first, second = server.serve("/a", GIF), server.serve("/b", GIF)
    assert [get(editor, image(url)).status_code for url in (first, second, first)] == [200, 204, 200]
    assert "/b" not in server.paths
    assert get(editor, image(second, url="http://other.example/")).status_code == 200
