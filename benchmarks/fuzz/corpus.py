"""The sound files that inputs are made from."""

from datetime import UTC, datetime
from pathlib import Path

URL = "https://example.org/shows/"
NOW = datetime(2027, 1, 1, 12, tzinfo=UTC)
SEEDS = Path(__file__).with_name("seeds")
LARGEST = 60_000

FEEDS = (".rss", ".atom", ".xml", ".json")
DATA = (".data.json", ".jsonl", ".data.xml", ".table.csv", "scripted.html")
PAGES = (".html",)


class Corpus:
    def __init__(self, more: Path | None = None) -> None:
        paths = [*sorted(SEEDS.iterdir()), *sorted(more.rglob("*") if more else ())]
        self._files = {path: path.read_bytes() for path in paths if path.is_file() and path.stat().st_size < LARGEST}

    def files(self, *endings: str) -> list[bytes]:
        return [data for path, data in self._files.items() if path.name.endswith(endings)]
