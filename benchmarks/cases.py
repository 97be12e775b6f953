"""Labelled sources that are kept outside the project. docs/reference/figures.md describes their folders."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import crawlers

URL = "https://example.org/source"


@dataclass(frozen=True)
class Case:
    name: str
    data: bytes
    content_type: str | None
    # Every labelled row, as an example of a definition. One without marks is not a record.
    rows: list[dict[str, Any]]

    @property
    def records(self) -> list[dict[str, Any]]:
        return [row for row in self.rows if row["marks"]]

    def read(self) -> crawlers.Document:
        return crawlers.read(self.data, url=URL, content_type=self.content_type)


def load_cases(folder: Path) -> list[Case]:
    return [load_case(path.parent) for path in sorted(folder.glob("*/case.json"))]


def load_case(folder: Path) -> Case:
    labels = json.loads((folder / "case.json").read_text("utf-8"))
    content_type = f"text/html; charset={labels['encoding']}" if "encoding" in labels else None
    data = next(folder.glob("source.*")).read_bytes()
    return Case(folder.name, data, content_type, labels["rows"])
