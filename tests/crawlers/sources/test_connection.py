import socket

import pytest

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def serve_raw(server, data):
    return server.route("/feed", lambda exchange: exchange.send_raw(data))


@pytest.mark.parametrize(
    "answer",
    [
        OK + b"\r\nrows",
        b"HTTP/1.0 200 OK\nContent-Length: 4\n\nrows",
        CHUNKED + b"2\r\nro\r\n2\r\nws\r\n0\r\n\r\n",
        b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + OK + b"Content-Length: 4\r\n\r\nrows",
    ],
)
def test_every_way_to_frame_a_body_is_read(answer, server, fetcher):
    assert fetcher.fetch(serve_raw(server, answer)).data == b"rows"


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 200",
        OK,
        OK + b"Content-Type: text/x",
        OK + b"Content-Type: text/xml\r\n",
        OK + b"Content-Length: 100\r\n\r\nrows",
        OK + b"Content-Length: 4\r\nContent-Length: 2\r\n\r\nrows",
        CHUNKED + b"4\r\nrows\r\n",
        CHUNKED + b"9\r\nrows",
        CHUNKED + b"-1\r\nrows",
        OK + b"Filler: x\r\n" * 200 + b"\r\n",
        b"not a web server\r\n",
    ],
    ids=lambda answer: repr(answer[-30:]),
)
def test_a_cut_off_or_garbled_answer_is_a_failure(answer, server, failure):
    assert failure(serve_raw(server, answer)).kind == "damaged"


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 ", OK + b"Filler: ", OK + b"\r\n", CHUNKED + b"1;"])
def test_the_time_limit_ends_an_answer_that_drips(start, server, make_fetcher, failure):
    def drip(exchange):
        exchange.send_raw(start)
        for _ in range(500):
            exchange.pause(0.01)
            exchange.send_raw(b"x")

    assert failure(server.route("/feed", drip), make_fetcher(total_time=0.2)).kind == "timeout"


def test_a_silent_server_is_given_up_on_before_the_time_limit(server, make_fetcher, failure):
    url = server.route("/feed", lambda exchange: exchange.pause(5) and exchange.respond("late"))
    assert failure(url, make_fetcher(longest_silence=0.1)).kind == "timeout"


def test_the_time_limit_covers_all_redirects_together(server, make_fetcher, failure):
    def slow_loop(exchange):
        exchange.pause(0.1)
        exchange.respond(status=302, headers={"Location": "/feed"})

    assert failure(server.route("/feed", slow_loop), make_fetcher(total_time=0.35)).kind == "timeout"


def test_a_port_where_nothing_listens_is_a_connection_failure(failure):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert failure(f"http://127.0.0.1:{reserved.getsockname()[1]}/").kind == "connection"


def test_one_connection_serves_documents_and_304s(server, fetcher):
    server.serve("/feed", "rows")
    server.serve("/same", "", status=304)
    for path in ("/feed", "/same", "/feed"):
        fetcher.fetch(server.url(path), etag='"1"')
    assert len({request.client_port for request in server.requests}) == 1


def test_a_kept_connection_that_the_server_drops_is_replaced(server, fetcher):
    def drops_the_first_connection(exchange):
        if exchange.client_address[1] == server.requests[0].client_port:
            exchange.send_raw(b"")
        else:
            exchange.respond("rows")

    assert fetcher.fetch(server.route("/feed", drops_the_first_connection)).data == b"rows"


def test_a_new_connection_that_the_server_drops_is_a_failure(server, failure):
    assert failure(serve_raw(server, b"")).kind == "connection"
    assert server.paths == ["/robots.txt", "/feed", "/feed"]


def test_the_next_address_of_a_host_is_tried_when_one_fails(server, make_fetcher, monkeypatch):
    connect, look_up, tried = socket.create_connection, socket.getaddrinfo, []

    def fake_look_up(name, port, *args, **kwargs):
        ips = ["127.0.0.2", "127.0.0.1"] if name == "venue.test" else [name]
        return [entry for ip in ips for entry in look_up(ip, port, *args, **kwargs)]

    def fake_connect(address, timeout):
        tried.append(address[0])
        if address[0] != "127.0.0.1":
            raise ConnectionRefusedError
        return connect(address, timeout)

    monkeypatch.setattr(socket, "getaddrinfo", fake_look_up)
    monkeypatch.setattr(socket, "create_connection", fake_connect)
    server.serve("/feed", "rows")
    assert make_fetcher(private_hosts=["venue.test"]).fetch(f"http://venue.test:{server.port}/feed").data == b"rows"
    assert tried == ["127.0.0.2", "127.0.0.1"]
