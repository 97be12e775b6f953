"""Cuts the texts of a column that share a template, such as `date - act - hall`.

A spread of the texts is shown to each way of splitting in turn. The first that finds a template splits all of them, and
each piece is then treated as a column of its own. Texts in which nothing recurs stay whole.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from crawlers.field_names import words_of
from crawlers.formats.data.roles import HOUSEKEEPING_WORDS
from crawlers.formats.limits import spread
from crawlers.suggestions import anchors, labels, separators
from crawlers.suggestions.masks import language_of_dates, mask_values
from crawlers.suggestions.pieces import NEARLY_ALL, Piece, Span, Split, is_prose, share_with
from crawlers.suggestions.tables import Cell, Column, Table

JUDGED_TEXTS = 60
MOST_DEPTH = 10

_ENDING = re.compile(r"\A(?:([^.]*(?:[^\W\d_]{4}|\d{3}|\)))\.|(.*\d[:.]\d\d) (?:Uhr|uur))\Z")

Splitter = Callable[[Sequence[str]], Split | None]

# The surest first.
SPLITTERS: tuple[Splitter, ...] = (
    labels.split_at_labels,
    separators.split_at_line,
    anchors.split_at_outer_brackets,
    anchors.split_at_value,
    separators.split_at_sign,
    anchors.split_at_code,
    separators.split_at_colon,
    anchors.split_at_count,
    anchors.split_at_inner_brackets,
    anchors.split_at_constant_start,
    separators.split_at_words,
    separators.split_at_weak_sign,
)
PIECE_SPLITTERS: tuple[Splitter, ...] = (*SPLITTERS, anchors.split_at_numbered_word)
# For what the source calls one thing.
NAMED_SPLITTERS: tuple[Splitter, ...] = (anchors.split_at_value, separators.split_at_constant_sign)


@dataclass(frozen=True, slots=True)
class Stretch:
    """A stretch of a cell's text."""

    cell: Cell
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]

    def within(self, span: Span) -> "Stretch":
        return Stretch(self.cell, self.start + span[0], self.start + span[1])

    def as_cell(self) -> Cell:
        return replace(self.cell, start=self.cell.start + self.start, end=self.cell.start + self.end, text=self.text)


# By row number.
Stretches = dict[int, Stretch]


def cut_columns(table: Table) -> Table:
    """Put in each column's place the columns that it is cut into, in reading order."""
    columns = [cut for column in table.columns for cut in _cut_column(column, table.document.language)]
    return replace(table, columns=columns)


def _cut_column(column: Column, language: str | None) -> list[Column]:
    has_pieces = any(cell.further or len(cell.text) != cell.end - cell.start for cell in column.cells.values())
    if column.is_address or column.is_list or column.is_whole or has_pieces or not column.cells:
        return [column]
    language = language_of_dates(spread(column.texts, JUDGED_TEXTS), language)
    stretches = {number: Stretch(cell, 0, len(cell.text)) for number, cell in column.cells.items()}
    whole = Piece(0, column.label, is_named=bool(column.label))
    columns = []
    for piece, own in _cut(whole, stretches, cache(partial(mask_values, language=language)), depth=0):
        cells = {number: stretch.as_cell() for number, stretch in own.items()}
        columns.append(replace(column, cells=cells, label=piece.label, own_field=""))
    if column.own_field:
        # It needs no marks, so what is labelled in it can be marked besides.
        return [column, *(cut for cut in columns if cut.label)]
    return columns


def _cut(
    piece: Piece, stretches: Stretches, mask: Callable[[str], str], depth: int
) -> Iterator[tuple[Piece, Stretches]]:
    def masked(stretch: Stretch) -> str:
        return mask(stretch.cell.text)[stretch.start : stretch.end]

    # Rows that repeat a whole cell are no further evidence of a template.
    distinct = list({stretch.cell.text: stretch for stretch in stretches.values()}.values())
    split = _find_split(_splitters_for(piece, depth), [masked(stretch) for stretch in spread(distinct, JUDGED_TEXTS)])
    if split is None:
        yield piece, _without_ending(stretches) if depth else stretches
        return
    by_piece: dict[Piece, Stretches] = defaultdict(dict)
    for number, stretch in stretches.items():
        for inner, (start, end) in split(masked(stretch)).items():
            if stretch.text[start:end].strip():
                by_piece[inner][number] = stretch.within((start, end))
    for place, inner in enumerate(sorted(by_piece)):
        inherited = inner._replace(is_named=inner.is_named or piece.is_named)
        if not inner.label and (place == 0 or piece.is_named):
            inherited = inherited._replace(label=piece.label)
        yield from _cut(inherited, by_piece[inner], mask, depth + 1)


def _splitters_for(piece: Piece, depth: int) -> Sequence[Splitter]:
    is_timestamp = piece.is_named and not HOUSEKEEPING_WORDS.isdisjoint(words_of(piece.label))
    if piece.is_final or is_timestamp or depth >= MOST_DEPTH:
        return ()
    if piece.is_named:
        return NAMED_SPLITTERS
    return PIECE_SPLITTERS if depth else SPLITTERS


def _find_split(splitters: Sequence[Splitter], texts: list[str]) -> Split | None:
    for splitter in splitters:
        split = splitter(texts)
        if split and any(_changes(split, text) for text in texts):
            return split
    return None


def _changes(split: Split, text: str) -> bool:
    return (0, len(text)) not in split(text).values()


def _without_ending(stretches: Stretches) -> Stretches:
    """Leave out the template's full stop, or its word for "o'clock"."""
    texts = [stretch.text for stretch in spread(list(stretches.values()), JUDGED_TEXTS)]
    if share_with(_ENDING, texts) < NEARLY_ALL or is_prose(texts):
        return stretches
    shortened = dict(stretches)
    for number, stretch in stretches.items():
        match = _ENDING.match(stretch.text)
        if match:
            shortened[number] = stretch.within(match.span(match.lastindex or 0))
    return shortened
