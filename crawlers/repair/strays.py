"""What was no record before a redesign is none after it."""

from dataclasses import replace
from itertools import pairwise

from crawlers.extractor import Result
from crawlers.facts import Haystack
from crawlers.formats import Document, Row
from crawlers.formats.document import WHOLE
from crawlers.identity.pairing import pair_rows
from crawlers.patterns.marks import Mark
from crawlers.training import TrainingSet, list_extractor_of

MOST_DISMISSED = 12
# A new show can have the date of one known show and the title of another.
MOST_GROWTH = 1.2


def without_strays(
    training_set: TrainingSet, document: Document, before: Document, result: Result
) -> TrainingSet | None:
    """`result` is what was read from `before`. None if there are too many of them to dismiss."""
    counted = result.counted
    kept = [row for number, row in enumerate(result.rows) if number in counted]
    if before.page and document.page:
        return _on_page(training_set, document, before.page.text, kept)
    matches = pair_rows(document.rows, result.rows, document.fetched_at, document.language)
    for row, match in zip(document.rows, matches, strict=True):
        if match is not None and match not in counted:
            training_set = training_set.with_marked_row(row, ())
    return training_set


def _on_page(training_set: TrainingSet, document: Document, old_text: str, old_rows: list[Row]) -> TrainingSet | None:
    places = [(0, 0), *(row.place for row in old_rows if row.place), (len(old_text), 0)]
    outside = Haystack("\n".join(old_text[end:start] for (_, end), (start, _) in pairwise(places)))
    inside = Haystack("\n".join(text for row in old_rows for text in row.parts.values()))
    for _ in range(MOST_DISMISSED):
        result = list_extractor_of(training_set, "UTC").extract(document)
        said = {record.row: list(record.text.values()) for record in result.records}
        said |= {held.row: result.rows[held.row].parts[WHOLE].split("\n") for held in result.held}
        strays = (
            result.rows[row].place
            for row, texts in said.items()
            if all(map(outside.has, texts)) and not all(map(inside.has, texts))
        )
        if (place := next(strays, None)) is None:
            # More rows out of the same text than before means that parts of a row now pass for rows.
            from_old_rows = sum(all(map(inside.has, texts)) for texts in said.values())
            return training_set if from_old_rows <= MOST_GROWTH * len(old_rows) + 1 else None
        training_set = replace(
            training_set, dismissed=(*training_set.dismissed, Mark("", str(training_set.list_copy), *place))
        )
    return None
