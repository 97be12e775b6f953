"""Selects a crawler's records: in its source's order, or filtered and sorted by their fields.

Values are compared here and not by the database, so that SQLite and PostgreSQL give the same result, and no run has to
keep sort keys. A selection is remembered while its crawler stays as it is, so only its first page takes time.
"""

import json
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any, cast

from django.core.cache.backends.locmem import LocMemCache
from django.db.models import Q, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Coalesce

from crawlers.collections.view import FIRST_SEEN
from crawlers.digests import digest
from crawlers.values.comparing import FieldFilter, ValueOrder
from crawlers.values.locales import load_time_zone
from webapp.batching import BATCH
from webapp.models import Crawler, Record
from webapp.models.records import with_corrections

STATES = {
    "listed": Q(withdrawn=False, row__listed=True),
    "gone": Q(withdrawn=False, row__listed=False),
    "corrected": Q(withdrawn=False) & ~Q(corrections={}),
    "withdrawn": Q(withdrawn_by_hand=True, row__is_parent=False),
}

# A row has no place until a run has followed its list to the end.
_UNPLACED = sys.maxsize

_remembered = LocMemCache("selections", {"TIMEOUT": 600, "OPTIONS": {"MAX_ENTRIES": 30}})


@dataclass(frozen=True, slots=True)
class RecordQuery:
    """By default: all published records, in their source's order."""

    filters: tuple[FieldFilter, ...] = ()
    # One of `STATES`.
    state: str = ""
    sort: str = ""
    is_descending: bool = False


def select_records(crawler: Crawler, query: RecordQuery) -> Sequence[int]:
    """Give the primary keys of the records. Equal ones stand in their source's order."""
    if crawler.is_site and query == RecordQuery(sort="date", is_descending=query.is_descending):
        return _stories_by_date(crawler, is_newest_first=query.is_descending)
    if query == RecordQuery():
        return _in_usual_order(crawler)
    return _remember(crawler, query, lambda: _select(crawler, query))


def load_records(keys: Sequence[int]) -> list[Record]:
    """Load some of the selected records with their rows, in the same order."""
    found = Record.objects.select_related("row").defer("row__data").in_bulk(keys)
    return [found[key] for key in keys if key in found]


def column_types(crawler: Crawler) -> dict[str, str]:
    """Give the type of each field that a record may have. Where they differ, it is that of the newest version."""
    types: dict[str, str] = {}
    for fields in crawler.versions.order_by("-pk").values_list("fields", flat=True):
        for name, type in fields:
            types.setdefault(name, type)
    return types | {FIRST_SEEN: "datetime"}


def _select(crawler: Crawler, query: RecordQuery) -> list[int]:
    sort_keys = _sort_keys_of_matching(crawler, query, column_types(crawler))
    if query.state == "withdrawn" or not sort_keys:
        selected = sorted(sort_keys)
    else:
        selected = [key for key in _in_usual_order(crawler) if key in sort_keys]
    filled = [key for key in selected if sort_keys[key] is not None]
    empty = [key for key in selected if sort_keys[key] is None]
    return sorted(filled, key=sort_keys.__getitem__, reverse=query.is_descending) + empty


def _sort_keys_of_matching(crawler: Crawler, query: RecordQuery, types: dict[str, str]) -> dict[int, Any]:
    zone = load_time_zone(crawler.zone_name)
    names = {query.sort, *(wanted.field for wanted in query.filters)}
    orders = {name: ValueOrder(types.get(name, "text"), zone) for name in names}
    # Dates, prices and places repeat.
    once_for_each_value = lru_cache(maxsize=4096)
    tests = [(each.field, once_for_each_value(orders[each.field].test_for(each))) for each in query.filters]
    sort_key = once_for_each_value(orders[query.sort].sort_key)
    records = crawler.records.filter(STATES.get(query.state, Q(withdrawn=False)))
    sort_keys: dict[int, Any] = {}
    for key, texts, forms in _read_fields(crawler, records, names):
        for name, passes in tests:
            if not passes(texts.get(name, ""), forms.get(name, "")):
                break
        else:
            sort_keys[key] = sort_key(texts.get(query.sort, ""), forms.get(query.sort, ""))
    return sort_keys


