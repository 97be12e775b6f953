"""Splits texts at a sign, a word or a line break that most of them have.

One piece is taken off at a time, from the end at which the texts are more alike. What is left is split in its turn, so
a separator that occurs inside a name stays in the piece that varies most.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from crawlers.formats.data.roles import word_set
from crawlers.suggestions.masks import DATE, MASKS, PRICE, TIME, mask_asides
from crawlers.suggestions.pieces import (
    AFTER,
    BEFORE,
    FEW,
    FEWEST_TEXTS,
    HALF,
    LINKING_WORDS,
    MANY_TEXTS,
    MOST,
    NEARLY_ALL,
    PROSE_LENGTH,
    SHORT_WORD,
    SOME,
    VERSUS,
    Piece,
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
# A longer piece is not taken off prose.
SHORT_PIECE = 40
MOST_PHRASES = 8
LONGEST_HEADING = 80
# Shorter texts with a comma may be a surname and a first name.
LONGEST_NAME = 24
# These lead to a person only before a full name. Otherwise they are as in "Rice with Beans".
WITH_WORDS = word_set("with mit avec con com met med z")
_FULL_NAME = r"(?=[^\W\d_a-z]\S* [^\W\d_a-z])"
_RUN_OF_DIGITS = re.compile(r"\d+")
_EARLY_VALUE = re.compile(rf"\A.{{0,{LONGEST_NAME}}}[{DATE}{TIME}{PRICE}]")
_MOMENT = re.compile(f"[{DATE}{TIME}]")
_FULL_STOP = re.compile(r"[.!?…。\]]\Z")
_BULLET = re.compile(r"\A(?:\d+[.)]|[-•*·]) ")
_CODE_AT_END = re.compile(r"\A\S*\d\S*[,;] |[,;] \S*\d\S*\Z")
_STREET = re.compile(r"\A\d+\w?,? [\w.]+(?: [\w.]+){1,3},|[a-zß.] \d{1,3}\w?, |\b[A-Z]{2},? \d{5}\b|, \d{4,5} [A-Z]")
_INNER_WORD = re.compile(r"(?<= )[^\W\d_]+(?= )")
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
_COLON = Separator(re.compile(r" ?: |："), HALF, MOST)
# Editors type one for the other.
_COLON_OR_DASH = Separator(re.compile(f"{_COLON.pattern.pattern}|{_DASH}"), NEARLY_ALL, NEARLY_ALL)
# These are as often part of a name or a sentence.
_SLASH = Separator(re.compile(r" / |／"), MOST, NEARLY_ALL)
_SEMICOLON = Separator(re.compile(r"; "), MOST, NEARLY_ALL)
_COMMA = Separator(re.compile(r" ?, (?!(?:Inc|LLC|Ltd|Jr|Sr|J|C\.J)\b)|，|、"), MOST, NEARLY_ALL)
_LINE_BREAK = re.compile(r"\n")
_SENTENCE_END = re.compile(rf"(?<=[a-z]{{3}}[.!?]|[\d{MASKS})]{{3}}\.) (?=[^\Wa-z\d]|[{MASKS}])")
_HEADING = re.compile(rf"\A.{{1,{LONGEST_HEADING}}}(?<![.,!?…:])\Z")


def split_at_line(texts: Sequence[str]) -> Split | None:
    """Take off the first or the last line, if the texts have a few short lines each or that line follows a template."""
    lined = [text.split("\n") for text in texts if "\n" in text]
    if len(lined) < max(2, HALF * len(texts)):
        return None
    firsts = [lines[0] for lines in lined]
    lasts = [lines[-1] for lines in lined]
    _, alike = commonest(map(len, lined), 0)
    has_usual_count = alike >= MOST * len(lined)
    if (not has_usual_count and _are_of_one_kind(lined)) or share_with(_BULLET, firsts) >= MOST:
        return None
    if max(_likeness(firsts), _likeness(lasts)) >= MOST:
        return _Peel.of(_LINE_BREAK, "", lined, at_end=_likeness(lasts) > _likeness(firsts))
    is_wrapped = sum(lines[1][:1].islower() for lines in lined) >= HALF * len(lined)
    is_block = has_usual_count and not _are_sentences(firsts)
    if is_wrapped or not (is_block or share_with(_HEADING, firsts) >= NEARLY_ALL):
        return None
    return _Peel.of(_LINE_BREAK, "", lined, at_end=is_block and _rank(lasts) > _rank(firsts))


def _are_sentences(texts: Sequence[str]) -> bool:
    return is_prose(texts) or (share_with(_FULL_STOP, texts) >= MOST and typical_length(texts) > SHORT_PIECE)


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
    return _Peel.of(_SENTENCE_END, "", rows, at_end=lasts > firsts)


def _likeness(lines: list[str]) -> float:
    """Give the share of lines or sentences that begin alike, are alike, or begin with a value."""
    if is_prose(lines):
        return 0
    _, same_start = commonest((" ".join(_RUN_OF_DIGITS.sub("9", line).split()[:2])[:12] for line in lines), "")
    return max(regularity(lines), same_start / len(lines), share_with(_EARLY_VALUE, lines))


def split_at_sign(texts: Sequence[str]) -> Split | None:
    return _split_at_first(_SIGNS, texts)


def split_at_constant_sign(texts: Sequence[str]) -> Split | None:
    """Split only at a sign that nearly all texts have, before or after a piece that recurs."""
    if share_with(_MOMENT, texts) >= HALF:
        return None
    return _split_at_first([replace(sign, least_if_regular=NEARLY_ALL, least=NEVER) for sign in _SIGNS], texts)


def split_at_colon(texts: Sequence[str]) -> Split | None:
    """What stands before the colon is a label if it is nearly always the same, and else a piece."""
    label, count = commonest((_COLON.pattern.split(text)[0] for text in texts if _COLON.pattern.search(text)), "")
    is_label = count >= NEARLY_ALL * len(texts) and 0 < len(label.strip(MASKS)) <= SHORT_PIECE
    if not is_label:
        return _split_at_first([_COLON, _COLON_OR_DASH], texts, may_take_end=False)

    def split(text: str) -> dict[Piece, Span]:
        if text.startswith(label):
            return {Piece(0, label): trimmed(text, len(label), len(text))}
        return {Piece(0, label): (0, len(text))}

    return split


def split_at_words(texts: Sequence[str]) -> Split | None:
    """Split at small words that the texts have once each, as in "Act at Venue"."""
    if len(set(texts)) <= FEWEST_TEXTS or is_prose(texts) or share_with(VERSUS, texts) >= SOME:
        return None
    seen = [mask_asides(text) for text in texts]
    separators = []
    for word in filter(str.islower, _words_once_each(seen, HALF)):
        phrase = _widened(word, seen, str.islower)
        pattern = re.compile(f",? {re.escape(phrase)} ")
        if phrase in LINKING_WORDS:
            separators.append(Separator(pattern, MOST, NEARLY_ALL, phrase))
        elif phrase in WITH_WORDS:
            separators.append(Separator(re.compile(pattern.pattern + _FULL_NAME), MOST, MOST, phrase))
        elif max(map(len, phrase.split())) >= SHORT_WORD and len(phrase) > SHORT_WORD:
            separators.append(Separator(pattern, NEARLY_ALL, NEARLY_ALL, phrase))
    return _split_at_first(separators, texts)


def split_at_phrase(texts: Sequence[str]) -> Split | None:
    """Split at the longest words that nearly all texts have once each, whatever their capitals, and also in prose."""
    if len(set(texts)) < MANY_TEXTS or share_with(VERSUS, texts) >= SOME:
        return None
    seen = [f"{mask_asides(text).removesuffix('.')} " for text in texts]
    phrases = [_widened(word, seen, bool) for word in _words_once_each(seen, NEARLY_ALL)]
    phrase = max(phrases, key=len, default="")
    if len(phrase) <= SHORT_WORD or (is_prose(texts) and phrase.count(" ") < 2):
        return None
    pattern = re.compile(rf",? {re.escape(phrase)}(?: |\.?\Z)")
    rows = [_pieces_between(pattern, text, mask_asides(text)) for text in texts]
    # A last word such as "Meeting" is part of each name.
    if phrase.istitle() and sum(len(row) > 1 for row in rows) < MOST * len(rows):
        return None
    return _Peel(pattern, AFTER._replace(label=phrase), True, 2, frozenset(), frozenset())


def _words_once_each(texts: Sequence[str], share: float) -> list[str]:
    """Give the words that a share of the texts have just once, and not at an end."""
    counts = Counter(word for text in texts for word, count in Counter(_INNER_WORD.findall(text)).items() if count == 1)
    return [word for word, count in counts.most_common(MOST_PHRASES) if count >= share * len(texts)]


def _widened(phrase: str, texts: Sequence[str], is_allowed: Callable[[str], bool]) -> str:
    """Add the words that nearly always stand beside a phrase."""
    having = [text for text in texts if f" {phrase} " in text]
    for pattern in (rf" ([^\W\d_]+ {re.escape(phrase)}) ", rf" ({re.escape(phrase)} [^\W\d_]+) "):
        wider, count = commonest((match for text in having for match in re.findall(pattern, text)[:1]), "")
        if count >= NEARLY_ALL * len(having) and is_allowed(wider) and len(phrase) < LONGEST_HEADING:
            return _widened(wider, texts, is_allowed)
    return phrase


def split_at_weak_sign(texts: Sequence[str]) -> Split | None:
    """Split at a comma or the like, unless the texts are prose, names of cases or addresses."""
    if _are_sentences(texts):
        return None
    is_one_name = share_with(VERSUS, texts) >= SOME and share_with(_CODE_AT_END, texts) < MOST
    if is_one_name or share_with(_STREET, texts) >= HALF:
        return _split_at_first([_SLASH], texts)
    comma = _COMMA if typical_length(texts) > LONGEST_NAME else replace(_COMMA, least=NEVER)
    return _split_at_first([_SLASH, _SEMICOLON, comma], texts)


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
    is_mixed = len(firsts & others) > max(1, SOME * min(len(firsts), len(others)))
    return _are_of_one_kind(rows) or is_mixed or alike < 0.4 * len(rows)


def _are_of_one_kind(rows: list[list[str]]) -> bool:
    """Tell whether the first and the last piece mostly differ only in their numbers, or begin with the same value."""

    def kind(piece: str) -> str:
        return piece[0] if piece[0] in MASKS else _RUN_OF_DIGITS.sub("9", piece)

    return sum(kind(row[0] or " ") == kind(row[-1] or " ") for row in rows) >= MOST * len(rows)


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
