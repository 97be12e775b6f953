"""A reader can see and do nothing but their queue."""

import re

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.http import HttpResponse
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, path, reverse
from lxml import html

from tests.support.browsing import PASSWORD
from tests.support.collections import add_collection
from tests.support.reading import ReaderClient, make_study
from webapp.models import Crawler, Draft, Tag
from webapp.models.alerts import Receiver
from webapp.models.captures import Capture
from webapp.models.search import SavedSearch
from webapp.models.studies import Study
from webapp.services.accounts import accounts, credentials
from webapp.services.collections.sources import Coverage

pytestmark = pytest.mark.django_db

THEIR_OWN = {"reading", "read-study", "read-story", "keep-entries", "skip-story", "password", "sign-out"}
NOT_THEIRS = ("Kelby Courier", "Fenland", "Gazetteer", "Night desk", "benedict", "crawler", "/search", "/topics")


@pytest.fixture
def study(server):
    return make_study(server, 2)


@pytest.fixture
def ann(study):
    return ReaderClient("ann", study)


@pytest.fixture
def addresses(study, admin_client, admin_user):
    """The name and an address of every route, with the ids of things that exist. Any other id is 1."""
    crawler = Crawler.objects.get()
    record = crawler.records.first()
    benedict = ReaderClient("benedict", study)
    benedict.take()
    admin_client.post(f"/crawlers/{crawler.pk}/edit")
    accounts.invite(admin_user, "Night desk", accounts.AccountRole.MEMBER)
    credentials.create_token(admin_user, "Night desk")
    things = {
        "crawler": crawler,
        "subject": crawler,
        "topic": study.topic,
        "study": study,
        "story": benedict.place.story,
        "assignment": benedict.place,
        "person": benedict.account,
        "collection": add_collection("Gazetteer", Coverage(tags=("Fenland",)), upcoming=False, sort=""),
        "tag": Tag.objects.get(),
        "draft": Draft.objects.get(),
        "capture": Capture.objects.first(),
        "invitation": admin_user.invitations.get(),
        "token": admin_user.api_tokens.get(),
        "search": SavedSearch.objects.create(name="Night desk"),
        "receiver": Receiver.objects.create(name="Night desk"),
    }
    values = {f"{name}_id": thing.pk for name, thing in things.items()}
    values |= {"key": record.row.key, "row": record.pk, "format": "xml", "question_id": "q1"}
    return [
        (route.name, "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(values.get(found[1], 1)), str(route.pattern)))
        for route in get_resolver().url_patterns
    ]


def test_every_route_is_closed_to_a_reader_or_gives_them_no_more_than_a_stranger(ann, addresses):
    closed = set()
    for name, address in addresses:
        for method in ("get", "post") if name not in THEIR_OWN else ():
            with CaptureQueriesContext(connection) as queries:
                answer = getattr(ann, method)(address)
            assert all(query["sql"].startswith("SELECT") for query in queries), address
            assert [word for word in NOT_THEIRS if word in answer.text and name != "api-document"] == [], address
            strangers = getattr(Client(), method)(address)
            if name == "home":
                assert answer.url == "/reading"
            elif strangers.get("Location", "").startswith("/sign-in"):
                assert (answer.status_code, "closed to it" in answer.text) == (403, True), address
                closed.add(name)
            else:
                assert answer.status_code == strangers.status_code, address
    assert {"crawler", "download", "search", "people", "api-tokens", "make-reader", "capture"} <= closed


def test_a_route_that_says_nothing_is_closed(ann, settings):
    class Routes:
        urlpatterns = (*get_resolver().url_patterns, path("new", lambda request: HttpResponse("secret")))

    settings.ROOT_URLCONF = Routes
    assert ann.get("/new").status_code == 403


def test_a_reader_reaches_no_other_readers_place_and_no_other_study(ann, addresses, study):
    elsewhere = Study.objects.create(collection=add_collection("Other"), question_data=study.question_data)
    theirs = [address for name, address in addresses if name in ("read-story", "keep-entries", "skip-story")]
    theirs.append(reverse("read-study", args=[elsewhere.pk]))
    assert [ann.post(address, {"answer-q1": "no"}).status_code for address in theirs] == [404] * 4
    assert ann.get(theirs[0]).status_code == 404


def test_a_readers_pages_name_and_link_nothing_of_the_workspace(ann, addresses, study):
    benedict = study.stories.get().assignments.get()
    benedict.answers = benedict.draft = {"q1": "yes", "q2": "8675309"}
    benedict.save()
    ann.take()
    assert ann.place.story == benedict.story
    for address in ("/reading", ann.address(), "/settings/password", "/nowhere", "/reading/0", "/review"):
        page = ann.get(address).text
        assert [word for word in (*NOT_THEIRS, "8675309") if word in page] == [], address
        assert set(html.fromstring(page).xpath("//nav//a/@href")) == {"/reading", "/settings/password"}


def test_a_reader_changes_their_password_signs_out_and_lands_in_their_queue(ann):
    ann.take()
    accounts.reset_password(ann.account, "an earlier phrase")
    ann.force_login(ann.account)
    form = {"old_password": "an earlier phrase", "new_password1": PASSWORD, "new_password2": PASSWORD}
    assert "is changed" in ann.post("/settings/password", form, follow=True).text
    assert ann.post("/sign-out").url == "/sign-in"
    wanted = ("", "/review", "/nowhere", ann.address())
    reached = [ann.post("/sign-in", {"username": "ann", "password": PASSWORD, "next": page}).url for page in wanted]
    assert reached == ["/reading", "/reading", "/reading", ann.address()]


def test_an_invitation_from_a_study_makes_a_reader_of_it(admin_client, client, study):
    def invitation_form(page):
        return dict(html.fromstring(page.text).get_element_by_id("invite").find(".//form").form_values())

    form = invitation_form(admin_client.get(f"/settings/people?study={study.pk}"))
    page = admin_client.post("/settings/people", form | {"label": "a student"})
    assert invitation_form(page).items() >= {("role", "reader"), ("study", str(study.pk))}
    [link] = html.fromstring(page.text).xpath("//input[@readonly]/@value")
    arrival = client.post(link, {"username": "dee", "password1": PASSWORD, "password2": PASSWORD}, follow=True)
    assert "Start reading" in arrival.text
    assert accounts.is_reader(study.readers.get())


def test_a_member_who_is_put_on_a_study_gets_the_queue_and_keeps_the_rest(editor, study):
    assert 'href="/reading"' not in editor.get("/").text
    study.readers.add(User.objects.get())
    assert 'href="/reading"' in editor.get("/").text
    assert "Was anyone hurt?" in editor.post(f"/reading/studies/{study.pk}", follow=True).text


def test_becoming_a_reader_stops_what_removal_would_and_can_be_undone(admin_client, crawler):
    person, theirs = User.objects.create_user("dee", is_superuser=True), Client()
    theirs.force_login(person)
    theirs.get(f"/crawlers/{crawler.pk}/share")
    invitation = accounts.invite(person, "a way back in", accounts.AccountRole.MEMBER)
    token = credentials.create_token(person, "script")
    address = f"/settings/people/{person.pk}/reader"
    assert crawler.name in admin_client.get(address).text
    admin_client.post(address)
    assert "dee is now a reader" in admin_client.post(address, follow=True).text
    assert theirs.get("/settings/people").status_code == 403
    assert [Client().get(page).status_code for page in (f"/out/{crawler.secret}.xml", f"/join/{invitation}")] == [
        404
    ] * 2
    admin_client.post(f"/settings/people/{person.pk}/role", {"administrator": "no"})
    assert [theirs.get(page).status_code for page in ("/", "/settings/people")] == [200, 403]
    assert not credentials.use_token(token)


def test_no_token_of_a_reader_works(ann):
    headers = {"Authorization": f"Bearer {credentials.create_token(ann.account, 'made at the last moment')}"}
    assert Client().get("/api/crawlers", headers=headers).status_code == 401


def test_the_only_administrator_cannot_become_a_reader(admin_client, admin_user):
    assert "only administrator" in admin_client.post(f"/settings/people/{admin_user.pk}/reader").text
