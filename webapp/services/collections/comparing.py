"""Lays the records of several sources side by side, field by field, and marks where they differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.text import Truncator

from crawlers.date_wording import normal_form_in_words
from crawlers.exports.records import ExportedRecord, local_words, moments_of, place_of, title_of
from crawlers.list_fields import split_items
from crawlers.values.comparing import MOMENTS, comparable
from webapp.models import Crawler
from webapp.services.collections.sources import CollectionSources, SourceRecord

SHOWN_CHARACTERS = 300
SHOWN_MOMENTS = 6

# A time or an amount is one word.
_WORD = re.compile(r"(\w+(?:[:.]\d+)*)")


@dataclass(frozen=True, slots=True)
class ComparedValue:
    crawler: Crawler
    # Its words and what stands between them, each with whether it is marked as different.
    pieces: list[tuple[str, bool]]
    is_taken: bool = False
    disagrees: bool = False


@dataclass(frozen=True, slots=True)
class ComparedField:
    name: str
    # One for each source.
    values: list[ComparedValue]
    # What the merged record says.
    taken: str = ""


def compare_pair(sources: CollectionSources, one: SourceRecord, other: SourceRecord) -> list[ComparedField]:
    """Mark in each of two records the words that the other lacks."""
    fields = []
    for name in _field_names(sources, [one, other]):
        first = _wording(one.record, name)
        second = _wording(other.record, name)
        values = [
            ComparedValue(one.crawler, _marked(first, against=second)),
            ComparedValue(other.crawler, _marked(second, against=first)),
        ]
        fields.append(ComparedField(name, values))
    return fields


def compare_with_merged(
    sources: CollectionSources, merged: ExportedRecord, members: Sequence[SourceRecord]
) -> list[ComparedField]:
    """Say which member each value was taken from, and mark the members that disagree with it."""
    disagreeing = {(each.field, each.crawler, each.text) for each in merged.disagreements}
    fields = []
    for name in _field_names(sources, members):
        taken = _wording(merged, name)
        giver = next((member for member in members if taken and _says_the_same(member.record, merged, name)), None)
        values = []
        for member in members:
            disagrees = (name, member.crawler.name, member.record.text.get(name)) in disagreeing
            pieces = _marked(_wording(member.record, name), against=taken if disagrees else "")
            values.append(ComparedValue(member.crawler, pieces, member is giver, disagrees))
        fields.append(ComparedField(name, values, taken))
    return fields


def describe(record: ExportedRecord) -> tuple[str, str]:
    """Give a record's title, and its dates, times and place in a line."""
    return title_of(record), " · ".join(filter(None, [*moments_of(record)[:SHOWN_MOMENTS], place_of(record)]))


def _field_names(sources: CollectionSources, members: Sequence[SourceRecord]) -> list[str]:
    filled = dict.fromkeys(name for member in members for name in member.record.text)
    columns = [column.name for column in sources.view.columns if column.name in filled]
    return list(dict.fromkeys([*columns, *filled]))


def _says_the_same(one: ExportedRecord, other: ExportedRecord, name: str) -> bool:
    return one.text.get(name) == other.text.get(name) and one.values.get(name) == other.values.get(name)


def _wording(record: ExportedRecord, name: str) -> str:
    """Write a value by its normal form, so that two ways of writing one date do not look like a difference."""
    text = record.in_one_line(name, record.text.get(name, ""))
    forms = split_items(record.values.get(name, ""))
    if forms and record.types[name] in MOMENTS:
        text = ", ".join(map(local_words, forms))
    elif forms and record.types[name] != "text":
        text = ", ".join(map(normal_form_in_words, forms))
    return Truncator(text).chars(SHOWN_CHARACTERS)


def _marked(text: str, against: str) -> list[tuple[str, bool]]:
    known = {comparable(word) for word in _WORD.findall(against)}
    pieces = []
    for piece in filter(None, _WORD.split(text)):
        differs = bool(known and _WORD.fullmatch(piece)) and comparable(piece) not in known
        pieces.append((piece, differs))
    return pieces
