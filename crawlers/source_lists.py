"""Reads many sources from one file: OPML, a table, or addresses one to a line."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice, zip_longest
from typing import cast

from lxml import etree
from w3lib.encoding import html_to_unicode

from crawlers.definition import MAX_NAME_LENGTH, clean_name, clean_tags
from crawlers.errors import FieldmarkError
from crawlers.formats import UnreadableDocument
from crawlers.formats.data.delimited import SEPARATOR_NOTE, table_text, text_rows
from crawlers.formats.text import plain_line
from crawlers.formats.xml_tree import parse_xml
from crawlers.patterns.marks import MAX_FIELDS, check_field_name, quote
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
_SAMPLE_LINES = 200

# The heading of a column that names the sources, though it is not headed so. Its names give way to those in use.
_LABEL = "label"
_LIKE_ADDRESS = re.compile(r"[a-z]+://\S+|(?:[\w-]+\.)+[^\W\d_]{2,}(?:[:/?]\S*)?", re.IGNORECASE)
_NAME_AND_ADDRESS = re.compile(r"(?P<name>[^/@]{0,100}[^\W\d_][^/@]{0,100}) (?P<address>https?://\S+)")
# What a column of addresses may be called. Of several such columns, that with the earlier kind of name is followed.
_ADDRESS_HEADINGS = (
    re.compile(r"feed|rss|atom|ical|[ck]alend|agenda|event|program", re.IGNORECASE),
    re.compile(r"url|web|site|seite|page|link|lien|enlace|add?res|source", re.IGNORECASE),
)

# Fields that are told apart even without commas between them.
_USUAL_FIELDS = {"title", "date", "time", "location", "price", "link"}

_NAMED_INTERVALS = {"hourly": "1h", "daily": "1d", "weekly": "1w"}
_INTERVAL = re.compile(r"(?:every )?(\d*) ?(s|m|h|d|w|(?:sec|second|min|minute|hour|day|week)s?)")
_TIMED = re.compile(r"(?:daily|every day|(?:every )?([a-z]+day)s?) (?:at )?(\S+)")


@dataclass(frozen=True, slots=True)
class ListedSource:
    """A source that one line of a list names."""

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
    """A line that names no source, and why."""

    line: int
    reason: str


ListLine = ListedSource | UnusableLine


@dataclass(frozen=True, slots=True)
class _TableShape:
    delimiter: str
    # What each column holds. Blank for one that is ignored.
    columns: list[str]
    heading_line: int = 0
    headings: Sequence[str] = ()


def _shown(text: str) -> str:
    """Quote a cell for use in a sentence, without a password that it may hold."""
    return quote(re.sub(r"(?<![^\s/])[^\s/:]*+:[^\s/]*@", "", "".join(filter(str.isprintable, text[:1000]))))


def _address_in(text: str) -> str:
    """Clean an address more strictly than the form does: in a list, a stray word or a mail address is no host name."""
    if not text.strip():
        raise FieldmarkError("It has no address.")
    if len(text.split()) > 1:
        raise FieldmarkError(f"{_shown(text)} is not one web address: it has a space in it.")
    starts_with_host = "." in text and "@" not in text.partition("/")[0]
    if "://" in text or starts_with_host:
        with suppress(FieldmarkError):
            return clean_address(text)
    raise FieldmarkError(f"{_shown(text)} is not a web address; use one that starts with http:// or https://.")


def _check_decoded(*texts: str) -> None:
    if any("\ufffd" in text for text in texts):
        raise FieldmarkError("Some of its letters could not be read. Save the file again as UTF-8.")


def is_definition(data: bytes, file_name: str = "") -> bool:
    """Tell whether a file is a crawler's definition rather than a list of sources."""
    return file_name.lower().endswith(".json") or _first_character(data) in ("{", "[")


def read_list(data: bytes, file_name: str = "") -> list[ListLine]:
    """Return what each line that is not blank or a heading stands for."""
    if data.startswith(_WORKBOOKS):
        raise FieldmarkError("This is a workbook or an archive. Save the sheet as CSV, or paste its cells.")
    if len(data) > MAX_BYTES:
        raise FieldmarkError(f"A list of sources can be at most {MAX_BYTES // 1_000_000} MB. Split it up.")
    if _first_character(data) == "<":
        found = _opml_lines(html_to_unicode(None, data)[1])
    else:
        found = _table_lines(table_text(data), is_table=file_name.lower().endswith((".csv", ".tsv")))
    lines = list(islice(found, MAX_SOURCES + 1))
    if len(lines) > MAX_SOURCES:
        raise FieldmarkError(f"A list can have at most {MAX_SOURCES:,} sources. Split it up.")
    if not lines:
        raise FieldmarkError("There are no addresses in it.")
    return lines


