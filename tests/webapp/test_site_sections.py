"""Sites that are added by a section's address, sections that are missing, and runs that mostly fail."""

import json
import socket
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils.timezone import now

from crawlers.definition import parse_definition
from tests.support.crawlers import add_crawler, fresh, run, titles
from tests.support.news import HTML, Newspaper, page, story_page, title_of
from webapp.models import Crawler
from webapp.services.alerts import alerts
from webapp.services.crawlers import definitions
from webapp.services.runs import reports

pytestmark = pytest.mark.django_db

FEED_LINK = '<link rel="alternate" type="application/rss+xml" href="{}">'
FOREIGN_NOTICE = "<h1>Sivua ei löydy</h1><ul>{}</ul>"


class BusyPaper(Newspaper):
    """Every page also shows other sections' stories, and so do the sitemap and the feed."""

    def __init__(self, server, count=18):
        super().__init__(server, count, per_page=4)
        urls = [server.url(path) for path in self.story_paths]
        server.serve("/sitemap.xml", f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>")
        self.serve_feed("/rss", range(count))

    @property
    def sport(self):
        return sorted(self.titles[1::3])

    def serve_feed(self, path, numbers):
        items = "".join(f"<item><title>A</title><link>{self.server.url(self.path(n))}</link></item>" for n in numbers)
        self.server.serve(path, f"<rss><channel>{items}</channel></rss>")

    def respond(self, exchange, markup):
        sides = f'<div class="oikea"><h2>Luetuimmat</h2><ul>{self.teasers([0, 2])}</ul></div>'
        sides += f"<aside>{self.teasers([3])}</aside>"
        markup = markup.replace("</main>", f"{sides}</main>").replace("</head>", FEED_LINK.format("/rss") + "</head>")
        super().respond(exchange, markup)

    def serve_sport(self, path, older="/older?list=7&from=4"):
        """Lists the sport section at another address, with its second page elsewhere again."""
        numbers = range(1, len(self.days), 3)
        first = f'<h1>Sport</h1><ul>{self.teasers(numbers[3:])}</ul><nav><a href="{older}">Older</a></nav>'
        self.serve(path, page("Sport", first))
        self.serve(older, page("Sport", f"<h1>Sport</h1><ul>{self.teasers(numbers[:3])}</ul>"))

    def serve(self, path, markup):
        self.server.route(path, lambda exchange: self.respond(exchange, markup))

    def redirect(self, path, target):
        self.server.serve(path, "", status=302, headers={"Location": target})


@pytest.fixture
def paper(server):
    return BusyPaper(server)


def follow(server, path="/", **keys):
    return add_crawler(server.url(path), kind="site", **keys)


def test_a_sections_address_gives_its_stories_only_now_and_later(paper, server):
    crawler = follow(server, "/sport/")
    first = run(crawler)
    assert sorted(titles(crawler)) == paper.sport
    assert (first.errors, "Only the section /sport/" in first.message, "/local/" in server.paths) == ({}, True, False)
    assert "section is quiet" in run(crawler).message
    paper.publish(15)
    run(crawler)
    assert sorted(titles(crawler)) == paper.sport


@pytest.mark.parametrize(
    "path", ["/games", "/games/index.html", "/games.html", "/category/games/", "/?section=games", "/list.php?c=1"]
)
def test_a_section_may_have_any_address_and_its_later_pages_another(paper, server, path):
    paper.serve_sport(path)
    crawler = follow(server, path)
    assert run(crawler).status == "ok"
    assert sorted(titles(crawler)) == paper.sport


def test_a_box_that_only_the_sections_have_is_known_by_another_section(paper, server):
    box = f"<div><h2>Muualla</h2><ul>{paper.teasers([5, 6])}</ul></div>"
    for name, numbers in (("Sport", [1, 4]), ("Local", [9, 12])):
        paper.serve(f"/{name.lower()}/", page(name, f"<h1>{name}</h1><ul>{paper.teasers(numbers)}</ul>{box}"))
    crawler = follow(server, "/sport/")
    run(crawler)
    assert sorted(titles(crawler)) == sorted(map(title_of, [1, 4]))


def test_a_feeds_address_is_no_section(paper, server):
    assert run(follow(server, "/rss")).new == 18


def test_a_section_setting_gives_the_same_and_follows_a_renaming(paper, server):
    paper.redirect("/games/", "/sport/")
    crawler = follow(server, section="/games/")
    run(crawler)
    assert sorted(titles(crawler)) == paper.sport


def test_stories_under_the_sections_path_and_in_its_own_feed_are_its_own(paper, server):
    server.serve("/sport/2026/a-long-lost-report", story_page(50, paper.today, after=paper.teasers([5])), HTML)
    server.serve(
        "/sitemap.xml", f"<urlset><url><loc>{server.url('/sport/2026/a-long-lost-report')}</loc></url></urlset>"
    )
    paper.serve_feed("/feeds/sport.xml", [4])
    paper.serve("/sport/", page("Sport", f"<h1>Sport</h1>{paper.teasers([1])}", FEED_LINK.format("/feeds/sport.xml")))
    crawler = follow(server, "/sport/")
    run(crawler)
    assert sorted(titles(crawler)) == sorted(map(title_of, [1, 4, 50]))


@pytest.mark.parametrize(
    "path", ["/en/", "/home", "/index.php", "/?lang=en", "/?from=mail", "/en/home.html", "/paper/"]
)
def test_a_front_page_at_another_address_gives_the_whole_site(paper, server, path):
    paper.serve(path, paper.front())
    if path == "/paper/":
        paper.redirect("/", path)
    crawler = follow(server, path)
    run(crawler)
    assert (len(titles(crawler)), fresh(crawler).site.section) == (18, "")


def test_a_storys_address_gives_the_whole_site_with_that_story_and_may_vanish(paper, server):
    server.serve("/2020/01/02/an-old-story", story_page(50, paper.today), HTML)
    crawler = follow(server, "/2020/01/02/an-old-story")
    assert run(crawler).new == 19
    server.serve("/2020/01/02/an-old-story", "", status=404)
    paper.publish(1)
    assert run(crawler).new == 1


def test_the_whole_site_can_be_asked_for_and_an_export_keeps_that(paper, server):
    crawler = follow(server, "/sport/", section="/")
    exported = json.loads(definitions.definition_json(crawler)) | {"name": "copy"}
    assert run(definitions.add_crawler(parse_definition(json.dumps(exported).encode())).crawler).new == 18


def test_the_screen_names_the_section_at_once_and_offers_the_whole_site_and_back(paper, server, editor):
    shown = editor.post("/add", {"url": server.url("/sport/"), "kind": "site"}, follow=True).text
    crawler = Crawler.objects.get()
    assert ("<bdi>/sport/</bdi>" in shown, "Follow the whole site" in shown, run(crawler).new) == (True, True, 6)
    shown = editor.post(f"/crawlers/{crawler.pk}/section", {"follow": "whole"}, follow=True).text
    assert ("Follow only this section" in shown, run(crawler).new) == (True, 12)
    editor.post(f"/crawlers/{crawler.pk}/section", {"follow": "section"})
    paper.publish(3)
    assert run(crawler).new == 1

    editor.post(f"/crawlers/{crawler.pk}/section", {"follow": "whole"})
    server.serve("/sport/", "", status=404)
    assert run(crawler).new == 2, "the whole site does not depend on the section"


def test_the_screen_refuses_a_section_that_leads_to_the_front_page(paper, server, editor):
    paper.redirect("/sprot/", "/")
    shown = editor.post("/add", {"url": server.url("/sprot/"), "kind": "site"}).text
    assert ("leads to the front page" in shown, Crawler.objects.count()) == (True, 0)


def test_a_site_that_was_stored_by_a_sections_address_stays_whole(paper, server):
    crawlers = [follow(server, path, name=path) for path in ("/sport/", "/?section=sport", "/")]
    import_module("webapp.migrations.0024_stored_sites_and_topics").keep_whole_sites(apps, None)
    assert [fresh(crawler).site.whole_site for crawler in crawlers] == [True, True, False]
    assert run(crawlers[0]).new == 18


def test_a_new_address_brings_its_own_section(paper, server):
    crawler = follow(server, "/sport/")
    run(crawler)
    Crawler.objects.update(url=server.url("/local/"))
    assert (run(crawler).new, fresh(crawler).site.section) == (6, "/local/")


def remove_section(paper, path, way):
    latest = paper.teasers([15, 17])
    if way == "no page":
        paper.server.serve(path, "", status=404)
    elif way == "leads to the front page":
        paper.redirect(path, "/")
    elif way == "shows its front page":
        paper.serve(path, paper.front())
    elif way == "no such page":
        paper.serve(path, page("Page not found", f"<h1>Oops</h1><ul>{latest}</ul>"))
    elif way == "lists no stories":
        paper.serve(path, page("Hups", "<h1>Hups</h1>"))
    else:
        for each in (path, "/fieldmark-no-such-page/"):
            paper.serve(each, page(f"Hups: {each}", FOREIGN_NOTICE.format(latest)))


WAYS = ["no page", "leads to the front page", "shows its front page", "no such page", "lists no stories", "any address"]


@pytest.mark.parametrize("is_setting", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_a_section_that_is_not_there_or_vanishes_is_an_error_that_says_why(server, way, is_setting):
    paper = BusyPaper(server)
    paper.per_page = 1
    paper.serve("/sport/", page("Sport", f"<h1>Sport</h1>{paper.teasers([1])}"))
    working = server.routes["/sport/"]
    for path, stories in (("/sprot/", 0), ("/sport/", 1)):
        crawler = follow(server, name=path[1:-1], section=path) if is_setting else follow(server, path, name=path[1:-1])
        if stories:
            run(crawler)
        remove_section(paper, path, way)
        for _ in range(2):
            done = run(crawler)
            assert (done.status, len(titles(crawler))) == ("failed", stories)
            assert f"section {path} was not found" in done.message
            assert way in fresh(crawler).alarm
    server.route("/sport/", working)
    assert (run(crawler).status, fresh(crawler).state) == ("unchanged", "ok")


def test_a_section_setting_needs_no_page_if_stories_lie_under_it(paper, server):
    crawler = follow(server, section=f"/{paper.days[-1]:%Y/%m/%d}/")
    assert [(done.status, done.new) for done in (run(crawler), run(crawler))] == [("ok", 3), ("unchanged", 0)]


def test_a_run_that_mostly_fails_is_a_failure_that_lists_its_pages_until_they_are_back(server, editor):
    paper = Newspaper(server, 30)
    working = dict(server.routes)
    for number, path in enumerate(paper.story_paths[2:]):
        server.serve(path, "", status=500 if number > 2 else 404)
    crawler = follow(server)
    first = reports.report(run(crawler))
    assert (first["status"], first["new"], "28 of 34" in first["message"]) == ("failed", 2, True)
    groups = [(group["kind"], group["count"], len(group["urls"])) for group in first["failed_pages"]]
    assert groups == [("server", 25, 10), ("not_found", 3, 3)]
    assert (fresh(crawler).state, run(crawler).status) == ("attention", "failed")
    shown = editor.get(f"/crawlers/{crawler.pk}/report").text
    assert ("error 500" in shown, paper.path(2) in shown, "Working" in shown) == (True, True, False)
    server.routes.update(working)
    assert (run(crawler).new, fresh(crawler).state) == (28, "ok")


@pytest.mark.parametrize(("body", "status"), [("", 404), ("", 500), ("%PDF-", 200)])
def test_known_failures_leave_a_quiet_day_green_and_are_tried_again_after_a_month(server, body, status):
    paper = Newspaper(server, 30)
    working = dict(server.routes)
    for path in paper.story_paths[:12]:
        server.serve(path, body, HTML, status)
    crawler = follow(server)
    assert [run(crawler).status for _ in range(4)] == ["ok", *["unchanged"] * 3]
    server.routes.update(working)
    crawler.pages.update(fetched_at=now() - timedelta(days=31))
    assert run(crawler).new == 12


def test_a_site_that_stops_answering_halfway_fails_the_run(server):
    paper = Newspaper(server, 40, per_page=40)
    for path in paper.story_paths[:20]:
        server.route(path, lambda exchange: exchange.connection.shutdown(socket.SHUT_RDWR))
    done = run(follow(server))
    assert (done.status, done.new > 15, "no longer answered" in done.message) == ("failed", True, True)


def test_pages_that_were_given_up_are_listed_and_can_be_tried_again(server, editor):
    paper = Newspaper(server, 2, extra='<a href="/late">Late</a>')
    crawler = follow(server)
    for _ in range(4):
        run(crawler)
    shown = editor.get(f"/crawlers/{crawler.pk}/pages?show=failed").text
    assert ("/late" in shown, "The page does not exist" in shown, "sitemap.xml" in shown) == (True, True, False)
    server.serve("/late", story_page(9, paper.today), HTML)
    editor.post(f"/crawlers/{crawler.pk}/pages/retry")
    assert run(crawler).new == 1


@pytest.mark.django_db(transaction=True)
def test_imported_sections_are_kept_to_and_a_missing_one_brings_an_alert(paper, server, admin_client, hook):
    pasted = f"{server.url('/sport/')}\n{server.url('/sprot/')}"
    admin_client.post("/add/many", {"pasted": pasted, "every": "1h", "are_sites": "on"})
    sport, missing = Crawler.objects.order_by("pk")
    run(sport)
    run(missing)
    alerts.send_all()
    assert sorted(titles(sport)) == paper.sport
    [alert] = hook.messages
    assert "The section /sprot/ was not found" in alert["message"]
