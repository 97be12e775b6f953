"""Of several crawler processes on PostgreSQL, one at a time does the work besides running crawlers."""

from django.db import Error, connection
from django.db.backends.utils import CursorWrapper

from webapp.postgresql import turns


class Leadership:
    """A lock that the server frees when its process is gone. Only the thread that checks it may give it up."""

    def __init__(self) -> None:
        self.is_held = connection.vendor != "postgresql"
        # The open cursor keeps the connection, and with it the lock.
        self._cursor: CursorWrapper | None = None

    def check(self) -> bool:
        """Takes the lead if it is free. Returns whether it has just been gained."""
        if connection.vendor != "postgresql":
            return False
        was_held = self.is_held
        try:
            self._cursor = self._cursor or connection.cursor()
            self._cursor.execute("SELECT true" if was_held else f"SELECT pg_try_advisory_lock({turns.LEADING})")
            self.is_held = self._cursor.fetchone()[0]
        except Error:
            self.give_up()
        return self.is_held and not was_held

    def give_up(self) -> None:
        self.is_held, self._cursor = False, None
        connection.close()
