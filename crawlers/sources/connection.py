"""Connections for requests that obey the guard and the deadline."""

import socket
import ssl
import sys
from functools import cache, partial
from http import HTTPStatus
from typing import Any

from requests.utils import DEFAULT_CA_BUNDLE_PATH
from urllib3 import HTTPConnectionPool, HTTPResponse, HTTPSConnectionPool, PoolManager
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import create_urllib3_context

from crawlers.sources import errors
from crawlers.sources.address import Address
from crawlers.sources.deadline import DeadlineResponse
from crawlers.sources.route import Route

_HOSTS_KEPT_OPEN = 32
_CONNECTIONS_KEPT_OPEN_PER_HOST = 16


class StaleConnectionError(Exception):
    """The server closed a kept connection just as it was used again. Asking once more is safe."""


@cache
def tls_context() -> ssl.SSLContext:
    """Return the TLS settings. They are made once, because reading the certificates costs far more than a fetch."""
    if sys.platform in ("darwin", "win32"):
        # Only the system can ask the Keychain, or fetch a missing authority as Windows does. On Linux, truststore would
        # read the same files as OpenSSL, but again for each connection.
        import truststore

        context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        context = create_urllib3_context()
    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
    # An organisation's own authority is among the system's certificates.
    context.load_default_certs()
    return context


def guarded_pools(route: Route) -> PoolManager:
    """Make the connection pools. They are used without a Session, so no .netrc or proxy variable applies."""
    pools = PoolManager(_HOSTS_KEPT_OPEN, maxsize=_CONNECTIONS_KEPT_OPEN_PER_HOST)
    # A pool hands the arguments that it does not know to its connections.
    pools.pool_classes_by_scheme = {
        "http": partial(_GuardedPool, route=route),  # type: ignore[dict-item]
        "https": partial(_GuardedTlsPool, route=route, ssl_context=tls_context(), cert_reqs="CERT_REQUIRED"),  # type: ignore[dict-item]
    }
    return pools


class _GuardedConnection(HTTPConnection):
    def __init__(self, *args: Any, route: Route, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._route = route
        self._is_plain_http = not isinstance(self, HTTPSConnection)
        # A proxy passes plain requests on one by one. For the others it is only a tunnel.
        self._forwarder = route.proxy if self._is_plain_http else None
        self._has_answered = False
        self.response_class = partial(DeadlineResponse, longest_silence=route.limits.longest_silence)  # type: ignore[assignment]

    def _new_conn(self) -> socket.socket:
        self._has_answered = False
        return self._route.connect(self._dns_host, self.port, self._is_plain_http)

    def putrequest(self, method: str, url: str, *args: Any, **kwargs: Any) -> None:
        if self._forwarder is None:
            super().putrequest(method, url, *args, **kwargs)
            return
        super().putrequest(method, Address("http", self.host, self.port, url).url, *args, **kwargs)
        for name, value in self._forwarder.headers.items():
            self.putheader(name, value)

    def getresponse(self) -> HTTPResponse:  # type: ignore[override]
        try:
            response = super().getresponse()
        except ConnectionError as error:
            if self._has_answered:
                raise StaleConnectionError from error
            raise
        self._has_answered = True
        if self._forwarder and _is_from_proxy(response):
            response.close()
            raise errors.proxy_failure(response.status, self._forwarder.address.host, self.host)
        return response


def _is_from_proxy(response: HTTPResponse) -> bool:
    """Tell a proxy's own refusal from one of the site's that it passes on."""
    if response.status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return True
    headers = response.headers
    names_own_error = "X-Squid-Error" in headers or "error=" in headers.get("Proxy-Status", "")
    return response.status >= HTTPStatus.BAD_REQUEST and (names_own_error or "tinyproxy" in headers.get("Server", ""))


class _GuardedTlsConnection(_GuardedConnection, HTTPSConnection):
    pass


class _GuardedPool(HTTPConnectionPool):
    ConnectionCls = _GuardedConnection


class _GuardedTlsPool(HTTPSConnectionPool):
    ConnectionCls = _GuardedTlsConnection
