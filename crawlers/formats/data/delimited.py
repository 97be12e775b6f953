"""The reader of CSV and its kin: cells between commas, semicolons, tabs or bars, in any common encoding.

Such a file has no signature, so it must look like a table rather than like prose or a log.
"""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from w3lib.encoding import http_content_type_encoding, read_bom, resolve_encoding

from crawlers.formats import limits
from crawlers.formats.data.headings import WORDS, kind_of
from crawlers.formats.data.lists import data_document
from crawlers.formats.data.tables import ONLY_TABLE, Sheet, SheetTable, Tables, tables_on
from crawlers.formats.document import Document, UnreadableDocument
from crawlers.formats.raw import RawDocument, Signature

# Of two that fit alike the earlier wins, since a comma is the likeliest to be part of a value.
DELIMITERS = "\t;|,"
# Excel's own first line, which names the delimiter.
SEPARATOR_NOTE = re.compile(r'"?sep=(.?)"?\W*', re.IGNORECASE)

_OPENING_BYTES = 2_000
_SAMPLE_LINES = 200
_WESTERN = "cp1252"
_MOST_LINES = 20 * limits.MAX_ROWS
_MOST_WORDS_IN_A_HEADING = 5
_TABLE_TYPE = re.compile(r"csv|separated|ms-excel", re.IGNORECASE)
_TABLE_ADDRESS = re.compile(r"\b[ct]sv\b", re.IGNORECASE)
_OTHER_FORMAT = re.compile(r"\s*+(?:%PDF-|%!PS|\{|<[?!a-zA-Z])")
_WHOLE_PAGE = re.compile(r"^[ \t]*+<(?:!doctype|html)", re.IGNORECASE | re.MULTILINE)
_LINE_OF_HTML = re.compile(r"^[ \t]*+<", re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*+"?')
# This makes Excel keep leading zeros.
_KEPT_AS_TEXT = re.compile(r'^="([^"]*+)"$')
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
_SENTENCE = re.compile(r"(?<!\b\w\w)(?<!\b\w)[.!:{}]$|: ")
_ERROR_WORDS = re.compile(r"\b(?:error|not found|denied|forbidden|unauthori[sz]ed|unavailable|try again)\b", re.I)


class TextRow(NamedTuple):
    """A row of a text, with the numbers of its first and last line."""

    first: int
    last: int
    # None if a quotation mark is out of place, or a cell is far too long.
    cells: list[str] | None


def read_delimited(raw: RawDocument) -> Document | None:
    opening = _opening(raw.data)
    if _OTHER_FORMAT.match(opening) or _CONTROL.search(opening):
        return None
    is_announced = bool(_TABLE_TYPE.search(raw.content_type or "") or _TABLE_ADDRESS.search(_path_and_query(raw.url)))
    if raw.signature is Signature.PAGE and _is_page(raw.text, is_announced):
        return None
    text = table_text(raw.data, raw.content_type).rstrip("\0\x1a")
    lines = list(islice(io.StringIO(text, newline=None), _MOST_LINES + 1))
    note = SEPARATOR_NOTE.fullmatch("".join(lines[:1]))
    if note:
        lines[0] = "\n"
    sample = lines[:_SAMPLE_LINES]
    delimiter = max(DELIMITERS, key=lambda one: _fit(_sample_rows(sample, one)))
    if note and note[1] not in ("", '"'):
        delimiter = note[1]
    elif not _looks_like_table(sample, delimiter, is_announced):
        return None
    if len(lines) > _MOST_LINES:
        raise limits.too_many_records()
    if text.count(delimiter) > limits.MAX_NODES:
        raise limits.too_many_values()
    tables = tables_on(Sheet(ONLY_TABLE, list(_grid(lines, delimiter)), {}))
    if not tables or not (is_announced or note or _has_columns(tables[0], sample, delimiter)):
        return None
    return data_document(Tables(tables), raw)


def _opening(data: bytes) -> str:
    """Give the start of the text, of which at least the ASCII is right."""
    marked, mark = read_bom(data)
    return data[len(mark or b"") : _OPENING_BYTES].decode(marked or "latin-1", "ignore").replace("\0", "")


def _is_page(text: str, is_announced: bool) -> bool:
    """Tell a page below a server's warning from a table that has HTML in its cells."""
    if "<" in text.lstrip().partition("\n")[0] or _WHOLE_PAGE.search(text):
        return True
    return not is_announced and _LINE_OF_HTML.search(_QUOTED.sub("", text)) is not None


def table_text(data: bytes, content_type: str | None = None) -> str:
    """Decode a file that cannot name its encoding. Servers often name a wrong one, so valid UTF-8 counts first."""
    marked, mark = read_bom(data)
    if marked:
        return data.removeprefix(mark or b"").decode(marked, "replace")
    # JSON's way to tell UTF-16 by its zero bytes suits any text that starts in ASCII.
    with suppress(UnicodeDecodeError):
        return data.decode(json.detect_encoding(data))
    served = http_content_type_encoding(content_type)
    if served in (None, "utf-8"):
        served = "utf-8" if _is_mostly_utf8(data) else _guessed_encoding(data)
    return data.decode(served or _WESTERN, "replace")


def _is_mostly_utf8(data: bytes) -> bool:
    """One damaged letter must not garble all the others."""
    text = data.decode(errors="replace")
    return len(text) - len(text.encode("ascii", "ignore")) > 5 * text.count("\ufffd")


def _guessed_encoding(data: bytes) -> str | None:
    """Guess as Firefox does. One odd sign, such as "£", is too little to rule out Windows-1252."""
    try:
        from chardetng_py import detect
    except ImportError:
        return None  # It is not built for every Python.
    telling_lines = (line for line in io.BytesIO(data) if not line.isascii())
    sample = b"".join(islice(telling_lines, _SAMPLE_LINES))
    guess = resolve_encoding(detect(sample)) or _WESTERN
    differences = set(sample.decode(guess, "ignore")) - set(sample.decode(_WESTERN, "ignore"))
    return guess if len(differences) > 1 else _WESTERN


def text_rows(lines: list[str], delimiter: str) -> Iterator[TextRow]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while reader.line_num < len(lines):
        first = reader.line_num + 1
        try:
            cells = list(map(str.strip, next(reader)))
        except csv.Error:
            cells = None
        yield TextRow(first, reader.line_num, cells)


def _grid(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    count = 0
    for first, last, cells in text_rows(lines, delimiter):
        if cells is None and first == last:
            cells = _loosely_quoted(lines[first - 1], delimiter)
        if cells is None:
            raise UnreadableDocument(
                f"The table is cut off, or has a stray quotation mark or an overlong cell, at line {first}: "
                "try again later, or tell the site's owner."
            )
        count += any(cells)
        if count > 2 * limits.MAX_ROWS:
            raise limits.too_many_records()
        if '="' in lines[first - 1]:
            cells = [_KEPT_AS_TEXT.sub(r"\1", cell) for cell in cells]
        yield cells


def _loosely_quoted(line: str, delimiter: str) -> list[str] | None:
    """Read a line with `"Heroes" tribute` or `"a \\"b\\""` in it, whose quotation marks at least come in pairs."""
    line = line.replace('\\"', '""')
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        return None
    mark = re.escape(delimiter)
    cells = []
    for quoted, bare in re.findall(rf'(?:^|{mark})(?: *+"((?:[^"]|"")*+)" *+(?={mark}|$)|([^{mark}]*+))', line):
        cells.append((quoted.replace('""', '"') or bare).strip())
    return cells


def _path_and_query(url: str) -> str:
    return url.partition("//")[2].partition("/")[2]


def _sample_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    return [row.cells for row in text_rows(lines, delimiter) if row.cells and any(row.cells)]


def _fit(rows: list[list[str]]) -> tuple[int, int]:
    """Tell how many rows a delimiter cuts, with those that it cuts into the usual number counted twice."""
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0, 0
    usual, count = widths.most_common(1)[0]
    return widths.total() + count, usual


def _looks_like_table(lines: list[str], delimiter: str, is_announced: bool) -> bool:
    rows = _sample_rows(lines, delimiter)
    cut = [cells for cells in rows if len(cells) > 1]
    if not cut:
        # One column has nothing to show for it but the file's name.
        return is_announced and len(rows) > 2 and _are_names(rows[0]) and not _ERROR_WORDS.search(rows[0][0])
    if len(cut) == 1:
        # Headings alone are a table that is empty today.
        is_message = _ERROR_WORDS.search(" ".join(cut[0])) or ", " in "".join(lines) or not _are_names(cut[0])
        return is_announced and len(rows) < 3 and not is_message
    usual, count = Counter(map(len, cut)).most_common(1)[0]
    regular = [cells for cells in cut if len(cells) == usual]
    is_prose = all(_SENTENCE.search(cells[-1]) for cells in regular[:2]) and not _are_names(regular[0])
    if is_announced:
        return not is_prose or count > 2
    has_pairs = sum(len(list(filter(None, cells))) > 1 for cells in regular) > 1
    return has_pairs and not is_prose and 2 * count > len(cut) and 3 * count >= len(rows)


def _are_names(cells: list[str]) -> bool:
    return all(len(cell.split()) <= _MOST_WORDS_IN_A_HEADING and not _SENTENCE.search(cell) for cell in cells)


def _has_columns(table: SheetTable, lines: list[str], delimiter: str) -> bool:
    """Tell a table from lines that happen to have a comma each, as verses and logs do."""
    text = "".join(lines)
    is_spaced_as_prose = delimiter in ",;" and 2 * text.count(f"{delimiter} ") > text.count(delimiter)
    if is_spaced_as_prose:
        has_figures = any(kind_of(cell) != WORDS for record in table.records[:1] for cell in record.values())
        return has_figures and bool(table.headings) and _are_names(table.headings)
    if table.headings:
        return _are_names(table.headings) or len(table.headings) > 2
    return any(len(record) > 2 for record in table.records[:_SAMPLE_LINES])
