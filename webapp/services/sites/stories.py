"""A stored record as a story to read: its title, author, date and text, and the topics that it is filed under."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.db.models.functions import Lower

from crawlers.exports.events import DATED_TYPES
from crawlers.exports.records import title_of
from crawlers.scope import AUTHOR
from webapp.models import Record
from webapp.models.topics import Topic
from webapp.services.exports.records import RecordReader

# What sites and feeds call the fields, the likeliest first.
DATE_NAMES = ("date", "published")
TEXT_NAMES = ("text", "content", "summary", "description")


@dataclass(frozen=True, slots=True)
class ShownStory:
    title: str
    author: str
    # Its normal form, or else as it was written.
    date: str
    text: str
    # Any further fields, by name.
    others: dict[str, str]


def story_to_read(stored: Record) -> ShownStory:
    """Describe a record as it is published. A person may have given its fields other names."""
    record = RecordReader(stored.crawler, None).of_rows([stored.pk])[stored.pk]
    title = title_of(record)
    others = {name: record.in_one_line(name, text) for name, text in record.text.items() if text != title}
    author = others.pop(AUTHOR, "")
    dated = [name for name, type in record.types.items() if type in DATED_TYPES]
    date_name = next((name for name in (*DATE_NAMES, *dated) if name in others), "")
    written = others.pop(date_name, "")
    longest_first = sorted(others, key=lambda name: -len(others[name]))
    text_name = next((name for name in (*TEXT_NAMES, *longest_first) if name in others), "")
    text = others.pop(text_name, "")
    return ShownStory(title, author, record.values.get(date_name) or written, text, others)


def topics_of(stored: Record) -> QuerySet[Topic]:
    return Topic.objects.filter(filings__row=stored.pk, filings__is_in=True).order_by(Lower("name"))
