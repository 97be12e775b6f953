"""Sources behind a sign-in, and their secrets, looked for in all that leaves Fieldmark."""

import gzip
import json
import logging
import re
from base64 import b64encode

import pytest
from django.db import connection

from crawlers import FieldmarkError
from crawlers.exports import FORMATS
from tests.support.captures import PNG
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.members import NAME, PUBLIC_SHOWS, SHOWS, Club
from tests.support.processes import wait_until
from tests.webapp.test_asking import settings_of, submit
from tests.webapp.test_keys_in_exports import text_of
from webapp.models import Capture, Draft
from webapp.models.alerts import Alert, Receiver
from webapp.services.accounts import credentials
from webapp.services.alerts import incidents
from webapp.services.captures import page_assets
from webapp.services.search import index

pytestmark = pytest.mark.django_db

EXAMPLES = [{"marks": {"title": SHOWS[0], "date": "2031-03-10"}}]


@pytest.fixture
def club(server):
    return Club(server)


def definition_of(club, **keys):
    sign_in = {"url": club.sign_in.url, "name": NAME, "password": club.password}
    return {"name": "agenda", "url": club.url, "sign_in": sign_in, "examples": EXAMPLES} | keys


def add(club, **keys):
    return add_crawler(club.url, **definition_of(club, **keys))


@pytest.mark.parametrize("way", ["redirect", "form", "403"])
def test_a_pasted_address_asks_for_just_the_name_and_the_password(way, club, editor):
    club.visitors_get = way
    asking = submit(editor, editor.get("/add"), url=club.url)
    assert "shows this only after signing in" in asking.text
    assert ("Go on without signing in" in asking.text) == (way == "form")
    refused = submit(editor, asking, sign_in_name=NAME, sign_in_password="mistyped-42")
    assert "did not accept the name and password" in refused.text
    assert "mistyped-42" not in refused.text
    assert SHOWS[-1] in submit(editor, refused, sign_in_password=club.password).text


def test_a_page_that_only_seems_to_ask_for_a_sign_in_can_be_marked(club, editor):
    club.visitors_get = "form"
    submit(editor, submit(editor, editor.get("/add"), url=club.url), "Go on without signing in")
    assert Draft.objects.get().source.sign_in is None


def test_the_sign_in_page_may_be_left_to_the_sources_own_link(club, editor):
    club.visitors_get = "part"
    shown = submit(editor, editor.get("/add"), url=club.url, sign_in_name=NAME, sign_in_password=club.password)
    assert SHOWS[-1] in shown.text


def test_settings_keep_the_password_unseen_and_take_it_to_no_other_site(club, editor, other_server):
    crawler = add(club)
    page = settings_of(editor, crawler)
    submit(editor, page, name="renamed", sign_in_password="")
    assert fresh(crawler).source.sign_in == club.sign_in
    moved = submit(editor, page, sign_in_url=other_server.url("/login"), sign_in_password="")
    assert "Type the password" in moved.text
    submit(editor, page, sign_in_url="", sign_in_name="", sign_in_password="")
    assert fresh(crawler).source.sign_in is None


@pytest.mark.parametrize("way", ["redirect", "part"])
def test_a_failed_sign_in_is_an_alarm_until_the_password_is_mended(way, club, editor):
    club.visitors_get = way
    crawler = add(club)
    incidents.add_receiver(Receiver(name="desk", address="json://receiver.test/"))
    assert run(crawler).status == "unchanged"
    before = records(crawler)
    assert club.tries == 1

    club.password = "a new one"
    club.sessions.clear()
    assert {run(crawler).status for _ in range(4)} == {"attention"}
    assert club.tries == 3
    assert records(crawler) == before
    assert crawler.versions.count() == 1
    incidents.queue_new_alerts()
    assert "did not accept the name and password" in Alert.objects.get().body
    assert "Check the sign-in" in editor.get(crawler.get_absolute_url()).text

    submit(editor, settings_of(editor, crawler), sign_in_password="a new one")
    assert run(crawler).status == "ok"
    assert fresh(crawler).state == "ok"
    assert [record["id"] for record in records(crawler)] == [record["id"] for record in before]


def test_the_same_password_typed_again_ends_the_wait_and_the_alarm(club, editor):
    crawler = add(club)
    right, club.password = club.password, "locked"
    club.sessions.clear()
    run(crawler), run(crawler)
    club.password = right
    assert "the next try is in" in run(crawler).message
    submit(editor, settings_of(editor, crawler), sign_in_password=right)
    run(crawler)
    assert fresh(crawler).state == "ok"


def test_a_sign_in_that_fails_halfway_publishes_and_removes_nothing(club, editor):
    club.visitors_get = "part"
    club.per_page = 3
    crawler = add(club, next="Next")
    assert titles(crawler) == SHOWS
    club.password = "changed"
    club.expires_at = "/shows?page=2"
    assert "Signing in" in run(crawler).message
    assert [record["state"] for record in records(crawler)] == ["listed"] * len(SHOWS)


def test_a_source_that_goes_behind_a_sign_in_says_so(club):
    club.visitors_get = "part"
    crawler = add(club, sign_in=None)
    club.visitors_get = "redirect"
    assert "only after signing in" in run(crawler).message
    assert len(records(crawler)) == PUBLIC_SHOWS


def test_a_lost_key_costs_only_the_secrets(club, settings, monkeypatch):
    crawler = add(club, request={"headers": {"X-Key": "k7Qx91mZr4"}})
    search = {"request": {"body": "token=k7Qx91mZr4&city=Gent", "content_type": "application/x-www-form-urlencoded"}}
    field = crawler._meta.get_field("access")
    stored = field.get_prep_value(search)
    monkeypatch.setattr("webapp.data_folder.secret_key", lambda: "another")
    settings.SECRET_KEY = "another"
    assert fresh(crawler).source.request.headers == (("X-Key", ""),)
    assert field.opened(stored)["request"]["body"] == "token=REDACTED&city=Gent"
    assert "a key that is gone" in run(crawler).message
    assert club.tries == 1


