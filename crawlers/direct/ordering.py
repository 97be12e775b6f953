"""Which entries of its data a page shows, and in which order. Its script may have filtered and sorted them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, permutations

from crawlers.direct.entries import BEGUN, PAST, DataEntry, state_columns
from crawlers.formats.text import html_to_text, plain_line

TELLING_KEYS = 3
MOST_GROUPS = 12
# A day and its time may be two values.
PAIRED_MOMENTS = 5


@dataclass(frozen=True, slots=True)
class EntryOrder:
    # Without keys it is the data's own order.
    keys: tuple[str, ...] = ()
    is_descending: bool = False

    def sorted(self, entries: Sequence[DataEntry]) -> list[DataEntry]:
        if self.is_descending and not self.keys:
            return list(reversed(entries))
        return sorted(entries, key=lambda entry: [_rank(entry, key) for key in self.keys], reverse=self.is_descending)


def guess_hidden(entries: Sequence[DataEntry], text: str, count: int) -> Iterator[frozenset[DataEntry]]:
    """Give sets of `count` entries that rows with this text may leave out, the likeliest first."""
    if count == 0:
        yield frozenset()
        return
    lacking = [
        frozenset(entry for entry in entries if as_shown(entry.values.get(key, "")) not in text)
        for key in find_telling_keys(entries, text)
    ]
    # An entry that is left out may have the title of one that is shown, as last week's quiz has.
    alike = defaultdict(set)
    for key, is_code, states in state_columns(entries):
        for entry, state in zip(entries, states, strict=True):
            alike[key, is_code, state].add(entry)
            if state == PAST:
                alike[key, is_code, BEGUN].add(entry)
    groups = list(dict.fromkeys(frozenset(group) for group in alike.values() if len(group) <= count))
    groups = sorted(groups, key=lambda group: -sum(len(group & absent) for absent in lacking))[:MOST_GROUPS]
    chosen = [(), *zip(groups), *combinations(groups, 2)]
    guesses = (absent.union(*some) for some in chosen for absent in lacking)
    yield from dict.fromkeys(guess for guess in guesses if len(guess) == count)


def find_order(entries: Sequence[DataEntry], rows: Sequence[str]) -> EntryOrder:
    """Find the order that puts most entries beside the row that has their texts."""
    folded = [row.casefold() for row in rows]
    keys = find_telling_keys(entries, "\n".join(folded))
    texts = {entry: [as_shown(entry.values.get(key, "")) for key in keys] for entry in entries}

    def count_fits(order: EntryOrder) -> int:
        pairs = zip(order.sorted(entries), folded, strict=True)
        return sum(text in row for entry, row in pairs for text in texts[entry])

    if count_fits(EntryOrder()) == len(keys) * len(entries):
        return EntryOrder()
    return max(_orders(entries), key=count_fits)


def _orders(entries: Sequence[DataEntry]) -> Iterator[EntryOrder]:
    moments = list(dict.fromkeys(key for entry in entries for key in entry.moments))
    others = dict.fromkeys(key for entry in entries for key in entry.values if key not in moments)
    for keys in [(), *zip(moments), *permutations(moments[:PAIRED_MOMENTS], 2), *zip(others)]:
        yield EntryOrder(keys)
        yield EntryOrder(keys, is_descending=True)


def find_telling_keys(entries: Sequence[DataEntry], text: str) -> list[str]:
    """Choose the keys with most different values that the rows show."""
    counts: Counter[str] = Counter()
    sample = entries[:: max(1, len(entries) // 20)]
    for key, value in {item for entry in sample for item in entry.values.items()}:
        if not value.isdecimal() and as_shown(value) in text:
            counts[key] += 1
    return sorted(counts, key=lambda key: (-counts[key], key))[:TELLING_KEYS]


def as_shown(value: str) -> str:
    return plain_line(html_to_text(value)).casefold()


def _rank(entry: DataEntry, key: str) -> tuple[float, str]:
    moment = entry.moments.get(key)
    if moment and moment.tzinfo:
        return moment.timestamp(), ""
    value = entry.values.get(key, "")
    with suppress(ValueError):
        return float(value), ""
    return 0, value.casefold()
