"""Why a row is held for a person, in plain words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from crawlers.patterns.marks import quote
from crawlers.patterns.matcher import Reading, Span
from crawlers.patterns.model import Patterns
from crawlers.patterns.nodes import GAP, Branch, Slot
from crawlers.patterns.tokens import distinct_words, is_balanced, splits_token
from crawlers.values import find_values

# The oddness from which a value is worth a second look.
UNUSUAL = 0.45

_DIGIT = re.compile(r"\d")
_RUNS_ON = re.compile(r"\W*(?:[^\W\d]{1,3}\W+)?\d")


@dataclass(frozen=True, slots=True)
class Doubt:
    # One of: unread, ambiguous, odd, merged, missing, extra, dismissed, value.
    cause: str
    reason: str


UNREAD = Doubt("unread", "It is laid out unlike the marked rows.")
TANGLED = Doubt("ambiguous", "It can be cut up in too many ways to be sure of one.")
LIKE_DISMISSED = Doubt("dismissed", "It looks like a row that was marked as not a record.")


def doubt_reading(text: str, reading: Reading, rival: Reading | None, patterns: Patterns) -> Doubt | None:
    for span in reading.spans:
        if span.oddness > 1:
            return Doubt("odd", f"{quote(text[span.start : span.end])} is unlike other values of {span.slot.field}.")
    if rival:
        return _two_readings(text, reading, rival)
    if torn := _doubt_brackets(text, reading, patterns):
        return torn
    if merged := doubt_merged(text, reading, patterns):
        return merged
    omitted = [slot for hop in reading.hops for slot in hop.terms.omits]
    if omitted and any(hop.terms.extra for hop in reading.hops):
        return not_read(omitted[0].field)
    for index, terms in enumerate(hop.terms for hop in reading.hops):
        if terms.unlabelled or (terms.extra and _may_run_on(text, reading, index, patterns)):
            return Doubt("extra", "The text around its fields differs from that of the marked rows.")
        if terms.in_reserve and not terms.long_gap and (slot := _twin_in_gap(text, reading, index, patterns)):
            return Doubt("ambiguous", f"There is more than one {slot.field} where the marked rows have one.")
        for slot in terms.omits:
            if terms.may_hide or _may_be_swallowed(text, slot, reading, index, patterns):
                return not_read(slot.field)
    return None


def _twin_in_gap(text: str, reading: Reading, index: int, patterns: Patterns) -> Slot | None:
    """As in "doors 19:30 or 23:00", where the marked rows had only "doors" before the time."""
    if any(map(str.isalpha, reading.hops[index].connector.rpartition(GAP)[2])):
        # Its own label still stands right before the field.
        return None
    start = reading.spans[index - 1].end if index else 0
    gap = text[start : reading.spans[index].start if index < len(reading.spans) else None]
    beside = (span.slot for span in reading.spans[max(0, index - 1) : index + 1])
    return next((slot for slot in beside if _holds_typed_value(gap, slot, patterns)), None)


def doubt_merged(text: str, reading: Reading, patterns: Patterns) -> Doubt | None:
    for span in reading.spans:
        value = text[span.start : span.end]
        for alarm in patterns.fields[span.slot].profile.alarms:
            if alarm in value:
                sign = "a line break" if "\n" in alarm else quote(alarm)
                return Doubt("merged", f"The {span.slot.field} {quote(value)} holds {sign}, so it may be two fields.")
    return None


def _doubt_brackets(text: str, reading: Reading, patterns: Patterns) -> Doubt | None:
    """A value with half a pair of brackets, whose other half is in the row, was cut in the wrong place."""
    for span in reading.spans:
        value = text[span.start : span.end]
        if (
            span.oddness
            and not is_balanced(value)
            and patterns.fields[span.slot].profile.unbalanced
            and is_balanced(text)
        ):
            return Doubt("odd", f"The {span.slot.field} {quote(value)} seems to be cut in the wrong place.")
    return None


def doubt_unread(text: str, reading: Reading, missing: Iterable[Slot], patterns: Patterns) -> Doubt | None:
    """Whether a date, time or price that the reading has no field for stands in one of its values, or between them."""
    edges = [0, *(edge for span in reading.spans for edge in (span.start, span.end)), len(text)]
    stretches = [text[edges[2 * n] : edges[2 * n + 1]] for n, hop in enumerate(reading.hops) if not hop.terms.long_gap]
    stretches += [text[span.start : span.end] for span in reading.spans if not patterns.fields[span.slot].profile.rigid]
    for slot in missing:
        if any(_holds_typed_value(stretch, slot, patterns) for stretch in stretches):
            return not_read(slot.field)
    return None


def _holds_typed_value(text: str, slot: Slot, patterns: Patterns) -> bool:
    type = patterns.fields[slot].profile.type
    if type in ("text", "number") or not _DIGIT.search(text):
        return False
    return any(found.type in type for found in find_values(text, patterns.language))


def swapped(first: Span, second: Span, text: str) -> Doubt:
    one, other = (quote(text[span.start : span.end]) for span in (first, second))
    return Doubt("ambiguous", f"{one} and {other} could be {first.slot.field} and {second.slot.field} in either order.")


def _may_run_on(text: str, reading: Reading, index: int, patterns: Patterns) -> bool:
    """Whether text before the first field or after the last may belong to it, as in "Jan 5 & 6"."""
    span = reading.spans[-1 if index else 0]
    beside = text[span.end :] if index else text[: span.start][::-1]
    if not patterns.fields[span.slot].profile.rigid:
        return not beside[:1].strip()
    return _RUNS_ON.match(beside) is not None


def not_read(field: str) -> Doubt:
    return Doubt("missing", f"No {field} was read, although the row may have one.")


def _two_readings(text: str, best: Reading, rival: Reading) -> Doubt:
    first, second = ({span.slot: text[span.start : span.end] for span in reading.spans} for reading in (best, rival))
    slot = next((slot for slot in [*first, *second] if first.get(slot) != second.get(slot)), best.spans[0].slot)
    one, other = (quote(values[slot]) if slot in values else "missing" for values in (first, second))
    return Doubt("ambiguous", f"The {slot.field} could be {one} or {other}.")


def _may_be_swallowed(text: str, slot: Slot, reading: Reading, index: int, patterns: Patterns) -> bool:
    """Whether a field that no marked row lacked may lie inside a neighbour instead of being absent."""
    neighbours = reading.spans[max(0, index - 1) : index + 1]
    unusual = UNUSUAL if len(reading.spans) > 1 else UNUSUAL / 2
    if any(span.oddness > unusual for span in neighbours if patterns.fields[span.slot].profile.rigid):
        return True
    free = [span for span in neighbours if not patterns.fields[span.slot].profile.rigid]
    if free and len(reading.spans) == 1:
        return True
    hop, stretches = reading.hops[index], [text[span.start : span.end] for span in free]
    start = reading.spans[index - 1].end if index else 0
    gap = text[start : reading.spans[index].start if index < len(reading.spans) else None] if hop.tail else ""
    profile = patterns.fields[slot].profile
    if profile.distinctive or hop.terms.long_gap:
        return any(seems_present(stretch, slot, patterns) for stretch in [gap, *stretches])
    # Free text cannot be told from other text, nor a plain number from other digits.
    return any(map(_DIGIT.search, [gap, *stretches])) if profile.rigid else len(distinct_words([gap])) > 1


def seems_present(text: str, slot: Slot, patterns: Patterns) -> bool:
    """Whether the text holds something that could be a value of the field."""
    if _holds_typed_value(text, slot, patterns):
        return True
    for value in patterns.fields[slot].likelihood.known:
        start = text.find(value) if len(value) > 3 else -1
        if start >= 0 and not splits_token(text, start) and not splits_token(text, start + len(value)):
            return True
    return False


def has_label(text: str, strand: Branch) -> bool:
    """Whether the strand's label stands in the text, however it is capitalised, with something after it."""
    label = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", strand.name)))
    start = r"(?<!\w)" if ":" in label or "=" in label else r"(?<![^\n])"
    return re.search(rf"{start}{label}(?![^\S\n]*(?:\Z|\n[^\n:]{{1,40}}:))", text, re.IGNORECASE) is not None
