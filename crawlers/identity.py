"""Tells which rows of a new fetch are rows that were seen before. It does not depend on the patterns.

A wrong match overwrites a record, while a missed one only leaves it as gone, so every rule errs towards "new".
"""

import hashlib
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import urlsplit

from crawlers.documents import Row
from crawlers.patterns.shapes import is_word, tokens
from crawlers.values import find_values

LEAST_LIKENESS = 0.55
LEAST_LEAD = 0.1
MOST_ROWS_FOR_A_RARE_WORD = 25
COMPARED_LENGTH = 1500
STAMPS = ("published", "updated")

# A number counts without its leading zeros.
_ASCII_WORD = re.compile(r"[a-z]+|[1-9][0-9]*|0(?![0-9])")


def content_key(row: Row) -> str:
    """Equal for rows whose text and link are equal."""
    return _content_key(tuple(row.parts.items()), row.link)


# A run asks several times for each row.
@lru_cache(maxsize=512)
def _content_key(parts: tuple[tuple[str, str], ...], link: str | None) -> str:
    return digest(json.dumps([sorted(parts), link]))


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


@dataclass(eq=False)
class _Entry:
    number: int
    row: Row
    language: str | None
    content: str = ""

    @cached_property
    def text(self) -> tuple[tuple[str, str], ...]:
        return tuple(sorted([item for item in self.row.parts.items() if item[0] not in STAMPS]))

    @property
    def anchors(self) -> list[Hashable]:
        """An edit leaves at least one of them as it was."""
        return [("link", self.row.link), self.text, *([("guid", self.row.guid)] if self.row.guid else [])]

    @cached_property
    def heading(self) -> set[str]:
        return words(self.row.parts.get("title") or " ".join(text for _, text in self.text))

    @cached_property
    def words(self) -> set[str]:
        return self.heading | words(" ".join(text for _, text in self.text))

    @cached_property
    def dates(self) -> set[frozenset[str]]:
        """The dates in the first part that mentions any."""
        for part, text in self.row.parts.items():
            found = find_values(text[:COMPARED_LENGTH], self.language) if part not in STAMPS else []
            if dates := {frozenset(words(text[date.start : date.end])) for date in found if date.type == "date"}:
                return dates
        return set()


def match_rows(
    rows: Sequence[Row],
    listed: Sequence[Row],
    gone: Sequence[Row] = (),
    language: str | None = None,
    keys: Sequence[str] = (),
) -> list[int | None]:
    """For each row, its index in `listed` followed by `gone`, or None if it is new. `keys` are their content keys."""
    fresh = [_Entry(number, row, language, content_key(row)) for number, row in enumerate(rows)]
    known = [
        _Entry(number, row, language, keys[number] if keys else content_key(row))
        for number, row in enumerate([*listed, *gone])
    ]
    pairing = _Pairing(fresh, known, len(listed))
    pairing.pair_equal(lambda entry: (entry.content, entry.row.guid))
    if len(pairing.matches) < len(fresh):
        pairing.pair_the_changed()
    return [pairing.matches.get(number) for number in range(len(rows))]


