"""One visit to a source. A preview, a test run and a run each open one, and fetch all their pages through it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Self

from crawlers.date_wording import month_in_words
from crawlers.sources.address import Address
from crawlers.sources.browser.rendered import BrowserSettings, Rendered, RowCounter, browser_language, is_renderable
from crawlers.sources.client import NO_VALIDATORS, SiteClient, Validators, Waiting
from crawlers.sources.dates import month_starts
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched, Fetcher, is_absent
from crawlers.sources.request import SourceRequest
from crawlers.sources.sign_in.account import MemorySessionStore, SessionStore
from crawlers.sources.source import Source
from crawlers.sources.steps import Picture
from crawlers.values.locales import load_time_zone

if TYPE_CHECKING:
    from crawlers.sources.browser.renderer import Action, Renderer
    from crawlers.sources.browser.stepping import Stepper


class Session:
    """Asks for a source's pages as the source says. Its secrets go to its own origin, and to no other."""

    def __init__(
        self,
        source: Source,
        fetcher: Fetcher,
        timezone: str = "UTC",
        waiting: Waiting = nullcontext,
        browser_settings: BrowserSettings = BrowserSettings(),  # noqa: B008 (frozen)
        store: SessionStore | None = None,
    ) -> None:
        """`store` keeps a sign-in for later visits."""
        self.timezone = timezone
        self._undated = source
        # A day of each month that is read, and of the one that is being read.
        self.months = self._months_from(datetime.now(UTC))
        self.month = self.months[0]
        # The crawler's, as in "nl", which a browser then prefers to the page's own.
        self.language = ""
        dated = [source.on(month) for month in self.months]
        self._client = SiteClient(source, dated, fetcher, waiting, store or MemorySessionStore(), self._render_afresh)
        self.cookies = self._client.cookies
        self._fetcher = fetcher
        self._waiting = waiting
        self._browser_settings = browser_settings
        self._renderer: Renderer | None = None
        self._count_rows: RowCounter | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *details: object) -> None:
        self.close()
        if error_type is None:
            self.require_signed_in()

    @property
    def source(self) -> Source:
        """The source with the dates of the month that is being read."""
        return self._client.source

    def fetch_source(self, validators: Validators = NO_VALIDATORS, address: str = "") -> Fetched:
        """Fetch the list's first page, or raise FetchError. `address` is where it has moved to, if anywhere.

        Of several months, it is the first that the site has.
        """
        if not self._undated.has_dates:
            return self.fetch_month(validators, address)
        for month in self.months:
            self.turn_to(month)
            try:
                return self.fetch_month(validators)
            except FetchError as error:
                if not is_absent(error):
                    raise
        site = Address.parse(self.source.url).name
        message = f"{site} has nothing at the address for {month_in_words(self.months[0])}; it may not be there yet."
        raise FetchError("not_found", message)

    def fetch_month(self, validators: Validators = NO_VALIDATORS, address: str = "") -> Fetched:
        """Fetch the first page of the month that is being read. A source without dates has only one."""
        fetched: Fetched
        if self.source.steps:
            stepper = self._stepper()
            rendered = self.render(self._page_for_steps(address), self._count_rows, stepper.take_steps)
            fetched = self._client.hidden_in(stepper.whole(rendered))
        else:
            fetched = self.fetch(address or self.source.url, validators, self.source.request)
        if self._undated.has_dates and fetched.moved_to:
            # That is where one date has gone, and says nothing of the next.
            return replace(fetched, moved_to="")
        return fetched

    def picture(self) -> Picture:
        """Show the source as its steps leave it, or raise FetchError."""
        stepper = self._stepper()
        self.render(self._page_for_steps(), lambda page: 1, stepper.take_picture)
        assert stepper.picture
        return stepper.picture

    def turn_to(self, month: date) -> None:
        self.month = month
        self._client.source = self._undated.on(month)

    def has_moved_on(self, since: datetime | None) -> bool:
        """Tell whether the source's dates were other ones at that moment."""
        if since is None or not self._undated.has_dates:
            return False
        return self._undated.on(self._months_from(since)[0]) != self._undated.on(self.months[0])

    def fetch(self, url: str, validators: Validators = NO_VALIDATORS, request: SourceRequest | None = None) -> Fetched:
        """Fetch a further page, such as a record's own, or raise FetchError. With no `request`, it is a link."""
        if not self.source.browser:
            return self.fetch_plainly(url, validators, request)
        served = self.fetch_plainly(url, request=request)
        if not is_renderable(served):
            return served
        return self.render(served, self._count_rows)

    def fetch_plainly(
        self, url: str, validators: Validators = NO_VALIDATORS, request: SourceRequest | None = None
    ) -> Fetched:
        """Fetch what the server gives, and run no script."""
        return self._client.fetch(url, validators, request)

    def fetch_asset(self, url: str) -> Fetched:
        """Fetch a picture, a font or a style sheet of one of the source's pages, or raise FetchError."""
        return self._client.fetch_asset(url)

    def require_signed_in(self) -> None:
        """Raise the failure of a sign-in during this visit. Whoever asked for that page may have gone on without it."""
        signed_in = self._client.signed_in
        if signed_in and signed_in.failure:
            raise signed_in.failure

    @contextmanager
    def expecting(self, count_rows: RowCounter | None) -> Iterator[None]:
        """Say what the pages that are fetched meanwhile are waited for, if they are rendered."""
        self._count_rows = count_rows
        try:
            yield
        finally:
            self._count_rows = None

    def render(self, served: Fetched, count_rows: RowCounter | None = None, act: "Action | None" = None) -> Rendered:
        """Run the scripts of a page that this session has fetched, or raise FetchError."""
        return self._client.render(served, lambda page: self._render(page, count_rows, act))

    def close(self) -> None:
        """End the visit. The fetcher stays open, since others share it."""
        self._close_browser()
        self._client.close()

    def _stepper(self) -> "Stepper":
        from crawlers.sources.browser.stepping import Stepper  # It loads Playwright.

        return Stepper(self.source.steps)

    def _page_for_steps(self, address: str = "") -> Fetched:
        served = self.fetch_plainly(address or self.source.url, request=self.source.request)
        if not is_renderable(served):
            raise FetchError("step", "Steps can only be taken on a web page, which the address does not give.")
        return served

    def _render(self, served: Fetched, count_rows: RowCounter | None, act: "Action | None") -> Rendered:
        # Playwright is slow to load, and most sources never need it.
        from crawlers.sources.browser.renderer import Renderer
        from crawlers.sources.browser.traffic import Network

        with self._waiting():
            if self._renderer is None:
                headers = self.source.request.secret_headers
                network = Network(self._fetcher, Address.parse(self.source.url), headers, self.cookies)
                if self._client.signed_in:
                    network.local_storage = self._client.signed_in.local_storage
                language = browser_language(self.language, served)
                self._renderer = Renderer(network, self._browser_settings, self.timezone, language)
            return self._renderer.render(served, count_rows, act)

    def _render_afresh(self, served: Fetched, act: "Action | None") -> Rendered:
        """Nothing of a session that has ended may be left in the browser."""
        self._close_browser()
        return self._render(served, lambda page: 1, act)

    def _close_browser(self) -> None:
        if self._renderer:
            self._renderer.close()
            self._renderer = None

    def _months_from(self, moment: datetime) -> list[date]:
        """Months that are asked for alike, as in an address with only a year, count once."""
        days: dict[Source, date] = {}
        for day in month_starts(moment.astimezone(load_time_zone(self.timezone)).date(), self._undated.months):
            days.setdefault(self._undated.on(day), day)
        return list(days.values())
