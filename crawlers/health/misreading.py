"""Finds values that are read wrongly: in a row that says what it said before, or in most of a run's new records."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from crawlers.extractor import Extractor
from crawlers.facts import COMPARED_LENGTH, Facts, Haystack, comparable, letters, whole_text, words
from crawlers.formats import Row
from crawlers.identity.known import MISREAD, KnownRow
from crawlers.list_fields import pair_items
from crawlers.patterns.checks import Doubt
from crawlers.patterns.marks import quote
from crawlers.results import Result
from crawlers.values import find_values

LONGEST_VALUE = 40

LEAST_RECORDS = 4
# Rows of one week are often alike by chance, so only a trait that turns from rare to usual counts.
RARE_SHARE = 0.15
USUAL_SHARE = 0.85
LENGTH_FACTOR = 4

Trait = Callable[[Facts], bool]


@dataclass(frozen=True, slots=True)
class Misreading:
    reason: str
    # The field has gained new words, as "+ support" or "Sold out" would do. In a few rows that is just an edit.
    may_be_edit: bool


def find_misreading(old_row: Row, known: Facts, row: Row, read: Facts, many: Collection[str]) -> Misreading | None:
    """Find a value of the known record that still stands in its row, but is no longer read. The surest is returned."""
    before = whole_text(old_row)
    after = whole_text(row)
    old_words = words(before.text, longest=None)
    has_new_numbers = any(map(str.isdecimal, words(after.text, longest=None) - old_words))
    found = []
    for name, value in known.text.items():
        if known.agrees(read, name):
            continue
        if name in many:
            found += _misread_items(name, known, read, before, after)
            continue
        if after.count(value) < max(1, before.count(value)):
            continue
        new_value = read.text.get(name, "")
        # One counter may well take the value that another had.
        if has_new_numbers and value.isdecimal() and new_value.isdecimal():
            continue
        reason = f"The {name} {quote(value)} is still in the row, but would now {describe_reading(new_value)}."
        found.append(Misreading(reason, may_be_edit=not words(new_value) <= old_words))
    return min(found, key=lambda misreading: misreading.may_be_edit, default=None)


def _misread_items(name: str, known: Facts, read: Facts, before: Haystack, after: Haystack) -> list[Misreading]:
    """Lists gain and lose items all the time. It is a fault only if the row's text has not changed with them."""
    lost = items_not_in(read, known, name)
    for item in lost:
        # Tags may follow each other without a space, and are then found only all together.
        if any(after.count(text) >= max(1, before.count(text)) for text in (item, known.text[name])):
            reason = f"{quote(item)} is still in the row, but would no longer be among the {name}."
            is_reworded = any(not before.has(other) for other in items_not_in(known, read, name))
            return [Misreading(reason, may_be_edit=is_reworded)]
    return []


def items_not_in(other: Facts, facts: Facts, name: str) -> list[str]:
    """Give the items of a list that the other reading of it has neither by spelling nor by normal form."""
    theirs = pair_items(other.text.get(name, ""), other.values.get(name))
    spellings = {letters(item) for item, _ in theirs}
    forms = {comparable(form) for _, form in theirs if form}
    own = pair_items(facts.text.get(name, ""), facts.values.get(name))
    return [item for item, form in own if letters(item) not in spellings and comparable(form or "") not in forms]


def describe_reading(new_value: str) -> str:
    if new_value:
        return f"be read as {quote(new_value)}"
    return "be left out"


def find_still_misread(rows: Sequence[KnownRow | None], result: Result, extractor: Extractor) -> dict[int, Doubt]:
    """Keep a misread row held until it is marked, or is read as before again. `result` was read from `rows`."""
    doubts = {}
    for read in result.records:
        known = rows[read.row]
        if not (known and known.cause == MISREAD and known.record) or extractor.is_marked(result.rows[read.row]):
            continue
        before = Facts(known.record.text).only(extractor.types)
        if not all(before.agrees(Facts(read.text), name) for name in before.text):
            doubts[read.row] = Doubt(known.cause, known.reason)
    return doubts


