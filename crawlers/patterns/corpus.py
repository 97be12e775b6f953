"""The unmarked rows, asked how common a piece of text is. What most rows hold is template; the rest varies."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from crawlers.patterns.nodes import DIGITS, GAP, SKIP, WILDCARDS
from crawlers.patterns.tokens import token_class, tokenise, visible_tokens

COUNTED_LENGTH = 1000
MOST_TOKEN_WORTH = 4.0
MOST_LABELS = 20
MOST_WORTH = 12.0
WORTH_WEIGHT = 0.7

_NUMBER = re.compile(r"\d+")
_LABEL = re.compile(r" [^\W\d_]\w{1,30}(?:=|: )")
_PAIR = re.compile(r"\b([^\W\d_]+) (?=([^\W\d_]+))")
_UNWILD = dict.fromkeys(map(ord, WILDCARDS), GAP)
_LOOK_ALIKES = ("-–—", ",،、", '"“”„', "'’", "[【", "]】")


def mask_numbers(text: str) -> str:
    """Lets each number stand for any number."""
    return _NUMBER.sub(DIGITS, text.translate(_UNWILD))


class Corpus:
    """The distinct texts of one part. Pieces are asked for in generalised form."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._written = list(dict.fromkeys(texts))
        self.texts = [f"\n{mask_numbers(text)}\n" for text in self._written]
        self.has_lines = any("\n" in text for text in self._written)
        self._counts: dict[str, int] = {}
        self._spellings: dict[str, list[str]] = {}

    def count(self, piece: str) -> int:
        if piece not in self._counts:
            self._counts[piece] = sum(piece in text for text in self.texts)
        return self._counts[piece]

    def share(self, piece: str) -> float:
        """The share of the other rows that hold a piece which one row is known to hold."""
        return max(0, self.count(piece) - 1) / max(1, len(self.texts) - 1)

    def recurs(self, piece: str) -> bool:
        return self.count(piece) >= 2

    @cached_property
    def tokens(self) -> Counter[str]:
        return Counter(visible_tokens("\n".join(text[:COUNTED_LENGTH] for text in self._written)))

    @cached_property
    def classes(self) -> Counter[str]:
        classes: Counter[str] = Counter()
        for token, count in self.tokens.items():
            classes[token_class(token)] += count
        return classes

    @cached_property
    def size(self) -> int:
        return self.tokens.total()

    @cached_property
    def labels(self) -> list[str]:
        """The last words of the labels that recur in the middle of lines, such as " size="."""
        counts = Counter(label for text in self.texts for label in dict.fromkeys(_LABEL.findall(text)))
        return [label for label, count in counts.most_common(MOST_LABELS) if count > 2]

    @cached_property
    def bound_words(self) -> set[str]:
        """Words that recur, and only as the first of one pair, like "Los" of "Los Angeles"."""
        pairs = Counter(pair for text in self._written for pair in _PAIR.findall(text[:COUNTED_LENGTH]))
        return {one for (one, other), count in pairs.items() if 1 < count == self.tokens[one] == self.tokens[other]}

    def worth(self, connector: str) -> float:
        """How much of a coincidence it would be for a connector's fixed text to match by chance, in nats."""
        worth = 0.0
        for token in visible_tokens(connector.replace(GAP, " ").replace(SKIP, " ")):
            worth += (
                1.0 if token == DIGITS else min(MOST_TOKEN_WORTH, math.log((self.size + 20) / (self.tokens[token] + 1)))
            )
        return WORTH_WEIGHT * min(worth, MOST_WORTH)

    def spellings(self, piece: str) -> list[str]:
        """How other rows type the same piece: with other spacing, endings, dashes or widths of characters."""
        if piece not in self._spellings:
            flags = re.IGNORECASE if ":" in piece else re.NOFLAG
            pattern = re.compile(
                " ?".join(["", *(_any_spelling(token) for token in tokenise(piece) if token != " "), ""]), flags
            )
            found = Counter(match for text in self.texts for match in pattern.findall(text)) if piece.strip() else {}
            self._spellings[piece] = [text for text in sorted(found, key=lambda text: -found[text]) if text != piece]
        return self._spellings[piece]


def _any_spelling(token: str) -> str:
    if len(token) > 1:
        # Singular and plural seldom differ in more than their ending.
        return rf"{re.escape(token[:-1])}[^\W\d_]{{0,2}}" if len(token) > 4 else re.escape(token)
    character = token
    narrow = unicodedata.normalize("NFKC", character)[0]
    wide = chr(ord(narrow) + 0xFEE0) if "!" <= narrow <= "~" and not narrow.isalnum() else ""
    alike = next((group for group in _LOOK_ALIKES if narrow in group), "")
    return f"[{re.escape(''.join(sorted(set(character + narrow + wide + alike))))}]"
