"""Imports and removals write one at a time, so that no capture comes or goes between a look and a write."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

# Any number that no other advisory lock uses.
_LOCK = 0x57415243


class Overtaken(Exception):
    """What was prepared outside the transaction no longer fits the database, and has to be prepared again."""


@contextmanager
def writing() -> Iterator[None]:
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        yield
