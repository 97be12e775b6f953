import gzip
from collections import Counter
from datetime import timedelta
from itertools import pairwise

import psutil
import pytest
from django.db import connection
from django.utils.timezone import now

from crawlers.process_pool import SingleProcessPool
from crawlers.spider import pipeline
from crawlers.spider.area import area_of
from crawlers.stories import parse_html
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.news import HTML, Newspaper, page, story_page, title_of
from tests.support.processes import wait_until
from webapp.models import Crawler
from webapp.models.sites import Site, SitePage
from webapp.services.captures import disk
from webapp.services.runs import store
from webapp.services.runs.crawling import fetching

pytestmark = pytest.mark.django_db


def follow(url, **scope):
    crawler = add_crawler(url, kind="site")
    Site.objects.filter(crawler=crawler).update(**scope)
    return crawler


def rerun(crawler, server):
    server.requests.clear()
    return run(crawler)


def has_each_story_once(crawler, paper):
    return sorted(titles(crawler)) == sorted(paper.titles)


def link(path, text="Read all about this story"):
    return f'<a href="{path}">{text}</a>'


def sitemap(tag, urls):
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    root = "urlset" if tag == "url" else "sitemapindex"
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


@pytest.mark.database
@pytest.mark.parametrize("style", ["dated", "id"])
def test_every_story_is_found_once_and_a_second_run_leaves_the_archive_alone(server, style):
    paper = Newspaper(server, 70, style)
    crawler = follow(paper.url)
    first = run(crawler)
    assert has_each_story_once(crawler, paper)
    assert max(Counter(server.paths).values()) == 1
    assert (first.status, first.new, first.fetched, first.errors, first.outside_links) == ("ok", 70, 80, {}, 80)
    assert first.links > first.distinct_urls == 81

    paper.publish(14)
    second = rerun(crawler, server)
    assert (second.new, has_each_story_once(crawler, paper)) == (14, True)
    asked = {number for number, path in enumerate(paper.story_paths) if path in server.paths}
    assert (len(asked), min(asked)) == (14 + 20, 49), "the new stories, and the latest of the others"
    assert fresh(crawler).site.progress is None


def test_a_record_has_title_date_link_text_and_its_page(server):
    paper = Newspaper(server, 1)
    crawler = follow(paper.url)
    run(crawler)
    [record] = records(crawler)
    assert (record["link"], record["values"]["date"]) == (server.url(paper.path(0)), str(paper.days[0]))
    assert len(record["text"]["text"].split()) > 250
    assert crawler.rows.get().capture.url == record["link"]


@pytest.mark.usefixtures("without_early_looks")
def test_a_long_archive_is_read_to_its_end_once_and_a_quiet_day_is_quick(server):
    paper = Newspaper(server, 120, per_page=1)
    crawler = follow(paper.url)
    run(crawler)
    assert has_each_story_once(crawler, paper)
    quiet = rerun(crawler, server)
    assert (quiet.status, quiet.empty_reason, fresh(crawler).alarm) == ("unchanged", "quiet", "")
    assert len(server.requests) == 1 + 3 * 3, (
        "the front page; the sections, their last pages and three other archive pages"
    )
    assert all(request.headers["If-None-Match"] for request in server.requests)

    paper.publish(18)
    assert rerun(crawler, server).new == 18


@pytest.mark.parametrize("address", ["/calendar?day={}", "/events/{}/", "/show.php?id=9{}"])
def test_an_endless_calendar_is_cut_off(server, address):
    paper = Newspaper(server, 40, "id", extra=link(address.format(500), "Calendar"))
    days = {address.format(day) for day in range(1000)}
    for day in range(1000):
        around = link(address.format(day - 1), "Previous") + link(address.format(day + 1), "Next")
        server.serve(address.format(day), page("Calendar", f"<h1>Day {day}</h1>{around}"), HTML)
    crawler = follow(paper.url)
    run(crawler)
    assert has_each_story_once(crawler, paper)
    assert 10 < len(days & set(server.paths)) <= 60
    paper.publish(2)
    assert rerun(crawler, server).new == 2
    assert len(days & set(server.paths)) <= 40


@pytest.mark.parametrize("way", ["redirect", "refresh"])
def test_a_moved_front_page_is_followed(server, other_server, way):
    paper = Newspaper(other_server, 12)
    if way == "redirect":
        server.serve("/", "", status=301, headers={"Location": paper.url})
    else:
        server.serve("/", f"<meta http-equiv=Refresh content='0; URL={paper.url}'>We have moved.", HTML)
    crawler = follow(server.url())
    assert "has moved" in run(crawler).message
    assert (has_each_story_once(crawler, paper), fresh(crawler).site.home) == (True, paper.url)
    server.serve("/", "", status=404)
    paper.publish(1)
    assert run(crawler).new == 1


