"""The few connections that a process's threads share.

psycopg_pool hides why it cannot connect, and after a restart sleeps longer for each dead connection that it finds.
"""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from psycopg import Connection, OperationalError
from psycopg.pq import TransactionStatus

SIZE = 8
LONGEST_WAIT = 300
# How long a server that is restarting, or has no connection to spare, is waited for.
OUTAGE_SECONDS = 15
RETRY_SECONDS = 0.2


class Pool:
    def __init__(self) -> None:
        # Neither takes a lock to be added to, so the garbage collector may give a connection back.
        self._places: SimpleQueue[None] = SimpleQueue()
        self._idle: deque[Connection[Any]] = deque()
        self._has_connected = False
        for _ in range(SIZE):
            self._places.put(None)

    def borrow(self, connect: Callable[[], Connection[Any]]) -> Connection[Any]:
        give_up_at = time.monotonic() + OUTAGE_SECONDS
        try:
            self._places.get(timeout=LONGEST_WAIT)
        except Empty:
            raise OperationalError("all of this process's connections stayed busy") from None
        try:
            return self._idle_or_new(connect, give_up_at)
        except BaseException:
            self._places.put(None)
            raise

    def give_back(self, connection: Connection[Any]) -> None:
        if connection.info.transaction_status == TransactionStatus.IDLE:
            self._idle.append(connection)
        else:
            connection.close()
        self._places.put(None)

    def close(self) -> None:
        while connection := self._take_idle():
            connection.close()

    def _idle_or_new(self, connect: Callable[[], Connection[Any]], give_up_at: float) -> Connection[Any]:
        while not (connection := self._take_idle()):
            try:
                connection, self._has_connected = connect(), True
                break
            except OperationalError:
                # A server that has never answered is more likely misnamed than restarting.
                if not self._has_connected or time.monotonic() > give_up_at:
                    raise
                time.sleep(RETRY_SECONDS)
        return connection

    def _take_idle(self) -> Connection[Any] | None:
        with suppress(IndexError):
            while not _is_open(connection := self._idle.pop()):
                connection.close()
            return connection
        return None


def _is_open(connection: Connection[Any]) -> bool:
    """Without a round trip: the first read takes a stopping server's farewell, and the second finds the end."""
    try:
        connection.pgconn.consume_input()
        connection.pgconn.consume_input()
    except OperationalError:
        return False
    return True
