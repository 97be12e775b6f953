"""The deadline that holds for all of a fetch's requests together.

A socket's timeout is for each read, so a server that sends a byte now and then would outlast it.
"""

import http.client
import io
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

# Pooled connections outlive a fetch, so they look up the deadline of whichever fetch is using them.
_end: ContextVar[float] = ContextVar("end")


class TimeBudget:
    """The seconds that a fetch has left. Only time inside `spending` counts."""

    def __init__(self, seconds: float) -> None:
        self._left = seconds

    @contextmanager
    def spending(self) -> Iterator[None]:
        end = time.monotonic() + self._left
        token = _end.set(end)
        try:
            yield
        finally:
            _end.reset(token)
            self._left = end - time.monotonic()


def within_deadline(timeout: float) -> float:
    """Shorten the timeout of a socket operation to what the current fetch has left."""
    left = _end.get() - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return min(timeout, left)


class _DeadlineReader(io.RawIOBase):
    """A socket's bytes, each read bounded by the deadline."""

    def __init__(self, sock: socket.socket, longest_silence: float) -> None:
        self._sock = sock
        # Keeps the socket open when http.client closes it before the body is read.
        self._file = sock.makefile("rb", buffering=0)
        self._longest_silence = longest_silence
        self.ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._sock.settimeout(within_deadline(self._longest_silence))
        count = self._file.readinto(buffer)
        self.ended = count == 0
        return count

    def close(self) -> None:
        self._file.close()
        super().close()


class DeadlineResponse(http.client.HTTPResponse):
    """An answer that is read within the deadline."""

    def __init__(self, sock: socket.socket, *args: Any, longest_silence: float, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self._incoming = _DeadlineReader(sock, longest_silence)
        self.fp.close()
        self.fp = io.BufferedReader(self._incoming)

    def begin(self) -> None:
        super().begin()
        # http.client takes the end of the connection for the end of the headers.
        if self._incoming.ended:
            raise http.client.IncompleteRead(b"")

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        # Of the interim answers, http.client skips only "100 Continue"; servers also send "103 Early Hints".
        if status < http.client.OK:
            status = http.client.CONTINUE
        return version, status, reason
