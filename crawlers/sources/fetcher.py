"""A whole fetch: for each redirect it checks robots.txt, waits for the host's delay and sends a request."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from http.cookiejar import CookieJar
from itertools import takewhile

from crawlers.fetching import Limits
from crawlers.formats import Document, is_bot_wall, read
from crawlers.formats.links import route_of
from crawlers.formats.raw import RawDocument
from crawlers.sources import errors
from crawlers.sources.address import Address
from crawlers.sources.connection import StaleConnectionError
from crawlers.sources.deadline import TimeBudget
from crawlers.sources.guard import Guard
from crawlers.sources.headers import new_cookie_jar
from crawlers.sources.politeness import MAX_ROBOTS_BYTES, HostQueue, HostStore, RobotsCache, requested_pause
from crawlers.sources.route import Proxy, Route
from crawlers.sources.transport import PLAIN_GET, Payload, Request, Response, Transport

# By these, the services that guard sites say that the answer is theirs.
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "x-dd-b")


@dataclass(frozen=True, slots=True)
class Fetched:
    """A whole document, or word that it has not changed."""

    # After redirects, and without a user name or password, since links are resolved against it.
    url: str
    data: bytes = field(repr=False)
    content_type: str | None
    etag: str = ""
    last_modified: str = ""
    # The source answered 304, and `data` is empty.
    unchanged: bool = False
    fetched_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    # Where the address has moved for good, without a user name or password. Blank if it has not.
    moved_to: str = ""
    status: int = HTTPStatus.OK
    # By their names in lower case, without cookies. A stored capture has none.
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    def read(self) -> Document:
        """Read it in whichever format it has, or raise UnreadableDocument."""
        return read(self.data, self.url, self.content_type, self.fetched_at)

    def as_raw(self) -> RawDocument:
        """Give it as the reader of one format takes it."""
        return RawDocument(self.data, self.url, self.content_type, self.fetched_at)


class RefusalError(errors.FetchError):
    """The site answered, but with no document."""

    def __init__(self, error: errors.FetchError, answer: Fetched, is_bot_wall: bool = False) -> None:
        super().__init__(error.kind, error.message)
        self.args = (error, answer, is_bot_wall)
        # It has data only if that is a web page, such as a sign-in form.
        self.answer = answer
        self.is_bot_wall = is_bot_wall


def is_absent(error: Exception) -> bool:
    """Tell whether the site says that it has nothing there, as it may for a month without records."""
    if not isinstance(error, RefusalError):
        return False
    return error.kind == "not_found" or error.answer.status == HTTPStatus.NO_CONTENT


class Fetcher:
    """Fetches politely and within limits. Share one between threads: it holds the queues and open connections."""

    def __init__(
        self,
        hosts: HostStore,
        private_hosts: Sequence[str] = (),
        host_delay: float = 1.0,
        limits: Limits = Limits(),  # noqa: B008 (frozen)
        sleep: Callable[[float], None] = time.sleep,
        proxy: Proxy | None = None,
    ) -> None:
        """Make a fetcher. `sleep` passes the time of a host's delay, and may raise to give the fetch up."""
        self._hosts = hosts
        self._host_delay = host_delay
        self._limits = limits
        self._robots = RobotsCache(hosts)
        self._queue = HostQueue(hosts, limits, sleep)
        self.route = Route(Guard(private_hosts), proxy, limits)
        self._transport = Transport(self.route)

    def fetch(
        self,
        url: str,
        *,
        payload: Payload = PLAIN_GET,
        cookies: CookieJar | None = None,
        robots_exception: str = "",
        obeys_robots: bool = True,
        etag: str = "",
        last_modified: str = "",
        validators_from: str = "",
        max_bytes: int | None = None,
        on_redirect: Callable[[str], None] | None = None,
    ) -> Fetched:
        """Fetch the whole document at `url`, or word that it still matches the validators, or raise FetchError.

        The `payload` goes only to the origin of `url`. `cookies` is a jar from `new_cookie_jar`, for cookies that are
        to outlast this fetch. `robots_exception` is the one address that is asked for even if robots.txt forbids it.

        `validators_from` is the `Fetched.url` that came with the validators, by default `url`. They are sent to that
        address alone, wherever it stands in a chain of redirects.

        `on_redirect` is told each further address before it is asked for, and may raise to give the fetch up.
        """
        address = Address.parse(url)
        headers = {"If-None-Match": etag, "If-Modified-Since": last_modified}
        validators = {name: value for name, value in headers.items() if value}
        validated = Address.parse(validators_from) if validators_from else address
        jar = new_cookie_jar() if cookies is None else cookies
        request = Request(address, max_bytes or self._limits.max_bytes, {validated.url: validators}, jar, payload)
        budget = TimeBudget(self._limits.total_time)
        ask = partial(self._ask_if_allowed, budget=budget, robots_exception=robots_exception)
        if not obeys_robots:
            ask = partial(self._ask, delay=self._host_delay, budget=budget)
        return _result(self._follow_redirects(request, ask, on_redirect), route_of(url))

    def exchange(
        self,
        url: str,
        *,
        payload: Payload = PLAIN_GET,
        max_bytes: int | None = None,
        obeys_robots: bool = True,
        waits: bool = True,
    ) -> Response:
        """Send one request and return the answer with its body, whatever its status. No redirect is followed.

        The guard and the limits always hold. Without `waits`, the host's delay is neither awaited nor started again.
        """
        address = Address.parse(url)
        limit = max_bytes or self._limits.max_bytes
        request = Request(address, limit, {}, new_cookie_jar(), payload, reads_any_body=True)
        budget = TimeBudget(self._limits.total_time)
        delay = self._delay_if_allowed(address, budget) if obeys_robots else self._host_delay
        response = self._send(request, delay if waits else None, budget)
        self._note_pause(response)
        if len(response.body or b"") > request.max_bytes:
            raise errors.too_large(address.name, request.max_bytes)
        return response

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
        responses: list[Response] = []
        for _ in range(self._limits.max_redirects + 1):
            try:
                response = ask(request)
            except errors.FetchError as error:
                if error.kind != "robots" or not responses:
                    raise
                # Sites send visitors to their sign-in page, which they also keep crawlers from.
                redirect = Fetched(request.address.url, b"", None, status=HTTPStatus.FOUND)
                refusal = errors.disallowed_target(first.address.name, request.address.name)
                raise RefusalError(refusal, redirect) from None
            responses.append(response)
            if not response.location:
                return responses
            request = first.redirected_by(response)
            if on_redirect:
                on_redirect(request.address.url)
        raise errors.too_many_redirects(first.address.name, self._limits.max_redirects)

    def _ask_if_allowed(self, request: Request, budget: TimeBudget, robots_exception: str) -> Response:
        return self._ask(request, self._delay_if_allowed(request.address, budget, robots_exception), budget)

    def _delay_if_allowed(self, address: Address, budget: TimeBudget, robots_exception: str = "") -> float:
        """Return the delay that the host is owed, or raise FetchError if its robots.txt forbids the address."""
        rules = self._robots.rules_for(address, partial(self._download_robots, budget=budget))
        if not rules.allows(address) and not _is_excepted(address, robots_exception):
            raise errors.disallowed(address.name)
        return max(self._host_delay, rules.crawl_delay)

    def _download_robots(self, address: Address, budget: TimeBudget) -> Response:
        ask = partial(self._ask, delay=self._host_delay, budget=budget)
        return self._follow_redirects(Request(address, MAX_ROBOTS_BYTES), ask)[-1]

    def _ask(self, request: Request, delay: float, budget: TimeBudget) -> Response:
        response = self._send(request, delay, budget)
        pause = self._note_pause(response)
        if pause is not None:
            raise errors.asked_to_wait(request.address.name, pause)
        return response

    def _send(self, request: Request, delay: float | None, budget: TimeBudget) -> Response:
        """Send the request when it is its turn, or at once if `delay` is None."""
        # Each repeat uses up a kept connection, and a new one is never stale, so this ends.
        while True:
            turn = nullcontext() if delay is None else self._queue.wait_for(request.address.host, delay)
            with suppress(StaleConnectionError), turn, budget.spending():
                return self._transport.send(request)

    def _note_pause(self, response: Response) -> float | None:
        pause = requested_pause(response)
        if pause is not None:
            self._hosts.postpone(response.request.address.host, pause)
        return pause


