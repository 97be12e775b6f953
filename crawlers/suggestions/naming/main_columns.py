"""Decides which column is the title, which the date and which the time, and what the others then mean."""

import re
from collections.abc import Sequence
from itertools import pairwise

from crawlers.column_types import type_meant_by
from crawlers.field_meanings import PLACE_MEANINGS, meanings_of
from crawlers.formats.data.roles import LONG_TEXT
from crawlers.suggestions.naming.clues import MOST, Clues
from crawlers.suggestions.naming.date_columns import as_date_and_time
from crawlers.suggestions.naming.markup_names import name_in_markup
from crawlers.suggestions.naming.wording import has_year, is_proper_name, names_parties
from crawlers.suggestions.tables import Cell
from crawlers.values import find_values

MAIN = ("title", "date", "time")

# What speaks for a column as the title. The first three count from nothing up to their weight.
FULLNESS = 5.0
VARIETY = 3.0
LENGTH = 2.0
CALLED_A_TITLE = 3.5
CALLED_A_PERFORMER = 2.0
NAMES_PARTIES = 4.0
IN_A_HEADING = 3.0
EACH_HEADING_LEVEL = -0.15
LEADS_TO_OWN_PAGES = 1.5
IN_BOLD = 1.0
EACH_TEXT_BEFORE = -0.5
CALLED_OTHERWISE = -3.0
LOOKS_OTHERWISE = -1.5
LONG = -3.0
ONE_OF_SEVERAL = -2.5
SHARED = -2.0
SPARE = -3.0
FULL_LENGTH = 20
SEVERAL = 3
# Halls recur: at most this share of their names differ.
RECURRING = 0.75

# What may be the date or the time, the likeliest first.
_DATES = ("date", "published", "deadline", "updated")
_TIMES = ("time", "doors")
_NO_TITLES = ("number", "docket", "status", "email", "weekday", "month")
_UNTIL = re.compile(r"(?:[-–—~〜]|\b(?:to|till|until|bis|tot|t/m|au?|à|al|hasta|do))\s*$")
_NUMBER = re.compile(r"\d+")
# As " at " between a date and its time.
_LONGEST_LINK = 5
_JUDGED_FOR_DATES = 8
_SEARCHED_LENGTH = 300


def meanings_in(columns: Sequence[Clues], splits_moments: bool) -> dict[Clues, str]:
    """Give the meaning of each column, in their order. At most one has each of the main meanings.

    With `splits_moments`, a date that has the only time of day in it becomes two columns.
    One that was cut from a text always does.
    """
    meanings = {clues: clues.meaning for clues in columns}
    _find_ends(meanings)
    date = _main_moment(meanings, _DATES, has_time=bool(_main_moment(meanings, _TIMES)))
    _find_times_of_other_days(meanings, date)
    time = _main_moment(meanings, _TIMES)
    title = _title([clues for clues in columns if clues not in (date, time)])
    if date and meanings[date] in ("published", "updated"):
        if time and time.is_piece and time.caption and not time.stated_meaning:
            # A time such as that of "Sunset" does not go with the day of publishing.
            time = None
        if _has_dates_in_texts(columns):
            date = None
    for clues in columns:
        if meanings[clues] == "title" and clues.apparent_meaning and not clues.caption:
            meanings[clues] = clues.apparent_meaning
        elif meanings[clues] in MAIN:
            meanings[clues] = f"other {meanings[clues]}"
        if date and clues is not date and _says_the_same_days(clues, date):
            del meanings[clues]
    if title:
        _name_texts_beside(title, meanings)
    if title and date and (time or date.cells[0].part == "title"):
        _find_unnamed_place(title, meanings)
    for meaning, main in zip(MAIN, (title, date, time), strict=True):
        if main:
            meanings[main] = meaning
    if date and not time and (date.is_piece or (splits_moments and date.meaning == "date")):
        for part in as_date_and_time(date):
            meanings.pop(date, None)
            meanings[part] = part.type
    return meanings


