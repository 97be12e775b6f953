"""The preview of an edit: what it does to a crawler's exports, counted from the very steps that a save would write."""

import hashlib
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace

from crawlers.identity.known import CANCELLED, DETAIL
from crawlers.rules.rule_set import AWAITS_OWN_PAGE
from webapp.batching import Budget, in_key_order
from webapp.models import Crawler, Record, SourceRow, Version
from webapp.models.records import with_corrections
from webapp.services.runs import renaming, rereading, store, undoing
from webapp.services.runs.changes import Changes
from webapp.services.runs.rereading import END, RENAME, SOURCE, Rereader, Work
from webapp.services.runs.store import Plan
from webapp.services.runs.undoing import RowState
from webapp.wording import counted

SHOWN_OF_A_KIND = 20
# One click may change this many records without asking first.
FEW_RECORDS = 5
# The worst first. A record that is emptied is also changed, and one that is kept can no longer be read.
KINDS = ("withdrawn", "gone", "emptied", "kept", "changed", "returned", "new")
# Counting pauses after about this much parsing.
PARSING_SECONDS = 0.2


@dataclass(frozen=True, slots=True)
class Published:
    """A record as it is exported."""

    text: dict[str, str]
    # The normal form of each field that has one. That of a text field is its text.
    values: dict[str, str]
    link: str
    image: str


@dataclass(frozen=True, slots=True)
class Difference:
    kind: str
    before: Published | None
    after: Published | None


@dataclass(slots=True)
class Outlook:
    # By kind.
    counts: Counter[str] = field(default_factory=Counter)
    # By field: how many records lose its value.
    emptied_fields: Counter[str] = field(default_factory=Counter)
    # How many records it touches, how many of those were neither exported nor in Review, and how many were exported.
    touched: int = 0
    unseen: int = 0
    altered: int = 0
    # How many records were exported before.
    total: int = 0
    # Rows without a record that begin to wait for a person.
    waiting: int = 0
    # How many of the new records were published before, and how many rows rules begin to leave out.
    republished: int = 0
    skipped: int = 0
    shown: list[Difference] = field(default_factory=list)
    # The crawler's fields afterwards, in order.
    fields: list[str] = field(default_factory=list)
    # What becomes of the fields themselves. A field's type is given before and after, under its new name.
    renamed: dict[str, str] = field(default_factory=dict)
    retyped: list[tuple[str, str, str]] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    # Sentences on what only a run can tell.
    unknowns: list[str] = field(default_factory=list)
    # The crawler's alarm afterwards.
    alarm: str = ""
    # Equal for two outlooks only if they do the same.
    fingerprint: str = ""

    @property
    def is_abridged(self) -> bool:
        return len(self.shown) < self.touched

    @property
    def first_published(self) -> int:
        return self.counts["new"] - self.republished

    @property
    def losses(self) -> list[tuple[str, int]]:
        return self.emptied_fields.most_common()

    @property
    def is_sweeping(self) -> bool:
        """Tell whether it changes many records. Releasing rows that waited is what an answer is for, and is free."""
        return are_many(self.altered, self.total) or self.unseen > FEW_RECORDS


# It gives the number of rows so far whenever it can be paused, and the outlook at its end.
Counting = Generator[int, None, Outlook]


def are_many(count: int, total: int) -> bool:
    return count > FEW_RECORDS or (count > 1 and 2 * count >= total)


def count_edit(edited: Crawler, work: Work) -> Counting:
    """Go through an edit's stages without writing. `edited` is the crawler with the new version, and is changed."""
    tally = _Tally(edited, work.names)
    tally.note_fields(edited.versions.defer("sample").latest("number"))
    rereader = Rereader(edited, work, work.names)
    # The listed rows as the edit leaves them, for the source stage to go on from.
    listed: dict[int, SourceRow] = {}
    renaming_rows = 0
    if work.stage == RENAME:
        work = work.next_stage()

    while work.stage != END:
        if work.stage == SOURCE:
            work = _count_source(edited, work, listed, tally)
            continue
        step = rereader.read_batch(work, Budget(PARSING_SECONDS))
        if step:
            tally.note(step.before, step.plan.changes)
            if SOURCE in work.stages:
                listed.update((stored.pk, stored) for stored in step.plan.rows)
            if SOURCE not in step.work.stages:
                tally.count_noted()
            work = step.work
        yield work.done

    if work.skips_source:
        tally.note_list(list(listed.values()), Plan())
    if work.names:
        # Records that were not read again, or not changed by that, still get the new names.
        for rows in in_key_order(store.stored_rows(edited).exclude(record=None)):
            tally.count_renamed(rows)
            renaming_rows += len(rows)
            yield work.done + renaming_rows
    return tally.finish()


