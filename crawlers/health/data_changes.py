"""Finds the changes that only data has: a list that is elsewhere, keys with new names, values in a new form."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from crawlers.extractor import Extractor
from crawlers.facts import Facts
from crawlers.formats import Document, Row
from crawlers.formats.data.lists import data_lists, has_list, tree_of
from crawlers.formats.data.records import families_of, family_of
from crawlers.formats.data.roles import ranked_parts
from crawlers.formats.data.trees import STEPS, Tree, records_at
from crawlers.identity.data_rows import FEW_RECORDS, could_be_anything, pair_by_values
from crawlers.identity.matching import Matching
from crawlers.patterns.marks import quote
from crawlers.results import Result

MOST_LISTS = 10
SAMPLED_RECORDS = 50
# A field has changed its meaning if this share of the values in a new form say something else.
SWEEPING_SHARE = 0.75
# A number that is so many times what it was is in another unit, such as minutes or cents.
OTHER_UNIT = 50

_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")


def explain_missing_list(extractor: Extractor, document: Document) -> str:
    """Say so if the source is no longer of the kind that was marked, or lacks the list. Blank if it can be read."""
    if not extractor.list_path:
        if document.tree is None:
            return ""
        return f"The address now gives data instead of {'a web page' if extractor.layout else 'a feed'}."
    if document.page is None and document.tree is None:
        return "The address now gives a feed instead of data."
    # On a page, a path begins with the name of a script.
    may_be_there = document.page is None or extractor.list_path[0] not in STEPS
    if may_be_there and has_list(document, extractor.list_path):
        return ""
    if document.page:
        return "The address gives a web page that does not have the data from which the records were read."
    # An answer without any records is refused when it is read, with the reason that it gives.
    if any(one.count for one in data_lists(document)):
        return "The list of records is no longer where it was in the source's data."
    return ""


def find_move(matching: Matching, document: Document) -> str:
    """Say so if the list, or a value that is read, now stands under another name. Blank if none does."""
    return _find_list_elsewhere(matching, document) or _find_renamed(matching)


def _find_list_elsewhere(matching: Matching, document: Document) -> str:
    """A short list may well empty, but then its records do not stand in another."""
    if matching.pairs:
        return ""
    extractor = matching.extractor
    coming = [known.row for known in matching.missing_not_over()]
    if not coming:
        return ""
    for other in data_lists(document)[:MOST_LISTS]:
        if 2 * len(pair_by_values(coming, other.rows, extractor.parts_read)) > len(coming):
            return f"The list is empty, and its records are now in another, called {quote(other.label)}."
    return ""


def _find_renamed(matching: Matching) -> str:
    """Find a value that is read and now stands under another name. One row is enough, unless it is a mere flag."""
    rewritten = [(pair.known.row, pair.row) for pair in matching.pairs if pair.known and pair.is_rewritten]
    if not rewritten:
        return ""
    absent = matching.extractor.parts_read - families_of(matching.document.rows)
    if not absent:
        return ""
    rows_by_move: Counter[tuple[str, str]] = Counter()
    for before, row in rewritten:
        arrived = {text: part for part, text in row.parts.items() if before.parts.get(part) != text}
        for part, text in before.parts.items():
            if family_of(part) in absent and text in arrived:
                old = family_of(part)
                new = family_of(arrived[text])
                rows_by_move[old, new] += 1
                if rows_by_move[old, new] > FEW_RECORDS or not could_be_anything(text):
                    return f"What the source called {quote(old)} is now called {quote(new)}."
    return ""


def find_new_meaning(matching: Matching, result: Result) -> str:
    """Find a date or an amount that is written in a new way and reads as another, as euros do when given in cents."""
    types = {name: type for name, type in matching.extractor.types.items() if type not in ("text", "link")}
    zone = matching.extractor.zone
    having: Counter[str] = Counter()
    altered: dict[str, list[tuple[str, str]]] = {name: [] for name in types}
    for record in result.records:
        pair = matching.pairs[record.row]
        known = pair.known and pair.known.settled_facts
        if not known:
            continue
        having.update(known.values.keys())
        read = Facts.of(record, matching.extractor.types) if pair.is_rewritten else known
        for name in types.keys() & known.values.keys() & read.values.keys():
            old = known.text[name]
            new = read.text[name]
            if not has_other_form(old, new) or known.agrees(read, name):
                continue
            if not known.on_the_clock(zone).agrees(read.on_the_clock(zone), name):
                altered[name].append((old, new))
    for name, changes in altered.items():
        if len(changes) >= max(2, SWEEPING_SHARE * having[name]):
            old, new = changes[0]
            return f"The {name} is written in a new way and no longer says the same: {quote(old)} is now {quote(new)}."
    return ""


def has_other_form(old: str, new: str) -> bool:
    """Whether a value has other words or signs, or a number of another order of magnitude."""
    if old == new:
        return False
    if _NUMBER.sub("0", old) != _NUMBER.sub("0", new):
        return True
    pairs = zip(map(float, _NUMBER.findall(old)), map(float, _NUMBER.findall(new)), strict=True)
    return any(0 < min(pair) * OTHER_UNIT <= max(pair) for pair in pairs)


def describe_vanished(
    extractor: Extractor, document: Document, rows: Sequence[Row], seen_before: Callable[[], set[str]]
) -> str:
    """Warn of a value that only some records had, and that may have a new name which no known record shows."""
    absent = extractor.parts_read - families_of(rows)
    if not (rows and absent):
        return ""
    # A key that is still there, with nothing in it, has not been renamed.
    records = (record for found in records_at(tree_of(document), extractor.list_path) for record in found.records)
    keys = {key for record in islice(records, SAMPLED_RECORDS) for key in _keys_in(record, depth=4)}
    vanished = sorted(part for part in absent if part.rpartition(".")[2] not in keys)
    if not vanished:
        return ""
    marked = seen_before()
    for part in ranked_parts([row.parts for row in rows]):
        if part.name not in marked and not part.is_clutter and (part.filled < 1 or len(rows) <= 2):
            return (
                f"No record has {quote(vanished[0])} any more, and some now have {quote(part.name)}. "
                "If that is its new name, choose “Edit marks” and mark it."
            )
    return ""


def _keys_in(node: Tree, depth: int) -> Iterator[str]:
    if isinstance(node, list) and node:
        node = node[0]
    if isinstance(node, dict) and depth:
        for key, value in node.items():
            yield key
            yield from _keys_in(value, depth - 1)
