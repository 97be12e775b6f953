"""The reader of spreadsheets: Excel's xlsx, xlsb and xls, and OpenDocument's ods.

The library lays each sheet out in full, with a copy of a text for each cell that shares it. A tiny file can so take
gigabytes, and the cells are therefore read in a process of their own.
"""

import re
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile, ZipFile

from lxml import etree

from crawlers.formats import limits
from crawlers.formats.data.lists import data_document
from crawlers.formats.data.tables import Sheet, Tables, tables_on
from crawlers.formats.data.trees import Decimals
from crawlers.formats.document import Document, UnreadableDocument
from crawlers.formats.raw import RawDocument

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_UNPACKED_BYTES = 300_000_000
MAX_MEMORY = 1_000_000_000
MAX_SECONDS = 60

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PART = re.compile(rb"xl/workbook\.|xl/worksheets/|opendocument\.spreadsheet")
_WORKBOOK_STREAMS = [f"{name}\0".encode("utf-16-le") for name in ("Workbook", "Book", "EncryptedPackage")]
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_LINK = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}a"
_ODS_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_HALF_A_SECOND = timedelta(milliseconds=500)

_DAMAGED = "The spreadsheet is damaged or cut off: try again later, or tell the site's owner."
_LOCKED = "The spreadsheet is locked with a password: ask its owner for one without."
_TOO_MANY_CELLS = f"more than {limits.MAX_NODES:,} cells, counting the empty ones between the others"


class _Area(NamedTuple):
    """Cells that are merged, or that link to an address. Rows and columns count from 0."""

    top: int
    column: int
    bottom: int
    address: str = ""


def is_workbook(data: bytes) -> bool:
    if data.startswith(_ZIP):
        return _WORKBOOK_PART.search(data) is not None
    return data.startswith(_COMPOUND_FILE) and any(name in data for name in _WORKBOOK_STREAMS)


def read_workbook(raw: RawDocument) -> Document | None:
    if not is_workbook(raw.data):
        return None
    return workbook_document(sheets_of(raw.data), raw)


def workbook_document(sheets: list[Sheet], raw: RawDocument) -> Document:
    tables = [table for sheet in sheets for table in tables_on(sheet)]
    if not tables:
        raise UnreadableDocument("The spreadsheet is empty: check the address, or try again later.")
    return data_document(Tables(tables), raw)


def sheets_of(data: bytes) -> list[Sheet]:
    """Give the cells of each sheet that is not hidden, as text."""
    from crawlers.process_pool import SingleProcessPool  # Slow to load, and seldom needed.

    if data.startswith(_ZIP):
        _check_unpacked_size(data)
    pool = SingleProcessPool()
    try:
        return pool.submit(_read_within_limits, data).result()
    except BrokenExecutor:
        raise limits.data_past_limit("sheets that take too much memory or time to open") from None
    finally:
        pool.kill()


def _check_unpacked_size(data: bytes) -> None:
    try:
        with ZipFile(BytesIO(data)) as package:
            size = sum(entry.file_size for entry in package.infolist())
    except (BadZipFile, ValueError, NotImplementedError):
        raise UnreadableDocument(_DAMAGED) from None
    if size > MAX_UNPACKED_BYTES:
        raise limits.data_past_limit(f"more than {MAX_UNPACKED_BYTES // 1_000_000} MB when unpacked")


def _read_within_limits(data: bytes) -> list[Sheet]:
    from python_calamine import PasswordError

    from crawlers.process_pool import ending_past_limits

    with ending_past_limits(MAX_SECONDS, MAX_MEMORY):
        try:
            return list(_visible_sheets(data))
        except UnreadableDocument:
            raise
        except BaseException as error:
            # A panic of the library is no `Exception`.
            if "limit exceeded" in str(error):
                raise limits.data_past_limit(_TOO_MANY_CELLS) from None
            is_locked = isinstance(error, PasswordError) or _WORKBOOK_STREAMS[-1] in data
            raise UnreadableDocument(_LOCKED if is_locked else _DAMAGED) from None


