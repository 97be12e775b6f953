"""Of several crawler processes on PostgreSQL, one at a time does the work besides running crawlers."""

from typing import Any

from django.db import connection

from webapp.database import AdvisoryLock


class Leadership:
    """A lock that the server frees when its process is gone. Only the thread that checks it may give it up."""

    def __init__(self) -> None:
        self.is_held = connection.vendor != "postgresql"
        self._session: Any = None

    def check(self) -> bool:
        """Takes the lead if it is free. Returns whether it has just been gained."""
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
