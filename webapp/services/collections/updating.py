"""Keeps a collection's merged records up to date, a batch at a time. Any process may do so at any moment.

First the records that have changed are read and become pending members. When none is left to read, the other members'
records follow any edit, and the groups of the pending members are made again. So the result is the same however the
work was cut up.
"""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from django.db.models import Exists, F, OuterRef, Q
from django.utils.timezone import now

from webapp.batching import BATCH, JOB_SECONDS
from webapp.models.changes import current_cursor
from webapp.models.collections import Collection, Member
from webapp.services.captures import disk
from webapp.services.collections.sources import CollectionSources, sources_of, state_of_sources
from webapp.services.collections.writing import OvertakenError, writing_to

# The clocks of several machines may differ by this much.
CLOCK_TOLERANCE = timedelta(minutes=5)

# So that the threads of one process wait for each other instead of doing the same work.
_locks: dict[int, threading.Lock] = defaultdict(threading.Lock)


def catch_up(collection: Collection, seconds: float = math.inf) -> bool:
    """Bring a collection up to date, and read it anew. Return False if the time ran out first."""
    deadline = time.monotonic() + seconds
    lock = _locks[collection.pk]
    if not lock.acquire(timeout=min(seconds, threading.TIMEOUT_MAX)):
        return False
    try:
        return all(time.monotonic() < deadline for _ in _steps_until_done(collection))
    finally:
        lock.release()


def catch_up_all(seconds: float = math.inf, only_unfinished: bool = False) -> None:
    """Give each collection an equal share of the time, and at least one step."""
    collections = Collection.objects.order_by("pk")
    if only_unfinished:
        collections = collections.filter(is_unfinished())
    for collection in collections:
        try:
            catch_up(collection, seconds / len(collections))
        except Collection.DoesNotExist:
            continue


def update_collections(only_unfinished: bool = False) -> None:
    """Catch up for a few seconds, as a periodic job."""
    if not disk.is_full():
        catch_up_all(JOB_SECONDS, only_unfinished)


def finish_collections() -> None:
    """Carry on with work that has begun. Unlike looking at every source, this costs one query if there is none."""
    update_collections(only_unfinished=True)


def is_unfinished() -> Q:
    """For a query over collections: whether one is in the middle of an update."""
    return Q(is_built=False) | Q(Exists(Member.objects.filter(collection=OuterRef("pk"), is_pending=True)))


def regroup_later(keys: Iterable[str], only_in: int | None = None) -> None:
    """Have the groups of these records made again, in one collection or all, within the caller's transaction."""
    # All are locked, since one may be about to take these records in.
    collections = Collection.objects.order_by("pk")
    if only_in:
        collections = collections.filter(pk=only_in)
    locked = list(collections.select_for_update(no_key=True).values_list("pk", flat=True))
    Collection.objects.filter(pk__in=locked).update(writes=F("writes") + 1)
    Member.objects.filter(key__in=keys, collection__in=locked).update(is_pending=True)


def _steps_until_done(collection: Collection) -> Iterator[None]:
    while True:
        try:
            yield from _steps(collection)
            return
        except OvertakenError:
            yield


def _steps(collection: Collection) -> Iterator[None]:
    """Do the work, and yield after each batch."""
    collection.refresh_from_db()
    # These come first: what changes from here on is read the next time.
    cursor = current_cursor()
    state = state_of_sources(collection)
    moment = now()
    _mark_outdated(collection, moment)
    # By day, so that a batch holds most of what it is compared with. By source, each would load a part of every day.
    pending = collection.members.filter(is_pending=True).order_by("day", "pk")
    if collection.is_built and state == collection.sources_state and not pending.exists():
        return

    # Merging is slow to load, and most commands have nothing to merge.
    from webapp.services.collections import following, regrouping, rejudging

    sources = sources_of(collection)
    _follow_answer_names(collection, sources)
    yield from following.read_changes(collection, sources, cursor)
    yield from rejudging.follow_edit(collection, sources, moment)
    while batch := list(pending[:BATCH]):
        regrouping.regroup(collection, sources, batch, moment)
        if pending.exists():
            yield
    with writing_to(collection):
        collection.is_built = True
        collection.sources_state = state
        collection.column_names = sources.field_names
        collection.save(update_fields=["is_built", "sources_state", "column_names"])


def _follow_answer_names(collection: Collection, sources: CollectionSources) -> None:
    """Have the answered records made again if a source's field has taken a question's name, or given it back."""
    names = list(sources.answers.questions)
    if sources.study and names and names != collection.column_names[-len(names) :]:
        answered = sources.study.stories.filter(change__gt=0).values("record_id")
        with writing_to(collection):
            collection.members.filter(key__in=answered).update(is_pending=True)
            collection.column_names = sources.field_names
            collection.save(update_fields=["column_names"])


def _mark_outdated(collection: Collection, moment: datetime) -> None:
    """Have those records judged again that time has changed."""
    outdated = collection.records.filter(valid_until__lte=moment)
    if outdated.exists():
        with writing_to(collection):
            Member.objects.filter(record__in=outdated).update(is_pending=True)
    # A clock that was ahead for a while has ended events that are still to come.
    if collection.judged_at and collection.judged_at > moment + CLOCK_TOLERANCE:
        with writing_to(collection):
            collection.members.update(is_pending=True)
            collection.judged_at = moment
            collection.save(update_fields=["judged_at"])