def _visible_sheets(data: bytes) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    cells = limits.Allowance(limits.MAX_NODES, limits.data_past_limit(_TOO_MANY_CELLS))
    text = limits.Allowance(limits.MAX_RECORD_TEXT, limits.data_past_limit("too much text in its cells"))
    workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    parts = ZipFile(BytesIO(data)).namelist() if data.startswith(_ZIP) else []
    is_ods = "content.xml" in parts
    has_links = "xl/workbook.xml" in parts
    ods_areas = _ods_areas(data) if is_ods else {}
    for index, about in enumerate(workbook.sheets_metadata):
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        opened = workbook.get_sheet_by_index(index, load_merged_cells=not is_ods, load_hyperlinks=has_links)
        if opened.end is None:
            continue
        cells.spend((opened.end[0] + 1) * (opened.end[1] + 1))
        sheet = Sheet(about.name, [list(map(_text, row)) for row in opened.to_python(skip_empty_area=False)], {})
        areas = ods_areas.get(about.name, []) if is_ods else _areas(opened, has_links)
        for area in areas:
            _apply(area, sheet, cells)
        text.spend(sum(len(cell) for row in sheet.grid for cell in row) + sum(map(len, sheet.links.values())))
        yield sheet


def _areas(sheet: "CalamineSheet", has_links: bool) -> Iterator[_Area]:
    links = sheet.hyperlinks if has_links else []
    for link in links:
        (top, column), (bottom, _) = link.range
        if link.target:
            yield _Area(top, column, bottom, f"{link.target}#{link.location}" if link.location else link.target)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        yield _Area(top, column, bottom)


def _ods_areas(data: bytes) -> dict[str, list[_Area]]:
    """Find each sheet's links and merged cells, which the library does not give for this format."""
    areas: dict[str, list[_Area]] = {}
    tags = (f"{_ODS_TABLE}table", f"{_ODS_TABLE}table-row")
    found: list[_Area] = []
    top = 0
    with ZipFile(BytesIO(data)).open("content.xml") as content:
        for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
            if element.tag == tags[0]:
                areas[element.get(f"{_ODS_TABLE}name", "")] = found
                found = []
                top = 0
                continue
            column = 0
            for cell in element:
                link = cell.find(f".//{_ODS_LINK}")
                if link is not None:
                    found.append(_Area(top, column, top, link.get(_ODS_ADDRESS, "")))
                height = int(cell.get(f"{_ODS_TABLE}number-rows-spanned", 1))
                if height > 1:
                    found.append(_Area(top, column, top + height - 1))
                column += int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1))
            top += int(element.get(f"{_ODS_TABLE}number-rows-repeated", 1))
            element.clear()
    return areas


def _apply(area: _Area, sheet: Sheet, allowance: limits.Allowance) -> None:
    """Give a merged cell's value, or a link, to each row that it reaches into."""
    grid = sheet.grid
    rows = range(area.top, min(area.bottom + 1, len(grid)))
    if not rows or area.column >= len(grid[0]):
        return
    allowance.spend(len(rows) - 1)
    address = area.address or sheet.links.get((area.top, area.column))
    for row in rows:
        if address:
            sheet.links[row, area.column] = address
        # A row that has nothing else is only the lower half of a tall one.
        if not area.address and any(grid[row]):
            grid[row][area.column] = grid[area.top][area.column]


def _text(value: object) -> str:
    """Write a cell as a program would, whatever its sheet's language and format."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # Spreadsheets show 15 digits, and so hide that 0.1 + 0.2 is not 0.3.
        return Decimals(format(Decimal(f"{value:.15g}"), "f"))
    if isinstance(value, datetime):
        return (value + _HALF_A_SECOND).isoformat(" ", "seconds").removesuffix(":00")
    if isinstance(value, time):
        return _text(datetime.combine(date.min, value)).partition(" ")[2]
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    return str(value)
