"""Recognises values without their column: whether a text is one, a field's likely type, and those in running text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from crawlers.values import grammar
from crawlers.values.amounts import NUMBER, read_amount
from crawlers.values.currencies import is_also_a_word
from crawlers.values.grammar import MomentLayout
from crawlers.values.links import read_link
from crawlers.values.locales import LETTER, UNSPACED, fold, fold_in_place, split, split_in_place
from crawlers.values.moments import (
    LONGEST_TEXT,
    MOST_WORDS,
    Filter,
    column_vocabulary,
    declared_vocabulary,
    read_iso,
    read_words,
    text_vocabulary,
    with_common_era,
)
from crawlers.values.parsing import check_type
from crawlers.values.vocabulary import UNKNOWN, Vocabulary, Word

# By type: whether it has a date, and whether it has a time.
_PARTS = {"date": (True, False), "time": (False, True), "datetime": (True, True)}
_NEARLY_ALL = 0.8
_SAMPLE = 200
# A comma or a lone bracket at an edge, or the word "a" taken for "a.m.".
_LOOSE_END = re.compile(r"[,;:@(\[]$|^[^(\[]*[)\]]$|[0-9] [ap]$")
_CODE = re.compile(r"0\d|\+?\d{10}")

_MOST_WORDS = 18
_MOST_NUMBERS = 8
_EARLIEST_YEAR = 1800  # Before it, four digits are more likely something else.
_OPENERS = frozenset("nNYMWPK")
_CLOSERS = frozenset("nNYMWRPOHIFUZoy")
_SIGN = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])(?:{LETTER}|\$))+")
_SIGN_REACH = 24
# A value does not begin or end inside a longer code, number or address.
_GLUED_BEFORE = re.compile(rf"(?:[0-9a-su-z_#=/^]|[0-9][.,:]|{LETTER}-)\Z")
_GLUED_AFTER = re.compile(r"[0-9a-su-z_%]|[.,:/][0-9]")


class FoundValue(NamedTuple):
    start: int
    end: int
    type: str


def _filter_for(kind: str) -> Filter:
    def wanted(layout: MomentLayout) -> bool:
        is_bare_weekday = any(date.day < 0 and date.relative < 0 for date in layout.dates) and not layout.clocks
        return (bool(layout.dates), bool(layout.clocks)) == _PARTS[kind] and layout.is_tight and not is_bare_weekday

    return wanted


_TYPE_FILTERS = {kind: _filter_for(kind) for kind in _PARTS}


def fits(text: str, type: str, language: str | None = None) -> bool:
    """Tell whether the whole text, and no more than that, is a value of the type in some reading."""
    check_type(type)
    if type == "link":
        return read_link(text) is not None
    return type == "text" or (len(text) <= LONGEST_TEXT and _fits(text, type, language))


@lru_cache(maxsize=16384)
def _fits(text: str, kind: str, language: str | None) -> bool:
    if kind in _PARTS:
        vocabulary = declared_vocabulary(language)
        if _is_moment(text, kind, vocabulary):
            return True
        if kind == "time":
            return False
        other = text_vocabulary(text, vocabulary)
        return other is not vocabulary and _is_moment(text, kind, other)
    amount = read_amount(text, language, kind == "price")
    if amount is None or not amount.is_tight:
        return False
    if kind == "number":
        return amount.currency is None
    return amount.currency is not None or bool(re.search(r"\d[.,](?:\d\d|[-–])$", text))


def _is_moment(text: str, kind: str, vocabulary: Vocabulary) -> bool:
    folded = with_common_era(fold(text))
    iso = read_iso(folded)
    if iso:
        return (True, bool(iso.clocks)) == _PARTS[kind]
    words = vocabulary.words(split(folded))
    if UNKNOWN in words or len(words) > MOST_WORDS or _LOOSE_END.search(folded):
        return False
    return bool(read_words(words, vocabulary, _TYPE_FILTERS[kind]))


def guess_type(texts: Iterable[str], language: str | None = None) -> str:
    """Give the type that nearly all of a field's values have, or "text"."""
    values = [text.strip() for text in texts if text.strip()][:_SAMPLE]
    if not values:
        return "text"
    short = [text for text in values if len(text) <= LONGEST_TEXT]
    enough = _NEARLY_ALL * len(values)
    prices = [text for text in short if _has_currency(text, language)]
    if sum(fits(text, "price", language) and not fits(text, "date", language) for text in prices) >= enough:
        return "price"
    # 12.10 could be a date or a time, but with nothing else to go on it is a number.
    if sum(fits(text, "number", language) and _is_one_number(text) for text in short) >= enough:
        return "text" if any(_CODE.match(text) for text in short) else "number"
    return _moment_type(short, enough, language)


