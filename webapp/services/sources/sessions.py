"""Keeps the sessions of sign-ins between runs, for all processes."""

from datetime import timedelta
from typing import Any

from django.utils.timezone import now

from crawlers.sources import Source
from crawlers.sources.sign_in.signed_in import forget_failures
from webapp.database import releasing_connection
from webapp.models.workspace import KeptSession
from webapp.sealing import keyed_digest

# After its last change. That also takes away those of accounts that are no longer used.
KEPT_FOR = timedelta(days=30)


class DatabaseSessionStore:
    @releasing_connection()
    def load(self, key: str) -> dict[str, Any]:
        return KeptSession.objects.filter(key=keyed_digest(key)).values_list("state", flat=True).first() or {}

    @releasing_connection()
    def save(self, key: str, value: dict[str, Any]) -> None:
        kept = KeptSession(keyed_digest(key), value, now())
        KeptSession.objects.bulk_create(
            [kept], update_conflicts=True, unique_fields=["key"], update_fields=["state", "saved_at"]
        )


def allow_new_try(source: Source) -> None:
    """End the wait after failed sign-ins. A person has typed the password again, and wants to know now."""
    if source.sign_in:
        forget_failures(source.sign_in, source.url, DatabaseSessionStore())


def remove_old_sessions() -> None:
    KeptSession.objects.filter(saved_at__lt=now() - KEPT_FOR).delete()
