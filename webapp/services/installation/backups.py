"""Writes and restores backups: ZIP archives of a snapshot of the SQLite database, the secret key and a manifest."""

import json
import os
import re
import secrets
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zlib
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Sum
from django.template.defaultfilters import filesizeformat
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.version import __version__
from webapp import data_folder
from webapp.models import Crawler, Draft
from webapp.models.archives import ArchiveFile
from webapp.models.crawlers import QueuedSource
from webapp.models.topics import Topic

# The first two are named as in a data folder, so that an unpacked backup is one.
DATABASE = "fieldmark.sqlite3"
KEY = "secret-key"
MANIFEST = "fieldmark-backup.json"
MOST_SMALL_MEMBER_BYTES = 10_000

# Whoever is signed in stays so, and a session that has ended since the backup does not come back.
KEPT_TABLES = ("django_session", "django_migrations")
# When an installation goes back to a backup of its own, whoever has lost access since must not get it back.
ACCESS_TABLES = (
    "auth_user",
    "webapp_invitation",
    "webapp_apitoken",
    "webapp_signinattempt",
    "webapp_addressholder",
    "webapp_readeraccount",
    "webapp_study_readers",
)
# Tables with a secret address, and what tells that a row is the same one.
SECRET_HOLDERS = {
    "webapp_crawler": "created_at",
    "webapp_tag": "name",
    "webapp_topic": "name",
    "webapp_savedsearch": "name",
    "webapp_collection": "created_at",
}
# Triggers keep the full-text index, and the tables behind it, in step with the texts that are copied.
_COPIED_TABLES = """SELECT name FROM main.sqlite_master
    WHERE type = 'table' AND name NOT LIKE 'sqlite_%' AND name NOT LIKE 'webapp_fulltext%'"""

# What is read before the tables are replaced, for the statements that follow it.
_CARRIED_OVER = {
    "change": """SELECT coalesce(max(seq), 0) + 1
        FROM (SELECT * FROM main.sqlite_sequence UNION SELECT * FROM backup.sqlite_sequence)
        WHERE name = 'webapp_changenumber'""",
    "revision": "SELECT coalesce(max(revision), 0) + 1 FROM main.webapp_crawler",
    "topic_revision": "SELECT coalesce(max(revision), 0) + 1 FROM main.webapp_topic",
    "writes": "SELECT coalesce(max(writes), 0) + 1 FROM main.webapp_collection",
    "heartbeat": "SELECT max(heartbeat_at) FROM main.webapp_workspace",
}
_ADJUSTMENTS = (
    # To whoever polls with a cursor, every restored record may differ from what they have.
    "INSERT INTO webapp_changenumber VALUES (:change)",
    "DELETE FROM webapp_changenumber",
    "UPDATE webapp_record SET change = :change",
    "UPDATE webapp_filing SET change = :change",
    "UPDATE webapp_study SET change = :change",
    "UPDATE webapp_studystory SET change = :change WHERE change > 0",
    "UPDATE webapp_mergedrecord SET change = :change WHERE change > 0",
    # Collections are built again, and work planned on the replaced ones finds itself stale.
    """UPDATE webapp_collection
        SET change = :change, writes = writes + :writes, revision = revision + :writes, is_built = FALSE""",
    "UPDATE webapp_member SET is_pending = TRUE",
    "UPDATE webapp_collectionwatch SET told_change = :change",
    "UPDATE webapp_workspace SET heartbeat_at = :heartbeat",
    # Verdicts reached on the replaced rows find their revision stale, and each topic is learned again.
    "UPDATE webapp_topic SET revision = revision + :topic_revision",
    # Runs under way lose their leases, and work planned on the replaced rows finds its revision stale.
    "UPDATE webapp_crawler SET change = :change, revision = revision + :revision, lease = '', leased_until = NULL",
    # Today's people and the backup's other rows may name what the other side lacks.
    "UPDATE webapp_assignment SET reader_id = NULL WHERE reader_id NOT IN (SELECT id FROM auth_user)",
    "UPDATE webapp_mergedecision SET person_id = NULL WHERE person_id NOT IN (SELECT id FROM auth_user)",
    "UPDATE webapp_invitation SET study_id = NULL WHERE study_id NOT IN (SELECT id FROM webapp_study)",
    "DELETE FROM webapp_study_readers WHERE study_id NOT IN (SELECT id FROM webapp_study)",
    # They have most likely been sent since.
    "DELETE FROM webapp_alert WHERE state = 'waiting'",
    "UPDATE webapp_receiver SET claimed_until = NULL",
)


