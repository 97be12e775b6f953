"""Splits texts at a sign that most of them have.

One piece is taken off at a time, from the end at which the texts are more alike. What is left is split in its turn, so
a separator that occurs inside a name stays in the piece that varies most.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crawlers.patterns.tokens import mask_numbers
from crawlers.suggestions.cutting.masks import DATE, MASKS, TIME, mask_asides
from crawlers.suggestions.cutting.pieces import (
    AFTER,
    BEFORE,
    FEW,
    FEWEST_TEXTS,
    HALF,
    MOST,
    NEARLY_ALL,
    PROSE_LENGTH,
    SHORT_PIECE,
    SOME,
    VERSUS,
    PieceKey,
    Span,
    Split,
    commonest,
    is_prose,
    regularity,
    share_with,
    trimmed,
    typical_length,
)

# More than any column's texts can reach.
NEVER = 2.0
# If no number of pieces is as common as this, they are a list's items.
LEAST_ALIKE = 0.4
# Shorter texts with a comma may be a surname and a first name.
LONGEST_NAME = 24
_MOMENT = re.compile(f"[{DATE}{TIME}]")
_SMALL_START = re.compile(r"\A[a-z]")
_FULL_STOP = re.compile(r"[.!?…。\]]\Z")
_CODE_AT_END = re.compile(r"\A\S*\d\S*[,;] |[,;] \S*\d\S*\Z")
_STREET = re.compile(r"\A\d+\w?,? [\w.]+(?: [\w.]+){1,3},|[a-zß.] \d{1,3}\w?, |\b[A-Z]{2},? \d{5}\b|, \d{4,5} [A-Z]")
_DASH = r"(?<!\d) [-–—―]{1,2} | [-–—―]{1,2} (?!\d+\Z)|(?<=[^\s\d])—(?=[^\sa-z])"


@dataclass(frozen=True, slots=True)
class Separator:
    pattern: re.Pattern[str]
    # The share of the texts that must have it, if the piece that it parts off is regular, and if not.
    least_if_regular: float
    least: float
    label: str = ""


_SIGNS = (
    Separator(re.compile(r" ?[|｜¦] ?| // | :: "), FEW, SOME),
    Separator(re.compile(r" [·•・∙●◆★»›>~→] "), SOME, HALF),
    Separator(re.compile(_DASH), SOME, MOST),
    Separator(re.compile(r" @ ?|＠"), SOME, HALF, "at"),
)
_COLON = Separator(re.compile(r" ?: | :(?=[^\W\d])|："), HALF, NEARLY_ALL)
# Editors type one for the other.
_COLON_OR_DASH = Separator(re.compile(f"{_COLON.pattern.pattern}|{_DASH}"), NEARLY_ALL, NEARLY_ALL)
# These are as often part of a name or a sentence.
_SLASH = Separator(re.compile(r" / |／"), MOST, NEARLY_ALL)
_SEMICOLON = Separator(re.compile(r"; "), MOST, NEARLY_ALL)
_COMMA = Separator(re.compile(r" ?, (?!(?:Inc|LLC|Ltd|Jr|Sr|J|C\.J)\b)|，|、"), MOST, NEARLY_ALL)


def split_at_sign(texts: Sequence[str]) -> Split | None:
    return split_at_first(_SIGNS, texts)


def split_at_constant_sign(texts: Sequence[str]) -> Split | None:
    """Split only at a sign that nearly all texts have."""
    if share_with(_MOMENT, texts) >= HALF:
        return None
    return split_at_first([replace(sign, least_if_regular=NEARLY_ALL, least=NEARLY_ALL) for sign in _SIGNS], texts)


def split_at_colon(texts: Sequence[str]) -> Split | None:
    """What stands before the colon is a label if it is nearly always the same, and else a piece."""
    label, count = commonest((_COLON.pattern.split(text)[0] for text in texts if _COLON.pattern.search(text)), "")
    is_label = count >= NEARLY_ALL * len(texts) and 0 < len(label.strip(MASKS)) <= SHORT_PIECE
    if not is_label:
        return split_at_first([_COLON, _COLON_OR_DASH], texts, may_take_end=False)

    def split(text: str) -> dict[PieceKey, Span]:
        if text.startswith(label):
            return {PieceKey(0, label): trimmed(text, len(label), len(text))}
        return {PieceKey(0, label): (0, len(text))}

    return split


def split_at_weak_sign(texts: Sequence[str]) -> Split | None:
    """Split at a comma or the like, unless the texts are prose, names of cases or addresses."""
    if are_sentences(texts):
        return None
    is_one_name = share_with(VERSUS, texts) >= SOME and share_with(_CODE_AT_END, texts) < MOST
    if is_one_name or share_with(_STREET, texts) >= HALF:
        return split_at_first([_SLASH], texts)
    comma = _COMMA if typical_length(texts) > LONGEST_NAME else replace(_COMMA, least=NEVER)
    return split_at_first([_SLASH, _SEMICOLON, comma], texts)


def are_sentences(texts: Sequence[str]) -> bool:
    return is_prose(texts) or (share_with(_FULL_STOP, texts) >= MOST and typical_length(texts) > SHORT_PIECE)


def split_at_first(separators: Sequence[Separator], texts: Sequence[str], may_take_end: bool = True) -> Split | None:
    seen = [mask_asides(text) for text in texts]
    for separator in separators:
        rows = [pieces_between(separator.pattern, text, masked) for text, masked in zip(texts, seen, strict=True)]
        rows = [row for row in rows if len(row) > 1]
        if len(rows) < FEWEST_TEXTS or len(set(texts)) == 1 or _is_list(rows):
            continue
        firsts = [row[0] for row in rows]
        lasts = [row[-1] for row in rows]
        at_end = may_take_end and rank_as_end(lasts) > rank_as_end(firsts)
        taken = lasts if at_end else firsts
        is_regular = regularity(taken) >= HALF
        least = separator.least_if_regular if is_regular else separator.least
        if is_prose(texts):
            is_clause = not is_regular and share_with(_SMALL_START, taken) > SOME
            if is_clause or typical_length(taken) > SHORT_PIECE:
                continue
            least = max(least, MOST)
        if len(rows) >= least * len(texts):
            return EndSplit.of(separator.pattern, separator.label, rows, at_end)
    return None


def pieces_between(pattern: re.Pattern[str], text: str, seen: str) -> list[str]:
    edges = [0, *(edge for match in pattern.finditer(seen) for edge in match.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def _is_list(rows: list[list[str]]) -> bool:
    """The items of a list, and the ends of a range, are of one kind and come in any place."""
    firsts = {row[0] for row in rows}
    others = {piece for row in rows for piece in row[1:]}
    _, alike = commonest(map(len, rows), 0)
    is_mixed = len(firsts & others) > max(1, SOME * min(len(firsts), len(others)))
    return are_of_one_kind(rows) or is_mixed or alike < LEAST_ALIKE * len(rows)


def are_of_one_kind(rows: list[list[str]]) -> bool:
    """Tell whether the first and the last piece mostly differ only in their numbers, or begin with the same value."""

    def kind(piece: str) -> str:
        return piece[0] if piece[0] in MASKS else mask_numbers(piece)

    return sum(kind(row[0] or " ") == kind(row[-1] or " ") for row in rows) >= MOST * len(rows)


def rank_as_end(pieces: list[str]) -> tuple[float, float]:
    return round(regularity(pieces) * 4), -min(typical_length(pieces), PROSE_LENGTH)


@dataclass(frozen=True, slots=True)
class EndSplit:
    """Takes one piece off an end."""

    pattern: re.Pattern[str]
    after: PieceKey
    at_end: bool
    # In the texts that have as many pieces as most: their number, those at that end, and all others.
    usual_count: int
    taken: frozenset[str]
    others: frozenset[str]

    @classmethod
    def of(cls, pattern: re.Pattern[str], label: str, rows: list[list[str]], at_end: bool) -> "EndSplit":
        count, _ = commonest(map(len, rows), 0)
        usual = [row[::-1] if at_end else row for row in rows if len(row) >= count]
        taken = frozenset(row[0] for row in usual)
        others = frozenset(piece for row in usual for piece in row[1:])
        return cls(pattern, AFTER._replace(label=label), at_end, count, taken, others)

    def __call__(self, text: str) -> dict[PieceKey, Span]:
        end_piece = self.after if self.at_end else BEFORE
        rest = BEFORE if self.at_end else self.after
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
