"""Repairs a list that is data, or was, or has become it: finds where its records stand now, and learns them there."""

from collections.abc import Sequence
from dataclasses import replace

from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.facts import Facts, Haystack, whole_text
from crawlers.formats import Document
from crawlers.formats.data.lists import data_lists, has_list, in_list
from crawlers.formats.data.records import families_of
from crawlers.formats.data.trees import STEPS, ListPath
from crawlers.health.data_changes import MOST_LISTS, describe_vanished
from crawlers.identity.data_rows import pair_by_values
from crawlers.identity.known import KnownRow
from crawlers.pages import next_link
from crawlers.pages.next_link import NextLink
from crawlers.paging.signs import Signs
from crawlers.patterns.marks import quote
from crawlers.repair import keys
from crawlers.repair.relearning import LEAST_REPRODUCED, MOST_KNOWN, Repair, describe_check, relearn
from crawlers.training import TrainingSet, list_extractor_of
from crawlers.visible.text import searchable_text

# Of a list's rows, in which the known records are looked for.
MOST_SEARCHED = 2_000
# So few records may have been moved to a list of cancellations, while their own is empty.
FEWEST_TO_MOVE_A_LIST = 3


def relearn_source(
    old: TrainingSet, extractor: Extractor, known: Sequence[KnownRow], document: Document, before: Document | None
) -> Repair:
    """Repair a list in whatever form the source has now. `known` has the listed rows that have records."""
    records = [row.facts for row in known if row.facts]
    today = document.fetched_at.date()
    # Events that are over may have gone to an archive beside the list.
    coming = [row.facts for row in known if row.facts and not row.is_over(extractor.all_types, today)]
    listed, found = _find_list(extractor, coming[:MOST_KNOWN], document)
    if not (extractor.list_path or listed.list_path):
        return relearn(old, extractor, records, document, before)

    if before and extractor.list_path:
        before = _as_it_was_read(extractor, before)
    repair = None
    if extractor.list_path and listed.list_path:
        repair = _follow_keys(old, extractor, known, listed)
    elif not extractor.has_finished_rows:
        # The fields that a feed's rows brought themselves must be found too.
        extractor = replace(extractor, own_fields=())
        old = replace(old, keeps_own_fields=False)
    repair = repair or relearn(old, extractor, records, listed, before)

    training_set = replace(repair.training_set, next_link=_next_link(old, listed, len(known)))
    objection = repair.objection or _object_to_list(extractor, known, document, listed, found)
    return replace(repair, training_set=training_set, objection=objection)


def _find_list(extractor: Extractor, known: Sequence[Facts], document: Document) -> tuple[Document, int]:
    """Give the document in the list that has most of the known records, or as a page, with the number that it has."""
    words = [_longest_text(facts, extractor) for facts in known]

    def count(listed: Document) -> int:
        if listed.page:
            text = Haystack(searchable_text(listed.page).text)
        else:
            text = Haystack("\n".join(whole_text(row).text for row in listed.rows[:MOST_SEARCHED]))
        return sum(text.has(own) for own in words if own)

    # The scripts of a page that still shows its records need not be read.
    on_page = count(document) if document.page else 0
    if not extractor.list_path and document.tree is None and (document.page is None or 2 * on_page >= len(known)):
        return document, on_page
    paths = [one.path for one in data_lists(document)[:MOST_LISTS] if one.count]
    paths.sort(key=lambda path: (path != extractor.list_path, _last_key(path) != _last_key(extractor.list_path)))
    counted = [(listed, count(listed)) for listed in (in_list(document, path) for path in paths)]
    best, most = max(counted, key=lambda pair: pair[1], default=(document, 0))
    if counted and counted[0][0].list_path == extractor.list_path and 2 * counted[0][1] >= most:
        return counted[0]
    # In doubt, the source is read in the way that it was.
    is_on_page = 2 * most < on_page if extractor.list_path else 2 * on_page >= most
    if document.page and (is_on_page or not most):
        return document, on_page
    return best, most


def _longest_text(facts: Facts, extractor: Extractor) -> str:
    """Give the words by which a record is known. A date or a price may be written anew."""
    texts = [text for name, text in facts.only(extractor.types_in_text).text.items() if name not in facts.values]
    return max(texts or facts.text.values(), key=len, default="")


