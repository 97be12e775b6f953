"""When secret addresses and links end, and that a reload makes no more of them."""

import sys

import pytest
from django.contrib.auth.models import User
from django.test import Client
from lxml import html

from tests.support.crawlers import add_crawler, fresh
from tests.support.processes import ROOT, Installation
from webapp.models import Crawler, Tag
from webapp.models.accounts import AddressHolder, ApiToken, Invitation
from webapp.models.search import SavedSearch
from webapp.models.topics import Topic
from webapp.services.crawlers import bulk

pytestmark = pytest.mark.django_db

BEFORE_HOLDERS = """
import django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

django.setup()
apps = MigrationExecutor(connection).migrate([("webapp", "0003_full_text")]).apps
crawler = apps.get_model("webapp", "Crawler").objects.create(name="agenda", url="https://venue.test/", secret="a")
crawler.tags.create(name="town", secret="b")
apps.get_model("webapp", "Tag").objects.create(name="unused", secret="c")
apps.get_model("webapp", "SavedSearch").objects.create(name="floods", secret="d")
"""


@pytest.fixture
def ann():
    client = Client()
    client.account = User.objects.create_user("ann")
    client.force_login(client.account)
    client.removal = f"/settings/people/{client.account.pk}/remove"
    return client


def copy_address(client, page):
    return html.fromstring(client.get(page).text).xpath("//input[@readonly]/@value")[0]


def works(address):
    return Client().get(address).status_code == 200


def choices(admin_client, person):
    boxes = html.fromstring(admin_client.get(person.removal).text).xpath("//input[@type='checkbox'][@value]")
    return [(box.name, box.get("value")) for box in boxes]


def test_the_addresses_that_a_person_made_are_listed_and_stop(admin_client, ann, feed):
    crawler, topic = add_crawler(feed, tags=["town"]), Topic.objects.create(name="Floods")
    ann.post("/search/saved/new?q=hall", {"name": "Halls"})
    pages = [f"/crawlers/{crawler.pk}/share", f"/tags/{Tag.objects.get().pk}", f"/topics/{topic.pk}/share"]
    addresses = [copy_address(ann, page) for page in [*pages, "/search/saved"]]
    copy_address(admin_client, pages[0])
    assert [name for name, _ in choices(admin_client, ann)] == ["keep"] * 4
    assert all(map(works, addresses))
    assert "the saved search “Halls” have stopped" in admin_client.post(ann.removal, follow=True).text
    assert not any(map(works, addresses))
    assert works(copy_address(admin_client, "/search/saved"))


def test_someone_who_only_opened_the_export_tab_is_not_said_to_have_made_its_address(admin_client, ann, crawler):
    copy_address(ann, f"/crawlers/{crawler.pk}/share")
    headings = html.fromstring(admin_client.get(ann.removal).text).xpath("//form//h2/text()")
    assert headings == ["Secret addresses that they were the first to see"]


def test_whoever_replaces_an_address_is_its_maker(admin_client, ann, crawler):
    page = f"/crawlers/{crawler.pk}/share"
    copy_address(admin_client, page)
    ann.post(page)
    address = copy_address(admin_client, page)
    admin_client.post(ann.removal)
    assert not works(address)


@pytest.mark.parametrize("is_ticked", [False, True])
def test_a_tick_keeps_their_address_and_stops_one_that_they_only_saw(is_ticked, admin_client, ann, feed):
    theirs, seen, unseen = (f"/crawlers/{add_crawler(feed, name=name).pk}/share" for name in "abc")
    addresses = [copy_address(ann, theirs), copy_address(admin_client, seen), copy_address(admin_client, unseen)]
    copy_address(ann, seen)
    admin_client.post(ann.removal, dict(choices(admin_client, ann)) if is_ticked else {})
    assert list(map(works, addresses)) == [is_ticked, not is_ticked, True]


@pytest.mark.parametrize(("answers", "is_kept"), [({}, False), ({"keep_older": "on"}, True)])
def test_an_address_of_unknown_origin_stops_with_anyone_who_may_have_made_it(
    answers, is_kept, admin_client, ann, crawler
):
    AddressHolder.objects.create(secret=crawler.secret, is_maker=True)
    address = copy_address(admin_client, f"/crawlers/{crawler.pk}/share")
    admin_client.post(f"/settings/people/{User.objects.create_user('newcomer').pk}/remove")
    assert works(address)
    admin_client.post(ann.removal, answers)
    assert works(address) == is_kept


@pytest.mark.first_use
def test_upgrading_notes_the_addresses_that_exist_and_ends_unused_tags(installation):
    installation.data.mkdir()
    earlier = Installation(installation.folder, (sys.executable, "-c", BEFORE_HOLDERS))
    earlier.environment |= {"DJANGO_SETTINGS_MODULE": "webapp.settings", "PYTHONPATH": str(ROOT)}
    earlier.output()
    installation.output("migrate")
    holders = installation.sql("SELECT secret, person_id FROM webapp_addressholder ORDER BY secret")
    assert holders == [("a", None), ("b", None), ("d", None)]
    assert installation.sql("SELECT name FROM webapp_tag") == [("town",)]


@pytest.mark.parametrize("end", [bulk.remove, lambda chosen: bulk.retag(chosen, [], ["town"])], ids=["remove", "untag"])
def test_a_tags_address_ends_with_its_last_crawler(end, editor, feed):
    first, second = (add_crawler(feed, name=name, tags=["town"]) for name in "ab")
    tag = Tag.objects.get()
    search = SavedSearch.objects.create(name="Town", parameters=f"q=hall&tag={tag.pk}")
    addresses = [f"/out/{tag.secret}.json", f"/out/search/{search.secret}.rss"]
    end(Crawler.objects.filter(pk=first.pk))
    assert all(map(works, addresses))
    end(Crawler.objects.filter(pk=second.pk))
    successor = add_crawler(feed, name="private", tags=["town"])
    assert not any(map(works, addresses))
    assert works(copy_address(editor, f"/tags/{fresh(successor).tags.get().pk}"))


@pytest.mark.parametrize(("page", "model"), [("/settings/people", Invitation), ("/settings/api", ApiToken)])
def test_a_reload_makes_no_second_secret_even_after_the_first_has_gone(page, model, admin_client):
    def form():
        [form_id] = html.fromstring(admin_client.get(page).text).xpath("//input[@name='form_id']/@value")
        return {"label": "Ann", "form_id": form_id}

    sent = form()
    for answers in (sent, sent, {"label": "Ann"}):
        admin_client.post(page, answers)
    assert model.objects.count() == 1
    model.objects.all().delete()
    assert "was made already" in admin_client.post(page, sent, follow=True).text
    assert not model.objects.exists()
    admin_client.post(page, form())
    assert model.objects.count() == 1
