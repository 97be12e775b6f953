"""Explains a text that each row has at one place, such as "Sat 16 Jan, 20:30", by the entry behind that row.

The texts of all rows are read from left to right together. Each step takes a wording that gives the next piece of every
one, or else a word or sign that they all have. If that fails, the rows are split by the state of some value.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import product

from crawlers.direct.entries import FLAGS, DataEntry, is_derived, is_status_key, state_columns
from crawlers.direct.template import (
    Branching,
    FixedHtml,
    Piece,
    StateTest,
    ValueSlot,
    all_pieces,
    joined,
    keys_shown_by,
)
from crawlers.direct.wordings import ListWording, MomentWording, Sample, TextWording, Wording, find_wordings, is_likely
from crawlers.values.locales import UNSPACED

MOST_STEPS = 200
# How many ways to split the rows are tried, if no further split may follow and if one may.
MOST_SPLITS = (3, 12)
# A number of so few digits that every row has may be there by chance.
SHORT_NUMBER = 4

_TOKEN = re.compile(rf"\d+|[^\W\d_{UNSPACED}]+|.", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Explainer:
    wordings: Sequence[Wording]
    timezone: str

    @classmethod
    def of(
        cls, entries: Sequence[DataEntry], rows: Sequence[str], timezone: str, languages: Sequence[str]
    ) -> "Explainer":
        """`rows` has all text and attributes of each entry's row."""
        samples = defaultdict(list)
        for entry, row in zip(entries, rows, strict=True):
            for holder in entry.with_items():
                for key in holder.values:
                    samples[key].append(Sample(holder, row))
        wordings = []
        for key, found in samples.items():
            wordings += find_wordings(key, found, timezone, tuple(languages))
        return cls(wordings, timezone)

    def explain(self, texts: Sequence[str], entries: Sequence[DataEntry], depth: int = 2) -> tuple[Piece, ...] | None:
        """Give the pieces that make each text from its entry. None if there are none."""
        pieces = _PieceSearch(self, texts, entries).run()
        if pieces is None and depth:
            return self._explain_by_state(texts, entries, depth - 1)
        return pieces

    def _explain_by_state(
        self, texts: Sequence[str], entries: Sequence[DataEntry], depth: int
    ) -> tuple[Piece, ...] | None:
        # One split that explains all comes before any that needs a second.
        for inner_depth, (labels, is_code) in product(range(depth + 1), _splits(entries)[: MOST_SPLITS[depth]]):
            branches = []
            for label in range(max(labels) + 1):
                numbers = [number for number, own in enumerate(labels) if own == label]
                branch = self.explain([texts[n] for n in numbers], [entries[n] for n in numbers], inner_depth)
                # Any single text can be explained as fixed, but a number in it is hardly that.
                if branch is None or (len(numbers) == 1 and not is_code and _has_fixed_number(branch)):
                    break
                branches.append(branch)
            else:
                distinct = [branch for number, branch in enumerate(branches) if branch not in branches[:number]]
                branching = branching_for([distinct.index(branches[label]) for label in labels], distinct, entries)
                if branching:
                    return (branching,)
        return None


def branching_for(
    outcomes: Sequence[int], branches: Sequence[tuple[Piece, ...]], entries: Sequence[DataEntry]
) -> Branching | None:
    """Find the values whose state tells which branch each entry takes."""
    found = {}
    for key, is_code, states in state_columns(entries):
        by_state = dict(zip(states, outcomes, strict=True))
        if key not in found and [by_state[state] for state in states] == list(outcomes):
            found[key] = StateTest(key, is_code, by_state)
    fewest = min((len(test.outcomes) for test in found.values()), default=0)
    tests = [test for test in found.values() if len(test.outcomes) == fewest or is_status_key(test.key)]
    shown_keys = keys_shown_by([piece for branch in branches for piece in branch])
    if any(test.key in shown_keys for test in tests):
        tests = [test for test in tests if test.key in shown_keys]
    elif min(Counter(outcomes).values()) == 1:
        # Among many values, some other one singles out one row by chance.
        tests = [test for test in tests if _may_single_out(test, len(branches))]
    if not tests:
        return None
    return Branching(tuple(tests), tuple(branches))


def first_that_applies(
    options: Sequence[tuple[set[DataEntry], tuple[Piece, ...]]], entries: Sequence[DataEntry]
) -> tuple[Piece, ...] | None:
    """Explain pieces that exclude each other by one condition after another. Each comes with its entries."""
    if not options:
        return ()
    for having, pieces in options:
        others = [option for option in options if option[0] is not having]
        rest = first_that_applies(others, [entry for entry in entries if entry not in having])
        if rest is None:
            continue
        # Which comes first is not known until an entry has met two conditions.
        later_tests = [test for piece in all_pieces(rest) if isinstance(piece, Branching) for test in piece.tests]
        guards = tuple(
            replace(test, outcomes={entry.state(test.key, test.is_code): 0 for entry in having}) for test in later_tests
        )
        own = (Branching(guards, (pieces,)),) if guards else pieces
        branching = branching_for([int(entry in having) for entry in entries], [rest, own], entries)
        if branching:
            return (branching,)
    return None


def _may_single_out(test: StateTest, branch_count: int) -> bool:
    is_flag = not (test.outcomes.keys().isdisjoint(FLAGS) or is_derived(test.key))
    return is_status_key(test.key) or (len(test.outcomes) == branch_count and (is_flag or test.is_code))


