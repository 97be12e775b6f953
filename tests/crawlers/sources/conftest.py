from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import pytest

from crawlers.fetching import Limits
from crawlers.sources import Fetcher, FetchError, MemoryHostStore
from crawlers.sources.connection import tls_context
from crawlers.sources.route import Proxy
from tests.support.certificates import Certificate, issue
from tests.support.server import SourceServer


@pytest.fixture
def hosts() -> MemoryHostStore:
    return MemoryHostStore()


@pytest.fixture
def make_fetcher(hosts) -> Iterator[Callable[..., Fetcher]]:
    with ExitStack() as stack:

        def make(private_hosts=("127.0.0.1",), host_delay=0.0, proxy=None, **limits):
            fetcher = Fetcher(hosts, private_hosts, host_delay, Limits(**limits), proxy=proxy and Proxy.parse(proxy))
            return stack.enter_context(closing(fetcher))

        yield make


@pytest.fixture
def fetcher(make_fetcher) -> Fetcher:
    return make_fetcher()


@pytest.fixture
def failure(fetcher) -> Callable[..., FetchError]:
    """Fetch an address that must fail, and return the error."""

    def fetch(url, using=fetcher, **validators):
        with pytest.raises(FetchError) as raised:
            using.fetch(url, **validators)
        return raised.value

    return fetch


@pytest.fixture
def trusted(tmp_path, monkeypatch) -> Iterator[Certificate]:
    """An authority that is among the system's."""
    authority = issue("Trusted authority")
    file = tmp_path / "authority.pem"
    file.write_bytes(authority.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    tls_context.cache_clear()
    yield authority
    tls_context.cache_clear()


@pytest.fixture
def tls_server(trusted, tmp_path) -> Iterator[SourceServer]:
    with SourceServer("localhost", tls=issue("localhost", trusted).server_context(tmp_path)) as server:
        yield server
