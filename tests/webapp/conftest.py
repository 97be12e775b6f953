import pytest

from tests.support import receivers
from tests.support.archives import write_archive
from tests.support.crawlers import add_crawler
from tests.support.importing import imported


@pytest.fixture
def crawler(db, feed):
    return add_crawler(feed)


@pytest.fixture
def editor(client, django_user_model):
    """A client that is signed in."""
    client.force_login(django_user_model.objects.create_user("editor"))
    return client


@pytest.fixture
def without_early_looks(monkeypatch):
    """The runs after a site's first do not look at its latest stories again."""
    monkeypatch.setattr("webapp.services.runs.crawling.looks.EARLY_RUNS", 0)


@pytest.fixture
def hook(admin_client):
    """A webhook that receives the alerts."""
    with receivers.webhook() as hook:
        admin_client.post("/settings/alerts", {"name": "Desk", "address": hook.address})
        yield hook


@pytest.fixture
def archive(tmp_path):
    """Imports a new file of these records, and gives what the command prints."""

    def run(*records):
        return imported(write_archive(tmp_path / f"{len(list(tmp_path.iterdir()))}.warc.gz", *records))

    return run
