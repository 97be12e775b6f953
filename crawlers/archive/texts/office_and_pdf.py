"""The text, title and date of PDF, Office Open XML, OpenDocument and binary Word files.

This runs only in the reader's second process, where it can be stopped.
"""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from lxml import etree
from office_oxide import Document, OfficeOxideError
from pypdf import PdfReader
from pypdf.errors import DependencyError, LimitReachedError

from crawlers.archive.texts.documents import MAX_TEXT, MAX_UNPACKED_BYTES, DocumentText, NoTextError

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]{2,}+)[-\u00ad] ?\n([^\W\d_]{2,}+)")

# In the order in which they are read. A document has at least one of the first row.
_BODIES = (r"word/document\d*", r"ppt/slides/slide\d+", r"xl/sharedStrings", r"xl/worksheets/sheet\d+", r"content")
_ADDITIONS = (r"word/(?:footnotes|endnotes)", r"word/(?:header|footer)\d*", r"ppt/notesSlides/notesSlide\d+")
# The headers and footers of an OpenDocument text. Those of sheets and slides hold only placeholders.
_TEXT_ADDITIONS = (r"styles",)
_PROPERTIES = (r"docProps/core", r"meta")
_SEPARATORS = dict.fromkeys(("p", "h", "si", "is", "br", "cr", "line-break", "note"), "\n") | {
    **dict.fromkeys(("tab", "ptab", "s"), " "),
    "noBreakHyphen": "-",
}
# Deleted and moved text, the second copy of a text box, pronunciations, and the marks of notes.
_UNSEEN = frozenset(("del", "moveFrom", "tracked-changes", "Fallback", "rPh", "rt", "note-citation", "binary-data"))
_ENCRYPTED_FLAG = 1
_OPEN_DOCUMENT = "{urn:oasis:names:tc:opendocument:"

# The names of streams. Other programs use the same container, and so does a .docx file that has a password.
_WORD_STREAM = "WordDocument".encode("utf-16-le")
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")

_DAY = re.compile(r"\s*(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")
# Where a computer's clock starts when it was never set.
_CLOCK_STARTS = (date(1970, 1, 1), date(1980, 1, 1), date(2000, 1, 1), date(2001, 1, 1))
_PLACEHOLDER = re.compile(
    r"\W*(?:untitled(?: document)?|unknown|none|title|(?:word )?document|powerpoint presentation|slide)\W*\d*", re.I
)


def read_pdf(data: bytes, seconds: float) -> DocumentText:
    """Take the text layer of a PDF, or as much of it as can be had within `seconds`."""
    try:
        document = PdfReader(BytesIO(data))
        if document.is_encrypted and not document.decrypt(""):
            raise NoTextError("locked")
        # A long book gives its first pages in time, rather than nothing.
        text = _pdf_text(document, time.monotonic() + seconds * 2 / 3)
    except (DependencyError, NotImplementedError):
        raise NoTextError("locked") from None
    except LimitReachedError:
        raise NoTextError("too_large") from None
    title, created, language = _pdf_metadata(document)
    return DocumentText("pdf", _stated_title(title), text, _stated_day(created), language or None)


def _pdf_text(document: PdfReader, deadline: float) -> str:
    pages = []
    size = 0
    failure: Exception = NoTextError("empty")
    for page in document.pages:
        if size > MAX_TEXT or time.monotonic() > deadline:
            failure = NoTextError("too_slow")
            break
        try:
            pages.append(page.extract_text().strip())
            size += len(pages[-1])
        except Exception as error:
            # One damaged page costs only its own text.
            failure = error
    if not size:
        raise failure
    return _BROKEN_WORD.sub(_both_spellings, "\n".join(pages).translate(_LIGATURES))


def _both_spellings(broken: re.Match[str]) -> str:
    """Write a word that a line's end breaks in both ways, since nothing tells "experi-ment" from "long-term"."""
    start, rest = broken.groups()
    if not rest.islower():
        return broken[0]
    return f"{start}{rest} ({start}-{rest})"


def _pdf_metadata(document: PdfReader) -> tuple[str, str, str]:
    """Return the title, the time of creation and the language. Damage here does not cost the text."""
    title = created = language = ""
    with suppress(Exception):
        stated = document.metadata
        if stated:
            created = str(stated.creation_date_raw or "")
            title = str(stated.title or "")
    with suppress(Exception):
        language = str(document.root_object["/Lang"])
    with suppress(Exception):
        # PDF 2.0 has them only as XMP.
        if not (title and created) and (xmp := document.xmp_metadata):
            title = title or next(iter((xmp.dc_title or {}).values()), "")
            created = created or str(xmp.xmp_create_date or "")
    return title, created, language


