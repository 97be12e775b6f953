"""Tries the ways of splitting on a column, and again on each of its pieces."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from crawlers.field_meanings import meanings_of
from crawlers.field_names import words_of
from crawlers.formats import Document, Page
from crawlers.formats.data.roles import word_set
from crawlers.patterns.marks import PAGE
from crawlers.suggestions.cutting import anchors, labels, lines, numbers, separators, words
from crawlers.suggestions.cutting.masks import TIME, mask_for
from crawlers.suggestions.cutting.pieces import (
    FEW,
    HALF,
    MOST,
    NEARLY_ALL,
    SHORT_PIECE,
    PieceKey,
    Span,
    Split,
    share_with,
    typical_length,
)
from crawlers.suggestions.tables import Cell, Column, Table
from crawlers.visible.text import visible_text

JUDGED_TEXTS = 60
MOST_DEPTH = 10
# A longer text is an article, and is in none of the pieces.
LONGEST_TEXT = 5000
# A source puts a whole record into one text if it has so few columns, or into these parts of a feed.
FEW_COLUMNS = 2
WRITTEN_PARTS = word_set("title summary content description")

# Not the dot of "16.01.", "L.L.C." or "Corp.".
_FULL_STOP = re.compile(r"(?<=[^\s.])(?<!\.\w)(?<!\.\d\d)(?<!Inc|Ltd)(?<!Corp) ?\.\Z")
_END_OF_SENTENCE = re.compile(r"(?: [a-zà-ÿ]\S*){2}\.\Z")
_DIGIT = re.compile(r"\d")
_TOWN_AND_DISTRICT = re.compile(r"\A[^\W\d]+ [-–] [^\W\d]+(?: [^\W\d]+)?\Z")
# A podcast's chapters look like a template, but are each row's own list.
_CHAPTERS = re.compile(rf"(?:\n\W?(?:{TIME}|\d\d?:\d\d).*){{3}}")
_SURE_ENDING = re.compile(r"(?<=[^\W\d_]{5})\.\Z|(?<=[:.]\d\d) (?:Uhr|uur)\Z")

_Item = TypeVar("_Item")
Splitter = Callable[[Sequence[str]], Split | None]

# The surest first.
SPLITTERS: tuple[Splitter, ...] = (
    labels.split_at_labels,
    lines.split_at_line,
    anchors.split_at_outer_brackets,
    anchors.split_at_value,
    separators.split_at_sign,
    numbers.split_at_code,
    separators.split_at_colon,
    numbers.split_at_count,
    anchors.split_at_inner_brackets,
    words.split_at_constant_start,
    words.split_at_words,
)
# For a text that has to carry a whole record.
FURTHER_SPLITTERS: tuple[Splitter, ...] = (
    words.split_at_common_word,
    words.split_at_verb,
    lines.split_at_sentence,
    separators.split_at_weak_sign,
    numbers.split_at_number,
    words.split_at_phrase,
)
# These are trusted even if few of a cell's texts have what they find.
SURE_SPLITTERS = (labels.split_at_labels, anchors.split_at_value)
# Under a label that means this, a date and a time are two things. "Updated" or "Deadline" is one.
WHEN = ("date", "time", "end date", "end time")


@dataclass(frozen=True, slots=True)
class CellStretch:
    """A stretch of a cell's text."""

    cell: Cell
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]

    def within(self, span: Span) -> "CellStretch":
        return CellStretch(self.cell, self.start + span[0], self.start + span[1])

    def as_cell(self, page: Page | None) -> Cell:
        cell = self.cell
        place = cell.start + self.start, cell.start + self.end
        if page and cell.part == PAGE and not _is_verbatim(cell):
            seen = visible_text(page, cell.start, cell.end)
            indent = len(seen.text) - len(seen.text.lstrip())
            place = seen.to_page(indent + self.start, indent + self.end)
        return replace(cell, start=place[0], end=place[1], text=self.text)


# By row number.
Stretches = dict[int, CellStretch]


def cut_columns(table: Table) -> Table:
    """Put in each column's place the columns that it is cut into, in reading order."""
    document = table.document
    is_feed = document.page is None and not document.list_path
    has_few_columns = sum(len(set(column.texts)) > 1 for column in table.columns) <= FEW_COLUMNS
    has_summary = is_feed and any(column.markup_names == ("summary",) for column in table.columns)
    columns = []
    for column in table.columns:
        is_eager = has_few_columns
        if is_feed:
            is_eager = not WRITTEN_PARTS.isdisjoint(column.markup_names)
        pieces = _cut_column(column, document, is_eager, parts_ranges=is_feed)
        if has_summary and column.markup_names == ("content",):
            # It tells the summary's story again at length, so only what it labels is new.
            pieces = [piece for piece in pieces if piece.label] or [column]
        elif is_feed and table.row_count == 1 and column.markup_names == ("summary",):
            # In one row alone, the template's words cannot be told from a value.
            pieces = [piece for piece in pieces if piece.label or _DIGIT.search(piece.texts[0])] or [column]
        columns += pieces
    return replace(table, columns=columns)


def _is_verbatim(cell: Cell) -> bool:
    """A page's cell is not if it has words that are not seen, such as a sort key."""
    return len(cell.text) == cell.end - cell.start


