"""Checks the best parse of a text, and says in plain words why its row is held for a person."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from crawlers.patterns.brackets import splits_pair
from crawlers.patterns.dafsa import GAP, Branch, Slot
from crawlers.patterns.marks import quote
from crawlers.patterns.match import FieldSpan, Parse
from crawlers.patterns.model import Patterns
from crawlers.patterns.profiles import DANGLING_SIGNS
from crawlers.patterns.tokens import distinct_words, ends_like_code, splits_token
from crawlers.values import find_values, fits

# A rigid value that is odder than this may have taken in something else, and is worth a second look.
UNUSUAL_ODDNESS = 0.45
# A shorter known value, such as "A" or "TBA", stands in a text by chance.
SHORTEST_TELLING_VALUE = 4

_DIGIT = re.compile(r"\d")
_MORE_DIGITS = re.compile(r"\W*(?:[^\W\d]{1,3}\W+)?\d")


@dataclass(frozen=True, slots=True)
class Doubt:
    # One of: unread, ambiguous, odd, merged, missing, extra, dismissed, value.
    cause: str
    reason: str
    # The field that it is about, if it is about one.
    field: str = ""


UNREAD = Doubt("unread", "It is laid out unlike the marked rows.")
TOO_MANY_PARSES = Doubt("ambiguous", "It can be split into fields in too many ways to be sure which is right.")
LIKE_DISMISSED = Doubt("dismissed", "It looks like a row that was marked as not a record.")
OTHER_TEXT = Doubt("extra", "The text around its fields differs from that of the marked rows.")


def missing_field(field: str) -> Doubt:
    return Doubt("missing", f"No {field} was read, although the row may have one.", field)


def swapped_fields(text: str, first: FieldSpan, second: FieldSpan) -> Doubt:
    values = f"{quote(first.value(text))} and {quote(second.value(text))}"
    return Doubt("ambiguous", f"{values} could be {first.slot.field} and {second.slot.field} in either order.")


def check_parse(text: str, parse: Parse, rival: Parse | None, patterns: Patterns) -> Doubt | None:
    """Give the first doubt about a parse. `rival` is another that is too close to it."""
    return (
        _check_oddness(text, parse)
        or _check_rival(text, parse, rival)
        or check_edges(text, parse, patterns)
        or check_merged(text, parse, patterns)
        or _check_transitions(text, parse, patterns)
    )


def check_edges(text: str, parse: Parse, patterns: Patterns) -> Doubt | None:
    """Look for signs that a value begins or ends in the wrong place."""
    return (
        _check_brackets(text, parse, patterns)
        or _check_dangling(text, parse, patterns)
        or _check_code_edges(text, parse, patterns)
    )


def check_merged(text: str, parse: Parse, patterns: Patterns) -> Doubt | None:
    """A value that holds a separator may be two fields."""
    for span in parse.spans:
        value = span.value(text)
        model = patterns.fields[span.slot]
        items = model.items.values(value) if model.items else [value]
        alarm = next(filter(None, map(model.profile.find_alarm, items)), None)
        if alarm:
            sign = "a line break" if "\n" in alarm else quote(alarm)
            return Doubt(
                "merged",
                f"The {span.slot.field} {quote(value)} holds {sign}, so it may be two fields.",
                span.slot.field,
            )
    return None


def check_unread_values(text: str, parse: Parse, missing: Iterable[Slot], patterns: Patterns) -> Doubt | None:
    """A date, time or price that the parse has no field for may stand in one of its values, or between them."""
    stretches = [span.value(text) for span in parse.spans if not _is_rigid(span, patterns)]
    for index, transition in enumerate(parse.transitions):
        if not transition.weight.has_long_gap:
            stretches.append(parse.text_of_transition(index, text))
    for slot in missing:
        if any(holds_typed_value(stretch, slot, patterns) for stretch in stretches):
            return missing_field(slot.field)
    return None


def is_unusual(span: FieldSpan, patterns: Patterns) -> bool:
    return span.oddness > UNUSUAL_ODDNESS and _is_rigid(span, patterns)


def seems_present(text: str, slot: Slot, patterns: Patterns) -> bool:
    """Whether the text holds something that could be a value of the field."""
    return holds_typed_value(text, slot, patterns) or _holds_known_value(text, slot, patterns)


def has_label(text: str, branch: Branch) -> bool:
    """Whether the branch's label stands in the text, however it is capitalised, with something after it."""
    label = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", branch.name)))
    # Words without a colon or an equals sign are a label only at the start of a line.
    start = r"(?<![^\n])"
    if ":" in label or "=" in label:
        start = r"(?<!\w)"
    not_empty = r"(?![^\S\n]*(?:\Z|\n[^\n:]{1,40}:))"
    return re.search(start + label + not_empty, text, re.IGNORECASE) is not None


