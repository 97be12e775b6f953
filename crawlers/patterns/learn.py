"""Learns patterns from marked rows, with the unmarked ones as evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from crawlers.formats import Row
from crawlers.patterns.branches import Chain, alternatives, sort_into_strands
from crawlers.patterns.checks import UNUSUAL, doubt_merged
from crawlers.patterns.corpus import Corpus
from crawlers.patterns.graph import build_graph
from crawlers.patterns.hops import Walk
from crawlers.patterns.joints import Neighbour
from crawlers.patterns.likelihood import build_likelihood
from crawlers.patterns.marks import (
    MAX_FIELDS,
    Example,
    Mark,
    MarkError,
    check_example,
    check_example_count,
    quote,
    texts_by_field,
)
from crawlers.patterns.matcher import Matcher
from crawlers.patterns.model import Patterns, fingerprint
from crawlers.patterns.newer_fields import learn_with_newer_fields
from crawlers.patterns.nodes import Branch, Slot
from crawlers.patterns.profiles import build_profile, evident_type
from crawlers.patterns.scoring import FieldModel
from crawlers.patterns.separators import separators_of
from crawlers.patterns.tokens import distinct_words, splits_token
from crawlers.values import fits

# More unmarked rows than this teach little more, so the time to learn does not grow with the source.
MOST_EVIDENCE_ROWS = 120
SWAP_GAIN = 1.5


@dataclass(frozen=True, slots=True)
class _Taught:
    """What the marked rows say, before any unmarked row has been read."""

    strands: dict[Branch, list[Chain]]
    corpora: dict[str, Corpus]
    marked: dict[Slot, list[str]]
    glued: set[Slot]
    types: Mapping[str, str]
    language: str | None


def learn_patterns(
    rows: Sequence[Row], examples: Sequence[Example], types: Mapping[str, str], language: str | None
) -> Patterns:
    check_examples(examples)
    examples = [_tidied(example) for example in examples]
    learn = partial(_learn, rows, types=types, language=language)
    if any(example.unknown for example in examples):
        return learn_with_newer_fields(rows, examples, learn)
    return learn(examples)


def _learn(
    rows: Sequence[Row], examples: Sequence[Example], types: Mapping[str, str], language: str | None
) -> Patterns:
    records = [example for example in examples if example.marks]
    parts = marked_parts(records)
    step = len(rows) // MOST_EVIDENCE_ROWS + 1
    unmarked = [row for row in rows[::step] if all(row.parts != example.row.parts for example in examples)]
    evidence = [*(example.row for example in records), *unmarked]

    taught = _study(records, evidence, parts, types, language)
    patterns = _patterns(taught, read={})
    read = _read_surely(patterns, unmarked)
    # A mix-up of two free texts that stand in the same place would only confirm itself.
    for chains in taught.strands.values():
        free = [slot for slot in alternatives(chains) if not patterns.fields[slot].profile.rigid]
        read |= {slot: [] for slot in free if len(free) > 1}
    patterns = _patterns(taught, read)
    return replace(
        patterns,
        pinned={fingerprint(example.row, parts): example.marks for example in records},
        dismissed={
            fingerprint(example.row, example.row.parts): _telling_words(example.row, records, evidence, parts)
            for example in examples
            if not example.marks
        },
    )


def _tidied(example: Example) -> Example:
    """The same marks in reading order, without white space at their ends."""
    row = example.row
    marks = tuple(mark.without_outer_space(row.parts[mark.part]) for _, mark in example.slots())
    return Example(row, marks, example.unknown - {mark.field for mark in marks} if marks else frozenset())


def _study(
    records: Sequence[Example], evidence: list[Row], parts: list[str], types: Mapping[str, str], language: str | None
) -> _Taught:
    corpora = {part: Corpus(row.parts[part] for row in evidence if part in row.parts) for part in parts}
    strands: dict[Branch, list[Chain]] = {}
    for part in parts:
        rows = [(example.row.parts.get(part, ""), _slots_in(example, part)) for example in records]
        strands |= sort_into_strands(part, rows, corpora[part])
    marked: dict[Slot, list[str]] = {}
    glued = set()
    for example in records:
        for slot, mark in example.slots():
            marked.setdefault(slot, []).append(mark.text(example.row))
            if any(splits_token(example.row.parts[mark.part], edge) for edge in (mark.start, mark.end)):
                glued.add(slot)
    return _Taught(strands, corpora, marked, glued, types, language)


def _slots_in(example: Example, part: str) -> list[tuple[Slot, Mark]]:
    return [(slot, mark) for slot, mark in example.slots() if mark.part == part]


def _patterns(taught: _Taught, read: Mapping[Slot, list[str]]) -> Patterns:
    fields = {slot: _field_model(taught, slot, read.get(slot, [])) for slot in taught.marked}
    neighbours = {
        slot: Neighbour(tuple(taught.marked[slot]), model.profile.rigid, model.profile.distinctive)
        for slot, model in fields.items()
    }
    optional = {strand for strand, chains in taught.strands.items() if not all(chain.slots for chain in chains)}
    graph = build_graph(taught.strands, neighbours, taught.corpora)
    return Patterns(graph, fields, taught.language, frozenset(optional), pinned={}, dismissed={})


def _field_model(taught: _Taught, slot: Slot, read: list[str]) -> FieldModel:
    marked, language = taught.marked[slot], taught.language
    type = evident_type(marked, read, "text" if slot.piece else taught.types.get(slot.field, "text"), language)
    if type != "text":
        read = [value for value in read if fits(value, type, language)]
    part = next(strand.part for strand, chains in taught.strands.items() if any(slot in c.slots for c in chains))
    separators, alarms = separators_of(slot, taught.strands, taught.marked, taught.corpora[part])
    return FieldModel(
        build_likelihood(marked, read, taught.corpora[part], separators),
        build_profile(marked, read, type, language, alarms, slot in taught.glued),
    )


def _read_surely(patterns: Patterns, rows: Sequence[Row]) -> dict[Slot, list[str]]:
    """The values of the unmarked rows that can be cut in only one way."""
    matcher = Matcher(patterns.graph, patterns.fields, patterns.language)
    usual: dict[Slot, list[str]] = {slot: [] for slot in patterns.fields}
    unusual: dict[Slot, list[str]] = {slot: [] for slot in patterns.fields}
    for strand in patterns.strands:
        for text in dict.fromkeys(row.parts[strand.part] for row in rows if strand.part in row.parts):
            best, rival, _ = matcher.match(strand, text, Walk.CAREFUL)
            if best is None:
                best, rival, _ = matcher.match(strand, text, Walk.THOROUGH)
            if best is None or rival or doubt_merged(text, best, patterns) or matcher.find_swap(text, best, SWAP_GAIN):
                continue
            for index, span in enumerate(best.spans):
                if span.oddness <= (UNUSUAL if patterns.fields[span.slot].profile.rigid else 1):
                    usual[span.slot].append(text[span.start : span.end])
                elif all(hop.terms.exact for hop in best.hops[index : index + 2]):
                    unusual[span.slot].append(text[span.start : span.end])
    # Where most values between firm separators are unlike the marked one, it is the marked one that is unusual.
    return {slot: values + unusual[slot] * (len(unusual[slot]) > len(values)) for slot, values in usual.items()}


def _telling_words(row: Row, records: Sequence[Example], evidence: Sequence[Row], parts: list[str]) -> list[str]:
    """The words of a row that is not a record, less those that records have too."""

    def words_of(row: Row) -> set[str]:
        return distinct_words(row.parts.get(part, "") for part in parts)

    counts = Counter(word for other in evidence for word in words_of(other))
    telling = words_of(row).difference(*(words_of(example.row) for example in records))
    return sorted(word for word in telling if counts[word] <= len(evidence) / 2)


def marked_parts(examples: Sequence[Example]) -> list[str]:
    return list(dict.fromkeys(mark.part for example in examples for _, mark in example.slots()))


def check_examples(examples: Sequence[Example]) -> None:
    check_example_count(len(examples))
    for example in examples:
        check_example(example)
    if len({mark.field for example in examples for mark in example.marks}) > MAX_FIELDS:
        raise MarkError(f"A crawler can have at most {MAX_FIELDS} fields.")
    parts = marked_parts(examples)
    seen: dict[tuple[bool, str], Example] = {}
    for example in examples:
        # Two records must differ in the parts that are read; a row that is not a record may differ in any.
        keys = [(True, fingerprint(example.row, example.row.parts))]
        keys += [(False, fingerprint(example.row, parts))] if example.marks else []
        for key in keys:
            other = seen.setdefault(key, example)
            unknown = other.unknown | example.unknown
            if _texts(other, unknown) != _texts(example, unknown):
                text = " ".join(example.row.parts.get(part, "") for part in parts)
                raise MarkError(
                    f"The text {quote(text, 120)} is marked in two ways: once as {_describe(other)}, "
                    f"and once as {_describe(example)}. Change or remove one of them."
                )


def _texts(example: Example, without: frozenset[str] = frozenset()) -> dict[str, str]:
    return texts_by_field(example.row, (mark for _, mark in example.slots() if mark.field not in without))


def _describe(example: Example) -> str:
    return ", ".join(f"{field} {quote(text)}" for field, text in _texts(example).items()) or "not a record"
