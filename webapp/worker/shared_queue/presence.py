"""Whether any worker is there to work the queue off."""

from importlib.util import find_spec

from django.db import connection, transaction

HEARTBEAT_SECONDS = 2.0
GONE_AFTER_SECONDS = 10
INSTALL = "install Fieldmark's `workers` extra"


def is_installed() -> bool:
    return find_spec("procrastinate") is not None


def has_schema() -> bool:
    return connection.vendor == "postgresql" and _is_true("to_regclass('procrastinate_jobs') IS NOT NULL")


def has_workers() -> bool:
    """By the database's clock."""
    recently = f"now() - interval '{GONE_AFTER_SECONDS} seconds'"
    return _is_true(f"EXISTS (SELECT FROM procrastinate_workers WHERE last_heartbeat > {recently})")


def drop_jobs() -> None:
    """Nothing is lost, since a crawler stays due until it has run."""
    if _is_true("EXISTS (SELECT FROM webapp_crawler WHERE job_id IS NOT NULL)"):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("DELETE FROM procrastinate_jobs WHERE id IN (SELECT job_id FROM webapp_crawler)")


def _is_true(condition: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {condition}")
        return bool(cursor.fetchone()[0])
