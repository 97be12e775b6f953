import json
import re
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client
from jsonschema import Draft202012Validator
from lxml import html
from openapi_spec_validator import validate

from crawlers.exports import FORMATS
from tests.support.collections import ShowFeed, add_collection
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import ACTS, AGENDA, LATER, Feed
from tests.support.subjects import items, news
from webapp.models import Record
from webapp.models.accounts import ApiToken
from webapp.services.accounts import credentials, secret_addresses
from webapp.services.collections import collections
from webapp.services.collections.sources import Coverage
from webapp.services.crawlers import crawlers
from webapp.services.exports import exports
from webapp.services.runs import changes, leases, reports
from webapp.services.topics import topics
from webapp.urls import urlpatterns
from webapp.views import openapi

pytestmark = [pytest.mark.database, pytest.mark.django_db]

OPERATIONS = [(method, path) for path, methods in openapi.DOCUMENT["paths"].items() for method in methods]


def documented_path(route):
    return "/" + re.sub(r"<int:\w+>", "{id}", route)


def as_documented(answer):
    """The answer's data, once it has been held against the document, with no keys to spare."""
    document = deepcopy(openapi.DOCUMENT)
    for schema in document["components"]["schemas"].values():
        schema["additionalProperties"] = False
    path = documented_path(answer.resolver_match.route)
    operation = document["paths"][path][answer.request["REQUEST_METHOD"].lower()]
    schema = operation["responses"][str(answer.status_code)]["content"][answer["Content-Type"]]["schema"]
    Draft202012Validator(schema | {"components": document["components"]}).validate(answer.json())
    return answer.json()


