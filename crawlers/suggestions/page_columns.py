"""Lines up the pieces of a page's rows in columns.

Pieces with one label, or in much the same markup, are of one kind. Where a row has several of a kind, their shapes,
icons and neighbours say which is which. Last, the columns that are parts of one value are joined.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from statistics import fmean
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.formats.limits import spread
from crawlers.notices.finding import status_of_notice
from crawlers.pages.markup import TextShape, are_akin, language_of
from crawlers.pages.signs import signs_of
from crawlers.suggestions.page_pieces import Piece, Way
from crawlers.values import fits
from crawlers.visible.text import visible_text

MOST_KINDS_COMPARED = 40
MOST_LOOK_ALIKES = 12
COMPARED_PIECES = 8
# What it adds to the distance between a piece and a column that they differ in markup, icon, or what stands before.
OTHER_WAY_COST = 0.7
OTHER_ICON_COST = 2.0
OTHER_NEIGHBOUR_COST = 0.4
OTHER_PREFIX_COST = 0.8
# What it costs to pass over a column that all rows have, and to open a new one.
PASSING_COST = 0.3
NEW_COLUMN_COST = 1.8
# Words before a colon are a label if this share of a column has them, or this share of the rows among look-alikes.
LABEL_SHARE = 0.7
LABEL_SHARE_AMONG_LOOK_ALIKES = 0.3
# Shapes that are on average this near may be items of one list.
MOST_ITEM_DISTANCE = 0.8
SHORTEST_PASSAGE = 80
MOST_PARTS_OF_VALUE = 4
LONGEST_PART_OF_VALUE = 12
NEARLY_ALL = 0.8
USUAL_SHARE = 0.7

_PREFIX = re.compile(r"([^\W\d][^\d:：\n]{0,29}?) ?(?::\s|：)\s*(?=\S)")
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))


@dataclass(slots=True, eq=False)
class PieceColumn:
    # By row number. Only a list has several in a row.
    pieces: dict[int, list[Piece]] = field(default_factory=dict)
    # The number of its kind, which its look-alikes share.
    kind: int = -1

    @property
    def firsts(self) -> list[Piece]:
        return [pieces[0] for pieces in self.pieces.values()]

    @property
    def sample(self) -> list[Piece]:
        return spread(self.firsts, COMPARED_PIECES)

    @property
    def typical(self) -> Piece:
        """The first piece in its commonest markup."""
        [(way, _)] = Counter(piece.way for piece in self.firsts).most_common(1)
        return next(piece for piece in self.firsts if piece.way == way)

    @property
    def label(self) -> str:
        [(label, _)] = Counter(piece.label for piece in self.firsts).most_common(1)
        return label


def line_up(page: Page, by_row: Sequence[Sequence[Piece]]) -> list[PieceColumn]:
    """Give the columns in reading order."""
    columns = _join_look_alikes(page, columns_of(page, by_row))
    for column in columns:
        _take_off_labels(page, column.firsts, LABEL_SHARE * len(column.pieces))
    return _join_values(page, columns)


def columns_of(page: Page, by_row: Sequence[Sequence[Piece]]) -> list[PieceColumn]:
    """Give each piece a column, and join none."""
    kinds = _kinds_of_ways(by_row)
    for rows in _by_kind(by_row, kinds).values():
        pieces = [piece for own in rows.values() for piece in own]
        if len(pieces) > len(rows):
            _take_off_labels(page, pieces, LABEL_SHARE_AMONG_LOOK_ALIKES * len(rows))
    before = {piece: kinds[previous.way] for pieces in by_row for previous, piece in pairwise(pieces)}
    columns = []
    for number, rows in enumerate(_by_kind(by_row, kinds).values()):
        for column in _tell_apart(page, rows, before):
            column.kind = number
            columns.append(column)
    return _in_reading_order(columns, by_row)


def _by_kind(by_row: Sequence[Sequence[Piece]], kinds: dict[Way, int]) -> dict[Hashable, dict[int, list[Piece]]]:
    grouped: dict[Hashable, dict[int, list[Piece]]] = defaultdict(lambda: defaultdict(list))
    for number, pieces in enumerate(by_row):
        for piece in pieces:
            if piece.label:
                grouped[piece.label.casefold(), table_column(piece.way)][number].append(piece)
            else:
                grouped[kinds[piece.way]][number].append(piece)
    return grouped


def _in_reading_order(columns: list[PieceColumn], by_row: Sequence[Sequence[Piece]]) -> list[PieceColumn]:
    """Take the order of the fullest row, and put each other column after what it follows in its own."""
    column_of = {pieces[0]: column for column in columns for pieces in column.pieces.values()}
    ordered: list[PieceColumn] = []
    for pieces in sorted(by_row, key=len, reverse=True):
        place = 0
        for column in filter(None, map(column_of.get, pieces)):
            if column not in ordered:
                ordered.insert(place, column)
            place = ordered.index(column) + 1
        if len(ordered) == len(columns):
            break
    return ordered


def _take_off_labels(page: Page, pieces: Iterable[Piece], least: float) -> None:
    """Make a label of the words before a colon, where enough of the pieces begin with the same."""
    by_label = defaultdict(list)
    for piece in pieces:
        prefix = _PREFIX.match(piece.text)
        if prefix and not piece.label:
            by_label[prefix[1]].append((piece, prefix.end()))
    for label, labelled in by_label.items():
        if len(labelled) >= max(2, least):
            for piece, length in labelled:
                piece.start, _ = visible_text(page, piece.start, piece.end).to_page(length, len(piece.text))
                piece.text = piece.text[length:]
                piece.label = label


# Kinds of markup


@dataclass(slots=True)
class _Markup:
    way: Way
    # The ways to all the elements that hold nothing but such a piece.
    frames: set[Way]
    rows: set[int] = field(default_factory=set)
    count: int = 0
    # Whether all its texts say "Cancelled" or the like. Such a badge often stands in a field's place.
    is_notice: bool = True


def _kinds_of_ways(by_row: Sequence[Sequence[Piece]]) -> dict[Way, int]:
    """Number the ways, with one number for those that are variants of each other."""
    markups: dict[Way, _Markup] = {}
    for number, pieces in enumerate(by_row):
        for piece in pieces:
            markup = markups.get(piece.way)
            if markup is None:
                frames = {piece.way[: len(piece.way) - count] for count in range(piece.wrappers + 1)}
                markup = markups[piece.way] = _Markup(piece.way, frames)
            markup.rows.add(number)
            markup.count += 1
            markup.is_notice = markup.is_notice and status_of_notice(piece.text) is not None
    kinds: list[_Markup] = []
    numbers = {}
    for markup in sorted(markups.values(), key=lambda markup: markup.count, reverse=True):
        kinships = [_kinship(markup, kind) for kind in kinds[:MOST_KINDS_COMPARED]]
        if any(kinships):
            number = kinships.index(max(kinships))
            kinds[number].rows |= markup.rows
            kinds[number].count += markup.count
        else:
            number = len(kinds)
            kinds.append(markup)
        numbers[markup.way] = number
    return numbers


def _kinship(markup: _Markup, kind: _Markup) -> int:
    """Give 0 if some markup is no variant of a kind's, and more the surer it is one."""
    own = markup.way
    usual = kind.way
    if table_column(own) != table_column(usual):
        return 0
    is_only_wrapped = own in kind.frames or usual in markup.frames
    if not markup.rows.isdisjoint(kind.rows):
        # Two things that a row has side by side are not the same, unless they are among look-alikes anyway.
        added = [*own[len(usual) :], *usual[len(own) :]]
        return int(is_only_wrapped and kind.count > len(kind.rows) and not any(step.classes for step in added))
    if markup.is_notice or kind.is_notice:
        return int(markup.is_notice == kind.is_notice)
    own_classes = _nearest_classes(own)
    usual_classes = _nearest_classes(usual)
    have_same_tags = [step.tag for step in own] == [step.tag for step in usual]
    if own_classes and own_classes == usual_classes and have_same_tags:
        return 4
    if is_only_wrapped or (own and usual and own[-1].classes and own[-1].classes == usual[-1].classes):
        return 3
    if have_same_tags and (are_akin(own_classes, usual_classes) or own[-1].column is not None):
        return 2
    if not markup.frames.isdisjoint(kind.frames) and not (own[-1].classes and usual[-1].classes):
        return 2
    return int(all(any(frame and frame[-1].tag in _HEADINGS for frame in one.frames) for one in (markup, kind)))


