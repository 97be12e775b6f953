"""A row as pairing sees it: what it is called, when it takes place, and what else it says."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

from crawlers.digests import digest
from crawlers.exports.roles import PLACES, TITLES
from crawlers.facts import COMPARED_LENGTH, words
from crawlers.formats import Row
from crawlers.values import find_values, fits, parse_column

# Parts that say when a row was written, and not what it is about.
STAMPS = ("published", "updated")
LONGEST_DATE = 40

_DIGIT = re.compile(r"\d")
_LETTERS_OR_DIGITS = re.compile(r"\d+|[^\W\d_]+")
_WORD_AND_NUMBER = re.compile(r"(?:(\w)\w*\.? |#)(\d+)")
# As a calendar's reader writes it: the UID, and the occurrence's original start.
_OCCURRENCE = re.compile(r"(.+)/\d{4}-\d\d-\d\dT[\d:]{8}")


class When(NamedTuple):
    """An item's date as it is written, and the days that it means if those are certain."""

    text: str = ""
    first: date | None = None
    last: date | None = None
    # It is only mentioned in the row's text, below the title.
    is_mention: bool = False


@dataclass(eq=False)
class Item:
    """All is worked out on first use, since most rows are paired by their digest alone."""

    row: Row
    # The day on which the row's text was first fetched.
    read_on: date
    language: str | None = None
    # What was read from the row, if anything.
    text: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, str] = field(default_factory=dict)
    types: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def content(self) -> tuple[tuple[str, str], ...]:
        return content_of(self.row)

    @cached_property
    def name(self) -> frozenset[str]:
        """The words of its title, without any date or time that stands in it."""
        title = self._title
        if _DIGIT.search(title) and not self._date_field:
            for found in reversed(find_values(title[:COMPARED_LENGTH], self.language)):
                title = f"{title[: found.start]} {title[found.end :]}"
        return frozenset(words(title))

    @property
    def name_key(self) -> str:
        """Finds the item again when it returns. It leaves out numbers, since they may be counters."""
        kept = without_numbers(self.name)
        return digest(" ".join(sorted(kept))) if kept else ""

    @cached_property
    def words(self) -> frozenset[str]:
        return self.name | words(" ".join(text for _, text in self.content))

    @cached_property
    def wording(self) -> frozenset[str]:
        """What stays when a counter changes."""
        return without_numbers(self.words)

    @cached_property
    def details(self) -> frozenset[tuple[str, str]]:
        """Its fields that are plain words, such as a place."""
        return frozenset((name, text) for name, text in self.text.items() if not _DIGIT.search(text))

    @cached_property
    def when(self) -> When:
        """From its date field, or else from the first date that its text mentions."""
        if name := self._date_field:
            return _when(self.text[name], self.values.get(name) or self._parse(self.text[name], "datetime"))
        for number, (_, text) in enumerate(self._parts_in_order):
            for found in find_values(text[:COMPARED_LENGTH], self.language):
                if found.type == "date":
                    written = text[found.start : found.end]
                    return _when(written, self._parse(written, "date"))._replace(is_mention=number > 0)
        return When()

    @cached_property
    def time(self) -> str:
        """The time of day at which it starts, as "20:30". Blank if it has none."""
        for name, type in self.types.items():
            if (type == "time" or name == "time") and name in self.text:
                return (self.values.get(name) or self._parse(self.text[name], "time"))[:5]
        if self._date_field:
            return self.values.get(self._date_field, "").partition("/")[0].partition("T")[2][:5]
        for _, text in self._parts_in_order:
            for found in find_values(text[:COMPARED_LENGTH], self.language):
                if found.type == "time":
                    return self._parse(text[found.start : found.end], "time")[:5]
        return ""

    def day_as_of(self, today: date) -> date | None:
        """What a date such as "tomorrow" means if it is said today. None for any other kind of date."""
        if not self._date_field or _DIGIT.search(written := self.text[self._date_field]):
            return None
        return _when(written, parse_column([written], "date", self.language, today)[0] or "").first

    @property
    def labels(self) -> set[str]:
        """The numbers in its title that name something, as in "Train 815" and "#12"."""
        return {number for initial, number in _WORD_AND_NUMBER.findall(self._title) if not initial.islower()}

    @property
    def series(self) -> str | None:
        """The UID of the calendar's series of which it is an occurrence."""
        found = _OCCURRENCE.fullmatch(self.row.guid or "")
        return found[1] if found else None

    @property
    def stamped_on(self) -> date | None:
        return date.fromisoformat(self.row.published[:10]) if self.row.published else None

    def _parse(self, text: str, type: str) -> str:
        return parse_column([text], type, self.language, self.read_on)[0] or ""

    @cached_property
    def _date_field(self) -> str | None:
        for name, type in self.types.items():
            if type in ("date", "datetime") and name in self.text and not self._is_stamp(name):
                return name
        # A definition need not give types.
        for name, text in self.text.items():
            is_short = len(text) <= LONGEST_DATE and self.types.get(name) == "text"
            if is_short and (name == "date" or (_DIGIT.search(text) and fits(text, "date", self.language))):
                return None if self._is_stamp(name) else name
        return None

    def _is_stamp(self, name: str) -> bool:
        if name in STAMPS:
            return True
        holders = {part for part, text in self.row.parts.items() if self.text[name] in text}
        return bool(holders) and holders <= set(STAMPS)

    @property
    def _title(self) -> str:
        texts = {name.lower(): text for name, text in self.text.items() if self.types.get(name) == "text"}
        for name in TITLES:
            if name in texts:
                return texts[name]
        for name, text in texts.items():
            if name not in (*PLACES, self._date_field, "time") and not text.isdecimal():
                return text
        return self.row.parts.get("title") or next(iter(self.row.parts.values()), "")

    @property
    def _parts_in_order(self) -> list[tuple[str, str]]:
        return [(part, text) for part, text in self.row.parts.items() if part not in STAMPS]


@dataclass(eq=False, kw_only=True)
class KnownItem(Item):
    """An item of an earlier fetch."""

    first_seen: date
    last_seen: date
    is_listed: bool = True
    # When it was found to have left the source, if that is known.
    left_on: date | None = None

    @property
    def is_called_off(self) -> bool:
        """It vanished before its day, and so may not have taken place."""
        return bool(not self.is_listed and self.left_on and self.when.first and self.left_on < self.when.first)


def content_of(row: Row) -> tuple[tuple[str, str], ...]:
    return tuple(sorted([item for item in row.parts.items() if item[0] not in STAMPS]))


def without_numbers(found: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in found if not word.isdecimal())


def are_related(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether the shorter has at least half of its words in the longer."""
    return len(one & other) >= min(len(one), len(other)) / 2


def _when(text: str, value: str) -> When:
    spelling = " ".join(word.lstrip("0") for word in _LETTERS_OR_DIGITS.findall(text.casefold()))
    if not value:
        return When(spelling)
    first, _, last = value.partition("/")
    return When(spelling, date.fromisoformat(first[:10]), date.fromisoformat((last or first)[:10]))
