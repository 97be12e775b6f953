"""Splits texts at a sign, a word or a line break that most of them have.

One piece is taken off at a time, from the end at which the texts are more alike. What is left is split in its turn, so
a separator that occurs inside a name stays in the piece that varies most.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crawlers.formats.data.roles import word_set
from crawlers.suggestions.masks import MASKS, mask_asides
from crawlers.suggestions.pieces import (
    AFTER,
    BEFORE,
    FEWEST_TEXTS,
    HALF,
    LINKING_WORDS,
    MOST,
    NEARLY_ALL,
    PROSE_LENGTH,
    SOME,
    Piece,
    Span,
    Split,
    commonest,
    is_prose,
    regularity,
    shape_of,
    share_with,
    trimmed,
    typical_length,
)

# More than any column's texts can reach.
NEVER = 2.0
# A longer piece is not taken off prose.
SHORT_PIECE = 40
# Shorter words are mostly articles and the like, which names and headlines have too.
SHORTEST_TEMPLATE_WORD = 5
# These lead to a person only before a full name. Otherwise they are as in "Rice with Beans".
WITH_WORDS = word_set("with mit avec con com met med z")
_FULL_NAME = r"(?=[^\W\d_a-z]\S* [^\W\d_a-z])"
# The parties to a case or a match make one name.
_VERSUS = re.compile(r"(?i) (?:vs?\.?|versus|c\.|contre|contra|gegen|tegen|\./\.) |\Ain re\b")
_STREET = re.compile(r"\A\d+\w? \w|\w \d+\w?, |\b\d{5}\b|\b\d{4} \w")
_SMALL_WORDS = re.compile(r"(?<= )[^\W\d_]+(?= )")
_DASH = r"(?<!\d) [-–—―]{1,2} | [-–—―]{1,2} (?!\d+\Z)|(?<=[^\s\d])—(?=[^\sa-z])"


@dataclass(frozen=True, slots=True)
class Separator:
    pattern: re.Pattern[str]
    # The share of the texts that must have it, if the piece that it parts off is regular, and if not.
    least_if_regular: float
    least: float
    label: str = ""


_SIGNS = (
    Separator(re.compile(r" ?[|｜¦] ?| // | :: "), SOME, HALF),
    Separator(re.compile(r" [·•・∙●◆★»›>~] "), SOME, HALF),
    Separator(re.compile(_DASH), SOME, MOST),
    Separator(re.compile(r" @ ?|＠"), SOME, HALF, "at"),
)
_COLON = Separator(re.compile(r" ?: |："), HALF, NEARLY_ALL)
# These are as often part of a name or a sentence.
_WEAK_SIGNS = (
    Separator(re.compile(r" / |／"), MOST, NEARLY_ALL),
    Separator(re.compile(r"; "), NEARLY_ALL, NEVER),
    Separator(re.compile(r" ?, (?!(?:Inc|LLC|Ltd|Jr|Sr|J|C\.J)\b)"), NEARLY_ALL, NEVER),
)
_LINE_BREAK = re.compile(r"\n")


def split_at_line(texts: Sequence[str]) -> Split | None:
    """Take off the first or the last line, if the texts have a few short lines each or that line follows a template."""
    lined = [text.split("\n") for text in texts if "\n" in text]
    if len(lined) < max(2, HALF * len(texts)):
        return None
    _, alike = commonest(map(len, lined), 0)
    is_block = alike >= MOST * len(lined) and not any(is_prose([lines[end] for lines in lined]) for end in (0, -1))
    firsts = _line_likeness([lines[0] for lines in lined])
    lasts = _line_likeness([lines[-1] for lines in lined])
    is_wrapped = sum(lines[1][:1].islower() for lines in lined) >= HALF * len(lined)
    if max(firsts, lasts) < MOST and (is_wrapped or not is_block):
        return None
    return _Peel.of(_LINE_BREAK, "", lined, at_end=lasts > firsts or max(firsts, lasts) < HALF)


def _line_likeness(lines: list[str]) -> float:
    if is_prose(lines):
        return 0
    _, same_start = commonest((line.split()[0] for line in lines if line.strip()), "")
    with_value = sum(any(sign in line for sign in MASKS) for line in lines)
    return max(regularity(lines), same_start / len(lines), with_value / len(lines))


def split_at_sign(texts: Sequence[str]) -> Split | None:
    return _split_at_first(_SIGNS, texts)


def split_at_constant_sign(texts: Sequence[str]) -> Split | None:
    """Split only at a sign that nearly all texts have."""
    return _split_at_first([Separator(sign.pattern, NEARLY_ALL, NEARLY_ALL, sign.label) for sign in _SIGNS], texts)


def split_at_colon(texts: Sequence[str]) -> Split | None:
    """What stands before the colon is a label if it is always the same, and else a piece."""
    label, count = commonest((_COLON.pattern.split(text)[0] for text in texts if _COLON.pattern.search(text)), "")
    if count < max(min(2, len(texts)), NEARLY_ALL * len(texts)) or len(label) > SHORT_PIECE or label.strip(MASKS) == "":
        return _split_at_first([_COLON], texts, may_take_end=False)
    piece = Piece(0, label, is_named=True)

    def split(text: str) -> dict[Piece, Span]:
        colon = _COLON.pattern.search(text)
        if colon and (text.startswith(label) or count > colon.start() * len(texts)):
            return {piece: trimmed(text, colon.start(), len(text))}
        return {piece: (0, len(text))}

    return split


def split_at_words(texts: Sequence[str]) -> Split | None:
    """Split at small words that the texts have once each, as in "Act at Venue"."""
    if len(set(texts)) <= FEWEST_TEXTS or is_prose(texts) or share_with(_VERSUS, texts) >= SOME:
        return None
    seen = [mask_asides(text) for text in texts]
    words = dict.fromkeys(word for text in seen[:FEWEST_TEXTS] for word in _SMALL_WORDS.findall(text) if word.islower())
    separators = []
    for word in words:
        if sum(text.count(f" {word} ") == 1 for text in seen) < HALF * len(texts):
            continue
        phrase = _widened(word, seen)
        pattern = re.compile(f",? {re.escape(phrase)} ")
        if phrase in LINKING_WORDS:
            separators.append(Separator(pattern, MOST, NEARLY_ALL, phrase))
        elif phrase in WITH_WORDS:
            separators.append(Separator(re.compile(pattern.pattern + _FULL_NAME), MOST, MOST, phrase))
        elif len(phrase) >= SHORTEST_TEMPLATE_WORD and max(map(len, phrase.split())) > 3:
            separators.append(Separator(pattern, NEARLY_ALL, NEARLY_ALL, phrase))
    return _split_at_first(separators, texts)


def _widened(phrase: str, texts: Sequence[str]) -> str:
    """Add the small words that nearly always stand beside a phrase."""
    having = [text for text in texts if f" {phrase} " in text]
    for pattern in (rf" ([^\W\d_]+ {re.escape(phrase)}) ", rf" ({re.escape(phrase)} [^\W\d_]+) "):
        wider, count = commonest((match for text in having for match in re.findall(pattern, text)[:1]), "")
        if count >= NEARLY_ALL * len(having) and wider.islower():
            return _widened(wider, texts)
    return phrase


def split_at_weak_sign(texts: Sequence[str]) -> Split | None:
    """Split at a comma or the like, unless the texts are prose, names of cases or addresses."""
    if is_prose(texts) or share_with(_VERSUS, texts) >= SOME or share_with(_STREET, texts) >= HALF:
        return None
    return _split_at_first(_WEAK_SIGNS, texts)


def _split_at_first(separators: Sequence[Separator], texts: Sequence[str], may_take_end: bool = True) -> Split | None:
    seen = [mask_asides(text) for text in texts]
    for separator in separators:
        rows = [_pieces_between(separator.pattern, text, masked) for text, masked in zip(texts, seen, strict=True)]
        rows = [row for row in rows if len(row) > 1]
        if len(rows) < FEWEST_TEXTS or len(set(texts)) == 1 or _is_list(rows):
            continue
        firsts = [row[0] for row in rows]
        lasts = [row[-1] for row in rows]
        at_end = may_take_end and _rank(lasts) > _rank(firsts)
        taken = lasts if at_end else firsts
        is_regular = regularity(taken) >= HALF
        if is_prose(texts) and not (is_regular and typical_length(taken) <= SHORT_PIECE):
            continue
        least = separator.least_if_regular if is_regular else separator.least
        if len(rows) >= least * len(texts):
            return _Peel.of(separator.pattern, separator.label, rows, at_end)
    return None


def _pieces_between(pattern: re.Pattern[str], text: str, seen: str) -> list[str]:
    edges = [0, *(edge for match in pattern.finditer(seen) for edge in match.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def _is_list(rows: list[list[str]]) -> bool:
    """The items of a list, and the ends of a range, are of one kind and come in any place."""
    firsts = {row[0] for row in rows}
    others = {piece for row in rows for piece in row[1:]}
    _, alike = commonest(map(len, rows), 0)
    is_range = sum(shape_of(row[0]) == shape_of(row[-1]) != "" for row in rows) >= MOST * len(rows)
    is_mixed = len(firsts & others) > max(1, SOME * min(len(firsts), len(others)))
    return is_range or is_mixed or alike < 0.4 * len(rows)


def _rank(pieces: list[str]) -> tuple[float, float]:
    return round(regularity(pieces) * 4), -min(typical_length(pieces), PROSE_LENGTH)


@dataclass(frozen=True, slots=True)
class _Peel:
    """Takes one piece off an end."""

    pattern: re.Pattern[str]
    after: Piece
    at_end: bool
    # In the texts that have as many pieces as most: their number, those at that end, and all others.
    usual_count: int
    taken: frozenset[str]
    others: frozenset[str]

    @classmethod
    def of(cls, pattern: re.Pattern[str], label: str, rows: list[list[str]], at_end: bool) -> "_Peel":
        count, _ = commonest(map(len, rows), 0)
        usual = [row[::-1] if at_end else row for row in rows if len(row) >= count]
        taken = frozenset(row[0] for row in usual)
        others = frozenset(piece for row in usual for piece in row[1:])
        return cls(pattern, AFTER._replace(label=label), at_end, count, taken, others)

    def __call__(self, text: str) -> dict[Piece, Span]:
        end_piece, rest = (self.after, BEFORE) if self.at_end else (BEFORE, self.after)
        matches = [match for match in self.pattern.finditer(mask_asides(text)) if match.start()]
        if not matches:
            is_only_that = text in self.taken and text not in self.others
            return {end_piece if is_only_that else rest: (0, len(text))}
        match = matches[-1] if self.at_end else matches[0]
        spans = {BEFORE: trimmed(text, 0, match.start()), self.after: (match.end(), len(text))}
        found = text[slice(*spans[end_piece])]
        # A text with fewer pieces than most may lack this very one.
        if len(matches) + 1 < self.usual_count and found in self.others and found not in self.taken:
            return {rest: (0, len(text))}
        return spans
