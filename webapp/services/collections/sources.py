"""The crawlers that a collection draws on, and their records with the fields lined up."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db.models import BooleanField, Exists, ExpressionWrapper, Max, OuterRef, Q, QuerySet, Subquery

from crawlers.collections.columns import SourceFields, with_columns
from crawlers.collections.lining_up import Placement, line_up, placements_of
from crawlers.collections.view import CollectionView
from crawlers.digests import digest
from crawlers.exports import ExportedRecord
from crawlers.source_keys import PrivateAddresses
from crawlers.version import __version__
from webapp.batching import batches
from webapp.models import Crawler, Record, Version, Workspace
from webapp.models.collections import Collection, Member
from webapp.models.edits import Edit
from webapp.models.studies import Study
from webapp.models.topics import Filing
from webapp.services.collections.source_kinds import is_news_feed
from webapp.services.exports.answers import SettledAnswers
from webapp.services.exports.records import RecordReader, addresses_of, load_stored
from webapp.services.versions import versions_in_use


@dataclass(frozen=True, slots=True)
class Coverage:
    """What a collection draws on. Crawlers and topics are given by id, tags by name."""

    crawlers: tuple[int, ...] = ()
    tags: tuple[str, ...] = ()
    topics: tuple[int, ...] = ()
    preferred: tuple[int, ...] = ()


@dataclass
class CollectionSource:
    """One crawler, as a collection reads it."""

    crawler: Crawler
    # Only its records in these topics are collected. With none, all are.
    topics: tuple[int, ...]
    fields: SourceFields
    placements: tuple[Placement, ...]
    # While its fields are being renamed, some records still have the old names. These are the new ones, by the old.
    renamed: dict[str, str]

    @property
    def records(self) -> QuerySet[Record]:
        records = Record.objects.filter(crawler=self.crawler)
        if not self.topics:
            return records
        return records.filter(pk__in=self._filings.filter(is_in=True).values("row"))

    @property
    def last_change(self) -> int:
        """The number of the last change to its records, or to which of them are in its topics."""
        if not self.topics:
            return self.crawler.change
        return max(self.crawler.change, self._filings.aggregate(last=Max("change"))["last"] or 0)

    def changes_after(self, since: int) -> dict[int, int]:
        """Give the change number of each of its records that has changed or entered a topic after a cursor."""
        changed = self.records.filter(change__gt=since)
        changes = dict(changed.values_list("pk", "change"))
        if self.topics:
            refiled = self.records.filter(pk__in=self._filings.filter(change__gt=since).values("row"))
            changes.update(refiled.values_list("pk", "change"))
        return changes

    @property
    def _filings(self) -> QuerySet[Filing]:
        return Filing.objects.filter(topic__in=self.topics, crawler=self.crawler)

    def read(self, rows: Sequence[int]) -> dict[int, ExportedRecord]:
        """Read a batch of its records, lined up, by their primary keys."""
        return self.read_stored(load_stored(rows))

    def read_stored(self, stored: Sequence[Any]) -> dict[int, ExportedRecord]:
        lined_up = {}
        for row, record in self._reader.of_stored(stored).items():
            public = self._private_addresses.strip_record(record)
            lined_up[row] = line_up(self._with_new_names(public), self.placements)
        return lined_up

    def _with_new_names(self, record: ExportedRecord) -> ExportedRecord:
        if self.renamed.keys().isdisjoint(record.text):
            return record
        return replace(
            record,
            text={self.renamed.get(name, name): text for name, text in record.text.items()},
            values={self.renamed.get(name, name): value for name, value in record.values.items()},
        )

    @cached_property
    def _private_addresses(self) -> PrivateAddresses:
        return PrivateAddresses(*addresses_of(self.crawler))

    @cached_property
    def _reader(self) -> RecordReader:
        return RecordReader(self.crawler, None, keeps_withdrawn=True, names_crawler=True)

    @cached_property
    def shown_url(self) -> str:
        return self.crawler.shown_url

    @cached_property
    def settings_digest(self) -> str:
        """A digest of all that can make its records read otherwise although they have not changed."""
        crawler = self.crawler
        settings = (crawler.name, crawler.url, crawler.moved_to, crawler.zone_name)
        return digest(repr((__version__, settings, self.topics, self.placements)))


@dataclass(frozen=True, slots=True)
class SourceRecord:
    """A member's own record, lined up."""

    crawler: Crawler
    record: ExportedRecord


@dataclass(frozen=True, slots=True)
class CollectionSources:
    # By crawler id, the most preferred first.
    by_id: dict[int, CollectionSource]
    # With its columns, which are the proposed ones if it had none.
    view: CollectionView
    study: Study | None = None

    @property
    def answers(self) -> SettledAnswers:
        return SettledAnswers(self.study, self._chosen_names)

    @property
    def field_names(self) -> list[str]:
        """The names of the fields that are published: the chosen columns, and then the answers."""
        return [*self._chosen_names, *self.answers.questions]

    @property
    def _chosen_names(self) -> list[str]:
        return [column.name for column in self.view.columns if column.is_chosen]

    def read(self, members: Iterable[Member]) -> dict[str, SourceRecord]:
        """Read members' records by their ids, the most preferred first. Those whose crawler has left are missing."""
        crawler_of = {member.row_id: member.crawler_id for member in members}
        # One day's records are of many crawlers, so they are loaded together.
        stored_by_crawler = defaultdict(list)
        for rows in batches(sorted(crawler_of)):
            for stored in load_stored(rows):
                stored_by_crawler[crawler_of[stored["pk"]]].append(stored)
        found = {}
        for crawler_id, source in self.by_id.items():
            if crawler_id not in stored_by_crawler:
                continue
            for record in source.read_stored(stored_by_crawler[crawler_id]).values():
                found[record.id] = SourceRecord(source.crawler, record)
        return found


