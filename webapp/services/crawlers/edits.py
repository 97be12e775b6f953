"""Previews, makes and undoes what a person does to many records at once, and tells how far such work has come.

A request works for a moment only. What it has not counted by then is counted when the browser asks again, and what it
has not written is written in the background.
"""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from crawlers import FieldmarkError
from crawlers.digests import digest
from crawlers.training import marks_to_data
from webapp.batching import JOB_SECONDS, REQUEST_SECONDS, Budget, giving_way, short_transaction
from webapp.models import Crawler, Version
from webapp.models.edits import Edit
from webapp.services.crawlers import outlook
from webapp.services.crawlers.outlook import Counting, Outlook
from webapp.services.runs import editing, resending, scopes, store, undoing
from webapp.services.runs.editing import Stale
from webapp.services.runs.rereading import GONE, LISTED, RENAME, EditStep, Rereader, Work
from webapp.services.versions import NewVersion
from webapp.wording import counted

# The processor time that an answer's request spends on the rows in Review beyond its sample.
ANSWER_SECONDS = 0.03
# Counts that a request has left unfinished are kept in this process, by what they count. The oldest give way.
MOST_PAUSED_COUNTS = 4
CANNOT_UNDO = "That can no longer be undone here. Restore an earlier version under “Versions” instead."
CANNOT_UNDO_EVENT = (
    "The crawler has run or been changed since, so that answer can no longer be undone. "
    "Choose “Correct” beside the record to change, withdraw or publish it."
)

_paused_counts: dict[str, tuple[Counting, int]] = {}
_paused_counts_lock = threading.Lock()


class Outdated(FieldmarkError):
    def __init__(self) -> None:
        super().__init__("That crawler's marks have changed since the page was shown, so nothing was done. Look again.")


class NeedsLook(FieldmarkError):
    """The edit was not made, since it would do something that the person has not seen."""

    def __init__(self, outlook: Outlook) -> None:
        super().__init__(f"That would change {counted(outlook.touched, 'record')}, so nothing was done yet.")
        self.outlook = outlook


@dataclass(frozen=True, slots=True)
class Progress:
    """How far long work on one crawler has come, in rows."""

    crawler_name: str
    activity: str
    done: int
    total: int

    @property
    def percent(self) -> int:
        return min(99, 100 * self.done // max(1, self.total))


class NotYet(Exception):
    """The request has done its share, and nothing was saved. The same request again gets further."""

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress.activity)
        self.progress = progress


@dataclass(frozen=True, slots=True)
class Proposal:
    # As it was when the proposal was worked out.
    crawler: Crawler
    # None keeps the marks, and takes the source on trust.
    version: NewVersion | None
    # The row in Review that it is an answer to.
    answered: int | None = None
    # It joins the transaction that stores the version, and may refuse by raising an error.
    alongside: Callable[[], object] | None = None


def preview(proposal: Proposal) -> Outlook:
    """Count what the edit would do. It writes nothing, and may raise NotYet."""
    return _count(_current(proposal), proposal, Budget(REQUEST_SECONDS))


def make(proposal: Proposal, seen: str = "") -> Edit:
    """Make the edit, if `seen` is the fingerprint of what it does now. It may raise NeedsLook or NotYet.

    An answer in Review comes without a preview, and needs one only if it turns out to change many records.
    """
    budget = Budget(REQUEST_SECONDS)
    while True:
        crawler = _current(proposal)
        with suppress(Stale):
            if proposal.answered and not seen:
                edit = _begin_narrowly(crawler, proposal)
                if edit:
                    return _write_briefly(edit, ANSWER_SECONDS)
            _check_agreement(crawler, proposal, seen, budget)
            edit = editing.begin(crawler, proposal.version, _work(crawler, proposal), alongside=proposal.alongside)
            return _write_briefly(edit, REQUEST_SECONDS)


def rename(proposal: Proposal) -> None:
    """Store a version that differs only in a field's name. Renaming it back is the way to undo that."""
    assert proposal.version
    while True:
        crawler = _current(proposal)
        work = scopes.narrow_work(crawler, proposal.version) or scopes.whole_work(crawler, proposal.version)
        with suppress(Stale):
            edit = editing.begin(crawler, proposal.version, work, Edit.AUTOMATIC, alongside=proposal.alongside)
            _write_briefly(edit, REQUEST_SECONDS)
            return


