"""Records in the formats that other programs read. Each writer streams, so memory does not grow with the records."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from crawlers.errors import FieldmarkError
from crawlers.exports.ics import write_ics
from crawlers.exports.json import write_json
from crawlers.exports.records import Export, ExportedRecord, export_of
from crawlers.exports.tables import write_csv, write_xlsx
from crawlers.exports.xml import write_rss, write_xml

__all__ = ["FORMATS", "Export", "ExportFormat", "ExportedRecord", "export_of", "format_named"]


@dataclass(frozen=True, slots=True)
class ExportFormat:
    """A format's writer, and what the screens and downloads need to know about it."""

    label: str
    content_type: str
    write: Callable[[Export], Iterator[bytes]]
    # A table has no place for the cursor among its cells.
    is_table: bool = False
    # A calendar learns of a cancellation only from the event itself.
    keeps_withdrawn: bool = False


FORMATS = {
    "xml": ExportFormat("XML", "application/xml; charset=utf-8", write_xml),
    "json": ExportFormat("JSON", "application/json", write_json),
    "csv": ExportFormat("CSV", "text/csv; charset=utf-8", write_csv, is_table=True),
    "xlsx": ExportFormat(
        "Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_xlsx, is_table=True
    ),
    "rss": ExportFormat("RSS", "application/rss+xml; charset=utf-8", write_rss),
    "ics": ExportFormat("iCalendar", "text/calendar; charset=utf-8", write_ics, keeps_withdrawn=True),
}


def format_named(name: str, *others: str) -> ExportFormat:
    """Look a format up by its name. `others` are those that the caller deals with itself, for the error to list."""
    if name.lower() not in FORMATS:
        raise FieldmarkError(f"There is no format {name!r}. Use one of: {', '.join([*FORMATS, *others])}.")
    return FORMATS[name.lower()]
