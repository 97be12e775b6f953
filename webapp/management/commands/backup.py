from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from webapp.management.base import PlainCommand
from webapp.services.installation import backups


class Command(PlainCommand):
    help = "Write everything to one file. Fieldmark may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        explanation = "a file, or a folder for a file named by date and time (default: the current folder)"
        parser.add_argument("file", metavar="FILE", nargs="?", type=Path, default=Path(), help=explanation)

    def handle(self, *, file: Path, **options: Any) -> None:
        target = file / backups.dated_name() if file.is_dir() else file
        backups.write(target)
        self.stdout.write(str(target.resolve()))
