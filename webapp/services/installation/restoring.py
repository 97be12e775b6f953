"""Puts a backup's contents into the database in use, in one transaction, so that running processes carry on."""

import os
import secrets
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from django.conf import settings

from crawlers import FieldmarkError
from webapp.services.installation import backups

# Whoever is signed in stays so, and a session that has ended since the backup does not come back.
KEPT_TABLES = ("django_session", "django_migrations")
# When an installation goes back to a backup of its own, whoever has lost access since must not get it back.
ACCESS_TABLES = ("auth_user", "webapp_invitation", "webapp_apitoken", "webapp_signinattempt", "webapp_addressholder")
# Tables with a secret address, and what tells that a row is the same one.
SECRET_HOLDERS = {
    "webapp_crawler": "created_at",
    "webapp_tag": "name",
    "webapp_topic": "name",
    "webapp_savedsearch": "name",
}
# Triggers keep the full-text index, and the tables behind it, in step with the texts that are copied.
_COPIED_TABLES = """SELECT name FROM main.sqlite_master
    WHERE type = 'table' AND name NOT LIKE 'sqlite_%' AND name NOT LIKE 'webapp_fulltext%'"""

# Each takes what `_carried_over` gives.
_ADJUSTMENTS = (
    # To whoever polls with a cursor, every restored record may differ from what they have.
    "INSERT INTO webapp_changenumber VALUES (:change)",
    "DELETE FROM webapp_changenumber",
    "UPDATE webapp_record SET change = :change",
    "UPDATE webapp_filing SET change = :change",
    "UPDATE webapp_workspace SET heartbeat_at = :heartbeat",
    # Verdicts reached on the replaced rows find their revision stale, and each topic is learned again.
    "UPDATE webapp_topic SET revision = revision + :topic_revision",
    # Runs under way lose their leases, and work planned on the replaced rows finds its revision stale.
    "UPDATE webapp_crawler SET change = :change, revision = revision + :revision, lease = '', leased_until = NULL",
    # They have most likely been sent since.
    "DELETE FROM webapp_alert WHERE state = 'waiting'",
    "UPDATE webapp_receiver SET claimed_until = NULL",
)


def restore(file: Path) -> Path:
    """Returns a backup of what was replaced."""
    database = backups.live_database()
    replaced: Path = settings.DATA_FOLDER / backups.dated_name(f"before-restore-{secrets.token_hex(2)}")
    with tempfile.TemporaryDirectory(prefix=".fieldmark-restore-", dir=settings.DATA_FOLDER) as name:
        staged = Path(name)
        backups.unpack(file, staged)
        _migrate(staged, file)
        try:
            is_own = (staged / backups.KEY).read_bytes() == (settings.DATA_FOLDER / backups.KEY).read_bytes()
            _replace(database, staged / backups.DATABASE, replaced, is_own)
        except sqlite3.Error as error:
            raise FieldmarkError(
                f"Nothing was restored ({error}); if the database in use is damaged, stop Fieldmark, "
                f"move {database} and its -wal and -shm files elsewhere, and try again."
            ) from None
        (staged / backups.KEY).chmod(0o600)
        (staged / backups.KEY).replace(settings.DATA_FOLDER / backups.KEY)
    return replaced


def _migrate(folder: Path, file: Path) -> None:
    """In a process of its own, where the backup is the only database that a migration can touch."""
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
        backups.write(replaced)
        carried = _carried_over(live)
        keeps_access = is_own and live.execute("SELECT 1 FROM main.auth_user").fetchone() is not None
        if keeps_access:
            _pass_on_secrets(live)
        tables = live.execute(_COPIED_TABLES)
        for table in {name for (name,) in tables}.difference(KEPT_TABLES, ACCESS_TABLES if keeps_access else ()):
            _copy_table(live, table)
        for statement in _ADJUSTMENTS:
            live.execute(statement, carried)
        live.execute("COMMIT")


def _pass_on_secrets(live: sqlite3.Connection) -> None:
    for table, column in SECRET_HOLDERS.items():
        same = f"FROM main.{table} current WHERE current.id = old.id AND current.{column} = old.{column}"
        live.execute(f"UPDATE backup.{table} AS old SET secret = (SELECT secret {same}) WHERE EXISTS (SELECT 1 {same})")


def _copy_table(live: sqlite3.Connection, table: str) -> None:
    columns = [f'"{name}"' for (name,) in live.execute("SELECT name FROM pragma_table_info(?, 'main')", [table])]
    # Qualified, since SQLite takes a quoted name that it does not know for a string.
    sources = ", ".join(f"source.{column}" for column in columns)
    live.execute(f'DELETE FROM main."{table}"')
    live.execute(f'INSERT INTO main."{table}" ({", ".join(columns)}) SELECT {sources} FROM backup."{table}" source')


def _carried_over(live: sqlite3.Connection) -> dict[str, object]:
    change, revision, topic_revision, heartbeat = live.execute(
        """SELECT
            (SELECT coalesce(max(seq), 0) + 1
                FROM (SELECT * FROM main.sqlite_sequence UNION SELECT * FROM backup.sqlite_sequence)
                WHERE name = 'webapp_changenumber'),
            (SELECT coalesce(max(revision), 0) + 1 FROM main.webapp_crawler),
            (SELECT coalesce(max(revision), 0) + 1 FROM main.webapp_topic),
            (SELECT heartbeat_at FROM main.webapp_workspace)"""
    ).fetchone()
    return {"change": change, "revision": revision, "topic_revision": topic_revision, "heartbeat": heartbeat}
