"""Tells an edit to a row from a row that says what it said, but is now read otherwise."""

from collections import Counter
from dataclasses import dataclass

from crawlers.facts import COMPARED_LENGTH, Facts, whole_text, words
from crawlers.formats import Row
from crawlers.patterns.marks import quote
from crawlers.values import find_values

LONGEST_VALUE = 40


@dataclass(frozen=True, slots=True)
class Misreading:
    reason: str
    # The field has gained new words, as "+ support" or "Sold out" would do. In a few rows that is just an edit.
    may_be_edit: bool


def find_misreading(old_row: Row, known: Facts, row: Row, read: Facts) -> Misreading | None:
    before, after = whole_text(old_row), whole_text(row)
    found, old_words = [], words(before.text, longest=None)
    has_new_numbers = any(map(str.isdecimal, words(after.text, longest=None) - old_words))
    for name, value in known.text.items():
        if known.agrees(read, name) or after.count(value) < max(1, before.count(value)):
            continue
        now = read.text.get(name, "")
        # One counter may well take the value that another had.
        if has_new_numbers and value.isdecimal() and now.isdecimal():
            continue
        outcome = f"be read as {quote(now)}" if now else "be left out"
        reason = f"The {name} {quote(value)} still stands in the row, but would now {outcome}."
        found.append(Misreading(reason, not words(now) <= old_words))
    return min(found, key=lambda misreading: misreading.may_be_edit, default=None)


def has_new_rival(old_row: Row, known: Facts, row: Row, language: str | None) -> bool:
    """Whether a second price, time or date has come, as in "€5 (was €9)". The known one may be out of date."""

    def kinds(text: str) -> Counter[str]:
        return Counter(found.type for found in find_values(text[:COMPARED_LENGTH], language))

    before, after = whole_text(old_row).text, whole_text(row).text
    # Only moving a value can make it stand out as one, so it must have come with new words.
    gained = kinds(after) - kinds(before) if words(after) - words(before) else Counter()
    return bool(gained) and any(gained & kinds(value) for value in known.text.values() if len(value) < LONGEST_VALUE)


def share_left(known: Facts, row: Row) -> float:
    """Of what its record says, in a row that can no longer be read."""
    return sum(map(whole_text(row).has, known.text.values())) / max(1, len(known.text))
