"""The Fieldmark engine: plain Python that needs no Django, database or network. See docs/reference/python.md."""

from typing import TYPE_CHECKING

from crawlers.api import learn, suggest
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document, Row, read
from crawlers.patterns.dafsa import Dafsa
from crawlers.results import Held, Record, Result
from crawlers.topics import TopicModel, learn_topics
from crawlers.values import parse_column

if TYPE_CHECKING:
    from crawlers.stories import read_story

__all__ = [
    "Dafsa",
    "Document",
    "Extractor",
    "FieldmarkError",
    "Held",
    "Record",
    "Result",
    "Row",
    "TopicModel",
    "learn",
    "learn_topics",
    "parse_column",
    "read",
    "read_story",
    "suggest",
]


def __getattr__(name: str) -> object:
    """Load the reading of stories on first use, since it is slow to load and only news sites need it."""
    if name != "read_story":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from crawlers.stories import read_story

    return read_story
