"""Whether two sources really say different things about one event, and not just in different words."""

import re
from datetime import datetime

from rapidfuzz import fuzz

from crawlers.collections.occurrences import first_span
from crawlers.exports.records import ExportedRecord, place_of
from crawlers.field_meanings import PLACE_MEANINGS, meanings_of
from crawlers.list_fields import split_items
from crawlers.values.comparing import AMOUNTS, MOMENTS, comparable
from crawlers.values.context import to_the_minute

# Out of 100. "Gr. Zaal" reaches it for "Grote Zaal", and "Kleine Zaal" does not.
LEAST_LIKENESS = 80
# A longer text is prose, which each source writes for itself.
LONGEST_FACT = 100
# Two titles that share a word of this length differ by a tour's name or the like.
TELLING_LENGTH = 4

# Of these each source has its own.
_OWN_MEANINGS = frozenset(
    ("description", "subtitle", "note", "category", "published", "updated", "author", "number", "image", "link", "file")
)
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\d+(?:[.,]\d\d?(?!\d))?")
_CURRENCY = re.compile(r"[A-Z]{3}")


def differs(name: str, one: ExportedRecord, other: ExportedRecord) -> bool:
    """Tell whether two lined-up records contradict each other in a field that both have."""
    if one.text[name] == other.text[name] and one.values.get(name) == other.values.get(name):
        return False
    meaning = one.meanings.get(name, "")
    types = {one.types[name], other.types[name]}
    if "link" in types or not _OWN_MEANINGS.isdisjoint([meaning] if meaning else meanings_of(name)):
        return False
    if not types.isdisjoint(MOMENTS):
        return _moments_differ(name, one, other)
    if meaning == "price" or not types.isdisjoint(AMOUNTS):
        return _amounts_differ(one.values.get(name, one.text[name]), other.values.get(name, other.text[name]))
    if meaning == "status":
        return one.status != other.status
    if meaning in PLACE_MEANINGS:
        # One source may call the hall the location, and another the house.
        return not (are_alike(one.text[name], place_of(other)) or are_alike(other.text[name], place_of(one)))
    if meaning == "title" and not _telling_words(one.text[name]).isdisjoint(_telling_words(other.text[name])):
        return False
    if name in one.many:
        return not any(are_alike(item, other.text[name]) for item in split_items(one.text[name]))
    is_prose = max(len(one.text[name]), len(other.text[name])) > LONGEST_FACT
    return not is_prose and not are_alike(one.text[name], other.text[name])


def are_alike(one: str, other: str) -> bool:
    """Tell whether two short texts are one, spelt otherwise or with more to it. "Hall 1" is not "Hall 2"."""
    words = _WORD.findall(comparable(one))
    other_words = _WORD.findall(comparable(other))
    shorter, longer = sorted(["".join(words), "".join(other_words)], key=len)
    if shorter == longer:
        return True
    labels = _labels_in(words)
    other_labels = _labels_in(other_words)
    if labels - other_labels and other_labels - labels:
        return False
    if len(shorter) >= TELLING_LENGTH and shorter in longer:
        return True
    return fuzz.token_set_ratio(" ".join(words), " ".join(other_words)) >= LEAST_LIKENESS


def _labels_in(words: list[str]) -> set[str]:
    return {word for word in words if word.isdigit() or (len(word) == 1 and word.isascii())}


def _telling_words(title: str) -> set[str]:
    return {word for word in _WORD.findall(comparable(title)) if len(word) >= TELLING_LENGTH}


def _amounts_differ(one: str, other: str) -> bool:
    """One price is no contradiction of a range or a list that has it."""
    currencies = set(_CURRENCY.findall(one))
    other_currencies = set(_CURRENCY.findall(other))
    if currencies and other_currencies and currencies.isdisjoint(other_currencies):
        return True
    numbers = _numbers_in(one)
    other_numbers = _numbers_in(other)
    return bool(numbers - other_numbers and other_numbers - numbers)


def _numbers_in(text: str) -> set[float]:
    return {float(number.replace(",", ".")) for number in _NUMBER.findall(text)}


def _moments_differ(name: str, one: ExportedRecord, other: ExportedRecord) -> bool:
    """What one leaves out, such as the time of a day or the end of a range, is no contradiction."""
    forms = split_items(one.values.get(name, ""))
    other_forms = split_items(other.values.get(name, ""))
    if not (forms and other_forms):
        return False
    if any(_read_alike(form, other_form) for form in forms for other_form in other_forms):
        return False
    return not _is_same_in_another_zone(one.meanings.get(name, ""), one, other)


def _read_alike(one: str, other: str) -> bool:
    pairs = zip(to_the_minute(one).split("/"), to_the_minute(other).split("/"), strict=False)
    return all(end.startswith(other_end) or other_end.startswith(end) for end, other_end in pairs)


def _is_same_in_another_zone(meaning: str, one: ExportedRecord, other: ExportedRecord) -> bool:
    span = first_span(one)
    other_span = first_span(other)
    if not (span and other_span and isinstance(span.start, datetime)) or span.start != other_span.start:
        return False
    if meaning in ("date", "time") and not (span.end and other_span.end):
        return True
    return meaning != "doors" and span.end == other_span.end
