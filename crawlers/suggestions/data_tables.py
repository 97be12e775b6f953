"""The lists in data as tables: those of JSON, XML and spreadsheets, and those that a page has for programs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from crawlers.data_fields import ValueKind, in_shown_order, value_kinds
from crawlers.field_meanings import meanings_of
from crawlers.formats import Document, Row
from crawlers.formats.data.lists import DataList, data_lists, in_list
from crawlers.formats.data.records import family_of
from crawlers.formats.data.roles import Role
from crawlers.formats.data.tables import Tables
from crawlers.suggestions.tables import Cell, Column, Table
from crawlers.values.context import DATE_TYPES

MOST_LISTS = 12
JUDGED_ROWS = 20
# A list of more items than this is no field, and a row has room for only so many marks.
MOST_ITEMS = 8
# As a number, an author or a category is only its id.
_NO_AMOUNTS = frozenset(("author", "category", "location", "organizer", "status", "image", "coordinates"))


def data_tables(document: Document) -> list[Table]:
    """Give the lists of a document of data, or those that a page has for programs, the likeliest first."""
    if document.list_path and document.tree is None:
        return [_table_of(document, "")]
    lists = sorted(lists_of_records(document), key=lambda one: one.path != document.list_path)
    tables = [_table_of(in_list(document, one.path), one.label) for one in lists]
    if document.page:
        tables.insert(0, _described_table(document))
    return [table for table in tables if table.row_count and not _has_only_headings(table)]


def lists_of_records(document: Document) -> Iterator[DataList]:
    """Yield the lists that are worth offering."""
    for found in data_lists(document)[:MOST_LISTS]:
        if found.count and (document.page is None or _has_records(found, document.language)):
            yield found


def _has_only_headings(table: Table) -> bool:
    """A sheet's only line is read as a record, also if it is "Event, Date, Venue"."""
    if table.row_count > 1 or not isinstance(table.document.tree, Tables):
        return False
    texts = list(table.document.rows[0].parts.values())
    headings = [text for text in texts if meanings_of(text) and not any(map(str.isdigit, text))]
    is_headed = any(meanings_of(column.heading) for column in table.columns)
    return not is_headed and 2 * len(headings) > len(texts)


def _described_table(document: Document) -> Table:
    """Give the records that a page describes in schema.org terms, which bring their own fields."""
    cells = _cells_by_name(document.rows, document.fields)
    columns = [Column(cells[name], is_whole=True, own_field=name) for name in document.fields]
    return Table(document, len(document.rows), columns, "Records that the page describes")


def _has_records(found: DataList, language: str | None) -> bool:
    """Most lists in a page's scripts are its menus and settings."""
    roles = {kind.role for kind in value_kinds(found.first_rows(JUDGED_ROWS), language)}
    has_words = not roles.isdisjoint((Role.TITLE, Role.TEXT))
    has_details = Role.MOMENT in roles or len(roles & {Role.LINK, Role.PROSE, Role.PICTURE, Role.NUMBER}) > 1
    return found.count > 1 and has_words and has_details


def _table_of(document: Document, label: str) -> Table:
    rows = document.rows
    kinds = in_shown_order(value_kinds(rows, document.language), rows)
    is_in_table = isinstance(document.tree, Tables)
    kinds = [kind for kind in kinds if kind.role not in (Role.TECHNICAL, Role.COPY)]
    if not is_in_table:
        # A record can have hundreds of values.
        kinds = [kind for kind in kinds if kind.is_useful or meanings_of(kind.label)]
    cells = _cells_by_name(rows, {kind.name for kind in kinds})
    # Data that gives its dates by themselves gives everything else so too. Other data may have them in its titles.
    is_whole = any(kind.type in DATE_TYPES for kind in kinds)
    columns = [_column(kind, cells[kind.name], is_whole, is_in_table) for kind in kinds]
    return Table(document, len(rows), sorted(columns, key=lambda column: column.is_spare), label)


def _cells_by_name(rows: Sequence[Row], names: Collection[str]) -> dict[str, dict[int, Cell]]:
    cells: dict[str, dict[int, Cell]] = defaultdict(dict)
    for number, row in enumerate(rows):
        for part, text in row.parts.items():
            name = family_of(part)
            if name not in names:
                continue
            cell = Cell(part, 0, len(text), text)
            own = cells[name]
            first = own.setdefault(number, cell)
            if first is not cell and len(first.further) < MOST_ITEMS:
                own[number] = replace(first, further=(*first.further, cell))
    return cells


def _column(kind: ValueKind, cells: dict[int, Cell], is_whole: bool, is_in_table: bool) -> Column:
    is_status = kind.role is Role.FLAG and meanings_of(kind.label) == ("status",)
    is_id = kind.type == "number" and not _NO_AMOUNTS.isdisjoint(meanings_of(kind.label))
    is_for_people = kind.is_useful and kind.role not in (Role.FLAG, Role.ID) and not is_id
    return Column(
        cells,
        heading=kind.field if kind.field in ("link", "image") else kind.label,
        markup_names=(kind.field,),
        is_address=kind.type == "link",
        is_list=kind.is_list,
        is_whole=is_whole or kind.field != "title",
        type="" if kind.type == "text" and kind.is_useful else kind.type,
        is_spare=not (is_for_people or is_status or is_in_table),
    )
