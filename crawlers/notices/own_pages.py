"""The badges that are kept with the cells of a record's own page, each with the cell of the date that it is about."""

import re
from collections.abc import Sequence
from dataclasses import replace

from crawlers.formats import Row
from crawlers.formats.document import REPEATED

# What a row's badge has in place of an item's cell, if it is about the whole record or about nothing in it.
ABOUT_ALL = ""
ABOUT_OTHER = "-"

# The part in which rules find the badges of an own page.
_BADGES = "badges"
_DAY_NUMBER = re.compile(r"(?<![\d:./-])\d{1,2}(?![\d:])")


def notices_about_record(cells: Row) -> tuple[str, ...]:
    """Give the badges that are about the whole record. That of a date is, if there is no other date."""
    notices = []
    for part, text in cells.badges:
        list_name = part.partition(REPEATED)[0]
        has_one_date = f"{list_name}{REPEATED}2" not in cells.parts and _is_one_date(cells.parts.get(part, ""))
        if part == ABOUT_ALL or (part != ABOUT_OTHER and has_one_date):
            notices.append(text)
    return tuple(notices)


def _is_one_date(text: str) -> bool:
    """One cell may list several, as in "3, 4 and 10 May"."""
    return len(_DAY_NUMBER.findall(text)) <= 1


def with_notices(row: Row, notices: Sequence[str]) -> Row:
    """Give a row as if it showed the badges of its own page itself."""
    if not notices:
        return row
    return replace(row, parts=row.parts | {_BADGES: "\n".join(notices)})