def _follow_keys(old: TrainingSet, extractor: Extractor, known: Sequence[KnownRow], listed: Document) -> Repair | None:
    """Give the marks the new names of their keys. None if that does not bring the known records back."""
    read = extractor.parts_read
    pairs = pair_by_values([row.row for row in known], listed.rows, read)
    names = keys.find_new_names(pairs, listed.rows, read)
    doubts = keys.find_doubts(names, listed.rows, read)
    names = {name: new for name, new in names.items() if name not in doubts}
    settled = replace(old, types=old.types | extractor.types, answers=extractor.settled)
    training_set = keys.with_new_names(settled, names, listed)
    if doubts:
        return Repair(training_set, " ".join(doubts.values()))
    try:
        learned = list_extractor_of(training_set, extractor.timezone or "UTC")
    except FieldmarkError:
        return None

    facts_by_row = {id(row.row): row.facts for row in known if row.facts}
    earlier = [facts_by_row[id(row)] for row, _ in pairs]
    records = learned.read(replace(listed, rows=[row for _, row in pairs])).records
    reproduced = sum(_are_same(earlier[record.row], Facts.of(record, learned.types), extractor) for record in records)
    changes = [f"{quote(name)} is now {quote(names[name])}" for name in sorted(read) if names.get(name, name) != name]
    if reproduced < LEAST_REPRODUCED * len(pairs):
        return None
    # With no known record to go by, only the same list with the same keys can be trusted.
    is_only_moved = _last_key(listed.list_path) == _last_key(extractor.list_path) and not changes
    if not (pairs or (is_only_moved and learned.read(listed).records)):
        return None

    proof = describe_check(reproduced, len(pairs))
    if changes:
        proof = f"{', '.join(changes)}. {proof}"

    def seen_before() -> set[str]:
        return {names.get(name, name) for name in families_of(old.sample.rows)} | set(names.values())

    return Repair(training_set, describe_vanished(learned, listed, listed.rows, seen_before), proof)


def _are_same(known: Facts, read: Facts, extractor: Extractor) -> bool:
    zone = extractor.zone
    known = known.only(extractor.types)
    read = read.only(extractor.types)
    return known.is_same(read) or known.on_the_clock(zone).is_same(read.on_the_clock(zone))


def _object_to_list(
    extractor: Extractor, known: Sequence[KnownRow], document: Document, listed: Document, found: int
) -> str:
    """Say why a person has to see a list from which the known records are read well. Blank if nobody has to."""
    if extractor.list_path and listed.list_path and _last_key(listed.list_path) != _last_key(extractor.list_path):
        least = FEWEST_TO_MOVE_A_LIST if has_list(document, extractor.list_path) else 1
        if found < least:
            return "Another list has some of the upcoming records, but too few to be sure that it is the right one."
    has_lost_links = listed.page is None and not any(row.link for row in listed.rows)
    if has_lost_links and not extractor.own_page and 2 * sum(bool(row.row.link) for row in known) > len(known):
        return "The earlier records are still there, but without their links."
    return ""


def _next_link(old: TrainingSet, listed: Document, known_count: int) -> NextLink | None:
    """Read further pages if they were read before, or if the source has begun to hand its list out in pages."""
    most_pages = old.next_link.most_pages if old.next_link else next_link.DEFAULT_PAGES
    if listed.page:
        proposed = old.next_link and next_link.propose(listed.page, listed.url)
        if proposed:
            return NextLink.like(listed.page, proposed, most_pages)
        # Any words will do for a run to look for the pages by their records.
        return old.next_link and NextLink("Next", "", most_pages)
    if not listed.list_path:
        return None
    if old.next_link and not old.next_link.address:
        return old.next_link
    signs = Signs.of(listed.tree, listed.list_path, {})
    says_more = signs.has_more or any(signs.onward.values()) or max(signs.totals.values(), default=0) > len(listed.rows)
    if old.next_link or (says_more and len(listed.rows) < known_count):
        return NextLink("", "", most_pages)
    return None


def _as_it_was_read(extractor: Extractor, before: Document) -> Document | None:
    try:
        return extractor.in_rows(before)
    except FieldmarkError:
        return None


def _last_key(path: ListPath) -> str:
    return next((step for step in reversed(path) if step not in STEPS), "")
