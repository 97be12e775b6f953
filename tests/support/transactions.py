"""Transactions of other threads, held open so that a test decides in which order they commit."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.db import connection, transaction

from tests.support.processes import wait_until

PATIENCE = 60


def in_thread(function, *arguments):
    """Start it on a connection of its own, and return its future."""

    def call():
        try:
            return function(*arguments)
        finally:
            connection.close()

    executor = ThreadPoolExecutor(1)
    future = executor.submit(call)
    executor.shutdown(wait=False)
    return future


@contextmanager
def uncommitted(function, *arguments, rolls_back=False):
    """Call it in another thread's transaction, which stays open during the block. Yields what it returned."""
    is_done, may_end, results = threading.Event(), threading.Event(), []

    def hold():
        with transaction.atomic():
            try:
                results.append(function(*arguments))
            finally:
                is_done.set()
            may_end.wait(PATIENCE)
            transaction.set_rollback(rolls_back)

    future = in_thread(hold)
    try:
        assert is_done.wait(PATIENCE)
        yield results[0] if results else future.result()
    finally:
        may_end.set()
        future.result(PATIENCE)


def overlap(first, second):
    """Run `second` while what `first` wrote is uncommitted, until it ends or waits for that. Return its result."""
    with uncommitted(first):
        future = in_thread(second)
        wait_until(lambda: future.done() or is_anyone_waiting())
    return future.result(PATIENCE)


def is_anyone_waiting():
    with connection.cursor() as cursor:
        cursor.execute("SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)")
        return cursor.fetchone()[0]