@pytest.mark.usefixtures("without_early_looks")
def test_stories_stay_known_when_the_site_moves(server, other_server):
    crawler = follow(Newspaper(server, 5).url)
    run(crawler)
    moved = Newspaper(other_server, 5)
    server.serve("/", "", status=301, headers={"Location": moved.url})
    assert run(crawler).empty_reason == "moved"
    assert not set(other_server.paths) & set(moved.story_paths)


def test_robots_rules_and_crawl_delay_are_obeyed(server):
    paper = Newspaper(server, 3, extra=link("/private/a") + '<a rel="nofollow" href="/open">Open</a>')
    server.serve("/robots.txt", "User-agent: *\nDisallow: /private/\nCrawl-delay: 0.1", "text/plain")
    server.serve("/open", story_page(50, paper.today), HTML)
    done = run(follow(paper.url))
    assert (done.new, done.refused, done.errors, "/private/a" in server.paths) == (4, 1, {}, False)
    assert all(later.time - earlier.time >= 0.1 for earlier, later in pairwise(server.requests))


def test_broken_html_base_media_and_noisy_addresses(server, other_server):
    today = now().date()
    anchors = (
        "<A HREF=one?utm_source=x#top>One<p><a href='one;jsessionid=1A'><b>One</a><td><a href=' two?PHPSESSID=9 '>Two"
    )
    rest = (
        f"<a href=photo.JPG>x<a href='http://['>x<a href=mailto:a@b.example>x<a href=away>x{link(other_server.url())}"
    )
    server.serve("/", f"<base href=/news/><table><div>\xff{anchors}{rest}<img src=/i>".encode("latin-1"), HTML)
    server.serve("/news/one", story_page(1, today).replace("</p>", "").replace("</html>", ""), HTML)
    server.serve("/news/two", story_page(2, today), HTML)
    server.serve("/news/away", "", status=302, headers={"Location": other_server.url("/x")})
    assert run(follow(server.url())).new == 2
    assert sorted(path for path in server.paths if "/news/" in path) == ["/news/away", "/news/one", "/news/two"]
    assert other_server.paths == []


@pytest.mark.database
def test_feeds_and_sitemaps_give_stories_that_no_page_links_to(server):
    paper = Newspaper(server, 2, head='<link rel="alternate" type="application/rss+xml" href="/rss">')
    urls = [server.serve(f"/hidden/{number}", story_page(number, paper.today), HTML) for number in (10, 11, 12)]
    server.serve("/rss", f"<rss><channel><item><title>A</title><link>{urls[0]}</link></item></channel></rss>")
    packed = server.serve("/s.xml.gz", gzip.compress(sitemap("url", urls[1:2]).encode()), "application/gzip")
    index = server.serve("/maps.xml", sitemap("sitemap", [packed]), "text/xml")
    server.serve("/robots.txt", f"Sitemap: {index}", "text/plain")
    crawler = follow(paper.url)
    assert run(crawler).new == 4
    server.serve("/s.xml.gz", gzip.compress(sitemap("url", urls[1:]).encode()), "application/gzip")
    assert run(crawler).new == 1


def test_one_story_under_several_addresses_is_one_record(server):
    paper = Newspaper(server, 1, extra="".join(map(link, ["/copy", "/short", "/mobile"])))
    server.serve("/copy", paper.story(0), HTML)
    server.serve("/short", "", status=301, headers={"Location": paper.path(0)})
    mobile = story_page(0, paper.days[0], f'<link rel="canonical" href="{paper.path(0)}">')
    server.serve("/mobile", mobile.replace("</article>", "<p>Read this and more in our app today.</p></article>"), HTML)
    crawler = follow(paper.url)
    run(crawler)
    assert (titles(crawler), server.paths.count(paper.path(0))) == (paper.titles, 1)
    rerun(crawler, server)
    assert not {"/copy", "/short", "/mobile"} & set(server.paths)


def test_a_site_wide_canonical_address_merges_nothing_even_under_one_title(server):
    paper = Newspaper(server, 6)
    canonical = f'<link rel="canonical" href="{paper.path(0)}">'
    paper.story = lambda number: story_page(number, paper.today, canonical).replace(title_of(number), "Police report")
    assert run(follow(paper.url)).new == 6


def test_a_page_that_fails_is_tried_on_a_few_later_runs(server):
    paper = Newspaper(server, 8, extra=link("/dead"))
    working = server.routes[paper.path(7)]
    server.serve(paper.path(7), "", status=500)
    crawler = follow(paper.url)
    first = run(crawler)
    assert (first.status, first.new, first.errors) == ("ok", 7, {"server": 1, "not_found": 1})
    server.route(paper.path(7), working)
    assert [run(crawler).new for _ in range(4)] == [1, 0, 0, 0]
    assert (server.paths.count("/dead"), fresh(crawler).alarm) == (3, "")


