"""Chooses the type of a column that nobody has marked, by its values and by what its name means.

A wrong type holds rows or publishes wrong values, so in doubt a column is text.
"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise

from crawlers.field_meanings import CLOCKS, CODES, DAYS
from crawlers.formats.limits import spread
from crawlers.values import detect_language, find_values, fits, guess_type, parse_column, read_column
from crawlers.values.context import DATE_TYPES

JUDGED_TEXTS = 40
# The share of the texts that must give a value. Others may say "to be announced" or "free".
READ_SHARE = 0.6
# The share of them that may be in doubt for a reason that no answer settles.
DOUBTED_SHARE = 0.2
# A value may have a label of this length beside it, as in "Doors open 19:30".
LONGEST_LABEL = 16
LONGEST_VALUE = 60
MANY_WORDINGS = 4
FEWEST_ORDERED_DAYS = 4

_LONG_INTEGER = re.compile(r"\d{5,}")
_DOTTED_CLOCK = re.compile(r"(?:[01]?\d|2[0-3])\.(00|15|30|45)")
_SHORT_DAY = re.compile(r"\d\d?/\d\d?|\d\d[-.]\d\d")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d]{2}")


def column_type(texts: Sequence[str], meanings: Sequence[str], language: str | None) -> str:
    """Give the type as which the texts read well. `meanings` are those of the column's name."""
    texts = spread(list(texts), JUDGED_TEXTS)
    if not texts:
        return "text"
    named = list(filter(None, map(type_meant_by, meanings)))
    guessed = guess_type(texts, language)
    if not named and not CODES.isdisjoint(meanings):
        has_month_names = guessed in DATE_TYPES and all(map(_WORD.search, texts))
        if not has_month_names:
            return "text"
    if not named and guessed not in DATE_TYPES and are_days_in_order(texts):
        # Their order is too little evidence to hold rows for a question about them.
        return "text" if None in parse_column(texts, "date", language) else "date"
    candidates = [guessed]
    if guessed in ("text", "number"):
        candidates = [*named, _type_of_unusual(texts, language), guessed]
    if guessed == "number" and _are_codes(texts):
        candidates.remove("number")
    return next((type for type in candidates if type != "text" and reads_as(texts, type, language)), "text")


def type_meant_by(meaning: str) -> str:
    """Give the type that values with a meaning should have. Blank if they are texts."""
    if meaning in DAYS:
        return "date"
    if meaning in CLOCKS:
        return "time"
    if meaning in ("price", "salary"):
        return "price"
    return ""


def reads_as(texts: Sequence[str], type: str, language: str | None) -> bool:
    """Tell whether most texts give a value. Those count that wait for one answer, such as whether the day is first."""
    if type != "price" and sum(len(text) <= LONGEST_VALUE for text in texts) < READ_SHARE * len(texts):
        return False
    column = read_column(texts, type, language=language, todays=[datetime.now(UTC).date()] * len(texts))
    read = len(texts) - column.values.count(None) + len(column.unanswered)
    doubted = len(column.doubts.keys() - column.unanswered)
    if column.question:
        read += doubted
        doubted = 0
    return read >= READ_SHARE * len(texts) and doubted <= DOUBTED_SHARE * len(texts)


def _are_codes(texts: Sequence[str]) -> bool:
    """Long whole numbers of one length, none of them round, number things and do not count them."""
    is_round = all(text.endswith("0") for text in texts)
    return all(map(_LONG_INTEGER.fullmatch, texts)) and len(set(map(len, texts))) == 1 and not is_round


def are_days_in_order(texts: Sequence[str]) -> bool:
    """Tell "7/12" and "07-12" from scores and fractions: as days of a year, they nearly always go in one direction."""
    if len(set(texts)) < FEWEST_ORDERED_DAYS or not all(map(_SHORT_DAY.fullmatch, texts)):
        return False
    pairs = [tuple(map(int, re.findall(r"\d+", text))) for text in texts]
    is_counting = [first for first, _ in pairs] == list(range(1, len(pairs) + 1))
    for days in (pairs, [pair[::-1] for pair in pairs]):
        if all(1 <= month <= 12 and 1 <= day <= 31 for month, day in days) and not is_counting:
            steps = Counter(one < other for one, other in pairwise(days) if one != other)
            # The year may turn once.
            if min(steps[True], steps[False]) <= 1 < max(steps.values()) / 2:
                return True
    return False


def _type_of_unusual(texts: Sequence[str], language: str | None) -> str:
    """Recognise times such as 20.30, dates in another language than the source's, and values with a label."""
    enough = READ_SHARE * len(texts)
    short = [text for text in texts if len(text) <= LONGEST_VALUE and _DIGIT.search(text)]
    if len(short) < enough:
        return "text"
    minutes = [clock[1] for clock in map(_DOTTED_CLOCK.fullmatch, texts) if clock]
    if len(minutes) == len(short) and set(minutes) != {"00"}:
        return "time"
    # In some language, the unit of "25 mph" is a month.
    worded = [text for text in short if _WORD.search(text) and not fits(text, "number")]
    language = detect_language(worded, language)
    if sum(fits(text, "date", language) for text in worded) >= enough:
        return "date"
    [(type, count)] = Counter(_labelled_type(text, language) for text in short).most_common(1)
    # A label recurs. Words that differ in each text are a title, as in "14 May Jazz Night".
    wordings = {_words_beside_values(text, language) for text in short} - {""}
    if count < enough or len(wordings) >= max(MANY_WORDINGS, enough):
        return "text"
    return type


def _words_beside_values(text: str, language: str | None) -> str:
    for value in reversed(find_values(text, language)):
        text = text[: value.start] + text[value.end :]
    return "".join(filter(str.isalpha, text))


def _labelled_type(text: str, language: str | None) -> str:
    values = find_values(text, language)
    types = {value.type for value in values}
    beside = len(text) - sum(value.end - value.start for value in values)
    # A word after a time may make it something else, as in "10 hours ago".
    if beside > LONGEST_LABEL or (types == {"time"} and _WORD.search(text, values[-1].end)):
        return "text"
    if types == {"date", "time"}:
        return "datetime"
    if len(values) == 1:
        return values[0].type
    return "text"
