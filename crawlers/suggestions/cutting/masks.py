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
# A range that only a smaller share of the texts have is one value, as the single dates beside it are.
MOST_RANGES = 0.7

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
_WORD_IN_RANGE = re.compile(r"(?<= )[^\W\d_]{1,7}(?= )")
_DASH_IN_RANGE = re.compile(r"[-–—~〜]")
_MOMENT = re.compile(f"{DATE}+|{TIME}+")
_NUMBER = re.compile(r"\d+")
# Two digits after a day and its month are the year if nothing follows that they could count.
_SHORT_YEAR = re.compile(rf"{DATE}+ \d\d(?=\Z|[)\]\n]| [-–|] )")
# A moment with seconds is a machine's, and is one value.
_TIMESTAMP = re.compile(rf"{DATE}+[ T,]{{1,2}}({TIME}+)")
_SECONDS = re.compile(r"\d\d?:\d\d:\d\d")
ASIDE = re.compile(
    rf"[{re.escape(OPENING)}](?:[^{re.escape(OPENING + CLOSING)}\n]|\([^()\n]*\))++[{re.escape(CLOSING)}]"
    r'|(?<!\w)["“„][^"“”„\n]++["”“](?!\w)'
    r"|(?<!\S)['‘][^'‘’\n]++['’](?!\w)"
)


def mask_for(texts: Sequence[str], language: str | None, parts_ranges: bool) -> Callable[[str], str]:
    """Give the function that masks the texts of a column, from a spread of them.

    With `parts_ranges`, "10:00 - 12:00" is two values if most texts have such a range.
    """
    language = _language_of_dates(texts, language)
    mask = cache(partial(_mask_values, language=language, with_prices=True))
    if not any(PRICE in mask(text) for text in texts):
        mask = cache(partial(_mask_values, language=language, with_prices=False))

    @cache
    def parted(text: str) -> str:
        return _with_parted_ranges(text, mask(text), _DASH_IN_RANGE, language)

    if parts_ranges and sum(parted(text) != mask(text) for text in texts) >= MOST_RANGES * len(texts):
        return parted
    return mask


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
    for match in _SHORT_YEAR.finditer(masked):
        if fits(text[slice(*match.span())], "date", language):
            masked = _covered(masked, *match.span(), DATE)
    # "From 10:00 to 12:00" states two things.
    masked = _with_parted_ranges(text, masked, _WORD_IN_RANGE, language)
    if masked.strip(MASKS) and not (DATE in masked and TIME in masked):
        return _as_one_value(text, language) or masked
    return masked


def mask_asides(text: str) -> str:
    """Hide what stands in brackets or quotation marks."""
    return ASIDE.sub(lambda match: OTHER * len(match.group()), text)


def _with_found_values(text: str, language: str | None, with_prices: bool) -> str:
    masked = text
    for start, end, type in find_values(_END_OF_VALUE.sub("\n", text), language, with_prices):
        if _GLUED_NUMBER.match(text, end):
            continue
        if type == "price":
            start, end = _without_neighbour(text, start, end, language)
        masked = _covered(masked, start, end, _BY_TYPE[type])
    for match in _MONTH_AND_YEAR.finditer(masked):
        if _is_moment(f"1 {match['before'] or match['after']} 2000", "date", language):
            masked = _covered(masked, *match.span(), DATE)
    return masked


def _with_parted_ranges(text: str, masked: str, between: re.Pattern[str], language: str | None) -> str:
    """Show what stands between a range's ends if each is whole. The first of "3 May to 5 June 2027" lacks its year."""
    for moment in _MOMENT.finditer(masked):
        type = "date" if DATE in moment.group() else "time"
        for link in between.finditer(text, *moment.span()):
            ends = (text[moment.start() : link.start()].rstrip(), text[link.end() : moment.end()].lstrip())
            are_alike = type == "time" or len({len(_NUMBER.findall(own)) for own in ends}) == 1
            if are_alike and all(_is_moment(own, type, language) for own in ends):
                start = moment.start() + len(ends[0])
                end = moment.end() - len(ends[1])
                masked = masked[:start] + text[start:end] + masked[end:]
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
