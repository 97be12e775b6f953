"""The records of the data behind a page, each with its values by key and the state that each value is in.

A page's script decides by such states what to show: it hides a draft, or a date that has passed, and puts a badge on
what is sold out. Of a state that no rendering has had, nobody knows what the page makes of it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from itertools import permutations
from typing import Any

from crawlers.direct.doubts import InDoubt
from crawlers.formats.timestamps import parse_timestamp

# The states of a value. One that is empty, false or missing has the state "".
FLAGS = ("true", "false", "0")
FUTURE = "future"
BEGUN = "earlier today"
PAST = "past"
OTHER = "other"

# These end the keys that say whether a list has several items, and whether an item is its last.
SEVERAL = "#several"
LAST = "#last"
# These say that a moment is not on the hour, that it is in a later year, and that a number equals another.
MINUTES = "#minutes"
LATER_YEAR = "#later year"
EQUALS = "#equals"

LONGEST_CODE = 24
MOST_NUMBER_CODES = 3
MOST_HIDDEN_KINDS = 20
MOST_COMPARED = 40
# A time of day without a date is given this one.
NO_DAY = date(1900, 1, 1)

_ISO_DATE = re.compile(r"(?:19|20)\d\d-?[01]\d-?[0-3]\d(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?")
_TIME_OF_DAY = re.compile(r"[0-2]\d:[0-5]\d(?::[0-5]\d)?")
_EPOCH = re.compile(r"(?:/Date\()?([1-3]\d{9})(?:\d{3}|\.\d+)?(?:(?:[+-]\d{4})?\)/)?")
_MAIL_DATE = re.compile(r"[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} ")
_MAY_BE_MOMENT = re.compile(r"\d\d[\d:][\d:-]{2}|/Date|..., \d")
_AMOUNT = re.compile(r"(?![01]$)[0-9]{1,9}(?:\.[0-9]+)?")
_ID_KEY = re.compile(r"(?:[._-]id|Id|ID)$")
_STATUS_KEY = re.compile(r"stat(?:us|e)|visib|availab|publish|sold|cancel", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class DataEntry:
    """One record of the data, with keys joined by dots.

    A list's own key has its length, and the keys below that, as in `.dates.*.start`, its first item.
    """

    values: dict[str, str] = field(default_factory=dict)
    states: dict[str, str] = field(default_factory=dict)
    moments: dict[str, datetime] = field(default_factory=dict)
    # The items of each list, with their own values only.
    lists: "dict[str, list[DataEntry]]" = field(default_factory=dict)

    @classmethod
    def of(cls, tree: Any, now: datetime, key: str = "") -> "DataEntry":
        entry = cls()
        entry._add(key, tree, now)
        entry._compare_amounts(now)
        return entry

    def state(self, key: str, is_code: bool = False) -> str:
        """Give a value's state. Each value of a code, such as "draft", is a state of its own."""
        if is_code:
            return self.values.get(key, "")
        return self.states.get(key, "")

    def items_of(self, key: str) -> "list[DataEntry]":
        """Give the entry once for each item of one of its lists, with that item in place of the first."""
        items = self.lists.get(key, [])
        if not items:
            return []
        rest = DataEntry()
        rest._take(self)
        for name in items[0].values:
            for table in (rest.values, rest.states, rest.moments, rest.lists):
                table.pop(name, None)
        entries = [DataEntry() for _ in items]
        for entry, item in zip(entries, items, strict=True):
            entry._take(rest)
            entry._take(item)
        return entries

    def amounts(self) -> dict[str, float]:
        numbers = {key: float(value) for key, value in self.values.items() if _AMOUNT.fullmatch(value)}
        return {key: number for key, number in numbers.items() if not (key in self.lists or _ID_KEY.search(key))}

    def with_items(self) -> "Iterator[DataEntry]":
        yield self
        for items in self.lists.values():
            for item in items:
                yield from item.with_items()

    def _add(self, key: str, tree: Any, now: datetime) -> None:
        if isinstance(tree, str):
            self._add_value(key, tree.strip(), now)
        elif isinstance(tree, dict):
            for name, below in tree.items():
                self._add(f"{key}.{name}", below, now)
        elif isinstance(tree, list):
            self._add_list(key, tree, now)
        elif tree is True:
            self._add_value(key, "true", now)
        elif tree is not None and tree is not False:
            self._add_value(key, str(tree), now)

    def _add_list(self, key: str, trees: list[Any], now: datetime) -> None:
        if not trees:
            return
        items = [DataEntry.of(tree, now, f"{key}.*") for tree in trees]
        items[-1]._add(key + LAST, True, now)
        self._take(items[0])
        self.lists[key] = items
        self._add(key, len(items), now)
        self._add(key + SEVERAL, len(items) > 1, now)

    def _add_value(self, key: str, value: str, now: datetime) -> None:
        if not value:
            return
        self.values[key] = value
        moment = _read_moment(value) if _MAY_BE_MOMENT.match(value) else None
        if moment:
            self.moments[key] = moment
            self.states[key] = _state_of_moment(moment, now)
            self._add(key + MINUTES, moment.minute != 0, now)
            self._add(key + LATER_YEAR, moment.year > now.year, now)
        elif value in FLAGS:
            self.states[key] = value
        else:
            self.states[key] = OTHER

    def _compare_amounts(self, now: datetime) -> None:
        """A page shows one price for a range whose ends are equal, and "Sold out" when all seats are sold."""
        holders: dict[float, str] = {}
        for key, amount in self.amounts().items():
            first = holders.setdefault(amount, key)
            self._add(key + EQUALS + first, first != key, now)

    def _take(self, other: "DataEntry") -> None:
        self.values |= other.values
        self.states |= other.states
        self.moments |= other.moments
        self.lists |= other.lists


