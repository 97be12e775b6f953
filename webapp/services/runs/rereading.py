"""Works out what new marks do to a crawler's stored rows, one batch at a time. Nothing is written here.

A preview counts these steps and a save writes them (`editing.py`), so the two cannot differ.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.timezone import now

from crawlers import FieldmarkError, Result
from crawlers.field_reading import Earlier
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.health.diagnosis import SHORT_RUNS_TO_ALARM, mostly_unread
from crawlers.identity.known import DETAIL, UNTRUSTED, Vitals
from crawlers.training import row_from_data
from crawlers.values.context import DATE_TYPES
from webapp.batching import BATCH, Budget
from webapp.models import Capture, Crawler, SourceRow
from webapp.models.records import children_of, facts_of, load_children
from webapp.services.captures import captures
from webapp.services.runs import changes, old_readings, plans, renaming, store, undoing
from webapp.services.runs.changes import Changes, RecordPlanner
from webapp.services.runs.records import plan_record_changes
from webapp.services.runs.recutting import Recutter
from webapp.services.runs.store import Plan
from webapp.services.runs.undoing import RowState

# The stages of an edit, in their order. Each edit has only those that it needs.
RENAME = "rename"
# The listed rows come first, since a date's missing year follows from their order.
LISTED = "listed"
# The source as it was last fetched is read as a run would read it.
SOURCE = "source"
GONE = "gone"
# The rows in Review that lie outside a narrow edit's sample.
WAITING = "waiting"
# Changed rules are applied to what was last read from the rows that cannot be read again.
OLD = "old"
# Only of an Undo: the undo batches are put back, and rows that came after the edit leave the list.
RESTORE = "restore"
UNLIST = "unlist"
END = "end"
READING_STAGES = (LISTED, SOURCE, GONE, WAITING, OLD)

# A row in Review is read between this many on either side, which may give its date a year or a doubt.
NEIGHBOURS = 2
# Fewer than other rows, since those in doubt take longer and an answer's request waits for the first batch.
WAITING_BATCH = 50
# A row with no cause, or one of these, fits the marks.
READ_CAUSES = ("", DETAIL, "value")


@dataclass(frozen=True, slots=True)
class Work:
    """What an edit has to do and how far it has come. It is stored with each batch, as JSON."""

    # Those that are left. The first goes on after the row `after`.
    stages: list[str]
    after: int = 0
    # The crawler's newest row when the edit was made. Later ones were read with the new marks.
    last_row: int = 0
    # In rows, for showing progress.
    done: int = 0
    total: int = 0
    # How many rows no longer wait for a person.
    released: int = 0

    # The new name of each renamed field, and the last row whose record may have the old one.
    names: dict[str, str] = field(default_factory=dict)
    last_to_rename: int = 0

    # Fields whose values stay while their text does, fields with a new type, and fields whose dates keep their years.
    steady: list[str] = field(default_factory=list)
    retyped: list[str] = field(default_factory=list)
    lasting: list[str] = field(default_factory=list)
    # What the batches so far have settled about how values are written.
    settled: dict[str, dict[str, str]] = field(default_factory=dict)

    # Whether the rows' pages, and the records' own pages, must be parsed again.
    recuts_rows: bool = False
    recuts_details: bool = False
    # Rows of an earlier layout that are read all the same, since a person has answered about them.
    answered: list[int] = field(default_factory=list)
    # Of a narrow edit: the only rows that are read beside those in Review. And by key, the listed rows in Review that
    # its layout cuts otherwise, each as it is to be stored, or None if it is left out.
    sample: list[int] | None = None
    new_cells: dict[str, dict[str, Any] | None] = field(default_factory=dict)
    # Of an Undo: when the edit was made. Only rows that runs have seen since are read.
    seen_since: str = ""
    # Of an Undo: the newest row when the edit was made. Later ones leave the list.
    last_row_kept: int = 0
    # Rows that the source stage has listed or unlisted, which the stage after it must not read again.
    moved: list[int] = field(default_factory=list)

    # Whether the old records are not to judge the new marks, and whether the source as it is becomes the usual.
    overrules_alarm: bool = False
    takes_on_trust: bool = False
    # So far the source stage could find nothing to do: the source has the same rows, and they count as before.
    skips_source: bool = False
    # Whether the next run must read the source even if it is unchanged, and whether that run is due at once.
    needs_run: bool = False
    needs_run_now: bool = False

    @property
    def stage(self) -> str:
        return self.stages[0]

    def next_stage(self) -> "Work":
        stages = self.stages[1:]
        if self.skips_source and stages[:1] == [SOURCE]:
            stages = stages[1:]
        return replace(self, stages=stages, after=0)

    def past(self, keys: Sequence[int], is_last: bool) -> "Work":
        """Return the work that is left after a batch with these primary keys."""
        work = replace(self, done=self.done + len(keys))
        if is_last:
            return work.next_stage()
        return replace(work, after=max(keys))


@dataclass(frozen=True, slots=True)
class EditStep:
    """One batch, ready to be counted or written."""

    plan: Plan
    # The stored rows that it changes, as they were. It must not be written if they no longer are.
    before: dict[int, RowState]
    # What is left afterwards.
    work: Work
    # For the source stage, which depends on all rows: the crawler's revision that it was worked out on.
    revision: int | None = None
    forgets_history: bool = False


def rows_of_stage(crawler: Crawler, since: datetime | None, work: Work, stage: str) -> QuerySet[SourceRow]:
    """Return the rows that a stage reads again. `since` is when the source took on the new version's layout."""
    rows = crawler.rows.filter(pk__lte=work.last_row)
    if stage == OLD:
        return old_readings.select_old_rows(crawler, rows.exclude(pk__in=work.answered), since)
    if stage == WAITING:
        rows = rows.exclude(cause="").exclude(pk__in=work.sample or [])
    elif work.sample is not None:
        # Without the crawler, whose index would lead the database through all its rows.
        rows = SourceRow.objects.filter(pk__in=work.sample, listed=stage == LISTED)
    else:
        rows = rows.filter(listed=stage == LISTED)
    # Children are read with their parents.
    rows = rows.filter(parent=None)
    if work.seen_since:
        is_new_or_changed = Q(pk__gt=work.last_row_kept) | Q(fetched_at__gte=work.seen_since)
        has_left_or_returned = Q(left_at__gte=work.seen_since) | Q(listed=True, left_at__isnull=False)
        rows = rows.filter(is_new_or_changed | has_left_or_returned)
    if since:
        rows = rows.filter(Q(fetched_at__gte=since) | Q(pk__in=work.answered))
    if crawler.is_suspended:
        # The next run decides on these, since they may be known records in a new guise.
        rows = rows.exclude(cause=UNTRUSTED, listed=True)
    return rows