def has_new_rival(old_row: Row, known: Facts, row: Row, language: str | None) -> bool:
    """Whether a second price, time or date has come, as in "€5 (was €9)". The known one may be out of date."""

    def kinds(text: str) -> Counter[str]:
        return Counter(found.type for found in find_values(text[:COMPARED_LENGTH], language))

    before = whole_text(old_row).text
    after = whole_text(row).text
    # Only moving a value can make it stand out as one, so it must have come with new words.
    if words(after) <= words(before):
        return False
    gained = kinds(after) - kinds(before)
    return bool(gained) and any(gained & kinds(value) for value in known.text.values() if len(value) < LONGEST_VALUE)


def share_left(known: Facts, row: Row) -> float:
    """Return how many of its record's values a row still has, although it can no longer be read."""
    return sum(map(whole_text(row).has, known.text.values())) / max(1, len(known.text))


def changed_trait(fresh: Sequence[Facts], usual: Sequence[Facts], types: Mapping[str, str]) -> str:
    """Describe the first difference between new and usual records that is too sweeping to be chance. Blank if none."""
    for name in types:
        change = _changed_trait_of(name, fresh, usual, types)
        if change:
            return change
    return ""


def _changed_trait_of(name: str, fresh: Sequence[Facts], usual: Sequence[Facts], types: Mapping[str, str]) -> str:
    lacking = _newly_having(fresh, usual, lambda facts: name not in facts.text)
    if lacking:
        return f"The {name} is missing from {len(lacking)} of {len(fresh)} new or changed rows."
    fresh = [facts for facts in fresh if name in facts.text]
    usual = [facts for facts in usual if name in facts.text]
    if not (fresh and usual):
        return ""
    for description, trait in _traits(name, fresh, usual, types):
        having = _newly_having(fresh, usual, trait)
        if having:
            count = f"{len(having)} of {len(fresh)} new or changed rows"
            return f"In {count} the {name} {description}, such as {quote(having[0].text[name])}."
    return ""


def _newly_having(fresh: Sequence[Facts], usual: Sequence[Facts], trait: Trait) -> list[Facts]:
    """Return the fresh records that have the trait, if it has turned from rare to usual."""
    if min(len(fresh), len(usual)) < LEAST_RECORDS:
        return []
    having = list(filter(trait, fresh))
    if len(having) >= USUAL_SHARE * len(fresh) and sum(map(trait, usual)) <= RARE_SHARE * len(usual):
        return having
    return []


def _traits(
    name: str, fresh: Sequence[Facts], usual: Sequence[Facts], types: Mapping[str, str]
) -> Iterator[tuple[str, Trait]]:
    """Yield the ways in which a field's value may be odd, each with its description."""
    if types[name] != "text":
        yield f"cannot be read as a {types[name]}", lambda facts: name not in facts.values
        return
    own = {facts.text[name] for facts in usual}
    for other in types.keys() - {name}:
        theirs = {facts.text[other] for facts in usual if other in facts.text} - own
        if sum(facts.text[name] in theirs for facts in fresh) >= len(fresh) / 2:
            yield f"is what used to be the {other}", lambda facts: facts.text[name] not in own
    length = median(len(facts.text[name]) for facts in usual)
    yield "has no letters", lambda facts: not any(map(str.isalpha, facts.text[name]))
    yield "has no digits", lambda facts: not any(map(str.isdecimal, facts.text[name]))
    yield "is far longer than usual", lambda facts: len(facts.text[name]) > LENGTH_FACTOR * length
    yield "is far shorter than usual", lambda facts: len(facts.text[name]) * LENGTH_FACTOR < length
    usually_differs = len(own) >= USUAL_SHARE * len(usual)
    if usually_differs and len({tuple(facts.text.items()) for facts in fresh}) > 1:
        [(commonest, _)] = Counter(facts.text[name] for facts in fresh).most_common(1)
        if commonest not in own and len(fresh) >= 2 * LEAST_RECORDS:
            yield "is exactly the same", lambda facts: facts.text[name] == commonest
