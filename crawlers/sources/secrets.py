"""Takes a source's secrets out of its answers, before anything reads or stores them.

Sites repeat a key or a session's id in their text and in their links. With those gone, no record, capture or export can
hold one. A value that could be ordinary text is left, since replacing it would spoil records and also give it away.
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
from crawlers.sources.keys import REDACTED, Parameter, key_pattern
from crawlers.sources.source import Source

_Answer = TypeVar("_Answer", bound=Fetched)

_PASSWORD = "password"
_SESSION_COOKIE = re.compile(r"sess|sid\b|auth|token|login|logged|remember|jwt|[cx]srf", re.IGNORECASE)
# What a browser says about a request is no key, though it is kept as one.
_DESCRIBING_HEADER = re.compile(
    r"accept.*|content-.*|origin|referer|sec-.*|cache-control|pragma|priority|dnt|if-.*|x-requested-with", re.IGNORECASE
)
_SCHEME = re.compile(r"(?:bearer|basic|token|api-?key|key) +", re.IGNORECASE)
_STAND_IN = re.compile(rf"{REDACTED}_[a-z0-9]*_")


class Secrets:
    """The secrets of one visit. Each but a password has a stand-in of its own, so that a link with it still works."""

    def __init__(self, source: Source) -> None:
        self._address = Address.parse(source.url)
        # Where the secrets may go.
        self._origins = [self._address]
        # By value, each with its stand-in.
        self._keys: dict[str, tuple[Parameter, str]] = {}
        self._values_by_stand_in: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None
        if source.sign_in:
            self._origins.append(Address.parse(source.sign_in.url))
            self._add(Parameter(_PASSWORD, source.sign_in.password), REDACTED)
        credentials = self._address.credentials
        if credentials:
            self._add(Parameter(_PASSWORD, credentials[1].decode(errors="replace")), REDACTED)
            self._add(Parameter(_PASSWORD, b64encode(b":".join(credentials)).decode()), REDACTED)
        for name, value in source.request.secret_headers.items():
            for key_name, key in _keys_in_header(name, value):
                self._add_named(key_name, key)
        body = source.request.json
        self.note_fields(body.items() if isinstance(body, dict) else source.request.form or [])
        self._given = self._pattern_of_all()

    def note_fields(self, fields: Iterable[tuple[str, object]]) -> None:
        """Add the values whose names say that they are keys."""
        for name, value in fields:
            if isinstance(value, str) and Parameter(name, value).has_key_name:
                self._add_named(name, value)

    def note_cookies(self, jar: CookieJar) -> None:
        """Add the cookies that hold a session. Others may hold the id of the record that was last looked at."""
        for cookie in jar:
            is_hidden_from_scripts = any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly")))
            value = unquote(cookie.value or "").strip('"')
            if _SESSION_COOKIE.search(cookie.name) or (is_hidden_from_scripts and Parameter("", value).is_key):
                self._add_named(cookie.name, value)

    def hidden_in(self, fetched: _Answer) -> _Answer:
        if not self._keys:
            return fetched
        return replace(
            fetched,
            url=self.hide(fetched.url),
            moved_to=self.hide(fetched.moved_to),
            data=self.hide_in_bytes(fetched.data),
            headers={name: self.hide(value) for name, value in fetched.headers.items()},
        )

    def hide(self, text: str) -> str:
        self._pattern = self._pattern or self._pattern_of_all()
        if self._pattern is None:
            return text
        stand_ins = [stand_in for _, stand_in in self._longest_first()]
        return self._pattern.sub(lambda found: stand_ins[(found.lastindex or 1) - 1], text)

    def hide_in_bytes(self, data: bytes) -> bytes:
        # As Latin-1, any bytes come back as they were.
        return self.hide(data.decode("latin-1")).encode("latin-1")

    def restored_in(self, url: str) -> str:
        """Put the secrets back into a link, if it leads to the source's own origin."""
        if REDACTED not in url or not self._address.may_share_secrets_with(Address.parse(url)):
            return url
        return _STAND_IN.sub(lambda found: quote(self._values_by_stand_in.get(found[0], found[0]), safe=""), url)

    def check_redirect(self, url: str) -> None:
        """Raise FetchError if a redirect would carry a given secret to another origin."""
        address = Address.parse(url)
        is_own = any(origin.may_share_secrets_with(address) for origin in self._origins)
        if self._given and not is_own and self._given.search(address.target):
            message = f"{self._address.name} redirects to {address.origin} with a password or key, which is refused."
            raise FetchError("redirects", message)

    def _add_named(self, name: str, value: str) -> None:
        key = Parameter("key", value)
        if key.is_distinctive and value not in self._address.url:
            stand_in = f"{REDACTED}_{re.sub('[^a-z0-9]', '', name.lower())}_"
            self._values_by_stand_in[stand_in] = value
            self._add(key, stand_in)

    def _add(self, key: Parameter, stand_in: str) -> None:
        if key.value and key.value not in self._keys:
            self._keys[key.value] = (key, stand_in)
            self._pattern = None

    def _longest_first(self) -> list[tuple[Parameter, str]]:
        return [self._keys[value] for value in sorted(self._keys, key=len, reverse=True)]

    def _pattern_of_all(self) -> re.Pattern[str] | None:
        if not self._keys:
            return None
        # An empty group after each tells which was found, and leaves the search its quick start.
        return re.compile("|".join(f"{key_pattern(key)}()" for key, _ in self._longest_first()))


def _keys_in_header(name: str, value: str) -> Iterator[tuple[str, str]]:
    if _DESCRIBING_HEADER.fullmatch(name):
        return
    pairs = [(name, _SCHEME.sub("", value, count=1))]
    if name.lower() == "cookie":
        cookies = (pair.strip().partition("=") for pair in value.split(";"))
        pairs = [(cookie, unquote(content).strip('"')) for cookie, _, content in cookies]
    for key_name, key in pairs:
        parameter = Parameter(key_name, key)
        # Such as "X-Venue: old-tram-shed", which the records may well say too.
        is_ordinary = parameter.is_made_of_words or parameter.is_plainly_ordinary or parameter.is_address
        if parameter.is_key or _SESSION_COOKIE.search(key_name) or not is_ordinary:
            yield key_name, key
