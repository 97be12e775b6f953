"""What the marking screen shows of a stored page. Every place is one in the page's text."""

from typing import Any

from crawlers import Extractor, Row
from crawlers.formats import Document, find_advertised_feeds
from crawlers.formats.document import WHOLE
from crawlers.pages import next_link
from crawlers.pages.likeliest import likeliest_list
from crawlers.patterns import suggest
from crawlers.patterns.marks import Mark
from crawlers.training import Snapshot, TrainingSet
from webapp.services.marking import assets
from webapp.services.marking.shown_rows import ShownRow, add_offers, count_filled, show_marks, show_result

MOST_OUTLINED = 500
NOT_DESCRIBED = "A row that you marked is none of the records that the page describes. Mark its title too."


def sample(training_set: TrainingSet, number: int) -> dict[str, Any]:
    copy = training_set.snapshots[number]
    return {
        "copy": number,
        "is_detail": copy.is_detail,
        "text": copy.page.text,
        "view": assets.page_view(copy.page, copy.url),
    }


def state(training_set: TrainingSet, number: int, extractor: Extractor | None) -> dict[str, Any]:
    """`extractor` is the one for this kind of page, if there is one yet."""
    copy, part = training_set.snapshots[number], str(number)
    shown: dict[str, Any] = {}
    rows: list[ShownRow] = []
    if extractor and extractor.layout:
        rows, shown = _found_rows(copy.document, extractor, part)
    elif extractor and copy.document.rows:
        shown = _described_rows(copy.document, extractor)
    for key, marks in training_set.page_marks.items():
        if marks[0].part == part:
            row = _row_at(rows, marks[-1])
            if row.state == "open" and extractor and extractor.has_finished_rows:
                shown["problem"] = NOT_DESCRIBED
            show_marks(row, marks, training_set.marked_fields.intersection(training_set.page_unknown.get(key, ())))
    for mark in training_set.dismissed:
        if mark.part == part:
            row = _row_at(rows, mark)
            row.state, row.guesses = "dismissed", []
    outline = [] if rows or copy.is_detail else [(row.start, row.end) for row in likeliest_list(copy.page)]
    if outline or (copy.is_detail and not rows):
        rows = [ShownRow(place=outline[0] if outline else (0, len(copy.page.text)))]
    following = _row_to_mark(copy, rows) if not outline else 0
    _add_offers(
        training_set,
        copy,
        part,
        [row for n, row in enumerate(rows) if row.state in ("marked", "open") or n == following],
    )
    return shown | {
        "rows": rows,
        "next": following,
        "outline": outline[:MOST_OUTLINED],
        "paging": _paging(training_set, copy),
    }


def feeds_of(copy: Snapshot) -> list[Any]:
    return [] if copy.is_detail else find_advertised_feeds(copy.page)


def _found_rows(document: Document, extractor: Extractor, part: str) -> tuple[list[ShownRow], dict[str, Any]]:
    assert document.page
    assert extractor.layout
    result = extractor.extract(document)
    rows = [ShownRow(state="dismissed", place=row.place, link=row.link) for row in result.rows]
    shown = show_result(rows, result, extractor)
    found = {(one.element.start, one.element.end): one for one in extractor.layout.find(document.page)}
    for row in rows:
        if row.place:
            row.guesses = found[row.place].on_page(row.guesses, part)
    # A record that the page describes need not be among the rows that it shows.
    shown["unplaced"] = [row for row in rows if row.place is None]
    return [row for row in rows if row.place], shown


def _described_rows(document: Document, extractor: Extractor) -> dict[str, Any]:
    """The records that the page describes in schema.org terms, which need no marks."""
    result = extractor.extract(document)
    return {
        "columns": list(extractor.types),
        "described": [{"text": record.text, "values": record.values} for record in result.records],
        "filled": count_filled(result, extractor),
    }


def _row_at(rows: list[ShownRow], mark: Mark) -> ShownRow:
    row = next((row for row in rows if row.place and row.place[0] < mark.end and mark.start < row.place[1]), None)
    if row is None:
        rows.append(row := ShownRow(place=(mark.start, mark.end)))
    return row


def _row_to_mark(copy: Snapshot, rows: list[ShownRow]) -> int | None:
    """A row that was not read, else one whose neighbours have a field or a line that no marked row has."""
    texts = [Row({WHOLE: copy.page.text[slice(*row.place or (0, 0))]}) for row in rows]
    looks = [
        (str(text.parts[WHOLE].count("\n")), *sorted(mark.field for mark in row.guesses))
        for row, text in zip(rows, texts, strict=True)
    ]
    held = {number: row.cause for number, row in enumerate(rows) if row.state == "held" and row.cause != "value"}
    answered = [number for number, row in enumerate(rows) if row.state in ("marked", "dismissed")]
    return suggest.row_to_mark(texts, looks, answered, held) if answered or held else None


def _add_offers(training_set: TrainingSet, copy: Snapshot, part: str, rows: list[ShownRow]) -> None:
    for row in rows:
        start, end = row.place or (0, 0)
        text = Row({"summary": copy.page.text[start:end]})
        marks = suggest.propose_marks(
            text, suggest.recurring_labels([text]), training_set.language or copy.document.language
        )
        add_offers(row, [Mark(mark.field, part, start + mark.start, start + mark.end) for mark in marks])


def _paging(training_set: TrainingSet, copy: Snapshot) -> dict[str, Any] | None:
    if copy.is_detail:
        return None
    if training_set.next_link:
        return {"is_on": True, "text": training_set.next_link.text, "pages": training_set.next_link.most_pages}
    anchor = next_link.propose(copy.page, copy.url)
    address = next((address for found, address in next_link.links(copy.page, copy.url) if found is anchor), None)
    return {"is_on": False, "text": copy.page.text_of(anchor) if anchor else "", "address": address}
