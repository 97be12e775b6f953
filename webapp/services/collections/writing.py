"""The transaction in which a collection's members and records are written."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import F

from webapp.batching import short_transaction
from webapp.models.collections import Collection


class OvertakenError(Exception):
    """Another process or a person has changed the collection since this work was planned."""


@contextmanager
def writing_to(collection: Collection) -> Iterator[None]:
    """Lock a collection, if nobody else has written to it since it was read."""
    with short_transaction():
        if not Collection.objects.filter(pk=collection.pk, writes=collection.writes).update(writes=F("writes") + 1):
            raise OvertakenError
        yield
    collection.writes += 1
