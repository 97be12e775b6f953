"""The headers and cookies that go with a request: which may be given, and where cookies are sent."""

import re
from collections.abc import Mapping
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from urllib.parse import urlsplit
from urllib.request import Request

from crawlers.sources.errors import FetchError

# These say who is asking and how the bytes travel, which only Fieldmark can tell truthfully.
_OWN_HEADERS = re.compile(
    r"user-agent|sec-ch-.*|host|accept-encoding|content-length|transfer-encoding|connection|keep-alive|upgrade|te"
    r"|trailer|expect|proxy-.*",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


def sendable_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Return the given headers without those that Fieldmark sets itself. Raise FetchError for a malformed one."""
    sendable = {}
    for name, value in headers.items():
        check_header(name, value)
        if not is_own_header(name):
            sendable[name] = _as_latin_1(value.strip())
    return sendable


def is_own_header(name: str) -> bool:
    return _OWN_HEADERS.fullmatch(name) is not None


def check_header(name: str, value: str) -> None:
    """Refuse what would end the header's line early. A malformed name is not quoted, since it may hold the value."""
    if not is_token(name):
        raise FetchError("request", "A header's name is one word, such as X-Api-Key; check the headers.")
    if _CONTROL_CHARACTER.search(value):
        raise FetchError("request", f"The header {name} holds a line break or a control character; enter it again.")


def is_token(text: str) -> bool:
    """Tell whether HTTP allows this as a method or as a header's name."""
    return _TOKEN.fullmatch(text) is not None


def _as_latin_1(value: str) -> str:
    """Headers are sent as Latin-1. A value that does not fit goes as UTF-8."""
    try:
        value.encode("latin-1")
    except UnicodeEncodeError:
        return value.encode().decode("latin-1")
    return value


def merged_cookies(given: str, from_site: str) -> str:
    """Join two Cookie headers. A cookie that the site has set since replaces the given one of that name."""
    renewed = {_cookie_name(pair) for pair in from_site.split(";")}
    kept = [pair.strip() for pair in given.split(";") if pair.strip() and _cookie_name(pair) not in renewed]
    return "; ".join(filter(None, [*kept, from_site]))


def _cookie_name(pair: str) -> str:
    return pair.partition("=")[0].strip()


def cookies_for(jar: CookieJar, url: str) -> dict[str, str]:
    """Return the cookies that would be sent to an address."""
    request = Request(url)
    jar.add_cookie_header(request)
    return {name: value for name, value in split_cookies(request.get_header("Cookie", "")) if name}


def split_cookies(header: str) -> list[tuple[str, str]]:
    pairs = [pair.strip().partition("=") for pair in header.split(";")]
    return [(name, value) for name, _, value in pairs]


def is_hidden_from_scripts(cookie: Cookie) -> bool:
    """A jar keeps this attribute as the site spelt it."""
    return any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly", "httpOnly", "HTTPOnly")))


def new_cookie_jar() -> CookieJar:
    """Return an empty jar whose cookies go back only to where they came from. Threads may share it."""
    return CookieJar(_OwnOriginPolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))


class _OwnOriginPolicy(DefaultCookiePolicy):
    """A browser's rules, and two more: a cookie keeps to its port, and one that came encrypted stays encrypted."""

    def set_ok(self, cookie: Cookie, request: Request) -> bool:
        origin = urlsplit(request.get_full_url())
        cookie.port = cookie_port(request.get_full_url())
        cookie.port_specified = False
        cookie.secure = cookie.secure or origin.scheme == "https"
        return super().set_ok(cookie, request)

    def return_ok_port(self, cookie: Cookie, request: Request) -> bool:
        return cookie.port == cookie_port(request.get_full_url())


def cookie_port(url: str) -> str | None:
    """Return None for the scheme's usual port, so that a cookie follows its site from http to https."""
    port = urlsplit(url).port
    return str(port) if port else None
