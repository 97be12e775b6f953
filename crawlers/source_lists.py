"""Reads many sources from one file: OPML, a table, or addresses one to a line."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import cast

from lxml import etree
from w3lib.encoding import html_to_unicode

from crawlers.definition import MAX_NAME_LENGTH, clean_name, clean_tags
from crawlers.errors import FieldmarkError
from crawlers.formats import UnreadableDocument
from crawlers.formats.text import plain_line
from crawlers.formats.xml_tree import parse_xml
from crawlers.patterns.marks import quote
from crawlers.schedule import Schedule
from crawlers.sources import clean_address

MAX_BYTES = 5_000_000
MAX_SOURCES = 10_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

COLUMNS = ("address", "name", "kind", "schedule", "tags")
HEADINGS = {name: name for name in COLUMNS} | {"url": "address", "title": "name", "every": "schedule", "tag": "tags"}
DELIMITERS = ",;\t|"
# A title and notes may stand above the headings.
HEAD_ROWS = 20

_NAMED_INTERVALS = {"hourly": "1h", "daily": "1d", "weekly": "1w"}
_INTERVAL = re.compile(r"(?:every )?(\d*) ?(s|m|h|d|w|(?:sec|second|min|minute|hour|day|week)s?)")
_TIMED = re.compile(r"(?:daily|every day|(?:every )?([a-z]+day)s?) (?:at )?(\S+)")
_SEPARATOR_NOTE = re.compile(r'"?sep=.?"?\W*')


@dataclass(frozen=True, slots=True)
class ListedSource:
    line: int
    url: str
    name: str = ""
    # A name that someone chose is refused if it is in use. A feed's own title gets a number instead.
    is_name_chosen: bool = False
    schedule: Schedule | None = None
    tags: tuple[str, ...] = ()
    # "list", "site", or blank if the line does not say.
    kind: str = ""


@dataclass(frozen=True, slots=True)
class UnusableLine:
    line: int
    reason: str


ListLine = ListedSource | UnusableLine


def shown(text: str) -> str:
    """A cell for use in a sentence, without a password that it may hold."""
    return quote(re.sub(r"(?<![^\s/])[^\s/:]*+:[^\s/]*@", "", "".join(filter(str.isprintable, text[:1000]))))


def address_in(text: str) -> str:
    """Stricter than the form for one address: in a list, a stray word or a mail address is no host name."""
    if not text.strip():
        raise FieldmarkError("It has no address.")
    if len(text.split()) > 1:
        raise FieldmarkError(f"{shown(text)} is not one web address: it has a space in it.")
    try:
        if "://" in text or ("." in text and "@" not in text.partition("/")[0]):
            return clean_address(text)
    except FieldmarkError:
        pass
    raise FieldmarkError(f"{shown(text)} is not a web address; use one that starts with http:// or https://.")


def check_decoded(*texts: str) -> None:
    if any("\ufffd" in text for text in texts):
        raise FieldmarkError("Some of its letters could not be read. Save the file again as UTF-8.")


def is_definition(data: bytes, file_name: str = "") -> bool:
    return file_name.lower().endswith(".json") or _first_character(data) in ("{", "[")


def read_list(data: bytes, file_name: str = "") -> list[ListLine]:
    """What each line that is not blank or a heading stands for."""
    if data.startswith(_WORKBOOKS):
        raise FieldmarkError("This is a workbook or an archive. Save the sheet as CSV, or paste its cells.")
    if len(data) > MAX_BYTES:
        raise FieldmarkError(f"A list of sources can be at most {MAX_BYTES // 1_000_000} MB. Split it up.")
    if _first_character(data) == "<":
        found = opml_lines(html_to_unicode(None, data)[1])
    else:
        found = table_lines(_spreadsheet_text(data), is_table=file_name.lower().endswith((".csv", ".tsv")))
    lines = list(islice(found, MAX_SOURCES + 1))
    if len(lines) > MAX_SOURCES:
        raise FieldmarkError(f"A list can have at most {MAX_SOURCES:,} sources. Split it up.")
    if not lines:
        raise FieldmarkError("There are no addresses in it.")
    return lines


def _first_character(data: bytes) -> str:
    return html_to_unicode(None, data[:4096])[1].lstrip()[:1]


def _spreadsheet_text(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    # Excel's "CSV UTF-8" and its plain "CSV". Its "Unicode Text" starts with a byte order mark, which counts first.
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def opml_lines(text: str) -> Iterator[ListLine]:
    start = re.search(r"<opml\b", text)
    if start is None:
        raise FieldmarkError("This is XML or HTML, but not OPML. To follow one feed or page, add its address instead.")
    try:
        root = parse_xml(text, start.start())
    except UnreadableDocument:
        raise FieldmarkError("The OPML file is damaged or cut off. Export it again.") from None
    lines_before = text.count("\n", 0, start.start())
    for outline in root.iter("{*}outline"):
        line = lines_before + cast(int, outline.sourceline)
        if _opml_address(outline) or not len(outline):
            try:
                yield _opml_source(line, outline)
            except FieldmarkError as error:
                yield UnusableLine(line, str(error))


def _opml_source(line: int, outline: etree._Element) -> ListedSource:
    title, address = _opml_title(outline), _opml_address(outline)
    if not address:
        raise FieldmarkError(f"The entry {shown(title)} has no address.")
    folders = [_opml_title(folder) for folder in outline.iterancestors("{*}outline") if not _opml_address(folder)]
    labels = ",".join([*reversed(folders), _attribute(outline, "category").replace("/", ",")])
    check_decoded(address, title, labels)
    name = "".join(letter for letter in title if letter.isprintable() or letter in "\u200c\u200d")[:MAX_NAME_LENGTH]
    return ListedSource(line, address_in(address), clean_name(name) if name.strip() else "", tags=clean_tags(labels))


def _opml_address(outline: etree._Element) -> str:
    return _attribute(outline, "xmlurl") or _attribute(outline, "url") or _attribute(outline, "htmlurl")


def _opml_title(outline: etree._Element) -> str:
    return _attribute(outline, "text") or _attribute(outline, "title")


def _attribute(outline: etree._Element, name: str) -> str:
    """Readers differ in how they capitalise `xmlUrl`."""
    return next((plain_line(str(value)) for key, value in outline.items() if key.lower() == name), "")


def table_lines(text: str, is_table: bool) -> Iterator[ListLine]:
    """Without `is_table` or headings, a comma may as well be part of an address."""
    lines = io.StringIO(text, newline=None).readlines()
    lines = ["\n" if line.lstrip().startswith("#") and not _names_address(line) else line for line in lines]
    lines[:1] = ["\n" if _SEPARATOR_NOTE.fullmatch(line) else line for line in lines[:1]]
    delimiter, heading_line, columns = _headings(lines) or (_delimiter(lines, is_table), 0, list(COLUMNS))
    for number, cells in _rows(lines, delimiter):
        if isinstance(cells, str):
            yield UnusableLine(number, cells)
        elif number < heading_line:
            if any("://" in cell for cell in cells):
                yield UnusableLine(number, "It stands above the headings. Move it below them.")
        elif list(map(_heading, cells)) != columns:
            try:
                yield _table_source(number, _by_column(columns, cells))
            except FieldmarkError as error:
                yield UnusableLine(number, str(error))


def _names_address(line: str) -> bool:
    """As a row of headings does whose first column is "#"."""
    return any(_heading(cell) == "address" for cell in re.split(f"[{DELIMITERS}]", line)[1:])


def _rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str] | str]]:
    """Each row that is not blank, by the line where it starts: its cells, or what is wrong with it."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while reader.line_num < len(lines):
        number = reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error:
            lost = f" Everything up to line {reader.line_num} was skipped." if reader.line_num > number else ""
            yield number, f"A quotation mark in it is out of place, or a cell is far too long.{lost}"
        else:
            if any(cells):
                yield number, cells


