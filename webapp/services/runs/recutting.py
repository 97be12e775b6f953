"""Finds stored rows again in the pages that they were cut from, under a new layout."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from crawlers import Document, Extractor, Row
from crawlers.gathering.gatherer import detail_row
from crawlers.pages.described import described_key, described_parts
from crawlers.training import row_to_data
from webapp.models import Capture, SourceRow
from webapp.services.captures import captures
from webapp.services.runs.changes import Changes, fill

KEPT_PAGES = 16


class Recutter:
    def __init__(self, extractor: Extractor) -> None:
        self._extractor = extractor
        self._rows_of = lru_cache(KEPT_PAGES)(self._cut)
        self._described_of = lru_cache(KEPT_PAGES)(self._described)
        self._taken: set[tuple[int, tuple[int, int] | None]] = set()

    def recut(self, batch: Sequence[SourceRow], changes: Changes) -> set[int]:
        """Updates the rows' cells. Returns where in the batch the rows are that the layout leaves out on purpose."""
        excluded = set()
        for number, stored in enumerate(batch):
            before = stored.data, stored.detail, stored.detail_check
            if (
                self._extractor.layout
                and self._extractor.has_finished_rows
                and stored.capture_id
                and described_parts(stored.row)
            ):
                if not self._rejoin(stored, stored.capture_id):
                    excluded.add(number)
            elif self._extractor.layout and stored.capture_id and (place := stored.row.place):
                rows, all_rows = self._rows_of(stored.capture_id)
                if (row := _overlapping(rows, place)) and (stored.capture_id, row.place) not in self._taken:
                    self._taken.add((stored.capture_id, row.place))
                    fill(stored, row)
                elif row or _overlapping(all_rows, place):
                    excluded.add(number)
            self._recut_detail(stored)
            if (stored.data, stored.detail, stored.detail_check) != before:
                changes.touch(stored)
        return excluded

    def _rejoin(self, stored: SourceRow, capture_id: int) -> bool:
        """Gives a schema.org record the cells of the row that shows it. False if that row is left out on purpose."""
        rows, all_rows = self._described_of(capture_id)
        key = described_key(stored.row)
        if key in rows:
            fill(stored, rows[key])
        return key in rows or key not in all_rows

    def _described(self, capture_id: int) -> tuple[dict[str, Row], set[str]]:
        rows, all_rows = self._rows_of(capture_id)
        return {described_key(row): row for row in rows}, set(map(described_key, all_rows))

    def _recut_detail(self, stored: SourceRow) -> None:
        if self._extractor.detail is None:
            stored.detail, stored.detail_check = None, None
        elif stored.detail_capture_id:
            stored.detail = row_to_data(detail_row(_document(stored.detail_capture_id), self._extractor))
        else:
            # Cells of an expired page may not fit the new marks. Without any, the record keeps what the page gave.
            stored.detail = None

    def _cut(self, capture_id: int) -> tuple[list[Row], list[Row]]:
        """The rows, and the rows as they would be if none had been dismissed."""
        document, layout = _document(capture_id), self._extractor.layout
        rows = self._extractor.in_rows(document).rows
        if not layout or not layout.has_exclusions:
            return rows, rows
        lenient = replace(self._extractor, layout=layout.without_exclusions())
        return rows, lenient.in_rows(document).rows


def _document(capture_id: int) -> Document:
    return captures.sheet_of(Capture.objects.get(pk=capture_id)).document


def _overlapping(rows: list[Row], place: tuple[int, int]) -> Row | None:
    def overlap(row: Row) -> int:
        return min(row.place[1], place[1]) - max(row.place[0], place[0]) if row.place else 0

    index = bisect_left(rows, place[0], key=lambda row: row.place[1] if row.place else 0)
    best = max(
        takewhile(lambda row: bool(row.place and row.place[0] < place[1]), rows[index : index + 100]),
        key=overlap,
        default=None,
    )
    return best if best and overlap(best) > 0 else None