def count_first_run(crawler: Crawler, plan: Plan) -> Outlook:
    """Count what a crawler that is not saved yet would publish."""
    tally = _Tally(crawler, {})
    tally.note({}, plan.changes)
    tally.count_noted()
    tally.note_list(plan.rows, plan)
    return tally.finish()


def _count_source(edited: Crawler, work: Work, reread: dict[int, SourceRow], tally: "_Tally") -> Work:
    listed = []
    for stored in store.rows_of_source(edited).filter(listed=True):
        if stored.pk not in reread:
            renaming.rename_with_children(stored, work.names)
        listed.append(reread.get(stored.pk, stored))
    step = rereading.read_source(edited, work, listed)
    for stored in step.plan.changes.returned:
        renaming.rename_row(stored, work.names)
    tally.note(step.before, step.plan.changes)
    tally.count_noted()
    by_key = {stored.key: stored for stored in (*listed, *step.plan.rows, *step.plan.changes.left)}
    tally.note_list(list(by_key.values()), step.plan)
    return step.work


class _Tally:
    """Adds up the differences between rows before and after."""

    def __init__(self, edited: Crawler, names: Mapping[str, str]) -> None:
        self._crawler = edited
        self._names = names
        self._outlook = Outlook(total=edited.record_count, fields=list(dict(edited.version.fields)))
        self._fingerprint = hashlib.sha256()
        self._shown = Counter[str]()
        # By version. A record that the edit writes has none yet.
        self._types_before: dict[int | None, dict[str, str]] = {}
        if edited.pk:
            self._types_before = {pk: dict(fields) for pk, fields in edited.versions.values_list("pk", "fields")}
        self._types_after = {pk: renaming.renamed(types, names) for pk, types in self._types_before.items()}
        self._types_after[None] = dict(edited.version.fields)
        # By the row's key, since two stages may change the same one.
        self._noted: dict[str, tuple[RowState | None, RowState | None]] = {}
        self._counted: set[str] = set()

    def note(self, before: Mapping[int, RowState], changes: Changes) -> None:
        """Note a step's changes, and give its rows the records that writing it would."""
        records = _records_after(changes)
        deleted = {stored.pk for stored in changes.doubles}
        for stored in rereading.changed_rows(changes):
            record = records.get(id(stored))
            if record:
                stored.record = record
            after = None
            if stored.pk not in deleted:
                after = undoing.state_of(stored, record)
            self._noted[stored.key] = before.get(stored.pk), after

    def note_fields(self, earlier: Version) -> None:
        """Note how the crawler's fields differ from those of the version in use."""
        outlook = self._outlook
        before = renaming.renamed(_type_names(earlier), self._names)
        after = _type_names(self._crawler.version)
        outlook.renamed = dict(self._names)
        outlook.added = [name for name in after if name not in before]
        outlook.removed = [name for name in before if name not in after]
        for name, type in after.items():
            if before.get(name, type) != type:
                outlook.retyped.append((name, before[name], type))

    def count_noted(self) -> None:
        for before, after in self._noted.values():
            self._count(before, after)
        self._counted.update(self._noted)
        self._noted.clear()

    def count_renamed(self, rows: list[SourceRow]) -> None:
        for stored in rows:
            before = undoing.state_of(stored)
            if stored.key not in self._counted and renaming.rename_row(stored, self._names):
                self._count(before, undoing.state_of(stored))

    def note_list(self, rows: list[SourceRow], plan: Plan) -> None:
        """Note the state in which a plan leaves the crawler and its list."""
        crawler = self._crawler
        for name, value in (plan.columns | store.health_columns(crawler, plan)).items():
            setattr(crawler, name, value)
        self._outlook.alarm = crawler.alarm
        self._outlook.unknowns = _unknowns(crawler, rows)

    def finish(self) -> Outlook:
        self._outlook.shown.sort(key=lambda difference: KINDS.index(difference.kind))
        self._outlook.fingerprint = self._fingerprint.hexdigest()
        return self._outlook

    def _count(self, before: RowState | None, after: RowState | None) -> None:
        outlook = self._outlook
        old = _published(before, self._types_before)
        new = _published(after, self._types_after)
        if new is None and _is_unread(after) and not _is_unread(before):
            outlook.waiting += 1
        if new and not old and before and before.record:
            outlook.republished += 1
        if _is_skipped(after) and not _is_skipped(before):
            outlook.skipped += 1
        lost = _lost_fields(old, new, self._names) if old and new else []
        kinds = list(_kinds(before, old, after, new, bool(lost)))
        if not kinds:
            return
        outlook.counts.update(kinds)
        outlook.emptied_fields.update(lost)
        outlook.touched += 1
        has_waited = before is not None and before.row["cause"]
        if old and not has_waited:
            outlook.altered += 1
        elif not has_waited:
            outlook.unseen += 1
        difference = Difference(min(kinds, key=KINDS.index), old, new)
        self._fingerprint.update(repr(difference).encode(errors="replace"))
        self._shown[difference.kind] += 1
        if self._shown[difference.kind] <= SHOWN_OF_A_KIND:
            outlook.shown.append(replace(difference, before=old and self._under_new_names(old)))

    def _under_new_names(self, old: Published) -> Published:
        """A new name is said once, and is not to look like a change of every value."""
        text = renaming.renamed(old.text, self._names)
        return replace(old, text=text, values=renaming.renamed(old.values, self._names))