@dataclass(frozen=True, slots=True)
class SeenStates:
    """The states that each key had in entries which a page was seen to show."""

    states: dict[str, frozenset[str]]
    # The keys whose values are codes.
    codes: frozenset[str]
    # For each kind of entry that the page was seen to leave out: its states that no shown one had.
    hidden: tuple[dict[str, str], ...] = ()

    @classmethod
    def of(
        cls, entries: Sequence[DataEntry], shown_keys: Collection[str], unshown: Collection[str] = ()
    ) -> "SeenStates":
        """A value that is shown as it is needs no knowing, unless it is a status.

        Nor do a moment's minutes and year, unless they are among the `unshown` ends of what the page shows.
        """
        codes = {key for key in find_codes(entries) if key not in shown_keys or is_status_key(key)}
        states: dict[str, set[str]] = defaultdict(set)
        for entry in _with_items(entries):
            for key in entry.values:
                states[key].add(entry.state(key, key in codes))
            for key in {key + end for key in entry.moments for end in (MINUTES, LATER_YEAR)}.difference(unshown):
                states[key] |= {"", "true"}
        for key in _chance_equalities(entries):
            states[key] |= {"", "true"}
        for key, seen in states.items():
            if any(key not in entry.values for entry in entries):
                seen.add("")
            if PAST in seen:
                seen.add(BEGUN)
        return cls({key: frozenset(seen) for key, seen in states.items()}, frozenset(codes))

    def joined(self, earlier: "SeenStates") -> "SeenStates":
        states = dict(self.states)
        codes = self.codes | (earlier.codes - states.keys())
        for key, seen in earlier.states.items():
            if (key in codes) == (key in earlier.codes):
                states[key] = seen | states.get(key, {""})
        return SeenStates(states, codes, earlier.hidden)

    def hiding(self, entries: Sequence[DataEntry]) -> "SeenStates | None":
        """Note that the page leaves these entries out. None unless the states of each show why."""
        kinds = [kind for kind in self.hidden if not any(self._knows(*state) for state in kind.items())]
        for entry, new in sorted(self._with_new_states(entries), key=lambda pair: len(pair[1])):
            if not self._is_hidden(entry, new, kinds):
                kinds.append(new)
            if len(kinds) > MOST_HIDDEN_KINDS or not self._is_hidden(entry, new, kinds):
                return None
        return replace(self, hidden=tuple(kinds))

    def shown(self, entries: Sequence[DataEntry]) -> list[DataEntry]:
        """Give the entries that the page would show. Raise InDoubt if one is in a state that is not known."""
        shown = []
        for entry, new in self._with_new_states(entries):
            if not new:
                shown.append(entry)
            elif not self._is_hidden(entry, new, self.hidden):
                raise InDoubt(f"A record has a new kind of value in {name_of(min(new))}, or lacks it.")
        return shown

    def _with_new_states(self, entries: Sequence[DataEntry]) -> Iterator[tuple[DataEntry, dict[str, str]]]:
        always_there = {key for key, seen in self.states.items() if "" not in seen}
        for entry in entries:
            new = dict.fromkeys(always_there - entry.values.keys(), "")
            for holder in entry.with_items():
                for key in holder.values:
                    state = holder.state(key, key in self.codes)
                    if not self._knows(key, state):
                        new[key] = state
            yield entry, new

    def _knows(self, key: str, state: str) -> bool:
        return state in self.states.get(key, ())

    def _is_hidden(self, entry: DataEntry, new: dict[str, str], kinds: Sequence[dict[str, str]]) -> bool:
        states = (state for kind in kinds if kind.items() <= new.items() for state in kind.items())
        return any(self._may_hide(entry, key, state) for key, state in states)

    def _may_hide(self, entry: DataEntry, key: str, state: str) -> bool:
        """Whether a page would go by this state. An entry that is left out for another reason has some by chance."""
        if state in (PAST, BEGUN):
            # What has begun and not ended is often still shown.
            return FUTURE not in entry.states.values()
        is_uniform = len(self.states.get(key, ())) <= 1
        return state != OTHER and not is_derived(key) and (is_uniform or is_status_key(key))


