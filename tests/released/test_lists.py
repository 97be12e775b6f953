"""What earlier versions stored and exported. Leave both files as they are.

first_migration.json is from when 0001 was the only migration, and released_data.json from commit 42c21e3.
"""

import json
import sys
from pathlib import Path

import pytest
import requests

from crawlers.addresses import archive_key
from tests.support import released_sources
from tests.support.feeds import AGENDA, LATER, NOTICE
from tests.support.processes import ROOT, Installation

SAVED = Path(__file__).with_name("first_migration.json")
RELEASED = Path(__file__).with_name("released_data.json")
# Not through the command, which would migrate all the way first.
FILL = """
import json, sys, zlib
import django
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

django.setup()
apps = MigrationExecutor(connection).migrate([("webapp", sys.argv[2])]).apps
with open(sys.argv[1], encoding="utf-8") as file, transaction.atomic():
    for name, rows in json.load(file)["tables"].items():
        model = apps.get_model("webapp", name)
        for row in rows:
            packed = {"compressed": zlib.compress(row["compressed"].encode())} if name == "Content" else {}
            model.objects.create(**row | packed)
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            connection.cursor().execute(statement)
"""
SIGN_IN = """
import json
from django.contrib.auth.models import User
from django.test import Client
(client := Client()).force_login(User.objects.create_user("editor"))
print(json.dumps({name: cookie.value for name, cookie in client.cookies.items()}))
"""

ON_THE_THIRD_DAY = """
import time_machine
from webapp.cli import main
with time_machine.travel("2030-03-03T12:00Z"):
    main()
"""


def running(program, installation):
    other = Installation(installation.folder, (sys.executable, "-c", program))
    other.environment |= {"DJANGO_SETTINGS_MODULE": "webapp.settings", "PYTHONPATH": str(ROOT)}
    return other


def fill(installation, saved, migration):
    installation.data.mkdir()
    running(FILL, installation).output(saved, migration)


@pytest.mark.first_use
def test_released_data_opens_whole_and_its_next_run_changes_no_id(installation, server):
    exported = json.loads(RELEASED.read_text("utf-8"))["exported"]
    fill(installation, RELEASED, "0003_full_text")
    later = running(ON_THE_THIRD_DAY, installation)
    assert {name: later.records(name) for name in exported} == exported

    # The quiz, which had left, is back, and all links have a new token.
    for number, (name, document) in enumerate(released_sources.documents(3).items()):
        installation.sql(
            f"UPDATE webapp_crawler SET url = '{server.serve(f'/{number}', *document)}' WHERE name = '{name}'"
        )
    reports = json.loads(later.output("run", "--all", "--json"))
    assert {(report["status"], report["new"], report["held"]) for report in reports} == {("ok", 0, 0)}
    for name, before in exported.items():
        after = [(record["id"], record["text"], record["state"]) for record in later.records(name)]
        assert after == [(record["id"], record["text"], "listed") for record in before]


@pytest.mark.first_use
def test_a_database_of_the_first_migration_keeps_its_records_and_captures_and_goes_on(installation, feed):
    saved = json.loads(SAVED.read_text("utf-8"))
    fill(installation, SAVED, "0001_initial")
    assert installation.sql("SELECT name FROM django_migrations WHERE app = 'webapp'") == [("0001_initial",)]

    assert installation.records("agenda") == saved["exported"]
    keys = installation.sql("SELECT url_key FROM webapp_capture")
    assert keys == [(archive_key(capture["url"]),) for capture in saved["tables"]["Capture"]]

    cookies = json.loads(installation.output("shell", "-v0", "-c", SIGN_IN))
    with installation.start("web", "--port", "0") as web:

        def get(path):
            (answer := requests.get(web.address + path, cookies=cookies, allow_redirects=False)).raise_for_status()
            return answer.text

        for number, content in enumerate(saved["tables"]["Content"], 1):
            assert get(f"/captures/{number}/download") == content["compressed"]
        first = get("/captures/1/")
        assert "The Lanterns" in first
        assert 'href="/captures/2/"' in first, "the other capture of its address"
        assert NOTICE in get("/review")
        assert all(run["message"] in get("/crawlers/1/runs") for run in saved["tables"]["Run"])
        for word, title in (("lantern", "<mark>Lanterns</mark>"), ("attic", "Copper Wire")):
            assert title in get(f"/search?q={word}")
        assert "Copper Wire" not in get("/search?q=cellar"), "it was corrected to the attic"

    feed.items = [*AGENDA[1:], NOTICE, LATER]
    installation.sql(f"UPDATE webapp_crawler SET url = '{feed.url}'")
    [report] = json.loads(installation.output("run", "agenda", "--json"))
    assert (report["status"], report["new"], report["changed"], report["held"]) == ("ok", 1, 0, 1)
