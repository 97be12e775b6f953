"""Chooses a reader by the first bytes where they are decisive, and by the server's word elsewhere."""

import mimetypes
import re
from enum import Enum, auto
from pathlib import PurePosixPath
from urllib.parse import unquote

from w3lib.encoding import html_to_unicode

from crawlers.formats.raw import Signature, find_signature

UNKNOWN = "application/octet-stream"


class Format(Enum):
    PAGE = auto()
    TEXT = auto()
    XML = auto()
    PDF = auto()
    OFFICE = auto()
    OLD_OFFICE = auto()
    IMAGE = auto()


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
# Without the machine's own tables, so that every installation agrees.
_BY_ENDING = mimetypes.MimeTypes().types_map[True] | {".md": "text/markdown", ".map": "application/json"}


def media_type_of(content_type: str | None) -> str:
    stated = _MEDIA_TYPE.search((content_type or "")[:500].lower())
    return stated[0] if stated else UNKNOWN


def file_name(url: str) -> PurePosixPath:
    path = re.sub(r"^[a-zA-Z]+://[^/]*", "", re.split(r"[?#;]", url, maxsplit=1)[0])
    return PurePosixPath(PurePosixPath(unquote(path)).name)


def format_of(data: bytes, url: str, content_type: str | None) -> Format | None:
    if _PDF.match(data[:1100]):
        return Format.PDF
    if data.startswith(b"PK\x03\x04"):
        return Format.OFFICE
    if data.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"):
        return Format.OLD_OFFICE
    if _IMAGE.match(data):
        return Format.IMAGE
    media_type = media_type_of(content_type)
    start = html_to_unicode(content_type, data[:4000])[1]
    is_text = len(_CONTROLS.findall(start)) <= 0.03 * len(start)
    signature = _markup_signature(start) if is_text else None
    if _SAYS_NOTHING.fullmatch(media_type):
        ending = file_name(url).suffix.lower()
        media_type = _BY_ENDING.get(ending, "text/plain") if signature is None else "text/plain"
    if media_type.startswith("image/"):
        # A page under an image's name is a server's way to say "not found".
        return Format.PAGE if signature is Signature.PAGE else Format.IMAGE
    is_page = media_type in ("text/html", "application/xhtml+xml")
    if not is_text:
        return None
    if signature is Signature.PAGE and media_type == "application/msword":
        # Word opens HTML, so many sites make their .doc files of it.
        return Format.PAGE
    if is_page or _TEXT.fullmatch(media_type) or _XML.fullmatch(media_type) or _PACKED.fullmatch(media_type):
        if signature is Signature.XML_FEED:
            return Format.XML
        # Other XML may open with a <title> or a <section> too.
        if is_page or (signature is Signature.PAGE and (not _XML.fullmatch(media_type) or "<html" in start)):
            return Format.PAGE
    return Format.XML if _XML.fullmatch(media_type) else Format.TEXT if _TEXT.fullmatch(media_type) else None


def claims_to_be_readable(media_type: str) -> bool:
    """Whether a file of this type is damaged, rather than of another kind, if no reader takes it."""
    return media_type == "text/html" or bool(_PACKED.fullmatch(media_type))


def _markup_signature(start: str) -> Signature | None:
    """Text that only quotes some HTML further down is no page."""
    if not start.lstrip().startswith("<"):
        return None
    signature, _ = find_signature(start)
    return signature
