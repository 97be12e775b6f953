"""How a source is asked for, as forms set it: pasted commands, secrets, dates and exceptions to robots.txt."""

import json
from datetime import UTC, datetime

import pytest
import time_machine
from lxml import html

from crawlers.definition import parse_definition
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import AGENDA, Feed
from webapp.models import Crawler, Draft, RobotsFile
from webapp.services.crawlers import definitions

pytestmark = pytest.mark.django_db(transaction=True)

KEY = "k7Qx91mZr4"
FORBIDDING = "User-agent: *\nDisallow: /"


def submit(client, page, button=None, **changes):
    """Send a page's form as a browser would: the one with that button, or else the one with the address."""
    holder = f"//form[.//button[normalize-space()='{button}']]" if button else "//form[.//input[@name='url']]"
    (form,) = html.fromstring(page.content).xpath(holder)
    pressed = form.xpath(f".//button[@name][normalize-space()='{button}']")
    data = dict(form.form_values()) | {each.get("name"): each.get("value") for each in pressed} | changes
    return client.post(form.action or page.request["PATH_INFO"], data, follow=True)


def save_draft(client):
    client.post(f"/drafts/{Draft.objects.get().pk}/save", {"name": "agenda", "every": "1h"})
    return Crawler.objects.get()


def import_text(client, text, **given):
    return client.post("/add/many", {"pasted": text, "every": "1h", **given}, follow=True)


def settings_of(client, crawler):
    return client.get(f"/crawlers/{crawler.pk}/settings")


@pytest.fixture
def administrator(editor, django_user_model):
    django_user_model.objects.update(is_superuser=True)
    return editor


@pytest.fixture
def keyed(feed):
    return add_crawler(feed, request={"form": {"city": "Gent"}, "headers": {"X-Key": KEY}})


def test_a_pasted_command_becomes_a_crawler_and_its_secret_outlasts_an_error_unseen(editor, feed, server):
    command = f"curl '{server.url('/typo')}' -H 'X-Key: {KEY}' -H 'User-Agent: Mozilla' --data-raw 'city=Gent&a=1'"
    refused = submit(editor, editor.get("/add"), url=command)
    assert "error 404" in refused.text
    assert KEY not in refused.text
    submit(editor, refused, url=feed.url)
    crawler = save_draft(editor)
    assert run(crawler).status == "unchanged"
    seen = server.requests[-1]
    assert (seen.method, seen.body, seen.headers["X-Key"]) == ("POST", b"city=Gent&a=1", KEY)
    exported = definitions.definition_json(crawler)
    assert json.loads(exported)["request"] == {
        "method": "POST",
        "form": {"city": "Gent", "a": "1"},
        "headers": {"X-Key": None},
    }
    assert KEY not in settings_of(editor, crawler).text


@pytest.mark.parametrize(
    "typed",
    [
        {"url": f"curl 'https://venue.test/' -H 'X-Key: {KEY}"},
        {"url": f"-H 'X-Key: {KEY}' -b a=1"},
        {"url": "no address", "headers": f"X-Key: {KEY}"},
        {"url": "https://venue.test/", "headers": f"X-Key {KEY}"},
        {"url": f"https://ann:{KEY}@venue.test/", "months": "99"},
    ],
)
def test_a_form_that_comes_back_shows_no_secret(typed, editor):
    page = submit(editor, editor.get("/add"), **typed)
    assert "errorlist" in page.text
    assert KEY not in page.text


def test_settings_keep_a_secret_unless_it_is_replaced_or_its_line_removed(editor, keyed, feed):
    def saved(**changes):
        assert "The settings are saved" in submit(editor, settings_of(editor, keyed), **changes).text
        return fresh(keyed).source.request

    assert saved() == keyed.source.request
    assert saved(url=f"{feed.url}?2", headers="X-Key: ••••••••\r\nB: 2").headers == (("X-Key", KEY), ("B", "2"))
    assert saved(headers="X-Key: new").headers == (("X-Key", "new"),)
    assert saved(body="city=Den Haag\r\nq=a&b").body == "city=Den+Haag&q=a%26b"
    assert saved(body='{"a": 1}').payload().headers["Content-Type"] == "application/json"
    saved(headers="", body="", method="GET")
    assert not fresh(keyed).access


def test_a_secret_is_asked_for_again_when_the_address_moves_to_another_origin(editor, keyed, other_server):
    asked = submit(editor, settings_of(editor, keyed), url=Feed(other_server, []).url)
    assert ("is not taken along" in asked.text, fresh(keyed).url) == (True, keyed.url)
    submit(editor, asked, headers="X-Key: ••••••••")
    run(keyed)
    assert (other_server.requests[-1].body, other_server.requests[-1].headers["X-Key"]) == (b"city=Gent", None)


@time_machine.travel(datetime(2031, 3, 5, 12, tzinfo=UTC))
def test_this_month_in_an_address_moves_with_one_click(editor, feed, django_user_model):
    editor.force_login(django_user_model.objects.get())
    marking = submit(editor, editor.get("/add"), url=f"{feed.url}?month=2031-03")
    assert "Move with the calendar</button>" not in submit(editor, marking, "Move with the calendar").text
    crawler = save_draft(editor)
    assert (crawler.url, crawler.source.months) == (f"{feed.url}?month={{year}}-{{month}}", 3)
    assert json.loads(definitions.definition_json(crawler))["months"] == 3

    submit(editor, settings_of(editor, crawler), url=f"{feed.url}?year=2031", months="1")
    submit(editor, settings_of(editor, crawler), "Move with the calendar")
    assert fresh(crawler).url == f"{feed.url}?year={{year}}"


