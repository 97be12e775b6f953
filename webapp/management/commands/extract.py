from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.definition import Definition
from crawlers.exports import export_of, format_named
from crawlers.fetching import Limits
from crawlers.gathering.defining import first_page_for, lay_on_document, lay_on_source
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.gathering.months import follow_source
from crawlers.source_keys import SourceKeys, public_address
from crawlers.sources import Fetched, Fetcher, MemoryHostStore, Session, clean_address
from crawlers.sources.browser.rendered import BrowserSettings
from crawlers.training import extractor_of
from webapp.management.base import PlainCommand, about, add_format_argument, load_definition, read_start, write_output
from webapp.wording import counted


class Command(PlainCommand):
    help = "Extract records from one address or file, and store nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", metavar="URL_OR_FILE")
        parser.add_argument("--definition", metavar="FILE", type=Path, required=True)
        add_format_argument(parser)

    def handle(self, *, source: str, definition: Path, format: str, **options: Any) -> None:
        writer = format_named(format)
        with about(definition):
            defined = load_definition(definition)
        for warning in defined.warnings:
            self.stderr.write(f"{definition}: {warning}")
        if defined.scope:
            raise FieldmarkError("A site is crawled over time, so use `add` and `run` for it, not `extract`.")
        timezone = defined.timezone or "UTC"
        fetcher = Fetcher(MemoryHostStore(), settings.PRIVATE_HOSTS, settings.HOST_DELAY, proxy=settings.PROXY)
        browser_settings = BrowserSettings(settings.BROWSER, settings.BROWSERS)
        is_address = "://" in source
        address = clean_address(source) if is_address else defined.source.url
        asked = defined.source.at(address) if is_address else replace(defined.source, months=1)
        if asked.request != defined.source.request:
            self.stderr.write("The definition's headers and keys are not sent, since they are for another site.")
        with Session(asked, fetcher, timezone, browser_settings=browser_settings) as session:
            gatherer = Gatherer(session)
            first = first_page_for(defined, gatherer) if is_address else _open(Path(source), defined)
            with about(definition):
                if is_address:
                    first, training_set = lay_on_source(defined, first, gatherer)
                else:
                    training_set = lay_on_document(defined, first.document, gatherer)
                extractor = extractor_of(training_set, timezone)
            listing = follow_source(gatherer, first, extractor)
            result = gatherer.extract(listing.document, extractor)
        notes = [f"Row {held.row} was not published. {held.reason}" for held in result.held]
        notes += [f"Row {row}: {reason}" for row, reason in result.unread_details.items()]
        reasons = Counter(found.reason for found in result.left_out)
        notes += [f"{counted(count, 'row')} left out: {reason}" for reason, count in reasons.items()]
        for note in filter(None, dict.fromkeys([*notes, first.warning, listing.broke_off, listing.cap_notice])):
            self.stderr.write(note)
        document = replace(first.document, rows=result.rows)
        fixed = dict(defined.fixed)
        records = [
            replace(record, text=record.text | fixed | record.text, forms=fixed | record.forms)
            for record in result.records
        ]
        types = extractor.all_types | {name: "text" for name in fixed if name not in extractor.all_types}
        export = export_of(defined.name, document, records, types, timezone)
        keys = SourceKeys(defined.source.url, address, document.url)
        export = replace(export, source=public_address(export.source), records=map(keys.strip_record, export.records))
        write_output(writer.write(export), None)


def _open(path: Path, definition: Definition) -> FetchedDocument:
    """A file stands for the definition's source, so its links are resolved against that address."""
    most_bytes = Limits().max_bytes
    with about(path):
        data = read_start(path, most_bytes)
        if len(data) > most_bytes:
            raise FieldmarkError(f"The file is larger than {most_bytes // 1_000_000} MB.")
        return FetchedDocument.of(Fetched(definition.source.shown_url, data, None, fetched_at=now()))
