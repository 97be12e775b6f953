"""first_migration.json holds what Fieldmark stored and exported while 0001 was its only migration. Leave it so."""

import json
import sys
from pathlib import Path

import requests

from crawlers.archive.addresses import archive_key
from tests.support.feeds import AGENDA, LATER, NOTICE
from tests.support.processes import ROOT, Installation

SAVED = Path(__file__).with_name("first_migration.json")
# Not through the command, which would migrate all the way first.
FILL = """
import json, sys, zlib
import django
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

django.setup()
apps = MigrationExecutor(connection).migrate([("webapp", "0001_initial")]).apps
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


def test_a_database_of_the_first_migration_keeps_its_records_and_captures_and_goes_on(installation, feed):
    saved = json.loads(SAVED.read_text("utf-8"))
    installation.data.mkdir()
    earlier = Installation(installation.folder, (sys.executable, "-c", FILL))
    earlier.environment |= {"DJANGO_SETTINGS_MODULE": "webapp.settings", "PYTHONPATH": str(ROOT)}
    earlier.output(SAVED)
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