class _Pairing:
    def __init__(self, fresh: list[_Entry], known: list[_Entry], listed: int) -> None:
        self.fresh, self.known, self.listed = fresh, known, listed
        self.matches: dict[int, int] = {}
        self.taken: set[int] = set()
        self.restamped = False

    def pair_the_changed(self) -> None:
        self.restamped = self._is_restamped()
        if not self._guids_shifted():
            self.pair_unique(lambda entry: entry.row.guid, self._same_by_guid)
        self.pair_unique(lambda entry: entry.row.link, self._same_by_link)
        self.pair_equal(lambda entry: entry.content)
        if self.restamped:
            self.pair_equal(lambda entry: (entry.text, entry.row.link))
        self.pair_alike()

    def pair(self, new: _Entry, old: _Entry) -> None:
        self.matches[new.number] = old.number
        self.taken.add(old.number)

    def unpaired(self) -> tuple[list[_Entry], list[_Entry]]:
        fresh = [entry for entry in self.fresh if entry.number not in self.matches]
        return fresh, [entry for entry in self.known if entry.number not in self.taken]

    def pair_equal(self, key: Callable[[_Entry], Hashable]) -> None:
        fresh, known = self.unpaired()
        waiting = _group(reversed(known), key)
        for new in fresh:
            if waiting[key(new)]:
                self.pair(new, waiting[key(new)].pop())

    def pair_unique(self, key: Callable[[_Entry], str | None], agree: Callable[[_Entry, _Entry], bool]) -> None:
        fresh, known = _group(self.fresh, key), _group(self.known, key)
        for new in self.unpaired()[0]:
            if key(new) and len(fresh[key(new)]) == len(known[key(new)]) == 1:
                old = known[key(new)][0]
                if old.number not in self.taken and agree(new, old):
                    self.pair(new, old)

    def pair_alike(self) -> None:
        """Pairs a row that left with one that came, if each is clearly the other's closest."""
        fresh, known = self.unpaired()
        known = [entry for entry in known if entry.number < self.listed]
        # Most rows that come are plainly others, and their words need not be looked at.
        anchors = {anchor for old in known for anchor in old.anchors}
        if not (fresh := [new for new in fresh if not anchors.isdisjoint(new.anchors)]):
            return
        everyone = [*self.fresh, *known]
        counts = Counter(word for entry in everyone for word in entry.words)
        # Words that all rows share are template, and say nothing about which row this is.
        weights = {word: math.log((len(everyone) + 2) / max(count, 2)) for word, count in counts.items()}
        holders = defaultdict(list)
        for old in known:
            for word in old.words:
                if counts[word] <= MOST_ROWS_FOR_A_RARE_WORD:
                    holders[word].append(old)
        likenesses: dict[_Entry, list[tuple[float, _Entry]]] = defaultdict(list)
        for new in fresh:
            shared = Counter(old for word in sorted(new.words) for old in holders.get(word, ()))
            for old, _ in shared.most_common(5):
                likeness = _likeness(new.words, old.words, weights)
                if likeness > LEAST_LIKENESS - LEAST_LEAD and self._could_be_edited(new, old):
                    likenesses[new].append((likeness, old))
                    likenesses[old].append((likeness, new))
        for new in fresh:
            if (closest := _clear_best(likenesses[new])) and _clear_best(likenesses[closest]) is new:
                self.pair(new, closest)

    def _is_restamped(self) -> bool:
        """Some sources date every row anew at each fetch. Their dates say nothing."""
        stamps = {(entry.text, entry.row.link): entry.row.published for entry in self.known[: self.listed]}
        same = [new for new in self.fresh if (new.text, new.row.link) in stamps]
        moved = sum(stamps[new.text, new.row.link] != new.row.published for new in same)
        return moved >= max(2, len(same) / 2)

    def _guids_shifted(self) -> bool:
        """Some sources number their rows by position, so that a guid passes from one row to the next."""
        fresh, known = self.unpaired()
        guids = {entry.content: entry.row.guid for entry in known}
        in_use = {entry.row.guid for entry in self.fresh if entry.row.guid}
        return any(guids.get(new.content) in in_use for new in fresh)

    def _same_by_guid(self, new: _Entry, old: _Entry) -> bool:
        if new.row.guid == new.row.link and self._on_another_day(new, old) and old.number >= self.listed:
            return False
        return _titles_related(new, old) or (new.row.link == old.row.link and not self._on_another_day(new, old))

    def _same_by_link(self, new: _Entry, old: _Entry) -> bool:
        address = urlsplit(new.row.link or "")
        is_front_page = not address.path.strip("/") and not address.query
        return not self._on_another_day(new, old) and (not is_front_page or _titles_related(new, old))

    def _on_another_day(self, new: _Entry, old: _Entry) -> bool:
        if new.dates and old.dates:
            return _dates_differ(new, old)
        return not self.restamped and (new.row.published or "")[:10] != (old.row.published or "")[:10]

    def _could_be_edited(self, new: _Entry, old: _Entry) -> bool:
        if self._on_another_day(new, old):
            return False
        if new.row.link != old.row.link and (new.row.guid != old.row.guid or not new.row.guid):
            return new.text == old.text
        return bool(new.dates) or self.restamped or new.row.published == old.row.published


def _group(entries: Iterable[_Entry], key: Callable[[_Entry], Hashable]) -> dict[Hashable, list[_Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups


def words(text: str, longest: int | None = COMPARED_LENGTH) -> set[str]:
    text = text[:longest].casefold()
    if text.isascii():
        return set(_ASCII_WORD.findall(text))
    return {token.lstrip("0") or "0" for token in tokens(text) if token.isalnum() or is_word(token)}


def dates_differ(one: Row, other: Row, language: str | None) -> bool:
    return _dates_differ(_Entry(0, one, language), _Entry(0, other, language))


def _dates_differ(new: _Entry, old: _Entry) -> bool:
    agree = (one <= other or other <= one for one in new.dates for other in old.dates)
    return bool(new.dates and old.dates) and not any(agree)


def _titles_related(new: _Entry, old: _Entry) -> bool:
    return len(new.heading & old.heading) >= min(len(new.heading), len(old.heading)) / 2


def _likeness(one: set[str], other: set[str], weights: dict[str, float]) -> float:
    """Between the share of the shorter text that the two have in common and that of both: edits often only add."""
    shared, first, second = (sum(map(weights.__getitem__, words)) for words in (one & other, one, other))
    return shared / math.sqrt(min(first, second) * (first + second) / 2)


def _clear_best(likenesses: list[tuple[float, _Entry]]) -> _Entry | None:
    ranked = sorted(likenesses, key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] < LEAST_LIKENESS or (len(ranked) > 1 and ranked[0][0] - ranked[1][0] < LEAST_LEAD):
        return None
    return ranked[0][1]
