"""Splits texts at the constant words of their template, as in `Act at Venue`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from crawlers.formats.data.roles import word_set
from crawlers.suggestions.cutting.anchors import Anchor, after_label, constant_words, split_around
from crawlers.suggestions.cutting.masks import PRICE, mask_asides
from crawlers.suggestions.cutting.pieces import (
    AFTER,
    FEWEST_TEXTS,
    HALF,
    LONGEST_LINE,
    MANY_TEXTS,
    MOST,
    NEARLY_ALL,
    SHORT_WORD,
    SOME,
    VERSUS,
    PieceKey,
    Split,
    commonest,
    is_prose,
    share_with,
)
from crawlers.suggestions.cutting.separators import EndSplit, Separator, pieces_between, split_at_first

MOST_PHRASES = 8
MOST_VERBS = 5
# The short words that lead to a place or a person.
LINKING_WORDS = word_set("at in by from to on im bei von à au par en por em bij door w i på av")
# These lead to a person only before a full name. Otherwise they are as in "Rice with Beans".
WITH_WORDS = word_set("with mit avec con com met med z")
# These stand inside names.
JOINING_WORDS = word_set("and the for und der des für van voor del della mit with con avec met")
_FULL_NAME = r"(?=[^\W\d_a-z]\S* [^\W\d_a-z])"
_INNER_WORD = re.compile(r"(?<= )[^\W\d_]+(?= )")
_VERB = re.compile(r"\A(?:[^\sa-z]\S* ){1,5}(?P<value>[a-zà-ÿ]{3,})(?= )")


def split_at_words(texts: Sequence[str]) -> Split | None:
    """Split at small words that the texts have once each, as in "Act at Venue"."""
    if len(set(texts)) < FEWEST_TEXTS or is_prose(texts) or share_with(VERSUS, texts) >= SOME:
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
    return split_at_first(separators, texts)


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
    rows = [pieces_between(pattern, text, mask_asides(text)) for text in texts]
    # A last word such as "Meeting" is part of each name.
    if phrase.istitle() and sum(len(row) > 1 for row in rows) < MOST * len(rows):
        return None
    return EndSplit(pattern, AFTER._replace(label=phrase), True, 2, frozenset(), frozenset())


def _words_once_each(texts: Sequence[str], share: float) -> list[str]:
    """Give the words that a share of the texts have just once, and not at an end."""
    counts = Counter(word for text in texts for word, count in Counter(_INNER_WORD.findall(text)).items() if count == 1)
    return [word for word, count in counts.most_common(MOST_PHRASES) if count >= share * len(texts)]


def _widened(phrase: str, texts: Sequence[str], is_allowed: Callable[[str], bool]) -> str:
    """Add the words that nearly always stand beside a phrase."""
    having = [text for text in texts if f" {phrase} " in text]
    for pattern in (rf" ([^\W\d_]+ {re.escape(phrase)}) ", rf" ({re.escape(phrase)} [^\W\d_]+) "):
        wider, count = commonest((match for text in having for match in re.findall(pattern, text)[:1]), "")
        if count >= NEARLY_ALL * len(having) and is_allowed(wider) and len(phrase) < LONGEST_LINE:
            return _widened(wider, texts, is_allowed)
    return phrase


def split_at_verb(texts: Sequence[str]) -> Split | None:
    """Split at one of a few words that follow a name, as in "Bank raises Firm" and "Fund lowers Maker"."""
    verbs = Counter(match["value"] for match in map(_VERB.search, texts) if match)
    commonest_verbs = verbs.most_common(1 if is_prose(texts) else MOST_VERBS)
    usual = sum(count for verb, count in commonest_verbs if count > 1 and verb not in JOINING_WORDS)
    if len(set(texts)) < MANY_TEXTS or usual < NEARLY_ALL * len(texts):
        return None
    return split_around(texts, _locate_verb, is_final=True)


def _locate_verb(text: str) -> Anchor | None:
    match = _VERB.search(text)
    return Anchor(match.span("value"), match.span("value")) if match else None


def split_at_constant_start(texts: Sequence[str]) -> Split | None:
    """Leave out constant words that lead up to the value, as "Posted by" does."""
    words = _constant_start(texts)
    while words and words[-1].lower() not in LINKING_WORDS:
        words.pop()
    return _without_start(words)


def split_at_common_word(texts: Sequence[str]) -> Split | None:
    """Leave out the word of "Episode 12". That of "Studio 2" stays, since a value that recurs is a name."""
    words = _constant_start(texts)
    if not words or share_with(VERSUS, texts) >= SOME:
        return None
    start = re.escape(" ".join(words))
    is_code = any(len(word) > 1 and word.isupper() for word in words)
    is_amount = share_with(re.compile(rf"\A{start} (?:{PRICE}|[-+]?\d[\d.,]* ?[^\s\dA-Z])"), texts) >= NEARLY_ALL
    is_number = share_with(re.compile(rf"\A{start} \d"), texts) >= NEARLY_ALL
    is_varied = len(set(texts)) >= max(MANY_TEXTS, MOST * len(texts))
    if is_amount or (is_varied and not is_code and (is_number or not words[-1].islower())):
        return _without_start(words)
    return None


def _constant_start(texts: Sequence[str]) -> list[str]:
    # Different prices look the same once they are hidden.
    different = max(len(set(texts)), sum(PRICE in text for text in texts))
    if different < FEWEST_TEXTS or is_prose(texts):
        return []
    return constant_words([text.split(" ") for text in texts])


def _without_start(words: list[str]) -> Split | None:
    if not words:
        return None
    piece = PieceKey(0, " ".join(words))
    return lambda text: {piece: after_label(text, 0, piece.label)}
