"""The pattern graph: a minimal deterministic acyclic finite state automaton, and the nodes that it is spelled in.

Every word of the graph is a branch, then connectors with slots between them:

    Branch  connector Weight  Slot  connector Weight  ...  Slot  connector Weight

A connector is a string of characters, which match themselves, and wildcards. Wildcards are control characters, which a
row's text never holds. The weight that closes a connector is a node too, so the graph alone says what can be matched
and at what cost, and minimising merges only states that agree on both.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Self, TypeAlias, TypeVar

Symbol = TypeVar("Symbol", bound=Hashable)
Place = TypeVar("Place", bound=Hashable)

DIGITS = "\x01"  # any run of digits
GAP = "\x02"  # any text, or none
SKIP = "\x03"  # text within a line, up to the first place where the next characters stand
WILDCARDS = {DIGITS: "digits", GAP: "anything", SKIP: "skip"}


class Dafsa(Generic[Symbol]):
    """The smallest automaton that accepts exactly the given words.

    State 0 is the start, and every edge leads to a state with a higher number.
    """

    edges: list[dict[Symbol, int]]
    finals: frozenset[int]

    def __init__(self, words: Iterable[Sequence[Symbol]] = ()) -> None:
        trie: list[dict[Symbol, int]] = [{}]
        ends = set()
        for word in words:
            state = 0
            for symbol in word:
                state = trie[state].setdefault(symbol, len(trie))
                if state == len(trie):
                    trie.append({})
            ends.add(state)
        self._minimise(0, trie.__getitem__, ends.__contains__)

    @classmethod
    def from_paths(
        cls, steps: Iterable[tuple[Hashable, Sequence[Symbol], Hashable]], start: Hashable, end: Hashable
    ) -> Self:
        """Build the automaton of all that is spelled on the way from `start` to `end`, without listing the words.

        A step is (from, symbols, to). Each needs at least one symbol, and together they must form no cycle.
        """
        leaving: dict[Hashable, list[tuple[Symbol, Hashable]]] = {}
        for source, symbols, target in steps:
            *inner_symbols, last_symbol = symbols
            for symbol in inner_symbols:
                inner_place = object()
                leaving.setdefault(source, []).append((symbol, inner_place))
                source = inner_place
            leaving.setdefault(source, []).append((last_symbol, target))
        order = {place: number for number, place in enumerate(leaving)}

        def advance(places: frozenset[Hashable]) -> dict[Symbol, frozenset[Hashable]]:
            reached: dict[Symbol, set[Hashable]] = {}
            # Sorted by when they were added, so that equal input gives equal numbering.
            for place in sorted(filter(order.__contains__, places), key=order.__getitem__):
                for symbol, target in leaving[place]:
                    reached.setdefault(symbol, set()).add(target)
            return {symbol: frozenset(targets) for symbol, targets in reached.items()}

        dafsa = cls()
        dafsa._minimise(frozenset([start]), advance, lambda places: end in places)
        return dafsa

    @classmethod
    def from_states(cls, edges: list[dict[Symbol, int]], finals: Iterable[int]) -> Self:
        """Restore an automaton from its `edges` and `finals`."""
        dafsa = cls()
        dafsa.edges = edges
        dafsa.finals = frozenset(finals)
        return dafsa

    def _minimise(
        self, start: Place, advance: Callable[[Place], Mapping[Symbol, Place]], is_final: Callable[[Place], bool]
    ) -> None:
        """Merge places with the same future, leaves first. Linear in the number of edges."""
        register: dict[tuple[bool, frozenset[tuple[Symbol, int]]], int] = {}
        merged: dict[Place, int] = {}
        states: list[tuple[bool, dict[Symbol, int]]] = []
        stack: list[tuple[Place, Mapping[Symbol, Place] | None]] = [(start, None)]
        while stack:
            place, leaving = stack.pop()
            if place in merged:
                continue
            if leaving is None:
                leaving = advance(place)
                stack.append((place, leaving))
                stack.extend((target, None) for target in leaving.values())
                continue
            final = is_final(place)
            edges = {symbol: merged[target] for symbol, target in leaving.items()}
            merged[place] = register.setdefault((final, frozenset(edges.items())), len(states))
            if merged[place] == len(states):
                states.append((final, edges))
        # The start was registered last, so the numbers are reversed.
        last = len(states) - 1
        self.edges = [{symbol: last - target for symbol, target in edges.items()} for _, edges in reversed(states)]
        self.finals = frozenset(last - number for number, (final, _) in enumerate(states) if final)

    @property
    def state_count(self) -> int:
        return len(self.edges)

    def symbols_from(self, start: int) -> set[Symbol]:
        """Collect the symbols on all paths that leave a state."""
        symbols: set[Symbol] = set()
        reached = {start}
        for state in range(start, self.state_count):
            if state in reached:
                symbols.update(self.edges[state])
                reached.update(self.edges[state].values())
        return symbols

    def edges_from(self, start: int) -> list[tuple[bool, list[tuple[Symbol, int]]]]:
        """List the states that one leads to, numbered afresh, so that like parts of two automata are equal."""
        numbers = {start: 0}
        reached = [start]
        states = []
        for state in reached:
            for target in self.edges[state].values():
                if target not in numbers:
                    numbers[target] = len(reached)
                    reached.append(target)
            edges = [(symbol, numbers[target]) for symbol, target in self.edges[state].items()]
            states.append((state in self.finals, edges))
        return states

    def __contains__(self, word: Iterable[Symbol]) -> bool:
        state = 0
        for symbol in word:
            if symbol not in self.edges[state]:
                return False
            state = self.edges[state][symbol]
        return state in self.finals

    def __iter__(self) -> Iterator[tuple[Symbol, ...]]:
        stack: list[tuple[int, tuple[Symbol, ...]]] = [(0, ())]
        while stack:
            state, word = stack.pop()
            if state in self.finals:
                yield word
            stack.extend((target, (*word, symbol)) for symbol, target in reversed(self.edges[state].items()))


# The nodes


class Slot(NamedTuple):
    """Takes a stretch of text for a field. A field that is marked in pieces has slots 1, 2, ..."""

    field: str
    piece: int = 0


class Branch(NamedTuple):
    """Opens the node-lists that are tried together on one part of a row.

    Fields behind a label have a branch to themselves, so that labelled lines can come in any order.
    """

    part: str
    label: str = ""

    @property
    def name(self) -> str:
        """The words of the label."""
        return self.label.partition(SKIP)[0].strip()


class Weight(NamedTuple):
    """Closes a connector. It matches nothing, and says what taking that connector costs and implies."""

    cost: float = 0.0
    # The connector is just what a marked row had.
    is_exact: bool = False
    # Nearly all rows have a more specific connector here, so this one is tried only if those fail.
    is_fallback: bool = False
    has_long_gap: bool = False
    # Text that the gap held in no marked row.
    unexpected: tuple[str, ...] = ()
    # Fields that are passed over, although no marked row lacked them here.
    omits: tuple[Slot, ...] = ()
    # One of those fields could lie unnoticed inside a neighbour.
    may_hide_field: bool = False
    # It allows text where no marked row had any.
    allows_extra_text: bool = False
    # It does without the words that usually introduce the next field.
    lacks_label: bool = False

    @property
    def departures(self) -> int:
        """In how many ways the connector departs from the marked rows."""
        return len(self.omits) + sum([self.allows_extra_text, self.lacks_label])

    @property
    def is_as_marked(self) -> bool:
        return self.is_exact and not self.omits


Node: TypeAlias = str | Slot | Branch | Weight


def node_to_data(node: Node) -> Any:
    if isinstance(node, str):
        return node
    if isinstance(node, Weight):
        return {name: value for name, value in node._asdict().items() if value or name == "cost"}
    return node._asdict()


def node_from_data(data: Any) -> Node:
    if isinstance(data, str):
        return data
    if "field" in data:
        return Slot(**data)
    if "part" in data:
        return Branch(**data)
    unexpected = tuple(data.get("unexpected", ()))
    omits = tuple(Slot(*slot) for slot in data.get("omits", ()))
    return Weight(**{**data, "unexpected": unexpected, "omits": omits})
