"""Columns that hold whatever SQLite's hold."""

import json
import re
from typing import Any, ClassVar

from django.db.backends.postgresql import operations
from django.db.models.fields.json import KeyTransform
from psycopg.types.string import StrDumperUnknown

_WIDENED = ("PositiveIntegerField", "PositiveSmallIntegerField")
COLUMN_TYPES = {
    # jsonb would reorder an object's keys, which are a record's fields, and refuse an escaped NUL.
    "JSONField": "text",
    "CharField": "varchar",
    **dict.fromkeys(_WIDENED, "bigint"),
}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """Replaced rather than dropped, so that a name with a NUL in it finds nothing."""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


class TextDumper(StrDumperUnknown):
    def dump(self, obj: str) -> bytes:
        return storable(obj).encode()


class Operations(operations.DatabaseOperations):
    integer_field_ranges: ClassVar[Any] = {  # type: ignore[misc]
        **operations.DatabaseOperations.integer_field_ranges,
        **dict.fromkeys(_WIDENED, (0, 2**63 - 1)),
    }

    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> str:
        return json.dumps(value, cls=encoder)


def _key_in_text(self: Any, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
    column, params, path = self.preprocess_lhs(compiler, connection)
    return f"(({column})::jsonb {self.postgres_nested_operator} %s)", (*params, path)


KeyTransform.as_postgresql = _key_in_text  # type: ignore[method-assign]
