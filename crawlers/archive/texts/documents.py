"""What is taken from a document, what that may cost, and how its kind is told.

The first bytes choose the kind where they are decisive, and the server's word does elsewhere.
"""

import mimetypes
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto
from pathlib import PurePosixPath
from urllib.parse import unquote

from w3lib.encoding import html_to_unicode

from crawlers.errors import FieldmarkError
from crawlers.formats.raw import Signature, find_signature

MAX_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_SECONDS = 30.0
MAX_MEMORY = 1_000_000_000
MAX_TEXT = 1_000_000
MAX_TITLE = 500
MAX_CAPTIONS = 1_000

UNKNOWN = "application/octet-stream"


_MEDIA_TYPE = re.compile(r"[\w.+-]{1,20}/[\w.+-]{1,79}", re.ASCII)
_SAYS_NOTHING = re.compile(r".*(?:octet-stream|unknown|download|/binary|/none)|application/http")
_PDF = re.compile(rb"[^<]{0,1024}?%PDF-\d\.\d\s*+%|[\s\xef\xbb\xbf]{0,1024}%PDF-")
_IMAGE = re.compile(rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF....WEBP|....ftypavif", re.DOTALL)
_TEXT = re.compile(
    r"text/(?:plain|(?:x-)?(?:csv|markdown|rst|vcard)|(?:tab|comma)-separated-values|calendar|vtt)|application/csv"
)
_XML = re.compile(r"(?:text|application)/(?:(?:rss|atom|rdf|tei)\+)?xml")
_PACKED = re.compile(r".*(?:pdf|officedocument|opendocument).*")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROLS_SHARE = 0.03
# Without the machine's own tables, so that every installation agrees.
_BY_ENDING = mimetypes.MimeTypes().types_map[True] | {".md": "text/markdown", ".map": "application/json"}


@dataclass(frozen=True, slots=True)
class DocumentText:
    """The text that was taken from a document, with what the document says about itself."""

    # One of: page, text, pdf, word, image.
    type: str
    title: str
    text: str
    # The date that the document gives itself, and the language that it declares.
    day: date | None = None
    language: str | None = None
    # Of a page: the alt text of its images, by their absolute addresses.
    captions: Mapping[str, str] = field(default_factory=dict)


class Unreadable(FieldmarkError):
    """No text can be taken from a document."""

    def __init__(self, media_type: str, cause: str, message: str) -> None:
        super().__init__(message)
        # The cause is one of: unsupported, too_large, too_slow, damaged, locked, empty.
        self.cause = cause
        self.media_type = media_type


class NoTextError(Exception):
    """The reader of one kind gives up, with a cause of `Unreadable`. `TextReader` adds the type and the words."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


class DocumentKind(Enum):
    PAGE = auto()
    TEXT = auto()
    XML = auto()
    PDF = auto()
    OFFICE = auto()
    OLD_OFFICE = auto()
    IMAGE = auto()


def media_type_of(content_type: str | None) -> str:
    stated = _MEDIA_TYPE.search((content_type or "")[:500].lower())
    if not stated:
        return UNKNOWN
    return stated[0]


def file_name(url: str) -> PurePosixPath:
    path = re.sub(r"^[a-zA-Z]+://[^/]*", "", re.split(r"[?#;]", url, maxsplit=1)[0])
    return PurePosixPath(PurePosixPath(unquote(path)).name)


def kind_of(data: bytes, url: str, content_type: str | None) -> DocumentKind | None:
    """Tell which reader a document needs, or return None if there is none for it."""
    if _PDF.match(data[:1100]):
        return DocumentKind.PDF
    if data.startswith(b"PK\x03\x04"):
        return DocumentKind.OFFICE
    if data.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"):
        return DocumentKind.OLD_OFFICE
    if _IMAGE.match(data):
        return DocumentKind.IMAGE
    start = html_to_unicode(content_type, data[:4000])[1]
    is_text = len(_CONTROLS.findall(start)) <= _MOST_CONTROLS_SHARE * len(start)
    signature = _markup_signature(start) if is_text else None
    media_type = media_type_of(content_type)
    if _SAYS_NOTHING.fullmatch(media_type):
        media_type = "text/plain"
        if signature is None:
            media_type = _BY_ENDING.get(file_name(url).suffix.lower(), media_type)
    if media_type.startswith("image/"):
        # A page under an image's name is a server's way to say "not found".
        if signature is Signature.PAGE:
            return DocumentKind.PAGE
        return DocumentKind.IMAGE
    if not is_text:
        return None
    return _kind_of_text(media_type, signature, start)


def _kind_of_text(media_type: str, signature: Signature | None, start: str) -> DocumentKind | None:
    if signature is Signature.PAGE and media_type == "application/msword":
        # Word opens HTML, so many sites make their .doc files of it.
        return DocumentKind.PAGE
    says_page = media_type in ("text/html", "application/xhtml+xml")
    says_xml = _XML.fullmatch(media_type)
    says_text = _TEXT.fullmatch(media_type)
    if not (says_page or says_xml or says_text or _PACKED.fullmatch(media_type)):
        return None
    if signature is Signature.XML_FEED:
        return DocumentKind.XML
    # Other XML may open with a <title> or a <section> too.
    looks_like_page = signature is Signature.PAGE and (not says_xml or "<html" in start)
    if says_page or looks_like_page:
        return DocumentKind.PAGE
    if says_xml:
        return DocumentKind.XML
    if says_text:
        return DocumentKind.TEXT
    return None


def claims_to_be_readable(media_type: str) -> bool:
    """Tell whether a file of this type is damaged, rather than of another kind, if no reader takes it."""
    return media_type == "text/html" or bool(_PACKED.fullmatch(media_type))


def _markup_signature(start: str) -> Signature | None:
    """Tell what markup a text opens with. One that only quotes some HTML further down is no page."""
    if not start.lstrip().startswith("<"):
        return None
    signature, _ = find_signature(start)
    return signature
