"""Hides the dates, times and prices in a text, and what stands in brackets, so that no cut falls inside one.

A masked text is as long as the text. Each character of a value is replaced by one sign for the value's type.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

from crawlers.patterns.brackets import CLOSING, OPENING
from crawlers.values import detect_language, find_values, fits

DATE = "\ue000"
TIME = "\ue001"
PRICE = "\ue002"
# A value that is not worth a column unless it stands apart, such as an address on the web.
OTHER = "\ue003"
MASKS = DATE + TIME + PRICE + OTHER

# Of a longer text, only the two ends are searched for values.
SEARCHED_LENGTH = 300
# The share of a column's texts that must seem to have a date for its language to be looked for.
DATED_SHARE = 0.5

_BY_TYPE = {"date": DATE, "time": TIME, "price": PRICE}
_DIGIT = re.compile(r"\d")
_WORD = r"[^\W\d_]{2,10}\.?"
_LIKE_A_DATE = re.compile(
    rf"\b(?:{_WORD},? )?\d\d?\.? (?:de )?{_WORD}(?: (?:de )?\d{{4}}|(?=\W+\d\d?[:.hu]\d\d))"
    rf"|\b{_WORD}(?:,? |[•·])\d\d?(?:[.•·]\d\d?[.•·]\d*|/\d\d|\.? {_WORD}(?![\w.]| \w))"
)
_MONTH_AND_YEAR = re.compile(
    r"\b(?P<before>[^\W\d_]{3,10})(?:\.? | - |, )(?:19|20)\d\d\b(?![-/.]\d)|\b(?:19|20)\d\d (?P<after>[^\W\d_]{3,10})\b"
)
# No value goes on across these: a word that is glued to a date, a bar, and a bracket that has a number in it.
_END_OF_VALUE = re.compile(r"(?<=\d\.\d\d\.)[^\W\d_]|[|｜]|[(\[](?=[^()\[\]]{0,40}\d)")
_AGE = r"\b\d+ ?\w+ (?:ago|geleden|fa|sedan|temu|назад)\b|\b(?i:vor|hace|há|il y a) \d+ \w+"
_NEVER_CUT = re.compile(rf"[{MASKS}]|{_AGE}|\bhttps?://\S+|\b[\w.+-]{{1,64}}@[\w-]+\.[\w.]+")
# Alone these could be other things. Their neighbours tell that they are values, or parts of one.
_DATE_BEFORE_TIME = re.compile(rf"(?<!\S)(\d\d?[./]\d\d?\.?)[^\w\n{MASKS}]{{1,3}}{TIME}")
_CLOCK_WORD = re.compile(rf"{TIME}( (?:Uhr|uur))\b")
_PRICE_BEFORE_NUMBER = re.compile(r"(?<!\S)([$€£¥]\d(?:[\d.,]*\d)?) \d")
_SHORTENED_MONTH = re.compile(rf"{DATE}(\.)(?=,| [^A-Z])")
_FURTHER_VALUES = (
    (_SHORTENED_MONTH, DATE),
    (_DATE_BEFORE_TIME, DATE),
    (_CLOCK_WORD, TIME),
    (_PRICE_BEFORE_NUMBER, PRICE),
)
_GLUED_NUMBER = re.compile(r"-\d{3}")
_WORD_IN_RANGE = re.compile(r" [^\W\d_]{1,7}(?= )")
# A moment with seconds is a machine's, and is one value.
_TIMESTAMP = re.compile(rf"{DATE}+[ T,]{{1,2}}({TIME}+)")
_SECONDS = re.compile(r"\d\d?:\d\d:\d\d")
ASIDE = re.compile(
    rf"[{re.escape(OPENING)}](?:[^{re.escape(OPENING + CLOSING)}\n]|\([^()\n]*\))++[{re.escape(CLOSING)}]"
    r'|(?<!\w)["“„][^"“”„\n]++["”“](?!\w)'
    r"|(?<!\S)['‘][^'‘’\n]++['’](?!\w)"
)


def mask_for(texts: Sequence[str], language: str | None) -> Callable[[str], str]:
    """Give the function that masks the texts of a column, from a spread of them."""
    language = _language_of_dates(texts, language)
    with_prices = cache(partial(_mask_values, language=language, with_prices=True))
    if any(PRICE in with_prices(text) for text in texts):
        return with_prices
    return cache(partial(_mask_values, language=language, with_prices=False))


def _language_of_dates(texts: Sequence[str], declared: str | None) -> str | None:
    """Sources often declare no language, or another than that of their dates."""
    matches = [_LIKE_A_DATE.search(text, 0, SEARCHED_LENGTH) for text in texts]
    dates = [match.group() for match in matches if match]
    if len(dates) < DATED_SHARE * len(texts):
        return declared
    return detect_language(dates, declared)


def _mask_values(text: str, language: str | None, with_prices: bool) -> str:
    masked = _NEVER_CUT.sub(lambda match: OTHER * len(match.group()), text)
    if not _DIGIT.search(masked):
        return masked
    if len(masked) > 2 * SEARCHED_LENGTH:
        start = _with_found_values(masked[:SEARCHED_LENGTH], language, with_prices)
        end = _with_found_values(masked[-SEARCHED_LENGTH:], language, with_prices)
        masked = start + masked[SEARCHED_LENGTH:-SEARCHED_LENGTH] + end
    else:
        masked = _with_found_values(masked, language, with_prices)
    for pattern, sign in _FURTHER_VALUES:
        for match in pattern.finditer(masked):
            masked = _covered(masked, *match.span(1), sign)
    for match in _TIMESTAMP.finditer(masked):
        if _SECONDS.match(text, match.start(1)):
            masked = _covered(masked, *match.span(), DATE)
    if masked.strip(MASKS) and not (DATE in masked and TIME in masked):
        return _as_one_value(text, language) or masked
    return masked


def mask_asides(text: str) -> str:
    """Hide what stands in brackets or quotation marks."""
    return ASIDE.sub(lambda match: OTHER * len(match.group()), text)


def _with_found_values(text: str, language: str | None, with_prices: bool) -> str:
    """A sentence with "from 10:00 to 12:00" states two things, so the word between them stays."""
    masked = text
    for start, end, type in find_values(_END_OF_VALUE.sub("\n", text), language, with_prices):
        if _GLUED_NUMBER.match(text, end):
            continue
        if type == "price":
            start, end = _without_neighbour(text, start, end, language)
        masked = _covered(masked, start, end, _BY_TYPE[type])
        for word in _WORD_IN_RANGE.finditer(text, start, end):
            ends = (text[start : word.start()], text[word.end() + 1 : end])
            if all(_is_moment(own, type, language) for own in ends):
                masked = f"{masked[: word.start()]}{word.group()} {masked[word.end() + 1 :]}"
    for match in _MONTH_AND_YEAR.finditer(masked):
        if _is_moment(f"1 {match['before'] or match['after']} 2000", "date", language):
            masked = _covered(masked, *match.span(), DATE)
    return masked


@lru_cache(maxsize=4096)
def _is_moment(text: str, type: str, language: str | None) -> bool:
    """Tell whether a text is a date or a time beyond doubt."""
    return find_values(text, language, with_prices=False) == [(0, len(text), type)]


def _without_neighbour(text: str, start: int, end: int, language: str | None) -> tuple[int, int]:
    """In "£900 - 21,500 miles" the dash is a separator, and makes no range."""
    first, dash, second = text[start:end].partition(" - ")
    if not dash or fits(first, "number", language) == fits(second, "number", language):
        return start, end
    if fits(first, "number", language):
        return end - len(second), end
    return start, start + len(first)


def _as_one_value(text: str, language: str | None) -> str:
    """Mask a text that is a value as a whole, though in running text it would not be taken for one."""
    for type, sign in _BY_TYPE.items():
        if fits(text, type, language):
            return sign * len(text)
    return ""


def _covered(text: str, start: int, end: int, sign: str) -> str:
    return text[:start] + sign * (end - start) + text[end:]
