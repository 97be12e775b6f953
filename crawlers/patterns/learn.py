"""Learns patterns from marked rows, with the unmarked ones as evidence.

It learns twice: from the marks alone, and then also from the values that those first patterns read without doubt.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from types import MappingProxyType

from crawlers.digests import digest
from crawlers.formats import Row
from crawlers.patterns.checks import check_edges, holds_typed_value, is_unusual
from crawlers.patterns.connectors import FieldSummary
from crawlers.patterns.dafsa import Branch, Slot
from crawlers.patterns.generalise import NodeList, build_graph, interchangeable_slots, sort_into_branches
from crawlers.patterns.items import ItemSplit
from crawlers.patterns.marks import (
    MAX_FIELDS,
    Example,
    MarkError,
    check_example,
    check_example_count,
    quote,
    texts_by_field,
)
from crawlers.patterns.match import Breadth, FieldSpan, Matcher, Parse
from crawlers.patterns.model import Patterns, fingerprint, whole_fingerprint
from crawlers.patterns.newer_fields import add_newer_fields
from crawlers.patterns.profiles import build_profile, evident_type
from crawlers.patterns.score import FieldModel, build_likelihood
from crawlers.patterns.separators import find_separators, separators_of_date_and_time
from crawlers.patterns.tokens import PartCorpus, distinct_words, splits_token
from crawlers.values import fits

# More unmarked rows than this show little more, so the time to learn does not grow with the source.
MOST_EVIDENCE_ROWS = 120
# A row is no evidence if its values would cost this much less swapped. It takes less than holding a row does.
EVIDENCE_SWAP_GAIN = 1.5
# Free texts that stand in the same place are mixed up seldom enough to learn from once each has this many marks.
LEAST_MARKS_TO_TELL_APART = 3
# Looking for a newer field learns twice in each of several rounds, so of long texts it reads only so many characters.
MOST_READ_FOR_NEWER_FIELDS = 12_000
# Each click learns several times, and leaves most branches as they were.
REMEMBERED_BRANCHES = 128

# A value that is read without doubt, and whether it is like the marked ones.
_SureSpan = tuple[FieldSpan, bool]


@dataclass(frozen=True, slots=True)
class _MarkedRows:
    """What the marked rows say, before any unmarked row has been read."""

    branches: dict[Branch, list[NodeList]]
    corpora: dict[str, PartCorpus]
    values: dict[Slot, list[str]]
    # The slots with a mark that begins or ends inside a word or a number.
    splitting_tokens: set[Slot]
    types: Mapping[str, str]
    language: str | None
    lists: Mapping[str, ItemSplit]


def learn_patterns(
    rows: Sequence[Row],
    examples: Sequence[Example],
    types: Mapping[str, str],
    language: str | None,
    lists: Mapping[str, ItemSplit] = MappingProxyType({}),
) -> Patterns:
    """Learn the patterns of a source's rows. The examples need not be among them.

    `lists` has the fields whose marks are stretches of items, as `list_learning` makes them.
    """
    check_examples(examples)
    examples = [_tidy(example) for example in examples]
    learn = partial(_learn, rows, types=types, language=language, lists=lists)
    if any(example.unknown for example in examples):
        examples = add_newer_fields(examples, partial(learn, most_read=MOST_READ_FOR_NEWER_FIELDS))
    return learn(examples)


def check_examples(examples: Sequence[Example]) -> None:
    """Refuse marked rows that cannot all be honoured."""
    check_example_count(len(examples))
    for example in examples:
        check_example(example)
    if len({mark.field for example in examples for mark in example.marks}) > MAX_FIELDS:
        raise MarkError(f"A crawler can have at most {MAX_FIELDS} fields.")
    parts = _marked_parts(examples)
    by_whole_text: dict[str, Example] = {}
    by_read_text: dict[str, Example] = {}
    for example in examples:
        # Two records must differ in the parts that are read; a row that is not a record may differ in any.
        twin = by_whole_text.setdefault(whole_fingerprint(example.row, parts), example)
        _check_agreement(twin, example, parts)
        if example.marks:
            twin = by_read_text.setdefault(fingerprint(example.row, parts), example)
            _check_agreement(twin, example, parts)


def _check_agreement(one: Example, other: Example, parts: list[str]) -> None:
    unknown = one.unknown | other.unknown
    if _marked_texts(one, without=unknown) != _marked_texts(other, without=unknown):
        text = " ".join(other.row.parts.get(part, "") for part in parts)
        raise MarkError(
            f"The text {quote(text, 120)} is marked in two ways: once as {_describe(one)}, "
            f"and once as {_describe(other)}. Change or remove one of them."
        )


def _marked_texts(example: Example, without: frozenset[str] = frozenset()) -> dict[str, str]:
    return texts_by_field(example.row, (mark for _, mark in example.slots() if mark.field not in without))


def _describe(example: Example) -> str:
    return ", ".join(f"{field} {quote(text)}" for field, text in _marked_texts(example).items()) or "not a record"


def _marked_parts(examples: Sequence[Example]) -> list[str]:
    return list(dict.fromkeys(mark.part for example in examples for _, mark in example.slots()))


def _tidy(example: Example) -> Example:
    """Put the marks in reading order, without white space at their ends."""
    row = example.row
    if not example.marks:
        return Example(row, ())
    marks = tuple(mark.without_outer_space(row.parts[mark.part]) for _, mark in example.slots())
    return Example(row, marks, example.unknown - {mark.field for mark in marks})


def _learn(
    rows: Sequence[Row],
    examples: Sequence[Example],
    types: Mapping[str, str],
    language: str | None,
    lists: Mapping[str, ItemSplit],
    most_read: float = math.inf,
) -> Patterns:
    records = [example for example in examples if example.marks]
    parts = _marked_parts(records)
    step = len(rows) // MOST_EVIDENCE_ROWS + 1
    unmarked = [row for row in rows[::step] if all(row.parts != example.row.parts for example in examples)]
    evidence = [*(example.row for example in records), *unmarked]

    marked = _study_marks(records, evidence, parts, types, language, lists)
    first_patterns = _build_patterns(marked, read={})
    read = _read_sure_values(first_patterns, unmarked, most_read)
    for slot in _confusable_slots(marked, first_patterns):
        read[slot] = []

    pinned = {fingerprint(example.row, parts): example.marks for example in records}
    dismissed = {
        whole_fingerprint(example.row, parts): _telling_words(example.row, records, evidence, parts)
        for example in examples
        if not example.marks
    }
    return replace(_build_patterns(marked, read), pinned=pinned, dismissed=dismissed)


def _study_marks(
    records: Sequence[Example],
    evidence: list[Row],
    parts: list[str],
    types: Mapping[str, str],
    language: str | None,
    lists: Mapping[str, ItemSplit],
) -> _MarkedRows:
    corpora = {}
    branches: dict[Branch, list[NodeList]] = {}
    for part in parts:
        corpora[part] = PartCorpus(row.parts[part] for row in evidence if part in row.parts)
        rows = []
        for example in records:
            marks = [(slot, mark) for slot, mark in example.slots() if mark.part == part]
            rows.append((example.row.parts.get(part, ""), marks))
        branches |= sort_into_branches(part, rows, corpora[part])

    values: dict[Slot, list[str]] = {}
    splitting_tokens = set()
    for example in records:
        for slot, mark in example.slots():
            values.setdefault(slot, []).append(mark.text(example.row))
            text = example.row.parts[mark.part]
            if splits_token(text, mark.start) or splits_token(text, mark.end):
                splitting_tokens.add(slot)
    return _MarkedRows(branches, corpora, values, splitting_tokens, types, language, lists)


def _build_patterns(marked: _MarkedRows, read: Mapping[Slot, list[str]]) -> Patterns:
    fields = {slot: _build_field_model(marked, slot, read.get(slot, [])) for slot in marked.values}
    summaries = {}
    for slot, model in fields.items():
        profile = model.profile
        summaries[slot] = FieldSummary(
            tuple(marked.values[slot]), profile.rigid, profile.distinctive, profile.is_whole_code
        )
    optional = set()
    for branch, node_lists in marked.branches.items():
        if not all(node_list.slots for node_list in node_lists):
            optional.add(branch)
    graph = build_graph(marked.branches, summaries, marked.corpora)
    return Patterns(graph, fields, marked.language, frozenset(optional), pinned={}, dismissed={})


def _build_field_model(marked: _MarkedRows, slot: Slot, read: list[str]) -> FieldModel:
    values = marked.values[slot]
    corpus = marked.corpora[_first_part_with(slot, marked.branches)]
    separators = find_separators(slot, marked.branches, marked.values, read, corpus)
    split = marked.lists.get(slot.field)
    if split:
        values = [item for stretch in values for item in split.values(stretch)]
        read = [item for stretch in read for item in split.values(stretch)]
        separators.alarms = [alarm for alarm in separators.alarms if not split.parts_items(alarm)]
    # A piece of a date is no date.
    declared = "text" if slot.piece else marked.types.get(slot.field, "text")
    type = evident_type(values, read, declared, marked.language)
    if separators.is_whole and type == "number" and declared != "number":
        # It may as well be a reference, of which other cells have two, or one with letters.
        type = "text"
    if type == "text":
        separators.alarms += separators_of_date_and_time(values, read, marked.language)
    else:
        read = [value for value in read if fits(value, type, marked.language)]
    profile = build_profile(values, read, type, separators, slot in marked.splitting_tokens)
    if separators.is_beside_space and not profile.rigid:
        # Its spaces cost nothing, since the rows that could be cut in only one way are those with the fewest.
        separators.ends_field.pop(" ", None)
    return FieldModel(build_likelihood(values, read, corpus, separators), profile, split)


def _first_part_with(slot: Slot, branches: Mapping[Branch, list[NodeList]]) -> str:
    return next(branch.part for branch, node_lists in branches.items() if any(slot in one.slots for one in node_lists))


def _read_sure_values(patterns: Patterns, rows: Sequence[Row], most_read: float) -> dict[Slot, list[str]]:
    """Collect the values of the unmarked rows that can be cut in only one way. `most_read` limits each branch."""
    matcher = Matcher(patterns.graph, patterns.fields, patterns.language)
    usual: dict[Slot, list[str]] = {slot: [] for slot in patterns.fields}
    unusual: dict[Slot, list[str]] = {slot: [] for slot in patterns.fields}
    for branch in patterns.branches:
        remembered = _read_with(_digest_of_branch(patterns, branch))
        texts = list(dict.fromkeys(row.parts[branch.part] for row in rows if branch.part in row.parts))
        step = int(sum(map(len, texts)) / most_read) + 1
        for text in texts[::step]:
            if text not in remembered:
                remembered[text] = list(_sure_spans(patterns, matcher, branch, text))
            for span, is_usual in remembered[text]:
                collected = usual if is_usual else unusual
                collected[span.slot].append(span.value(text))
    for slot, values in usual.items():
        if _is_marked_value_the_exception(values, unusual[slot]):
            values += unusual[slot]
    return usual


@lru_cache(maxsize=REMEMBERED_BRANCHES)
def _read_with(branch_digest: str) -> dict[str, list[_SureSpan]]:
    """Give the place for what a branch has read, by text."""
    return {}


def _digest_of_branch(patterns: Patterns, branch: Branch) -> str:
    """It covers all that `_sure_spans` depends on, besides the text."""
    graph = patterns.graph
    models = [(slot, patterns.fields[slot]) for slot in patterns.branches[branch]]
    return digest(repr([branch, graph.edges_from(graph.edges[0][branch]), models, patterns.language]))


def _sure_spans(patterns: Patterns, matcher: Matcher, branch: Branch, text: str) -> Iterator[_SureSpan]:
    parse = _find_sure_parse(matcher, branch, text)
    if parse is None or check_edges(text, parse, patterns):
        return
    for span, before, after in zip(parse.spans, parse.transitions, parse.transitions[1:], strict=False):
        is_set_apart = before.weight.is_exact and after.weight.is_exact
        if span.oddness <= 1 and not is_unusual(span, patterns):
            yield span, True
        elif is_set_apart and not _has_run_on(text, span, patterns):
            yield span, False


def _has_run_on(text: str, span: FieldSpan, patterns: Patterns) -> bool:
    """Whether a date, time or price has taken in the text beside it. It stays wrong, however many rows have it."""
    type = patterns.fields[span.slot].profile.type
    value = span.value(text)
    if type in ("text", "number") or fits(value, type, patterns.language):
        return False
    first_word = value.split()[0]
    return fits(first_word, type, patterns.language) or holds_typed_value(value, span.slot, patterns)


def _find_sure_parse(matcher: Matcher, branch: Branch, text: str) -> Parse | None:
    best, rival, ran_out_of_effort = matcher.match(branch, text, Breadth.USUAL)
    if best is None and not ran_out_of_effort:
        best, rival, _ = matcher.match(branch, text, Breadth.WITH_FALLBACKS)
    if best is None or rival or matcher.find_swap(text, best, EVIDENCE_SWAP_GAIN):
        return None
    return best


def _is_marked_value_the_exception(usual: list[str], unusual: list[str]) -> bool:
    """Where most values between exact separators are unlike the marked one, it is the marked one that is unusual."""
    return len(unusual) > len(usual)


def _confusable_slots(marked: _MarkedRows, patterns: Patterns) -> list[Slot]:
    """Find free texts that stand in the same place. To learn from a mix-up of those would only confirm it."""
    confusable = []
    for node_lists in marked.branches.values():
        free = [slot for slot in interchangeable_slots(node_lists) if not patterns.fields[slot].profile.rigid]
        if len(free) > 1 and any(len(marked.values[slot]) < LEAST_MARKS_TO_TELL_APART for slot in free):
            confusable += free
    return confusable


def _telling_words(row: Row, records: Sequence[Example], evidence: Sequence[Row], parts: list[str]) -> list[str]:
    """List the words of a row that is not a record, less those of the marked records and of most other rows."""

    def words_of(row: Row) -> set[str]:
        return distinct_words(row.parts.get(part, "") for part in parts)

    counts = Counter(word for other in evidence for word in words_of(other))
    telling = words_of(row).difference(*(words_of(example.row) for example in records))
    return sorted(word for word in telling if counts[word] <= len(evidence) / 2)
