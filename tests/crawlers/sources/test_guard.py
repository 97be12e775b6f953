import socket

import pytest

from crawlers.errors import FieldmarkError
from crawlers.sources import FetchError
from crawlers.sources.guard import Guard, is_public

# The tests that name other addresses than loopback call pure functions and connect to nothing.


@pytest.mark.parametrize(
    "ip", ["93.184.215.14", "172.32.0.1", "2a00:1::1", "::ffff:93.184.215.14", "64:ff9b::5db8:d70e"]
)
def test_ordinary_addresses_are_public(ip):
    assert is_public(ip)


@pytest.mark.parametrize(
    "ip",
    [
        *["0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.1", "169.254.1.1", "172.16.0.1", "192.168.1.1"],
        *["192.0.0.100", "192.88.99.1", "198.18.0.1", "203.0.113.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"],
        *["::", "::1", "fe80::1", "fe80::1%eth0", "fec0::1", "fd00::1", "ff0e::1", "2001:db8::1", "3fff::1"],
        *["::ffff:10.0.0.1", "::ffff:224.0.0.1", "::10.0.0.1", "::ffff:0:a00:1"],
        *["64:ff9b::a00:1", "64:ff9b:1::a00:1", "2002:a00:1::", "2001:0:a00:1::"],
    ],
)
def test_special_addresses_are_not_public(ip):
    assert not is_public(ip)


@pytest.mark.parametrize(
    ("entry", "ip"),
    [
        (" Wiki.Example ", "10.0.0.5"),
        ("wiki.example.", "10.0.0.5"),
        ("wiki.example:80", "10.0.0.5"),
        ("10.0.0.5", "10.0.0.5"),
        ("10.0.0.5:80", "10.0.0.5"),
        ("10.0.0.1/8", "10.0.0.5"),
        ("10.0.0.0/8", "::ffff:10.0.0.5"),
        ("fd00::5", "fd00::5"),
        ("[fd00::5]", "fd00::5"),
        ("[fd00::5]:80", "fd00::5"),
        ("fd00::/8", "fd00::5"),
    ],
)
def test_a_listed_host_address_or_network_is_permitted(entry, ip):
    assert Guard(["", entry]).permitted("wiki.example", 80, [ip]) == [ip]


@pytest.mark.parametrize("entry", ["example", "ki.example", "wiki.example:80", "10.0.0.5:80", "10.0.1.0/24", "::/0"])
def test_an_entry_permits_nothing_beyond_itself(entry):
    with pytest.raises(FetchError):
        Guard([entry]).permitted("wiki.example", 8080, ["10.0.0.5"])


def test_only_the_public_addresses_of_a_mixed_host_are_used():
    assert Guard([]).permitted("example.org", 80, ["10.0.0.5", "93.184.215.14"]) == ["93.184.215.14"]


@pytest.mark.parametrize("entry", ["10.0.0.0/99", "*.example", "http://wiki.example", "two words", "wiki:port"])
def test_a_mistyped_entry_is_named(entry):
    with pytest.raises(FieldmarkError, match="FIELDMARK_PRIVATE_HOSTS") as raised:
        Guard([entry])
    assert entry in str(raised.value)


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_a_private_host_gets_no_request(name, server, make_fetcher, failure):
    error = failure(f"http://{name}:{server.port}/feed", make_fetcher(private_hosts=[]))
    assert error.kind == "private"
    assert server.requests == []


def test_the_entry_that_the_message_suggests_allows_the_host(server, make_fetcher, failure):
    url = server.serve("/feed", "rows")
    entry = f"127.0.0.1:{server.port}"
    assert f"add {entry} to FIELDMARK_PRIVATE_HOSTS" in str(failure(url, make_fetcher(private_hosts=[])))
    assert make_fetcher(private_hosts=[entry]).fetch(url).data == b"rows"


@pytest.mark.parametrize("path", ["/feed", "/robots.txt"])
def test_a_redirect_cannot_reach_an_unlisted_private_host(path, server, other_server, make_fetcher, failure):
    server.serve(path, "", status=302, headers={"Location": other_server.url("/secret")})
    fetcher = make_fetcher(private_hosts=[f"127.0.0.1:{server.port}"])
    assert failure(server.url("/feed"), fetcher).kind == "private"
    assert other_server.requests == []


def test_a_kept_robots_file_does_not_spare_a_host_the_check(server, hosts, make_fetcher, failure):
    hosts.keep_robots(server.url(""), "", 60)
    assert failure(server.serve("/feed", "rows"), make_fetcher(private_hosts=[])).kind == "private"


def test_a_name_is_looked_up_once_and_only_its_permitted_address_is_used(server, hosts, fetcher, monkeypatch):
    look_up, asked = socket.getaddrinfo, []

    def fake_look_up(name, port, *args, **kwargs):
        asked.append(name)
        ips = ["127.0.0.2", "127.0.0.1"] if name == "venue.test" else [name]
        return [entry for ip in ips for entry in look_up(ip, port, *args, **kwargs)]

    monkeypatch.setattr(socket, "getaddrinfo", fake_look_up)
    server.serve("/feed", "rows")
    assert fetcher.fetch(f"http://venue.test:{server.port}/feed").data == b"rows"
    assert asked == ["venue.test", "127.0.0.1"]
    assert server.requests[-1].headers["Host"] == f"venue.test:{server.port}"