def addresses_in(text: str) -> list[str]:
    """Give the web addresses of a text that consists of nothing else."""
    words = [word.rstrip(",;") for word in text.split()]
    if all(word.startswith(("http://", "https://")) for word in words):
        return words
    return []


def parse_field_names(text: str) -> tuple[str, ...]:
    """Read the fields that are chosen for all sources of a list, as in "title, date, time, location"."""
    pieces = re.split(r"[,;，、\t\n]", text)
    if set(text.lower().split()) <= _USUAL_FIELDS:
        pieces = text.split()
    names: dict[str, str] = {}
    for piece in pieces:
        name = " ".join(piece.strip('"“” ').split())
        if name:
            check_field_name(name)
            names.setdefault(name.casefold(), name)
    if len(names) > MAX_FIELDS:
        raise FieldmarkError(f"A crawler can have at most {MAX_FIELDS} fields. Choose fewer.")
    return tuple(names.values())


def _first_character(data: bytes) -> str:
    return html_to_unicode(None, data[:4096])[1].lstrip()[:1]


def _opml_lines(text: str) -> Iterator[ListLine]:
    """Read a feed reader's subscriptions. Its folders and categories become tags."""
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
    title = _opml_title(outline)
    address = _opml_address(outline)
    if not address:
        raise FieldmarkError(f"The entry {_shown(title)} has no address.")
    folders = [_opml_title(folder) for folder in outline.iterancestors("{*}outline") if not _opml_address(folder)]
    labels = ",".join([*reversed(folders), _attribute(outline, "category").replace("/", ",")])
    _check_decoded(address, title, labels)
    name = "".join(letter for letter in title if letter.isprintable() or letter in "\u200c\u200d")[:MAX_NAME_LENGTH]
    return ListedSource(line, _address_in(address), clean_name(name) if name.strip() else "", tags=clean_tags(labels))


def _opml_address(outline: etree._Element) -> str:
    return _attribute(outline, "xmlurl") or _attribute(outline, "url") or _attribute(outline, "htmlurl")


def _opml_title(outline: etree._Element) -> str:
    return _attribute(outline, "text") or _attribute(outline, "title")


def _attribute(outline: etree._Element, name: str) -> str:
    """Look an attribute up in any letter case, since readers differ in how they write `xmlUrl`."""
    for key, value in outline.items():
        if key.lower() == name:
            return plain_line(str(value))
    return ""


def _table_lines(text: str, is_table: bool) -> Iterator[ListLine]:
    """Read addresses one to a line, or a table of address, name, kind, schedule and tags.

    Without `is_table` or headings, a comma may as well be part of an address.
    """
    lines = _without_notes(text)
    shape = _find_shape(lines) or _TableShape(_delimiter(lines, is_table), list(COLUMNS))
    for number, cells in _rows_of_sources(lines, shape):
        if isinstance(cells, str):
            yield UnusableLine(number, cells)
        elif number < shape.heading_line:
            if any("://" in cell for cell in cells):
                yield UnusableLine(number, "It stands above the headings. Move it below them.")
        elif _plain(cells) != _plain(shape.headings):
            try:
                yield _table_source(number, _by_column(shape.columns, cells))
            except FieldmarkError as error:
                yield UnusableLine(number, str(error))


def _rows_of_sources(lines: list[str], shape: _TableShape) -> Iterator[tuple[int, list[str] | str]]:
    """Without headings, a line may be as people write it in a letter: several addresses, or a name and its address."""
    for number, cells in _rows(lines, shape.delimiter):
        if isinstance(cells, str) or shape.columns != list(COLUMNS) or shape.headings:
            yield number, cells
            continue
        addresses = addresses_in(" ".join(cells))
        named = _NAME_AND_ADDRESS.fullmatch(cells[0])
        if len(addresses) > 1:
            yield from ((number, [address]) for address in dict.fromkeys(addresses))
        elif named and not any(cells[1:]):
            yield number, [named["address"], named["name"].strip(" :-–—•*")]
        else:
            yield number, cells


