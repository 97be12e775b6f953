"""Loads and writes a crawler's rows and records. Nothing else writes a run's rows, or uses plain SQL for them.

Changes are worked out first, outside any transaction (`changes.py`, `plans.py`). The writer then opens one, locks the
crawler's row, and writes them if the crawler's revision is still the one that they were worked out on.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from django.db import connection
from django.db.models import F, Min, QuerySet
from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError, Row
from crawlers.facts import Facts
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.health.diagnosis import Health
from crawlers.identity.known import UNTRUSTED, CrawlerState, KnownRow, RowKeys, Vitals
from crawlers.sources import Fetched
from webapp.batching import batches
from webapp.models import Crawler, Record, Run, SourceRow, Version
from webapp.models.edits import Edit
from webapp.models.records import as_known, last_reading
from webapp.plain_sql import (
    execute_sql,
    fields_of,
    insert,
    insert_new,
    parse_json,
    placeholders,
    select_objects,
    update_columns,
)
from webapp.services import versions
from webapp.services.captures import captures
from webapp.services.runs.changes import RECORD_COLUMNS, Changes, count_change
from webapp.services.runs.leases import Lease
from webapp.services.versions import NewVersion

# Rows with equal text are told apart by nothing else, so any number of them may be needed. Of the others, enough are
# loaded to know a show that repeats, but not every evening that it has had.
MOST_GONE_ROWS_BY_KEY = {"content_key": 5000, "guid_key": 20, "link_key": 20, "name_key": 20}
MOST_LATELY_GONE = 100
USUAL_RECORDS = 200
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)

LEAVING_COLUMNS = ("listed", "last_seen", "left_at", "name_key")
ROW_COLUMNS = (
    *("data", "capture", "fetched_at", "content_key", "guid_key", "link_key"),
    *("cause", "reason", "moved_from", "waits_until", "reading", "skipped", "is_parent"),
    *("detail", "detail_capture", "detail_check"),
    *LEAVING_COLUMNS,
)


class LeaseLost(FieldmarkError):
    def __init__(self) -> None:
        super().__init__("The crawler was removed, changed or taken over during the run, so nothing more was stored.")


@dataclass(slots=True)
class Plan:
    """All that a list's run, or one batch of a site's, will write. It holds while the crawler's revision stays."""

    # The rows that were found, as they will be stored.
    rows: list[SourceRow] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes)
    # The crawler's own columns that change with them.
    columns: dict[str, Any] = field(default_factory=dict)
    # None leaves the crawler's alarm and history as they are.
    health: Health | None = None
    repair: NewVersion | None = None

    # A list's first page, if it was fetched.
    source: FetchedDocument | None = None
    # Rows whose text is new, and rows whose own page is, each with the page to keep as its capture.
    row_pages: list[tuple[SourceRow, Fetched]] = field(default_factory=list)
    own_pages: list[tuple[SourceRow, Fetched]] = field(default_factory=list)
    # Pages of the list that are kept if they differ from their last capture.
    list_pages: list[Fetched] = field(default_factory=list)

    # From then on the same document would publish something else.
    valid_until: datetime | None = None
    # How many of the rows are not published as they stand.
    held: int = 0
    # How many records' own pages were due, but are left to the next run.
    own_pages_waiting: int = 0

    @property
    def has_effect(self) -> bool:
        """Whether it changes a record or the crawler's marks."""
        changes_a_record = any(change.kind != "kept" for change in self.changes.records)
        return bool(changes_a_record or self.changes.left or self.changes.returned or self.repair)


def write_plan(crawler: Crawler, plan: Plan) -> None:
    """Write a plan. Call it in a transaction that has locked the crawler, which is kept in step with the database."""
    if plan.repair:
        versions.add(crawler, plan.repair)
    _keep_captures(crawler, plan)
    write_changes(crawler, plan.changes)
    update_crawler(crawler, plan.columns | health_columns(crawler, plan))


def health_columns(crawler: Crawler, plan: Plan) -> dict[str, Any]:
    """Return the crawler's columns that change with a plan's health."""
    if plan.health is None:
        return {}
    short_runs = plan.health.count_short_runs(crawler.short_runs)
    return {
        "alarm": plan.health.alarm_after(short_runs),
        "notice": plan.health.notice,
        "is_suspended": plan.health.is_suspended,
        "short_runs": short_runs,
        "history": plan.health.add_to(crawler.history),
    }


