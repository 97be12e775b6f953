"""Pressing a button after the session has ended."""

import re
import uuid

import pytest
from django.test import Client
from lxml import html

from tests.support.browsing import PASSWORD
from tests.support.crawlers import fresh
from webapp.urls import urlpatterns

LOST = "your last action was not carried out"


@pytest.fixture
def browser(django_user_model):
    """It has no cookies left."""
    django_user_model.objects.create_user("editor", password=PASSWORD)
    return Client(enforce_csrf_checks=True, headers={"Accept": "text/html"})


def sign_in(browser, address):
    page = browser.get(address)
    form = dict(html.fromstring(page.text).forms[0].form_values())
    return page, browser.post("/sign-in", form | {"username": "editor", "password": PASSWORD}, follow=True)


@pytest.mark.parametrize(
    ("referrer", "back"),
    [
        ("http://testserver/crawlers/{}/runs?page=1", "/crawlers/{}/runs?page=1"),
        ("http://testserver/crawlers/{}/test", "/crawlers/{}"),
        ("http://testserver/crawlers/change", "/"),
        ("http://elsewhere.example/runs", "/crawlers/{}"),
        ("", "/crawlers/{}"),
    ],
)
def test_signing_in_leads_back_to_a_page_and_says_that_nothing_was_done(browser, crawler, referrer, back):
    headers = {"Referer": referrer.format(crawler.pk)}
    refused = browser.post(f"/crawlers/{crawler.pk}/pause", {"paused": "yes"}, headers=headers)
    form, page = sign_in(browser, refused.url)
    assert "signed out" in form.text
    assert (page.status_code, page.redirect_chain[-1][0]) == (200, back.format(crawler.pk))
    assert LOST in page.text
    assert "only answers to a button" not in page.text
    assert not fresh(crawler).paused
    assert LOST not in sign_in(browser, "/sign-in")[1].text


def test_a_poll_takes_its_whole_page_to_the_sign_in_and_back(browser, crawler):
    headers = {"HX-Request": "true", "Referer": f"http://testserver/crawlers/{crawler.pk}?sort=date"}
    _, page = sign_in(browser, browser.get(f"/crawlers/{crawler.pk}/status", headers=headers)["HX-Redirect"])
    assert page.redirect_chain == [(f"/crawlers/{crawler.pk}?sort=date", 302)]
    assert LOST not in page.text


def test_a_script_that_reloads_its_page_is_told_too(browser, crawler):
    browser.post(f"/drafts/{uuid.uuid4()}/state", "{}", "text/plain")
    assert LOST in sign_in(browser, browser.get("/review").url)[1].text


def test_signing_out_twice_is_no_lost_action(browser):
    _, page = sign_in(browser, browser.post("/sign-out").url)
    assert page.redirect_chain == [("/", 302)]
    assert LOST not in page.text


def test_no_address_shows_a_browser_that_its_method_is_not_allowed(browser, crawler):
    sign_in(browser, "/sign-in")
    values = {"int": crawler.pk, "uuid": uuid.uuid4(), "slug": "xml", "str": "x", "path": "x"}
    for pattern in urlpatterns:
        path = "/" + re.sub(r"<(\w+):\w+>", lambda found: str(values[found[1]]), str(pattern.pattern))
        assert browser.get(path, follow=True).status_code != 405, path
