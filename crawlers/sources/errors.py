import math
from typing import Literal

from crawlers.errors import FieldmarkError

Kind = Literal[
    "address",
    "busy",
    "connection",
    "damaged",
    "dns",
    "forbidden",
    "not_found",
    "private",
    "redirects",
    "robots",
    "server",
    "status",
    "timeout",
    "tls",
    "too_large",
]


class FetchError(FieldmarkError):
    """A failed fetch. Messages name the host at most, since the rest of an address can hold secrets."""

    def __init__(self, kind: Kind, message: str, retry_after: float | None = None) -> None:
        super().__init__(kind, message, retry_after)
        self.kind = kind
        self.message = message
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.message


def duration_in_words(seconds: float) -> str:
    """A duration, rounded up."""
    for unit, length in (("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"{math.ceil(seconds / length)} {unit}"
    return "a moment"