def _check_oddness(text: str, parse: Parse) -> Doubt | None:
    for span in parse.spans:
        if span.oddness > 1:
            return Doubt(
                "odd", f"{quote(span.value(text))} is unlike other values of {span.slot.field}.", span.slot.field
            )
    return None


def _check_rival(text: str, best: Parse, rival: Parse | None) -> Doubt | None:
    if rival is None:
        return None
    first = {span.slot: span.value(text) for span in best.spans}
    second = {span.slot: span.value(text) for span in rival.spans}
    slot = next((slot for slot in first | second if first.get(slot) != second.get(slot)), best.spans[0].slot)
    one, other = (quote(values[slot]) if slot in values else "missing" for values in (first, second))
    return Doubt("ambiguous", f"The {slot.field} could be {one} or {other}.", slot.field)


def _check_brackets(text: str, parse: Parse, patterns: Patterns) -> Doubt | None:
    """A value with half a pair of brackets, whose other half is in the row, was cut in the wrong place."""
    for span in parse.spans:
        if not (span.oddness and patterns.fields[span.slot].profile.unbalanced):
            continue
        if splits_pair(text, span.start, span.end):
            return _cut_wrongly(text, span)
    return None


def _check_dangling(text: str, parse: Parse, patterns: Patterns) -> Doubt | None:
    """A value that ends in a separator, as no marked one did, has taken in part of what parts it from the next."""
    for span in parse.spans:
        last = text[span.end - 1]
        if last not in DANGLING_SIGNS or text[span.end : span.end + 1] != " " or _is_rigid(span, patterns):
            continue
        if not any(value.endswith(last) for value in patterns.fields[span.slot].likelihood.marked):
            return _cut_wrongly(text, span)
    return None


def _cut_wrongly(text: str, span: FieldSpan) -> Doubt:
    return Doubt(
        "odd", f"The {span.slot.field} {quote(span.value(text))} seems to be cut in the wrong place.", span.slot.field
    )


def _check_code_edges(text: str, parse: Parse, patterns: Patterns) -> Doubt | None:
    """Where only a space parts words from the code after them, the "SN" of "Soul Note SN 1082" may belong to either."""
    for words, code in pairwise(parse.spans):
        # A sign such as "$" or "#" shows where the code begins.
        if text[words.end : code.start] != " " or not text[code.start].isalnum():
            continue
        model = patterns.fields[words.slot]
        profile = patterns.fields[code.slot].profile
        is_code = profile.rigid and profile.type in ("text", "number")
        if model.profile.rigid or not is_code:
            continue
        value = words.value(text)
        if ends_like_code(value) and not any(map(ends_like_code, model.likelihood.marked)):
            last_word = quote(value.split()[-1])
            return Doubt("ambiguous", f"{last_word} could belong to the {words.slot.field} or the {code.slot.field}.")
    return None


