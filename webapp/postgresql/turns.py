"""Transactions take turns, as on SQLite, so none can deadlock with another or act on a check that another undoes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import transaction

# The keys of advisory locks, which are per database.
WRITING, MIGRATING, LEADING = 0x464D_0001, 0x464D_0002, 0x464D_0003

skips_turn = ContextVar("skips_turn", default=False)


@contextmanager
def out_of_turn() -> Iterator[None]:
    """A transaction that runs beside all others. It must lock one row first, and write only what is that row's."""
    token = skips_turn.set(True)
    try:
        with transaction.atomic():
            yield
    finally:
        skips_turn.reset(token)
