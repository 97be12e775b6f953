"""Model fields for JSON data."""

import json
import lzma
from typing import Any

from django.db import models
from django.db.models.fields.json import KeyTransform
from django.db.models.functions import Cast
from django.db.models.lookups import Exact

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


class PackedField(models.Field):
    """JSON data, compressed. Every version has its whole sample, which would otherwise outgrow the records."""

    def get_internal_type(self) -> str:
        return "BinaryField"

    def from_db_value(self, value: bytes, *_: Any) -> Any:
        return json.loads(lzma.decompress(value))

    def get_prep_value(self, value: Any) -> bytes:
        return lzma.compress(json.dumps(value).encode(), preset=LZMA_PRESET)
