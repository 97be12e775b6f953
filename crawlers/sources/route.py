"""The way to a host: past the guard, and then straight there or through the installation's proxy."""

import http.client
import socket
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass

from crawlers.errors import FieldmarkError
from crawlers.fetching import Limits
from crawlers.sources import errors
from crawlers.sources.address import Address
from crawlers.sources.deadline import DeadlineResponse, within_deadline
from crawlers.sources.errors import FetchError
from crawlers.sources.guard import Guard

# Stands for the address of a name that only the proxy can look up. The guard permits it if the name is listed.
_UNKNOWN_IP = "0.0.0.0"


@dataclass(frozen=True, slots=True)
class Proxy:
    """An HTTP proxy."""

    address: Address

    @classmethod
    def parse(cls, text: str) -> "Proxy":
        """Read the value of FIELDMARK_PROXY. A refusal does not quote it, since it may hold a password."""
        refusal = FieldmarkError(
            "FIELDMARK_PROXY must look like http://proxy.example:3128 or http://name:password@proxy.example:3128, "
            "with any special characters in the password percent-encoded."
        )
        try:
            address = Address.parse(text if "://" in text else f"http://{text}")
        except FetchError:
            raise refusal from None
        if address.scheme != "http" or address.target != "/" or "#" in text:
            raise refusal
        return cls(address)

    @property
    def headers(self) -> dict[str, str]:
        if self.address.credentials is None:
            return {}
        return {"Proxy-Authorization": f"Basic {b64encode(b':'.join(self.address.credentials)).decode()}"}


@dataclass(frozen=True, slots=True)
class Route:
    """Opens every connection. It needs a `TimeBudget` that is being spent."""

    guard: Guard
    proxy: Proxy | None
    limits: Limits

    def connect(self, name: str, port: int, is_plain_http: bool = False) -> socket.socket:
        """Return a connection to the host, or raise FetchError or OSError.

        Most proxies open no tunnel for plain HTTP. Such a connection ends at the proxy, which wants whole addresses.
        """
        if self.proxy is None:
            # Connecting to the checked address leaves no second look-up that could answer differently.
            return self._connect_to_any(self.guard.permitted(name.rstrip("."), port, _look_up(name, port)), port)
        self._check_all_addresses(name, port)
        proxy = self.proxy.address
        try:
            sock = self._connect_to_any(_look_up(proxy.name, proxy.port), proxy.port)
        except OSError:
            raise errors.proxy_down(proxy.host) from None
        if not is_plain_http:
            try:
                self._open_tunnel(sock, name, port)
            except BaseException:
                sock.close()
                raise
        return sock

    def _check_all_addresses(self, name: str, port: int) -> None:
        """The proxy may choose any of them."""
        try:
            ips = _look_up(name, port)
        except socket.gaierror:
            ips = [_UNKNOWN_IP]
            if not self.guard.is_listed(name.rstrip("."), port, _UNKNOWN_IP):
                raise errors.unknown_behind_proxy(name) from None
        for ip in ips:
            self.guard.permitted(name.rstrip("."), port, [ip])

    def _connect_to_any(self, ips: Sequence[str], port: int) -> socket.socket:
        *others, last = ips
        for ip in others:
            try:
                return self._connect_to(ip, port)
            except OSError:
                continue
        return self._connect_to(last, port)

    def _connect_to(self, ip: str, port: int) -> socket.socket:
        sock = socket.create_connection((ip, port), within_deadline(self.limits.connect_time))
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # The ssl module applies this to the handshake as a whole.
        sock.settimeout(within_deadline(self.limits.longest_silence))
        return sock

    def _open_tunnel(self, sock: socket.socket, name: str, port: int) -> None:
        assert self.proxy
        target = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
        headers = "".join(f"{header}: {value}\r\n" for header, value in self.proxy.headers.items())
        with DeadlineResponse(sock, method="CONNECT", longest_silence=self.limits.longest_silence) as answer:
            try:
                sock.sendall(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{headers}\r\n".encode())
                answer.begin()
            except (OSError, http.client.HTTPException):
                raise errors.proxy_down(self.proxy.address.host) from None
        if answer.status >= http.client.MULTIPLE_CHOICES:
            raise errors.proxy_failure(answer.status, self.proxy.address.host, name)


def _look_up(name: str, port: int) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(name, port, type=socket.SOCK_STREAM)]