def _has_currency(text: str, language: str | None) -> bool:
    amount = read_amount(text, language, True)
    return amount is not None and amount.currency is not None


def _is_one_number(text: str) -> bool:
    return not re.search(r"\d ?[-–~] ?\d|\d\.$|\d ?(?:[hu]|(?i:[ap]\.?m\.?|uhr|uur))$", text)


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
    if counts["datetime"] and counts["date"] < len(texts):
        return "datetime"
    return "date"


def find_values(text: str, language: str | None = None, with_prices: bool = True) -> list[FoundValue]:
    """Find the longest values that do not overlap, in the text's order. A date and its time are two values.

    A missed value costs less than a false one. Prices take most of the time.
    """
    folded, places = fold_in_place(text)

    def in_text(start: int, end: int) -> tuple[int, int]:
        stop = places[end - 1] + 1
        while stop < len(text) and unicodedata.combining(text[stop]):
            stop += 1
        return places[start], stop

    prices = []
    if with_prices:
        prices = [FoundValue(start, end, "price") for start, end in _find_prices(text, folded, places, language)]
    masked = list(folded)
    for price in prices:
        masked[price.start : price.end] = "\n" * (price.end - price.start)
    moments = _find_moments("".join(masked), declared_vocabulary(language))
    return [FoundValue(*in_text(start, end), kind) for start, end, kind in sorted([*prices, *moments])]


def _find_prices(text: str, folded: str, places: list[int], language: str | None) -> Iterator[tuple[int, int]]:
    if not _SIGN.search(folded):
        return
    numbers = list(NUMBER.finditer(folded))
    done = 0
    for index, number in enumerate(numbers):
        if number.start() < done:
            continue
        before = list(_SIGN.finditer(folded, max(done, number.start() - _SIGN_REACH), number.start()))[-1:]
        starts = [*(sign.start() for sign in before), number.start()]
        ends = [end for last in numbers[index : index + 2] for end in _price_ends(folded, last.end())]
        spans = sorted(((start, end) for start in starts for end in ends), key=lambda span: span[0] - span[1])
        for start, end in spans:
            if _is_price(text[places[start] : places[end - 1] + 1], language) and not _is_in_a_code(folded, start, end):
                yield start, end
                done = end
                break


def _is_in_a_code(folded: str, start: int, end: int) -> bool:
    return bool(
        re.search(r"[0-9a-z]\Z", folded[max(start - 1, 0) : start]) or re.match("[0-9a-z]", folded[end : end + 1])
    )


def _price_ends(folded: str, after_number: int) -> list[int]:
    signs = list(_SIGN.finditer(folded, after_number, after_number + _SIGN_REACH))[:3]
    ends = [after_number]
    if re.match("[.,:][-–]", folded[after_number : after_number + 2]):  # 12,-
        ends.append(after_number + 2)
    return ends + [sign.end() for sign in signs]


def _is_price(text: str, language: str | None) -> bool:
    if "\n" in text:
        return False
    amount = read_amount(text, language, True)
    if not amount or amount.currency is None or not amount.is_tight:
        return False
    if fits(text, "date", language):
        return False  # "Fr 12.10" is sooner a Friday than francs.
    return not (amount.currency in text and is_also_a_word(amount.currency))  # TOP 10


