"""Pairs the records that a row gives for the items of its list, such as a production's dates, with its earlier ones.

The row itself has been recognised already, so only the items are compared. A record keeps its id while its item stays,
whatever becomes of the others.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from crawlers.facts import Facts, comparable, letters
from crawlers.identity.occurrences import EVE
from crawlers.values.context import DATE_TYPES


@dataclass(frozen=True, eq=False, slots=True)
class Child:
    """One of a row's records, as pairing sees it."""

    facts: Facts
    # Its item as written, and what that means. Both are blank for the record of a row that lists nothing yet.
    text: str
    value: str
    # From a field of its own.
    time: str
    day: date | None

    @classmethod
    def of(cls, facts: Facts, fields: Sequence[str], types: Mapping[str, str]) -> "Child":
        """`fields` are those that differ between a row's records. Its date says most, or else the first of them."""
        name = next((name for name in fields if types[name] in DATE_TYPES), fields[0])
        times = [facts.values.get(other, "") for other in fields if types[other] == "time" and other != name]
        text = letters(facts.text.get(name, ""))
        value = facts.values.get(name, "")
        day = None
        if types[name] in DATE_TYPES:
            # A value of an earlier type is no date.
            with suppress(ValueError):
                day = date.fromisoformat(value[:10])
        return cls(facts, text, comparable(value) or text, next(iter(times), "")[:5], day)


# By new child: the known one that it is.
Pairs = dict[Child, Child]


def pair_children(new: Sequence[Child], listed: Sequence[Child], gone: Sequence[Child], today: date) -> Pairs:
    """Pair what a row gives now, in its order, with what it gave at the last run and before that."""
    pairs: Pairs = {}
    for key in (_everything, _item_and_time, _written_date):
        _pair_by(key, new, listed, pairs)
    for key in (_everything, _item_and_time):
        _pair_by(key, new, gone, pairs)
    _pair_other_times(new, listed, pairs, today)
    _pair_moves(new, listed, pairs, today)
    _pair_by(lambda child: True, new, [child for child in listed if not child.value], pairs)
    return pairs


def _everything(child: Child) -> Hashable:
    return child.facts.signatures()[1]


def _item_and_time(child: Child) -> Hashable:
    return child.value, child.time


def _written_date(child: Child) -> Hashable:
    """A date that stays on the page may get another year, or a new type. "Today" does mean another day."""
    if any(map(str.isdecimal, child.text)):
        return child.text, child.time
    return child


def _pair_by(key: Callable[[Child], Hashable], new: Sequence[Child], known: Sequence[Child], pairs: Pairs) -> None:
    """Pair those that are left and have equal keys, in their order."""
    free = _grouped(_unpaired_known(known, pairs), key)
    for child in _unpaired_new(new, pairs):
        candidates = free.get(key(child))
        if candidates:
            pairs[child] = candidates.pop(0)


def _pair_other_times(new: Sequence[Child], listed: Sequence[Child], pairs: Pairs, today: date) -> None:
    """Pair the only ones that are left of a day. Today's matinee is not the evening's show, though."""

    def day_or_item(child: Child) -> Hashable:
        return child.day or child.value

    known_by_day = _grouped(_unpaired_known(listed, pairs), day_or_item)
    shows_by_day = _grouped(listed, day_or_item)
    for key, children in _grouped(_unpaired_new(new, pairs), day_or_item).items():
        known = known_by_day.get(key, [])
        may_be_over = key == today and len(shows_by_day.get(key, [])) > 1
        if len(children) == len(known) == 1 and not may_be_over:
            pairs[children[0]] = known[0]


def _pair_moves(new: Sequence[Child], listed: Sequence[Child], pairs: Pairs, today: date) -> None:
    """A date has moved if it was still to come, and one other has taken its place between the same two dates.

    One that is cancelled while another is added at the end is not a move, and neither is one that makes way on its eve.
    """
    staying = sorted(child.day for child in pairs if child.day)

    def place(child: Child) -> Hashable:
        assert child.day
        return bisect_left(staying, child.day)

    left = [child for child in _unpaired_known(listed, pairs) if child.day and child.day > today + EVE]
    come = [child for child in _unpaired_new(new, pairs) if child.day and child.day >= today]
    left_by_place = _grouped(left, place)
    for key, children in _grouped(come, place).items():
        known = left_by_place.get(key, [])
        if len(children) == len(known) == 1:
            pairs[children[0]] = known[0]


def _unpaired_new(new: Sequence[Child], pairs: Pairs) -> list[Child]:
    return [child for child in new if child not in pairs]


def _unpaired_known(known: Sequence[Child], pairs: Pairs) -> list[Child]:
    taken = set(pairs.values())
    return [child for child in known if child not in taken]


def _grouped(children: Sequence[Child], key: Callable[[Child], Hashable]) -> dict[Hashable, list[Child]]:
    groups = defaultdict(list)
    for child in children:
        groups[key(child)].append(child)
    return groups
