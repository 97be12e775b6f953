"""An account at a site: what a person gives to sign in, and what is remembered of it between visits."""

import time
from dataclasses import dataclass, field
from http.cookiejar import Cookie, CookieJar
from typing import Any, Protocol

from crawlers.fetching import DAY
from crawlers.sources.address import Address, clean_address, may_share_secrets
from crawlers.sources.errors import FetchError, duration_in_words

# Sites lock an account after a few wrong passwords, so only this many tries follow each other at once.
QUICK_TRIES = 2
FIRST_WAIT = 60 * 60
LONGEST_CREDENTIAL = 1000


@dataclass(frozen=True, slots=True)
class SignIn:
    # Of the page with the form. The password goes to this address's origin.
    url: str
    # Blank where a site asks only for a password.
    name: str = field(repr=False)
    password: str = field(repr=False)
    # The one other origin to which the form may send it, if the person has allowed that.
    sent_to: str = ""

    @property
    def site(self) -> str:
        return Address.parse(self.url).name

    def may_be_sent_to(self, url: str) -> bool:
        try:
            return any(may_share_secrets(allowed, url) for allowed in (self.url, self.sent_to) if allowed)
        except FetchError:
            return False

    def failure(self, cause: str) -> "SignInError":
        return SignInError("sign_in", f"Signing in to {self.site} failed: {cause}")


def origin_of(text: str) -> str:
    return text and Address.parse(clean_address(text)).origin


class SignInError(FetchError):
    """A sign-in that failed. Whatever the site shows without it is not the source."""


class SignInNeeded(SignInError):
    """A source for which no sign-in was given leads to a sign-in page."""

    def __init__(self, page: str, is_in_place: bool) -> None:
        self.page = page
        self.site = Address.parse(page).name
        # The form is at the source's own address, which may have a short list beside it after all.
        self.is_in_place = is_in_place
        super().__init__("sign_in", f"{self.site} shows this only after signing in; give a name and a password for it.")
        self.args = (page, is_in_place)


class SessionStore(Protocol):
    """Keeps sessions between visits. Both keys and values hold secrets."""

    def load(self, key: str) -> dict[str, Any]:
        """Return what was saved under the key, or an empty dictionary."""

    def save(self, key: str, value: dict[str, Any]) -> None: ...


class MemorySessionStore:
    """A SessionStore for one process."""

    def __init__(self) -> None:
        self._values: dict[str, dict[str, Any]] = {}

    def load(self, key: str) -> dict[str, Any]:
        return self._values.get(key, {})

    def save(self, key: str, value: dict[str, Any]) -> None:
        self._values[key] = value


@dataclass(frozen=True, slots=True)
class Failures:
    """The sign-ins that have failed in a row."""

    count: int = 0
    message: str = ""
    last_at: float = 0.0

    def after(self, error: FetchError) -> "Failures":
        return Failures(self.count + 1, error.message, time.time())

    def refuse_early_try(self) -> None:
        """Raise the last failure again until its wait is over. The wait doubles each time, up to a day."""
        if self.count < QUICK_TRIES:
            return
        wait = min(FIRST_WAIT << (self.count - QUICK_TRIES), DAY)
        left = self.last_at + wait - time.time()
        if left > 0:
            pause = f"the next try is in {duration_in_words(left)}, or once the password is typed again"
            raise SignInError("sign_in", f"{self.message} So that the account is not locked, {pause}.")


def stored_cookies(jar: CookieJar) -> list[dict[str, Any]]:
    """Give a jar's cookies as the arguments that make them again."""
    return [{name.lstrip("_"): value for name, value in vars(cookie).items()} for cookie in jar]


def restore_cookies(jar: CookieJar, stored: list[dict[str, Any]]) -> None:
    jar.clear()
    for arguments in stored:
        jar.set_cookie(Cookie(**arguments))
