"""The Fieldmark engine: plain Python that needs no Django, database or network. See docs/reference/python.md."""

from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document, Row, read
from crawlers.learning import learn
from crawlers.patterns.dafsa import Dafsa
from crawlers.results import Held, Record, Result
from crawlers.stories import read_story
from crawlers.topics import TopicModel, learn_topics
from crawlers.values import parse_column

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
]