def test_a_run_that_stops_at_its_limit_leaves_the_rest_and_takes_the_newest_first(server):
    paper = Newspaper(server, 30, per_day=1)
    crawler = follow(paper.url, max_pages=8)
    first = run(crawler)
    assert (first.fetched, "limit of 8 pages" in first.message) == (8, True)
    assert sorted(titles(crawler)) == sorted(paper.titles[-7:])
    [latest] = paper.publish(1)
    run(crawler)
    assert latest in titles(crawler)
    for _ in range(7):
        run(crawler)
    assert has_each_story_once(crawler, paper)


@pytest.mark.parametrize("style", ["dated", "id"])
def test_it_keeps_to_the_last_days_and_goes_further_back_once_that_is_lifted(server, monkeypatch, style):
    paper = Newspaper(server, 20, style, per_day=1)
    # Midnight may pass meanwhile.
    monkeypatch.setattr(Crawler, "day_of", lambda crawler, moment: paper.today)
    crawler = follow(paper.url, max_days=5)
    run(crawler)
    assert sorted(titles(crawler)) == sorted(paper.titles[-5:])
    Site.objects.update(max_days=None)
    assert run(crawler).new == 15


def test_it_keeps_to_a_section_or_a_depth(server):
    paper = Newspaper(server, 45)
    crawler = follow(paper.url, section="/sport/")
    run(crawler)
    assert sorted(titles(crawler)) == sorted(paper.titles[1::3])
    assert "/local/?page=2" not in server.paths
    Crawler.objects.update(name="section")
    assert run(follow(paper.url, max_depth=1)).new == 10


def test_it_keeps_to_a_part_of_the_front_page_and_raises_the_alarm_when_that_is_gone(server):
    paper = Newspaper(server, 30, per_page=4, extra=f"<aside>{link('/other')}</aside>")
    area = area_of(parse_html(paper.front().encode(), HTML), map(server.url, paper.story_paths[-2:]), paper.url)
    crawler = follow(paper.url, area=area)
    run(crawler)
    assert sorted(server.paths) == sorted(["/robots.txt", "/", *paper.story_paths[-4:]])
    server.serve("/", page("New look", f"<div>{link('/other')}</div>"), HTML)
    assert run(crawler).status == "attention"
    assert "Point at it again" in fresh(crawler).alarm


def test_a_correction_overrules_and_never_makes_a_second_record(server):
    paper = Newspaper(server, 2, extra=link("/note"))
    server.serve("/note", page("Road closed", "<h1>Road closed</h1><p>Until Friday.</p>"), HTML)
    crawler = follow(paper.url)
    assert run(crawler).new == 2
    crawler.pages.filter(url__endswith="/note").update(is_story_by_hand=True, state=SitePage.WAITING)
    crawler.pages.exclude(row=None).update(state=SitePage.WAITING)
    assert (run(crawler).new, len(records(crawler))) == (1, 3)


@pytest.mark.parametrize(
    ("path", "body", "status", "outcome"),
    [
        ("/", "", 500, ("failed", "broken")),
        ("/", "", 403, ("attention", "blocked")),
        ("/robots.txt", "User-agent: *\nDisallow: /", 200, ("attention", "blocked")),
        ("/robots.txt", "User-agent: *\nDisallow: /2", 200, ("attention", "blocked")),
        ("/", "<title>Just a moment...</title><p>Checking your browser", 200, ("attention", "blocked")),
        ("/", "<p>Database error", 200, ("attention", "broken")),
        ("/", '<p>See <a href="https://new.example/">our new site</a>', 200, ("attention", "moved")),
    ],
)
def test_a_site_that_gives_nothing_says_why(server, path, body, status, outcome):
    crawler = follow(Newspaper(server, 5).url)
    server.serve(path, body, HTML, status)
    for _ in range(2):
        done = run(crawler)
        assert (done.status, done.empty_reason) == outcome
        assert bool(fresh(crawler).alarm) == (done.status == "attention")


def test_the_alarm_lasts_while_new_stories_are_refused(server):
    paper = Newspaper(server, 12)
    crawler = follow(paper.url)
    run(crawler)
    paper.publish(3)
    working = dict(server.routes)
    for path in paper.story_paths:
        server.serve(path, "", status=403)
    assert [run(crawler).empty_reason for _ in range(2)] == ["blocked", "blocked"]
    server.routes.update(working)
    assert (run(crawler).new, fresh(crawler).alarm) == (3, "")