def live_database() -> Path:
    if connection.vendor != "sqlite":
        raise FieldmarkError(data_folder.USE_POSTGRESQL_TOOLS)
    return Path(connection.settings_dict["NAME"])


def dated_name(prefix: str = "fieldmark") -> str:
    return f"{prefix}-{now():%Y%m%d-%H%M%S}.zip"


def contents() -> dict[str, int]:
    """Count each thing that people make, by its name in the singular."""
    return {
        "crawler": Crawler.objects.count(),
        "record": Crawler.objects.aggregate(total=Sum("record_count"))["total"] or 0,
        "unfinished crawler": Draft.objects.filter(crawler=None).count(),
        "queued source": QueuedSource.objects.count(),
        "archive file": ArchiveFile.objects.count(),
        "topic": Topic.objects.count(),
        "account": User.objects.count(),
    }


def write(target: Path) -> None:
    """Write a backup. The file appears whole or not at all, and replaces nothing but an earlier backup."""
    database = live_database()
    target = target.resolve()
    if target.exists() and not _may_be_replaced(target):
        raise FieldmarkError(f"{target} exists and is not a Fieldmark backup, so it is left alone; give another name.")
    try:
        _require_room(target.parent, 2 * database.stat().st_size)
        with tempfile.TemporaryDirectory(prefix=".fieldmark-backup-", dir=target.parent) as folder:
            snapshot = Path(folder, DATABASE)
            packed = Path(folder, "backup.zip")
            with closing(sqlite3.connect(database, timeout=60)) as source:
                # Reads in one transaction, which holds up no writer, and leaves out what was deleted.
                source.execute("VACUUM INTO ?", [str(snapshot)])
            packed.touch(mode=0o600)
            with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(MANIFEST, json.dumps({"version": __version__, "made_at": now().isoformat()}))
                archive.writestr(KEY, data_folder.secret_key())
                archive.write(snapshot, DATABASE)
            packed.replace(target)
    except OSError as error:
        raise FieldmarkError(f"{target} cannot be written: {error.strerror}.") from None


def _unpack(file: Path, folder: Path) -> None:
    """Make `folder` a data folder from the backup, or say why the file cannot be trusted."""
    try:
        with file.open("rb") as opened, ZipFile(opened) as archive:
            if max(archive.getinfo(name).file_size for name in (MANIFEST, KEY)) > MOST_SMALL_MEMBER_BYTES:
                raise BadZipFile
            version = json.loads(archive.read(MANIFEST))["version"]
            if _version_numbers(version) > _version_numbers(__version__):
                raise FieldmarkError(f"{file} was made by a newer Fieldmark ({version}); upgrade to restore it.")
            # Once unpacked, once in the journal and once in the database.
            _require_room(folder, 3 * archive.getinfo(DATABASE).file_size)
            archive.extractall(folder, [DATABASE, KEY])
        _check(folder)
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError, sqlite3.DatabaseError):
        raise FieldmarkError(f"{file} is not a Fieldmark backup, or is damaged; nothing was changed.") from None