class Rereader:
    """Works out the steps of one edit, in their order. After a step that was not written, make a new one."""

    def __init__(self, crawler: Crawler, work: Work, unwritten_names: Mapping[str, str] | None = None) -> None:
        """The crawler must have the new version. `unwritten_names` are new names that the stored records lack."""
        self.crawler = crawler
        # What is left after the last step that it gave.
        self.work = work
        self._extractor = crawler.version.extractor.resumed(crawler.zone_name, work.settled)
        self._unwritten_names = unwritten_names or {}
        self._recutter = Recutter(self._extractor, work.recuts_details, _rows_passed(crawler, work))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {key: place for place, key in enumerate(self.crawler.order)}

    def read_batch(self, work: Work, budget: Budget | None = None) -> EditStep | None:
        """Work out the next batch of rows, or return None if parsing its pages has spent the budget.

        What has been parsed is kept, so calling it again gets further.
        """
        batch, is_last = self._next_batch(work)
        keys = [stored.pk for stored in batch]
        if work.stage == OLD:
            return self._apply_rules(work, batch, is_last)
        if self._extractor.layout or self.crawler.is_site:
            # Without its page, which has expired, a row cannot be cut out anew. Its record stays as it is.
            batch = [stored for stored in batch if stored.capture_id and not self._stays_left_out(work, stored)]
        to_recut = [stored for stored in batch if self._needs_recutting(work, stored)]
        if not self._recutter.parse_pages(to_recut, batch, budget):
            return None

        before = self._note_and_rename(batch)
        plan = Plan(rows=batch)
        for stored in batch:
            if stored.key in work.new_cells:
                cells = work.new_cells[stored.key]
                self._recutter.take(stored, row_from_data(cells) if cells else None)
        left_out = self._recutter.recut(batch, plan.changes)
        if batch:
            self._read(work, plan, left_out)

        changed = [stored for stored in changed_rows(plan.changes) if stored.pk]
        released = sum(bool(before[stored.pk].row["cause"]) and not stored.cause for stored in changed)
        work = replace(work, settled=self._extractor.settled, released=work.released + released)
        has_other_records = any(change.kind != "changed" for change in plan.changes.records)
        if work.stage == LISTED and (has_other_records or released or plan.changes.held):
            work = replace(work, skips_source=False)
        self.work = work.past(keys, is_last)
        return EditStep(plan, {stored.pk: before[stored.pk] for stored in changed}, self.work)

    def _apply_rules(self, work: Work, batch: list[SourceRow], is_last: bool) -> EditStep:
        before = self._note_and_rename(batch)
        plan = Plan(rows=batch)
        old_readings.plan_old_readings(plan.changes, self.crawler, self._extractor, batch)
        self.work = work.past(list(before), is_last)
        return EditStep(plan, {stored.pk: before[stored.pk] for stored in changed_rows(plan.changes)}, self.work)

    def _note_and_rename(self, batch: list[SourceRow]) -> dict[int, RowState]:
        """Return the states of the rows and of their children, and then give them the names that are not written."""
        parents = [stored for stored in batch if stored.is_parent or self._extractor.for_each]
        load_children(parents)
        rows = [*batch, *(child for parent in parents for child in children_of(parent))]
        before = {stored.pk: undoing.state_of(stored) for stored in rows}
        for stored in batch:
            renaming.rename_with_children(stored, self._unwritten_names)
        return before

    def _next_batch(self, work: Work) -> tuple[list[SourceRow], bool]:
        """Load the next rows of the stage, and tell whether they are its last."""
        size = WAITING_BATCH if work.stage == WAITING else BATCH
        moved = {pk for pk in work.moved if pk > work.after}
        rows = rows_of_stage(self.crawler, self.crawler.version.since, work, work.stage)
        rest = rows.filter(pk__gt=work.after).order_by("pk")
        keys = [pk for pk in rest.values_list("pk", flat=True)[: size + len(moved)] if pk not in moved][:size]
        batch = list(SourceRow.objects.filter(pk__in=keys).select_related("record").order_by("pk"))
        return batch, len(batch) < size

    def _needs_recutting(self, work: Work, stored: SourceRow) -> bool:
        if not self._extractor.layout:
            return False
        if work.sample is None:
            return work.recuts_rows or stored.pk in work.answered or is_left_out(stored)
        has_one_page = not (self._extractor.next_link or self.crawler.has_months)
        if stored.key in work.new_cells or (stored.listed and has_one_page):
            # It stands on the last source, which has been cut with the new layout.
            return False
        return work.recuts_rows and bool(stored.cause)

    def _stays_left_out(self, work: Work, stored: SourceRow) -> bool:
        """Its cells would be read as a record, and only its page shows that the layout leaves it out."""
        return work.sample is not None and self._extractor.layout is not None and is_left_out(stored)

    def _read(self, work: Work, plan: Plan, left_out: set[int]) -> None:
        crawler = self.crawler
        rows = [*plan.rows, *self._neighbours(work, plan.rows)]
        rows.sort(key=lambda stored: (self._places.get(stored.key, 0), stored.pk))
        document = crawler.document_of([stored.row for stored in rows], now())
        result = self._extractor.read(document, changes.details_of(rows), _published_values(rows, work.lasting))
        self._extractor = self._extractor.resumed(crawler.zone_name, result.settled)
        # The version holds what is settled. Review also needs what was found of the fields that raise a question.
        in_question = {name: known for name, known in result.settled.items() if name in result.questions}
        if in_question:
            crawler.settled = plan.columns["settled"] = crawler.settled | in_question

        own = {stored.pk for stored in plan.rows}
        numbers = [number for number, stored in enumerate(rows) if stored.pk in own]
        plan.rows = [rows[number] for number in numbers]
        result = only_rows(result, numbers, unread={number for number in numbers if rows[number].pk in left_out})
        result = result.holding(changes.still_misread(plan.rows, result, self._extractor))
        planner = RecordPlanner(
            plan.changes,
            self._extractor,
            self._extractor.rules_for(document, result),
            work.steady,
            retyped=work.retyped,
            link_tokens=crawler.link_tokens,
            fetches_own_pages=not crawler.is_site,
            is_edit=True,
            seen_at=crawler.seen_at,
        )
        plan_record_changes(planner, plan.rows, result)

    def _neighbours(self, work: Work, batch: Sequence[SourceRow]) -> list[SourceRow]:
        """Load the rows around those in Review: by the list's order, or for gone rows by age."""
        if work.stage != WAITING or DATE_TYPES.isdisjoint(self._extractor.all_types.values()):
            return []
        listed_keys: set[str] = set()
        gone_keys: set[int] = set()
        for stored in batch:
            place = self._places.get(stored.key)
            if place is None:
                gone_keys.update(range(stored.pk - NEIGHBOURS, stored.pk + NEIGHBOURS + 1))
            else:
                listed_keys.update(self.crawler.order[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1])
        rows = SourceRow.objects.select_related("record").filter(parent=None)
        found = [*rows.filter(crawler=self.crawler, key__in=listed_keys), *rows.filter(pk__in=gone_keys, listed=False)]
        own = {stored.pk for stored in batch}
        return [stored for stored in found if stored.crawler_id == self.crawler.pk and stored.pk not in own]