def _without_notes(text: str) -> list[str]:
    """Split a text into lines. Comments and Excel's "sep=" line become blank, so the others keep their numbers."""
    lines = io.StringIO(text, newline=None).readlines()
    for index, line in enumerate(lines):
        is_comment = line.lstrip().startswith("#") and not _names_address(line)
        if is_comment or (index == 0 and SEPARATOR_NOTE.fullmatch(line)):
            lines[index] = "\n"
    return lines


def _names_address(line: str) -> bool:
    """Tell whether a later cell is the heading of the addresses, as in a row of headings whose first column is "#"."""
    return any(_heading(cell) == "address" for cell in re.split(f"[{DELIMITERS}]", line)[1:])


def _rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str] | str]]:
    """Yield each row that is not blank, by the line where it starts: its cells, or what is wrong with it."""
    for first, last, cells in text_rows(lines, delimiter):
        if cells is None:
            lost = f" Everything up to line {last} was skipped." if last > first else ""
            yield first, f"A quotation mark in it is out of place, or a cell is far too long.{lost}"
        elif any(cells):
            yield first, cells


def _heading(cell: str) -> str:
    return HEADINGS.get(cell.strip(' "\n').lower(), "")


def _plain(cells: Sequence[str]) -> list[str]:
    return [cell.lower() for cell in cells if cell]


def _find_shape(lines: list[str]) -> _TableShape | None:
    """Find the delimiter and the columns by the headings and the addresses. None for the usual columns, unheaded."""
    shapes = [_shape_with(delimiter, lines) for delimiter in DELIMITERS]
    return max(filter(None, shapes), key=lambda shape: len(shape.columns), default=None)


def _shape_with(delimiter: str, lines: list[str]) -> _TableShape | None:
    sample = islice(_rows(lines, delimiter), _SAMPLE_LINES)
    rows = {number: cells for number, cells in sample if isinstance(cells, list)}
    heading_line = _heading_line(rows)
    headings = rows.get(heading_line, [])
    body = [cells for number, cells in rows.items() if number > heading_line]
    headed = list(zip_longest(*[headings, *body], fillvalue=""))
    columns = list(map(_heading, headings)) or [""] * len(headed)

    with_addresses = [number for number, (_, *cells) in enumerate(headed[: len(columns)]) if _are_addresses(cells)]
    is_named = "address" in columns and (columns.index("address") in with_addresses or not with_addresses)
    if not is_named:
        if not with_addresses or (0 in with_addresses and not _names_addresses(headed[0][0])):
            return None
        # What is headed "Address" may be a street.
        columns = ["" if column == "address" else column for column in columns]
        columns[_choose_addresses({number: headed[number][0] for number in with_addresses})] = "address"
    if headings:
        _check_headings(headings, columns)
    if "name" not in columns:
        # Under our own heading, further columns are notes.
        candidates = range(columns.index("address") if is_named else len(columns))
        for number in candidates:
            if not columns[number] and _are_names(headed[number][1:]):
                columns[number] = _LABEL
                break
    return _TableShape(delimiter, columns, heading_line, headings)


def _heading_line(rows: dict[int, list[str]]) -> int:
    """Give the line that has our heading for addresses, or else a heading above the first address. 0 if none does."""
    head = list(islice(rows.items(), HEAD_ROWS))
    for number, cells in head:
        if "address" in map(_heading, cells) and not any("://" in cell for cell in cells):
            return number
    above: dict[int, list[str]] = {}
    for number, cells in head:
        addresses = [column for column, cell in enumerate(cells) if _LIKE_ADDRESS.fullmatch(cell)]
        if addresses:
            over = {line: "".join(row[addresses[0] : addresses[0] + 1]) for line, row in above.items()}
            # The fullest, since a title may stand above it, and a source without an address below.
            filled = [line for line in above if over[line]]
            return max(filled, key=lambda line: len(_plain(above[line])), default=0)
        if any(map(_LIKE_ADDRESS.fullmatch, re.split(f"[{DELIMITERS} ]", " ".join(cells)))) and not above:
            # The table has another delimiter.
            return 0
        above[number] = cells
    return 0


def _are_addresses(cells: Sequence[str]) -> bool:
    count = sum(_LIKE_ADDRESS.fullmatch(cell) is not None for cell in cells)
    return count > 0 and 2 * count >= len(_plain(cells))


