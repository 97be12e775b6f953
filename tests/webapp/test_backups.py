import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile

import pytest
from django.core.management import call_command
from django.db import connection

from crawlers import FieldmarkError
from tests.support.feeds import ACTS, AGENDA, LATER, Feed
from tests.support.processes import ROOT, Installation, wait_until
from tests.support.server import SourceServer
from webapp.services.installation.backups import DATABASE, KEY, MANIFEST

pytestmark = pytest.mark.sqlite

LATER_MIGRATION = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("webapp", "{latest}")]
    operations = [migrations.AddField("crawler", "note", models.TextField(default="migrated"))]
"""


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    origin = Installation(tmp_path_factory.mktemp("origin")).with_tables()
    with SourceServer() as server:
        origin.add(**Feed(server, AGENDA).definition())
    return Path(origin.output("backup").strip())


def sql(database, statement):
    with closing(sqlite3.connect(database, timeout=60)) as opened, opened:
        return opened.execute(statement).fetchall()


def altered(backup, folder, statement="", version="0.0.1"):
    with ZipFile(backup) as archive:
        archive.extractall(folder)
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        database.executescript(statement)
    (folder / MANIFEST).write_text(json.dumps({"version": version}))
    with ZipFile(folder / "altered.zip", "w") as archive:
        for name in (DATABASE, KEY, MANIFEST):
            archive.write(folder / name, name)
    return folder / "altered.zip"


def test_a_backup_is_restored_while_everything_runs(installation, feed):
    database = installation.data / DATABASE
    installation.add(**feed.definition())
    with installation.start("up", "--port", "0") as up:
        address = f"{up.address}/healthz"
        installation.output("backup", "saved.zip")
        before = installation.records("agenda")
        feed.items.append(LATER)
        installation.output("run", "agenda")
        [(cursor,)] = sql(database, "SELECT seq FROM sqlite_sequence WHERE name = 'webapp_changenumber'")
        feed.hang()
        sql(database, "UPDATE webapp_crawler SET next_run_at = created_at")
        wait_until(lambda: len(feed.requests) == 3)

        replaced = installation.output("restore", "saved.zip").split()[-1]

        assert installation.records("agenda") == before
        assert sql(database, "SELECT DISTINCT change FROM webapp_record") == [(cursor + 1,)]
        assert sql(database, "SELECT seq FROM sqlite_sequence WHERE name = 'webapp_changenumber'") == [(cursor + 1,)]
        feed.answer, feed.items[-1] = None, LATER.replace("Static Bloom", "Paper Moon")
        sql(database, "UPDATE webapp_crawler SET next_run_at = created_at")
        wait_until(lambda: installation.records("agenda")[-1]["text"]["title"] == "Paper Moon")
        assert urlopen(address).status == 200
        feed.hang()
        installation.output("restore", replaced)
        assert installation.records("agenda")[-1]["text"]["title"] == "Static Bloom"
    assert "Traceback" not in up.log.read_text()


def test_a_backup_is_private_and_moves_everything_to_a_new_installation(backup, installation):
    installation.output("restore", backup)
    assert [record["text"]["title"] for record in installation.records("agenda")] == ACTS
    assert (installation.data / KEY).read_text() == (backup.parent / "data" / KEY).read_text()
    assert [path.stat().st_mode & 0o777 for path in (backup, installation.data / KEY)] == [0o600] * 2


def test_restoring_gives_nobody_back_what_was_revoked(installation, feed):
    database = installation.data / DATABASE
    installation.add(**feed.definition())
    script = "from django.contrib.auth.models import User; [User.objects.create_user(n) for n in ('stays', 'leaves')]"
    installation.output("shell", "-c", script)
    installation.output("backup", "saved.zip")
    sql(database, "DELETE FROM auth_user WHERE username = 'leaves'")
    sql(database, "UPDATE webapp_crawler SET secret = NULL, name = 'renamed'")
    installation.output("restore", "saved.zip")
    assert sql(database, "SELECT username FROM auth_user") == [("stays",)]
    assert sql(database, "SELECT name, secret FROM webapp_crawler") == [("agenda", None)]


STUDY = """
from django.contrib.auth.models import User
from webapp.models.studies import Study
from webapp.models.topics import Topic
study = Study.objects.create(topic=Topic.objects.create(name={name!r}))
story = study.stories.create(day="2027-01-16", change=1)
for place, name in enumerate({readers!r}):
    reader = User.objects.create_user(name)
    study.readers.add(reader)
    story.assignments.create(reader=reader, reader_name=name, place=place)