@pytest.mark.parametrize(
    ("sign_in", "cause"),
    [
        ({"name": None, "password": None}, 'Fill in "name" and "password"'),
        ({"user": "ada", "password": "x"}, 'unknown key "user"'),
        ({"password": 1234}, "must be one line of text"),
        ({"url": "ftp://club", "password": "x"}, "not a web address"),
    ],
)
def test_a_bad_sign_in_in_a_definition_is_named(sign_in, cause, club):
    with pytest.raises(FieldmarkError, match=cause):
        add(club, sign_in=sign_in)


def test_extract_signs_in_and_a_backup_keeps_the_sign_in(club, installation, tmp_path):
    path = installation.define(**definition_of(club))
    assert SHOWS[-1] in installation.output("extract", club.url, "--definition", path)
    installation.output("add", path)
    installation.output("backup", tmp_path / "backup.zip")
    (tmp_path / "other").mkdir()
    other = type(installation)(tmp_path / "other").with_tables()
    other.output("restore", tmp_path / "backup.zip")
    club.sessions.clear()
    other.output("run", "agenda")
    assert club.tries == 3


@pytest.mark.django_db(transaction=True)
def test_pictures_are_fetched_in_the_session(club, editor, other_server):
    club.server.route("/logo.png", club.for_members(lambda exchange: exchange.respond(PNG, "image/png")))
    club.head = f'<img src="/logo.png"><img src="{other_server.serve("/ad.png", PNG, "image/png")}">'
    crawler = add(club, keep_assets=True)
    page_assets.keep_new_assets()
    wait_until(lambda: Capture.objects.filter(is_asset=True).count() == 2)
    screen = editor.post(f"/crawlers/{crawler.pk}/edit", follow=True)
    for address in re.findall(r"/assets/\w+/[\w.:-]{30,}", screen.text):
        wait_until(lambda: editor.get(address).content == PNG)  # noqa: B023
    assert club.server.paths.count("/logo.png") == 2
    assert not any("Cookie" in request.headers for request in other_server.requests)


@pytest.mark.database
def test_no_secret_is_in_anything_that_is_stored_shown_or_sent(club, editor, django_user_model, caplog):
    caplog.set_level(logging.DEBUG)
    club.password = "planted&Pass 1"
    key, cookie, basic = "plantedKey2", "plantedCookie3", "plantedBasic4"

    def echoing_row(exchange, number):
        said = " ".join([club.password.replace("&", "&amp;"), *map(exchange.headers.get, ("X-Key", "Cookie"))])
        link = f"/show?n={number}&s={club.session_of(exchange)}&k={key}"
        note = f"{said} {basic} {exchange.headers['Authorization']}"
        return f'<li><h3><a href="{link}">{club.shows[number]} {key}</a></h3><p>{note}</p></li>'

    club.row = echoing_row
    incidents.add_receiver(Receiver(name="desk", address="json://receiver.test/"))
    url = club.url.replace("://", f"://desk:{basic}@")
    request = {"headers": {"X-Key": key, "Cookie": f"pass={cookie}"}}
    examples = [{"marks": {"title": f"{SHOWS[0]} REDACTED_xkey_"}}]
    crawler = add(club, url=url, request=request, examples=examples)
    type(crawler).objects.update(announces_records=True)
    club.shows.append("Late Addition")
    assert run(crawler).new == 1
    index.index_new_records()

    base = f"/crawlers/{crawler.pk}"
    tabs = ("", "/settings", "/share", "/runs", "/versions", "/captures", "/patterns", "/definition.json")
    paths = [base + tab for tab in tabs] + [f"{base}/records.{format}" for format in FORMATS]
    paths += ["/", "/search?q=harbour", *(f"/captures/{capture.pk}/" for capture in Capture.objects.all())]
    outputs = {path: text_of(editor.get(path, follow=True)) for path in paths}
    outputs["WARC"] = gzip.decompress(b"".join(editor.get(f"{base}/records.warc"))).decode()
    outputs["marking"] = editor.post(f"{base}/edit", follow=True).text
    outputs["test run"] = editor.post(f"{base}/test").text
    assert all("Late Addition" in outputs[name] for name in ("WARC", "marking", "test run"))

    club.sessions.clear()
    club.form = f"<p class=error>{key}</p>{club.form}".replace("/login", "/refuse")
    club.server.route("/refuse", lambda exchange: club.respond(exchange, f"<p class=error>No: {key}", 400))
    assert "No: REDACTED" in run(crawler).message
    incidents.queue_new_alerts()
    outputs["alerts"] = repr(list(Alert.objects.values()))
    token = {"Authorization": f"Bearer {credentials.create_token(django_user_model.objects.get(), 'site')}"}
    for path in ("/api/crawlers", f"/api{base}", f"/api{base}/records", f"/api{base}/runs"):
        outputs[path] = text_of(editor.get(path, headers=token))
    outputs["log"] = caplog.text
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            # The address itself is stored as it was given.
            outputs[table] = repr(cursor.fetchall()).replace(url, "")

    marks = ["planted", b64encode(f"desk:{basic}".encode()).decode(), *club.all_sessions]
    assert [(name, mark) for name, text in outputs.items() for mark in marks if mark in text] == []
    assert json.loads(outputs[f"{base}/definition.json"])["sign_in"]["url"] == club.sign_in.url
