"""The CSV and Excel exports, which have the same rows and keep cells from being taken for formulas."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time
from functools import cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote

from crawlers.errors import FieldmarkError
from crawlers.exports.records import Export, ExportedRecord, timestamp
from crawlers.exports.xml import legible
from crawlers.values.links import is_clickable

OWN_COLUMNS = ("_id", "_link", "_image", "_state", "_first_seen", "_last_seen", "_updated")
COLLECTION_COLUMNS = (
    "_status",
    "_sources",
    "_source_ids",
    "_source_links",
    "_disagreements",
    "_left_because",
    "_merged_into",
)

# Spreadsheets skip white space before a formula, and East Asian ones take the wide signs too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f]*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MOMENT = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)?T?((?P<clock>\d\d:\d\d(?P<seconds>:\d\d)?)(?P<offset>Z|[+-]\d\d:\d\d)?)?", re.ASCII
)

# Excel's limits.
RECORDS_ON_A_SHEET = 1_048_575
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767
MOST_DIGITS = 15
LONGEST_LINK = 2079
LINKS_ON_A_SHEET = 65_530
# Its days begin in 1900, which it takes for a leap year. Programs agree about them only from March on.
FIRST_DAY = "1900-03-01"

COLUMN_WIDTH = 25
CHUNK_BYTES = 65_536


class NumberCell(str):
    """A normal form that is one plain number."""


class DateCell(str):
    """The normal form of a date, a time or both."""


class ListCell(str):
    """Several items, each on a line of its own."""


class LinkCell(str):
    """An address that is safe to open from a spreadsheet."""


class CellTable(NamedTuple):
    header: list[str]
    rows: Iterable[list[str]]
    cursor: int | None = None


def _table_of(export: Export) -> CellTable:
    return CellTable(_header_row(export), _record_rows(export), export.cursor)


def _starts_like_a_formula(cell: str) -> bool:
    return not isinstance(cell, NumberCell) and _FORMULA.match(cell) is not None


def _header_row(export: Export) -> list[str]:
    row = list(export.columns)
    if export.group == "collection":
        row += COLLECTION_COLUMNS
    elif export.group:
        row.append("_crawler")
    return [*row, *OWN_COLUMNS, *export.last_columns]


def _record_rows(export: Export) -> Iterator[list[str]]:
    for record in export.records:
        cells = {name: _cell(type, text, value) for name, type, text, value in record.fields()}
        for name in record.many:
            if "\n" in cells.get(name, ""):
                cells[name] = ListCell(cells[name])
        row = [cells.get(name, "") for name in export.columns]
        if export.group == "collection":
            row += _collection_cells(record)
        elif export.group:
            row.append(record.crawler or "")
        row += [record.id, record.link or "", record.image or "", record.state]
        row += [DateCell(timestamp(moment)) for moment in (record.first_seen, record.last_seen, record.updated)]
        row += [cells.get(name, "") for name in export.last_columns]
        yield row


def _collection_cells(record: ExportedRecord) -> list[str]:
    """The three cells about its sources have a line for each, in the same order."""
    lists = [
        [source.crawler for source in record.sources],
        [source.id for source in record.sources],
        [source.link or "" for source in record.sources],
        [f"{other.field} ({other.crawler}): {other.value or other.text}" for other in record.disagreements],
    ]
    cells = [ListCell("\n".join(lines)) if any(lines) else "" for lines in lists]
    return [record.status or "", *cells, record.left_because or "", record.merged_into or ""]


def _cell(type: str, text: str, value: str | None) -> str:
    if value and type in ("number", "price") and _NUMBER.fullmatch(value):
        return NumberCell(value)
    if value and type in ("date", "time", "datetime"):
        return DateCell(value)
    # A cell can lead to one address only, and Excel has no links to telephone numbers.
    if value and type == "link" and is_clickable(value) and "\n" not in value and not value.lower().startswith("tel:"):
        return LinkCell(value)
    return value or text


class _LineEncoder:
    """A file for the csv module, whose `writerow` returns what `write` does."""

    def write(self, line: str) -> bytes:
        return line.encode(errors="replace")


def write_csv(export: Export) -> Iterator[bytes]:
    return table_as_csv(_table_of(export))


def table_as_csv(table: CellTable) -> Iterator[bytes]:
    # Without the mark, Excel reads the file in the system's own code page.
    yield codecs.BOM_UTF8
    writer = csv.writer(_LineEncoder())
    for row in chain([table.header], table.rows):
        yield writer.writerow(list(map(_without_formula, row)))


def _without_formula(cell: str) -> str:
    """A program that expects other delimiters ignores the quotes, and then each line of a list begins a row."""
    if isinstance(cell, ListCell):
        first, *others = cell.split("\n")
        items = [NumberCell(item) if _NUMBER.fullmatch(item) else item for item in others]
        return "\n".join(map(_without_formula, [first, *items]))
    if _starts_like_a_formula(cell):
        return f"'{cell}"
    return cell


def write_xlsx(export: Export) -> Iterator[bytes]:
    return table_as_xlsx(_table_of(export))


def table_as_xlsx(table: CellTable) -> Iterator[bytes]:
    # Outside the generator, so that the refusal comes before an answer has begun.
    if len(table.header) > MOST_COLUMNS:
        raise FieldmarkError(f"Excel takes at most {MOST_COLUMNS:,} columns, and there are more fields. Use CSV.")
    return _workbook_chunks(table)


def _workbook_chunks(table: CellTable) -> Iterator[bytes]:
    with TemporaryDirectory(prefix="fieldmark-") as folder:
        path = Path(folder) / "records.xlsx"
        _save_workbook(table, path)
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk


def _save_workbook(table: CellTable, path: Path) -> None:
    from xlsxwriter import Workbook

    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as book:
        if table.cursor is not None:
            book.set_custom_property("cursor", str(table.cursor))
        # The prefix keeps a cell from becoming a formula when someone edits it.
        quoted = book.add_format({"quote_prefix": True})
        # Excel shows line breaks only in cells that wrap.
        lines = book.add_format({"quote_prefix": True, "text_wrap": True})
        heading = book.add_format({"quote_prefix": True, "bold": True})
        shown_as = cache(lambda pattern: book.add_format({"num_format": pattern, "align": "left"}))
        sheet = _add_sheet(book, table.header, heading)
        for number, cells in enumerate(table.rows):
            if number and number % RECORDS_ON_A_SHEET == 0:
                sheet = _add_sheet(book, table.header, heading)
            for column, cell in enumerate(cells):
                row = number % RECORDS_ON_A_SHEET + 1
                if isinstance(cell, DateCell) and _write_moment(sheet, row, column, cell, shown_as):
                    continue
                style = quoted if _starts_like_a_formula(cell) else None
                if isinstance(cell, ListCell):
                    style = lines
                elif isinstance(cell, LinkCell) and _add_link(sheet, row, column, cell):
                    style = book.get_default_url_format()
                _write_cell(sheet, row, column, cell, style)


def _add_sheet(book: Any, header: list[str], style: Any) -> Any:
    earlier = len(book.worksheets())
    sheet = book.add_worksheet(f"Records {earlier + 1}" if earlier else "Records")
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(header) - 1, COLUMN_WIDTH)
    for column, name in enumerate(header):
        _write_cell(sheet, 0, column, name, style)
    return sheet


def _add_link(sheet: Any, row: int, column: int, address: str) -> bool:
    """Make a cell lead to an address, unless that would pass one of Excel's limits."""
    scheme, colon, rest = legible(address).partition(":")
    target = scheme.lower() + colon + quote(rest, safe="%:/?#[]@!$&'()*+,;=", errors="replace")
    if len(target) > LONGEST_LINK or sheet.hlink_count >= LINKS_ON_A_SHEET:
        return False
    sheet.write_url(row, column, target)
    return True


