import traceback

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from crawlers.sources import FetchError, clean_address
from crawlers.sources.address import Address


@pytest.mark.parametrize(
    ("pasted", "clean"),
    [
        ("  https://example.org/feed\n", "https://example.org/feed"),
        ("<https://example.org/feed>\u200b", "https://example.org/feed"),
        ("example.org", "https://example.org/"),
        ("//example.org/feed", "https://example.org/feed"),
        ("example.org/go?to=http://example.net", "https://example.org/go?to=http://example.net"),
        ("example.org:443/feed", "https://example.org/feed"),
        ("example.org:8080/feed", "http://example.org:8080/feed"),
        ("localhost:8000", "http://localhost:8000/"),
        ("intranet/news", "http://intranet/news"),
        ("192.0.2.7/feed", "http://192.0.2.7/feed"),
        ("[2001:DB8::1]:8000/feed", "http://[2001:db8::1]:8000/feed"),
        ("feed://example.org/rss", "http://example.org/rss"),
        ("feed:https://example.org/rss", "https://example.org/rss"),
        ("FEED://https://example.org/rss", "https://example.org/rss"),
        ("webcal://example.org/shows.ics", "http://example.org/shows.ics"),
        ("HTTP://Example.ORG:80/Feed?A=b#top", "http://example.org/Feed?A=b"),
        ("https://Bücher.example/café menu", "https://xn--bcher-kva.example/caf%C3%A9%20menu"),
        ("https://example.org/100%/a%20b%2Fc", "https://example.org/100%25/a%20b%2Fc"),
        ("https://example.org/open/%2e%2e/closed", "https://example.org/closed"),
        ("https://ann:s%40cret@example.org/feed", "https://ann:s%40cret@example.org/feed"),
    ],
)
def test_what_a_person_pastes_becomes_an_address(pasted, clean):
    assert clean_address(pasted) == clean


@pytest.mark.parametrize(
    "pasted",
    [
        "",
        "my favourite venue",
        "http://",
        "ftp://example.org/feed",
        "file:///feed.xml",
        "javascript:alert(1)",
        "mailto:ann@example.org",
        "C:\\feeds\\club.xml",
        "/feed.xml",
        "http://example.org:99999/",
        "http://example..org/",
        "http://[::1/",
        f"http://{'a' * 64}.example/",
    ],
)
def test_anything_else_is_refused(pasted):
    with pytest.raises(FetchError) as raised:
        clean_address(pasted)
    assert raised.value.kind == "address"


def test_a_refused_address_keeps_its_password_out_of_the_traceback():
    pasted = "http://ann:hunter2@example.org:port/"
    with pytest.raises(FetchError) as raised:
        clean_address(pasted)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


URL_PIECES = st.sampled_from([*"/:@?#%[]\\. \n\0é\udce9aZ1", "%2e", "%25", "%2F", "..", "http://", "example.org"])


@given(st.sampled_from(["", "http://", "http://example.org/"]), st.lists(URL_PIECES).map("".join))
@example("http://example.org/", "a/%2e%2e/b")
def test_a_clean_address_is_ascii_and_stays_as_it_is(start, rest):
    try:
        clean = clean_address(start + rest)
    except FetchError:
        return
    assert clean.isascii()
    assert clean_address(clean) == clean


@pytest.mark.parametrize(
    ("source", "target", "shared"),
    [
        ("http://example.org/a", "http://example.org/b", True),
        ("http://example.org/", "https://example.org/", True),
        ("https://example.org/", "http://example.org/", False),
        ("https://example.org/", "https://example.org:8443/", False),
        ("https://example.org/", "https://www.example.org/", False),
    ],
)
def test_secrets_stay_with_their_host_and_never_leave_https(source, target, shared):
    assert Address.parse(source).may_share_secrets_with(Address.parse(target)) is shared