def _find_ends(meanings: dict[Clues, str]) -> None:
    """A date or a time that follows another after a dash or "until" is its end."""
    seen = set()
    for clues, meaning in meanings.items():
        if meaning in ("date", "time"):
            after_dash = sum(bool(_UNTIL.search(text)) for text in clues.texts_before)
            is_called_so = any(f"end {meaning}" in meanings_of(name) for name in clues.column.markup_names[:1])
            follows_end = meaning == "time" and "end date" in seen and clues.is_piece
            if meaning in seen and (is_called_so or follows_end or after_dash >= MOST * len(clues.cells)):
                meanings[clues] = f"end {meaning}"
        seen.add(meanings[clues])


def _find_times_of_other_days(meanings: dict[Clues, str], date: Clues | None) -> None:
    """The time after "Posted 3 May" is not that of the row's own date."""
    for day, clock in pairwise(list(meanings)):
        is_other_day = date and day is not date and meanings[day] in _DATES and not _says_the_same_days(day, date)
        if is_other_day and meanings[clock] == "time" and _stands_just_before(day, clock):
            meanings[clock] = "other time" if meanings[day] == "date" else f"{meanings[day]} time"


def _stands_just_before(one: Clues, other: Clues) -> bool:
    cells = one.column.cells
    pairs = [(cells[row], cell) for row, cell in zip(other.rows, other.cells, strict=True) if row in cells]
    near = sum(first.part == second.part and 0 <= second.start - first.end <= _LONGEST_LINK for first, second in pairs)
    is_on_its_line = not any(text.endswith("\n") for text in other.texts_before)
    return is_on_its_line and near >= MOST * len(other.cells)


def _main_moment(meanings: dict[Clues, str], fitting: Sequence[str], has_time: bool = False) -> Clues | None:
    """Choose the first of those that can be read, that most rows have, and that are likeliest by their names."""

    def merit(clues: Clues) -> tuple[object, ...]:
        is_readable = clues.type != "text"
        is_own = bool(clues.column.own_field) and meanings[clues] == fitting[0]
        likelihood = -fitting.index(meanings[clues])
        fullness = round(clues.fullness * 2)
        is_named = clues.cells[0].part == "title", bool(clues.caption)
        # A source that writes a time for people has the day that goes with it, whatever the zone.
        suits_time = has_time and clues.type == "date"
        is_whole = not (clues.is_shared or clues.cells[0].further or "\n" in clues.texts[0])
        has_years = clues.mostly(has_year)
        return is_own, is_readable, bool(fullness), likelihood, fullness, is_whole, suits_time, is_named, has_years

    candidates = [clues for clues, meaning in meanings.items() if meaning in fitting]
    return max(candidates, key=merit, default=None)


def _says_the_same_days(clues: Clues, date: Clues) -> bool:
    """Tell whether a column only writes the date again, or a part of it, as on the leaf of a calendar."""
    is_unnamed = clues.meaning in ("date", "") and not clues.caption
    if not is_unnamed or clues.type not in ("date", "number"):
        return False
    cells = date.column.cells
    same = [_numbers(cell) <= _numbers(cells[row]) for row, cell in clues.column.cells.items() if row in cells]
    return bool(same) and all(same) and clues.mostly(_NUMBER.search)


def _numbers(cell: Cell) -> set[int]:
    """Give its numbers, a year without its century."""
    return {int(digits[-2:]) for digits in _NUMBER.findall(cell.whole_text)}


def _has_dates_in_texts(columns: Sequence[Clues]) -> bool:
    """Tell whether a feed's rows state days of their own, which the day of publishing must not pass for."""
    for clues in columns:
        if clues.type == "text" and clues.fullness >= MOST and clues.cells[0].part in ("title", "summary"):
            texts = clues.texts[:_JUDGED_FOR_DATES]
            found = (find_values(text[:_SEARCHED_LENGTH], clues.table.document.language) for text in texts)
            if all(any(value.type == "date" for value in values) for values in found):
                return not clues.table.document.list_path
    return False


