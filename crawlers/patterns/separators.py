"""The text that parts a field from its neighbours, which a value is not expected to hold."""

import re
from collections.abc import Mapping

from crawlers.patterns.branches import Chain
from crawlers.patterns.corpus import Corpus
from crawlers.patterns.joints import separator_after
from crawlers.patterns.nodes import WILDCARDS, Branch, Slot

LONGEST_SEPARATOR = 30

_COLON = re.compile("[:：]")
_BRACKET = re.compile(r"[()\[\]]")
_SPACED = re.compile(r" [^\w\s]{1,3} |.?[|｜].?")


def separators_of(
    slot: Slot, strands: Mapping[Branch, list[Chain]], marked: Mapping[Slot, list[str]], corpus: Corpus
) -> tuple[dict[str, bool], list[str]]:
    """Each separator with whether it directly follows the field, and those that suggest two fields read as one."""
    separators: dict[str, bool] = {}
    alarms = []
    for strand, chains in strands.items():
        if not any(slot in chain.slots for chain in chains):
            continue
        labels = [other.name for other in strands if other.part == strand.part and _COLON.search(other.label)]
        labels += corpus.labels if strand.label else []
        separators |= dict.fromkeys(labels, False)
        alarms += labels
        for chain in chains:
            for index, left in enumerate(chain.slots, 1):
                is_last = index == len(chain.slots)
                text = _separator(chain.betweens[index], is_last)
                if (
                    left == slot
                    and not is_last
                    and chain.betweens[index] in ("", " ")
                    and (sign := _sign(marked[chain.slots[index]]))
                ):
                    separators[chain.betweens[index] + sign] = True
                if not text or (is_last and left != slot):
                    continue
                separators[text] = separators.get(text, False) or (left == slot and text != " ")
                if "\n" in text or _SPACED.fullmatch(text):
                    alarms.append(text)
                elif not is_last and slot in chain.slots[index - 1 : index + 1]:
                    alarms += _alarm_for_neighbour(text, is_at_edge=slot in (chain.slots[0], chain.slots[-1]))
    return separators, alarms


def _sign(values: list[str]) -> str:
    """The symbol, such as a currency's, that all values begin with."""
    firsts = {value[0] for value in values}
    return firsts.pop() if len(firsts) == 1 and not values[0][0].isalnum() else ""


def _separator(between: str, is_last: bool) -> str:
    is_whole = len(between) <= LONGEST_SEPARATOR and not is_last and WILDCARDS.keys().isdisjoint(between)
    text = between if is_whole else separator_after(between)
    if (text.isalnum() and text.isascii()) or (is_last and text == between):
        return ""
    return text


def _alarm_for_neighbour(separator: str, is_at_edge: bool) -> list[str]:
    if not separator.strip() or (len(separator) == 1 and separator.isascii()) or _BRACKET.search(separator):
        return []
    # A row's first and last fields are often prose, which is full of commas and colons, but not with a space before.
    return [f" {separator}" if is_at_edge and len(separator) < 3 and separator[0] != " " else separator]