def write_changes(crawler: Crawler, changes: Changes) -> None:
    """Write rows and their records, and raise the revision. Call it in a transaction that has locked the crawler."""
    _write_rows(crawler, changes)
    if changes.records or changes.left or changes.returned:
        _write_records(crawler, changes)
    new_records = changes.count("new") - changes.count("withdrawn")
    newly_held = changes.held - sum(bool(row.cause) for row in changes.doubles)
    execute_sql(
        "UPDATE webapp_crawler SET revision = revision + 1, record_count = record_count + %s, "
        "held_count = held_count + %s WHERE id = %s",
        [new_records, newly_held, crawler.pk],
    )
    crawler.revision += 1


def _write_rows(crawler: Crawler, changes: Changes) -> None:
    if changes.doubles:
        SourceRow.objects.filter(pk__in=[row.pk for row in changes.doubles]).delete()
    update_columns([row for row in changes.left if not changes.has_touched(row)], LEAVING_COLUMNS)
    # Parents go first, since a new one has no primary key yet.
    children = [row for row in changes.rows.values() if row.parent]
    _save_rows(crawler, [row for row in changes.rows.values() if not row.parent])
    for child in children:
        parent = child.parent
        assert parent
        child.parent_id = parent.pk
        child.capture_id = parent.capture_id
        child.detail_capture_id = parent.detail_capture_id
    _save_rows(crawler, children)


def _save_rows(crawler: Crawler, rows: Sequence[SourceRow]) -> None:
    update_columns([row for row in rows if row.pk], ROW_COLUMNS)
    new_rows = [row for row in rows if not row.pk]
    for row in new_rows:
        row.crawler_id = crawler.pk
    insert_new(new_rows)


def _write_records(crawler: Crawler, changes: Changes) -> None:
    for keys in batches([row.pk for row in changes.returned]):
        called_off = Record.objects.filter(pk__in=keys, withdrawn_while_gone=True)
        called_off.update(withdrawn_by_hand=False, withdrawn_while_gone=False)
    number = count_change(crawler)
    # Whether its row is listed is part of what a record exports.
    for keys in batches([row.pk for row in (*changes.left, *changes.returned)]):
        execute_sql(f"UPDATE webapp_record SET change = %s WHERE row_id IN {placeholders(keys)}", [number, *keys])

    records = []
    for change in changes.records:
        if change.after:
            change.after.row_id = change.row.pk
            change.after.crawler_id = crawler.pk
            change.after.version_id = crawler.version.pk
            records.append(change.after)
        elif change.before and change.kind == "withdrawn":
            change.before.withdrawn = True
            records.append(change.before)
    moment = now()
    renewed = {change.row.pk for change in changes.records if change.kind == "renewed"}
    for record in records:
        record.change = number
        if record.row_id not in renewed:
            record.updated_at = moment
    # Only these columns are overwritten, so a person's corrections stay.
    overwritten = ", ".join(f'"{each.column}" = excluded."{each.column}"' for each in fields_of(Record, RECORD_COLUMNS))
    for batch in batches(records):
        insert(batch, Record._meta.concrete_fields, f"ON CONFLICT (row_id) DO UPDATE SET {overwritten}")


def _keep_captures(crawler: Crawler, plan: Plan) -> None:
    """Keep each of the plan's pages once, and point its rows at them."""
    source = plan.source
    first_page = source and source.fetched
    pages = {id(page): page for _, page in (*plan.row_pages, *plan.own_pages)}
    for page in plan.list_pages:
        if id(page) not in pages and captures.has_changed(page, crawler, is_source=page is first_page):
            pages[id(page)] = page

    capture_ids = {}
    if source and pages.pop(id(first_page), None):
        capture_ids[id(first_page)] = captures.keep_source(source, crawler).pk
    elif source and source.document.page and captures.shows_other_words(source, crawler):
        captures.keep_source(source, crawler, is_temporary=True)
    if pages:
        kept = captures.keep_all(list(pages.values()), crawler, is_source=False)
        capture_ids |= {key: capture.pk for key, capture in zip(pages, kept, strict=True)}

    for row, page in plan.row_pages:
        row.capture_id = capture_ids[id(page)]
    for row, page in plan.own_pages:
        row.detail_capture_id = capture_ids[id(page)]


def update_crawler(crawler: Crawler, columns: dict[str, Any]) -> None:
    """Set these columns on the crawler, and write only them."""
    for name, value in columns.items():
        setattr(crawler, name, value)
    if columns:
        update_columns([crawler], tuple(columns))


def write_run(run: Run) -> None:
    insert_new([run])


