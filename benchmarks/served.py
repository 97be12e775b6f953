"""Made-up sources that are served as JSON and followed as a user's are, for the benchmarks of collections."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from django.core.management import call_command

from crawlers.collections.view import CollectionView
from tests.support.server import SourceServer

if TYPE_CHECKING:
    from webapp.models.collections import Collection


@dataclass(frozen=True)
class Source:
    name: str
    # Each has an `id`, which ends its link and is no field.
    rows: list[dict[str, str]]
    types: dict[str, str]
    language: str
    timezone: str


@contextmanager
def source_server() -> Iterator[Any]:
    """Start a server that may be fetched. Call this before Django is set up."""
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    with SourceServer() as server:
        yield server


def serve(server: Any, source: Source) -> str:
    rows = [row | {"url": server.url(f"/shows/{row['id']}")} for row in source.rows]
    return str(server.serve(f"/{quote(source.name)}.json", json.dumps(rows).encode(), "application/json"))


def follow(server: Any, source: Source, tag: str) -> None:
    """Add a crawler, with examples that show each field, one row that has most and one that has fewest."""
    examples = [max(source.rows, key=len), min(source.rows, key=len)]
    for row in source.rows:
        if not all(any(name in example for example in examples) for name in row):
            examples.append(row)
    marks = {
        row["id"]: {name: {"text": text, "part": name} for name, text in row.items() if name != "id"}
        for row in examples
    }
    add(
        name=source.name,
        url=serve(server, source),
        tags=[tag],
        language=source.language,
        timezone=source.timezone,
        types={name: type for name, type in source.types.items() if any(name in row for row in examples)},
        examples=[{"marks": its_marks} for its_marks in marks.values()],
    )


def add(**definition: object) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "definition.json")
        path.write_text(json.dumps(definition))
        call_command("add", path, stdout=io.StringIO())


def collect(tag: str, view: CollectionView) -> "Collection":
    """Save a collection of a tag's crawlers, under the tag's name, as its screen does."""
    from webapp.services.collections import collections
    from webapp.services.collections.sources import Coverage

    return collections.save(tag, Coverage(tags=(tag,)), view)


def export(name: str) -> list[dict[str, Any]]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "export.json")
        call_command("export", name, "--format", "json", "-o", str(path))
        return list(json.loads(path.read_bytes())["records"])
