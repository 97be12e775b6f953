"""Takes in lists of sources and definition files: their sources are queued, or become crawlers at once."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from django.contrib.auth.models import User

from crawlers import FieldmarkError
from crawlers.collections.definition import is_collection, parse_collection
from crawlers.definition import parse_definition
from crawlers.schedule import Schedule
from crawlers.scope import Scope
from crawlers.source_definition import NO_SECRETS, LeftOutSecrets
from crawlers.source_lists import ListedSource, ListLine, UnusableLine, is_definition, read_list
from crawlers.sources import Source
from webapp.batching import batches
from webapp.database import AdvisoryLock, exclusive_transaction
from webapp.models import Capture, Crawler
from webapp.models.collections import Collection
from webapp.models.crawlers import QueuedSource
from webapp.services.captures import captures
from webapp.services.collections.definitions import add_collection
from webapp.services.crawlers import access, crawlers, definitions

HOURLY = Schedule("1h")

_PASTED = "The pasted text"


@dataclass(frozen=True, slots=True)
class ImportChoices:
    """What goes for a whole list. A line's own schedule comes first, and its own tags are kept."""

    saves_unmarked: bool = True
    schedule: Schedule = HOURLY
    tags: tuple[str, ...] = ()
    # For lines that name no kind.
    are_sites: bool = False
    # These are for one definition: its secrets, and the administrator who excepts its address from robots.txt.
    left_out: LeftOutSecrets = NO_SECRETS
    excepted_by: User | None = None
    # The only fields to suggest. With any, every source waits until its table is accepted.
    wanted: tuple[str, ...] = ()


