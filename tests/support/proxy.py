"""A loopback HTTP proxy, which passes requests on only to the test's own servers."""

import select
import socket
from base64 import b64encode
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread
from typing import Self
from urllib.parse import urlsplit


class _Relay(StreamRequestHandler):
    rbufsize = 0
    server: "ProxyServer"

    def handle(self) -> None:
        method, target, _ = self.rfile.readline().decode().split()
        lines = list(iter(self.rfile.readline, b"\r\n"))
        self.server.asked.append(f"{method} {target}")
        parts = urlsplit(target if "://" in target else f"//{target}")
        if self.server.authorization and self.server.authorization not in lines:
            self._refuse(407)
        elif self.server.refusal or parts.port not in self.server.ports:
            self._refuse(self.server.refusal or 403)
        else:
            with socket.create_connection(("127.0.0.1", parts.port)) as onward, suppress(OSError):
                if method == "CONNECT":
                    self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                else:
                    path = target.removeprefix(f"http://{parts.netloc}")
                    kept = b"".join(line for line in lines if not line.lower().startswith((b"proxy-", b"connection")))
                    onward.sendall(f"{method} {path} HTTP/1.1\r\nConnection: close\r\n".encode() + kept + b"\r\n")
                self._pass_bytes(onward)

    def _refuse(self, status: int) -> None:
        self.wfile.write(f"HTTP/1.1 {status} No\r\nX-Squid-Error: ERR 0\r\nContent-Length: 0\r\n\r\n".encode())

    def _pass_bytes(self, onward: socket.socket) -> None:
        other = {self.connection: onward, onward: self.connection}
        while True:
            for ready in select.select(list(other), [], [])[0]:
                data = ready.recv(65536)
                if not data:
                    return
                # It takes one plain request on each connection, and says so.
                if ready is onward and data.startswith(b"HTTP/1.1"):
                    data = data.replace(b"\r\n", b"\r\nConnection: close\r\n", 1)
                other[ready].sendall(data)


class ProxyServer(ThreadingTCPServer):
    """Leads every name to 127.0.0.1, on the given ports alone, and records what it is asked for."""

    daemon_threads = True

    def __init__(self, *ports: int, credentials: str = "") -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.ports = ports
        self.asked: list[str] = []
        # The status with which it answers everything.
        self.refusal = 0
        self.authorization = credentials and b"Proxy-Authorization: Basic %s\r\n" % b64encode(credentials.encode())
        self.host = f"127.0.0.1:{self.server_address[1]}"

    def __enter__(self) -> Self:
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()
