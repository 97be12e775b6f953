"""Writes an edit in short transactions, and takes it back in the same way.

The first transaction stores the new version and an `Edit`. Each later one writes a batch, what it takes to undo that
batch, and where the next begins, so any process can carry on at any time. Meanwhile the crawler's own runs and further
edits wait, and nothing else does.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, replace
from datetime import timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import Count, F, Q, QuerySet
from django.utils.timezone import now

from crawlers import FieldmarkError
from webapp.batching import BATCH, Budget, in_key_order, short_transaction
from webapp.database import release_connection
from webapp.models import Crawler, Version
from webapp.models.edits import Edit, UndoBatch
from webapp.models.records import record_of
from webapp.services import versions
from webapp.services.collections.renaming import follow_renaming
from webapp.services.runs import renaming, rereading, scopes, store, undoing
from webapp.services.runs.rereading import (
    END,
    READING_STAGES,
    RENAME,
    RESTORE,
    SOURCE,
    UNLIST,
    EditStep,
    Rereader,
    Work,
)
from webapp.services.versions import NewVersion

logger = logging.getLogger(__name__)

# After a kill, another process carries on when this is over. A claim only spares work: each batch checks its place.
CLAIM = timedelta(seconds=5)
RENEW_CLAIM_SECONDS = 0.5
# The source stage is one step, however long the list.
CLAIM_A_LISTED_ROW = timedelta(milliseconds=1)
WAIT_SECONDS = 0.2
# A batch can fail by chance, as when a capture that it refers to is deleted just before it commits.
TRIES = 3
GAVE_UP = "An unexpected error kept some stored rows from being read with the new marks. Their records are unchanged."


class Stale(Exception):
    """What was worked out no longer holds, since something else was written in between."""


def begin(
    crawler: Crawler,
    version: NewVersion | None,
    work: Work,
    kind: str = Edit.BY_PERSON,
    first_steps: Sequence[EditStep] = (),
    alongside: Callable[[], object] | None = None,
) -> Edit:
    """Store the version and the edit, with any steps that are worked out already. `alongside` joins the transaction.

    The caller has the claim on it. It raises Stale unless the crawler is as it was given, with no unfinished edit.
    """
    edit = Edit(crawler=crawler, kind=kind, from_version=crawler.version.number, work=asdict(work))
    crawler_batches = [undoing.pack_crawler(crawler)]
    if SOURCE in work.stages:
        crawler_batches.append(undoing.pack_order(crawler))
    if work.names:
        crawler_batches.append(undoing.pack_version_fields(crawler))
    packed_steps = [(step, _pack(edit, step)) for step in first_steps]
    with short_transaction():
        locked = _lock_crawler(crawler.pk)
        # A site that is being crawled changes all the time, but only by gaining stories.
        has_changed = locked.revision != crawler.revision and not locked.is_site
        if has_changed or locked.version.number != edit.from_version or unfinished().filter(crawler=locked).exists():
            raise Stale
        if alongside:
            alongside()
        locked.edits.exclude(kind=Edit.ABOUT_EVENT).delete()
        _switch_version(locked, version, work)
        edit.to_version = locked.version.number
        edit.claimed_until = now() + CLAIM
        edit.save()
        if kind == Edit.BY_PERSON:
            undoing.keep(edit, crawler_batches)
        for step, packed in packed_steps:
            _write_step(locked, edit, step, packed)
    return edit


def undo(edit: Edit) -> Edit:
    """Begin to take back an edit of the marks, also one that is still being written. It may raise Stale."""
    crawler = Crawler.objects.get(pk=edit.crawler_id)
    earlier = None
    if edit.from_version != edit.to_version:
        stored = crawler.versions.get(number=edit.from_version)
        what = "answer" if crawler.version.kind == Version.REVIEWED else "change to the marks"
        earlier = NewVersion(stored.training_set, stored.extractor, f"The last {what} was taken back.", stored.since)
    work = scopes.undoing_work(crawler, edit, earlier)
    with short_transaction():
        crawler = _lock_crawler(crawler.pk)
        # Its batches go on meanwhile. That matters only for how many records have their new names.
        current = crawler.edits.filter(pk=edit.pk, kind=Edit.BY_PERSON, is_followed_by_run=edit.is_followed_by_run)
        latest = current.first()
        if latest is None or crawler.version.number != edit.to_version:
            raise Stale
        done = Work(**latest.work)
        if RENAME in done.stages:
            renaming.drop_old_names(crawler, done.names)
            work = replace(work, last_to_rename=done.after)
        _switch_version(crawler, earlier, work)
        latest.kind = Edit.UNDOING
        latest.work = asdict(work)
        latest.is_finished = False
        latest.claimed_until = now() + CLAIM
        latest.save()
    return latest


def _switch_version(crawler: Crawler, version: NewVersion | None, work: Work) -> None:
    if work.names:
        follow_renaming(crawler.pk, work.names)
        renaming.add_new_names(crawler, work.names)
    if version:
        versions.add(crawler, version)
        store.update_crawler(crawler, {"settled": {}})
    # A run under way must plan again.
    store.update_crawler(crawler, {"revision": crawler.revision + 1})


def unfinished() -> QuerySet[Edit]:
    return Edit.objects.filter(is_finished=False, crawler__is_removed=False).order_by("pk")


def carry_on(edit_id: int, budget: Budget) -> bool:
    """Claim an edit and write at least one batch, unless somebody else is doing so. Tell whether nothing is left."""
    left = unfinished().filter(pk=edit_id)
    if left.filter(Q(claimed_until=None) | Q(claimed_until__lte=now())).update(claimed_until=now() + CLAIM):
        return write_batches(edit_id, budget, ends_its_batch=True)
    return not left.exists()


def write_batches(edit_id: int, budget: Budget, ends_its_batch: bool = False) -> bool:
    """Write a claimed edit until the budget is spent, and give up the claim. Tell whether nothing is left.

    With `ends_its_batch` it gets at least one batch further, however many pages that batch has to parse.
    """
    left = unfinished().filter(pk=edit_id)
    rereader = None
    failures = 0
    while True:
        edit = left.first()
        if edit is None:
            return True
        is_mid_batch = False
        try:
            rereader, is_mid_batch = _advance(edit, rereader)
            if edit.is_finished:
                return True
        except (Stale, Crawler.DoesNotExist):
            # A correction, an Undo, a removal or an expired capture came in between.
            rereader = None
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            rereader = None
            failures += 1
            if failures < TRIES:
                continue
            # It fails in the same way each time, and would keep the crawler from ever running again.
            logger.exception("A change to stored records stopped on an unexpected error.")
            _give_up_stage(left.first() or edit)
            failures = 0
        is_only_ending = edit.work["stages"] == [END]
        if budget.is_spent and not is_only_ending and not (is_mid_batch and ends_its_batch):
            left.update(claimed_until=None)
            return False


def finish(edit_id: int) -> None:
    """Return when the edit has been written, here or elsewhere."""
    while not carry_on(edit_id, Budget(float("inf"))):
        release_connection()
        time.sleep(WAIT_SECONDS)


def finish_all(crawler_id: int) -> None:
    for edit in unfinished().filter(crawler=crawler_id):
        finish(edit.pk)


def adopt(crawler: Crawler, version: NewVersion) -> None:
    """Give the crawler a version that no person asked for, and read its rows again. A stale crawler gets nothing."""
    work = scopes.whole_work(crawler, version)
    # The run that calls this reads the source itself.
    work = replace(work, stages=[stage for stage in work.stages if stage != SOURCE])
    with suppress(Stale):
        write_batches(begin(crawler, version, work, Edit.AUTOMATIC).pk, Budget(float("inf")))


def prepare_for_run(crawler: Crawler, waiting: Callable[[], AbstractContextManager[None]]) -> bool:
    """Let the crawler's edit end, and keep for Undo what the run may change. Tell whether to load the crawler again."""
    if not store.has_open_edit(crawler):
        return False
    edits = crawler.edits.exclude(kind=Edit.ABOUT_EVENT)
    edit = edits.filter(Q(is_followed_by_run=False) | Q(is_finished=False)).first()
    if edit is None:
        return False
    if not edit.is_finished:
        with waiting():
            finish(edit.pk)
    with suppress(Stale):
        if edit.can_be_undone and not edit.is_followed_by_run:
            _keep_list_for_undo(edit)
        Edit.objects.filter(pk=edit.pk, kind=edit.kind).update(is_followed_by_run=True)
    return True


