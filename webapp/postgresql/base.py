"""A thread has a connection only during a statement or a transaction, so none is held while it waits for a source."""

import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import OperationalError
from django.db.backends import utils
from django.db.backends.postgresql import base
from psycopg import Connection, IsolationLevel

from webapp.postgresql import turns, values
from webapp.postgresql.pool import LONGEST_WAIT, Pool

# The server drops a machine that has vanished within half a minute, and one that hangs within ten, freeing its turn.
_SESSION = """
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = '30s'; SET idle_in_transaction_session_timeout = '10min';
    SET default_transaction_isolation = 'read committed'
"""
_CLIENT: dict[str, Any] = {
    "application_name": "fieldmark",
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}

_pools: dict[str | None, Pool] = {}
# Threads queue here first, so that only one of them takes up a connection while it waits for its turn.
_first_in_line = threading.Lock()


class _Cursor(utils.CursorWrapper):
    def close(self) -> None:
        try:
            self.cursor.close()
        finally:
            self.db.done_with(self.cursor)


class _DebugCursor(_Cursor, base.CursorDebugWrapper):
    pass


class DatabaseWrapper(base.DatabaseWrapper):
    data_types = base.DatabaseWrapper.data_types | values.COLUMN_TYPES
    ops_class = values.Operations
    isolation_level = IsolationLevel.READ_COMMITTED

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Open cursors, and whatever else needs the connection to stay.
        self._users: set[object] = set()
        self._give_back: Callable[[], object] = lambda: None
        self._is_first_in_line = False

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection[Any]:
        name = self.settings_dict["NAME"]
        pool = _pools.get(name) or _pools.setdefault(name, Pool())
        connection = pool.borrow(partial(_connect, conn_params))
        # Also if the thread ends with a cursor open.
        self._give_back = weakref.finalize(self, pool.give_back, connection)
        return connection

    def connect(self) -> None:
        self._users.add(self)
        try:
            super().connect()
        except BaseException:
            self.close()
            raise
        self._users.discard(self)

    def create_cursor(self, name: str | None = None) -> Any:
        self._users.add(cursor := super().create_cursor(name))
        return cursor

    def make_cursor(self, cursor: Any) -> _Cursor:
        return _Cursor(cursor, self)

    def make_debug_cursor(self, cursor: Any) -> _DebugCursor:
        return _DebugCursor(cursor, self)

    def done_with(self, user: object) -> None:
        self._users.discard(user)
        if not self._users and self.autocommit and not self.in_atomic_block:
            self.connection = None
            self._give_back()

    def get_autocommit(self) -> bool:
        return self.connection is None or self.autocommit

    def set_autocommit(self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False) -> None:
        """Django begins a transaction by turning it off, and turns it on again afterwards."""
        if not autocommit:
            self._begin()
        elif self.connection is not None:
            super().set_autocommit(True)
            self.done_with(None)

    def _begin(self) -> None:
        self.validate_no_atomic_block()
        try:
            if takes_turn := not turns.skips_turn.get():
                self._is_first_in_line = _first_in_line.acquire(timeout=LONGEST_WAIT)
                if not self._is_first_in_line:
                    raise OperationalError("another transaction took too long")
            super().set_autocommit(False)
            if takes_turn:
                with self.wrap_database_errors:
                    self.connection.execute(f"SELECT pg_advisory_xact_lock({turns.WRITING})")
        except BaseException:
            self.close()
            self._leave_line()
            raise

    def _leave_line(self) -> None:
        if self._is_first_in_line:
            self._is_first_in_line = False
            _first_in_line.release()

    def commit(self) -> None:
        super().commit()
        self._leave_line()

    def rollback(self) -> None:
        super().rollback()
        self._leave_line()

    def _close(self) -> None:
        if self._users or self.in_atomic_block or not self.autocommit:
            self.connection.close()
        self._users.clear()
        self._give_back()
        self._leave_line()

    def close_pool(self) -> None:
        for pool in list(_pools.values()):
            pool.close()


def _connect(parameters: dict[str, Any]) -> Connection[Any]:
    connection = Connection.connect(**_CLIENT | parameters, autocommit=True)
    connection.adapters.register_dumper(str, values.TextDumper)
    connection.execute(_SESSION)
    return connection
