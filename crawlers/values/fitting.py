"""Whether a text is a value of some type, and which type a field's values suggest."""

import re
from collections.abc import Iterable
from functools import lru_cache

from crawlers.values.amounts import read_amount
from crawlers.values.detection import column_vocabulary, declared_vocabulary, text_vocabulary
from crawlers.values.folding import fold, split
from crawlers.values.grammar import Layout
from crawlers.values.moments import LONGEST_TEXT, MOST_WORDS, Filter, read_iso, read_words
from crawlers.values.parsing import check_type
from crawlers.values.vocabulary import UNKNOWN, Vocabulary

_PARTS = {"date": (True, False), "time": (False, True), "datetime": (True, True)}
_NEARLY_ALL = 0.8
_SAMPLE = 200
# A comma or a lone bracket at an edge, or the word "a" taken for "a.m.".
_LOOSE_END = re.compile(r"[,;:@(\[]$|^[^(\[]*[)\]]$|[0-9] [ap]$")
_CODE = re.compile(r"0\d|\+?\d{10}")


def _only(kind: str) -> Filter:
    def wanted(layout: Layout) -> bool:
        is_bare_weekday = any(date.day < 0 and date.relative < 0 for date in layout.dates) and not layout.clocks
        return (bool(layout.dates), bool(layout.clocks)) == _PARTS[kind] and layout.is_tight and not is_bare_weekday

    return wanted


ONLY = {kind: _only(kind) for kind in _PARTS}


def fits(text: str, type: str, language: str | None = None) -> bool:
    """Whether the whole text, and no more than that, is a value of the type in some reading."""
    check_type(type)
    return type == "text" or (len(text) <= LONGEST_TEXT and _fits(text, type, language))


@lru_cache(maxsize=16384)
def _fits(text: str, kind: str, language: str | None) -> bool:
    if kind in _PARTS:
        vocabulary = declared_vocabulary(language)
        if _is_moment(text, kind, vocabulary):
            return True
        other = vocabulary if kind == "time" else text_vocabulary(text, vocabulary)
        return other is not vocabulary and _is_moment(text, kind, other)
    amount = read_amount(text, language, kind == "price")
    if amount is None or not amount.is_tight:
        return False
    if kind == "number":
        return amount.currency is None
    return amount.currency is not None or bool(re.search(r"\d[.,](?:\d\d|[-–])$", text))


def _is_moment(text: str, kind: str, vocabulary: Vocabulary) -> bool:
    folded = fold(text)
    if folded[:4].isdigit() and (iso := read_iso(folded)):
        return (True, bool(iso.clocks)) == _PARTS[kind]
    words = vocabulary.words(split(folded))
    if UNKNOWN in words or len(words) > MOST_WORDS or _LOOSE_END.search(folded):
        return False
    return bool(read_words(words, vocabulary, ONLY[kind]))


def guess_type(texts: Iterable[str], language: str | None = None) -> str:
    """The type that nearly all of a field's values have, or "text"."""
    values = [text.strip() for text in texts if text.strip()][:_SAMPLE]
    if not values:
        return "text"
    short = [text for text in values if len(text) <= LONGEST_TEXT]
    enough = _NEARLY_ALL * len(values)
    prices = [text for text in short if (amount := read_amount(text, language, True)) and amount.currency is not None]
    if sum(fits(text, "price", language) and not fits(text, "date", language) for text in prices) >= enough:
        return "price"
    # 12.10 could be a date or a time, but with nothing else to go on it is a number.
    if sum(fits(text, "number", language) and _is_one_number(text) for text in short) >= enough:
        return "text" if any(_CODE.match(text) for text in short) else "number"
    return _moment_type(short, enough, language)


def _is_one_number(text: str) -> bool:
    return not re.search(r"\d ?[-–~] ?\d|\d\.$|\d ?[hu]$", text)


def _moment_type(texts: list[str], enough: float, language: str | None) -> str:
    # A score of 3-1, a version 1.2.10 and a fraction 1/2 are dates only to someone who knows that they are.
    texts = [text for text in texts if not re.fullmatch(r"\d\d?[-–]\d\d?|\d/\d|\d\.\d\.\d\d", text)]
    vocabulary = declared_vocabulary(language)
    if sum(bool(re.search(r"\d{4}|[^\W\d]\W+\d+\W+[^\W\d]", text)) for text in texts) >= enough:
        vocabulary = column_vocabulary(texts, language)
    counts = {kind: sum(_is_moment(text, kind, vocabulary) for text in texts) for kind in _PARTS}
    if counts["time"] >= enough and counts["time"] > counts["date"]:
        return "time"
    if sum(_is_moment(text, "date", vocabulary) or _is_moment(text, "datetime", vocabulary) for text in texts) < enough:
        return "text"
    return "datetime" if counts["datetime"] and counts["date"] < len(texts) else "date"