def _keep_list_for_undo(edit: Edit) -> None:
    def keep(packed: list[UndoBatch]) -> None:
        with short_transaction():
            _lock_crawler(edit.crawler_id)
            if not Edit.objects.filter(pk=edit.pk, kind=edit.kind).exists():
                raise Stale
            undoing.keep(edit, packed)

    crawler = Crawler.objects.filter(pk=edit.crawler_id).first()
    if crawler is None:
        raise Stale
    keep([undoing.pack_order(crawler)])
    names = Work(**edit.work).names
    for rows in in_key_order(store.stored_rows(crawler).filter(listed=True)):
        keep(undoing.pack(renaming.with_old_names(undoing.state_of(row), names) for row in rows))


def _advance(edit: Edit, rereader: Rereader | None) -> tuple[Rereader | None, bool]:
    """Do the next piece of work. Return the rereader to go on with, and whether it is in the middle of a batch."""
    work = Work(**edit.work)
    if work.stage not in READING_STAGES:
        with _locked(edit) as crawler:
            _save_progress(edit, _WRITING_STAGES[work.stage](crawler, edit, work))
        return None, False

    if work.stage == SOURCE:
        rereader = None
        crawler = Crawler.objects.get(pk=edit.crawler_id)
        _renew_claim(edit, len(crawler.order) * CLAIM_A_LISTED_ROW)
        listed = list(store.rows_of_source(crawler).filter(listed=True))
        step: EditStep | None = rereading.read_source(crawler, work, listed)
    else:
        if rereader is None or rereader.work != work:
            rereader = Rereader(Crawler.objects.defer("order").get(pk=edit.crawler_id), work)
        step = rereader.read_batch(work, Budget(RENEW_CLAIM_SECONDS))
    if step is None:
        _renew_claim(edit)
        return rereader, True
    packed = _pack(edit, step)
    with _locked(edit) as crawler:
        _write_step(crawler, edit, step, packed)
    return rereader, False


