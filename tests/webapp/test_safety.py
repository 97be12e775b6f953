import re
import uuid

import pytest
from django.core.management import call_command
from django.test import Client
from lxml import etree, html

from tests.support.browsing import PASSWORD
from tests.support.crawlers import add_crawler, fresh, run, valid_xml
from tests.support.feeds import AGENDA, MARKS, Feed
from webapp.models import Crawler, Workspace
from webapp.services.accounts import accounts
from webapp.urls import urlpatterns

pytestmark = [pytest.mark.database, pytest.mark.django_db]

TABS = ("", "/review", "/versions", "/versions/1", "/runs", "/status", "/settings", "/remove", "/patterns", "/share")
MARKUP = '<blink id="x">&\\"\''


def every_page(editor, crawler):
    base = crawler.get_absolute_url()
    draft = editor.post(f"{base}/edit").url
    pages = [
        editor.get(path)
        for path in ("/", "/review", "/settings/fields", draft, f"{draft}/save", *(base + tab for tab in TABS))
    ]
    pages += [editor.post(f"{base}/test"), editor.post(f"{draft}/test")]
    assert {page.status_code for page in pages} == {200}
    return [page.text for page in pages]


def download(client, path):
    return b"".join(client.get(path).streaming_content)


def test_every_page_but_a_few_needs_a_sign_in(client, crawler):
    values = {"int": crawler.pk, "uuid": uuid.uuid4(), "slug": "xml", "str": "x", "path": "x"}
    public = set()
    for pattern in urlpatterns:
        path = "/" + re.sub(r"<(\w+):\w+>", lambda found: str(values[found[1]]), str(pattern.pattern))
        for answer in (client.get(path), client.post(path)):
            if not answer.get("Location", "").startswith("/sign-in"):
                public.add(pattern.name)
    by_token = {pattern.name for pattern in urlpatterns if pattern.name.startswith("api-")} | {"metrics"}
    by_token -= {"api-reference", "api-tokens"}
    by_secret = {"first-account", "join", "secret-export", "secret-event", "search-feed"}
    assert public == {"health", "sign-in", "api-document"} | by_secret | by_token


def test_a_post_without_its_token_is_refused(crawler, django_user_model):
    client = Client(enforce_csrf_checks=True)
    client.force_login(django_user_model.objects.create_user("editor"))
    assert client.post(f"/crawlers/{crawler.pk}/remove").status_code == 403
    assert Crawler.objects.exists()


@pytest.mark.parametrize("path", ["/", "/nothing", "/static/icon.svg"])
def test_answers_carry_a_strict_content_security_policy(editor, path):
    policy = editor.get(path)["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_an_unknown_host_name_is_refused_with_advice(client):
    answer = client.get("/healthz", headers={"Host": "other.example"})
    assert (answer.status_code, "FIELDMARK_ALLOWED_HOSTS" in answer.text) == (400, True)


def test_only_the_printed_link_creates_an_account_and_only_once(django_user_model):
    link = f"/welcome/{accounts.first_account_token()}"
    form = {"password1": PASSWORD, "password2": PASSWORD, "timezone": "Asia/Tokyo"}
    for name, path in (("guess", "/welcome/guess"), ("first", link), ("second", link)):
        Client().post(path, {"username": name, **form})
    assert [user.username for user in django_user_model.objects.all()] == ["first"]
    assert Workspace.get().timezone == "Asia/Tokyo"


def test_signing_in_takes_the_right_password_and_never_leads_to_another_site(client, django_user_model):
    django_user_model.objects.create_user("editor", password=PASSWORD)
    assert "password do not match" in client.post("/sign-in", {"username": "editor", "password": "no"}).text
    assert client.post("/sign-in", {"username": "editor", "password": PASSWORD, "next": "//other.example"}).url == "/"
    client.post("/sign-out")
    assert client.get("/").status_code == 302


def test_the_secret_address_needs_no_sign_in_until_it_is_replaced_or_revoked(crawler, editor):
    old = f"/out/{crawler.secret}.xml"
    assert len(valid_xml(download(Client(), old))) == 4
    editor.post(f"/crawlers/{crawler.pk}/share")
    new = f"/out/{fresh(crawler).secret}.xml"
    assert [Client().get(path).status_code for path in (old, new)] == [404, 200]
    editor.post(f"/crawlers/{crawler.pk}/share", {"revoke": ""})
    assert [Client().get(path).status_code for path in (new, "/out/None.xml")] == [404, 404]


def test_source_text_and_names_stay_text_everywhere(server, editor):
    written = MARKUP.replace("&", "&amp;").replace("<", "&lt;")
    items = [{"title": f"{written} {title}", "link": "javascript:void(0)"} for title in AGENDA]
    feed = Feed(server, [*items, written], title=written)
    crawler = add_crawler(feed, name=f"../{MARKUP}", examples=[{"marks": {"date": MARKS["date"], MARKUP: "Main Hall"}}])
    pages = [html.fromstring(page) for page in every_page(editor, crawler)]
    assert [page.xpath("//blink | //a[starts-with(@href, 'javascript')]") for page in pages] == [[]] * len(pages)
    base = crawler.get_absolute_url()
    assert MARKUP in [field.get("name") for field in valid_xml(download(editor, f"{base}/records.xml"))[0]]
    assert f"[{MARKUP}]" in etree.fromstring(editor.get(f"{base}/patterns.svg").content).xpath("//text()")
    for name in ("records.xml", "patterns.dot"):
        assert re.fullmatch(
            r'attachment; filename="blink-id-x\.\w+"', editor.get(f"{base}/{name}")["Content-Disposition"]
        )


def test_a_password_in_an_address_is_used_but_never_shown(feed, editor):
    address = feed.url.replace("//", "//reader:sesame@")
    crawler = add_crawler(feed, url=address)
    editor.post(f"/crawlers/{crawler.pk}/settings", {"name": "renamed", "url": feed.url, "every": "1h"})
    draft = editor.post("/add", {"url": address, "again": feed.url}).url
    feed.fail(500)
    run(crawler)
    assert "Authorization" in feed.requests[-1].headers
    exported = [download(editor, f"/crawlers/{crawler.pk}/records.{format}").decode() for format in ("xml", "json")]
    assert [
        text for text in (*every_page(editor, crawler), editor.get(draft).text, *exported) if "sesame" in text
    ] == []


def test_a_private_address_is_refused_with_the_way_to_allow_it(feed, editor, settings):
    settings.PRIVATE_HOSTS = []
    assert "FIELDMARK_PRIVATE_HOSTS" in editor.post("/add", {"url": feed.url}).text
    assert feed.server.requests == []


def test_no_migration_is_missing(capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
