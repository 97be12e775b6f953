import json
import shutil

import pytest

from tests.support import postgresql
from tests.support.feeds import ACTS, AGENDA, LATER, Feed
from tests.support.processes import Installation
from tests.support.server import SourceServer

pytestmark = pytest.mark.postgresql

MOVE = "move-to-postgresql"
FURNISH = r"""
import random
from django.contrib.auth.models import User
from webapp.models import Content, Crawler, Tag
from webapp.services.marking import drafts
from webapp.services.accounts import credentials
from webapp.services.topics import topics
editor = User.objects.create_superuser("editor", password="a long password")
credentials.create_token(editor, "tab\tline\nback\\slash \\N é 🎺")
crawler = Crawler.objects.get()
crawler.tags.add(Tag.objects.create(name="music"))
Tag.objects.create(pk=500, name="removed").delete()
drafts.reopen(crawler)
topics.create("Lights", ["lanterns"])
for number in range(3):
    Content.objects.create(digest=str(number), compressed=random.randbytes(3_000_000), size=1)
"""
EVERYTHING = """
import hashlib
from django.apps import apps
from django.conf import settings
from webapp.models.changes import current_cursor
print(settings.SECRET_KEY, current_cursor())
for model in apps.get_models(include_auto_created=True):
    if model._meta.managed and model.__name__ != "SharedKey":
        print(model, hashlib.sha256(repr(sorted(map(repr, model.objects.values_list()))).encode()).hexdigest())
"""


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    origin = Installation(tmp_path_factory.mktemp("origin"), database_url="")
    with SourceServer() as server:
        origin.add(**(feed := Feed(server, AGENDA)).definition(request={"headers": {"X-Key": "k7Qx91mZr4"}}))
        origin.output("shell", "-c", FURNISH)
        origin.output("run", "agenda")
        origin.output("search", "lanterns")
        yield origin, feed


@pytest.fixture
def before(furnished, tmp_path):
    shutil.copytree(furnished[0].data, tmp_path / "data")
    return Installation(tmp_path, database_url="")


@pytest.fixture
def after(before):
    return Installation(before.folder).with_tables()


def refusal(installation, command=(MOVE,)):
    done = installation.run(*command)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    return done.stderr.splitlines()[-1]


def test_everything_moves_and_carries_on(furnished, before, after):
    everything, file = before.output("shell", "-v0", "-c", EVERYTHING), before.data / "fieldmark.sqlite3"
    cursor, original = json.loads(before.output("export", "agenda", "--format", "json"))["cursor"], file.read_bytes()
    # Merely having started on the new database is no obstacle.
    after.output("crawler", "--once")

    assert "FIELDMARK_DATABASE_URL" in after.output(MOVE)

    assert file.read_bytes() == original
    assert after.output("shell", "-v0", "-c", EVERYTHING) == everything
    assert after.sql("SELECT count(*) FROM webapp_entrytext WHERE vector != ''") == [(len(ACTS),)]
    assert json.loads(after.output("search", "lanterns", "--json"))["total"] == 1
    assert after.sql("INSERT INTO webapp_tag (name) VALUES ('new') RETURNING id") == [(501,)]
    furnished[1].items.append(LATER)
    after.output("run", "agenda")
    assert furnished[1].requests[-1].headers["X-Key"] == "k7Qx91mZr4"
    changed = json.loads(after.output("export", "agenda", "--format", "json", "--since", str(cursor)))["records"]
    assert [record["text"]["title"] for record in changed] == ["Static Bloom"]


def test_the_old_database_is_refused_afterwards_until_someone_chooses_to_go_back(before):
    # Its database has no tables yet.
    after = Installation(before.folder)
    after.output(MOVE)
    assert "has moved to PostgreSQL" in refusal(before, ("run", "agenda"))
    assert "holds data already" in refusal(after)
    (before.data / "moved-to-postgresql").unlink()
    assert len(before.records("agenda")) == len(ACTS)


def test_a_running_installation_is_not_moved(before, after):
    with before.start("web", "--port", "0") as web:
        assert web.address
        assert "stop it and try again" in refusal(after)


def test_a_database_with_data_is_left_alone(before, after):
    after.output("shell", "-c", "from webapp.models import Tag; Tag.objects.create(name='theirs')")
    assert "holds data already" in refusal(after)
    assert after.sql("SELECT name FROM webapp_tag") == [("theirs",)]
    assert len(before.records("agenda")) == len(ACTS)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("UPDATE webapp_record SET version_id = 999", "foreign key"),
        ("UPDATE webapp_run SET seconds = 'Infinity'", "differs from the original"),
        ("UPDATE webapp_run SET status = 'longer than its column'", "cannot hold a value of webapp_run"),
        ("DROP TABLE webapp_tick", "cannot be read"),
        ("DELETE FROM django_migrations WHERE name LIKE '0003%' AND app = 'webapp'", "older Fieldmark"),
        ("INSERT INTO django_migrations VALUES (999, 'webapp', '9999_later', '2099-01-01')", "newer Fieldmark"),
    ],
)
def test_a_move_that_fails_moves_nothing(before, after, damage, words):
    before.sql(damage)
    assert words in refusal(after)
    assert after.sql("SELECT 1 FROM webapp_crawler UNION SELECT 1 FROM auth_user") == []
    assert not (before.data / "moved-to-postgresql").exists()


def test_both_ends_must_be_named(before, tmp_path_factory):
    assert "Set FIELDMARK_DATABASE_URL" in refusal(before)
    elsewhere = Installation(tmp_path_factory.mktemp("empty"), database_url=postgresql.shared.database())
    assert "set FIELDMARK_DATA " in refusal(elsewhere)