def undo(crawler_id: int, edit_id: int) -> Edit:
    """Put the marks, rows and records back as they were before the crawler's last edit, if it is the one meant."""
    while True:
        edit = Edit.objects.filter(crawler=crawler_id, crawler__is_removed=False, pk=edit_id).first()
        if edit is None or not edit.can_be_undone:
            raise FieldmarkError(CANNOT_UNDO)
        if edit.kind == Edit.ABOUT_EVENT:
            _undo_answer_about_event(edit)
            return edit
        if edit.to_version != edit.crawler.version.number:
            raise FieldmarkError(CANNOT_UNDO)
        with suppress(Stale):
            return _write_briefly(editing.undo(edit), REQUEST_SECONDS)


def count_released(edit: Edit) -> int:
    """Count the rows that no longer wait for a person because of an edit, so far."""
    return Work(**edit.work).released


def propose_restoring(crawler: Crawler, older: Version) -> Proposal:
    origin = f"Version {older.number} was restored."
    extractor = older.extractor.resumed(crawler.zone_name, {})
    return Proposal(crawler, NewVersion(older.training_set, extractor, origin, older.since, Version.RESTORED))


def await_earlier_edit(crawler_id: int) -> None:
    """Raise NotYet while the crawler has an edit that is being written, and help that along if nobody else does."""
    edit = editing.unfinished().filter(crawler=crawler_id).first()
    if edit and not editing.carry_on(edit.pk, Budget(REQUEST_SECONDS)):
        time.sleep(editing.WAIT_SECONDS)
        raise NotYet(replace(_progress_of(edit), activity="Finishing an earlier change first"))


def check_not_being_renamed(crawler_id: int, row_id: int) -> None:
    """Refuse to name a record's fields while it has yet to get their new names."""
    for edit in editing.unfinished().filter(crawler=crawler_id):
        work = Work(**edit.work)
        if work.stage == RENAME and work.after < row_id <= work.last_to_rename:
            raise FieldmarkError("A field of this record is being renamed. Try again in a moment.")


def carry_on_unfinished() -> bool:
    """Give each unfinished edit a few seconds, and tell whether any work is left."""
    for edit_id in list(editing.unfinished().values_list("pk", flat=True)):
        with giving_way():
            editing.carry_on(edit_id, Budget(JOB_SECONDS))
    resending.carry_on(Budget(JOB_SECONDS))
    return editing.unfinished().exists() or resending.unfinished().exists()


def list_progress(crawler_id: int | None = None) -> list[Progress]:
    """List the work that is being written, for one crawler or for all."""
    edits = editing.unfinished()
    resends = resending.unfinished()
    if crawler_id:
        edits = edits.filter(crawler=crawler_id)
        resends = resends.filter(crawler=crawler_id)
    found = [_progress_of(edit) for edit in edits]
    for name, done, total in resends.values_list("crawler__name", "done", "crawler__record_count"):
        found.append(Progress(name, "Passing the new settings on to the records", done, total))
    return found


def _progress_of(edit: Edit) -> Progress:
    work = Work(**edit.work)
    activity = "Reading the stored rows again"
    if edit.kind == Edit.UNDOING:
        activity = "Putting the records back"
    elif work.stage == RENAME:
        activity = "Renaming the field in the records"
    return Progress(edit.crawler.name, activity, work.done, work.total)


def _current(proposal: Proposal) -> Crawler:
    """Load the crawler as it is now, which must still have the marks that the proposal builds on."""
    await_earlier_edit(proposal.crawler.pk)
    crawler = Crawler.objects.filter(pk=proposal.crawler.pk).first()
    if crawler is None:
        raise FieldmarkError("That crawler has been removed, so nothing was done.")
    if crawler.version.number != proposal.crawler.version.number:
        raise Outdated
    return crawler


def _work(crawler: Crawler, proposal: Proposal) -> Work:
    if proposal.version is None:
        return scopes.trusting_work(crawler)
    return scopes.whole_work(crawler, proposal.version, proposal.answered)


