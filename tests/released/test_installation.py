"""A whole installation as commit 42c21e3 left it on 1 March 2030. Leave its files as they are.

data_folder.zip, backup.zip and postgresql.dump hold the same: a feed, a paged list with its records' own pages, a
calendar, a schema.org page, a news site, corrections, drafts, a topic, an import, accounts and secret addresses.
expected.json is what that commit answered about them.
"""

import json
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import pytest
import requests
from lxml import html

import crawlers
from tests.support import postgresql
from tests.support.feeds import Feed
from tests.support.processes import ROOT, Installation

pytestmark = pytest.mark.database

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_text("utf-8"))
AN_HOUR_LATER = """
import time_machine
from webapp.cli import main
with time_machine.travel("2030-03-01T14:00Z"):
    main()
"""


def installation_in(folder):
    installation = Installation(folder, (sys.executable, "-c", AN_HOUR_LATER))
    installation.environment["PYTHONPATH"] = str(ROOT)
    return installation


def upgraded(folder):
    installation = installation_in(folder)
    if installation.database_url:
        restore = [postgresql.programs() / "pg_restore", "--no-owner", "--dbname", installation.database_url]
        subprocess.run([*restore, HERE / "postgresql.dump"], check=True)
    else:
        with ZipFile(HERE / "data_folder.zip") as archive:
            archive.extractall(installation.data)
    return installation