def _read_fields(
    crawler: Crawler, records: QuerySet[Record], names: set[str]
) -> Iterator[tuple[int, dict[str, str], dict[str, str]]]:
    """Yield each record's primary key with its texts and normal forms as they are published."""
    layers = [Cast(name, TextField()) for name in ("text", "values", "corrections")]
    first_seen = [Cast("row__first_seen", TextField())] if FIRST_SEEN in names else []
    fixed = dict(crawler.fixed)
    found = records.values_list("pk", *layers, *first_seen).iterator(BATCH)
    while batch := list(islice(found, BATCH)):
        # Parsing a batch in one call takes a third of the time.
        parsed = json.loads("[" + ",".join([f"[{row[1]},{row[2]},{row[3]}]" for row in batch]) + "]")
        for row, (texts, forms, corrections) in zip(batch, parsed, strict=True):
            texts, forms = with_corrections(texts, forms, corrections)
            if first_seen:
                # Both databases write it in UTC, as "2027-01-16 20:30:00.5".
                texts[FIRST_SEEN] = forms[FIRST_SEEN] = row[4][:19].replace(" ", "T") + "Z"
            yield row[0], fixed | texts, forms


def _remember(crawler: Crawler, subject: object, select: Callable[[], Iterable[int]]) -> Sequence[int]:
    state = (crawler.pk, crawler.created_at, crawler.revision, crawler.change, crawler.zone_name, crawler.fixed)
    return cast(Sequence[int], _remembered.get_or_set(digest(repr((state, subject))), lambda: array("q", select())))


# The source's order


def _in_usual_order(crawler: Crawler) -> Sequence[int]:
    if crawler.is_site:
        # A deep crawl finds the oldest stories last, so the time when one was first seen says little.
        return _stories_by_date(crawler, is_newest_first=True)
    return _InSourceOrder(crawler)


def _stories_by_date(crawler: Crawler, is_newest_first: bool) -> Sequence[int]:
    """Sort a site's published stories without loading their texts. Those without a date come last."""

    def select() -> list[int]:
        records = crawler.records.filter(withdrawn=False).order_by("pk")
        found = records.values_list("pk", KeyTextTransform("date", "values"), Cast("corrections", TextField()))
        days = {}
        for key, day, corrections in found.iterator(BATCH):
            days[key] = day or ""
            if '"date"' in corrections:
                _, values = with_corrections({}, {"date": day}, json.loads(corrections))
                days[key] = values.get("date", "")
        dated = sorted(filter(days.get, days), key=days.__getitem__)
        if is_newest_first:
            dated.reverse()
        return dated + [key for key in reversed(days) if not days[key]]

    return _remember(crawler, ("by date", is_newest_first), select)


class _InSourceOrder(Sequence[int]):
    """A list crawler's published records. Of those that pile up over the years, only the ones asked for are read."""

    def __init__(self, crawler: Crawler) -> None:
        self._count = crawler.record_count
        self._listed = _remember(crawler, "listed", lambda: _listed_in_order(crawler))
        gone = crawler.rows.filter(record__withdrawn=False, listed=False).order_by("-last_seen", "pk")
        self._others = gone.values_list("pk", flat=True)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[int]:
        return chain(self._listed, self._others)

    def __getitem__(self, wanted: Any) -> Any:
        if not isinstance(wanted, slice):
            return self[wanted : wanted + 1][0]
        start, stop, _ = wanted.indices(self._count)
        listed = len(self._listed)
        return [*self._listed[start:stop], *self._others[max(0, start - listed) : max(0, stop - listed)]]


def placed_records(crawler: Crawler) -> list[int]:
    """Give the published records whose place in the source is known, in its order."""
    return [key for _, key in sorted(found for found in _places(crawler) if found[0] != _UNPLACED)]


def _listed_in_order(crawler: Crawler) -> list[int]:
    return [key for _, key in sorted(_places(crawler))]


def _places(crawler: Crawler) -> Iterator[tuple[int, int]]:
    """Yield the place and the primary key of each listed record. Those of one row share its place."""
    order = Crawler.objects.filter(pk=crawler.pk).values_list("order", flat=True).first() or []
    places = {key: place for place, key in enumerate(order)}
    listed = crawler.rows.filter(listed=True, record__withdrawn=False)
    for row_key, key in listed.values_list(Coalesce("parent__key", "key"), "pk").iterator(BATCH):
        yield places.get(row_key, _UNPLACED), key