def restore(file: Path) -> Path:
    """Put a backup's contents into the database in use, and return a backup of what was replaced.

    It is one transaction, so that running processes carry on.
    """
    database = live_database()
    replaced: Path = settings.DATA_FOLDER / dated_name(f"before-restore-{secrets.token_hex(2)}")
    with tempfile.TemporaryDirectory(prefix=".fieldmark-restore-", dir=settings.DATA_FOLDER) as name:
        staged = Path(name)
        _unpack(file, staged)
        _migrate(staged, file)
        try:
            is_own = (staged / KEY).read_bytes() == (settings.DATA_FOLDER / KEY).read_bytes()
            _replace(database, staged / DATABASE, replaced, is_own)
        except sqlite3.Error as error:
            raise FieldmarkError(
                f"Nothing was restored ({error}); if the database in use is damaged, stop Fieldmark, "
                f"move {database} and its -wal and -shm files elsewhere, and try again."
            ) from None
        (staged / KEY).chmod(0o600)
        (staged / KEY).replace(settings.DATA_FOLDER / KEY)
    return replaced


def _migrate(folder: Path, file: Path) -> None:
    """Migrate in a process of its own, where the backup is the only database that a migration can touch."""
    done = subprocess.run(
        [sys.executable, "-m", "webapp", "migrate", "--verbosity", "0"],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"FIELDMARK_DATA": str(folder)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise FieldmarkError(f"{file} cannot be restored: {' '.join(done.stderr.split())}")


def _replace(database: Path, staged: Path, replaced: Path, is_own: bool) -> None:
    # Not Django's connection, on which foreign keys would be checked for each deleted row.
    with closing(sqlite3.connect(database, timeout=60, isolation_level=None)) as live:
        live.execute("ATTACH ? AS backup", [str(staged)])
        live.execute("BEGIN IMMEDIATE")
        # Nobody else can write now, so this copy misses nothing.
        write(replaced)
        carried = {name: live.execute(query).fetchone()[0] for name, query in _CARRIED_OVER.items()}
        tables = {name for (name,) in live.execute(_COPIED_TABLES)}.difference(KEPT_TABLES)
        has_accounts = live.execute("SELECT 1 FROM main.auth_user").fetchone() is not None
        if is_own and has_accounts:
            _pass_on_secrets(live)
            tables.difference_update(ACCESS_TABLES)
        for table in tables:
            _copy_table(live, table)
        for statement in _ADJUSTMENTS:
            live.execute(statement, carried)
        live.execute("COMMIT")


def _pass_on_secrets(live: sqlite3.Connection) -> None:
    for table, column in SECRET_HOLDERS.items():
        same = f"FROM main.{table} current WHERE current.id = old.id AND current.{column} = old.{column}"
        live.execute(f"UPDATE backup.{table} AS old SET secret = (SELECT secret {same}) WHERE EXISTS (SELECT 1 {same})")
    # A published address must not show again what has been hidden since.
    live.execute(
        """UPDATE backup.webapp_collection AS old SET view_data = current.view_data
        FROM main.webapp_collection current WHERE current.secret = old.secret"""
    )


def _copy_table(live: sqlite3.Connection, table: str) -> None:
    columns = [f'"{name}"' for (name,) in live.execute("SELECT name FROM pragma_table_info(?, 'main')", [table])]
    # Qualified, since SQLite takes a quoted name that it does not know for a string.
    sources = ", ".join(f"source.{column}" for column in columns)
    live.execute(f'DELETE FROM main."{table}"')
    live.execute(f'INSERT INTO main."{table}" ({", ".join(columns)}) SELECT {sources} FROM backup."{table}" source')


def _require_room(folder: Path, size: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < size:
        raise FieldmarkError(
            f"This needs {filesizeformat(size)} of free space in {folder}, which has {filesizeformat(free)}."
        )


def _check(folder: Path) -> None:
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        is_sound = database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        is_ours = database.execute("SELECT 1 FROM django_migrations WHERE app = 'webapp'").fetchone()
    if not (is_sound and is_ours and (folder / KEY).read_text().strip()):
        raise BadZipFile


def _may_be_replaced(path: Path) -> bool:
    """Return whether it is an empty file or a backup."""
    if not path.is_file():
        return False
    if not path.stat().st_size:
        return True
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return MANIFEST in archive.namelist()


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
