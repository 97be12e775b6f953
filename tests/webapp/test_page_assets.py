from itertools import pairwise

import pytest
from django.core.management import call_command
from django.utils.timezone import now

from crawlers.addresses import archive_key
from tests.support.captures import DECOR, DECOR_PATHS, PNG, age, serve_decor
from tests.support.crawlers import add_crawler, run
from tests.support.processes import wait_until
from tests.support.venue import EXAMPLE, SHOWS, Venue
from webapp.models import Capture, Crawler, Host
from webapp.services.captures import captures, holdings, page_assets, retention
from webapp.services.runs import leases

pytestmark = pytest.mark.django_db(transaction=True)


class Decorated:
    def __init__(self, server, decor=DECOR, **keys):
        serve_decor(server)
        self.server, self.venue, self.shows = server, Venue(server), SHOWS
        self.decorate(decor)
        self.crawler = add_crawler(self.venue.url, **{"examples": [EXAMPLE], "keep_assets": True} | keys)

    def decorate(self, decor):
        self.venue.show(self.shows, around='<ul class="shows">{}</ul>' + decor)

    def change(self, decor):
        """With its rows in another order, since new decor alone is no reason for a capture."""
        self.shows = self.shows[::-1]
        self.decorate(decor)
        run(self.crawler)

    def turn(self):
        """The paths that it asks for."""
        self.server.requests.clear()
        page_assets.keep_new_assets()
        return self.server.paths

    @property
    def kept(self):
        urls = self.crawler.captures.filter(is_asset=True).values_list("url", flat=True)
        return sorted(url.removeprefix(self.server.url("")) for url in urls)


def test_nothing_is_fetched_until_it_is_switched_on(server, editor):
    site = Decorated(server, keep_assets=False)
    assert site.turn() == []
    age(100)
    editor.post(f"{site.crawler.get_absolute_url()}/keeping", {"keep_assets": "on"})
    assert site.turn() == DECOR_PATHS
    assert site.kept == sorted(DECOR_PATHS)


def test_an_address_is_asked_for_once_a_week_and_a_failed_one_is_remembered(server):
    site = Decorated(server, f'{DECOR}<img src="/lost.png">')
    site.turn()
    site.change(f'<hr>{DECOR}<img src="/lost.png">')
    assert site.turn() == []
    age(8)
    site.change(DECOR)
    assert site.turn() == DECOR_PATHS


def test_robots_rules_the_guard_and_the_delay_hold(server, settings):
    server.serve("/robots.txt", "User-agent: *\nDisallow: /logo", "text/plain")
    site = Decorated(server)
    settings.HOST_DELAY = 0.05
    assert site.turn() == [path for path in DECOR_PATHS if path != "/logo.png"]
    assert min(later.time - earlier.time for earlier, later in pairwise(server.requests)) >= 0.05
    site.change('<img src="/other.png">')
    settings.PRIVATE_HOSTS = []
    assert site.turn() == []


def test_a_redirect_is_kept_and_a_page_in_place_of_an_image_is_not(server):
    server.serve("/moved.png", "", status=301, headers={"Location": "/logo.png"})
    site = Decorated(server, '<img src="/moved.png"><img src="/agenda">')
    site.turn()
    assert site.kept == ["/logo.png", "/moved.png"]
    found = holdings.nearest(archive_key(server.url("/moved.png")), site.crawler.created_at)
    assert captures.data_of(found) == PNG
    site.change('<img src="/moved.png">')
    assert site.turn() == []


def test_the_run_command_keeps_them_and_an_export_carries_them_with_their_redirects(server, installation):
    serve_decor(server)
    server.serve("/moved.png", "", status=301, headers={"Location": "/logo.png"})
    (venue := Venue(server)).show(SHOWS, around='<ul class="shows">{}</ul><img src="/moved.png">')
    installation.add(name="venue", url=venue.url, examples=[EXAMPLE], keep_assets=True)
    installation.output("run", "venue")
    installation.output("export", "venue", "--format", "warc", "-o", path := installation.folder / "venue.warc")
    call_command("archive", path)
    found = holdings.nearest(archive_key(server.url("/moved.png")), now())
    assert (found.url, captures.data_of(found)) == (server.url("/logo.png"), PNG)


def test_it_gives_way_to_a_run_and_goes_on_where_it_was(server):
    site, taken = Decorated(server), []

    def start_a_run(exchange):
        taken.append(leases.take(site.crawler.pk))
        exchange.respond(PNG, "image/png")

    server.route("/logo.png", start_a_run)
    assert site.turn() == DECOR_PATHS[:3]
    assert site.turn() == []
    leases.release(taken)
    assert site.turn() == DECOR_PATHS[3:]
    assert Capture.objects.get(is_source=True).assets.count() == 4


def test_after_a_kill_only_what_was_not_stored_is_fetched(server, installation):
    serve_decor(server)
    (venue := Venue(server)).show(SHOWS, around='<ul class="shows">{}</ul>' + DECOR)
    server.route("/logo.png", lambda exchange: exchange.pause())
    installation.add(name="venue", url=venue.url, examples=[EXAMPLE], keep_assets=True)
    with installation.start("crawler") as running:
        wait_until(lambda: "/logo.png" in server.paths)
        running.process.kill()
    serve_decor(server)
    server.requests.clear()
    with installation.start("crawler"):
        wait_until(lambda: "/face.woff2" in server.paths)
    assert server.paths == DECOR_PATHS[2:]


def test_a_host_that_asks_for_a_pause_is_asked_again_after_it(server):
    site = Decorated(server, '<img src="/logo.png">')
    server.serve("/logo.png", "", status=429, headers={"Retry-After": "600"})
    assert (site.turn(), site.turn()) == (["/logo.png"], [])
    Host.objects.all().delete()
    serve_decor(server)
    site.turn()
    assert site.kept == ["/logo.png"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_COUNT", 2), ("MAX_BYTES", 50)])
def test_past_a_pages_limit_its_styles_come_first(server, monkeypatch, limit, value):
    monkeypatch.setattr(page_assets, limit, value)
    assert Decorated(server).turn() == DECOR_PATHS[:2]


def test_images_and_styles_expire_with_the_last_page_that_uses_them(server):
    server.serve("/poster.png", PNG + b"poster", "image/png")
    site = Decorated(server, "")
    for decor in (f'{DECOR}<img src="/poster.png">', DECOR):
        site.change(decor)
        site.turn()
    assert "/poster.png" in site.kept
    age(10)
    Crawler.objects.update(keep_days=5)
    retention.remove_expired()
    assert site.kept == sorted(DECOR_PATHS)
