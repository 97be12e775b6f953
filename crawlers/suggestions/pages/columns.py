"""Lines up the pieces of a page's rows in columns.

Pieces with one label, or in much the same markup, are of one kind. Where a row has several of a kind, their shapes,
icons and neighbours say which is which.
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
from crawlers.formats.page import HEADING_TAGS
from crawlers.notices.finding import status_of_notice
from crawlers.pages.markup import Kind, TextShape, are_akin, language_of
from crawlers.pages.signs import signs_of
from crawlers.suggestions.pages.pieces import Piece, Way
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
# Among look-alikes, words before a colon are a label if this share of the rows have them.
LABEL_SHARE_AMONG_LOOK_ALIKES = 0.3
# Shapes that are on average this near may be items of one list.
MOST_ITEM_DISTANCE = 0.8
# More look-alikes than this, in numbers that vary, are items.
MOST_LIKE_FIELDS = 4
MOST_LINES_OF_ADDRESS = 4
LONGEST_LINE_OF_ADDRESS = 40
LONGEST_GAP = 12
# If this share of the rows have one piece of a kind, the further ones of the others go on with it.
USUAL_SHARE = 0.7

PREFIX = re.compile(r"([^\W\d][^\d:：\n]{0,29}?) ?(?::\s|：)\s*(?=\S)")
_FURTHER_LABEL = re.compile(r"(?:[|·•/\d]|Uhr|uur) [^\W\d_]{2,15}(?: [a-z]+)?: ")
_POSTCODE = re.compile(
    r"\b(?:\d{5}|\d{4} (?:[A-Z]{2} )?[A-Z]\w+|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)(?![\w-]{1,3}\b)"
)
# These stand in a price's place.
_FREE = re.compile(r"free(?: entry)?|gratis|gratuit[eo]?|kostenlos|(?:eintritt )?frei|entr[ée]+ libre", re.IGNORECASE)
_COLOUR = re.compile(r"\b(?:red|green|blue|yellow|orange|purple|pink|black|white|gr[ae]y)\b")


@dataclass(slots=True, eq=False)
class PieceColumn:
    # By row number. Only a list has several in a row.
    pieces: dict[int, list[Piece]] = field(default_factory=dict)
    # The number of its kind, which its look-alikes share.
    kind: int = -1
    # Whether it was put together of parts, and so should not be cut into them again.
    is_whole: bool = False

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


def columns_of(page: Page, by_row: Sequence[Sequence[Piece]]) -> list[PieceColumn]:
    """Give each piece a column, and join none."""
    kinds = _kinds_of_ways(by_row)
    for rows in _by_kind(by_row, kinds).values():
        look_alikes = [piece for own in rows.values() for piece in own]
        if len(look_alikes) > len(rows):
            take_off_labels(page, look_alikes, LABEL_SHARE_AMONG_LOOK_ALIKES * len(rows))
    before: dict[Piece, int] = {}
    for pieces in by_row:
        for previous, piece in pairwise(pieces):
            kind = kinds[previous.way]
            before[piece] = before.get(previous, -1) if kind == kinds[piece.way] else kind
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
    column_at = {pieces[0].start: column for column in columns for pieces in column.pieces.values()}
    ordered: list[PieceColumn] = []
    for pieces in sorted(by_row, key=len, reverse=True):
        place = 0
        for column in filter(None, (column_at.get(piece.start) for piece in pieces)):
            if column not in ordered:
                ordered.insert(place, column)
            place = ordered.index(column) + 1
        if len(ordered) == len(columns):
            break
    return ordered


def take_off_labels(page: Page, pieces: Iterable[Piece], least: float) -> None:
    """Make a label of the words before a colon, where enough of the pieces begin with the same."""
    by_label = defaultdict(list)
    for piece in pieces:
        prefix = PREFIX.match(piece.text)
        # A line with several labels is cut at them all, later.
        if prefix and not piece.label and not _FURTHER_LABEL.search(piece.text, prefix.end()):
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
    if not markup.rows.isdisjoint(kind.rows):
        is_only_wrapped = own in kind.frames or usual in markup.frames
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
    has_same_end = bool(own_classes) and own_classes == usual_classes and own[-1].tag == usual[-1].tag
    have_one_frame = any(frame in (own, usual) or frame[-1].classes for frame in markup.frames & kind.frames)
    if have_one_frame or has_same_end or _without_styling(own) == _without_styling(usual):
        return 3
    differ_in_colour = own_classes & usual_classes and all(map(_COLOUR.search, own_classes ^ usual_classes))
    if have_same_tags and (are_akin(own_classes, usual_classes) or differ_in_colour or own[-1].column is not None):
        return 2
    return int(all(any(frame and frame[-1].tag in HEADING_TAGS for frame in one.frames) for one in (markup, kind)))


def _without_styling(way: Way) -> list[Kind]:
    """Leave out the steps that editors put in at random."""
    kinds = [step.kind for step in way if step.classes or step.tag not in ("span", "font", "a")]
    return [("b" if tag == "strong" else tag, classes) for tag, classes in kinds]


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
    # The kind of the last piece of another kind before it, and the words before a colon in it.
    neighbour: int
    prefix: str

    def distance(self, other: "_Traits") -> float:
        differences = (
            (self.way, other.way, OTHER_WAY_COST),
            (self.icon, other.icon, OTHER_ICON_COST),
            (self.neighbour, other.neighbour, OTHER_NEIGHBOUR_COST),
            (self.prefix, other.prefix, OTHER_PREFIX_COST),
        )
        return self.shape.distance(other.shape) + sum(cost for own, others, cost in differences if own != others)


@dataclass(slots=True)
class _Slot:
    column: PieceColumn = field(default_factory=PieceColumn)
    examples: list[_Traits] = field(default_factory=list)


def _tell_apart(page: Page, rows: dict[int, list[Piece]], before: dict[Piece, int]) -> list[PieceColumn]:
    """Give the pieces of one kind a column, or several if they are different fields."""
    counts = Counter(map(len, rows.values()))
    usual = max(counts, key=lambda count: counts[count] * min(count, MOST_LIKE_FIELDS - 1))
    usual_rows = [pieces for pieces in rows.values() if len(pieces) == usual]
    if all(map(_is_address, spread(usual_rows, COMPARED_PIECES))) and all(map(_are_lines, rows.values())):
        return [PieceColumn({number: [as_one(page, own)] for number, own in rows.items()}, is_whole=True)]
    has_varying_count = max(counts) > MOST_LIKE_FIELDS and len(usual_rows) < len(rows) / 2
    if has_varying_count and _are_items(rows.values()):
        return [PieceColumn({number: _first_items(page, own) for number, own in rows.items()})]
    pairs = (pair for pieces in rows.values() for pair in pairwise(pieces))
    if counts[1] >= USUAL_SHARE * len(rows) and all(_is_more_of(page, *pair) for pair in pairs):
        return [PieceColumn(dict(rows))]
    return _share_out(page, rows, before, usual)


def _share_out(page: Page, rows: dict[int, list[Piece]], before: dict[Piece, int], usual: int) -> list[PieceColumn]:
    """Give look-alikes their columns. The rows with the usual number of them go first, and show what to expect."""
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


def _are_items(by_row: Iterable[Sequence[Piece]]) -> bool:
    """Tell whether neighbours have elements of their own, and are mostly of one shape."""
    pairs = list(islice((pair for pieces in by_row for pair in pairwise(pieces)), MOST_KINDS_COMPARED))
    are_apart = all(one.element is not other.element for one, other in pairs)
    return are_apart and mean_distance(pairs) < MOST_ITEM_DISTANCE


def _first_items(page: Page, pieces: Sequence[Piece]) -> list[Piece]:
    """Give those on the first one's line, or all if each has a line of its own."""
    breaks = [
        number for number, (one, other) in enumerate(pairwise(pieces), 1) if "\n" in page.text[one.end : other.start]
    ]
    if breaks and len(breaks) < len(pieces) - 1:
        return list(pieces[: breaks[0]])
    return list(pieces)


