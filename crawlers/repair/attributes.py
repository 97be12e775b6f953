"""Finds the known values of link, picture and attribute fields in the markup of a redesigned source."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from crawlers.attribute_values.elements import Values, useful_values
from crawlers.extractor import Extractor
from crawlers.facts import Facts, letters
from crawlers.formats.attributes import PICTURE, WORDS
from crawlers.identity.field_links import find_field_tokens, without_any_tokens
from crawlers.list_fields import split_items
from crawlers.patterns.marks import PAGE
from crawlers.training.training_set import Markable, Snapshot

# Of the addresses that differ only in their query, so many are compared with a known one.
MOST_ALIKE = 200
# With this many times more links of some words than were known, rows have others of those words too.
MOST_MORE_LINKS = 1.5


class AttributePlace(NamedTuple):
    """A value in the new source. `where` is the number of its row or page, and `text_part` the text it stands in."""

    where: int
    part: str
    text_part: str
    start: int
    end: int


class AttributeIndex:
    """Where each attribute value stands. Addresses are compared without their tokens."""

    def __init__(self, extractor: Extractor, searched: Mapping[int, Markable], known: Sequence[Facts]) -> None:
        self._fields = extractor.attributes.fields
        self._link_fields = {name for name, type in extractor.types.items() if type == "link"}
        self._values = {where: _values_of(markable) for where, markable in searched.items()} if self._fields else {}
        self.address_fields = extractor.address_fields & self._fields.keys()
        self.tokens = self._find_tokens(known)
        self._places: dict[str, dict[str, list[AttributePlace]]] = defaultdict(lambda: defaultdict(list))
        self._by_words: dict[str, list[AttributePlace]] = defaultdict(list)
        for where, values in self._values.items():
            for part, value in values.items():
                if value.place:
                    key = without_any_tokens(value.address or value.text, self.tokens)
                    self._places[key][value.attribute].append(AttributePlace(where, part, *value.place))
                    if value.attribute == WORDS:
                        self._by_words[letters(value.text)].append(AttributePlace(where, part, *value.place))
        # A site that changes its software gives every document a new address. Such links are known by their words.
        self.moved = {name for name in self.address_fields if self._has_moved(name, known)}
        self.fields = self._fields_found(known)
        self.address_fields -= self.moved

    def _has_moved(self, name: str, known: Sequence[Facts]) -> bool:
        """Tell whether none of a field's addresses is left, while its words tell its links from all others."""
        addresses = [item for facts in known for item in split_items(facts.values.get(name, ""))]
        if any(without_any_tokens(address, self.tokens) in self._places for address in addresses):
            return False
        words = _words_of(name, known)
        is_shared = any(words & _words_of(other, known) for other in self._link_fields - {name})
        with_words = sum(len(self._by_words.get(item, ())) for item in words)
        return not is_shared and 0 < with_words <= MOST_MORE_LINKS * len(addresses)

    def _fields_found(self, known: Sequence[Facts]) -> set[str]:
        """Name the fields that still stand in the markup. Any other may now be written in the text."""
        found = set(self.address_fields)
        for name in self._fields:
            items = [item for facts in known for item in split_items(facts.text.get(name, ""))]
            if any(self.find(name, item) for item in items):
                found.add(name)
        return found

    def find(self, name: str, value: str) -> list[AttributePlace]:
        """Give the places of a field's value: in the attribute that had it before, or else in any."""
        if name in self.moved:
            return self._by_words.get(letters(value), [])
        by_attribute = self._places.get(without_any_tokens(value, self.tokens), {})
        if name not in self._link_fields:
            by_attribute = {attribute: places for attribute, places in by_attribute.items() if attribute != WORDS}
        for attribute in (*sorted(self._fields[name].attributes), WORDS, PICTURE, *by_attribute):
            if attribute in by_attribute:
                return by_attribute[attribute]
        return []

    def _find_tokens(self, known: Sequence[Facts]) -> Collection[str]:
        """Compare each known address with the one most like it among those that have the same path."""
        by_path = defaultdict(list)
        for values in self._values.values():
            for value in values.values():
                if "?" in value.address:
                    by_path[value.address.partition("?")[0]].append(value.address)
        changes = []
        for facts in known:
            for name in facts.text.keys() & self._fields.keys():
                old = facts.values.get(name, facts.text[name])
                path, _, query = old.partition("?")
                alike = by_path.get(path, [])[:MOST_ALIKE]
                if alike:
                    pairs = set(query.split("&"))
                    new = max(alike, key=lambda one: len(pairs.intersection(one.partition("?")[2].split("&"))))
                    changes.append(({name: old}, {name: new}))
        return find_field_tokens(changes)


def _words_of(name: str, known: Sequence[Facts]) -> set[str]:
    return {letters(item) for facts in known for item in split_items(facts.text.get(name, ""))} - {""}


def _values_of(markable: Markable) -> Values:
    if not isinstance(markable, Snapshot):
        return markable.attributes
    return useful_values(markable.page, PAGE)
