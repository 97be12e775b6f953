from datetime import UTC, datetime

import pytest

from crawlers.sources import Fetched
from crawlers.sources.sign_in.pages import SiteAnswer, sign_in_page_of

SEARCH = '<form action="/search"><input name="q"><button>Search</button></form>'
NEWSLETTER = '<form method="post" action="/newsletter"><input type="email" name="email"><button>OK</button></form>'
LIST = "".join(f"<p>An evening with the Harbour Lights Quartet, number {number}</p>" for number in range(12))
SHORT_FORM = '<form method="post"><input name="u"><input type="password" name="p"><button>Go</button></form>'

FORMS = {
    "Django": (
        """<form method="post"><input type="hidden" name="csrfmiddlewaretoken" value="t">
        <input type="text" name="username" autocomplete="username">
        <input type="password" name="password" autocomplete="current-password">
        <input type="hidden" name="next" value="/shows"><input type="submit" value="Log in"></form>""",
        "csrfmiddlewaretoken=t username=NAME password=WORD next=/shows",
    ),
    "WordPress": (
        """<form name="loginform" action="/wp-login.php" method="post"><input type="text" name="log" id="user_login">
        <input type="password" name="pwd"><button type="button" class="wp-hide-pw"></button>
        <input name="rememberme" type="checkbox" value="forever"><input type="submit" name="wp-submit" value="Anmelden">
        <input type="hidden" name="testcookie" value="1"></form>""",
        "log=NAME pwd=WORD rememberme=forever wp-submit=Anmelden testcookie=1",
    ),
    "a protected post": (
        '<form action="/wp-login.php?action=postpass" method="post"><input name="post_password" type="password">'
        '<input type="submit" name="Submit" value="Enter"></form>',
        "post_password=WORD Submit=Enter",
    ),
    "Rails": (
        """<form class="new_user" action="/users/sign_in" method="post">
        <input type="hidden" name="authenticity_token" value="t"><input type="email" name="user[email]">
        <input type="password" name="user[password]"><input name="user[remember_me]" type="hidden" value="0">
        <input type="checkbox" value="1" name="user[remember_me]">
        <input type="submit" name="commit" value="Go"></form>""",
        "authenticity_token=t user[email]=NAME user[password]=WORD user[remember_me]=0 user[remember_me]=1 commit=Go",
    ),
    "Laravel, after a form that registers": (
        """<form method="POST" action="/inscription"><input name="nom"><input type="email" name="email">
        <input type="password" name="mdp"><button>OK</button></form>
        <form method="POST" action="/compte"><input type="hidden" name="_token" value="t">
        <input type="email" name="courriel"><input type="password" name="mdp"><button>OK</button></form>""",
        "_token=t courriel=NAME mdp=WORD",
    ),
    "a shop that registers first": (
        """<form method="post" class="register"><input type="email" name="email">
        <input type="password" name="password" autocomplete="new-password"><button name="register">OK</button></form>
        <form method="post"><input name="username"><input type="password" name="password">
        <button name="login" value="1">OK</button></form>""",
        "username=NAME password=WORD login=1",
    ),
    "ASP.NET, with everything in one form": (
        """<form method="post" action="./Default.aspx" onsubmit="return WebForm_OnSubmit();">
        <input type="hidden" name="__VIEWSTATE" value="v"><input name="c$txtSearch"><input type="submit" name="c$Find">
        <input name="c$UserName"><input type="password" name="c$Password"><input type="submit" name="c$Forgot">
        <input type="image" name="c$Go"><input name="c$Mail"><input type="password" name="c$A">
        <input type="password" name="c$B"><input type="submit" name="c$Register"></form>""",
        "__VIEWSTATE=v c$txtSearch= c$UserName=NAME c$Password=WORD c$Go.x=1 c$Go.y=1 c$Mail= c$A= c$B=",
    ),
    "a trap for programs": (
        """<form method="post"><input name="nr"><input name="email" style="display: none">
        <input type="password" name="kennwort" autocomplete="new-password" readonly><button>Los</button></form>""",
        "nr=NAME email= kennwort=WORD",
    ),
    "old tables": (
        "<table><form method=post><tr><td><input name=lid><td><input type=PASSWORD name=ww><input type=submit></table>",
        "lid=NAME ww=WORD",
    ),
    "the name first": (
        '<form method="post" action="/u/login/identifier"><input name="username"><button>Next</button></form>',
        "username=NAME",
    ),
}


