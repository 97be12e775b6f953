"""Finds the single fields that each date of a row has for itself, such as its time or its ticket link.

With a record for each date, such a field would give every date the value that was marked beside one of them. So it is
tried as a list, and stays one if its items then stand among the dates.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from crawlers.errors import FieldmarkError
from crawlers.field_names import TITLES
from crawlers.for_each import ForEach, items_of
from crawlers.patterns.marks import Mark
from crawlers.results import Record

# Each trial learns anew.
MOST_TRIED = 6
# A mark that ends no further than this before an item, or begins no further after it, is in the same entry.
ENTRY_REACH = 12

# Learns with these further lists, and gives the records that are then read with the fields' types.
Trial = Callable[[list[str]], tuple[list[Record], dict[str, str]]]


def candidates_among(name: str, many: Collection[str], marked_rows: Iterable[Sequence[Mark]]) -> list[str]:
    """Give the single fields that may belong to the items of the list `name`. Those well above it do not."""
    names: dict[str, None] = {}
    for marks in marked_rows:
        items = [mark for mark in marks if mark.field == name]
        for mark in marks:
            is_single = mark.field not in many and mark.field.lower() not in TITLES
            if is_single and any(_may_go_with(mark, item) for item in items):
                names[mark.field] = None
    return list(names)


def _may_go_with(mark: Mark, item: Mark) -> bool:
    if mark.is_on_attribute or item.is_on_attribute:
        return True
    if mark.part != item.part and "." in item.part:
        # In data, the values of one item begin with the key of their list.
        return mark.part.partition(".")[0] == item.part.partition(".")[0] and not mark.part.startswith("@")
    return mark.part == item.part and mark.end + ENTRY_REACH >= item.start


def lists_among(name: str, candidates: Sequence[str], trial: Trial) -> list[str]:
    """Give the candidates that must be lists too."""
    if not candidates:
        return []
    # While one of them is single, the rows may be cut by it. But a field that is none can disturb the others too.
    kept = _passing(name, list(candidates), trial)
    for candidate in candidates[:MOST_TRIED]:
        if len(candidates) > 1 and candidate not in kept and candidate in _passing(name, [*kept, candidate], trial):
            kept.append(candidate)
    return kept


def _passing(name: str, tried: list[str], trial: Trial) -> list[str]:
    try:
        records, types = trial(tried)
    except FieldmarkError:
        return []
    return [other for other in tried if other in types and _stands_among(name, other, types[other], records)]


def _stands_among(name: str, other: str, type: str, records: list[Record]) -> bool:
    samples = [(items_of(record, name), items_of(record, other)) for record in records]
    if any(len(own) > 1 for own, _ in samples):
        return other in ForEach.learn(name, {other: type}, records).companions
    # No row has a second date yet. When one comes, it has its own time if the times stand right beside their dates.
    gaps = [theirs[0].start - own[0].end for own, theirs in samples if own and theirs]
    return type == "time" and bool(gaps) and all(0 <= gap <= ENTRY_REACH for gap in gaps)
