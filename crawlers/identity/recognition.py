"""Recognises a row by its words, where no identifier helps: after an edit, or after a redesign has rewritten it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from crawlers.facts import COMPARED_LENGTH, Facts, Haystack, whole_text, words
from crawlers.formats import Row
from crawlers.identity.items import STAMPS, Item, KnownItem
from crawlers.values import find_values

# An edited item must be this much like the known one, and this much more so than any other.
LEAST_LIKENESS = 0.55
LEAST_LEAD = 0.1
MOST_ITEMS_FOR_A_RARE_WORD = 25
MOST_EDITS_COMPARED = 5
# Of the rows that may state one record, and of the rows without a record on either side.
MOST_CANDIDATES = 50
MOST_UNREAD = 500
LEAST_UNREAD_LIKENESS = 0.75
LONGEST_DATE = 80


@dataclass(frozen=True, slots=True)
class Stated:
    """A row with its record, or with the best guess at one."""

    row: Row
    facts: Facts

    def has_date(self, language: str | None) -> bool:
        for name, text in self.facts.text.items():
            start = text[:LONGEST_DATE].replace("\n", " ")
            if name != "published" and any(found.type == "date" for found in find_values(start, language)):
                return True
        return False


def recognise(
    leaving: Mapping[int, Stated], arriving: Mapping[int, Stated], language: str | None, is_redesign: bool = False
) -> dict[int, int]:
    """Return, for arriving rows, the leaving row that each is.

    One row that mentions what another said proves little. So unless most of them pair up at once, as in a redesign,
    only records do that are read exactly alike, and are dated or have the same words.
    """
    pairs = find_stating_rows(leaving, arriving, language)
    if is_redesign or len(pairs) >= max(2, min(len(leaving), len(arriving)) / 2):
        return pairs
    return {new: old for new, old in pairs.items() if _is_surely_same(leaving[old], arriving[new], language)}


def _is_surely_same(old: Stated, new: Stated, language: str | None) -> bool:
    has_same_words = words(whole_text(old.row).text) == words(whole_text(new.row).text)
    return old.facts.is_same(new.facts) and (has_same_words or old.has_date(language))


def find_stating_rows(
    leaving: Mapping[int, Stated], arriving: Mapping[int, Stated], language: str | None
) -> dict[int, int]:
    """Return, for arriving rows, a leaving one whose every field it has."""
    texts = {number: whole_text(new.row) for number, new in arriving.items()}
    holders = defaultdict(set)
    for number, text in texts.items():
        for word in words(text.text, longest=None):
            holders[word].add(number)
    candidates = []
    for old_number, old in leaving.items():
        for number in _likely(old.facts, holders):
            new = arriving[number]
            if not _states(texts[number], new.facts, old.facts):
                continue
            if old.has_date(language) or not _dates_differ(new.row, old.row, language):
                # "Big Quiz" gets its row before "Quiz" can take it.
                size = sum(map(len, old.facts.text.values()))
                candidates.append((not old.facts.is_same(new.facts), -size, old_number, number))
    return _one_to_one((new, old) for _, _, old, new in sorted(candidates))


def recognise_unread(leaving: Mapping[int, Row], arriving: Mapping[int, Row]) -> dict[int, int]:
    """Do the same for rows that never had a record, by their words alone. It is safe only in a redesign."""
    old_words = _words_by_number(leaving)
    candidates = []
    for new, new_words in _words_by_number(arriving).items():
        for old, known_words in old_words.items():
            likeness = len(new_words & known_words) / max(1, len(new_words | known_words))
            if likeness >= LEAST_UNREAD_LIKENESS:
                candidates.append((-likeness, new, old))
    return _one_to_one((new, old) for _, new, old in sorted(candidates))


def _words_by_number(rows: Mapping[int, Row]) -> dict[int, set[str]]:
    return {number: words(whole_text(row).text) for number, row in islice(rows.items(), MOST_UNREAD)}


def _likely(facts: Facts, holders: Mapping[str, set[int]]) -> list[int]:
    """Return the rows that have the record's words. A typed value may be spelt anew, so text counts first."""
    own = words(" ".join(text for name, text in facts.text.items() if name not in facts.values))
    sought = own or words(" ".join(facts.text.values()))
    if not sought or not sought <= holders.keys():
        return []
    found, *others = sorted(map(holders.__getitem__, sought), key=len)
    if own:
        found = found.intersection(*others)
    if len(found) > MOST_CANDIDATES:
        every = (holders[word] for word in words(" ".join(facts.text.values())) if word in holders)
        found = found.intersection(*sorted(every, key=len)[:3])
    return sorted(found)[:MOST_CANDIDATES]


def _states(text: Haystack, read: Facts, known: Facts) -> bool:
    return all(known.agrees(read, name) or text.has(value) for name, value in known.text.items())


def _dates_differ(one: Row, other: Row, language: str | None) -> bool:
    first = _dates_in(one, language)
    second = _dates_in(other, language)
    return bool(first and second) and not any(a <= b or b <= a for a in first for b in second)


def _dates_in(row: Row, language: str | None) -> list[set[str]]:
    """Return the words of each date in the first part that mentions any."""
    for part, text in row.parts.items():
        if part not in STAMPS:
            found = find_values(text[:COMPARED_LENGTH], language)
            dates = [words(text[date.start : date.end]) for date in found if date.type == "date"]
            if dates:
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


def find_edited(
    arriving: Sequence[Item],
    leaving: Sequence[KnownItem],
    everyone: Sequence[Item],
    could_be_edited: Callable[[Item, KnownItem], bool],
) -> Iterator[tuple[Item, KnownItem]]:
    """Yield the pairs of items in which each is clearly the other's closest."""
    counts = Counter(word for item in everyone for word in item.words)
    # Words that all rows share are template, and say nothing about which row this is.
    weights = {word: math.log((len(everyone) + 2) / max(count, 2)) for word, count in counts.items()}
    holders = defaultdict(list)
    for old in leaving:
        for word in old.words:
            if counts[word] <= MOST_ITEMS_FOR_A_RARE_WORD:
                holders[word].append(old)
    likenesses: dict[Item, list[tuple[float, Item]]] = defaultdict(list)
    for new in arriving:
        shared = Counter(old for word in sorted(new.words) for old in holders.get(word, ()))
        for old, _ in shared.most_common(MOST_EDITS_COMPARED):
            likeness = _likeness(new.words, old.words, weights)
            if likeness > LEAST_LIKENESS - LEAST_LEAD and could_be_edited(new, old):
                likenesses[new].append((likeness, old))
                likenesses[old].append((likeness, new))
    for old in leaving:
        closest = _clear_best(likenesses[old])
        if closest and _clear_best(likenesses[closest]) is old:
            yield closest, old


def _likeness(one: frozenset[str], other: frozenset[str], weights: Mapping[str, float]) -> float:
    """Return a mean of the shared words' part of the shorter text and of both, since edits often only add."""

    def weight(found: frozenset[str]) -> float:
        return sum(weights[word] for word in found)

    sizes = [weight(one), weight(other)]
    return weight(one & other) / math.sqrt(min(sizes) * sum(sizes) / 2)


def _clear_best(likenesses: list[tuple[float, Item]]) -> Item | None:
    if not likenesses:
        return None
    (best, item), *others = sorted(likenesses, key=lambda pair: -pair[0])
    if best < LEAST_LIKENESS or any(best - likeness < LEAST_LEAD for likeness, _ in others):
        return None
    return item
