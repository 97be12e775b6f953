"""Leaves out the columns that nobody wants: constants, buttons, counters, and those that repeat another."""

import re
from collections.abc import Sequence
from itertools import starmap

from crawlers.attributes.traits import purposes_in
from crawlers.column_types import type_meant_by
from crawlers.field_meanings import PLACE_MEANINGS
from crawlers.field_names import words_of
from crawlers.formats.data.roles import LONG_TEXT, word_set
from crawlers.suggestions.naming.clues import Clues
from crawlers.suggestions.naming.date_columns import with_joined_date
from crawlers.suggestions.naming.wording import LONGEST_NAME, has_year, is_action, is_count, is_filler
from crawlers.suggestions.tables import Cell, Table
from crawlers.values import parse_column
from crawlers.values.context import DATE_TYPES

# A column that fewer rows than this have is a slip of lining up, unless the source has a name for it.
LEAST_FULLNESS = 0.1
# The share of a column's cells that another must have too, for it to be a repetition.
REPEATED_SHARE = 0.9
# A button has no more wordings than this, such as "Tickets", "Waiting list" and "Free".
MOST_WORDINGS = 4
# More columns than this are not compared, since that takes the square of their number.
MOST_COLUMNS = 80

_CONTROL_WORDS = word_set("btn button cta share sharing social readmore more toggle")
_COUNTER_WORDS = word_set("comments likes views shares")
_TECHNICAL_WORDS = _COUNTER_WORDS | word_set("comment statistics rating width height length explicit guid rss orig")
_MEDIA_TYPE = re.compile(r"(?:image|audio|video|application|text)/")


def useful_columns(table: Table, keeps_named: bool = False) -> list[Clues]:
    """Give the columns that may be worth a field, in their order.

    With `keeps_named`, none is left out that the source has a name for, since a person may ask for it by that name.
    """
    columns = [column for column in table.columns if column.cells]
    judged = [Clues(table, column) for column in columns[:MOST_COLUMNS]]
    useful = []
    for clues in with_joined_date(judged):
        is_named = clues.caption or clues.stated_meaning not in ("", "title", "description")
        if clues.column.own_field or (keeps_named and is_named and not _is_control(clues)) or not _is_clutter(clues):
            useful.append(clues)
    if any(clues.type in DATE_TYPES for clues in useful):
        if not any(clues.is_words and clues.meaning not in (*PLACE_MEANINGS, "status") for clues in useful):
            # The meetings of one board all have the same title.
            constants = [clues for clues in judged if clues.is_words and clues.is_constant and clues.fullness == 1]
            useful += [clues for clues in constants if not (clues.meaning or clues.mostly(is_action))][:1]
        useful = [clues for clues in useful if not _is_part_of_a_date(clues)]
    useful = _without_repetitions(useful)
    # The opening paragraph is description enough.
    paragraphs = [clues for clues in useful if clues.meaning == "description" and clues.length > LONGEST_NAME]
    paragraphs = [clues for clues in paragraphs if clues.length > LONG_TEXT or _is_set_like(clues, paragraphs[0])]
    return [clues for clues in useful if clues.caption or clues.column.own_field or clues not in paragraphs[1:]]


def _is_set_like(clues: Clues, other: Clues) -> bool:
    return clues.is_on_page and clues.markup_names == other.markup_names


def _is_clutter(clues: Clues) -> bool:
    if not clues.mostly(lambda text: any(map(str.isalnum, text))) and clues.meaning != "rating":
        return True
    if clues.length == 1 and clues.type == "text" and clues.texts[0].isascii() and not clues.caption:
        return True
    if clues.meaning == "status" and not clues.is_constant:
        return False
    if clues.fullness < LEAST_FULLNESS and not (clues.caption or clues.stated_meaning or clues.meaning == "status"):
        return True
    if _is_control(clues) or _is_counter(clues):
        return True
    if clues.is_on_page and clues.mostly(is_filler) and not clues.has_own_caption:
        return True
    if clues.is_extra_part and (clues.meaning in ("number", "rating", "title") or _has_class(clues, _TECHNICAL_WORDS)):
        return True
    if clues.is_extra_part and (clues.mostly(_MEDIA_TYPE.match) or (clues.type == "link" and _is_known_address(clues))):
        return True
    return clues.is_constant and not _may_change(clues)


def _is_known_address(clues: Clues) -> bool:
    """Tell a feed's addresses that only lead to the link or the picture that each record has anyway."""
    rows = clues.table.document.rows
    own = ((cell.text, rows[number]) for number, cell in clues.column.cells.items())
    return all(text.partition("#")[0] in (row.link, row.image) for text, row in own)