def test_a_short_pause_is_waited_out_and_a_long_one_ends_the_run(server):
    paper = Newspaper(server, 3, per_day=1)
    working = server.routes[paper.path(2)]

    def busy_once(exchange):
        server.route(paper.path(2), working)
        exchange.respond(status=429, headers={"Retry-After": "0.3"})

    server.route(paper.path(2), busy_once)
    server.serve(paper.path(1), "", status=503, headers={"Retry-After": "80000"})
    crawler = follow(paper.url)
    Crawler.objects.update(every="1h")
    assert run(crawler).new == 1
    refused, repeated = (request.time for request in server.requests if request.path == paper.path(2))
    assert (repeated - refused >= 0.3, server.paths[-1]) == (True, paper.path(1))
    assert fresh(crawler).next_run_at > now() + timedelta(hours=20)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("event", ["paused", pytest.param("disk", marks=pytest.mark.sqlite), "removed"])
@pytest.mark.database
def test_a_run_shows_its_progress_and_ends_when_it_must(server, monkeypatch, event):
    monkeypatch.setattr(fetching, "CHECK_EVERY", 0)
    paper, seen = Newspaper(server, 40, per_day=1), []
    crawler, working = follow(paper.url), server.routes[paper.path(36)]

    def interrupt(exchange):
        seen.append(Site.objects.get().progress["fetched"])
        {
            "paused": lambda: Crawler.objects.update(paused=True),
            "disk": lambda: disk.set_reserve(2_000_000_000),
            "removed": lambda: Crawler.objects.all().delete(),
        }[event]()
        connection.close()
        working(exchange)

    server.route(paper.path(36), interrupt)
    if event == "removed":
        with pytest.raises(store.LeaseLost):
            run(crawler)
    else:
        done = run(crawler)
        assert (done.new, event in done.message) == (4, True)
    assert (seen, server.paths[-1]) == ([4], paper.path(36))


def test_a_killed_run_resumes(server, installation):
    paper = Newspaper(server, 30)
    working = server.routes[paper.path(10)]
    server.route(paper.path(10), lambda exchange: exchange.pause())
    installation.add(name="courier", kind="site", url=paper.url)
    with installation.start("run", "courier") as running:
        wait_until(lambda: paper.path(10) in server.paths)
        running.process.kill()
    stored = {link for (link,) in installation.sql("SELECT link FROM webapp_record")}
    assert 0 < len(stored) < 30
    # Instead of waiting for the dead run's lease to end.
    installation.sql("UPDATE webapp_crawler SET leased_until = NULL")
    server.route(paper.path(10), working)
    server.requests.clear()
    installation.output("run", "courier")
    assert sorted(record["text"]["title"] for record in installation.records("courier")) == sorted(paper.titles)
    assert not stored & set(map(server.url, server.paths))


def test_a_section_can_be_the_front_page_itself(server):
    paper = Newspaper(server, 36)
    crawler = follow(server.url("/sport/"), section="/sport/")
    assert run(crawler).new == 12
    paper.publish(3)
    assert run(crawler).new == 1


@pytest.mark.parametrize("dies", [False, True])
@pytest.mark.usefixtures("without_early_looks")
def test_a_second_process_reads_the_stories_of_a_quick_site_and_may_die(server, monkeypatch, dies):
    batches = []

    class Watched(SingleProcessPool):
        def submit(self, task, *arguments):
            batches.extend(map(len, arguments))
            future = super().submit(task, *arguments)
            if dies and len(batches) == 2:
                psutil.Process(self.started.result()).kill()
            return future

    monkeypatch.setattr(pipeline, "SingleProcessPool", Watched)
    monkeypatch.setattr(pipeline, "LEAST_PAGES", 5)
    monkeypatch.setattr(pipeline, "LEAST_PAGES_A_SECOND", 0)
    monkeypatch.setattr(pipeline.os, "cpu_count", lambda: 2)
    paper = Newspaper(server, 90)
    crawler = follow(paper.url, max_pages=60)
    assert run(crawler).new + run(crawler).new == 90
    assert (has_each_story_once(crawler, paper), sum(batches) > 40) == (True, True)
    assert sorted(path for path in server.paths if path in paper.story_paths) == sorted(paper.story_paths)


def test_a_run_stops_at_its_time_limit(server):
    server.serve("/robots.txt", "User-agent: *\nCrawl-delay: 5000", "text/plain")
    done = run(follow(Newspaper(server, 3).url, max_minutes=0))
    assert (done.status, "limit of 0 minutes" in done.message, "/" in server.paths) == ("ok", True, False)


def test_a_sites_password_goes_with_the_requests_for_its_stories(server):
    paper = Newspaper(server, 2, per_day=1)
    assert run(follow(paper.url.replace("://", "://desk:secret@"))).new == 2
    sent = {request.headers["Authorization"] for request in server.requests if request.path == paper.path(1)}
    assert sent == {"Basic ZGVzazpzZWNyZXQ="}