def take_on_trust(crawler: Crawler) -> None:
    """Make the source as it is the usual one, because a person has said that nothing is wrong."""
    Crawler.objects.filter(pk=crawler.pk).update(
        history=[], etag="", last_modified="", digest="", next_run_at=now(), revision=F("revision") + 1
    )


# Loading


class StoredRows:
    """A crawler's rows for one plan. The engine decides on `state`, and the plan then changes their models."""

    def __init__(self, crawler: Crawler, listed: Sequence[SourceRow] | None = None) -> None:
        self.crawler = crawler
        self._known: dict[int, KnownRow] = {}
        self._models: dict[KnownRow, SourceRow] = {}
        if listed is None:
            listed = _select_rows("crawler_id = %s AND parent_id IS NULL AND listed", [crawler.pk])
        self.state = CrawlerState(
            listed=self._as_known(sorted(listed, key=lambda row: row.pk)),
            order=crawler.order,
            seen_at=crawler.seen_at,
            link_tokens=crawler.link_tokens,
            history=[Vitals(*run) for run in crawler.history],
            is_suspended=crawler.is_suspended,
            short_runs=crawler.short_runs,
            list_pages=[(address, rows) for address, rows in crawler.list_pages],
            past=self,
        )

    def model_of(self, known: KnownRow) -> SourceRow:
        return self._models[known]

    def listed_document(self) -> Document:
        """Return the source as it was last stored."""
        crawler = self.crawler
        rows = [replace(known.row, fetched_at=None) for known in self.state.listed_in_order()]
        return crawler.document_of(rows, crawler.seen_at or crawler.created_at)

    def find_gone(self, keys: Sequence[RowKeys]) -> list[KnownRow]:
        numbers = {number for batch in batches(keys) for number in _select_gone(self.crawler, batch)}
        gone = []
        for batch in batches(sorted(numbers)):
            gone += self._as_known(_select_rows(f"id IN {placeholders(batch)}", batch))
        return gone

    def lately_gone(self) -> list[KnownRow]:
        gone = rows_of_source(self.crawler).filter(listed=False).order_by(F("last_seen").desc(nulls_last=True), "pk")
        return self._as_known(gone[:MOST_LATELY_GONE])

    def gone_during_alarm(self) -> list[KnownRow]:
        return self._as_known(stored_rows(self.crawler).filter(cause=UNTRUSTED, listed=False))

    def usual_records(self) -> list[Facts]:
        if self.crawler.version.marks.get("record_for_each"):
            parents = self.crawler.rows.filter(is_parent=True, cause="", reading__isnull=False).order_by("-pk")
            parents = parents.filter(fetched_at__gte=self.crawler.version.since or LONG_AGO)
            return list(filter(None, map(last_reading, parents.only("crawler", "reading")[:USUAL_RECORDS])))
        parameters = [self.crawler.pk, connection.ops.adapt_datetimefield_value(self.crawler.version.since or LONG_AGO)]
        latest = f"AND cause = '' AND fetched_at >= %s ORDER BY 1 DESC LIMIT {USUAL_RECORDS}"
        found = execute_sql(
            'SELECT row_id, reading, text, "values" FROM webapp_record JOIN webapp_sourcerow ON id = row_id '
            f"WHERE webapp_record.crawler_id = %s AND NOT withdrawn {latest}",
            parameters,
        )
        found += execute_sql(
            "SELECT id, reading, NULL, NULL FROM webapp_sourcerow "
            f"WHERE crawler_id = %s AND NOT (skipped = '') AND reading IS NOT NULL {latest}",
            parameters,
        )
        found = sorted(found, key=lambda columns: -columns[0])[:USUAL_RECORDS]
        readings, texts, values = (parse_json([columns[place] for columns in found]) for place in (1, 2, 3))
        usual = []
        for reading, text, forms in zip(readings, texts, values, strict=True):
            usual.append(Facts(**reading) if reading else Facts(text, forms))
        return usual

    def sampled_rows(self) -> list[Row]:
        return self.crawler.version.training_set.sample.rows

    def marked_pages(self) -> list[Document]:
        snapshots = self.crawler.version.training_set.snapshots
        return [snapshot.document for snapshot in snapshots if not snapshot.is_detail]

    def _as_known(self, rows: Iterable[SourceRow]) -> list[KnownRow]:
        found = []
        for row in rows:
            if row.pk not in self._known:
                self._known[row.pk] = as_known(row)
                self._models[self._known[row.pk]] = row
            found.append(self._known[row.pk])
        return found


