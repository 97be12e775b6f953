import socket
import threading

import pytest

from tests.support.certificates import issue
from tests.support.server import SourceServer


def test_a_trusted_site_is_fetched_over_one_connection(trusted, tls_server, fetcher):
    assert fetcher.fetch(tls_server.serve("/feed", "rows")).data == b"rows"
    assert len({request.client_port for request in tls_server.requests}) == 1


def unknown_authority(trusted):
    authority = issue("Unknown authority")
    return [issue("localhost", authority), authority]


@pytest.mark.parametrize(
    ("make_chain", "cause"),
    [
        (lambda trusted: [issue("localhost", trusted, starts_in_days=-9)], "has expired"),
        (lambda trusted: [issue("localhost", trusted, starts_in_days=9)], "is not valid yet"),
        (lambda trusted: [issue("localhost")], "is self-signed"),
        (lambda trusted: [issue("other.example", trusted)], "is for another name"),
        (lambda trusted: [issue("localhost", issue("Middle authority", trusted))], "incomplete chain"),
        (unknown_authority, "an authority that this computer does not know"),
    ],
)
def test_a_bad_certificate_is_refused_with_its_fault(make_chain, cause, trusted, tmp_path, failure):
    certificate, *chain = make_chain(trusted)
    with SourceServer("localhost", tls=certificate.server_context(tmp_path, *chain)) as server:
        error = failure(server.serve("/feed", "rows"))
    assert error.kind == "tls"
    assert cause in str(error)


def test_a_site_without_encryption_is_told_apart(failure):
    with socket.create_server(("127.0.0.1", 0)) as plain:

        def refuse():
            with plain.accept()[0] as connection:
                connection.recv(65536)
                connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        threading.Thread(target=refuse).start()
        assert "does not speak https" in str(failure(f"https://127.0.0.1:{plain.getsockname()[1]}/"))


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