@dataclass(slots=True)
class ImportReport:
    added: list[definitions.Added] = field(default_factory=list)
    collections: list[Collection] = field(default_factory=list)
    queued: int = 0
    sites: int = 0
    # Where, and why.
    problems: list[tuple[str, str]] = field(default_factory=list)
    # About definitions that can be used all the same.
    warnings: list[str] = field(default_factory=list)
    has_failed_definition: bool = False


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of the lines of one list."""

    batch: str
    queued: list[ListedSource] = field(default_factory=list)
    unusable: list[UnusableLine] = field(default_factory=list)
    # They need no marks, and so no place in the queue.
    sites: list[Crawler] = field(default_factory=list)


def import_files(files: Iterable[tuple[str, bytes]], choices: ImportChoices) -> ImportReport:
    """Import files, each given with its name. Collections come last, since the others may have their crawlers."""
    report = ImportReport()
    collections = []
    for file_name, data in files:
        if is_definition(data, file_name) and is_collection(data):
            collections.append((file_name, data))
        else:
            _import_sources(data, file_name, choices, report)
    for file_name, data in collections:
        try:
            report.collections.append(add_collection(parse_collection(data)))
        except FieldmarkError as error:
            report.problems.append((file_name or _PASTED, str(error)))
    return report


def _import_sources(data: bytes, file_name: str, choices: ImportChoices, report: ImportReport) -> None:
    """Add a definition's crawler or queue a list's sources, and note in the report how that went."""
    name = file_name or _PASTED
    is_one_crawler = is_definition(data, file_name)
    try:
        if is_one_crawler:
            definition = parse_definition(data, choices.left_out)
            if choices.excepted_by and not definition.scope:
                source = access.with_robots_exception(definition.source, choices.excepted_by, definition.source.url)
                definition = replace(definition, source=source)
            definition = replace(definition, tags=_with_tags(definition.tags, choices))
            report.warnings += [f"{name}: {warning}" for warning in definition.warnings]
            report.added.append(definitions.add_crawler(definition, with_further_pages=False))
            return
        receipt = enqueue(read_list(data, file_name), choices)
    except FieldmarkError as error:
        report.problems.append((name, str(error)))
        report.has_failed_definition = report.has_failed_definition or is_one_crawler
    else:
        report.queued += len(receipt.queued)
        report.sites += len(receipt.sites)
        place = f"{file_name}, line" if file_name else "Line"
        report.problems += [(f"{place} {unusable.line}", unusable.reason) for unusable in receipt.unusable]


def enqueue(lines: Sequence[ListLine], choices: ImportChoices) -> Receipt:
    """Queue a list's feeds and pages, and save its sites.

    A source that is waiting already takes what the new list says, so a list can be mended and added again.
    """
    receipt = Receipt(secrets.token_hex(16))
    sites = []
    for source in _usable_sources(lines, receipt.unusable):
        if source.kind == "site" or (choices.are_sites and not source.kind):
            sites.append(source)
        else:
            receipt.queued.append(source)

    for some in batches(receipt.queued):
        entries = [_queue_entry(source, choices, receipt.batch) for source in some]
        with exclusive_transaction(AdvisoryLock.QUEUEING):
            _dequeue(some)
            QueuedSource.objects.bulk_create(entries)
    for some in batches(sites):
        _dequeue(some)
    for source in sites:
        receipt.sites.append(crawlers.create_site(_site_settings(source, choices), Scope()))
    return receipt


def _usable_sources(lines: Sequence[ListLine], unusable: list[UnusableLine]) -> list[ListedSource]:
    """Return the sources that can be added, and note why each other line cannot."""
    followed = {crawlers.address_key(url): name for url, name in Crawler.objects.values_list("url", "name")}
    in_work = QueuedSource.objects.exclude(draft=None).exclude(draft__history=[], is_accepted=False)
    being_marked = set(in_work.values_list("url", flat=True))
    listed = {line.url for line in lines if isinstance(line, ListedSource)}
    names = {*Crawler.objects.values_list("name", flat=True), *Collection.objects.values_list("name", flat=True)}
    names.update(name for url, name in QueuedSource.objects.values_list("url", "name") if url not in listed)
    usable: dict[str, ListedSource] = {}
    for line in lines:
        if isinstance(line, UnusableLine):
            unusable.append(line)
            continue
        key = crawlers.address_key(line.url)
        if key in followed:
            reason = f"The crawler “{followed[key]}” follows this address already."
        elif key in usable:
            reason = f"The same address is on line {usable[key].line}."
        elif line.is_name_chosen and line.name in names:
            reason = f"The name “{line.name}” is in use. Choose another, or leave it out."
        elif line.url in being_marked:
            reason = "It is in the queue already, and its marking has begun."
        else:
            usable[key] = line
            names.add(line.name)
            continue
        unusable.append(UnusableLine(line.line, reason))
    return list(usable.values())


def _dequeue(listed: Sequence[ListedSource]) -> None:
    """Take these addresses out of the queue, with the drafts that nobody has changed, which go with their captures."""
    entries = QueuedSource.objects.filter(url__in=[source.url for source in listed], is_accepted=False)
    contents = dict(entries.filter(draft__history=[]).values_list("draft__capture", "draft__capture__content"))
    Capture.objects.filter(pk__in=contents).delete()
    captures.sweep(contents.values())
    entries.filter(draft=None).delete()


def _queue_entry(source: ListedSource, choices: ImportChoices, batch: str) -> QueuedSource:
    entry = new_entry(source.url, source.name, source.schedule or choices.schedule, _with_tags(source.tags, choices))
    entry.batch = batch
    entry.wanted = list(choices.wanted)
    entry.is_saving = entry.saves_unmarked = choices.saves_unmarked and not choices.wanted
    return entry


def new_entry(url: str, name: str, schedule: Schedule, tags: Sequence[str]) -> QueuedSource:
    host = urlsplit(url).netloc.rpartition("@")[2]
    return QueuedSource(
        url=url, host=host, name=name, every=schedule.every, at=schedule.at, on=schedule.on, tags=list(tags)
    )


def settings_of(entry: QueuedSource, source: Source, title: str) -> crawlers.Settings:
    """Give the settings that an entry's line in its list asks for. Without a name it takes the source's title."""
    return crawlers.Settings(_name_for(entry.name, title, source.url), source, entry.schedule, "", tuple(entry.tags))


def _site_settings(source: ListedSource, choices: ImportChoices) -> crawlers.Settings:
    schedule = choices.schedule
    if schedule == HOURLY:
        schedule = crawlers.DAILY
    name = _name_for(source.name, "", source.url)
    tags = _with_tags(source.tags, choices)
    return crawlers.Settings(name, Source(source.url), source.schedule or schedule, "", tags)


def _with_tags(own: Sequence[str], choices: ImportChoices) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*own, *choices.tags]))


def _name_for(chosen: str, title: str, url: str) -> str:
    if chosen:
        return crawlers.free_name(chosen)
    return crawlers.name_for(title, url)