def answer(body, path="/members"):
    data = f"<!doctype html><meta charset=utf-8>{body}".encode()
    return SiteAnswer(Fetched(f"https://club.example{path}", data, "text/html", "", "", False, datetime.now(UTC)))


@pytest.mark.parametrize(("form", "sent"), FORMS.values(), ids=FORMS)
def test_a_form_is_filled_in_as_a_person_would(form, sent):
    step = answer(SEARCH + NEWSLETTER + form).sign_in_form
    assert " ".join(f"{name}={value}" for name, value in step.filled("NAME", "WORD")) == sent
    assert step.can_be_posted
    assert not step.has_script


@pytest.mark.parametrize(
    "form",
    [
        NEWSLETTER,
        '<form method="post"><input type="email" name="email"><button>Keep me posted</button></form>',
        "<form method=post><input name=user><input type=password name=a><input type=password name=b></form>",
        '<form method="post" action="/account/delete"><input type="password" name="p"><button>OK</button></form>',
        '<form method="post" action="/signup"><input name="user"><input type="password" name="p"></form>',
    ],
)
def test_no_other_form_is_taken_for_it(form):
    assert answer(form).sign_in_form is None


def test_a_password_never_goes_into_an_address():
    assert not answer(SHORT_FORM.replace("post", "get")).sign_in_form.can_be_posted


def test_only_a_captcha_in_the_form_itself_counts():
    captcha = '<div class="g-recaptcha"></div></form>'
    beside = answer(NEWSLETTER.replace("</form>", captcha) + SHORT_FORM)
    assert not beside.has_captcha(beside.sign_in_form)
    inside = answer(NEWSLETTER + SHORT_FORM.replace("</form>", captcha))
    assert inside.has_captcha(inside.sign_in_form)


@pytest.mark.parametrize(
    ("body", "path", "is_sign_in_page"),
    [
        (SHORT_FORM, "/members", True),
        ("<input type=email><input type=password><button>Go</button>", "/members", True),
        (SHORT_FORM + LIST, "/inloggen", True),
        ("<div id=app></div>", "/auth/login", True),
        (SHORT_FORM + LIST, "/members", False),
        (f"<header>{SHORT_FORM}</header><p>Nothing on this week.</p>", "/members", False),
        (SHORT_FORM + LIST, "/konto/anmelden", True),
        (f"<header>{SHORT_FORM}</header>{LIST}", "/start?ziel=%2Fmembers", True),
        (LIST, "/authenticated/agenda", False),
        (LIST, "/sessions", False),
        (LIST, "/catalogos/blog-index", False),
        (LIST, "/agenda/design-in-motion", False),
    ],
)
def test_a_sign_in_page_is_told_from_a_page_with_a_form_beside_its_content(body, path, is_sign_in_page):
    assert bool(sign_in_page_of("https://club.example/members", answer(body, path))) == is_sign_in_page


@pytest.mark.parametrize(
    ("body", "way_in", "way_out"),
    [
        ('<a href="/wp-login.php?action=logout&_wpnonce=1">Tschüss</a>', False, True),
        ('<form action="/x" method="post"><button>Se déconnecter</button></form>', False, True),
        ('<a href="/wp-login.php?redirect_to=x">Mitglieder</a>', True, False),
        ('<a href="/konto">Zaloguj się</a>', True, False),
        ('<a href="/kurs/7">Anmelden</a><a href="/blog-outdoors">Catalog of works</a>', False, False),
    ],
)
def test_the_ways_in_and_out_are_seen(body, way_in, way_out):
    page = answer(body)
    assert page.has_way_in("https://club.example/wp-login.php") == way_in
    assert page.has_way_out == way_out
