"""A whole fetch: for each redirect it checks robots.txt, waits for the host's delay and sends a request."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from itertools import takewhile

from crawlers.fetching import Limits
from crawlers.sources import errors
from crawlers.sources.address import Address
from crawlers.sources.connection import StaleConnectionError
from crawlers.sources.deadline import TimeBudget
from crawlers.sources.guard import Guard
from crawlers.sources.politeness import MAX_ROBOTS_BYTES, HostQueue, HostStore, RobotsCache, requested_pause
from crawlers.sources.transport import Request, Response, Transport


@dataclass(frozen=True, slots=True)
class Fetched:
    """A whole document, or word that it has not changed."""

    # After redirects, and without a user name or password, since links are resolved against it.
    url: str
    data: bytes = field(repr=False)
    content_type: str | None
    etag: str
    last_modified: str
    # The source answered 304, and `data` is empty.
    unchanged: bool
    fetched_at: datetime
    # Where the address has moved for good, without a user name or password. Blank if it has not.
    moved_to: str = ""


class Fetcher:
    """Fetches politely and within limits. Share one between threads: it holds the queues and open connections."""

    def __init__(
        self,
        hosts: HostStore,
        private_hosts: Sequence[str] = (),
        host_delay: float = 1.0,
        limits: Limits = Limits(),  # noqa: B008 (frozen)
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        """Make a fetcher. `sleep` passes the time of a host's delay, and may raise to give the fetch up."""
        self._hosts = hosts
        self._host_delay = host_delay
        self._limits = limits
        self._robots = RobotsCache(hosts)
        self._queue = HostQueue(hosts, limits, sleep)
        self._transport = Transport(Guard(private_hosts), limits)

    def fetch(
        self,
        url: str,
        *,
        etag: str = "",
        last_modified: str = "",
        validators_from: str = "",
        max_bytes: int | None = None,
        on_redirect: Callable[[str], None] | None = None,
    ) -> Fetched:
        """Fetch the whole document at `url`, or word that it still matches the validators, or raise FetchError.

        `validators_from` is the `Fetched.url` that came with the validators, by default `url`. They are sent to that
        address alone, wherever it stands in a chain of redirects.

        `on_redirect` is told each further address before it is asked for, and may raise to give the fetch up.
        """
        address = Address.parse(url)
        headers = {"If-None-Match": etag, "If-Modified-Since": last_modified}
        validators = {name: value for name, value in headers.items() if value}
        validated = Address.parse(validators_from) if validators_from else address
        request = Request(address, max_bytes or self._limits.max_bytes, {validated.url: validators})
        budget = TimeBudget(self._limits.total_time)
        return _result(self._follow_redirects(request, partial(self._ask_if_allowed, budget=budget), on_redirect))

    def sitemaps(self, url: str) -> list[str]:
        """Return the sitemaps that the robots.txt of this address's site names."""
        download = partial(self._download_robots, budget=TimeBudget(self._limits.total_time))
        return self._robots.rules_for(Address.parse(url), download).sitemaps

    def close(self) -> None:
        """Close the connections that were kept for reuse."""
        self._transport.close()

    def _follow_redirects(
        self, first: Request, ask: Callable[[Request], Response], on_redirect: Callable[[str], None] | None = None
    ) -> list[Response]:
        """Return every response on the way. The last is no redirect."""
        request = first
        responses = []
        for _ in range(self._limits.max_redirects + 1):
            response = ask(request)
            responses.append(response)
            if not response.location:
                return responses
            request = first.redirected_to(request.address.follow(response.location))
            if on_redirect:
                on_redirect(request.address.url)
        raise errors.too_many_redirects(first.address.name, self._limits.max_redirects)

    def _ask_if_allowed(self, request: Request, budget: TimeBudget) -> Response:
        rules = self._robots.rules_for(request.address, partial(self._download_robots, budget=budget))
        if not rules.allows(request.address):
            raise errors.disallowed(request.address.name)
        return self._ask(request, max(self._host_delay, rules.crawl_delay), budget)

    def _download_robots(self, address: Address, budget: TimeBudget) -> Response:
        ask = partial(self._ask, delay=self._host_delay, budget=budget)
        return self._follow_redirects(Request(address, MAX_ROBOTS_BYTES), ask)[-1]

    def _ask(self, request: Request, delay: float, budget: TimeBudget) -> Response:
        # Each repeat uses up a kept connection, and a new one is never stale, so this ends.
        while True:
            with suppress(StaleConnectionError), self._queue.wait_for(request.address.host, delay), budget.spending():
                return self._heed_pause(self._transport.send(request))

    def _heed_pause(self, response: Response) -> Response:
        pause = requested_pause(response)
        if pause is None:
            return response
        self._hosts.postpone(response.request.address.host, pause)
        raise errors.asked_to_wait(response.request.address.name, pause)


def _result(responses: Sequence[Response]) -> Fetched:
    response = responses[-1]
    request = response.request
    unchanged = response.status == HTTPStatus.NOT_MODIFIED and bool(request.validators)
    if response.body is None and not unchanged:
        raise errors.status_failure(response.status, request.address.name)
    data = response.body or b""
    if len(data) > request.max_bytes:
        raise errors.too_large(request.address.name, request.max_bytes)
    # A 304 need not repeat the validators.
    still_valid = request.validators if unchanged else {}
    return Fetched(
        url=request.address.url,
        data=data,
        content_type=response.header("Content-Type") or None,
        etag=response.header("ETag") or still_valid.get("If-None-Match", ""),
        last_modified=response.header("Last-Modified") or still_valid.get("If-Modified-Since", ""),
        unchanged=unchanged,
        fetched_at=datetime.now(UTC),
        moved_to=_lasting_address(responses),
    )


def _lasting_address(responses: Sequence[Response]) -> str:
    """Return where the lasting redirects at the start of a chain lead, or "" if there are none."""
    addresses = [response.request.address for response in responses]
    moves = len(list(takewhile(lambda response: response.is_lasting_redirect, responses)))
    start = addresses[0]
    target = addresses[moves]
    # A site that sets a cookie and sends the visitor back has not moved, whatever status it uses.
    comes_back = any(address.url == start.url for address in addresses[moves:])
    loses_encryption = start.scheme == "https" and target.scheme == "http"
    if comes_back or loses_encryption:
        return ""
    return target.url
