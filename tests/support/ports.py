"""Loopback ports that this process has not used before.

The system may give out a port again, and Fieldmark would then take a new server for one that it remembers.
"""

import socket
from contextlib import ExitStack

_used: set[int] = set()


def listening(host: str = "127.0.0.1") -> socket.socket:
    with ExitStack() as passed_over:
        while (port := (listener := socket.create_server((host, 0))).getsockname()[1]) in _used:
            passed_over.enter_context(listener)
    _used.add(port)
    return listener


def free() -> int:
    """For a program that cannot be handed a socket."""
    with listening() as probe:
        return int(probe.getsockname()[1])
