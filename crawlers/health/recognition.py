"""Pairs rows that a redesign has rewritten, links and all, with the records that they still state."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from crawlers.facts import COMPARED_LENGTH, Facts, Haystack, whole_text, words
from crawlers.formats import Row
from crawlers.identity.items import STAMPS
from crawlers.values import find_values

MOST_CANDIDATES = 50
MOST_UNREAD = 500
LONGEST_DATE = 80
LEAST_LIKENESS = 0.75


@dataclass(frozen=True, slots=True)
class Stated:
    """A row with its record, or with the best guess at one."""

    row: Row
    facts: Facts

    def has_date(self, language: str | None) -> bool:
        texts = (
            text[:LONGEST_DATE].replace("\n", " ") for name, text in self.facts.text.items() if name != "published"
        )
        return any(found.type == "date" for text in texts for found in find_values(text, language))


def recognise(
    leaving: Mapping[int, Stated], arriving: Mapping[int, Stated], language: str | None, is_redesign: bool = False
) -> dict[int, int]:
    """For arriving rows, the leaving row that each is.

    One row that mentions what another said proves little. So unless most of them pair up at once, as in a redesign,
    only records do that are read exactly alike, and are dated or have the same words.
    """
    pairs = stating(leaving, arriving, language)
    if is_redesign or len(pairs) >= max(2, min(len(leaving), len(arriving)) / 2):
        return pairs
    return {new: old for new, old in pairs.items() if _is_surely_same(leaving[old], arriving[new], language)}


def _is_surely_same(old: Stated, new: Stated, language: str | None) -> bool:
    has_same_words = words(whole_text(old.row).text) == words(whole_text(new.row).text)
    return old.facts.is_same(new.facts) and (has_same_words or old.has_date(language))


def stating(leaving: Mapping[int, Stated], arriving: Mapping[int, Stated], language: str | None) -> dict[int, int]:
    """For arriving rows, a leaving one whose every field it has."""
    texts = {number: whole_text(new.row) for number, new in arriving.items()}
    holders = defaultdict(set)
    for number, text in texts.items():
        for word in words(text.text, longest=None):
            holders[word].add(number)
    candidates = []
    for old_number, old in leaving.items():
        for number in _likely(old.facts, holders):
            new = arriving[number]
            if _states(texts[number], new.facts, old.facts) and (
                old.has_date(language) or not _dates_differ(new.row, old.row, language)
            ):
                # "Big Quiz" gets its row before "Quiz" can take it.
                size = sum(map(len, old.facts.text.values()))
                candidates.append((not old.facts.is_same(new.facts), -size, old_number, number))
    return _one_to_one((new, old) for _, _, old, new in sorted(candidates))


def recognise_unread(leaving: Mapping[int, Row], arriving: Mapping[int, Row]) -> dict[int, int]:
    """The same for rows that never had a record, by their words alone. Only for use in a redesign."""
    old, new = (
        {n: words(whole_text(row).text) for n, row in islice(side.items(), MOST_UNREAD)} for side in (leaving, arriving)
    )
    likenesses = sorted((-len(a & b) / len(a | b), n, o) for n, a in new.items() for o, b in old.items() if a & b)
    return _one_to_one((n, o) for likeness, n, o in likenesses if -likeness >= LEAST_LIKENESS)


def _likely(facts: Facts, holders: Mapping[str, set[int]]) -> list[int]:
    """The rows that have the record's words. A typed value may be spelt anew, so text counts first."""
    own = words(" ".join(text for name, text in facts.text.items() if name not in facts.values))
    sought = own or words(" ".join(facts.text.values()))
    if not sought or not sought <= holders.keys():
        return []
    rarest, *others = sorted(map(holders.__getitem__, sought), key=len)
    found = rarest.intersection(*others) if own else rarest
    if len(found) > MOST_CANDIDATES:
        every = (holders[word] for word in words(" ".join(facts.text.values())) if word in holders)
        found = found.intersection(*sorted(every, key=len)[:3])
    return sorted(found)[:MOST_CANDIDATES]


def _states(text: Haystack, read: Facts, known: Facts) -> bool:
    return all(known.agrees(read, name) or text.has(value) for name, value in known.text.items())


def _dates_differ(one: Row, other: Row, language: str | None) -> bool:
    first, second = _dates_in(one, language), _dates_in(other, language)
    return bool(first and second) and not any(a <= b or b <= a for a in first for b in second)


def _dates_in(row: Row, language: str | None) -> list[set[str]]:
    """The words of each date in the first part that mentions any."""
    for part, text in row.parts.items():
        if part not in STAMPS:
            found = find_values(text[:COMPARED_LENGTH], language)
            if dates := [words(text[date.start : date.end]) for date in found if date.type == "date"]:
                return dates
    return []


def _one_to_one(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    chosen: dict[int, int] = {}
    taken = set()
    for new, old in pairs:
        if new not in chosen and old not in taken:
            chosen[new] = old
            taken.add(old)
    return chosen
