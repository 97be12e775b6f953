from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from crawlers.errors import FieldmarkError


@dataclass(frozen=True, slots=True)
class Reading:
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
        self.media_type, self.cause = media_type, cause


class Refusal(Exception):
    """What the reader of one kind raises, with a cause of `Unreadable`. `TextReader` adds the type and the words."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause
