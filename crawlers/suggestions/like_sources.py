"""Suggests marks from the patterns of a crawler whose source is laid out alike.

What those patterns read becomes a table, of which a few rows are marked as those of any other. The new crawler thus
learns from its own source, and nothing ties it to the other.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.field_names import is_removed
from crawlers.formats import Document, Page
from crawlers.formats.data.lists import in_list
from crawlers.formats.page import elements_with_text
from crawlers.pages.layout import Layout
from crawlers.pages.lists import ListRule, Siblings
from crawlers.pages.markup import path_to, without_states
from crawlers.pages.next_link import NextLink
from crawlers.patterns.marks import MOST_CONFIRMED_ITEMS
from crawlers.rules.kinds import FindStatus
from crawlers.suggestions.examples import mark_rows
from crawlers.suggestions.likeness import COMPARED_ROWS, SourceReading, is_alike, is_same_host
from crawlers.suggestions.naming.fields import choose_fields
from crawlers.suggestions.neighbours import mark_wanted
from crawlers.suggestions.tables import Cell, Column, Field, FieldNames, Table
from crawlers.training import SAMPLE_ROWS, TrainingExample, TrainingSet, list_extractor_of

# Each row that is marked as not a record costs a learning.
MOST_DISMISSED = 3


def marks_like(
    extractor: Extractor, load_marks: Callable[[], TrainingSet], document: Document, wanted: Mapping[str, str]
) -> TrainingSet | None:
    """Mark the document as a crawler's source is marked, if it is laid out alike.

    If any fields are `wanted`, it has no others. The crawler's training set is asked for only if its patterns read
    something here.
    """
    with suppress(FieldmarkError):
        document = in_list(document, extractor.list_path)
        if bool(extractor.layout) != bool(document.page):
            return None
        extractor = _for_list(extractor)
        moved = replace(extractor, settled={}, language=None)
        if extractor.layout and document.page:
            moved = replace(moved, layout=_moved_onto(document.page, extractor.layout))
        reading = _read(moved, document, COMPARED_ROWS)
        if not reading.records:
            return None
        known = load_marks()
        if not is_alike(_read(extractor, known.document, COMPARED_ROWS), reading):
            return None
        if not document.page:
            reading = _read(moved, document, SAMPLE_ROWS)
        return _mark(reading, known, wanted)
    return None


def _mark(reading: SourceReading, known: TrainingSet, wanted: Mapping[str, str]) -> TrainingSet | None:
    fields = _fields_read(reading)
    table = Table(reading.document, len(reading.result.rows), [field.column for field in fields if field.column.cells])
    if wanted:
        training_set = mark_wanted(table, _only_wanted(table, fields, wanted), fields)
    else:
        training_set = mark_rows(table, fields)
    if training_set is None:
        return None
    if not wanted:
        training_set = replace(training_set, rules=reading.extractor.rules)
    return _with_settings(_without_dismissed(training_set, reading), known, reading.document)


def _for_list(extractor: Extractor) -> Extractor:
    """Leave out all that comes after a list's rows are cut. Rules about values are of one source only."""
    rules = tuple(rule for rule in extractor.rules if isinstance(rule, FindStatus))
    cut = extractor.patterns.fields
    removed = {slot.field: model.profile.type for slot, model in cut.items() if is_removed(slot.field)}
    return replace(extractor, types=extractor.types | removed, detail=None, for_each=None, rules=rules)


def _read(extractor: Extractor, document: Document, most_rows: int) -> SourceReading:
    """Read a page whole, and of other sources the first rows."""
    if document.page:
        return SourceReading(extractor, document)
    rows = document.rows[:most_rows]
    if extractor.attributes:
        rows = [with_attribute_values(row) for row in rows]
    return SourceReading(extractor, replace(document, rows=rows))


