"""Counts how common a piece of text is among a source's rows. What most rows hold is template; the rest varies."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from crawlers.patterns.nodes import DIGITS, GAP, SKIP, WILDCARDS
from crawlers.patterns.tokens import token_class, tokenise, visible_tokens

# Text that this share of the rows hold is the source's template, and a row without it is an exception.
TEMPLATE_SHARE = 0.9
# Text that this share of the rows hold is no accident of the marked row.
COMMON_SHARE = 0.5
# Only the start of a text is counted, so that one long row does not outweigh the others.
COUNTED_LENGTH = 1000
# Fixed text that matches is evidence for a parse. It counts for less than in full, as its words are not independent.
EVIDENCE_WEIGHT = 0.7
# No one word is proof, however rare.
MOST_TOKEN_EVIDENCE = 4.0
# Nor may a long connector outweigh the values beside it.
MOST_EVIDENCE = 12.0
# Each label is stored with each labelled field, and looked for in each of its values.
MOST_LABELS = 20
# Characters that editors type for one another.
LOOK_ALIKES = ("-–—", ",،、", '"“”„', "'’", "[【", "]】")

_NUMBER = re.compile(r"\d+")
_LABEL = re.compile(r" [^\W\d_]\w{1,30}(?:=|: )")
_WORD_PAIR = re.compile(r"\b([^\W\d_]+) (?=([^\W\d_]+))")
_WILDCARDS_TO_GAPS = dict.fromkeys(map(ord, WILDCARDS), GAP)
_FULL_WIDTH_OFFSET = 0xFEE0


def mask_numbers(text: str) -> str:
    """Let each number stand for any number."""
    return _NUMBER.sub(DIGITS, text.translate(_WILDCARDS_TO_GAPS))


class PartCorpus:
    """The distinct texts that one part has in the rows. Pieces are asked for with their numbers masked."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._written = list(dict.fromkeys(texts))
        self.texts = [f"\n{mask_numbers(text)}\n" for text in self._written]
        self.has_lines = any("\n" in text for text in self._written)
        self._counts: dict[str, int] = {}
        self._spellings: dict[str, list[str]] = {}

    def count(self, piece: str) -> int:
        """Count the rows that hold the piece."""
        if piece not in self._counts:
            self._counts[piece] = sum(piece in text for text in self.texts)
        return self._counts[piece]

    def share(self, piece: str) -> float:
        """The share of the other rows that hold a piece which one row is known to hold."""
        return max(0, self.count(piece) - 1) / max(1, len(self.texts) - 1)

    def recurs(self, piece: str) -> bool:
        return self.count(piece) > 1

    def is_common(self, piece: str) -> bool:
        return self.share(piece) >= COMMON_SHARE

    def is_template(self, piece: str) -> bool:
        return self.share(piece) >= TEMPLATE_SHARE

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
        counts: Counter[str] = Counter()
        for text in self.texts:
            counts.update(list(dict.fromkeys(_LABEL.findall(text))))
        return [label for label, count in counts.most_common(MOST_LABELS) if count > 2]

    @cached_property
    def bound_words(self) -> set[str]:
        """Words that recur, and only as the first of one pair, like "Los" of "Los Angeles"."""
        pairs = Counter(pair for text in self._written for pair in _WORD_PAIR.findall(text[:COUNTED_LENGTH]))
        return {one for (one, other), count in pairs.items() if 1 < count == self.tokens[one] == self.tokens[other]}

    def evidence(self, connector: str) -> float:
        """Work out how much of a coincidence it would be for a connector's fixed text to match, in nats."""
        total = 0.0
        for token in visible_tokens(connector.replace(GAP, " ").replace(SKIP, " ")):
            if token == DIGITS:
                total += 1.0
            else:
                # Smoothed, since a few short rows say little about how rare a token is.
                rarity = math.log((self.size + 20) / (self.tokens[token] + 1))
                total += min(MOST_TOKEN_EVIDENCE, rarity)
        return EVIDENCE_WEIGHT * min(total, MOST_EVIDENCE)

    def spellings(self, piece: str) -> list[str]:
        """Find how other rows type the piece, commonest first: with other spacing, endings, dashes or widths."""
        if not piece.strip():
            return []
        if piece not in self._spellings:
            tokens = [_any_spelling(token) for token in tokenise(piece) if token != " "]
            expression = " ?".join(["", *tokens, ""])
            if ":" in piece:
                expression = f"(?i){expression}"
            pattern = re.compile(expression)
            found = Counter(match for text in self.texts for match in pattern.findall(text))
            self._spellings[piece] = [text for text, _ in found.most_common() if text != piece]
        return self._spellings[piece]


def _any_spelling(token: str) -> str:
    if len(token) == 1:
        return _any_form_of_character(token)
    return _any_ending(token)


def _any_ending(word: str) -> str:
    """Singular and plural seldom differ in more than their ending. Short words would turn into other words."""
    if len(word) <= 4:
        return re.escape(word)
    return rf"{re.escape(word[:-1])}[^\W\d_]{{0,2}}"


def _any_form_of_character(character: str) -> str:
    narrow = unicodedata.normalize("NFKC", character)[0]
    forms = {character, narrow}
    if "!" <= narrow <= "~" and not narrow.isalnum():
        forms.add(chr(ord(narrow) + _FULL_WIDTH_OFFSET))
    for group in LOOK_ALIKES:
        if narrow in group:
            forms.update(group)
    return f"[{re.escape(''.join(sorted(forms)))}]"
