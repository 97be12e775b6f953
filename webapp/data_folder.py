"""The files in the data folder, and the locks on them."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TextIO

from django.core.files import locks

from crawlers.errors import FieldmarkError
from webapp import environment

# The first with RETURNING.
OLDEST_SQLITE = (3, 35)
USE_POSTGRESQL_TOOLS = "FIELDMARK_DATABASE_URL is set, so use PostgreSQL's own pg_dump and pg_restore."


def secret_key() -> str:
    """Read the key, which is empty until the data folder has been prepared."""
    path = environment.data_folder() / "secret-key"
    if not path.is_file():
        return ""
    return path.read_text().strip()


def new_secret_key() -> str:
    return secrets.token_urlsafe(50)


def sqlite_file() -> Path:
    return environment.data_folder() / "fieldmark.sqlite3"


def moved_marker() -> Path:
    return environment.data_folder() / "moved-to-postgresql"


def make() -> None:
    try:
        environment.data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(error) from None


def require_installation() -> None:
    """Refuse a folder without data, which `backup` would otherwise make and then back up empty."""
    if environment.postgresql():
        raise FieldmarkError(USE_POSTGRESQL_TOOLS)
    try:
        is_there = sqlite_file().is_file() and sqlite_file().stat().st_size > 0
    except OSError as error:
        raise _unusable(error) from None
    if not is_there:
        raise nothing_to_back_up()


def nothing_to_back_up() -> FieldmarkError:
    return FieldmarkError(
        f"There is no Fieldmark data in {environment.data_folder()}, so no backup was made; "
        "set FIELDMARK_DATA to the installation's data folder, or run this as the user that Fieldmark runs as."
    )


def check_sqlite_features() -> None:
    advice = "install a newer Python, or set FIELDMARK_DATABASE_URL to use PostgreSQL."
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE))
        raise FieldmarkError(f"Fieldmark needs SQLite {oldest}, but this Python has {sqlite3.sqlite_version}; {advice}")
    try:
        with closing(sqlite3.connect(":memory:")) as trial:
            trial.executescript("CREATE VIRTUAL TABLE trial USING fts5(text); SELECT json('1')")
    except sqlite3.OperationalError:
        raise FieldmarkError(f"This Python's SQLite lacks FTS5 or JSON, which Fieldmark needs; {advice}") from None


@contextmanager
def prepared_sqlite() -> Iterator[None]:
    """Make the file and the key if need be, and keep other processes from doing the same meanwhile."""
    with _lock_file("setup.lock") as lock:
        locks.lock(lock, locks.LOCK_EX)
        # The folder may be one that others can read; SQLite gives its side files the database's permissions.
        sqlite_file().touch(mode=0o600)
        if not secret_key():
            (environment.data_folder() / "secret-key").touch(mode=0o600)
            (environment.data_folder() / "secret-key").write_text(new_secret_key())
        yield


@contextmanager
def sqlite_in_use() -> Iterator[None]:
    """Hold a shared lock around a command on SQLite, so that none writes what a move would leave behind."""
    with _lock_file("in-use.lock") as lock:
        if not locks.lock(lock, locks.LOCK_SH | locks.LOCK_NB):
            raise FieldmarkError("This installation is being moved to PostgreSQL; wait until that is done.")
        if moved_marker().exists():
            raise FieldmarkError(
                "This installation has moved to PostgreSQL, so set FIELDMARK_DATABASE_URL; "
                f"to go back to SQLite as it was before the move, delete {moved_marker()}."
            )
        yield


@contextmanager
def sqlite_alone() -> Iterator[None]:
    with _lock_file("in-use.lock") as lock:
        if not locks.lock(lock, locks.LOCK_EX | locks.LOCK_NB):
            raise FieldmarkError(
                f"Fieldmark is running on {environment.data_folder()}, and what it stores from now on would be "
                "left behind; stop it and try again."
            )
        yield


def _lock_file(name: str) -> TextIO:
    try:
        return (environment.data_folder() / name).open("a")
    except OSError as error:
        raise _unusable(error) from None


def _unusable(error: OSError) -> FieldmarkError:
    return FieldmarkError(
        f"The data folder {environment.data_folder()} cannot be used ({error.strerror}). "
        "Set FIELDMARK_DATA to a folder of your own."
    )
