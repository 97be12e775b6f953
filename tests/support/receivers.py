"""Loopback servers that receive alerts."""

import base64
import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

SECRET = "s3cr3t-t0ken"


@contextmanager
def _serving(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    with server:
        yield server
        server.shutdown()


class _Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        hook, status = self.server, self.server.status
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        hook.paths.append(self.path)
        hook.asked.set()
        hook.answering.wait(60)
        hook.messages += [message] * (status == 200)
        hook.titles += [message["title"]] * (status == 200)
        self.send_response_only(status)
        self.end_headers()


def webhook():
    """Has `address`, `paths`, `messages` and `titles`. Set `status` to make it fail; clear `answering` to slow it."""
    hook = ThreadingHTTPServer(("127.0.0.1", 0), _Webhook)
    hook.status, hook.messages, hook.titles, hook.paths = 200, [], [], []
    hook.asked, hook.answering = threading.Event(), threading.Event()
    hook.answering.set()
    hook.address = f"json://127.0.0.1:{hook.server_port}/{SECRET}"
    return _serving(hook)


class _Mailbox(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            self.wfile.write(self._answer(*line.split()) + b"\r\n")

    def _answer(self, verb, *arguments):
        if verb.upper() == b"AUTH":
            password = base64.b64decode(arguments[1]).split(b"\0")[2].decode()
            return b"235 welcome" if password == self.server.password else b"535 refused"
        if verb.upper() == b"DATA":
            self.wfile.write(b"354 go on\r\n")
            data = b"".join(iter(self.rfile.readline, b".\r\n"))
            self.server.mails.append(email.message_from_bytes(data, policy=email.policy.default))
        return {b"EHLO": b"250-hello\r\n250 AUTH PLAIN", b"QUIT": b"221 bye"}.get(verb.upper(), b"250 fine")


def mailbox(password, tls=None):
    """Has `mails`, and an `address` in the form of the example on the Alerts page."""
    box = ThreadingTCPServer(("127.0.0.1", 0), _Mailbox)
    if tls:
        box.socket = tls.wrap_socket(box.socket, server_side=True)
    box.password, box.mails = password, []
    query = "user=me@example.org&pass=PASSWORD&from=me@example.org&to=desk@example.org"
    box.address = f"mailto://127.0.0.1:{box.server_address[1]}?{query}"
    return _serving(box)