"""
SINCE = """
from webapp.models.accounts import ReaderAccount
User.objects.get(username="leaves").delete()
ReaderAccount.objects.create(person=User.objects.get(username="stays"))
"""


def test_restoring_keeps_the_answers_of_who_has_left_and_a_reader_stays_one(installation):
    database = installation.data / DATABASE
    installation.output("shell", "-c", STUDY.format(name="Floods", readers=["stays", "leaves"]))
    installation.output("backup", "saved.zip")
    installation.output("shell", "-c", STUDY.format(name="Fires", readers=["comes"]) + SINCE)
    installation.output("restore", "saved.zip")
    assert sql(database, "PRAGMA foreign_key_check") == []
    assert sql(database, "SELECT reader_name, reader_id FROM webapp_assignment") == [("stays", 1), ("leaves", None)]
    assert sql(database, "SELECT person_id FROM webapp_readeraccount") == [(1,)]
    assert sql(database, "SELECT user_id FROM webapp_study_readers") == [(1,)]


def test_a_restored_collection_publishes_no_more_than_before_and_tells_its_followers(installation, feed):
    database = installation.data / DATABASE
    installation.add(**feed.definition())
    installation.output("shell", "-c", "from django.contrib.auth.models import User; User.objects.create_user('owner')")
    for name in ("edited", "unpublished"):
        installation.add(name=name, kind="collection", crawlers=["agenda"])
    sql(database, "UPDATE webapp_collection SET secret = name")
    installation.output("backup", "saved.zip")
    sql(database, "UPDATE webapp_collection SET secret = NULL WHERE name = 'unpublished'")
    sql(database, "UPDATE webapp_collection SET view_data = json_set(view_data, '$.words', 'lanterns')")
    cursor = json.loads(installation.output("export", "unpublished", "--format", "json"))["cursor"]
    installation.output("restore", "saved.zip")
    assert sql(database, "SELECT secret FROM webapp_collection ORDER BY name") == [("edited",), (None,)]
    assert [record["text"]["title"] for record in installation.records("edited")] == ["The Lanterns"]
    changes = json.loads(installation.output("export", "unpublished", "--format", "json", "--since", str(cursor)))
    assert len(changes["records"]) == len(AGENDA)


def test_a_search_after_restoring_finds_what_the_backup_holds(installation, feed):
    def total(words):
        return json.loads(installation.output("search", words, "--json"))["total"]

    installation.add(**feed.definition())
    assert total("lanterns") == 1
    installation.output("backup", "saved.zip")
    feed.items.append(LATER)
    installation.output("run", "agenda")
    assert total("bloom") == 1
    installation.output("restore", "saved.zip")
    assert (total("lanterns"), total("bloom")) == (1, 0)
    installation.sql("INSERT INTO webapp_fulltext (webapp_fulltext, rank) VALUES ('integrity-check', 1)")


def test_an_older_backup_is_migrated(backup, tmp_path):
    later = tmp_path / "later-release"
    for name in ("webapp", "crawlers"):
        shutil.copytree(ROOT / name, later / name)
    latest = max(path.stem for path in (later / "webapp/migrations").glob("0*.py"))
    (later / "webapp/migrations/9999_later.py").write_text(LATER_MIGRATION.format(latest=latest))
    installation = Installation(tmp_path, [sys.executable, shutil.copy(ROOT / "manage.py", later)])
    installation.output("restore", backup)
    assert sql(installation.data / DATABASE, "SELECT name, note FROM webapp_crawler") == [("agenda", "migrated")]


def test_a_damaged_or_newer_file_changes_nothing(backup, installation):
    def refusal(file):
        done = installation.run("restore", file)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        return done.stderr

    # Bytes are changed in an uncompressed copy, since other compressed bytes can still unpack to the same.
    uncompressed = altered(backup, installation.folder).read_bytes()
    damaged = installation.folder / "damaged.zip"
    for content in (backup.read_bytes()[:-500], uncompressed.replace(b"Lanterns", b"Lanterne", 1)):
        damaged.write_bytes(content)
        assert "is damaged" in refusal(damaged)
    assert "No such file" in refusal("missing.zip")
    assert "newer Fieldmark" in refusal(altered(backup, installation.folder, version="999.0"))
    later = "INSERT INTO django_migrations (app, name, applied) VALUES ('webapp', '9999_later', '2099-01-01')"
    assert "newer Fieldmark" in refusal(altered(backup, installation.folder, later))
    assert sql(installation.data / DATABASE, "SELECT * FROM webapp_crawler") == []
    assert not list(installation.data.glob("*restore*"))


def test_a_backup_overwrites_only_an_earlier_backup(installation, feed):
    installation.add(**feed.definition())
    for _ in range(2):
        installation.output("backup", "nightly.zip")
    assert "left alone" in installation.run("backup", installation.data / DATABASE).stderr


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_with_postgresql_the_databases_own_tools_are_named(command, monkeypatch, tmp_path):
    monkeypatch.setattr(connection, "vendor", "postgresql")
    with pytest.raises(FieldmarkError, match="pg_dump"):
        call_command(command, tmp_path / "file.zip")


@pytest.mark.parametrize("files", [None, [], ["notes.txt"], [DATABASE]])
@pytest.mark.first_use
def test_a_backup_of_the_wrong_folder_is_refused_and_creates_nothing(files, installation):
    if files is not None:
        installation.data.mkdir()
        for name in files:
            (installation.data / name).touch()
    before = set(installation.folder.rglob("*"))
    done = installation.run("backup")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert f"no Fieldmark data in {installation.data}" in done.stderr
    assert set(installation.folder.rglob("*")) == before


def test_an_installation_that_holds_nothing_replaces_no_backup(backup, installation):
    installation.output("run", "--all")
    nightly = Path(shutil.copy(backup, installation.folder))
    assert "no Fieldmark data" in installation.run("backup", nightly).stderr
    assert nightly.read_bytes() == backup.read_bytes()


def test_a_backup_says_what_it_saved_from_where(backup, tmp_path):
    origin = Installation(backup.parent)
    done = origin.run("backup", tmp_path / "nightly.zip")
    assert done.stderr == f"Saved 1 crawler and 4 records from {origin.data}.\n"
    assert done.stdout == f"{tmp_path / 'nightly.zip'}\n"
