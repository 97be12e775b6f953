"""The text layer of a PDF. This runs only in the helper process."""

import re
import time
from contextlib import suppress
from io import BytesIO

from pypdf import PdfReader
from pypdf.errors import DependencyError, LimitReachedError

from crawlers.archive.texts.limits import MAX_TEXT
from crawlers.archive.texts.metadata import stated_day, stated_title
from crawlers.archive.texts.model import Reading, Refusal

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]{2,}+)[-\u00ad] ?\n([^\W\d_]{2,}+)")


def read_pdf(data: bytes, seconds: float) -> Reading:
    try:
        document = PdfReader(BytesIO(data))
        if document.is_encrypted and not document.decrypt(""):
            raise Refusal("locked")
        # A long book gives its first pages in time, rather than nothing.
        text = _text(document, time.monotonic() + seconds * 2 / 3)
    except (DependencyError, NotImplementedError):
        raise Refusal("locked") from None
    except LimitReachedError:
        raise Refusal("too_large") from None
    title, created, language = _metadata(document)
    return Reading("pdf", stated_title(title), text, stated_day(created), language or None)


def _text(document: PdfReader, deadline: float) -> str:
    pages, size = [], 0
    failure: Exception = Refusal("empty")
    for page in document.pages:
        if size > MAX_TEXT or time.monotonic() > deadline:
            failure = Refusal("too_slow")
            break
        try:
            pages.append(page.extract_text().strip())
            size += len(pages[-1])
        except Exception as error:
            # One damaged page costs only its own text.
            failure = error
    if not size:
        raise failure
    return _BROKEN_WORD.sub(_mended, "\n".join(pages).translate(_LIGATURES))


def _mended(broken: re.Match[str]) -> str:
    """Nothing tells "experi-ment" from "long-term" at the end of a line, so both spellings are kept."""
    return f"{broken[1]}{broken[2]} ({broken[1]}-{broken[2]})" if broken[2].islower() else broken[0]


def _metadata(document: PdfReader) -> tuple[str, str, str]:
    """Title, time of creation and language. Damage here does not cost the text."""
    title = created = language = ""
    with suppress(Exception):
        if stated := document.metadata:
            title, created = str(stated.title or ""), str(stated.creation_date_raw or "")
    with suppress(Exception):
        language = str(document.root_object["/Lang"])
    with suppress(Exception):
        # PDF 2.0 has them only as XMP.
        if not (title and created) and (xmp := document.xmp_metadata):
            title = title or next(iter((xmp.dc_title or {}).values()), "")
            created = created or str(xmp.xmp_create_date or "")
    return title, created, language
