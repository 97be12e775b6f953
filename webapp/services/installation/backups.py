"""The backup file: a ZIP archive of a snapshot of the database, the secret key and a manifest."""

import json
import re
import shutil
import sqlite3
import tempfile
import zlib
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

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
from webapp.models.queue import QueuedSource
from webapp.models.topics import Topic

# The first two are named as in a data folder, so that an unpacked backup is one.
DATABASE = "fieldmark.sqlite3"
KEY = "secret-key"
MANIFEST = "fieldmark-backup.json"
MOST_SMALL_MEMBER_BYTES = 10_000


def live_database() -> Path:
    if connection.vendor != "sqlite":
        raise FieldmarkError(data_folder.USE_POSTGRESQL_TOOLS)
    return Path(connection.settings_dict["NAME"])


def dated_name(prefix: str = "fieldmark") -> str:
    return f"{prefix}-{now():%Y%m%d-%H%M%S}.zip"


def contents() -> dict[str, int]:
    """How many there are of each thing that people make, by its name in the singular."""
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
    """The file appears whole or not at all, and replaces nothing but an earlier backup."""
    database, target = live_database(), target.resolve()
    if target.exists() and not (target.is_file() and (not target.stat().st_size or _is_backup(target))):
        raise FieldmarkError(f"{target} exists and is not a Fieldmark backup, so it is left alone; give another name.")
    try:
        require_room(target.parent, 2 * database.stat().st_size)
        with tempfile.TemporaryDirectory(prefix=".fieldmark-backup-", dir=target.parent) as folder:
            snapshot, packed = Path(folder, DATABASE), Path(folder, "backup.zip")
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


def unpack(file: Path, folder: Path) -> None:
    """Makes `folder` a data folder from the backup, or says why the file cannot be trusted."""
    try:
        with file.open("rb") as opened, ZipFile(opened) as archive:
            if max(archive.getinfo(name).file_size for name in (MANIFEST, KEY)) > MOST_SMALL_MEMBER_BYTES:
                raise BadZipFile
            if _numbers(version := json.loads(archive.read(MANIFEST))["version"]) > _numbers(__version__):
                raise FieldmarkError(f"{file} was made by a newer Fieldmark ({version}); upgrade to restore it.")
            # Once unpacked, once in the journal and once in the database.
            require_room(folder, 3 * archive.getinfo(DATABASE).file_size)
            archive.extractall(folder, [DATABASE, KEY])
        _check(folder)
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError, sqlite3.DatabaseError):
        raise FieldmarkError(f"{file} is not a Fieldmark backup, or is damaged; nothing was changed.") from None


def require_room(folder: Path, size: int) -> None:
    if (free := shutil.disk_usage(folder).free) < size:
        raise FieldmarkError(
            f"This needs {filesizeformat(size)} of free space in {folder}, which has {filesizeformat(free)}."
        )


def _check(folder: Path) -> None:
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        is_sound = database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        is_ours = database.execute("SELECT 1 FROM django_migrations WHERE app = 'webapp'").fetchone()
    if not (is_sound and is_ours and (folder / KEY).read_text().strip()):
        raise BadZipFile


def _is_backup(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return MANIFEST in archive.namelist()


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
