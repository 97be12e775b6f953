"""A story's date is the paper's own day, also where the page gives UTC or says "2 hours ago"."""

from datetime import UTC, datetime

import pytest

from crawlers import read_story
from crawlers.archive.texts.markup import read_page
from crawlers.sources import Fetched
from crawlers.spider.reading import feed_links
from tests.support.news import page, text_of

URL = "https://courier.example/news/footbridge-reopens-after-the-flood"
HEADLINE = "Footbridge reopens after the flood"
TEXT = "".join(f"<p>{paragraph}</p>" for paragraph in text_of(1))
# 20:30 on 4 March in Chicago, and 11:30 on 5 March in Tokyo.
FETCHED = datetime(2026, 3, 5, 2, 30, tzinfo=UTC)
LATE = "2026-03-05T02:10:00.123456789Z"
EARLY = "2026-03-03T21:10:00+00:00"


def markup(byline="", stated="", head="", after="", language="en"):
    if stated:
        head += f'<meta property="article:published_time" content="{stated}">'
    body = f"<p>Thursday, 5 March 2026</p><article><h1>{HEADLINE}</h1><div>{byline}</div>{TEXT}</article>{after}"
    return page(HEADLINE, body, head).replace('lang="en"', f'lang="{language}"').encode()


def read(*parts, url=URL, timezone=None, **more):
    return read_story(markup(*parts, **more), url=url, fetched_at=FETCHED, timezone=timezone)


@pytest.mark.parametrize(
    ("stated", "evidence"),
    [
        (LATE, {"byline": "By Ann Lee | March 4, 2026, 8:10 p.m."}),
        (LATE, {"byline": "March 4, 2026", "timezone": "Asia/Tokyo"}),
        (LATE, {"byline": "Mar 4, 8:10 pm"}),
        (LATE, {"byline": "03/04/2026"}),
        (LATE, {"byline": f'<time datetime="{LATE}">4. März 2026</time>', "language": "de"}),
        (LATE, {"byline": "Updated March 6, 2026, 9:00 AM EST"}),
        (LATE, {"byline": "March 5, 2026, 02:10 UTC", "timezone": "America/Chicago"}),
        (LATE, {"url": "https://courier.example/2026/03/04/footbridge-reopens"}),
        (LATE, {"head": '<meta property="article:modified_time" content="2026-03-06T09:00:00-06:00">'}),
        (LATE, {"after": '<aside><time datetime="2026-02-01T09:00-0600">1 February</time></aside>'}),
        (LATE, {"timezone": "America/Chicago"}),
        ("Thu, 05 Mar 2026 02:10:00 GMT", {"timezone": "America/Chicago"}),
        ("2026-03-05T02:10:00", {"byline": "March 4, 2026"}),
        (EARLY, {"byline": "2026年3月4日 6:10", "language": "ja"}),
        (EARLY, {"head": '<meta name="modified" content="2026-03-04T09:00:00+09:00">', "timezone": "America/Chicago"}),
        (EARLY, {"timezone": "Asia/Tokyo"}),
        ("", {"byline": f'<time datetime="{LATE}"></time>Local', "timezone": "America/Chicago"}),
        # None of these may move the day.
        ("2026-03-04T23:10:00-06:00", {"timezone": "Asia/Tokyo"}),
        ("2026-03-04T00:00:00Z", {"timezone": "America/Chicago"}),
        ("2026-03-04T02:00:00", {"timezone": "America/Chicago"}),
        ("2026-03-04T22:00:00Z", {}),
        ("2026-03-04T22:00:00Z", {"byline": "Updated March 5, 2026"}),
        ("2026-03-04T22:00:00Z", {"byline": f"<p>MILLBROOK, March 5, 2026 — {text_of(2)[0]}</p>"}),
        ("2026-03-04T08:00:00Z", {"byline": "March 5, 2026"}),
    ],
)
def test_the_date_is_the_papers_own_day(stated, evidence):
    assert read(stated=stated, **evidence).date == "2026-03-04"


