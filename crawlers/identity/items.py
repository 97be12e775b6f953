"""A row as pairing sees it: what it is called, when it takes place, and what else it says."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple

from crawlers.digests import key_or_blank
from crawlers.extractor import Extractor
from crawlers.facts import COMPARED_LENGTH, Facts, words
from crawlers.field_names import PLACES, TITLES
from crawlers.formats import Document, Row
from crawlers.formats.data.volatile import without_volatile
from crawlers.identity.known import KnownRow
from crawlers.list_fields import split_items
from crawlers.results import Result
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
    # The day on which it begins, or each of them if it is a list.
    days: frozenset[date] = frozenset()


@dataclass(eq=False)
class Item:
    """A row with what was read from it. The rest is worked out on first use, since most rows have not changed."""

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
        """The digest that finds the item when it returns. It leaves out numbers, since they may be counters."""
        return key_or_blank(" ".join(sorted(without_numbers(self.name))))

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
        """The date in its date field, or else the first that its text mentions."""
        name = self._date_field
        if name:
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
            start, _, _ = self.values.get(self._date_field, "").partition("/")
            _, _, time = start.partition("T")
            return time[:5]
        for _, text in self._parts_in_order:
            for found in find_values(text[:COMPARED_LENGTH], self.language):
                if found.type == "time":
                    return self._parse(text[found.start : found.end], "time")[:5]
        return ""

    def day_as_of(self, today: date) -> date | None:
        """Return what a date such as "tomorrow" means if it is said today, or None for any other kind of date."""
        written = self.text.get(self._date_field or "")
        if not written or _DIGIT.search(written):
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
        return found and found[1]

    @property
    def stamped_on(self) -> date | None:
        if not self.row.published:
            return None
        return date.fromisoformat(self.row.published[:10])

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
                if self._is_stamp(name):
                    return None
                return name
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
    is_withdrawn: bool = False
    # When it was found to have left the source, if that is known.
    left_on: date | None = None

    @property
    def is_called_off(self) -> bool:
        """Whether it vanished before its day, and so may not have taken place."""
        if self.is_listed or self.left_on is None or self.when.first is None:
            return False
        return self.left_on < self.when.first


class ItemReader:
    """Presents the rows of one run, fetched or known, as items."""

    def __init__(self, extractor: Extractor, document: Document, seen_at: datetime | None) -> None:
        self.extractor = extractor
        self.document = document
        self._seen_at = seen_at
        self._language = extractor.language or document.language
        self._zone = extractor.zone
        self._known: dict[KnownRow, KnownItem] = {}
        # The time of the fetch, on the crawler's clock.
        self.moment = document.fetched_at.astimezone(self._zone)

    def of_result(self, result: Result) -> list[Item]:
        read = self._facts_by_row(result)
        return [self.of_row(row, read.get(number)) for number, row in enumerate(result.rows)]

    def of_row(self, row: Row, read: Facts | None = None) -> Item:
        day = self._day(row.fetched_at or self.moment)
        row = self._as_compared(row)
        if read is None:
            return Item(row, day, self._language)
        return Item(row, day, self._language, read.text, read.values, self.extractor.types)

    def of_known(self, rows: Sequence[KnownRow]) -> list[KnownItem]:
        """Return the item of each row. One that waits for a person has no record or an old one, so it is read anew."""
        unseen = [known for known in rows if known not in self._known]
        waiting = [known for known in unseen if known.cause or not known.record]
        guesses = {}
        if waiting:
            result = self.extractor.read(replace(self.document, rows=[known.row for known in waiting]))
            guesses = {waiting[number]: facts for number, facts in self._facts_by_row(result).items()}
        for known in unseen:
            self._known[known] = self._known_item(known, guesses.get(known))
        return [self._known[known] for known in rows]

    def _known_item(self, known: KnownRow, guess: Facts | None) -> KnownItem:
        if known.record and (guess is None or guess.text.items() <= known.record.text.items()):
            read = known.record.only(self.extractor.types)
        else:
            read = guess or Facts({})
        return KnownItem(
            self._as_compared(known.row),
            self._day(known.fetched_at),
            self._language,
            read.text,
            read.values,
            self.extractor.types,
            first_seen=self._day(known.first_seen),
            last_seen=self._day(known.last_seen or self._seen_at or known.first_seen),
            is_listed=known.is_listed,
            is_withdrawn=known.is_withdrawn,
            left_on=known.left_at and self._day(known.left_at),
        )

    def _as_compared(self, row: Row) -> Row:
        if not self.extractor.list_path:
            return row
        return without_volatile(row, self.extractor.parts_read)

    def _facts_by_row(self, result: Result) -> dict[int, Facts]:
        guessed = {held.row: Facts(held.text) for held in result.held}
        return guessed | {record.row: Facts.of(record, self.extractor.types) for record in result.records}

    def _day(self, moment: datetime) -> date:
        return moment.astimezone(self._zone).date()


def content_of(row: Row) -> tuple[tuple[str, str], ...]:
    """Return a row's parts, without those that say when it was written."""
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
    items = split_items(value)
    days = frozenset(date.fromisoformat(item[:10]) for item in items)
    last = max(date.fromisoformat(item.rpartition("/")[2][:10]) for item in items)
    return When(spelling, min(days), last, days=days)
