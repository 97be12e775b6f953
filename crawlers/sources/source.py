"""A source: its address, and all else that it takes to get its list."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self

from crawlers.serialization import from_data, to_data
from crawlers.sources import dates
from crawlers.sources.address import may_share_secrets, without_credentials
from crawlers.sources.request import PLAIN_REQUEST, SourceRequest
from crawlers.sources.robots_exception import RobotsException
from crawlers.sources.sign_in.account import SignIn
from crawlers.sources.steps import Step


@dataclass(frozen=True, slots=True)
class Source:
    # With the user name and password, if it has them.
    url: str = field(repr=False)
    request: SourceRequest = PLAIN_REQUEST
    # How many months are read, from this one on, if the address or the request has dates.
    months: int = 1
    sign_in: SignIn | None = None
    robots_exception: RobotsException | None = None
    # Whether its pages are rendered in a browser. None leaves that to the page.
    browser: bool | None = None
    # What is done on the list's first page before it is read. That takes a browser.
    steps: tuple[Step, ...] = ()

    @property
    def shown_url(self) -> str:
        """The address as it may be shown and exported."""
        return without_credentials(self.url)

    @property
    def has_secrets(self) -> bool:
        """Whether it is read with a password or a key, apart from any among the address's parameters."""
        return (
            bool(self.sign_in or self.request.secret_headers or self.request.secret_fields)
            or self.url != self.shown_url
        )

    @property
    def has_dates(self) -> bool:
        is_in_steps = any(dates.has_dates(step.text) for step in self.steps)
        return dates.has_dates(self.url) or self.request.has_dates or is_in_steps

    def on(self, day: date) -> Self:
        """Return the source as it is asked for on that day."""
        if not self.has_dates:
            return self
        steps = tuple(replace(step, text=dates.with_date(step.text, day)) for step in self.steps)
        return replace(self, url=dates.escaped_with_date(self.url, day), request=self.request.on(day), steps=steps)

    def at(self, url: str) -> Self:
        """Return the source at another address. Its secrets stay behind if that is at another origin."""
        if url == self.url:
            return self
        moved = replace(self, url=url, robots_exception=None)
        if may_share_secrets(self.url, url):
            return moved
        if self.sign_in and not self.sign_in.may_be_sent_to(url):
            moved = replace(moved, sign_in=None)
        public = self.request.public_headers
        headers = tuple((name, public.get(name, "")) for name, _ in self.request.headers)
        return replace(moved, request=replace(self.request.without_secret_fields(), headers=headers, form_page=""))

    @property
    def may_be_excepted(self) -> bool:
        """Whether it is one public address, which is all that an exception to robots.txt can cover."""
        return not self.has_secrets and self.request.method == "GET" and not (self.has_dates or self.steps)

    @property
    def excepted_url(self) -> str:
        """The address that is asked for even if robots.txt forbids it. Blank if there is none."""
        if self.robots_exception and self.robots_exception.url == self.url and self.may_be_excepted:
            return self.url
        return ""

    def stored_access(self) -> dict[str, Any]:
        """Give all that is not as for a plain address, in the form that is stored beside the address."""
        plain = to_data(Source(self.url))
        return {name: value for name, value in to_data(self).items() if value != plain[name]}

    @classmethod
    def from_stored(cls, url: str, access: dict[str, Any]) -> Self:
        source: Self = from_data(cls, access | {"url": url})
        return source