def _cut_column(column: Column, document: Document, is_eager: bool, parts_ranges: bool) -> list[Column]:
    has_pieces = any(cell.further or not (cell.part == PAGE or _is_verbatim(cell)) for cell in column.cells.values())
    stretches = {
        number: CellStretch(cell, 0, len(cell.text))
        for number, cell in column.cells.items()
        if len(cell.text) <= LONGEST_TEXT
    }
    is_articles = len(stretches) <= MOST * len(column.cells)
    is_place = not is_eager and share_with(_TOWN_AND_DISTRICT, _some(column.texts)) >= MOST
    if is_place or column.is_address or column.is_list or column.is_whole or has_pieces or is_articles:
        return [column]
    texts = list(dict.fromkeys(stretch.text for stretch in stretches.values()))
    cutter = _ColumnCutter(mask_for(_some(texts), document.language, parts_ranges), is_eager)
    pieces = list(cutter.cut(PieceKey(0, column.label, is_named=bool(column.label)), stretches, depth=0))
    if [own for _, own in pieces] in ([], [stretches]):
        return [column]
    columns = []
    for piece, own in pieces:
        cells = {number: stretch.as_cell(document.page) for number, stretch in own.items()}
        columns.append(replace(column, cells=cells, label=piece.label, own_field=""))
    if column.own_field:
        # It needs no marks, so what is labelled in it can be marked besides.
        return [column, *(cut for cut in columns if cut.label)]
    return columns


@dataclass(frozen=True, slots=True)
class _ColumnCutter:
    mask: Callable[[str], str]
    # Whether the texts may carry a whole record. If not, the source has set its values apart already.
    is_eager: bool

    def cut(self, piece: PieceKey, stretches: Stretches, depth: int) -> Iterator[tuple[PieceKey, Stretches]]:
        split = self._find_split(piece, stretches) if depth < MOST_DEPTH else None
        if split is None:
            if depth and self.is_eager:
                stretches = _without_ending(piece, stretches)
            yield piece, stretches
            return
        by_piece: dict[PieceKey, Stretches] = defaultdict(dict)
        for number, stretch in stretches.items():
            for inner, (start, end) in split(self._masked(stretch)).items():
                text = stretch.text[start:end]
                if text.strip():
                    by_piece[inner][number] = stretch.within((end - len(text.lstrip()), start + len(text.rstrip())))
        for place, inner in enumerate(sorted(by_piece)):
            inherited = inner._replace(is_named=inner.is_named or piece.is_named)
            if piece.is_named or not (inner.label or place):
                inherited = inherited._replace(label=piece.label)
            yield from self.cut(inherited, by_piece[inner], depth + 1)

    def _find_split(self, piece: PieceKey, stretches: Stretches) -> Split | None:
        splitters = self._splitters_for(piece)
        if not splitters:
            return None
        # Rows that repeat a whole cell are no further evidence of a template.
        distinct = {stretch.cell.text: stretch for stretch in stretches.values()}
        texts = self._sample(distinct.values())
        if share_with(_CHAPTERS, texts) >= HALF:
            splitters = [splitter for splitter in splitters if splitter is labels.split_at_labels]
        if not self.is_eager and typical_length(texts) > SHORT_PIECE:
            # The small words of a headline or a sentence are no template.
            splitters = [splitter for splitter in splitters if splitter is not words.split_at_words]
        for splitter in splitters:
            split = splitter(texts)
            if split and self._is_worth(split, self._sample(stretches.values()), splitter in SURE_SPLITTERS):
                return split
        return None

    def _is_worth(self, split: Split, rows: list[str], is_sure: bool) -> bool:
        """Judge by a sample of all rows, whether they differ or not."""
        changed = sum((0, len(text)) not in split(text).values() for text in rows)
        if self.is_eager or is_sure:
            return changed >= FEW * len(rows)
        return changed >= MOST * len(rows)

    def _splitters_for(self, piece: PieceKey) -> Sequence[Splitter]:
        if piece.is_final:
            return ()
        if not piece.is_named and self.is_eager:
            return SPLITTERS + FURTHER_SPLITTERS
        if not piece.is_named:
            return SPLITTERS
        is_picture = not words_of(piece.label)
        if is_picture or any(meaning in WHEN for meaning in meanings_of(piece.label)[:1]):
            return (anchors.split_at_value, separators.split_at_constant_sign)
        if self.is_eager:
            return (separators.split_at_constant_sign, numbers.split_at_count_in_text, numbers.split_at_conversion)
        return ()

    def _sample(self, stretches: Iterable[CellStretch]) -> list[str]:
        return [self._masked(stretch) for stretch in _some(list(stretches))]

    def _masked(self, stretch: CellStretch) -> str:
        return self.mask(stretch.cell.text)[stretch.start : stretch.end]


def _some(items: list[_Item]) -> list[_Item]:
    """Give the items to judge by. At even steps, they could all be the Tuesdays of a weekly programme."""
    places = random.Random(0).sample(range(len(items)), min(len(items), JUDGED_TEXTS))
    return [items[place] for place in sorted(places)]


def _without_ending(piece: PieceKey, stretches: Stretches) -> Stretches:
    """Leave out the word for "o'clock", or the full stop with which the template ends a value that is no sentence."""
    texts = [stretch.text for stretch in _some(list(stretches.values()))]
    if typical_length(texts) > SHORT_PIECE or share_with(_END_OF_SENTENCE, texts) >= HALF:
        return stretches
    ending = _SURE_ENDING
    if not piece.is_final and share_with(_FULL_STOP, texts) >= NEARLY_ALL:
        ending = _FULL_STOP
    return {number: own.within((0, len(ending.sub("", own.text)))) for number, own in stretches.items()}