def test_an_administrator_makes_a_recorded_exception_from_the_refusal_and_revokes_it(administrator, feed, server):
    server.serve("/robots.txt", FORBIDDING)
    submit(administrator, submit(administrator, administrator.get("/add"), url=feed.url), "Make an exception")
    crawler = save_draft(administrator)
    page = administrator.get(crawler.get_absolute_url())
    assert f"<bdi>{crawler.robots_exception.made_by}</bdi> made that exception on" in page.text
    assert (run(crawler).status, bool(records(crawler))) == ("unchanged", True)
    assert b"exception" not in definitions.definition_json(crawler)

    submit(administrator, page, "Revoke the exception")
    assert run(crawler).errors == {"robots": 1}
    submit(administrator, administrator.get(crawler.get_absolute_url()), "Make an exception")
    assert run(crawler).status != "failed"

    for url in (f"{feed.url}?other", feed.url):
        submit(administrator, settings_of(administrator, crawler), url=url)
        assert run(crawler).errors == {"robots": 1}


def test_nobody_else_can_make_an_exception(editor, crawler, feed, server):
    server.serve("/robots.txt", FORBIDDING)
    RobotsFile.objects.all().delete()
    asked_before = server.paths.count(feed.path)
    followed = submit(editor, editor.get("/add"), url=feed.url)
    refused = submit(editor, followed)
    assert "an administrator can make an exception" in refused.text
    assert "excepted_url" not in refused.text
    assert "Only an administrator" in submit(editor, refused, excepted_url=feed.url).text
    assert editor.post(f"/crawlers/{crawler.pk}/exception", {"excepted_url": feed.url}).status_code == 403
    assert server.paths.count(feed.path) == asked_before


@pytest.mark.parametrize("body", ["<ul><li>A<li>B</ul>", '[{"a": "one"}, {"a": "two"}]'])
def test_an_exception_covers_only_feeds_and_calendars(body, administrator, server):
    server.serve("/robots.txt", FORBIDDING)
    refused = submit(administrator, administrator.get("/add"), url=server.serve("/agenda.ics", body, "text/calendar"))
    assert "only for a feed or a calendar" in submit(administrator, refused, "Make an exception").text
    assert not Draft.objects.exists()


def test_an_exception_covers_no_link(administrator, feed, server):
    server.serve("/robots.txt", FORBIDDING)
    submit(administrator, submit(administrator, administrator.get("/add"), url=feed.url), "Make an exception")
    link = server.serve("/show", "<h1>Show</h1>", "text/html")
    opened = administrator.post(f"/drafts/{Draft.objects.get().pk}/detail", {"link": link}, follow=True)
    assert ("robots.txt" in opened.text, "/show" in server.paths) == (True, False)


def test_an_imported_definition_is_given_what_it_left_out(editor, server):
    feed = Feed(server, AGENDA)
    answer = server.routes[feed.path]
    server.route(feed.path, lambda asked: answer(asked) if asked.headers["X-Key"] == KEY else asked.respond(status=401))
    keyed = add_crawler(feed, request={"headers": {"X-Key": KEY}})
    exported = definitions.definition_json(keyed).decode().replace('"agenda"', '"copy"', 1)
    assert "The header X-Key has no value" in import_text(editor, exported).text
    assert KEY not in import_text(editor, "{broken", headers=f"X-Key: {KEY}").text
    for pasted in (f"curl '{feed.url}' \\\n -H 'X-Key: {KEY}'", json.dumps({"request": {"headers": {"X-Key": KEY}}})):
        assert KEY not in import_text(editor, pasted).text
    import_text(editor, exported, headers=f"x-key: {KEY}")
    assert Crawler.objects.get(name="copy").source.request.header("X-Key") == KEY


@pytest.mark.parametrize(
    "sent", [{"json": {"auth": {"apiKey": KEY}, "courtKey": "high"}}, {"form": {"apiKey": KEY, "courtKey": "high"}}]
)
def test_a_key_in_what_is_sent_is_neither_shown_nor_exported(sent, editor, feed):
    crawler = add_crawler(feed, request=sent)
    page = settings_of(editor, crawler)
    exported = definitions.definition_json(crawler).decode().replace('"agenda"', '"copy"', 1)
    assert KEY not in page.text + exported
    assert "high" in exported
    submit(editor, page, body=page.context["form"].initial["body"].replace("high", "low"))
    assert Crawler.objects.get().source.request.body == crawler.source.request.body.replace("high", "low")
    assert "apiKey has no value" in parse_definition(exported.encode()).warnings[0]
    import_text(editor, exported, headers=f"apiKey: {KEY}")
    assert Crawler.objects.get(name="copy").source.request == crawler.source.request
    assert KEY not in crawler.source.at("https://other.example/").request.body


def test_only_an_administrator_excepts_an_imported_definition(editor, feed, server, django_user_model):
    server.serve("/robots.txt", FORBIDDING)
    definition = json.dumps({"name": "agenda", "url": feed.url})
    assert "asks crawlers to stay away" in import_text(editor, definition, is_excepted="on").text
    django_user_model.objects.update(is_superuser=True)
    import_text(editor, definition, is_excepted="on")
    assert Crawler.objects.get().robots_exception.made_by == django_user_model.objects.get().username