def _is_excepted(address: Address, robots_exception: str) -> bool:
    """Tell whether it is the excepted address, or the same one with encryption."""
    if not robots_exception:
        return False
    excepted = Address.parse(robots_exception)
    return excepted.target == address.target and excepted.may_share_secrets_with(address)


def _result(responses: Sequence[Response], route: str) -> Fetched:
    response = responses[-1]
    request = response.request
    unchanged = response.status == HTTPStatus.NOT_MODIFIED and bool(request.validators)
    if len(response.body or b"") > request.max_bytes:
        raise errors.too_large(request.address.name, request.max_bytes)
    # A 304 need not repeat the validators.
    still_valid = request.validators if unchanged else {}
    moved_to = _lasting_address(responses)
    fetched = Fetched(
        url=request.address.url + route,
        data=response.body or response.refusal,
        content_type=response.header("Content-Type") or None,
        etag=response.header("ETag") or still_valid.get("If-None-Match", ""),
        last_modified=response.header("Last-Modified") or still_valid.get("If-Modified-Since", ""),
        unchanged=unchanged,
        moved_to=moved_to and moved_to + route,
        status=response.status,
        headers={name.lower(): value for name, value in response.headers.itermerged() if name.lower() != "set-cookie"},
    )
    if response.body is None and not unchanged:
        raise _refusal(fetched, request.address.name)
    return fetched


def _refusal(answer: Fetched, name: str) -> RefusalError:
    is_challenge = any(header in answer.headers for header in _CHALLENGE_HEADERS)
    if is_challenge or (answer.data and is_bot_wall(answer.data.decode(errors="replace"))):
        return RefusalError(errors.bot_wall(answer.status, name), answer, is_bot_wall=True)
    return RefusalError(errors.status_failure(answer.status, name), answer)


def _lasting_address(responses: Sequence[Response]) -> str:
    """Return where the lasting redirects at the start of a chain lead, or "" if there are none."""
    addresses = [response.request.address for response in responses]
    moves = len(list(takewhile(lambda response: response.is_lasting_redirect, responses)))
    start = addresses[0]
    target = addresses[moves]
    # A site that sets a cookie and sends the visitor back has not moved, whatever status it uses.
    comes_back = any(address.url == start.url for address in addresses[moves:])
    loses_encryption = start.scheme == "https" and target.scheme == "http"
    # After a move, the headers would be sent to the new address.
    takes_secrets_along = bool(responses[0].request.payload.headers) and not start.may_share_secrets_with(target)
    if comes_back or loses_encryption or takes_secrets_along:
        return ""
    return target.url
