"""Takes the first or the last line off texts, or such a sentence off prose."""

import re
from collections.abc import Sequence

from crawlers.patterns.tokens import mask_numbers
from crawlers.suggestions.cutting.masks import DATE, MASKS, PRICE, TIME
from crawlers.suggestions.cutting.pieces import (
    FEWEST_TEXTS,
    HALF,
    LONGEST_LINE,
    MOST,
    NEARLY_ALL,
    SHORT_PIECE,
    Split,
    commonest,
    is_prose,
    regularity,
    share_with,
)
from crawlers.suggestions.cutting.separators import EndSplit, are_of_one_kind, are_sentences, rank_as_end

_LINE_BREAK = re.compile(r"\n")
_SENTENCE_END = re.compile(rf"(?<=[a-z]{{3}}[.!?]|..[{MASKS})]\.|\d{{3}}\.) (?=[^\Wa-z\d]|[{MASKS}])")
_HEADING = re.compile(rf"\A.{{1,{LONGEST_LINE}}}(?<![.,!?…:])\Z")
_BULLET = re.compile(r"\A(?:\d+[.)]|[-•*·]) ")
_EARLY_VALUE = re.compile(rf"\A.{{0,{SHORT_PIECE}}}[{DATE}{TIME}{PRICE}]")


def split_at_line(texts: Sequence[str]) -> Split | None:
    """Take off the first or the last line, if the texts have a few short lines each or that line follows a template."""
    lined = [text.split("\n") for text in texts if "\n" in text]
    if len(lined) < max(2, HALF * len(texts)):
        return None
    firsts = [lines[0] for lines in lined]
    lasts = [lines[-1] for lines in lined]
    _, alike = commonest(map(len, lined), 0)
    has_usual_count = alike >= MOST * len(lined)
    if (not has_usual_count and are_of_one_kind(lined)) or share_with(_BULLET, firsts) >= MOST:
        return None
    if max(_likeness(firsts), _likeness(lasts)) >= MOST:
        return EndSplit.of(_LINE_BREAK, "", lined, at_end=_likeness(lasts) > _likeness(firsts))
    is_wrapped = sum(lines[1][:1].islower() for lines in lined) >= HALF * len(lined)
    is_block = has_usual_count and not are_sentences(firsts)
    if is_wrapped or not (is_block or share_with(_HEADING, firsts) >= NEARLY_ALL):
        return None
    return EndSplit.of(_LINE_BREAK, "", lined, at_end=is_block and rank_as_end(lasts) > rank_as_end(firsts))


def split_at_sentence(texts: Sequence[str]) -> Split | None:
    """Take off the first or the last sentence of prose, if it follows a template."""
    rows = [_SENTENCE_END.split(text) for text in texts]
    rows = [row for row in rows if len(row) > 1]
    if len(rows) < max(FEWEST_TEXTS, MOST * len(texts)):
        return None
    firsts = _likeness([row[0] for row in rows])
    lasts = _likeness([row[-1] for row in rows])
    if max(firsts, lasts) < NEARLY_ALL:
        return None
    return EndSplit.of(_SENTENCE_END, "", rows, at_end=lasts > firsts)


def _likeness(lines: list[str]) -> float:
    """Give the share of lines or sentences that begin alike, are alike, or begin with a value."""
    if is_prose(lines):
        return 0
    _, same_start = commonest((tuple(mask_numbers(line).split()[:2]) for line in lines), ())
    return max(regularity(lines), same_start / len(lines), share_with(_EARLY_VALUE, lines))