def _is_part_of_a_date(clues: Clues) -> bool:
    """Tell a weekday or the heading of a month, which say nothing beside a whole date."""
    if clues.caption and not (clues.calendar_part == "weekday" and clues.table.document.page):
        return False
    heads_a_season = clues.is_shared and clues.type == "text" and clues.mostly(has_year)
    return clues.calendar_part in ("weekday", "month") or heads_a_season


def _is_control(clues: Clues) -> bool:
    if clues.type != "text" or clues.table.document.list_path:
        return False
    openings = {" ".join(text.split()[:2]) for text in clues.texts}
    has_few_wordings = len(openings) <= min(MOST_WORDINGS, len(clues.texts) / 2) or len(clues.texts) == 1
    is_pressed = clues.is_in("button") or _has_class(clues, _CONTROL_WORDS)
    # As in a column headed "Minutes", whose links matter and not their words.
    heading = clues.column.heading.casefold()
    is_pressed = is_pressed or any(heading == text.casefold() for text in clues.texts)
    if not has_few_wordings or clues.heading_level or clues.meaning in (*PLACE_MEANINGS, "title", "category", "price"):
        return False
    leads_on = clues.mostly(lambda text: is_action(" ".join(text.split()[:3])) or purposes_in(text))
    return is_pressed or (clues.is_in("a") and leads_on)


def _is_counter(clues: Clues) -> bool:
    """Tell the numbers of the rows, and counts that change while a record does not."""
    if [text.strip("#.)") for text in clues.texts] == [str(row + 1) for row in clues.rows]:
        return len(clues.rows) > 2 and not clues.table.document.list_path
    is_named_so = _has_class(clues, _COUNTER_WORDS) or is_count(clues.unit) or is_count(clues.caption)
    return clues.is_on_page and ((is_named_so and clues.type == "number") or clues.mostly(is_count))


def _has_class(clues: Clues, words: frozenset[str]) -> bool:
    return any(not words.isdisjoint(words_of(name)) for name in clues.markup_names)


def _may_change(clues: Clues) -> bool:
    """Tell a value that only happens to be the same in all rows today, such as their date or their hall."""
    if clues.meaning == "status":
        return clues.fullness < 1 and not clues.table.document.list_path
    if clues.column.is_spare and clues.meaning not in ("location", "room"):
        return False
    is_title = clues.meaning == "title" and bool(clues.caption or clues.is_on_page)
    return bool(type_meant_by(clues.meaning)) or clues.meaning in PLACE_MEANINGS or is_title


def _without_repetitions(columns: Sequence[Clues]) -> list[Clues]:
    """Of columns that say the same, as for wide and for narrow screens, keep the fullest and best named."""

    def merit(clues: Clues) -> tuple[object, ...]:
        column = clues.column
        standing = (bool(column.own_field), not column.is_spare, not clues.is_shared, round(clues.fullness, 1))
        is_title = clues.meaning == "title" or bool(clues.heading_level)
        # "Magnitude" says more than "M".
        name_length = min(len(clues.caption or clues.unit), 2)
        return *standing, is_title, not clues.mostly(_is_cut_short), column.is_whole, name_length

    def repeats(clues: Clues, other: Clues) -> bool:
        # An end may be the same as its start today.
        is_end = clues.meaning.startswith("end ") != other.meaning.startswith("end ")
        if is_end or clues.column.own_field:
            return False
        # As on the 12-hour clock and on the 24-hour one.
        if clues.type == other.type == "time" and clues.rows == other.rows and not clues.caption:
            language = clues.table.document.language
            return parse_column(clues.texts, "time", language) == parse_column(other.texts, "time", language)
        theirs = other.column.cells
        pairs = [(cell, theirs[row]) for row, cell in zip(clues.rows, clues.cells, strict=True) if row in theirs]
        return sum(starmap(_says_the_same, pairs)) >= REPEATED_SHARE * len(clues.cells)

    kept: list[Clues] = []
    for clues in sorted(columns, key=merit, reverse=True):
        if not any(repeats(clues, other) for other in kept):
            kept.append(clues)
    return [clues for clues in columns if clues in kept]


def _plain(cell: Cell) -> str:
    return " ".join(cell.whole_text[: 2 * LONG_TEXT].casefold().split())


def _says_the_same(cell: Cell, other_cell: Cell) -> bool:
    text = _plain(cell)
    other = _plain(other_cell)
    if len(text) > LONG_TEXT:
        return text[: LONG_TEXT // 2] == other[: LONG_TEXT // 2]
    if _is_cut_short(text):
        return other.startswith(text.rstrip("…. "))
    return text.rstrip(".") == other.rstrip(".")


def _is_cut_short(text: str) -> bool:
    return text.endswith(("…", "..."))
