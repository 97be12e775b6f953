"""Hands a document to the reader of its kind, and cleans what comes back."""

import logging
import re
import time
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Self

from crawlers.archive.texts.documents import (
    MAX_BYTES,
    MAX_MEMORY,
    MAX_SECONDS,
    MAX_TEXT,
    MAX_TITLE,
    DocumentKind,
    DocumentText,
    NoTextError,
    Unreadable,
    claims_to_be_readable,
    file_name,
    kind_of,
    media_type_of,
)
from crawlers.formats.text import plain_line, plain_lines

if TYPE_CHECKING:
    from crawlers.process_pool import SingleProcessPool

_MESSAGES = {
    "unsupported": "No text is taken from this kind of file.",
    "too_large": "The document is too large to take its text: the limits are 50 MB, 200 MB unpacked, 10 MB for a page.",
    "too_slow": "The document took too long to read.",
    "damaged": "The document is damaged or cut off, so its text cannot be read.",
    "locked": "The document is locked with a password.",
    "empty": "The document holds no text: it is blank, or a scan.",
}
_LANGUAGE = re.compile(r"\s*([a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,4}){0,2})(?![a-zA-Z])")
_LINE_END = re.compile(r"[\r\v\f\x1c-\x1f\x85]")

logger = logging.getLogger(__name__)


class TextReader:
    """Takes the text from documents, for one thread at a time.

    Its second process starts with the first PDF or office file, and is then reused.
    """

    def __init__(self, seconds: float = MAX_SECONDS, memory: int = MAX_MEMORY) -> None:
        self._seconds = seconds
        self._memory = memory
        self._pool: SingleProcessPool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.kill()
            self._pool = None

    def read(self, data: bytes, url: str, content_type: str | None, fetched_at: datetime | None = None) -> DocumentText:
        """Take the text from a document, or raise `Unreadable` and nothing else.

        `fetched_at` tells a page's own date from the day of the visit in its masthead.
        """
        try:
            return _cleaned(self._read(data, url, content_type, fetched_at), url)
        except NoTextError as failure:
            cause = failure.cause
        except Exception as error:
            # One odd document that trips a library must not end an import.
            logger.warning("A document could not be read: %r", error)
            cause = "damaged"
        raise Unreadable(media_type_of(content_type), cause, _MESSAGES[cause])

    def _read(self, data: bytes, url: str, content_type: str | None, fetched_at: datetime | None) -> DocumentText:
        # The reading of stories is slow to load, and most processes have no document to read.
        from crawlers.archive.texts.markup import read_image, read_page, read_text, read_xml

        kind = kind_of(data, url, content_type)
        if kind is None and not claims_to_be_readable(media_type_of(content_type)):
            raise NoTextError("unsupported")
        if not data:
            raise NoTextError("empty")
        if kind is None:
            raise NoTextError("damaged")
        if kind is DocumentKind.IMAGE:
            return read_image(url)
        if len(data) > MAX_BYTES:
            raise NoTextError("too_large")
        if kind is DocumentKind.PAGE:
            return read_page(data, url, content_type, fetched_at)
        if kind is DocumentKind.XML:
            return read_xml(data, url, content_type)
        if kind is DocumentKind.TEXT:
            return read_text(data, url, content_type)
        return self._read_in_process(kind, data)

    def _read_in_process(self, kind: DocumentKind, data: bytes) -> DocumentText:
        """Read a PDF or office file, whose cost cannot be told from its size, where it can be stopped."""
        from crawlers.process_pool import SingleProcessPool  # Slow to load, and seldom needed.

        is_reused = self._pool is not None
        self._pool = self._pool or SingleProcessPool()
        started = time.monotonic()
        try:
            answer = self._pool.submit(_read_within_limits, kind, data, self._seconds, self._memory).result()
        except BrokenExecutor:
            self.close()
            if time.monotonic() - started >= self._seconds:
                raise NoTextError("too_slow") from None
            if is_reused:
                # Someone may have killed it, or earlier files may have filled its memory.
                return self._read_in_process(kind, data)
            raise NoTextError("too_large") from None
        except BaseException:
            # The next document must not wait for this one.
            self.close()
            raise
        if isinstance(answer, str):
            raise NoTextError(answer)
        return answer


def _cleaned(document: DocumentText, url: str) -> DocumentText:
    """Tidy and cut the title, text and language, or raise NoTextError if nothing is left to search."""
    # A soft hyphen would split its word in the index.
    title = plain_line(document.title.replace("\u00ad", "")[:MAX_TITLE])
    text = document.text.replace("\u00ad", "")
    if document.type != "page":
        text = _LINE_END.sub("\n", text)
    text = plain_lines(text)[:MAX_TEXT]
    needs_no_text = document.type == "image" or (document.type == "page" and (title or document.captions))
    if not (text or needs_no_text):
        raise NoTextError("empty")
    language = _LANGUAGE.match(document.language or "")
    return replace(
        document,
        title=title or plain_line(file_name(url).name[:MAX_TITLE]),
        text=text,
        language=language[1].replace("_", "-") if language else None,
    )


def _read_within_limits(kind: DocumentKind, data: bytes, seconds: float, memory: int) -> DocumentText | str:
    """Return the text, or the cause for which there is none. Passing a limit ends the process."""
    # Their libraries are slow to load, and only this process needs them.
    from crawlers.archive.texts.office_and_pdf import read_office, read_old_word, read_pdf
    from crawlers.process_pool import ending_past_limits

    try:
        with ending_past_limits(seconds, memory):
            if kind is DocumentKind.PDF:
                return read_pdf(data, seconds)
            if kind is DocumentKind.OFFICE:
                return read_office(data)
            return read_old_word(data)
    except NoTextError as failure:
        return failure.cause
    except MemoryError:
        return "too_large"
    except Exception:
        return "damaged"
