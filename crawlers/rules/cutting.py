"""Cuts rows that have a notice in their text, which no marked row had, as if it were not there."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from crawlers.formats import Row
from crawlers.formats.document import WHOLE
from crawlers.notices.finding import Notice, find_notices, mentions_status, status_of_notice, without_notices
from crawlers.patterns.checks import missing_field
from crawlers.patterns.cutting import Cut
from crawlers.patterns.marks import Mark

# A notice may stand in place of a value of these types, as "Sold out" does for a price.
_REPLACED_TYPES = ("price", "number", "time")

CutRows = Callable[[Sequence[Row]], dict[int, Cut]]


def cut_around_notices(
    rows: Sequence[Row], cut_all: CutRows, is_marked: Callable[[Row], bool], types: Mapping[str, str]
) -> dict[int, Cut]:
    """Give the cuts by row number. Their marks count in the rows as they are."""
    notices = {number: _notices_by_part(row) for number, row in enumerate(rows) if not is_marked(row)}
    numbers = [number for number, by_part in notices.items() if by_part]
    cuts = cut_all([*rows, *(_without(rows[number], notices[number]) for number in numbers)])
    replaceable = [missing_field(name) for name, type in types.items() if type in _REPLACED_TYPES]
    for extra, number in enumerate(numbers, len(rows)):
        cleaned = cuts.pop(extra, None)
        if number not in cuts or cleaned is None:
            continue
        if not cleaned.doubt and not cuts[number].doubt:
            # A notice that is a field of its own stays one, and so does a play that is called "Cancelled".
            is_better = _fields_of(cleaned) >= _fields_of(cuts[number])
        else:
            is_better = bool(cuts[number].doubt and cleaned.marks) and cleaned.doubt in (None, *replaceable)
        if is_better:
            cuts[number] = Cut(tuple(_in_whole_text(mark, notices[number]) for mark in cleaned.marks))
    return cuts


def _notices_by_part(row: Row) -> dict[str, list[Notice]]:
    by_part = {}
    for part, text in row.parts.items():
        if (row.place and part == WHOLE) or not mentions_status(text):
            continue
        status = row.place and status_of_notice(text)
        notices = [Notice(status, 0, len(text))] if status else find_notices(text)
        if notices:
            by_part[part] = notices
    return by_part


def _without(row: Row, notices: Mapping[str, list[Notice]]) -> Row:
    parts = {part: without_notices(text, notices.get(part, [])) for part, text in row.parts.items()}
    # They count in the text as it was.
    changes = {part: found for part, found in row.changes.items() if part not in notices}
    return replace(row, parts={part: text for part, text in parts.items() if text}, changes=changes)


def _fields_of(cut: Cut) -> set[str]:
    return {mark.field for mark in cut.marks}


def _in_whole_text(mark: Mark, notices: Mapping[str, list[Notice]]) -> Mark:
    start = mark.start
    end = mark.end
    for notice in notices.get(mark.part, []):
        length = notice.end - notice.start
        if notice.start <= start:
            start += length
        if notice.start < end:
            end += length
    return replace(mark, start=start, end=end)