def _renew_claim(edit: Edit, longer: timedelta = timedelta()) -> None:
    Edit.objects.filter(pk=edit.pk, kind=edit.kind).update(claimed_until=now() + CLAIM + longer)


@contextmanager
def _locked(edit: Edit) -> Iterator[Crawler]:
    """Open a transaction with the crawler locked, or raise Stale if the edit is no longer where it was."""
    with short_transaction():
        crawler = _lock_crawler(edit.crawler_id)
        if Edit.objects.filter(pk=edit.pk).values_list("kind", "work").first() != (edit.kind, edit.work):
            raise Stale
        yield crawler


def _lock_crawler(crawler_id: int) -> Crawler:
    crawler = store.lock_crawler(crawler_id)
    if crawler is None:
        raise Stale
    return crawler


def _pack(edit: Edit, step: EditStep) -> list[UndoBatch]:
    if edit.kind != Edit.BY_PERSON:
        return []
    return undoing.pack(renaming.with_old_names(state, step.work.names) for state in step.before.values())


def _write_step(crawler: Crawler, edit: Edit, step: EditStep, packed: Sequence[UndoBatch]) -> None:
    if step.revision is None:
        is_stale = undoing.load_states(list(step.before)) != step.before
    else:
        is_stale = crawler.revision != step.revision
    if is_stale:
        raise Stale
    if step.forgets_history:
        crawler.history = []
    if step.before or step.plan.columns:
        store.write_plan(crawler, step.plan)
    undoing.keep(edit, packed)
    _save_progress(edit, step.work)


