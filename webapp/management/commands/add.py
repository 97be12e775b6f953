from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from crawlers import FieldmarkError
from crawlers.collections.definition import is_collection, parse_collection
from crawlers.definition import parse_definition
from crawlers.definition_file import MAX_BYTES
from crawlers.source_lists import ListedSource, is_definition, parse_field_names, read_list
from webapp.management.base import PlainCommand, about, read_start
from webapp.models import Run
from webapp.models.crawlers import QueuedSource, without_removed
from webapp.services.collections import updating
from webapp.services.collections.definitions import add_collection
from webapp.services.crawlers import definitions, importing
from webapp.services.marking import queue_work
from webapp.wording import counted


class Command(PlainCommand):
    help = "Create crawlers and collections from definitions, or crawlers from OPML, CSV or lists of addresses."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
        parser.add_argument(
            "--queue", dest="only_queue", action="store_true", help="fetch nothing; leave a list's sources to be marked"
        )
        parser.add_argument(
            "--fields", default="", help='suggest only these, as in "title, date"; each table then waits to be accepted'
        )

    def handle(self, *, files: list[Path], only_queue: bool, fields: str, **options: Any) -> None:
        choices = importing.ImportChoices(saves_unmarked=not only_queue, wanted=parse_field_names(fields))
        collections = []
        for path in files:
            with self._going_on_after(path):
                data = read_start(path, MAX_BYTES)
                if not is_definition(data, path.name):
                    self._add_list(path, data, choices, only_queue)
                elif is_collection(data):
                    collections.append((path, parse_collection(data)))
                else:
                    self._add_definition(path, data)
        # They come last, since the other files may have their crawlers.
        for path, definition in collections:
            with self._going_on_after(path):
                collection = add_collection(definition)
                updating.catch_up(collection)
                records = counted(collection.record_count, "record")
                self.stdout.write(f"Added {collection.name}: A collection of {records}.")
        # A collection can only tell that a source has moved a show if it has seen the show before.
        updating.catch_up_all()

    @contextmanager
    def _going_on_after(self, path: Path) -> Iterator[None]:
        try:
            with about(path):
                yield
        except FieldmarkError as error:
            self.fail(str(error))

    def _add_definition(self, path: Path, data: bytes) -> None:
        definition = parse_definition(data)
        for warning in definition.warnings:
            self.stderr.write(f"{path}: {warning}")
        self._report_added(definitions.add_crawler(definition))

    def _add_list(self, path: Path, data: bytes, choices: importing.ImportChoices, only_queue: bool) -> None:
        receipt = importing.enqueue(read_list(data, path.name), choices)
        for unusable in receipt.unusable:
            self.fail(f"{path}, line {unusable.line}: {unusable.reason}")
        for crawler in receipt.sites:
            self._report_added(definitions.Added(crawler, definitions.SITE_ADDED))
        # In the order of the list. The crawler application may be taking some of them too.
        for source in receipt.queued:
            if not only_queue:
                queue_work.finish(receipt.batch, source.url)
            self._report_outcome(path, source)

    def _report_outcome(self, path: Path, source: ListedSource) -> None:
        entry = QueuedSource.objects.filter(url=source.url).first()
        if entry and entry.error:
            self.fail(f"{path}, line {source.line}: {entry.error} It stays in the queue.")
            return
        if entry:
            self.stdout.write(f"Queued {entry.name or entry.shown_url}: its table waits to be checked in the browser.")
            return
        first_run = without_removed(Run.objects.filter(crawler__url=source.url)).order_by("pk").first()
        if first_run:
            self._report_added(definitions.Added(first_run.crawler, first_run.message))
        else:
            self.fail(f"{path}, line {source.line}: Someone has removed it from the queue.")

    def _report_added(self, added: definitions.Added) -> None:
        self.stdout.write(f"Added {added.crawler.name}: {added.message}")