def _title(columns: Sequence[Clues]) -> Clues | None:
    """Choose the text by which a person knows a row."""
    texts = [clues for clues in columns if clues.type == "text" and not type_meant_by(clues.meaning)]
    texts = [clues for clues in texts if clues.meaning not in _NO_TITLES]
    candidates = [clues for clues in texts if clues.is_words or clues.meaning == "title"]
    scores = {clues: _title_score(clues) + EACH_TEXT_BEFORE * place for place, clues in enumerate(candidates)}
    return max(scores, key=scores.__getitem__, default=None)


def _title_score(clues: Clues) -> float:
    score = FULLNESS * clues.fullness + VARIETY * clues.variety + LENGTH * min(1, clues.length / FULL_LENGTH)
    if clues.stated_meaning == "title":
        score += CALLED_A_TITLE
    elif clues.stated_meaning == "performer":
        score += CALLED_A_PERFORMER
    elif clues.stated_meaning:
        score += CALLED_OTHERWISE
    if clues.apparent_meaning and not clues.caption:
        score += LOOKS_OTHERWISE
    if clues.mostly(names_parties):
        score += NAMES_PARTIES
    if clues.heading_level:
        score += IN_A_HEADING + EACH_HEADING_LEVEL * clues.heading_level
    elif clues.is_in("b", "strong"):
        score += IN_BOLD
    if len(set(clues.addresses)) > MOST * len(clues.cells):
        score += LEADS_TO_OWN_PAGES
    if clues.length > LONG_TEXT:
        score += LONG
    if clues.column.is_list or _is_one_of_several(clues):
        score += ONE_OF_SEVERAL
    if clues.is_shared:
        score += SHARED
    if clues.column.is_spare:
        score += SPARE
    return score


def _is_one_of_several(clues: Clues) -> bool:
    """Tell one name of a line-up: further columns are marked up alike, and only some rows have them."""
    names = clues.column.markup_names
    alike = [column for column in clues.table.columns if column.markup_names == names and not column.heading]
    partial = [column for column in alike if len(column.cells) < len(clues.column.cells)]
    return clues.is_on_page and bool(names) and len(partial) >= SEVERAL


def _name_texts_beside(title: Clues, meanings: dict[Clues, str]) -> None:
    """A varied text that follows the title is its subtitle, and the number beside a court's case its docket."""
    if title.mostly(names_parties) and "docket" not in meanings.values():
        numbers = [clues for clues, meaning in meanings.items() if meaning == "number"]
        if len(numbers) == 1:
            meanings[numbers[0]] = "docket"
    columns = list(meanings)
    for clues in columns[columns.index(title) + 1 :][:1]:
        is_unnamed = meanings[clues] in ("", "other title") and not clues.caption
        if is_unnamed and clues.is_on_page and clues.is_words and clues.variety > RECURRING:
            meanings[clues] = "subtitle"


def _find_unnamed_place(title: Clues, meanings: dict[Clues, str]) -> None:
    """In a list of events, the only names that come back again and again are those of the halls."""
    if not set(meanings.values()).isdisjoint(PLACE_MEANINGS):
        return
    unnamed = [clues for clues, meaning in meanings.items() if meaning in ("", "other title") and not clues.caption]
    names = [clues for clues in unnamed if clues is not title and clues.is_words and clues.mostly(is_proper_name)]
    names = [clues for clues in names if clues.fullness > MOST and not clues.is_shared]
    # A title such as "date - act - hall" ends with the place, also on a tour that never comes back.
    first = title.cells[0]
    ending = [clues for clues in names if clues.cells[0].part == "title" and clues.cells[0].start > first.start]
    likely = [clues for clues in names if clues.variety <= RECURRING or clues in ending]
    if len(likely) == 1 and not (likely[0].is_on_page and name_in_markup(likely[0].markup_names)):
        meanings[likely[0]] = "location"
