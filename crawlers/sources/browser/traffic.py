"""Answers the requests of one page. Chromium pauses each, every redirect included, and the fetcher makes it.

Playwright's own routing does not see redirects or prefetches, so this uses the DevTools protocol on the whole browser.
"""

import asyncio
import json
import re
import threading
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property
from http import HTTPStatus
from http.cookiejar import CookieJar
from typing import Any, NamedTuple, TypeVar

from w3lib.encoding import html_to_unicode

from crawlers.digests import digest
from crawlers.formats import UnreadableDocument
from crawlers.formats.data.answers import refuse_error
from crawlers.sources.address import Address
from crawlers.sources.browser.cookies import without_foreign_cookies
from crawlers.sources.browser.rendered import BrowserSettings, DataExchange, RequestFailure
from crawlers.sources.errors import FetchError, status_failure
from crawlers.sources.fetcher import Fetched, Fetcher
from crawlers.sources.headers import merged_cookies, new_cookie_jar
from crawlers.sources.transport import Payload

_Result = TypeVar("_Result")

_DATA_KINDS = frozenset(("XHR", "Fetch"))
_CODE_KINDS = frozenset(("Script", "Stylesheet"))
# A worker's script is "Other". The rest, such as fonts, media, beacons and prefetches, adds nothing to a list.
_FETCHED_KINDS = _DATA_KINDS | _CODE_KINDS | {"Document", "Preflight", "Other"}
# The body is passed on whole and decompressed.
_DROPPED_HEADERS = frozenset(("content-encoding", "content-length", "transfer-encoding", "connection"))
# A picture that fails makes some pages put a stand-in's address in its place.
_BLANK_PICTURE = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
_MOST_AT_ONCE = 12
# A reply goes to Chromium as one message, which may have 100 MB.
_LARGEST_REPLY = 50_000_000
_PASSING_KINDS = frozenset(("busy", "connection", "damaged", "server", "timeout", "too_large"))
# A shorter answer is a signal, such as "nothing new", and no part of a list.
_LEAST_LIST_BYTES = 150
_LONGEST_ERROR_REPORT = 2000
_WHOLE_PAGE = re.compile(rb"<(?:!doctype )?html", re.IGNORECASE)
# WordPress and GraphQL have one address for everything, and name the purpose in the request.
_ACTION = re.compile(rb'(?:action|operationName)[="][":\s]*([\w-]{1,60})')
_KEY_LENGTH = 8
_MOST_SCRIPT_ERRORS = 20
_NUMBERS = re.compile(r"\d+")
# As in "co.uk" and "com.au".
_SECOND_LEVELS = frozenset(("ac", "co", "com", "edu", "go", "gob", "gouv", "gov", "ne", "net", "or", "org"))


