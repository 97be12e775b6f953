"""Takes a source's secrets out of its answers, before anything reads or stores them.

Sites repeat a key or a session's id in their text and in their links. With those gone, no record, capture or export can
hold one. A value that could be ordinary text is taken out only where it is called a key or a password, since replacing
it elsewhere would spoil records and also give it away.
"""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from http.cookiejar import CookieJar
from typing import TypeVar
from urllib.parse import quote, unquote

from crawlers.sources.address import Address
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched
from crawlers.sources.headers import is_hidden_from_scripts, split_cookies
from crawlers.sources.keys import REDACTED, Parameter, Secret
from crawlers.sources.source import Source

_Answer = TypeVar("_Answer", bound=Fetched)

_PASSWORD = "password"
_SESSION_NAME = re.compile(
    r"(?<!as)sess|sid\b|auth(?!ors?\b|it)|token|login|logged|remember|jwt|[cx]srf", re.IGNORECASE
)
# These describe the request, or say whose records are wanted, as the records' links do too.
_DESCRIBING_HEADER = re.compile(
    r"accept.*|content-.*|origin|referer|sec-.*|cache-control|pragma|priority|dnt|if-.*|x-requested-with"
    r"|(?:x-)?(?:tenant|site|org|organi[sz]ation|domain|portal|municipality|court|venue)(?:-?(?:id|name|slug|code))?",
    re.IGNORECASE,
)
_SCHEME = re.compile(r"(?:bearer|basic|token|api-?key|key) +", re.IGNORECASE)
_STAND_IN = re.compile(rf"{REDACTED}_[a-z0-9]*_")

# A token that a member's page hands to its scripts or forms. In JSON, a plain "token" may be a record's or a cursor.
_GIVEN_TOKEN = re.compile(
    r"""(?P<label>(?:
          (?:(?:access|auth|api|session|bearer|id|refresh|user|[cx]srf|middleware|verification|authenticity)[-_]?token
            | api[-_]?key | sesskey | jwt | ["']_token | _csrf) \\?["']?
          (?:\s{0,3}[:=]\s{0,3} | [^<>]{0,40}?\s(?:value|content)=)
          | (?<![a-z])token\s{0,3}[:=]\s{0,3}
        ) \\?["'](?:Bearer\ )?)
        (?P<value>[\w+/=.:~|-]{12,}+)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


class Secrets:
    """The secrets of one visit. Each but a password has a stand-in of its own, so that a link with it still works."""

    def __init__(self, source: Source) -> None:
        self._address = Address.parse(source.url)
        # Where the secrets may go.
        self._origins = [self._address]
        self._by_value: dict[str, Secret] = {}
        self._values_by_stand_in: dict[str, str] = {}
        self._is_member = bool(source.sign_in or source.request.secret_headers)
        if source.sign_in:
            self._origins += [Address.parse(url) for url in (source.sign_in.url, source.sign_in.sent_to) if url]
            self._add(_PASSWORD, source.sign_in.password, REDACTED)
        credentials = self._address.credentials
        if credentials:
            self._add(_PASSWORD, credentials[1].decode(errors="replace"), REDACTED)
            self._add(_PASSWORD, b64encode(b":".join(credentials)).decode(), REDACTED)
        for name, value in [*_keys_in_headers(source.request.secret_headers.items()), *source.request.secret_fields]:
            self._add_named(name, value)
        self._given = list(self._by_value.values())

    def note_fields(self, fields: Iterable[tuple[str, str]]) -> None:
        """Add what a site's scripts have stored under the name of a key."""
        for name, value in fields:
            stored = Parameter(name, value)
            if stored.is_credential and not stored.could_be_text:
                self._add_named(name, value)

    def note_cookies(self, jar: CookieJar) -> None:
        """Add the cookies that hold a session. Others may hold the id of the record that was last looked at."""
        for cookie in jar:
            value = unquote(cookie.value or "").strip('"')
            is_hidden_key = is_hidden_from_scripts(cookie) and Parameter("", value).is_key
            if is_hidden_key or _is_session(Parameter(cookie.name, value)):
                self._add_named(cookie.name, value)

    def hidden_in(self, fetched: _Answer) -> _Answer:
        if not (self._by_value or self._is_member):
            return fetched
        # As Latin-1, any bytes come back as they were.
        text = self.hide(fetched.data.decode("latin-1"))
        if self._is_member and "html" in (fetched.content_type or ""):
            text = _GIVEN_TOKEN.sub(_without_token, text)
        return replace(
            fetched,
            url=self.hide(fetched.url),
            moved_to=self.hide(fetched.moved_to),
            data=text.encode("latin-1"),
            headers={name: self.hide(value) for name, value in fetched.headers.items()},
        )

    def hide(self, text: str) -> str:
        for value in sorted(self._by_value, key=len, reverse=True):
            text = self._by_value[value].hidden_in(text)
        return text

    def restored_in(self, url: str) -> str:
        """Put the secrets back into a link, if it leads to the source's own origin."""
        if REDACTED not in url or not self._address.may_share_secrets_with(Address.parse(url)):
            return url
        return _STAND_IN.sub(lambda found: quote(self._values_by_stand_in.get(found[0], found[0]), safe=""), url)

    def check_redirect(self, url: str) -> None:
        """Raise FetchError if a redirect would carry a given secret to another origin."""
        address = Address.parse(url)
        is_own = any(origin.may_share_secrets_with(address) for origin in self._origins)
        if not is_own and any(secret.hidden_in(address.target) != address.target for secret in self._given):
            message = f"{self._address.name} redirects to {address.origin} with a password or key, which is refused."
            raise FetchError("redirects", message)

    def _add_named(self, name: str, value: str) -> None:
        stand_in = f"{REDACTED}_{re.sub('[^a-z0-9]', '', name.lower())}_"
        if self._add(name, value, stand_in):
            self._values_by_stand_in[stand_in] = value

    def _add(self, name: str, value: str, stand_in: str) -> bool:
        """What the address itself holds is shown with it, and has the rules of a key in an address."""
        if not value or value == REDACTED or value in self._by_value:
            return False
        secret = Secret(name, value, stand_in)
        if secret.hidden_in(self._address.url) != self._address.url:
            return False
        self._by_value[value] = secret
        return True


def _without_token(found: re.Match[str]) -> str:
    if Parameter("", found["value"]).is_descriptive or found["value"].startswith(REDACTED):
        return found[0]
    return found["label"] + REDACTED


def _is_session(cookie: Parameter) -> bool:
    """A court has sessions too, and "last_login" is a date."""
    return _SESSION_NAME.search(cookie.name) is not None and not cookie.is_descriptive


def _keys_in_headers(headers: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for name, value in headers:
        if name.lower() == "cookie":
            keys = [Parameter(cookie, unquote(content).strip('"')) for cookie, content in split_cookies(value)]
        else:
            keys = [Parameter(name, _SCHEME.sub("", value, count=1))]
        for key in keys:
            # Such as "X-Hall: old-tram-shed", which the records may well say too.
            is_ordinary = key.is_descriptive or key.is_plainly_ordinary or key.is_address
            is_secret = key.is_credential or key.is_random or _is_session(key) or not is_ordinary
            if is_secret and not _DESCRIBING_HEADER.fullmatch(key.name):
                yield key.name, key.value
