"""A story whose text is in doubt waits in Review, where it is published, given a text or left out."""

import re

import pytest

from crawlers.stories.text import CUT_SHORT
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.news import Newspaper, locked_story_page, title_of
from webapp.models.edits import Edit
from webapp.services.crawlers import edits

pytestmark = pytest.mark.django_db


@pytest.fixture
def crawler(server):
    """A paper of five stories, of which the first three are for subscribers."""
    paper = Newspaper(server, 5)
    for number in range(3):
        server.serve(paper.path(number), locked_story_page(number, paper.days[number]), "text/html")
    crawler = add_crawler(paper.url, kind="site")
    report = run(crawler)
    assert (report.status, report.new, report.held) == ("ok", 2, 3)
    return fresh(crawler)


def answer(client, given, for_all=False, **fields):
    shown = client.get("/review").text
    if for_all:
        fields["alike"] = re.search(r'name="alike" value="(.*?)"', shown)[1]
    address = re.search(r'action="([^"]+)" class="actions"', shown)[1]
    return client.post(address, {"answer": given, **fields}, follow=True).text


def counts(crawler):
    crawler = fresh(crawler)
    return len(records(crawler)), crawler.record_count, crawler.held_count


def test_they_wait_together_with_their_reason_and_are_not_found_again(crawler, admin_client):
    shown = admin_client.get("/review").text
    assert shown.count(CUT_SHORT) == 1
    assert "Publish all 3 as they are" in shown
    assert "continue reading" not in shown
    run(crawler)
    assert counts(crawler) == (2, 2, 3)


@pytest.mark.database
def test_one_or_all_are_published_as_they_are(crawler, admin_client):
    answer(admin_client, "publish")
    assert counts(crawler) == (3, 3, 2)
    answer(admin_client, "publish", for_all=True)
    assert counts(crawler) == (5, 5, 0)
    assert sorted(titles(crawler)) == sorted(map(title_of, range(5)))


def test_a_pasted_text_is_published(crawler, admin_client):
    assert "The box is empty" in answer(admin_client, "paste", text=" \r\n")
    answer(admin_client, "paste", text="It <b>opened</b>.\r\n\r\nAll came.\x00")
    assert "It <b>opened</b>.\nAll came." in [record["text"]["text"] for record in records(crawler)]


def test_those_that_are_left_out_are_listed_as_such_and_stay_out(crawler, admin_client):
    answer(admin_client, "leave", for_all=True)
    run(crawler)
    assert counts(crawler) == (2, 2, 0)
    assert admin_client.get(f"/crawlers/{crawler.pk}/left-out").text.count("left out in Review") == 3


@pytest.mark.parametrize("given", ["publish", "leave"])
def test_an_answer_is_undone(crawler, admin_client, given):
    answer(admin_client, given, for_all=True)
    edits.undo(crawler.pk, Edit.objects.get(kind=Edit.ABOUT_EVENT).pk)
    assert counts(crawler)[1:] == (2, 3)
    assert "Publish all 3 as they are" in admin_client.get("/review").text


@pytest.mark.parametrize(("choice", "published"), [("publish", 2), ("leave", 1)])
def test_a_paper_with_a_paywall_can_be_settled_once_for_all_new_stories(server, admin_client, choice, published):
    paper = Newspaper(server, 2)
    server.serve(paper.path(0), locked_story_page(0, paper.days[0]), "text/html")
    crawler = add_crawler(paper.url, kind="site")
    limits = {"max_pages": 50, "max_depth": 5, "max_minutes": 5}
    admin_client.post(f"/crawlers/{crawler.pk}/scope", limits | {"incomplete_stories": choice})
    assert run(fresh(crawler)).status == "ok"
    assert counts(crawler) == (published, published, 0)


def test_an_answer_to_another_question_does_nothing(crawler, admin_client):
    assert "another question" in answer(admin_client, "accept")
    assert counts(crawler) == (2, 2, 3)
