"""The unmarked text right next to a mark, by which its field is found in other rows."""

from crawlers.patterns.corpus import Corpus
from crawlers.patterns.joints import Neighbour
from crawlers.patterns.nodes import DIGITS, GAP
from crawlers.patterns.tokens import tokenise

MOST_TOKENS = 12
LOOKED_AT = 120
# Shares of the rows from which the word next to a mark is expected there: after a space, and after punctuation.
USUAL = 0.3
VERY_USUAL = 0.7
BLANK_COST = 2.5
LAST_RESORT_COST = 5.0


def anchors(between: str, separator: str, field: Neighbour | None, corpus: Corpus, forwards: bool) -> dict[str, float]:
    """From the most specific to the bare separator, each with its extra cost."""
    if field is None:
        return {"": 0.0}
    if forwards and "\n" in separator and not any("\n" in value for value in field.values):
        return dict.fromkeys([separator, separator.removeprefix(".")], 0.0)
    near = tokenise(between[:LOOKED_AT]) if forwards else tokenise(between[-LOOKED_AT:])[::-1]
    stretches = ["".join(near[:count][:: 1 if forwards else -1]) for count in range(1, MOST_TOKENS + 1)]
    recurring = [text for text in stretches if len(text) > len(separator) and GAP not in text and corpus.recurs(text)]
    if not recurring:
        return {separator: 0.0}
    steady = [text for text in recurring if corpus.count(text) >= 0.8 * corpus.count(recurring[0])]
    found = dict.fromkeys([steady[-1], steady[min(1, len(steady) - 1)]], 0.0)
    # A number next to a mark is no label for it.
    share = 0.0 if DIGITS in recurring[0] else corpus.share(recurring[0])
    cost = _cost_without_words(separator, field, share, forwards)
    return found if cost is None else {**found, separator: cost}


def _cost_without_words(separator: str, field: Neighbour, share: float, forwards: bool) -> float | None:
    """What it costs to go by the separator alone, where `share` of the rows have the word beyond it too."""
    is_blank = not separator.strip(" ")
    if field.distinctive or (forwards and (field.rigid or not is_blank)):
        return 0.0
    if not is_blank:
        return 0.0 if share < VERY_USUAL else LAST_RESORT_COST
    if share < USUAL and (forwards or field.rigid):
        return BLANK_COST
    # Free text that any space could begin or end is nowhere in particular.
    return LAST_RESORT_COST if field.rigid else None
