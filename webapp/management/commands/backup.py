from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.text import get_text_list

from webapp import data_folder
from webapp.management.base import PlainCommand
from webapp.services.installation import backups
from webapp.wording import counted


class Command(PlainCommand):
    help = "Write everything to one file. Fieldmark may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        explanation = "a file, or a folder for a file named by date and time (default: the current folder)"
        parser.add_argument("file", metavar="FILE", nargs="?", type=Path, default=Path(), help=explanation)

    def handle(self, *, file: Path, **options: Any) -> None:
        target = file
        if file.is_dir():
            target = file / backups.dated_name()
        folder = backups.live_database().parent
        saved = [counted(count, noun) for noun, count in backups.contents().items() if count]
        # Any other command that was run on the wrong folder has left an empty installation there.
        if not saved:
            raise data_folder.nothing_to_back_up()
        backups.write(target)
        self.tell(f"Saved {get_text_list(saved, 'and')} from {folder}.")
        self.stdout.write(str(target.resolve()))