def _nearest_classes(way: Way) -> frozenset[str]:
    return next((step.classes for step in reversed(way) if step.classes), frozenset())


def table_column(way: Way) -> int | None:
    return next((step.column for step in way if step.column is not None), None)


def cell_around(piece: Piece) -> Element | None:
    """Give the innermost table cell of its row that holds a piece."""
    within = islice(piece.element.ancestors(), len(piece.way))
    return next((outer for outer in within if outer.column is not None), None)


# Look-alikes


class _Traits(NamedTuple):
    shape: TextShape
    way: Way
    icon: str
    # The kind of the piece before it, and the words before a colon in it.
    neighbour: int | None
    prefix: str

    def distance(self, other: "_Traits") -> float:
        distance = self.shape.distance(other.shape)
        distance += OTHER_WAY_COST * (self.way != other.way)
        distance += OTHER_ICON_COST * (self.icon != other.icon)
        distance += OTHER_NEIGHBOUR_COST * (self.neighbour != other.neighbour)
        return distance + OTHER_PREFIX_COST * (self.prefix != other.prefix)


@dataclass(slots=True)
class _Slot:
    column: PieceColumn = field(default_factory=PieceColumn)
    examples: list[_Traits] = field(default_factory=list)


def _tell_apart(page: Page, rows: dict[int, list[Piece]], before: dict[Piece, int]) -> list[PieceColumn]:
    """Share out the pieces of one kind. The rows with the usual number of them go first, and show what to expect."""
    counts = Counter(map(len, rows.values()))
    pairs = (pair for pieces in rows.values() for pair in pairwise(pieces))
    if counts[1] >= USUAL_SHARE * len(rows) and all(_is_more_of(page, *pair) for pair in pairs):
        return [PieceColumn(dict(rows))]
    usual = max(counts, key=lambda count: counts[count] * min(count, 3))
    slots: list[_Slot] = []
    known: dict[Hashable, list[_Slot]] = {}
    for number in sorted(rows, key=lambda number: (len(rows[number]) != usual, -len(rows[number]))):
        pieces = rows[number][:MOST_LOOK_ALIKES]
        traits = [_traits_of(page, piece, before) for piece in pieces]
        # A long list has few different rows, once lengths are rounded.
        key = tuple((one.shape.opening, one.shape.length.bit_length(), *one[1:]) for one in traits)
        if key not in known:
            known[key] = _align(traits, slots)
        for piece, own, slot in zip(pieces, traits, known[key], strict=False):
            slot.column.pieces[number] = [piece]
            if len(slot.examples) < COMPARED_PIECES:
                slot.examples.append(own)
    return [PieceColumn(dict(sorted(slot.column.pieces.items()))) for slot in slots]


