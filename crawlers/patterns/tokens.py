"""Splits text into tokens, and counts how common each is among a source's rows.

What most rows hold is the source's template; the rest varies from row to row.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property

from crawlers.patterns.dafsa import DIGITS, GAP, WILDCARDS

# The kinds of character. Any other character is its own kind.
UPPER = "A"
LOWER = "a"
UNSPACED = "z"
DIGIT = "9"
# Thai, Lao, Myanmar, Khmer, kana and Han: scripts in which a value can end at any character.
UNSPACED_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"

# A longer run of punctuation is a ruled line, whose length varies.
LONGEST_PUNCTUATION = 12

_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_TOKEN = re.compile(r"[Aa]+|9+|.", re.DOTALL)
_ASCII_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+|[^ ]")
# Text in Latin, Greek or Cyrillic letters, with punctuation, currency signs and emoji, is split in one step.
_END_OF_ALPHABETS = 0x530
_RARE_CHARACTER = re.compile(f"[^\0-{chr(_END_OF_ALPHABETS - 1)}\u2000-\u206f\u20a0-\u20bf\U0001f000-\U0001faff]")
_WORD = re.compile(r"[^\W\d_]{2,}")
_DOUBLES = [(kind * 2, kind) for kind in (LOWER, DIGIT, UNSPACED)]

# Text that this share of the rows hold is the source's template, and a row without it is an exception.
TEMPLATE_SHARE = 0.9
# Text that this share of the rows hold is no accident of the marked row.
COMMON_SHARE = 0.5
# Only the start of a text is counted, so that one long row does not outweigh the others.
COUNTED_LENGTH = 1000
# Fixed text that matches is evidence for a parse. It counts for less than in full, as its words are not independent.
EVIDENCE_WEIGHT = 0.7
# A few short rows say little about how rare a token is, so they count as having this many more.
PRIOR_TOKENS = 20
# No one word is proof, however rare.
MOST_TOKEN_EVIDENCE = 4.0
# Nor may a long connector outweigh the values beside it.
MOST_EVIDENCE = 12.0
# Each label is stored with each labelled field, and looked for in each of its values.
MOST_LABELS = 20
# With another ending, a shorter word would turn into other words.
SHORTEST_INFLECTED_WORD = 5
# Characters that editors type for one another.
LOOK_ALIKES = ("-–—", ",،、", '"“”„', "'’", "[【", "]】")

_NUMBER = re.compile(r"\d+")
_LABEL = re.compile(r" [^\W\d_]\w{1,30}(?:=|: )")
_WORD_PAIR = re.compile(r"\b([^\W\d_]+) (?=([^\W\d_]+))")
_WILDCARDS_TO_GAPS = dict.fromkeys(map(ord, WILDCARDS), GAP)
_WILDCARDS_TO_SPACES = dict.fromkeys(map(ord, WILDCARDS), " ")
_FULL_WIDTH_OFFSET = 0xFEE0


def tokenise(text: str) -> list[str]:
    """Split a text into words, numbers and single other characters, which together make it up."""
    return [text[match.start() : match.end()] for match in _TOKEN.finditer(kinds(text))]


def visible_tokens(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    if not _RARE_CHARACTER.search(text):
        return _alphabetic_token().findall(text)
    return [token for token in tokenise(text) if token != " "]


@cache
def _alphabetic_token() -> re.Pattern[str]:
    letters = "".join(character for character in map(chr, range(_END_OF_ALPHABETS)) if is_word(character))
    return re.compile(f"[{letters}]+|[0-9]+|[^ ]")


def distinct_words(texts: Iterable[str]) -> set[str]:
    """Collect the words of two or more letters, without regard to case."""
    return {word for text in texts for word in _WORD.findall(text.casefold())}


def kinds(text: str) -> str:
    """Replace each character by its kind: "Hall 12!" gives "Aaaa 99!"."""
    return text.translate(_KINDS)


def outline(text_kinds: str) -> str:
    """Shorten each word and number to one character: "Aaaa 99!" gives "a 9!"."""
    shape = text_kinds.replace(UPPER, LOWER)
    # Halving every run is several times quicker than a regular expression.
    for double, single in _DOUBLES:
        while double in shape:
            shape = shape.replace(double, single)
    return shape


def token_class(token: str) -> str:
    """Class a token as a capitalised, upper-case or other word, as a number by its length, or as itself."""
    token_kinds = kinds(token[:5])
    if token_kinds[0] == DIGIT and len(token) > 2:
        return token_kinds
    if token_kinds[0] == UPPER:
        return token_kinds[:2]
    return token_kinds[0]


def is_word(token: str) -> bool:
    return kinds(token[:1]) in (UPPER, LOWER, UNSPACED)


def splits_token(text: str, position: int) -> bool:
    """Whether the position lies inside a word or a number."""
    return position > 0 and kinds(text[position - 1 : position + 1]).lower() in ("aa", "99")


def ends_like_code(text: str) -> bool:
    """Whether ordinary words are followed by a last one in capitals or digits, as in "Blue Note BN"."""
    start, _, last_word = kinds(text).rpartition(" ")
    return LOWER in start and LOWER not in last_word and (UPPER in last_word or DIGIT in last_word)


def has_digit(text: str) -> bool:
    return _NUMBER.search(text) is not None


def is_punctuation(text: str) -> bool:
    """Whether the text has only punctuation and space."""
    return not any(map(_is_content, tokenise(text)))


def leading_separator(text: str) -> str:
    """Find the punctuation and space that a text begins with, up to a line break or a space after a sign."""
    separator = ""
    for token in tokenise(text[:LONGEST_PUNCTUATION]):
        if _is_content(token):
            break
        separator += token
        if token == "\n" or (token == " " and separator.strip()):
            break
    return separator


def trailing_separator(text: str) -> str:
    backwards = text[-LONGEST_PUNCTUATION:][::-1]
    return leading_separator(backwards)[::-1]


def _is_content(token: str) -> bool:
    return is_word(token) or token in (DIGITS, GAP) or _is_emoji(token)


def _is_emoji(token: str) -> bool:
    """Emoji vary from row to row, as words do, so they are no separators."""
    return token >= "\U0001f000" or "\u2600" <= token < "\u2700"


class _KindTable(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isdecimal():
            kind = DIGIT
        elif unicodedata.category(character)[0] not in "LM":
            kind = character
        elif _UNSPACED.match(character):
            kind = UNSPACED
        elif character.isupper():
            kind = UPPER
        else:
            kind = LOWER
        self[code] = kind
        return kind


_KINDS = _KindTable()


# Counting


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
        for token in visible_tokens(connector.translate(_WILDCARDS_TO_SPACES)):
            rarity = math.log((self.size + PRIOR_TOKENS) / (self.tokens[token] + 1))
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

    def spellings_at_edge(self, piece: str, at_end: bool) -> list[str]:
        """Find how other rows end, or begin, with the words of the piece: in other capitals or other punctuation."""
        words = r"\W{1,3}".join(map(re.escape, _WORD.findall(piece)))
        if not words:
            return []
        expression = rf"(?<=\A\n)[(\[]?{words}[^\w\s]{{0,2}} (?:[-–—|] )?"
        if at_end:
            expression = rf"[,;:]? (?:[-–—|] )?[(\[]?{words}[^\w\s]{{0,2}}(?=\n\Z)"
        pattern = re.compile(expression, re.IGNORECASE)
        found = Counter(match for text in self.texts for match in pattern.findall(text))
        return [text for text, _ in found.most_common() if text != piece]


def _any_spelling(token: str) -> str:
    if len(token) == 1:
        return _any_form_of_character(token)
    return _any_ending(token)


def _any_ending(word: str) -> str:
    """Singular and plural seldom differ in more than their ending."""
    if len(word) < SHORTEST_INFLECTED_WORD:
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
