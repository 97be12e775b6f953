"""Stories that are edited, that move, and that have several pages, over days of runs."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.core.management import call_command

from crawlers.exports import FORMATS
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.news import Newspaper, page, text_of
from webapp.models import Record
from webapp.models.sites import Site, SitePage
from webapp.services.crawlers import corrections
from webapp.services.exports import exports
from webapp.services.runs.crawling import looks

pytestmark = pytest.mark.django_db

TITLE = "Harbour wall gives way in the night"
NEW_TITLE = "Two boats sunk as harbour wall collapses"
OLD = "/news/48213/harbour-wall-gives-way"
NEW = "/news/48213/two-boats-sunk-as-wall-collapses"
OLD_WORDS = "/news/harbour-wall-gives-way"
NEW_WORDS = "/news/two-boats-sunk-as-wall-collapses"
TEXT = text_of(1)
EDITED = [*TEXT[:2], TEXT[2] + " Two boats were lost.", *TEXT[3:]]
PAYWALL = "Subscribe now to read the rest of this story, and all the others, for one pound a week."
TODAY = "2031-03-10"


def article(title=TITLE, text=TEXT, day=TODAY, head="", after=""):
    paragraphs = "".join(line if line.startswith("<") else f"<p>{line}</p>" for line in text)
    about = f'<meta property="og:type" content="article"><meta property="article:published_time" content="{day}">'
    return page(title, f"<article><h1>{title}</h1>{paragraphs}</article>{after}", about + head)


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


class Paper(Newspaper):
    """Its front page links to the stories that a test puts there."""

    def __init__(self, server, clock):
        super().__init__(server, 0)
        self.clock = clock
        self.listed = []
        self.crawler = add_crawler(self.url, kind="site")

    def front(self):
        links = "".join(f'<li><a href="{path}">Read all about this story</a></li>' for path in self.listed)
        return f"<html><head><title>The Courier</title>{self.head}</head><body><ul>{links}</ul></body></html>"

    def put(self, path, markup, listed=True):
        markup = markup.replace("<nav>", "<!--").replace("</nav>", "-->")
        self.server.route(path, lambda exchange: self.respond(exchange, markup))
        if listed and path not in self.listed:
            self.listed.append(path)

    def redirect(self, path, target):
        self.server.serve(path, "", status=301, headers={"Location": target})

    def limit(self, max_pages):
        Site.objects.update(max_pages=max_pages)

    def run(self, **later):
        self.clock.shift(timedelta(**later))
        self.server.requests.clear()
        return run(self.crawler)

    @property
    def records(self):
        return records(self.crawler)

    @property
    def texts(self):
        return [record["text"]["text"].split("\n") for record in self.records]


@pytest.fixture
def paper(server):
    with time_machine.travel(datetime(2031, 3, 10, 8, tzinfo=UTC)) as clock:
        yield Paper(server, clock)


# A new address


@pytest.mark.parametrize(
    ("old", "new", "fate"),
    [
        *[(OLD, NEW, fate) for fate in ("redirects", "is gone", "shows the same", "stands", "names the new")],
        *[(OLD_WORDS, NEW_WORDS, fate) for fate in ("redirects", "is gone", "names the new")],
    ],
)
def test_a_story_with_a_new_headline_and_address_keeps_its_record(paper, old, new, fate):
    paper.put(old, article())
    paper.run()
    [before] = paper.records
    paper.listed.clear()
    paper.put(new, article(NEW_TITLE, EDITED))
    if fate == "redirects":
        paper.redirect(old, new)
    elif fate == "is gone":
        paper.server.serve(old, "", status=404)
    elif fate != "stands":
        paper.put(old, article(NEW_TITLE, EDITED, head=canonical(new) if fate == "names the new" else ""), False)
    report = paper.run(days=40)
    [after] = paper.records
    assert (report.status, report.new, report.changed, report.errors) == ("ok", 0, 1, {})
    assert (after["id"], after["link"], after["text"]["title"]) == (before["id"], paper.server.url(new), NEW_TITLE)
    assert paper.texts == [EDITED]
    paper.listed.append(old)
    assert (paper.run(days=3).changed, paper.records[0]["link"]) == (0, after["link"])


@pytest.mark.parametrize("way", ["redirect", "canonical"])
def test_a_look_follows_a_story_to_an_address_that_nothing_links_to(paper, way):
    paper.put(OLD_WORDS, article())
    paper.run()
    paper.put(NEW_WORDS, article(NEW_TITLE), listed=False)
    paper.put(OLD_WORDS, article(NEW_TITLE, head=canonical(NEW_WORDS)))
    if way == "redirect":
        paper.redirect(OLD_WORDS, NEW_WORDS)
    assert paper.run(days=1).changed == 1
    paper.listed.append(NEW_WORDS)
    paper.run(days=1)
    assert [(each["link"], each["text"]["title"]) for each in paper.records] == [
        (paper.server.url(NEW_WORDS), NEW_TITLE)
    ]


def test_a_story_that_moves_behind_a_paywall_keeps_its_text(paper):
    paper.put(OLD, article())
    paper.run()
    paper.put(NEW, article(NEW_TITLE, [TEXT[0], PAYWALL]))
    paper.redirect(OLD, NEW)
    paper.run(days=1)
    assert (paper.texts, paper.records[0]["link"]) == ([TEXT], paper.server.url(NEW))


def test_a_print_version_does_not_take_the_link(paper):
    paper.put(OLD, article())
    paper.run()
    paper.put("/print.php?id=48213", article(f"Print: {TITLE}"))
    assert paper.run(days=1).changed == 0
    assert [record["link"] for record in paper.records] == [paper.server.url(OLD)]


@pytest.mark.parametrize("fate", ["stands", "is gone", "redirects"])
@pytest.mark.parametrize("address", ["/weather/203103{}/the-day-ahead", "/weather/90210/outlook-for-day-{}"])
def test_the_weather_of_each_day_is_a_story_of_its_own(paper, address, fate):
    for day in (10, 11, 12):
        text = [f"The high will be {day + 3} degrees, with a light wind from the west all day.", *TEXT]
        paper.put(address.format(day), article(f"The weather for March {day}", text, f"2031-03-{day}"))
        if fate == "redirects":
            paper.redirect(address.format(day - 1), address.format(day))
        elif fate == "is gone":
            paper.server.serve(address.format(day - 1), "", status=404)
        report = paper.run(days=day > 10)
        assert (report.new, report.changed) == (1, 0)


def test_a_story_that_waits_for_its_old_address_is_left_to_the_next_run(paper):
    paper.put(OLD, article())
    paper.run()
    paper.put(NEW, article(NEW_TITLE))
    paper.redirect(OLD, NEW)
    paper.limit(2)
    assert (paper.run(days=1).new, len(paper.server.requests)) == (0, 3), "robots.txt is not counted"
    paper.limit(3)
    assert (paper.run(days=1).changed, len(paper.records)) == (1, 1)


# Looking again


@pytest.mark.database
@pytest.mark.django_db(transaction=True)
def test_an_edit_reaches_the_export_and_search_and_a_correction_stays(paper, capsys):
    paper.put(OLD, article())
    paper.run()
    corrections.correct(Record.objects.get(), {"title": ("My own title", None)})
    since = fresh(paper.crawler).change
    paper.put(OLD, article(NEW_TITLE, [*TEXT, "A lifeboat was launched at dawn."]))
    paper.clock.shift(timedelta(days=1))
    call_command("run", paper.crawler.name, "--json")
    [report] = json.loads(capsys.readouterr().out)
    assert (report["status"], report["new"], report["changed"]) == ("ok", 0, 1)
    [record] = json.loads(b"".join(exports.select(fresh(paper.crawler), since).write(FORMATS["json"])))["records"]
    assert (record["text"]["title"], record["text"]["text"][-5:]) == ("My own title", "dawn.")
    call_command("search", "lifeboat", "--json")
    assert json.loads(capsys.readouterr().out)["total"] == 1
    assert paper.crawler.captures.filter(url__endswith=OLD).count() == 2


@pytest.mark.parametrize(
    ("hours", "expected"),
    [([*range(1, 7), 21, 22, 69, 70, 165, 166, 400], [1, 2, 3, 21, 69, 165]), (range(24, 240, 24), [24, 48, 72, 168])],
)
def test_a_young_story_is_asked_for_at_growing_intervals_and_an_old_one_never(paper, hours, expected):
    paper.put(OLD, article())
    paper.put("/news/17/an-old-story", article("An old story from the archive", text_of(2), "2031-02-01"))
    paper.run()
    asked = []
    passed = 0
    for hour in hours:
        assert paper.run(hours=hour - passed).status == "unchanged"
        passed = hour
        for request in paper.server.requests:
            if request.path.startswith("/news"):
                assert (request.path, bool(request.headers["If-None-Match"])) == (OLD, True)
                asked.append(hour)
    assert asked == expected


@pytest.mark.parametrize("day", ["2031-02-01", ""])
def test_the_next_runs_look_at_a_first_crawls_latest_stories_in_turns_and_not_at_its_archive(paper, monkeypatch, day):
    monkeypatch.setattr(looks, "EARLY_LOOKS_A_RUN", 2)
    monkeypatch.setattr(looks, "MOST_LATEST", 4)
    paper.server.serve("/", '<a href="/all/">All</a>', "text/html")
    paper.server.route("/all/", lambda exchange: paper.respond(exchange, paper.front()))
    for number in range(6):
        paper.put(f"/news/{number}", article(f"{TITLE} {number}", text_of(number), day))
    paper.run()
    paper.put("/news/3", article(f"{TITLE} 3", text_of(3, 7), day))
    messages = []
    asked = []
    for _ in range(4):
        messages.append(paper.run().message)
        asked.append(sorted(path[-1] for path in paper.server.paths if path.startswith("/news")))
    assert asked == [["0", "1"], ["2", "3"], ["0", "1"], []]
    assert messages[1] == "0 new stories. 1 story changed."


@pytest.mark.parametrize(("shown", "kept"), [("03-02", "03-02"), ("03-09", "03-09"), ("03-10", "03-08")])
def test_a_corrected_date_is_taken_and_that_of_an_edit_is_not(paper, shown, kept):
    paper.put(OLD_WORDS, article(day="2031-03-08"))
    paper.run()
    paper.put(OLD_WORDS, article(day=f"2031-{shown}"))
    assert (paper.run().changed, paper.records[0]["values"]["date"]) == (shown == kept, f"2031-{kept}")


def test_a_corrected_author_is_taken(paper):
    for name in ("Ann Reed", "Anne Read"):
        paper.put(OLD, article(text=[f'<p class="byline">By {name}</p>', *TEXT]))
        paper.run()
        assert paper.records[0]["text"]["author"] == name


def test_looks_leave_the_page_limit_to_new_stories_and_obey_robots(paper):
    for number in range(4):
        paper.put(f"/news/{number}", article(f"The first story of number {number}", text_of(number)))
    paper.run()
    paper.limit(5)
    for number in range(4, 7):
        paper.put(f"/news/{number}", article(f"The second story of number {number}", text_of(number)))
    report = paper.run(days=1)
    assert (report.new, report.fetched, "limit" in report.message) == (3, 5, False)
    paper.server.serve("/robots.txt", "User-agent: *\nDisallow: /news/", "text/plain")
    assert (paper.run(days=2).status, paper.server.paths) == ("unchanged", ["/robots.txt", "/"])


def test_looks_get_a_share_beside_a_long_backlog(paper):
    paper.put(OLD, article())
    for number in range(24):
        paper.put(f"/news/{number}", article(f"An old story of number {number}", text_of(number + 2), "2030-01-01"))
    paper.limit(10)
    paper.run()
    paper.put(OLD, article(text=EDITED))
    report = paper.run(days=1)
    assert (report.new, report.changed) == (8, 1)


@pytest.mark.parametrize(
    "answer",
    [
        article(text=[TEXT[0], PAYWALL]),
        article("Page not found", ["Sorry."]),
        article(NEW_TITLE, text_of(2), "2031-03-11"),
        *("/", "/sport/", "/news/99/another-story-altogether"),
        *(404, 403, 500),
    ],
    ids=["paywall", "error page", "other story", "front", "section", "to other story", "404", "403", "500"],
)
def test_what_takes_the_place_of_a_story_never_overwrites_it(paper, answer):
    paper.put(OLD, article())
    paper.put("/news/99/another-story-altogether", article(NEW_TITLE, text_of(2)), listed=False)
    paper.run()
    [before] = paper.records
    if isinstance(answer, int):
        paper.server.serve(OLD, "", status=answer)
    elif answer.startswith("/"):
        paper.redirect(OLD, answer)
    else:
        paper.put(OLD, answer)
    assert (paper.run(days=1).status, OLD in paper.server.paths) == ("unchanged", True)
    assert paper.records == [before | {"last_seen": paper.records[0]["last_seen"]}]
    paper.put(OLD, article(text=EDITED))
    assert paper.run(days=2).changed == 1


def test_a_story_that_was_held_as_a_teaser_is_published_once_it_is_whole(paper):
    paper.put(OLD, article(text=[TEXT[0], PAYWALL]))
    assert paper.run().held == 1
    paper.put(OLD, article())
    assert (paper.run(days=1).new, paper.texts, fresh(paper.crawler).held_count) == (1, [TEXT], 0)


def test_a_new_headline_need_not_have_the_words_of_the_text(paper):
    paper.put(OLD, article())
    paper.run()
    about = '<meta name="description" content="Boats sunk: skippers count losses, insurers promise quick payment">'
    paper.put(OLD, article(NEW_TITLE, head=about))
    assert (paper.run(days=1).changed, fresh(paper.crawler).held_count) == (1, 0)


def test_a_look_that_the_site_fails_is_repeated(paper):
    paper.put(OLD, article())
    paper.run()
    paper.server.serve(OLD, "", status=500)
    paper.run(days=7)
    paper.put(OLD, article(text=EDITED))
    assert paper.run(days=1).changed == 1


@pytest.mark.parametrize("rotates", ["with each request", "daily"])
def test_an_unlabelled_advert_is_no_change(paper, rotates):
    adverts = [f"Come to the {shop} in the High Street for the best prices in town." for shop in "ABCDEFGH"]

    def answer(exchange, number):
        turn = len(paper.server.requests) if rotates == "with each request" else datetime.now(UTC).day - 10
        text = text_of(number)
        paper.respond(exchange, article(f"{TITLE} {number}", [*text[:3], adverts[turn % 8], *text[3:]]))

    for number in range(1 if rotates == "with each request" else 2):
        paper.listed.append(f"/news/{number}")
        paper.server.route(f"/news/{number}", lambda exchange, number=number: answer(exchange, number))
    paper.run()
    assert any(advert in paper.texts[0] for advert in adverts)
    assert paper.run(days=1).changed == 0


def announce(paper, kind, changes):
    if kind == "sitemap":
        entries = "".join(
            f"<url><loc>{paper.server.url(path)}</loc><lastmod>{at}</lastmod></url>" for path, at in changes
        )
        paper.server.serve("/sitemap.xml", f"<urlset>{entries}</urlset>", "text/xml")
        return
    entry = "<entry><link href='{}'/><published>2031-01-01T00:00:00Z</published><updated>{}</updated></entry>"
    entries = "".join(entry.format(path, at) for path, at in changes)
    paper.server.serve("/atom", f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>')
    paper.head = '<link rel="alternate" type="application/atom+xml" href="/atom">'


@pytest.mark.parametrize("kind", ["sitemap", "feed"])
@pytest.mark.usefixtures("without_early_looks")
def test_an_old_story_is_looked_at_when_the_site_says_that_it_changed(paper, kind):
    paper.put(OLD, article(day="2031-01-01"))
    announce(paper, kind, [(OLD, "2031-01-01T09:00:00+01:00")])
    paper.run()
    paper.put(OLD, article(text=EDITED, day="2031-01-01"))
    assert paper.run(days=1).changed == 0
    announce(paper, kind, [(OLD, "2031-03-11T09:00:00+01:00")])
    assert paper.run(hours=1).changed == 1
    paper.run(hours=1)
    assert OLD not in paper.server.paths


@pytest.mark.parametrize(("stories", "looks_each"), [(2, looks.MOST_FALSE_ANNOUNCEMENTS), (8, 0)])
@pytest.mark.usefixtures("without_early_looks")
def test_a_sitemap_that_always_says_now_is_not_believed(paper, stories, looks_each):
    for number in range(stories):
        paper.put(f"/news/{number}", article(f"{TITLE} {number}", text_of(number), "2030-01-01"))
    asked = Counter()
    for _ in range(6):
        announce(paper, "sitemap", [(path, datetime.now(UTC).isoformat()) for path in paper.listed])
        paper.run(days=1)
        asked.update(paper.server.paths)
    assert {asked[path] for path in paper.listed} == {1 + looks_each}


@pytest.mark.usefixtures("without_early_looks")
def test_another_headline_on_the_front_page_brings_one_look(server):
    paper = Newspaper(server, 4, "id")
    crawler = add_crawler(paper.url, kind="site")
    run(crawler)
    front, story = paper.front, paper.story
    paper.story = lambda number: story(number).replace(paper.titles[0], NEW_TITLE)
    paper.front = lambda: (
        front().replace(paper.titles[0], NEW_TITLE).replace(paper.titles[1], "A teaser in other words")
    )
    assert run(crawler).changed == 1
    paper.extra = "<p>Later that day</p>"
    run(crawler)
    assert [server.paths.count(path) for path in paper.story_paths] == [2, 2, 1, 1]


def test_a_story_whose_old_address_a_look_found_gone_is_known_later_in_the_run(paper):
    paper.put(OLD_WORDS, article())
    paper.run()
    paper.server.serve(OLD_WORDS, "", status=404)
    paper.listed = [NEW_WORDS]
    paper.server.serve(NEW_WORDS, "", status=500)
    paper.run(days=1)
    paper.put(NEW_WORDS, article(NEW_TITLE))
    assert (paper.run(days=2).changed, len(paper.records)) == (1, 1)


def as_released():
    SitePage.objects.update(lookup_key=None, look_at=None)
    SitePage.objects.exclude(row=None).update(etag="")


@pytest.mark.database
def test_an_upgrade_looks_only_at_young_stories_and_knows_the_old_ones_by_number(paper):
    paper.put(OLD, article(day="2030-01-01"))
    paper.put("/news/5", article("A young story of this very day", text_of(2)))
    paper.run()
    as_released()
    paper.run(days=1)
    assert [path for path in paper.server.paths if path.startswith("/news")] == ["/news/5"]
    paper.put(NEW, article(NEW_TITLE, text_of(3, 7), "2030-01-01"))
    paper.redirect(OLD, NEW)
    assert (paper.run(days=1).changed, len(paper.records)) == (1, 2)


def test_of_a_story_that_was_stored_twice_the_stale_record_is_gone_and_both_ids_stay(paper):
    paper.put(OLD_WORDS, article())
    paper.put(NEW_WORDS, article(NEW_TITLE))
    paper.run()
    ids = {record["text"]["title"]: record["id"] for record in paper.records}
    paper.redirect(OLD_WORDS, NEW_WORDS)
    assert "Marked as gone: 1 record" in paper.run(days=1).message
    assert {record["id"]: record["state"] for record in paper.records} == {ids[TITLE]: "gone", ids[NEW_TITLE]: "listed"}


# Several pages

LONG = text_of(5, 9)
PAGES = [OLD, f"{OLD}?page=2", f"{OLD}?page=3"]


def put_pages(paper, paths=PAGES, text=LONG, links_back=True):
    for place, path in enumerate(paths):
        pager = f'<a href="{paths[place - 1]}">Previous page</a>' if place and links_back else ""
        pager += "".join(f'<a href="{later}">Next page</a>' for later in paths[place + 1 : place + 2])
        title = f"{TITLE} (page {place + 1} of {len(paths)})"
        paper.put(path, article(title, text[3 * place : 3 * place + 3], after=pager), listed=False)


@pytest.mark.parametrize(
    ("paths", "met"),
    [(PAGES, [0]), (PAGES, [1]), (PAGES, [2, 1, 0]), ([OLD, "/text/a", "/text/b"], [2])],
    ids=str,
)
def test_a_story_of_several_pages_is_one_record_whichever_is_met_first(paper, paths, met):
    put_pages(paper, paths)
    paper.listed = [paths[place] for place in met]
    report = paper.run()
    [record] = paper.records
    assert (report.new, report.changed, paper.texts) == (1, 0, [LONG])
    assert (record["text"]["title"], record["link"]) == (TITLE, paper.server.url(OLD))
    assert max(Counter(paper.server.paths).values()) == 1
    assert paper.crawler.captures.filter(is_source=False).count() == 3
    assert (paper.run(days=1).status, paper.texts) == ("unchanged", [LONG])


@pytest.mark.parametrize("limit", [2, 3])
@pytest.mark.parametrize("met", [0, 2])
def test_a_run_that_ends_between_pages_leaves_the_rest_to_the_next(paper, met, limit):
    put_pages(paper)
    paper.listed = [PAGES[met]]
    paper.limit(limit)
    ids = set()
    for _ in range(6):
        assert paper.run(minutes=1).fetched <= limit
        ids |= {record["id"] for record in paper.records}
    assert (paper.texts, len(ids)) == ([LONG], 1)


@pytest.mark.parametrize("failing", [0, 1, 2])
def test_a_page_that_fails_is_added_later(paper, failing):
    put_pages(paper, text=LONG)
    paper.listed = list(PAGES)
    paper.server.serve(PAGES[failing], "", status=500)
    assert paper.run().new == 1
    [before] = paper.records
    put_pages(paper)
    report = paper.run(days=30)
    assert (report.new, paper.texts, paper.records[0]["id"]) == (0, [LONG], before["id"])


def test_a_last_page_that_links_to_no_other_waits_for_the_one_before(paper):
    paths = [OLD, f"{OLD}/2/", f"{OLD}/3/"]
    put_pages(paper, paths)
    paper.put(paths[2], article(text=LONG[6:]))
    paper.server.serve(paths[1], "", status=500)
    paper.listed = [OLD, paths[2]]
    assert paper.run().new == 1
    put_pages(paper, paths)
    paper.run(days=1)
    assert paper.texts == [LONG]


@pytest.mark.parametrize("is_linked", [True, False])
def test_a_story_of_several_pages_moves_although_one_fails(paper, is_linked):
    old, new = ([path, f"{path}/2/"] for path in (OLD_WORDS, NEW_WORDS))
    put_pages(paper, old)
    paper.listed = old[:1]
    paper.run()
    edited = [*LONG[:4], "Two boats were lost. " + LONG[4], LONG[5]]
    put_pages(paper, new, edited)
    paper.redirect(old[0], new[0])
    paper.server.serve(new[1], "", status=500)
    paper.listed = new[:is_linked]
    assert (paper.run(days=30).new, paper.texts) == (0, [LONG[:6]])
    put_pages(paper, new, edited)
    paper.run(days=1)
    assert (paper.texts, paper.records[0]["link"]) == ([edited], paper.server.url(new[0]))


def test_an_edit_of_a_later_page_is_taken_unless_a_page_is_missing(paper):
    put_pages(paper)
    paper.listed = [OLD]
    paper.run()
    edited = [*LONG[:4], LONG[4] + " Two boats were lost.", *LONG[5:]]
    put_pages(paper, text=edited)
    paper.server.serve(PAGES[2], "", status=500)
    assert (paper.run(days=1).changed, paper.texts) == (0, [LONG])
    put_pages(paper, text=edited)
    assert (paper.run(days=2).changed, paper.texts) == (1, [edited])


@pytest.mark.parametrize("met", [OLD, f"{OLD}?page=all"])
def test_a_single_page_view_is_the_same_story(paper, met):
    put_pages(paper)
    pager = f'<a href="{PAGES[1]}">2</a> <a href="{OLD}?page=all">View as single page</a>'
    paper.put(OLD, article(text=LONG[:3], after=pager), listed=False)
    paper.put(f"{OLD}?page=all", article(text=LONG), listed=False)
    paper.listed = [met]
    paper.run()
    paper.listed = [OLD, f"{OLD}?page=all"]
    paper.run(days=1)
    assert paper.texts == [LONG]


@pytest.mark.parametrize("start", [0, 1])
def test_a_first_page_that_also_has_a_numbered_address_moves_as_one_story(paper, start):
    for path, title in ((OLD_WORDS, TITLE), (NEW_WORDS, NEW_TITLE)):
        pager = "".join(f'<a href="?page={start + place}">{place + 1}</a> ' for place in range(3))
        for place in range(3):
            paper.put(f"{path}?page={start + place}", article(title, LONG[3 * place :][:3], after=pager), listed=False)
        paper.listed.clear()
        paper.put(path, article(title, LONG[:3], after=pager))
        paper.run()
        assert (paper.texts, paper.records[0]["link"]) == ([LONG], paper.server.url(path))
        paper.redirect(path, NEW_WORDS)


def test_the_next_story_is_no_next_page(paper):
    for number in (1, 2, 3):
        pager = f'<a href="/news/{number - 1}">Previous</a> <a rel="next" href="/news/{number + 1}">Next</a>'
        paper.put(f"/news/{number}", article(f"{TITLE} in ward {number}", text_of(number), after=pager), number == 1)
    paper.run()
    assert sorted(paper.texts) == sorted(text_of(number) for number in (1, 2, 3))
    assert max(Counter(paper.server.paths).values()) == 1


def test_a_pager_beside_every_story_is_followed_once(paper):
    paper.put("/latest/older", page("Latest", "<h1>Latest</h1>"), listed=False)
    for number in range(3):
        pager = '<a href="/latest/older">Next page</a>'
        paper.put(f"/news/{number}", article(f"{TITLE} in ward {number}", text_of(number), after=pager))
    assert (paper.run().new, paper.server.paths.count("/latest/older")) == (3, 1)


def test_parts_that_were_stored_apart_become_one_whole_record_and_one_that_is_gone(paper):
    paper.put(PAGES[0], article(text=LONG[:3]))
    paper.put(PAGES[1], article(f"{TITLE} (page 2 of 2)", LONG[3:6]).replace("(page 2 of 2)", "II"))
    paper.run()
    ids = [record["id"] for record in paper.records]
    as_released()
    put_pages(paper, PAGES[:2])
    paper.run(days=1)
    assert [(record["id"], record["state"]) for record in paper.records] == [(ids[0], "listed"), (ids[1], "gone")]
    assert paper.texts[0] == LONG[:6]