def _is_sure_date(layout: MomentLayout) -> bool:
    if not _TYPE_FILTERS["date"](layout) or layout.dates[-1].day < 0 or grammar.RELATIVE in layout.symbols:
        return False
    if grammar.MONTH in layout.symbols:
        return layout.cost < 2  # Not with a two-digit year that may be the next thing's number.
    if grammar.WEEKDAY in layout.symbols:
        return True
    return bool(re.search(r"[nN][./;*-][nN][./;*-]Y|Y[./;-][nN][./;-][nN]|[nN]/[nN]/N|N([.-])N\1N|V", layout.symbols))


def _is_sure_time(layout: MomentLayout) -> bool:
    return _TYPE_FILTERS["time"](layout) and bool(re.search("[nN]:N|[nN].*[HP]|K.*[nN]", layout.symbols))


def _find_moments(folded: str, vocabulary: Vocabulary) -> Iterator[FoundValue]:
    matches = split_in_place(folded)
    words = vocabulary.words([match[1] for match in matches])
    firsts = list(accumulate((word.tokens for word in words), initial=0))
    place = 0
    while place < len(words):
        start = matches[firsts[place]].start()
        size = 1
        if not _GLUED_BEFORE.search(folded[max(start - 2, 0) : start]):
            for stop in _possible_ends(words, place):
                end = _end_of_value(folded, start, matches[firsts[stop] - 1])
                kind = _type_of_words(words[place:stop], folded[start:end], folded[end : end + 2], vocabulary)
                if kind and not (kind == "time" and _ends_in_next_date(words, stop)):
                    if folded.startswith(")", end) and "(" in folded[start:end]:
                        end += 1
                    yield FoundValue(start, end, kind)
                    size = stop - place
                    break
        place += size


def _ends_in_next_date(words: list[Word], stop: int) -> bool:
    """In "7 pm - 9 December" the 9 is a day, and not the hour at which it ends."""
    if stop < 2 or stop == len(words) or grammar.MONTH not in words[stop].symbols:
        return False
    return words[stop - 1].symbols in grammar.DIGITS and not set("-=~").isdisjoint(words[stop - 2].symbols)


def _possible_ends(words: list[Word], start: int) -> list[int]:
    """Find where a value that begins at `start` could end, furthest first."""
    if _OPENERS.isdisjoint(words[start].symbols):
        return []
    ends = []
    numbers = 0
    for end, word in enumerate(words[start : start + _MOST_WORDS], start + 1):
        if word.symbols in grammar.DIGITS:
            numbers += 1
        if word is UNKNOWN or numbers > _MOST_NUMBERS:
            break
        # The "à" of "2027 à 20h" leads on, although "a" is also short for a year.
        leads_on = grammar.YEAR_SUFFIX in word.symbols and grammar.UNTIL in word.symbols
        if numbers and not leads_on and not _CLOSERS.isdisjoint(word.symbols):
            ends.append(end)
    return ends[::-1]


def _end_of_value(folded: str, start: int, last: re.Match[str]) -> int:
    """Find where a value ends. A final dot belongs to "8 p.m." and "16.1.", and otherwise to the sentence."""
    end = last.end(1)
    is_dotted = re.search(r"[a-z]\. ?[a-z]$|(?<![0-9.])[0-9]{1,2}\.[0-9]{1,2}$", folded[start:end])
    if is_dotted and folded.startswith(".", end):
        return end + 1
    return end


def _type_of_words(words: list[Word], text: str, following: str, vocabulary: Vocabulary) -> str | None:
    if _GLUED_AFTER.match(following) and text[-1] < "\u0e00":
        return None
    dates = read_words(words, vocabulary, _is_sure_date)
    if dates:
        year = dates[0].days[0].year or 0
        if 99 < year < _EARLIEST_YEAR:
            return None
        return "date"
    if re.fullmatch(r"[0-9]{2}\.[0-9]{2}\.", text) and read_words(words, vocabulary, _TYPE_FILTERS["date"]):
        return "date"
    # "5 a day", "48 hrs" and "2h" are no times of day.
    is_something_else = re.search(r"[0-9] [ap]$|^[0-9]+ ?(?:a|p|hrs?)$|^(?:[0-6]|24) ?h$|^h ?[0-9]+$", text)
    if not is_something_else and read_words(words, vocabulary, _is_sure_time):
        return "time"
    return None