def _is_more_of(page: Page, one: Piece, other: Piece) -> bool:
    """Tell whether a piece that few rows have may just go on with the one before it, as a second name does."""
    have_digits = {bool(TextShape.of(piece.text).digits) for piece in (one, other)}
    is_alike = len(have_digits) == 1 or one.element is other.element or bool(page.text[one.end : other.start].strip())
    return is_alike and one.way == other.way and _are_adjacent(page, one, other)


def _traits_of(page: Page, piece: Piece, before: dict[Piece, int]) -> _Traits:
    prefix = _PREFIX.match(piece.text)
    icon = signs_of(page, piece.start, piece.end).name
    return _Traits(TextShape.of(piece.text), piece.way, icon, before.get(piece), prefix[1] if prefix else "")


def _align(traits: Sequence[_Traits], slots: list[_Slot]) -> list[_Slot]:
    """Give each piece a slot, in order and at the least cost. New slots are put into `slots`."""
    new_cost = NEW_COLUMN_COST if len(slots) < 2 * MOST_LOOK_ALIKES else 10 * NEW_COLUMN_COST
    # By the number of slots that are used up: the cost so far, and for each piece its slot's place and if it is new.
    best: list[tuple[float, tuple[tuple[int, bool], ...]]] = [(PASSING_COST * n, ()) for n in range(len(slots) + 1)]
    for own in traits:
        following = [(cost + new_cost, (*chosen, (place, True))) for place, (cost, chosen) in enumerate(best)]
        for place, slot in enumerate(slots):
            distances = sorted(map(own.distance, slot.examples))
            cost, chosen = best[place]
            taken = cost + fmean(distances[: len(distances) // 2 + 1]), (*chosen, (place, False))
            passed = following[place][0] + PASSING_COST, following[place][1]
            following[place + 1] = min(following[place + 1], taken, passed)
        best = following
    _, chosen = min(best)
    own_slots = [_Slot() if is_new else slots[place] for place, is_new in chosen]
    for (place, is_new), slot in reversed(list(zip(chosen, own_slots, strict=True))):
        if is_new:
            slots.insert(place, slot)
    return own_slots


# Joining columns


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
        if several and not _is_list(page, several):
            column.pieces = {number: [_as_one(page, pieces)] for number, pieces in column.pieces.items()}
    return joined


def _goes_on(page: Page, earlier: PieceColumn, later: PieceColumn) -> bool:
    shared = [number for number in later.pieces if number in earlier.pieces]
    pairs = [(earlier.pieces[number][-1], later.pieces[number][0]) for number in shared]
    if not pairs:
        return are_like_items(earlier, later)
    if not all(_are_adjacent(page, one, other) for one, other in pairs):
        return False
    pairs = spread(pairs, COMPARED_PIECES)
    is_passage = fmean(len(piece.text) for piece in earlier.sample) >= SHORTEST_PASSAGE
    is_rarer = len(shared) < NEARLY_ALL * len(earlier.pieces)
    if is_passage and (is_rarer or fmean(len(other.text) for _, other in pairs) >= SHORTEST_PASSAGE):
        return not all(_PREFIX.match(other.text) for _, other in pairs)
    # The further lines of a few table cells, or of a few rows that are nothing but lines, belong to the first.
    is_plain = all(
        one.element is other.element and (one.element.column is not None or not one.way) for one, other in pairs
    )
    if is_plain and 2 * len(shared) < len(earlier.pieces):
        return True
    if not is_rarer or _mean_distance(pairs) > MOST_ITEM_DISTANCE:
        return False
    if any(len(pieces) > 1 for pieces in earlier.pieces.values()):
        return True
    has_same_values = not {piece.text for piece in earlier.firsts}.isdisjoint(piece.text for piece in later.firsts)
    have_one_outline = all(_outline(one) == _outline(other) != "" for one, other in pairs)
    return has_same_values or have_one_outline or all(one.element.tag == "a" for one, _ in pairs)


def are_like_items(one: PieceColumn, other: PieceColumn) -> bool:
    return _mean_distance(zip(one.sample, other.sample, strict=False)) < MOST_ITEM_DISTANCE


def _outline(piece: Piece) -> str:
    """Give how a text with numbers begins. Texts without any are all much alike."""
    shape = TextShape.of(piece.text)
    return shape.opening if shape.digits else ""


def _mean_distance(pairs: Iterable[tuple[Piece, Piece]]) -> float:
    return fmean(TextShape.of(one.text).distance(TextShape.of(other.text)) for one, other in pairs)


def _are_adjacent(page: Page, one: Piece, other: Piece) -> bool:
    if not 0 <= other.start - one.end <= LONGEST_PART_OF_VALUE:
        return False
    return not any(map(str.isalnum, page.text[one.end : other.start]))


def _is_list(page: Page, several: Sequence[Sequence[Piece]]) -> bool:
    """Tell whether only markup parts the pieces. With commas between them, they read well as one text."""
    pairs = [pair for pieces in spread(several, COMPARED_PIECES) for pair in pairwise(pieces)]
    if any(one.element is other.element or page.text[one.end : other.start].strip() for one, other in pairs):
        return False
    return fmean(len(one.text) for one, _ in pairs) < SHORTEST_PASSAGE


def _as_one(page: Page, pieces: Sequence[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    return replace(pieces[0], end=pieces[-1].end, text=visible_text(page, pieces[0].start, pieces[-1].end).text)


def _join_values(page: Page, columns: Sequence[PieceColumn]) -> list[PieceColumn]:
    """Join the neighbours that are a date, a time or a price only together, as a day and a month are."""
    joined = []
    first = 0
    while first < len(columns):
        runs = [columns[first : first + length] for length in range(MOST_PARTS_OF_VALUE, 1, -1)]
        run = next((run for run in runs if len(run) > 1 and _is_one_value(page, run)), None)
        if run:
            numbers = sorted({number for column in run for number in column.pieces})
            joined.append(PieceColumn({number: [_as_one(page, _across(page, run, number))] for number in numbers}))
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
            if not pieces or _are_adjacent(page, pieces[-1], piece):
                pieces.append(piece)
    return pieces


def _is_one_value(page: Page, columns: Sequence[PieceColumn]) -> bool:
    numbers = spread(list(max((column.pieces for column in columns), key=len)), COMPARED_PIECES)
    rows = [_across(page, columns, number) for number in numbers]
    rows = [pieces for pieces in rows if len(pieces) == len(columns)]
    if len(rows) < NEARLY_ALL * len(numbers):
        return False
    if any(len(piece.text) > LONGEST_PART_OF_VALUE for pieces in rows for piece in pieces):
        return False
    if len({cell_around(piece) for piece in rows[0]}) > 1 or any(piece.label for piece in rows[0][1:]):
        return False
    language = language_of(page)
    for type in ("date", "time", "price"):
        joined = [pieces for pieces in rows if fits(_as_one(page, pieces).text, type, language)]
        if len(joined) >= NEARLY_ALL * len(rows):
            return not _is_whole_in_one(joined[0], type, language)
    return False


def _is_whole_in_one(pieces: Sequence[Piece], type: str, language: str | None) -> bool:
    """Tell whether one piece is such a value already, and the others add no number to it, or are values too."""
    whole = [piece for piece in pieces if fits(piece.text, type, language)]
    with_digits = [piece for piece in pieces if any(map(str.isdecimal, piece.text))]
    if type == "price":
        return len(with_digits) > 1 and bool(whole)
    return len(whole) > 1 or (bool(whole) and len(with_digits) == 1)
