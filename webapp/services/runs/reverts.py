"""A source that takes back the edit which made a row "not a record" gets its record back."""

from dataclasses import replace

from crawlers import Extractor, Held, Record, Result
from crawlers.facts import Facts
from crawlers.patterns.checks import LIKE_DISMISSED
from crawlers.patterns.marks import texts_by_field
from webapp.services.runs.changes import record_of
from webapp.services.runs.matching import Matching, Pair


def released(extractor: Extractor, matching: Matching, result: Result) -> Result:
    """Such a row is much like the one that was dismissed, and would be held for that alone."""
    back = {
        held.row: record
        for held in result.held
        if held.cause == LIKE_DISMISSED.cause and (record := _as_before(extractor, matching.pairs[held.row], held))
    }
    if not back:
        return result
    records = sorted([*result.records, *back.values()], key=lambda record: record.row)
    return replace(result, records=records, held=[held for held in result.held if held.row not in back])


def _as_before(extractor: Extractor, pair: Pair, held: Held) -> Record | None:
    if not (pair.stored and (record := record_of(pair.stored)) and record.withdrawn):
        return None
    known, dismissed = Facts(record.text, record.values).only(extractor.types), pair.stored.row
    # If the dismissed text gave this record too, it was the record that the person refused, and not an edit.
    if held.text != known.text or texts_by_field(dismissed, extractor.cutter.guess(dismissed).marks) == known.text:
        return None
    return Record(held.row, held.text, held.text | dict(known.values), pair.row.link, pair.row.image, held.marks)