def _write_briefly(edit: Edit, seconds: float) -> Edit:
    editing.write_batches(edit.pk, Budget(seconds))
    return Edit.objects.filter(pk=edit.pk).first() or edit


def _begin_narrowly(crawler: Crawler, proposal: Proposal) -> Edit | None:
    """Try an answer on a sample, and begin it unless it changes a row there that was not waiting."""
    assert proposal.version
    work = scopes.narrow_work(crawler, proposal.version, proposal.answered)
    if work is None:
        return None
    rereader = Rereader(scopes.with_version(crawler, proposal.version, work), work)
    steps: list[EditStep] = []
    left = work
    while left.stage in (LISTED, GONE):
        step = rereader.read_batch(left)
        assert step
        if not all(state.row["cause"] for state in step.before.values()):
            return None
        steps.append(step)
        left = step.work
    return editing.begin(crawler, proposal.version, work, first_steps=steps, alongside=proposal.alongside)


def _check_agreement(crawler: Crawler, proposal: Proposal, seen: str, budget: Budget) -> None:
    """Raise NeedsLook unless the person has seen what the edit does, or need not."""
    seen_basis, _, seen_effect = seen.partition(" ")
    # The same marks on the same rows do the same, so that need not be counted again.
    if seen_basis == _basis(crawler, proposal) or not (seen or proposal.answered):
        return
    found = _count(crawler, proposal, budget)
    if seen and seen_effect != found.fingerprint.partition(" ")[2]:
        raise NeedsLook(found)
    if not seen and found.is_sweeping:
        raise NeedsLook(found)


def _count(crawler: Crawler, proposal: Proposal, budget: Budget) -> Outlook:
    """Count until the budget is spent. The outlook's fingerprint is its basis and then its effect."""
    basis = _basis(crawler, proposal)
    key = basis
    if crawler.is_site:
        # While it is being crawled it changes too often to begin again each time.
        key = f"{crawler.pk} {_marks_digest(proposal)}"
    with _paused_counts_lock:
        paused = _paused_counts.pop(key, None)
    counting, total = paused or _start_counting(crawler, proposal, basis)
    try:
        done = next(counting)
        # What is left of a small edit after its last batch is no reason to ask again.
        while not budget.is_spent or done >= total:
            done = next(counting)
    except StopIteration as end:
        found: Outlook = end.value
        return found
    with _paused_counts_lock:
        _paused_counts[key] = counting, total
        if len(_paused_counts) > MOST_PAUSED_COUNTS:
            del _paused_counts[next(iter(_paused_counts))]
    raise NotYet(Progress(crawler.name, "Working out what would change", done, total))


def _start_counting(crawler: Crawler, proposal: Proposal, basis: str) -> tuple[Counting, int]:
    work = _work(crawler, proposal)

    def count() -> Counting:
        found = yield from outlook.count_edit(scopes.with_version(crawler, proposal.version, work), work)
        return replace(found, fingerprint=f"{basis} {digest(_marks_digest(proposal) + found.fingerprint)}")

    return count(), work.total


def _basis(crawler: Crawler, proposal: Proposal) -> str:
    """Return a digest of all that an edit's effect depends on."""
    state = [crawler.pk, crawler.created_at, crawler.revision, crawler.zone_name]
    return digest(f"{state} {_marks_digest(proposal)}")


def _marks_digest(proposal: Proposal) -> str:
    marks: list[object] = [proposal.crawler.version.number, proposal.answered]
    if proposal.version:
        marks += [marks_to_data(proposal.version.training_set), str(proposal.version.since)]
    return digest(json.dumps(marks, sort_keys=True))


def _undo_answer_about_event(edit: Edit) -> None:
    with short_transaction():
        crawler = store.lock_crawler(edit.crawler_id)
        if crawler is None or crawler.revision != edit.revision:
            raise FieldmarkError(CANNOT_UNDO_EVENT)
        for batch in edit.undo_batches.order_by("-pk"):
            undoing.put_back(crawler, batch, keeps_withdrawals=False)
        Edit.objects.filter(pk=edit.pk).delete()