def _type_names(version: Version) -> dict[str, str]:
    """Name each field's type as a person would, as in "date" or "list of dates"."""
    lists = version.many
    return {name: f"list of {type}s" if name in lists else type for name, type in version.fields}


def _records_after(changes: Changes) -> dict[int, Record]:
    """Return each record as it will be written, by the `id()` of its row."""
    records = {}
    for change in changes.records:
        if change.after:
            if change.before:
                # A person's layer is never overwritten.
                change.after.corrections = change.before.corrections
                change.after.withdrawn_by_hand = change.before.withdrawn_by_hand
                change.after.withdrawn_while_gone = change.before.withdrawn_while_gone
            records[id(change.row)] = change.after
        elif change.before and change.kind == "withdrawn":
            change.before.withdrawn = True
    return records


def _published(state: RowState | None, types_by_version: Mapping[int | None, dict[str, str]]) -> Published | None:
    if state is None or state.record is None or state.record["withdrawn"]:
        return None
    record = state.record
    text, values = with_corrections(record["text"], record["values"], record["corrections"])
    types = types_by_version.get(record["version_id"], {})
    plain = {name: written for name, written in text.items() if types.get(name, "text") == "text"}
    return Published(text, plain | values, record["link"], record["image"])


def _lost_fields(old: Published, new: Published, names: Mapping[str, str]) -> list[str]:
    lost = []
    for name in old.text:
        new_name = names.get(name, name)
        if new_name not in new.text or (name in old.values and new_name not in new.values):
            lost.append(name)
    return lost


def _kinds(
    before: RowState | None, old: Published | None, after: RowState | None, new: Published | None, is_emptied: bool
) -> Iterator[str]:
    if new and not old:
        yield "new"
    if old and not new:
        yield "withdrawn"
    if not (old and new and before and after):
        return
    if old != new:
        yield "changed"
    if is_emptied:
        yield "emptied"
    if before.row["listed"] and not after.row["listed"]:
        yield "gone"
    elif after.row["listed"] and not before.row["listed"]:
        yield "returned"
    elif _is_unread(after) and not _is_unread(before):
        yield "kept"


def _is_unread(state: RowState | None) -> bool:
    return state is not None and state.row["cause"] not in ("", CANCELLED, DETAIL)


def _is_skipped(state: RowState | None) -> bool:
    return state is not None and state.row["skipped"] not in ("", AWAITS_OWN_PAGE)


def _unknowns(crawler: Crawler, rows: list[SourceRow]) -> list[str]:
    if crawler.is_suspended:
        return ["The source cannot be read as usual with these marks, so runs publish nothing until that is mended."]
    extractor = crawler.version.extractor
    unknowns = []
    if extractor.next_link or crawler.has_months:
        unknowns.append(
            "The list's later pages are fetched at the next run. Only then is it known which records they add, "
            "and which records are no longer found and so count as gone."
        )
    unfetched = sum(map(_awaits_own_page, rows))
    if extractor.detail and unfetched:
        unknowns.append(
            f"The own pages of {counted(unfetched, 'record')} are fetched at the next run, "
            "so the fields marked on them are not counted here."
        )
    return unknowns


def _awaits_own_page(stored: SourceRow) -> bool:
    if stored.skipped == AWAITS_OWN_PAGE:
        return True
    record = getattr(stored, "record", None)
    has_link = bool(record and not record.withdrawn and record.link) or (stored.is_parent and bool(stored.link_key))
    return has_link and stored.listed and stored.detail is None
