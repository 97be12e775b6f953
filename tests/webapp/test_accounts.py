import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import requests
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.test import Client
from lxml import html

from tests.support.browsing import PASSWORD
from webapp.models.accounts import ApiToken, Invitation, SignInAttempt
from webapp.services.accounts import accounts, credentials

pytestmark = pytest.mark.django_db

NEW = "another long phrase"


def signed_in(name, is_superuser=False):
    client = Client()
    client.account = User.objects.create_user(name, password=PASSWORD, is_superuser=is_superuser)
    assert sign_in(name, client=client) == 302
    return client


def sign_in(name, password=PASSWORD, address="127.0.0.1", client=None):
    return (
        (client or Client()).post("/sign-in", {"username": name, "password": password}, REMOTE_ADDR=address).status_code
    )


def guess(name, times, **options):
    return [sign_in(name, "wrong", **options) for _ in range(times)]


def is_signed_in(client):
    return client.get("/settings/password").status_code == 200


def invite(admin, **form):
    page = admin.post("/settings/people", {"label": "the night editor", **form})
    return html.fromstring(page.text).xpath("//input[@readonly]/@value")[0]


def join(link, name, password=PASSWORD, client=None):
    return (client or Client()).post(link, {"username": name, "password1": password, "password2": password})


def names(**wanted):
    return sorted(User.objects.filter(**wanted).values_list("username", flat=True))


def change_password(client, old, new=NEW):
    return client.post("/settings/password", {"old_password": old, "new_password1": new, "new_password2": new})


@pytest.fixture
def admin():
    return signed_in("admin", is_superuser=True)


def test_an_invitation_makes_one_account_and_signs_it_in(admin, client):
    link = invite(admin)
    join(link, "night", client=client)
    assert is_signed_in(client)
    assert join(link, "second").status_code == 404
    assert names(is_superuser=False) == ["night"]


def test_an_invitation_opened_twice_at_once_still_makes_one_account(admin):
    secret = accounts.invite(admin.account, "twice", accounts.AccountRole.MEMBER)
    opened = [accounts.find_invitation(secret), accounts.find_invitation(secret)]
    assert [accounts.accept_invitation(found, User(username=f"n{n}")) for n, found in enumerate(opened)] == [
        True,
        False,
    ]
    assert names() == ["admin", "n0"]


def test_a_link_is_shown_once_and_not_stored(admin):
    secret = invite(admin).rpartition("/")[2]
    assert secret not in admin.get("/settings/people").text + str(Invitation.objects.values().get())


def test_a_refused_name_or_password_does_not_use_the_invitation_up(admin):
    link = invite(admin, role="administrator")
    assert "already exists" in join(link, "ADMIN").text
    assert "too short" in join(link, "night", "x1").text
    join(link, "night")
    assert names(is_superuser=True) == ["admin", "night"]


def test_an_expired_or_revoked_invitation_says_to_ask_for_a_new_one(admin):
    expired = invite(admin)
    Invitation.objects.update(expires_at=F("expires_at") - timedelta(days=7))
    revoked = invite(admin)
    admin.post(f"/settings/invitations/{Invitation.objects.latest('pk').pk}/revoke")
    assert all("for a new one" in join(link, "night").text for link in (expired, revoked))
    assert names() == ["admin"]


def test_only_administrators_manage_people(admin):
    invite(admin)
    member = signed_in("member")
    paths = ("people", f"people/{admin.account.pk}/remove", f"people/{member.account.pk}/role")
    paths += (f"invitations/{Invitation.objects.get().pk}/revoke",)
    form = {"label": "x", "administrator": "yes"}
    assert {member.post(f"/settings/{path}", form).status_code for path in paths} == {403}
    assert (names(is_superuser=True), Invitation.objects.count()) == (["admin"], 1)


def test_removal_stops_a_persons_sessions_tokens_and_invitations_at_once(admin):
    other = signed_in("other", is_superuser=True)
    link, headers = invite(other), {"Authorization": f"Bearer {credentials.create_token(other.account, 'site')}"}
    assert Client().get("/api/crawlers", headers=headers).status_code == 200
    admin.post(f"/settings/people/{other.account.pk}/remove")
    assert join(link, "again").status_code == 404
    join(invite(admin), "other")
    assert not is_signed_in(other)
    assert Client().get("/api/crawlers", headers=headers).status_code == 401


@pytest.mark.parametrize("action", ["remove", "role"])
def test_the_last_administrator_stays_until_there_is_another(admin, action):
    member, link = signed_in("member"), invite(admin)
    step_down = f"/settings/people/{admin.account.pk}/{action}"
    assert "only administrator" in admin.post(step_down).text
    admin.post(f"/settings/people/{member.account.pk}/role", {"administrator": "yes"})
    assert admin.post(step_down, follow=True).status_code == 200
    assert names(is_superuser=True) == ["member"]
    assert join(link, "late").status_code == 404