def _are_names(cells: Sequence[str]) -> bool:
    """Tell whether nearly every line has words of its own there, as it would not have a town or a number."""
    names = {cell for cell in cells if any(map(str.isalpha, cell)) and "@" not in cell}
    return 4 * len(names) >= 3 * len(cells) and not _are_addresses(cells)


def _names_addresses(heading: str) -> bool:
    return any(words.search(heading) for words in _ADDRESS_HEADINGS)


def _choose_addresses(headings: dict[int, str]) -> int:
    """Choose among the columns that hold addresses, which are given by their numbers."""
    numbers = list(headings)
    for words in _ADDRESS_HEADINGS:
        numbers = [number for number in numbers if words.search(headings[number])] or numbers
    if len(numbers) > 1:
        one, other = (_shown(headings[number] or str(number + 1)) for number in numbers[:2])
        raise FieldmarkError(f"The columns {one} and {other} both hold addresses. Head the one to follow “address”.")
    return numbers[0]


def _check_headings(cells: list[str], columns: list[str]) -> None:
    for name in COLUMNS:
        if columns.count(name) > 1:
            raise FieldmarkError(f"Two columns are headed as the {name}. Remove or rename one.")
    missing = [name for name in COLUMNS if name not in columns]
    for cell, column in zip(cells, columns, strict=True):
        if not column and (meant := get_close_matches(cell.lower(), missing, n=1, cutoff=0.8)):
            raise FieldmarkError(f"The heading {_shown(cell)} is unknown. Did you mean “{meant[0]}”?")


def _delimiter(lines: list[str], is_table: bool) -> str:
    """Guess the delimiter of a list without headings. The address comes first, so it is what most often ends that."""
    filled = list(islice(filter(None, map(str.strip, lines)), _SAMPLE_LINES))
    ends = []
    for line in filled:
        found = re.search(f"[{DELIMITERS}]", line)
        if found:
            ends.append(found[0])
    delimiter = max(DELIMITERS, key=ends.count)
    # No address goes on with white space, or with a kind between two delimiters.
    further_cell = re.compile(rf"{re.escape(delimiter)}(?:.{{0,200}}\s|(?:list|site|){re.escape(delimiter)})")
    has_cells = any(further_cell.search(line[:2000]) for line in filled if "://" in line)
    is_usual = delimiter == "," or 2 * ends.count(delimiter) >= len(filled)
    if has_cells or (is_table and is_usual):
        return delimiter
    return "\t"


def _by_column(columns: list[str], cells: list[str]) -> dict[str, str]:
    _check_decoded(*cells)
    given = dict.fromkeys(COLUMNS, "") | dict(zip(columns, cells, strict=False))
    more = list(filter(None, cells[len(columns) :]))
    if more:
        if columns[-1] != "tags":
            raise FieldmarkError("It has more cells than there are headings. Put quotes around a text with a comma.")
        given["tags"] = ",".join([given["tags"], *more])
    return given


def _table_source(line: int, given: dict[str, str]) -> ListedSource:
    url = _address_in(given["address"])
    name = given["name"] or given.get(_LABEL, "")[:MAX_NAME_LENGTH]
    kind = given["kind"].lower()
    if kind not in ("", "list", "site"):
        raise FieldmarkError(f"The kind is {_shown(given['kind'])}, but must be “list” or “site”.")
    schedule = _schedule(given["schedule"]) if given["schedule"] else None
    tags = clean_tags(given["tags"])
    return ListedSource(line, url, name and clean_name(name), bool(given["name"]), schedule, tags, kind)


def _schedule(text: str) -> Schedule:
    """Read a schedule as a definition gives it, or in the words that the screens use."""
    words = " ".join(text.lower().split())
    interval = _INTERVAL.fullmatch(_NAMED_INTERVALS.get(words, words))
    timed = _TIMED.fullmatch(words)
    with suppress(FieldmarkError):
        if interval:
            count, unit = interval.groups()
            return Schedule.parse(f"{count or 1}{unit[0]}")
        if timed:
            weekday, time_of_day = timed.groups()
            if weekday:
                return Schedule.parse("1w", time_of_day, weekday)
            return Schedule.parse("1d", time_of_day, "")
    raise FieldmarkError(f"The schedule {_shown(text)} is not understood. Write it like 15m, 6h or daily at 07:00.")
