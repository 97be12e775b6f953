"""The badges that are kept with the cells of a record's own page, each with the cell of the date that it is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from crawlers.formats import Row
from crawlers.formats.document import REPEATED

# The part that has them, one a line.
BADGES = "badges"
_DAY_NUMBER = re.compile(r"(?<![\d:./-])\d{1,2}(?![\d:])")
_AFTER_PART = "\x1f"


def badges_as_text(badges: Iterable[tuple[str, str]]) -> str:
    return "\n".join(part + _AFTER_PART + text for part, text in badges)


def badges_of(cells: Row) -> list[tuple[str, str]]:
    """Give each badge's cell, which is blank if it is about the whole record, and its text."""
    lines = [line.partition(_AFTER_PART) for line in cells.parts.get(BADGES, "").split("\n") if line]
    return [(part, text) for part, _, text in lines]


def notices_about_record(cells: Row) -> tuple[str, ...]:
    """Give the badges that are about the whole record. That of a date is, if there is no other date."""
    notices = []
    for part, text in badges_of(cells):
        list_name = part.partition(REPEATED)[0]
        has_one_date = f"{list_name}{REPEATED}2" not in cells.parts and _is_one_date(cells.parts.get(part, ""))
        if not part or has_one_date:
            notices.append(text)
    return tuple(notices)


def _is_one_date(text: str) -> bool:
    """One cell may list several, as in "3, 4 and 10 May"."""
    return len(_DAY_NUMBER.findall(text)) <= 1


def with_notices(row: Row, notices: Sequence[str]) -> Row:
    """Give a row as if it showed the badges of its own page itself."""
    if not notices:
        return row
    return replace(row, parts=row.parts | {BADGES: "\n".join(notices)})