def _is_address(pieces: Sequence[Piece]) -> bool:
    """Tell whether they are the lines of a postal address, of which the last has a town and its code."""
    last = pieces[-1].text
    has_town = any(word.strip(",").isalpha() for word in last.split())
    is_short = len(pieces) <= MOST_LINES_OF_ADDRESS and len(last) <= LONGEST_LINE_OF_ADDRESS
    return len(pieces) > 1 and is_short and _are_lines(pieces) and has_town and bool(_POSTCODE.search(last))


def _are_lines(pieces: Sequence[Piece]) -> bool:
    """Tell whether they are all that one element holds."""
    element = pieces[0].element
    is_all = (pieces[0].start, pieces[-1].end) == (element.start, element.end)
    return is_all and bool(pieces[0].way) and all(piece.element is element for piece in pieces)


def _is_more_of(page: Page, one: Piece, other: Piece) -> bool:
    """Tell whether a piece that few rows have may just go on with the one before it, as a second name does."""
    have_digits = {bool(TextShape.of(piece.text).digits) for piece in (one, other)}
    is_alike = len(have_digits) == 1 or one.element is other.element or bool(page.text[one.end : other.start].strip())
    return is_alike and one.way == other.way and are_adjacent(page, one, other)


def _traits_of(page: Page, piece: Piece, before: dict[Piece, int]) -> _Traits:
    prefix = PREFIX.match(piece.text)
    icon = signs_of(page, piece.start, piece.end).name
    shape = TextShape.of("$10" if _FREE.fullmatch(piece.text) else piece.text)
    return _Traits(shape, piece.way, icon, before.get(piece, -1), prefix[1] if prefix else "")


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


# Comparing and joining pieces


def are_like_items(one: PieceColumn, other: PieceColumn) -> bool:
    return mean_distance(zip(one.sample, other.sample, strict=False)) < MOST_ITEM_DISTANCE


def mean_distance(pairs: Iterable[tuple[Piece, Piece]]) -> float:
    return fmean(TextShape.of(one.text).distance(TextShape.of(other.text)) for one, other in pairs)


def are_adjacent(page: Page, one: Piece, other: Piece) -> bool:
    if not 0 <= other.start - one.end <= LONGEST_GAP:
        return False
    return not any(map(str.isalnum, page.text[one.end : other.start]))


def as_one(page: Page, pieces: Sequence[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    return replace(pieces[0], end=pieces[-1].end, text=visible_text(page, pieces[0].start, pieces[-1].end).text)


def is_weekday(page: Page, piece: Piece) -> bool:
    is_word = piece.text.rstrip(".,").isalpha()
    return is_word and fits(f"{piece.text} 13.01.2020", "date", language_of(page))