def read_source(crawler: Crawler, work: Work, listed: list[SourceRow]) -> EditStep:
    """Publish the rows that the marks now find in the last source, and unlist those that they do not.

    `listed` has the listed rows as the stage before has left them, oldest first.
    """
    unread = sum(stored.cause not in READ_CAUSES for stored in listed)
    plan = Plan()
    forgets_history = False
    source = last_source(crawler)
    if source:
        plan, forgets_history = _plan_source(crawler, source, listed, work.overrules_alarm)
    if not work.takes_on_trust:
        # A plan that has a health overrides this.
        plan.columns["alarm"] = alarm_for_unread(crawler, len(listed), unread)
    before = undoing.load_states([stored.pk for stored in changed_rows(plan.changes) if stored.pk])
    still_waiting = {stored.pk for stored in changed_rows(plan.changes) if stored.cause}
    still_waiting -= {stored.pk for stored in plan.changes.doubles}
    released = sum(bool(state.row["cause"]) for pk, state in before.items() if pk not in still_waiting)
    moved = [stored.pk for stored in (*plan.changes.left, *plan.changes.returned) if not stored.parent]
    work = replace(work.next_stage(), moved=moved, released=work.released + released)
    return EditStep(plan, before, work, crawler.revision, forgets_history)


def _plan_source(
    crawler: Crawler, source: FetchedDocument, listed: list[SourceRow], overrules_alarm: bool
) -> tuple[Plan, bool]:
    """Return the plan, and whether the crawler's history is to be forgotten."""
    extractor = store.current_extractor(crawler)
    # Planning changes the rows, and may have to be done twice.
    plan = plans.plan_stored_source(crawler, extractor, source, [undoing.copy_of(stored) for stored in listed])
    assert plan.health
    if plan.health.is_suspended and overrules_alarm:
        # Without a history, the source as it is becomes the usual.
        crawler.history = []
        return plans.plan_stored_source(crawler, extractor, source, listed), True
    if plan.health.is_suspended != crawler.is_suspended:
        return plan, False
    if crawler.is_suspended:
        return Plan(), False
    if extractor.next_link or crawler.has_months:
        # Its health is a matter of all its pages.
        return replace(plan, health=None), False
    # No run has taken place, so the history gains nothing.
    return replace(plan, health=replace(plan.health, vitals=None)), False