def _check_transitions(text: str, parse: Parse, patterns: Patterns) -> Doubt | None:
    """Check each place where the parse departs from the marked rows."""
    weights = [transition.weight for transition in parse.transitions]
    omitted = [slot for weight in weights for slot in weight.omits]
    # The field that was not found may well be in the extra text.
    if omitted and any(weight.allows_extra_text for weight in weights):
        return missing_field(omitted[0].field)
    for index, weight in enumerate(weights):
        if weight.lacks_label or (weight.allows_extra_text and _may_run_on(text, parse, index, patterns)):
            return OTHER_TEXT
        if weight.is_fallback and not weight.has_long_gap:
            slot = _find_second_value(text, parse, index, patterns)
            if slot:
                return Doubt(
                    "ambiguous", f"There is more than one {slot.field} where the marked rows have one.", slot.field
                )
        for slot in weight.omits:
            if weight.may_hide_field or _may_be_swallowed(text, slot, parse, index, patterns):
                return missing_field(slot.field)
    return None


def _may_run_on(text: str, parse: Parse, index: int, patterns: Patterns) -> bool:
    """Whether text before the first field or after the last may belong to it, as in "Jan 5 & 6"."""
    [span] = parse.spans_beside(index)
    outwards = parse.text_of_transition(index, text)
    if index == 0:
        outwards = outwards[::-1]
    if _is_rigid(span, patterns):
        # Only a value that is complete in itself can do without the rest, which the "Last" of "Last week" is not.
        if not fits(span.value(text), patterns.fields[span.slot].profile.type, patterns.language):
            return True
        return _MORE_DIGITS.match(outwards) is not None
    return not outwards[:1].strip()


def _find_second_value(text: str, parse: Parse, index: int, patterns: Patterns) -> Slot | None:
    """Find a field with another value in the gap beside it: "doors 19:30 or 23:00" for a marked "doors 19:30"."""
    after_gap = parse.transitions[index].connector.rpartition(GAP)[2]
    if any(map(str.isalpha, after_gap)):
        # Its own label still stands right before the field.
        return None
    gap = parse.text_of_transition(index, text)
    for span in parse.spans_beside(index):
        if holds_typed_value(gap, span.slot, patterns):
            return span.slot
    return None


def _may_be_swallowed(text: str, slot: Slot, parse: Parse, index: int, patterns: Patterns) -> bool:
    """Whether a field that no marked row lacked may lie inside a neighbour or a gap, instead of being absent."""
    neighbours = parse.spans_beside(index)
    if any(is_unusual(span, patterns) for span in neighbours) or _is_lone_weak_value(parse, patterns):
        return True
    transition = parse.transitions[index]
    gap = ""
    if transition.tail:
        gap = parse.text_of_transition(index, text)
    stretches = [gap, *(span.value(text) for span in neighbours if not _is_rigid(span, patterns))]
    profile = patterns.fields[slot].profile
    if profile.distinctive or transition.weight.has_long_gap:
        return any(seems_present(stretch, slot, patterns) for stretch in stretches)
    # A plain number cannot be told from other digits, nor free text from other words.
    if profile.rigid:
        return any(map(_DIGIT.search, stretches))
    return len(distinct_words([gap])) > 1


def _is_lone_weak_value(parse: Parse, patterns: Patterns) -> bool:
    """Any text passes for one free value, so a parse with a single field needs a rigid one of a very usual form."""
    if len(parse.spans) > 1:
        return False
    [span] = parse.spans
    return not _is_rigid(span, patterns) or span.oddness > UNUSUAL_ODDNESS / 2


def holds_typed_value(text: str, slot: Slot, patterns: Patterns) -> bool:
    type = patterns.fields[slot].profile.type
    if type in ("text", "number") or not _DIGIT.search(text):
        return False
    # A "date" or a "time" also counts for a "datetime".
    return any(found.type in type for found in find_values(text, patterns.language))


def _holds_known_value(text: str, slot: Slot, patterns: Patterns) -> bool:
    for value in patterns.fields[slot].likelihood.known:
        if len(value) < SHORTEST_TELLING_VALUE:
            continue
        start = text.find(value)
        if start >= 0 and not splits_token(text, start) and not splits_token(text, start + len(value)):
            return True
    return False


def _is_rigid(span: FieldSpan, patterns: Patterns) -> bool:
    return patterns.fields[span.slot].profile.rigid
