"""Publishing a collection, and making sure that what is then served of it may leave."""

from django.contrib.auth.models import User

from crawlers import FieldmarkError
from crawlers.digests import digest
from webapp.models.collections import Collection
from webapp.services.accounts import secret_addresses
from webapp.services.collections import collections, updating
from webapp.services.collections.sources import CollectionSources, sources_of

# Calendars and feed readers give up after about half a minute.
SECONDS_BEFORE_AN_ANSWER = 15


class NotReadyError(FieldmarkError):
    """A collection's records have not yet followed its last edit."""


def publish(collection: Collection, publisher: User, seen: str | None = None) -> None:
    """Fix its columns and give it new addresses. `seen` is the `outline_of` it that the publisher was shown."""
    sources = sources_of(collection)
    if not any(column.is_chosen for column in sources.view.columns):
        raise FieldmarkError("This collection has no columns yet. Give it a source, and then publish it.")
    if seen not in (None, outline_of(collection, sources)):
        raise FieldmarkError("This collection has changed meanwhile. Check again what will be public.")
    secret_addresses.replace(collections.fix_columns(collection), publisher)


def outline_of(collection: Collection, sources: CollectionSources) -> str:
    """Return a digest of what would leave."""
    return digest(repr((collection.revision, sources.view.columns, sources.field_names)))


def catch_up_to_serve(collection: Collection) -> None:
    """Bring a collection up to date, for a request that cannot wait for long.

    Records that are a little behind their sources can be served. Those from before an edit cannot, since they may
    have a column that is private by now.
    """
    if not updating.catch_up(collection, SECONDS_BEFORE_AN_ANSWER) and not collection.is_built:
        raise NotReadyError("This collection is being brought up to date. Try again in a minute.")
