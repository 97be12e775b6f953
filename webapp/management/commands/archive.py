import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from django.core.management.base import CommandParser

from crawlers import FieldmarkError
from crawlers.archive.files import is_archive
from crawlers.archive.texts import TextReader
from crawlers.formats.text import plain_line
from webapp.management.base import PlainCommand
from webapp.models.archives import ArchiveFile
from webapp.services.archives import importing, reports
from webapp.services.captures import disk
from webapp.wording import counted

PROGRESS_EVERY = 2.0
PAUSED = "The disk is nearly full, so the import is paused; free some space and run this command again to go on."


class DiskFull(FieldmarkError):
    """It stops the files that follow too."""


class Command(PlainCommand):
    help = "Import ARC and WARC files, or all those in a folder."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", metavar="FILE_OR_FOLDER", nargs="+", type=Path)

    def handle(self, *, paths: list[Path], **options: Any) -> None:
        with TextReader() as self._reader:
            for path in paths:
                if path.is_dir():
                    self._import_folder(path)
                else:
                    self._try_file(path, is_named=True)

    def _import_folder(self, folder: Path) -> None:
        tried = [self._try_file(path, is_named=False) for path in self._files_in(folder)]
        if not any(tried):
            self._fail_on(folder, "This folder holds no ARC or WARC file.")

    def _files_in(self, folder: Path) -> Iterator[Path]:
        for parent, folders, names in os.walk(folder, onerror=lambda e: self._fail_on(e.filename, f"{e.strerror}.")):
            folders.sort()
            yield from (Path(parent, name) for name in sorted(names))
            for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
                self.tell(f"{link}: Passed over, as it is a link to a folder.")

    def _try_file(self, path: Path, is_named: bool) -> bool:
        """Import a file or report why it failed. Return False if it was passed over as no archive."""
        try:
            # A pipe or a device would block, and cannot be read twice.
            if path.stat() and path.is_file():
                with path.open("rb") as file:
                    if is_archive(file, path.name):
                        self._import(path, file)
                        return True
            if is_named and path.is_file():
                raise FieldmarkError(importing.NO_ARCHIVE)
            if is_named:
                raise FieldmarkError("Save it as an ordinary file first.")
        except (DiskFull, BrokenPipeError):
            raise
        except OSError as error:
            self._fail_on(path, f"{error.strerror}.")
        except FieldmarkError as error:
            self._fail_on(path, str(error))
        else:
            self.tell(f"{path}: Passed over, as it is no ARC or WARC file.")
            return False
        return True

    def _import(self, path: Path, file: IO[bytes]) -> None:
        archive = importing.begin(plain_line(path.name), path.stat().st_size, importing.fingerprint_of(file))
        is_repeat = archive.state == ArchiveFile.State.DONE
        if archive.bytes_read and not is_repeat:
            self.tell(f"{path}: Going on from {archive.percent}%.")
        archive = self._finish(path, importing.Importer(archive, file))
        if not archive.records:
            archive.delete()
            raise FieldmarkError(reports.NO_RECORD)
        if is_repeat:
            self.stdout.write(f"{path}: Already imported, so nothing was added.")
        else:
            self.stdout.write("\n  ".join([f"{path}: {reports.summary(archive)}", *reports.remarks(archive)]))

    def _finish(self, path: Path, importer: importing.Importer) -> ArchiveFile:
        told_at = time.monotonic()
        while not importer.is_done:
            if disk.is_full():
                raise DiskFull(PAUSED)
            for damage in importer.advance(self._reader):
                self.tell(f"{path}: Damaged record. {damage}")
            if time.monotonic() - told_at >= PROGRESS_EVERY:
                told_at = time.monotonic()
                archive = importer.archive
                self.tell(f"{path}: {archive.percent}%, {counted(archive.records, 'record')}")
        return importer.archive

    def _fail_on(self, path: Path, sentence: str) -> None:
        self.fail(f"{path}: {sentence}")
