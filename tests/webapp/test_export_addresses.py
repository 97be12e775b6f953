"""What all export addresses have in common: their parameters, and who may read them from another site."""

import html
import json

import pytest
from django.test import Client

from tests.support.crawlers import add_crawler, run, valid_xml
from tests.support.feeds import LATER
from webapp.models.search import SavedSearch
from webapp.services.topics import topics

pytestmark = pytest.mark.django_db

FROM_ANOTHER_SITE = {"Origin": "https://guide.example"}


@pytest.fixture
def addresses(feed):
    """Each kind of export address, with the parameters that it takes."""
    crawler = add_crawler(feed, tags=["music"])
    tag = crawler.tags.get()
    topic = topics.create("Quiz", ["quiz"])
    search = SavedSearch.objects.create(name="Below", parameters="q=cellar")
    return {
        f"/crawlers/{crawler.pk}/records.csv": "since",
        f"/tags/{tag.pk}/records.json": "since",
        f"/topics/{topic.pk}/records.xml": "since",
        f"/out/{crawler.secret}.ics": "since",
        f"/crawlers/{crawler.pk}/records.warc": "none",
        f"/crawlers/{crawler.pk}/definition.json": "none",
        f"/out/search/{search.secret}.rss": "none",
    }


def refusal(client, address):
    answer = client.get(address)
    assert answer.status_code == 400
    return html.unescape(answer.text)


def test_an_unknown_parameter_is_named_with_those_that_the_address_takes(editor, addresses):
    for address, known in addresses.items():
        assert editor.get(address).status_code == 200
        told = refusal(editor, f"{address}?sinse=1")
        assert f"There is no parameter “sinse”. This address takes: {known}." in told
        assert "set in a collection" not in told


@pytest.mark.parametrize("query", ["from=2027-01-01", "sort=date", "since=0&orderBy=title", "contains.title=a"])
def test_a_parameter_that_would_filter_or_sort_points_to_collections(client, crawler, query):
    assert "set in a collection" in refusal(client, f"/out/{crawler.secret}.json?{query}")


def test_a_repeated_parameter_is_refused(client, crawler):
    assert "“since” is given more than once" in refusal(client, f"/out/{crawler.secret}.json?since=0&since=1")


def test_a_saved_search_has_every_format_and_an_etag_that_follows_its_hits(client, crawler, feed):
    address = f"/out/{SavedSearch.objects.create(name='Below', parameters='q=cellar').secret}"
    assert valid_xml(client.get(f"{address}.xml").getvalue()).get("search") == "Below"
    known = {"If-None-Match": client.get(f"{address}.json")["ETag"]}
    assert client.get(f"{address}.json", headers=known).status_code == 304
    feed.items.append(LATER)
    run(crawler)
    assert len(json.loads(client.get(f"{address}.json", headers=known).getvalue())["records"]) == 2


def test_other_sites_may_read_secret_addresses_and_their_failures_without_credentials(crawler):
    visitor = Client(headers=FROM_ANOTHER_SITE)
    address = f"/out/{crawler.secret}.json"
    known = {"If-None-Match": visitor.get(address)["ETag"]}
    answers = [visitor.get(address, headers=known), visitor.options(address), visitor.options("/out/old.json")]
    answers += [visitor.get(path) for path in (address, f"{address}?from=today", "/out/old.json")]
    assert [answer.status_code for answer in answers] == [304, 204, 204, 200, 400, 404]
    for answer in answers:
        assert answer["Access-Control-Allow-Origin"] == "*"
        assert "Access-Control-Allow-Credentials" not in answer


def test_other_sites_may_read_nothing_that_needs_a_sign_in_or_a_token(editor, crawler):
    for path in ("/", f"/crawlers/{crawler.pk}/records.json", f"/crawlers/{crawler.pk}/share", "/api/crawlers"):
        for ask in (editor.get, editor.options):
            assert "Access-Control-Allow-Origin" not in ask(path, headers=FROM_ANOTHER_SITE)