def _save_progress(edit: Edit, work: Work) -> None:
    edit.work = asdict(work)
    edit.is_finished = not work.stages
    edit.claimed_until = now() + CLAIM
    edit.save(update_fields=["work", "is_finished", "claimed_until"])


def _give_up_stage(edit: Edit) -> None:
    work = Work(**edit.work)
    if work.stage not in READING_STAGES:
        raise FieldmarkError("A change to stored records stopped on an unexpected error. It will be tried again.")
    with suppress(Stale), _locked(edit) as crawler:
        store.update_crawler(crawler, {"notice": GAVE_UP})
        _save_progress(edit, work.next_stage())


# The stages that read no row, and so are worked out within their transaction. Each returns the work that is left.


def _rename_batch(crawler: Crawler, edit: Edit, work: Work) -> Work:
    waiting = renaming.named_rows(crawler).filter(pk__gt=work.after, pk__lte=work.last_to_rename)
    rows = list(waiting.select_related("record").defer("data", "detail").order_by("pk")[:BATCH])
    records = filter(None, map(record_of, rows))
    if edit.kind == Edit.BY_PERSON:
        # The others are restored by renaming them back.
        clashing = [record.pk for record in records if renaming.has_new_name_already(record, work.names)]
        undoing.keep(edit, undoing.pack(undoing.load_states(clashing).values()))
    renaming.rename_stored(crawler, rows, work.names)
    is_last = len(rows) < BATCH
    if is_last:
        renaming.drop_old_names(crawler, work.names)
    Crawler.objects.filter(pk=crawler.pk).update(revision=F("revision") + 1)
    return work.past([stored.pk for stored in rows], is_last)


def _unlist_batch(crawler: Crawler, edit: Edit, work: Work) -> Work:
    # The edit may have given children to a row that had left the source already.
    is_orphan = Q(parent__is_parent=False, record__withdrawn=False)
    added = crawler.rows.filter(Q(listed=True) | is_orphan, pk__gt=work.last_row_kept)
    keys = list(added.values_list("pk", flat=True)[:BATCH])
    undoing.unlist(crawler, keys)
    if len(keys) < BATCH:
        return work.next_stage()
    return work


def _restore_batch(crawler: Crawler, edit: Edit, work: Work) -> Work:
    batch = edit.undo_batches.order_by("pk").last()
    if batch is None:
        return work.next_stage()
    undoing.put_back(crawler, batch)
    return replace(work, done=work.done + batch.row_count)


def _end(crawler: Crawler, edit: Edit, work: Work) -> Work:
    columns: dict[str, object] = {"revision": crawler.revision + 1}
    if work.sample is not None or edit.kind == Edit.AUTOMATIC:
        # Other edits have their alarm from the source stage, or from an undo batch.
        is_unread = Q(listed=True) & ~Q(cause__in=rereading.READ_CAUSES)
        unread = crawler.rows.exclude(cause="").aggregate(count=Count("pk", filter=is_unread))["count"]
        listed_count = store.rows_of_source(crawler).filter(listed=True).count()
        columns["alarm"] = rereading.alarm_for_unread(crawler, listed_count, unread)
    if work.needs_run:
        columns |= {"etag": "", "last_modified": "", "digest": ""}
        if work.needs_run_now and not crawler.paused:
            columns["next_run_at"] = now()
    store.update_crawler(crawler, columns)
    if work.takes_on_trust:
        store.take_on_trust(crawler)
    return work.next_stage()


_WRITING_STAGES = {RENAME: _rename_batch, UNLIST: _unlist_batch, RESTORE: _restore_batch, END: _end}