def _moved_onto(page: Page, layout: Layout) -> Layout:
    """Find the list by its own classes where all around it differs, as it does for one plug-in under two themes."""
    rule = next(iter(layout.lists), None)
    if not isinstance(rule, Siblings) or any(rule.rows(page)):
        return layout
    row_classes = without_states(rule.first.classes)
    box_classes = without_states(rule.path[-1].classes)
    votes = Counter(
        element.parent
        for element in page.derive(elements_with_text)
        if element.parent and element.tag == rule.first.tag
        if row_classes & element.classes or (not row_classes and box_classes & element.parent.classes)
    )
    if not votes:
        return layout
    [(container, _)] = votes.most_common(1)
    old = rule.path
    new = path_to(container)
    while old and new and old[-1].kind == new[-1].kind:
        old = old[:-1]
        new = new[:-1]

    def moved(other: ListRule) -> ListRule:
        if other.path[: len(old)] != old:
            return other
        return replace(other, path=new + other.path[len(old) :])

    headings = {
        part: tuple(replace(cell, items=moved(cell.items)) for cell in cells) for part, cells in layout.headings.items()
    }
    return replace(layout, lists=tuple(map(moved, layout.lists)), headings=headings)


def _fields_read(reading: SourceReading) -> list[Field]:
    """Give the crawler's fields in its order, each with the places where it stands in this source."""
    extractor = reading.extractor
    marks = {record.row: list(record.marks) for record in reading.records}
    if extractor.layout and reading.document.page:
        marks = extractor.marks_on_page(reading.document.page, extractor.layout.find(reading.document.page), marks)
    cells: dict[str, dict[int, Cell]] = defaultdict(dict)
    for record in reading.records:
        for name, text in record.text.items():
            pieces = [Cell(mark.part, mark.start, mark.end, "") for mark in marks[record.row] if mark.field == name]
            if pieces:
                cells[name][record.row] = replace(pieces[0], text=text, further=tuple(pieces[1:MOST_CONFIRMED_ITEMS]))

    fields = []
    for name, type in extractor.types.items():
        if name in cells:
            fields.append(Field(name, type, Column(cells[name], heading=name, is_list=name in extractor.many)))
        elif name in extractor.own_fields and not extractor.takes_status_and_offsets:
            fields.append(Field(name, type, Column({}, own_field=name)))
    return fields


def _only_wanted(table: Table, fields: list[Field], wanted: Mapping[str, str]) -> list[Field]:
    """Keep the fields of those names. Others may fill what is left, as a "hall" does the "location"."""
    by_name = {field.name.casefold(): field for field in fields}
    chosen = {name: by_name.pop(name.casefold()) for name in wanted if name.casefold() in by_name}
    unfilled = {name: type for name, type in wanted.items() if name not in chosen}
    if unfilled:
        taken = [field.column for field in chosen.values()]
        for field in choose_fields(table, FieldNames(wanted=dict(wanted))):
            if field.name in unfilled and field.column not in taken:
                chosen[field.name] = field
    return [replace(chosen[name], name=name) for name in wanted if name in chosen]


def _without_dismissed(training_set: TrainingSet, reading: SourceReading) -> TrainingSet:
    """Mark as no records the rows that are like those which the crawler was told to leave out."""
    dismissed = [left for left in reading.result.left_out if left.cause == "dismissed" and left.place]
    if not dismissed:
        return training_set
    for _ in range(MOST_DISMISSED):
        places = {row.place for row in list_extractor_of(training_set, "UTC").in_rows(training_set.document).rows}
        place = next((left.place for left in dismissed if left.place in places), None)
        if not (place and training_set.list_snapshot):
            break
        training_set = training_set.with_example(TrainingExample(training_set.list_snapshot, place=place))
    return training_set


def _with_settings(training_set: TrainingSet, known: TrainingSet, document: Document) -> TrainingSet:
    """Take over how lists and further pages are read."""
    names = training_set.marked_fields
    training_set = replace(training_set, next_link=_next_link(known, document))
    if known.record_for_each in names:
        training_set = replace(training_set, record_for_each=known.record_for_each)
    if known.keeps_own_fields is False:
        training_set = replace(training_set, keeps_own_fields=False)
    # Another site may write 03/04 for another day.
    if not is_same_host(known.document, document):
        return training_set
    answers = {name: answer for name, answer in known.answers.items() if name in names}
    return replace(training_set, answers=answers, language=known.language)


def _next_link(known: TrainingSet, document: Document) -> NextLink | None:
    if known.next_link is None or document.page is None:
        return known.next_link
    link = known.next_link.find(document.page, document.url, 1)
    if link is None:
        return None
    return NextLink.like(document.page, link.anchor, known.next_link.most_pages)
