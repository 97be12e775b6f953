"""A loopback web server that plays a source."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from tests.support import ports

FEED_TYPE = "application/rss+xml"


@dataclass(frozen=True)
class SeenRequest:
    path: str
    headers: Message
    time: float  # time.monotonic()
    client_port: int
    method: str = "GET"
    body: bytes = b""


class Exchange(BaseHTTPRequestHandler):
    """What a route's handler is given: read `command`, `path`, `headers` and `body`, then `respond` or `send_raw`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "_Listener"

    def respond(
        self,
        body: bytes | str = b"",
        content_type: str | None = FEED_TYPE,
        status: int = 200,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        data = body.encode() if isinstance(body, str) else body
        usual = {"Content-Type": content_type, "Content-Length": str(len(data))}
        self.send_response_only(status)
        for name, value in {**usual, **(headers or {})}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def send_raw(self, data: bytes) -> None:
        """Send bytes as they are. The connection closes when the handler returns."""
        self.close_connection = True
        self.wfile.write(data)

    def pause(self, seconds: float | None = None) -> bool:
        """Sleep, by default until the server stops. False once it has stopped."""
        return not self.server.source.stopped.wait(seconds)

    def do_GET(self) -> None:
        source = self.server.source
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        seen = SeenRequest(self.path, self.headers, time.monotonic(), self.client_address[1], self.command, self.body)
        source.requests.append(seen)
        handler = source.routes.get(self.path) or source.routes.get(self.path.partition("?")[0], _not_found)
        handler(self)

    do_HEAD = do_POST = do_PUT = do_OPTIONS = do_GET

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        # Clients hang up on purpose in many tests.
        with suppress(OSError):
            super().handle()
        self.server.connections.discard(self.connection)


def _not_found(exchange: Exchange) -> None:
    exchange.respond(content_type="text/plain", status=404)


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, host: str, source: "SourceServer") -> None:
        super().__init__((host, 0), Exchange)
        self.source = source
        self.connections: set[socket.socket] = set()

    def server_bind(self) -> None:
        self.socket.close()
        self.socket = ports.listening(str(self.server_address[0]))
        self.server_address = self.socket.getsockname()
        self.server_port = self.server_address[1]

    def hang_up(self) -> None:
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class SourceServer:
    """Serves what a test tells it to, answers 404 otherwise, and records every request."""

    def __init__(self, host: str = "127.0.0.1", tls: ssl.SSLContext | None = None, stops_in: float = 0.01) -> None:
        """It wakes every `stops_in` seconds, which adds up with many servers."""
        self._stops_in = stops_in
        self.requests: list[SeenRequest] = []
        self.routes: dict[str, Callable[[Exchange], object]] = {}
        self.stopped = threading.Event()
        self._listener = _Listener(host, self)
        if tls:
            self._listener.socket = tls.wrap_socket(self._listener.socket, server_side=True)
        self.scheme = "https" if tls else "http"
        self.host = host
        self.port = self._listener.server_port

    def __enter__(self) -> Self:
        threading.Thread(target=self._listener.serve_forever, args=[self._stops_in], daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stopped.set()
        self._listener.shutdown()
        self._listener.hang_up()
        self._listener.server_close()

    @property
    def paths(self) -> list[str]:
        return [request.path for request in self.requests]

    def was_asked_at_most_every(self, seconds: float, since: float) -> bool:
        """Counted from the start, since a request that a busy machine holds up arrives close to the next."""
        arrivals = sorted(request.time - since for request in self.requests)
        return all(arrival >= number * seconds for number, arrival in enumerate(arrivals))

    def url(self, path: str = "/") -> str:
        return f"{self.scheme}://{self.host}:{self.port}{path}"

    def serve(
        self,
        path: str,
        body: bytes | str,
        content_type: str | None = FEED_TYPE,
        status: int = 200,
        headers: Mapping[str, str] | None = None,
    ) -> str:
        """Give the same answer to every request for `path`, and return its address."""
        return self.route(path, lambda exchange: exchange.respond(body, content_type, status, headers))

    def route(self, path: str, handler: Callable[[Exchange], object]) -> str:
        """Let `handler` answer requests for `path`, and return its address."""
        self.routes[path] = handler
        return self.url(path)
