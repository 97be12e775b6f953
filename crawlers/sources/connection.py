"""Connections for requests that obey the guard and the deadline."""

import http.client
import io
import socket
import ssl
from functools import cache, partial
from typing import Any

from requests.utils import DEFAULT_CA_BUNDLE_PATH
from urllib3 import HTTPConnectionPool, HTTPResponse, HTTPSConnectionPool, PoolManager
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import create_urllib3_context

from crawlers.fetching import Limits
from crawlers.sources.deadline import within_deadline
from crawlers.sources.guard import Guard

_HOSTS_KEPT_OPEN = 32
_CONNECTIONS_KEPT_OPEN_PER_HOST = 16


class StaleConnectionError(Exception):
    """The server closed a kept connection just as it was used again. Asking once more is safe."""


@cache
def tls_context() -> ssl.SSLContext:
    """Return the TLS settings. They are made once, because reading the certificates costs far more than a fetch."""
    context = create_urllib3_context()
    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
    # An organisation's own authority is among the system's certificates.
    context.load_default_certs()
    return context


def guarded_pools(guard: Guard, limits: Limits) -> PoolManager:
    """Make the connection pools. They are used without a Session, so no .netrc, proxy or redirect applies."""
    pools = PoolManager(_HOSTS_KEPT_OPEN, maxsize=_CONNECTIONS_KEPT_OPEN_PER_HOST)
    # A pool hands the arguments that it does not know to its connections.
    pools.pool_classes_by_scheme = {
        "http": partial(_GuardedPool, guard=guard, limits=limits),  # type: ignore[dict-item]
        "https": partial(
            _GuardedTlsPool, guard=guard, limits=limits, ssl_context=tls_context(), cert_reqs="CERT_REQUIRED"
        ),  # type: ignore[dict-item]
    }
    return pools


class _DeadlineReader(io.RawIOBase):
    """A socket's bytes, each read bounded by the deadline."""

    def __init__(self, sock: socket.socket, longest_silence: float) -> None:
        self._sock = sock
        # Keeps the socket open when http.client closes it before the body is read.
        self._file = sock.makefile("rb", buffering=0)
        self._longest_silence = longest_silence
        self.ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._sock.settimeout(within_deadline(self._longest_silence))
        count = self._file.readinto(buffer)
        self.ended = count == 0
        return count

    def close(self) -> None:
        self._file.close()
        super().close()


class _DeadlineResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, longest_silence: float, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self._incoming = _DeadlineReader(sock, longest_silence)
        self.fp.close()
        self.fp = io.BufferedReader(self._incoming)

    def begin(self) -> None:
        super().begin()
        # http.client takes the end of the connection for the end of the headers.
        if self._incoming.ended:
            raise http.client.IncompleteRead(b"")

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        # Of the interim answers, http.client skips only "100 Continue"; servers also send "103 Early Hints".
        if status < http.client.OK:
            status = http.client.CONTINUE
        return version, status, reason


class _GuardedConnection(HTTPConnection):
    def __init__(self, *args: Any, guard: Guard, limits: Limits, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._guard = guard
        self._limits = limits
        self._has_answered = False
        self.response_class = partial(_DeadlineResponse, longest_silence=limits.longest_silence)  # type: ignore[assignment]

    def _new_conn(self) -> socket.socket:
        self._has_answered = False
        found = socket.getaddrinfo(self._dns_host, self.port, type=socket.SOCK_STREAM)
        # Connecting to the checked address leaves no second look-up that could answer differently.
        *others, last = self._guard.permitted(self.host, self.port, [str(entry[4][0]) for entry in found])
        for ip in others:
            try:
                return self._connect_to(ip)
            except OSError:
                continue
        return self._connect_to(last)

    def _connect_to(self, ip: str) -> socket.socket:
        sock = socket.create_connection((ip, self.port), within_deadline(self._limits.connect_time))
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # The ssl module applies this to the handshake as a whole.
        sock.settimeout(within_deadline(self._limits.longest_silence))
        return sock

    def getresponse(self) -> HTTPResponse:  # type: ignore[override]
        try:
            response = super().getresponse()
        except ConnectionError as error:
            if self._has_answered:
                raise StaleConnectionError from error
            raise
        self._has_answered = True
        return response


class _GuardedTlsConnection(_GuardedConnection, HTTPSConnection):
    pass


class _GuardedPool(HTTPConnectionPool):
    ConnectionCls = _GuardedConnection


class _GuardedTlsPool(HTTPSConnectionPool):
    ConnectionCls = _GuardedTlsConnection
