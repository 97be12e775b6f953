"""Compares dates, times, prices and numbers by what they mean, since a source may write them in a new way."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, tzinfo
from functools import cached_property
from itertools import pairwise

from crawlers.facts import Facts, comparable, on_the_clock
from crawlers.formats import Row
from crawlers.identity.field_links import without_field_tokens
from crawlers.values import Column, find_values, fits, guess_type, read_column
from crawlers.values.context import FieldText
from crawlers.values.exact import read_exact_column

# Between a date and its time there is room for ", doors at".
LONGEST_JOINT = 12

_LINE = re.compile(r"\S(?:.*\S)?")
_NUMBER = re.compile(r"\d(?:[\d.,']*\d)?")

Stretch = tuple[int, int]
# A way of reading a column, such as with the day before the month.
Settled = dict[str, str]


@dataclass(frozen=True)
class Meanings:
    """Reads the fields that hold values."""

    # Only of those fields.
    types: Mapping[str, str]
    language: str | None
    today: date
    # The fields whose addresses stand in the markup, and the tokens that do not count in those.
    address_fields: Collection[str] = ()
    tokens: Collection[str] = ()
    # The links that all have new addresses, so that only their words count.
    moved_links: Collection[str] = ()
    # The fields that are lists.
    many: Collection[str] = ()
    # If the source is data or was: the crawler's zone, in which its moments are compared.
    zone: tzinfo | None = None

    @classmethod
    def of(cls, known: Sequence[Facts], types: Mapping[str, str], language: str | None, today: date) -> "Meanings":
        """Choose the typed fields, and those kept as text that are full of dates, times or prices."""
        typed = {}
        for name, type in types.items():
            if type != "text":
                typed[name] = type
                continue
            guessed = guess_type(_column(known, name).values(), language)
            if guessed not in ("text", "number"):
                typed[name] = guessed
        return cls(typed, language, today)

    @property
    def typed_lists(self) -> set[str]:
        return self.types.keys() & set(self.many)

    def added_to(self, records: Sequence[Facts]) -> list[Facts]:
        """Give the records with a comparable value for each field that holds one."""
        records = [self._with_addresses(facts) for facts in records]
        values = [dict(facts.values) for facts in records]
        for name in self.types:
            unread = {number: text for number, text in _column(records, name).items() if name not in values[number]}
            for number, value in zip(unread, self._read(name, list(unread.values()), {}), strict=True):
                if value:
                    values[number][name] = value
        return [
            Facts(facts.text, {name: self._comparable(value) for name, value in found.items()})
            for facts, found in zip(records, values, strict=True)
        ]

    def _with_addresses(self, facts: Facts) -> Facts:
        """A link is known by its address, whatever its words, unless it has moved."""
        addresses = {name: value for name, value in facts.values.items() if name in self.address_fields}
        text = without_field_tokens(facts.text | addresses, self.address_fields, self.tokens)
        links = {*addresses, *self.moved_links}
        return Facts(text, {name: value for name, value in facts.values.items() if name not in links})

    def possible(self, name: str, text: str) -> set[str]:
        """Collect every value that the text can stand for, such as both 3 April and 4 March."""
        exact = self.read_moment(name, text)
        if exact:
            return {exact}
        ways = [{}, *self._ways(name, text)]
        return {value for way in ways for value in self._read(name, [text], way) if value}

    def is_moment(self, name: str) -> bool:
        """Whether data may give the field as a moment that software wrote."""
        return self.zone is not None and self.types.get(name) in ("date", "time", "datetime")

    def read_moment(self, name: str, text: str) -> str | None:
        def read_none(cells: list[FieldText], settled: Settled) -> Column:
            return Column([None] * len(cells), {}, settled)

        if not (self.zone and self.is_moment(name)):
            return None
        cell = FieldText(Row({}), text, (), None, None)
        [value] = read_exact_column([cell], self.types[name], self.zone, "", {}, read_none).values
        return value and self._comparable(value)

    def _comparable(self, value: str) -> str:
        if self.zone:
            value = on_the_clock(value, self.zone)
        return comparable(value)

    def best_way(self, name: str, pairs: Sequence[tuple[str, str]], settled: Settled) -> Settled:
        """Choose the way of reading in which most texts give the value paired with them. A tie changes nothing."""
        texts = [text for text, _ in pairs]
        ways = [settled, {}]
        for text in texts:
            ways += [way for way in self._ways(name, text) if way not in ways]

        def agreement(way: Settled) -> int:
            return sum(read == known for read, (_, known) in zip(self._read(name, texts, way), pairs, strict=True))

        return max(ways, key=agreement)

    def _ways(self, name: str, text: str) -> list[Settled]:
        # Without a language, whose habit would hide the choice.
        question = read_column([text], self.types[name], language=None, todays=[self.today]).question
        if question is None:
            return []
        return [settled for _, settled in question.options]

    def _read(self, name: str, texts: list[str], settled: Settled) -> list[str | None]:
        todays = [self.today] * len(texts)
        column = read_column(texts, self.types[name], language=self.language, todays=todays, settled=settled)
        values = [value and self._comparable(value) for value in column.values]
        return [self.read_moment(name, text) or value for text, value in zip(texts, values, strict=True)]


class ValueIndex:
    """Where each value stands in a text, however it is written. A field is indexed when it is first asked for."""

    def __init__(self, text: str, meanings: Meanings) -> None:
        self._text = text
        self._meanings = meanings
        self._fields: dict[str, dict[str, list[Stretch]]] = {}

    def find(self, name: str, value: str) -> list[Stretch]:
        if name not in self._fields:
            self._fields[name] = self._index(name)
        return self._fields[name].get(value, [])

    def _index(self, name: str) -> dict[str, list[Stretch]]:
        by_spelling = defaultdict(list)
        # A moment is taken whole. The day that is written in it may be another one here.
        moments = [line.span() for line in self._lines if self._meanings.read_moment(name, line[0])]
        inside = {position for start, end in moments for position in range(start, end)}
        others = [place for place in self._candidates(self._meanings.types[name]) if place[0] not in inside]
        for start, end in {*moments, *others}:
            by_spelling[self._text[start:end]].append((start, end))
        by_value: dict[str, list[Stretch]] = defaultdict(list)
        for spelling, stretches in by_spelling.items():
            for value in self._meanings.possible(name, spelling):
                by_value[value] += stretches
        return {value: sorted(stretches) for value, stretches in by_value.items()}

    def _candidates(self, type: str) -> Iterator[Stretch]:
        if type == "number":
            yield from (number.span() for number in _NUMBER.finditer(self._text))
        elif type == "price":
            yield from self._numbers_outside_prices()
        elif type == "datetime":
            yield from self._dates_with_times()
            yield from self._found["date"]
        yield from self._found[type]
        # A cell of its own may hold what would be passed over in running text, such as "9.1.".
        yield from (line.span() for line in self._lines if fits(line[0], type, self._meanings.language))

    def _numbers_outside_prices(self) -> list[Stretch]:
        priced = {position for start, end in self._found["price"] for position in range(start, end)}
        return [number.span() for number in _NUMBER.finditer(self._text) if number.start() not in priced]

    def _dates_with_times(self) -> Iterator[Stretch]:
        moments = sorted([*self._found["date"], *self._found["time"]])
        for (start, first_end), (second_start, end) in pairwise(moments):
            if 0 <= second_start - first_end <= LONGEST_JOINT:
                yield start, end

    @cached_property
    def _lines(self) -> list[re.Match[str]]:
        return [line for line in _LINE.finditer(self._text) if _NUMBER.search(line[0])]

    @cached_property
    def _found(self) -> defaultdict[str, set[Stretch]]:
        """The values by type. Each line is searched alone too, or a value would run on into the next cell's."""
        found = defaultdict(set)
        for offset, text in [(0, self._text), *((line.start(), line[0]) for line in self._lines)]:
            for value in find_values(text, self._meanings.language):
                found[value.type].add((offset + value.start, offset + value.end))
        return found


def _column(records: Sequence[Facts], name: str) -> dict[int, str]:
    return {number: facts.text[name] for number, facts in enumerate(records) if name in facts.text}
