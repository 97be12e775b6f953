import shutil
import socket
import ssl
import subprocess
import threading

import pytest

from crawlers.sources.connection import tls_context
from tests.support.server import SourceServer

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A self-signed certificate for localhost, with its key beside it."""
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out certificate.pem"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*command.split(), *names], cwd=folder, check=True, capture_output=True)
    return folder / "certificate.pem"


@pytest.fixture
def tls_server(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))
    with SourceServer("localhost", tls=context) as server:
        yield server


@pytest.fixture
def trusted(certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls_context.cache_clear()
    yield
    tls_context.cache_clear()


def test_a_trusted_site_is_fetched_over_one_connection(trusted, tls_server, fetcher):
    assert fetcher.fetch(tls_server.serve("/feed", "rows")).data == b"rows"
    assert len({request.client_port for request in tls_server.requests}) == 1


def test_an_untrusted_certificate_is_refused(tls_server, failure):
    error = failure(tls_server.serve("/feed", "rows"))
    assert error.kind == "tls"
    assert "certificate" in str(error)


def test_a_certificate_for_another_name_is_refused(trusted, tls_server, failure):
    assert failure(f"https://127.0.0.1:{tls_server.port}/feed").kind == "tls"
    assert tls_server.requests == []


def test_the_guard_holds_for_https(trusted, tls_server, make_fetcher, failure):
    assert failure(tls_server.serve("/feed", "rows"), make_fetcher(private_hosts=[])).kind == "private"


def test_the_time_limit_ends_a_drip_over_https(trusted, tls_server, make_fetcher, failure):
    def drip(exchange):
        exchange.send_raw(b"HTTP/1.1 200 OK\r\n\r\n")
        for _ in range(500):
            exchange.pause(0.01)
            exchange.send_raw(b"x")

    assert failure(tls_server.route("/feed", drip), make_fetcher(total_time=0.3)).kind == "timeout"


def test_the_time_limit_ends_a_handshake_that_never_starts(make_fetcher, failure):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"https://127.0.0.1:{mute.getsockname()[1]}/"
        # A fetch that outlasts its limit meets a reset, which is another kind of failure.
        reset = threading.Timer(8, mute.close)
        reset.start()
        assert failure(url, make_fetcher(total_time=0.2)).kind == "timeout"
        reset.cancel()
