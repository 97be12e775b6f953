import os
import subprocess
import sys

import pytest
import requests

from tests.support import postgresql
from tests.support.nginx import DEPLOY, shipped_settings
from tests.support.processes import ROOT, Installation

OVER_HTTPS = {"X-Forwarded-Proto": "https"}


def get(address, **headers):
    return requests.get(address, headers=headers, allow_redirects=False)


def back_up(installation, folder, **environment):
    """Runs the shipped script, with this Fieldmark in place of the installed one."""
    command = f"'{sys.executable}' '{ROOT / 'manage.py'}'"
    script = (DEPLOY / "fieldmark-backup").read_text().replace("/opt/fieldmark/bin/fieldmark", command)
    environment = installation.environment | environment
    return subprocess.run(["sh", "-c", script, "backup", folder], env=environment, capture_output=True, text=True)


@pytest.fixture
def backups(tmp_path):
    """A folder with an old backup, and an old file of another kind."""
    if os.name == "nt":
        pytest.skip("It needs sh.")
    (folder := tmp_path / "backups").mkdir()
    for name in ("fieldmark-20200101-041500.zip", "notes.txt"):
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    return folder


def test_the_deployment_check_is_clean_with_the_shipped_settings_and_not_without(installation):
    check = ("check", "--deploy", "--fail-level", "WARNING")
    assert "identified no issues (2 silenced)" in installation.run(*check, **shipped_settings()).stdout
    assert installation.run(*check).returncode == 1


def test_behind_a_proxy_only_probes_are_answered_over_plain_http(installation):
    token = "a token for the tests"
    installation.environment |= shipped_settings() | {"FIELDMARK_METRICS_TOKEN": token}
    installation.environment["FIELDMARK_ALLOWED_HOSTS"] = "desk.example,other.example"
    with installation.start("web", "--port", "0") as web:
        assert get(f"{web.address}/healthz").status_code == 200
        assert get(f"{web.address}/metrics", Authorization=f"Bearer {token}").status_code == 200
        assert get(f"{web.address}/sign-in").headers["Location"] == "https://desk.example/sign-in"
        assert web.first_account_link.startswith("https://desk.example/welcome/")


@pytest.mark.parametrize(
    ("proxy", "status", "is_https"), [("127.0.0.1", 200, True), ("127.0.0.2", 301, False), ("", 200, False)]
)
def test_only_the_named_proxy_is_believed(installation, proxy, status, is_https):
    installation.environment["FIELDMARK_BEHIND_PROXY"] = proxy
    with installation.start("web", "--port", "0") as web:
        answer = get(f"{web.address}/welcome/{web.first_account_link.rpartition('/')[2]}", **OVER_HTTPS)
    assert answer.status_code == status
    assert ("Strict-Transport-Security" in answer.headers) == is_https
    assert any(cookie.secure for cookie in answer.cookies) == is_https


def test_the_nightly_backup_restores_and_replaces_only_old_backups(installation, feed, backups, tmp_path):
    installation.add(**feed.definition())
    done = back_up(installation, backups)
    assert done.returncode == 0, done.stderr
    [backup] = backups.glob("fieldmark-*")
    assert (backup.stat().st_mode & 0o777, (backups / "notes.txt").exists()) == (0o600, True)

    (folder := tmp_path / "other").mkdir()
    other = Installation(folder)
    if other.database_url:
        restore = [postgresql.programs() / "pg_restore", "--no-owner", "--single-transaction"]
        subprocess.run([*restore, "--dbname", other.database_url, backup], check=True)
    else:
        other.output("restore", backup)
    assert other.records("agenda") == installation.records("agenda") != []
    assert other.run("run", "agenda").returncode == 0


def test_a_failed_backup_leaves_nothing_and_deletes_nothing(installation, backups):
    before = set(backups.iterdir())
    done = back_up(installation, backups, FIELDMARK_DATABASE_URL="postgresql:///fieldmark?unknown=option")
    assert (done.returncode != 0, set(backups.iterdir())) == (True, before)
