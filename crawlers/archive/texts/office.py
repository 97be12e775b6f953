"""Office Open XML and OpenDocument files: ZIP files of XML parts. This runs only in the helper process."""

import re
from collections.abc import Iterator, Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from lxml import etree

from crawlers.archive.texts.limits import MAX_TEXT, MAX_UNPACKED_BYTES
from crawlers.archive.texts.metadata import stated_day, stated_title
from crawlers.archive.texts.model import Reading, Refusal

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
_OPEN_DOCUMENT = "{urn:oasis:names:tc:opendocument:"


class _Words:
    """A parser's target, which keeps text as it comes by, so no tree is built."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.size = 0
        self._unseen = self._holders = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._pass(tag, 1)

    def end(self, tag: str) -> None:
        self._pass(tag, -1)

    def _pass(self, tag: str, step: int) -> None:
        name = tag.rpartition("}")[2]
        if name in _UNSEEN:
            self._unseen += step
        elif name == "t" or (name in ("p", "h") and tag.startswith(_OPEN_DOCUMENT)):
            self._holders += step
        if name in _SEPARATORS and not self._unseen and self.pieces and self.pieces[-1] != "\n":
            self.pieces.append(_SEPARATORS[name])

    def data(self, text: str) -> None:
        if self._holders and not self._unseen:
            self.pieces.append(text.replace("\n", " "))
            self.size += len(text)

    def close(self) -> None:
        self.pieces.append("\n")


def read_office(data: bytes) -> Reading:
    with ZipFile(BytesIO(data)) as package:
        if not _parts(package, _BODIES):
            raise Refusal("unsupported")
        is_open_text = b"opendocument.text" in data[:100]
        parts = _parts(package, _BODIES + (_TEXT_ADDITIONS if is_open_text else _ADDITIONS))
        _check(package, parts + _parts(package, (*_PROPERTIES, "META-INF/manifest")))
        words = _Words()
        for part in parts:
            _collect(package, part, words)
        stated = dict(_properties(package))
    if not words.size:
        raise Refusal("empty")
    day = stated_day(stated.get("created") or stated.get("creation-date", ""))
    return Reading("word", stated_title(stated.get("title", "")), "".join(words.pieces), day, stated.get("language"))


def _parts(package: ZipFile, patterns: tuple[str, ...]) -> list[str]:
    # The shorter first, so that slide 2 comes before slide 10.
    names = sorted(set(package.namelist()), key=lambda name: (len(name), name))
    return [name for pattern in patterns for name in filter(re.compile(rf"{pattern}\.xml", re.I).fullmatch, names)]


def _check(package: ZipFile, parts: list[str]) -> None:
    """zipfile gives no more than the size that a deflated part states, so the stated sizes can be trusted."""
    entries = [package.getinfo(part) for part in parts]
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise Refusal("too_large")
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise Refusal("damaged")
    manifests = b"".join(_opening(package, part) for part in parts if part.startswith("META-INF"))
    if any(entry.flag_bits & 1 for entry in entries) or b":encryption-data" in manifests:
        raise Refusal("locked")


def _opening(package: ZipFile, part: str) -> bytes:
    with package.open(part) as stream:
        return stream.read(MAX_TEXT)


def _collect(package: ZipFile, part: str, words: _Words) -> None:
    parser = etree.XMLParser(target=words, resolve_entities=False, no_network=True)  # type: ignore[arg-type]
    with package.open(part) as stream:
        while words.size <= MAX_TEXT and (chunk := stream.read(65_536)):
            parser.feed(chunk)
    words.close()


def _properties(package: ZipFile) -> Iterator[tuple[str, str]]:
    for part in _parts(package, _PROPERTIES):
        try:
            root = etree.fromstring(_opening(package, part), etree.XMLParser(resolve_entities=False, no_network=True))
        except etree.XMLSyntaxError:
            continue
        yield from ((etree.QName(each).localname, each.text) for each in root.iter("{*}*") if each.text)
