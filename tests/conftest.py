import pytest
from hypothesis import HealthCheck, settings

from tests.support import postgresql
from tests.support.feeds import AGENDA, Feed
from tests.support.processes import Installation
from tests.support.server import SourceServer
from tests.support.warm_chromium import one_chromium

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="run on a throw-away PostgreSQL server, not on SQLite")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Run the slowest first, so that the processes end together."""
    order = (
        "tests/browser/",
        "tests/released/",
        "tests/webapp/test_workers",
        "tests/webapp/test_year",
        "tests/webapp/",
    )
    items.sort(key=lambda item: [not item.nodeid.startswith(folder) for folder in order])


def pytest_runtest_setup(item):
    if item.get_closest_marker("sqlite" if postgresql.shared else "postgresql"):
        pytest.skip("It runs without --postgresql." if postgresql.shared else "It runs with --postgresql.")


@pytest.fixture
def server():
    with SourceServer() as server:
        yield server


@pytest.fixture
def other_server():
    with SourceServer() as server:
        yield server


@pytest.fixture(scope="module")
def warm_chromium():
    with one_chromium():
        yield


@pytest.fixture
def feed(server):
    """A venue's agenda on the loopback server."""
    return Feed(server, AGENDA)


@pytest.fixture
def installation(request, tmp_path):
    if request.node.get_closest_marker("first_use"):
        return Installation(tmp_path)
    return Installation(tmp_path).with_tables()