class _TextCollector:
    """A parser's target, which keeps text as it comes by, so no tree is built."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.size = 0
        self._unseen_depth = self._text_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._note_tag(tag, 1)

    def end(self, tag: str) -> None:
        self._note_tag(tag, -1)

    def _note_tag(self, tag: str, step: int) -> None:
        name = tag.rpartition("}")[2]
        if name in _UNSEEN:
            self._unseen_depth += step
        elif name == "t" or (name in ("p", "h") and tag.startswith(_OPEN_DOCUMENT)):
            self._text_depth += step
        if name in _SEPARATORS and not self._unseen_depth and self.pieces and self.pieces[-1] != "\n":
            self.pieces.append(_SEPARATORS[name])

    def data(self, text: str) -> None:
        if self._text_depth and not self._unseen_depth:
            self.pieces.append(text.replace("\n", " "))
            self.size += len(text)

    def close(self) -> None:
        self.pieces.append("\n")


def read_office(data: bytes) -> DocumentText:
    """Take the text of an Office Open XML or OpenDocument file, which is a ZIP file of XML parts."""
    with ZipFile(BytesIO(data)) as package:
        if not _parts(package, _BODIES):
            raise NoTextError("unsupported")
        is_open_text = b"opendocument.text" in data[:100]
        parts = _parts(package, _BODIES + (_TEXT_ADDITIONS if is_open_text else _ADDITIONS))
        _check_parts(package, parts + _parts(package, (*_PROPERTIES, "META-INF/manifest")))
        collector = _TextCollector()
        for part in parts:
            _collect(package, part, collector)
        stated = dict(_properties(package))
    if not collector.size:
        raise NoTextError("empty")
    day = _stated_day(stated.get("created") or stated.get("creation-date", ""))
    return DocumentText(
        "word", _stated_title(stated.get("title", "")), "".join(collector.pieces), day, stated.get("language")
    )


def _parts(package: ZipFile, patterns: tuple[str, ...]) -> list[str]:
    # The shorter first, so that slide 2 comes before slide 10.
    names = sorted(set(package.namelist()), key=lambda name: (len(name), name))
    parts: list[str] = []
    for pattern in patterns:
        wanted = re.compile(rf"{pattern}\.xml", re.IGNORECASE)
        parts += filter(wanted.fullmatch, names)
    return parts


def _check_parts(package: ZipFile, parts: list[str]) -> None:
    """Refuse parts that are too large, packed in an odd way or locked.

    zipfile gives no more than the size that a deflated part states, so the stated sizes can be trusted.
    """
    entries = [package.getinfo(part) for part in parts]
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise NoTextError("too_large")
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise NoTextError("damaged")
    manifests = b"".join(_opening(package, part) for part in parts if part.startswith("META-INF"))
    if any(entry.flag_bits & _ENCRYPTED_FLAG for entry in entries) or b":encryption-data" in manifests:
        raise NoTextError("locked")


def _opening(package: ZipFile, part: str) -> bytes:
    with package.open(part) as stream:
        return stream.read(MAX_TEXT)


def _collect(package: ZipFile, part: str, collector: _TextCollector) -> None:
    parser = etree.XMLParser(target=collector, resolve_entities=False, no_network=True)  # type: ignore[arg-type]
    with package.open(part) as stream:
        while collector.size <= MAX_TEXT and (chunk := stream.read(65_536)):
            parser.feed(chunk)
    collector.close()


def _properties(package: ZipFile) -> Iterator[tuple[str, str]]:
    for part in _parts(package, _PROPERTIES):
        try:
            root = etree.fromstring(_opening(package, part), etree.XMLParser(resolve_entities=False, no_network=True))
        except etree.XMLSyntaxError:
            continue
        yield from ((etree.QName(each).localname, each.text) for each in root.iter("{*}*") if each.text)


def read_old_word(data: bytes) -> DocumentText:
    """Take the text of a binary .doc file."""
    if _WORD_STREAM not in data:
        raise NoTextError("locked" if _ENCRYPTED_STREAM in data else "unsupported")
    try:
        with Document.from_bytes(data, "doc") as document:
            text = document.plain_text()
            stated = document.to_ir()["metadata"]
    except OfficeOxideError as error:
        raise NoTextError("locked" if "encrypted" in str(error) else "damaged") from None
    title = stated.get("title", "")
    if not title.isascii():
        # The library ignores the code page of a title, and so garbles other letters.
        title = ""
    return DocumentText("word", _stated_title(title), text, _stated_day(stated.get("created", "")))


def _stated_day(stamp: str) -> date | None:
    """Return the day of "2020-03-04T10:00:00Z" or "D:20200304100000+01'00'", in the writer's own zone.

    A day that is only a program's default, or lies in the future, gives None.
    """
    found = _DAY.match(stamp)
    if not found:
        return None
    try:
        day = date(*map(int, found.groups()))
    except ValueError:
        return None
    is_default = day in _CLOCK_STARTS or day < _CLOCK_STARTS[0]
    is_in_future = (day - datetime.now(UTC).date()).days > 1
    if is_default or is_in_future:
        return None
    return day


def _stated_title(title: str) -> str:
    """Return the title that a file gives itself, or "" if that is only a program's default."""
    if _PLACEHOLDER.fullmatch(title[:100]):
        return ""
    return title.removeprefix("Microsoft Word - ")