@pytest.mark.parametrize(
    ("language", "byline", "day"),
    [
        ("en", "2 hours ago", 4),
        ("en", "By Ann Lee · 21 hours ago", 3),
        ("en", "Posted an hour ago by Ann Lee", 4),
        ("en", "<span>Ann Lee</span><span>45 mins ago</span>", 4),
        ("en", "<span>2 hours ago</span><span>Share</span>", 4),
        ("en", "3d ago", 1),
        ("en", "Published yesterday at 11:15 pm", 3),
        ("en", "By Ann Lee yesterday", 3),
        ("en", "Today, 9:15", 4),
        ("en", "Published 2 days ago, updated 1 hour ago", 2),
        ("en", "Published 2 days ago. Updated 1 hour ago", 2),
        ("en", "Updated 2 hours ago", 4),
        ("de", "Aktualisiert vor 3 Std.", 4),
        ("de", "vor 3 Stunden", 4),
        ("de", "Vorgestern um 10:15 Uhr", 2),
        ("de", "Heute, 10:15 Uhr", 4),
        ("fr", "Publié il y a 2 jours", 2),
        ("fr", "Publié hier à 18h30", 3),
        ("", "il y a 2 jours", 2),
        ("es", "Hace una hora", 4),
        ("nl", "22 uur geleden", 3),
        ("pl", "5 godzin temu", 4),
        ("ru", "вчера в 22:10", 3),
        ("ar", "منذ ٣ ساعات", 4),
        ("ar", "قبل يومين", 2),
        ("ja", "3時間前", 4),
        ("zh-CN", "昨天 22:10", 3),
    ],
)
def test_an_age_counts_back_from_the_fetch_in_the_papers_zone(language, byline, day):
    story = read(byline, language=language, timezone="America/Chicago")
    assert (story.date, story.has_relative_date) == (f"2026-03-0{day}", True)


@pytest.mark.parametrize(
    "parts",
    [
        {"byline": "Ann Lee, USA Today"},
        {"byline": "The flooded bridge yesterday"},
        {"byline": "Closed 3 days ago after heavy rain"},
        {"byline": "Hier klicken", "language": ""},
        {"byline": "Updated 2 days ago"},
        {"byline": "3 months ago"},
        {"byline": "999999999 days ago"},
        {"byline": "in 2 days"},
        {"after": '<div class="comments"><p>2 hours ago</p></div>'},
    ],
)
def test_other_words_about_time_give_no_date(parts):
    assert read(**parts).date is None


@pytest.mark.parametrize(
    "byline",
    [
        "Wednesday 4 March 2026, 22:40 | Updated 5 March 2026, 08:00.",
        f"<p>{text_of(2)[0]}</p><p>Von Ann Lee und Bob Roe, 4. März 2026</p>",
        '<p>By Ann Lee on 4 March 2026</p><p><a href="/">Home</a> <a href="/a">All</a></p>',
    ],
)
def test_a_byline_has_its_date_also_under_a_summary_or_above_links(byline):
    assert read(byline).date == "2026-03-04"


def test_weeks_are_counted_back_too():
    assert read("3 weeks ago", timezone="America/Chicago").date == "2026-02-11"


def test_a_date_that_cannot_drift_goes_before_an_age():
    story = read("2 days ago", url="https://courier.example/2026/03/02/footbridge-reopens")
    assert (story.date, story.has_relative_date) == ("2026-03-02", False)


def test_the_text_does_not_change_as_the_story_ages():
    assert read("2 hours ago").text == read("3 days ago").text


def test_an_archived_story_counts_from_its_capture():
    assert str(read_page(markup("2 days ago"), URL, None, FETCHED).day) == "2026-03-03"
    assert read_page(markup("Today, 9:15"), URL, None, None).day is None


def test_a_feed_gives_the_day_in_the_crawlers_zone():
    times = ("Thu, 05 Mar 2026 02:10:00 GMT", "4 Mar 2026")
    items = "".join(f"<item><link>{URL}</link><pubDate>{written}</pubDate></item>" for written in times)
    feed = Fetched(
        url=URL, data=f"<rss><channel>{items}</channel></rss>".encode(), content_type=None, fetched_at=FETCHED
    )
    assert [str(link.day) for link in feed_links(feed, "America/Chicago")] == ["2026-03-04", "2026-03-04"]
