"""The values in the marking screen's table that are worth a look: those not understood, and those unlike the rest.

This only points them out. Whether a row is published is decided by the extractor.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from crawlers import Extractor, Result
from crawlers.values.context import DATE_TYPES

# Fewer values do not show what is usual.
FEWEST_VALUES = 6
USUAL_SHARE = 0.8
# Whether a column holds codes of one form is judged by its first values.
JUDGED_VALUES = 100
# A long value has so many times the length of the longest usual one, and at least so many characters.
LONG_RATIO = 3
SHORTEST_LONG_VALUE = 30
MOST_YEARS_APART = 2

_WORDS = re.compile(r"[^\W\d_]+(?:\s+[^\W\d_]+)*")
_DIGITS = re.compile(r"\d+")

# By a value's text: what is odd about it.
Remarks = dict[str, str]
Kind = TypeVar("Kind")


def find_odd_values(result: Result | None, extractor: Extractor | None) -> dict[str, Remarks]:
    """Give the remarks on each field's values."""
    if result is None or extractor is None:
        return {}
    odd = {}
    for name, type in extractor.all_types.items():
        records = [record for record in result.records if name in record.text]
        forms = {record.text[name]: record.forms.get(name, "") for record in records}
        remarks = {}
        if type == "text" and name not in extractor.published_lists:
            remarks = unusual_texts([record.text[name] for record in records])
        elif type in DATE_TYPES:
            remarks = unusual_dates(forms)
        unread = [held.text[name] for held in result.held if name in held.doubted and name in held.text]
        if type != "text":
            unread += [text for text, form in forms.items() if not form]
        odd[name] = remarks | dict.fromkeys(unread, f"It is not understood as a {type}.")
    return odd


def unusual_texts(texts: list[str]) -> Remarks:
    if len(texts) < FEWEST_VALUES:
        return {}
    remarks: Remarks = {}
    if "9" in (_usual(map(_form_of, texts[:JUDGED_VALUES])) or ""):
        remarks |= _unlike(texts, _form_of, "It is written unlike the rest.")
    elif _usual(map(_has_letters, texts[:JUDGED_VALUES])):
        remarks |= _unlike(texts, _has_letters, "It has no words, unlike the rest.")
    usual_length = sorted(map(len, texts))[int(len(texts) * USUAL_SHARE)]
    longest = max(LONG_RATIO * usual_length, SHORTEST_LONG_VALUE)
    return remarks | {text: "It is much longer than the rest." for text in texts if len(text) > longest}


def unusual_dates(forms: Mapping[str, str]) -> Remarks:
    """Find the dates that a gap of years parts from nearly all others, as when a year is misread."""
    years = {text: int(form[:4]) for text, form in forms.items() if form[:4].isdecimal()}
    if len(years) < FEWEST_VALUES:
        return {}
    period_of: dict[int, int] = {}
    previous = None
    for year in sorted(set(years.values())):
        period_of[year] = year
        if previous is not None and year - previous <= MOST_YEARS_APART:
            period_of[year] = period_of[previous]
        previous = year
    return _unlike(list(years), lambda text: period_of[years[text]], "It is years away from the other dates.")


def _unlike(texts: list[str], kind_of: Callable[[str], object], remark: str) -> Remarks:
    kinds = list(map(kind_of, texts))
    usual = _usual(kinds)
    if usual is None:
        return {}
    return {text: remark for text, kind in zip(texts, kinds, strict=True) if kind != usual}


def _usual(kinds: Iterable[Kind]) -> Kind | None:
    counts = Counter(kinds)
    [(commonest, count)] = counts.most_common(1)
    if count < USUAL_SHARE * counts.total():
        return None
    return commonest


def _form_of(text: str) -> str:
    """Give "9-a-9" for "24-CV-1093"."""
    return _DIGITS.sub("9", _WORDS.sub("a", text))


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
