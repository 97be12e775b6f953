"""The Fieldmark engine: plain Python that needs no Django, database or network. See docs/reference/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document, Row, read
from crawlers.learning import learn
from crawlers.patterns.dafsa import Dafsa
from crawlers.results import Held, Record, Result
from crawlers.topics import TopicModel, learn_topics
from crawlers.values import parse_column

if TYPE_CHECKING:
    from crawlers.stories import read_story
    from crawlers.suggestions import suggest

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

# These are slow to load, and a list's run needs neither.
_LOADED_ON_FIRST_USE = {"read_story": "crawlers.stories", "suggest": "crawlers.suggestions"}


def __getattr__(name: str) -> object:
    if name not in _LOADED_ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LOADED_ON_FIRST_USE[name]), name)
