"""Finds stored rows again in the pages that they were cut from, under a new layout."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from crawlers import Document, Extractor, FieldmarkError, Row
from crawlers.gathering.gatherer import detail_row
from crawlers.pages.described import described_key, described_parts
from crawlers.training import row_to_data
from crawlers.training.training_set import Place
from webapp.batching import Budget
from webapp.models import Capture, SourceRow
from webapp.models.records import record_of
from webapp.services.captures import captures
from webapp.services.runs.changes import Changes, fill

# A stored row is compared with at most this many of the new rows that lie within it.
MOST_OVERLAPPING = 100


class Recutter:
    """Parses the pages of a batch, each once, and then gives its rows their new cells."""

    def __init__(self, extractor: Extractor, recuts_details: bool, passed: QuerySet[SourceRow]) -> None:
        """`passed` has the rows that were cut anew before this recutter was made."""
        self._extractor = extractor
        self._recuts_details = recuts_details
        self._passed = passed
        # By capture and place: the stored row that has it, since two must not become one.
        self._owners: dict[int, dict[Place | None, int]] = {}
        # By stored row: what it is now, or None if it is left out, and the cells of its own page.
        self._rows: dict[int, Row | None] = {}
        self._details: dict[int, dict[str, Any] | None] = {}

    def parse_pages(self, to_recut: Sequence[SourceRow], batch: Sequence[SourceRow], budget: Budget | None) -> bool:
        """Parse the pages of `to_recut` and the own pages of `batch`. Return False if the budget ran out first."""
        by_capture = defaultdict(list)
        for stored in to_recut:
            if stored.capture_id and stored.pk not in self._rows:
                by_capture[stored.capture_id].append(stored)
        for capture_id, rows in by_capture.items():
            self._find_rows(capture_id, rows)
            if budget and budget.is_spent:
                return False
        for stored in batch:
            if self._recuts_details and stored.pk not in self._details:
                self._details[stored.pk] = self._cut_own_page(stored)
                if budget and budget.is_spent:
                    return False
        return True

    def take(self, stored: SourceRow, row: Row | None) -> None:
        """Note what a row is now, or that it is left out, where that is known without parsing its page."""
        self._rows[stored.pk] = row

    def recut(self, batch: Sequence[SourceRow], changes: Changes) -> set[int]:
        """Give the rows the cells that were found. Return the keys of those that the layout leaves out on purpose."""
        left_out = set()
        for stored in batch:
            before = stored.data, stored.detail, stored.detail_check
            row = self._rows.get(stored.pk)
            if row:
                fill(stored, row)
            elif stored.pk in self._rows:
                left_out.add(stored.pk)
            stored.detail = self._details.get(stored.pk, stored.detail)
            if self._extractor.detail is None:
                stored.detail = None
                stored.detail_check = None
            if (stored.data, stored.detail, stored.detail_check) != before:
                changes.touch(stored)
        self._rows.clear()
        self._details.clear()
        return left_out

    def _find_rows(self, capture_id: int, rows: Sequence[SourceRow]) -> None:
        document = _parse(capture_id)
        page = document and _CutPage(document, self._extractor)
        if capture_id not in self._owners:
            passed = self._passed.filter(capture=capture_id)
            self._owners[capture_id] = {stored.row.place: stored.pk for stored in passed}
        for stored in rows:
            self._rows[stored.pk] = stored.row
            if page:
                self._rows[stored.pk] = self._find_row(stored, page, self._owners[capture_id])
        if page and page.copies:
            self._prefer_chosen_copies(rows, self._owners[capture_id])

    def _prefer_chosen_copies(self, rows: Sequence[SourceRow], owners: dict[Place | None, int]) -> None:
        """Of two records that turn out to be one, keep the one that a person has left published, or has corrected."""
        alike = defaultdict(list)
        for stored in rows:
            record = record_of(stored)
            if record:
                alike[frozenset(record.text.items())].append((stored, record))
        for group in alike.values():
            kept = [(stored, record) for stored, record in group if self._rows[stored.pk]]
            if len(kept) != 1:
                continue
            # The first of equals wins.
            chosen, _ = max(kept + group, key=lambda pair: (not pair[1].withdrawn, bool(pair[1].corrections)))
            [(original, _)] = kept
            row = self._rows[original.pk]
            assert row
            self._rows[original.pk] = None
            self._rows[chosen.pk] = row
            owners[row.place] = chosen.pk

    def _find_row(self, stored: SourceRow, page: "_CutPage", owners: dict[Place | None, int]) -> Row | None:
        """Return None for a row that is left out on purpose. One that is merely not found stays as it is."""
        known = stored.row
        if self._extractor.has_finished_rows and described_parts(known):
            # A schema.org record takes the cells of the row that shows it.
            key = described_key(known)
            if key in page.described:
                return page.described[key]
            if key in map(described_key, page.rows_with_dismissed):
                return None
            return known
        if known.place is None:
            return known
        row = _overlapping(page.rows, known.place)
        if row and owners.setdefault(row.place, stored.pk) == stored.pk:
            return row
        if row or _overlapping(page.rows_with_dismissed, known.place) or _overlapping(page.copies, known.place):
            return None
        return known

    def _cut_own_page(self, stored: SourceRow) -> dict[str, Any] | None:
        # Cells of an expired page may not fit the new marks. Without any, the record keeps what the page gave.
        if not (self._extractor.detail and stored.detail_capture_id):
            return None
        document = _parse(stored.detail_capture_id)
        if document is None or document.page is None:
            return None
        return row_to_data(detail_row(document, self._extractor))


class _CutPage:
    """A page's rows under the new layout."""

    def __init__(self, document: Document, extractor: Extractor) -> None:
        self._document = document
        self._extractor = extractor
        in_rows = extractor.in_rows(document)
        self.rows = in_rows.rows
        self.copies = [Row({}, place=left_out.place) for left_out in in_rows.left_out if left_out.cause == "copy"]

    @cached_property
    def described(self) -> dict[str, Row]:
        return {described_key(row): row for row in self.rows}

    @cached_property
    def rows_with_dismissed(self) -> list[Row]:
        layout = self._extractor.layout
        if not (layout and layout.has_exclusions):
            return self.rows
        return replace(self._extractor, layout=layout.without_exclusions()).in_rows(self._document).rows


def _parse(capture_id: int) -> Document | None:
    """Return None for a capture that has just expired or cannot be read."""
    try:
        return captures.document_of(Capture.objects.get(pk=capture_id)).document
    except (Capture.DoesNotExist, FieldmarkError):
        return None


def _overlapping(rows: list[Row], place: Place) -> Row | None:
    """Return the row that covers most of a place. The rows are in the page's order."""
    start, end = place
    first = bisect_left(rows, start, key=lambda row: row.place[1] if row.place else 0)
    best = None
    best_overlap = 0
    for row in rows[first : first + MOST_OVERLAPPING]:
        if row.place is None or row.place[0] >= end:
            break
        overlap = min(row.place[1], end) - max(row.place[0], start)
        if overlap > best_overlap:
            best = row
            best_overlap = overlap
    return best
