from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import pytest

from crawlers.fetching import Limits
from crawlers.sources import Fetcher, FetchError, MemoryHostStore


@pytest.fixture
def hosts() -> MemoryHostStore:
    return MemoryHostStore()


@pytest.fixture
def make_fetcher(hosts) -> Iterator[Callable[..., Fetcher]]:
    with ExitStack() as stack:

        def make(private_hosts=("127.0.0.1",), host_delay=0.0, **limits):
            return stack.enter_context(closing(Fetcher(hosts, private_hosts, host_delay, Limits(**limits))))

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
