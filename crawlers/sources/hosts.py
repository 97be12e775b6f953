"""What is remembered about hosts between fetches."""

import threading
import time
from typing import Protocol


class HostBook(Protocol):
    """Shared by everything that fetches. A `host` is a host name, with the port unless that is the default."""

    def take_turn(self, host: str, delay: float, longest_wait: float) -> float:
        """Return the seconds until the host may be asked again, zero if it may be now.

        If that is at most `longest_wait`, reserve that turn in the same atomic step: the next comes `delay` after it.
        """

    def postpone(self, host: str, seconds: float) -> None:
        """Make the host's next turn come no sooner than `seconds` from now."""

    def robots(self, origin: str) -> str | None:
        """The kept robots.txt, which may be empty, or None if there is none or it has expired."""

    def keep_robots(self, origin: str, text: str, seconds: float) -> None:
        """Keep a robots.txt for `seconds`."""


class MemoryHostBook:
    """A HostBook for the threads of one process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._next_turns: dict[str, float] = {}
        self._robots: dict[str, tuple[str, float]] = {}

    def take_turn(self, host: str, delay: float, longest_wait: float) -> float:
        with self._lock:
            now = time.monotonic()
            wait = max(0.0, self._next_turns.get(host, now) - now)
            if wait <= longest_wait:
                self._next_turns[host] = now + wait + delay
            return wait

    def postpone(self, host: str, seconds: float) -> None:
        with self._lock:
            turn = time.monotonic() + seconds
            self._next_turns[host] = max(turn, self._next_turns.get(host, turn))

    def robots(self, origin: str) -> str | None:
        kept = self._robots.get(origin)
        return kept[0] if kept and time.monotonic() < kept[1] else None

    def keep_robots(self, origin: str, text: str, seconds: float) -> None:
        self._robots[origin] = (text, time.monotonic() + seconds)
