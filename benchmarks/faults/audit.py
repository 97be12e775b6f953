"""What is wrong with an installation, as sentences. There are none if every record is there exactly once."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from benchmarks.faults.sources import WORD, GrowingFeed, GrowingSite

_STORED = """SELECT name, kind, etag, record_count,
    (SELECT count(*) FROM webapp_record WHERE crawler_id = crawler.id),
    (SELECT count(*) FROM webapp_sourcerow WHERE crawler_id = crawler.id),
    (SELECT sum("new") FROM webapp_run WHERE crawler_id = crawler.id)
    FROM webapp_crawler crawler"""
_RECORDS = "SELECT name, text ->> 'title' FROM webapp_record JOIN webapp_crawler crawler ON crawler.id = crawler_id"
_ENTRIES = """SELECT name, title FROM webapp_entrytext JOIN webapp_entry entry ON entry.id = entry_id
    JOIN webapp_crawler crawler ON crawler.id = crawler_id"""


def half_stored(installation: Any) -> Iterator[str]:
    """These hold at every moment. A later run would mend half a commit, so ask right after each fault."""
    for name, kind, etag, counted, records, rows, reported in installation.sql(_STORED):
        counts = {"records": records, "rows": rows, "record_count": counted}
        if kind == "list":
            counts |= {"new in its runs": reported, "by its ETag": int(etag.strip('"'))}
        if len(set(counts.values())) > 1:
            yield f"The counts of {name} disagree: {counts}."


def unlike_served(installation: Any, sources: Sequence[GrowingFeed | GrowingSite]) -> Iterator[str]:
    """For when all has come to rest."""
    found = json.loads(installation.output("search", WORD, "--json"))["total"]
    places = {
        "records": _by_crawler(installation.sql(_RECORDS)),
        "search entries": _by_crawler(installation.sql(_ENTRIES)),
    }
    for source in sources:
        served = Counter(source.served)
        if len(served) != source.count:
            yield f"Of the {source.count} rows of {source.name}, {len(served)} were fetched."
        for place, titles in places.items():
            stored = titles[source.name]
            if stored != served:
                missing = (served - stored).total()
                surplus = (stored - served).total()
                yield f"Of the {place} of {source.name}, {missing} are missing and {surplus} too many."
    expected = sum(len(source.served) for source in sources)
    if found != expected:
        yield f"A search finds {found} of {expected}."
    if not installation.database_url:
        verdict = installation.sql("PRAGMA integrity_check")
        if verdict != [("ok",)]:
            yield f"The database is damaged: {verdict}."


def _by_crawler(titles: Iterable[tuple[str, str]]) -> dict[str, Counter[str]]:
    counted: dict[str, Counter[str]] = defaultdict(Counter)
    for name, title in titles:
        counted[name][title] += 1
    return counted
