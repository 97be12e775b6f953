"""Splits texts around a date, a time, a price or brackets that most of them have."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from crawlers.suggestions.cutting.masks import ASIDE, DATE, MASKS, PRICE, TIME, mask_asides
from crawlers.suggestions.cutting.pieces import (
    AFTER,
    BEFORE,
    FEWEST_TEXTS,
    HALF,
    MOST,
    NEARLY_ALL,
    PARTING,
    SHORT_PIECE,
    SHORT_WORD,
    SOME,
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

MOST_LABEL_WORDS = 6
# More values of one type, in varying number, are a list.
MOST_VALUES = 3
# Words such as "Doors" are a label. More capitalised words than this are a name.
MOST_CAPITALISED_WORDS = 2
_NEIGHBOUR = re.compile(r"\n|[^\W\d_]+|\S")
_DIGIT = re.compile(r"\d")
_LETTER = re.compile(rf"[^\W\d_]|[{MASKS}]")
# Words that change what a date, a time or a price says.
_QUALIFIER = "(?i:from|until|till|ab|bis|vom|du|le|dès|jusqu['’]au|vanaf|van|t/m|desde|hasta|del|dal|fino al|od|с|до)"
_WORDED_PRICE = re.compile(rf"\A[a-z. ]*{PRICE}[a-z. /{PRICE}]*(?:\(.*\))?\Z")
_BEGINS_WITH_NUMBER = re.compile(r"\A\d+ ")


@dataclass(frozen=True, slots=True)
class Anchor:
    """Where a text has what it is split around, and the value within that."""

    whole: Span
    value: Span


Locate = Callable[[str], Anchor | None]


def split_at_value(texts: Sequence[str]) -> Split | None:
    if share_with(_WORDED_PRICE, texts) >= MOST:
        return None
    for sign in sorted((DATE, TIME, PRICE), key=lambda sign: -sum(sign in text for text in texts)):
        qualified = re.compile(rf"(?:\b({_QUALIFIER}) )?{sign}+")
        qualifiers = [match[1] for match in map(qualified.search, texts) if match]
        _, alike = commonest(qualifiers, "")
        # The same word before each value is template.
        locate = _value_locator(re.compile(f"{sign}+") if alike >= NEARLY_ALL * len(qualifiers) else qualified, texts)
        if locate:
            return split_around(texts, locate, is_final=True)
    return None


def _value_locator(pattern: re.Pattern[str], texts: Sequence[str]) -> Locate | None:
    """Find values by what stands beside them in most texts, as a name or prose may have such a value too."""
    found = [[_neighbours(match) for match in pattern.finditer(mask_asides(text))] for text in texts]
    found = [own for own in found if own]
    befores = Counter(before for own in found for before in dict.fromkeys(before for before, _ in own))
    afters = Counter(after for own in found for after in dict.fromkeys(after for _, after in own))
    if len(found) < max(min(2, len(texts)), SOME * len(texts)):
        return None
    _, alike = commonest(map(len, found), 0)
    if alike < HALF * len(found) and sum(map(len, found)) > MOST_VALUES * len(found):
        return None
    before, before_count = befores.most_common(1)[0]
    after_count = max(afters.values())
    apart = sum(any(not (one.isalpha() or other.isalpha()) for one, other in own) for own in found)
    if is_prose(texts):
        has_label = len(before) > SHORT_WORD and before_count >= MOST * len(texts)
        is_template = has_label or min(before_count, after_count, apart) >= MOST * len(texts)
    else:
        has_place = max(before_count, after_count) >= MOST * len(found) and len(found) >= HALF * len(texts)
        is_template = has_place or apart >= NEARLY_ALL * len(found) or len(found) >= NEARLY_ALL * len(texts)
    if not is_template:
        return None
    # Of "Doors 19:00, Show 20:00", a text may have either.
    has_several = sum(len(own) > 1 for own in found) >= SOME * len(found)
    needs_label = has_several and before.isalpha() and before_count >= HALF * len(found)

    def usualness(match: re.Match[str]) -> int:
        one, other = _neighbours(match)
        counts = (befores[one], befores[one], afters[other])
        return sum(count for count in counts if count >= SOME * len(found))

    def locate(text: str) -> Anchor | None:
        matches = list(pattern.finditer(mask_asides(text)))
        if needs_label:
            matches = [match for match in matches if _neighbours(match)[0] == before]
        if not matches:
            return None
        best = max(matches, key=usualness)
        return Anchor(best.span(), best.span())

    return locate


def _neighbours(match: re.Match[str]) -> tuple[str, str]:
    """Give the word or the sign on each side. At an end of the text, that is a line break."""
    text = match.string
    before = _NEIGHBOUR.findall("\n" + text[max(0, match.start() - SHORT_PIECE) : match.start()])[-1]
    after = _NEIGHBOUR.findall(text[match.end() : match.end() + SHORT_PIECE] + "\n")[0]
    return before.casefold(), after.casefold()


def split_at_outer_brackets(texts: Sequence[str]) -> Split | None:
    """Split off the brackets that texts begin or end with."""
    return _split_at_brackets(texts, "start") or _split_at_brackets(texts, "end")


def split_at_inner_brackets(texts: Sequence[str]) -> Split | None:
    return _split_at_brackets(texts, "middle")


def _split_at_brackets(texts: Sequence[str], place: str) -> Split | None:
    if is_prose(texts) and place != "start":
        return None
    bracket, count = commonest((match.group()[0] for text in texts for match in _asides(text, place)[:1]), "")
    if count < min(FEWEST_TEXTS, max(2, len(texts))):
        return None
    locate = partial(_locate_aside, bracket, place)
    inner = []
    outer = []
    for text in texts:
        anchor = locate(text)
        if anchor:
            inner.append(text[slice(*anchor.value)])
            outer.append(text[: anchor.whole[0]] + text[anchor.whole[1] :])
    if not any(outer):
        is_template = count == len(texts) and bracket in "([【（"
    elif place == "middle":
        # Not the "(1st)" of a citation.
        least = HALF if regularity(inner) >= MOST else NEARLY_ALL
        is_template = count >= least * len(texts) and share_with(_BEGINS_WITH_NUMBER, texts) < HALF
    else:
        least = SOME if regularity(inner) >= MOST else MOST
        # Not the start of a citation or of a telephone number.
        is_reference = place == "start" and share_with(_DIGIT, outer) == 1 and share_with(_LETTER, inner) == 0
        is_template = count >= least * len(texts) and not is_reference
    return split_around(texts, locate) if is_template else None


def _asides(text: str, place: str) -> list[re.Match[str]]:
    matches = list(ASIDE.finditer(text))
    if place == "start":
        return [match for match in matches[:1] if match.start() == 0]
    if place == "end":
        return [match for match in matches[-1:] if match.end() == len(text)]
    return [match for match in reversed(matches) if match.start() > 0]


def _locate_aside(bracket: str, place: str, text: str) -> Anchor | None:
    for match in _asides(text, place):
        if text[match.start()] == bracket:
            inner = match.group()[1:-1]
            start = match.end() - 1 - len(inner.lstrip())
            return Anchor(match.span(), (start, start + len(inner.strip())))
    return None


def split_around(texts: Sequence[str], locate: Locate, is_final: bool = False) -> Split:
    """Split into what stands before an anchor, its value, and the rest. Constant words beside it become labels."""
    befores = []
    afters = []
    for text in texts:
        anchor = locate(text)
        if anchor:
            befores.append(text[: anchor.whole[0]].rstrip(" :："))
            afters.append(text[anchor.whole[1] :].lstrip(" ,"))
    label = _label_words([text.rpartition("\n")[2].split()[::-1] for text in befores])[::-1]
    following = _label_words([text.partition("\n")[0].split() for text in afters if text])
    after = AFTER._replace(label=" ".join(following))
    main = BEFORE if typical_length(befores) - len(" ".join(label)) > typical_length(afters) else after
    return _Around(locate, PieceKey(1, " ".join(label), is_final=is_final), after, main)


@dataclass(frozen=True, slots=True)
class _Around:
    locate: Locate
    middle: PieceKey
    after: PieceKey
    # Takes the whole of a text that has no anchor.
    main: PieceKey

    def __call__(self, text: str) -> dict[PieceKey, Span]:
        anchor = self.locate(text)
        if anchor is None:
            return {self.main: after_label(text, 0, self.main.label)}
        before = trimmed(text, 0, anchor.whole[0])
        if f" {text[slice(*before)]}".replace("\n", " ").endswith(f" {self.middle.label}"):
            before = trimmed(text, 0, before[1] - len(self.middle.label))
        after = after_label(text, anchor.whole[1], self.after.label)
        return {BEFORE: before, self.middle: anchor.value, self.after: after}


def after_label(text: str, start: int, label: str) -> Span:
    start, end = trimmed(text, start, len(text))
    if label and f"{text[start:]} ".startswith(f"{label} "):
        return trimmed(text, start + len(label), end)
    return start, end


def constant_words(rows: list[list[str]]) -> list[str]:
    """Give the words that nearly all rows begin with."""
    constant: list[str] = []
    least = max(2, NEARLY_ALL * len(rows))
    while len(constant) < MOST_LABEL_WORDS:
        rows_left = [words[len(constant) :] for words in rows if words[: len(constant)] == constant]
        word, count = commonest((words[0] for words in rows_left if words), "")
        if count < least or not word.rstrip(".").isalpha():
            break
        constant.append(word)
    return constant


def _label_words(rows: list[list[str]]) -> list[str]:
    """Capitalised words are part of a name, unless they are few and stand apart."""
    constant = constant_words(rows)
    nexts = [words[len(constant) : len(constant) + 1] for words in rows]
    apart = sum(not words or words[0][-1] in PARTING + MASKS + "." for words in nexts)
    if apart >= NEARLY_ALL * len(rows) and sum(word[0].isupper() for word in constant) <= MOST_CAPITALISED_WORDS:
        return constant
    return list(takewhile(str.islower, constant))
