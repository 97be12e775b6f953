"""Sends one request and reads its response."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from http import HTTPStatus

import requests
import urllib3
from requests.cookies import RequestsCookieJar, extract_cookies_to_jar
from requests.structures import CaseInsensitiveDict

from crawlers.fetching import Limits
from crawlers.sources.address import Address
from crawlers.sources.body import ACCEPT_ENCODING, DamagedBodyError, read_body
from crawlers.sources.connection import guarded_pools
from crawlers.sources.errors import network_failure
from crawlers.sources.guard import Guard
from crawlers.version import __version__

BOT_NAME = "Fieldmark"

_USUAL_HEADERS = {"User-Agent": f"{BOT_NAME}/{__version__}", "Accept": "*/*", "Accept-Encoding": ACCEPT_ENCODING}
_WITH_DOCUMENT = {HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION}
_REDIRECTS = {301, 302, 303, 307, 308}
_LASTING_REDIRECTS = {HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT}


@dataclass(frozen=True, slots=True)
class Request:
    address: Address
    max_bytes: int
    # Conditional headers, under the address that gave their values. Elsewhere they could match by chance.
    validators_by_url: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Some sites set a cookie and redirect until it comes back. The jar lasts for one chain of redirects.
    cookies: RequestsCookieJar = field(default_factory=RequestsCookieJar)

    @property
    def validators(self) -> Mapping[str, str]:
        return self.validators_by_url.get(self.address.url, {})

    def redirected_to(self, address: Address) -> "Request":
        return replace(self, address=address.with_credentials_of(self.address))


@dataclass(frozen=True, slots=True)
class Response:
    request: Request
    status: int
    headers: urllib3.HTTPHeaderDict
    # None unless the status promises a whole document: other bodies are never read.
    body: bytes | None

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
        return self.status in _LASTING_REDIRECTS


class Transport:
    def __init__(self, guard: Guard, limits: Limits) -> None:
        self._pools = guarded_pools(guard, limits)
        self._limits = limits

    def send(self, request: Request) -> Response:
        try:
            return self._exchange(request)
        except (OSError, urllib3.exceptions.HTTPError, DamagedBodyError) as error:
            raise network_failure(error, request.address.name) from error

    def close(self) -> None:
        self._pools.clear()

    def _exchange(self, request: Request) -> Response:
        prepared = _prepare(request)
        address = request.address
        # Straight to urllib3, because sending through requests takes as long as the rest of a quick fetch.
        pool = self._pools.connection_from_host(address.name, address.port, address.scheme)
        response = pool.urlopen(
            "GET",
            address.target,
            headers=prepared.headers,
            retries=False,
            redirect=False,
            assert_same_host=False,
            timeout=self._limits.longest_silence,
            preload_content=False,
            decode_content=False,
        )
        try:
            if response.status in _REDIRECTS:
                extract_cookies_to_jar(request.cookies, prepared, response)  # type: ignore[no-untyped-call]
            body = None
            if response.status in _WITH_DOCUMENT:
                body = read_body(response, request.max_bytes)
            elif response.length_remaining == 0 and not response.chunked:
                # Reading the nothing that follows a 304 frees the connection for the next request.
                response.drain_conn()
            return Response(request, response.status, response.headers, body)
        finally:
            response.close()
            response.release_conn()


def _prepare(request: Request) -> requests.PreparedRequest:
    prepared = requests.PreparedRequest()
    # The address was put into the form that is sent when it was parsed.
    prepared.url = request.address.url
    prepared.headers = CaseInsensitiveDict({**_USUAL_HEADERS, **request.validators})
    credentials = request.address.credentials
    if credentials:
        prepared.prepare_auth(credentials)
    if request.cookies:
        prepared.prepare_cookies(request.cookies)
    return prepared
