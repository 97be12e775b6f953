from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from webapp.management.base import PlainCommand
from webapp.services.installation import backups


class Command(PlainCommand):
    help = "Replace everything with a backup, keeping a copy of what is replaced. Fieldmark may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="a file made by `fieldmark backup`")

    def handle(self, *, file: Path, **options: Any) -> None:
        replaced = backups.restore(file)
        self.stdout.write(f"{file} is restored. What it replaced is kept in {replaced}")
