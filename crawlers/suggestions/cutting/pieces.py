"""The pieces that a text is split into, and the measures by which a column's texts are seen to share a template."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from statistics import median
from typing import NamedTuple, TypeVar

from crawlers.patterns.tokens import DIGIT, kinds, outline
from crawlers.suggestions.cutting.masks import MASKS

# Shares of a column's texts.
NEARLY_ALL = 0.85
MOST = 0.7
HALF = 0.5
SOME = 0.25
FEW = 0.1
# Fewer texts than this agree by chance.
FEWEST_TEXTS = 3
# It takes this many for a sign of a template that names often have too.
MANY_TEXTS = 8
# Words up to this length are mostly articles and the like.
SHORT_WORD = 4
# Lengths in characters: of a name or a value, and of a heading.
SHORT_PIECE = 40
LONGEST_LINE = 80
# Texts whose typical length is more than this are prose.
PROSE_LENGTH = 160

# What stands between pieces, and belongs to neither.
PARTING = " \n\xa0\u3000-–—―|｜¦·•・/,，、;；:：@»›>~"

# The parties to a case or a match make one name.
VERSUS = re.compile(r"(?i) (?:vs?\.?|versus|c\.|contre|contra|gegen|tegen|\./\.) |\Ain re\b")

_RUN_OF_MASKS = re.compile(rf"([{MASKS}])\1+")
_Key = TypeVar("_Key", bound=Hashable)

Span = tuple[int, int]


class PieceKey(NamedTuple):
    """Tells which of a split's columns a piece of text belongs to."""

    order: int
    # The template's words before it.
    label: str = ""
    # Whether the source calls it one thing, as in "Place: Hall, Town". It then takes more to cut it.
    is_named: bool = False
    is_final: bool = False


# Finds the pieces in one masked text.
Split = Callable[[str], dict[PieceKey, Span]]

BEFORE = PieceKey(0)
AFTER = PieceKey(2)


def commonest(keys: Iterable[_Key], default: _Key) -> tuple[_Key, int]:
    """Give the commonest key with its count. Of equals, the first."""
    counted = Counter(keys).most_common(1)
    return counted[0] if counted else (default, 0)


def share_with(pattern: re.Pattern[str], texts: Collection[str]) -> float:
    return sum(pattern.search(text) is not None for text in texts) / max(1, len(texts))


def typical_length(texts: Collection[str]) -> float:
    return median(map(len, texts)) if texts else 0


def is_prose(texts: Collection[str]) -> bool:
    return typical_length(texts) > PROSE_LENGTH


def shape_of(text: str) -> str:
    """Give the outline of a code or a value, such as "a9-9". Words alone have none."""
    shape = outline(kinds(_RUN_OF_MASKS.sub(r"\1", text)))
    if DIGIT in shape or not set(MASKS).isdisjoint(shape):
        return shape
    return ""


def regularity(texts: Sequence[str]) -> float:
    """Give the share of the texts that repeat an earlier one, or that of the commonest shape if it is higher."""
    if len(texts) < 2:
        return 0
    _, alike = commonest(filter(None, map(shape_of, texts)), "")
    repeats = len(texts) - len(set(texts))
    return max(repeats, alike - 1) / (len(texts) - 1)


def trimmed(text: str, start: int, end: int) -> Span:
    """Narrow a stretch to what is left without separators, at those edges at which it was cut."""
    stretch = text[start:end]
    if start > 0:
        kept = stretch.lstrip(PARTING + ".+")
        sign = stretch[: len(stretch) - len(kept)].rpartition(" ")[2]
        # The sign of "-5" or ".NET" belongs to it.
        if " " in stretch[: len(stretch) - len(kept)] and sign in ("-", "+", ".", "...", "@", "/", "~"):
            kept = sign + kept
        stretch = kept
        start = end - len(stretch)
    if end < len(text):
        stretch = stretch.rstrip(PARTING)
    return start, start + len(stretch)
