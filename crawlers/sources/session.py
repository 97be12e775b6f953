"""One visit to a source. A preview, a test run and a run each open one, and fetch all their pages through it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NamedTuple, Self
from urllib.parse import urldefrag

from crawlers.sources.address import Address, with_credentials_of
from crawlers.sources.browser.rendered import BrowserSettings, Rendered, RowCounter, is_renderable
from crawlers.sources.fetcher import Fetched, Fetcher
from crawlers.sources.headers import new_cookie_jar
from crawlers.sources.source import Source

if TYPE_CHECKING:
    from crawlers.sources.browser.renderer import Action, Renderer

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

    def __init__(
        self,
        source: Source,
        fetcher: Fetcher,
        timezone: str = "UTC",
        waiting: Waiting = nullcontext,
        browser_settings: BrowserSettings = BrowserSettings(),  # noqa: B008 (frozen)
    ) -> None:
        self.source = source
        self.timezone = timezone
        # The one that a browser says it prefers, as in "nl".
        self.language = ""
        self.cookies = new_cookie_jar()
        self._fetcher = fetcher
        self._waiting = waiting
        self._browser_settings = browser_settings
        self._renderer: Renderer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def fetch_source(self, validators: Validators = NO_VALIDATORS, address: str = "") -> Fetched:
        """Fetch the list's first page, or raise FetchError. `address` is where it has moved to, if anywhere."""
        return self.fetch(address or self.source.url, validators)

    def fetch(self, url: str, validators: Validators = NO_VALIDATORS) -> Fetched:
        """Fetch a further page, such as a record's own, or raise FetchError."""
        if not self.source.browser:
            return self.fetch_plainly(url, validators)
        served = self.fetch_plainly(url)
        if not is_renderable(served):
            return served
        return self.render(served, fragment=urldefrag(url).fragment)

    def fetch_plainly(self, url: str, validators: Validators = NO_VALIDATORS) -> Fetched:
        """Fetch what the server gives, and run no script."""
        with self._waiting():
            return self._fetcher.fetch(self._with_credentials(url), cookies=self.cookies, **validators._asdict())

    def render(
        self, served: Fetched, count_rows: RowCounter | None = None, act: "Action | None" = None, fragment: str = ""
    ) -> Rendered:
        """Run the scripts of a page that this session has fetched, or raise FetchError."""
        # Playwright is slow to load, and most sources never need it.
        from crawlers.sources.browser.renderer import Renderer
        from crawlers.sources.browser.traffic import Network

        with self._waiting():
            if self._renderer is None:
                network = Network(self._fetcher, Address.parse(self.source.url), {}, self.cookies)
                self._renderer = Renderer(network, self._browser_settings, self.timezone, self.language)
            return self._renderer.render(served, count_rows, act, fragment)

    def close(self) -> None:
        """End the visit. The fetcher stays open, since others share it."""
        if self._renderer:
            self._renderer.close()
            self._renderer = None

    def _with_credentials(self, url: str) -> str:
        if self.source.url == self.source.shown_url:
            return url
        return with_credentials_of(url, self.source.url)
