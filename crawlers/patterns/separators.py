"""Finds the texts that part a field from the others, and those which suggest that two fields were read as one."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from crawlers.patterns.dafsa import WILDCARDS, Branch, Slot
from crawlers.patterns.generalise import NodeList
from crawlers.patterns.tokens import PartCorpus, has_digit, kinds, leading_separator
from crawlers.values import find_values, fits

# A separator that no marked value has is at home in a field once this many of its other values have it.
LEAST_VALUES_WITH_SEPARATOR = 3

# Of a longer text between two fields, only the punctuation at its start is a separator.
_LONGEST_SEPARATOR = 30
_COLON = re.compile("[:：]")
_BRACKET = re.compile(r"[()\[\]]")
_SPACED_SIGN = re.compile(r" [^\w\s]{1,3} |.?[|｜].?")
# Signs that sources part fields with. A comma, a colon, "&" and "+" are at home within a value, so they are not here.
_PARTING_SIGN = re.compile(r" (?:[-–—―]{1,2}|[|¦/•·●▪■◆★>→@]|//|\|\||::|->|>>) |[｜／•]|——")
_DASHES = re.compile("[-–—―]+")
# The kinds of character of a code that opens with a word of its own, like "BN 4003" or "883 910".
_SPACED_CODE = re.compile("[A9][^a ]* 9")


@dataclass(slots=True)
class Separators:
    """The texts that part the fields of a row, which a value of one field is not expected to hold."""

    # For each, whether it directly follows that field.
    ends_field: dict[str, bool] = field(default_factory=dict)
    # Those that suggest, inside a value, that two fields were read as one.
    alarms: list[str] = field(default_factory=list)
    # The kinds of parting sign that its values may hold. None allows any, as a cell or a label has set the value apart.
    own_signs: list[str] | None = None
    # Every mark covered the whole of its cell or part.
    is_whole: bool = True
    # Only a space parts it from a neighbour; and from a code after it that opens with a word of its own.
    is_beside_space: bool = False
    precedes_spaced_code: bool = False


def find_separators(
    slot: Slot,
    branches: Mapping[Branch, list[NodeList]],
    marked: Mapping[Slot, list[str]],
    read: Sequence[str],
    corpus: PartCorpus,
) -> Separators:
    """Find a field's separators. `read` has its values in the unmarked rows that were read without doubt."""
    found = Separators()
    is_labelled = True
    for branch, node_lists in branches.items():
        if not any(slot in node_list.slots for node_list in node_lists):
            continue
        is_labelled = is_labelled and bool(branch.label)
        labels = _labels_beside(branch, list(branches), corpus)
        found.ends_field |= dict.fromkeys(labels, False)
        found.alarms += labels
        for node_list in node_lists:
            if slot in node_list.slots and node_list.texts != ("", ""):
                found.is_whole = False
            _add_spaced_neighbours(found, slot, node_list, marked)
            _add_separators(found, slot, node_list, set(read))
    if not (found.is_whole or is_labelled):
        found.own_signs = _own_signs(marked[slot], read)
    return found


def parting_signs(text: str) -> dict[str, str]:
    """Find the signs in a text that look as if they parted two fields, each with its kind. All dashes are one kind."""
    signs = map(str.strip, _PARTING_SIGN.findall(text))
    return {sign: _DASHES.sub("-", sign) for sign in signs}


def separators_of_date_and_time(marked: Sequence[str], read: Sequence[str], language: str | None) -> list[str]:
    """Find what parts a date from a time, if most values are those two and the marked ones, like "Now", have neither.

    The marks then do not say whether the field is meant to have both.
    """
    if any(map(has_digit, marked)):
        return []
    moments = [value for value in read if has_digit(value) and fits(value, "datetime", language)]
    if 2 * len(moments) <= len(read):
        return []
    separators = []
    for value in moments:
        for first, second in pairwise(find_values(value, language)):
            separators.append(value[first.end : second.start])
    return [separator for separator in separators if separator.strip()]


def _labels_beside(branch: Branch, branches: list[Branch], corpus: PartCorpus) -> list[str]:
    """A label inside a value shows that the value ran on into the next one."""
    labels = [other.name for other in branches if other.part == branch.part and _COLON.search(other.label)]
    if branch.label:
        labels += corpus.labels
    return labels