def _heading(cell: str) -> str:
    return HEADINGS.get(cell.strip(' "\n').lower(), "")


def _headings(lines: list[str]) -> tuple[str, int, list[str]] | None:
    for delimiter in DELIMITERS:
        for number, cells in islice(_rows(lines, delimiter), HEAD_ROWS):
            if isinstance(cells, list) and not any("://" in cell for cell in cells):
                columns = list(map(_heading, cells))
                if "address" in columns:
                    _check_headings(cells, columns)
                    return delimiter, number, columns
    return None


def _check_headings(cells: list[str], columns: list[str]) -> None:
    for name in COLUMNS:
        if columns.count(name) > 1:
            raise FieldmarkError(f"Two columns are headed as the {name}. Remove or rename one.")
    missing = [name for name in COLUMNS if name not in columns]
    for cell, column in zip(cells, columns, strict=True):
        if not column and (meant := get_close_matches(cell.lower(), missing, n=1, cutoff=0.8)):
            raise FieldmarkError(f"The heading {shown(cell)} is unknown. Did you mean “{meant[0]}”?")


def _delimiter(lines: list[str], is_table: bool) -> str:
    """Without headings, the address comes first, so the delimiter is what most often ends it."""
    filled = list(islice(filter(None, map(str.strip, lines)), 200))
    ends = [found[0] for line in filled if (found := re.search(f"[{DELIMITERS}]", line))]
    delimiter = max(DELIMITERS, key=ends.count)
    sign = re.compile(rf"{re.escape(delimiter)}(?:.{{0,200}}\s|(?:list|site|){re.escape(delimiter)})")
    has_cells = any(sign.search(line[:2000]) for line in filled if "://" in line)
    if has_cells or (is_table and (delimiter == "," or 2 * ends.count(delimiter) >= len(filled))):
        return delimiter
    return "\t"


def _by_column(columns: list[str], cells: list[str]) -> dict[str, str]:
    check_decoded(*cells)
    given = dict.fromkeys(COLUMNS, "") | dict(zip(columns, cells, strict=False))
    if more := list(filter(None, cells[len(columns) :])):
        if columns[-1] != "tags":
            raise FieldmarkError("It has more cells than there are headings. Put quotes around a text with a comma.")
        given["tags"] = ",".join([given["tags"], *more])
    return given


def _table_source(line: int, given: dict[str, str]) -> ListedSource:
    url, name = address_in(given["address"]), clean_name(given["name"]) if given["name"] else ""
    if (kind := given["kind"].lower()) not in ("", "list", "site"):
        raise FieldmarkError(f"The kind is {shown(given['kind'])}, but must be “list” or “site”.")
    schedule = _schedule(given["schedule"]) if given["schedule"] else None
    return ListedSource(line, url, name, bool(name), schedule, clean_tags(given["tags"]), kind)


def _schedule(text: str) -> Schedule:
    """As a definition gives it, or in the words that the screens use."""
    words = " ".join(text.lower().split())
    try:
        if interval := _INTERVAL.fullmatch(_NAMED_INTERVALS.get(words, words)):
            return Schedule.parse(f"{interval[1] or 1}{interval[2][0]}")
        if timed := _TIMED.fullmatch(words):
            return Schedule.parse("1w" if timed[1] else "1d", timed[2], timed[1] or "")
    except FieldmarkError:
        pass
    raise FieldmarkError(f"The schedule {shown(text)} is not understood. Write it like 15m, 6h or daily at 07:00.")
