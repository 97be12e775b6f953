"""Minimal deterministic acyclic finite state automata."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, Self, TypeVar

Symbol = TypeVar("Symbol", bound=Hashable)
Place = TypeVar("Place", bound=Hashable)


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