def _add_spaced_neighbours(
    found: Separators, slot: Slot, node_list: NodeList, marked: Mapping[Slot, list[str]]
) -> None:
    """Where no more than a space parts the field from a neighbour, the form of that neighbour must do."""
    for (left, right), text in zip(pairwise(node_list.slots), node_list.texts[1:], strict=False):
        if slot not in (left, right) or text not in ("", " "):
            continue
        found.is_beside_space = True
        if slot == right:
            found.alarms += _common_currency(marked[left])
            continue
        found.alarms += _common_currency(marked[right])
        sign = _common_sign(marked[right])
        if sign:
            found.ends_field[text + sign] = True
        if any(_SPACED_CODE.match(kinds(value)) for value in marked[right]):
            found.precedes_spaced_code = True


def _add_separators(found: Separators, slot: Slot, node_list: NodeList, read: set[str]) -> None:
    slots = node_list.slots
    for left, text, right in zip(slots, node_list.texts[1:], [*slots[1:], None], strict=False):
        if right is None and left != slot:
            continue
        separator = _separator_in(text, is_last=right is None)
        if not separator:
            continue
        ends_field = left == slot and separator != " "
        found.ends_field[separator] = found.ends_field.get(separator, False) or ends_field
        is_beside = slot in (left, right)
        if "\n" in separator:
            found.alarms.append(separator)
        elif _SPACED_SIGN.fullmatch(separator):
            # What parts two other fields cannot have been missed at this one's edge, so it may be at home in it.
            if is_beside or sum(separator in value for value in read) < LEAST_VALUES_WITH_SEPARATOR:
                found.alarms.append(separator)
        elif right and is_beside:
            found.alarms += _alarms_for_neighbour(separator, is_outer=slot in (slots[0], slots[-1]))


def _own_signs(marked: Sequence[str], read: Sequence[str]) -> list[str]:
    """List the kinds of parting sign that a marked value has, or several of the others."""
    # The same words after it in many rows, such as "| Sold out", are a field of their own, and count once.
    endings: dict[str, set[str]] = {}
    for value in map(_space_out_slashes, read):
        for sign, kind in parting_signs(value).items():
            endings.setdefault(kind, set()).add(value.rpartition(sign)[2])
    own = {kind for kind, texts in endings.items() if len(texts) >= LEAST_VALUES_WITH_SEPARATOR}
    for value in map(_space_out_slashes, marked):
        own.update(parting_signs(value).values())
    return sorted(own)


def _space_out_slashes(value: str) -> str:
    """A source that writes "A/B" also writes "A / B", whereas a hyphen says nothing about dashes."""
    return value.replace("/", " / ")


def _common_sign(values: list[str]) -> str:
    """Find the symbol, such as a currency's, that all values begin with. It ends the field before them."""
    sign = values[0][0]
    if sign.isalnum() or not all(value.startswith(sign) for value in values):
        return ""
    return sign


def _common_currency(values: list[str]) -> list[str]:
    """Find the currency sign of a field's prices. In the field beside it, that sign shows a second price."""
    prices = list(filter(has_digit, values))
    signs = [sign for sign in dict.fromkeys("".join(prices)) if unicodedata.category(sign) == "Sc"]
    return [sign for sign in signs if all(sign in price for price in prices)]


def _separator_in(text: str, is_last: bool) -> str:
    separator = text
    if is_last or len(text) > _LONGEST_SEPARATOR or not WILDCARDS.keys().isdisjoint(text):
        separator = leading_separator(text)
    is_letters = separator.isalnum() and separator.isascii()
    ends_row = is_last and separator == text
    if is_letters or ends_row:
        return ""
    return separator


def _alarms_for_neighbour(separator: str, is_outer: bool) -> list[str]:
    """Even a plain separator is a warning in the two fields that it parts, unless any text might have it."""
    if not separator.strip() or (len(separator) == 1 and separator.isascii()) or _BRACKET.search(separator):
        return []
    # A row's first and last fields are often prose, which is full of commas and colons, but not with a space before.
    if is_outer and len(separator) < 3 and not separator.startswith(" "):
        return [f" {separator}"]
    return [separator]
