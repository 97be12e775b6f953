"""One visit to a source. A preview, a test run and a run each open one, and fetch all their pages through it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple, Self

from crawlers.sources.address import with_credentials_of
from crawlers.sources.fetcher import Fetched, Fetcher
from crawlers.sources.source import Source

# Entered for as long as a session waits for the network, so that its owner can let go of what others need.
Waiting = Callable[[], AbstractContextManager[object]]


class Validators(NamedTuple):
    """What lets a server answer that a document has not changed, and the address that gave it."""

    etag: str = ""
    last_modified: str = ""
    validators_from: str = ""

    @classmethod
    def of(cls, fetched: Fetched) -> "Validators":
        if not (fetched.etag or fetched.last_modified):
            return cls()
        return cls(fetched.etag, fetched.last_modified, fetched.url)


NO_VALIDATORS = Validators()


class Session:
    """Asks for a source's pages as the source says. Its secrets go to its own origin, and to no other."""

    def __init__(self, source: Source, fetcher: Fetcher, timezone: str = "UTC", waiting: Waiting = nullcontext) -> None:
        self.source = source
        self.timezone = timezone
        self._fetcher = fetcher
        self._waiting = waiting

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def fetch_source(self, validators: Validators = NO_VALIDATORS, address: str = "") -> Fetched:
        """Fetch the list's first page, or raise FetchError. `address` is where it has moved to, if anywhere."""
        return self.fetch(address or self.source.url, validators)

    def fetch(self, url: str, validators: Validators = NO_VALIDATORS) -> Fetched:
        """Fetch a further page, such as a record's own, or raise FetchError."""
        with self._waiting():
            return self._fetcher.fetch(self._with_credentials(url), **validators._asdict())

    def close(self) -> None:
        """End the visit. The fetcher stays open, since others share it."""

    def _with_credentials(self, url: str) -> str:
        if self.source.url == self.source.shown_url:
            return url
        return with_credentials_of(url, self.source.url)