def alarm_for_unread(crawler: Crawler, listed_count: int, unread: int) -> str:
    """Return the crawler's alarm after an edit whose marks do not fit so many of its listed rows."""
    # Only a run can tell whether the later pages can be read again.
    is_cut_short = crawler.is_paged and crawler.short_runs >= SHORT_RUNS_TO_ALARM
    if crawler.is_site or crawler.is_suspended or is_cut_short:
        return crawler.alarm
    return mostly_unread(Vitals(listed_count, listed_count - unread, 0))


def last_source(crawler: Crawler) -> FetchedDocument | None:
    """Parse the source as it was last kept, or return None if that is no longer possible.

    It is dated when the source last gave it, since what a calendar holds depends on the day.
    """
    try:
        fetched = captures.fetched_of(crawler.captures.filter(is_source=True).latest("pk"))
        seen_at = max(fetched.fetched_at, crawler.seen_at or fetched.fetched_at)
        return FetchedDocument.of(replace(fetched, fetched_at=seen_at))
    except (Capture.DoesNotExist, FieldmarkError):
        return None


def changed_rows(found: Changes) -> list[SourceRow]:
    """Return each row once whose columns or record the changes write."""
    with_record = [change.row for change in found.records if change.kind != "kept"]
    rows = [*found.rows.values(), *with_record, *found.left, *found.doubles]
    return list({id(stored): stored for stored in rows}.values())


