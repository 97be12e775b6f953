"""A click that would change many records is asked about first, and can be undone."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.feeds import Feed
from tests.support.news import Newspaper, title_of
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.saving import exported, press
from webapp.services.sites import page_corrections

pytestmark = [pytest.mark.database, pytest.mark.django_db(transaction=True)]


def not_a_story(editor, crawler, number):
    page = crawler.pages.get(title=title_of(number))
    return editor.post(f"/crawlers/{crawler.pk}/pages/{page.pk}", {"verdict": "other"}, follow=True)


@pytest.fixture
def paper(server):
    return Newspaper(server, 20, style="id")


@pytest.fixture
def site(paper):
    crawler = add_crawler(paper.url, kind="site")
    assert run(crawler).new == 20
    return crawler


def test_a_page_like_all_the_stories_is_corrected_alone_unless_the_person_says_otherwise(site, paper, editor):
    asked = not_a_story(editor, site, 3)
    assert "20 of 20 stories will be withdrawn" in asked.text
    assert "Nothing in its address or layout sets this page apart" in asked.text
    assert len(records(site)) == 20
    press(editor, asked, "Only this page")
    paper.publish(2)
    assert run(site).new == 2
    assert set(titles(site)) == set(paper.titles) - {title_of(3)}


def test_undo_brings_back_the_stories_but_not_one_that_was_withdrawn_before(site, editor):
    key = next(record["id"] for record in records(site) if record["text"]["title"] == title_of(9))
    editor.post(f"/crawlers/{site.pk}/records/{key}/withdraw", {"withdrawn": "yes"})
    before = exported(site)
    done = press(editor, not_a_story(editor, site, 3), "All 19 pages")
    assert records(site) == []
    press(editor, done, "Undo")
    assert (exported(site), fresh(site).record_count, fresh(site).site.rule) == (before, 19, None)


def test_a_correction_of_many_pages_writes_them_together(site, django_assert_max_num_queries):
    page = site.pages.get(title=title_of(3))
    with django_assert_max_num_queries(19):
        effect = page_corrections.correct(page, False, page_corrections.ALIKE)
    assert (effect.count, records(site), fresh(site).record_count) == (20, [], 0)


def test_corrections_made_at_the_same_moment_are_all_kept(site):
    def correct(number):
        try:
            page_corrections.correct(site.pages.get(title=title_of(number)), False, page_corrections.ALONE)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(correct, range(4)))
    assert (len(fresh(site).site.rule["pages"]), len(records(site)), fresh(site).record_count) == (4, 16, 16)


def test_it_asks_again_if_more_stories_have_come(site, paper, editor):
    asked = not_a_story(editor, site, 3)
    paper.publish(2)
    run(site)
    assert "22 of 22 stories" in press(editor, asked, "All 20 pages").text
    assert len(records(site)) == 22


def test_correcting_the_only_story_does_not_keep_out_all_later_ones(server, editor):
    paper = Newspaper(server, 1, style="id")
    site = add_crawler(paper.url, kind="site")
    run(site)
    not_a_story(editor, site, 0)
    later = paper.publish(3)
    run(site)
    assert sorted(titles(site)) == sorted(later)


def test_renaming_a_field_everywhere_asks_and_undo_spares_crawlers_that_had_the_name(server, editor):
    feed = Feed(server, lines(season(8)))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    marks = {"hall" if name == "location" else name: text for name, text in EXAMPLES[0]["marks"].items()}
    other = add_crawler(feed, name="other", examples=[{"marks": marks}], types=TYPES)
    before = exported(crawler), exported(other)
    asked = press(editor, editor.get("/settings/fields"), "Rename", old="location", new="hall")
    assert ("8 records in 1 crawler" in asked.text, (exported(crawler), exported(other))) == (True, before)
    done = press(editor, asked, "Rename it")
    assert "hall" in records(crawler)[0]["text"]
    press(editor, done, "Undo")
    assert (exported(crawler), exported(other)) == before
