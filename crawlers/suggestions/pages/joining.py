"""Joins the columns of a page's list that are one field: a passage's lines, a list's items, the parts of a date."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from crawlers.formats import Page
from crawlers.formats.limits import spread
from crawlers.pages.markup import TextShape, language_of
from crawlers.suggestions.pages.columns import (
    COMPARED_PIECES,
    MOST_ITEM_DISTANCE,
    PREFIX,
    PieceColumn,
    are_adjacent,
    are_like_items,
    as_one,
    cell_around,
    columns_of,
    mean_distance,
    take_off_labels,
)
from crawlers.suggestions.pages.pieces import NEARLY_ALL, Piece
from crawlers.values import detect_language, fits

# Words before a colon are a label if this share of a column has them.
LABEL_SHARE = 0.7
SHORTEST_PASSAGE = 80
MOST_PARTS_OF_VALUE = 4
LONGEST_PART_OF_VALUE = 12

_YEAR = re.compile(r"\d{4}")


def line_up(page: Page, by_row: Sequence[Sequence[Piece]]) -> list[PieceColumn]:
    """Give the columns in reading order."""
    columns = _join_look_alikes(page, columns_of(page, by_row))
    for column in columns:
        take_off_labels(page, column.firsts, LABEL_SHARE * len(column.pieces))
    return join_values(page, columns)


def _join_look_alikes(page: Page, columns: Sequence[PieceColumn]) -> list[PieceColumn]:
    """Join the look-alikes that are the lines of one passage or the items of one list, and no fields."""
    joined: list[PieceColumn] = []
    for column in columns:
        earlier = next((other for other in reversed(joined) if other.kind == column.kind), None)
        if earlier and _goes_on(page, earlier, column):
            for number, pieces in column.pieces.items():
                earlier.pieces.setdefault(number, []).extend(pieces)
        else:
            joined.append(column)
    for column in joined:
        column.pieces = dict(sorted(column.pieces.items()))
        several = [pieces for pieces in column.pieces.values() if len(pieces) > 1]
        is_unbroken = all(are_adjacent(page, *pair) for pieces in several for pair in pairwise(pieces))
        if several and is_unbroken and not _is_list(page, several):
            column.pieces = {number: [as_one(page, pieces)] for number, pieces in column.pieces.items()}
    return joined


def _goes_on(page: Page, earlier: PieceColumn, later: PieceColumn) -> bool:
    shared = [number for number in later.pieces if number in earlier.pieces]
    pairs = [(earlier.pieces[number][-1], later.pieces[number][0]) for number in shared]
    if not pairs:
        return are_like_items(earlier, later)
    if not all(are_adjacent(page, one, other) for one, other in pairs):
        return False
    if later.label:
        return True
    pairs = spread(pairs, COMPARED_PIECES)
    is_passage = fmean(len(piece.text) for piece in earlier.sample) >= SHORTEST_PASSAGE
    is_rarer = len(shared) < NEARLY_ALL * len(earlier.pieces)
    if is_passage and (is_rarer or fmean(len(other.text) for _, other in pairs) >= SHORTEST_PASSAGE):
        return not all(PREFIX.match(other.text) for _, other in pairs)
    if not is_rarer or mean_distance(pairs) > MOST_ITEM_DISTANCE:
        return False
    has_same_values = not {piece.text for piece in earlier.firsts}.isdisjoint(piece.text for piece in later.firsts)
    have_one_outline = all(_outline(one) == _outline(other) != "" for one, other in pairs)
    return has_same_values or have_one_outline or all(one.element.tag == "a" for one, _ in pairs)


def _outline(piece: Piece) -> str:
    """Give how a text with numbers begins. Texts without any are all much alike."""
    shape = TextShape.of(piece.text)
    return shape.opening if shape.digits else ""


def _is_list(page: Page, several: Sequence[Sequence[Piece]]) -> bool:
    """Tell whether only markup parts the pieces. With commas between them, they read well as one text."""
    pairs = [pair for pieces in spread(several, COMPARED_PIECES) for pair in pairwise(pieces)]
    if any(one.element is other.element or page.text[one.end : other.start].strip() for one, other in pairs):
        return False
    return fmean(len(one.text) for one, _ in pairs) < SHORTEST_PASSAGE


def join_values(page: Page, columns: Sequence[PieceColumn]) -> list[PieceColumn]:
    """Join the neighbours that are a date, a time or a price only together, as a day and a month are."""
    joined = []
    first = 0
    while first < len(columns):
        runs = [columns[first : first + length] for length in range(MOST_PARTS_OF_VALUE, 1, -1)]
        run = next((run for run in runs if len(run) > 1 and _is_one_value(page, run)), None)
        if run:
            numbers = sorted({number for column in run for number in column.pieces})
            pieces = {number: [as_one(page, _across(page, run, number))] for number in numbers}
            joined.append(PieceColumn(pieces, is_whole=True))
        else:
            run = [columns[first]]
            joined += run
        first += len(run)
    return joined


def _across(page: Page, columns: Sequence[PieceColumn], number: int) -> list[Piece]:
    """Give a row's pieces in these columns, as far as nothing else stands between them."""
    pieces: list[Piece] = []
    for column in columns:
        for piece in column.pieces.get(number, ()):
            if not pieces or are_adjacent(page, pieces[-1], piece):
                pieces.append(piece)
    return pieces


def _is_one_value(page: Page, columns: Sequence[PieceColumn]) -> bool:
    fullest = max(columns, key=lambda column: len(column.pieces))
    numbers = spread(list(fullest.pieces), COMPARED_PIECES)
    rows = [_across(page, columns, number) for number in numbers]
    rows = [pieces for pieces in rows if len(pieces) == len(columns)]
    if len(rows) < NEARLY_ALL * len(numbers):
        return False
    if any(len(piece.text) > LONGEST_PART_OF_VALUE for pieces in rows for piece in pieces):
        return False
    if len({cell_around(piece) for piece in rows[0]}) > 1 or any(piece.label for piece in rows[0][1:]):
        return False
    texts = [as_one(page, pieces).text for pieces in rows]
    if not all(any(map(str.isdecimal, text)) for text in texts):
        return False
    language = detect_language(texts, language_of(page))
    for type in ("date", "time", "price"):
        joined = [pieces for pieces, text in zip(rows, texts, strict=True) if fits(text, type, language)]
        if len(joined) >= NEARLY_ALL * len(rows):
            return not _is_whole_in_one(joined[0], type, language)
    return False


def _is_whole_in_one(pieces: Sequence[Piece], type: str, language: str | None) -> bool:
    """Tell whether one piece is such a value already, and the others add nothing to it or are values too.

    A weekday adds to a date without a year, since it tells which year is meant.
    """
    whole = [piece for piece in pieces if fits(piece.text, type, language)]
    with_digits = [piece for piece in pieces if any(map(str.isdecimal, piece.text))]
    if len(whole) != 1:
        return bool(whole)
    if type == "date":
        return _YEAR.search(whole[0].text) is not None
    if type == "price":
        return len(with_digits) > 1
    return len(with_digits) == 1
