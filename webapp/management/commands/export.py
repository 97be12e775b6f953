"""What only captures, collections, definitions and topics need is slow to load, and so is imported where it is used."""

import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from crawlers import FieldmarkError
from crawlers.exports import FORMATS, format_named
from webapp.management.base import PlainCommand, add_format_argument, write_output
from webapp.models import Crawler
from webapp.models.collections import Collection
from webapp.services.exports import exports

DEFINITION = "definition"
HTML = "html"
WARC = "warc"


class Command(PlainCommand):
    help = "Write the records or captures of a crawler, a collection, a tag or a topic, or a definition."

    def add_arguments(self, parser: CommandParser) -> None:
        subject = parser.add_mutually_exclusive_group(required=True)
        subject.add_argument("name", metavar="NAME", nargs="?", help="a crawler or a collection")
        subject.add_argument("--tag", metavar="NAME", help="all the crawlers with this tag")
        subject.add_argument("--topic", metavar="NAME", help="the records that are filed under this topic")
        add_format_argument(parser, HTML, WARC, DEFINITION)
        parser.add_argument("--since", metavar="CURSOR", help="only what changed after the export with this cursor")
        parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="write to this file")

    def handle(
        self,
        *,
        name: str,
        tag: str | None,
        topic: str | None,
        format: str,
        since: str | None,
        output: Path | None,
        **options: Any,
    ) -> None:
        subject = self._subject(name, tag, topic)
        if format.lower() == WARC:
            self._write_captures(subject, since, output)
        elif format.lower() == HTML:
            self._write_page(subject, since, output)
        elif format.lower() != DEFINITION:
            self._write_records(subject, format, exports.parse_cursor(since), output)
        elif isinstance(subject, Collection) and since is None:
            self._write_collection(subject, output)
        elif isinstance(subject, Crawler) and since is None:
            self._write_definition(subject, output)
        else:
            raise FieldmarkError(
                "A definition describes a crawler or a collection: leave out --tag, --topic and --since."
            )

    def _subject(self, name: str, tag: str | None, topic: str | None) -> exports.Subject:
        if tag is not None:
            return exports.tag_named(tag)
        if topic is not None:
            from webapp.services.topics import filing, topics

            found = topics.named(topic)
            # There may be no crawler process to have done it.
            filing.catch_up()
            return found
        subject = exports.crawler_or_collection_named(name)
        if isinstance(subject, Collection):
            self._catch_up(subject)
        return subject

    def _catch_up(self, collection: Collection) -> None:
        from webapp.services.collections import updating

        if collection.topics.exists():
            from webapp.services.topics import filing

            filing.catch_up()
        updating.catch_up(collection)

    def _write_definition(self, crawler: Crawler, output: Path | None) -> None:
        from webapp.services.crawlers import definitions

        write_output([definitions.definition_json(crawler)], output)
        warning = definitions.key_warning(crawler)
        if warning:
            self.tell(warning)

    def _write_collection(self, collection: Collection, output: Path | None) -> None:
        from webapp.services.collections.definitions import definition_json

        write_output([definition_json(collection)], output)

    def _write_captures(self, subject: exports.Subject, since: str | None, output: Path | None) -> None:
        from webapp.services.archives.exporting import warc_of

        if since is not None:
            raise FieldmarkError("A WARC file holds all the captures, so leave out --since.")
        if output is None and sys.stdout.isatty():
            raise FieldmarkError("A WARC file cannot be shown in a terminal. Add -o FILE.")
        is_gzipped = output is not None and output.suffix.lower() == ".gz"
        write_output(warc_of(subject, is_gzipped), output)

    def _write_page(self, subject: exports.Subject, since: str | None, output: Path | None) -> None:
        from webapp.services.collections import agenda

        if not isinstance(subject, Collection):
            raise FieldmarkError(f"Only a collection has a page. Make one of “{subject.name}”, and export that.")
        if since is not None:
            raise FieldmarkError("A page shows the whole collection, so leave out --since.")
        write_output(agenda.write_page(subject), output)

    def _write_records(self, subject: exports.Subject, format: str, since: int | None, output: Path | None) -> None:
        writer = format_named(format, HTML, WARC, DEFINITION)
        if writer is FORMATS["xlsx"] and output is None and sys.stdout.isatty():
            raise FieldmarkError("A workbook cannot be shown in a terminal. Add -o FILE.")
        selection = exports.select(subject, since)
        write_output(selection.write(writer), output)
        if writer.is_table:
            self.tell(f"Cursor: {selection.cursor}")