class Reply(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes

    def header(self, name: str) -> str:
        return next((value for given, value in self.headers if given.lower() == name), "")


@dataclass(frozen=True, eq=False)
class BrowserRequest:
    kind: str
    address: Address
    payload: Payload
    is_of_main_frame: bool
    # Its place among the page's requests.
    number: int

    @property
    def is_page(self) -> bool:
        return self.kind == "Document" and self.is_of_main_frame

    @property
    def is_data(self) -> bool:
        return self.kind in _DATA_KINDS and self.payload.method != "OPTIONS"

    @cached_property
    def endpoint(self) -> str:
        """What the requests for the parts of one list have in common."""
        path, _, query = self.address.target.partition("?")
        actions = _ACTION.findall(query.encode() + b" " + (self.payload.body or b""))
        return self.address.host + _NUMBERS.sub("0", path) + b"".join(actions[:1]).decode()


@dataclass(slots=True)
class Network:
    """The way out for all pages of one visit."""

    fetcher: Fetcher
    # The source's address. Its user name, its password and these headers go to its origin, and to no other.
    source: Address
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: CookieJar = field(default_factory=new_cookie_jar, repr=False)
    # By origin: what the browser's local storage starts with.
    local_storage: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    # Chromium does not cache what it is handed, and every page of a site has the same scripts.
    _code: dict[str, Reply] = field(default_factory=dict, repr=False)

    def send(self, request: BrowserRequest, obeys_robots: bool = True) -> Reply:
        """Make one request, or raise FetchError. Like any browser's, a page's parts do not wait for the host."""
        url = request.address.url
        if request.kind in _CODE_KINDS and url in self._code:
            return self._code[url]
        response = self.fetcher.exchange(
            request.address.with_credentials_of(self.source).url_with_credentials,
            payload=replace(request.payload, headers=self._headers_for(request)),
            obeys_robots=obeys_robots and request.kind == "Document",
            waits=request.is_page,
            max_bytes=_LARGEST_REPLY,
        )
        reply = Reply(response.status, list(response.headers.iteritems()), response.body or b"")
        if request.kind in _CODE_KINDS and reply.status == HTTPStatus.OK and "?" not in url:
            self._code[url] = reply
        return reply

    def _headers_for(self, request: BrowserRequest) -> dict[str, str]:
        headers = {name.title(): value for name, value in request.payload.headers.items()}
        cookies = without_foreign_cookies(headers.pop("Cookie", ""), self.cookies, request.address)
        if self.source.may_share_secrets_with(request.address):
            given = {name.title(): value for name, value in self.headers.items()}
            cookies = merged_cookies(given.pop("Cookie", ""), cookies)
            if "Accept-Language" in given:
                headers.pop("Accept-Language", None)
            headers = given | headers
        if cookies:
            headers["Cookie"] = cookies
        return headers


class Traffic:
    """The requests of one page: what is under way, what data came, and what did not."""

    def __init__(self, network: Network, page: Fetched, main_frame: str, settings: BrowserSettings) -> None:
        self.pending: set[BrowserRequest] = set()
        self.exchanges: dict[BrowserRequest, DataExchange] = {}
        self.failures: dict[BrowserRequest, FetchError] = {}
        self.answered_endpoints: set[str] = set()
        # Those that have given enough data for some rows.
        self.data_endpoints: set[str] = set()
        self.reply_count = 0
        # Why the page cannot be read, whatever it goes on to show.
        self.fatal_error: FetchError | None = None
        self.address = Address.parse(page.url)
        # A sign-in sets these two. The check raises FetchError for a request that must not be made.
        self.obeys_robots = True
        self.check: Callable[[BrowserRequest], None] = lambda request: None
        self._network = network
        self._unsent_page: Fetched | None = page
        self._main_frame = main_frame
        self._settings = settings
        self._turns = asyncio.Semaphore(_MOST_AT_ONCE)
        self._request_count = 0
        self._byte_count = 0
        # What may have gone wrong although no request failed.
        self._doubts: dict[str, RequestFailure] = {}

    async def answer(self, paused: dict[str, Any]) -> Reply | None:
        """Give the reply to a paused request, or None if it is to fail."""
        if paused["resourceType"] == "Image":
            return Reply(HTTPStatus.OK, [("Content-Type", "image/gif")], _BLANK_PICTURE)
        request = self._read_request(paused)
        if request is None or self.fatal_error:
            return None
        if request.is_page and self._unsent_page:
            page = self._unsent_page
            self._unsent_page = None
            return Reply(HTTPStatus.OK, [("Content-Type", _html_type(page))], page.data)
        self._request_count += 1
        if self._request_count > self._settings.max_requests:
            self._give_up(f"makes more than {self._settings.max_requests} requests")
            return None
        self.pending.add(request)
        try:
            self.check(request)
            async with self._turns:
                reply = await in_thread(lambda: self._network.send(request, self.obeys_robots))
        except FetchError as error:
            self._note_failure(request, error)
            return None
        finally:
            self.pending.discard(request)
            self.reply_count += 1
        self._note_reply(request, reply)
        return reply

    def missing(self) -> dict[str, RequestFailure]:
        """Give what has failed or is still unanswered."""
        failures = {}
        hosts_with_data = {request.address.host for request in self.exchanges}
        unanswered = {request: unfinished(request.address.name) for request in self.pending}
        for request, error in (unanswered | self.failures).items():
            is_own = self.is_own_site(request.address) or request.address.host in hosts_with_data
            is_passing = error.kind in _PASSING_KINDS
            is_missing_part = is_passing and request in self.failures and request.endpoint in self.data_endpoints
            failures[_key_of(request.endpoint)] = RequestFailure(error, is_own, is_passing, is_missing_part)
        return failures | self._doubts

    def note_script_error(self, message: str) -> None:
        """A script that stops may leave its list half drawn."""
        error = FetchError("script", f"A script of {self.address.name} stopped on an error; try again later.")
        if len(self._doubts) < _MOST_SCRIPT_ERRORS:
            self._doubts[_key_of(_NUMBERS.sub("0", message))] = RequestFailure(error, is_passing=False)

    def is_own_site(self, address: Address) -> bool:
        return site_of(address) == site_of(self.address)

    def _read_request(self, paused: dict[str, Any]) -> BrowserRequest | None:
        """Return None for a request that is not made."""
        described = paused["request"]
        try:
            address = Address.parse(described["url"])
        except FetchError:
            return None
        pieces = [b64decode(entry.get("bytes", "")) for entry in described.get("postDataEntries", [])]
        payload = Payload(described["method"], b"".join(pieces) or None, described["headers"])
        is_of_main_frame = paused.get("frameId") == self._main_frame
        request = BrowserRequest(paused["resourceType"], address, payload, is_of_main_frame, self._request_count)
        is_foreign_frame = request.kind == "Document" and not is_of_main_frame and not self.is_own_site(address)
        is_endless = payload.headers.get("Accept") == "text/event-stream"
        is_prefetch = "prefetch" in payload.headers.get("Sec-Purpose", "")
        if request.kind not in _FETCHED_KINDS or is_foreign_frame or is_endless or is_prefetch:
            return None
        return request

    def _note_reply(self, request: BrowserRequest, reply: Reply) -> None:
        self._byte_count += len(reply.body)
        if self._byte_count > self._settings.max_bytes:
            self._give_up(f"loads more than {self._settings.max_bytes / 1_000_000:g} MB")
        if reply.status >= HTTPStatus.BAD_REQUEST:
            self._note_failure(request, _refusal(reply.status, request.address.name))
            return
        self.answered_endpoints.add(request.endpoint)
        for failed in list(self.failures):
            is_repeat = failed.address == request.address and failed.payload.body == request.payload.body
            if is_repeat and failed.payload.method == request.payload.method:
                del self.failures[failed]
        if request.is_page:
            self.address = request.address
        elif request.is_data and reply.status < HTTPStatus.MULTIPLE_CHOICES:
            url = request.address.url
            self.exchanges[request] = DataExchange(url, request.payload, _as_fetched(url, reply))
            if stands_in_for_data(reply.body):
                error = FetchError("script", f"{request.address.name} gave an error instead of data; try again later.")
                is_own = self.is_own_site(request.address)
                self._doubts[_key_of(request.endpoint)] = RequestFailure(error, is_own, is_passing=False)
            if len(reply.body) >= _LEAST_LIST_BYTES:
                self.data_endpoints.add(request.endpoint)

    def _note_failure(self, request: BrowserRequest, error: FetchError) -> None:
        if request.is_page:
            self.fatal_error = error
        elif request.is_data or request.kind == "Script":
            self.failures[request] = error

    def _give_up(self, excess: str) -> None:
        message = f"The page at {self.address.name} {excess}; look for a simpler page or a feed."
        self.fatal_error = FetchError("too_large", message)


def fulfilment(reply: Reply) -> dict[str, Any]:
    """Put a reply into the form that the DevTools protocol takes."""
    kept = [(name, value) for name, value in reply.headers if name.lower() not in _DROPPED_HEADERS]
    headers = "\0".join(f"{name}: {value}" for name, value in kept)
    return {
        "responseCode": reply.status,
        # Chromium refuses a status that it has no phrase for.
        "responsePhrase": "OK" if reply.status == HTTPStatus.OK else "Status",
        "binaryResponseHeaders": b64encode(headers.encode("latin-1", "replace")).decode(),
        "body": b64encode(reply.body).decode(),
    }


async def in_thread(work: Callable[[], _Result]) -> _Result:
    """Unlike with `asyncio.to_thread`, nothing waits at the end for a connection that stays open."""
    future: Future[_Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def unfinished(name: str) -> FetchError:
    return FetchError("timeout", f"The page at {name} did not finish loading; try again later.")


def stands_in_for_data(body: bytes) -> bool:
    """Tell whether an answer is a whole page, broken JSON or a report of an error. Some scripts then show no rows."""
    text = body.strip()
    if not text.startswith((b"{", b"[")):
        return _WHOLE_PAGE.match(text) is not None
    if len(text) > _LONGEST_ERROR_REPORT:
        return not text.endswith((b"}", b"]"))
    try:
        refuse_error(json.loads(text), ())
    except (ValueError, RecursionError, UnreadableDocument):
        return True
    return False


def _key_of(text: str) -> str:
    """Keys are stored with the page, and a path may hold a secret."""
    return digest(text)[:_KEY_LENGTH]


def _refusal(status: int, name: str) -> FetchError:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return FetchError("busy", f"{name} asks Fieldmark to come back later (error 429).")
    return status_failure(status, name)


def _html_type(page: Fetched) -> str:
    """Servers label pages as anything, and Chromium would show the source of some and download others."""
    _, separator, parameters = (page.content_type or "").partition(";")
    if not parameters and html_to_unicode(None, page.data)[0] == "utf-8":
        return "text/html; charset=utf-8"
    return f"text/html{separator}{parameters}"


def _as_fetched(url: str, reply: Reply) -> Fetched:
    headers = {name.lower(): value for name, value in reply.headers if name.lower() != "set-cookie"}
    content_type = reply.header("content-type") or None
    return Fetched(url, reply.body, content_type, status=reply.status, headers=headers)


def site_of(address: Address) -> str:
    """Return the name that a site's hosts share, such as example.org for api.example.org."""
    labels = address.name.split(".")
    if labels[-1].isdigit():
        return address.name
    has_second_level = len(labels) > 2 and labels[-2] in _SECOND_LEVELS
    return ".".join(labels[-3:] if has_second_level else labels[-2:])
