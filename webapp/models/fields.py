"""Model fields for JSON data."""

import json
import lzma
from collections.abc import Callable
from typing import Any

from django.db import models
from django.db.models.fields.json import KeyTransform
from django.db.models.functions import Cast
from django.db.models.lookups import Exact

from crawlers.sources.request import SourceRequest
from webapp.sealing import seal, unseal

# Its window of 2 MB lets each further copy of one page cost next to nothing.
LZMA_PRESET = 2


class OrderedJSONField(models.JSONField):
    """JSON that comes back exactly as it was stored. On PostgreSQL its column is `json`.

    `jsonb` would reorder an object's keys, which are a record's fields, and refuse an escaped NUL.
    PostgreSQL cannot compare `json`, so a query that selects such a column cannot use `distinct()`.
    """

    def db_type(self, connection: Any) -> str | None:
        if connection.vendor == "postgresql":
            return "json"
        return super().db_type(connection)

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        if not prepared:
            value = self.get_prep_value(value)
        return json.dumps(value)

    def get_transform(self, name: str) -> Any:
        """Look keys up in `jsonb`, whose values can be compared."""
        return lambda column: KeyTransform(name, Cast(column, models.JSONField()))


@OrderedJSONField.register_lookup
class _SameText(Exact):
    """Compare JSON by its text, as SQLite does."""

    def process_lhs(self, compiler: Any, connection: Any, lhs: Any = None) -> Any:
        return compiler.compile(Cast(self.lhs, models.TextField()))


class SealedJSONField(OrderedJSONField):
    """JSON whose secrets are stored encrypted: whatever stands under one of `SECRET_KEYS`, at any depth.

    If the installation's key is lost, they come back blank, and all else as it was.
    """

    # A message may quote the site, which may quote a secret.
    SECRET_KEYS = ("password", "headers", "body", "cookies", "local_storage", "message")

    def get_prep_value(self, value: Any) -> Any:
        return self._with_secrets(value, _sealed)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return self.opened(super().from_db_value(value, expression, connection))

    def opened(self, stored: Any) -> Any:
        return self._with_secrets(stored, lambda holder, key: _unsealed(holder[key]))

    def _with_secrets(self, value: Any, change: Callable[[dict[str, Any], str], Any]) -> Any:
        if not isinstance(value, dict):
            return value
        return {
            key: change(value, key) if item and key in self.SECRET_KEYS else self._with_secrets(item, change)
            for key, item in value.items()
        }


def _sealed(holder: dict[str, Any], key: str) -> dict[str, Any]:
    secret = holder[key]
    blank = _blank(secret)
    if key == "body":
        # Without all of it, a search would ask for other records.
        blank = SourceRequest(body=secret, content_type=holder["content_type"]).without_secret_fields().body
    return {"sealed": seal(secret), "blank": blank}


def _unsealed(stored: Any) -> Any:
    if not (isinstance(stored, dict) and "sealed" in stored):
        return stored
    return unseal(stored["sealed"]) or stored["blank"]


def _blank(secret: Any) -> Any:
    """Headers keep their names, so that their values can be asked for."""
    if isinstance(secret, list):
        return [[pair[0], ""] for pair in secret if isinstance(pair, list)]
    return type(secret)()


class PackedField(models.Field):
    """JSON data, compressed. Every version has its whole sample, which would otherwise outgrow the records."""

    def get_internal_type(self) -> str:
        return "BinaryField"

    def from_db_value(self, value: bytes, *_: Any) -> Any:
        return json.loads(lzma.decompress(value))

    def get_prep_value(self, value: Any) -> bytes:
        return lzma.compress(json.dumps(value).encode(), preset=LZMA_PRESET)