def lock_crawler(crawler_id: int) -> Crawler | None:
    """Load a crawler and lock it until the transaction ends. Return None if it has been removed."""
    # A long list's order takes longer to load than most transactions last.
    return Crawler.objects.select_for_update(no_key=True).defer("order").filter(pk=crawler_id).first()


def get_leased(lease: Lease) -> Crawler:
    """Load the lease's crawler with its version, or raise LeaseLost."""
    crawler = _select_leased(lease, "")
    latest = "WHERE crawler_id = %s ORDER BY number DESC LIMIT 1"
    for version in select_objects(Version, latest, [crawler.pk], deferred="sample"):
        crawler.version = version
    return crawler


def lock_leased(lease: Lease) -> Crawler:
    """Load the lease's crawler and lock it until the transaction ends, or raise LeaseLost."""
    if connection.features.has_select_for_update:
        return _select_leased(lease, connection.ops.for_update_sql(no_key=True))
    return _select_leased(lease, "")


def has_open_edit(crawler: Crawler) -> bool:
    """Tell whether an edit is still being written, or has had no run after it."""
    is_open = "NOT (is_followed_by_run AND is_finished) AND kind <> %s"
    sql = f"SELECT 1 FROM webapp_edit WHERE crawler_id = %s AND {is_open} LIMIT 1"
    return bool(execute_sql(sql, [crawler.pk, Edit.ABOUT_EVENT]))


def current_extractor(crawler: Crawler) -> Extractor:
    """Return the extractor of the crawler's version, with what its runs have settled since."""
    return crawler.version.extractor.resumed(crawler.zone_name, crawler.settled)


def stored_rows(crawler: Crawler) -> QuerySet[SourceRow]:
    """Return the crawler's rows with their records, oldest first."""
    return SourceRow.objects.filter(crawler=crawler).select_related("record").order_by("pk")


def rows_of_source(crawler: Crawler) -> QuerySet[SourceRow]:
    """Return the rows that the source has shown, without their children."""
    return stored_rows(crawler).filter(parent=None)


def listed_in_order(crawler: Crawler) -> list[SourceRow]:
    """Return the listed rows in the source's order."""
    places = {key: place for place, key in enumerate(crawler.order)}
    return sorted(rows_of_source(crawler).filter(listed=True), key=lambda stored: places.get(stored.key, 0))


def redesigned_at(crawler: Crawler, latest: datetime) -> datetime:
    """Return when the source's new layout was first seen: the rows that were kept during the alarm have it too."""
    kept = crawler.rows.filter(cause=UNTRUSTED, listed=True)
    first: datetime = kept.aggregate(first=Min("fetched_at", default=latest))["first"]
    return first


# Plain SQL, since the ORM takes ten times as long to build these statements as the database takes to run them


def _select_leased(lease: Lease, ending: str) -> Crawler:
    found = select_objects(Crawler, f"WHERE id = %s AND lease = %s {ending}", [lease.crawler_id, lease.token])
    if not found:
        raise LeaseLost
    [crawler] = found
    for (zone_name,) in execute_sql("SELECT timezone FROM webapp_workspace", []):
        crawler.workspace_zone_name = zone_name
    return crawler


def _select_rows(condition: str, parameters: Sequence[Any]) -> list[SourceRow]:
    """Load rows with their records, oldest first."""
    rows = select_objects(SourceRow, f"WHERE {condition} ORDER BY id", parameters)
    if rows:
        of_rows = f"WHERE row_id IN (SELECT id FROM webapp_sourcerow WHERE {condition})"
        records = {record.row_id: record for record in select_objects(Record, of_rows, parameters)}
        for row in rows:
            SourceRow.record.related.set_cached_value(row, records.get(row.pk))
    return rows


def _select_gone(crawler: Crawler, keys: Sequence[RowKeys]) -> list[int]:
    """Return the primary keys of the latest gone rows with each digest, by one statement that uses four indexes."""
    selects = []
    parameters = []
    for column, most in MOST_GONE_ROWS_BY_KEY.items():
        digests = sorted({getattr(each, column) for each in keys} - {""})
        if digests:
            selects.append(
                f"SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY {column} ORDER BY id DESC) AS recency "
                f"FROM webapp_sourcerow WHERE crawler_id = %s AND {column} IN {placeholders(digests)} AND NOT listed"
                f") ranked WHERE recency <= {most}"
            )
            parameters += [crawler.pk, *digests]
    return [number for (number,) in execute_sql(" UNION ".join(selects), parameters)]