def test_changing_the_password_needs_the_old_one_and_signs_other_browsers_out(admin, client):
    sign_in("admin", client=client)
    assert "entered incorrectly" in change_password(admin, "wrong").text
    assert is_signed_in(client)
    change_password(admin, PASSWORD)
    assert [is_signed_in(admin), is_signed_in(client)] == [True, False]
    assert [sign_in("admin"), sign_in("admin", NEW)] == [200, 302]


def test_guesses_at_the_old_password_are_limited_too(admin):
    for _ in range(5):
        change_password(admin, "wrong")
    assert "too many wrong passwords" in change_password(admin, PASSWORD).text


def test_five_wrong_passwords_stop_even_the_right_one_for_a_quarter_of_an_hour(admin, client):
    assert guess("admin", 7) == [200] * 5 + [429] * 2
    SignInAttempt.objects.update(made_at=F("made_at") - timedelta(minutes=10))
    refusal = client.post("/sign-in", {"username": "admin", "password": PASSWORD})
    assert "Try again in 5 minutes" in refusal.text
    assert 0 < int(refusal["Retry-After"]) <= 300
    SignInAttempt.objects.update(made_at=F("made_at") - timedelta(minutes=5))
    assert sign_in("admin") == 302


def test_one_address_cannot_lock_the_owner_out_elsewhere(admin):
    guess("admin", 30, address="127.0.0.2")
    assert sign_in("admin") == 302


def test_many_addresses_are_limited_together_but_never_stop_the_owners_browser(admin):
    member = signed_in("member")
    admin.post("/sign-out")
    assert [sign_in("admin", "wrong", f"127.0.0.{n}") for n in range(2, 23)] == [200] * 20 + [429]
    assert [sign_in("admin", client=browser) for browser in (Client(), member, admin)] == [429, 429, 302]
    accounts.reset_password(admin.account, NEW)
    assert sign_in("admin", NEW) == 302


def test_one_address_is_limited_over_all_names_and_a_sign_in_does_not_clear_that(admin):
    assert {sign_in(f"name{n}", "wrong") for n in range(19)} == {200}
    assert [sign_in("admin"), *guess("more", 2)] == [302, 200, 429]


def test_the_addresses_of_one_ipv6_network_count_as_one(admin):
    assert [sign_in("admin", "wrong", f"2001:db8::{n}") for n in range(6)] == [200] * 5 + [429]


def test_answers_do_not_tell_whether_a_name_exists(admin):
    def answers(name):
        pages = [Client().post("/sign-in", {"username": name, "password": "wrong"}) for _ in range(6)]
        return [(page.status_code, re.sub(r'value="[^"]*"', "", page.text)) for page in pages]

    assert answers("admin") == answers("nobody")
    assert "nobody" not in str(list(SignInAttempt.objects.values()))


@pytest.mark.django_db(transaction=True)
def test_wrong_passwords_sent_all_at_once_get_no_more_tries(admin):
    def attempt(_):
        try:
            return sign_in("admin", "wrong")
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(attempt, range(16))) == [200] * 5 + [429] * 11


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("address", "made"), [("/settings/people", Invitation), ("/settings/api", ApiToken)])
def test_a_form_sent_many_times_at_once_makes_one_secret(admin, address, made):
    def send(_):
        client = Client()
        client.cookies.update(admin.cookies)
        try:
            return client.post(address, {"label": "the night desk"}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(send, range(6))) == {200}
    assert made.objects.count() == 1


def submit(session, address, **form):
    token = html.fromstring(session.get(address).text).xpath("//input[@name='csrfmiddlewaretoken']/@value")[0]
    return session.post(address, {"csrfmiddlewaretoken": token, **form}, allow_redirects=False)


def test_the_command_resets_a_password_without_a_terminal(installation):
    def reset(name, given):
        command = [*installation.command, "reset-password", name]
        return subprocess.run(command, input=given, env=installation.environment, capture_output=True, text=True)

    with installation.start("web", "--port", "0") as web:

        def works(password):
            return submit(
                requests.Session(), f"{web.address}/sign-in", username="editor", password=password
            ).is_redirect

        browser = requests.Session()
        submit(browser, web.first_account_link, username="editor", password1=PASSWORD, password2=PASSWORD)
        for name, given, cause in (("edtor", NEW, "the accounts are: editor"), ("editor", "\n", "too short")):
            refused = reset(name, given)
            assert (refused.returncode, cause in refused.stderr, refused.stderr.count("\n")) == (1, True, 1)
        assert "/sign-in" not in browser.get(web.address).url
        assert reset("editor", f"{NEW}\r\n").stdout == ""
        assert "/sign-in" in browser.get(web.address).url
        assert works(NEW)
        assert works(reset("editor", "").stdout.strip())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FIELDMARK_ALLOWED_HOSTS", "office.example:8000"),
        ("FIELDMARK_BEHIND_PROXY", "yes"),
        ("FIELDMARK_METRICS_TOKEN", "short"),
        ("FIELDMARK_DATABASE_URL", "fieldmark"),
    ],
)
def test_a_setting_that_could_never_work_is_refused_by_name(installation, name, value):
    refused = installation.run("crawler", "--once", **{name: value})
    assert (refused.returncode, refused.stderr.startswith(name), refused.stderr.count("\n")) == (1, True, 1)