class Browser(requests.Session):
    def __init__(self, address):
        super().__init__()
        self.address = address

    def open(self, path, **options):
        answer = self.get(self.address + path, **options)
        answer.raise_for_status()
        return answer

    def text_of(self, path):
        return " ".join(html.fromstring(self.open(path).text).text_content().split())

    def submit(self, path, **fields):
        form = html.fromstring(self.open(path).text).xpath("//main//form[@method = 'post']")[0]
        answer = self.post(self.address + (form.get("action") or path), dict(form.form_values()) | fields)
        answer.raise_for_status()
        return answer

    def sign_in(self, name="editor", password="a long password"):
        assert "/sign-in" not in self.submit("/sign-in", username=name, password=password).url
        return self

    def exported(self, name, query=""):
        return self.open(EXPECTED["exports"][name]["address"] + query).json()


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    return upgraded(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def editor(installation):
    with installation.start("web", "--port", "0") as web:
        yield Browser(web.address).sign_in()


def records_of(name):
    return EXPECTED["exports"][name]["answer"]["records"]


@pytest.mark.parametrize("name", EXPECTED["exports"])
def test_a_secret_address_gives_the_same_records_and_takes_its_old_cursor(editor, name):
    stranger = Browser(editor.address)
    # As text, since the order of a record's fields counts too.
    assert json.dumps(stranger.exported(name)["records"]) == json.dumps(records_of(name))
    cursor = EXPECTED["exports"][name]["answer"]["cursor"]
    assert stranger.exported(name, f"?since={cursor}")["records"] == []


def test_accounts_tokens_invitations_and_receivers_are_there(editor):
    stranger = Browser(editor.address)
    listed = stranger.open("/api/crawlers", headers={"Authorization": f"Bearer {EXPECTED['token']}"}).json()
    assert {crawler["name"] for crawler in listed["crawlers"]} == set(EXPECTED["definitions"])
    assert 'type="password"' in stranger.open(f"/join/{EXPECTED['invitation']}").text
    assert "agenda" in stranger.sign_in("night desk", "another long password").text_of("/")
    assert "desk" in editor.text_of("/settings/alerts")


def test_captures_have_the_same_bytes(editor):
    digests = {pk: sha256(editor.open(f"/captures/{pk}/download").content).hexdigest() for pk in EXPECTED["captures"]}
    assert digests == EXPECTED["captures"]


def test_versions_and_waiting_rows_are_there(editor):
    for pk, origins in EXPECTED["versions"].items():
        shown = editor.text_of(f"/crawlers/{pk}/versions")
        assert [origin for origin in origins if origin not in shown] == []
        editor.open(f"/crawlers/{pk}/patterns")
    [waiting] = EXPECTED["waiting"]
    assert waiting in editor.text_of("/review")


def test_searches_find_the_same(editor, installation):
    for word, addresses in EXPECTED["hits"].items():
        hits = json.loads(installation.output("search", word, "--json"))["hits"]
        assert sorted(hit["url"] for hit in hits) == addresses
    feed = Browser(editor.address).open(EXPECTED["saved_search"]).text
    assert feed.count("<item>") == len(EXPECTED["hits"]["council"])


def test_marks_give_the_same_definitions(editor):
    for pk, (name, definition) in enumerate(EXPECTED["definitions"].items(), 1):
        exported = editor.open(f"/crawlers/{pk}/definition.json").json()
        changed = [key for key in definition if key != "sample" and exported[key] != definition[key]]
        assert changed == [], name


def test_drafts_are_saved_and_the_source_is_followed_as_if_nothing_had_happened(tmp_path, server):
    def with_hall(records):
        return {
            record["id"]: {name.replace("location", "hall"): text for name, text in record["text"].items()}
            for record in records
        }

    installation = upgraded(tmp_path)
    with installation.start("web", "--port", "0") as web:
        editor = Browser(web.address).sign_in()
        # Both drafts rename a field.
        for name, draft in (("agenda", "of a feed"), ("venue", "of a page")):
            editor.submit(EXPECTED["drafts"][draft] + "/save")
            saved = editor.exported(name)["records"]
            assert {record["id"]: record["text"] for record in saved} == with_hall(records_of(name))
        editor.submit(EXPECTED["drafts"]["of a new crawler"] + "/save", name="acts")
        assert installation.records("acts")[1]["text"]["act"] == "Copper Freight"

        cursor = editor.exported("agenda")["cursor"]
        added = {"title": "Sat 2 Mar 2041 20:00 - River Flood Water - Cellar", "guid": "added"}
        feed = Feed(server, [*EXPECTED["feed_items"], added])
        installation.sql(f"UPDATE webapp_crawler SET url = '{feed.url}' WHERE name = 'agenda'")
        installation.output("run", "agenda")
        [record] = editor.exported("agenda", f"?since={cursor}")["records"]
        assert (record["text"]["title"], record["values"]["date"]) == ("River Flood Water", "2041-03-02")
        # The topic is learned again from its words and ticks, and files it.
        assert record["id"] in [filed["id"] for filed in editor.exported("Floods")["records"]]


def schema_of(installation):
    installation.output("search", "anything")
    dump = [postgresql.programs() / "pg_dump", "--schema-only", "--no-owner", installation.database_url]
    lines = subprocess.run(dump, check=True, capture_output=True, text=True).stdout.splitlines()
    # A dump begins and ends with a random key.
    return [line for line in lines if not line.startswith("\\")]


@pytest.mark.postgresql
def test_the_schema_becomes_that_of_a_new_database(installation, tmp_path):
    assert schema_of(installation) == schema_of(Installation(tmp_path))


@pytest.mark.postgresql
def test_values_that_only_the_old_columns_allowed_are_not_lost(tmp_path):
    installation = upgraded(tmp_path)
    awkward = r'{"zebra": "a\u0000b", "half a character": "\ud83d", "a": 1e+300}'
    installation.sql(f"UPDATE webapp_run SET errors = '{awkward}', status = repeat('s', 50), fetched = 2 ^ 40")
    installation.output("search", "anything")
    stored = installation.sql("SELECT DISTINCT errors::text, status, fetched FROM webapp_run")
    assert stored == [(awkward, "s" * 50, 2**40)]


@pytest.mark.sqlite
def test_the_backup_is_restored(tmp_path):
    installation = installation_in(tmp_path).with_tables()
    installation.output("restore", HERE / "backup.zip")
    with installation.start("web", "--port", "0") as web:
        editor = Browser(web.address).sign_in()
        for name in EXPECTED["exports"]:
            assert editor.exported(name)["records"] == records_of(name)


@pytest.mark.parametrize("name", ["agenda", "venue", "calendar"])
def test_a_definition_learns_from_its_sample(tmp_path, name):
    stored = EXPECTED["extractors"][name]
    installation = installation_in(tmp_path)
    (tmp_path / "source").write_text(stored["document"], "utf-8")
    definition = installation.define(**EXPECTED["definitions"][name] | {"next": False, "detail": []})
    extracted = json.loads(installation.output("extract", "source", "--definition", definition, "--format", "json"))
    titles = [record["text"]["title"] for record in extracted["records"]]
    assert titles == [values["title"] for values in stored["values"]]


@pytest.mark.parametrize("name", ["agenda", "venue"])
def test_an_extractors_json_gives_the_same_records(name):
    stored = EXPECTED["extractors"][name]
    document = crawlers.read(stored["document"].encode(), url=stored["url"])
    result = crawlers.Extractor.from_json(stored["json"]).extract(document)
    assert [record.values for record in result.records] == stored["values"]