def _splits(entries: Sequence[DataEntry]) -> list[tuple[tuple[int, ...], bool]]:
    """List the ways to put the entries into groups by a state, those with few groups first."""
    splits: dict[tuple[int, ...], bool] = {}
    ranks: dict[tuple[int, ...], tuple[bool, int]] = {}
    for key, is_code, states in state_columns(entries):
        labels = _numbered(states)
        # With many groups of one, anything could be explained.
        single = sum(count == 1 for count in Counter(labels).values())
        if max(labels) and single <= max(1, len(entries) // 4):
            splits.setdefault(labels, is_code)
            ranks.setdefault(labels, (is_derived(key), max(labels)))
    return sorted(splits.items(), key=lambda split: ranks[split[0]])


def _numbered(values: Sequence[Hashable]) -> tuple[int, ...]:
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(value, len(numbers)) for value in values)


def _has_fixed_number(pieces: Sequence[Piece]) -> bool:
    return any(isinstance(piece, FixedHtml) and re.search(r"(?<![#x\d])\d", piece.html) for piece in pieces)


class _PieceSearch:
    """A depth-first search over how far each text has been explained."""

    def __init__(self, explainer: Explainer, texts: Sequence[str], entries: Sequence[DataEntry]) -> None:
        self._texts = texts
        self._entries = entries
        self._timezone = explainer.timezone
        self._tried: set[tuple[int, ...]] = set()
        # For each text: where the token ends that starts at a place.
        self._ends = [{token.start(): token.end() for token in _TOKEN.finditer(text)} for text in texts]
        self._columns: dict[tuple[str, ...], list[Wording]] = defaultdict(list)
        for wording in explainer.wordings:
            column = self._column_of(wording)
            if any(column):
                self._columns[column].append(wording)

    def run(self) -> tuple[Piece, ...] | None:
        pieces = self._go_on((0,) * len(self._texts))
        if pieces is None:
            return None
        return _narrowed(joined(pieces), self._timezone)

    def _column_of(self, wording: Wording) -> tuple[str, ...]:
        """Give what a wording makes of each entry, or nothing unless each text has that."""
        column = []
        for text, entry in zip(self._texts, self._entries, strict=True):
            column.append(wording.show(entry))
            if column[-1] not in text:
                return ()
        return tuple(column)

    def _go_on(self, places: tuple[int, ...]) -> list[Piece] | None:
        if all(place == len(text) for place, text in zip(places, self._texts, strict=True)):
            return []
        if places in self._tried or len(self._tried) > MOST_STEPS:
            return None
        self._tried.add(places)
        for column, piece in self._next_pieces(places):
            rest = self._go_on(tuple(place + len(shown) for place, shown in zip(places, column, strict=True)))
            if rest is not None:
                return [piece, *rest]
        return None

    def _next_pieces(self, places: tuple[int, ...]) -> Iterator[tuple[tuple[str, ...], Piece]]:
        fitting = [column for column in self._columns if self._fits(column, places)]
        for column in sorted(fitting, key=lambda column: -sum(map(len, column))):
            constant = column[0] if len(set(column)) == 1 else ""
            yield column, ValueSlot(tuple(self._columns[column]), constant)
        token = self._texts[0][places[0] : self._ends[0].get(places[0], 0)]
        column = (token,) * len(places)
        if token and self._fits(column, places):
            yield column, FixedHtml(escape(token))

    def _fits(self, column: tuple[str, ...], places: tuple[int, ...]) -> bool:
        for shown, place, text, ends in zip(column, places, self._texts, self._ends, strict=True):
            end = place + len(shown)
            if not text.startswith(shown, place) or (end < len(text) and end not in ends):
                return False
        return True


def _narrowed(pieces: tuple[Piece, ...], timezone: str) -> tuple[Piece, ...]:
    """Leave out the explanations that are far less likely than another."""
    slots = {number: piece for number, piece in enumerate(pieces) if isinstance(piece, ValueSlot)}
    narrowed = list(pieces)
    for number, slot in slots.items():
        # The parts of a date that stand together are those of one date.
        wordings = list(slot.wordings)
        is_part_of_date = False
        for distance in (-2, -1, 1, 2):
            neighbour = slots.get(number + distance, ValueSlot(()))
            clocks = set(map(_clock_of, neighbour.wordings))
            shared = [wording for wording in wordings if _clock_of(wording) in clocks - {None}]
            if shared:
                wordings = shared
                is_part_of_date = True
        wordings = _likeliest(wordings, timezone)
        is_short_number = slot.constant.isdecimal() and len(slot.constant) <= SHORT_NUMBER
        is_far_fetched = not any(is_likely(wording, timezone) for wording in wordings)
        may_be_chance = is_short_number and (is_far_fetched or not is_part_of_date)
        narrowed[number] = replace(slot, wordings=tuple(wordings), constant=slot.constant if may_be_chance else "")
    return tuple(narrowed)


def _clock_of(wording: Wording) -> tuple[str, str] | None:
    if isinstance(wording, MomentWording):
        return wording.key, wording.zone
    return None


def _likeliest(wordings: list[Wording], timezone: str) -> list[Wording]:
    settled = {wording.key for wording in wordings if is_likely(wording, timezone)}
    wordings = [wording for wording in wordings if wording.key not in settled or is_likely(wording, timezone)]
    # While no list has several items, there is no telling what stands between them.
    if any(isinstance(wording, TextWording) for wording in wordings):
        return [wording for wording in wordings if not isinstance(wording, ListWording)]
    return wordings