def with_token(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"}, enforce_csrf_checks=True)


def pages(program, address):
    while address:
        page = as_documented(program.get(address))
        yield page
        address = page["next"]


def titles(*pages):
    return [record["text"]["title"] for page in pages for record in page["records"]]


def make_token(client, label="web site"):
    page = client.post("/settings/api", {"label": label})
    return html.fromstring(page.text).xpath("string(//input[@readonly]/@value)")


@pytest.fixture
def program():
    return with_token(credentials.create_token(User.objects.create_user("developer"), "site"))


def test_the_document_is_valid_and_names_every_address(client):
    document = client.get("/api/openapi.json").json()
    validate(document)
    routes = {documented_path(str(found.pattern)) for found in urlpatterns}
    about_the_api = {"/api/", "/api/<path:rest>", "/api/docs", "/api/openapi.json"}
    assert {route for route in routes if route.startswith("/api/")} - about_the_api == document["paths"].keys()


def test_the_readable_page_shows_every_request_and_its_links_lead_somewhere(editor):
    page = html.fromstring(editor.get("/api/docs").text)
    assert all(f"{method.upper()} {path}\n" in page.text_content() for method, path in OPERATIONS)
    assert {link[1:] for link in page.xpath("//main//a/@href[starts-with(., '#')]")} == set(page.xpath("//h2/@id"))


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_every_request_answers_as_documented_and_gives_no_secret_away(program, editor, feed, method, path):
    crawler = add_crawler(feed, url=feed.url.replace("//", "//reader:sesame@"))
    feed.fail(500)
    run(crawler)
    subjects = {"crawlers": crawler, "topics": topics.create("Quiz", ["quiz"])}
    subjects["collections"] = add_collection(coverage=Coverage(crawlers=(crawler.pk,)), upcoming=False)
    secret_addresses.replace(subjects["collections"], User.objects.get(username="editor"))
    address = path.format(id=subjects.get(path.split("/")[2], crawler).pk)
    ask = getattr(program, method)
    answers = [ask(address), ask(f"{address}?sinse=1"), getattr(editor, method)(address)]
    answers += [ask(path.format(id=10**30))] if "{id}" in path else []
    documented = openapi.DOCUMENT["paths"][path][method]["responses"].keys() - {"503"}
    assert {str(answer.status_code) for answer in answers} == documented
    given = str([as_documented(answer) for answer in answers])
    assert [secret for secret in ("sesame", *(each.secret for each in subjects.values())) if secret in given] == []


def test_a_token_is_shown_once_stored_hashed_and_works_until_revoked(editor):
    secret = make_token(editor)
    listing = editor.get("/settings/api").text
    assert "never used" in listing
    assert secret not in listing + str(ApiToken.objects.values().get())
    assert with_token(secret).get("/api/crawlers").status_code == 200
    assert "just now" in editor.get("/settings/api").text.partition("last used")[2]
    editor.post(f"/settings/api/{ApiToken.objects.get().pk}/revoke")
    assert "revoked" in as_documented(with_token(secret).get("/api/crawlers"))["error"]


def test_last_use_moves_on(program):
    program.get("/api/crawlers")
    first = ApiToken.objects.get().used_at
    ApiToken.objects.update(used_at=F("used_at") - timedelta(minutes=1))
    program.get("/api/crawlers")
    assert ApiToken.objects.get().used_at >= first


def test_reloading_the_page_makes_no_second_token(editor):
    assert [bool(make_token(editor)), bool(make_token(editor))] == [True, False]


def test_only_an_administrator_sees_and_revokes_other_peoples_tokens(program, editor):
    revoke = f"/settings/api/{ApiToken.objects.get().pk}/revoke"
    assert revoke not in editor.get("/settings/api").text
    assert editor.post(revoke).status_code == 404
    User.objects.filter(username="editor").update(is_superuser=True)
    editor.post(revoke)
    assert program.get("/api/crawlers").status_code == 401


def test_a_token_opens_no_page(program):
    assert {program.get(path).url.partition("?")[0] for path in ("/", "/settings/api", "/api/docs")} == {"/sign-in"}


def test_crawlers_come_in_pages_and_by_name_or_tag(program, feed):
    made = [add_crawler(feed, name=name) for name in ("a", "b & c", "d")]
    for crawler in made[1:]:
        crawlers.set_tags(crawler, ["jazz"])

    def names(query):
        return [[found["name"] for found in page["crawlers"]] for page in pages(program, f"/api/crawlers?{query}")]

    assert names("limit=2") == [["a", "b & c"], ["d"]]
    assert names("tag=jazz&limit=1") == [["b & c"], ["d"]]
    assert names("name=b+%26+c") == [["b & c"]]


def test_runs_are_run_reports_newest_first(program, crawler, feed):
    feed.fail(500)
    failed = run(crawler)
    found = [page["runs"][0] for page in pages(program, f"/api/crawlers/{crawler.pk}/runs?limit=1")]
    assert [report["status"] for report in found] == ["failed", "ok"]
    assert reports.report(failed).items() <= found[0].items()


def test_the_pages_of_records_add_up_to_the_export(program, crawler):
    found = [page["records"] for page in pages(program, f"/api/crawlers/{crawler.pk}/records?limit=3")]
    assert found == [records(crawler)[:3], records(crawler)[3:]]


def test_since_gives_what_is_new_gone_or_withdrawn(program, crawler, feed):
    address = f"/api/crawlers/{crawler.pk}/records"
    cursor = program.get(address).json()["cursor"]
    assert program.get(address, {"since": cursor}).json()["records"] == []
    feed.items = [*AGENDA[1:], LATER]
    run(crawler)
    Record.objects.filter(text__title="Quiz Night").update(withdrawn=True, change=changes.count_change(crawler))
    found = as_documented(program.get(address, {"since": cursor}))["records"]
    states = {record["text"]["title"]: record["state"] for record in found}
    assert states == {"The Lanterns": "gone", "Quiz Night": "withdrawn", "Static Bloom": "listed"}


def test_a_change_to_a_page_already_read_is_not_missed(program, crawler, feed):
    address = f"/api/crawlers/{crawler.pk}/records"
    reading = pages(program, f"{address}?limit=2")
    first = next(reading)
    feed.items = AGENDA[1:]
    run(crawler)
    [last] = reading
    assert titles(first, last) == ACTS
    assert titles(*pages(program, f"{address}?since={last['cursor']}")) == ACTS[:1]


@pytest.mark.parametrize(
    "query", ["limit=0", "limit=1001", "since=yesterday", "since=-1", f"after={10**30}", "since=1&since=2"]
)
def test_a_bad_parameter_is_named(program, crawler, query):
    answer = program.get(f"/api/crawlers/{crawler.pk}/records?{query}")
    assert (answer.status_code, query.partition("=")[0] in as_documented(answer)["error"]) == (400, True)


def test_a_cursor_from_before_a_restore_is_refused_rather_than_giving_nothing(program, crawler):
    assert "is ahead" in program.get(f"/api/crawlers/{crawler.pk}/records?since=999").json()["error"]


def test_a_topics_records_come_in_pages_from_all_its_crawlers_and_since_tells_what_left(program, server):
    add_crawler(Feed(server, news()).url, name="paper")
    add_crawler(Feed(server, items("water", 3, seed=1), "/other.xml").url, name="other")
    topic = topics.create("Floods", ["water", "flood", "dyke", "river"])
    [listed] = as_documented(program.get("/api/topics?name=Floods"))["topics"]
    assert (listed["id"], listed["record_count"]) == (topic.pk, 9)
    address = f"/api/topics/{topic.pk}/records"
    first, last = pages(program, f"{address}?limit=7")
    exported = json.loads(program.get(f"/out/{topic.secret}.json").getvalue())["records"]
    assert first["records"] + last["records"] == exported
    row = topic.filings.order_by("row").first().row
    topics.answer(topic, row.pk, "out")
    [changed] = pages(program, f"{address}?since={last['cursor']}")
    assert {record["id"]: record["state"] for record in changed["records"]}[row.key] == "withdrawn"


@pytest.mark.parametrize("is_descending", [False, True])
def test_a_collections_pages_keep_its_order_while_the_last_record_of_one_moves(program, server, is_descending):
    shows = [f"{day} Jan 2037 20:00 - {act} - Attic" for day, act in zip((19, 12, 12, 15), ACTS, strict=True)]
    venue = ShowFeed(server, "venue", shows)
    add_crawler(Feed(server, ["No date", "Nor here"], "/notes.xml").url, name="notes", tags=["town"])
    venue.show(shows)
    run(venue.crawler)
    collection = add_collection(upcoming=False, sort="date", is_descending=is_descending)
    address = f"/api/collections/{collection.pk}/records"
    whole = json.loads(b"".join(exports.export(collection, FORMATS["json"])))["records"]
    assert [record for page in pages(program, f"{address}?limit=1") for record in page["records"]] == whole
    assert titles({"records": whole[-2:]}) == ["No date", "Nor here"]
    assert titles({"records": whole}).index(ACTS[0]) == (0 if is_descending else 4)

    reading = pages(program, f"{address}?limit=2")
    [*_, moving] = titles(first := next(reading))
    venue.show(
        [show.replace("2037", "2019" if is_descending else "2038") if moving in show else show for show in shows]
    )
    run(venue.crawler)
    assert set(titles(first, *reading)) == set(titles({"records": whole}))
    assert titles(*pages(program, f"{address}?since={first['cursor']}&limit=1")) == [moving]
    assert "“after”" in program.get(f"{address}?after=1-1-1-1.f").json()["error"]


def test_a_collections_pages_miss_no_record_that_moves_to_an_earlier_one(program, server):
    shows = [f"{day} Jan 2037 20:00 - {act} - Attic" for day, act in zip((11, 12, 13, 14), ACTS, strict=True)]
    venue = ShowFeed(server, "venue", shows)
    collection = add_collection()
    address = f"/api/collections/{collection.pk}/records?limit=1"
    reading = pages(program, address)
    first = next(reading)
    venue.show([*shows[:2], shows[2].replace("13", "9"), shows[3], "2 Jan 2037 20:00 - Open Mic - Attic"])
    run(venue.crawler)
    assert titles(first, *reading) == [ACTS[0], ACTS[1], ACTS[3], ACTS[2], "Open Mic"]

    reading = pages(program, address)
    first = next(reading)
    collections.save("guide", Coverage(tags=("town",)), replace(collection.view, is_descending=True), collection)
    assert set(titles(first, *reading)) == {*ACTS, "Open Mic"}


def test_search_takes_the_screens_parameters_and_comes_in_pages(program, crawler, feed):
    add_crawler(feed, name="other", tags=["jazz"])

    def found(query):
        return [
            [(hit["title"], hit["crawler"]) for hit in page["hits"]] for page in pages(program, f"/api/search?{query}")
        ]

    # The two are of one day, so either may come first.
    assert sorted(found("q=cellar&order=oldest&limit=1")) == [[("Copper Wire", "agenda")], [("Copper Wire", "other")]]
    assert found(f"q=cellar&crawler={crawler.pk}&tag=&from=2020&to=&dates=crawled") == [[("Copper Wire", "agenda")]]
    assert found("q=cellar&tag=jazz") == [[("Copper Wire", "other")]]
    assert found("q=cellar&to=2020") == found(f"q=cellar&page={10**18}") == [[]]
    assert program.get("/api/search?q=cellar&compare=quiz").json()["compared"] == {"quiz": 2}
    for query, cause in {"from=soon": "“from”", "tag=rock": "“rock”", "from=2021&to=2020": "backwards"}.items():
        assert cause in as_documented(program.get(f"/api/search?{query}"))["error"]


def test_run_now_makes_the_crawler_due_and_says_that_no_process_would_run_it(program, crawler):
    address = f"/api/crawlers/{crawler.pk}/run"
    refused = program.get(address)
    assert (refused.status_code, refused["Allow"], fresh(crawler).is_due) == (405, "POST", False)
    assert as_documented(program.post(address))["crawler_process_alive"] is False
    assert list(leases.due_crawlers()) == [crawler]


@pytest.mark.parametrize("path", ["/api/", "/api/crawlers/agenda", "/api/crawlers/"])
def test_an_unknown_address_is_an_error_in_json(program, path):
    answer = program.post(path)
    assert (answer.status_code, "/api/docs" in answer.json()["error"]) == (404, True)


def test_an_unexpected_failure_is_an_error_in_json(program, crawler):
    crawler.versions.update(fields=[1])
    answer = program.get(f"/api/crawlers/{crawler.pk}")
    assert (answer.status_code, "unexpected error" in answer.json()["error"]) == (500, True)
