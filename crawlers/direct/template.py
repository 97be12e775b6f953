"""A template of a page's rows, and how it is filled with an entry.

One rendering often leaves several explanations open: the day of the start or that of the end, with a leading zero or
without. A template keeps them all, and is in doubt as soon as they disagree.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape

from selectolax.lexbor import LexborHTMLParser

from crawlers.direct.doubts import InDoubt
from crawlers.direct.entries import LATER_YEAR, MINUTES, DataEntry, SeenStates, name_of
from crawlers.direct.wordings import ListWording, MomentWording, Wording
from crawlers.formats.text import drop_controls


@dataclass(frozen=True, slots=True)
class FixedHtml:
    html: str

    def fill(self, entry: DataEntry) -> str:
        return self.html


@dataclass(frozen=True, slots=True)
class ValueSlot:
    wordings: tuple[Wording, ...]
    # The text that every row had here, if it may as well have nothing to do with the data.
    constant: str = ""

    def fill(self, entry: DataEntry) -> str:
        texts = {wording.show(entry) for wording in self.wordings}
        if self.constant:
            texts.add(self.constant)
        if len(texts) > 1:
            raise InDoubt(f"It is not known how the page shows a new value of {name_of(self.wordings[0].key)}.")
        return escape(texts.pop())


@dataclass(frozen=True, slots=True)
class HtmlSlot:
    """A value that the page puts in as markup."""

    html_key: str

    def fill(self, entry: DataEntry) -> str:
        # Parsing closes what it leaves open, which would otherwise take in the rows after it.
        body = LexborHTMLParser("<body>" + drop_controls(entry.values.get(self.html_key, ""))).body
        assert body
        return body.inner_html or ""


@dataclass(frozen=True, slots=True)
class StateTest:
    key: str
    is_code: bool
    # The number of the branch for each state.
    outcomes: dict[str, int]


@dataclass(frozen=True, slots=True)
class Branching:
    tests: tuple[StateTest, ...]
    branches: "tuple[tuple[Piece, ...], ...]"

    def fill(self, entry: DataEntry) -> str:
        outcomes = {test.outcomes.get(entry.state(test.key, test.is_code)) for test in self.tests}
        outcome = outcomes.pop()
        if outcome is None or outcomes:
            raise InDoubt(f"It is not known what the page makes of a new value of {name_of(self.tests[0].key)}.")
        return fill(self.branches[outcome], entry)


@dataclass(frozen=True, slots=True)
class Repetition:
    list_key: str
    body: "tuple[Piece, ...]"
    between: str

    def fill(self, entry: DataEntry) -> str:
        return self.between.join([fill(self.body, item) for item in entry.items_of(self.list_key)])


Piece = FixedHtml | ValueSlot | HtmlSlot | Branching | Repetition


@dataclass(frozen=True, slots=True)
class PageTemplate:
    top: str
    # What opens and closes a group of rows, such as those of one day. Rows with the same opening share it.
    opening: tuple[Piece, ...]
    row: tuple[Piece, ...]
    closing: str
    bottom: str

    def fill(self, entries: Iterable[DataEntry]) -> str:
        html = [self.top]
        last_opening = None
        for entry in entries:
            opening = fill(self.opening, entry)
            if opening != last_opening:
                if last_opening is not None:
                    html.append(self.closing)
                html.append(opening)
                last_opening = opening
            html.append(fill(self.row, entry))
        return "".join([*html, self.closing, self.bottom])

    @property
    def pieces(self) -> list[Piece]:
        return [*self.opening, *self.row]

    def seen_with(self, entries: Sequence[DataEntry]) -> SeenStates:
        """Give what is known once the page has shown these entries. "8pm" does not tell how it shows 8:30."""
        slots = [piece for piece in all_pieces(self.pieces) if isinstance(piece, ValueSlot)]
        units = {(one.key, one.unit) for slot in slots for one in slot.wordings if isinstance(one, MomentWording)}

        def keys_with(unit: str) -> set[str]:
            return {key for key, name in units if name.startswith(unit)}

        unshown = {key + MINUTES for key in keys_with("hour") - keys_with("minute")}
        unshown |= {key + LATER_YEAR for key in keys_with("month") - keys_with("year")}
        return SeenStates.of(entries, keys_shown_by(self.pieces), unshown)


def fill(pieces: Sequence[Piece], entry: DataEntry) -> str:
    return "".join([piece.fill(entry) for piece in pieces])


def joined(pieces: Iterable[Piece]) -> tuple[Piece, ...]:
    """Make one piece of fixed ones that follow each other."""
    result: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, FixedHtml) and result and isinstance(result[-1], FixedHtml):
            result[-1] = FixedHtml(result[-1].html + piece.html)
        else:
            result.append(piece)
    return tuple(result)


def keys_shown_by(pieces: Sequence[Piece]) -> set[str]:
    keys = set()
    for piece in all_pieces(pieces):
        if isinstance(piece, HtmlSlot):
            keys.add(piece.html_key)
        elif isinstance(piece, ValueSlot):
            keys |= {one.item_key if isinstance(one, ListWording) else one.key for one in piece.wordings}
    return keys


def all_pieces(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Give the pieces, and all those inside them."""
    for piece in pieces:
        yield piece
        if isinstance(piece, Repetition):
            yield from all_pieces(piece.body)
        elif isinstance(piece, Branching):
            for branch in piece.branches:
                yield from all_pieces(branch)
