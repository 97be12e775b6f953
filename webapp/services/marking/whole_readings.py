"""The readings of whole long pages that are under way. A change ends them, since they would slow down its answer."""

from contextlib import AbstractContextManager
from threading import Event
from uuid import UUID
from weakref import WeakValueDictionary

from crawlers.interruption import interrupted_by

# By draft. An entry lasts as long as a reading holds it.
_next_change: WeakValueDictionary[UUID, Event] = WeakValueDictionary()


def until_next_change(draft_id: UUID) -> AbstractContextManager[None]:
    return interrupted_by(_next_change.setdefault(draft_id, Event()))


def stop_readings(draft_id: UUID) -> None:
    changed = _next_change.pop(draft_id, None)
    if changed:
        changed.set()