def only_rows(result: Result, numbers: Sequence[int], unread: set[int] | None = None) -> Result:
    """Return the result as if these rows had been the only ones, with nothing read from those in `unread`."""
    places = {number: place for place, number in enumerate(numbers) if number not in (unread or ())}
    return replace(
        result,
        rows=[result.rows[number] for number in numbers],
        records=[replace(record, row=places[record.row]) for record in result.records if record.row in places],
        held=[replace(held, row=places[held.row]) for held in result.held if held.row in places],
        unread_details={places[number]: why for number, why in result.unread_details.items() if number in places},
        unanswered=frozenset(places[number] for number in result.unanswered if number in places),
    )


def _rows_passed(crawler: Crawler, work: Work) -> QuerySet[SourceRow]:
    """Return the rows that earlier batches have dealt with."""
    if work.stages and work.stage == LISTED:
        return crawler.rows.filter(listed=True, pk__lte=work.after, parent=None)
    if work.stages and work.stage == GONE and work.sample is None:
        return crawler.rows.filter(Q(listed=True) | Q(pk__lte=work.after), parent=None)
    return crawler.rows.none()


def is_left_out(stored: SourceRow) -> bool:
    """Tell whether a stored row has been found to be no record."""
    return not (stored.cause or stored.skipped) and facts_of(stored) is None


def _published_values(rows: Sequence[SourceRow], names: Sequence[str]) -> Earlier:
    published = {}
    for number, stored in enumerate(rows):
        facts = facts_of(stored)
        if facts:
            published[number] = {facts.text[name]: facts.values[name] for name in names if name in facts.values}
    return published