def coverage_of(collection: Collection) -> Coverage:
    return Coverage(
        tuple(collection.crawlers.order_by("pk").values_list("pk", flat=True)),
        tuple(collection.tags),
        tuple(collection.topics.order_by("pk").values_list("pk", flat=True)),
        tuple(collection.preferred),
    )


def sources_of(collection: Collection) -> CollectionSources:
    sources = find_sources(coverage_of(collection), collection.view)
    return replace(sources, study=Study.objects.filter(collection=collection).first())


def find_sources(coverage: Coverage, view: CollectionView) -> CollectionSources:
    whole = set(Crawler.objects.filter(_is_covered_whole(coverage)).values_list("pk", flat=True))
    places = {crawler_id: place for place, crawler_id in enumerate(coverage.preferred)}
    crawlers = list(covered_crawlers(coverage).defer("history", "order", "settled", "access").order_by("pk"))
    crawlers.sort(key=lambda crawler: places.get(crawler.pk, len(places)))
    renamed = _fields_being_renamed(crawlers)
    fields = _fields_of(crawlers, renamed)
    view = with_columns(view, fields)
    zone_name = Workspace.get().timezone
    by_id = {}
    for crawler, its_fields in zip(crawlers, fields, strict=True):
        crawler.workspace_zone_name = zone_name
        topics = () if crawler.pk in whole else coverage.topics
        placements = placements_of(its_fields, view.columns)
        by_id[crawler.pk] = CollectionSource(crawler, topics, its_fields, placements, renamed[crawler.pk])
    return CollectionSources(by_id, view)


def state_of_sources(collection: Collection) -> str:
    """Give a digest that differs whenever there may be something to read. It is quick, since every request asks."""
    coverage = coverage_of(collection)
    crawlers = covered_crawlers(coverage).annotate(
        is_whole=ExpressionWrapper(_is_covered_whole(coverage), BooleanField()),
        last_version=Subquery(Version.objects.filter(crawler=OuterRef("pk")).order_by("-number").values("pk")[:1]),
    )
    columns = ("pk", "change", "name", "url", "moved_to", "timezone", "fixed", "is_whole", "last_version")
    filed = [Filing.objects.filter(topic=topic).order_by("-change").values("change")[:1] for topic in coverage.topics]
    answered = Study.objects.filter(collection=collection).values("change")
    states = [list(found) for found in (crawlers.order_by("pk").values_list(*columns), *filed, answered)]
    return digest(repr((__version__, collection.revision, Workspace.get().timezone, coverage, states)))


def covered_crawlers(coverage: Coverage) -> QuerySet[Crawler]:
    is_covered = _is_covered_whole(coverage)
    if coverage.topics:
        is_covered |= Q(Exists(Filing.objects.filter(topic__in=coverage.topics, crawler=OuterRef("pk"))))
    return Crawler.objects.filter(is_covered)


def _is_covered_whole(coverage: Coverage) -> Q:
    tagged = Crawler.tags.through.objects.filter(tag__name__in=coverage.tags)
    return Q(pk__in=coverage.crawlers) | Q(pk__in=tagged.values("crawler"))


def _fields_being_renamed(crawlers: Sequence[Crawler]) -> dict[int, dict[str, str]]:
    """Give each crawler's new names by the old ones, but for an old name that another field has taken."""
    renamed: dict[int, dict[str, str]] = defaultdict(dict)
    for edit in Edit.objects.filter(crawler__in=crawlers, is_finished=False):
        current = dict(edit.crawler.version.fields)
        renamed[edit.crawler_id] = {old: new for old, new in edit.work.get("names", {}).items() if old not in current}
    return renamed


def _fields_of(crawlers: Sequence[Crawler], renamed: dict[int, dict[str, str]]) -> list[SourceFields]:
    """Give the fields of each crawler's current version, of older ones that still have records, and its fixed ones."""
    types: dict[int, dict[str, str]] = defaultdict(dict)
    versions = versions_in_use().filter(crawler__in=crawlers)
    many: dict[int, set[str]] = defaultdict(set)
    current: dict[int, Version] = {}
    for version in versions.order_by("-number").only("crawler", "fields", "marks"):
        current.setdefault(version.crawler_id, version)
        many[version.crawler_id].update(version.many)
        for name, type in version.fields:
            types[version.crawler_id].setdefault(renamed[version.crawler_id].get(name, name), type)
    found = []
    for crawler in crawlers:
        for name, _ in crawler.fixed:
            types[crawler.pk].setdefault(name, "text")
        has_stories = crawler.is_site or is_news_feed(crawler, current.get(crawler.pk), types[crawler.pk])
        found.append(SourceFields(crawler.pk, types[crawler.pk], many[crawler.pk], has_stories))
    return found