def _write_moment(sheet: Any, row: int, column: int, cell: str, shown_as: Callable[[str], Any]) -> bool:
    """Write a date or a time as such, unless it is a range or lies before Excel's first day.

    Excel has no time zones. So the cell holds the time on the source's clock, and its format shows any offset.
    """
    found = _MOMENT.fullmatch(cell)
    if found is None or (found["day"] or FIRST_DAY) < FIRST_DAY:
        return False
    try:
        moment = datetime.fromisoformat(cell) if found["day"] else time.fromisoformat(cell)
    except ValueError:
        return False
    patterns = []
    if found["day"]:
        patterns.append("yyyy-mm-dd")
    if found["clock"]:
        patterns.append("hh:mm:ss" if found["seconds"] else "hh:mm")
    if found["offset"]:
        patterns.append(f'"{found["offset"].replace("Z", "UTC")}"')
    sheet.write_datetime(row, column, moment.replace(tzinfo=None), shown_as(" ".join(patterns)))
    return True


def _write_cell(sheet: Any, row: int, column: int, cell: str, style: Any) -> None:
    if isinstance(cell, NumberCell) and sum(map(str.isdigit, cell)) <= MOST_DIGITS:
        sheet.write_number(row, column, float(cell))
        return
    text = _fitted(legible(cell))
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup and write it unescaped. In pieces it is escaped.
        arguments = [text[0], text[1], text[2:]]
        if style:
            arguments.append(style)
        sheet.write_rich_string(row, column, *arguments)
    elif text:
        sheet.write_string(row, column, text, style)


def _fitted(text: str) -> str:
    """Cut a text to what a cell can hold. Excel counts in UTF-16, where an emoji is two characters."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * LONGEST_CELL:
        return text
    return units[: 2 * (LONGEST_CELL - 1)].decode("utf-16-le", errors="ignore") + "…"
