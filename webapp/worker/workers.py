"""How the processes of several machines share the work on PostgreSQL. None of this needs the `workers` extra."""

import logging
from importlib.util import find_spec
from typing import Any

from django.db import connection

from webapp.database import AdvisoryLock

HEARTBEAT_SECONDS = 2.0
GONE_AFTER_SECONDS = 10

INSTALL = "install Fieldmark's `workers` extra"
TO_WORKERS = "Workers run the crawlers now."
NO_WORKERS = "No worker is running, so this process runs the crawlers."
NO_EXTRA = f"This process runs the crawlers itself; to leave them to the workers, {INSTALL} here."

logger = logging.getLogger(__name__)


def is_extra_installed() -> bool:
    return find_spec("procrastinate") is not None


def has_queue_tables() -> bool:
    return connection.vendor == "postgresql" and _is_true("to_regclass('procrastinate_jobs') IS NOT NULL")


def is_any_worker_alive() -> bool:
    recently = f"now() - interval '{GONE_AFTER_SECONDS} seconds'"
    return has_queue_tables() and _is_true(
        f"EXISTS (SELECT FROM procrastinate_workers WHERE last_heartbeat > {recently})"
    )


def _is_true(condition: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {condition}")
        return bool(cursor.fetchone()[0])


class WorkerPresence:
    """Tells a crawler process whether to leave the runs to workers, and logs when that changes."""

    def __init__(self) -> None:
        self._state = NO_WORKERS

    def can_use_workers(self) -> bool:
        if not is_any_worker_alive():
            state = NO_WORKERS
        elif is_extra_installed():
            state = TO_WORKERS
        else:
            state = NO_EXTRA
        if state != self._state:
            logger.info(state)
            self._state = state
        return state == TO_WORKERS


class Leadership:
    """Of several crawler processes, the one that holds this does the work besides running crawlers.

    It is a lock that the server frees when its process is gone. Only the thread that checks it may give it up.
    """

    def __init__(self) -> None:
        self.is_held = connection.vendor != "postgresql"
        self._session: Any = None

    def check(self) -> bool:
        """Take the lead if it is free, and return whether it has just been gained."""
        if connection.vendor != "postgresql":
            return False
        from webapp.postgresql import connect_outside_pool  # The driver is optional.

        was_held = self.is_held
        try:
            self._session = self._session or connect_outside_pool()
            query = "SELECT true" if was_held else f"SELECT pg_try_advisory_lock({AdvisoryLock.LEADING})"
            [(self.is_held,)] = self._session.execute(query)
        except connection.Database.Error:  # type: ignore[attr-defined]
            self.give_up()
        return self.is_held and not was_held

    def give_up(self) -> None:
        self.is_held = False
        if self._session:
            self._session.close()
            self._session = None