def find_codes(entries: Sequence[DataEntry]) -> set[str]:
    """Find the keys that have few and short values, as a status or a category has."""
    columns = defaultdict(list)
    moments: set[str] = set()
    for entry in _with_items(entries):
        moments.update(entry.moments)
        for key, value in entry.values.items():
            columns[key].append(value)
    lists = {key for entry in entries for key in entry.lists}
    codes = set()
    for key, column in columns.items():
        values = set(column)
        most = max(1, len(column) // 2)
        if _STATUS_KEY.search(key):
            most = max(most, MOST_NUMBER_CODES + 1)
        elif all(value.isdecimal() for value in values):
            most = min(most, MOST_NUMBER_CODES)
        if len(values) <= most and max(map(len, values)) <= LONGEST_CODE:
            codes.add(key)
    return codes - moments - lists


def state_columns(entries: Sequence[DataEntry]) -> Iterator[tuple[str, bool, list[str]]]:
    """Give each key, whether it is taken as a code, and the state that it has in each entry."""
    codes = find_codes(entries)
    for key in sorted(dict.fromkeys(key for entry in entries for key in entry.values), key=is_derived):
        yield key, False, [entry.state(key) for entry in entries]
        if key in codes:
            yield key, True, [entry.state(key, is_code=True) for entry in entries]


def is_derived(key: str) -> bool:
    """Whether a key only says something about another, which often goes with what a page shows by chance."""
    return any(end in key for end in (MINUTES, LATER_YEAR, EQUALS))


def is_status_key(key: str) -> bool:
    return _STATUS_KEY.search(key.partition(EQUALS)[0]) is not None


def name_of(key: str) -> str:
    return f"“{key.partition('#')[0].replace('.*', '').lstrip('.')[:80]}”"


def _chance_equalities(entries: Sequence[DataEntry]) -> set[str]:
    """Give the keys that say that two numbers are equal, of which neither is a bound of the other."""
    smaller: set[tuple[str, str]] = set()
    for entry in entries[:MOST_COMPARED]:
        amounts = list(entry.amounts().items())[:MOST_COMPARED]
        smaller.update((key, other) for (key, one), (other, two) in permutations(amounts, 2) if one < two)
    return {key + EQUALS + other for key, other in smaller if (other, key) in smaller}


def _with_items(entries: Iterable[DataEntry]) -> Iterator[DataEntry]:
    for entry in entries:
        yield from entry.with_items()


def _read_moment(value: str) -> datetime | None:
    with suppress(ValueError):
        if _ISO_DATE.fullmatch(value):
            return datetime.fromisoformat(value)
        if _TIME_OF_DAY.fullmatch(value):
            return datetime.fromisoformat(f"{NO_DAY}T{value}")
        epoch = _EPOCH.fullmatch(value)
        if epoch:
            return datetime.fromtimestamp(int(epoch[1]), UTC)
        if _MAIL_DATE.match(value):
            return datetime.fromisoformat(parse_timestamp(value) or "")
    return None


def _state_of_moment(moment: datetime, now: datetime) -> str:
    if moment.year == NO_DAY.year:
        return OTHER
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=now.tzinfo)
    if moment >= now:
        return FUTURE
    if moment.astimezone(now.tzinfo).date() == now.date():
        return BEGUN
    return PAST
