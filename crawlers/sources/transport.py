"""Sends one request and reads its response."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from http.cookiejar import CookieJar

import requests
import urllib3
from requests.auth import HTTPBasicAuth
from requests.cookies import extract_cookies_to_jar, get_cookie_header
from requests.structures import CaseInsensitiveDict

from crawlers.sources.address import Address
from crawlers.sources.body import ACCEPT_ENCODING, DamagedBodyError, read_body
from crawlers.sources.connection import guarded_pools
from crawlers.sources.errors import FetchError, form_sent_elsewhere, network_failure
from crawlers.sources.headers import is_token, merged_cookies, new_cookie_jar, sendable_headers
from crawlers.sources.route import Route
from crawlers.version import __version__

BOT_NAME = "Fieldmark"
USER_AGENT = f"{BOT_NAME}/{__version__}"

_USUAL_HEADERS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": ACCEPT_ENCODING}
_WITH_DOCUMENT = {HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION}
_REDIRECTS = {301, 302, 303, 307, 308}
_REDIRECTS_WITH_SAME_METHOD = {HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT}
_LASTING_REDIRECTS = {HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT}
# The statuses with which a sign-in form or a check against robots may come.
_REFUSALS = {202, 400, 401, 403, 405, 422, 503}
_MOST_REFUSAL_BYTES = 500_000
_NETWORK_ERRORS = (OSError, urllib3.exceptions.HTTPError, DamagedBodyError)


@dataclass(frozen=True, slots=True)
class Payload:
    """What is sent to an address. The body's type is among the headers."""

    method: str = "GET"
    body: bytes | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    def as_get(self) -> "Payload":
        """Return the same headers, without the body and those that describe it."""
        headers = {name: value for name, value in self.headers.items() if not name.lower().startswith("content-")}
        return Payload(headers=headers)


PLAIN_GET = Payload()


@dataclass(frozen=True, slots=True)
class Request:
    address: Address
    max_bytes: int
    # Conditional headers, under the address that gave their values. Elsewhere they could match by chance.
    validators_by_url: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Some sites set a cookie and redirect until it comes back, so even a single fetch has a jar.
    cookies: CookieJar = field(default_factory=new_cookie_jar, repr=False)
    payload: Payload = PLAIN_GET
    # Otherwise a body is read only if the status promises a document.
    reads_any_body: bool = False

    @property
    def validators(self) -> Mapping[str, str]:
        if self.payload.method != "GET":
            return {}
        return self.validators_by_url.get(self.address.url, {})

    def redirected_by(self, response: "Response") -> "Request":
        """Return the next request in the chain that this one started. Its headers and body stay at its own origin."""
        previous = response.request
        address = previous.address.follow(response.location).with_credentials_of(self.address)
        is_repeated = response.keeps_method and previous.payload.method != "GET"
        if self.address.may_share_secrets_with(address):
            payload = previous.payload if is_repeated else self.payload.as_get()
        elif is_repeated:
            raise form_sent_elsewhere(self.address.host, address.origin)
        else:
            payload = PLAIN_GET
        return replace(self, address=address, payload=payload)

    def expects_document(self, status: int) -> bool:
        # Some frameworks answer every POST with "201 Created".
        return status in _WITH_DOCUMENT or (status == HTTPStatus.CREATED and self.payload.method == "POST")


@dataclass(frozen=True, slots=True)
class Response:
    request: Request
    status: int
    headers: urllib3.HTTPHeaderDict = field(repr=False)
    # Decompressed, or None if it was not read.
    body: bytes | None = field(repr=False)
    # The start of the web page that came in place of a document.
    refusal: bytes = field(default=b"", repr=False)

    def header(self, name: str) -> str:
        """Return the first value, since servers behind a proxy often send a header twice."""
        return next(iter(self.headers.getlist(name)), "")

    @property
    def location(self) -> str:
        if self.status not in _REDIRECTS:
            return ""
        return self.header("Location")

    @property
    def is_lasting_redirect(self) -> bool:
        return self.status in _LASTING_REDIRECTS and self.keeps_method

    @property
    def keeps_method(self) -> bool:
        """Whether a browser would follow this redirect with the same method and body."""
        method = self.request.payload.method
        if method == "GET" or self.status in _REDIRECTS_WITH_SAME_METHOD:
            return True
        return method != "POST" and self.status != HTTPStatus.SEE_OTHER


class Transport:
    def __init__(self, route: Route) -> None:
        self._pools = guarded_pools(route)
        self._limits = route.limits

    def send(self, request: Request) -> Response:
        try:
            return self._exchange(request)
        except _NETWORK_ERRORS as error:
            raise network_failure(error, request.address.name) from error

    def close(self) -> None:
        self._pools.clear()

    def _exchange(self, request: Request) -> Response:
        prepared = _prepare(request)
        address = request.address
        # Straight to urllib3, because sending through requests takes as long as the rest of a quick fetch.
        pool = self._pools.connection_from_host(address.name, address.port, address.scheme)
        response = pool.urlopen(
            request.payload.method,
            address.target,
            body=request.payload.body,
            headers=prepared.headers,
            retries=False,
            redirect=False,
            assert_same_host=False,
            timeout=self._limits.longest_silence,
            preload_content=False,
            decode_content=False,
        )
        try:
            if "Set-Cookie" in response.headers:
                extract_cookies_to_jar(request.cookies, prepared, response)  # type: ignore[no-untyped-call]
            body = None
            refusal = b""
            is_empty = response.length_remaining == 0 and not response.chunked
            wants_body = not is_empty if request.reads_any_body else request.expects_document(response.status)
            if wants_body:
                body = read_body(response, request.max_bytes)
            elif is_empty:
                # Reading the nothing that follows a 304 frees the connection for the next request.
                response.drain_conn()
            elif response.status in _REFUSALS and "html" in response.headers.get("Content-Type", ""):
                with suppress(*_NETWORK_ERRORS):
                    refusal = read_body(response, _MOST_REFUSAL_BYTES)
            return Response(request, response.status, response.headers, body, refusal)
        finally:
            response.close()
            response.release_conn()


def _prepare(request: Request) -> requests.PreparedRequest:
    if not is_token(request.payload.method):
        raise FetchError("request", "A request's method is one word, such as GET or POST.")
    given = sendable_headers(request.payload.headers)
    prepared = requests.PreparedRequest()
    # The address was put into the form that is sent when it was parsed.
    prepared.url = request.address.url
    prepared.headers = CaseInsensitiveDict({**_USUAL_HEADERS, **given, **request.validators})
    credentials = request.address.credentials
    if credentials:
        # Not `prepare_auth`, which would also state the length of a body that it has not been given.
        HTTPBasicAuth(*credentials)(prepared)
    if request.cookies:
        _add_cookies(prepared, request.cookies)
    return prepared


def _add_cookies(prepared: requests.PreparedRequest, jar: CookieJar) -> None:
    # The jar adds nothing to a request that has cookies already.
    given = prepared.headers.pop("Cookie", "")
    from_site = get_cookie_header(jar, prepared)  # type: ignore[no-untyped-call]
    if given or from_site:
        prepared.headers["Cookie"] = merged_cookies(given, from_site or "")
